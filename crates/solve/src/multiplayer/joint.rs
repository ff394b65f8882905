//! Linear programs over the distributions on a few cells, solved in floats and believed only with a certificate.
//!
//! The simplex method merely suggests multipliers for the constraints. Any multipliers give a true bound once the
//! rounding errors are allowed for (Neumaier and Shcherbina, *Mathematical Programming* 99, 2004).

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
        let cells = self.cells;
        let rows = self.constraints.len() + 1;
        self.tableau.clear();
        for row in self.entries.chunks_exact(cells) {
            self.tableau.extend(row.iter().map(|entry| -entry));
            self.tableau.push(0.0);
        }
        self.tableau.extend(
            std::iter::repeat_n(-1.0, cells + 1).chain(std::iter::repeat_n(0.0, cells + 1)),
        );
        self.basic.splice(.., cells..cells + rows);
        self.nonbasic.splice(.., 0..cells);
        self.free.splice(.., std::iter::repeat_n(true, cells));
        for row in 0..rows {
            if !self.is_fixed(cells + row) {
                continue;
            }
            let line = self.row(row);
            let mut best = (LEAST_PIVOT, None);
            for column in self.free_columns() {
                if line[column].abs() > best.0 {
                    best = (line[column].abs(), Some(column));
                }
            }
            match best.1 {
                Some(column) => self.pivot(row, column),
                None if line[cells].abs() > FEASIBLE => {
                    return self.refute(row, -line[cells].signum());
                }
                None => {}
            }
        }
        // Any positive costs make the basis dual feasible, and unequal ones keep ties away.
        let costs = self.tableau[rows * (cells + 1)..].iter_mut().enumerate();
        for (column, cost) in costs {
            *cost = -1.0 - (column * 37 % 101) as f64 / 1000.0;
        }
        for _ in 0..4 * rows + 20 {
            let violated = (0..rows)
                .filter(|&row| self.row(row)[cells] < -FEASIBLE && !self.is_fixed(self.basic[row]));
            let scored = violated.map(|row| {
                let line = self.row(row);
                let help: f64 = line
                    .iter()
                    .zip(&self.free)
                    .map(|(&own, &free)| if free && own < 0.0 { -own } else { 0.0 })
                    .sum();
                (line[cells] / (help + LEAST_PIVOT), row)
            });
            let Some((_, row)) = scored.min_by(|a, b| a.0.total_cmp(&b.0)) else {
                return Feasibility::Feasible;
            };
            let line = self.row(row);
            let costs = self.row(rows);
            let ratios = self
                .free_columns()
                .filter(|&column| line[column] < -LEAST_PIVOT);
            match ratios
                .map(|column| (costs[column] / line[column], column))
                .min_by(|a, b| a.0.total_cmp(&b.0))
            {
                Some((_, column)) => self.pivot(row, column),
                None => return self.refute(row, 1.0),
            }
        }
        Feasibility::Unknown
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
        let counts = |variable: usize| variable < cells && chosen(variable);
        let (body, costs) = self.tableau.split_at_mut(rows * (cells + 1));
        costs
            .iter_mut()
            .zip(&self.nonbasic)
            .for_each(|(cost, &variable)| *cost = -f64::from(counts(variable)));
        costs[cells] = 0.0;
        for (line, _) in body
            .chunks_exact(cells + 1)
            .zip(&self.basic)
            .filter(|own| counts(*own.1))
        {
            add_scaled(costs, 1.0, line);
        }
        for _ in 0..2 * rows + 10 {
            let costs = self.row(rows);
            if costs[cells] <= useless {
                return 0.0;
            }
            let gaining = self
                .free_columns()
                .filter(|&column| costs[column] > LEAST_PIVOT);
            let Some(column) = gaining.min_by(|&a, &b| costs[b].total_cmp(&costs[a])) else {
                break;
            };
            let blocking = (0..rows).filter(|&row| {
                self.row(row)[column] > LEAST_PIVOT && !self.is_fixed(self.basic[row])
            });
            let ratios = blocking.map(|row| {
                (
                    (self.row(row)[cells].max(0.0) + FEASIBLE) / self.row(row)[column],
                    row,
                )
            });
            let Some((_, row)) = ratios.min_by(|a, b| a.0.total_cmp(&b.0)) else {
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
