//! The common value that is lost by giving the units to the highest signals, and not to those who value them most.
//!
//! It is integrated over all the signals, by a shifted Kronecker sequence if there are more than two (Cranley and
//! Patterson, "Randomization of number theoretic methods for multiple integration", 1976).

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::ranked::Ranked;
use selten_game::auction::{Distribution, Function};
use selten_math::Result;
use selten_math::numeric::{Accuracy, Curve, Scalar};

/// The errors that are aimed at, as shares of the spread of worth: with two bidders, and with more.
const PAIR_TOLERANCE: f64 = 1e-11;
const SAMPLE_TOLERANCE: f64 = 1e-6;
const SHIFTS: usize = 8;
/// The most signals that the value is shown in a first round of sampling, and in all.
const FIRST_WORK: usize = 1 << 15;
const MAX_WORK: usize = 1 << 21;

/// Its mean, and an estimate of the error of that.
pub(super) fn shortfall(ranked: &Ranked, value: &Function) -> Result<(f64, f64)> {
    if ranked.auction.bidders() > 2 {
        return sampled(ranked, value);
    }

    // Either of two bidders may have the higher signal.
    let (_, high) = ranked.distribution().range();
    let half = integral_up_to(ranked, high, 1.0, &|higher| {
        integral_up_to(ranked, higher, 0.1, &|lower| {
            shortfall_at(value, 1, &mut [higher, lower])
        })
    })?;
    Ok((2.0 * half, 0.0))
}

/// Against the distribution of a signal, to this `share` of the tolerance.
fn integral_up_to(ranked: &Ranked, end: f64, share: f64, amount: Scalar) -> Result<f64> {
    let distribution = ranked.distribution();
    let (low, _) = distribution.range();
    let accuracy = Accuracy {
        tolerance: share * PAIR_TOLERANCE * ranked.scale(),
        control: &ranked.control,
    };
    let curve = Curve::integral(
        amount,
        &|signal| distribution.cdf(signal),
        &[low, end],
        accuracy,
    )?;
    Ok(curve.end())
}

/// What is lost by giving the units to the first of these signals.
fn shortfall_at(value: &Function, units: usize, signals: &mut [f64]) -> Result<f64> {
    // The value takes a bidder's own signal first.
    let mut values = Vec::new();
    for bidder in 0..signals.len() {
        signals.swap(0, bidder);
        values.push(value.at(signals, "value")?);
        signals.swap(0, bidder);
    }

    let given: f64 = values[..units].iter().sum();
    values.sort_by(|a, b| b.total_cmp(a));
    let most: f64 = values[..units].iter().map(|value| value.max(0.0)).sum();
    Ok(most - given)
}

fn sampled(ranked: &Ranked, value: &Function) -> Result<(f64, f64)> {
    // The sequence steps by the square roots of primes, from several random starts.
    let bidders = ranked.auction.bidders();
    let primes = (2u32..).filter(|&k| is_prime(k)).take(bidders);
    let strides: Vec<_> = primes
        .map(|prime| f64::from(prime).sqrt().fract())
        .collect();
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let mut points = vec![vec![0.0; bidders]; SHIFTS];
    for coordinate in points.iter_mut().flatten() {
        *coordinate = random.random();
    }

    let work = SHIFTS * bidders * bidders;
    let mut sums = [0.0; SHIFTS];
    let mut count = 0;
    loop {
        // Double the sample.
        let more = count.max(FIRST_WORK.div_ceil(work));
        for (point, sum) in points.iter_mut().zip(&mut sums) {
            for _ in 0..more {
                ranked.control.check()?;
                let mut signals = next_signals(ranked.distribution(), point, &strides)?;
                *sum += shortfall_at(value, ranked.auction.terms.units, &mut signals)?;
            }
        }
        count += more;

        // The starts are independent, so their means give a standard error, of which four are allowed for.
        let mean = sums.iter().sum::<f64>() / (SHIFTS * count) as f64;
        let deviations = sums.map(|sum| sum / count as f64 - mean);
        let squares: f64 = deviations.iter().map(|deviation| deviation.powi(2)).sum();
        let error = 4.0 * (squares / (SHIFTS * (SHIFTS - 1)) as f64).sqrt();

        // A polynomial that comes here is likely to lose something somewhere, however rarely, and it is cheap to ask.
        let is_accurate = error <= SAMPLE_TOLERANCE * ranked.scale() && value.formula().is_none();
        if is_accurate || 2 * count * work > MAX_WORK {
            return Ok((mean, error));
        }
    }
}

/// Steps a point of the unit cube on, and reads it as signals from the highest down.
fn next_signals(
    distribution: &Distribution,
    point: &mut [f64],
    strides: &[f64],
) -> Result<Vec<f64>> {
    let mut signals = Vec::with_capacity(point.len());
    let mut ln_rank = 0.0;
    for (coordinate, stride) in point.iter_mut().zip(strides) {
        // Each signal is the highest of those that are left, and the fold makes the integrand periodic.
        *coordinate = (*coordinate + stride).fract();
        let left = strides.len() - signals.len();
        ln_rank += (2.0 * *coordinate - 1.0).abs().ln() / left as f64;
        signals.push(distribution.quantile(ln_rank)?);
    }
    Ok(signals)
}

fn is_prime(number: u32) -> bool {
    (2..=number.isqrt()).all(|divisor| !number.is_multiple_of(divisor))
}
