//! An answer that has passed the checker, with how it was found.

use std::ops::Deref;

use selten_game::states::{Numbers, Stages};
use selten_math::markov::Values;
use selten_math::{Control, Error, Rational, Real, Result, algebraic};
use selten_verify::Checked;
use selten_verify::equilibrium::states::{MarkovProfile, check_estimate, check_exactly};

/// Values in floats are sought to within this, or to within this share of the largest payoff if that is less.
const ACCURACY: f64 = 1e-9;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Method {
    BackwardInduction,
    PolicyIteration,
    ValueIteration,
    Shapley,
    Pollatschek,
    Separable,
    SingleController,
    BestResponses,
    Homotopy,
    PureSearch,
}

#[derive(Clone, Debug)]
pub struct Solution {
    pub checked: Checked<MarkovProfile>,
    /// Where the game falls into parts, the most general of those that they needed.
    pub method: Method,
    pub iterations: u64,
    /// False if an iteration reached its limit. The bound holds all the same.
    pub converged: bool,
}

impl Deref for Solution {
    type Target = MarkovProfile;

    fn deref(&self) -> &MarkovProfile {
        &self.checked
    }
}

impl Solution {
    /// One that took no iteration.
    pub(super) fn new(checked: Checked<MarkovProfile>, method: Method) -> Solution {
        Solution {
            checked,
            method,
            iterations: 0,
            converged: true,
        }
    }

    /// An exact equilibrium, if that is what the profile is. Past the limits of exact values it is an error.
    pub(super) fn exact(
        game: &Stages,
        profile: Vec<Rational>,
        method: Method,
        control: &Control,
    ) -> Result<Option<Solution>> {
        let values = game.exact_values(&profile, control)?;
        let checked = check_exactly(game, profile, values, control)?;
        Ok(checked.map(|checked| Solution::new(checked, method)))
    }

    pub fn into_profile(self) -> Numbers {
        self.checked.into_inner().profile
    }
}

/// What an iteration in floats ended with, in a decision process or a constant-sum game.
pub(super) struct Estimate {
    pub profile: Vec<f64>,
    /// By player.
    pub values: Vec<Values>,
    pub iterations: u64,
    pub converged: bool,
}

impl Estimate {
    /// `steps` bounds the expected discounted number of stages.
    pub fn bounded(self, game: &Stages, steps: f64, method: Method) -> Result<Solution> {
        Ok(Solution {
            checked: check_estimate(game, self.profile, &self.values, steps)?,
            method,
            iterations: self.iterations,
            converged: self.converged,
        })
    }
}

/// The residual at which the first player's values are accurate enough, leaving room for rounding.
pub(super) fn residual_goal(game: &Stages, steps: f64) -> f64 {
    let unit = game.unit(0).to_f64();
    0.25 * ACCURACY * game.floats(0).largest_reward().min(1.0 / unit) / steps
}

/// The rational with the least denominator within `distance` of a number.
pub(super) fn simplest_near(number: &Rational, distance: f64) -> Rational {
    let distance = Rational::from_f64(distance).unwrap_or_default();
    let [low, high] = [number - &distance, number + &distance].map(Real::from);
    algebraic::rational_between(&low, &high).unwrap_or_else(|| number.clone())
}

/// Nothing in place of the error that a game is too large for what was tried.
pub(super) fn within_limits<T>(attempt: Result<Option<T>>) -> Result<Option<T>> {
    if matches!(attempt, Err(Error::Limit(_))) {
        Ok(None)
    } else {
        attempt
    }
}
