//! The continuous moves of one stage: the solver is chosen by who replies, and by the payoffs' shape.

use super::cells::Moves;
use super::quadratic::{self, Corners, Unknown};
use super::solver::{Outcome, Solver, action, substitute_all};
use selten_game::continuous::{PARAMETER, variable};
use selten_math::Result;
use selten_math::polynomial::Formula;

impl Solver<'_> {
    /// The outcomes in which these moves are best responses, the other moves of their stage being made.
    pub(super) fn move_at_once(&mut self, moves: Moves) -> Result<Vec<Outcome>> {
        let Moves {
            root,
            decisions,
            history,
        } = moves;
        let stage = self.game.stages[root].as_ref();
        let is_last = stage.is_some_and(|stage| stage.is_last);
        if is_last
            && let Some(payoffs) = self.game.expected(root, &|own| action(history, own))
            && let Some(corners) =
                self.concave_quadratic(moves, &substitute_all(&payoffs, history)?)?
        {
            return self.outcomes_at(moves, corners);
        }

        // Alone in the whole game, a mover gets every continuum of best actions listed.
        let is_whole_game = is_last && root == 0 && self.scope.values[PARAMETER].is_none();
        match decisions {
            [leader] if !is_whole_game => Ok(self.lead(root, *leader, history)?.outcomes),
            _ if !is_last => self.lead_together(moves),
            _ => {
                let outcomes = self.piecewise(moves)?;
                let has_continuum = outcomes.iter().any(|own| own.piece.is_some());
                self.may_mix |= decisions.len() > 1 || outcomes.len() > 1 || has_continuum;
                Ok(outcomes)
            }
        }
    }

    fn outcomes_at(&mut self, moves: Moves, corners: Corners) -> Result<Vec<Outcome>> {
        let mut outcomes = Vec::new();
        let components = corners.components();
        for (point, &piece) in corners.points.iter().zip(components.by_corner()) {
            for mut outcome in self.onward(moves.root, moves.root, &moves.at(point))? {
                outcome.piece = corners.is_continuum.then_some(piece);
                outcomes.push(outcome);
            }
        }
        Ok(outcomes)
    }

    /// For payoffs that are formulas in the moves.
    pub(super) fn unknowns(&mut self, moves: Moves, payoffs: &[Formula]) -> Result<Vec<Unknown>> {
        let mut unknowns = Vec::new();
        for &decision in moves.decisions {
            let payoff = &payoffs[self.game.decisions[decision].player];
            unknowns.push(Unknown {
                variable: variable(decision),
                ends: self.range(decision, moves.history)?,
                marginal: payoff.derivative(variable(decision)),
            });
        }
        Ok(unknowns)
    }

    /// The extreme equilibria of the moves, if their payoffs are quadratic and concave and the corners tell all.
    pub(super) fn concave_quadratic(
        &mut self,
        moves: Moves,
        payoffs: &[Formula],
    ) -> Result<Option<Corners>> {
        let unknowns = self.unknowns(moves, payoffs)?;
        if !quadratic::is_linear(&unknowns) {
            return Ok(None);
        }
        let mut may_mix = false;
        for Unknown {
            variable, marginal, ..
        } in &unknowns
        {
            let curvature = self.scope.sign(&marginal.derivative(*variable))?;
            if curvature.is_gt() {
                return Ok(None);
            }

            // A payoff that is linear in its own action may leave its player indifferent.
            may_mix |= curvature.is_eq() && (marginal.degree() > 0 || marginal.is_zero());
        }
        self.may_mix |= may_mix;
        quadratic::equilibria(&mut self.scope, &unknowns)
    }
}
