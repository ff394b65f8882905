//! Joint moves that algebra does not settle. In each regime the best is sought in floats, by Newton's method on a
//! logarithmic barrier (Fiacco and McCormick, 1968). Its points lie strictly inside, so no reply rests on a tie.

use super::cells::Moves;
use super::leader::BestMoves;
use super::maximum::Sense;
use super::regimes::Regime;
use super::solver::{Solver, is_undefined, substitute};
use crate::set::Reason;
use selten_game::continuous::variable;
use selten_math::linear::Lu;
use selten_math::polynomial::Formula;
use selten_math::{Control, Error, Rational, Real, Result};
use selten_verify::continuous::nearby;

/// How far up its range each move starts, in the several starts.
const STARTS: [(usize, usize); 3] = [(1, 2), (1, 9), (7, 8)];
/// With more regimes than this, there is one start.
const MANY_REGIMES: usize = 30;
/// The weight of the barrier falls by a tenth in each round.
const ROUNDS: i32 = 12;
const NEWTON_STEPS: usize = 25;
/// A move that goes further than this has no best value.
const ENDLESS: f64 = 1e12;

/// A formula with its derivatives. The places are those among the unknowns.
struct Smooth {
    value: Formula,
    slopes: Vec<(usize, Formula)>,
    bends: Vec<(usize, usize, Formula)>,
}

impl Smooth {
    fn new(value: Formula, unknowns: &[usize]) -> Smooth {
        let slopes = unknowns
            .iter()
            .map(|&own| value.derivative(own))
            .enumerate();
        let slopes = Vec::from_iter(slopes.filter(|(_, slope)| !slope.is_zero()));
        let mut bends = Vec::new();
        for (row, slope) in &slopes {
            for (column, _) in &slopes {
                bends.push((*row, *column, slope.derivative(unknowns[*column])));
            }
        }
        bends.retain(|(_, _, bend)| !bend.is_zero());
        Smooth {
            value,
            slopes,
            bends,
        }
    }
}

/// To make the objective greatest where all the sides are positive.
struct Barrier<'a> {
    /// The variables that move.
    unknowns: &'a [usize],
    objective: Smooth,
    sides: Vec<Smooth>,
}

impl<'a> Barrier<'a> {
    fn new(
        unknowns: &'a [usize],
        objective: Formula,
        sides: impl Iterator<Item = Formula>,
    ) -> Barrier<'a> {
        Barrier {
            unknowns,
            objective: Smooth::new(objective, unknowns),
            sides: sides.map(|side| Smooth::new(side, unknowns)).collect(),
        }
    }

    /// It is not a number outside.
    fn merit(&self, point: &[f64], weight: f64) -> f64 {
        let logarithms = self.sides.iter().map(|side| side.value.at_f64(point).ln());
        self.objective.value.at_f64(point) + weight * logarithms.sum::<f64>()
    }

    /// Follows the peaks of the merit as the barrier fades, or until the objective passes `enough`.
    fn climb(&self, point: &mut Vec<f64>, enough: f64, control: &Control) -> Result<()> {
        for round in 0..ROUNDS {
            let height = self.objective.value.at_f64(point);
            let weight = (1.0 + height.abs()) * 0.1f64.powi(round + 1);
            for _ in 0..NEWTON_STEPS {
                control.check()?;
                if self.objective.value.at_f64(point) > enough {
                    return Ok(());
                }
                match self.step(point, weight) {
                    Some(next) => *point = next,
                    None => break,
                }
            }
        }
        Ok(())
    }

    /// A point of higher merit. Where Newton's step gives none, the curvature is damped (Levenberg, 1944).
    fn step(&self, point: &[f64], weight: f64) -> Option<Vec<f64>> {
        let size = self.unknowns.len();
        let (gradient, mut curvature) = self.derivatives(point, weight);
        let merit = self.merit(point, weight);
        for damping in [1e-14, 1e-8, 1e-4, 1e-2, 1.0, 1e2, 1e4] {
            for diagonal in curvature.iter_mut().step_by(size + 1) {
                *diagonal += damping;
            }
            let Some(factors) = Lu::new(curvature.clone(), size) else {
                continue;
            };
            let direction = factors.solve(&gradient);
            let rise: f64 = direction.iter().zip(&gradient).map(|(a, b)| a * b).sum();
            if (0.0..1e-4 * weight).contains(&rise) {
                return None;
            }
            for halvings in (0..30).filter(|_| rise > 0.0) {
                let mut next = point.to_vec();
                for (&own, way) in self.unknowns.iter().zip(&direction) {
                    next[own] += way * 0.5f64.powi(halvings);
                }
                if self.merit(&next, weight) > merit {
                    return Some(next);
                }
            }
        }
        None
    }

    /// The gradient of the merit, and minus its Hessian, by rows.
    fn derivatives(&self, point: &[f64], weight: f64) -> (Vec<f64>, Vec<f64>) {
        let size = self.unknowns.len();
        let mut gradient = vec![0.0; size];
        let mut curvature = vec![0.0; size * size];
        let sides = self
            .sides
            .iter()
            .map(|side| (side, Some(side.value.at_f64(point))));
        for (term, room) in sides.chain([(&self.objective, None)]) {
            let factor = room.map_or(1.0, |room| weight / room);
            let slopes = Vec::from_iter(term.slopes.iter().map(|(k, own)| (*k, own.at_f64(point))));
            for &(row, slope) in &slopes {
                gradient[row] += factor * slope;
                for &(column, other) in &slopes {
                    curvature[row * size + column] +=
                        room.map_or(0.0, |room| factor * slope * other / room);
                }
            }
            for (row, column, bend) in &term.bends {
                curvature[row * size + column] -= factor * bend.at_f64(point);
            }
        }
        (gradient, curvature)
    }
}

impl Solver<'_> {
    pub(super) fn lead_by_barriers(
        &mut self,
        moves: Moves,
        regimes: &[Regime],
    ) -> Result<BestMoves> {
        let player = self.game.decisions[moves.decisions[0]].player;
        let starts = if regimes.len() > MANY_REGIMES {
            1
        } else {
            STARTS.len()
        };
        let mut best: Option<(f64, Vec<f64>)> = None;
        for (top, bottom) in &STARTS[..starts] {
            let start = self.start_at(moves, &Rational::new(*top, *bottom).into())?;
            for regime in regimes {
                let Some(point) = self.climb_regime(moves, regime, player, start.clone())? else {
                    continue;
                };
                let payoff = regime.outcome.payoffs[player].at_f64(&point);
                if payoff.is_finite() && best.as_ref().is_none_or(|best| payoff > best.0) {
                    best = Some((payoff, point));
                }
            }
        }
        self.doubt = Some(Reason::Numerical);
        self.has_searched = true;
        let Some((_, point)) = best.filter(|best| best.1.iter().all(|own| own.abs() < ENDLESS))
        else {
            return Ok(BestMoves::default());
        };

        // What follows those moves is solved as it is after any others.
        let values = moves
            .decisions
            .iter()
            .map(|&own| nearby(&point[variable(own)].into()).into());
        let outcomes = self.onward(moves.root, moves.root, &moves.at(&Vec::from_iter(values)))?;
        let first = outcomes.first().filter(|_| !is_undefined(&outcomes));
        let mut outcome = first
            .ok_or_else(|| Error::Failed("the search for the best moves found none".into()))?
            .clone();
        for &decision in moves.decisions {
            let choice = self.scope.constant(point[variable(decision)].into());
            outcome.choices.insert(decision, choice);
        }
        self.as_searched(outcome, player)
    }

    /// By variable, with each move this share of the way up its range, and room for one variable more.
    fn start_at(&mut self, moves: Moves, share: &Formula) -> Result<Vec<f64>> {
        let mut history = moves.history.clone();
        for (place, &decision) in moves.decisions.iter().enumerate() {
            let aside = Formula::from(Rational::new(place, 1009));
            history[decision] = Some(self.range(decision, &history)?.along(&(share - aside)));
        }
        let known = self.scope.values.iter();
        let mut point = Vec::from_iter(known.map(|own| own.as_ref().map_or(0.0, Real::to_f64)));
        for own in moves.decisions.iter().map(|&own| variable(own)) {
            point[own] = self
                .scope
                .real(&substitute(&Formula::variable(own), &history)?)?
                .to_f64();
        }
        point.push(0.0);
        Ok(point)
    }

    /// Nothing if no point is found strictly inside the regime.
    fn climb_regime(
        &self,
        moves: Moves,
        regime: &Regime,
        player: usize,
        mut point: Vec<f64>,
    ) -> Result<Option<Vec<f64>>> {
        if regime.conditions.iter().any(|own| own.1 == Sense::Zero) {
            return Ok(None);
        }
        let control = self.scope.control;
        let sides = Vec::from_iter(regime.conditions.iter().map(|own| own.0.clone()));
        let mut unknowns = Vec::from_iter(moves.decisions.iter().map(|&own| variable(own)));

        // First the sides that fail give up a margin, which is raised until it is positive.
        let rooms = Vec::from_iter(sides.iter().map(|side| side.at_f64(&point)));
        let least = rooms.iter().copied().fold(f64::INFINITY, f64::min);
        if least <= 0.0 {
            let last = point.len() - 1;
            let margin = Formula::variable(last);
            let eased = sides.iter().zip(&rooms);
            let eased = eased.map(|(side, &room)| {
                if room > 0.0 {
                    side.clone()
                } else {
                    side - &margin
                }
            });
            point[last] = 2.0 * least - 1.0;
            unknowns.push(last);
            Barrier::new(&unknowns, margin.clone(), eased).climb(&mut point, 0.0, control)?;
            unknowns.pop();
            if point[last] <= 0.0 {
                return Ok(None);
            }
        }
        let payoff = regime.outcome.payoffs[player].clone();
        Barrier::new(&unknowns, payoff, sides.into_iter()).climb(
            &mut point,
            f64::INFINITY,
            control,
        )?;
        Ok(Some(point))
    }
}
