//! Solves the boundary-value problem to the first order from a plain guess, and then to the fifth on a mesh that is
//! refined until the bids stop moving.

use super::boundary::Trial;
use super::curves::{BidCurves, rank};
use super::inverse_bids::InverseBids;
use super::{LEAST_ERROR, MAX_ERROR, not_found};
use crate::auction::solution::Purpose;
use selten_game::auction::Distribution;
use selten_math::numeric::MAX_ORDER;
use selten_math::{Control, Error, Result};

/// The error that one step may make, as a share of the spread of bids.
const STEP_ERROR: f64 = 5e-10;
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

/// The curves, and an estimate of the error of their bids.
pub fn solve(
    problem: &InverseBids,
    purpose: Purpose,
    control: &Control,
) -> Result<(BidCurves, f64)> {
    let mut trial = on_adapted_mesh(problem, control)?;
    let mut curves = BidCurves::new(&trial)?;
    if purpose == Purpose::Search {
        return Ok((curves, 10.0 * LEAST_ERROR * problem.scale));
    }

    // The error is how far the bids move when every step is halved.
    loop {
        trial = trial.refined(&vec![1; trial.intervals()]);
        if !trial.solve(MAX_ORDER, LEAST_ERROR * problem.scale, control)? {
            return Err(diverged());
        }
        let before = std::mem::replace(&mut curves, BidCurves::new(&trial)?);
        let mut error = LEAST_ERROR * problem.scale;
        for (index, side) in problem.sides.iter().enumerate() {
            for value in sample_values(side.distribution)? {
                error = error.max((before.bid(index, value)? - curves.bid(index, value)?).abs());
            }
        }
        if error <= MAX_ERROR / 2.0 * problem.scale || trial.nodes.len() > MAX_POINTS {
            return Ok((curves, error));
        }
    }
}

/// Halves the steps whose errors are too large, until there are none.
fn on_adapted_mesh<'a>(problem: &'a InverseBids<'a>, control: &Control) -> Result<Trial<'a>> {
    let mut trial = Trial::first(problem)?;
    trial.solve(1, 1e-4 * problem.scale, control)?;
    for round in 1..=MAX_REFINEMENTS {
        // Each mesh is solved only as well as it deserves.
        let tolerance = problem.scale * 0.03f64.powi(round + 2).max(NEWTON_TOLERANCE);
        let mut attempt = trial.clone();
        let halvings = if attempt.solve(MAX_ORDER, tolerance, control)? {
            trial = attempt;
            halvings(&trial)
        } else if trial.nodes.len() > MAX_POINTS / 2 {
            return Err(diverged());
        } else {
            // It is too coarse for the high order, so fall back to the first, and halve every step.
            trial.solve(1, tolerance, control)?;
            vec![1; trial.intervals()]
        };

        let is_fine = halvings.iter().all(|&times| times == 0);
        if is_fine || halvings.len() > MAX_POINTS || round == MAX_REFINEMENTS {
            break;
        }
        trial = trial.refined(&halvings);
    }
    Ok(trial)
}

fn diverged() -> Error {
    not_found("Newton's method did not converge on the boundary-value problem")
}

/// Evenly spread, but for those in a gap, which nobody has, and at its ends, where the bid jumps.
fn sample_values(distribution: &Distribution) -> Result<Vec<f64>> {
    const STEPS: u32 = 128;
    let (low, top) = distribution.range();
    let width = distribution.quantile(-1e-9)? - low;
    let mut values = vec![top];
    for step in 0..STEPS {
        // A value is kept if the cdf rises on both sides of it, or is too near 1 to tell.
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
    for (interval, &place) in places[..trial.intervals()].iter().enumerate() {
        let for_bids = halvings_needed(
            error_in_bids(trial, interval, place) / aim,
            trial.orders[interval],
        );
        let for_chances = halvings_needed(
            error_in_chances(trial, interval, &places) / CHANCE_ERROR,
            MAX_ORDER,
        );
        let wanted = for_bids.max(for_chances).ceil();
        let possible = (trial.length(interval) / (LEAST_STEP * -place)).log2();
        halvings.push(wanted.min(possible.floor()).min(MAX_HALVINGS) as u32);
    }
    halvings
}

/// To shrink the error of a step of this order by a factor.
fn halvings_needed(factor: f64, order: usize) -> f64 {
    factor.log2() / (order + 1) as f64
}

/// About the error that one step makes in the bids, directly or through the types that make them.
fn error_in_bids(trial: &Trial, interval: usize, place: f64) -> f64 {
    let truncation = trial.mesh.truncation(interval, trial.orders[interval]);
    let (mut error, rise) = truncation.of(|point| trial.nodes[point].bid);

    // A margin is read from the growth of s, so that its rounding grows as the step shrinks.
    let noise = NOISE * (1.0 - place) / trial.length(interval);
    for (index, side) in trial.problem.sides.iter().enumerate() {
        let (in_rank, change) = truncation.of(|point| {
            let node = &trial.nodes[point];
            let value = node.value(index).min(side.top);
            rank(side.distribution, value, node.bidders[index].ln_chance)
        });
        let gain = trial.nodes[interval].bidders[index].gain;
        let rounding = rank(side.distribution, noise * gain, 0.0);

        // An error in the type moves its bid by the slope of the bid function, and by no more than the step.
        let steepness = (rise / change).min(MAX_STEEPNESS * trial.problem.scale);
        error = error.max(((in_rank - rounding) * steepness).min(rise));
    }
    error
}

fn error_in_chances(trial: &Trial, interval: usize, places: &[f64]) -> f64 {
    let truncation = trial.mesh.truncation(interval, MAX_ORDER);
    let mut error: f64 = 0.0;
    for side in 0..trial.problem.sides.len() {
        let ln_win = |point: usize| places[point] - trial.nodes[point].bidders[side].ln_chance;
        let (in_logarithm, _) = truncation.of(ln_win);
        error = error.max(in_logarithm * ln_win(interval + 1).exp());
    }
    error
}
