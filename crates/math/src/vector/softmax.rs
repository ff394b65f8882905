//! Probabilities in proportion to the exponentials of scores.
//!
//! The library's `exp` is a call that takes one number at a time. Here e^x = 2^k e^r with |r| ≤ (ln 2)/2 (Cody and
//! Waite, 1980), and e^r is a polynomial, so that the loop has no branch and runs on vectors.

use std::f64::consts::LOG2_E;

use pulp::{Arch, Simd, WithSimd};

use super::{LANES, larger, max, scale, sum};

/// Scores further behind the best than this count as this far behind, so that products of weights never underflow.
const FURTHEST_BEHIND: f64 = -100.0;

/// A probability from [`softmax`] that is below this stands for one that is too small to tell.
pub const LEAST_WEIGHT: f64 = 4e-44;

/// Shifts the scores so that the best is 0, and writes the probabilities, which are all positive.
pub fn softmax(scores: &mut [f64], probabilities: &mut [f64]) {
    softmax_rows(scores, probabilities, scores.len());
}

/// [`softmax`] of each row of this width.
pub fn softmax_rows(scores: &mut [f64], probabilities: &mut [f64], width: usize) {
    Arch::new().dispatch(Softmax {
        scores,
        probabilities,
        width,
    });
}

struct Softmax<'a> {
    scores: &'a mut [f64],
    probabilities: &'a mut [f64],
    width: usize,
}

impl WithSimd for Softmax<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        match self.width {
            // With the width known, a short row stays in a register.
            2 => self.short_rows::<S, 2>(simd),
            3 => self.short_rows::<S, 3>(simd),
            4 => self.short_rows::<S, 4>(simd),
            _ => self.long_rows(simd),
        }
    }
}

impl Softmax<'_> {
    #[inline(always)]
    fn short_rows<S: Simd, const WIDTH: usize>(self, simd: S) {
        let rows = self.probabilities.as_chunks_mut::<WIDTH>().0;
        for (scores, probabilities) in self.scores.as_chunks_mut::<WIDTH>().0.iter_mut().zip(rows) {
            let mut best = scores[0];
            for &score in &scores[1..] {
                best = larger(best, score);
            }
            let mut weights = [0.0; LANES];
            for (weight, score) in weights.iter_mut().zip(scores) {
                *score -= best;
                *weight = *score;
            }
            exponentiate(simd, &mut weights);
            let mut total = weights[0];
            for weight in &weights[1..WIDTH] {
                total += weight;
            }
            let share = 1.0 / total;
            for (probability, weight) in probabilities.iter_mut().zip(weights) {
                *probability = weight * share;
            }
        }
    }

    #[inline(always)]
    fn long_rows<S: Simd>(self, simd: S) {
        let rows = self.probabilities.chunks_mut(self.width);
        for (scores, weights) in self.scores.chunks_mut(self.width).zip(rows) {
            let best = max(scores);
            for (weight, score) in weights.iter_mut().zip(scores) {
                *score -= best;
                *weight = *score;
            }
        }
        // All rows are exponentiated as one list, so that only its end needs padding.
        let (head, tail) = self.probabilities.as_chunks_mut::<LANES>();
        for weights in head {
            exponentiate(simd, weights);
        }
        if !tail.is_empty() {
            let mut weights = std::array::from_fn(|lane| tail.get(lane).copied().unwrap_or(0.0));
            exponentiate(simd, &mut weights);
            for (target, weight) in tail.iter_mut().zip(weights) {
                *target = weight;
            }
        }
        for weights in self.probabilities.chunks_mut(self.width) {
            scale(weights, 1.0 / sum(weights));
        }
    }
}

#[inline(always)]
fn exponentiate<S: Simd>(simd: S, values: &mut [f64; LANES]) {
    // Adding this rounds to an integer, and leaves the bits of its power of two at the low end.
    const ROUNDER: f64 = (3u64 << 51) as f64 + 1023.0;
    const LN_2: [f64; 2] = [0.693_147_180_369_123_8, 1.908_214_929_270_587_7e-10];
    const TAYLOR: [f64; 13] = {
        let mut terms = [1.0; 13];
        let mut degree = 1;
        while degree < terms.len() {
            terms[degree] = terms[degree - 1] / degree as f64;
            degree += 1;
        }
        terms
    };
    let mut powers = [0.0; LANES];
    let (vectors, _) = S::as_mut_simd_f64s(values);
    let (power_vectors, _) = S::as_mut_simd_f64s(&mut powers);
    for (x, rounded) in vectors.iter_mut().zip(power_vectors) {
        // Split x into k ln 2 + r, with ln 2 in two parts so that r keeps all its digits.
        let clamped = simd.max_f64s(*x, simd.splat_f64s(FURTHEST_BEHIND));
        *rounded = simd.mul_add_e_f64s(clamped, simd.splat_f64s(LOG2_E), simd.splat_f64s(ROUNDER));
        let k = simd.sub_f64s(*rounded, simd.splat_f64s(ROUNDER));
        let r = simd.mul_add_e_f64s(k, simd.splat_f64s(-LN_2[0]), clamped);
        let r = simd.mul_add_e_f64s(k, simd.splat_f64s(-LN_2[1]), r);
        // Horner's rule in r², which halves the chain of dependent steps.
        let square = simd.mul_f64s(r, r);
        let mut sum = simd.splat_f64s(TAYLOR[12]);
        for pair in TAYLOR.as_chunks::<2>().0.iter().rev() {
            let low = simd.mul_add_e_f64s(simd.splat_f64s(pair[1]), r, simd.splat_f64s(pair[0]));
            sum = simd.mul_add_e_f64s(sum, square, low);
        }
        *x = sum;
    }
    // Shifting k into the exponent's place makes 2^k.
    for (value, rounded) in values.iter_mut().zip(powers) {
        *value *= f64::from_bits(rounded.to_bits() << 52);
    }
}
