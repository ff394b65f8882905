//! The reserve that earns the seller most.
//!
//! Where revenue equivalence holds, the revenue rises with the cutoff as long as the virtual value there is negative
//! (Myerson, "Optimal auction design", 1981), so the peaks are roots. Elsewhere the revenue itself is searched.

use super::closed_form::Polynomials;
use super::equilibrium::{Purpose, is_ranked, unchecked};
use super::ranked::Ranked;
use super::{Equilibrium, Method, TOLERANCE};
use selten_game::auction::{Auction, Format};
use selten_math::numeric::{derivative, maximum, root};
use selten_math::{Control, Error, Rational, Real, Result};

const SLOPE_SAMPLES: usize = 256;
const QUANTILES: usize = 32;
const SEARCH_SAMPLES: usize = 12;
/// How closely a search places the reserve, as a share of the spread of values.
const SEARCH_TOLERANCE: f64 = 1e-6;

#[derive(Clone)]
pub struct Reserve {
    pub reserve: Real,
    pub revenue: Real,
    /// Estimates of the errors of the two, if they are not exact.
    pub reserve_error: f64,
    pub revenue_error: f64,
    pub method: Method,
    /// False if the revenue itself was searched.
    pub is_by_virtual_values: bool,
    pub inexact_because: Option<String>,
    /// The most that a better bid was found to gain at this reserve.
    pub largest_gain: f64,
}

fn at_reserve(
    auction: &Auction,
    reserve: f64,
    purpose: Purpose,
    control: &Control,
) -> Result<Equilibrium> {
    let reserve = Rational::from_f64(reserve)
        .ok_or_else(|| Error::Failed("the search for a reserve diverged".into()))?;
    unchecked(&auction.with_reserve(reserve), purpose, control)
}

/// In floats, with no check of the bids.
pub fn revenue_at(auction: &Auction, reserve: f64, control: &Control) -> Result<f64> {
    Ok(at_reserve(auction, reserve, Purpose::Search, control)?
        .integrated_revenue(control)?
        .0)
}

pub fn best_reserve(auction: &Auction, control: &Control) -> Result<Reserve> {
    let auction = &Auction {
        is_exact: true,
        ..auction.with_reserve(Rational::ZERO)
    };
    let ranked = unchecked(auction, Purpose::Search, control)?.ranked;
    let closed = Polynomials::proved(auction, ranked.worth.as_deref(), control)
        .and_then(|p| p.best_reserve(control));
    let is_equivalent = is_ranked(auction)
        && (auction.utility.is_none() || auction.terms.format == Format::SecondPrice);
    let (reserve, exact_revenue, inexact_because) = match closed {
        Ok((reserve, revenue)) => (reserve, Some(revenue), None),
        Err(Error::Limit(why)) if is_equivalent => (best_peak(&ranked)?.into(), None, Some(why)),
        Err(Error::Limit(why)) => (search(&ranked)?.into(), None, Some(why)),
        Err(error) => return Err(error),
    };
    let mut found = at_reserve(auction, reserve.to_f64(), Purpose::Answer, control)?;
    found.check(control)?;
    let (integrated, revenue_error) = found.integrated_revenue(control)?;
    if let Some(revenue) = &exact_revenue {
        found.agree(revenue.to_f64(), integrated)?;
    }
    let reserve_error = match is_equivalent {
        true => 100.0 * TOLERANCE * ranked.scale(),
        false => width_of_peak(&ranked, reserve.to_f64(), integrated, revenue_error)?,
    };
    Ok(Reserve {
        reserve,
        reserve_error,
        method: if exact_revenue.is_some() {
            Method::ClosedForm
        } else {
            found.method
        },
        revenue: exact_revenue.unwrap_or(integrated.into()),
        revenue_error,
        is_by_virtual_values: is_equivalent,
        inexact_because,
        largest_gain: found.largest_gain,
    })
}

/// How far the reserve must rise for the revenue to fall by more than its error.
fn width_of_peak(ranked: &Ranked, reserve: f64, revenue: f64, error: f64) -> Result<f64> {
    // At a parabola's peak, an error in the height moves the place by its square root.
    let mut width = (error * ranked.scale()).sqrt() + SEARCH_TOLERANCE * ranked.scale();
    while width < ranked.scale()
        && revenue_at(&ranked.auction, reserve + 4.0 * width, &ranked.control)? > revenue - error
    {
        width *= 4.0;
    }
    Ok(width)
}

/// The lowest and the highest of all values, less a remote tail.
fn span(auction: &Auction) -> Result<(f64, f64)> {
    auction
        .kinds
        .iter()
        .try_fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), kind| {
            Ok((
                low.min(kind.distribution.range().0),
                high.max(kind.distribution.quantile(-1e-9)?),
            ))
        })
}

/// A positive multiple of the slope of the revenue in the cutoff.
fn slope(ranked: &Ranked, cutoff: f64) -> Result<f64> {
    let auction = &*ranked.auction;
    let worth = ranked.worth_on_winning(cutoff, cutoff)?;
    let sensitivity = match ranked.worth {
        None => 1.0,
        Some(_) => {
            let (low, high) = ranked.distribution().range();
            derivative(
                &|own| ranked.worth_on_winning(own, cutoff),
                cutoff,
                (cutoff - low).min(high - cutoff) / 256.0,
            )?
        }
    };
    let ln_chances = (0..auction.kinds.len())
        .map(|kind| auction.ln_chance_to_lead(kind, cutoff))
        .collect::<Result<Vec<_>>>()?;
    let ln_most = ln_chances.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    let mut slope = 0.0;
    for (kind, ln_chance) in auction.kinds.iter().zip(ln_chances) {
        let survival = -kind.distribution.ln_cdf(cutoff)?.exp_m1();
        let weight = kind.members.len() as f64
            * if ln_most.is_finite() {
                (ln_chance - ln_most).exp()
            } else {
                1.0
            };
        slope += weight * (survival * sensitivity - worth * kind.distribution.density(cutoff)?);
    }
    Ok(slope)
}

/// The cutoffs at which the revenue stops rising, where revenue equivalence holds.
fn peaks(ranked: &Ranked) -> Result<Vec<f64>> {
    let auction = &*ranked.auction;
    let control = &ranked.control;
    let (low, high) = span(auction)?;
    let near_low = (2..12).rev().map(|k| 0.125f64.powi(k) / 8.0);
    let shares = near_low.chain((1..SLOPE_SAMPLES).map(|k| k as f64 / SLOPE_SAMPLES as f64));
    let mut points: Vec<f64> = shares
        .map(|share| low + share * (high - low))
        .filter(|&x| x > low)
        .collect();
    // One kind's values, or most of them, may lie between two of those.
    for distribution in auction.kinds.iter().map(|kind| &kind.distribution) {
        points.push(distribution.range().0);
        for k in 1..QUANTILES {
            points.push(distribution.quantile((k as f64 / QUANTILES as f64).ln())?);
        }
    }
    points.retain(|&x| low < x && x < high);
    points.sort_by(f64::total_cmp);
    let mut peaks = Vec::new();
    let mut rising_at = Some(low);
    for x in points {
        control.check()?;
        let is_rising = slope(ranked, x)? > 0.0;
        match rising_at {
            Some(before) if !is_rising && before == low => peaks.push(low),
            Some(before) if !is_rising => peaks.push(root(&|x| slope(ranked, x), before, x)?),
            _ => {}
        }
        rising_at = is_rising.then_some(x);
    }
    if let Some(before) = rising_at {
        peaks.push(root(
            &|x| slope(ranked, x),
            before,
            high - (high - before) * 1e-9,
        )?);
    }
    Ok(peaks)
}

fn best_peak(ranked: &Ranked) -> Result<f64> {
    let auction = &*ranked.auction;
    let control = &ranked.control;
    let mut best = (f64::NEG_INFINITY, 0.0);
    for cutoff in peaks(ranked)? {
        let chance = if auction.terms.format == Format::AllPay {
            ranked.chance(cutoff)?
        } else {
            1.0
        };
        let reserve = ranked.worth_on_winning(cutoff, cutoff)? * chance;
        let reserve = if auction.terms.format == Format::AllPay {
            reserve.max(0.0)
        } else {
            reserve
        };
        let (revenue, error) =
            at_reserve(auction, reserve, Purpose::Search, control)?.integrated_revenue(control)?;
        // With many bidders the peaks differ by less than rounding, and the highest cutoff weighs most.
        if revenue + error >= best.0 {
            best = (revenue, reserve);
        }
    }
    Ok(best.1)
}

fn search(ranked: &Ranked) -> Result<f64> {
    let auction = &*ranked.auction;
    let control = &ranked.control;
    let (low, high) = span(auction)?;
    let low = if auction.terms.format == Format::AllPay {
        0.0
    } else {
        low.max(0.0)
    };
    let mut points = vec![low, high.max(low)];
    for k in 1..SEARCH_SAMPLES {
        let share = k as f64 / SEARCH_SAMPLES as f64;
        let quantiles = auction
            .kinds
            .iter()
            .map(|kind| kind.distribution.quantile(share.ln()))
            .collect::<Result<Vec<_>>>()?;
        points.push(low + (quantiles.into_iter().fold(low, f64::max) - low) * share.sqrt());
    }
    // The peaks at the second price show where a narrow one may be.
    if auction.terms.format == Format::FirstPrice {
        points.extend(
            peaks(ranked)?
                .into_iter()
                .filter(|&peak| low < peak && peak < high),
        );
    }
    points.sort_by(f64::total_cmp);
    points.dedup_by(|next, kept| *next - *kept < SEARCH_TOLERANCE * auction.scale());
    let revenue = |reserve: f64| revenue_at(auction, reserve, control);
    let mut heights = vec![f64::NEG_INFINITY; points.len()];
    for (height, &reserve) in heights.iter_mut().zip(&points).take(points.len() - 1) {
        *height = revenue(reserve)?;
    }

    // Each sample that stands clear above the one before it, and no lower than the next, is narrowed down.
    let noise = 1e-8 * auction.scale();
    let top = (0..points.len())
        .rev()
        .max_by(|&a, &b| heights[a].total_cmp(&heights[b]))
        .unwrap_or(0);
    let mut best = (points[top], heights[top]);
    for k in 0..points.len() - 1 {
        if k == top
            || (k > 0 && heights[k] > heights[k - 1] + noise && heights[k] >= heights[k + 1])
        {
            let tolerance = SEARCH_TOLERANCE * auction.scale();
            let peak = maximum(
                &revenue,
                points[k.saturating_sub(1)],
                points[k + 1],
                tolerance,
            )?;
            if peak.1 > best.1 {
                best = peak;
            }
        }
    }
    Ok(best.0)
}
