//! What a deviation gains in a stochastic game.
//!
//! With discounting, or with play that is sure to end, nobody can gain by any deviation if nobody can gain by changing
//! one move and then going back to the profile (Blackwell, 1965). So each stage is checked alone.

use rayon::prelude::*;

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
        self.gain
            .as_rational()
            .cloned()
            .or_else(|| Rational::from_f64(self.gain.to_f64()))
            .unwrap_or_default()
    }
}

impl Tolerance {
    /// A value is at most a player's largest reward in every round, and is summed in floats unless all is exact.
    pub fn of_states(rounded: Rounded, game: &Stages) -> Tolerance {
        let largest_value = |player: usize| {
            let reward = Rational::from_f64(game.floats(player).largest_reward())
                .unwrap_or_default()
                * game.unit(player);
            reward
                .checked_div(&(Rational::ONE - game.discount(player)))
                .unwrap_or(reward * Rational::from(game.count()))
        };
        let largest: Vec<Rational> = (0..game.players()).map(largest_value).collect();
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
    let deviation = |(player, values): (usize, &Values)| {
        let Residuals {
            gain,
            stage,
            action,
            ..
        } = residuals(game, &profile, player, values);
        let size = gain * game.unit(player).to_f64();
        (gain > game.floats(player).rounding(values)).then(|| Deviation {
            stage,
            player,
            action,
            gain: size.into(),
        })
    };
    let deviations = values.iter().enumerate().filter_map(deviation).collect();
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
    let mut best = vec![None; game.players()];
    let mut most = vec![Rational::ZERO; game.players()];
    let rounded: Vec<_> = (0..game.players())
        .map(|player| game.rounded_values(player, values))
        .collect();
    for (stage, player) in
        (0..game.count()).flat_map(|stage| (0..game.players()).map(move |player| (stage, player)))
    {
        control.check()?;
        let others = game.played(stage, profile, Some(player));
        let stride = game.stride(stage, player);
        let value = &values[stage * game.players() + player];
        for (action, _) in profile[game.moves(stage, player)]
            .iter()
            .enumerate()
            .filter(|(_, odds)| !odds.is_one())
        {
            // Exact values can be very long, and floats settle most comparisons.
            let (floats, margin) = &rounded[player];
            let roughly = |cell: usize| game.floats(player).worth(cell + action * stride, floats);
            let roughly: f64 = others
                .iter()
                .map(|(cell, share)| share.to_f64() * roughly(*cell))
                .sum();
            if roughly + margin * (others.len() as f64) < floats.relative[stage] {
                continue;
            }
            let worth =
                |cell: usize| game.worth(cell + action * stride, player, |at| values[at].clone());
            let worth: Rational = others
                .iter()
                .map(|(cell, share)| share * worth(*cell))
                .sum();
            if worth > *value && &worth - value > most[player] {
                most[player] = worth - value;
                best[player] = Some(Deviation {
                    stage,
                    player,
                    action,
                    gain: most[player].clone().into(),
                });
            }
        }
    }
    Ok(best.into_iter().flatten().collect())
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

pub fn residuals(game: &Stages, profile: &[f64], player: usize, values: &Values) -> Residuals {
    let piece = |first: usize| {
        let stages = first..game.count().min(first + ROWS_IN_A_PIECE);
        let mut found = Residuals::default();
        let offset = game.cells(first).start;
        let mut cells = vec![0.0; game.cells(stages.end - 1).end - offset];
        let mut actions = Vec::new();
        game.floats(player).worths(offset, values, &mut cells);
        found.largest = vector::max(&cells).max(-vector::min(&cells));
        for stage in stages {
            let mix = &profile[game.moves(stage, player)];
            let own = game.cells(stage);
            let mut worths = &cells[own.start - offset..own.end - offset];
            if worths.len() > mix.len() {
                let others = game.played(stage, profile, Some(player));
                let stride = game.stride(stage, player);
                let worth = |action| {
                    others
                        .iter()
                        .map(|(cell, share)| share * cells[cell + action * stride - offset])
                        .sum::<f64>()
                };
                actions.clear();
                actions.extend((0..mix.len()).map(worth));
                worths = &actions;
            }
            let (earned, best) = mix
                .iter()
                .zip(worths)
                .fold((0.0, f64::MIN), |(sum, best), (odds, &worth)| {
                    (sum + odds * worth, larger(best, worth))
                });
            found.mismatch = larger(found.mismatch, (best - values.relative[stage]).abs());
            if best - earned > found.gain {
                let action = worths
                    .iter()
                    .position(|&worth| worth == best)
                    .expect("some action is best");
                found = Residuals {
                    gain: best - earned,
                    stage,
                    action,
                    ..found
                };
            }
        }
        found
    };
    if game.count() <= ROWS_IN_A_PIECE {
        return piece(0);
    }
    let pieces: Vec<_> = (0..game.count())
        .into_par_iter()
        .step_by(ROWS_IN_A_PIECE)
        .map(piece)
        .collect();
    pieces
        .into_iter()
        .fold(Residuals::default(), |all, next| Residuals {
            mismatch: larger(all.mismatch, next.mismatch),
            largest: larger(all.largest, next.largest),
            ..if next.gain > all.gain { next } else { all }
        })
}
