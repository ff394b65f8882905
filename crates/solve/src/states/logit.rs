//! One Markov perfect equilibrium of any stochastic game, as the end of a path of logit equilibria.
//!
//! Each player takes each action with odds that grow as e^(λ · its worth), where worth counts the values that this play
//! itself brings about. At λ = 0 there is one such profile, and the path from it reaches an equilibrium as λ grows
//! (Eibelshäuser and Poensgen, 2019). The odds at λ = 0 are slightly uneven, so that the path does not fork.

use super::policy_iteration::steps;
use crate::multiplayer::logit::{Branch, LogitEquations, Next, better_base, follow_branches};
use itertools::Itertools;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use selten_game::counts::ranges;
use selten_game::states::Stages;
use selten_math::numeric::Homotopy;
use selten_math::vector::{self, softmax};
use selten_math::{Control, Error, Result};
use selten_verify::states::residuals;
use std::cell::Cell;
use std::ops::Range;

/// A profile goes to the checker if no move gains more than this share of the player's largest payoff.
const WORTH_CHECKING: f64 = 1e-6;

/// The most unknowns, which are about the actions of all players in all the states that lead to each other.
pub const MAX_UNKNOWNS: usize = 2000;
/// A branch is left once no move gains more than this share of the largest payoff, or else at this λ.
const GOOD_GAIN: f64 = 1e-13;
const ENOUGH: f64 = 1e13;
/// No other branch is followed if one has brought the gain down to this.
const FAIR_GAIN: f64 = 3e-10;

/// The unknowns are the log odds of each action against its player's base action, then the values, and then λ. Each
/// stage's odds depend only on each other and on values, so in this order elimination keeps most of the zeros.
///
/// A *block* is one player at one stage, or a class of such agents who play alike.
struct MarkovLogit<'a> {
    game: &'a Stages,
    /// By stage, by player.
    blocks: Vec<usize>,
    /// By block: its first agent, the places of its moves among those of all blocks, and their number.
    agents: Vec<(usize, usize)>,
    moves: Vec<Range<usize>>,
    sizes: Vec<usize>,
    bases: Vec<Cell<usize>>,
    /// By move of a block: the logarithm of its weight at λ = 0.
    prior: Vec<f64>,
    /// By player.
    units: Vec<Units>,
}

/// The payoff that counts as 1, and the value that does.
#[derive(Clone, Copy)]
struct Units {
    payoff: f64,
    value: f64,
}

/// The rows of the Jacobian for one player at one stage.
struct AgentRows<'a> {
    jacobian: &'a mut [f64],
    width: usize,
    lambda: f64,
    /// The row of the value, and the ratio of its unit to that of the payoffs.
    value: usize,
    steps: f64,
    mix: &'a [f64],
    base: usize,
    /// The other actions, each with its row.
    odds: &'a [(usize, usize)],
}

impl AgentRows<'_> {
    #[inline]
    fn entry(&mut self, row: usize, unknown: usize) -> &mut f64 {
        &mut self.jacobian[row * self.width + unknown]
    }

    /// Records that an action's worth grows with these unknowns, each at `scale` times its rate.
    #[inline]
    fn add_slopes(&mut self, action: usize, scale: f64, rates: impl Iterator<Item = (usize, f64)>) {
        for (unknown, rate) in rates {
            self.add_slope(action, unknown, scale * rate);
        }
    }

    /// Records that an action's worth grows at this rate with an unknown.
    #[inline]
    fn add_slope(&mut self, action: usize, unknown: usize, rate: f64) {
        *self.entry(self.value, unknown) -= self.mix[action] * rate / self.steps;
        if action == self.base {
            for &(_, row) in self.odds {
                *self.entry(row, unknown) += self.lambda * rate;
            }
        } else {
            let (_, row) = self.odds[action - usize::from(action > self.base)];
            *self.entry(row, unknown) -= self.lambda * rate;
        }
    }
}

impl MarkovLogit<'_> {
    fn block(&self, stage: usize, player: usize) -> usize {
        self.blocks[stage * self.game.players() + player]
    }

    fn moves(&self, stage: usize, player: usize) -> Range<usize> {
        self.moves[self.block(stage, player)].clone()
    }

    /// The actions that have an unknown, each with it.
    fn odds(
        &self,
        stage: usize,
        player: usize,
    ) -> impl Iterator<Item = (usize, usize)> + Clone + use<> {
        let block = self.block(stage, player);
        let base = self.bases[block].get();
        let first = self.moves[block].start - block;
        (0..self.sizes[block])
            .filter(move |&action| action != base)
            .zip(first..)
    }

    fn value(&self, stage: usize, player: usize) -> usize {
        self.prior.len() - self.sizes.len() + self.block(stage, player)
    }

    fn profile(&self, mut scores: Vec<f64>) -> Vec<f64> {
        let mut mixes = vec![0.0; scores.len()];
        for moves in &self.moves {
            softmax(&mut scores[moves.clone()], &mut mixes[moves.clone()]);
        }
        for_each_agent(&self.blocks, &self.moves, &mixes)
    }

    /// Writes the scores of the moves as odds against the base actions.
    fn write_odds(&self, scores: &[f64], unknowns: &mut [f64]) {
        for &(stage, player) in &self.agents {
            let own = &scores[self.moves(stage, player)];
            let base = self.bases[self.block(stage, player)].get();
            for (action, unknown) in self.odds(stage, player) {
                unknowns[unknown] = own[action] - own[base];
            }
        }
    }

    /// One player's equations at one stage.
    fn add(
        &self,
        stage: usize,
        player: usize,
        point: &[f64],
        profile: &[f64],
        residual: &mut [f64],
        jacobian: &mut [f64],
    ) {
        let width = point.len();
        let lambda = point[width - 1];
        let steps = self.units[player].value / self.units[player].payoff;
        let mix = &profile[self.game.moves(stage, player)];
        let base = self.bases[self.block(stage, player)].get();
        let odds: Vec<(usize, usize)> = self.odds(stage, player).collect();
        let value = self.value(stage, player);
        let mut rows = AgentRows {
            jacobian,
            width,
            lambda,
            value,
            steps,
            mix,
            base,
            odds: &odds,
        };
        let worths = self.worths(stage, player, point, profile, &mut rows);

        // The value is the mean worth, and the odds are logit.
        let mean = vector::dot(mix, &worths);
        residual[value] = point[value] - mean / steps;
        *rows.entry(value, value) += 1.0;
        let prior = &self.prior[self.moves(stage, player)];
        for &(action, row) in &odds {
            let lead = worths[action] - worths[base];
            residual[row] = point[row] - (prior[action] - prior[base]) - lambda * lead;
            *rows.entry(row, row) += 1.0;
            *rows.entry(row, width - 1) = -lead;
            *rows.entry(value, row) -= mix[action] * (worths[action] - mean) / steps;
        }
    }

    /// Each of a player's unknowns at a stage, with the rate at which the logarithm of a cell's probability grows with it.
    fn growths(
        &self,
        stage: usize,
        cell: usize,
        player: usize,
        profile: &[f64],
    ) -> impl Iterator<Item = (usize, f64)> {
        let taken = self.game.action_at(stage, cell, player);
        let mix = &profile[self.game.moves(stage, player)];
        self.odds(stage, player)
            .map(move |(action, unknown)| (unknown, f64::from(action == taken) - mix[action]))
    }

    /// What each of a player's actions is worth. How that changes with the unknowns goes into `rows`.
    fn worths(
        &self,
        stage: usize,
        player: usize,
        point: &[f64],
        profile: &[f64],
        rows: &mut AgentRows,
    ) -> Vec<f64> {
        let game = self.game;
        let cells = game.floats(player);
        let steps = rows.steps;
        let mut worths = vec![0.0; rows.mix.len()];
        for (first_cell, share) in game.played(stage, profile, Some(player)) {
            for (action, cell) in game.alternatives(stage, first_cell, player).enumerate() {
                // A cell's worth changes with the values that follow it.
                let mut worth = cells.reward(cell) / self.units[player].payoff;
                for (next, weight) in cells.terms(cell) {
                    let unknown = self.value(next as usize, player);
                    worth += weight * steps * point[unknown];
                    rows.add_slope(action, unknown, share * weight * steps);
                }
                worths[action] += share * worth;

                // Its probability changes with the others' odds.
                for other in (0..game.players()).filter(|&other| other != player) {
                    let slopes = self.growths(stage, cell, other, profile);
                    rows.add_slopes(action, share * worth, slopes);
                }
            }
        }
        worths
    }
}

impl Homotopy for MarkovLogit<'_> {
    fn evaluate(&self, point: &[f64], residual: &mut [f64], jacobian: &mut [f64]) {
        let profile = self.profile(self.scores(point));
        for &(stage, player) in &self.agents {
            self.add(stage, player, point, &profile, residual, jacobian);
        }
    }

    /// Odds against an action that is out of play are all huge, and their differences are lost. The equations change
    /// as the unknowns do, so the orientation stays.
    fn change_unknowns(&self, point: &mut [f64], [tangent, earlier]: [&mut [f64]; 2]) {
        let scores = [&*point, &*tangent, &*earlier].map(|unknowns| self.scores(unknowns));
        for (moves, base) in self.moves.iter().zip(&self.bases) {
            if let Some(better) = better_base(&scores[0][moves.clone()], base.get()) {
                base.set(better);
            }
        }
        for (scores, unknowns) in scores.iter().zip([point, tangent, earlier]) {
            self.write_odds(scores, unknowns);
        }
    }
}

impl LogitEquations for MarkovLogit<'_> {
    fn sizes(&self) -> &[usize] {
        &self.sizes
    }

    fn start(&mut self, attempt: usize, control: &Control) -> Result<Vec<f64>> {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(attempt as u64);
        let spread = 0.1 + attempt as f64;
        for moves in &self.moves {
            for own in moves.clone().skip(1) {
                self.prior[own] = random.random_range(-spread..spread);
            }
        }

        // At λ = 0 the odds are the prior's, and the values are what that play is worth.
        let mut start = vec![0.0; self.prior.len() + 1];
        self.write_odds(&self.prior, &mut start);
        let values = self
            .game
            .float_values(&self.profile(self.prior.clone()), control)?;
        for &(stage, player) in &self.agents {
            start[self.value(stage, player)] = values[player].at(stage) / self.units[player].value;
        }
        Ok(start)
    }

    fn scores(&self, unknowns: &[f64]) -> Vec<f64> {
        let mut scores = vec![0.0; self.prior.len()];
        for &(stage, player) in &self.agents {
            let first = self.moves(stage, player).start;
            for (action, unknown) in self.odds(stage, player) {
                scores[first + action] = unknowns[unknown];
            }
        }
        scores
    }
}

/// The game's profile, from the mixes of the blocks.
fn for_each_agent(blocks: &[usize], moves: &[Range<usize>], mixes: &[f64]) -> Vec<f64> {
    blocks
        .iter()
        .flat_map(|&block| &mixes[moves[block].clone()])
        .copied()
        .collect()
}

fn payoff_unit(game: &Stages, player: usize) -> f64 {
    let largest = game.floats(player).largest_reward();
    if largest > 0.0 { largest } else { 1.0 }
}

/// The most that one move gains, as a share of its player's largest payoff.
fn gain(game: &Stages, profile: &[f64], control: &Control) -> Result<f64> {
    let mut most = 0.0f64;
    for (player, values) in game.float_values(profile, control)?.iter().enumerate() {
        let gain = residuals(game, profile, player, values).gain;
        let beyond_rounding = gain - game.floats(player).rounding(values);
        most = most.max(beyond_rounding / payoff_unit(game, player));
    }
    Ok(most)
}

/// The agents of each of the `classes` play alike. Those are numbered in the order in which they first come.
pub(super) fn solve(
    game: &Stages,
    classes: Option<&[usize]>,
    control: &Control,
) -> Result<Vec<f64>> {
    let blocks = classes.map_or_else(
        || (0..game.count() * game.players()).collect(),
        <[usize]>::to_vec,
    );
    let firsts = game.agents().zip(&blocks).unique_by(|(_, block)| **block);
    let agents = Vec::from_iter(firsts.map(|(agent, _)| agent));
    let sizes = Vec::from_iter(
        agents
            .iter()
            .map(|&(stage, player)| game.moves(stage, player).len()),
    );
    let unknowns: usize = sizes.iter().sum();
    if unknowns > MAX_UNKNOWNS {
        return Err(Error::Limit(format!(
            "this game needs the homotopy, which takes at most {MAX_UNKNOWNS} actions in states that lead to each \
             other; it has {unknowns}"
        )));
    }
    let mut units = Vec::new();
    for player in 0..game.players() {
        let payoff = payoff_unit(game, player);
        let value = payoff * steps(game, player, control)?;
        units.push(Units { payoff, value });
    }
    if classes.is_some() {
        // One player's unknowns stand for another's, so all need the same units.
        let first = units[0];
        units.fill(first);
    }
    let moves = ranges(&sizes);
    let mut equations = MarkovLogit {
        game,
        blocks: blocks.clone(),
        agents,
        moves: moves.clone(),
        bases: vec![Cell::new(0); sizes.len()],
        sizes,
        prior: vec![0.0; unknowns],
        units,
    };

    // The answer is the guess from which the least is gained, on any branch.
    let mut least = f64::INFINITY;
    let mut best = Vec::new();
    let mut best_attempt = 0;
    let judge = |attempt: usize, branch: &Branch| {
        if least <= FAIR_GAIN && attempt > best_attempt {
            return Ok(Next::Finish(()));
        }
        let guess = for_each_agent(&blocks, &moves, &branch.guess());
        let gain = gain(game, &guess, control)?;
        if gain < least {
            least = gain;
            best = guess;
            best_attempt = attempt;
        }
        Ok(if least <= GOOD_GAIN {
            Next::Finish(())
        } else if branch.lambda() < ENOUGH {
            Next::Follow
        } else {
            Next::Restart
        })
    };
    follow_branches(&mut equations, judge, control)?;
    if least <= WORTH_CHECKING {
        return Ok(best);
    }
    Err(Error::Failed(
        "the homotopy lost its path before it reached an equilibrium".into(),
    ))
}
