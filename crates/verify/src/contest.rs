//! What each action pays in a contest, when every rival draws from one distribution without atoms.
//!
//! If the cdf's equation makes the payoff a ratio of polynomials in the action, its supremum is found exactly. Otherwise the
//! actions are searched.

use itertools::Itertools;

use crate::continuous::{Approach, nearby};
use selten_game::auction::Distribution;
use selten_game::auction::implicit_cdf::{CDF, ImplicitCdf};
use selten_game::contest::{Actions, Contest, OWN, Part, RIVAL};
use selten_math::algebraic::{Stretch, plus, value_at};
use selten_math::numeric::maximum;
use selten_math::polynomial::{Formula, Multivariate, Polynomial, Quotient};
use selten_math::{Control, Error, Rational, Real, Result};

/// Into how many steps a search cuts a stretch.
const SEARCH_STEPS: usize = 256;
/// After a search, a gain below this share of the payoffs at stake is no gain.
const ROUNDING: f64 = 1e-8;
/// An integral below this share of them has no digit that is right.
const NOISE: f64 = 1e-13;

/// An action, and what it pays.
#[derive(Clone, Debug)]
pub struct Trial {
    pub action: Real,
    /// If the payoff is only a limit: how actions approach that one.
    pub approach: Option<Approach>,
    pub payoff: Real,
}

#[derive(Clone, Debug)]
pub struct Assessment {
    /// What a player expects who draws from the same distribution.
    pub payoff: Real,
    /// The action that pays most. If the payoff has no bound, it is only one that gains.
    pub best: Trial,
    /// What that gains, unless it is nothing or rounding explains it.
    pub gain: Option<Real>,
    /// Nothing was searched or rounded.
    pub is_exact: bool,
}

struct Against<'a> {
    contest: &'a Contest,
    rivals: &'a Distribution,
    support: Stretch,
    /// The size of the payoffs in the middle of the support.
    at_stake: f64,
    control: &'a Control,
}

pub fn assess(contest: &Contest, rivals: &Distribution, control: &Control) -> Result<Assessment> {
    let against = Against::new(contest, rivals, control)?;
    let payoff = against.mean()?;

    // The best action is at a point that the rules test for, or among the peaks of a stretch.
    let mut trials = Vec::new();
    for part in &contest.parts {
        match &part.actions {
            Actions::Point(point) => trials.extend(against.try_point(part, point)?),
            Actions::Stretch(whole) => {
                for stretch in against.cut(whole) {
                    against.add_peaks(part, whole, &stretch, &payoff, &mut trials)?;
                }
            }
        }
    }
    let is_exact = payoff.is_exact() && trials.iter().all(|trial| trial.payoff.is_exact());
    let rank = |a: &&Trial, b: &&Trial| {
        let by_payoff = a.payoff.compare(&b.payoff);
        by_payoff.then(a.approach.is_none().cmp(&b.approach.is_none()))
    };
    let best = trials.iter().rev().max_by(rank).cloned();
    let best = best.ok_or_else(|| Error::Invalid("no action has a payoff".into()))?;

    let gain = plus(&best.payoff, &payoff.negated(), control)?;
    let is_gain = match best.payoff.is_exact() && payoff.is_exact() {
        true => best.payoff.compare(&payoff).is_gt(),
        false => gain.to_f64() > ROUNDING * against.at_stake,
    };
    Ok(Assessment {
        payoff,
        best,
        gain: is_gain.then_some(gain),
        is_exact,
    })
}

impl<'a> Against<'a> {
    fn new(
        contest: &'a Contest,
        rivals: &'a Distribution,
        control: &'a Control,
    ) -> Result<Against<'a>> {
        let support = rivals.support();
        let interval = contest.interval();
        let is_below_top = match (&support.high, &interval.high) {
            (_, None) => true,
            (high, Some(top)) => high.as_ref().is_some_and(|high| high.compare(top).is_le()),
        };
        if support.low.compare(&interval.low).is_lt() || !is_below_top {
            return Err(Error::Invalid(format!(
                "{rivals} draws numbers that are outside the interval of {}",
                contest.name
            )));
        }

        let middle = rivals.quantile(0.5_f64.ln())?;
        let parts = contest.part_at(&middle.into()).into_iter();
        let payoffs = parts.flat_map(|part| &part.payoffs).flatten();
        let sizes = payoffs.map(|payoff| payoff.at_f64(&[middle; 3]).abs());
        Ok(Against {
            contest,
            rivals,
            support,
            at_stake: sizes.fold(0.0, f64::max),
            control,
        })
    }

    /// The pieces of a stretch below the support, in it and above it.
    fn cut(&self, stretch: &Stretch) -> Vec<Stretch> {
        let ends = std::iter::once(&self.support.low).chain(&self.support.high);
        stretch.cut_at(&Vec::from_iter(ends.cloned()))
    }

    fn is_inside(&self, stretch: &Stretch) -> bool {
        let point = stretch.inner_point();
        point.is_some_and(|point| self.support.contains(&point.into()))
    }

    /// The payoff on a stretch that lies in the support or outside it, if it is a ratio of polynomials there.
    fn formula(&self, part: &Part, stretch: &Stretch) -> Option<Quotient> {
        if !self.is_inside(stretch) {
            let is_below = stretch.low.compare(&self.support.low).is_lt();
            return part.payoff(if is_below {
                0
            } else {
                self.contest.players - 1
            });
        }
        match self.contest.pays_by_rival() {
            true => self.level_in_attrition(part).map(Quotient::from),
            false => remainder(&part.expected(), &self.rivals.implicit_cdf()?),
        }
    }

    /// The payoff against an exponential rival, if it is level: the loser pays by their own action, and the winner by the
    /// loser's. Its slope is then the chance that the rival is still in, times `rate · (winning − losing) + losing′`.
    fn level_in_attrition(&self, part: &Part) -> Option<Rational> {
        let rate = self.rivals.rate()?;
        let losing = part.payoff(0)?;
        let winning = part.payoffs[1].as_ref()?.as_quotient(RIVAL)?;
        let slope = (winning - &losing) * Quotient::from(rate.clone()) + losing.derivative();
        let is_whole = self.contest.stretches().count() == 1;
        losing
            .at(&Rational::ZERO)
            .filter(|_| is_whole && slope.is_zero())
    }

    fn in_floats(&self, part: &Part, action: f64) -> Result<f64> {
        let paid = |lower: usize, rival: f64| {
            let payoff = part.payoffs[lower].as_ref();
            payoff.map_or(0.0, |payoff| payoff.at_f64(&[action, 0.0, rival]))
        };
        if self.contest.pays_by_rival() {
            let mut sum = 0.0;
            for side in self.support.cut_at(&[action.into()]) {
                let lower = usize::from(side.low.to_f64() < action);
                let paid = |rival| Ok(paid(lower, rival));
                sum += self
                    .rivals
                    .integral_in_floats(&paid, &side, self.at_stake, self.control)?;
            }
            return Ok(sum);
        }

        // The mean over a binomial rank, by de Casteljau's steps.
        let cdf = self.rivals.cdf(action)?;
        let mut means = Vec::from_iter((0..self.contest.players).map(|lower| paid(lower, 0.0)));
        while means.len() > 1 {
            let pairs = means.windows(2);
            means = pairs
                .map(|pair| pair[0] + cdf * (pair[1] - pair[0]))
                .collect();
        }
        Ok(means[0])
    }

    fn mean(&self) -> Result<Real> {
        let mut pieces = Vec::new();
        for (whole, part) in self.contest.stretches() {
            let inside = self
                .cut(whole)
                .into_iter()
                .filter(|own| self.is_inside(own));
            pieces.extend(inside.map(|own| (self.formula(part, &own), part, own)));
        }
        let mut levels = pieces.iter().map(|own| own.0.as_ref()?.as_constant());
        if let Ok(Some(level)) = levels.all_equal_value() {
            return Ok(level.into());
        }

        let mut sum = Real::from(Rational::ZERO);
        for (formula, part, stretch) in pieces {
            let term = match formula {
                Some(formula) => self.rivals.integral(&formula, &stretch, self.control)?,
                None => {
                    let paid = |action| self.in_floats(part, action);
                    let area = self.rivals.integral_in_floats(
                        &paid,
                        &stretch,
                        self.at_stake,
                        self.control,
                    );
                    area?.into()
                }
            };
            sum = plus(&sum, &term, self.control)?;
        }
        let is_noise = !sum.is_exact() && sum.to_f64().abs() < NOISE * self.at_stake;
        Ok(if is_noise { 0.0.into() } else { sum })
    }

    /// Nothing if the payoff is undefined there.
    fn try_point(&self, part: &Part, point: &Rational) -> Result<Option<Trial>> {
        let action = Real::from(point.clone());
        let cdf = self.rivals.chance_below(&action, self.control)?;
        let rivals = self.contest.players - 1;
        let ranks = match cdf.as_rational() {
            Some(cdf) if cdf.is_zero() => 0..=0,
            Some(cdf) if cdf.is_one() => rivals..=rivals,
            _ => 0..=rivals,
        };
        if part.payoffs[ranks].iter().any(Option::is_none) {
            return Ok(None);
        }
        let exact = match part.expected().as_quotient(CDF) {
            Some(expected) => value_at(&expected, &cdf, self.control)?,
            None => None,
        };
        let payoff = match exact {
            Some(exact) => exact,
            None => self.in_floats(part, point.to_f64())?.into(),
        };
        Ok(Some(Trial {
            action,
            approach: None,
            payoff,
        }))
    }

    /// Those of a stretch within the `whole` of a part. `current` is what the distribution itself pays.
    fn add_peaks(
        &self,
        part: &Part,
        whole: &Stretch,
        stretch: &Stretch,
        current: &Real,
        trials: &mut Vec<Trial>,
    ) -> Result<()> {
        let Some(formula) = self.formula(part, stretch) else {
            trials.push(self.search(part, stretch)?);
            return Ok(());
        };
        let Some(peaks) = stretch.peaks(&formula, self.control)? else {
            trials.extend(self.far_above(&formula, stretch, current)?);
            return Ok(());
        };
        for peak in peaks {
            let approach = match &peak.at {
                None => Some(Approach::Upwards),
                Some(at) if whole.contains(at) => None,
                Some(at) if at.compare(&whole.low).is_eq() => Some(Approach::FromAbove),
                Some(_) => Some(Approach::FromBelow),
            };
            trials.push(Trial {
                action: peak.at.unwrap_or(stretch.low.clone()),
                approach,
                payoff: peak.value,
            });
        }
        Ok(())
    }

    /// For a payoff without bound: an action that gains.
    fn far_above(
        &self,
        formula: &Quotient,
        stretch: &Stretch,
        current: &Real,
    ) -> Result<Option<Trial>> {
        let level = nearby(current).abs().ceil() * Rational::from(2) + Rational::ONE;
        let excess = formula - Quotient::from(level.clone());
        let parts = stretch.cut_at(&stretch.roots(excess.numerator(), self.control)?);
        Ok(parts.iter().find_map(|part| {
            let action = part.inner_point()?;
            let payoff = formula.at(&action).filter(|payoff| *payoff > level)?;
            Some(Trial {
                action: action.into(),
                approach: None,
                payoff: payoff.into(),
            })
        }))
    }

    /// The best point of a grid, refined between its neighbours. Without a top, the grid ends well past the support.
    fn search(&self, part: &Part, stretch: &Stretch) -> Result<Trial> {
        let low = stretch.low.to_f64();
        let far = low.max(self.rivals.quantile(-1e-9)?) + self.rivals.scale();
        let high = stretch.high.as_ref().map_or(far, Real::to_f64);
        let point = |step: usize| {
            let share = (step as f64 / SEARCH_STEPS as f64).clamp(1e-12, 1.0 - 1e-12);
            low + (high - low) * share
        };
        let mut heights = Vec::new();
        for step in 0..=SEARCH_STEPS {
            self.control.check()?;
            heights.push(self.in_floats(part, point(step))?);
        }
        let top = (0..=SEARCH_STEPS).max_by(|&a, &b| heights[a].total_cmp(&heights[b]));
        let top = top.unwrap_or(0);
        let (action, payoff) = maximum(
            &|action| self.in_floats(part, action),
            point(top.saturating_sub(1)),
            point(top + 1),
            1e-10 * (high - low),
        )?;
        Ok(Trial {
            action: action.into(),
            approach: None,
            payoff: payoff.max(heights[top]).into(),
        })
    }
}

/// A payoff in the action and the cdf, divided by the cdf's equation. Nothing unless what is left is free of the cdf.
fn remainder(payoff: &Formula, cdf: &ImplicitCdf) -> Option<Quotient> {
    let coefficients = |polynomial: &Multivariate| {
        let coefficients = polynomial.coefficients_in(CDF).into_iter();
        let in_action = coefficients.map(|own| own.as_polynomial(OWN).map(Quotient::from));
        in_action.collect::<Option<Vec<_>>>()
    };
    let mut rest = coefficients(payoff.numerator())?;
    let mut divisor = coefficients(&cdf.equation)?;
    let leading = divisor.pop()?;
    while rest.len() > divisor.len() {
        let factor = rest.pop()?.checked_div(&leading)?;
        for (own, term) in rest.iter_mut().rev().zip(divisor.iter().rev()) {
            *own -= &(&factor * term);
        }
    }
    let bottom: Polynomial = payoff.denominator().as_polynomial(OWN)?;
    let is_free = rest.iter().skip(1).all(Quotient::is_zero);
    let constant = rest.into_iter().next().unwrap_or_default();
    constant.checked_div(&bottom.into()).filter(|_| is_free)
}
