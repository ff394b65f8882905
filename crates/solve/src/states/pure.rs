//! Every pure Markov perfect equilibrium, by branch and bound.
//!
//! The search keeps the cells that may still be played, and an interval around each value that holds in every
//! equilibrium among them. A cell goes when its player would surely leave it, and that narrows the intervals, as in
//! Shaked and Sutton's argument for bargaining (1984). When nothing more goes, the search branches on one player's
//! action at one stage. The intervals are floats, widened by a bound on their rounding; the last word is exact.

use super::policy_iteration::{Process, steps};
use super::solution::{Method, Solution};
use crate::set::{Completeness, EquilibriumSet, Reason};
use selten_game::states::{MAX_EXACT_STAGES, Stages};
use selten_math::markov::{Rows, Values};
use selten_math::vector::{self, larger};
use selten_math::{Control, Error, Result};
use selten_verify::equilibrium::states::MarkovProfile;

/// The most pure Markov perfect equilibria that are listed.
pub const MAX_PURE_EQUILIBRIA: usize = 10_000;
/// The most numbers that the equilibria found, or the branches still to be tried, may hold in all.
const MAX_NUMBERS: usize = 20_000_000;
/// Passes over the stages before the first branch, and before each later one.
const PASSES: [usize; 2] = [100_000, 40];

#[derive(Clone)]
struct Branch {
    is_live: Vec<bool>,
    /// By player.
    bounds: Vec<Bounds>,
}

#[derive(Clone)]
struct Bounds {
    low: Values,
    high: Values,
    /// The others' actions are all fixed, and the bounds are those of the player's best reply.
    is_tight: bool,
}

struct Search<'a> {
    game: &'a Stages,
    /// By player.
    steps: Vec<f64>,
    margins: Vec<f64>,
    /// The players, with the one who has most to choose last, since that one's choices need no branches.
    order: Vec<usize>,
    is_forward: bool,
}

/// In the order of their cells.
pub fn pure_equilibria(game: &Stages, control: &Control) -> Result<EquilibriumSet<MarkovProfile>> {
    if game.count() > MAX_EXACT_STAGES {
        return Err(Error::Limit(format!(
            "all pure equilibria are sought only up to {MAX_EXACT_STAGES} states and moves in turn"
        )));
    }
    let players = 0..game.players();
    let steps: Vec<_> = players
        .clone()
        .map(|player| steps(game, player, control))
        .collect::<Result<_>>()?;
    let widest = |player: usize| {
        let at = |sign: f64| {
            vec![sign * 1.001 * steps[player] * game.floats(player).largest_reward(); game.count()]
        };
        let [low, high] = [-1.0, 1.0].map(|sign| Values {
            offset: 0.0,
            relative: at(sign),
        });
        Bounds {
            low,
            high,
            is_tight: false,
        }
    };
    let root = Branch {
        is_live: vec![true; game.floats(0).len()],
        bounds: players.clone().map(widest).collect(),
    };
    let margins = players
        .clone()
        .map(|player| 4.0 * game.floats(player).rounding(&root.bounds[player].high))
        .collect();
    let mut order: Vec<_> = players.collect();
    order.sort_by_key(|&own| {
        (0..game.count())
            .map(|stage| game.moves(stage, own).len().pow(4).ilog2())
            .sum::<u32>()
    });
    let search = Search {
        game,
        steps,
        margins,
        order,
        is_forward: game.is_forward(),
    };
    let mut found = Vec::new();
    let completeness = match search.run(root, &mut found, control) {
        Err(Error::Stopped) => Reason::Stopped.into(),
        completeness => completeness?,
    };
    found.sort_by(|a, b| a.0.cmp(&b.0));
    let corners = found
        .into_iter()
        .map(|(_, solution)| solution.checked)
        .collect();
    Ok(EquilibriumSet::isolated(corners).with_completeness(completeness))
}

impl Search<'_> {
    fn run(
        &self,
        root: Branch,
        found: &mut Vec<(Vec<u32>, Solution)>,
        control: &Control,
    ) -> Result<Completeness> {
        let game = self.game;
        let size = root.is_live.len() / 8 + 2 * game.count() * game.players();
        let mut pending = vec![root];
        let mut passes = PASSES[0];
        while let Some(mut branch) = pending.pop() {
            control.report("equilibria", found.len() as u64, None)?;
            if !self.narrow(
                &mut branch,
                std::mem::replace(&mut passes, PASSES[1]),
                control,
            )? {
                continue;
            }
            if let Some((stage, player)) = self.open_choice(&branch) {
                let action = game.action_at(stage, self.first_live(&branch, stage), player);
                let mut rest = branch.clone();
                for cell in game.cells(stage) {
                    let without = if game.action_at(stage, cell, player) == action {
                        &mut rest
                    } else {
                        &mut branch
                    };
                    without.is_live[cell] = false;
                }
                pending.extend([rest, branch]);
            } else {
                let cells: Vec<_> = (0..game.count())
                    .map(|stage| self.first_live(&branch, stage) as u32)
                    .collect();
                let Some(equilibrium) =
                    Solution::exact(game, game.pure_profile(&cells), Method::PureSearch, control)?
                else {
                    continue;
                };
                if found.len() == MAX_PURE_EQUILIBRIA {
                    return Ok(Reason::ListFull(MAX_PURE_EQUILIBRIA).into());
                }
                found.push((cells, equilibrium));
            }
            if (pending.len() * size).max(found.len() * game.move_count()) > MAX_NUMBERS {
                return Ok(Reason::MemoryLimit.into());
            }
        }
        Ok(Completeness::Complete)
    }

    fn first_live(&self, branch: &Branch, stage: usize) -> usize {
        self.game
            .cells(stage)
            .find(|&cell| branch.is_live[cell])
            .expect("a branch has a cell at every stage")
    }

    fn is_open(&self, branch: &Branch, stage: usize, player: usize) -> bool {
        let live = self.game.cells(stage).filter(|&cell| branch.is_live[cell]);
        let mut actions = live.map(|cell| self.game.action_at(stage, cell, player));
        actions
            .next()
            .is_some_and(|first| actions.any(|action| action != first))
    }

    fn open_choice(&self, branch: &Branch) -> Option<(usize, usize)> {
        let stages = 0..self.game.count();
        let players = self.order.iter().copied();
        let is_open = |&(stage, player): &(usize, usize)| self.is_open(branch, stage, player);
        if self.is_forward {
            stages
                .rev()
                .flat_map(|stage| players.clone().map(move |player| (stage, player)))
                .find(is_open)
        } else {
            players
                .flat_map(|player| stages.clone().map(move |stage| (stage, player)))
                .find(is_open)
        }
    }

    /// False if the branch has no equilibrium.
    fn narrow(&self, branch: &mut Branch, passes: usize, control: &Control) -> Result<bool> {
        let game = self.game;
        let mut worths = [Vec::new(), Vec::new()];
        for _ in 0..passes {
            control.check()?;
            let is_fixed =
                |player: usize| (0..game.count()).all(|stage| !self.is_open(branch, stage, player));
            let open: Vec<_> = (0..game.players())
                .filter(|&player| !is_fixed(player))
                .collect();
            let mut is_narrowing = false;
            for &player in self.order.iter().rev() {
                let before = width(&branch.bounds[player]);
                if !self.is_forward
                    && !branch.bounds[player].is_tight
                    && open.iter().all(|&other| other == player)
                {
                    self.tighten(branch, player, control)?;
                }
                for stage in (0..game.count()).rev() {
                    let Some(has_cut) = self.narrow_stage(branch, stage, player, &mut worths)
                    else {
                        return Ok(false);
                    };
                    is_narrowing |= has_cut;
                }
                let after = width(&branch.bounds[player]);
                let noise = self.margins[player] * game.count() as f64;
                is_narrowing |= before - after > noise + 0.1 * before / self.steps[player];
            }
            if !is_narrowing {
                break;
            }
        }
        Ok(true)
    }

    /// Whether a cell went, or nothing if the stage is left with no cell or no value.
    fn narrow_stage(
        &self,
        branch: &mut Branch,
        stage: usize,
        player: usize,
        [lows, highs]: &mut [Vec<f64>; 2],
    ) -> Option<bool> {
        let game = self.game;
        let margin = self.margins[player];
        let Branch { is_live, bounds } = branch;
        let cells = game.cells(stage);
        let Bounds { low, high, .. } = &mut bounds[player];
        for (worths, values) in [(&mut *lows, &*low), (&mut *highs, &*high)] {
            worths.resize(cells.len(), 0.0);
            game.floats(player).worths(cells.start, values, worths);
        }
        let stride = game.stride(stage, player);
        let actions = game.moves(stage, player).len();
        let mut least = f64::INFINITY;
        let mut most = f64::NEG_INFINITY;
        let mut has_cut = false;
        for first in (0..cells.len())
            .step_by(stride * actions)
            .flat_map(|block| block..block + stride)
        {
            let line = (first..).step_by(stride).take(actions);
            let (safest, floor) = line.clone().fold((first, f64::MIN), |best, at| {
                if lows[at] > best.1 {
                    (at, lows[at])
                } else {
                    best
                }
            });
            for at in line {
                let cell = cells.start + at;
                if !is_live[cell] {
                    continue;
                }
                if highs[at] + margin < larger(floor, low.relative[stage])
                    || floor > high.relative[stage] + margin
                    || (at != safest
                        && is_surely_better(
                            game.floats(player),
                            cells.start + safest,
                            cell,
                            [low, high],
                            margin,
                        ))
                {
                    is_live[cell] = false;
                    has_cut = true;
                } else {
                    least = least.min(floor);
                    most = most.max(highs[at]);
                }
            }
        }
        low.relative[stage] = larger(low.relative[stage], least - margin);
        high.relative[stage] = high.relative[stage].min(most + margin);
        (low.relative[stage] <= high.relative[stage]).then_some(has_cut)
    }

    /// Against fixed actions of the others, a player's values are those of a decision process.
    fn tighten(&self, branch: &mut Branch, player: usize, control: &Control) -> Result<()> {
        let game = self.game;
        let mut rows = Rows::default();
        let mut first_cells = vec![0];
        let mut cells = Vec::new();
        for stage in 0..game.count() {
            let Some(live) = game.cells(stage).find(|&cell| branch.is_live[cell]) else {
                return Ok(());
            };
            cells.extend(
                game.alternatives(stage, live, player)
                    .map(|cell| cell as u32),
            );
            first_cells.push(cells.len() as u32);
        }
        rows.select(game.floats(player), &cells, &[]);
        let process = Process {
            rows: &rows,
            first_cells: &first_cells,
        };
        let mut values = Values::zeros(game.count());
        let goal = 1e-7 * rows.largest_reward() / self.steps[player];
        let mut policy = process.optimize(&mut values, goal, control)?;
        let error = self.steps[player]
            * (process.improve(&values, &mut policy.cells).residual + rows.rounding(&values))
            + self.margins[player];
        let Bounds {
            low,
            high,
            is_tight,
        } = &mut branch.bounds[player];
        for stage in 0..game.count() {
            low.relative[stage] = low.relative[stage].max(values.at(stage) - error);
            high.relative[stage] = high.relative[stage].min(values.at(stage) + error);
        }
        *is_tight = true;
        Ok(())
    }
}

fn width(bounds: &Bounds) -> f64 {
    vector::sum(&bounds.high.relative) - vector::sum(&bounds.low.relative)
}

/// Compares two cells successor by successor, so that what they share cancels however wide its interval is.
fn is_surely_better(
    rows: &Rows,
    better: usize,
    worse: usize,
    [low, high]: [&Values; 2],
    margin: f64,
) -> bool {
    let mut lead = rows.reward(better) - rows.reward(worse);
    let mut theirs = rows.terms(worse).peekable();
    let mut add = |next: u32, weight: f64| {
        lead += weight * if weight > 0.0 { low } else { high }.relative[next as usize]
    };
    for (next, weight) in rows.terms(better) {
        while let Some((other, weight)) = theirs.next_if(|other| other.0 < next) {
            add(other, -weight);
        }
        add(
            next,
            weight
                - theirs
                    .next_if(|other| other.0 == next)
                    .map_or(0.0, |other| other.1),
        );
    }
    theirs.for_each(|(other, weight)| add(other, -weight));
    lead > margin
}
