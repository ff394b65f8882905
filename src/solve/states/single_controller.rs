//! Two players, of whom only one steers the transitions.
//!
//! The other then does best to look only at the present payoff, and the first faces a decision process whose rewards
//! are linear in the other's mixes. Together that is one linear complementarity problem, so there is a rational
//! equilibrium (Parthasarathy and Raghavan, 1981). Written in positive costs its matrix is non-negative plus
//! skew-symmetric, which is what Lemke's algorithm needs to end at a solution.

use super::policy_iteration::durations;
use crate::game::states::Stages;
use crate::math::linear::Scaled;
use crate::math::pivot::lemke;
use crate::math::{Control, Rational, Result};

/// The most unknowns: one for each action, and two for each stage.
const MAX_UNKNOWNS: usize = 300;

/// Nothing, if the game is not of this kind or is too large.
pub(super) fn solve(game: &Stages, control: &Control) -> Result<Option<Vec<Rational>>> {
    let (moves, size) = (game.move_count(), game.move_count() + 2 * game.count());
    let Some(controller) = (game.players() == 2 && size <= MAX_UNKNOWNS).then(|| game.controller()).flatten() else {
        return Ok(None);
    };
    // Every cell lowers this by at least 1, so charging for the fall changes no choice, and can make all costs positive.
    let height = |duration: f64| Rational::from_f64((2.0 * duration).ceil()).expect("durations are finite");
    let heights: Vec<_> = durations(game, controller, control)?.into_iter().map(height).collect();
    let cells = 0..game.cells(game.count() - 1).end;
    let toll = |player: usize| {
        cells.clone().map(|cell| game.payoffs(cell)[player].abs()).max().unwrap_or_default().ceil() + Rational::ONE
    };
    let tolls = [toll(0), toll(1)];
    // Each row ends with its constant term.
    let mut rows = vec![vec![Rational::ZERO; size + 1]; size];
    for (stage, player) in (0..game.count()).flat_map(|stage| [(stage, 0), (stage, 1)]) {
        let (own, value) = (game.moves(stage, player), |stage: usize| moves + 2 * stage + player);
        for number in own.clone() {
            // A player's probabilities add up to 1, so a 1 for each of them is part of the cost.
            rows[number][own.clone()].fill(Rational::ONE);
            (rows[number][value(stage)], rows[value(stage)][number]) = (-Rational::ONE, Rational::ONE);
        }
        rows[value(stage)][size] = -Rational::ONE;
        for cell in game.cells(stage) {
            let (row, reply) =
                (&mut rows[own.start + game.action_at(stage, cell, player)], game.action_at(stage, cell, 1 - player));
            let mut fall = Rational::ONE;
            if player == controller {
                fall = &heights[stage]
                    - game.weights(cell, player).map(|(next, weight)| weight * &heights[next]).sum::<Rational>();
                game.weights(cell, player).filter(|_| reply == 0).for_each(|(next, weight)| row[value(next)] += weight);
            }
            row[game.moves(stage, 1 - player).start + reply] =
                &tolls[player] * fall - &game.payoffs(cell)[player] - Rational::ONE;
        }
    }
    let (mut matrix, mut constants, mut covering) = (Vec::new(), Vec::new(), Vec::new());
    for Scaled { mut numerators, denominator } in rows.iter().map(Scaled::new) {
        constants.extend(numerators.pop());
        matrix.push(numerators);
        covering.push(denominator);
    }
    let solution = lemke(&matrix, &constants, &covering, control)?;
    Ok(solution
        .map(|found| found.z[..moves].iter().map(|z| Rational::new(z.clone(), found.denominator.clone())).collect()))
}
