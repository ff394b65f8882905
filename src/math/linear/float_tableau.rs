//! A dense tableau in floats whose pivots are applied in batches.
//!
//! A pivot subtracts a matrix of rank one. These are kept as their factors, from which any one row or column is cheap
//! to compute, and a full batch is applied as one product of matrices, at the speed of the processor rather than that
//! of its memory. Until the first batch is applied, going back to the start costs nothing.

use pulp::Arch;
use rayon::prelude::*;

/// How many pivots make a batch.
pub const BATCH: usize = 32;
/// A batch is shared among threads in tableaus of at least this many entries.
const SHARED_CELLS: usize = 200_000;
/// The rows that one thread takes at a time.
const BAND: usize = 64;

/// Row `i` says `basic[i] + Σ T[i][j] · nonbasic[j] = rhs[i]`. Only `T` is held here.
#[derive(Clone, Debug)]
pub struct FloatTableau {
    rows: usize,
    columns: usize,
    /// `T` is this, with the rows and columns of pending pivots as zeros, less the sum of `down[k] ⊗ across[k]`.
    base: Vec<f64>,
    pending: Vec<(usize, usize)>,
    down: Vec<f64>,
    across: Vec<f64>,
}

impl FloatTableau {
    /// From entries given row by row.
    pub fn new(base: Vec<f64>, rows: usize, columns: usize) -> FloatTableau {
        assert!(base.len() == rows * columns && !base.is_empty(), "the tableau has its rows and columns");
        FloatTableau { rows, columns, base, pending: Vec::new(), down: Vec::new(), across: Vec::new() }
    }

    pub fn row(&self, row: usize) -> Vec<f64> {
        let mut line = self.base[row * self.columns..][..self.columns].to_vec();
        if self.pending.iter().any(|pivot| pivot.0 == row) {
            line.fill(0.0);
        }
        self.pending.iter().for_each(|pivot| line[pivot.1] = 0.0);
        subtract_all(&mut line, self.down.iter().skip(row).step_by(self.rows), &self.across);
        line
    }

    pub fn column(&self, column: usize) -> Vec<f64> {
        let mut line = match self.pending.iter().any(|pivot| pivot.1 == column) {
            true => vec![0.0; self.rows],
            false => self.base[column..].iter().step_by(self.columns).copied().collect(),
        };
        self.pending.iter().for_each(|pivot| line[pivot.0] = 0.0);
        subtract_all(&mut line, self.across.iter().skip(column).step_by(self.columns), &self.down);
        line
    }

    /// Exchanges the variables of a row and a column, given the present entries of both.
    pub fn pivot(&mut self, row: usize, column: usize, row_entries: &[f64], column_entries: &[f64]) {
        self.down.iter_mut().skip(row).step_by(self.rows).for_each(|entry| *entry = 0.0);
        self.across.iter_mut().skip(column).step_by(self.columns).for_each(|entry| *entry = 0.0);
        let (inverse, earlier) = (column_entries[row].recip(), self.pending.len());
        self.down.extend(column_entries);
        self.across.extend(row_entries.iter().map(|entry| entry * inverse));
        self.down[earlier * self.rows + row] = -1.0;
        self.across[earlier * self.columns + column] = inverse;
        self.pending.push((row, column));
    }

    /// Whether a batch of pivots is waiting to be applied.
    pub fn is_due(&self) -> bool {
        self.pending.len() >= BATCH
    }

    /// Forgets the pivots that have not been applied.
    pub fn rewind(&mut self) {
        self.pending.clear();
        self.down.clear();
        self.across.clear();
    }

    /// Applies the waiting pivots. Returns the sums of the squares in each row and in each column.
    pub fn apply(&mut self) -> [Vec<f64>; 2] {
        let mut base = std::mem::take(&mut self.base);
        let update = |(band, cells): (usize, &mut [f64])| self.apply_to_band(band * BAND, cells);
        let bands: Vec<[Vec<f64>; 2]> = match base.len() >= SHARED_CELLS {
            true => base.par_chunks_mut(BAND * self.columns).enumerate().map(update).collect(),
            false => base.chunks_mut(BAND * self.columns).enumerate().map(update).collect(),
        };
        self.base = base;
        self.rewind();
        let mut squares = [Vec::with_capacity(self.rows), vec![0.0; self.columns]];
        for [rows, columns] in bands {
            squares[0].extend(rows);
            squares[1].iter_mut().zip(columns).for_each(|(sum, part)| *sum += part);
        }
        squares
    }

    fn apply_to_band(&self, first: usize, cells: &mut [f64]) -> [Vec<f64>; 2] {
        let mut squares = [Vec::new(), vec![0.0; self.columns]];
        for (row, line) in (first..).zip(cells.chunks_exact_mut(self.columns)) {
            if self.pending.iter().any(|pivot| pivot.0 == row) {
                line.fill(0.0);
            }
            self.pending.iter().for_each(|pivot| line[pivot.1] = 0.0);
            subtract_all(line, self.down.iter().skip(row).step_by(self.rows), &self.across);
            squares[0].push(line.iter().map(|entry| entry * entry).sum());
            squares[1].iter_mut().zip(&*line).for_each(|(sum, entry)| *sum += entry * entry);
        }
        squares
    }
}

/// Subtracts from `line` each of the `others`, which lie end to end, times its factor.
fn subtract_all<'a>(line: &mut [f64], factors: impl Iterator<Item = &'a f64>, others: &[f64]) {
    Arch::new().dispatch(|| {
        for (factor, other) in factors.zip(others.chunks_exact(line.len())).filter(|(factor, _)| **factor != 0.0) {
            line.iter_mut().zip(other).for_each(|(entry, other)| *entry -= factor * other);
        }
    });
}
