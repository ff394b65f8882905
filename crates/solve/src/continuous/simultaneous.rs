//! The continuous moves of one stage: concavity is checked, and the solver is chosen by the payoffs' shape.

use super::curved::{self, Sets};
use super::quadratic::{self, Corners, Unknown};
use super::scope::too_curved;
use super::solver::{History, Outcome, Solver, action, extended, substitute_all};
use crate::set::Reason;
use selten_game::continuous::variable;
use selten_math::polynomial::{Formula, Multivariate};
use selten_math::systems::is_ever_positive;
use selten_math::{Error, Rational, Result};

impl Solver<'_> {
    /// The outcomes in which these moves of the stage at `root` are best responses, its other moves being made.
    pub(super) fn move_at_once(
        &mut self,
        root: usize,
        decisions: &[usize],
        history: &History,
    ) -> Result<Vec<Outcome>> {
        let stage = self.game.stages[root].as_ref();
        if !stage.is_some_and(|stage| stage.is_last) {
            return match decisions {
                [leader] => Ok(self.lead(root, *leader, history)?.outcomes),
                _ => self.lead_together(root, decisions, history),
            };
        }

        // Nobody replies, so the payoffs are formulas in these moves.
        let payoffs = self
            .game
            .expected(root, &|decision| action(history, decision));
        let corners = self.corners(decisions, &substitute_all(&payoffs, history)?, history)?;
        let mut outcomes = Vec::new();
        let components = corners.components();
        for (point, piece) in corners
            .points
            .into_iter()
            .zip(components.by_corner().iter().copied())
        {
            for mut outcome in self.onward(root, root, &extended(history, decisions, &point))? {
                // Algebra gives the payoffs after the actions, since sums of different roots are not exact here.
                if point.len() > decisions.len() {
                    outcome.payoffs = point[decisions.len()..].to_vec();
                }
                outcome.piece = corners.is_continuum.then_some(piece);
                outcomes.push(outcome);
            }
        }
        Ok(outcomes)
    }

    /// The extreme equilibria of these moves, for payoffs that are formulas in them.
    pub(super) fn corners(
        &mut self,
        decisions: &[usize],
        payoffs: &[Formula],
        history: &History,
    ) -> Result<Corners> {
        let mut unknowns = Vec::new();
        for &decision in decisions {
            let [low, high] = self.range(decision, history)?;
            let payoff = &payoffs[self.game.decisions[decision].player];
            unknowns.push(Unknown {
                variable: variable(decision),
                low,
                high,
                marginal: payoff.derivative(variable(decision)),
            });
        }
        if !quadratic::is_linear(&unknowns) {
            return self.curved_corners(decisions, &unknowns, payoffs);
        }

        for (&decision, unknown) in decisions.iter().zip(&unknowns) {
            let marginal = &unknown.marginal;
            let curvature = self.scope.sign(&marginal.derivative(unknown.variable))?;
            if curvature.is_gt() {
                return Err(self.not_concave(decision));
            }
            // A payoff that is linear in its own action may leave its player indifferent.
            self.may_mix |= curvature.is_eq() && (marginal.degree() > 0 || marginal.is_zero());
        }
        quadratic::equilibria(&mut self.scope, &unknowns)
    }

    /// Each corner is the actions and then the payoffs.
    fn curved_corners(
        &mut self,
        decisions: &[usize],
        unknowns: &[Unknown],
        payoffs: &[Formula],
    ) -> Result<Corners> {
        let control = self.scope.control;
        let cube = UnitCube::new(unknowns)?;
        let mut marginals = Vec::new();
        for unknown in unknowns {
            marginals.push(cube.polynomial(&unknown.marginal)?);
        }
        let mut outputs = cube.actions.clone();
        for payoff in payoffs {
            outputs.push(cube.polynomial(payoff)?);
        }

        // The first-order conditions are enough only for concave payoffs.
        for (k, marginal) in marginals.iter().enumerate() {
            let curvature = marginal.derivative(k);
            match is_ever_positive(
                &curvature,
                &|_| (Rational::ZERO, Some(Rational::ONE)),
                control,
            )? {
                Some(true) => return Err(self.not_concave(decisions[k])),
                Some(false) => {}
                None => self.doubt = Some(Reason::ConcavityUnproved),
            }
        }
        self.may_mix = true;

        let found = if let Some(found) = curved::exactly(&marginals, &outputs, control)? {
            self.doubt = self.doubt.take().or(found.doubt.clone());
            found
        } else {
            let points =
                curved::numerically(unknowns.len(), &|x| values_at(&marginals, x), control)?;
            let found = Sets::approximate(points.iter().map(|x| values_at(&outputs, x)).collect());
            self.doubt = found.doubt.clone();
            found
        };
        self.has_continuum |= found.is_curved;
        Corners::of_sets(&mut self.scope, found.sets)
    }

    fn not_concave(&self, decision: usize) -> Error {
        let own = &self.game.decisions[decision];
        Error::Invalid(format!(
            "{}'s payoff is not concave in {}",
            self.game.players[own.player], own.name
        ))
    }
}

/// The change of variables in which the k-th action's interval becomes that of the variable k, from 0 to 1.
struct UnitCube {
    /// The variables that the actions have in the game.
    variables: Vec<usize>,
    /// Each action, in its new variable.
    actions: Vec<Multivariate>,
}

impl UnitCube {
    fn new(unknowns: &[Unknown]) -> Result<UnitCube> {
        let mut actions = Vec::new();
        for (k, unknown) in unknowns.iter().enumerate() {
            let low = unknown.low.as_constant().ok_or_else(too_curved)?;
            let high = unknown.high.as_constant().ok_or_else(too_curved)?;
            actions
                .push(Multivariate::variable(k).scaled(&(high - &low)) + Multivariate::from(low));
        }
        let variables = unknowns.iter().map(|unknown| unknown.variable).collect();
        Ok(UnitCube { variables, actions })
    }

    /// It is an error unless the formula is a polynomial in the actions alone.
    fn polynomial(&self, formula: &Formula) -> Result<Multivariate> {
        let polynomial = formula.as_multivariate().ok_or_else(too_curved)?;
        if !polynomial
            .variables()
            .iter()
            .all(|k| self.variables.contains(k))
        {
            return Err(too_curved());
        }
        let mut result = polynomial.renamed(&|old| {
            let place = self.variables.iter().position(|&own| own == old);
            place.unwrap_or(old)
        });
        for (k, action) in self.actions.iter().enumerate() {
            result = result.substitute(k, action);
        }
        Ok(result)
    }
}

fn values_at(polynomials: &[Multivariate], point: &[f64]) -> Vec<f64> {
    polynomials.iter().map(|own| own.at_f64(point)).collect()
}
