//! The factors of a polynomial that are cheap to find: variables, and factors that share no variable.
//!
//! That is every factor, if no variable has a power. Two variables belong to the same factor when the polynomial's values
//! at the corners of a rectangle in their plane form a regular matrix (Shpilka and Volkovich, ICALP 2010).

use crate::Rational;
use crate::polynomial::{Monomial, Multivariate, Polynomial, factors};

/// Longer polynomials are left whole.
const MAX_TERMS: usize = 1100;

pub fn monomial(powers: impl Iterator<Item = (usize, usize)>) -> Monomial {
    powers.fold(Monomial::default(), |product, (variable, exponent)| {
        product.times(&Monomial::power(variable, exponent))
    })
}

/// Two polynomials that are not constant and whose product is this one.
pub fn split(polynomial: &Multivariate) -> Option<[Multivariate; 2]> {
    let terms = polynomial.terms();
    if polynomial.degree() < 2 || terms.len() > MAX_TERMS {
        return None;
    }
    let variables = polynomial.variables();
    let common = variables
        .iter()
        .find(|&&variable| terms.iter().all(|term| term.0.exponent(variable) > 0));
    let factor = match (common, &variables[..]) {
        (Some(&common), _) => Multivariate::variable(common),
        (_, &[only]) => {
            let irreducible = factors(&polynomial.as_polynomial(only)?.square_free().primitive());
            Multivariate::from_polynomial(&Polynomial::from_integers(irreducible.first()?), only)
        }
        _ => {
            // If it factors, then fixing the powers of the other variables leaves a multiple of the factor.
            let linked = linked(polynomial, &variables);
            let part = |own: &Monomial, inside| {
                monomial(
                    own.powers()
                        .filter(|power| linked.contains(&power.0) == inside),
                )
            };
            let matching = terms
                .iter()
                .filter(|term| part(&term.0, false) == part(&terms[0].0, false));
            Multivariate::new(
                matching
                    .map(|(own, coefficient)| (part(own, true), coefficient.clone()))
                    .collect(),
            )
        }
    };
    (1..polynomial.degree())
        .contains(&factor.degree())
        .then_some(())?;
    polynomial.checked_div(&factor).map(|rest| [factor, rest])
}

/// The variables that seem to be in one factor with the first.
fn linked(polynomial: &Multivariate, variables: &[usize]) -> Vec<usize> {
    let size = variables.last().map_or(0, |last| last + 1);
    let moved = |changed: &[usize]| {
        let value = |k: usize| {
            Rational::from((k * k + 3 * k + 7) as i64 * if changed.contains(&k) { -2 } else { 1 })
        };
        polynomial.at(&(0..size).map(value).collect::<Vec<_>>())
    };
    let origin: Rational = moved(&[]);
    let alone: Vec<Rational> = (0..size).map(|k| moved(&[k])).collect();
    let mut linked = variables[..1].to_vec();
    let mut next = 0;
    while let Some(&known) = linked.get(next) {
        for &other in variables {
            if !linked.contains(&other)
                && moved(&[known, other]) * &origin != &alone[known] * &alone[other]
            {
                linked.push(other);
            }
        }
        next += 1;
    }
    linked
}
