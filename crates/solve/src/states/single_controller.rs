//! Two players, of whom only one steers the transitions.
//!
//! The other then does best to look only at the present payoff, and the first faces a decision process whose rewards
//! are linear in the other's mixes. Together that is one linear complementarity problem, so there is a rational
//! equilibrium (Parthasarathy and Raghavan, 1981). Written in positive costs its matrix is non-negative plus
//! skew-symmetric, which is what Lemke's algorithm needs to end at a solution.

use super::policy_iteration::durations;
use selten_game::states::{Numbers, Stages};
use selten_math::linear::{self, Scaled};
use selten_math::pivot::lemke;
use selten_math::{Control, Rational, Result};
use selten_verify::states::deviations;

/// The most unknowns, one for each action and two for each stage, for Lemke's algorithm from scratch.
const MAX_UNKNOWNS: usize = 120;
/// The most stages for which the equations of a guess are solved.
const MAX_STAGES: usize = 100;
/// A guess uses the actions that have at least this probability.
const USED: f64 = 1e-9;

fn controller(game: &Stages) -> Option<usize> {
    (game.players() == 2).then(|| game.controller()).flatten()
}

/// The exact equilibrium that uses the same actions as one in floats, if the game is of this kind and there is one.
///
/// Each player's indifference is linear in that player's values and the other's probabilities.
pub(super) fn solve_near(
    game: &Stages,
    guess: &Numbers,
    control: &Control,
) -> Result<Option<Vec<Rational>>> {
    let Some(controller) = controller(game).filter(|_| game.count() <= MAX_STAGES) else {
        return Ok(None);
    };
    let guess = guess.to_floats();
    let mut profile = vec![Rational::ZERO; game.move_count()];
    for player in 0..2 {
        let Some(theirs) = indifference(game, &guess, player, player == controller, control)?
        else {
            return Ok(None);
        };
        for (at, odds) in theirs {
            profile[at] = odds;
        }
    }
    if profile.iter().any(Rational::is_negative) {
        return Ok(None);
    }
    let values = game.exact_values(&profile, control)?;
    Ok(deviations(game, &profile, &values, control)?
        .is_empty()
        .then_some(profile))
}

/// The actions that a guess uses at a stage, each with its place in the profile.
fn used(
    game: &Stages,
    guess: &[f64],
    stage: usize,
    player: usize,
) -> impl Iterator<Item = (usize, usize)> {
    game.moves(stage, player)
        .enumerate()
        .filter(|&(_, at)| guess[at] >= USED)
}

/// The other's probabilities, with their places, that leave a player indifferent between the actions that a guess uses.
fn indifference(
    game: &Stages,
    guess: &[f64],
    player: usize,
    is_controller: bool,
    control: &Control,
) -> Result<Option<Vec<(usize, Rational)>>> {
    // The unknowns are the player's values, and then those probabilities.
    let other = 1 - player;
    let mut places = Vec::new();
    let mut first_unknowns = Vec::new();
    for stage in 0..game.count() {
        first_unknowns.push(game.count() + places.len());
        places.extend(used(game, guess, stage, other).map(|(_, at)| at));
    }
    let zeros = vec![Rational::ZERO; game.count() + places.len()];

    let mut matrix = Vec::new();
    let mut sides = Vec::new();
    for (stage, &first_unknown) in first_unknowns.iter().enumerate() {
        // The probabilities add up to 1.
        let replies: Vec<_> = used(game, guess, stage, other)
            .map(|(reply, _)| reply)
            .collect();
        let mut whole = zeros.clone();
        whole[first_unknown..][..replies.len()].fill(Rational::ONE);
        matrix.push(whole);
        sides.push(Rational::ONE);

        // Each action is worth the value. What comes later matters only to the player who steers it.
        for (action, _) in used(game, guess, stage, player) {
            let mut row = zeros.clone();
            let first = game.cells(stage).start + action * game.stride(stage, player);
            row[stage] = -Rational::ONE;
            if is_controller {
                for (next, weight) in game.weights(first, player) {
                    row[next] += weight;
                }
            }
            for (entry, reply) in row[first_unknown..].iter_mut().zip(&replies) {
                let cell = first + reply * game.stride(stage, other);
                *entry = game.payoffs(cell)[player].clone();
            }
            matrix.push(row);
            sides.push(Rational::ZERO);
        }
    }
    let solution = linear::solve(&matrix, &sides, control)?;
    Ok(solution.map(|mut all| {
        places
            .into_iter()
            .zip(all.split_off(game.count()))
            .collect()
    }))
}

/// Nothing, if the game is not of this kind or is too large.
pub(super) fn solve(game: &Stages, control: &Control) -> Result<Option<Vec<Rational>>> {
    let size = game.move_count() + 2 * game.count();
    let Some(controller) = controller(game).filter(|_| size <= MAX_UNKNOWNS) else {
        return Ok(None);
    };

    // Each row is made whole, and its covering entry grows with it.
    let mut matrix = Vec::new();
    let mut constants = Vec::new();
    let mut covering = Vec::new();
    for row in complementarity_problem(game, controller, control)? {
        let mut whole = Scaled::new(&row);
        constants.extend(whole.numerators.pop());
        matrix.push(whole.numerators);
        covering.push(whole.denominator);
    }
    let Some(found) = lemke(&matrix, &constants, &covering, control)? else {
        return Ok(None);
    };
    let weights = found.z[..game.move_count()].iter();
    Ok(Some(
        weights
            .map(|z| Rational::new(z.clone(), found.denominator.clone()))
            .collect(),
    ))
}

/// A row for each probability and then for each value, which ends with its constant term.
fn complementarity_problem(
    game: &Stages,
    controller: usize,
    control: &Control,
) -> Result<Vec<Vec<Rational>>> {
    // Every cell lowers this by at least 1, so charging for the fall changes no choice, and can make all costs positive.
    let mut heights = Vec::new();
    for duration in durations(game, controller, control)? {
        heights.push(Rational::from_f64((2.0 * duration).ceil()).expect("durations are finite"));
    }
    let tolls = [0, 1].map(|player| {
        let sizes = (0..game.cell_count()).map(|cell| game.payoffs(cell)[player].abs());
        sizes.max().unwrap_or_default().ceil() + Rational::ONE
    });

    let moves = game.move_count();
    let size = moves + 2 * game.count();
    let mut rows = vec![vec![Rational::ZERO; size + 1]; size];
    for (stage, player) in game.agents() {
        // A player's probabilities add up to 1, so a 1 for each of them is part of the cost.
        let own = game.moves(stage, player);
        let value = moves + 2 * stage + player;
        for number in own.clone() {
            rows[number][own.clone()].fill(Rational::ONE);
            rows[number][value] = -Rational::ONE;
            rows[value][number] = Rational::ONE;
        }
        rows[value][size] = -Rational::ONE;

        // The rest of an action's cost depends on the other's mix, and for the controller on later values.
        for cell in game.cells(stage) {
            let row = &mut rows[own.start + game.action_at(stage, cell, player)];
            let reply = game.action_at(stage, cell, 1 - player);
            let mut fall = Rational::ONE;
            if player == controller {
                let later = game
                    .weights(cell, player)
                    .map(|(next, weight)| weight * &heights[next]);
                fall = &heights[stage] - later.sum::<Rational>();
            }
            if player == controller && reply == 0 {
                for (next, weight) in game.weights(cell, player) {
                    row[moves + 2 * next + player] += weight;
                }
            }
            let cost = &tolls[player] * fall - &game.payoffs(cell)[player];
            row[game.moves(stage, 1 - player).start + reply] = cost - Rational::ONE;
        }
    }
    Ok(rows)
}
