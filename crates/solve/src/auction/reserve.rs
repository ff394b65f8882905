//! The reserve that earns the seller most.
//!
//! Where revenue equivalence holds, the revenue rises with the cutoff as long as the virtual value there is negative
//! (Myerson, "Optimal auction design", 1981), so the peaks are roots. Elsewhere the revenue itself is searched.

use super::affiliated::Affiliated;
use super::equilibrium::checked_bids;
use super::polynomials::{BestReserve, Polynomials};
use super::ranked::Ranked;
use super::solution::{Method, Purpose, Solution, is_ranked};
use super::{TOLERANCE, equilibrium};
use selten_game::auction::{Auction, Format};
use selten_math::numeric::{derivative, maximum, root};
use selten_math::{Control, Error, Rational, Real, Result};
use selten_verify::Checked;
use selten_verify::auction::{Bids, prove_bid_with_reserve, require_agreement};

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
    /// Those that earn the revenue.
    pub bids: Checked<Bids>,
}

fn solution_at(
    auction: &Auction,
    reserve: f64,
    purpose: Purpose,
    control: &Control,
) -> Result<Solution> {
    let Some(reserve) = Rational::from_f64(reserve) else {
        return Err(Error::Failed("the search for a reserve diverged".into()));
    };
    Solution::new(&auction.with_reserve(reserve), purpose, control)
}

/// In floats, with no check of the bids.
pub fn revenue_at(auction: &Auction, reserve: f64, control: &Control) -> Result<f64> {
    let solution = solution_at(auction, reserve, Purpose::Search, control)?;
    let (revenue, _) = solution.revenue(control)?;
    Ok(revenue)
}

/// In any format but the optimal one, which has reserves of its own.
pub fn best_reserve(auction: &Auction, control: &Control) -> Result<Reserve> {
    // The auction's own reserve plays no part, even if it was rounded.
    let auction = &Auction {
        is_exact: true,
        ..auction.with_reserve(Rational::ZERO)
    };
    let ranked = Solution::new(auction, Purpose::Search, control)?.ranked;
    let is_equivalent = is_ranked(auction)
        && auction.draw.is_none()
        && (auction.utility.is_none() || auction.terms.format == Format::SecondPrice);

    // Find it by algebra, or else by virtual values, or else by search.
    let polynomials = match auction.draw {
        Some(_) => Err(Error::Limit("the signals are not independent".into())),
        None => Polynomials::proved(auction, ranked.common.as_deref(), control),
    };
    let mut exact = None;
    let mut inexact_because = None;
    let reserve = match polynomials.and_then(|found| Ok((found.best_reserve(control)?, found))) {
        Ok(found) => exact.insert(found).0.reserve.clone(),
        Err(Error::Limit(why)) => {
            inexact_because = Some(why);
            Real::from(if is_equivalent {
                best_peak(&ranked)?
            } else {
                search(&ranked)?
            })
        }
        Err(error) => return Err(error),
    };

    // Solve the auction there, and check both its bids and its revenue.
    let solution = solution_at(auction, reserve.to_f64(), Purpose::Answer, control)?;
    let bids = match reserve.as_rational() {
        Some(exact) => equilibrium(&auction.with_reserve(exact.clone()), control)?.bids,
        None => bids_at_irrational(&solution, exact.as_ref(), control)?,
    };
    let exact_revenue = exact.map(|(best, _)| best.revenue);
    let (integrated, revenue_error) = solution.revenue(control)?;
    let mut method = solution.method;
    if let Some(revenue) = &exact_revenue {
        require_agreement(auction, revenue.to_f64(), integrated)?;
        method = Method::ClosedForm;
    }

    let reserve_error = if is_equivalent {
        100.0 * TOLERANCE * ranked.scale()
    } else {
        width_of_peak(&ranked, reserve.to_f64(), integrated, revenue_error)?
    };
    Ok(Reserve {
        reserve,
        revenue: exact_revenue.unwrap_or(integrated.into()),
        reserve_error,
        revenue_error,
        method,
        is_by_virtual_values: is_equivalent,
        inexact_because,
        bids,
    })
}

/// Those of a solution whose reserve is rounded. They are proved if algebra has found that reserve, and can.
fn bids_at_irrational(
    solution: &Solution,
    exact: Option<&(BestReserve, Polynomials)>,
    control: &Control,
) -> Result<Checked<Bids>> {
    if let Some((best, polynomials)) = exact
        && let Some((bid, reserve)) =
            polynomials.bid_from(&best.cutoff, &solution.by_kind[0].bid, control)?
        && let Some(proved) = prove_bid_with_reserve(solution.auction(), &reserve, bid, control)?
    {
        return Ok(proved);
    }
    checked_bids(solution, control)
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
    let mut low = f64::INFINITY;
    let mut high = f64::NEG_INFINITY;
    for kind in &auction.kinds {
        low = low.min(kind.distribution.range().0);
        high = high.max(kind.distribution.quantile(-1e-9)?);
    }
    Ok((low, high))
}

/// A positive multiple of the slope of the revenue in the cutoff.
fn slope(ranked: &Ranked, cutoff: f64) -> Result<f64> {
    // What the good is worth to a winner at the cutoff, and how that grows with their own signal.
    let auction = &*ranked.auction;
    let worth = ranked.worth_on_winning(cutoff, cutoff)?;
    let mut sensitivity = 1.0;
    if ranked.common.is_some() {
        let (low, high) = ranked.distribution().range();
        let step = (cutoff - low).min(high - cutoff) / 256.0;
        sensitivity = derivative(&|own| ranked.worth_on_winning(own, cutoff), cutoff, step)?;
    }

    // Each kind counts by its chance to win there, as a share of the largest, since they may all underflow.
    let mut ln_chances = Vec::new();
    for kind in 0..auction.kinds.len() {
        ln_chances.push(auction.ln_chance_to_lead(kind, cutoff)?);
    }
    let ln_most = ln_chances.iter().copied().fold(f64::NEG_INFINITY, f64::max);

    // Those above the cutoff pay more, and those at it are lost.
    let mut slope = 0.0;
    for (kind, ln_chance) in auction.kinds.iter().zip(ln_chances) {
        let share = if ln_most.is_finite() {
            (ln_chance - ln_most).exp()
        } else {
            1.0
        };
        let weight = kind.members.len() as f64 * share;
        let survival = -kind.distribution.ln_cdf(cutoff)?.exp_m1();
        let density = kind.distribution.density(cutoff)?;
        slope += weight * (survival * sensitivity - worth * density);
    }
    Ok(slope)
}

/// Where the slope is sampled: in order, and strictly between `low` and `high`.
fn trial_cutoffs(auction: &Auction, low: f64, high: f64) -> Result<Vec<f64>> {
    // Ever nearer to the lowest value, and evenly spread.
    let near_low = (3..13).map(|power| 0.125f64.powi(power));
    let even = (1..SLOPE_SAMPLES).map(|step| step as f64 / SLOPE_SAMPLES as f64);
    let shares = near_low.chain(even);
    let mut cutoffs: Vec<f64> = shares.map(|share| low + share * (high - low)).collect();

    // One kind's values, or most of them, may lie between two of those.
    for kind in &auction.kinds {
        cutoffs.push(kind.distribution.range().0);
        for step in 1..QUANTILES {
            let chance = step as f64 / QUANTILES as f64;
            cutoffs.push(kind.distribution.quantile(chance.ln())?);
        }
    }
    cutoffs.retain(|&cutoff| low < cutoff && cutoff < high);
    cutoffs.sort_by(f64::total_cmp);
    Ok(cutoffs)
}

/// The cutoffs at which the revenue stops rising, where revenue equivalence holds.
fn peaks(ranked: &Ranked) -> Result<Vec<f64>> {
    let (low, high) = span(&ranked.auction)?;
    let mut peaks = Vec::new();

    // The revenue counts as rising at the lowest value, which is a peak if it falls from there.
    let mut rising_at = Some(low);
    for cutoff in trial_cutoffs(&ranked.auction, low, high)? {
        ranked.control.check()?;
        if slope(ranked, cutoff)? > 0.0 {
            rising_at = Some(cutoff);
            continue;
        }
        match rising_at.take() {
            Some(before) if before == low => peaks.push(low),
            Some(before) => peaks.push(root(&|x| slope(ranked, x), before, cutoff)?),
            None => {}
        }
    }

    // If it is still rising, the last peak is near the top.
    if let Some(before) = rising_at {
        let near_top = high - (high - before) * 1e-9;
        peaks.push(root(&|x| slope(ranked, x), before, near_top)?);
    }
    Ok(peaks)
}

/// The reserve of the peak that earns most.
fn best_peak(ranked: &Ranked) -> Result<f64> {
    let auction = &*ranked.auction;
    let control = &ranked.control;
    let mut best = 0.0;
    let mut highest = f64::NEG_INFINITY;
    for cutoff in peaks(ranked)? {
        // The reserve leaves the cutoff indifferent.
        let mut reserve = ranked.worth_on_winning(cutoff, cutoff)?;
        if auction.terms.format.losers_pay() {
            reserve = (reserve * ranked.chance(cutoff)?).max(0.0);
        }

        // With many bidders the peaks differ by less than rounding, and the highest cutoff weighs most.
        let solution = solution_at(auction, reserve, Purpose::Search, control)?;
        let (revenue, error) = solution.revenue(control)?;
        if revenue + error >= highest {
            best = reserve;
            highest = revenue;
        }
    }
    Ok(best)
}

/// Where a search samples the revenue, in order. The last is so high that nobody bids.
fn trial_reserves(ranked: &Ranked) -> Result<Vec<f64>> {
    let auction = &*ranked.auction;
    if let Some((affiliated, draw)) =
        Affiliated::new(auction, &ranked.control).zip(auction.draw.as_ref())
    {
        // With a common draw, they keep out signals that are evenly spread.
        let [low, high] = draw.likely.each_ref().map(Rational::to_f64);
        let mut reserves = vec![0.0];
        for step in 0..=SEARCH_SAMPLES {
            let signal = low + (high - low) * step as f64 / SEARCH_SAMPLES as f64;
            reserves.push(affiliated.reserve_for(signal)?.max(0.0));
        }
        reserves.sort_by(f64::total_cmp);
        reserves.dedup_by(|next, kept| *next - *kept < SEARCH_TOLERANCE * draw.spread);
        return Ok(reserves);
    }
    let (lowest_value, high) = span(auction)?;
    let low = match auction.terms.format {
        Format::AllPay => 0.0,
        _ => lowest_value.max(0.0),
    };

    // They follow the quantiles of the strongest bidder, drawn toward the low end.
    let mut reserves = vec![low, high.max(low)];
    for step in 1..SEARCH_SAMPLES {
        let share = step as f64 / SEARCH_SAMPLES as f64;
        let mut quantile = low;
        for kind in &auction.kinds {
            quantile = quantile.max(kind.distribution.quantile(share.ln())?);
        }
        reserves.push(low + (quantile - low) * share.sqrt());
    }

    // The peaks at the second price show where a narrow one may be.
    if auction.terms.format == Format::FirstPrice {
        let peaks = peaks(ranked)?.into_iter();
        reserves.extend(peaks.filter(|&peak| low < peak && peak < high));
    }
    reserves.sort_by(f64::total_cmp);
    reserves.dedup_by(|next, kept| *next - *kept < SEARCH_TOLERANCE * auction.scale());
    Ok(reserves)
}

/// The best reserve that is found by solving the auction at one after another.
fn search(ranked: &Ranked) -> Result<f64> {
    let auction = &*ranked.auction;
    let control = &ranked.control;
    let reserves = trial_reserves(ranked)?;
    let last = reserves.len() - 1;
    let mut revenues = vec![f64::NEG_INFINITY; reserves.len()];
    for (revenue, &reserve) in revenues.iter_mut().zip(&reserves[..last]) {
        *revenue = revenue_at(auction, reserve, control)?;
    }

    // Start from the first of the best samples.
    let top = (0..=last)
        .rev()
        .max_by(|&a, &b| revenues[a].total_cmp(&revenues[b]));
    let top = top.unwrap_or(0);
    let mut best = reserves[top];
    let mut highest = revenues[top];

    // Narrow it down, and so each sample that stands clear above the one before it and is no lower than the next.
    let noise = 1e-8 * ranked.scale();
    let tolerance = SEARCH_TOLERANCE * ranked.scale();
    for k in 0..last {
        let is_peak =
            k > 0 && revenues[k] > revenues[k - 1] + noise && revenues[k] >= revenues[k + 1];
        if k != top && !is_peak {
            continue;
        }
        let low = reserves[k.saturating_sub(1)];
        let high = reserves[k + 1];
        let (reserve, revenue) =
            maximum(&|x| revenue_at(auction, x, control), low, high, tolerance)?;
        if revenue > highest {
            best = reserve;
            highest = revenue;
        }
    }
    Ok(best)
}
