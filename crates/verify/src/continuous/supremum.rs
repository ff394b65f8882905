//! The few actions, and limits of actions, among which lies the best in an interval when nobody replies to it.
//!
//! The roots of the tests cut the interval into open stretches. On each the payoff is one rational function, which is
//! greatest where it turns or towards an end.

use super::nearby;
use super::response::{Approach, Kind, Responder, Trial};
use selten_math::algebraic::{rational_between, real_roots, value_at};
use selten_math::polynomial::{Polynomial, Quotient};
use selten_math::{Rational, Real, Result};

/// An open interval, which may have no top.
#[derive(Clone, Debug)]
pub struct Stretch {
    pub low: Real,
    pub high: Option<Real>,
}

impl Stretch {
    /// Nothing if it is empty.
    fn inner_point(&self) -> Option<Rational> {
        match &self.high {
            Some(high) => rational_between(&self.low, high),
            None => Some(nearby(&self.low).ceil() + Rational::ONE),
        }
    }

    fn contains(&self, point: &Real) -> bool {
        let is_below = |high: &Real| point.compare(high).is_lt();
        point.compare(&self.low).is_gt() && self.high.as_ref().is_none_or(is_below)
    }

    /// The stretches that are left between some of its points, which are in order.
    fn cut_at(&self, cuts: &[Real]) -> Vec<Stretch> {
        let lows = std::iter::once(&self.low).chain(cuts).cloned();
        let highs = cuts.iter().cloned().map(Some).chain([self.high.clone()]);
        let ends = lows.zip(highs);
        ends.map(|(low, high)| Stretch { low, high }).collect()
    }
}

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
        let cuts = self.roots_in(stretch, &play.tests)?;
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
        if let Some(level) = payoff.as_constant() {
            trials.push(Trial {
                action: inside.into(),
                payoff: level.into(),
                kind: Kind::Flat(stretch.clone()),
            });
            return Ok(());
        }

        trials.extend(self.limit(&payoff, stretch, Approach::FromAbove, current)?);
        for turn in self.roots_in(stretch, [payoff.derivative().numerator()])? {
            trials.extend(self.trial(&payoff, turn, Kind::Inner)?);
        }
        let approach = match stretch.high {
            Some(_) => Approach::FromBelow,
            None => Approach::Upwards,
        };
        trials.extend(self.limit(&payoff, stretch, approach, current)?);
        Ok(())
    }

    /// In order.
    fn roots_in<'p>(
        &self,
        stretch: &Stretch,
        polynomials: impl IntoIterator<Item = &'p Polynomial>,
    ) -> Result<Vec<Real>> {
        let mut roots = Vec::new();
        for polynomial in polynomials {
            roots.extend(real_roots(polynomial, self.profile.control)?);
        }
        roots.retain(|root| stretch.contains(root));
        roots.sort_by(Real::compare);
        roots.dedup_by(|a, b| a.compare(b).is_eq());
        Ok(roots)
    }

    /// The payoff towards one end. If it has no bound, an action that gains stands for it; if it falls, nothing does.
    fn limit(
        &self,
        payoff: &Quotient,
        stretch: &Stretch,
        approach: Approach,
        current: &Rational,
    ) -> Result<Option<Trial>> {
        let kind = Kind::Limit(approach);
        let (top, bottom) = (payoff.numerator(), payoff.denominator());
        let finite = match (approach, &stretch.high) {
            (Approach::FromAbove, _) => self.trial(payoff, stretch.low.clone(), kind)?,
            (_, Some(high)) => self.trial(payoff, high.clone(), kind)?,
            (_, None) => (top.degree() <= bottom.degree()).then(|| Trial {
                action: stretch.low.clone(),
                payoff: (top.coefficient(bottom.degree()) / bottom.leading()).into(),
                kind,
            }),
        };
        if finite.is_some() {
            return Ok(finite);
        }

        // Past its last crossing of a level, the payoff stays on the side to which it goes.
        let level = current + current.abs() + Rational::ONE;
        let crossings = self.roots_in(stretch, [&(top - bottom.scaled(&level))])?;
        let mut parts = stretch.cut_at(&crossings).into_iter();
        let last = match approach {
            Approach::FromAbove => parts.next(),
            _ => parts.next_back(),
        };
        let action = last.and_then(|last| last.inner_point());
        match action.filter(|action| payoff.at(action) > Some(level)) {
            Some(action) => self.trial(payoff, action.into(), Kind::Unbounded),
            None => Ok(None),
        }
    }

    /// Nothing at a pole.
    fn trial(&self, payoff: &Quotient, action: Real, kind: Kind) -> Result<Option<Trial>> {
        let payoff = value_at(payoff, &action, self.profile.control)?;
        Ok(payoff.map(|payoff| Trial {
            action,
            payoff,
            kind,
        }))
    }
}
