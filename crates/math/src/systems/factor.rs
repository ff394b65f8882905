//! The factors of a polynomial that are cheap to find: variables, and factors that share no variable.
//!
//! That is every factor, if no variable has a power. Two variables belong to the same factor when the polynomial's values
//! at the corners of a rectangle in their plane form a regular matrix (Shpilka and Volkovich, ICALP 2010).

use crate::Rational;
use crate::polynomial::{Multivariate, Polynomial, factors};

/// Longer polynomials are left whole.
const MAX_TERMS: usize = 1100;

/// The first of these polynomials that splits, by its place, with its factors.
pub fn first_split<'a>(
    polynomials: impl IntoIterator<Item = &'a Multivariate>,
) -> Option<(usize, [Multivariate; 2])> {
    let mut all = polynomials.into_iter().enumerate();
    all.find_map(|(place, own)| Some((place, split(own)?)))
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
        _ => part_in(polynomial, &linked(polynomial, &variables)),
    };
    if !(1..polynomial.degree()).contains(&factor.degree()) {
        return None;
    }
    polynomial.checked_div(&factor).map(|rest| [factor, rest])
}

/// The terms that have the other variables as the first term has them, without those. If the polynomial has a factor
/// in just these variables, this is a multiple of it.
fn part_in(polynomial: &Multivariate, variables: &[usize]) -> Multivariate {
    let outside = polynomial.terms()[0]
        .0
        .filtered(|k, _| !variables.contains(&k));
    let mut part = Vec::new();
    for (monomial, coefficient) in polynomial.terms() {
        if monomial.filtered(|k, _| !variables.contains(&k)) == outside {
            part.push((
                monomial.filtered(|k, _| variables.contains(&k)),
                coefficient.clone(),
            ));
        }
    }
    Multivariate::new(part)
}

/// The variables that seem to be in one factor with the first.
fn linked(polynomial: &Multivariate, variables: &[usize]) -> Vec<usize> {
    let size = variables.last().map_or(0, |last| last + 1);
    let origin = probe(polynomial, size, &[]);
    let alone: Vec<Rational> = (0..size).map(|k| probe(polynomial, size, &[k])).collect();

    // Variables of different factors, moved together, change the value by the product of what each does alone.
    let mut linked = variables[..1].to_vec();
    let mut next = 0;
    while let Some(&known) = linked.get(next) {
        for &other in variables {
            if !linked.contains(&other)
                && probe(polynomial, size, &[known, other]) * &origin
                    != &alone[known] * &alone[other]
            {
                linked.push(other);
            }
        }
        next += 1;
    }
    linked
}

/// The value at a point of no special kind, with some of its coordinates moved.
fn probe(polynomial: &Multivariate, size: usize, moved: &[usize]) -> Rational {
    let mut point = Vec::with_capacity(size);
    for k in 0..size {
        let stretch = if moved.contains(&k) { -2 } else { 1 };
        point.push(Rational::from((k * k + 3 * k + 7) as i64 * stretch));
    }
    polynomial.at(&point)
}
