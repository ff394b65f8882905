//! Every pure Markov perfect equilibrium, by branch and bound.
//!
//! The search keeps the cells that may still be played, and an interval around each value that holds in every
//! equilibrium among them. A cell goes when its player would surely leave it, and that narrows the intervals, as in
//! Shaked and Sutton's argument for bargaining (1984). When nothing more goes, the search branches on one player's
//! action at one stage. The intervals are floats, widened by a bound on their rounding; the last word is exact.

use itertools::{EitherOrBoth, Itertools, iproduct};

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
const FIRST_PASSES: usize = 100_000;
const LATER_PASSES: usize = 40;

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

struct BranchAndBound<'a> {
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
    let (search, root) = BranchAndBound::new(game, control)?;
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

impl<'a> BranchAndBound<'a> {
    /// The search, and the branch that holds every profile.
    fn new(game: &'a Stages, control: &Control) -> Result<(BranchAndBound<'a>, Branch)> {
        let mut search = BranchAndBound {
            game,
            steps: Vec::new(),
            margins: Vec::new(),
            order: (0..game.players()).collect(),
            is_forward: game.is_forward(),
        };
        search.order.sort_by_key(|&player| freedom(game, player));

        // No value is beyond the largest payoff at every stage.
        let mut root = Branch {
            is_live: vec![true; game.cell_count()],
            bounds: Vec::new(),
        };
        for player in 0..game.players() {
            let rows = game.floats(player);
            let steps = steps(game, player, control)?;
            let reach = 1.001 * steps * rows.largest_reward();
            let [low, high] = [-reach, reach].map(|bound| Values {
                offset: 0.0,
                relative: vec![bound; game.count()],
            });
            search.steps.push(steps);
            search.margins.push(4.0 * rows.rounding(&high));
            root.bounds.push(Bounds {
                low,
                high,
                is_tight: false,
            });
        }
        Ok((search, root))
    }

    /// Says whether it found every equilibrium.
    fn run(
        &self,
        root: Branch,
        found: &mut Vec<(Vec<u32>, Solution)>,
        control: &Control,
    ) -> Result<Completeness> {
        let game = self.game;
        let size = root.is_live.len() / 8 + 2 * game.count() * game.players();
        let mut pending = vec![root];
        let mut passes = FIRST_PASSES;
        while let Some(mut branch) = pending.pop() {
            control.report("equilibria", found.len() as u64, None)?;
            let passes = std::mem::replace(&mut passes, LATER_PASSES);
            if !self.narrow(&mut branch, passes, control)? {
                continue;
            }
            if let Some((stage, player)) = self.open_choice(&branch) {
                pending.extend(self.split(branch, stage, player));
            } else {
                // One profile is left, and the exact check decides.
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

    /// The branch without a player's first live action at a stage, and then that with only this action.
    fn split(&self, mut branch: Branch, stage: usize, player: usize) -> [Branch; 2] {
        let game = self.game;
        let action = game.action_at(stage, self.first_live(&branch, stage), player);
        let mut rest = branch.clone();
        for cell in game.cells(stage) {
            if game.action_at(stage, cell, player) == action {
                rest.is_live[cell] = false;
            } else {
                branch.is_live[cell] = false;
            }
        }
        [rest, branch]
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

    /// The stage and the player to branch on: backwards where play never comes back, and otherwise player by player.
    fn open_choice(&self, branch: &Branch) -> Option<(usize, usize)> {
        let stages = 0..self.game.count();
        let players = self.order.iter().copied();
        if self.is_forward {
            iproduct!(stages.rev(), players)
                .find(|&(stage, player)| self.is_open(branch, stage, player))
        } else {
            let mut choices = iproduct!(players, stages).map(|(player, stage)| (stage, player));
            choices.find(|&(stage, player)| self.is_open(branch, stage, player))
        }
    }

    /// False if the branch has no equilibrium.
    fn narrow(&self, branch: &mut Branch, passes: usize, control: &Control) -> Result<bool> {
        let game = self.game;
        let mut worths = [Vec::new(), Vec::new()];
        for _ in 0..passes {
            control.check()?;
            let mut open: Vec<_> = (0..game.players()).collect();
            open.retain(|&player| {
                (0..game.count()).any(|stage| self.is_open(branch, stage, player))
            });
            let mut is_narrowing = false;
            for &player in self.order.iter().rev() {
                let before = width(&branch.bounds[player]);
                if !self.is_forward
                    && !branch.bounds[player].is_tight
                    && open.iter().all(|&other| other == player)
                {
                    self.tighten(branch, player, control)?;
                }
                let Some(has_cut) = self.narrow_stages(branch, player, &mut worths) else {
                    return Ok(false);
                };
                is_narrowing |= has_cut;

                // Another pass is worth while if a cell went, or the bounds closed in at a fair pace.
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

    /// Whether a cell went, or nothing if a stage is left with no cell or no value.
    fn narrow_stages(
        &self,
        branch: &mut Branch,
        player: usize,
        worths: &mut [Vec<f64>; 2],
    ) -> Option<bool> {
        let mut has_cut = false;
        for stage in (0..self.game.count()).rev() {
            has_cut |= self.narrow_stage(branch, stage, player, worths)?;
        }
        Some(has_cut)
    }

    /// The same for one stage.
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

        // A line is the cells that differ only in this player's action.
        let rows = game.floats(player);
        let stride = game.stride(stage, player);
        let actions = game.moves(stage, player).len();
        let mut least = f64::INFINITY;
        let mut most = f64::NEG_INFINITY;
        let mut has_cut = false;
        let blocks = (0..cells.len()).step_by(stride * actions);
        for first in blocks.flat_map(|block| block..block + stride) {
            let line = (first..).step_by(stride).take(actions);
            let mut safest = first;
            let mut floor = f64::MIN;
            for at in line.clone() {
                if lows[at] > floor {
                    safest = at;
                    floor = lows[at];
                }
            }

            // A cell goes if it cannot be worth the stage's value, or if the safest of its line surely beats it.
            for at in line {
                let cell = cells.start + at;
                if !is_live[cell] {
                    continue;
                }
                if highs[at] + margin < larger(floor, low.relative[stage])
                    || floor > high.relative[stage] + margin
                    || (at != safest
                        && least_lead(rows, cells.start + safest, cell, low, high) > margin)
                {
                    is_live[cell] = false;
                    has_cut = true;
                } else {
                    least = least.min(floor);
                    most = most.max(highs[at]);
                }
            }
        }

        // The value is that of a cell that is left.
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

        // Its values are within the residual times the number of stages.
        let mut values = Values::zeros(game.count());
        let goal = 1e-7 * rows.largest_reward() / self.steps[player];
        let mut policy = process.optimize(&mut values, goal, control)?;
        let residual = process.improve(&values, &mut policy.cells).residual;
        let error = self.steps[player] * (residual + rows.rounding(&values)) + self.margins[player];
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

/// About four times the logarithm of the number of a player's pure strategies.
fn freedom(game: &Stages, player: usize) -> u32 {
    let sizes = (0..game.count()).map(|stage| game.moves(stage, player).len());
    sizes.map(|size| size.saturating_pow(4).ilog2()).sum()
}

/// The least by which one cell beats another. They are compared successor by successor, so that what they share cancels
/// however wide its interval is.
fn least_lead(rows: &Rows, better: usize, worse: usize, low: &Values, high: &Values) -> f64 {
    let mut lead = rows.reward(better) - rows.reward(worse);
    for term in rows
        .terms(better)
        .merge_join_by(rows.terms(worse), |a, b| a.0.cmp(&b.0))
    {
        let (next, weight) = match term {
            EitherOrBoth::Left(own) => own,
            EitherOrBoth::Right((next, theirs)) => (next, -theirs),
            EitherOrBoth::Both((next, own), (_, theirs)) => (next, own - theirs),
        };
        let worst = if weight > 0.0 { low } else { high };
        lead += weight * worst.relative[next as usize];
    }
    lead
}
