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
    let used = |stage: usize, player: usize| {
        game.moves(stage, player)
            .enumerate()
            .filter(|&(_, at)| guess[at] >= USED)
    };
    for player in 0..2 {
        let theirs: Vec<_> = (0..game.count())
            .flat_map(|stage| used(stage, 1 - player))
            .map(|(_, at)| at)
            .collect();
        let unknown = |at: usize| game.count() + theirs.partition_point(|&earlier| earlier < at);
        let mut matrix = Vec::new();
        let mut sides = Vec::new();
        let zeros = vec![Rational::ZERO; game.count() + theirs.len()];
        for stage in 0..game.count() {
            let mut whole = zeros.clone();
            used(stage, 1 - player).for_each(|(_, at)| whole[unknown(at)] = Rational::ONE);
            matrix.push(whole);
            sides.push(Rational::ONE);
            for (action, _) in used(stage, player) {
                let mut row = zeros.clone();
                let first = game.cells(stage).start + action * game.stride(stage, player);
                row[stage] = -Rational::ONE;
                game.weights(first, player)
                    .filter(|_| player == controller)
                    .for_each(|(next, weight)| row[next] += weight);
                for (reply, at) in used(stage, 1 - player) {
                    row[unknown(at)] = game.payoffs(first + reply * game.stride(stage, 1 - player))
                        [player]
                        .clone();
                }
                matrix.push(row);
                sides.push(Rational::ZERO);
            }
        }
        let Some(solution) = linear::solve(&matrix, &sides, control)? else {
            return Ok(None);
        };
        theirs
            .iter()
            .zip(&solution[game.count()..])
            .for_each(|(&at, odds)| profile[at] = odds.clone());
    }
    if profile.iter().any(Rational::is_negative) {
        return Ok(None);
    }
    let values = game.exact_values(&profile, control)?;
    Ok(deviations(game, &profile, &values, control)?
        .is_empty()
        .then_some(profile))
}

/// Nothing, if the game is not of this kind or is too large.
pub(super) fn solve(game: &Stages, control: &Control) -> Result<Option<Vec<Rational>>> {
    let moves = game.move_count();
    let size = game.move_count() + 2 * game.count();
    let Some(controller) = controller(game).filter(|_| size <= MAX_UNKNOWNS) else {
        return Ok(None);
    };
    // Every cell lowers this by at least 1, so charging for the fall changes no choice, and can make all costs positive.
    let height =
        |duration: f64| Rational::from_f64((2.0 * duration).ceil()).expect("durations are finite");
    let heights: Vec<_> = durations(game, controller, control)?
        .into_iter()
        .map(height)
        .collect();
    let cells = 0..game.cells(game.count() - 1).end;
    let toll = |player: usize| {
        cells
            .clone()
            .map(|cell| game.payoffs(cell)[player].abs())
            .max()
            .unwrap_or_default()
            .ceil()
            + Rational::ONE
    };
    let tolls = [toll(0), toll(1)];
    // Each row ends with its constant term.
    let mut rows = vec![vec![Rational::ZERO; size + 1]; size];
    for (stage, player) in (0..game.count()).flat_map(|stage| [(stage, 0), (stage, 1)]) {
        let own = game.moves(stage, player);
        let value = |stage: usize| moves + 2 * stage + player;
        for number in own.clone() {
            // A player's probabilities add up to 1, so a 1 for each of them is part of the cost.
            rows[number][own.clone()].fill(Rational::ONE);
            rows[number][value(stage)] = -Rational::ONE;
            rows[value(stage)][number] = Rational::ONE;
        }
        rows[value(stage)][size] = -Rational::ONE;
        for cell in game.cells(stage) {
            let row = &mut rows[own.start + game.action_at(stage, cell, player)];
            let reply = game.action_at(stage, cell, 1 - player);
            let mut fall = Rational::ONE;
            if player == controller {
                fall = &heights[stage]
                    - game
                        .weights(cell, player)
                        .map(|(next, weight)| weight * &heights[next])
                        .sum::<Rational>();
                game.weights(cell, player)
                    .filter(|_| reply == 0)
                    .for_each(|(next, weight)| row[value(next)] += weight);
            }
            row[game.moves(stage, 1 - player).start + reply] =
                &tolls[player] * fall - &game.payoffs(cell)[player] - Rational::ONE;
        }
    }
    let mut matrix = Vec::new();
    let mut constants = Vec::new();
    let mut covering = Vec::new();
    for Scaled {
        mut numerators,
        denominator,
    } in rows.iter().map(Scaled::new)
    {
        constants.extend(numerators.pop());
        matrix.push(numerators);
        covering.push(denominator);
    }
    let solution = lemke(&matrix, &constants, &covering, control)?;
    Ok(solution.map(|found| {
        found.z[..moves]
            .iter()
            .map(|z| Rational::new(z.clone(), found.denominator.clone()))
            .collect()
    }))
}
