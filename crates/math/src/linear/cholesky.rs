//! Dense Cholesky factors in floats (Golub and Van Loan, chapter 4). A pivot that rounding has spoilt removes its
//! unknown (Wright, 1999).
//!
//! Nearly all the work is products of blocks, which are `faer`'s. It is given one block at a time and no threads, so
//! that the work can be stopped, only half of the matrix is stored, and the result does not depend on how many threads
//! share the strips.

use faer::linalg::matmul::matmul;
use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::linalg::triangular_solve::solve_lower_triangular_in_place;
use faer::reborrow::{Reborrow, ReborrowMut};
use faer::{Accum, Mat, Par};
use rayon::prelude::*;

use crate::vector::{add_scaled, dot, scale, vectorized};
use crate::{Control, Result};

/// The rows of a strip.
const HEIGHT: usize = 64;

/// A lower triangular `L` with `L Lᵀ` equal to a symmetric matrix.
pub struct Cholesky {
    /// Each holds some rows, as far as its own square on the diagonal, its *corner*.
    strips: Vec<Mat<f64>>,
}

impl Cholesky {
    /// Room for a matrix of this size.
    pub fn new(size: usize) -> Cholesky {
        let mut strips = Vec::new();
        for first in (0..size).step_by(HEIGHT) {
            let end = size.min(first + HEIGHT);
            strips.push(Mat::zeros(end - first, end));
        }
        Cholesky { strips }
    }

    /// Factors the matrix whose rows `fill` writes, up to the diagonal, over zeros.
    pub fn factor(
        &mut self,
        fill: impl Fn(usize, &mut [f64]) + Sync,
        control: &Control,
    ) -> Result<()> {
        let strips = self.strips.par_iter_mut().with_max_len(1);
        strips.for_each(|strip| fill_strip(strip, &fill));

        let Some((mut finished, mut rest)) = self.strips.split_first_mut() else {
            return Ok(());
        };
        finish_corner(finished);
        while let Some((next, later)) = rest.split_first_mut() {
            control.check()?;

            // The next strip is finished alongside, so that no thread waits for it.
            let strips = later.par_iter_mut().with_max_len(1);
            rayon::join(
                || {
                    advance_past(next, finished);
                    finish_corner(next);
                },
                || strips.for_each(|strip| advance_past(strip, finished)),
            );
            finished = next;
            rest = later;
        }
        Ok(())
    }

    /// Replaces a right-hand side by the solution.
    pub fn solve(&self, rhs: &mut [f64]) {
        vectorized(
            #[inline(always)]
            || {
                for strip in &self.strips {
                    substitute_forward(strip, rhs);
                }
                for strip in self.strips.iter().rev() {
                    substitute_back(strip, rhs);
                }
            },
        );
    }
}

/// The column at which the corner starts.
fn corner_start(strip: &Mat<f64>) -> usize {
    strip.ncols() - strip.nrows()
}

fn fill_strip(strip: &mut Mat<f64>, fill: &impl Fn(usize, &mut [f64])) {
    // A few rows are turned at a time, so that each column is written a cache line at once.
    const ROWS: usize = 8;
    let first = corner_start(strip);
    let length = strip.ncols();
    let mut lines = vec![0.0; ROWS * length];
    for top in (0..strip.nrows()).step_by(ROWS) {
        lines.fill(0.0);
        for (row, line) in (first + top..length).zip(lines.chunks_mut(length)) {
            fill(row, &mut line[..=row]);
        }
        for column in 0..length {
            let entries = &mut strip.col_as_slice_mut(column)[top..];
            for (entry, line) in entries.iter_mut().zip(lines.chunks_exact(length)) {
                *entry = line[column];
            }
        }
    }
}

/// Computes the block of a strip that lies below the corner of a finished one. Those left of it are known.
fn advance_past(strip: &mut Mat<f64>, finished: &Mat<f64>) {
    let start = corner_start(finished);
    let (their_left, corner) = finished.rb().split_at_col(start);
    let (left, rest) = strip.rb_mut().split_at_col_mut(start);
    let mut block = rest.subcols_mut(0, corner.ncols());
    matmul(
        block.rb_mut(),
        Accum::Add,
        left.rb(),
        their_left.transpose(),
        -1.0,
        Par::Seq,
    );
    solve_lower_triangular_in_place(corner, block.transpose_mut(), Par::Seq);
}

/// Computes the corner of a strip whose other blocks are known.
fn finish_corner(strip: &mut Mat<f64>) {
    let start = corner_start(strip);
    let (left, mut corner) = strip.rb_mut().split_at_col_mut(start);
    triangular::matmul(
        corner.rb_mut(),
        BlockStructure::TriangularLower,
        Accum::Add,
        left.rb(),
        BlockStructure::Rectangular,
        left.rb().transpose(),
        BlockStructure::Rectangular,
        -1.0,
        Par::Seq,
    );

    // The factorisation of `faer` would leave a spoilt pivot on the diagonal, to be divided by later.
    vectorized(
        #[inline(always)]
        || {
            for step in 0..strip.nrows() {
                finish_column(strip, step);
            }
        },
    );
}

/// Computes a column of the corner from those before it.
#[inline(always)]
fn finish_column(strip: &mut Mat<f64>, step: usize) {
    let start = corner_start(strip);
    let mut buffer = [0.0; HEIGHT];
    let column = &mut buffer[step..strip.nrows()];
    column.copy_from_slice(&strip.col_as_slice(start + step)[step..]);
    for earlier in start..start + step {
        let other = &strip.col_as_slice(earlier)[step..];
        add_scaled(column, -other[0], other);
    }

    // A pivot that is not clearly positive counts as huge, which makes its unknown zero.
    let root = if column[0] > 1e-30 {
        column[0].sqrt()
    } else {
        1e64
    };
    scale(column, root.recip());
    column[0] = root;
    strip.col_as_slice_mut(start + step)[step..].copy_from_slice(column);
}

/// Solves the strip's own unknowns in the system with `L`.
#[inline(always)]
fn substitute_forward(strip: &Mat<f64>, values: &mut [f64]) {
    let start = corner_start(strip);
    let (known, own) = values[..strip.ncols()].split_at_mut(start);
    for (column, value) in known.iter().enumerate() {
        add_scaled(own, -value, strip.col_as_slice(column));
    }
    for row in 0..own.len() {
        let column = strip.col_as_slice(start + row);
        let value = own[row] / column[row];
        own[row] = value;
        add_scaled(&mut own[row + 1..], -value, &column[row + 1..]);
    }
}

/// Solves the strip's own unknowns in the system with `Lᵀ`, and takes them out of the earlier equations.
#[inline(always)]
fn substitute_back(strip: &Mat<f64>, values: &mut [f64]) {
    let start = corner_start(strip);
    let (earlier, own) = values[..strip.ncols()].split_at_mut(start);
    for row in (0..own.len()).rev() {
        let column = strip.col_as_slice(start + row);
        own[row] = (own[row] - dot(&column[row + 1..], &own[row + 1..])) / column[row];
    }
    for (column, value) in earlier.iter_mut().enumerate() {
        *value -= dot(strip.col_as_slice(column), own);
    }
}
