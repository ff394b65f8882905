//! Two-player constant-sum stochastic games: values in floats with a proved bound, and then exactly if they are rational.
//!
//! Often they are not (Shapley, 1953). They are if the players never move at once or if one alone steers, and otherwise
//! the simplest rationals within the bound are worth a try. A guess counts only if it passes the exact check.

use super::backward::{Found, by_parts, stage_equilibrium};
use super::policy_iteration::steps;
use super::solution::{Method, Solution, simplest_near, within_limits};
use super::{shapley, single_controller};
use selten_game::states::{MAX_EXACT_STAGES, Numbers, Stages};
use selten_math::markov::Values;
use selten_math::{Control, Rational, Result};
use selten_verify::states::deviations;

/// A part with at most this many cells has its guess sharpened by exact Newton steps.
const FEW_CELLS: usize = 64;
const GUESSES: usize = 4;

/// `sums` are those of [`Stages::constant_sums`].
pub(super) fn solve(
    game: &Stages,
    sums: &[Rational],
    method: Method,
    control: &Control,
) -> Result<Solution> {
    let steps = steps(game, 0, control)?;
    let iterate = if method == Method::Shapley {
        shapley::iterate
    } else {
        shapley::newton
    };
    let mut estimate = iterate(game, steps, control)?;
    let first = &estimate.values[0];
    let ratio = (game.unit(0) / game.unit(1)).to_f64();
    let relative = sums
        .iter()
        .zip(&first.relative)
        .map(|(sum, own)| ((sum - &sums[0]) / game.unit(1)).to_f64() - own * ratio);
    let second = Values {
        offset: (&sums[0] / game.unit(1)).to_f64() - first.offset * ratio,
        relative: relative.collect(),
    };
    estimate.values.push(second);
    let rough = estimate.bounded(game, steps, method)?;
    if game.count() > MAX_EXACT_STAGES {
        return Ok(rough);
    }
    let solve_part = |part: &Stages, members: &[usize]| {
        let moves = members
            .iter()
            .flat_map(|&stage| game.moves(stage, 0).start..game.moves(stage, 1).end);
        let mixes = Numbers::Approximate(moves.map(|at| rough.profile.at(at).to_f64()).collect());
        if let Some(profile) = single_controller::solve_near(part, &mixes, control)? {
            return Ok(Some((Numbers::Exact(profile), Method::SingleController)));
        }
        let guess = members
            .iter()
            .map(|&stage| rough.values.rational_at(2 * stage))
            .collect();
        certify(part, guess, rough.error.unwrap_or_default(), control)
    };
    let exact = match within_limits(by_parts(game, true, &solve_part, control))? {
        Some((Numbers::Exact(profile), _)) => {
            within_limits(Solution::exact(game, profile, method, control))?
        }
        _ => None,
    };
    Ok(exact
        .map(|exact| Solution {
            iterations: rough.iterations,
            ..exact
        })
        .unwrap_or(rough))
}

/// Exact optimal strategies, from a guess at the first player's values that is within `error` of them.
fn certify(
    part: &Stages,
    mut guess: Vec<Rational>,
    mut error: f64,
    control: &Control,
) -> Result<Found> {
    let is_small = part.cells(part.count() - 1).end <= FEW_CELLS;
    'guesses: for _ in 0..GUESSES {
        guess = guess
            .iter()
            .map(|value| simplest_near(value, error))
            .collect();
        let first = |cell: usize| part.worth(cell, 0, |at| guess[at / 2].clone());
        let mut profile = Vec::with_capacity(part.move_count());
        for (stage, value) in guess.iter().enumerate() {
            let worth = |cell: usize, player: usize| {
                if player == 0 {
                    first(cell)
                } else {
                    -first(cell)
                }
            };
            profile
                .extend(stage_equilibrium(part, stage, worth, control)?.expect("two players move"));
            let played = part.played(stage, &profile, None);
            let is_borne_out = || {
                played
                    .iter()
                    .map(|(cell, share)| share * first(*cell))
                    .sum::<Rational>()
                    == *value
            };
            if !is_small && played.len() > 1 && !is_borne_out() {
                break 'guesses;
            }
        }
        let values = part.exact_values(&profile, control)?;
        if deviations(part, &profile, &values, control)?.is_empty() {
            return Ok(Some((Numbers::Exact(profile), Method::Pollatschek)));
        }
        // A Newton step about doubles the digits that are right.
        guess = values.into_iter().step_by(2).collect();
        let size = guess
            .iter()
            .map(|value| value.abs().to_f64())
            .fold(f64::MIN_POSITIVE, f64::max);
        error *= (error / size).powf(0.7).min(1.0);
    }
    Ok(single_controller::solve(part, control)?
        .map(|profile| (Numbers::Exact(profile), Method::SingleController)))
}
