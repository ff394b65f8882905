//! One Markov perfect equilibrium of any stochastic game, by the best method that its structure allows.

use super::backward::{Found, by_parts, stage_equilibrium};
use super::solution::{Method, Solution, simplest_near, within_limits};
use super::{logit, optimal_policy, single_controller, zero_sum};
use selten_game::states::{Numbers, Stages};
use selten_math::markov::Values;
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
        (Some(Method::Homotopy), _) => by_parts(
            game,
            false,
            &|part, _| by_homotopy(part, None, control),
            control,
        )?,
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
    // With at most one player who chooses, the part is a decision process.
    if let movers @ ([] | [_]) = &part.movers()[..] {
        let player = movers.first().copied().unwrap_or(0);
        let idle = vec![Rational::ONE; part.move_count()];
        let process = part.against(player, &idle, control)?;
        let policy = optimal_policy(&process, None, control)?.into_profile();
        let mut profile = idle;
        for stage in 0..part.count() {
            for (at, own) in part.moves(stage, player).zip(process.moves(stage, 0)) {
                profile[at] = policy.rational_at(own);
            }
        }
        return Ok(Some((Numbers::Exact(profile), Method::PolicyIteration)));
    }
    if let Some(profile) = within_limits(single_controller::solve(part, control))? {
        return Ok(Some((Numbers::Exact(profile), Method::SingleController)));
    }
    match best_responses(part, control)? {
        Some(profile) => Ok(Some((profile, Method::BestResponses))),
        None => by_homotopy(part, None, control),
    }
}

/// With separable payoffs and transitions that ignore the state, one table's equilibrium serves in every state: that
/// in which actions also pay the next state's part (Parthasarathy, Tijs and Vrieze, 1984).
fn separable(game: &Stages, control: &Control) -> Result<Found> {
    if !game.is_separable()
        || game
            .cells(0)
            .any(|cell| game.survival(cell) != game.survival(0))
    {
        return Ok(None);
    }

    // A state's part is taken to be what its first cell pays.
    let mut parts = Vec::new();
    for stage in 0..game.count() {
        parts.extend(game.payoffs(game.cells(stage).start));
    }
    let Some(mixes) = stage_equilibrium(
        game,
        0,
        |cell, player| game.worth(cell, player, |at| parts[at].clone()),
        control,
    )?
    else {
        return Ok(None);
    };
    let profile = mixes.into_iter().cycle().take(game.move_count()).collect();
    Ok(Some((Numbers::Exact(profile), Method::Separable)))
}

/// Policy iteration for each player in turn, which often ends at a pure equilibrium and may instead go round.
pub(super) fn best_responses(part: &Stages, control: &Control) -> Result<Option<Numbers>> {
    let mut cells = part.first_cells()[..part.count()].to_vec();
    let mut seen = Vec::new();
    let mut values = part.float_values(&part.pure_profile(&cells), control)?;
    while seen.len() < BEST_RESPONSE_ROUNDS && !seen.contains(&cells) {
        seen.push(cells.clone());
        for player in 0..part.players() {
            improve(part, player, &values[player], &mut cells);
            values = part.float_values(&part.pure_profile(&cells), control)?;
        }
    }

    // Only a round that changed nothing shows an equilibrium.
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

/// Switches a player's action wherever another is better by more than rounding.
fn improve(part: &Stages, player: usize, values: &Values, cells: &mut [u32]) {
    let rows = part.floats(player);
    let margin = 16.0 * rows.rounding(values);
    for (stage, cell) in cells.iter_mut().enumerate() {
        for next in part.alternatives(stage, *cell as usize, player) {
            if rows.worth(next, values) > rows.worth(*cell as usize, values) + margin {
                *cell = next as u32;
            }
        }
    }
}

/// With `classes`, the agents of each play alike.
pub(super) fn by_homotopy(
    part: &Stages,
    classes: Option<&[usize]>,
    control: &Control,
) -> Result<Found> {
    let rough = Numbers::Approximate(logit::solve(part, classes, control)?);
    if let Some(profile) = within_limits(single_controller::solve_near(part, &rough, control))?
        && classes.is_none_or(|classes| super::symmetric::is_alike(part, classes, &profile))
    {
        return Ok(Some((Numbers::Exact(profile), Method::Homotopy)));
    }

    // The probabilities may be simple fractions.
    for distance in GUESS_DISTANCES {
        let guess: Vec<_> = (0..part.move_count())
            .map(|at| simplest_near(&rough.rational_at(at), distance))
            .collect();
        let mut totals = part
            .agents()
            .map(|(stage, player)| guess[part.moves(stage, player)].iter().sum::<Rational>());
        if guess.iter().all(|odds| odds.bits() <= GUESS_BITS)
            && totals.all(|total| total.is_one())
            && let Some(exact) =
                within_limits(Solution::exact(part, guess, Method::Homotopy, control))?
        {
            return Ok(Some((exact.into_profile(), Method::Homotopy)));
        }
    }
    Ok(Some((rough, Method::Homotopy)))
}
