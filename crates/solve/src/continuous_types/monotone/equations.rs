//! The few solutions of a system in unknowns that need not be bounded.

use selten_math::linear::rank;
use selten_math::piecewise::{NEGATIVE, NONNEGATIVE, NONPOSITIVE, POSITIVE};
use selten_math::polynomial::{Formula, Monomial, Multivariate};
use selten_math::systems::{Existential, System, unless_too_hard};
use selten_math::{Control, Real, Result};

/// More solutions than this are taken for a continuum.
const MAX_SOLUTIONS: usize = 6;
const MAX_CASES: usize = 2_000;
/// Along a curve, each solution has longer numbers than the last. After so many, a long one ends the search.
const MAX_LONG_SOLUTIONS: usize = 3;
const LONG_BITS: usize = 64;
/// An irrational number is set aside with an interval of this many bits.
const BRACKET_BITS: isize = 48;

#[derive(Default)]
pub struct Roots {
    /// The values of the unknowns. One stands for a continuum.
    pub points: Vec<Vec<Real>>,
    pub is_continuum: bool,
    pub is_undecided: bool,
}

/// Each solution that is found cuts what is left into the parts before and after it.
pub fn solutions(system: &System, unknowns: &[usize], control: &Control) -> Result<Roots> {
    let solver = Existential::new(MAX_CASES, control);
    let is_determined = determines(system, unknowns, control)?;
    let mut roots = Roots::default();
    let mut pending = vec![system.clone()];
    while let Some(mut rest) = pending.pop() {
        let Some(found) = unless_too_hard(solver.solution(&rest))? else {
            roots.is_undecided = true;
            continue;
        };
        let Some(witness) = found else { continue };
        roots
            .points
            .push(unknowns.iter().map(|&own| witness.get(own)).collect());
        if is_determined {
            break;
        }
        if roots.points.len() > MAX_SOLUTIONS {
            roots.points.truncate(1);
            roots.is_continuum = true;
            break;
        }
        if roots.points.len() >= MAX_LONG_SOLUTIONS && roots.points.iter().flatten().any(is_long) {
            roots.is_undecided = true;
            break;
        }
        for &own in unknowns {
            let (low, high) = match witness.get(own) {
                Real::Rational(value) => (value.clone(), value),
                Real::Algebraic(value) => value.interval(BRACKET_BITS),
                Real::Approximate(_) => {
                    roots.is_undecided = true;
                    break;
                }
            };
            roots.is_undecided |= low != high;
            let [low, high] =
                [low, high].map(|end| Multivariate::variable(own) - Multivariate::from(end));
            pending.push(rest.clone().with(&low, &NEGATIVE));
            pending.push(rest.clone().with(&high, &POSITIVE));
            match low == high {
                true => rest.zero.push(low),
                false => rest = rest.with(&low, &NONNEGATIVE).with(&high, &NONPOSITIVE),
            }
        }
    }
    Ok(roots)
}

fn is_long(number: &Real) -> bool {
    number
        .as_rational()
        .is_none_or(|own| own.bits() > LONG_BITS)
}

/// Whether its linear equations alone leave one solution at most.
fn determines(system: &System, unknowns: &[usize], control: &Control) -> Result<bool> {
    let mut rows = Vec::new();
    for equation in system.zero.iter().filter(|own| own.degree() == 1) {
        let slope = |&own: &usize| equation.coefficient(&Monomial::power(own, 1));
        rows.push(Vec::from_iter(unknowns.iter().map(slope)));
    }
    Ok(rows.len() >= unknowns.len() && rank(&rows, control)? == unknowns.len())
}

/// The equations under which a formula is zero at all values of some variables. Nothing if it has roots or logarithms.
pub fn identically_zero(formula: &Formula, variables: &[usize]) -> Option<Vec<Multivariate>> {
    let [top, _] = formula.parts();
    let mut equations = vec![top.as_multivariate()?.clone()];
    for &own in variables {
        equations = equations
            .iter()
            .flat_map(|side| side.coefficients_in(own))
            .collect();
    }
    equations.retain(|side| !side.is_zero());
    Some(equations)
}
