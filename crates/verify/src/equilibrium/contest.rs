//! The symmetric equilibrium of a contest in which everybody draws from one distribution without atoms.

use crate::Checked;
use crate::contest::assess;
use crate::continuous::nearby;
use selten_game::auction::Distribution;
use selten_game::auction::implicit_cdf::{CDF, ImplicitCdf, VALUE};
use selten_game::contest::Contest;
use selten_math::algebraic::{Stretch, roots_between, sign_at};
use selten_math::polynomial::{Multivariate, Polynomial};
use selten_math::systems::System;
use selten_math::{Control, Rational, Real, Result};

#[derive(Clone, Debug)]
pub struct SymmetricMix {
    pub distribution: Distribution,
    /// Each player's.
    pub payoff: Real,
    /// Otherwise the actions were only searched.
    pub is_exact: bool,
}

/// Nothing unless it is proved exactly that no action gains.
pub fn check_distribution(
    contest: &Contest,
    distribution: Distribution,
    control: &Control,
) -> Result<Option<Checked<SymmetricMix>>> {
    let checked = check_nearly(contest, distribution, control)?;
    Ok(checked.filter(|mix| mix.is_exact))
}

/// Nothing if some action is found to gain more than rounding explains.
pub fn check_nearly(
    contest: &Contest,
    distribution: Distribution,
    control: &Control,
) -> Result<Option<Checked<SymmetricMix>>> {
    let found = assess(contest, &distribution, control)?;
    let mix = SymmetricMix {
        distribution,
        payoff: found.payoff,
        is_exact: found.is_exact,
    };
    Ok(found.gain.is_none().then(|| Checked::new(mix)))
}

/// For an equation, which must be proved to give a cdf, and an exact equilibrium. The result is in the action itself.
pub fn check_equation(
    contest: &Contest,
    cdf: ImplicitCdf,
    control: &Control,
) -> Result<Option<Checked<SymmetricMix>>> {
    if !rises_from_0_to_1(&cdf, control)? {
        return Ok(None);
    }
    let distribution = Distribution::from_implicit(cdf.clone(), &contest.name)?;
    let checked = check_distribution(contest, distribution, control)?;
    if contest.exponent == 1 {
        return Ok(checked);
    }

    // The cdf of the action is a root of the new equation, which has to have no other.
    let Some((mix, cdf)) = checked.zip(cdf.of_power(contest.exponent, control)?) else {
        return Ok(None);
    };
    if !rises_from_0_to_1(&cdf, control)? {
        return Ok(None);
    }
    Ok(Some(Checked::new(SymmetricMix {
        distribution: Distribution::from_implicit(cdf, &contest.name)?,
        ..mix.into_inner()
    })))
}

/// Whether the equation's curve goes from one corner of the support's box to the opposite one, and never turns.
///
/// A curve that has no level or upright tangent inside the box, and never meets its top or bottom, has as many branches
/// over each value, and each is monotone.
fn rises_from_0_to_1(cdf: &ImplicitCdf, control: &Control) -> Result<bool> {
    let support = Stretch {
        low: cdf.low.clone(),
        high: Some(cdf.high.clone()),
    };
    let Some(middle) = support.inner_point() else {
        return Ok(false);
    };
    let section = |variable: usize, at: &Rational| -> Polynomial {
        let fixed = cdf
            .equation
            .fix(&|own| (own == variable).then(|| at.clone()));
        fixed
            .as_polynomial(VALUE + CDF - variable)
            .unwrap_or_default()
    };

    // It has one branch.
    let heights = roots_between(
        &section(VALUE, &middle),
        &Rational::ZERO,
        &Rational::ONE,
        control,
    )?;
    if heights.len() != 1 {
        return Ok(false);
    }
    for (height, end) in [(Rational::ZERO, &cdf.low), (Rational::ONE, &cdf.high)] {
        let edge = section(CDF, &height);
        let is_at_corner = sign_at(&edge, end).is_eq();
        if edge.is_zero() || !is_at_corner || !support.roots(&edge, control)?.is_empty() {
            return Ok(false);
        }
    }

    // The branch ends at the corners if the sides of the box have no other root.
    for (height, end) in [(Rational::ONE, &cdf.low), (Rational::ZERO, &cdf.high)] {
        let is_at_corner = sign_at(&section(CDF, &height), end).is_eq();
        let is_on_side = |value: &Real| value.compare(end).is_eq();
        if is_at_corner || may_meet(cdf, vanishing_at(end), &is_on_side, control)? {
            return Ok(false);
        }
    }

    for variable in [VALUE, CDF] {
        let slope = cdf.equation.derivative(variable);
        if may_meet(cdf, slope, &|value| support.contains(value), control)? {
            return Ok(false);
        }
    }
    Ok(true)
}

/// A polynomial in the value that has this root.
fn vanishing_at(number: &Real) -> Multivariate {
    let polynomial = match number {
        Real::Algebraic(number) => Polynomial::from_integers(number.polynomial()),
        other => Polynomial::new(vec![-nearby(other), Rational::ONE]),
    };
    Multivariate::from_polynomial(&polynomial, VALUE)
}

/// False only if the curve has no zero of the polynomial strictly between the heights 0 and 1, at a value that counts.
fn may_meet(
    cdf: &ImplicitCdf,
    polynomial: Multivariate,
    counts: &dyn Fn(&Real) -> bool,
    control: &Control,
) -> Result<bool> {
    // A box with rational sides around the support becomes the unit square.
    let bounds = |end: &Real| match end {
        Real::Algebraic(number) => number.interval(16),
        other => (nearby(other), nearby(other)),
    };
    let (from, _) = bounds(&cdf.low);
    let (_, to) = bounds(&cdf.high);
    let [share, height] = [VALUE, CDF].map(Multivariate::variable);
    let value = share.scaled(&(to - &from)) + Multivariate::constant(from);
    let coordinates = [value, height.clone()];
    let system = System {
        variables: 2,
        zero: vec![
            cdf.equation.compose(&coordinates),
            polynomial.compose(&coordinates),
        ],
        nonnegative: vec![Multivariate::one() - &share, share],
        positive: vec![Multivariate::one() - &height, height],
    };

    let solutions = system.solve(control)?;
    if solutions.undecided || !solutions.continua.is_empty() {
        return Ok(true);
    }
    for point in &solutions.points {
        let value = &point.image(&coordinates).coordinates(control)?[VALUE];
        if !value.is_exact() || counts(value) {
            return Ok(true);
        }
    }
    Ok(false)
}
