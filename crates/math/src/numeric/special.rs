//! The normal cdf, the beta function and its incomplete form, as logarithms, so that neither tail underflows.

use std::f64::consts::{LN_2, TAU};

/// ln(1 − e^x) for x ≤ 0: the logarithm of a probability's complement, from that of the probability.
pub fn ln_one_minus_exp(x: f64) -> f64 {
    if x > -LN_2 {
        (-x.min(0.0).exp_m1()).ln()
    } else {
        (-x.exp()).ln_1p()
    }
}

/// The chance that a standard normal variable is below `z`.
pub fn normal_cdf(z: f64) -> f64 {
    libm::erfc(-z / std::f64::consts::SQRT_2) / 2.0
}

pub fn normal_density(z: f64) -> f64 {
    (-z * z / 2.0).exp() / TAU.sqrt()
}

pub fn ln_normal_cdf(z: f64) -> f64 {
    let tail = normal_cdf(-z.abs());
    if z < 0.0 { tail.ln() } else { (-tail).ln_1p() }
}

/// Where Stirling's series is good to the last bit.
const STIRLING_FROM: f64 = 16.0;

/// What Stirling's formula leaves out of ln Γ(x).
fn stirling_remainder(x: f64) -> f64 {
    let series = [
        1.0 / 1188.0,
        -1.0 / 1680.0,
        1.0 / 1260.0,
        -1.0 / 360.0,
        1.0 / 12.0,
    ];
    series.iter().fold(0.0, |sum, term| sum / (x * x) + term) / x
}

pub fn ln_beta(mut a: f64, mut b: f64) -> f64 {
    // B(a, b) = B(a + 1, b) · (1 + b/a) lifts each argument in turn to where Stirling's series holds.
    let mut lifted = 0.0;
    for _ in 0..2 {
        while a < STIRLING_FROM {
            lifted += (b / a).ln_1p();
            a += 1.0;
        }
        (a, b) = (b, a);
    }
    let remainders = stirling_remainder(a) + stirling_remainder(b) - stirling_remainder(a + b);
    lifted + 0.5 * (TAU * (1.0 / a + 1.0 / b)).ln() - a * (b / a).ln_1p() - b * (a / b).ln_1p()
        + remainders
}

/// The logarithm of the cdf of the beta distribution at e^`ln_x`. `ln_whole` is `ln_beta(a, b)`.
pub fn ln_incomplete_beta(a: f64, b: f64, ln_whole: f64, ln_x: f64) -> f64 {
    let ln_rest = ln_one_minus_exp(ln_x);
    let ln_front = a * ln_x + b * ln_rest - ln_whole;

    // The continued fraction converges fast below the mean. Above it, that of the other tail does.
    if ln_x.exp() < (a + 1.0) / (a + b + 2.0) {
        ln_front - (a * continued_fraction(a, b, ln_x.exp())).ln()
    } else {
        ln_one_minus_exp(ln_front - (b * continued_fraction(b, a, ln_rest.exp())).ln())
    }
}

/// Formula 8.17.22 of the Digital Library of Mathematical Functions, by Lentz's method.
fn continued_fraction(a: f64, b: f64, x: f64) -> f64 {
    const MAX_TERMS: usize = 20_000;
    let mut value = 1.0;
    let mut upper = 1.0;
    let mut lower = 0.0;
    for term in 1..MAX_TERMS {
        let m = (term / 2) as f64;
        let k = term as f64;
        let factor = if term % 2 == 0 {
            m * (b - m)
        } else {
            -(a + m) * (a + b + m)
        };
        let numerator = factor * x / ((a + k - 1.0) * (a + k));
        lower = 1.0 / nonzero(1.0 + numerator * lower);
        upper = nonzero(1.0 + numerator / upper);
        value *= upper * lower;
        if (upper * lower - 1.0).abs() <= f64::EPSILON {
            break;
        }
    }
    value
}

fn nonzero(value: f64) -> f64 {
    if value == 0.0 {
        f64::MIN_POSITIVE.sqrt()
    } else {
        value
    }
}
