//! The distribution of a signal at one value of the draw, in floats.

use std::f64::consts::TAU;

use super::{DRAW, Ranked};
use crate::auction::Distribution;
use crate::continuous::Law;
use selten_math::numeric::{Accuracy, Curve, ln_normal_cdf, ln_one_minus_exp};
use selten_math::{Control, Result};

/// How many deviations of a normal signal, and how many means of an exponential one, are taken for all of it.
const DEVIATIONS: f64 = 12.0;
const MEANS: f64 = 70.0;

#[derive(Clone, Copy)]
pub(super) enum Conditional<'a> {
    Fixed(&'a Distribution, Option<&'a Curve>),
    Uniform { low: f64, high: f64 },
    Normal { mean: f64, deviation: f64 },
    Exponential { rate: f64 },
}

pub(super) fn mean_below(distribution: &Distribution, control: &Control) -> Result<Curve> {
    let accuracy = Accuracy {
        tolerance: 1e-13 * distribution.scale(),
        control,
    };
    Curve::running_mean(
        &Ok,
        &|signal| distribution.ln_cdf(signal),
        distribution.range(),
        accuracy,
    )
}

impl Ranked {
    pub(super) fn given(&self, draw: f64) -> Conditional<'_> {
        let point = &[draw; DRAW + 1];
        match &self.signals {
            Law::Fixed(distribution) => Conditional::Fixed(distribution, self.mean_below.as_ref()),
            Law::Uniform { low, high } => Conditional::Uniform {
                low: low.at_f64(point),
                high: high.at_f64(point),
            },
            Law::Normal { mean, variance } => Conditional::Normal {
                mean: mean.at_f64(point),
                deviation: variance.at_f64(point).sqrt(),
            },
            Law::Exponential { rate } => Conditional::Exponential {
                rate: rate.at_f64(point),
            },
        }
    }
}

impl Conditional<'_> {
    /// Outside it, the density is zero or negligible.
    pub fn range(self) -> [f64; 2] {
        match self {
            Conditional::Fixed(distribution, _) => distribution.range().into(),
            Conditional::Uniform { low, high } => [low, high],
            Conditional::Normal { mean, deviation } => {
                [-DEVIATIONS, DEVIATIONS].map(|z| mean + z * deviation)
            }
            Conditional::Exponential { rate } => [0.0, (MEANS / rate).min(1e100)],
        }
    }

    pub fn ln_cdf(self, signal: f64) -> Result<f64> {
        Ok(match self {
            Conditional::Fixed(distribution, _) => distribution.ln_cdf(signal)?,
            Conditional::Uniform { low, .. } if signal <= low => f64::NEG_INFINITY,
            Conditional::Uniform { low, high } => ((signal - low) / (high - low)).ln().min(0.0),
            Conditional::Normal { mean, deviation } => ln_normal_cdf((signal - mean) / deviation),
            Conditional::Exponential { rate } => ln_one_minus_exp(-rate * signal.max(0.0)),
        })
    }

    pub fn density(self, signal: f64) -> Result<f64> {
        Ok(match self {
            Conditional::Fixed(distribution, _) => distribution.density(signal)?,
            Conditional::Uniform { low, high } if low < signal && signal < high => {
                (high - low).recip()
            }
            Conditional::Uniform { .. } => 0.0,
            Conditional::Normal { mean, deviation } => {
                let z = (signal - mean) / deviation;
                (-z * z / 2.0).exp() / (deviation * TAU.sqrt())
            }
            Conditional::Exponential { rate } => rate * (-rate * signal).exp(),
        })
    }

    /// The mean of a signal above this one, and of one below it. Where there is none, any number serves.
    pub fn means_around(self, signal: f64) -> Result<[f64; 2]> {
        let ln_below = self.ln_cdf(signal)?;
        let (below, above) = (ln_below.exp(), -ln_below.exp_m1());
        let means = match self {
            Conditional::Fixed(_, None) => [signal; 2],
            Conditional::Fixed(_, Some(curve)) => {
                let lower = curve.at(signal);
                [lower + (curve.end() - lower) / above, lower]
            }
            Conditional::Uniform { low, high } => {
                [high, low].map(|end| end.midpoint(signal.max(low).min(high)))
            }
            Conditional::Normal { mean, deviation } => {
                let pull = deviation * deviation * self.density(signal)?;
                [mean + pull / above, mean - pull / below]
            }
            Conditional::Exponential { rate } => {
                [signal + rate.recip(), rate.recip() - signal * above / below]
            }
        };
        Ok(means.map(|mean| if mean.is_finite() { mean } else { signal }))
    }
}
