//! The principal branch of logit quantal response equilibria, from uniform play at λ = 0 to a Nash equilibrium.
//!
//! Each action's probability is proportional to exp(λ · value) (McKelvey and Palfrey, *Games and Economic Behavior* 10,
//! 1995). The unknowns are the logarithms of the probabilities, which keeps the equations mild as some of them vanish
//! (Turocy, *Games and Economic Behavior* 51, 2005).

use std::ops::{Range, RangeInclusive};

use super::ranges;
use crate::math::systems::{Homotopy, Path};
use crate::math::{Control, Error, Result};

/// The most actions in all. Each step solves a dense system of that size.
pub const MAX_ACTIONS: usize = 1000;
/// The most steps along one branch.
const MAX_STEPS: usize = 100_000;
/// With values of about 1 in size, the limit is not believed before the first λ, and floats give out after the second.
const SETTLING: f64 = 1e6;
const FARTHEST: f64 = 1e13;
/// Estimates of the limit that agree this well have converged.
const CONVERGED: f64 = 1e-11;
/// The values of λ at which the limit is guessed, and how many branches are followed for that.
const GUESSES: RangeInclusive<f64> = 20.0..=1e11;
const MAX_BRANCHES: usize = 4;

/// What each action is worth against a flat profile. Values should be about 1 in size.
pub trait Values {
    /// The number of actions in each block.
    fn sizes(&self) -> &[usize];

    /// Fills in the values and, row by row, their derivatives by the logarithms of the probabilities. Both arrive as zeros.
    fn evaluate(&self, logs: &[f64], values: &mut [f64], jacobian: &mut [f64]);
}

/// The equations of the branch.
pub struct Logit<'a> {
    values: &'a dyn Values,
    pub attempt: usize,
    ranges: Vec<Range<usize>>,
    /// The logarithms of the probabilities at λ = 0.
    start: Vec<f64>,
}

pub struct Branch<'a> {
    pub logit: &'a Logit<'a>,
    path: Path<'a>,
    steps: usize,
}

impl<'a> Logit<'a> {
    pub fn new(values: &'a dyn Values) -> Logit<'a> {
        Logit::tilted(values, 0)
    }

    /// Play starts in proportion to weights, which also multiply the exponentials. They are equal in attempt 0; each later
    /// attempt has unequal ones of its own, which undo bifurcations.
    fn tilted(values: &'a dyn Values, attempt: usize) -> Logit<'a> {
        let weight = move |place: usize| 1.0 + (attempt as f64 * (place + 1) as f64 * 0.618_033_988_75).fract();
        let ranges = ranges(values.sizes());
        let logs = |range: &Range<usize>| {
            let total: f64 = range.clone().map(weight).sum();
            range.clone().map(move |place| (weight(place) / total).ln())
        };
        Logit { values, attempt, start: ranges.iter().flat_map(logs).collect(), ranges }
    }

    /// The branch at λ = 0.
    pub fn branch(&self) -> Result<Branch<'_>> {
        if self.start.len() > MAX_ACTIONS {
            return Err(Error::Limit(format!(
                "logit equilibria are followed for at most {MAX_ACTIONS} actions in all"
            )));
        }
        Ok(Branch { logit: self, path: Path::new(self, [&self.start[..], &[0.0]].concat())?, steps: 0 })
    }

    /// Follows one branch after another, each from its own start, and shows `judge` the likely limit each time that λ has
    /// grown severalfold. It ends with the first answer that `judge` gives.
    pub fn guess_until<T>(
        values: &dyn Values,
        mut judge: impl FnMut(&Branch, Vec<f64>) -> Result<Option<T>>,
        control: &Control,
    ) -> Result<Option<T>> {
        for attempt in 0..MAX_BRANCHES {
            let logit = Logit::tilted(values, attempt);
            let (mut branch, mut next_guess) = (logit.branch()?, *GUESSES.start());
            while branch.lambda() < *GUESSES.end() {
                match branch.step_towards(f64::INFINITY, control) {
                    Err(Error::Failed(_)) => break,
                    other => other?,
                };
                if branch.lambda() < next_guess {
                    continue;
                }
                next_guess = 3.0 * branch.lambda();
                let guess = branch.estimate();
                if guess.iter().all(|own| own.is_finite())
                    && let Some(answer) = judge(&branch, guess)?
                {
                    return Ok(Some(answer));
                }
            }
        }
        Ok(None)
    }

    /// The most that a block gains by deviating from this profile.
    pub fn regret(&self, profile: &[f64]) -> f64 {
        let logs: Vec<f64> = profile.iter().map(|own| own.max(f64::MIN_POSITIVE).ln()).collect();
        let mut values = vec![0.0; logs.len()];
        self.values.evaluate(&logs, &mut values, &mut vec![0.0; logs.len().pow(2)]);
        let own = |range: &Range<usize>| {
            let best = values[range.clone()].iter().fold(f64::NEG_INFINITY, |best, &own| best.max(own));
            range.clone().map(|place| profile[place] * (best - values[place])).sum::<f64>()
        };
        self.ranges.iter().map(own).fold(0.0, f64::max)
    }
}

impl Homotopy for Logit<'_> {
    fn dimension(&self) -> usize {
        self.start.len()
    }

    fn evaluate(&self, point: &[f64], residual: &mut [f64], jacobian: &mut [f64]) {
        let size = self.start.len();
        let (logs, lambda) = (&point[..size], point[size]);
        let (mut values, mut slopes) = (vec![0.0; size], vec![0.0; size * size]);
        self.values.evaluate(logs, &mut values, &mut slopes);
        for (place, row) in jacobian.chunks_exact_mut(size + 1).enumerate() {
            let range = &self.ranges[self.ranges.partition_point(|range| range.end <= place)];
            let first = range.start;
            if place == first {
                range.clone().for_each(|own| row[own] = logs[own].exp());
                residual[place] = row[range.clone()].iter().sum::<f64>() - 1.0;
                continue;
            }
            let lead = values[place] - values[first];
            residual[place] = logs[place] - logs[first] - (self.start[place] - self.start[first]) - lambda * lead;
            let pairs = slopes[place * size..].iter().zip(&slopes[first * size..]);
            row[..size].iter_mut().zip(pairs).for_each(|(entry, (own, other))| *entry = lambda * (other - own));
            row[place] += 1.0;
            row[first] -= 1.0;
            row[size] = -lead;
        }
    }
}

impl Branch<'_> {
    pub fn lambda(&self) -> f64 {
        self.path.parameter()
    }

    /// The logarithms of the probabilities.
    pub fn logs(&self) -> &[f64] {
        &self.path.point()[..self.logit.start.len()]
    }

    pub fn probabilities(&self) -> Vec<f64> {
        self.normalized(self.logs().iter().map(|log| log.exp()).collect())
    }

    fn normalized(&self, mut weights: Vec<f64>) -> Vec<f64> {
        for range in &self.logit.ranges {
            let total: f64 = weights[range.clone()].iter().sum();
            weights[range.clone()].iter_mut().for_each(|own| *own /= total);
        }
        weights
    }

    /// Takes one step, and says whether it ended at `lambda`, which it does not pass.
    pub fn step_towards(&mut self, lambda: f64, control: &Control) -> Result<bool> {
        self.steps += 1;
        control.report("steps along the logit branch", self.steps as u64, None)?;
        if self.steps > MAX_STEPS || self.lambda() < 0.0 {
            return Err(Error::Failed("the logit branch could not be followed to its end".into()));
        }
        self.path.advance_to(lambda)
    }

    /// Where the branch seems to be heading. A probability that still falls like a power of λ is taken to vanish, and the
    /// others are extrapolated in 1/λ.
    pub fn estimate(&self) -> Vec<f64> {
        let (tangent, logs) = (self.path.tangent(), self.logs());
        let pace = self.lambda() / tangent[logs.len()];
        let mut weights = Vec::new();
        for range in &self.logit.ranges {
            let likeliest = logs[range.clone()].iter().fold(f64::NEG_INFINITY, |most, &own| most.max(own));
            weights.extend(range.clone().map(|place| match tangent[place] * pace {
                growth if growth.abs() < 0.15 => logs[place].exp() * (1.0 + growth),
                growth if growth < 0.0 && logs[place] < likeliest - 2.0 || logs[place] < -60.0 => 0.0,
                _ => logs[place].exp(),
            }));
        }
        self.normalized(weights)
    }

    /// Follows the branch to its end and returns the limit. `visit` sees every step.
    pub fn limit(&mut self, visit: &mut dyn FnMut(&Branch), control: &Control) -> Result<Vec<f64>> {
        let (mut estimate, mut estimated_at, mut best) = (Vec::new(), SETTLING / 4.0, (f64::INFINITY, Vec::new()));
        while self.lambda() < FARTHEST {
            match self.step_towards(f64::INFINITY, control) {
                Err(Error::Failed(_)) if self.lambda() > SETTLING => break,
                other => other?,
            };
            visit(self);
            if self.lambda() >= 2.0 * estimated_at {
                let previous = std::mem::replace(&mut estimate, self.estimate());
                let change = previous.iter().zip(&estimate).map(|(a, b)| (a - b).abs()).reduce(f64::max).unwrap_or(1.0);
                let error = change + self.logit.regret(&estimate);
                estimated_at = self.lambda();
                if error < best.0 {
                    best = (error, estimate.clone());
                }
                if error < CONVERGED {
                    break;
                }
            }
        }
        Some(best.1).filter(|limit| !limit.is_empty() && self.logit.regret(limit) < 1.0 / SETTLING).ok_or_else(|| {
            Error::Failed("the logit branch does not settle within the precision of floating point".into())
        })
    }
}
