//! Whether a mover gains by leaving a profile whose actions are formulas.

use std::cmp::Ordering;

use super::cells::Moves;
use super::solver::{History, Solver, action, extended, substitute, substitute_all};
use selten_game::continuous::variable;
use selten_math::Result;
use selten_math::polynomial::Formula;

/// A gain below this share of the payoff is put down to rounding.
const ROUNDING: f64 = 1e-9;

impl Solver<'_> {
    /// By player, in a stage that nobody replies to. Nothing if they are undefined.
    pub(super) fn payoffs_at(
        &mut self,
        root: usize,
        history: &History,
    ) -> Result<Option<Vec<Formula>>> {
        let game = self.game;
        let leaves = game.leaves(root, &|own| action(history, own), &mut |test| {
            self.scope.sign(&substitute(&test.clone().into(), history)?)
        })?;
        leaves
            .map(|leaves| substitute_all(&game.payoffs(&leaves), history))
            .transpose()
    }

    /// Whether the moves are best responses to each other, in a stage that nobody replies to.
    pub(super) fn is_equilibrium(&mut self, moves: Moves, values: &[Formula]) -> Result<bool> {
        let history = moves.at(values);
        let Some(payoffs) = self.payoffs_at(moves.root, &history)? else {
            return Ok(false);
        };
        let game = self.game;
        let payoff = |decision: usize| &payoffs[game.decisions[decision].player];

        // Most profiles fail against a small step, which has much simpler guards than the best deviation has.
        for (&decision, value) in moves.decisions.iter().zip(values) {
            if self.gains_nearby(moves.root, decision, value, &history, payoff(decision))? {
                return Ok(false);
            }
        }
        for &decision in moves.decisions {
            match self.supremum(moves.root, decision, &history)? {
                Some(most) if self.scope.compare(&most, payoff(decision))?.is_le() => {}
                _ => return Ok(false),
            }
        }
        Ok(true)
    }

    /// The same up to rounding, for rational values that stand for others.
    pub(super) fn is_nearly_equilibrium(
        &mut self,
        moves: Moves,
        values: &[Formula],
    ) -> Result<bool> {
        let history = moves.at(values);
        let Some(payoffs) = self.payoffs_at(moves.root, &history)? else {
            return Ok(false);
        };
        for &decision in moves.decisions {
            let payoff = &payoffs[self.game.decisions[decision].player];
            let Some(most) = self.supremum(moves.root, decision, &history)? else {
                return Ok(false);
            };
            let payoff = self.scope.real(payoff)?.to_f64();
            if self.scope.real(&most)?.to_f64() - payoff > ROUNDING * (1.0 + payoff.abs()) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Whether every small enough step from `value` to one side pays more than `payoff`.
    fn gains_nearby(
        &mut self,
        root: usize,
        decision: usize,
        value: &Formula,
        history: &History,
        payoff: &Formula,
    ) -> Result<bool> {
        let game = self.game;
        let own = variable(decision);
        let ends = self.range(decision, history)?;
        let open = extended(history, &[decision], &[Formula::variable(own)]);
        let room = [
            (Ordering::Less, self.scope.compare(&ends.low, value)?),
            (Ordering::Greater, self.scope.compare_to_top(value, &ends)?),
        ];
        for (side, _) in room.into_iter().filter(|(_, room)| room.is_lt()) {
            let leaves = game.leaves(root, &|other| action(history, other), &mut |test| {
                self.sign_beside(&substitute(&test.clone().into(), &open)?, own, value, side)
            })?;
            let Some(leaves) = leaves else { continue };
            let there = substitute(
                &game.payoff(&leaves, game.decisions[decision].player),
                &open,
            )?;
            if self
                .sign_beside(&(there - payoff), own, value, side)?
                .is_gt()
            {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
