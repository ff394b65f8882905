//! Whether a mover gains by leaving a profile whose actions are formulas.

use std::cmp::Ordering;

use super::cells::Moves;
use super::joint::unless_too_hard;
use super::piecewise::Point;
use super::scope::too_curved;
use super::solver::{History, Solver, action, extended, substitute, substitute_all};
use crate::set::Reason;
use selten_game::continuous::variable;
use selten_math::Result;
use selten_math::polynomial::Formula;
use selten_verify::continuous::nearby;

/// A gain below this share of the payoff is put down to rounding.
const ROUNDING: f64 = 1e-9;
/// The most comparisons that the joint deviations from one irrational profile may take.
const MAX_COMPARISONS: usize = 5_000;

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

    /// Whether the moves are best responses to each other.
    pub(super) fn is_equilibrium(&mut self, moves: Moves, values: &[Formula]) -> Result<bool> {
        let stage = self.game.stages[moves.root].as_ref();
        if stage.is_some_and(|stage| !stage.is_last) {
            return Ok(!self.proved(moves, values)?.is_empty());
        }
        let history = moves.at(values);
        let Some(payoffs) = self.payoffs_at(moves.root, &history)? else {
            return Ok(false);
        };
        let game = self.game;
        let payoff = |decision: usize| &payoffs[game.decisions[decision].player];

        // Most profiles fail against a small step, which has much simpler guards than the best deviation has.
        for (&decision, value) in moves.decisions.iter().zip(values) {
            let (gains, reliance) = self.apart(|solver| {
                solver.gains_nearby(moves.root, decision, value, &history, payoff(decision))
            });
            if reliance.is_exact() && unless_too_hard(gains)? == Some(true) {
                self.scope.rely_on(reliance);
                return Ok(false);
            }
        }

        // A refutation relies on one mover alone, and an exact one is preferred.
        let mut confirmations = Vec::new();
        let mut refutation = None;
        let mut obstacle = None;
        for group in game.joint_groups(moves.decisions) {
            let (gains, reliance) =
                self.apart(
                    |solver| match solver.supremum(moves.root, &group, &history)? {
                        Some(most) => Ok(solver.scope.compare(&most, payoff(group[0]))?.is_gt()),
                        None => Ok(true),
                    },
                );
            match gains {
                Ok(false) => confirmations.push(reliance),
                Ok(true) => {
                    if refutation.insert(reliance).is_exact() {
                        break;
                    }
                }
                Err(error) if error == too_curved() => obstacle = Some(error),
                Err(error) => return Err(error),
            }
        }
        if let Some(reliance) = refutation {
            self.scope.rely_on(reliance);
            return Ok(false);
        }
        for reliance in confirmations {
            self.scope.rely_on(reliance);
        }
        obstacle.map_or(Ok(true), Err)
    }

    /// The same up to rounding, in a stage that nobody replies to, for rational values that stand for others.
    pub(super) fn is_nearly_equilibrium(
        &mut self,
        moves: Moves,
        values: &[Formula],
    ) -> Result<bool> {
        let history = moves.at(values);
        let Some(payoffs) = self.payoffs_at(moves.root, &history)? else {
            return Ok(false);
        };
        for group in self.game.joint_groups(moves.decisions) {
            let payoff = &payoffs[self.game.decisions[group[0]].player];
            let Some(most) = self.supremum(moves.root, &group, &history)? else {
                return Ok(false);
            };
            let payoff = self.scope.real(payoff)?.to_f64();
            if self.scope.real(&most)?.to_f64() - payoff > ROUNDING * (1.0 + payoff.abs()) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The least upper bound of what some joint moves that nobody replies to can pay, if there is one.
    fn supremum(
        &mut self,
        root: usize,
        decisions: &[usize],
        history: &History,
    ) -> Result<Option<Formula>> {
        let moves = Moves {
            root,
            decisions,
            history,
        };
        let level = self.security_level(moves)?.pop();
        Ok(level.and_then(|mut level| level.payoffs.pop()))
    }

    /// Keeps the points from which nobody gains by changing several moves together. No one move gains at any of them.
    pub(super) fn keep_jointly_best(
        &mut self,
        moves: Moves,
        points: &mut Vec<Point>,
    ) -> Result<()> {
        if self.game.joint_groups(moves.decisions).len() == moves.decisions.len() {
            return Ok(());
        }
        for (values, payoffs) in std::mem::take(points) {
            let verdict = self.within(MAX_COMPARISONS, |solver| {
                solver.is_equilibrium(moves, &values)
            });
            let is_kept = match unless_too_hard(verdict)? {
                Some(verdict) => verdict,
                None => {
                    self.doubt = Some(Reason::ComparedInFloats);
                    let near = self.scope.reals(&values)?;
                    let near = Vec::from_iter(near.iter().map(|own| Formula::from(nearby(own))));
                    self.is_nearly_equilibrium(moves, &near)?
                }
            };
            points.extend(is_kept.then_some((values, payoffs)));
        }
        Ok(())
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
