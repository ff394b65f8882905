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
        let floors = payoffs.chunks_exact(columns).map(vector::min);
        let (row, floor) =
            floors.enumerate().fold(
                (0, f64::MIN),
                |best, next| if next.1 > best.1 { next } else { best },
            );
        let ceiling = |column: usize| {
            payoffs[column..]
                .iter()
                .step_by(columns)
                .fold(f64::MIN, |a, &b| larger(a, b))
        };
        mixes.fill(0.0);
        if let Some(column) = (0..columns).find(|&column| ceiling(column) <= floor) {
            mixes[row] = 1.0;
            mixes[rows + column] = 1.0;
            return floor;
        }
        let low = vector::min(payoffs);
        let width = columns + 1;
        let shrink = 1.0 / (vector::max(payoffs) - low);
        self.tableau.clear();
        for row in payoffs.chunks_exact(columns) {
            self.tableau.extend(
                row.iter()
                    .map(|payoff| 1.0 + (payoff - low) * shrink)
                    .chain([1.0]),
            );
        }
        self.tableau
            .extend(std::iter::repeat_n(-1.0, columns).chain([0.0]));
        self.variables.clear();
        self.variables.extend(0..rows + columns);
        for _ in 0..20 * (rows + columns) {
            let Some((row, column)) = self.next_pivot(rows, columns) else {
                break;
            };
            pivot_floats(&mut self.tableau, width, width, row, column);
            self.variables.swap(row, rows + column);
        }
        for (place, &variable) in self.variables.iter().enumerate() {
            if place < rows && variable >= rows {
                mixes[variable] = larger(self.tableau[place * width + columns], 0.0);
            } else if place >= rows && variable < rows {
                mixes[variable] = larger(self.tableau[rows * width + place - rows], 0.0);
            }
        }
        let (left, right) = mixes.split_at_mut(rows);
        for mix in [&mut *left, &mut *right] {
            match vector::sum(mix) {
                total if total.is_normal() => vector::scale(mix, 1.0 / total),
                _ => mix.fill(1.0 / mix.len() as f64),
            }
        }
        payoffs
            .chunks_exact(columns)
            .zip(&*left)
            .map(|(row, odds)| odds * vector::dot(row, right))
            .sum()
    }

    fn next_pivot(&self, rows: usize, columns: usize) -> Option<(usize, usize)> {
        let (body, objective) = self.tableau.split_at(rows * (columns + 1));
        let steepest = vector::min(&objective[..columns]);
        let column = objective
            .iter()
            .position(|&cost| cost == steepest)
            .filter(|_| steepest < -LEAST_GAIN)?;
        let candidates = body
            .chunks_exact(columns + 1)
            .map(|row| (row[column], larger(row[columns], 0.0)))
            .enumerate();
        // Of rows that tie, the largest pivot is the most accurate.
        let is_sooner = |a: (f64, f64), b: (f64, f64)| (a.1 * b.0, b.0) < (b.1 * a.0, a.0);
        let first = candidates
            .filter(|(_, row)| row.0 > LEAST_PIVOT)
            .reduce(|a, b| if is_sooner(b.1, a.1) { b } else { a });
        Some((first?.0, column))
    }
}
