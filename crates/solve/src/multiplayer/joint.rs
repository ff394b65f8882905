//! Linear programs over the distributions on a few cells, solved in floats and believed only with a certificate.
//!
//! The simplex method merely suggests multipliers for the constraints. Any multipliers give a true bound once the
//! rounding errors are allowed for (Neumaier and Shcherbina, *Mathematical Programming* 99, 2004).

use std::iter::repeat_n;

use selten_math::pivot::pivot_floats;
use selten_math::vector::{add_scaled, min, vectorized};

const LEAST_PIVOT: f64 = 1e-9;
const FEASIBLE: f64 = 1e-11;
/// More than the rounding in a sum of many products, relative to their sizes.
const ROUNDING: f64 = 1e-12;

/// The mean of its entries, each at most 1 in size, is zero or is not negative.
#[derive(Clone, Copy)]
pub struct Constraint {
    pub equation: bool,
    /// How far each entry may be from its true value.
    pub error: f64,
}

/// The variables are the cells' weights, then the constraints' values, then the weights' sum less 1.
#[derive(Default)]
pub struct Program {
    cells: usize,
    constraints: Vec<Constraint>,
    entries: Vec<f64>,
    /// A row for each basic variable and one for the objective: how it falls with each of the others, and its value.
    tableau: Vec<f64>,
    basic: Vec<usize>,
    nonbasic: Vec<usize>,
    /// Whether the variable of each column may rise above zero.
    free: Vec<bool>,
    scratch: Vec<f64>,
}

pub enum Feasibility {
    Refuted,
    Feasible,
    Unknown,
}

impl Program {
    pub fn reset(&mut self, cells: usize) {
        self.cells = cells;
        self.constraints.clear();
        self.entries.clear();
    }

    /// Adds a constraint, and returns its entries to be filled in. They start as zeros.
    pub fn constrain(&mut self, constraint: Constraint) -> &mut [f64] {
        let start = self.entries.len();
        self.constraints.push(constraint);
        self.entries.resize(start + self.cells, 0.0);
        &mut self.entries[start..]
    }

    fn row(&self, row: usize) -> &[f64] {
        &self.tableau[row * (self.cells + 1)..][..self.cells + 1]
    }

    fn is_fixed(&self, variable: usize) -> bool {
        variable
            .checked_sub(self.cells)
            .is_some_and(|own| self.constraints.get(own).is_none_or(|own| own.equation))
    }

    fn free_columns(&self) -> impl Iterator<Item = usize> {
        (0..self.cells).filter(|&column| self.free[column])
    }

    /// Whether some distribution meets the constraints, by the dual simplex method.
    pub fn decide(&mut self) -> Feasibility {
        self.start();
        let cells = self.cells;
        let rows = self.basic.len();

        // The equations' values leave the basis for good, each by its largest pivot.
        for row in 0..rows {
            if !self.is_fixed(cells + row) {
                continue;
            }
            let value = self.row(row)[cells];
            match self.largest_entry(row) {
                Some(column) => self.pivot(row, column),
                None if value.abs() > FEASIBLE => return self.refute(row, -value.signum()),
                None => {}
            }
        }

        // Any positive costs make the basis dual feasible, and unequal ones keep ties away.
        for (column, cost) in self.tableau[rows * (cells + 1)..].iter_mut().enumerate() {
            *cost = -1.0 - (column * 37 % 101) as f64 / 1000.0;
        }
        for _ in 0..4 * rows + 20 {
            let Some(row) = self.most_violated() else {
                return Feasibility::Feasible;
            };
            let line = self.row(row);
            let costs = self.row(rows);
            let helping = self
                .free_columns()
                .filter(|&column| line[column] < -LEAST_PIVOT);
            match least_by(helping, |column| costs[column] / line[column]) {
                Some(column) => self.pivot(row, column),
                None => return self.refute(row, 1.0),
            }
        }
        Feasibility::Unknown
    }

    /// The tableau in which every weight is zero.
    fn start(&mut self) {
        let cells = self.cells;
        self.tableau.clear();
        for row in self.entries.chunks_exact(cells) {
            self.tableau.extend(row.iter().map(|entry| -entry));
            self.tableau.push(0.0);
        }

        // The weights' sum less 1, and the objective.
        self.tableau.extend(repeat_n(-1.0, cells + 1));
        self.tableau.extend(repeat_n(0.0, cells + 1));

        let rows = self.constraints.len() + 1;
        self.basic.splice(.., cells..cells + rows);
        self.nonbasic.splice(.., 0..cells);
        self.free.splice(.., repeat_n(true, cells));
    }

    /// The free column with the row's largest entry, unless all are tiny.
    fn largest_entry(&self, row: usize) -> Option<usize> {
        let line = self.row(row);
        let mut best = None;
        let mut largest = LEAST_PIVOT;
        for column in self.free_columns() {
            if line[column].abs() > largest {
                best = Some(column);
                largest = line[column].abs();
            }
        }
        best
    }

    /// The row whose value is most negative for what the free columns can do to raise it.
    fn most_violated(&self) -> Option<usize> {
        let negative = (0..self.basic.len()).filter(|&row| self.row(row)[self.cells] < -FEASIBLE);
        let violated = negative.filter(|&row| !self.is_fixed(self.basic[row]));
        least_by(violated, |row| {
            let line = self.row(row);
            let mut help = 0.0;
            for (&entry, &is_free) in line.iter().zip(&self.free) {
                help += if is_free && entry < 0.0 { -entry } else { 0.0 };
            }
            line[self.cells] / (help + LEAST_PIVOT)
        })
    }

    /// Checks that this row, times the sign, is a combination of constraints that is negative on every cell.
    fn refute(&mut self, row: usize, sign: f64) -> Feasibility {
        let weights = self
            .nonbasic
            .iter()
            .zip(self.row(row))
            .map(|(&variable, entry)| (variable, sign * entry));
        let weights: Vec<_> = weights.chain([(self.basic[row], sign)]).collect();
        if self.bound(&|_| false, &weights) > 0.0 {
            Feasibility::Refuted
        } else {
            Feasibility::Unknown
        }
    }

    /// A true lower bound on the weight of the chosen cells, from multipliers for the constraints' variables.
    fn bound(&mut self, chosen: &dyn Fn(usize) -> bool, weights: &[(usize, f64)]) -> f64 {
        self.scratch
            .splice(.., (0..self.cells).map(|cell| f64::from(chosen(cell))));
        let mut error = ROUNDING;
        for &(variable, weight) in weights {
            let Some(row) = variable
                .checked_sub(self.cells)
                .filter(|&row| row < self.constraints.len())
            else {
                continue;
            };
            if self.constraints[row].equation || weight > 0.0 || weight.is_nan() {
                add_scaled(
                    &mut self.scratch,
                    -weight,
                    &self.entries[row * self.cells..][..self.cells],
                );
                error += weight.abs() * (self.constraints[row].error + ROUNDING);
            }
        }
        if error.is_finite() {
            min(&self.scratch) - error
        } else {
            0.0
        }
    }

    /// A lower bound on the weight of the chosen cells, or 0 if it is no more than `useless`. The program is feasible.
    pub fn least(&mut self, chosen: &dyn Fn(usize) -> bool, useless: f64) -> f64 {
        let cells = self.cells;
        let rows = self.basic.len();

        // Write the objective in the present columns.
        let (body, costs) = self.tableau.split_at_mut(rows * (cells + 1));
        for (cost, &variable) in costs.iter_mut().zip(&self.nonbasic) {
            *cost = -f64::from(variable < cells && chosen(variable));
        }
        costs[cells] = 0.0;
        for (line, &variable) in body.chunks_exact(cells + 1).zip(&self.basic) {
            if variable < cells && chosen(variable) {
                add_scaled(costs, 1.0, line);
            }
        }

        // Primal pivots lower it. Wherever they stop, the multipliers give a true bound.
        for _ in 0..2 * rows + 10 {
            let costs = self.row(rows);
            if costs[cells] <= useless {
                return 0.0;
            }
            let gaining = self
                .free_columns()
                .filter(|&column| costs[column] > LEAST_PIVOT);
            let Some(column) = least_by(gaining, |column| -costs[column]) else {
                break;
            };
            let Some(row) = self.blocking_row(column) else {
                break;
            };
            self.pivot(row, column);
        }
        let weights: Vec<_> = self
            .nonbasic
            .iter()
            .copied()
            .zip(self.row(rows).iter().map(|rate| -rate))
            .collect();
        self.bound(chosen, &weights).max(0.0)
    }

    /// The ratio test. The slack in it lets the larger pivot win a tie.
    fn blocking_row(&self, column: usize) -> Option<usize> {
        let falling = (0..self.basic.len()).filter(|&row| self.row(row)[column] > LEAST_PIVOT);
        let blocking = falling.filter(|&row| !self.is_fixed(self.basic[row]));
        least_by(blocking, |row| {
            let line = self.row(row);
            (line[self.cells].max(0.0) + FEASIBLE) / line[column]
        })
    }

    fn pivot(&mut self, row: usize, column: usize) {
        let width = self.cells + 1;
        vectorized(
            #[inline(always)]
            || pivot_floats(&mut self.tableau, width, width, row, column),
        );
        self.free[column] = !self.is_fixed(self.basic[row]);
        std::mem::swap(&mut self.basic[row], &mut self.nonbasic[column]);
    }
}

/// The first index with the least score.
fn least_by(indices: impl Iterator<Item = usize>, score: impl Fn(usize) -> f64) -> Option<usize> {
    let scored = indices.map(|index| (index, score(index)));
    let (index, _) = scored.min_by(|a, b| a.1.total_cmp(&b.1))?;
    Some(index)
}
