//! The continuous moves of one stage: the solver is chosen by who replies, and by the payoffs' shape.

use super::cells::Moves;
use super::joint::unless_too_hard;
use super::maximum::Ties;
use super::quadratic::{self, Corners, Unknown};
use super::solver::{Outcome, Solver, Sought, action, substitute_all};
use selten_game::continuous::{PARAMETER, variable};
use selten_math::polynomial::Formula;
use selten_math::{Rational, Result};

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
        let is_whole_game = is_last && root == 0 && self.scope.values[PARAMETER].is_none();
        if is_last
            && let Some(payoffs) = self.game.expected(root, &|own| action(history, own))
            && let Some(corners) =
                self.corners_that_suffice(moves, &substitute_all(&payoffs, history)?)?
        {
            return self.outcomes_at(moves, corners);
        }

        let is_lone = self.game.joint_groups(decisions).len() == 1;
        if is_lone && !is_whole_game {
            return Ok(self.lead(moves)?.outcomes);
        }
        if !is_last {
            return self.lead_together(moves);
        }

        // Alone in the whole game, a mover gets every continuum of best actions listed, which the programs cannot do.
        if is_lone
            && let Some(solved) = self.by_programs(moves, Ties::All)?
            && solved.is_proved
            && solved.doubt.is_none()
        {
            return Ok(self.accept(moves, solved).outcomes);
        }
        let outcomes = match self.on_diagonal(moves)? {
            Some(outcomes) => outcomes,
            None => self.piecewise(moves)?,
        };
        let has_continuum = outcomes.iter().any(|own| own.piece.is_some());
        self.may_mix |= !is_lone || outcomes.len() > 1 || has_continuum;
        Ok(outcomes)
    }

    /// Those of concave quadratic payoffs, unless they span a continuum whose inside is sought.
    fn corners_that_suffice(
        &mut self,
        moves: Moves,
        payoffs: &[Formula],
    ) -> Result<Option<Corners>> {
        let corners = self.concave_quadratic(moves, payoffs);
        if self.favoured.is_none() && (moves.root > 0 || self.sought == Sought::Corners) {
            return corners;
        }
        Ok(unless_too_hard(corners)?
            .flatten()
            .filter(|own| !own.is_continuum))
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
        for group in self.game.joint_groups(moves.decisions) {
            let own = unknowns
                .iter()
                .zip(moves.decisions)
                .filter(|own| group.contains(own.1));
            let own = Vec::from_iter(own.map(|own| own.0));
            let Some(flat) = self.flat_moves(&own)? else {
                return Ok(None);
            };

            // A payoff that is linear in some direction may leave its player indifferent.
            let pulls_always = |k: usize| {
                own[k]
                    .marginal
                    .as_constant()
                    .is_some_and(|pull| !pull.is_zero())
            };
            may_mix |= !flat.into_iter().all(pulls_always);
        }
        self.may_mix |= may_mix;
        quadratic::equilibria(&mut self.scope, &unknowns)
    }

    /// The places of the zero pivots of the Hessian in some joint moves. Nothing unless the payoff is concave in them.
    fn flat_moves(&mut self, joint: &[&Unknown]) -> Result<Option<Vec<usize>>> {
        let row = |own: &&Unknown| {
            joint
                .iter()
                .map(|other| own.marginal.derivative(other.variable))
                .collect()
        };
        let mut hessian: Vec<Vec<Formula>> = joint.iter().map(row).collect();
        let mut flat = Vec::new();
        for step in 0..joint.len() {
            self.scope.control.check()?;
            let leading = std::mem::take(&mut hessian[step]);
            let curvature = self.scope.sign(&leading[step])?;
            if curvature.is_gt() {
                return Ok(None);
            }
            if curvature.is_eq() {
                let zeros = vec![Formula::from(Rational::ZERO); joint.len()];
                if !self.scope.are_equal(&leading[step..], &zeros)? {
                    return Ok(None);
                }
                flat.push(step);
                continue;
            }
            for (index, row) in hessian.iter_mut().enumerate().skip(step + 1) {
                let factor = leading[index].checked_div(&leading[step])?;
                for (entry, above) in row[index..].iter_mut().zip(&leading[index..]) {
                    *entry = &*entry - &factor * above;
                }
            }
        }
        Ok(Some(flat))
    }
}
