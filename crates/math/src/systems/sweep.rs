//! The values of one variable at which the slices of a system's solutions can change.
//!
//! The other variables are projected away in turn, as for a cylindrical decomposition. Leading and trailing coefficients,
//! discriminants and resultants are enough (Lazard, 1994; proved by McCallum, Parusiński and Paunescu, 2019).

use super::System;
use super::case::primitive;
use super::factor::split;
use super::groebner::too_hard;
use crate::pivot::Tableau;
use crate::polynomial::{Multivariate, Polynomial};
use crate::{Control, Result};

/// The most polynomials at any stage, the largest size of one, and the largest sum of two degrees in a resultant.
const MAX_POLYNOMIALS: usize = 80;
const MAX_SIZE: usize = 150;
const MAX_RESULTANT: usize = 8;

/// Polynomials in `kept` that have those values among their roots. Fails with a limit if there is too much to project.
pub fn critical(system: &System, kept: usize, control: &Control) -> Result<Vec<Polynomial>> {
    let mut all = coprime(
        system
            .zero
            .iter()
            .chain(system.inequalities())
            .cloned()
            .collect(),
        control,
    )?;
    let mut left: Vec<usize> = (0..system.variables)
        .filter(|&variable| variable != kept)
        .collect();
    let weight = |all: &[Multivariate], variable| {
        all.iter()
            .map(|own| own.degree_in(variable).pow(2))
            .sum::<usize>()
    };
    while let Some(place) = (0..left.len()).min_by_key(|&place| weight(&all, left[place])) {
        let variable = left.remove(place);
        let involved: Vec<Multivariate> = all
            .extract_if(.., |own| own.degree_in(variable) > 0)
            .collect();
        for (index, own) in involved.iter().enumerate() {
            let coefficients = own.coefficients_in(variable);
            all.extend(
                coefficients
                    .iter()
                    .find(|own| !own.is_zero())
                    .into_iter()
                    .chain(coefficients.last())
                    .cloned(),
            );
            let slope = Some(own.derivative(variable)).filter(|_| coefficients.len() > 2);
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
        let divided = |whole: &Multivariate, factor: Multivariate| {
            (factor.degree() > 0)
                .then(|| whole.checked_div(&factor).map(|rest| [factor, rest]))
                .flatten()
        };
        // A repeated factor, or one that lacks a variable, is shared with a derivative.
        let repeated = |variable| divided(&next, next.gcd(&next.derivative(variable)));
        if let Some(factors) =
            split(&next).or_else(|| next.variables().into_iter().find_map(repeated))
        {
            pending.extend(factors);
            continue;
        }
        let shared = |(place, old): (usize, &Multivariate)| {
            (old.variables() == next.variables())
                .then(|| Some((place, divided(old, old.gcd(&next))?)))
                .flatten()
        };
        match basis.iter().enumerate().find_map(shared) {
            Some((place, factors)) => {
                basis.swap_remove(place);
                pending.extend(next.checked_div(&factors[0]).into_iter().chain(factors));
            }
            None => basis.push(next),
        }
    }
    Ok(basis)
}

/// Up to sign: the determinant of Sylvester's matrix, by Bareiss's elimination.
fn resultant(
    a: &Multivariate,
    b: &Multivariate,
    variable: usize,
    control: &Control,
) -> Result<Multivariate> {
    let a = a.coefficients_in(variable);
    let b = b.coefficients_in(variable);
    let size = a.len() + b.len() - 2;
    if size > MAX_RESULTANT {
        return Err(too_hard());
    }
    let mut rows = Vec::with_capacity(size);
    for (own, other) in [(&a, &b), (&b, &a)] {
        for shift in 0..other.len() - 1 {
            let mut row = vec![Multivariate::ZERO; size + 1];
            row[shift..shift + own.len()].clone_from_slice(own);
            rows.push(row);
        }
    }

    // A row is dropped once it has been used, as only the last pivot matters.
    let mut tableau = Tableau::new(rows, size);
    for unknown in 0..size {
        let column = tableau
            .column_of(unknown)
            .expect("each unknown is eliminated once");
        let Some(row) = (0..tableau.rows()).find(|&row| !tableau.entry(row, column).is_zero())
        else {
            return Ok(Multivariate::ZERO);
        };
        tableau.eliminate(row, column, control)?;
        tableau.remove_row(row);

        let mut entries = (0..tableau.rows()).flat_map(|row| tableau.entries(row));
        if entries.any(|entry| entry.size() > MAX_SIZE) {
            return Err(too_hard());
        }
    }
    Ok(tableau.determinant().clone())
}
