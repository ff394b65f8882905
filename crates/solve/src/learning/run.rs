//! What every kind of run answers, and what it shows an observer on the way.

use super::regrets::Regrets;
use selten_math::{Real, Result};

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
    /// By player.
    pub performances: Vec<Performance>,
    /// By player, by action.
    pub average: Vec<Vec<Real>>,
    pub last: Vec<Vec<Real>>,
    /// By cell.
    pub joint: Vec<Real>,
    /// The most that one player gains by deviating from `average`.
    pub nash_gap: Real,
    /// The most that one player gains by disobeying `joint`: the largest swap regret.
    pub ce_gap: Real,
    /// The most that one player gains by ignoring `joint`: the largest external regret, or 0.
    pub cce_gap: Real,
    pub trace: Vec<Checkpoint>,
}

impl Run {
    pub fn gap(&self, kind: Gap) -> &Real {
        match kind {
            Gap::Nash => &self.nash_gap,
            Gap::Correlated => &self.ce_gap,
            Gap::Coarse => &self.cce_gap,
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
