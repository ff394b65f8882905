//! A dense matrix of floats, and its products, a few rows at a time so that the sums stay in registers.

use std::ops::Range;
use std::slice::ChunksExact;

use pulp::{Arch, Simd, WithSimd};
use rayon::prelude::*;

use super::{LANES, TILE, Tile};

/// Products with at least this many entries are split between threads, in pieces of about this size.
const ENTRIES_FOR_A_THREAD: usize = 1 << 17;
const ROWS_AT_ONCE: usize = 4;
/// This many outer products are summed in one pass, which keeps their factors in the nearest cache.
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
            Arch::new().dispatch(OuterProducts {
                sum: self,
                left,
                right,
                terms,
            });
        }
    }

    fn is_large(&self) -> bool {
        self.rows * self.stride >= 2 * ENTRIES_FOR_A_THREAD
    }

    #[inline(always)]
    fn padded_rows(&self, rows: &Range<usize>) -> ChunksExact<'_, f64> {
        let cells = rows.start * self.stride..rows.end * self.stride;
        self.entries[self.offset..][cells].chunks_exact(self.stride)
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

/// Some terms of [`Matrix::add_outer_products`], added in strips of columns and there a tile at a time.
struct OuterProducts<'a> {
    sum: &'a mut Matrix,
    left: &'a Matrix,
    right: &'a Matrix,
    terms: Range<usize>,
}

impl WithSimd for OuterProducts<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(mut self, simd: S) {
        const {
            assert!(
                LANES.is_multiple_of(S::F64_LANES),
                "rows are not padded for vectors this wide"
            )
        };
        let vectors = self.sum.stride / S::F64_LANES;
        let grouped = vectors / TILE * TILE;
        for vector in (0..grouped).step_by(TILE) {
            self.strip::<S, TILE>(simd, vector * S::F64_LANES);
        }
        for vector in grouped..vectors {
            self.strip::<S, 1>(simd, vector * S::F64_LANES);
        }
    }
}

impl OuterProducts<'_> {
    #[inline(always)]
    fn strip<S: Simd, const VECTORS: usize>(&mut self, simd: S, column: usize) {
        for row in (0..self.sum.rows).step_by(TILE) {
            match self.sum.rows - row {
                1 => self.tile::<S, 1, VECTORS>(simd, row, column),
                2 => self.tile::<S, 2, VECTORS>(simd, row, column),
                _ => self.tile::<S, TILE, VECTORS>(simd, row, column),
            }
        }
    }

    #[inline(always)]
    fn tile<S: Simd, const ROWS: usize, const VECTORS: usize>(
        &mut self,
        simd: S,
        top: usize,
        column: usize,
    ) {
        let width = VECTORS * S::F64_LANES;
        let mut tile = Tile::<S, ROWS, VECTORS>::zeros(simd);
        let lefts = self.left.padded_rows(&self.terms);
        let rights = self.right.padded_rows(&self.terms);
        for (left, right) in lefts.zip(rights) {
            tile.add_outer_product(&left[top..][..ROWS], &right[column..][..width]);
        }
        for row in 0..ROWS {
            let start = self.sum.offset + (top + row) * self.sum.stride + column;
            tile.add_row_to(row, &mut self.sum.entries[start..][..width]);
        }
    }
}
