//! Eliminates the states of a full matrix, from the last down to state 1 (Grassmann, Taksar and Heyman, 1985).
//!
//! A pivot is the sum of the ways out, so nothing is ever subtracted, and a chain that almost falls apart loses no
//! digits. Afterwards a row holds its weights on earlier states, then the reciprocal of its pivot, and then its weights
//! on later states, each divided by that state's pivot.

use std::ops::Range;

use crate::vector::{add_scaled, sum};

/// Rows are finished this many at a time, so that those in hand stay in the cache.
const PANEL: usize = 32;

/// The runs of rows to give to [`eliminate`], in turn.
#[inline(always)]
pub(super) fn panels(size: usize) -> impl Iterator<Item = Range<usize>> {
    (0..size.div_ceil(PANEL))
        .rev()
        .map(move |panel| panel * PANEL..size.min((panel + 1) * PANEL))
}

/// Finishes these rows of a square matrix, whose later rows are finished.
#[inline(always)]
pub(super) fn eliminate(matrix: &mut [f64], size: usize, rows: Range<usize>) {
    for state in (rows.start.max(1)..size).rev() {
        let (above, own) = matrix.split_at_mut(state * size);
        let exits = &own[..state];
        let per_exit = if state < rows.end {
            sum(exits).recip()
        } else {
            own[state]
        };

        // What led to this state now leads to where it leads.
        let unfinished = &mut above[rows.start * size..rows.end.min(state) * size];
        for row in unfinished.chunks_exact_mut(size) {
            let share = row[state] * per_exit;
            row[state] = share;
            if share != 0.0 {
                add_scaled(&mut row[..state], share, exits);
            }
        }
        own[state] = per_exit;
    }
}
