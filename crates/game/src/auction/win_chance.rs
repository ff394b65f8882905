//! The chance to be among the highest of independent draws.

use selten_math::numeric::{Accuracy, Curve, ln_beta, ln_incomplete_beta, ln_one_minus_exp};
use selten_math::polynomial::Polynomial;
use selten_math::{Control, Rational, Result};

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
pub(super) fn ln_power(ln_base: f64, exponent: usize) -> f64 {
    if exponent == 0 {
        0.0
    } else {
        exponent as f64 * ln_base
    }
}

/// The chance to win if ties are drawn by lot. Each group of rivals has the logarithms of two chances: to be behind, and
/// to be behind or level.
pub fn win_chance_by_lot(
    units: usize,
    rivals: &[(usize, [f64; 2])],
    control: &Control,
) -> Result<f64> {
    // A lot is a second, uniform, bid for everyone.
    let with_lot = |lot: f64| {
        let mut behind = Vec::with_capacity(rivals.len());
        for &(count, [lost, won]) in rivals {
            let ln_chance = match lost == won || lot == 1.0 {
                true => won,
                false => (lost.exp() * (1.0 - lot) + won.exp() * lot).ln(),
            };
            behind.push((count, ln_chance));
        }
        Ok(ln_win_chance(units, &behind).exp())
    };
    let most = with_lot(1.0)?;
    if most - with_lot(0.0)? < 1e-12 {
        return Ok(most);
    }
    let accuracy = Accuracy {
        tolerance: 1e-12,
        control,
    };
    Ok(Curve::integral(&with_lot, &Ok, &[0.0, 1.0], accuracy)?.end())
}

/// [`ln_win_chance`] in algebra, without the logarithms. The caller bounds the degree.
pub fn exact_win_chance(units: usize, rivals: &[(usize, Polynomial)]) -> Polynomial {
    if units > rivals.iter().map(|group| group.0).sum() {
        return Polynomial::one();
    }
    if units == 1 {
        let powers = rivals.iter().map(|(count, cdf)| cdf.pow(*count));
        return powers.fold(Polynomial::one(), |product, own| product * own);
    }

    // In one group, integrate the density of the pivotal rival's signal, which is an order statistic.
    if let [(count, cdf)] = rivals
        && cdf.degree() > 0
        && cdf.coefficient(0).is_zero()
    {
        let ways: Rational = (0..units)
            .map(|k| Rational::new(count - k, k.max(1)))
            .product();
        let density = Polynomial::product_of_powers(&[
            (cdf.clone(), count - units),
            (Polynomial::one() - cdf, units - 1),
            (cdf.derivative(), 1),
        ]);
        return density.scaled(&ways).integral(&Rational::ZERO);
    }

    // Otherwise the rivals join one by one, and the chance of each number ahead is kept.
    let mut ahead = vec![Polynomial::ZERO; units];
    ahead[0] = Polynomial::one();
    for (count, cdf) in rivals {
        let survival = Polynomial::one() - cdf;
        for _ in 0..*count {
            for k in (1..units).rev() {
                ahead[k] = &ahead[k] * cdf + &ahead[k - 1] * &survival;
            }
            ahead[0] = &ahead[0] * cdf;
        }
    }
    ahead.iter().fold(Polynomial::ZERO, |sum, own| sum + own)
}
