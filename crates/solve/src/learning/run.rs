//! What every kind of run is asked, and what it answers.

use selten_math::{Error, Rational, Real, Result};

/// The most rounds of a run of learning.
pub const MAX_ROUNDS: u64 = 1_000_000_000_000;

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
        match self.rounds.unwrap_or(limit) {
            0 => Err(Error::Invalid("a run needs at least one round".into())),
            rounds if rounds > MAX_ROUNDS => Err(Error::Limit(format!(
                "a run may have at most {MAX_ROUNDS} rounds"
            ))),
            rounds => Ok(rounds),
        }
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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// It played the rounds that were asked for.
    Finished,
    /// It came to rest, or its gap fell as far as was asked.
    Converged,
    /// From round `first` on, it repeats itself every `period` rounds.
    Cycle { first: u64, period: u64 },
    /// No length was given, and it reached the limit first.
    Limit,
    /// The caller stopped it.
    Stopped,
}

/// The kind of equilibrium that play is measured against.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gap {
    Nash,
    Correlated,
    Coarse,
}

/// In what sense a bound holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Guarantee {
    Always,
    /// Actions are drawn, and it holds in at least 99 runs of 100.
    AlmostAlways,
    OnAverage,
    /// The method promises nothing, and the bound is the range of the payoffs.
    Nothing,
}

/// What a player would have gained per round, looking back, in the game's units.
#[derive(Clone, Debug)]
pub struct Regrets {
    /// By playing one action throughout. It can be negative.
    pub external: Real,
    /// By replacing one action with another.
    pub internal: Real,
    /// By replacing each action with the best for it.
    pub swap: Real,
}

/// How one player fared, per round and in the game's units.
#[derive(Clone, Debug)]
pub struct Performance {
    pub payoff: Real,
    pub regrets: Regrets,
    /// On the external regret, and for the method `Swap` on the swap regret too.
    pub bound: f64,
    pub guarantee: Guarantee,
}

/// The regret that each player's method bounds, and its bound, after some round.
#[derive(Clone, Debug, PartialEq)]
pub struct Checkpoint {
    pub round: u64,
    pub regrets: Vec<f64>,
    pub bounds: Vec<Option<f64>>,
}

impl Checkpoint {
    /// Checkpoints are about 3% apart, so that a run of any length has a few hundred.
    pub(super) fn after(round: u64) -> u64 {
        round + 1 + round / 32
    }
}

/// A run on a table.
#[derive(Clone, Debug)]
pub struct Run {
    pub rounds: u64,
    pub ending: Ending,
    pub standings: Vec<Performance>,
    /// By player, by action.
    pub average: Vec<Vec<Real>>,
    pub last: Vec<Vec<Real>>,
    /// By cell.
    pub joint: Vec<Real>,
    /// The most that one player gains by deviating from `average`.
    pub nash_gap: Real,
    pub trace: Vec<Checkpoint>,
}

impl Run {
    pub fn gap(&self, kind: Gap) -> Real {
        let largest = |regret: fn(&Regrets) -> &Real| {
            let regrets = self
                .standings
                .iter()
                .map(|standing| regret(&standing.regrets).clone());
            let none = if self.nash_gap.is_exact() {
                Rational::ZERO.into()
            } else {
                0.0.into()
            };
            regrets
                .chain([none])
                .max_by(Real::compare)
                .expect("zero is among them")
        };
        match kind {
            Gap::Nash => self.nash_gap.clone(),
            Gap::Correlated => largest(|regrets| &regrets.swap),
            Gap::Coarse => largest(|regrets| &regrets.external),
        }
    }
}

/// One player's part in one round, in the game's units.
#[derive(Clone, Copy, Debug)]
pub struct Turn<'a> {
    /// In a tree, the mixes of all the player's information sets, one after another.
    pub mix: &'a [f64],
    /// The action that was drawn from the mix, if one was.
    pub action: Option<usize>,
    /// What each action would have earned, on the scale of [0, 1] that the learner sees. A tree has none.
    pub gains: &'a [f64],
    pub payoff: f64,
    /// External, per round so far.
    pub regret: f64,
    pub bound: Option<f64>,
}

/// Sees each round of a run, by player. An error ends the run.
pub type Observer<'a> = Option<&'a mut dyn FnMut(&[Turn]) -> Result<()>>;

/// Sees each player's action in each round of a run.
pub type PureObserver<'a> = Option<&'a mut dyn FnMut(&[usize]) -> Result<()>>;
