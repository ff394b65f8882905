//! What a continuous type or a continuous move of chance is drawn from. Its parameters may depend on earlier moves.

use crate::auction::Distribution;
use selten_math::piecewise::{POSITIVE, Piecewise, Regions};
use selten_math::polynomial::{Formula, Function};
use selten_math::systems::System;
use selten_math::{Rational, Result};

/// A distribution, whose parameters are formulas unless it is fixed.
#[derive(Clone, Debug, PartialEq)]
pub enum Law {
    Fixed(Distribution),
    Uniform { low: Formula, high: Formula },
    Normal { mean: Formula, variance: Formula },
    Exponential { rate: Formula },
}

impl Law {
    /// Of its support. Either may be missing.
    pub fn ends(&self) -> [Option<Formula>; 2] {
        match self {
            _ if self.as_normal().is_some() => [None, None],
            Law::Fixed(own) => [Some(own.low()), own.high()].map(|end| Some(end?.clone().into())),
            Law::Uniform { low, high } => [Some(low.clone()), Some(high.clone())],
            _ => [Some(Rational::ZERO.into()), None],
        }
    }

    /// The mean and the variance.
    pub fn as_normal(&self) -> Option<(Formula, Formula)> {
        match self {
            Law::Normal { mean, variance } => Some((mean.clone(), variance.clone())),
            Law::Fixed(own) => {
                let (mean, variance) = own.as_normal()?;
                Some((mean.clone().into(), variance.clone().into()))
            }
            _ => None,
        }
    }

    pub fn as_fixed(&self) -> Option<&Distribution> {
        match self {
            Law::Fixed(distribution) => Some(distribution),
            _ => None,
        }
    }

    /// Whether no parameter was rounded.
    pub fn is_exact(&self) -> bool {
        self.as_fixed()
            .is_none_or(Distribution::has_exact_parameters)
    }

    pub fn parameters(&self) -> Vec<&Formula> {
        match self {
            Law::Fixed(_) => Vec::new(),
            Law::Uniform { low, high } => vec![low, high],
            Law::Normal { mean, variance } => vec![mean, variance],
            Law::Exponential { rate } => vec![rate],
        }
    }

    /// What must be positive for it to be a distribution.
    pub fn spread(&self) -> Option<Formula> {
        match self {
            Law::Fixed(_) => None,
            Law::Uniform { low, high } => Some(high - low),
            Law::Normal { variance, .. } => Some(variance.clone()),
            Law::Exponential { rate } => Some(rate.clone()),
        }
    }

    /// With formulas in the place of some variables in its parameters.
    pub fn compose(&self, value: &dyn Fn(usize) -> Option<Formula>) -> Result<Law> {
        Ok(match self {
            Law::Fixed(_) => self.clone(),
            Law::Uniform { low, high } => Law::Uniform {
                low: low.compose(value)?,
                high: high.compose(value)?,
            },
            Law::Normal { mean, variance } => Law::Normal {
                mean: mean.compose(value)?,
                variance: variance.compose(value)?,
            },
            Law::Exponential { rate } => Law::Exponential {
                rate: rate.compose(value)?,
            },
        })
    }

    /// The parts of a region in which a value lies inside the support.
    pub fn supporting(
        &self,
        value: &Formula,
        region: &System,
        regions: &Regions,
    ) -> Result<Vec<System>> {
        let [low, high] = self.ends();
        let margins = [low.map(|low| value - low), high.map(|high| high - value)];
        let mut parts = vec![region.clone()];
        for margin in margins.iter().flatten() {
            parts = regions.parts_of_all(parts, margin, &POSITIVE)?;
        }
        Ok(parts)
    }

    /// At a value inside the support. Nothing if it has no formula.
    pub fn density(&self, value: &Formula, regions: &Regions) -> Result<Option<Piecewise>> {
        let exponential = |rate: &Formula| Ok(rate * (-(rate * value)).apply(Function::Exp)?);
        let normal = self
            .as_normal()
            .map(|(mean, variance)| Law::Normal { mean, variance });
        let formula: Result<Formula> = match normal.as_ref().unwrap_or(self) {
            Law::Normal { mean, variance } => {
                let deviation = variance.apply(Function::Root(2))?;
                let standard = (value - mean).checked_div(&deviation)?;
                standard
                    .apply(Function::NormalDensity)?
                    .checked_div(&deviation)
            }
            Law::Uniform { low, high } => (high - low).pow(-1),
            Law::Exponential { rate } => exponential(rate),
            Law::Fixed(own) => match (own.rate(), own.exact_density()) {
                (Some(rate), _) => exponential(&rate.clone().into()),
                (_, Some(density)) => {
                    let whole = System::default();
                    let at_value = regions.composed(&whole, &density, &|_| Some(value.clone()));
                    return at_value.map(Some);
                }
                _ => return Ok(None),
            },
        };
        Ok(Some(formula?.into()))
    }

    /// `uniform(theta - 1, theta + 1)`.
    pub fn text(&self, names: &[&str]) -> String {
        match self {
            Law::Fixed(distribution) => distribution.to_string(),
            Law::Uniform { low, high } => {
                format!("uniform({}, {})", low.text(names), high.text(names))
            }
            Law::Normal { mean, variance } => {
                let deviation = variance.apply(Function::Root(2));
                let deviation = deviation.as_ref().unwrap_or(variance);
                format!("normal({}, {})", mean.text(names), deviation.text(names))
            }
            Law::Exponential { rate } => format!("exponential({})", rate.text(names)),
        }
    }
}
