//! Bids at the third price, among equal bidders who are neutral to risk (Kagel and Levin, 1993; Krishna, Auction Theory, 3.2).
//!
//! One who only just wins pays the highest bid among the other losers, and must expect that to be the good's worth w. If H is
//! the cdf of the highest of those losers' signals, then (w H)' = b H', and so b = w + w' H/H'.

use super::ranked::Ranked;
use selten_game::auction::{Schedule, short};
use selten_math::numeric::derivative;
use selten_math::{Control, Error, Real, Result};

const SAMPLES: u32 = 256;
/// The error of a bid that rests on a slope in floats, as a share of the spread of worth.
const ERROR: f64 = 1e-8;

/// It is an error if the bids would not rise.
pub(super) fn bid(ranked: &Ranked, cutoff: &Real) -> Result<Schedule> {
    let distribution = ranked.distribution();
    let (low, high) = distribution.range();
    let start = cutoff.to_f64();
    if ranked.common.is_some() && start > low {
        return Err(Error::Invalid(
            "at the third price, a common value has no increasing equilibrium with a reserve that keeps some signals out: the lowest that bids would gain by outbidding its equals".into(),
        ));
    }

    // A density that vanishes at the top leaves the bids without a bound.
    let top = distribution.below_top()?;
    let further = top - 1e3 * (high - top).min(1e-6 * (high - low));
    let is_unbounded = distribution.high().is_some()
        && distribution.density(top)? < 0.9 * distribution.density(further)?;

    // The schedule outlives the query, and with it the query's deadline.
    let lasting = ranked.with_control(&Control::default());
    let error = ERROR * ranked.scale();
    let bid =
        Schedule::new(
            distribution,
            &Some(cutoff.clone()),
            error,
            move |signal| match is_unbounded && signal >= high {
                true => Ok(f64::INFINITY),
                false => bid_at(&lasting, signal.min(top)),
            },
        );

    let mut before = f64::NEG_INFINITY;
    for step in 0..=SAMPLES {
        ranked.control.check()?;
        let signal = start + (top - start).max(0.0) * f64::from(step) / f64::from(SAMPLES);
        let here = bid.at_f64(signal)?;
        if here < before - 10.0 * error * (1.0 + before.abs() / ranked.scale()) {
            return Err(Error::Invalid(format!(
                "the third-price auction has no increasing equilibrium: the bid that its first-order condition gives falls near {}, where the cdf of {distribution} is not log-concave",
                short(signal)
            )));
        }
        before = here;
    }
    Ok(bid)
}

fn bid_at(ranked: &Ranked, signal: f64) -> Result<f64> {
    let distribution = ranked.distribution();
    let worth = ranked.worth_at_the_margin(signal)?;
    let below = distribution.cdf(signal)?;
    if below < f64::MIN_POSITIVE {
        return Ok(worth);
    }

    // At an end, the slope of a common value is carried on in a straight line from further in.
    let mut slope = 1.0;
    if ranked.common.is_some() {
        let (low, high) = distribution.range();
        let step = 2e-5 * (high - low);
        let slope_at = |x| derivative(&|x| ranked.worth_at_the_margin(x), x, step);
        let inside = signal.clamp(low + 3.0 * step, high - 3.0 * step);
        slope = slope_at(inside)?;
        if inside != signal {
            slope = 2.0 * slope - slope_at(2.0 * inside - signal)?;
        }
    }
    let auction = &ranked.auction;
    let other_losers = (auction.bidders() - auction.terms.units - 1) as f64;
    let density = distribution.density_inside(signal)?.max(1e-280);
    Ok(worth + slope * below / (other_losers * density))
}
