//! Dense LU factors in floats, by Gaussian elimination with partial pivoting (Golub and Van Loan, chapter 3).

use crate::math::vector::{add_scaled, dot};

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
    pub fn new(mut factors: Vec<f64>, size: usize) -> Option<Lu> {
        assert_eq!(factors.len(), size * size, "the matrix is square");
        let mut order: Vec<usize> = (0..size).collect();
        let mut odd = false;
        for step in 0..size {
            let height = |row: usize| factors[row * size + step].abs();
            let best = (step..size).max_by(|&a, &b| height(a).total_cmp(&height(b)))?;
            if !height(best).is_normal() {
                return None;
            }
            let (upper, lower) = factors.split_at_mut((step + 1) * size);
            let leading = &mut upper[step * size..];
            if best != step {
                leading.swap_with_slice(&mut lower[(best - step - 1) * size..][..size]);
                order.swap(step, best);
                odd = !odd;
            }
            for row in lower.chunks_exact_mut(size).filter(|row| row[step] != 0.0) {
                let factor = row[step] / leading[step];
                row[step] = factor;
                add_scaled(&mut row[step + 1..], -factor, &leading[step + 1..]);
            }
        }
        Some(Lu { size, factors, order, odd })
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
