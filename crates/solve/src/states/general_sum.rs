//! One Markov perfect equilibrium of any stochastic game, by the best method that its structure allows.

use super::backward::{Found, by_parts, stage_equilibrium};
use super::solution::{Method, Solution, simplest_near, within_limits};
use super::{logit, optimal_policy, single_controller, zero_sum};
use selten_game::states::{Numbers, Stages};
use selten_math::{Control, Error, Rational, Result};
use selten_verify::equilibrium::states::check_markov;

/// Rounds of best responses that are tried before the homotopy.
const BEST_RESPONSE_ROUNDS: usize = 60;
/// Probabilities from the homotopy are tried as the simplest rationals this near to them.
const GUESS_DISTANCES: [f64; 2] = [1e-10, 1e-5];
/// A guess with longer terms than this is a mere approximation.
const GUESS_BITS: usize = 14;

/// Without a method, the game's structure chooses one.
pub fn markov_equilibrium(
    game: &Stages,
    method: Option<Method>,
    control: &Control,
) -> Result<Solution> {
    let found = match (method, game.constant_sums()) {
        (Some(Method::Homotopy), _) => {
            by_parts(game, false, &|part, _| by_homotopy(part, control), control)?
        }
        _ if game.players() == 1 => return optimal_policy(game, method, control),
        (None, Some(sums)) => return zero_sum::solve(game, &sums, Method::Pollatschek, control),
        (Some(method @ (Method::Shapley | Method::Pollatschek)), Some(sums)) => {
            return zero_sum::solve(game, &sums, method, control);
        }
        (None, None) => match separable(game, control)? {
            None => by_parts(game, false, &|part, _| solve_part(part, control), control)?,
            found => found,
        },
        (Some(Method::Shapley | Method::Pollatschek), None) => {
            return Err(Error::Invalid(
                "this method is for two-player zero-sum games with one discount".into(),
            ));
        }
        _ => {
            return Err(Error::Invalid(
                "this method is for games of one player".into(),
            ));
        }
    };
    let (profile, method) = found.expect("the homotopy gives an answer or an error");
    Ok(Solution::new(check_markov(game, profile, control)?, method))
}

fn solve_part(part: &Stages, control: &Control) -> Result<Found> {
    if let movers @ ([] | [_]) = &part.movers()[..] {
        let player = movers.first().copied().unwrap_or(0);
        let idle = vec![Rational::ONE; part.move_count()];
        let process = part.against(player, &idle, control)?;
        let policy = optimal_policy(&process, None, control)?.into_profile();
        let mut profile = idle;
        for stage in 0..part.count() {
            part.moves(stage, player)
                .zip(process.moves(stage, 0))
                .for_each(|(at, own)| profile[at] = policy.rational_at(own));
        }
        return Ok(Some((Numbers::Exact(profile), Method::PolicyIteration)));
    }
    if let Some(profile) = within_limits(single_controller::solve(part, control))? {
        return Ok(Some((Numbers::Exact(profile), Method::SingleController)));
    }
    match best_responses(part, control)? {
        Some(profile) => Ok(Some((profile, Method::BestResponses))),
        None => by_homotopy(part, control),
    }
}

/// With separable payoffs and transitions that ignore the state, one table's equilibrium serves in every state: that
/// in which actions also pay the next state's part (Parthasarathy, Tijs and Vrieze, 1984).
fn separable(game: &Stages, control: &Control) -> Result<Found> {
    let going_on = |cell: usize| {
        game.successors(cell)
            .iter()
            .map(|next| &next.1)
            .sum::<Rational>()
    };
    if !game.is_separable() || game.cells(0).any(|cell| going_on(cell) != going_on(0)) {
        return Ok(None);
    }
    let state_part = |at: usize| {
        game.payoffs(game.cells(at / game.players()).start)[at % game.players()].clone()
    };
    let mixes = stage_equilibrium(
        game,
        0,
        |cell, player| game.worth(cell, player, state_part),
        control,
    )?;
    let everywhere = |mixes: Vec<Rational>| {
        mixes
            .iter()
            .cycle()
            .take(game.move_count())
            .cloned()
            .collect()
    };
    Ok(mixes.map(|mixes| (Numbers::Exact(everywhere(mixes)), Method::Separable)))
}

/// Policy iteration for each player in turn, which often ends at a pure equilibrium and may instead go round.
fn best_responses(part: &Stages, control: &Control) -> Result<Option<Numbers>> {
    let mut cells = part.first_cells()[..part.count()].to_vec();
    let mut seen = Vec::new();
    let mut values = part.float_values(&part.pure_profile(&cells), control)?;
    while seen.len() < BEST_RESPONSE_ROUNDS && !seen.contains(&cells) {
        seen.push(cells.clone());
        for player in 0..part.players() {
            let rows = part.floats(player);
            let own = &values[player];
            let margin = 16.0 * rows.rounding(own);
            for (stage, cell) in cells.iter_mut().enumerate() {
                let better = |best: usize, next: usize| {
                    if rows.worth(next, own) > rows.worth(best, own) + margin {
                        next
                    } else {
                        best
                    }
                };
                *cell = part
                    .alternatives(stage, *cell as usize, player)
                    .fold(*cell as usize, better) as u32;
            }
            values = part.float_values(&part.pure_profile(&cells), control)?;
        }
    }
    if seen.last() != Some(&cells) {
        return Ok(None);
    }
    match Solution::exact(
        part,
        part.pure_profile(&cells),
        Method::BestResponses,
        control,
    ) {
        Err(Error::Limit(_)) => Ok(Some(Numbers::Approximate(part.pure_profile(&cells)))),
        exact => Ok(exact?.map(Solution::into_profile)),
    }
}

fn by_homotopy(part: &Stages, control: &Control) -> Result<Found> {
    let rough = Numbers::Approximate(logit::solve(part, control)?);
    if let Some(profile) = within_limits(single_controller::solve_near(part, &rough, control))? {
        return Ok(Some((Numbers::Exact(profile), Method::Homotopy)));
    }
    for distance in GUESS_DISTANCES {
        let guess: Vec<_> = (0..part.move_count())
            .map(|at| simplest_near(&rough.rational_at(at), distance))
            .collect();
        let adds_up = |stage: usize| {
            (0..part.players()).all(|own| {
                guess[part.moves(stage, own)]
                    .iter()
                    .sum::<Rational>()
                    .is_one()
            })
        };
        if guess.iter().all(|odds| odds.bits() <= GUESS_BITS)
            && (0..part.count()).all(adds_up)
            && let Some(exact) =
                within_limits(Solution::exact(part, guess, Method::Homotopy, control))?
        {
            return Ok(Some((exact.into_profile(), Method::Homotopy)));
        }
    }
    Ok(Some((rough, Method::Homotopy)))
}
