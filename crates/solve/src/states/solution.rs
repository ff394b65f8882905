//! An answer that has passed the checker, with how good it is.

use selten_game::states::{Numbers, Stages};
use selten_math::markov::Values;
use selten_math::{Control, Error, Rational, Real, Result, algebraic};
use selten_verify::states::{assess, deviations, residuals};
use selten_verify::{Rounded, Tolerance};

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
    pub profile: Numbers,
    pub values: Numbers,
    /// A proved bound on how far any value is from the true optimum, or the true value of a zero-sum game.
    pub error: Option<f64>,
    /// The most that a player gains by changing one move.
    pub gain: f64,
    /// Where the game falls into parts, the most general of those that they needed.
    pub method: Method,
    pub iterations: u64,
    /// False if an iteration reached its limit. The bound holds all the same.
    pub converged: bool,
}

impl Solution {
    pub fn is_exact(&self) -> bool {
        self.values.is_exact()
    }

    /// An exact equilibrium, if that is what the profile is. Past the limits of exact values it is an error.
    pub(super) fn exact(
        game: &Stages,
        profile: Vec<Rational>,
        method: Method,
        control: &Control,
    ) -> Result<Option<Solution>> {
        let values = game.exact_values(&profile, control)?;
        Solution::exact_with(game, (profile, values), method, control)
    }

    /// The same, for a profile that comes with its values.
    pub(super) fn exact_with(
        game: &Stages,
        (profile, values): (Vec<Rational>, Vec<Rational>),
        method: Method,
        control: &Control,
    ) -> Result<Option<Solution>> {
        let holds = deviations(game, &profile, &values, control)?.is_empty();
        let profile = Numbers::Exact(profile);
        let values = Numbers::Exact(values);
        Ok(holds.then_some(Solution {
            profile,
            values,
            error: Some(0.0),
            gain: 0.0,
            method,
            iterations: 0,
            converged: true,
        }))
    }

    /// An equilibrium of any game, exact if it can be checked exactly.
    pub(super) fn checked(
        game: &Stages,
        profile: Numbers,
        method: Method,
        control: &Control,
    ) -> Result<Solution> {
        let found = assess(game, &profile, control)?;
        let is_exact = found.values.is_exact();
        let gain = found
            .deviations
            .iter()
            .map(|best| best.gain.to_f64())
            .fold(0.0, f64::max);
        if Tolerance::of_states(Rounded::Payoffs.unless(is_exact), game)
            .worst(found.deviations)
            .is_some()
        {
            return Err(Error::Failed(format!(
                "the search ended at a profile from which a player gains {gain:.3e}"
            )));
        }
        let profile = if is_exact {
            profile
        } else {
            Numbers::Approximate(profile.to_floats())
        };
        Ok(Solution {
            profile,
            values: found.values,
            error: is_exact.then_some(0.0),
            gain,
            method,
            iterations: 0,
            converged: true,
        })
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
    /// Values that one step of optimal play would move by at most r are within r times `steps` of the truth, where
    /// `steps` bounds the expected discounted number of stages.
    pub fn bounded(self, game: &Stages, steps: f64, method: Method) -> Result<Solution> {
        // Weighing cells by the other player's mix rounds twice for each action, counting the mix's own sum.
        let widest = |player: usize| {
            (0..game.count())
                .map(|stage| game.moves(stage, player).len())
                .max()
                .unwrap_or(0)
        };
        let [mut gain, mut residual, mut size] = [0.0f64; 3];
        for (player, values) in self.values.iter().enumerate() {
            let found = residuals(game, &self.profile, player, values);
            let unit = game.unit(player).to_f64();
            let mixing = if game.players() == 1 {
                0.0
            } else {
                (widest(1 - player) + 1) as f64 * f64::EPSILON * found.largest
            };
            gain = gain.max(found.gain * unit);
            residual = residual
                .max((found.mismatch + game.floats(player).rounding(values) + mixing) * unit);
            size = size.max((values.offset.abs() + values.spread()) * unit);
        }
        // A policy is only as good as the values if it takes the actions that are best by them.
        let error = steps
            * if game.players() == 1 {
                residual + gain
            } else {
                residual
            }
            + f64::EPSILON * size;
        if !error.is_finite() {
            return Err(Error::Limit(
                "this game is solved in floats, and its values are beyond their range".into(),
            ));
        }
        Ok(Solution {
            values: game.in_units(&self.values)?,
            profile: Numbers::Approximate(self.profile),
            error: Some(error),
            gain,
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
