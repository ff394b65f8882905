//! Loops over floats, on the vector instructions of the processor that runs them.
//!
//! Nothing here knows what the numbers mean. No result depends on the number of threads.

mod matrix;
mod softmax;

use pulp::{Arch, Simd, WithSimd};

use crate::Rational;

pub use matrix::Matrix;
pub use softmax::{LEAST_WEIGHT, softmax, softmax_rows};

/// Sums are split this many ways, so that they can be done side by side.
const LANES: usize = 4;

/// Runs `work` as compiled for this processor's vectors. The closure, and what it calls, must be `#[inline(always)]`.
#[inline(always)]
pub fn vectorized(work: impl FnMut()) {
    // `Arch::dispatch` takes a closure too, but calls it through a shim that is compiled for any processor.
    struct Work<F>(F);
    impl<F: FnMut()> WithSimd for Work<F> {
        type Output = ();

        #[inline(always)]
        fn with_simd<S: Simd>(mut self, _: S) {
            (self.0)();
        }
    }
    Arch::new().dispatch(Work(work));
}

#[inline(always)]
pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    let (a_head, a_tail) = a.as_chunks::<LANES>();
    let (b_head, b_tail) = b.as_chunks::<LANES>();
    let mut sums = [0.0; LANES];
    for (a, b) in a_head.iter().zip(b_head) {
        sums = [
            sums[0] + a[0] * b[0],
            sums[1] + a[1] * b[1],
            sums[2] + a[2] * b[2],
            sums[3] + a[3] * b[3],
        ];
    }
    let mut sum = (sums[0] + sums[2]) + (sums[1] + sums[3]);
    for (a, b) in a_tail.iter().zip(b_tail) {
        sum += a * b;
    }
    sum
}

#[inline(always)]
pub fn sum(values: &[f64]) -> f64 {
    reduce(values, 0.0, |a, b| a + b)
}

/// Minus infinity for no values.
#[inline(always)]
pub fn max(values: &[f64]) -> f64 {
    reduce(values, f64::NEG_INFINITY, larger)
}

/// Infinity for no values.
#[inline(always)]
pub fn min(values: &[f64]) -> f64 {
    reduce(values, f64::INFINITY, |a, b| if a < b { a } else { b })
}

/// One instruction, where `f64::max` spends three on NaN.
#[inline(always)]
pub fn larger(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

/// `target += factor * values`.
#[inline(always)]
pub fn add_scaled(target: &mut [f64], factor: f64, values: &[f64]) {
    for (target, value) in target.iter_mut().zip(values) {
        *target += factor * value;
    }
}

#[inline(always)]
pub fn scale(values: &mut [f64], factor: f64) {
    for value in values {
        *value *= factor;
    }
}

/// The nearest short rationals to some probabilities that add up to exactly 1.
pub fn rounded_mix(mix: &[f64]) -> Vec<Rational> {
    const WHOLE: i64 = 1 << 48;
    let mut shares: Vec<_> = mix
        .iter()
        .map(|odds| (odds * WHOLE as f64).round() as i64)
        .collect();
    let missing = WHOLE - shares.iter().sum::<i64>();
    if let Some(largest) = shares.iter_mut().max() {
        *largest += missing;
    }
    shares
        .into_iter()
        .map(|share| Rational::new(share, WHOLE))
        .collect()
}

#[inline(always)]
fn reduce(values: &[f64], neutral: f64, join: impl Fn(f64, f64) -> f64) -> f64 {
    let (head, tail) = values.as_chunks::<LANES>();
    let mut parts = [neutral; LANES];
    for next in head {
        parts = [
            join(parts[0], next[0]),
            join(parts[1], next[1]),
            join(parts[2], next[2]),
            join(parts[3], next[3]),
        ];
    }
    let mut all = join(join(parts[0], parts[2]), join(parts[1], parts[3]));
    for &next in tail {
        all = join(all, next);
    }
    all
}
