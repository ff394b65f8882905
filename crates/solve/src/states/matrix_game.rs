//! Small zero-sum games in floats, by the simplex method (Dantzig, 1951), with no allocation after the first.
//!
//! It is run once for each state in each iteration. Nothing rests on its accuracy: the checker measures that.

use selten_math::pivot::pivot_floats;
use selten_math::vector::{self, larger};

/// On entries from 1 to 2.
const LEAST_GAIN: f64 = 1e-15;
const LEAST_PIVOT: f64 = 1e-11;

#[derive(Default)]
pub(super) struct MatrixGames {
    /// A row for each of the row player's actions and one for the objective; a column for each of the other's and one
    /// for the right-hand side.
    tableau: Vec<f64>,
    /// The variables of the rows, then those of the columns. Variable k is the k-th of all the actions.
    variables: Vec<usize>,
}

impl MatrixGames {
    /// Writes the row player's optimal mix and then the column player's, and returns the value.
    pub fn solve(&mut self, payoffs: &[f64], rows: usize, mixes: &mut [f64]) -> f64 {
        let columns = payoffs.len() / rows;
        mixes.fill(0.0);
        if let Some((row, column)) = saddle_point(payoffs, columns) {
            mixes[row] = 1.0;
            mixes[rows + column] = 1.0;
            return payoffs[row * columns + column];
        }

        // The limit on the pivots ends a cycle.
        self.start(payoffs, rows, columns);
        let width = columns + 1;
        for _ in 0..20 * (rows + columns) {
            let Some((row, column)) = self.next_pivot(rows, columns) else {
                break;
            };
            pivot_floats(&mut self.tableau, width, width, row, column);
            self.variables.swap(row, rows + column);
        }

        // The column player's weights are the basic values, and the row player's are the prices.
        for (place, &variable) in self.variables.iter().enumerate() {
            if place < rows && variable >= rows {
                mixes[variable] = larger(self.tableau[place * width + columns], 0.0);
            } else if place >= rows && variable < rows {
                mixes[variable] = larger(self.tableau[rows * width + place - rows], 0.0);
            }
        }
        let (left, right) = mixes.split_at_mut(rows);
        normalize(left);
        normalize(right);
        let by_row = payoffs.chunks_exact(columns).zip(&*left);
        by_row
            .map(|(row, probability)| probability * vector::dot(row, right))
            .sum()
    }

    /// The program for the largest `y ≥ 0` with `A y ≤ 1`, where `A` is the payoffs brought into `[1, 2]`.
    fn start(&mut self, payoffs: &[f64], rows: usize, columns: usize) {
        let low = vector::min(payoffs);
        let shrink = 1.0 / (vector::max(payoffs) - low);
        self.tableau.clear();
        for row in payoffs.chunks_exact(columns) {
            self.tableau
                .extend(row.iter().map(|payoff| 1.0 + (payoff - low) * shrink));
            self.tableau.push(1.0);
        }
        self.tableau.extend(std::iter::repeat_n(-1.0, columns));
        self.tableau.push(0.0);
        self.variables.clear();
        self.variables.extend(0..rows + columns);
    }

    /// By Dantzig's rule. None at the optimum.
    fn next_pivot(&self, rows: usize, columns: usize) -> Option<(usize, usize)> {
        let (body, objective) = self.tableau.split_at(rows * (columns + 1));
        let steepest = vector::min(&objective[..columns]);
        if steepest >= -LEAST_GAIN {
            return None;
        }
        let column = objective.iter().position(|&cost| cost == steepest)?;

        // Of rows that tie in the ratio test, the largest pivot is the most accurate.
        let mut best = None;
        let mut best_rate = 0.0;
        let mut best_room = 1.0;
        for (row, cells) in body.chunks_exact(columns + 1).enumerate() {
            let rate = cells[column];
            let room = larger(cells[columns], 0.0);
            if rate > LEAST_PIVOT && (room * best_rate, best_rate) < (best_room * rate, rate) {
                best = Some(row);
                best_rate = rate;
                best_room = room;
            }
        }
        Some((best?, column))
    }
}

/// A cell that is the least of its row and the greatest of its column.
fn saddle_point(payoffs: &[f64], columns: usize) -> Option<(usize, usize)> {
    let mut safest = 0;
    let mut floor = f64::MIN;
    for (row, cells) in payoffs.chunks_exact(columns).enumerate() {
        let least = vector::min(cells);
        if least > floor {
            safest = row;
            floor = least;
        }
    }
    for column in 0..columns {
        let cells = payoffs[column..].iter().step_by(columns);
        if cells.copied().fold(f64::MIN, larger) <= floor {
            return Some((safest, column));
        }
    }
    None
}

/// Weights that rounding has spoilt become uniform.
fn normalize(mix: &mut [f64]) {
    let total = vector::sum(mix);
    if total.is_normal() {
        vector::scale(mix, 1.0 / total);
    } else {
        mix.fill(1.0 / mix.len() as f64);
    }
}
