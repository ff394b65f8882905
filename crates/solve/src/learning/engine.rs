//! Plays a process on a table round after round, and keeps the sums from which everything else follows.
//!
//! All three regrets are linear in the joint play, so only that is kept. It is the sum of the outer products of the
//! players' mixes, which are gathered in blocks and added by a second thread while the next block is played.

use super::payoffs::{Payoffs, independent};
use super::run::{Checkpoint, Ending, Gap, Guarantee, Length, Observer, Performance, Run, Turn};
use super::scale::Scale;
use selten_math::vector::{self, LEAST_WEIGHT, Matrix};
use selten_math::{Control, Real, Result};

const ROUNDS_IN_A_BLOCK: usize = 256;
/// Operations between two looks at the control.
const WORK_IN_A_BLOCK: usize = 1 << 25;
/// Below this many operations, waking a thread costs more than it saves.
const WORK_FOR_A_THREAD: usize = 1 << 19;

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
    pub fn as_played(&self) -> &[Vec<f64>] {
        if self.drawn.iter().any(Option::is_some) {
            &self.played
        } else {
            &self.mixes
        }
    }

    /// The cell that was played, if everybody drew.
    pub fn cell(&self, payoffs: &Payoffs) -> Option<usize> {
        self.drawn
            .iter()
            .enumerate()
            .map(|(player, action)| Some((*action)? * payoffs.table.stride(player)))
            .sum()
    }
}

pub(super) trait Process {
    /// Plays the next round. It may say that this is the last.
    fn play(&mut self, payoffs: &mut Payoffs, round: &mut Round) -> Option<Ending>;

    /// Operations in a round, apart from finding the gains.
    fn work(&self) -> usize {
        0
    }

    /// The bound on a player's total regret after these rounds, on [0, 1].
    fn bound(&self, _player: usize, _rounds: u64) -> Option<(f64, Guarantee)> {
        None
    }

    fn bounds_swap_regret(&self, _player: usize) -> bool {
        false
    }
}

/// One player's running totals, on [0, 1].
pub(super) struct Totals {
    by_action: Vec<f64>,
    earned: f64,
    last: f64,
}

impl Totals {
    pub fn new(actions: usize) -> Totals {
        Totals {
            by_action: vec![0.0; actions],
            earned: 0.0,
            last: 0.0,
        }
    }

    pub fn add(&mut self, mix: &[f64], drawn: Option<usize>, gains: &[f64]) {
        vector::add_scaled(&mut self.by_action, 1.0, gains);
        self.last = drawn.map_or_else(|| vector::dot(mix, gains), |action| gains[action]);
        self.earned += self.last;
    }

    /// External, per round, in the game's units.
    pub fn regret(&self, rounds: u64, scale: &Scale) -> f64 {
        scale.difference((vector::max(&self.by_action) - self.earned) / rounds as f64)
    }

    pub fn last_payoff(&self, scale: &Scale) -> f64 {
        scale.payoff(self.last)
    }
}

/// Rounds that are not yet in the joint play.
struct Block {
    /// A row for each round of mixes: how the first players play together, and how the rest do.
    first: Matrix,
    rest: Matrix,
    mixed: usize,
    /// The rounds in which everybody drew.
    cells: Vec<usize>,
}

impl Block {
    fn empty_into(&mut self, joint: &mut Matrix) {
        joint.add_outer_products(&self.first, &self.rest, std::mem::take(&mut self.mixed));
        let columns = joint.columns();
        self.cells
            .drain(..)
            .for_each(|cell| joint.row_mut(cell / columns)[cell % columns] += 1.0);
    }
}

struct Engine<'a, 'b> {
    payoffs: Payoffs<'a>,
    process: &'a mut dyn Process,
    observer: Observer<'b>,
    /// The players before this one are the rows of the joint play.
    split: usize,
    round: Round,
    rounds: u64,
    totals: Vec<Totals>,
}

/// Plays until `length`, in which `gap` is the one that counts, or until the process ends or reaches `limit`.
pub(super) fn run<'a>(
    payoffs: Payoffs<'a>,
    process: &'a mut dyn Process,
    (length, limit, gap): (Length, u64, Gap),
    observer: Observer,
    control: &Control,
) -> Result<Run> {
    let last_round = length.last_round(limit)?;
    let (table, sizes) = (payoffs.table, payoffs.table.sizes());
    let split = (0..sizes.len()).min_by_key(|&split| {
        let rows: usize = sizes[..split].iter().product();
        rows + table.cells() / rows
    });
    let split = split.expect("a game has a player");
    let rows = sizes[..split].iter().product();
    let mut joint = Matrix::zeros(rows, table.cells() / rows);
    let work = sizes.len() * table.cells() + process.work() + 16 * (rows + joint.columns());
    let capacity = (WORK_IN_A_BLOCK / work).clamp(1, ROUNDS_IN_A_BLOCK);
    let [mut filling, mut full] = [(); 2].map(|()| Block {
        first: Matrix::zeros(capacity, rows),
        rest: Matrix::zeros(capacity, joint.columns()),
        mixed: 0,
        cells: Vec::new(),
    });
    let zeros: Vec<_> = sizes.iter().map(|&size| vec![0.0; size]).collect();
    let round = Round {
        mixes: zeros.clone(),
        drawn: vec![None; sizes.len()],
        played: zeros.clone(),
        gains: zeros,
    };
    let totals = sizes.iter().map(|&size| Totals::new(size)).collect();
    let needs_joint =
        length.until.is_some() || (0..sizes.len()).any(|player| process.bounds_swap_regret(player));
    let mut engine = Engine {
        payoffs,
        process,
        observer,
        split,
        round,
        rounds: 0,
        totals,
    };
    let (mut trace, mut checkpoint) = (Vec::new(), 1);
    let mut grace = None;
    let ending = loop {
        let count = (checkpoint - engine.rounds).min(capacity as u64);
        let mut ending = if full.mixed * table.cells() >= WORK_FOR_A_THREAD
            && rayon::current_num_threads() > 1
        {
            rayon::in_place_scope(|scope| {
                scope.spawn(|_| full.empty_into(&mut joint));
                engine.play(count, &mut filling)
            })?
        } else {
            full.empty_into(&mut joint);
            engine.play(count, &mut filling)?
        };
        std::mem::swap(&mut filling, &mut full);
        if control
            .report("rounds", engine.rounds, length.rounds)
            .is_err()
        {
            grace = Some(control.with_grace());
            ending = ending.or(Some(Ending::Stopped));
        }
        if engine.rounds == checkpoint || ending.is_some() {
            let control = grace.as_ref().unwrap_or(control);
            let mut shares = Vec::new();
            if needs_joint {
                full.empty_into(&mut joint);
                shares = engine.shares(&joint);
            }
            trace.push(engine.checkpoint(&shares, control)?);
            if let Some(until) = length.until
                && engine.gap(gap, &shares, control)? <= until
            {
                ending = Some(Ending::Converged);
            }
            checkpoint = Checkpoint::after(engine.rounds).min(last_round);
        }
        if let Some(ending) = ending.or((engine.rounds == last_round).then(|| length.ending())) {
            break ending;
        }
    };
    full.empty_into(&mut joint);
    let joint = engine.shares(&joint);
    let standings = (0..sizes.len())
        .map(|player| engine.standing(player, &joint, grace.as_ref().unwrap_or(control)));
    let standings = standings.collect::<Result<_>>()?;
    let average = engine.marginals(&joint);
    Ok(Run {
        rounds: engine.rounds,
        ending,
        standings,
        nash_gap: engine.payoffs.nash_gap(&average).into(),
        average: average.iter().map(|mix| probabilities(mix)).collect(),
        last: engine
            .round
            .mixes
            .iter()
            .map(|mix| probabilities(mix))
            .collect(),
        joint: probabilities(&joint),
        trace,
    })
}

pub(super) fn probabilities(mix: &[f64]) -> Vec<Real> {
    mix.iter()
        .map(|&probability| {
            if probability < LEAST_WEIGHT {
                0.0
            } else {
                probability.min(1.0)
            }
            .into()
        })
        .collect()
}

impl Engine<'_, '_> {
    fn play(&mut self, count: u64, block: &mut Block) -> Result<Option<Ending>> {
        for _ in 0..count {
            let ending = self.process.play(&mut self.payoffs, &mut self.round);
            self.rounds += 1;
            let round = &self.round;
            for (player, totals) in self.totals.iter_mut().enumerate() {
                totals.add(
                    &round.mixes[player],
                    round.drawn[player],
                    &round.gains[player],
                );
            }
            if let Some(cell) = round.cell(&self.payoffs) {
                block.cells.push(cell);
            } else {
                let (first, rest) = round.as_played().split_at(self.split);
                independent(first.iter(), block.first.row_mut(block.mixed));
                independent(rest.iter(), block.rest.row_mut(block.mixed));
                block.mixed += 1;
            }
            if let Some(observer) = self.observer.take() {
                observer(
                    &(0..self.totals.len())
                        .map(|player| self.turn(player))
                        .collect::<Vec<_>>(),
                )?;
                self.observer = Some(observer);
            }
            if ending.is_some() {
                return Ok(ending);
            }
        }
        Ok(None)
    }

    fn turn(&self, player: usize) -> Turn<'_> {
        let (totals, scale) = (&self.totals[player], &self.payoffs.scales[player]);
        Turn {
            mix: &self.round.mixes[player],
            action: self.round.drawn[player],
            gains: &self.round.gains[player],
            payoff: totals.last_payoff(scale),
            regret: totals.regret(self.rounds, scale),
            bound: self.bound(player).map(|(bound, _)| bound),
        }
    }

    fn bound(&self, player: usize) -> Option<(f64, Guarantee)> {
        let (total, guarantee) = self.process.bound(player, self.rounds)?;
        Some((
            self.payoffs.scales[player].difference(total / self.rounds as f64),
            guarantee,
        ))
    }

    /// The share of the play in each cell.
    fn shares(&self, joint: &Matrix) -> Vec<f64> {
        (0..joint.rows())
            .flat_map(|row| joint.row(row))
            .map(|total| total / self.rounds as f64)
            .collect()
    }

    fn marginals(&self, joint: &[f64]) -> Vec<Vec<f64>> {
        let marginal = |(player, size): (usize, usize)| {
            let mut mix = vec![0.0; size];
            for (cells, action) in joint
                .chunks_exact(self.payoffs.table.stride(player))
                .zip((0..size).cycle())
            {
                mix[action] += vector::sum(cells);
            }
            mix
        };
        self.payoffs
            .table
            .sizes()
            .into_iter()
            .enumerate()
            .map(marginal)
            .collect()
    }

    fn regret(
        &self,
        player: usize,
        is_swap: bool,
        joint: &[f64],
        control: &Control,
    ) -> Result<f64> {
        if is_swap {
            Ok(self.payoffs.score(player, joint, control)?.1.swap.to_f64())
        } else {
            Ok(self.totals[player].regret(self.rounds, &self.payoffs.scales[player]))
        }
    }

    fn checkpoint(&self, joint: &[f64], control: &Control) -> Result<Checkpoint> {
        let players = 0..self.totals.len();
        let regret = |player| {
            self.regret(
                player,
                self.process.bounds_swap_regret(player),
                joint,
                control,
            )
        };
        let bounds = players
            .clone()
            .map(|player| self.turn(player).bound)
            .collect();
        Ok(Checkpoint {
            round: self.rounds,
            regrets: players.map(regret).collect::<Result<_>>()?,
            bounds,
        })
    }

    fn gap(&mut self, kind: Gap, joint: &[f64], control: &Control) -> Result<f64> {
        if kind == Gap::Nash {
            let average = self.marginals(joint);
            return Ok(self.payoffs.nash_gap(&average));
        }
        let mut regrets = (0..self.totals.len())
            .map(|own| self.regret(own, kind == Gap::Correlated, joint, control));
        regrets.try_fold(0.0, |gap, regret| Ok(regret?.max(gap)))
    }

    fn standing(&self, player: usize, joint: &[f64], control: &Control) -> Result<Performance> {
        let (payoff, regrets) = self.payoffs.score(player, joint, control)?;
        let trivial = (
            self.payoffs.scales[player].difference(1.0),
            Guarantee::Nothing,
        );
        let (bound, guarantee) = self.bound(player).unwrap_or(trivial);
        Ok(Performance {
            payoff: payoff.into(),
            regrets,
            bound,
            guarantee,
        })
    }
}
