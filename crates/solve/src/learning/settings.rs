//! What every kind of run is asked: how long it goes on, how each player plays, and where they start.

use rand::{RngExt, SeedableRng};

use super::mix::{Random, check_mix};
use super::run::Ending;
use selten_math::{Error, Result, vector};

/// The most rounds of a run of learning.
pub const MAX_ROUNDS: u64 = 1_000_000_000_000;
/// How far the seed moves a starting probability, as a share of it.
const NUDGE: f64 = 0.1;

/// How long a run goes on.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Length {
    pub rounds: Option<u64>,
    /// The run ends once its gap, in the game's units, is at most this.
    pub until: Option<f64>,
}

impl Length {
    pub fn rounds(rounds: u64) -> Length {
        Length {
            rounds: Some(rounds),
            until: None,
        }
    }

    /// The last round, which is `limit` if none was asked for.
    pub(super) fn last_round(&self, limit: u64) -> Result<u64> {
        if self.until.is_some_and(|gap| gap.is_nan() || gap < 0.0) {
            return Err(Error::Invalid(
                "`until` is a gap, which cannot be negative".into(),
            ));
        }
        let rounds = self.rounds.unwrap_or(limit);
        if rounds == 0 {
            return Err(Error::Invalid("a run needs at least one round".into()));
        }
        if rounds > MAX_ROUNDS {
            return Err(Error::Limit(format!(
                "a run may have at most {MAX_ROUNDS} rounds"
            )));
        }
        Ok(rounds)
    }

    /// Why a run that reached its last round ended.
    pub(super) fn ending(&self) -> Ending {
        if self.rounds.is_some() {
            Ending::Finished
        } else {
            Ending::Limit
        }
    }
}

/// How a player plays: `M` is a method of learning, and `S` a strategy.
#[derive(Clone, Debug, PartialEq)]
pub enum Role<M, S = Vec<f64>> {
    Learner(M),
    /// Sees the others' mixes for the round, and takes the first best action.
    BestResponder,
    Fixed(S),
}

impl<M: Copy, S> Role<M, S> {
    pub fn method(&self) -> Option<M> {
        match self {
            Role::Learner(method) => Some(*method),
            Role::BestResponder | Role::Fixed(_) => None,
        }
    }
}

/// Where the players start.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Start {
    /// By player. Those without one start uniform, or near it.
    pub mixes: Vec<Option<Vec<f64>>>,
    pub is_uniform: bool,
    pub seed: u64,
}

impl Start {
    /// Each player's mix, and the generator for what is drawn later.
    pub(super) fn draw(&self, sizes: &[usize]) -> Result<(Vec<Vec<f64>>, Random)> {
        let mut random = Random::seed_from_u64(self.seed);
        let mut mixes = Vec::new();
        for (player, &size) in sizes.iter().enumerate() {
            // It is drawn even where a mix is given, so that giving one leaves the other players' starts alone.
            let mut mix = self.nearly_uniform(size, &mut random);
            if let Some(Some(given)) = self.mixes.get(player) {
                check_mix(given, size)?;
                mix.copy_from_slice(given);
            }
            mixes.push(mix);
        }
        Ok((mixes, random))
    }

    fn nearly_uniform(&self, size: usize, random: &mut Random) -> Vec<f64> {
        let nudge = if self.is_uniform { 0.0 } else { NUDGE };
        let mut mix = vec![0.0; size];
        mix.fill_with(|| 1.0 + nudge * random.random::<f64>());
        let total = vector::sum(&mix);
        for weight in &mut mix {
            *weight /= total;
        }
        mix
    }
}
