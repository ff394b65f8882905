//! The principal branch of logit quantal response equilibria, from uniform play at λ = 0 to a Nash equilibrium.
//!
//! Each action's probability is proportional to exp(λ · value) (McKelvey and Palfrey, *Games and Economic Behavior* 10,
//! 1995). The unknowns are the logarithms of the probabilities, which keeps the equations mild as some of them vanish
//! (Turocy, *Games and Economic Behavior* 51, 2005). `branch` follows these equations, and those of games with states.

use super::ranges;
use selten_math::numeric::Homotopy;
use selten_math::{Control, Error, Rational, Result};
use std::cell::Cell;
use std::ops::Range;

pub use super::branch::{Branch, LogitEquations, Next, follow_branches};

/// The most actions in all. Each step solves a dense system of that size.
pub const MAX_ACTIONS: usize = 1000;
/// The logarithm of a probability that moves nothing, unless λ is large enough to make up for it.
const NEGLIGIBLE: f64 = -50.0;
/// From this λ the residuals are exact, even if the branch has not yet stuck.
const EXACT_FROM: f64 = 1e10;
/// An action stops being the zero of its block's values once its logarithm is this far below another's.
const OUT_OF_PLAY: f64 = 7.0;

/// What each action is worth against a flat profile. Values should be about 1 in size at most.
pub trait Values {
    /// The number of actions in each block.
    fn sizes(&self) -> &[usize];

    /// Fills in the values and, row by row, their derivatives by the logarithms of the probabilities. Both arrive as
    /// zeros. What happens with a probability whose logarithm is below `negligible` may be left out.
    fn evaluate(&self, logs: &[f64], negligible: f64, values: &mut [f64], jacobian: &mut [f64]);

    /// The values without any rounding, if the game is small enough for that to be affordable.
    fn exact(&self, _profile: &[Rational]) -> Option<Vec<Rational>> {
        None
    }
}

pub fn require_few_actions(actions: usize) -> Result<()> {
    if actions > MAX_ACTIONS {
        return Err(Error::Limit(format!(
            "logit equilibria are followed for at most {MAX_ACTIONS} actions in all"
        )));
    }
    Ok(())
}

/// The equations of the branch, for actions whose values depend only on the profile.
pub struct Logit<'a> {
    values: &'a dyn Values,
    ranges: Vec<Range<usize>>,
    /// The logarithms of the probabilities at λ = 0.
    prior: Vec<f64>,
    /// Whether the residuals are found in exact arithmetic.
    is_exact: Cell<bool>,
}

impl<'a> Logit<'a> {
    pub fn new(values: &'a dyn Values) -> Result<Logit<'a>> {
        let actions: usize = values.sizes().iter().sum();
        require_few_actions(actions)?;
        Ok(Logit {
            values,
            ranges: ranges(values.sizes()),
            prior: vec![0.0; actions],
            is_exact: Cell::new(false),
        })
    }

    /// The point at λ = 0, if play starts in proportion to the exponentials of these scores.
    pub(super) fn start_from(&mut self, scores: &[f64]) -> Vec<f64> {
        for range in &self.ranges {
            let own = &scores[range.clone()];
            let best = own[likeliest(own)];
            let total = own
                .iter()
                .map(|score| (score - best).exp())
                .sum::<f64>()
                .ln();
            for place in range.clone() {
                self.prior[place] = scores[place] - best - total;
            }
        }
        [&self.prior[..], &[0.0]].concat()
    }

    /// The values less that of each block's likeliest action, rounded only at the end.
    ///
    /// λ magnifies the rounding of the values, and a degenerate game has directions in which nothing pushes back. The
    /// rounding of the probabilities does no such harm, since the Jacobian knows what it does.
    fn exact_leads(&self, logs: &[f64], negligible: f64) -> Option<Vec<f64>> {
        let mut profile = Vec::with_capacity(logs.len());
        for &log in logs {
            let probability = if log < negligible { 0.0 } else { log.exp() };
            profile.push(Rational::from_f64(probability)?);
        }
        let values = self.values.exact(&profile)?;
        let mut leads = Vec::with_capacity(values.len());
        for range in &self.ranges {
            let base = &values[range.start + likeliest(&logs[range.clone()])];
            leads.extend(
                values[range.clone()]
                    .iter()
                    .map(|value| (value - base).to_f64()),
            );
        }
        Some(leads)
    }
}

impl LogitEquations for Logit<'_> {
    fn sizes(&self) -> &[usize] {
        self.values.sizes()
    }

    fn start(&mut self, attempt: usize, _: &Control) -> Result<Vec<f64>> {
        for range in &self.ranges {
            let total: f64 = range
                .clone()
                .map(|place| prior_weight(attempt, place))
                .sum();
            for place in range.clone() {
                self.prior[place] = (prior_weight(attempt, place) / total).ln();
            }
        }
        self.is_exact.set(false);
        Ok([&self.prior[..], &[0.0]].concat())
    }

    fn scores(&self, unknowns: &[f64]) -> Vec<f64> {
        unknowns[..self.prior.len()].to_vec()
    }

    fn raise_precision(&self) -> bool {
        !self.is_exact.replace(true)
    }
}

/// The first attempt's weights are equal. Later ones are spread out by multiples of the golden ratio.
fn prior_weight(attempt: usize, place: usize) -> f64 {
    1.0 + (attempt as f64 * (place + 1) as f64 * 0.618_033_988_75).fract()
}

impl Homotopy for Logit<'_> {
    fn evaluate(&self, point: &[f64], residual: &mut [f64], jacobian: &mut [f64]) {
        let size = self.prior.len();
        let logs = &point[..size];
        let lambda = point[size];

        // The slopes are always floats, but the values are exact where λ would magnify their rounding too much.
        let mut values = vec![0.0; size];
        let mut slopes = vec![0.0; size * size];
        let negligible = NEGLIGIBLE - lambda.abs().ln_1p();
        self.values
            .evaluate(logs, negligible, &mut values, &mut slopes);
        if self.is_exact.get() || lambda > EXACT_FROM {
            values = self.exact_leads(logs, negligible).unwrap_or(values);
        }

        for range in &self.ranges {
            // The likeliest action's equation is that the probabilities add up to 1.
            let base = range.start + likeliest(&logs[range.clone()]);
            let row = &mut jacobian[base * (size + 1)..];
            for place in range.clone() {
                row[place] = logs[place].exp();
            }
            residual[base] = row[range.clone()].iter().sum::<f64>() - 1.0;

            // Each other's sets its odds against that one.
            for place in range.clone().filter(|&place| place != base) {
                let row = &mut jacobian[place * (size + 1)..][..size + 1];
                let lead = values[place] - values[base];
                residual[place] = logs[place]
                    - logs[base]
                    - (self.prior[place] - self.prior[base])
                    - lambda * lead;
                let pairs = slopes[place * size..][..size]
                    .iter()
                    .zip(&slopes[base * size..]);
                for (entry, (own, other)) in row.iter_mut().zip(pairs) {
                    *entry = lambda * (other - own);
                }
                row[place] += 1.0;
                row[base] -= 1.0;
                row[size] = -lead;
            }
        }
    }
}

/// The first action of a block with the highest probability, or the highest logarithm of one.
pub fn likeliest(block: &[f64]) -> usize {
    let mut best = 0;
    for action in 1..block.len() {
        if block[action] > block[best] {
            best = action;
        }
    }
    best
}

/// The action from which a block's values should be counted, if it is no longer `base`. Counted from one that is out of
/// play, and may be far worse than the rest, they would lose their digits.
pub fn better_base(logs: &[f64], base: usize) -> Option<usize> {
    let best = likeliest(logs);
    (logs[best] - logs[base] > OUT_OF_PLAY).then_some(best)
}
