//! Markov perfect equilibria of a stochastic game, and optimal policies of a decision process.

use super::refuted;
use crate::states::{assess, deviations, residuals};
use crate::table::are_probabilities;
use crate::{Checked, Rounded, Tolerance};
use selten_game::states::{Numbers, Stages};
use selten_math::markov::Values;
use selten_math::markov::exact::LongRun;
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

/// From an optimal policy of the process with only the cells that are kept, to one of the whole process.
///
/// Each other cell must be surely worse. If the kept cells are sure to end the game, endless play then loses without bound.
pub fn check_extension(
    game: &Stages,
    is_kept: &[bool],
    found: Checked<MarkovProfile>,
) -> Result<Checked<MarkovProfile>> {
    let found = found.into_inner();
    let values = Vec::from_iter((0..game.count()).map(|stage| found.values.rational_at(stage)));
    let error = found
        .error
        .and_then(Rational::from_f64)
        .ok_or_else(refuted)?;
    let (floats, margin) = game.rounded_values(0, &values);
    let margin = margin + 2.0 * (&error / game.unit(0)).to_f64();

    let mut profile = vec![Rational::ZERO; game.cell_count()];
    let mut kept = 0;
    for (stage, value) in values.iter().enumerate() {
        for cell in game.cells(stage) {
            if is_kept[cell] {
                profile[cell] = found.profile.rational_at(kept);
                kept += 1;
            } else if game.floats(0).worth(cell, &floats) + margin >= floats.relative[stage]
                && game.worth(cell, 0, |at| values[at].clone()) + &error + &error >= *value
            {
                return Err(refuted());
            }
        }
    }
    if game.endless_cell_among(|cell| is_kept[cell]).is_some() {
        return Err(refuted());
    }

    let mut profile = Numbers::Exact(profile);
    if !found.profile.is_exact() {
        profile = Numbers::Approximate(profile.to_floats());
    }
    Ok(Checked::new(MarkovProfile { profile, ..found }))
}

/// A policy of a decision process, with its gain and its bias at each stage.
#[derive(Clone, Debug)]
pub struct AveragePolicy {
    pub policy: Vec<Rational>,
    pub values: LongRun,
}

/// The optimality equations of a multichain process (Puterman, 1994, section 9.1): no cell leads to a higher gain, none
/// that keeps the gain is worth more than the bias, and each that is played meets both.
pub fn check_average(
    game: &Stages,
    found: AveragePolicy,
    control: &Control,
) -> Result<Checked<AveragePolicy>> {
    let LongRun { gains, biases } = &found.values;
    for stage in 0..game.count() {
        control.check()?;
        if !are_probabilities(found.policy[game.cells(stage)].iter()) {
            return Err(refuted());
        }
        for cell in game.cells(stage) {
            let mut gain = Rational::ZERO;
            let mut bias = game.payoffs(cell)[0].clone();
            for (next, odds) in game.successors(cell) {
                gain += odds * &gains[*next as usize];
                bias += odds * &biases[*next as usize];
            }
            if game.begins_state(stage) {
                bias -= &gains[stage];
            }
            let order = (&gain, &bias).cmp(&(&gains[stage], &biases[stage]));
            if order.is_gt() || (order.is_lt() && !found.policy[cell].is_zero()) {
                return Err(refuted());
            }
        }
    }
    Ok(Checked::new(found))
}
