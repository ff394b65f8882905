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
    let mut on_cube = polynomial.renamed(&|k| variables.binary_search(&k).unwrap_or(k));
    for (k, &variable) in variables.iter().enumerate() {
        on_cube = stretched(&on_cube, k, ranges(variable));
    }

    // A polynomial that is linear in each variable is greatest at a corner.
    for corner in (0..size)
        .map(|_| [Rational::ZERO, Rational::ONE])
        .multi_cartesian_product()
    {
        control.check()?;
        if on_cube.at(&corner).is_positive() {
            return Ok(Some(true));
        }
    }
    if (0..size).all(|k| on_cube.degree_in(k) <= 1) {
        return Ok(Some(false));
    }

    if let Some(alone) = on_cube.as_polynomial(0) {
        let roots = roots_between(&alone, &Rational::ZERO, &Rational::ONE, control)?;
        let ends = [
            vec![Rational::ZERO.into()],
            roots,
            vec![Rational::ONE.into()],
        ]
        .concat();
        let mut between = ends
            .windows(2)
            .filter_map(|pair| rational_between(&pair[0], &pair[1]));
        return Ok(Some(between.any(|x| alone.sign_at(&x).is_gt())));
    }
    if size > MAX_ALGEBRA_VARIABLES {
        return Ok(None);
    }
    let sides = (0..size).flat_map(|k| {
        [
            Multivariate::variable(k),
            Multivariate::one() - Multivariate::variable(k),
        ]
    });
    let system = System {
        variables: size,
        zero: Vec::new(),
        nonnegative: sides.collect(),
        positive: vec![on_cube],
    };
    let solutions = system.solve(control)?;
    let is_empty = solutions.points.is_empty() && solutions.continua.is_empty();
    Ok((!is_empty || !solutions.undecided).then_some(!is_empty))
}

/// Term by term. Nothing if a term has none.
fn upper_bound(polynomial: &Multivariate, ranges: Ranges) -> Option<Rational> {
    let mut bound = Rational::ZERO;
    for (monomial, coefficient) in polynomial.terms() {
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
            (0..exponent).for_each(|_| term *= &end);
        }
        bound += term;
    }
    Some(bound)
}

/// With the same signs, and the variable's range moved to that from 0 to 1.
fn stretched(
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
