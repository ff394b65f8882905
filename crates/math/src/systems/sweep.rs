//! The values of one variable at which the slices of a system's solutions can change.
//!
//! The other variables are projected away in turn, as for a cylindrical decomposition. Leading and trailing coefficients,
//! discriminants and resultants are enough (Lazard, 1994; proved by McCallum, Parusiński and Paunescu, 2019).

use super::System;
use super::case::primitive;
use super::factor::split;
use super::groebner::too_hard;
use crate::polynomial::{Multivariate, Polynomial};
use crate::{Control, Result};

/// The most polynomials at any stage, the largest size of one, and the largest sum of two degrees in a resultant.
const MAX_POLYNOMIALS: usize = 80;
const MAX_SIZE: usize = 150;
const MAX_RESULTANT: usize = 8;

/// Polynomials in `kept` that have those values among their roots. Fails with a limit if there is too much to project.
pub fn critical(system: &System, kept: usize, control: &Control) -> Result<Vec<Polynomial>> {
    let conditions = system.zero.iter().chain(system.inequalities());
    let mut all = coprime(conditions.cloned().collect(), control)?;
    let mut left: Vec<usize> = (0..system.variables).filter(|&own| own != kept).collect();
    while let Some(place) = (0..left.len()).min_by_key(|&place| cost(&all, left[place])) {
        let variable = left.remove(place);
        let involved: Vec<_> = all
            .extract_if(.., |own| own.degree_in(variable) > 0)
            .collect();
        for (index, own) in involved.iter().enumerate() {
            // A root passes through zero or infinity where the trailing or the leading coefficient vanishes.
            let coefficients = own.coefficients_in(variable);
            all.extend(coefficients.iter().find(|own| !own.is_zero()).cloned());
            all.extend(coefficients.last().cloned());

            // Two roots meet where a resultant or the discriminant does.
            let slope = (coefficients.len() > 2).then(|| own.derivative(variable));
            for other in involved[..index].iter().chain(&slope) {
                all.push(resultant(own, other, variable, control)?);
            }
        }
        all = coprime(all, control)?;
    }
    Ok(all
        .iter()
        .filter_map(|own| own.as_polynomial(kept))
        .collect())
}

/// Roughly what it takes to project a variable away.
fn cost(polynomials: &[Multivariate], variable: usize) -> usize {
    polynomials
        .iter()
        .map(|own| own.degree_in(variable).pow(2))
        .sum()
}

/// Square-free polynomials with no common factors and no content in any variable, whose product has the same zeros.
fn coprime(mut pending: Vec<Multivariate>, control: &Control) -> Result<Vec<Multivariate>> {
    let mut basis: Vec<Multivariate> = Vec::new();
    while let Some(next) = pending.pop() {
        control.check()?;
        let next = primitive(&next.monic());
        if next.degree() == 0 || basis.contains(&next) {
            continue;
        }
        if next.size() > MAX_SIZE || basis.len() > MAX_POLYNOMIALS {
            return Err(too_hard());
        }
        if let Some(factors) = split(&next).or_else(|| split_by_derivative(&next)) {
            pending.extend(factors);
            continue;
        }

        // Without content, only polynomials in the same variables can share a factor.
        let mut alike = basis
            .iter()
            .enumerate()
            .filter(|(_, old)| old.variables() == next.variables());
        match alike.find_map(|(place, old)| Some((place, split_by(old, &next)?))) {
            Some((place, [common, rest])) => {
                basis.swap_remove(place);
                pending.extend(next.checked_div(&common));
                pending.extend([common, rest]);
            }
            None => basis.push(next),
        }
    }
    Ok(basis)
}

/// A repeated factor, or one that lacks a variable, is shared with a derivative.
fn split_by_derivative(whole: &Multivariate) -> Option<[Multivariate; 2]> {
    let mut variables = whole.variables().into_iter();
    variables.find_map(|variable| split_by(whole, &whole.derivative(variable)))
}

/// The factor that a polynomial shares with another, unless that is constant, and the rest of it.
fn split_by(whole: &Multivariate, other: &Multivariate) -> Option<[Multivariate; 2]> {
    let common = whole.gcd(other);
    if common.degree() == 0 {
        return None;
    }
    whole.checked_div(&common).map(|rest| [common, rest])
}

fn resultant(
    a: &Multivariate,
    b: &Multivariate,
    variable: usize,
    control: &Control,
) -> Result<Multivariate> {
    let found = a.resultant(b, variable, (MAX_RESULTANT, MAX_SIZE), control)?;
    found.ok_or_else(too_hard)
}
