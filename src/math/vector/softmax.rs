//! Probabilities in proportion to the exponentials of scores.
//!
//! The library's `exp` is a call that takes one number at a time. Here e^x = 2^k e^r with |r| ≤ (ln 2)/2 (Cody and
//! Waite, 1980), and e^r is a polynomial, so that the loop has no branch and runs on vectors.

use std::f64::consts::LOG2_E;

use pulp::Arch;

use super::{larger, max, scale, sum};

/// Scores further behind the best than this count as this far behind, so that products of weights never underflow.
const FURTHEST_BEHIND: f64 = -100.0;

/// A probability from [`softmax`] that is below this stands for one that is too small to tell.
pub const LEAST_WEIGHT: f64 = 4e-44;

/// Shifts the scores so that the best is 0, and writes the probabilities, which are all positive.
pub fn softmax(scores: &mut [f64], probabilities: &mut [f64]) {
    Arch::new().dispatch(
        #[inline(always)]
        || {
            let best = max(scores);
            for (score, weight) in scores.iter_mut().zip(probabilities.iter_mut()) {
                *score -= best;
                *weight = exp(larger(*score, FURTHEST_BEHIND));
            }
            scale(probabilities, 1.0 / sum(probabilities));
        },
    );
}

#[inline(always)]
fn exp(x: f64) -> f64 {
    // Adding this rounds to an integer, and leaves the bits of its power of two at the low end.
    const ROUNDER: f64 = (3u64 << 51) as f64 + 1023.0;
    const LN_2_HEAD: f64 = 0.693_147_180_369_123_8;
    const LN_2_TAIL: f64 = 1.908_214_929_270_587_7e-10;
    const TAYLOR: [f64; 13] = {
        let (mut terms, mut degree) = ([1.0; 13], 1);
        while degree < terms.len() {
            terms[degree] = terms[degree - 1] / degree as f64;
            degree += 1;
        }
        terms
    };
    let rounded = x * LOG2_E + ROUNDER;
    let k = rounded - ROUNDER;
    let r = x - k * LN_2_HEAD - k * LN_2_TAIL;
    let (r2, c) = (r * r, &TAYLOR);
    let r4 = r2 * r2;
    let low = (c[0] + c[1] * r) + (c[2] + c[3] * r) * r2;
    let middle = (c[4] + c[5] * r) + (c[6] + c[7] * r) * r2;
    let high = (c[8] + c[9] * r) + (c[10] + c[11] * r) * r2 + c[12] * r4;
    (low + (middle + high * r4) * r4) * f64::from_bits(rounded.to_bits() << 52)
}
