//! Dense LU factors in floats, by Gaussian elimination with partial pivoting (Golub and Van Loan, chapter 3).
//!
//! This was faster than `faer` up to 32 unknowns, which is where most of the solvers' systems lie.

use std::array::from_fn;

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
    /// Whether that order is an odd permutation.
    is_odd: bool,
}

impl Lu {
    /// Factors a matrix given row by row. `None` if a pivot is zero or not finite.
    pub fn new(matrix: Vec<f64>, size: usize) -> Option<Lu> {
        assert_eq!(matrix.len(), size * size, "the matrix is square");
        let mut lu = Lu {
            size,
            factors: matrix,
            order: (0..size).collect(),
            is_odd: false,
        };
        let mut is_regular = false;
        vectorized(
            #[inline(always)]
            || is_regular = lu.factor(),
        );
        is_regular.then_some(lu)
    }

    #[inline(always)]
    fn factor(&mut self) -> bool {
        for first in (0..self.size).step_by(PANEL) {
            let end = self.size.min(first + PANEL);
            for step in first..end {
                if !self.clear_column(step, end) {
                    return false;
                }
            }
            if end < self.size {
                self.update_right_of(first);
            }
        }
        true
    }

    /// Clears one column, in the columns before `end` only. Says whether it had a usable pivot.
    fn clear_column(&mut self, step: usize, end: usize) -> bool {
        let size = self.size;
        let column = self.factors[step * size + step..].iter().step_by(size);
        let (best, height) = (step..)
            .zip(column.map(|entry| entry.abs()))
            .max_by(|a, b| a.1.total_cmp(&b.1))
            .unwrap_or_default();

        // The row with the largest entry becomes the pivot's.
        let (upper, lower) = self.factors.split_at_mut((step + 1) * size);
        let leading = &mut upper[step * size..];
        if best != step {
            leading.swap_with_slice(&mut lower[(best - step - 1) * size..][..size]);
            self.order.swap(step, best);
            self.is_odd = !self.is_odd;
        }

        for row in lower.chunks_exact_mut(size).filter(|row| row[step] != 0.0) {
            let factor = row[step] / leading[step];
            row[step] = factor;
            add_scaled(&mut row[step + 1..end], -factor, &leading[step + 1..end]);
        }
        height.is_normal()
    }

    /// Applies a whole panel's pivots to the later columns.
    #[inline(always)]
    fn update_right_of(&mut self, first: usize) {
        let size = self.size;
        let end = first + PANEL;
        let (panel, lower) = self.factors[first * size..].split_at_mut(PANEL * size);

        // The panel's own rows depend on each other.
        for index in 1..PANEL {
            let (above, row) = panel.split_at_mut(index * size);
            for earlier in 0..index {
                let factor = row[first + earlier];
                add_scaled(&mut row[end..size], -factor, &above[earlier * size + end..]);
            }
        }

        // Each row below takes them all in one pass.
        let leading: [&[f64]; PANEL] = from_fn(|row| &panel[row * size + end..][..size - end]);
        for row in lower.chunks_exact_mut(size) {
            let factors: [f64; PANEL] = from_fn(|step| row[first + step]);
            if factors == [0.0; PANEL] {
                continue;
            }
            for (column, entry) in row[end..][..size - end].iter_mut().enumerate() {
                let mut rest = *entry;
                for step in 0..PANEL {
                    rest -= factors[step] * leading[step][column];
                }
                *entry = rest;
            }
        }
    }

    fn row(&self, index: usize) -> &[f64] {
        &self.factors[index * self.size..][..self.size]
    }

    /// The `x` with `matrix · x = rhs`.
    pub fn solve(&self, rhs: &[f64]) -> Vec<f64> {
        let mut x: Vec<f64> = self.order.iter().map(|&row| rhs[row]).collect();

        // Forward through `L`, and back through `U`.
        for i in 0..self.size {
            x[i] -= dot(&self.row(i)[..i], &x[..i]);
        }
        for i in (0..self.size).rev() {
            let row = self.row(i);
            x[i] = (x[i] - dot(&row[i + 1..], &x[i + 1..])) / row[i];
        }
        x
    }

    /// The `y` with `y · matrix = rhs`.
    pub fn solve_transposed(&self, rhs: &[f64]) -> Vec<f64> {
        // Forward through `Uᵀ`.
        let mut rest = rhs.to_vec();
        for i in 0..self.size {
            let row = self.row(i);
            let value = rest[i] / row[i];
            rest[i] = value;
            add_scaled(&mut rest[i + 1..], -value, &row[i + 1..]);
        }

        // Back through `Lᵀ`, and into the rows' first order.
        let mut y = vec![0.0; self.size];
        for i in (0..self.size).rev() {
            let value = rest[i];
            y[self.order[i]] = value;
            add_scaled(&mut rest[..i], -value, &self.row(i)[..i]);
        }
        y
    }

    /// The rows of the inverse, unless an entry is not finite.
    pub(crate) fn inverse(&self) -> Option<Vec<Vec<f64>>> {
        let mut unit = vec![0.0; self.size];
        let mut rows = Vec::with_capacity(self.size);
        for index in 0..self.size {
            unit[index] = 1.0;
            rows.push(self.solve_transposed(&unit));
            unit[index] = 0.0;
        }
        let is_finite = rows.iter().flatten().all(|entry| entry.is_finite());
        is_finite.then_some(rows)
    }

    pub fn determinant(&self) -> f64 {
        let product: f64 = (0..self.size).map(|i| self.row(i)[i]).product();
        if self.is_odd { -product } else { product }
    }
}

/// The rows and the columns of a largest square part with no pivot below `least`, by complete pivoting.
pub fn regular_part(mut matrix: Vec<Vec<f64>>, least: f64) -> (Vec<usize>, Vec<usize>) {
    let mut rows = Vec::new();
    let mut columns = Vec::new();
    while let Some((row, column)) = largest_entry(&matrix, least) {
        // A row that has been used stays empty.
        let leading = std::mem::take(&mut matrix[row]);
        for other in matrix.iter_mut().filter(|other| !other.is_empty()) {
            let factor = other[column] / leading[column];
            add_scaled(other, -factor, &leading);
            other[column] = 0.0;
        }
        rows.push(row);
        columns.push(column);
    }
    (rows, columns)
}

/// Its row and column, if it is above `least` in size.
fn largest_entry(matrix: &[Vec<f64>], least: f64) -> Option<(usize, usize)> {
    let mut best = None;
    let mut largest = least.next_up();
    for (row, entries) in matrix.iter().enumerate() {
        for (column, entry) in entries.iter().enumerate() {
            if entry.abs() >= largest {
                best = Some((row, column));
                largest = entry.abs();
            }
        }
    }
    best
}
