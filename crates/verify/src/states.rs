//! What a deviation gains in a stochastic game.
//!
//! With discounting, or with play that is sure to end, nobody can gain by any deviation if nobody can gain by changing
//! one move and then going back to the profile (Blackwell, 1965). So each stage is checked alone.

use rayon::prelude::*;

use super::continuous::nearby;
use super::{Gain, Rounded, Tolerance};
use selten_game::states::{Numbers, Stages};
use selten_math::markov::{ROWS_IN_A_PIECE, Values};
use selten_math::vector::{self, larger};
use selten_math::{Control, Error, Rational, Real, Result};

/// One player's other action at one stage, and what it gains from that stage on.
#[derive(Clone, Debug)]
pub struct Deviation {
    pub stage: usize,
    pub player: usize,
    pub action: usize,
    pub gain: Real,
}

impl Gain for Deviation {
    fn player(&self) -> usize {
        self.player
    }

    fn gain(&self) -> Rational {
        nearby(&self.gain)
    }
}

impl Tolerance {
    /// A value is at most a player's largest reward in every round, and is summed in floats unless all is exact.
    pub fn of_states(rounded: Rounded, game: &Stages) -> Tolerance {
        let mut largest = Vec::new();
        for player in 0..game.players() {
            let reward = nearby(&game.floats(player).largest_reward().into()) * game.unit(player);
            // Without a discount, the number of stages stands for the number of rounds.
            let discounted = reward.checked_div(&(Rational::ONE - game.discount(player)));
            largest.push(discounted.unwrap_or(reward * Rational::from(game.count())));
        }
        Tolerance::new(
            Rounded::Payoffs.unless(rounded == Rounded::Nothing),
            game.players(),
            |player| [&largest[player]],
        )
    }
}

/// What a profile is worth, and the best way to leave it.
#[derive(Clone, Debug)]
pub struct Assessment {
    pub values: Numbers,
    /// That of each player who gains.
    pub deviations: Vec<Deviation>,
}

/// Exactly if the profile is exact and the game is small enough, and otherwise in floats.
pub fn assess(game: &Stages, profile: &Numbers, control: &Control) -> Result<Assessment> {
    if let Numbers::Exact(profile) = profile {
        match game.exact_values(profile, control) {
            Ok(values) => {
                let deviations = deviations(game, profile, &values, control)?;
                return Ok(Assessment {
                    values: Numbers::Exact(values),
                    deviations,
                });
            }
            Err(Error::Limit(_)) => {}
            Err(error) => return Err(error),
        }
    }
    let profile = profile.to_floats();
    let values = game.float_values(&profile, control)?;
    let mut deviations = Vec::new();
    for (player, values) in values.iter().enumerate() {
        let found = residuals(game, &profile, player, values);
        if found.gain > game.floats(player).rounding(values) {
            deviations.push(Deviation {
                stage: found.stage,
                player,
                action: found.action,
                gain: (found.gain * game.unit(player).to_f64()).into(),
            });
        }
    }
    Ok(Assessment {
        values: game.in_units(&values)?,
        deviations,
    })
}

/// For each player who gains, the first of the one-shot deviations that gain most, given the profile's own values.
pub fn deviations(
    game: &Stages,
    profile: &[Rational],
    values: &[Rational],
    control: &Control,
) -> Result<Vec<Deviation>> {
    let mut found = Vec::new();
    for player in 0..game.players() {
        found.extend(best_deviation(game, profile, values, player, control)?);
    }
    Ok(found)
}

fn best_deviation(
    game: &Stages,
    profile: &[Rational],
    values: &[Rational],
    player: usize,
    control: &Control,
) -> Result<Option<Deviation>> {
    let (floats, margin) = game.rounded_values(player, values);
    let mut most = Rational::ZERO;
    let mut best = None;
    for stage in 0..game.count() {
        control.check()?;
        let others = game.played(stage, profile, Some(player));
        let stride = game.stride(stage, player);
        let value = &values[stage * game.players() + player];
        for (action, probability) in profile[game.moves(stage, player)].iter().enumerate() {
            if probability.is_one() {
                continue;
            }

            // Exact values can be very long, and floats rule out most actions, by more than their error.
            let mut roughly = 0.0;
            for (cell, share) in &others {
                roughly +=
                    share.to_f64() * game.floats(player).worth(cell + action * stride, &floats);
            }
            if roughly + margin * (others.len() as f64) < floats.relative[stage] {
                continue;
            }

            let mut worth = Rational::ZERO;
            for (cell, share) in &others {
                worth +=
                    share * game.worth(cell + action * stride, player, |at| values[at].clone());
            }
            if worth > *value && &worth - value > most {
                most = worth - value;
                best = Some((stage, action));
            }
        }
    }
    Ok(best.map(|(stage, action)| Deviation {
        stage,
        player,
        action,
        gain: most.into(),
    }))
}

/// How far one player's values in floats are from fitting a profile, in multiples of the player's unit.
#[derive(Clone, Copy, Debug, Default)]
pub struct Residuals {
    /// The most by which an action is worth more than the profile's mix, and where.
    pub gain: f64,
    pub stage: usize,
    pub action: usize,
    /// The most by which the worth of the best action differs from the value.
    pub mismatch: f64,
    /// The largest worth of a cell, less the offset and without its sign.
    pub largest: f64,
}

impl Residuals {
    /// Of two runs of stages together.
    fn joined(self, later: Residuals) -> Residuals {
        let gaining_most = if later.gain > self.gain { later } else { self };
        Residuals {
            mismatch: larger(self.mismatch, later.mismatch),
            largest: larger(self.largest, later.largest),
            ..gaining_most
        }
    }
}

pub fn residuals(game: &Stages, profile: &[f64], player: usize, values: &Values) -> Residuals {
    if game.count() <= ROWS_IN_A_PIECE {
        return residuals_from(0, game, profile, player, values);
    }
    // The pieces are joined in order, so that the answer does not depend on the threads.
    let pieces: Vec<_> = (0..game.count())
        .into_par_iter()
        .step_by(ROWS_IN_A_PIECE)
        .map(|first| residuals_from(first, game, profile, player, values))
        .collect();
    pieces
        .into_iter()
        .fold(Residuals::default(), Residuals::joined)
}

/// Of one piece of the stages.
fn residuals_from(
    first: usize,
    game: &Stages,
    profile: &[f64],
    player: usize,
    values: &Values,
) -> Residuals {
    // All its cells are valued in one pass.
    let stages = first..game.count().min(first + ROWS_IN_A_PIECE);
    let offset = game.cells(first).start;
    let mut cells = vec![0.0; game.cells(stages.end - 1).end - offset];
    game.floats(player).worths(offset, values, &mut cells);
    let mut found = Residuals {
        largest: vector::max(&cells).max(-vector::min(&cells)),
        ..Residuals::default()
    };

    let mut averages = Vec::new();
    for stage in stages {
        // If nobody else has a choice, the cells are the actions.
        let mix = &profile[game.moves(stage, player)];
        let own = game.cells(stage);
        let mut worths = &cells[own.start - offset..own.end - offset];
        if worths.len() > mix.len() {
            let others = game.played(stage, profile, Some(player));
            let stride = game.stride(stage, player);
            averages.clear();
            for action in 0..mix.len() {
                let mut average = 0.0;
                for (cell, share) in &others {
                    average += share * cells[cell + action * stride - offset];
                }
                averages.push(average);
            }
            worths = &averages;
        }

        let mut earned = 0.0;
        let mut best = f64::MIN;
        for (probability, &worth) in mix.iter().zip(worths) {
            earned += probability * worth;
            best = larger(best, worth);
        }
        found.mismatch = larger(found.mismatch, (best - values.relative[stage]).abs());
        if best - earned > found.gain {
            let action = worths.iter().position(|&worth| worth == best);
            found.gain = best - earned;
            found.stage = stage;
            found.action = action.expect("some action is best");
        }
    }
    found
}
