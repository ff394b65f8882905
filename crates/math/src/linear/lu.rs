//! Dense LU factors in floats, by Gaussian elimination with partial pivoting (Golub and Van Loan, chapter 3).

use crate::vector::{add_scaled, dot, vectorized};

/// So many pivots are applied together.
const PANEL: usize = 6;

/// The factors of a square matrix, from which systems with it or its transpose are solved in quadratic time.
#[derive(Clone, Debug)]
pub struct Lu {
    size: usize,
    /// `U` on and above the diagonal and `L`, whose diagonal is 1, below it.
    factors: Vec<f64>,
    /// The matrix's row that each row of the factors came from.
    order: Vec<usize>,
    odd: bool,
}

impl Lu {
    /// Factors a matrix given row by row. `None` if a pivot is zero or not finite.
    pub fn new(factors: Vec<f64>, size: usize) -> Option<Lu> {
        assert_eq!(factors.len(), size * size, "the matrix is square");
        let (mut lu, mut is_regular) = (
            Lu {
                size,
                factors,
                order: (0..size).collect(),
                odd: false,
            },
            true,
        );
        vectorized(
            #[inline(always)]
            || {
                for first in (0..size).step_by(PANEL) {
                    let panel = first..size.min(first + PANEL);
                    is_regular = is_regular && panel.clone().all(|step| lu.pivot(step, panel.end));
                    if is_regular && panel.end < size {
                        lu.update_right_of(first);
                    }
                }
            },
        );
        is_regular.then_some(lu)
    }

    /// Clears one column, in the columns before `end` only.
    fn pivot(&mut self, step: usize, end: usize) -> bool {
        let size = self.size;
        let heights = self.factors[step * size + step..]
            .iter()
            .step_by(size)
            .map(|entry| entry.abs());
        let (best, height) = (step..)
            .zip(heights)
            .max_by(|a, b| a.1.total_cmp(&b.1))
            .unwrap_or_default();
        let (upper, lower) = self.factors.split_at_mut((step + 1) * size);
        let leading = &mut upper[step * size..];
        if best != step {
            leading.swap_with_slice(&mut lower[(best - step - 1) * size..][..size]);
            self.order.swap(step, best);
            self.odd = !self.odd;
        }
        for row in lower.chunks_exact_mut(size).filter(|row| row[step] != 0.0) {
            let factor = row[step] / leading[step];
            row[step] = factor;
            add_scaled(&mut row[step + 1..end], -factor, &leading[step + 1..end]);
        }
        height.is_normal()
    }

    /// Applies a whole panel's pivots to the later columns, in one pass over each row.
    #[inline(always)]
    fn update_right_of(&mut self, first: usize) {
        let (size, end) = (self.size, first + PANEL);
        let (panel, lower) = self.factors[first * size..].split_at_mut(PANEL * size);
        for (row, earlier) in (1..PANEL).flat_map(|row| (0..row).map(move |earlier| (row, earlier)))
        {
            let (above, own) = panel.split_at_mut(row * size);
            let factor = own[first + earlier];
            add_scaled(&mut own[end..size], -factor, &above[earlier * size + end..]);
        }
        let leading: [&[f64]; PANEL] =
            std::array::from_fn(|row| &panel[row * size + end..][..size - end]);
        for row in lower.chunks_exact_mut(size) {
            let factors: [f64; PANEL] = std::array::from_fn(|step| row[first + step]);
            if factors != [0.0; PANEL] {
                for (column, entry) in row[end..][..size - end].iter_mut().enumerate() {
                    *entry = factors
                        .iter()
                        .zip(leading)
                        .fold(*entry, |entry, (factor, line)| {
                            entry - factor * line[column]
                        });
                }
            }
        }
    }

    fn row(&self, index: usize) -> &[f64] {
        &self.factors[index * self.size..][..self.size]
    }

    /// The `x` with `matrix · x = rhs`.
    pub fn solve(&self, rhs: &[f64]) -> Vec<f64> {
        let mut x: Vec<f64> = self.order.iter().map(|&row| rhs[row]).collect();
        for i in 0..self.size {
            x[i] -= dot(&self.row(i)[..i], &x[..i]);
        }
        for i in (0..self.size).rev() {
            x[i] = (x[i] - dot(&self.row(i)[i + 1..], &x[i + 1..])) / self.row(i)[i];
        }
        x
    }

    /// The `y` with `y · matrix = rhs`.
    pub fn solve_transposed(&self, rhs: &[f64]) -> Vec<f64> {
        let mut work = rhs.to_vec();
        for i in 0..self.size {
            let value = work[i] / self.row(i)[i];
            work[i] = value;
            add_scaled(&mut work[i + 1..], -value, &self.row(i)[i + 1..]);
        }
        let mut y = vec![0.0; self.size];
        for i in (0..self.size).rev() {
            y[self.order[i]] = work[i];
            add_scaled(&mut work[..i], -y[self.order[i]], &self.row(i)[..i]);
        }
        y
    }

    pub fn determinant(&self) -> f64 {
        (0..self.size).map(|i| self.row(i)[i]).product::<f64>() * if self.odd { -1.0 } else { 1.0 }
    }
}
