//! Dense Cholesky factors in floats, by bands of rows, so that nearly all the work is products of matrices
//! (Golub and Van Loan, chapter 4). A pivot that rounding has spoilt removes its unknown (Wright, 1999).

use rayon::prelude::*;

use crate::math::vector::{Matrix, add_scaled, dot, scale, vectorized};
use crate::math::{Control, Result};

const BAND: usize = 48;

/// An upper triangular `U` with `Uᵀ U` equal to a symmetric matrix. Each band begins at its own diagonal.
pub struct Cholesky {
    bands: Vec<Matrix>,
}

impl Cholesky {
    /// Room for a matrix of this size.
    pub fn new(size: usize) -> Cholesky {
        Cholesky {
            bands: (0..size).step_by(BAND).map(|first| Matrix::zeros(BAND.min(size - first), size - first)).collect(),
        }
    }

    /// Factors the matrix whose rows `fill` writes, from the diagonal on, over zeros.
    pub fn factor(&mut self, fill: impl Fn(usize, &mut [f64]) + Sync, control: &Control) -> Result<()> {
        self.bands.par_iter_mut().enumerate().with_max_len(1).for_each(|(index, band)| {
            for row in 0..band.rows() {
                band.row_mut(row).fill(0.0);
                fill(index * BAND + row, &mut band.row_mut(row)[row..]);
            }
        });
        self.bands.first_mut().into_iter().for_each(factor_band);
        for done in 1..self.bands.len() {
            control.check()?;
            let (earlier, later) = self.bands.split_at_mut(done);
            later.par_iter_mut().enumerate().with_max_len(1).for_each(|(index, band)| {
                subtract_band(band, &earlier[done - 1]);
                if index == 0 {
                    factor_band(band);
                }
            });
        }
        Ok(())
    }

    /// Replaces a right-hand side by the solution.
    pub fn solve(&self, values: &mut [f64]) {
        let row = |index: usize| &self.bands[index / BAND].row(index % BAND)[index % BAND..];
        vectorized(
            #[inline(always)]
            || {
                for index in 0..values.len() {
                    let value = values[index] / row(index)[0];
                    values[index] = value;
                    add_scaled(&mut values[index + 1..], -value, &row(index)[1..]);
                }
                for index in (0..values.len()).rev() {
                    values[index] = (values[index] - dot(&row(index)[1..], &values[index + 1..])) / row(index)[0];
                }
            },
        );
    }
}

fn subtract_band(band: &mut Matrix, earlier: &Matrix) {
    let (terms, skipped) = (earlier.rows(), earlier.columns() - band.columns());
    let mut left = Matrix::zeros(terms, band.rows());
    for term in 0..terms {
        left.row_mut(term).iter_mut().zip(&earlier.row(term)[skipped..]).for_each(|(factor, entry)| *factor = -entry);
    }
    band.add_outer_products(&left, earlier, terms);
}

fn factor_band(band: &mut Matrix) {
    let mut line = vec![0.0; band.columns()];
    vectorized(
        #[inline(always)]
        || {
            for row in 0..band.rows() {
                let line = &mut line[row..];
                line.copy_from_slice(&band.row(row)[row..]);
                for earlier in 0..row {
                    add_scaled(line, -band.row(earlier)[row], &band.row(earlier)[row..]);
                }
                line[0] = if line[0] > 1e-30 { line[0] } else { 1e128 };
                scale(line, line[0].sqrt().recip());
                band.row_mut(row)[row..].copy_from_slice(line);
            }
        },
    );
}
