//! Markov perfect equilibria of a stochastic game, and optimal policies of a decision process.

use crate::states::{assess, deviations, residuals};
use crate::{Checked, Rounded, Tolerance};
use selten_game::states::{Numbers, Stages};
use selten_math::markov::Values;
use selten_math::{Control, Error, Rational, Result};

/// Markov strategies, what they are worth at each stage, and how good they are.
#[derive(Clone, Debug)]
pub struct MarkovProfile {
    pub profile: Numbers,
    pub values: Numbers,
    /// A proved bound on how far any value is from the true optimum, or the true value of a zero-sum game.
    pub error: Option<f64>,
    /// The most that a player gains by changing one move.
    pub gain: f64,
}

impl MarkovProfile {
    pub fn is_exact(&self) -> bool {
        self.values.is_exact()
    }
}

/// Nothing if the profile is not an equilibrium. `values` are those that [`Stages::exact_values`] gives for it.
pub fn check_exactly(
    game: &Stages,
    profile: Vec<Rational>,
    values: Vec<Rational>,
    control: &Control,
) -> Result<Option<Checked<MarkovProfile>>> {
    if !deviations(game, &profile, &values, control)?.is_empty() {
        return Ok(None);
    }
    Ok(Some(Checked::new(MarkovProfile {
        profile: Numbers::Exact(profile),
        values: Numbers::Exact(values),
        error: Some(0.0),
        gain: 0.0,
    })))
}

/// Exactly if the profile is exact and the game is small enough, and otherwise within rounding.
pub fn check_markov(
    game: &Stages,
    mut profile: Numbers,
    control: &Control,
) -> Result<Checked<MarkovProfile>> {
    let found = assess(game, &profile, control)?;
    let is_exact = found.values.is_exact();
    let gain = found
        .deviations
        .iter()
        .map(|best| best.gain.to_f64())
        .fold(0.0, f64::max);
    let tolerance = Tolerance::of_states(Rounded::Payoffs.unless(is_exact), game);
    if tolerance.worst(found.deviations).is_some() {
        return Err(Error::Failed(format!(
            "the search ended at a profile from which a player gains {gain:.3e}"
        )));
    }
    if !is_exact {
        profile = Numbers::Approximate(profile.to_floats());
    }
    Ok(Checked::new(MarkovProfile {
        profile,
        values: found.values,
        error: is_exact.then_some(0.0),
        gain,
    }))
}

/// Bounds the error of `values`, which are by player, in a decision process or a constant-sum game.
///
/// Values that one step of optimal play would move by at most r are within r times `steps` of the truth, where `steps`
/// bounds the expected discounted number of stages.
pub fn check_estimate(
    game: &Stages,
    profile: Vec<f64>,
    values: &[Values],
    steps: f64,
) -> Result<Checked<MarkovProfile>> {
    let is_alone = game.players() == 1;
    let mut gain = 0f64;
    let mut residual = 0f64;
    let mut size = 0f64;
    for (player, own) in values.iter().enumerate() {
        let found = residuals(game, &profile, player, own);
        let unit = game.unit(player).to_f64();

        // Weighing cells by the other player's mix rounds twice for each action, counting the mix's own sum.
        let mixing = if is_alone {
            0.0
        } else {
            (most_actions(game, 1 - player) + 1) as f64 * f64::EPSILON * found.largest
        };
        gain = gain.max(found.gain * unit);
        residual =
            residual.max((found.mismatch + game.floats(player).rounding(own) + mixing) * unit);
        size = size.max((own.offset.abs() + own.spread()) * unit);
    }

    // A policy is only as good as the values if it takes the actions that are best by them.
    if is_alone {
        residual += gain;
    }
    let error = steps * residual + f64::EPSILON * size;
    if !error.is_finite() {
        return Err(Error::Limit(
            "this game is solved in floats, and its values are beyond their range".into(),
        ));
    }
    Ok(Checked::new(MarkovProfile {
        values: game.in_units(values)?,
        profile: Numbers::Approximate(profile),
        error: Some(error),
        gain,
    }))
}

fn most_actions(game: &Stages, player: usize) -> usize {
    let counts = (0..game.count()).map(|stage| game.moves(stage, player).len());
    counts.max().unwrap_or(0)
}
