//! A first-price auction of one unit among unequal bidders: `inverse_bids`, solved to the first order from a plain
//! guess, and then with polynomials on a mesh that is refined until they settle.

use std::sync::Arc;

use super::bottom::Bottom;
use super::caution::Caution;
use super::course::{Courses, Trial};
use super::inverse_bids::{Contest, InverseBids, Side};
use super::{Conduct, Schedule};
use crate::game::auction::Auction;
use crate::math::numeric::{BoundaryProblem, Collocation, collocation_points, root};
use crate::math::{Control, Error, Real, Result};

/// Errors, as shares of the spread of values: the most in an answer, and the aim on each piece of the mesh.
const MAX_ERROR: f64 = 1e-7;
const PIECE_ERROR: f64 = 1e-9;
/// Values this near to the least that wins are left out of the problem.
const BOTTOM: f64 = 1e-10;
/// How much farther down S is followed where there is a leader, since the bid then nears its least only as 1/S.
const LEADER_DEPTH: f64 = 100.0;
const DEGREE: usize = 6;
const MAX_ROUGH_REFINEMENTS: usize = 6;
const MAX_REFINEMENTS: usize = 24;
/// The most pieces of one solution.
const MAX_PIECES: usize = 1_000;

pub(super) fn first_price(auction: &Auction, control: &Control) -> Result<Vec<Conduct>> {
    let (caution, scale) = (Caution::new(auction)?, auction.scale());
    let bottom = Bottom::new(auction, &caution)?;
    let (least_bid, kinds) = (bottom.bid, &auction.kinds);
    let competing: Vec<usize> =
        (0..kinds.len()).filter(|&k| kinds[k].distribution.range().1 > least_bid + 10.0 * BOTTOM * scale).collect();
    let sides = competing
        .iter()
        .map(|&k| Side::new(&kinds[k].distribution, kinds[k].members.len()))
        .collect::<Result<Vec<_>>>()?;
    let (mut courses, mut error) = (None, 4.0 * f64::EPSILON * least_bid.abs());
    if sides.iter().map(|side| side.count).sum::<f64>() >= 2.0 {
        let found =
            solve(&InverseBids { sides, caution, scale, bottom: &bottom }, control).map_err(|error| match error {
                Error::Failed(why) => Error::Failed(format!("the unequal bidders' equilibrium was not found: {why}")),
                other => other,
            })?;
        (courses, error) = (Some(Arc::new(found.0)), error + found.1);
    }
    let conduct = |kind: usize| {
        let (distribution, reserve) = (&kinds[kind].distribution, &auction.terms.reserve);
        let cutoff = distribution
            .high()
            .is_none_or(|high| reserve <= high)
            .then(|| Real::from(reserve.max(distribution.low()).clone()));
        // Values below the start of the cdf never occur.
        let is_late = |cutoff: &Real| cutoff.to_f64() < distribution.floor();
        let cutoff = cutoff.map(|cutoff| if is_late(&cutoff) { distribution.floor().into() } else { cutoff });
        let side = competing.iter().position(|&k| k == kind);
        let (course, same) = (courses.clone().zip(side), courses.clone().zip(side));
        // A value too low ever to win is bid in full, which keeps the others from bidding less.
        let bid = move |value: f64| {
            Ok(course.as_ref().map_or(Ok(least_bid), |(all, side)| all.bid(*side, value))?.min(value))
        };
        let win = move |value: f64| match &same {
            _ if value < least_bid => Ok(0.0),
            Some((all, side)) => all.chance(*side, value),
            None => Ok(f64::from(side.is_some())),
        };
        let (bid, win) = (
            Schedule::new(distribution, &cutoff, error, bid),
            Schedule::new(distribution, &cutoff, error / scale, win),
        );
        let payment = Conduct::pay_as_bid(&bid, &win);
        Conduct::new(bid, win, payment, &auction.terms)
    };
    Ok((0..kinds.len()).map(conduct).collect())
}

/// The courses, and an estimate of the error of their bids: how far they move when the degree is raised.
fn solve<'a>(problem: &'a InverseBids<'a>, control: &Control) -> Result<(Courses, f64)> {
    let tolerance = PIECE_ERROR * problem.scale;
    let again = |trial: &Trial<'a>, mesh: Vec<f64>, degree: usize, tolerance: f64| {
        let courses = Courses::new(problem, trial)?;
        trial.resampled(mesh, degree, &|place| courses.state(problem, place))?.solved(tolerance, control)
    };
    let mut mesh = first_mesh(problem)?;
    let mut trial = first_guess(problem, collocation_points(&mesh, DEGREE))?.solved(1e2 * tolerance, control)?;
    for _ in 0..MAX_ROUGH_REFINEMENTS {
        let finer = divided(&mesh, &variations(problem, &trial), &[1.0, 2.0, 3.0]);
        if finer.len() == mesh.len() {
            break;
        }
        mesh = finer;
        trial = again(&trial, collocation_points(&mesh, DEGREE), 1, 1e2 * tolerance)?;
    }
    trial = again(&trial, mesh, DEGREE, 1e3 * tolerance)?;
    let mut before = Courses::new(problem, &trial)?;
    for _ in 0..MAX_REFINEMENTS {
        let thresholds = [1.0, 64.0, 4096.0].map(|excess| excess * tolerance);
        let mut mesh = divided(trial.mesh(), &roughness(problem, &trial, &before), &thresholds);
        if mesh.len() == trial.mesh().len() || mesh.len() > MAX_PIECES {
            break;
        }
        // The solution has a kink where a side's bids stop, and no piece should straddle it.
        for &top in &before.tops {
            let next = mesh.partition_point(|&place| place < top).clamp(1, mesh.len() - 1);
            let nearest = next - usize::from(top - mesh[next - 1] < mesh[next] - top);
            if (1..mesh.len() - 1).contains(&nearest) {
                mesh[nearest] = top;
            }
        }
        trial = again(&trial, mesh, DEGREE, 1e3 * tolerance)?;
        before = Courses::new(problem, &trial)?;
    }
    let after = Courses::new(problem, &again(&trial, trial.mesh().to_vec(), DEGREE + 2, 10.0 * tolerance)?)?;
    let mut error = PIECE_ERROR * problem.scale;
    for (k, side) in problem.sides.iter().enumerate() {
        let ((low, top), high) = (side.distribution.range(), side.distribution.quantile(-1e-9)?);
        for value in (0..128).map(|step| low + (high - low) * f64::from(step) / 128.0).chain([top]) {
            error = error.max((before.bid(k, value)? - after.bid(k, value)?).abs());
        }
    }
    if error > MAX_ERROR * problem.scale {
        return Err(Error::Failed(format!("the bids did not settle, and may be off by {error:.0e}")));
    }
    Ok((after, error))
}

/// With each piece cut once for each threshold that its measure passes.
fn divided(mesh: &[f64], measures: &[f64], thresholds: &[f64]) -> Vec<f64> {
    let mut finer = vec![mesh[0]];
    for (ends, measure) in mesh.windows(2).zip(measures) {
        let parts = 1 + thresholds.iter().filter(|&threshold| measure > threshold).count();
        finer.extend((1..parts).map(|k| ends[0] + (ends[1] - ends[0]) * k as f64 / parts as f64).chain([ends[1]]));
    }
    finer
}

/// How far the slopes of a first-order solution change over each piece to be; up to 1, a polynomial can follow them.
fn variations(problem: &InverseBids, rough: &Trial) -> Vec<f64> {
    let contests: Vec<_> = rough.at_mesh().step_by(DEGREE).collect();
    let variation = |ends: &[&Contest]| {
        let shifts =
            problem.sides.iter().enumerate().map(|(k, side)| side.count * (ends[1].rate(k) - ends[0].rate(k)).abs());
        let growth = (ends[1].slope / ends[0].slope).ln().abs();
        let matters = !problem.is_quiet(ends[1]) && problem.weight_of_values(ends[1]) > 1e-7;
        if matters { (growth / 1.25).max(3.0 * shifts.fold(0.0, f64::max)) } else { 0.0 }
    };
    contests.windows(2).map(variation).collect()
}

/// For each piece, about the error that it makes in the bids.
fn roughness(problem: &InverseBids, trial: &Trial, courses: &Courses) -> Vec<f64> {
    let contests: Vec<_> = trial.at_mesh().collect();
    let of_piece = |(piece, ends): (usize, &[&Contest])| {
        let weight = problem.weight_of_values(ends[0]);
        let values = courses.values.iter().map(|curve| weight * curve.tail(piece));
        let chances = courses.ln_chances.iter().map(|curve| ends[0].slope * curve.tail(piece));
        let width = trial.mesh()[piece + 1] - trial.mesh()[piece];
        let differences = (0..problem.sides.len()).filter(|_| trial.is_first_order(piece)).map(|side| {
            let lag = ((ends[1].rate(side) - ends[0].rate(side)).abs() + (ends[1].slope / ends[0].slope).ln().abs())
                / (2 * DEGREE) as f64;
            let in_value = (width * ends[0].points[side].value_per_chance()).min(ends[0].slope);
            lag * (width * ends[0].slope + weight * in_value)
        });
        let is_last = piece + 2 == contests.len();
        if problem.is_quiet(ends[1]) || is_last {
            0.0
        } else {
            values.chain(chances).chain(differences).fold(courses.bids.tail(piece), f64::max)
        }
    };
    contests.windows(2).enumerate().map(of_piece).collect()
}

/// The least value at which every side can win, and the highest of all.
fn span(problem: &InverseBids) -> (f64, f64) {
    let ranges = problem.sides.iter().map(|side| (side.distribution.floor(), side.distribution.range().1));
    ranges.fold((problem.bottom.bid, problem.bottom.bid), |(low, high), range| (low.max(range.0), high.max(range.1)))
}

/// S, if everyone who bids alike had this value.
fn place_of(problem: &InverseBids, value: f64) -> Result<f64> {
    problem.sides.iter().map(|side| Ok(side.count * side.distribution.ln_cdf(value)?)).sum()
}

/// It crowds toward both ends.
fn first_mesh(problem: &InverseBids) -> Result<Vec<f64>> {
    const RATIO: f64 = 3.0;
    let (base, high) = span(problem);
    let growing = |first: f64| std::iter::successors(Some(first), |offset| Some(offset * RATIO));
    let offsets = growing(BOTTOM * problem.scale.min(high - base) + 1024.0 * f64::EPSILON * base.abs());
    let values = offsets.map(|offset| base + offset).take_while(|&value| value < high);
    let mut mesh = values.map(|value| place_of(problem, value)).collect::<Result<Vec<_>>>()?;
    mesh.retain(|place| place.is_finite() && *place < 0.0);
    let mut bottom = mesh.first().copied().unwrap_or(-1.0);
    if let Some(leader) = &problem.bottom.leader {
        bottom += leader.ln_least_chance(problem.bottom.bid)? - LEADER_DEPTH;
    }
    let depths =
        std::iter::successors(Some(bottom), |depth| Some(depth / if *depth < -0.01 { RATIO } else { RATIO * RATIO }));
    mesh.extend(depths.take_while(|&depth| depth < 1e-9 * bottom.max(-1.0)).chain([0.0]));
    mesh.extend(growing(1.0).map(|rise| bottom + rise).take_while(|&place| place < bottom / 2.0));
    mesh.sort_by(f64::total_cmp);
    mesh.dedup_by(|next, kept| *next - *kept <= 0.01 * (-*kept).min(*kept - bottom));
    Ok(mesh)
}

/// Bidders with equal values tie, and the bid follows from that. Below a leader, the others sink toward the least bid.
fn first_guess<'a>(problem: &'a InverseBids<'a>, places: Vec<f64>) -> Result<Trial<'a>> {
    let ((base, high), least_bid, leader) = (span(problem), problem.bottom.bid, problem.bottom.leader.as_ref());
    let mut states: Vec<Vec<f64>> = Vec::new();
    for (k, &place) in places.iter().enumerate() {
        let common =
            if place == 0.0 { high } else { root(&|value| Ok(place_of(problem, value)? - place), base, high)? };
        let leads = |side: &Side| leader.is_some_and(|leader| side.distribution.floor() == leader.value);
        let (mut state, mut ln_chance) = (vec![least_bid], 0.0);
        // A value past the support only has to keep a margin like the others'.
        let reach = states.last().map(|last| problem.examine(last)).transpose()?;
        let reach = reach.map_or(high, |last| last.bid + last.slope * (1.0 + place - places[k - 1]));
        for side in &problem.sides {
            let value = if leader.is_none() { common } else { least_bid + (common - least_bid) / (1.0 - place / 2.0) };
            let value = value.min(reach.max(side.distribution.range().1));
            let own = if leads(side) { 0.0 } else { side.distribution.ln_cdf(value)? };
            ln_chance += side.count * own;
            state.push(side.state(value, own));
        }
        if let Some((side, leader)) = problem.sides.iter().position(leads).zip(leader) {
            let (own, distribution) = ((place - ln_chance).min(place / 2.0), problem.sides[side].distribution);
            let (value, least) = (distribution.quantile(own)?, common.min(reach));
            let (value, own) = if k > 0 && least > value + 1e-6 * problem.scale {
                (least, distribution.ln_cdf(least)?)
            } else {
                (value, own)
            };
            state[side + 1] = problem.sides[side].state(value, if place == 0.0 { 0.0 } else { own });
            state[0] = if k == 0 { leader.indifferent_bid(ln_chance)? } else { least_bid };
        }
        if let Some(before) = states.last().map(|state| state[0]) {
            let slope = |bid: f64| problem.examine(&[&[bid], &state[1..]].concat()).map(|contest| contest.slope);
            state[0] = root(&|bid| Ok(bid - before - (place - places[k - 1]) * slope(bid)?), before, high)?;
        }
        states.push(state);
    }
    Collocation::new(problem, places, 1, states)
}
