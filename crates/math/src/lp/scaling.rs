//! A program in floats, scaled by powers of two so that the largest entry of each row and column is near 1.

use dashu_int::ops::BitTest;

use super::certificate::Candidate;
use super::standard::{Row, Standard};
use crate::linear::Scaled;
use crate::pivot::Bound;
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

impl Scaling {
    /// Leaves the variables in their own units.
    pub fn of_rows(program: &Standard) -> Scaling {
        Scaling {
            rows: program.rows.iter().map(longest).collect(),
            columns: vec![0; program.free.len()],
            rhs: 0,
            costs: longest(&program.objective),
        }
    }

    pub fn new(program: &Standard) -> Scaling {
        // Rows are scaled first. The columns and the right-hand side then take up what is left.
        let rows: Vec<i64> = program.rows.iter().map(longest).collect();
        let mut columns = vec![None; program.free.len()];
        let mut rhs = None;
        for (row, exponent) in program.rows.iter().zip(&rows) {
            for (variable, entry) in row.terms() {
                columns[variable] = columns[variable].max(Some(length(entry) - exponent));
            }
            if !row.rhs.is_zero() {
                rhs = rhs.max(Some(length(&row.rhs) - exponent));
            }
        }
        let columns: Vec<i64> = columns.into_iter().map(Option::unwrap_or_default).collect();

        let terms = program.objective.terms();
        let costs = terms
            .map(|(variable, cost)| length(cost) - columns[variable])
            .max();
        Scaling {
            rows,
            columns,
            rhs: rhs.unwrap_or(0),
            costs: costs.unwrap_or(0),
        }
    }

    pub fn terms<'a>(
        &'a self,
        program: &'a Standard,
        row: usize,
    ) -> impl Iterator<Item = (usize, f64)> + 'a {
        program.rows[row].terms().map(move |(variable, entry)| {
            let exponent = self.rows[row] + self.columns[variable];
            (variable, shrunk(entry, exponent))
        })
    }

    /// Writes a row over zeros.
    pub fn fill(&self, program: &Standard, row: usize, line: &mut [f64]) {
        for (variable, entry) in self.terms(program, row) {
            line[variable] = entry;
        }
    }

    pub fn rhs(&self, program: &Standard) -> Vec<f64> {
        let rows = program.rows.iter().zip(&self.rows);
        rows.map(|(row, exponent)| shrunk(&row.rhs, exponent + self.rhs))
            .collect()
    }

    pub fn costs(&self, program: &Standard) -> Vec<f64> {
        let mut costs = vec![0.0; self.columns.len()];
        for (variable, cost) in program.objective.terms() {
            costs[variable] = shrunk(cost, self.columns[variable] + self.costs);
        }
        costs
    }

    /// Prices for all rows in the program's own units, from floats for some `rows`.
    pub fn prices(&self, rows: &[usize], prices: &[f64]) -> Scaled {
        let mut all = vec![Rational::ZERO; self.rows.len()];
        for (&row, price) in rows.iter().zip(prices) {
            let rounded = Rational::from((price * 2f64.powi(PRICE_BITS)) as i128);
            let exponent = self.costs - self.rows[row] - i64::from(PRICE_BITS);
            all[row] = rounded * Rational::from(2).pow(exponent);
        }
        Scaled::new(&all)
    }

    /// The candidate's values and its reduced costs, by variable and then by slack. Each list is scaled so that its
    /// worst violation of a bound is near 1.
    pub fn errors(&self, program: &Standard, candidate: &Candidate) -> [Vec<f64>; 2] {
        let primal = &candidate.solutions.primal.numerators;
        let dual = &candidate.solutions.dual.numerators;
        let values = primal.iter().chain(&candidate.slacks);
        let costs = candidate.reduced_costs.iter().chain(dual);

        // A value and its reduced cost are scaled in opposite ways.
        let columns = self.columns.iter().map(|exponent| -exponent);
        let exponents = columns.chain(self.rows.iter().copied());
        let opposite = exponents.clone().map(|exponent| -exponent);
        let bounds = program.bounds();
        [
            magnified(values.zip(exponents), &bounds),
            magnified(costs.zip(opposite), &bounds),
        ]
    }
}

/// Each value comes with the power of two to divide it by. All are then scaled alike, to the worst violation of a
/// sign, or to the largest value if there is none.
fn magnified<'a>(
    values: impl Iterator<Item = (&'a Integer, i64)> + Clone,
    bounds: &[Bound],
) -> Vec<f64> {
    let mut worst = None;
    let mut largest = None;
    for ((value, exponent), &bound) in values.clone().zip(bounds) {
        let size = Some(length(value) - exponent);
        if !value.is_zero() {
            largest = largest.max(size);
        }
        if bound == Bound::NonNegative && *value < Integer::ZERO {
            worst = worst.max(size);
        }
    }
    let unit = worst.or(largest).unwrap_or(0);
    values
        .map(|(value, exponent)| shrunk(value, exponent + unit).clamp(-FAR, FAR))
        .collect()
}

fn length(value: &Integer) -> i64 {
    value.bit_len() as i64
}

fn longest(row: &Row) -> i64 {
    row.coefficients.iter().map(length).max().unwrap_or(0)
}

/// `value / 2^exponent`, roughly.
fn shrunk(value: &Integer, exponent: i64) -> f64 {
    if let Ok(small) = i64::try_from(value) {
        return small as f64 * power_of_half(exponent);
    }
    let cut = value.bit_len().saturating_sub(62);
    (value >> cut).to_f64().value() * power_of_half(exponent - cut as i64)
}

/// Kept well within the range of floats.
fn power_of_half(exponent: i64) -> f64 {
    let biased = 1023 - exponent.clamp(-900, 900);
    f64::from_bits((biased as u64) << 52)
}
