//! Plays a process on a table round after round, and keeps the sums from which everything else follows.
//!
//! All three regrets are linear in the joint play, so only that is kept.

use super::check::check_table_run;
use super::joint::{Block, JointPlay, marginals};
use super::mix::reported;
use super::payoffs::Payoffs;
use super::regrets::Totals;
use super::run::{Checkpoint, Ending, Gap, Guarantee, Observer, Performance, Run, Turn};
use super::settings::Length;
use selten_game::Table;
use selten_math::{Control, Result};

/// A rule by which the players of a table choose their mixes.
pub(super) trait Process {
    /// Plays the next round. It may say that this is the last.
    fn play(&mut self, payoffs: &mut Payoffs, round: &mut Round) -> Option<Ending>;

    /// Operations in a round, apart from finding the gains.
    fn work(&self) -> usize;

    /// The bound on a player's total regret after these rounds, on [0, 1].
    fn bound(&self, _player: usize, _rounds: u64) -> Option<(f64, Guarantee)> {
        None
    }

    fn bounds_swap_regret(&self, _player: usize) -> bool {
        false
    }
}

/// What happened in one round, by player.
pub(super) struct Round {
    pub mixes: Vec<Vec<f64>>,
    pub drawn: Vec<Option<usize>>,
    /// The mix, or certainty of the action that was drawn from it. Only filled if somebody drew.
    pub played: Vec<Vec<f64>>,
    /// What each action would have earned, on [0, 1].
    pub gains: Vec<Vec<f64>>,
}

impl Round {
    fn new(sizes: &[usize]) -> Round {
        let zeros: Vec<_> = sizes.iter().map(|&size| vec![0.0; size]).collect();
        Round {
            mixes: zeros.clone(),
            drawn: vec![None; sizes.len()],
            played: zeros.clone(),
            gains: zeros,
        }
    }

    fn as_played(&self) -> &[Vec<f64>] {
        if self.drawn.iter().any(Option::is_some) {
            &self.played
        } else {
            &self.mixes
        }
    }

    /// The cell that was played, if everybody drew.
    pub fn cell(&self, table: &Table) -> Option<usize> {
        let mut cell = 0;
        for (player, &action) in self.drawn.iter().enumerate() {
            cell += action? * table.stride(player);
        }
        Some(cell)
    }
}

/// When a run ends, unless its process ends it first.
pub(super) struct StoppingRule {
    pub length: Length,
    /// The last round, if `length` gives none.
    pub limit: u64,
    /// The gap that `length.until` is about.
    pub gap: Gap,
}

pub(super) fn run<'a>(
    payoffs: Payoffs<'a>,
    process: &'a mut dyn Process,
    rule: StoppingRule,
    observer: Observer,
    control: &Control,
) -> Result<Run> {
    let length = rule.length;
    let last_round = length.last_round(rule.limit)?;
    let mut joint = JointPlay::new(payoffs.table, process.work());
    let mut engine = Engine::new(payoffs, process, observer);
    let needs_shares = length.until.is_some() || engine.bounds_swap_regret();
    let mut grace = None;
    let mut checkpoint = 1;
    let ending = loop {
        // Play a block of rounds, which ends at the next checkpoint or before it.
        let count = (checkpoint - engine.rounds).min(joint.capacity());
        let mut ending = joint.fill(|block| engine.play(count, block))?;
        let progress = control.report("rounds", engine.rounds, length.rounds);
        if progress.is_err() {
            grace = Some(control.with_grace());
            ending = ending.or(Some(Ending::Stopped));
        }

        // Measure the play so far.
        if engine.rounds == checkpoint || ending.is_some() {
            let control = grace.as_ref().unwrap_or(control);
            let shares = if needs_shares {
                joint.shares(engine.rounds)
            } else {
                Vec::new()
            };
            engine.add_checkpoint(&shares, control)?;
            if let Some(until) = length.until
                && engine.gap(rule.gap, &shares, control)? <= until
            {
                break Ending::Converged;
            }
            checkpoint = Checkpoint::after(engine.rounds).min(last_round);
        }

        if let Some(ending) = ending {
            break ending;
        }
        if engine.rounds == last_round {
            break length.ending();
        }
    };
    let shares = joint.shares(engine.rounds);
    engine.finish(ending, &shares, grace.as_ref().unwrap_or(control))
}

struct Engine<'a, 'b> {
    payoffs: Payoffs<'a>,
    process: &'a mut dyn Process,
    observer: Observer<'b>,
    round: Round,
    rounds: u64,
    /// By player.
    totals: Vec<Totals>,
    trace: Vec<Checkpoint>,
}

impl<'a, 'b> Engine<'a, 'b> {
    fn new(payoffs: Payoffs<'a>, process: &'a mut dyn Process, observer: Observer<'b>) -> Self {
        let sizes = payoffs.table.sizes();
        Engine {
            payoffs,
            process,
            observer,
            round: Round::new(&sizes),
            rounds: 0,
            totals: sizes.into_iter().map(Totals::new).collect(),
            trace: Vec::new(),
        }
    }

    fn players(&self) -> std::ops::Range<usize> {
        0..self.totals.len()
    }

    fn bounds_swap_regret(&self) -> bool {
        self.players()
            .any(|player| self.process.bounds_swap_regret(player))
    }

    /// Plays so many rounds into `block`, unless the process ends first.
    fn play(&mut self, count: u64, block: &mut Block) -> Result<Option<Ending>> {
        for _ in 0..count {
            let ending = self.process.play(&mut self.payoffs, &mut self.round);
            self.rounds += 1;

            // Add the round to the sums.
            let round = &self.round;
            for (player, totals) in self.totals.iter_mut().enumerate() {
                let mix = &round.mixes[player];
                totals.add(mix, round.drawn[player], &round.gains[player]);
            }
            match round.cell(self.payoffs.table) {
                Some(cell) => block.add_cell(cell),
                None => block.add_mixes(round.as_played()),
            }

            // The turns borrow all of `self`, so the observer steps out of it.
            if let Some(observer) = self.observer.take() {
                let turns: Vec<_> = self.players().map(|player| self.turn(player)).collect();
                observer(&turns)?;
                self.observer = Some(observer);
            }
            if ending.is_some() {
                return Ok(ending);
            }
        }
        Ok(None)
    }

    fn turn(&self, player: usize) -> Turn<'_> {
        Turn {
            mix: &self.round.mixes[player],
            action: self.round.drawn[player],
            gains: &self.round.gains[player],
            payoff: self.totals[player].last_payoff(&self.payoffs.scales[player]),
            regret: self.external_regret(player),
            bound: self.bound(player).map(|(bound, _)| bound),
        }
    }

    /// Per round, in the game's units.
    fn bound(&self, player: usize) -> Option<(f64, Guarantee)> {
        let (total, guarantee) = self.process.bound(player, self.rounds)?;
        let bound = self.payoffs.scales[player].difference(total / self.rounds as f64);
        Some((bound, guarantee))
    }

    fn external_regret(&self, player: usize) -> f64 {
        self.totals[player].external_regret(self.rounds, &self.payoffs.scales[player])
    }

    fn swap_regret(&self, player: usize, shares: &[f64], control: &Control) -> Result<f64> {
        let (_, regrets) = self.payoffs.regrets(player, shares, control)?;
        Ok(regrets.swap.to_f64())
    }

    fn add_checkpoint(&mut self, shares: &[f64], control: &Control) -> Result<()> {
        let mut regrets = Vec::new();
        let mut bounds = Vec::new();
        for player in self.players() {
            let regret = if self.process.bounds_swap_regret(player) {
                self.swap_regret(player, shares, control)?
            } else {
                self.external_regret(player)
            };
            regrets.push(regret);
            bounds.push(self.bound(player).map(|(bound, _)| bound));
        }
        self.trace.push(Checkpoint {
            round: self.rounds,
            regrets,
            bounds,
        });
        Ok(())
    }

    fn gap(&mut self, kind: Gap, shares: &[f64], control: &Control) -> Result<f64> {
        if kind == Gap::Nash {
            let average = marginals(self.payoffs.table, shares);
            return Ok(self.payoffs.nash_gap(&average));
        }
        let mut gap = 0.0;
        for player in self.players() {
            let regret = if kind == Gap::Correlated {
                self.swap_regret(player, shares, control)?
            } else {
                self.external_regret(player)
            };
            gap = regret.max(gap);
        }
        Ok(gap)
    }

    fn performance(&self, player: usize, shares: &[f64], control: &Control) -> Result<Performance> {
        let (payoff, regrets) = self.payoffs.regrets(player, shares, control)?;
        let range = self.payoffs.scales[player].difference(1.0);
        let (bound, guarantee) = self.bound(player).unwrap_or((range, Guarantee::Nothing));
        Ok(Performance {
            payoff: payoff.into(),
            regrets,
            bound,
            guarantee,
        })
    }

    fn finish(mut self, ending: Ending, shares: &[f64], control: &Control) -> Result<Run> {
        // The correlated gaps are the largest regrets.
        let mut performances = Vec::new();
        let mut ce_gap = 0.0f64;
        let mut cce_gap = 0.0f64;
        for player in self.players() {
            let performance = self.performance(player, shares, control)?;
            ce_gap = ce_gap.max(performance.regrets.swap.to_f64());
            cce_gap = cce_gap.max(performance.regrets.external.to_f64());
            performances.push(performance);
        }

        let average = marginals(self.payoffs.table, shares);
        let run = Run {
            rounds: self.rounds,
            ending,
            performances,
            average: average.iter().map(|mix| reported(mix)).collect(),
            last: self.round.mixes.iter().map(|mix| reported(mix)).collect(),
            joint: reported(shares),
            nash_gap: self.payoffs.nash_gap(&average).into(),
            ce_gap: ce_gap.into(),
            cce_gap: cce_gap.into(),
            trace: self.trace,
        };
        check_table_run(self.payoffs.table, &run, control)?;
        Ok(run)
    }
}
