//! A program in floats, scaled by powers of two so that the largest entry of each row and column is near 1.

use dashu_int::ops::BitTest;

use super::certificate::Candidate;
use super::standard::{Row, Standard};
use crate::linear::Scaled;
use crate::{Integer, Rational};

/// When errors are blown up, values that are far from their bounds are cut off here.
const FAR: f64 = 1e6;
/// Prices are rounded to this many bits after the point.
const PRICE_BITS: i32 = 50;

/// The powers of two that each part is divided by.
pub(super) struct Scaling {
    rows: Vec<i64>,
    columns: Vec<i64>,
    rhs: i64,
    costs: i64,
}

fn length(value: &Integer) -> i64 {
    value.bit_len() as i64
}

/// `value / 2^exponent`, roughly.
fn shrunk(value: &Integer, exponent: i64) -> f64 {
    let power = |exponent: i64| f64::from_bits(((1023 - exponent.clamp(-900, 900)) as u64) << 52);
    match i64::try_from(value) {
        Ok(small) => small as f64 * power(exponent),
        Err(_) => {
            let cut = value.bit_len().saturating_sub(62);
            (value >> cut).to_f64().value() * power(exponent - cut as i64)
        }
    }
}

impl Scaling {
    /// Leaves the variables in their own units.
    pub fn of_rows(program: &Standard) -> Scaling {
        let longest = |row: &Row| row.coefficients.iter().map(length).max().unwrap_or(0);
        let rows = program.rows.iter().map(longest).collect();
        let columns = vec![0; program.free.len()];
        Scaling {
            rows,
            columns,
            rhs: 0,
            costs: longest(&program.objective),
        }
    }

    pub fn new(program: &Standard) -> Scaling {
        let rows = Scaling::of_rows(program).rows;
        let mut columns = vec![None; program.free.len()];
        for (row, exponent) in program.rows.iter().zip(&rows) {
            row.terms().for_each(|(variable, entry)| {
                columns[variable] = columns[variable].max(Some(length(entry) - exponent))
            });
        }
        let columns: Vec<i64> = columns
            .into_iter()
            .map(|exponent| exponent.unwrap_or(0))
            .collect();
        let rhs = program
            .rows
            .iter()
            .zip(&rows)
            .filter(|(row, _)| !row.rhs.is_zero());
        let rhs = rhs
            .map(|(row, exponent)| length(&row.rhs) - exponent)
            .max()
            .unwrap_or(0);
        let costs = program
            .objective
            .terms()
            .map(|(variable, cost)| length(cost) - columns[variable])
            .max()
            .unwrap_or(0);
        Scaling {
            rows,
            columns,
            rhs,
            costs,
        }
    }

    pub fn terms<'a>(
        &'a self,
        program: &'a Standard,
        row: usize,
    ) -> impl Iterator<Item = (usize, f64)> + 'a {
        program.rows[row].terms().map(move |(variable, entry)| {
            (
                variable,
                shrunk(entry, self.rows[row] + self.columns[variable]),
            )
        })
    }

    pub fn rhs(&self, program: &Standard) -> Vec<f64> {
        program
            .rows
            .iter()
            .zip(&self.rows)
            .map(|(row, exponent)| shrunk(&row.rhs, exponent + self.rhs))
            .collect()
    }

    pub fn costs(&self, program: &Standard) -> Vec<f64> {
        let mut costs = vec![0.0; self.columns.len()];
        program.objective.terms().for_each(|(variable, cost)| {
            costs[variable] = shrunk(cost, self.columns[variable] + self.costs)
        });
        costs
    }

    /// Prices for all rows in the program's own units, from floats for some `rows`.
    pub fn prices(&self, rows: &[usize], prices: &[f64]) -> Scaled {
        let mut all = vec![Rational::ZERO; self.rows.len()];
        for (&row, price) in rows.iter().zip(prices) {
            let rounded = Rational::from((price * 2f64.powi(PRICE_BITS)) as i128);
            all[row] = rounded
                * Rational::from(2).pow(self.costs - self.rows[row] - i64::from(PRICE_BITS));
        }
        Scaled::new(&all)
    }

    /// The candidate's values and its reduced costs, by variable and then by slack. Each list is scaled so that its
    /// worst violation of a bound is near 1.
    pub fn errors(&self, program: &Standard, candidate: &Candidate) -> [Vec<f64>; 2] {
        let signed = || {
            program
                .free
                .iter()
                .copied()
                .chain(program.rows.iter().map(|row| row.equation))
                .map(|unsigned| !unsigned)
        };
        let exponents = || {
            self.columns
                .iter()
                .map(|exponent| -exponent)
                .chain(self.rows.iter().copied())
        };
        let Candidate {
            solutions,
            slacks,
            reduced_costs: costs,
        } = candidate;
        let x = &solutions.primal;
        let y = &solutions.dual;
        [
            magnified(
                x.numerators
                    .iter()
                    .chain(slacks)
                    .zip(exponents())
                    .zip(signed())
                    .collect(),
            ),
            magnified(
                costs
                    .iter()
                    .chain(&y.numerators)
                    .zip(exponents().map(|exponent| -exponent))
                    .zip(signed())
                    .collect(),
            ),
        ]
    }
}

/// Each value comes with the power of two to divide it by, and whether it must not be negative.
fn magnified(values: Vec<((&Integer, i64), bool)>) -> Vec<f64> {
    let largest = |counts: fn(&Integer, bool) -> bool| {
        let counted = values
            .iter()
            .filter(|&&((value, _), signed)| counts(value, signed));
        counted
            .map(|&((value, exponent), _)| length(value) - exponent)
            .max()
    };
    let unit = largest(|value, signed| signed && *value < Integer::ZERO)
        .or_else(|| largest(|value, _| !value.is_zero()));
    values
        .iter()
        .map(|&((value, exponent), _)| shrunk(value, exponent + unit.unwrap_or(0)).clamp(-FAR, FAR))
        .collect()
}
