//! The few actions, and limits of actions, among which lies the best in an interval when nobody replies to it.
//!
//! The roots of the tests cut the interval into open stretches. On each the payoff is one formula, which is greatest where
//! it turns or towards an end. Algebra finds the turns if the slope is algebraic, and intervals do otherwise.

use std::cmp::Ordering;

use super::nearby;
use super::response::{Approach, Certainty, Kind, Responder, Trial};
use selten_game::continuous::{PARAMETER, variable};
use selten_math::algebraic::Stretch;
use selten_math::elementary::Limit;
use selten_math::polynomial::Formula;
use selten_math::{Error, Rational, Real, Result};

/// How near to an end, or how far up, an action is sought that shows a payoff to have no bound: in binary digits.
const MAX_BITS: i64 = 8_192;

impl Responder<'_> {
    /// In order. `current` is what the strategy pays.
    pub(super) fn peaks(
        &self,
        (low, high): (Rational, Option<Rational>),
        current: &Rational,
    ) -> Result<Vec<Trial>> {
        let mut trials = Vec::from_iter(self.try_action(low.clone().into())?);
        if high.as_ref() == Some(&low) {
            return Ok(trials);
        }
        let whole = Stretch {
            low: low.into(),
            high: high.map(Real::from),
        };
        self.add_peaks(&whole, current, &mut trials)?;
        if let Some(high) = whole.high {
            trials.extend(self.try_action(high)?);
        }
        Ok(trials)
    }

    fn add_peaks(
        &self,
        stretch: &Stretch,
        current: &Rational,
        trials: &mut Vec<Trial>,
    ) -> Result<()> {
        let Some(inside) = stretch.inner_point() else {
            return Ok(());
        };
        let play = self.play(inside.clone().into())?;

        // If no test on the way has a root here, play goes the same way throughout.
        let cuts = stretch.roots_of_all(&play.tests, self.profile.control)?;
        if !cuts.is_empty() {
            for part in stretch.cut_at(&cuts) {
                if stretch.contains(&part.low) {
                    trials.extend(self.try_action(part.low.clone())?);
                }
                self.add_peaks(&part, current, trials)?;
            }
            return Ok(());
        }
        let Some(payoff) = self.mean(&play, Some(self.decision))? else {
            return Ok(());
        };
        let slope = payoff.derivative(variable(self.decision));
        if slope.is_zero() {
            trials.extend(self.trial(&payoff, inside.into(), Kind::Flat(stretch.clone()))?);
            return Ok(());
        }

        // Between its turns, the payoff goes one way.
        let turns = self.turns(&slope, stretch)?;
        let parts = stretch.cut_at(&turns);
        trials.extend(self.limit(&payoff, &parts[0], Approach::FromAbove, current)?);
        for turn in turns {
            trials.extend(self.trial(&payoff, turn, Kind::Inner)?);
        }
        let approach = match stretch.high {
            Some(_) => Approach::FromBelow,
            None => Approach::Upwards,
        };
        trials.extend(self.limit(&payoff, &parts[parts.len() - 1], approach, current)?);

        // A formula with roots may be constant on a part without showing it.
        for part in parts.iter().filter(|_| !payoff.is_rational()) {
            if let Some(inside) = part.inner_point().map(Real::from)
                && self.at(&inside, |point| point.sign(&slope))? == Some(Ordering::Equal)
            {
                trials.extend(self.trial(&payoff, inside, Kind::Flat(part.clone()))?);
            }
        }
        Ok(())
    }

    /// In order: points of a stretch between which a slope keeps its sign.
    fn turns(&self, slope: &Formula, stretch: &Stretch) -> Result<Vec<Real>> {
        let own = variable(self.decision);
        if let Some(eliminants) = slope.eliminants(self.profile.control)? {
            let polynomials =
                Vec::from_iter(eliminants.iter().filter_map(|each| each.as_polynomial(own)));
            return stretch.roots_of_all(&polynomials, self.profile.control);
        }
        let ends = (&stretch.low, stretch.high.as_ref());
        let zeros = self.at(&stretch.low, |point| point.zeros(slope, own, ends))?;
        if !zeros.is_proved {
            self.doubt(Certainty::Unproved);
        } else if !zeros.is_empty {
            self.doubt(Certainty::Bounded);
        }
        Ok(zeros.points)
    }

    /// The payoff towards one end of a stretch on which it goes one way.
    ///
    /// If it has no bound, an action that gains stands for it; if it falls without bound, nothing does.
    fn limit(
        &self,
        payoff: &Formula,
        stretch: &Stretch,
        approach: Approach,
        current: &Rational,
    ) -> Result<Option<Trial>> {
        let own = variable(self.decision);
        let (end, side) = match approach {
            Approach::FromAbove => (Some(&stretch.low), Ordering::Greater),
            _ => (stretch.high.as_ref(), Ordering::Less),
        };

        // An end that is irrational goes by a variable which the payoff no longer has.
        let action = end.unwrap_or(&stretch.low);
        let formula = end.map(|end| match end.as_rational() {
            Some(end) => end.clone().into(),
            None => Formula::variable(PARAMETER),
        });
        let limit = payoff.limit(own, formula.as_ref(), side, &mut |each| {
            let sign = self.at(action, |point| point.sign(each))?;
            if sign.is_none() {
                self.doubt(Certainty::Unproved);
            }
            Ok(sign.unwrap_or(Ordering::Equal))
        })?;
        match limit {
            Limit::Finite(limit) => self.trial(&limit, action.clone(), Kind::Limit(approach)),
            Limit::Infinite(Ordering::Greater) => {
                self.gain_towards(payoff, stretch, (end, side), current)
            }
            Limit::Infinite(_) => Ok(None),
            Limit::Unknown => {
                let inside = Real::from(stretch.inner_point().unwrap_or_default());
                if self.at(&inside, |point| point.sign(&payoff.derivative(own)))? != Some(side) {
                    self.doubt(Certainty::Unproved);
                }
                self.trial(payoff, inside, Kind::Inner)
            }
        }
    }

    /// An action that gains, on one side of an end or far up, where the payoff grows without bound.
    fn gain_towards(
        &self,
        payoff: &Formula,
        stretch: &Stretch,
        (end, side): (Option<&Real>, Ordering),
        current: &Rational,
    ) -> Result<Option<Trial>> {
        let level = Real::from(current + Rational::ONE);
        for bits in std::iter::successors(Some(0), |bits| Some(bits + 1 + bits / 8)) {
            if bits > MAX_BITS {
                break;
            }
            let step = Rational::from(2).pow(-bits) * Rational::from(side as i64);
            let action = Real::from(match end {
                Some(Real::Algebraic(end)) => end.interval(bits as isize + 1).0 + step,
                Some(end) => nearby(end) + step,
                None => nearby(&stretch.low).ceil() - step.recip(),
            });
            if stretch.contains(&action)
                && let Some(trial) = self.trial(payoff, action, Kind::Unbounded)?
                && trial.payoff.compare(&level).is_gt()
            {
                return Ok(Some(trial));
            }
        }
        let reason = "a payoff grows without bound, but too slowly to show an action that gains";
        Err(Error::Limit(reason.into()))
    }
}
