//! A dense tableau in floats whose pivots are applied in batches.
//!
//! A pivot adds a matrix of rank one. These are kept as their factors, from which any one row or column is cheap to
//! compute, and a full batch is applied as one product of matrices, at the speed of the processor rather than that of
//! its memory. Until a batch is applied, going back to its start costs nothing.

use rayon::prelude::*;

use crate::vector::{Matrix, add_scaled, dot, vectorized};
use crate::{Control, Result};

/// A batch is shared among threads in tableaus of at least this many entries.
const SHARED_CELLS: usize = 200_000;
/// The rows that one thread takes at a time.
const BAND: usize = 32;

/// Row `i` says `basic[i] + Σ T[i][j] · nonbasic[j] = rhs[i]`. Only `T` is held here.
#[derive(Debug)]
pub struct BatchedTableau {
    /// `T` is this, with the rows and columns of pending pivots as zeros, plus the sum of `down[k] ⊗ across[k]`.
    bands: Vec<Matrix>,
    pending: Vec<Pivot>,
    down: Matrix,
    across: Matrix,
}

#[derive(Debug)]
struct Pivot {
    row: usize,
    column: usize,
}

/// The sums of the squares of some entries.
pub struct SquaredNorms {
    pub rows: Vec<f64>,
    pub columns: Vec<f64>,
}

impl BatchedTableau {
    /// How many pivots make a batch.
    pub const BATCH: usize = 32;

    /// `fill` writes the entries of each row, which start as zeros.
    pub fn new(
        rows: usize,
        columns: usize,
        mut fill: impl FnMut(usize, &mut [f64]),
        control: &Control,
    ) -> Result<BatchedTableau> {
        let mut bands = Vec::new();
        for first in (0..rows).step_by(BAND) {
            let mut band = Matrix::zeros(BAND.min(rows - first), columns);
            for row in 0..band.rows() {
                fill(first + row, band.row_mut(row));
            }
            control.check()?;
            bands.push(band);
        }
        Ok(BatchedTableau {
            bands,
            pending: Vec::new(),
            down: Matrix::zeros(Self::BATCH, rows),
            across: Matrix::zeros(Self::BATCH, columns),
        })
    }

    pub fn row(&self, row: usize) -> Vec<f64> {
        let mut line = self.bands[row / BAND].row(row % BAND).to_vec();
        self.clear_replaced(row, &mut line);
        self.add_pending(&mut line, &self.down, row, &self.across);
        line
    }

    pub fn column(&self, column: usize) -> Vec<f64> {
        let mut line = vec![0.0; self.down.columns()];
        if self.pending.iter().all(|pivot| pivot.column != column) {
            for (part, band) in line.chunks_mut(BAND).zip(&self.bands) {
                for (row, entry) in part.iter_mut().enumerate() {
                    *entry = band.row(row)[column];
                }
            }
            for pivot in &self.pending {
                line[pivot.row] = 0.0;
            }
        }
        self.add_pending(&mut line, &self.across, column, &self.down);
        line
    }

    /// Zeroes the entries of a row that the pending pivots have replaced.
    fn clear_replaced(&self, row: usize, line: &mut [f64]) {
        if self.pending.iter().any(|pivot| pivot.row == row) {
            line.fill(0.0);
        }
        for pivot in &self.pending {
            line[pivot.column] = 0.0;
        }
    }

    /// Adds each pending pivot's row of `lines`, times its entry of `factors` at `index`.
    fn add_pending(&self, line: &mut [f64], factors: &Matrix, index: usize, lines: &Matrix) {
        vectorized(
            #[inline(always)]
            || {
                for pivot in 0..self.pending.len() {
                    let factor = factors.row(pivot)[index];
                    if factor != 0.0 {
                        add_scaled(line, factor, lines.row(pivot));
                    }
                }
            },
        );
    }

    /// Exchanges the variables of a row and a column, given the present entries of both. No batch may be due.
    pub fn pivot(
        &mut self,
        row: usize,
        column: usize,
        row_entries: &[f64],
        column_entries: &[f64],
    ) {
        let inverse = column_entries[row].recip();
        let next = self.pending.len();

        // The new factors alone give the pivot's row and column.
        for earlier in 0..next {
            self.down.row_mut(earlier)[row] = 0.0;
            self.across.row_mut(earlier)[column] = 0.0;
        }

        let down = self.down.row_mut(next);
        down.copy_from_slice(column_entries);
        down[row] = -1.0;

        let across = self.across.row_mut(next);
        for (factor, entry) in across.iter_mut().zip(row_entries) {
            *factor = -entry * inverse;
        }
        across[column] = -inverse;

        self.pending.push(Pivot { row, column });
    }

    /// Whether a full batch of pivots is waiting to be applied.
    pub fn is_due(&self) -> bool {
        self.pending.len() == Self::BATCH
    }

    /// Forgets the pivots that have not been applied.
    pub fn rewind(&mut self) {
        self.pending.clear();
    }

    /// Applies the waiting pivots, and measures the rows and columns while they are in the cache.
    pub fn apply(&mut self, control: &Control) -> Result<SquaredNorms> {
        let rows = self.down.columns();
        let columns = self.across.columns();
        let mut bands = std::mem::take(&mut self.bands);
        let parts: Result<Vec<SquaredNorms>> = if rows * columns >= SHARED_CELLS {
            bands
                .par_iter_mut()
                .enumerate()
                .map(|(index, band)| self.apply_to_band(index, band, control))
                .collect()
        } else {
            bands
                .iter_mut()
                .enumerate()
                .map(|(index, band)| self.apply_to_band(index, band, control))
                .collect()
        };
        self.bands = bands;
        self.pending.clear();

        // The bands are summed in order, whichever thread took them.
        let mut norms = SquaredNorms {
            rows: Vec::with_capacity(rows),
            columns: vec![0.0; columns],
        };
        for part in parts? {
            norms.rows.extend(part.rows);
            add_scaled(&mut norms.columns, 1.0, &part.columns);
        }
        Ok(norms)
    }

    fn apply_to_band(
        &self,
        index: usize,
        band: &mut Matrix,
        control: &Control,
    ) -> Result<SquaredNorms> {
        control.check()?;
        let first = index * BAND;
        let rows = band.rows();
        for row in 0..rows {
            self.clear_replaced(first + row, band.row_mut(row));
        }

        let terms = self.pending.len();
        let mut down = Matrix::zeros(terms, rows);
        for pivot in 0..terms {
            let part = &self.down.row(pivot)[first..][..rows];
            down.row_mut(pivot).copy_from_slice(part);
        }
        band.add_outer_products(&down, &self.across, terms);
        Ok(SquaredNorms::of(band))
    }
}

impl SquaredNorms {
    fn of(matrix: &Matrix) -> SquaredNorms {
        let mut rows = vec![0.0; matrix.rows()];
        let mut columns = vec![0.0; matrix.columns()];
        vectorized(
            #[inline(always)]
            || {
                for (index, norm) in rows.iter_mut().enumerate() {
                    let row = matrix.row(index);
                    *norm = dot(row, row);
                    for (norm, entry) in columns.iter_mut().zip(row) {
                        *norm += entry * entry;
                    }
                }
            },
        );
        SquaredNorms { rows, columns }
    }
}
