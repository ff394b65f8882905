//! The continuous moves of one stage: concavity is checked, and the solver is chosen by the payoffs' shape.

use indexmap::IndexSet;
use itertools::Itertools;

use super::curved;
use super::induction::{Bound, Outcome, Solver, action};
use super::quadratic::{self, Agent, Corners};
use super::scope::too_curved;
use selten_game::continuous::variable;
use selten_math::polynomial::{Formula, Multivariate};
use selten_math::systems::is_ever_positive;
use selten_math::{Error, Rational, Real, Result};

/// How many pieces of the later replies are tried from each start.
const MAX_PIECES_TRIED: usize = 6;
/// The most moves at once whose box has its corners tried.
const MAX_CORNER_MOVES: usize = 6;

impl Solver<'_> {
    pub(super) fn move_at_once(
        &mut self,
        root: usize,
        decisions: &[usize],
        bound: &Bound,
    ) -> Result<Vec<Outcome>> {
        if !self.game.stages[root]
            .as_ref()
            .is_some_and(|stage| stage.is_last)
        {
            return match decisions {
                [leader] => Ok(self.lead(root, *leader, bound)?.0),
                _ => self.lead_together(root, decisions, bound),
            };
        }
        let payoffs = self
            .game
            .expected(root, &|decision| action(bound, decision));
        let payoffs = payoffs
            .iter()
            .map(|payoff| self.bind(payoff, bound))
            .collect::<Result<Vec<_>>>()?;
        let corners = self.corners(decisions, &payoffs, bound)?;
        let mut outcomes = Vec::new();
        for (point, piece) in corners.points.into_iter().zip(corners.pieces) {
            for mut outcome in self.onward(root, root, &with(bound, decisions, &point))? {
                // Algebra gives the payoffs after the actions, since sums of different roots are not exact here.
                if point.len() > decisions.len() {
                    outcome.payoffs = point[decisions.len()..].to_vec();
                }
                outcomes.push(Outcome {
                    piece: corners.is_continuum.then_some(piece),
                    ..outcome
                });
            }
        }
        Ok(outcomes)
    }

    fn not_concave(&self, decision: usize) -> Error {
        let own = &self.game.decisions[decision];
        Error::Invalid(format!(
            "{}'s payoff is not concave in {}",
            self.game.players[own.player], own.name
        ))
    }

    fn corners(
        &mut self,
        decisions: &[usize],
        payoffs: &[Formula],
        bound: &Bound,
    ) -> Result<Corners> {
        let mut agents = Vec::new();
        for &decision in decisions {
            let [low, high] = self.range(decision, bound)?;
            let marginal =
                payoffs[self.game.decisions[decision].player].derivative(variable(decision));
            agents.push(Agent {
                variable: variable(decision),
                low,
                high,
                marginal,
            });
        }
        if !quadratic::is_linear(&agents) {
            return self.curved_corners(decisions, &agents, payoffs);
        }
        for (&decision, agent) in decisions.iter().zip(&agents) {
            let curvature = agent.marginal.derivative(agent.variable);
            match self.scope.sign(&curvature)? {
                sign if sign.is_gt() => return Err(self.not_concave(decision)),
                sign => {
                    self.may_mix |=
                        sign.is_eq() && (agent.marginal.degree() > 0 || agent.marginal.is_zero())
                }
            }
        }
        quadratic::equilibria(&mut self.scope, &agents)
    }

    fn curved_corners(
        &mut self,
        decisions: &[usize],
        agents: &[Agent],
        payoffs: &[Formula],
    ) -> Result<Corners> {
        let size = agents.len();
        let control = self.scope.control;
        let stretch = |(k, agent): (usize, &Agent)| {
            let (low, high) = agent
                .low
                .as_constant()
                .zip(agent.high.as_constant())
                .ok_or_else(too_curved)?;
            Ok(Multivariate::variable(k).scaled(&(high - &low)) + Multivariate::from(low))
        };
        let mut outputs = agents
            .iter()
            .enumerate()
            .map(stretch)
            .collect::<Result<Vec<_>>>()?;
        let on_cube = |formula: &Formula| {
            let place = |k: usize| agents.iter().position(|agent| agent.variable == k);
            let polynomial = formula
                .as_multivariate()
                .filter(|p| p.variables().into_iter().all(|k| place(k).is_some()));
            let renamed = polynomial
                .ok_or_else(too_curved)?
                .renamed(&|k| place(k).unwrap_or(k));
            Ok(outputs
                .iter()
                .enumerate()
                .fold(renamed, |polynomial, (k, action)| {
                    polynomial.substitute(k, action)
                }))
        };
        let marginals = agents
            .iter()
            .map(|agent| on_cube(&agent.marginal))
            .collect::<Result<Vec<_>>>()?;
        outputs.extend(payoffs.iter().map(on_cube).collect::<Result<Vec<_>>>()?);
        for (k, marginal) in marginals.iter().enumerate() {
            match is_ever_positive(
                &marginal.derivative(k),
                &|_| (Rational::ZERO, Some(Rational::ONE)),
                control,
            )? {
                Some(true) => return Err(self.not_concave(decisions[k])),
                Some(false) => {}
                None => self.doubt = Some("a payoff could not be proved concave"),
            }
        }
        self.may_mix = true;
        let sets = match curved::exactly(&marginals, &outputs, control)? {
            Some(found) => {
                self.doubt = self.doubt.or(found.doubt);
                self.has_continuum |= found.is_curved;
                found.sets
            }
            None => {
                self.doubt = Some(curved::NUMERIC);
                let all = |polynomials: &[Multivariate], point: &[f64]| {
                    Vec::from_iter(polynomials.iter().map(|p| p.at_f64(point)))
                };
                let points = curved::numerically(size, &|point| all(&marginals, point), control)?;
                points
                    .iter()
                    .map(|point| vec![all(&outputs, point).into_iter().map(Real::from).collect()])
                    .collect()
            }
        };
        let mut corners = Corners::default();
        for set in sets {
            let set = set
                .into_iter()
                .map(|point| point.into_iter().map(|x| self.scope.constant(x)).collect())
                .collect();
            corners.add(&mut self.scope, set)?;
        }
        Ok(corners)
    }

    /// Several moves at once that others reply to. Each piece of the replies suggests equilibria, as if it held
    /// everywhere, and each of those is then proved against the true replies.
    fn lead_together(
        &mut self,
        root: usize,
        decisions: &[usize],
        bound: &Bound,
    ) -> Result<Vec<Outcome>> {
        let ranges = decisions
            .iter()
            .map(|&own| self.range(own, bound))
            .collect::<Result<Vec<_>>>()?;
        let open = with(
            bound,
            decisions,
            &Vec::from_iter(
                decisions
                    .iter()
                    .map(|&own| Formula::variable(variable(own))),
            ),
        );
        let mut tried = Vec::<Vec<Formula>>::new();
        let mut found = Vec::new();
        for start in 0..3 + 2 * decisions.len().min(4) {
            let share = |k: usize| match start {
                0..3 => Rational::new(1 + 7 * start, 16),
                _ => Rational::new(
                    if (k == (start - 3) / 2) == (start % 2 == 0) {
                        1
                    } else {
                        13
                    },
                    16,
                ),
            };
            let along = |(k, [low, high]): (usize, &[Formula; 2])| {
                low + (high - low) * Formula::from(share(k) + Rational::new(k + 1, 100_003))
            };
            let inside = Vec::from_iter(ranges.iter().enumerate().map(along));
            let mut point = inside.clone();
            for _ in 0..MAX_PIECES_TRIED {
                // A trial keeps clear of the ends of the ranges, where pieces often meet.
                let trial = |((&own, x), inside): ((&usize, &Formula), &Formula)| {
                    Ok((
                        variable(own),
                        self.scope
                            .real(&(x + (inside - x) * Formula::from(Rational::new(1, 1009))))?,
                    ))
                };
                let trials = decisions
                    .iter()
                    .zip(&point)
                    .zip(&inside)
                    .map(trial)
                    .collect::<Result<Vec<_>>>()?;
                let (mut pieces, guards) =
                    self.on_trial(&trials, |solver| solver.onward(root, root, &open))?;
                let Some(piece) = pieces.pop() else { break };
                let suggested = match self.corners(decisions, &piece.payoffs, bound) {
                    Err(Error::Invalid(_)) => break,
                    suggested => suggested?,
                };
                let fresh = Vec::from_iter(
                    suggested
                        .points
                        .into_iter()
                        .filter(|point| !tried.contains(point)),
                );
                for candidate in &fresh {
                    found.extend(self.proved(
                        root,
                        decisions,
                        &with(bound, decisions, candidate),
                    )?);
                }
                self.has_continuum |= suggested.is_continuum && found.len() > 1;
                let is_all = pieces.is_empty() && tried.is_empty() && !suggested.is_continuum;
                if is_all && self.hold_throughout(&guards, decisions, &ranges, bound)? {
                    return Ok(found);
                }
                let Some(next) = fresh.first() else { break };
                point.clone_from(next);
                tried.extend(fresh);
            }
        }
        self.doubt = Some(
            "several move at once before others reply, and not every piece of the replies was tried",
        );
        Ok(found)
    }

    /// Whether the guards are linear in the moves and keep their signs at every corner, so that there is one piece.
    fn hold_throughout(
        &mut self,
        guards: &IndexSet<Multivariate>,
        decisions: &[usize],
        ranges: &[[Formula; 2]],
        bound: &Bound,
    ) -> Result<bool> {
        for guard in guards {
            if decisions.len() > MAX_CORNER_MOVES
                || decisions
                    .iter()
                    .any(|&own| guard.degree_in(variable(own)) > 1)
            {
                return Ok(false);
            }
            let mut signs = Vec::new();
            for corner in ranges.iter().cloned().multi_cartesian_product() {
                let value = self.bind(&guard.clone().into(), &with(bound, decisions, &corner))?;
                signs.push(self.scope.sign(&value)?);
            }
            if !signs.iter().all_equal() || signs[0].is_eq() {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The outcomes of these moves that no mover can improve on.
    fn proved(&mut self, root: usize, decisions: &[usize], bound: &Bound) -> Result<Vec<Outcome>> {
        let mut outcomes = self.onward(root, root, bound)?;
        for &own in decisions {
            let player = self.game.decisions[own].player;
            let level = self.lead(root, own, bound)?.1;
            let Some(level) = level else {
                return Ok(Vec::new());
            };
            for outcome in std::mem::take(&mut outcomes) {
                if self
                    .scope
                    .compare(&outcome.payoffs[player], &level)?
                    .is_ge()
                {
                    outcomes.push(outcome);
                }
            }
            if outcomes.is_empty() {
                break;
            }
        }
        Ok(outcomes)
    }
}

fn with(bound: &Bound, decisions: &[usize], values: &[Formula]) -> Bound {
    let mut bound = bound.clone();
    decisions
        .iter()
        .zip(values)
        .for_each(|(&own, value)| bound[own] = Some(value.clone()));
    bound
}
