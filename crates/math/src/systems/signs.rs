//! Whether a polynomial keeps its sign on a box, with proof.

use itertools::Itertools;

use super::System;
use crate::algebraic::{rational_between, roots_between};
use crate::polynomial::Multivariate;
use crate::{Control, Rational, Result};

/// The most variables for which the corners are tried, and for which algebra is.
const MAX_CORNER_VARIABLES: usize = 12;
const MAX_ALGEBRA_VARIABLES: usize = 4;

/// The ends of each variable's range, which may have no top.
pub type Ranges<'a> = &'a dyn Fn(usize) -> (Rational, Option<Rational>);

/// Nothing if that could not be settled.
pub fn is_ever_positive(
    polynomial: &Multivariate,
    ranges: Ranges,
    control: &Control,
) -> Result<Option<bool>> {
    if upper_bound(polynomial, ranges).is_some_and(|bound| !bound.is_positive()) {
        return Ok(Some(false));
    }
    let variables = polynomial.variables();
    let size = variables.len();
    if size > MAX_CORNER_VARIABLES {
        return Ok(None);
    }

    // The variables that occur are numbered from 0, and their ranges become the unit cube.
    let mut on_cube = polynomial.renamed(&|k| variables.binary_search(&k).unwrap_or(k));
    for (k, &variable) in variables.iter().enumerate() {
        on_cube = stretched(&on_cube, k, ranges(variable));
    }

    // A polynomial that is linear in each variable is greatest at a corner.
    let ends = (0..size).map(|_| [Rational::ZERO, Rational::ONE]);
    for corner in ends.multi_cartesian_product() {
        control.check()?;
        if on_cube.at(&corner).is_positive() {
            return Ok(Some(true));
        }
    }
    if (0..size).all(|k| on_cube.degree_in(k) <= 1) {
        return Ok(Some(false));
    }

    // In one variable, the sign is the same from each root to the next.
    if let Some(alone) = on_cube.as_polynomial(0) {
        let mut ends = vec![Rational::ZERO.into()];
        ends.extend(roots_between(
            &alone,
            &Rational::ZERO,
            &Rational::ONE,
            control,
        )?);
        ends.push(Rational::ONE.into());
        let mut between = ends
            .windows(2)
            .filter_map(|pair| rational_between(&pair[0], &pair[1]));
        return Ok(Some(between.any(|x| alone.sign_at(&x).is_gt())));
    }
    if size > MAX_ALGEBRA_VARIABLES {
        return Ok(None);
    }
    let mut system = System {
        variables: size,
        positive: vec![on_cube],
        ..System::default()
    };
    for x in (0..size).map(Multivariate::variable) {
        system
            .nonnegative
            .extend([x.clone(), Multivariate::one() - x]);
    }
    let solutions = system.solve(control)?;
    let is_empty = solutions.points.is_empty() && solutions.continua.is_empty();
    Ok((!is_empty || !solutions.undecided).then_some(!is_empty))
}

/// Term by term. Nothing if a term has none.
pub fn upper_bound(polynomial: &Multivariate, ranges: Ranges) -> Option<Rational> {
    let mut bound = Rational::ZERO;
    for (monomial, coefficient) in polynomial.terms() {
        // A monotone term is greatest at one corner. Any other is bounded by its size.
        let is_monotone =
            monomial.degree() == 1 || monomial.powers().all(|(k, _)| !ranges(k).0.is_negative());
        let mut term = if is_monotone {
            coefficient.clone()
        } else {
            coefficient.abs()
        };
        for (k, exponent) in monomial.powers() {
            let (low, high) = ranges(k);
            let end = match is_monotone {
                true if coefficient.is_negative() => low,
                true => high?,
                false => low.abs().max(high?.abs()),
            };
            for _ in 0..exponent {
                term *= &end;
            }
        }
        bound += term;
    }
    Some(bound)
}

/// With the same signs, and the variable's range moved to that from 0 to 1.
pub(super) fn stretched(
    polynomial: &Multivariate,
    variable: usize,
    (low, high): (Rational, Option<Rational>),
) -> Multivariate {
    let position = Multivariate::variable(variable);
    let rest = Multivariate::one() - &position;
    if let Some(high) = high {
        return polynomial.substitute(variable, &(position.scaled(&high) + rest.scaled(&low)));
    }

    // The value is low + t/(1 − t), and the denominators are cleared.
    let numerator = position + rest.scaled(&low);
    let degree = polynomial.degree_in(variable);
    let mut sum = Multivariate::ZERO;
    for (power, coefficient) in polynomial.coefficients_in(variable).into_iter().enumerate() {
        sum += &(coefficient * numerator.pow(power) * rest.pow(degree - power));
    }
    sum
}
