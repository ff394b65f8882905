//! The chance to be among the highest of independent draws.

use selten_math::numeric::{ln_beta, ln_incomplete_beta, ln_one_minus_exp};

/// The logarithm of the chance that fewer than `units` rivals are ahead. They come in groups: how many, and the
/// logarithm of each one's chance to be behind.
pub fn ln_win_chance(units: usize, rivals: &[(usize, f64)]) -> f64 {
    // Those who are sure to be behind do not matter.
    let groups = rivals
        .iter()
        .copied()
        .filter(|&(count, ln_behind)| count > 0 && ln_behind < 0.0);
    let total: usize = groups.clone().map(|(count, _)| count).sum();
    if total < units {
        return 0.0;
    }
    if units == 1 {
        return groups
            .map(|(count, ln_behind)| count as f64 * ln_behind)
            .sum();
    }

    // In one group the number ahead is binomial, and its cdf is an incomplete beta function.
    if let Some((count, ln_behind)) = groups.clone().next()
        && count == total
    {
        let a = (count + 1 - units) as f64;
        let b = units as f64;
        return ln_incomplete_beta(a, b, ln_beta(a, b), ln_behind);
    }

    // Otherwise convolve the groups' binomials.
    let mut ahead = vec![1.0];
    for (count, ln_behind) in groups {
        ahead = with_group(&ahead, units, count, ln_behind);
    }
    ahead.iter().sum::<f64>().ln().min(0.0)
}

/// The chance of each number of rivals `ahead` that is below `units`, once `count` more rivals have joined.
fn with_group(ahead: &[f64], units: usize, count: usize, ln_behind: f64) -> Vec<f64> {
    let ln_ahead = ln_one_minus_exp(ln_behind);
    let mut sums = vec![0.0; units.min(ahead.len() + count)];
    let mut ln_ways = 0.0;
    for k in 0..=count.min(units - 1) {
        let chance = (ln_ways + ln_power(ln_ahead, k) + ln_power(ln_behind, count - k)).exp();
        for (sum, earlier) in sums[k..].iter_mut().zip(ahead) {
            *sum += earlier * chance;
        }
        ln_ways += ((count - k) as f64 / (k + 1) as f64).ln();
    }
    sums
}

/// The power 0 is 1, even of a chance of 0.
fn ln_power(ln_base: f64, exponent: usize) -> f64 {
    if exponent == 0 {
        0.0
    } else {
        exponent as f64 * ln_base
    }
}
