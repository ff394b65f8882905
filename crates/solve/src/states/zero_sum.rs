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
    let mut estimate = match method {
        Method::Shapley => shapley::iterate(game, steps, control)?,
        _ => shapley::pollatschek(game, steps, control)?,
    };
    estimate
        .values
        .push(second_values(game, sums, &estimate.values[0]));
    let rough = estimate.bounded(game, steps, method)?;
    if game.count() > MAX_EXACT_STAGES {
        return Ok(rough);
    }

    // The rough answer guides an exact one, part by part.
    let parts = by_parts(
        game,
        true,
        &|part, members| solve_part(game, &rough, part, members, control),
        control,
    );
    if let Some((Numbers::Exact(profile), _)) = within_limits(parts)?
        && let Some(exact) = within_limits(Solution::exact(game, profile, method, control))?
    {
        return Ok(Solution {
            iterations: rough.iterations,
            ..exact
        });
    }
    Ok(rough)
}

/// What the first player's values leave of the sums, in the second player's unit.
fn second_values(game: &Stages, sums: &[Rational], first: &Values) -> Values {
    let unit = game.unit(1);
    let ratio = (game.unit(0) / unit).to_f64();
    let mut relative = Vec::with_capacity(sums.len());
    for (sum, own) in sums.iter().zip(&first.relative) {
        relative.push(((sum - &sums[0]) / unit).to_f64() - own * ratio);
    }
    Values {
        offset: (&sums[0] / unit).to_f64() - first.offset * ratio,
        relative,
    }
}

/// Exact optimal strategies of the part that these stages of a game make, from a rough solution of the whole.
fn solve_part(
    game: &Stages,
    rough: &Solution,
    part: &Stages,
    members: &[usize],
    control: &Control,
) -> Result<Found> {
    let mut mixes = Vec::new();
    let mut guess = Vec::new();
    for &stage in members {
        let moves = game.moves(stage, 0).start..game.moves(stage, 1).end;
        mixes.extend(moves.map(|at| rough.profile.at(at).to_f64()));
        guess.push(rough.values.rational_at(2 * stage));
    }
    match single_controller::solve_near(part, &Numbers::Approximate(mixes), control)? {
        Some(profile) => Ok(Some((Numbers::Exact(profile), Method::SingleController))),
        None => certify(part, guess, rough.error.unwrap_or_default(), control),
    }
}

/// Exact optimal strategies, from a guess at the first player's values that is within `error` of them.
fn certify(
    part: &Stages,
    mut guess: Vec<Rational>,
    mut error: f64,
    control: &Control,
) -> Result<Found> {
    for _ in 0..GUESSES {
        for value in &mut guess {
            *value = simplest_near(value, error);
        }
        let Some(profile) = optimal_by(part, &guess, control)? else {
            break;
        };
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

/// The strategies that are optimal in each stage's matrix game, if these are the first player's values.
///
/// Nothing if the part is large and a mixed stage is not worth its guess, since exact values would then be very long.
fn optimal_by(
    part: &Stages,
    guess: &[Rational],
    control: &Control,
) -> Result<Option<Vec<Rational>>> {
    let mut profile = Vec::with_capacity(part.move_count());
    for (stage, value) in guess.iter().enumerate() {
        let first = part.cells(stage).start;
        let cells = part.cells(stage);
        let worths: Vec<_> = cells
            .map(|cell| part.worth(cell, 0, |at| guess[at / 2].clone()))
            .collect();
        let mixes = stage_equilibrium(
            part,
            stage,
            |cell, player| match player {
                0 => worths[cell - first].clone(),
                _ => -&worths[cell - first],
            },
            control,
        )?;
        profile.extend(mixes.expect("two players move"));

        let played = part.played(stage, &profile, None);
        if part.cell_count() > FEW_CELLS && played.len() > 1 {
            let shares = played
                .iter()
                .map(|(cell, share)| share * &worths[cell - first]);
            if shares.sum::<Rational>() != *value {
                return Ok(None);
            }
        }
    }
    Ok(Some(profile))
}
