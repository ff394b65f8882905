//! How far a profile in floats is from a Nash equilibrium, and Newton's method on the ties that its support demands.
//!
//! A degenerate game's branch nears its end too slowly for floats to follow it there. But once the support is known,
//! the rest of the way is short, even if the equilibria on that support are a continuum.

use std::ops::Range;

use super::branch::normalize;
use super::logit::{Values, likeliest};
use super::ranges;
use selten_math::numeric::{Equations, Linearization, Newton, equilibrate};
use selten_math::{Control, Result};

const NEWTON: Newton = Newton {
    max_steps: 60,
    tolerance: 4.0 * f64::EPSILON,
    rounding: f64::EPSILON,
    longest_step: 0.5,
    max_contraction: 0.9,
    least_pivot: Some(1e-7),
};

/// By action: how much more it is worth than its block's likeliest, and the derivatives of that by the logarithms.
struct Leads {
    leads: Vec<f64>,
    slopes: Vec<f64>,
}

impl Leads {
    fn new(values: &dyn Values, profile: &[f64]) -> Leads {
        let size = profile.len();
        let logs: Vec<f64> = profile.iter().map(|own| own.ln()).collect();
        let mut leads = vec![0.0; size];
        let mut slopes = vec![0.0; size * size];
        values.evaluate(&logs, f64::MIN_POSITIVE.ln(), &mut leads, &mut slopes);

        // Each block's values and slopes are counted from those of its likeliest action.
        for range in ranges(values.sizes()) {
            let base = range.start + likeliest(&profile[range.clone()]);
            let base_value = leads[base];
            let base_slopes = slopes[base * size..][..size].to_vec();
            for place in range {
                leads[place] -= base_value;
                for (slope, base) in slopes[place * size..].iter_mut().zip(&base_slopes) {
                    *slope -= base;
                }
            }
        }
        Leads { leads, slopes }
    }

    fn slopes(&self, place: usize) -> &[f64] {
        &self.slopes[place * self.leads.len()..][..self.leads.len()]
    }
}

/// Two measures of how far a profile is from an equilibrium.
pub struct Regret {
    /// The most that a block gains by deviating.
    pub gain: f64,
    /// The share by which the probabilities would have to change, at least, to remove every gain. Unlike the gain, it
    /// does not look small merely because some other payoff is huge.
    pub relative: f64,
}

pub fn regret(values: &dyn Values, profile: &[f64]) -> Regret {
    let found = Leads::new(values, profile);
    let mut regret = Regret {
        gain: 0.0,
        relative: 0.0,
    };
    for range in ranges(values.sizes()) {
        let best = found.leads[range.clone()]
            .iter()
            .copied()
            .fold(0.0, f64::max);
        let mut gain = 0.0;
        for place in range {
            let lead = found.leads[place];
            gain += profile[place] * (best - lead);

            // An action is out of line if it leads, or if it is played and trails.
            if lead > 0.0 || (lead < 0.0 && profile[place] > 0.0) {
                let stake: f64 = found.slopes(place).iter().map(|slope| slope.abs()).sum();
                regret.relative = regret.relative.max(lead.abs() / stake.max(lead.abs()));
            }
        }
        regret.gain = regret.gain.max(gain);
    }
    regret
}

/// A profile with the same support that is nearer to an equilibrium, if there is one close by.
pub fn sharpened(values: &dyn Values, guess: &[f64], control: &Control) -> Result<Vec<f64>> {
    let played: Vec<usize> = (0..guess.len())
        .filter(|&place| guess[place] > 0.0)
        .collect();
    let start = played.iter().map(|&place| guess[place]).collect();
    let is_tied = guess.iter().map(|&own| own > 0.0).collect();
    let mut ties = Ties {
        values,
        ranges: ranges(values.sizes()),
        played,
        is_tied,
    };
    let found = NEWTON.solve(&mut ties, start, control)?;
    let mut profile = ties.profile(&found.point);
    for range in ties.ranges {
        normalize(&mut profile[range]);
    }
    Ok(profile)
}

/// The unknowns are the probabilities that are played, and each is measured against itself.
struct Ties<'a> {
    values: &'a dyn Values,
    ranges: Vec<Range<usize>>,
    played: Vec<usize>,
    /// By action: whether it is played, or has been seen to lead those that are.
    is_tied: Vec<bool>,
}

impl Ties<'_> {
    fn profile(&self, point: &[f64]) -> Vec<f64> {
        let mut profile = vec![0.0; self.is_tied.len()];
        for (&place, &own) in self.played.iter().zip(point) {
            profile[place] = own;
        }
        profile
    }
}

impl Equations for Ties<'_> {
    fn linearize(&mut self, point: &[f64]) -> Result<Linearization> {
        let profile = self.profile(point);
        let found = Leads::new(self.values, &profile);
        let mut residual = Vec::new();
        let mut jacobian = Vec::new();

        // Each block's probabilities add up to 1.
        for range in &self.ranges {
            residual.push(profile[range.clone()].iter().sum::<f64>() - 1.0);
            jacobian.extend(self.played.iter().map(|place| {
                if range.contains(place) {
                    profile[*place]
                } else {
                    0.0
                }
            }));
        }

        // An action that is played, or has once been in the lead, must tie with its block's likeliest.
        for (place, is_tied) in self.is_tied.iter_mut().enumerate() {
            *is_tied |= found.leads[place] > 0.0;
            if *is_tied {
                let mut lead = found.leads[place];
                let mut slopes: Vec<f64> = self
                    .played
                    .iter()
                    .map(|&other| found.slopes(place)[other])
                    .collect();
                equilibrate(&mut lead, &mut slopes);
                residual.push(lead);
                jacobian.extend(slopes);
            }
        }
        Ok(Linearization { residual, jacobian })
    }

    fn subtract(&self, point: &mut [f64], error: &[f64]) {
        for (own, error) in point.iter_mut().zip(error) {
            *own -= *own * error;
        }
    }
}
