//! A dense tableau in floats whose pivots are applied in batches.
//!
//! A pivot adds a matrix of rank one. These are kept as their factors, from which any one row or column is cheap to
//! compute, and a full batch is applied as one product of matrices, at the speed of the processor rather than that of
//! its memory. Until a batch is applied, going back to its start costs nothing.

use rayon::prelude::*;

use crate::vector::{Matrix, add_scaled, dot, vectorized};
use crate::{Control, Result};

/// How many pivots make a batch.
pub const BATCH: usize = 32;
/// A batch is shared among threads in tableaus of at least this many entries.
const SHARED_CELLS: usize = 200_000;
/// The rows that one thread takes at a time.
const BAND: usize = 32;

/// Row `i` says `basic[i] + Σ T[i][j] · nonbasic[j] = rhs[i]`. Only `T` is held here.
#[derive(Debug)]
pub struct FloatTableau {
    /// `T` is this, with the rows and columns of pending pivots as zeros, plus the sum of `down[k] ⊗ across[k]`.
    bands: Vec<Matrix>,
    pending: Vec<(usize, usize)>,
    down: Matrix,
    across: Matrix,
}

impl FloatTableau {
    /// `fill` writes the entries of each row, which start as zeros.
    pub fn new(
        rows: usize,
        columns: usize,
        mut fill: impl FnMut(usize, &mut [f64]),
        control: &Control,
    ) -> Result<FloatTableau> {
        let band = |first: usize| {
            let mut band = Matrix::zeros(BAND.min(rows - first), columns);
            (0..band.rows()).for_each(|row| fill(first + row, band.row_mut(row)));
            control.check().map(|()| band)
        };
        let bands = (0..rows).step_by(BAND).map(band).collect::<Result<_>>()?;
        Ok(FloatTableau {
            bands,
            pending: Vec::new(),
            down: Matrix::zeros(BATCH, rows),
            across: Matrix::zeros(BATCH, columns),
        })
    }

    pub fn row(&self, row: usize) -> Vec<f64> {
        let mut line = self.bands[row / BAND].row(row % BAND).to_vec();
        clear(&self.pending, row, &mut line);
        self.add_pending(&mut line, &self.down, row, &self.across);
        line
    }

    pub fn column(&self, column: usize) -> Vec<f64> {
        let mut line = vec![0.0; self.down.columns()];
        if self.pending.iter().all(|pivot| pivot.1 != column) {
            for (part, band) in line.chunks_mut(BAND).zip(&self.bands) {
                part.iter_mut()
                    .enumerate()
                    .for_each(|(row, entry)| *entry = band.row(row)[column]);
            }
            self.pending.iter().for_each(|pivot| line[pivot.0] = 0.0);
        }
        self.add_pending(&mut line, &self.across, column, &self.down);
        line
    }

    fn add_pending(&self, line: &mut [f64], factors: &Matrix, place: usize, others: &Matrix) {
        vectorized(
            #[inline(always)]
            || {
                for pivot in 0..self.pending.len() {
                    let factor = factors.row(pivot)[place];
                    if factor != 0.0 {
                        add_scaled(line, factor, others.row(pivot));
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
        let (inverse, next) = (column_entries[row].recip(), self.pending.len());
        for pivot in 0..next {
            self.down.row_mut(pivot)[row] = 0.0;
            self.across.row_mut(pivot)[column] = 0.0;
        }
        self.down.row_mut(next).copy_from_slice(column_entries);
        self.across
            .row_mut(next)
            .iter_mut()
            .zip(row_entries)
            .for_each(|(factor, entry)| *factor = -entry * inverse);
        self.down.row_mut(next)[row] = -1.0;
        self.across.row_mut(next)[column] = -inverse;
        self.pending.push((row, column));
    }

    /// Whether a full batch of pivots is waiting to be applied.
    pub fn is_due(&self) -> bool {
        self.pending.len() == BATCH
    }

    /// Forgets the pivots that have not been applied.
    pub fn rewind(&mut self) {
        self.pending.clear();
    }

    /// Applies the waiting pivots. Returns the sums of the squares in each row and in each column.
    pub fn apply(&mut self, control: &Control) -> Result<[Vec<f64>; 2]> {
        let (rows, columns) = (self.down.columns(), self.across.columns());
        let mut bands = std::mem::take(&mut self.bands);
        let update = |(index, band): (usize, &mut Matrix)| {
            control
                .check()
                .map(|()| self.apply_to_band(index * BAND, band))
        };
        let parts: Result<Vec<[Vec<f64>; 2]>> = match rows * columns >= SHARED_CELLS {
            true => bands.par_iter_mut().enumerate().map(update).collect(),
            false => bands.iter_mut().enumerate().map(update).collect(),
        };
        self.bands = bands;
        self.rewind();
        let mut squares = [Vec::with_capacity(rows), vec![0.0; columns]];
        for [rows, columns] in parts? {
            squares[0].extend(rows);
            add_scaled(&mut squares[1], 1.0, &columns);
        }
        Ok(squares)
    }

    fn apply_to_band(&self, first: usize, band: &mut Matrix) -> [Vec<f64>; 2] {
        let (rows, terms) = (band.rows(), self.pending.len());
        (0..rows).for_each(|row| clear(&self.pending, first + row, band.row_mut(row)));
        let mut down = Matrix::zeros(terms, rows);
        (0..terms).for_each(|pivot| {
            down.row_mut(pivot)
                .copy_from_slice(&self.down.row(pivot)[first..][..rows])
        });
        band.add_outer_products(&down, &self.across, terms);
        let (mut by_row, mut by_column) = (vec![0.0; rows], vec![0.0; band.columns()]);
        vectorized(
            #[inline(always)]
            || {
                for (row, sum) in by_row.iter_mut().enumerate() {
                    *sum = dot(band.row(row), band.row(row));
                    for (sum, entry) in by_column.iter_mut().zip(band.row(row)) {
                        *sum += entry * entry;
                    }
                }
            },
        );
        [by_row, by_column]
    }
}

/// Zeroes the entries of a row that the pending pivots have replaced.
fn clear(pending: &[(usize, usize)], row: usize, line: &mut [f64]) {
    if pending.iter().any(|pivot| pivot.0 == row) {
        line.fill(0.0);
    }
    pending.iter().for_each(|pivot| line[pivot.1] = 0.0);
}
