//! Dense Cholesky factors in floats (Golub and Van Loan, chapter 4). A pivot that rounding has spoilt removes its
//! unknown (Wright, 1999).
//!
//! The factor is kept in narrow strips of columns. Nearly all the work is then products of two strips, each of which is
//! read straight through while the sums stay in registers.

use std::array::from_fn;

use pulp::{Arch, Simd, WithSimd};
use rayon::prelude::*;

use crate::vector::{TILE, Tile, add_scaled, dot, scale, vectorized};
use crate::{Control, Result};

/// The columns of a strip.
const WIDTH: usize = 12;
/// So many lines of two strips fit in the nearest cache.
const LINES_AT_ONCE: usize = 96;
/// So many strips are finished between two meetings of the threads.
const PANEL: usize = 4;

/// The part of a row that lies in one strip.
#[derive(Clone, Copy)]
#[repr(align(32))]
struct Line([f64; WIDTH]);

/// A line for each row, down to the strip's own square on the diagonal, its *corner*.
type Strip = Vec<Line>;

/// An upper triangular `U` with `Uᵀ U` equal to a symmetric matrix. The diagonal holds its reciprocals.
pub struct Cholesky {
    size: usize,
    strips: Vec<Strip>,
}

impl Cholesky {
    /// Room for a matrix of this size.
    pub fn new(size: usize) -> Cholesky {
        let strips = (1..=size.div_ceil(WIDTH))
            .map(|count| vec![Line([0.0; WIDTH]); count * WIDTH])
            .collect();
        Cholesky { size, strips }
    }

    /// Factors the matrix whose rows `fill` writes, up to the diagonal, over zeros.
    pub fn factor(
        &mut self,
        fill: impl Fn(usize, &mut [f64]) + Sync,
        control: &Control,
    ) -> Result<()> {
        let strips = self.strips.par_iter_mut().with_max_len(1);
        strips.for_each(|strip| fill_strip(strip, self.size, &fill));

        let count = self.strips.len();
        finish_panel(&mut self.strips[..PANEL.min(count)]);
        for done in (PANEL..count).step_by(PANEL) {
            control.check()?;
            let (earlier, later) = self.strips.split_at_mut(done);
            let (next, later) = later.split_at_mut(PANEL.min(count - done));
            let panel = &earlier[done - PANEL..];

            // The next panel is finished alongside, so that no thread waits for it.
            let later = later.par_iter_mut().with_max_len(1);
            rayon::join(
                || {
                    for strip in next.iter_mut() {
                        advance_past(strip, panel);
                    }
                    finish_panel(next);
                },
                || later.for_each(|strip| advance_past(strip, panel)),
            );
        }
        Ok(())
    }

    /// Replaces a right-hand side by the solution.
    pub fn solve(&self, rhs: &mut [f64]) {
        let mut values = rhs.to_vec();
        values.resize(self.strips.len() * WIDTH, 0.0);
        vectorized(
            #[inline(always)]
            || {
                for strip in &self.strips {
                    substitute_forward(strip, &mut values);
                }
                for strip in self.strips.iter().rev() {
                    substitute_back(strip, &mut values);
                }
            },
        );
        rhs.copy_from_slice(&values[..self.size]);
    }
}

/// The matrix is symmetric, so its rows serve as the strip's columns.
fn fill_strip(strip: &mut [Line], size: usize, fill: &impl Fn(usize, &mut [f64])) {
    let length = strip.len();
    let mut columns = vec![0.0; WIDTH * length];
    for (index, column) in (length - WIDTH..size).zip(columns.chunks_mut(length)) {
        fill(index, &mut column[..=index]);
    }
    for (row, line) in strip.iter_mut().enumerate() {
        line.0 = from_fn(|column| columns[column * length + row]);
    }
}

/// Solves the strip's own unknowns in the system with `Uᵀ`.
#[inline(always)]
fn substitute_forward(strip: &[Line], values: &mut [f64]) {
    let (above, corner) = strip.split_at(strip.len() - WIDTH);
    let mut rest: [f64; WIDTH] = from_fn(|row| values[above.len() + row]);
    for (line, value) in above.iter().zip(&*values) {
        add_scaled(&mut rest, -value, &line.0);
    }
    for (row, line) in corner.iter().enumerate() {
        let value = rest[row] * line.0[row];
        add_scaled(&mut rest, -value, &line.0);
        values[above.len() + row] = value;
    }
}

/// Solves the strip's own unknowns in the system with `U`, and takes them out of the rows above.
#[inline(always)]
fn substitute_back(strip: &[Line], values: &mut [f64]) {
    let (above, corner) = strip.split_at(strip.len() - WIDTH);
    let mut solved = [0.0; WIDTH];
    for (row, line) in corner.iter().enumerate().rev() {
        let rest = values[above.len() + row] - dot(&line.0, &solved);
        solved[row] = rest * line.0[row];
    }
    values[above.len()..strip.len()].copy_from_slice(&solved);
    for (line, value) in above.iter().zip(values) {
        *value -= dot(&line.0, &solved);
    }
}

/// Finishes neighbouring strips that have been advanced past all earlier ones.
fn finish_panel(strips: &mut [Strip]) {
    for done in 0..strips.len() {
        let (earlier, later) = strips.split_at_mut(done);
        let strip = &mut later[0];
        advance_past(strip, earlier);
        Arch::new().dispatch(Advance {
            strip,
            finished: None,
        });
    }
}

fn advance_past(strip: &mut [Line], panel: &[Strip]) {
    for finished in panel {
        Arch::new().dispatch(Advance {
            strip,
            finished: Some(finished),
        });
    }
}

/// Computes the lines of a strip that lie level with the corner of a finished strip, or else its own corner.
struct Advance<'a> {
    strip: &'a mut [Line],
    finished: Option<&'a [Line]>,
}

impl WithSimd for Advance<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let level = self.finished.unwrap_or(self.strip).len() - WIDTH;
        let (above, block) = self.strip[..level + WIDTH].split_at_mut(level);

        // Take out what the rows above the block account for.
        let left = self.finished.unwrap_or(above);
        for (left, right) in left.chunks(LINES_AT_ONCE).zip(above.chunks(LINES_AT_ONCE)) {
            subtract_product(simd, block, left, right);
        }

        // Then the block's own rows, one by one.
        for row in 0..WIDTH {
            let mut line = block[row].0;
            let corner = self.finished.map_or(&*block, |finished| &finished[level..]);
            for earlier in 0..row {
                add_scaled(&mut line, -corner[earlier].0[row], &block[earlier].0);
            }
            if self.finished.is_some() {
                scale(&mut line, corner[row].0[row]);
            } else {
                let reciprocal = reciprocal_root(line[row]);
                scale(&mut line, reciprocal);
                line[..row].fill(0.0);
                line[row] = reciprocal;
            }
            block[row].0 = line;
        }
    }
}

/// A pivot that is not clearly positive counts as huge, which makes its unknown zero.
#[inline(always)]
fn reciprocal_root(pivot: f64) -> f64 {
    if pivot > 1e-30 {
        pivot.sqrt().recip()
    } else {
        1e-64
    }
}

/// `block -= leftᵀ right`.
#[inline(always)]
fn subtract_product<S: Simd>(simd: S, block: &mut [Line], left: &[Line], right: &[Line]) {
    const {
        assert!(
            WIDTH.is_multiple_of(TILE * S::F64_LANES),
            "strips are too narrow for vectors this wide"
        )
    };
    let width = TILE * S::F64_LANES;
    for top in (0..WIDTH).step_by(TILE) {
        for first in (0..WIDTH).step_by(width) {
            let mut tile = Tile::<S, TILE, TILE>::zeros(simd);
            for (left, right) in left.iter().zip(right) {
                tile.add_outer_product(&left.0[top..top + TILE], &right.0[first..first + width]);
            }
            for (row, line) in block[top..top + TILE].iter_mut().enumerate() {
                tile.subtract_row_from(row, &mut line.0[first..first + width]);
            }
        }
    }
}
