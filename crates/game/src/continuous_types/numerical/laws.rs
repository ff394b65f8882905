//! Draws in floats.

use crate::continuous::{Continuous, Law, variable};
use crate::continuous_types::Draw;
use selten_math::numeric::normal_density;
use selten_math::polynomial::{Formula, Multivariate};
use selten_math::systems::{Interval, System};
use selten_math::{Error, Rational, Result};

/// So many deviations, or so many means of an exponential distribution, leave a probability below 1e-21.
const NORMAL_REACH: f64 = 10.0;
const EXPONENTIAL_REACH: f64 = 50.0;
/// A normal density counts as another piece past so many deviations, so that a narrow one is not missed.
const BAND: f64 = 6.0;

/// A law at one point of the earlier moves.
pub enum Floats<'a> {
    Uniform { low: f64, width: f64 },
    Normal { mean: f64, deviation: f64 },
    Exponential { rate: f64 },
    Other(&'a crate::auction::Distribution),
}

impl<'a> Floats<'a> {
    pub fn of(law: &'a Law, point: &[f64]) -> Result<Floats<'a>> {
        let normal = |mean: f64, variance: f64| Floats::Normal {
            mean,
            deviation: variance.sqrt(),
        };
        let uniform = |(low, high): (f64, f64)| Floats::Uniform {
            low,
            width: high - low,
        };
        let floats = match law {
            Law::Uniform { low, high } => uniform((low.at_f64(point), high.at_f64(point))),
            Law::Normal { mean, variance } => normal(mean.at_f64(point), variance.at_f64(point)),
            Law::Exponential { rate } => Floats::Exponential {
                rate: rate.at_f64(point),
            },
            Law::Fixed(own) => match own.as_normal() {
                Some((mean, variance)) => normal(mean.to_f64(), variance.to_f64()),
                None if own.high().is_none() => Floats::Exponential {
                    rate: own.scale().recip(),
                },
                None if own.polynomial().is_some_and(|cdf| cdf.degree() == 1) => {
                    uniform(own.range())
                }
                None => Floats::Other(own),
            },
        };
        let spread = match floats {
            Floats::Uniform { width, .. } => width,
            Floats::Normal { deviation, .. } => deviation,
            Floats::Exponential { rate } => rate,
            Floats::Other(_) => 1.0,
        };
        match spread >= 0.0 {
            true => Ok(floats),
            false => Err(Error::Invalid(
                "after some earlier moves, a distribution has an empty support".into(),
            )),
        }
    }

    /// The value for a place between 0 and 1, and the weight that it has there. With `is_smooth` the weight fades at
    /// the ends, as a rule of high order needs; otherwise it is as even as may be.
    pub fn drawn(&self, place: f64, is_smooth: bool) -> Result<(f64, f64)> {
        let rest = 1.0 - place;
        Ok(match *self {
            Floats::Uniform { low, width } => (low + width * place, 1.0),
            Floats::Normal { mean, deviation } => {
                let stretch = if is_smooth { 1.5 } else { 0.65 };
                let z = stretch * (place / rest).ln();
                (
                    mean + deviation * z,
                    normal_density(z) * stretch / (place * rest),
                )
            }
            Floats::Exponential { rate } => {
                let stretch = if is_smooth { 6.0 } else { 2.0 };
                (
                    -stretch * (-place).ln_1p() / rate,
                    stretch * rest.powf(stretch - 1.0),
                )
            }
            Floats::Other(own) if is_smooth => {
                let chance = place * place * (3.0 - 2.0 * place);
                (own.quantile(chance.ln())?, 6.0 * place * rest)
            }
            Floats::Other(own) => (own.quantile(place.ln())?, 1.0),
        })
    }

    /// With the number of the piece on which the value lies.
    pub fn density(&self, value: f64) -> Result<(f64, i64)> {
        Ok(match *self {
            Floats::Uniform { low, .. } if value < low => (0.0, -1),
            Floats::Uniform { low, width } if value >= low + width => (0.0, 1),
            Floats::Uniform { width, .. } => (width.recip(), 0),
            Floats::Normal { mean, deviation } => {
                let z = (value - mean) / deviation;
                (normal_density(z) / deviation, ((z / BAND) as i64).signum())
            }
            Floats::Exponential { .. } if value < 0.0 => (0.0, -1),
            Floats::Exponential { rate } => (rate * (-rate * value).exp(), 0),
            Floats::Other(own) => (own.density(value)?, 0),
        })
    }
}

impl Draw {
    /// What is positive but for a probability below 1e-21, if its support has no end and its spread is a number.
    pub(in crate::continuous_types) fn likely_margins(&self) -> Vec<Formula> {
        let number = |float: f64| Rational::from_f64(float).map(Formula::from);
        if let Some((mean, variance)) = self.law.as_normal() {
            let reach = variance
                .as_constant()
                .and_then(|own| number(NORMAL_REACH * own.to_f64().sqrt()));
            let distance = &self.value - mean;
            return reach.map_or(Vec::new(), |reach| {
                vec![&reach - &distance, reach + distance]
            });
        }
        let open = self.law.as_fixed().filter(|own| own.high().is_none());
        let top = open.and_then(|own| number(own.range().1));
        Vec::from_iter(top.map(|top| top - &self.value))
    }
}

impl Continuous {
    /// Round bounds on the draws without an end that a decision has seen, which cut off only their far tails.
    pub fn likely_seen(&self, decision: usize) -> System {
        let reach = self.reach();
        let mut region = System::default();
        for earlier in self.decisions[decision].numbers_seen() {
            let Some([low, high]) = self.decisions[earlier].law().map(Law::ends) else {
                continue;
            };
            let side = reach[variable(earlier)];
            if !side.width().is_normal() {
                continue;
            }
            let unit = Rational::from(10).pow(side.width().log10().floor() as i64 - 2);
            let beyond = |end: f64| {
                let steps = Rational::from_f64((end / unit.to_f64()).round())?;
                Some(Multivariate::variable(variable(earlier)) - Multivariate::from(steps * &unit))
            };
            region
                .nonnegative
                .extend(beyond(side.low).filter(|_| low.is_none()));
            region
                .nonnegative
                .extend(beyond(side.high).filter(|_| high.is_none()).map(|own| -own));
        }
        region
    }

    /// By variable, bounds on its values but for those of a probability below 1e-21. A move that is seen has those of
    /// all the moves that may stand in its place.
    pub fn reach(&self) -> Vec<Interval> {
        let mut reach = vec![Interval::WHOLE; self.spare_variable()];
        for (decision, own) in self.decisions.iter().enumerate() {
            let bounds = |formula: &Formula| formula.enclosure(&|k| reach[k]);
            let (low, high) = match (own.law(), own.interval()) {
                (Some(Law::Fixed(own)), _) => own.range(),
                (Some(Law::Uniform { low, high }), _) => (bounds(low).low, bounds(high).high),
                (Some(Law::Normal { mean, variance }), _) => {
                    let all = bounds(mean).widened(NORMAL_REACH * bounds(variance).high.sqrt());
                    (all.low, all.high)
                }
                (Some(Law::Exponential { rate }), _) => {
                    (0.0, EXPONENTIAL_REACH / bounds(rate).low.max(0.0))
                }
                (_, Some((low, high))) => (
                    bounds(low).low,
                    high.map_or(f64::INFINITY, |own| bounds(own).high),
                ),
                _ => continue,
            };
            reach[variable(decision)] = Interval { low, high };
        }
        for own in &self.decisions {
            for (formal, &actual) in own
                .also_seen
                .iter()
                .flat_map(|list| own.numbers_seen().zip(list))
            {
                let other = reach[variable(actual)];
                let side = &mut reach[variable(formal)];
                side.low = side.low.min(other.low);
                side.high = side.high.max(other.high);
            }
        }
        reach
    }
}
