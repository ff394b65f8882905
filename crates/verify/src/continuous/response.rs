//! The best action at one decision, if all else stays as the strategies have it.

use std::cell::Cell;

use super::play::{Play, undefined};
use super::supremum::Stretch;
use super::{Effort, Profile, ROUNDING, grid_point, nearby};
use selten_game::continuous::{Continuous, Node, variable};
use selten_math::algebraic::value_at;
use selten_math::numeric::maximum;
use selten_math::polynomial::Quotient;
use selten_math::{Rational, Real, Result};

/// Into how many steps an interval is cut, for a coarse look and for a search.
const COARSE_STEPS: usize = 8;
const SEARCH_STEPS: usize = 48;

#[derive(Clone, Debug)]
pub struct BestResponse {
    /// All the best, apart from the insides of `flats`. If none is best, the one that better and better ones approach.
    pub actions: Vec<Real>,
    /// Nothing if some action is best.
    pub approach: Option<Approach>,
    /// Open intervals in which every action is best. If their ends are not, `actions` has one from inside.
    pub flats: Vec<Stretch>,
    /// The payoff has no bound, and the action is only one that gains.
    pub is_unbounded: bool,
    /// Given that the decision is reached: what they pay, and what the strategy does. That is 0 if it is undefined.
    pub payoff: Real,
    pub current: Rational,
    /// The chance that it is reached.
    pub reach: Rational,
    /// Some action was not rational, or the best was found in floats.
    pub is_approximate: bool,
    /// All that was compared.
    pub(super) trials: Vec<Trial>,
}

/// How actions come ever nearer to a payoff that none has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Approach {
    FromBelow,
    FromAbove,
    /// By growing without end.
    Upwards,
}

/// An action, and what it pays.
#[derive(Clone, Debug)]
pub(super) struct Trial {
    pub action: Real,
    pub payoff: Real,
    pub kind: Kind,
}

#[derive(Clone, Debug)]
pub(super) enum Kind {
    /// The actions beside it may pay something quite different.
    Point,
    /// The payoff turns there.
    Inner,
    /// It stands for all of this stretch.
    Flat(Stretch),
    /// The payoff is the limit of those beside it.
    Limit(Approach),
    Unbounded,
}

impl BestResponse {
    /// The supremum over all other actions than these.
    pub fn payoff_without(&self, actions: &[Rational]) -> Option<&Real> {
        let others = self.trials.iter().filter(|trial| {
            let is_named = trial
                .action
                .as_rational()
                .is_some_and(|own| actions.contains(own));
            !(is_named && matches!(trial.kind, Kind::Point))
        });
        others
            .map(|trial| &trial.payoff)
            .max_by(|a, b| a.compare(b))
    }

    /// Fills in the best of the trials.
    fn choose(&mut self) {
        let mut inside_flat = None;
        let mut limit = None;
        for trial in &self.trials {
            if trial.payoff.compare(&self.payoff).is_ne() {
                continue;
            }
            match &trial.kind {
                Kind::Point | Kind::Inner | Kind::Unbounded => {
                    self.actions.push(trial.action.clone())
                }
                Kind::Limit(approach) => limit = limit.or(Some((&trial.action, *approach))),
                Kind::Flat(stretch) => {
                    self.flats.push(stretch.clone());
                    inside_flat = inside_flat.or(Some(&trial.action));
                }
            }
        }
        if self.actions.is_empty() {
            self.actions
                .extend(inside_flat.or(limit.map(|own| own.0)).cloned());
            self.approach = limit.filter(|_| inside_flat.is_none()).map(|own| own.1);
        }
    }
}

/// Tries actions at one decision.
pub(super) struct Responder<'a> {
    pub profile: &'a Profile<'a>,
    pub decision: usize,
    /// Some play so far had another action that is not rational.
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
        let current = responder.mean(&play, None)?;
        let current = current
            .and_then(|own| own.as_constant())
            .unwrap_or_default();

        // A few actions are found, among which is the best.
        let trials = match self.ends(decision, &play.actions)? {
            None => responder.each_action()?,
            Some(_) if is_answered(self.game, decision) => {
                let taken = play.actions[decision].as_ref();
                responder.search(&self.window(decision, &play.actions, taken)?, effort)?
            }
            Some(ends) => responder.peaks(ends, &current)?,
        };
        let payoffs = trials.iter().map(|trial| &trial.payoff);
        let payoff = payoffs.max_by(|a, b| a.compare(b)).ok_or_else(undefined)?;
        let mut response = BestResponse {
            actions: Vec::new(),
            approach: None,
            flats: Vec::new(),
            is_unbounded: trials.iter().any(|own| matches!(own.kind, Kind::Unbounded)),
            is_approximate: responder.is_rounded.get() || !payoff.is_exact(),
            payoff: payoff.clone(),
            current,
            reach: play.reach(),
            trials,
        };
        response.choose();
        Ok(response)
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
    /// The mover's payoff given that the decision is reached, as a function of the `open` decision, if it is defined.
    pub(super) fn mean(&self, play: &Play, open: Option<usize>) -> Result<Option<Quotient>> {
        let player = self.profile.game.decisions[self.decision].player;
        let total = self.profile.total(play, player, open)?;
        let reach = play.reach();
        if reach.is_zero() || reach.is_one() {
            return Ok(total);
        }
        Ok(total.map(|total| total * Quotient::from(reach.recip())))
    }

    pub(super) fn play(&self, action: Real) -> Result<Play> {
        let mut play = self.profile.play(Some(self.decision), Some(action))?;
        let own = play.actions[self.decision].take();
        if self.profile.is_rounded(&play.actions) {
            self.is_rounded.set(true);
        }
        play.actions[self.decision] = own;
        Ok(play)
    }

    /// Nothing if the payoff is undefined there.
    pub(super) fn try_action(&self, action: Real) -> Result<Option<Trial>> {
        let play = self.play(action.clone())?;
        let open = action.as_rational().is_none().then_some(self.decision);
        let Some(payoff) = self.mean(&play, open)? else {
            return Ok(None);
        };
        let payoff = value_at(&payoff, &action, self.profile.control)?;
        Ok(payoff.map(|payoff| Trial {
            action,
            payoff,
            kind: Kind::Point,
        }))
    }

    fn each_action(&self) -> Result<Vec<Trial>> {
        let actions = self.profile.game.decisions[self.decision].actions();
        let mut trials = Vec::new();
        for number in 0..actions.map_or(0, <[_]>::len) {
            trials.extend(self.try_action(Rational::from(number).into())?);
        }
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
            trials.extend(self.try_action(grid_point(ends, step, steps).into())?);
        }
        let best = (0..trials.len()).max_by(|&a, &b| trials[a].payoff.compare(&trials[b].payoff));
        let Some(best) = best.filter(|_| !is_coarse) else {
            return Ok(trials);
        };

        let from = trials[best.saturating_sub(1)].action.to_f64();
        let to = trials[(best + 1).min(trials.len() - 1)].action.to_f64();
        let (action, payoff) = maximum(
            &|x| {
                let inside = nearby(&x.into()).clamp(ends.0.clone(), ends.1.clone());
                let trial = self.try_action(inside.into())?;
                Ok(trial.map_or(f64::MIN, |trial| trial.payoff.to_f64()))
            },
            from,
            to,
            ROUNDING * (to - from),
        )?;
        trials.push(Trial {
            action: action.into(),
            payoff: payoff.into(),
            kind: Kind::Inner,
        });
        Ok(trials)
    }
}
