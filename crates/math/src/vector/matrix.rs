//! A dense matrix of floats, and its products.
//!
//! Products of two matrices are `faer`'s. Those with a vector take a few rows at a time so that the sums stay in
//! registers, which was faster than `faer` on all but the largest matrices.

use std::ops::Range;

use faer::linalg::matmul::matmul;
use faer::{Accum, MatMut, MatRef, Par};
use pulp::{Arch, Simd, WithSimd};
use rayon::prelude::*;

use super::LANES;

/// Products with at least this many entries are split between threads, in pieces of about this size.
const ENTRIES_FOR_A_THREAD: usize = 1 << 17;
const ROWS_AT_ONCE: usize = 4;
/// This many outer products are summed in one pass. `faer` would split a longer sum by the size of the cache, and so
/// round differently on each machine.
const TERMS_AT_ONCE: usize = 64;

/// Each row starts on a vector's boundary, and is padded with zeros to a whole number of vectors.
#[derive(Debug)]
pub struct Matrix {
    rows: usize,
    columns: usize,
    stride: usize,
    offset: usize,
    entries: Vec<f64>,
}

impl Matrix {
    pub fn zeros(rows: usize, columns: usize) -> Matrix {
        let stride = columns.next_multiple_of(LANES);
        let entries = vec![0.0; rows * stride + LANES];
        let offset = entries.as_ptr().align_offset(size_of::<[f64; LANES]>()) % LANES;
        Matrix {
            rows,
            columns,
            stride,
            offset,
            entries,
        }
    }

    pub fn rows(&self) -> usize {
        self.rows
    }

    pub fn columns(&self) -> usize {
        self.columns
    }

    #[inline(always)]
    pub fn row(&self, row: usize) -> &[f64] {
        &self.entries[self.offset + row * self.stride..][..self.columns]
    }

    #[inline(always)]
    pub fn row_mut(&mut self, row: usize) -> &mut [f64] {
        &mut self.entries[self.offset + row * self.stride..][..self.columns]
    }

    /// The matrix whose columns are these rows.
    pub fn transposed(&self, rows: &[usize]) -> Matrix {
        let mut turned = Matrix::zeros(self.columns, rows.len());
        for column in 0..self.columns {
            for (entry, &row) in turned.row_mut(column).iter_mut().zip(rows) {
                *entry = self.row(row)[column];
            }
        }
        turned
    }

    /// `product = self * right`.
    pub fn times(&self, right: &[f64], product: &mut [f64]) {
        if self.columns < LANES {
            for (row, product) in product.iter_mut().enumerate() {
                *product = super::dot(self.row(row), right);
            }
        } else if self.is_large() {
            let rows = self.rows_for_a_thread(1);
            let pieces = product.par_chunks_mut(rows).enumerate();
            pieces.for_each(|(index, product)| self.times_from(index * rows, right, product));
        } else {
            self.times_from(0, right, product);
        }
    }

    #[inline(always)]
    fn times_from(&self, first: usize, right: &[f64], product: &mut [f64]) {
        Arch::new().dispatch(Pass::<false> {
            matrix: self,
            first,
            right,
            product,
            left: &[],
            mixed: &mut [],
        });
    }

    /// `product = self * right` and `mixed = left * self`, reading the matrix once.
    pub fn times_both(&self, left: &[f64], right: &[f64], product: &mut [f64], mixed: &mut [f64]) {
        mixed.fill(0.0);
        if !self.is_large() {
            return self.times_both_from(0, left, right, product, mixed);
        }

        // Each piece sums its own part, and the parts are added in order, whichever thread took them.
        let rows = self.rows_for_a_thread(16);
        let pieces = product.par_chunks_mut(rows).enumerate();
        let parts = pieces.map(|(index, product)| {
            let mut part = vec![0.0; self.columns];
            self.times_both_from(index * rows, left, right, product, &mut part);
            part
        });
        for part in parts.collect::<Vec<_>>() {
            super::add_scaled(mixed, 1.0, &part);
        }
    }

    #[inline(always)]
    fn times_both_from(
        &self,
        first: usize,
        left: &[f64],
        right: &[f64],
        product: &mut [f64],
        mixed: &mut [f64],
    ) {
        Arch::new().dispatch(Pass::<true> {
            matrix: self,
            first,
            right,
            product,
            left,
            mixed,
        });
    }

    fn rows_for_a_thread(&self, least: usize) -> usize {
        let rows = ENTRIES_FOR_A_THREAD / self.stride;
        rows.max(least).next_multiple_of(ROWS_AT_ONCE)
    }

    /// Adds the outer product of row t of `left` and row t of `right`, for each t below `terms`.
    pub fn add_outer_products(&mut self, left: &Matrix, right: &Matrix, terms: usize) {
        assert!(
            (left.columns, right.columns) == (self.rows, self.columns),
            "the factors do not fit the matrix"
        );
        for first in (0..terms).step_by(TERMS_AT_ONCE) {
            let terms = first..terms.min(first + TERMS_AT_ONCE);
            let left = left.as_columns(terms.clone());
            let right = right.as_columns(terms);
            let entries = &mut self.entries[self.offset..];
            let sum = MatMut::from_column_major_slice_with_stride_mut(
                entries,
                self.columns,
                self.rows,
                self.stride,
            );
            matmul(sum, Accum::Add, right, left.transpose(), 1.0, Par::Seq);
        }
    }

    fn is_large(&self) -> bool {
        self.rows * self.stride >= 2 * ENTRIES_FOR_A_THREAD
    }

    /// These rows as the columns of a matrix, which is the layout that `faer` is quickest on.
    fn as_columns(&self, rows: Range<usize>) -> MatRef<'_, f64> {
        let entries = &self.entries[self.offset + rows.start * self.stride..];
        MatRef::from_column_major_slice_with_stride(entries, self.columns, rows.len(), self.stride)
    }
}

/// One pass over the rows from `first` on, for as many as `product` holds.
struct Pass<'a, const BOTH: bool> {
    matrix: &'a Matrix,
    first: usize,
    right: &'a [f64],
    product: &'a mut [f64],
    left: &'a [f64],
    mixed: &'a mut [f64],
}

impl<const BOTH: bool> WithSimd for Pass<'_, BOTH> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(mut self, simd: S) {
        let grouped = self.product.len() / ROWS_AT_ONCE * ROWS_AT_ONCE;
        for row in (0..grouped).step_by(ROWS_AT_ONCE) {
            self.rows::<S, ROWS_AT_ONCE>(simd, row);
        }
        for row in grouped..self.product.len() {
            self.rows::<S, 1>(simd, row);
        }
    }
}

impl<const BOTH: bool> Pass<'_, BOTH> {
    #[inline(always)]
    fn rows<S: Simd, const ROWS: usize>(&mut self, simd: S, at: usize) {
        // Cutting every slice to one length lets the compiler drop the bounds checks of the main loop.
        let (right, right_tail) = S::as_simd_f64s(self.right);
        let (mixed, mixed_tail) = S::as_mut_simd_f64s(self.mixed);
        let mixed = if BOTH {
            &mut mixed[..right.len()]
        } else {
            mixed
        };
        let mut heads = [right; ROWS];
        let mut tails = [right_tail; ROWS];
        let mut left = [0.0; ROWS];
        let mut factors = [simd.splat_f64s(0.0); ROWS];
        let mut sums = factors;
        for row in 0..ROWS {
            let (head, tail) = S::as_simd_f64s(self.matrix.row(self.first + at + row));
            heads[row] = &head[..right.len()];
            tails[row] = tail;
            if BOTH {
                left[row] = self.left[self.first + at + row];
                factors[row] = simd.splat_f64s(left[row]);
            }
        }
        // Each vector of entries is loaded once, and serves both products.
        for column in 0..right.len() {
            let mut mix = if BOTH { mixed[column] } else { factors[0] };
            for row in 0..ROWS {
                let entry = heads[row][column];
                sums[row] = simd.mul_add_e_f64s(entry, right[column], sums[row]);
                mix = simd.mul_add_e_f64s(entry, factors[row], mix);
            }
            if BOTH {
                mixed[column] = mix;
            }
        }
        // The last columns do not fill a vector.
        for row in 0..ROWS {
            let mut sum = simd.reduce_sum_f64s(sums[row]);
            for (column, entry) in tails[row].iter().enumerate() {
                sum += entry * right_tail[column];
                if BOTH {
                    mixed_tail[column] += entry * left[row];
                }
            }
            self.product[at + row] = sum;
        }
    }
}
