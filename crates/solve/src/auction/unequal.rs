//! A first-price auction of one unit among unequal bidders: `boundary`, solved to the first order from a plain guess,
//! and then to the fifth on a mesh that is refined until the bids settle.

use std::sync::Arc;

use super::bottom::Bottom;
use super::boundary::{BOTTOM, Trial};
use super::caution::Caution;
use super::course::{Courses, rank};
use super::equilibrium::Purpose;
use super::inverse_bids::{InverseBids, Side};
use super::{Conduct, Schedule};
use selten_game::auction::{Auction, Distribution, Kind};
use selten_math::numeric::MAX_ORDER;
use selten_math::{Control, Error, Real, Result};

/// The most error in an answer, as a share of the spread of values.
const MAX_ERROR: f64 = 1e-7;
/// As shares of the spread of bids: the error that one step may make, and the least that is claimed for them all.
const STEP_ERROR: f64 = 5e-10;
const LEAST_ERROR: f64 = 1e-9;
/// The Newton step at which a mesh is solved well enough to be judged.
const NEWTON_TOLERANCE: f64 = 2e-7;
/// The error that one step may make in a chance to win.
const CHANCE_ERROR: f64 = 1e-8;
/// A weak bidder's bids rise without bound on the slope as they near their end. It counts as this many spreads of bids.
const MAX_STEEPNESS: f64 = 30.0;
const MAX_REFINEMENTS: i32 = 24;
/// How often an interval may be halved at once.
const MAX_HALVINGS: f64 = 3.0;
/// The shortest step as a share of S, and the rounding of s as it shows in a high difference.
const LEAST_STEP: f64 = 1e-8;
const NOISE: f64 = 1e-13;
const MAX_POINTS: usize = 20_000;

pub(super) fn first_price(
    auction: &Auction,
    purpose: Purpose,
    control: &Control,
) -> Result<Vec<Conduct>> {
    let caution = Caution::new(auction)?;
    let scale = auction.scale();
    let bottom = Bottom::new(auction, &caution)?;
    let least_bid = bottom.bid;
    let kinds = &auction.kinds;
    let competing: Vec<usize> = (0..kinds.len())
        .filter(|&k| kinds[k].distribution.range().1 > least_bid + 10.0 * BOTTOM * scale)
        .collect();
    let mut sides = Vec::new();
    let mut tops = Vec::new();
    for Kind {
        distribution,
        members,
    } in competing.iter().map(|&k| &kinds[k])
    {
        let top = distribution.range().1 - least_bid;
        sides.push(Side {
            distribution,
            count: members.len() as f64,
            floor: distribution.floor() - least_bid,
            top,
        });
        tops.extend(std::iter::repeat_n(top, members.len().min(2)));
    }
    tops.sort_by(|a, b| b.total_cmp(a));
    let mut courses = None;
    let mut error = 4.0 * f64::EPSILON * least_bid.abs();
    let mut ln_no_sale = 0.0;
    for side in &sides {
        ln_no_sale += side.count * side.distribution.ln_cdf(least_bid)?;
    }
    if ln_no_sale > -LEAST_ERROR {
        // A rival is too rare to be worth outbidding.
        error -= ln_no_sale * scale;
    } else if let Some(second) = tops.get(1) {
        // Nobody bids above the second highest of all values.
        let found = solve(
            &InverseBids {
                sides,
                caution,
                scale: scale.min(*second),
                bottom: &bottom,
            },
            purpose,
            control,
        )?;
        if found.1 > MAX_ERROR * scale {
            return Err(not_found(&format!(
                "the bids did not settle, and may be off by {:.0e}",
                found.1
            )));
        }
        courses = Some(Arc::new(found.0));
        error = error + found.1;
    }
    let conduct = |kind: usize| {
        let distribution = &kinds[kind].distribution;
        let reserve = &auction.terms.reserve;
        let cutoff = distribution
            .high()
            .is_none_or(|high| reserve <= high)
            .then(|| Real::from(reserve.max(distribution.low()).clone()));
        // Values below the start of the cdf never occur.
        let is_late = |cutoff: &Real| cutoff.to_f64() < distribution.floor();
        let cutoff = cutoff.map(|cutoff| {
            if is_late(&cutoff) {
                distribution.floor().into()
            } else {
                cutoff
            }
        });
        let side = competing.iter().position(|&k| k == kind);
        let course = courses.clone().zip(side);
        let same = courses.clone().zip(side);
        // A value too low ever to win is bid in full, which keeps the others from bidding less.
        let bid = move |value: f64| {
            Ok(course
                .as_ref()
                .map_or(Ok(least_bid), |(all, side)| all.bid(*side, value))?
                .min(value))
        };
        let win = move |value: f64| match &same {
            _ if value < least_bid => Ok(0.0),
            Some((all, side)) => all.chance(*side, value),
            None => Ok(f64::from(side.is_some())),
        };
        let bid = Schedule::new(distribution, &cutoff, error, bid);
        let win = Schedule::new(distribution, &cutoff, error / scale, win);
        let payment = Conduct::pay_as_bid(&bid, &win);
        Conduct::new(bid, win, payment, &auction.terms)
    };
    Ok((0..kinds.len()).map(conduct).collect())
}

/// The courses, and an estimate of the error of their bids: how far they move when every step is halved.
fn solve(problem: &InverseBids, purpose: Purpose, control: &Control) -> Result<(Courses, f64)> {
    let mut trial = Trial::first(problem)?;
    trial.solve(1, 1e-4 * problem.scale, control)?;

    // Each mesh is solved only as well as it deserves.
    for round in 1..=MAX_REFINEMENTS {
        let tolerance = problem.scale * 0.03f64.powi(round + 2).max(NEWTON_TOLERANCE);
        let mut attempt = trial.clone();
        let halvings = if attempt.solve(MAX_ORDER, tolerance, control)? {
            trial = attempt;
            halvings(&trial)
        } else if trial.contests.len() > MAX_POINTS / 2 {
            return Err(diverged());
        } else {
            trial.solve(1, tolerance, control)?;
            vec![1; trial.contests.len() - 1]
        };
        if halvings.iter().all(|&times| times == 0)
            || halvings.len() > MAX_POINTS
            || round == MAX_REFINEMENTS
        {
            break;
        }
        trial = trial.refined(&halvings);
    }

    let mut courses = Courses::new(&trial)?;
    if purpose == Purpose::Search {
        return Ok((courses, 10.0 * LEAST_ERROR * problem.scale));
    }
    loop {
        trial = trial.refined(&vec![1; trial.contests.len() - 1]);
        if !trial.solve(MAX_ORDER, LEAST_ERROR * problem.scale, control)? {
            return Err(diverged());
        }
        let before = std::mem::replace(&mut courses, Courses::new(&trial)?);
        let mut error = LEAST_ERROR * problem.scale;
        for (k, side) in problem.sides.iter().enumerate() {
            for value in sample_values(side.distribution)? {
                error = error.max((before.bid(k, value)? - courses.bid(k, value)?).abs());
            }
        }
        if error <= MAX_ERROR / 2.0 * problem.scale || trial.contests.len() > MAX_POINTS {
            return Ok((courses, error));
        }
    }
}

fn diverged() -> Error {
    not_found("Newton's method did not converge on the boundary-value problem")
}

fn not_found(why: &str) -> Error {
    Error::Failed(format!(
        "the unequal bidders' equilibrium was not found: {why}"
    ))
}

/// Evenly spread, but for those in a gap, which nobody has, and at its ends, where the bid jumps.
fn sample_values(distribution: &Distribution) -> Result<Vec<f64>> {
    const STEPS: u32 = 128;
    let (low, top) = distribution.range();
    let width = distribution.quantile(-1e-9)? - low;
    let mut values = vec![top];
    for step in 0..STEPS {
        let value = low + width * f64::from(step) / f64::from(STEPS);
        let here = distribution.ln_cdf(value)?;
        let below = here - distribution.ln_cdf(value - 1e-10 * width)?;
        let above = distribution.ln_cdf(value + 1e-6 * width)? - here;
        if here > -1e-4 || (below > -1e-11 * here && above > -1e-8 * here) {
            values.push(value);
        }
    }
    Ok(values)
}

/// How often each interval must be halved for its error to be small enough.
fn halvings(trial: &Trial) -> Vec<u32> {
    let places = trial.places();
    let aim = STEP_ERROR * trial.problem.scale;
    let mut halvings = Vec::new();
    for (interval, place) in places[..places.len() - 1].iter().enumerate() {
        let order = trial.orders[interval];
        let for_bids = (error_in_bids(trial, interval, *place) / aim).log2() / (order + 1) as f64;
        let for_chances = (error_in_chances(trial, interval, &places) / CHANCE_ERROR).log2()
            / (MAX_ORDER + 1) as f64;
        let possible = (trial.length(interval) / (LEAST_STEP * -place))
            .log2()
            .floor();
        halvings.push(
            for_bids
                .max(for_chances)
                .ceil()
                .min(possible)
                .min(MAX_HALVINGS) as u32,
        );
    }
    halvings
}

/// About the error that one step makes in the bids, directly or through the types that make them.
fn error_in_bids(trial: &Trial, interval: usize, place: f64) -> f64 {
    let truncation = trial.mesh.truncation(interval, trial.orders[interval]);
    let (mut error, rise) = truncation.of(|point| trial.contests[point].bid);
    // A margin is read from the growth of s, so that its rounding grows as the step shrinks.
    let noise = NOISE * (1.0 - place) / trial.length(interval);
    for (
        k,
        Side {
            distribution, top, ..
        },
    ) in trial.problem.sides.iter().enumerate()
    {
        let (in_rank, change) = truncation.of(|point| {
            let contest = &trial.contests[point];
            rank(
                distribution,
                contest.value(k).min(*top),
                contest.bidders[k].ln_chance,
            )
        });
        let in_rank = in_rank
            - rank(
                distribution,
                noise * trial.contests[interval].bidders[k].gain,
                0.0,
            );
        let steepness = (rise / change).min(MAX_STEEPNESS * trial.problem.scale);
        error = error.max((in_rank * steepness).min(rise));
    }
    error
}

fn error_in_chances(trial: &Trial, interval: usize, places: &[f64]) -> f64 {
    let truncation = trial.mesh.truncation(interval, MAX_ORDER);
    let mut error: f64 = 0.0;
    for side in 0..trial.problem.sides.len() {
        let ln_win = |point: usize| places[point] - trial.contests[point].bidders[side].ln_chance;
        error = error.max(truncation.of(ln_win).0 * ln_win(interval + 1).exp());
    }
    error
}
