//! The exact solution at a basis that floats have found, one power of ε at a time.

use super::{Column, LowestTerm, LowestTerms, SparseLcp};
use crate::linear::{Equation, Scaled, solve_independent, sum_of_products};
use crate::{Control, Rational, Result};

/// Nothing unless these variables, at most one of each pair, meet every equation and are not negative.
pub(super) fn solution(
    lcp: &SparseLcp,
    basis: &[usize],
    control: &Control,
) -> Result<Option<LowestTerms>> {
    let columns = Vec::from_iter(lcp.columns());
    let mut rows = vec![Vec::new(); lcp.rows()];
    for (unknown, &variable) in basis.iter().enumerate() {
        for (row, entry) in columns[variable] {
            rows[*row].push((unknown, entry));
        }
    }
    let mut system = System::new(&rows, &lcp.rhs);

    // A variable has the sign of its lowest term.
    let mut lowest: LowestTerms = vec![[None, None]; lcp.pairs.len()];
    for (order, rhs) in lcp.rhs.iter().enumerate() {
        let Some(solved) = system.solve(rhs, basis.len(), control)? else {
            return Ok(None);
        };
        for (&variable, numerator) in basis.iter().zip(solved.numerators) {
            let Some(pair) = lowest.get_mut(variable / 2) else {
                continue;
            };
            let term = &mut pair[variable % 2];
            if term.is_some() || numerator.is_zero() {
                continue;
            }
            let coefficient = Rational::new(numerator, solved.denominator.clone());
            if coefficient.is_negative() {
                return Ok(None);
            }
            *term = Some(LowestTerm { order, coefficient });
        }
    }
    Ok(Some(lowest))
}

/// The equations of a basis, in whole numbers.
struct System {
    equations: Vec<Equation>,
    /// By row: what it was multiplied by.
    scales: Vec<Rational>,
}

impl System {
    /// Each row is scaled to suit all the right-hand sides.
    fn new(rows: &[Vec<(usize, &Rational)>], powers: &[Column]) -> System {
        let mut constants = vec![Vec::new(); rows.len()];
        for (row, constant) in powers.iter().flatten() {
            constants[*row].push(constant);
        }

        let mut equations = Vec::with_capacity(rows.len());
        let mut scales = Vec::with_capacity(rows.len());
        for (row, constants) in rows.iter().zip(&constants) {
            let entries = row.iter().map(|(_, entry)| *entry);
            let whole = Scaled::new(entries.chain(constants.iter().copied()));
            let unknowns = row.iter().map(|(unknown, _)| *unknown);
            equations.push(Equation {
                terms: unknowns.zip(whole.numerators).collect(),
                rhs: 0.into(),
            });
            scales.push(whole.denominator.into());
        }
        System { equations, scales }
    }

    fn solve(
        &mut self,
        rhs: &Column,
        unknowns: usize,
        control: &Control,
    ) -> Result<Option<Scaled>> {
        for equation in &mut self.equations {
            equation.rhs = 0.into();
        }
        for (row, constant) in rhs {
            self.equations[*row].rhs = (constant * &self.scales[*row]).numerator();
        }
        let (solved, _) = solve_independent(&self.equations, unknowns, control)?;

        // There may be an equation more than there are unknowns.
        let is_met = self.equations.iter().all(|equation| {
            let terms = equation.terms.iter();
            let pairs = terms.map(|(unknown, entry)| (entry, &solved.numerators[*unknown]));
            sum_of_products(pairs) == &equation.rhs * &solved.denominator
        });
        Ok(is_met.then_some(solved))
    }
}
