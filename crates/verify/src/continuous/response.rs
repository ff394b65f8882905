//! The best action at one decision, if all else stays as the strategies have it.

use std::cell::Cell;
use std::cmp::Ordering;

use super::play::{Play, near, undefined};
use super::{Doubt, Effort, Profile, ROUNDING, grid_point, nearby};
use selten_game::continuous::variable;
use selten_math::algebraic::Stretch;
use selten_math::elementary::Point;
use selten_math::numeric::maximum;
use selten_math::polynomial::Formula;
use selten_math::{Rational, Real, Result};

/// Into how many steps an interval is cut, for a coarse look and for a search.
const COARSE_STEPS: usize = 8;
const SEARCH_STEPS: usize = 48;

/// Payoffs that are floats tie if they differ by less than this share.
const LAST_DIGITS: f64 = 1e-13;

/// How well it is known that no action pays more. The weaker is the greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Certainty {
    Exact,
    /// Up to rounding, over the whole interval.
    Bounded,
    Unproved,
}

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
    /// The one less the other. If the certainty is exact, so is its sign.
    pub gain: Real,
    pub certainty: Certainty,
    /// The chance that it is reached.
    pub reach: Rational,
    /// Some action or payoff was not rational, or the best was found in floats.
    pub is_approximate: bool,
    /// Why the interval was searched, if it was.
    pub search: Option<Doubt>,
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
    /// The payoff is the value of this, with the action for each variable.
    pub worth: Formula,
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
    /// Why it is unproved, if it is.
    pub fn doubt(&self) -> Option<Doubt> {
        let is_unproved = self.certainty == Certainty::Unproved;
        self.search.or(is_unproved.then_some(Doubt::TooHard))
    }

    /// The supremum over all other actions than these, and the action that has it or that better ones approach.
    pub fn best_without(&self, actions: &[Rational]) -> Option<(&Real, &Real, Option<Approach>)> {
        let mut others = Vec::new();
        for trial in &self.trials {
            let action = trial.action.as_rational();
            let is_named = action.is_some_and(|own| actions.contains(own));
            let approach = match trial.kind {
                Kind::Point if is_named => continue,
                Kind::Limit(approach) => Some(approach),
                _ => is_named.then_some(Approach::FromAbove),
            };
            others.push((&trial.payoff, &trial.action, approach));
        }
        let others = others.into_iter();
        others.max_by(|a, b| a.0.compare(b.0).then(a.2.is_none().cmp(&b.2.is_none())))
    }

    /// Fills in the best of the trials.
    fn choose(&mut self) {
        let mut inside_flat = None;
        let mut limit = None;
        for trial in &self.trials {
            if !are_tied(&trial.payoff, &self.payoff) {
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

fn are_tied(first: &Real, second: &Real) -> bool {
    if first.is_exact() && second.is_exact() {
        return first.compare(second).is_eq();
    }
    (first.to_f64() - second.to_f64()).abs() <= LAST_DIGITS * second.to_f64().abs()
}

/// Tries actions at one decision.
pub(super) struct Responder<'a> {
    pub profile: &'a Profile<'a>,
    pub decision: usize,
    /// Some play so far had another action that is not rational.
    is_rounded: Cell<bool>,
    certainty: Cell<Certainty>,
    /// That of the first play to have one.
    search: Cell<Option<Doubt>>,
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
            certainty: Cell::new(Certainty::Exact),
            search: Cell::new(play.doubt),
        };
        let worth = responder.mean(&play, None)?;
        let worth = worth.unwrap_or(Rational::ZERO.into());
        let current = near(&worth)?;

        // A few actions are found, among which is the best.
        let mut trials = match self.ends(decision, &play.actions)? {
            None => responder.each_action()?,
            Some(_) if play.doubt.is_some() => Vec::new(),
            Some(ends) => responder.peaks(ends, &current)?,
        };
        if responder.search.get().is_some() {
            let taken = play.actions[decision].as_ref();
            trials = responder.search(&self.window(decision, &play.actions, taken)?, effort)?;
            responder.doubt(Certainty::Unproved);
        }
        let payoffs = trials.iter().map(|trial| &trial.payoff);
        let payoff = payoffs.max_by(|a, b| a.compare(b)).ok_or_else(undefined)?;
        let gain = responder.greatest_gain(&trials, payoff, &worth)?;
        if responder.is_rounded.get() {
            responder.doubt(Certainty::Bounded);
        }
        let mut response = BestResponse {
            gain,
            certainty: responder.certainty.get(),
            actions: Vec::new(),
            approach: None,
            flats: Vec::new(),
            is_unbounded: trials.iter().any(|own| matches!(own.kind, Kind::Unbounded)),
            is_approximate: responder.is_rounded.get()
                || !payoff.is_exact()
                || !worth.is_rational(),
            payoff: payoff.clone(),
            current,
            reach: play.reach(),
            search: responder.search.get(),
            trials,
        };
        response.choose();
        Ok(response)
    }
}

impl Responder<'_> {
    pub(super) fn doubt(&self, certainty: Certainty) {
        self.certainty.set(self.certainty.get().max(certainty));
    }

    /// Does some work with an action for each variable.
    pub(super) fn at<T>(&self, action: &Real, work: impl FnOnce(Point) -> T) -> T {
        work(Point {
            values: &|_| action.clone(),
            control: self.profile.control,
        })
    }

    /// Nothing where it is undefined.
    pub(super) fn trial(&self, worth: &Formula, action: Real, kind: Kind) -> Result<Option<Trial>> {
        let payoff = self.at(&action, |point| point.value(worth))?;
        Ok(payoff.map(|payoff| Trial {
            action,
            payoff,
            worth: worth.clone(),
            kind,
        }))
    }

    /// Over `current`. It is worked out afresh for the trials that pay `most`, since floats may hide it.
    fn greatest_gain(&self, trials: &[Trial], most: &Real, current: &Formula) -> Result<Real> {
        let mut gains = Vec::new();
        for trial in trials.iter().filter(|own| are_tied(&own.payoff, most)) {
            if !trial.action.is_exact() {
                self.doubt(Certainty::Bounded);
            }

            // Algebra on the roots of rounded numbers would take long, and prove nothing.
            if self.is_rounded.get() && !current.is_rational() {
                gains.push((trial.payoff.to_f64() - current.at_f64(&[])).into());
                continue;
            }
            let excess = &trial.worth - current;
            let mut gain = self
                .at(&trial.action, |point| point.value(&excess))?
                .ok_or_else(undefined)?;
            if !gain.is_exact() {
                let sign = self.at(&trial.action, |point| point.sign(&excess))?;
                match sign {
                    Some(Ordering::Equal) => gain = Rational::ZERO.into(),
                    Some(sign) => {
                        let size = gain.to_f64().abs().max(f64::MIN_POSITIVE);
                        gain = (size * f64::from(sign as i8)).into();
                    }
                    None => self.doubt(Certainty::Bounded),
                }
            }
            gains.push(gain);
        }
        gains
            .into_iter()
            .max_by(Real::compare)
            .ok_or_else(undefined)
    }

    /// The mover's payoff given that the decision is reached, as a function of the `open` decision, if it is defined.
    pub(super) fn mean(&self, play: &Play, open: Option<usize>) -> Result<Option<Formula>> {
        let player = self.profile.game.decisions[self.decision].player;
        let total = self.profile.total(play, player, open)?;
        let reach = play.reach();
        if reach.is_zero() || reach.is_one() {
            return Ok(total);
        }
        Ok(total.map(|total| total * Formula::from(reach.recip())))
    }

    pub(super) fn play(&self, action: Real) -> Result<Play> {
        let play = self.profile.play(Some(self.decision), Some(action))?;
        self.search.set(self.search.get().or(play.doubt));

        // The action itself and the replies to it are kept in formulas, so they are not rounded.
        let mut others = play.actions.clone();
        for (decision, action) in others.iter_mut().enumerate() {
            action.take_if(|_| play.follows_watched(&[variable(decision)]));
        }
        if self.profile.is_rounded(&others) {
            self.is_rounded.set(true);
        }
        Ok(play)
    }

    /// Nothing if the payoff is undefined there.
    pub(super) fn try_action(&self, action: Real) -> Result<Option<Trial>> {
        let play = self.play(action.clone())?;
        let open = self.profile.is_rounded(&play.actions);
        let open = open.then_some(self.decision);
        let Some(payoff) = self.mean(&play, open)? else {
            return Ok(None);
        };
        self.trial(&payoff, action, Kind::Point)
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
            worth: nearby(&payoff.into()).into(),
            kind: Kind::Inner,
        });
        Ok(trials)
    }
}
