//! The best action at one decision, if all else stays as the strategies have it.

use std::cell::Cell;

use super::play::Play;
use super::{Effort, Profile, ROUNDING, grid_point, nearby};
use selten_game::continuous::{Continuous, Node, variable};
use selten_math::algebraic::{roots_between, value_at};
use selten_math::numeric::maximum;
use selten_math::polynomial::Polynomial;
use selten_math::{Rational, Real, Result};

/// Into how many steps an interval is cut, for a coarse look and for a search.
const COARSE_STEPS: usize = 8;
const SEARCH_STEPS: usize = 48;

#[derive(Clone, Debug)]
pub struct BestResponse {
    /// All the best, or the ends of the interval if all of it is.
    pub actions: Vec<Real>,
    /// Given that the decision is reached: what they pay, and what the strategy does.
    pub payoff: Real,
    pub current: Rational,
    /// The chance that it is reached.
    pub reach: Rational,
    pub is_indifferent: bool,
    /// Some action was not rational, or the best was found in floats.
    pub is_approximate: bool,
    /// What the strategy pays, and what each action does that was compared with it.
    pub(super) at_stake: Vec<Rational>,
}

/// An action, and what it pays.
struct Trial {
    action: Real,
    payoff: Real,
}

/// Tries actions at one decision.
struct Responder<'a> {
    profile: &'a Profile<'a>,
    decision: usize,
    /// Some play so far had an action that is not rational.
    is_rounded: Cell<bool>,
}

impl Profile<'_> {
    pub fn best_response(&self, decision: usize) -> Result<BestResponse> {
        self.respond(decision, Effort::Path)
    }

    pub(super) fn respond(&self, decision: usize, effort: Effort) -> Result<BestResponse> {
        let play = self.play(Some(decision), None)?;
        let responder = Responder {
            profile: self,
            decision,
            is_rounded: Cell::new(self.is_rounded(&play.actions)),
        };

        // A few actions are found, among which is the best.
        let mut is_indifferent = false;
        let trials = match self.ends(decision, &play.actions)? {
            None => responder.each_action()?,
            Some(ends) if is_answered(self.game, decision) => responder.search(&ends, effort)?,
            Some((low, high)) => {
                let payoff = responder.mean(&play, Some(decision))?;
                is_indifferent = payoff.degree() == 0 && low < high;
                responder.critical_points(payoff, low, high)?
            }
        };

        let current = responder.mean(&play, None)?.coefficient(0);
        let mut at_stake = Vec::from_iter(trials.iter().map(|trial| nearby(&trial.payoff)));
        at_stake.push(current.clone());
        let payoff = match trials.iter().max_by(|a, b| a.payoff.compare(&b.payoff)) {
            Some(best) => best.payoff.clone(),
            None => current.clone().into(),
        };
        let best = trials
            .into_iter()
            .filter(|trial| trial.payoff.compare(&payoff).is_eq());
        Ok(BestResponse {
            actions: best.map(|trial| trial.action).collect(),
            is_approximate: responder.is_rounded.get() || !payoff.is_exact(),
            payoff,
            current,
            reach: play.reach(),
            is_indifferent,
            at_stake,
        })
    }
}

/// Whether a later move, of a player or of chance, depends on a continuous one.
fn is_answered(game: &Continuous, decision: usize) -> bool {
    let mut seen = game.decisions.iter().flat_map(|later| later.numbers_seen());
    if seen.any(|earlier| earlier == decision) {
        return true;
    }
    game.nodes.iter().any(|node| match node {
        Node::Chance(branches) => branches
            .iter()
            .any(|(chance, _)| chance.variables().contains(&variable(decision))),
        _ => false,
    })
}

impl Responder<'_> {
    /// The mover's payoff given that the decision is reached, as a polynomial in the `open` decision.
    fn mean(&self, play: &Play, open: Option<usize>) -> Result<Polynomial> {
        let player = self.profile.game.decisions[self.decision].player;
        let total = self.profile.total(play, player, open)?;
        let reach = play.reach();
        Ok(if reach.is_zero() {
            total
        } else {
            total.scaled(&reach.recip())
        })
    }

    fn try_action(&self, action: Rational) -> Result<Trial> {
        let action = Real::from(action);
        let play = self
            .profile
            .play(Some(self.decision), Some(action.clone()))?;
        if self.profile.is_rounded(&play.actions) {
            self.is_rounded.set(true);
        }
        let payoff = self.mean(&play, None)?.coefficient(0).into();
        Ok(Trial { action, payoff })
    }

    fn each_action(&self) -> Result<Vec<Trial>> {
        let actions = self.profile.game.decisions[self.decision].actions();
        let numbers = 0..actions.map_or(0, <[_]>::len);
        numbers
            .map(|number| self.try_action(number.into()))
            .collect()
    }

    /// The ends of the interval, and where the payoff turns.
    fn critical_points(
        &self,
        payoff: Polynomial,
        low: Rational,
        high: Rational,
    ) -> Result<Vec<Trial>> {
        let control = self.profile.control;
        let turns = roots_between(&payoff.derivative(), &low, &high, control)?;
        let function = payoff.into();
        let mut trials = Vec::new();
        for action in [vec![low.into()], turns, vec![high.into()]].concat() {
            if let Some(payoff) = value_at(&function, &action, control)? {
                trials.push(Trial { action, payoff });
            }
        }
        trials.dedup_by(|a, b| a.action.compare(&b.action).is_eq());
        Ok(trials)
    }

    /// The points of a grid, and unless it is coarse the peak between the neighbours of the best.
    fn search(&self, ends: &(Rational, Rational), effort: Effort) -> Result<Vec<Trial>> {
        let is_coarse = effort == Effort::CoarsePath;
        let steps = if is_coarse {
            COARSE_STEPS
        } else {
            SEARCH_STEPS
        };
        let mut trials = Vec::new();
        for step in 0..=steps {
            trials.push(self.try_action(grid_point(ends, step, steps))?);
        }
        if is_coarse {
            return Ok(trials);
        }

        let best = (0..=steps).max_by(|&a, &b| trials[a].payoff.compare(&trials[b].payoff));
        let best = best.unwrap_or(0);
        let from = trials[best.saturating_sub(1)].action.to_f64();
        let to = trials[steps.min(best + 1)].action.to_f64();
        let (action, payoff) = maximum(
            &|x| {
                let inside = nearby(&x.into()).clamp(ends.0.clone(), ends.1.clone());
                Ok(self.try_action(inside)?.payoff.to_f64())
            },
            from,
            to,
            ROUNDING * (to - from),
        )?;
        trials.push(Trial {
            action: action.into(),
            payoff: payoff.into(),
        });
        Ok(trials)
    }
}
