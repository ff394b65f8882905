//! Dense Cholesky factors in floats (Golub and Van Loan, chapter 4). A pivot that rounding has spoilt removes its
//! unknown (Wright, 1999).
//!
//! The factor is kept in narrow strips of columns. Nearly all the work is then products of two strips, each of which is
//! read straight through while the sums stay in registers.

use std::array::from_fn;
use std::ops::Range;

use pulp::{Arch, Simd, WithSimd};
use rayon::prelude::*;

use crate::vector::{add_scaled, dot, scale, vectorized};
use crate::{Control, Result};

const WIDTH: usize = 12;
/// A product is summed for this many rows at once, each of this many vectors. More would not fit the registers.
const TILE: [usize; 2] = [3, 3];
/// So many lines of two strips fit in the nearest cache.
const LINES_AT_ONCE: usize = 96;
/// So many strips are finished between two meetings of the threads.
const PANEL: usize = 4;

#[derive(Clone, Copy)]
#[repr(align(32))]
struct Line([f64; WIDTH]);

/// An upper triangular `U` with `Uᵀ U` equal to a symmetric matrix. The diagonal holds its reciprocals.
pub struct Cholesky {
    size: usize,
    /// Each strip has a line for each row, down to its own part of the diagonal.
    strips: Vec<Vec<Line>>,
}

impl Cholesky {
    /// Room for a matrix of this size.
    pub fn new(size: usize) -> Cholesky {
        Cholesky {
            size,
            strips: (1..=size.div_ceil(WIDTH))
                .map(|count| vec![Line([0.0; WIDTH]); count * WIDTH])
                .collect(),
        }
    }

    /// Factors the matrix whose rows `fill` writes, up to the diagonal, over zeros.
    pub fn factor(
        &mut self,
        fill: impl Fn(usize, &mut [f64]) + Sync,
        control: &Control,
    ) -> Result<()> {
        self.strips
            .par_iter_mut()
            .with_max_len(1)
            .for_each(|strip| {
                let (length, mut columns) = (strip.len(), vec![0.0; WIDTH * strip.len()]);
                (length - WIDTH..self.size)
                    .zip(columns.chunks_mut(length))
                    .for_each(|(own, column)| fill(own, &mut column[..=own]));
                strip.iter_mut().enumerate().for_each(|(row, line)| {
                    line.0 = from_fn(|column| columns[column * length + row])
                });
            });
        let count = self.strips.len();
        finish_panel(&mut self.strips[..PANEL.min(count)]);
        for done in (PANEL..count).step_by(PANEL) {
            control.check()?;
            let (earlier, later) = self.strips.split_at_mut(done);
            let ((next, later), panel) = (
                later.split_at_mut(PANEL.min(count - done)),
                &earlier[done - PANEL..],
            );
            let advance = |strip: &mut Vec<Line>| {
                panel
                    .iter()
                    .for_each(|finished| advance(strip, Some(finished)))
            };
            // The next panel is finished alongside, so that no thread waits for it.
            let ahead = || {
                next.iter_mut().for_each(advance);
                finish_panel(next);
            };
            rayon::join(ahead, || {
                later.par_iter_mut().with_max_len(1).for_each(advance)
            });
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
                    let (above, corner) = strip.split_at(strip.len() - WIDTH);
                    let mut own: [f64; WIDTH] = from_fn(|row| values[above.len() + row]);
                    above
                        .iter()
                        .zip(&values)
                        .for_each(|(line, value)| add_scaled(&mut own, -value, &line.0));
                    for (row, line) in corner.iter().enumerate() {
                        let value = own[row] * line.0[row];
                        add_scaled(&mut own, -value, &line.0);
                        values[above.len() + row] = value;
                    }
                }
                for strip in self.strips.iter().rev() {
                    let (above, corner) = strip.split_at(strip.len() - WIDTH);
                    let mut own = [0.0; WIDTH];
                    for (row, line) in corner.iter().enumerate().rev() {
                        own[row] = (values[above.len() + row] - dot(&line.0, &own)) * line.0[row];
                    }
                    values[above.len()..strip.len()].copy_from_slice(&own);
                    above
                        .iter()
                        .zip(&mut values)
                        .for_each(|(line, value)| *value -= dot(&line.0, &own));
                }
            },
        );
        rhs.copy_from_slice(&values[..self.size]);
    }
}

/// Finishes neighbouring strips that have been advanced past all earlier ones.
fn finish_panel(strips: &mut [Vec<Line>]) {
    for done in 0..strips.len() {
        let (earlier, own) = strips.split_at_mut(done);
        earlier
            .iter()
            .for_each(|finished| advance(&mut own[0], Some(finished)));
        advance(&mut own[0], None);
    }
}

/// Computes the lines of a strip that lie level with the corner of a finished strip, or else its own corner.
fn advance(strip: &mut [Line], finished: Option<&[Line]>) {
    Arch::new().dispatch(Advance { strip, finished });
}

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
        let left = self.finished.unwrap_or(above);
        for (left, right) in left.chunks(LINES_AT_ONCE).zip(above.chunks(LINES_AT_ONCE)) {
            for top in (0..WIDTH).step_by(TILE[0]) {
                for first in (0..WIDTH).step_by(TILE[1] * S::F64_LANES) {
                    subtract_tile(
                        simd,
                        block,
                        [left, right],
                        top,
                        first..first + TILE[1] * S::F64_LANES,
                    );
                }
            }
        }
        for row in 0..WIDTH {
            let mut line = block[row].0;
            let corner = self.finished.map_or(&*block, |finished| &finished[level..]);
            (0..row).for_each(|earlier| {
                add_scaled(&mut line, -corner[earlier].0[row], &block[earlier].0)
            });
            let pivot = match self.finished {
                Some(_) => corner[row].0[row],
                None if line[row] > 1e-30 => line[row].sqrt().recip(),
                None => 1e-64,
            };
            scale(&mut line, pivot);
            if self.finished.is_none() {
                line[..row].fill(0.0);
                line[row] = pivot;
            }
            block[row].0 = line;
        }
    }
}

#[inline(always)]
fn subtract_tile<S: Simd>(
    simd: S,
    block: &mut [Line],
    [left, right]: [&[Line]; 2],
    top: usize,
    columns: Range<usize>,
) {
    const {
        assert!(
            WIDTH.is_multiple_of(TILE[1] * S::F64_LANES),
            "strips are too narrow for vectors this wide"
        )
    };
    let mut sums = [[simd.splat_f64s(0.0); TILE[1]]; TILE[0]];
    for (left, right) in left.iter().zip(right) {
        let right = S::as_simd_f64s(&right.0[columns.clone()]).0;
        let right: [S::f64s; TILE[1]] = from_fn(|vector| right[vector]);
        for (sums, &factor) in sums.iter_mut().zip(&left.0[top..top + TILE[0]]) {
            let factor = simd.splat_f64s(factor);
            for (sum, &right) in sums.iter_mut().zip(&right) {
                *sum = simd.mul_add_e_f64s(factor, right, *sum);
            }
        }
    }
    for (line, sums) in block[top..].iter_mut().zip(sums) {
        for (target, sum) in S::as_mut_simd_f64s(&mut line.0[columns.clone()])
            .0
            .iter_mut()
            .zip(sums)
        {
            *target = simd.sub_f64s(*target, sum);
        }
    }
}
