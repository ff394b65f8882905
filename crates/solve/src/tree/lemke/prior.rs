//! A rough equilibrium in floats, for Lemke's path to start from. Any prior will do, but a good one shortens the path.
//!
//! It is the average of some rounds of regret matching (Tammelin's CFR+, 2014) in the game in which each sequence has a
//! floor. The floors fall with a sequence's length, as the symbolic ones do, and so give similar beliefs off the path.

use rand::{Rng, RngExt};

use super::{Lcp, Set};
use selten_math::{Control, Result};

/// The floors of a set's moves add up to this share of the floor of the move before.
const TREMBLE: f64 = 0.02;
/// Stands in for a stake of zero.
const LEAST_STAKE: f64 = 1e-30;

/// All its lists are by move, with a last place for the empty sequence.
pub struct Prior<'a> {
    lcp: &'a Lcp,
    earnings: Vec<Vec<(usize, f64)>>,
    floors: Vec<f64>,
    /// The weights of both sides' moves.
    average: Vec<f64>,
}

/// What a move loses against the prior.
#[derive(Clone, Copy)]
pub struct Regret {
    pub amount: f64,
    /// The size of the payoffs that follow its set, which is positive.
    pub stake: f64,
}

impl<'a> Prior<'a> {
    pub fn learned(
        lcp: &'a Lcp,
        rounds: usize,
        random: &mut impl Rng,
        control: &Control,
    ) -> Result<Prior<'a>> {
        let mut prior = Prior::new(lcp);
        let mut profile = vec![0.0; prior.empty()];
        for set in &lcp.sets {
            let weights = Vec::from_iter(set.moves.clone().map(|_| random.random_range(0.5..1.5)));
            share_out(&weights, &mut profile[set.moves.clone()]);
        }

        // The sides take turns, and later rounds count for more.
        let mut regrets = vec![0.0; prior.empty()];
        let mut plans = prior.plans(&profile);
        for round in 0..rounds {
            control.check()?;
            for side in 0..2 {
                prior.match_regrets(side, &plans, &mut regrets, &mut profile);
                plans = prior.plans(&profile);
            }
            let share = 3.0 / (round as f64 + 3.0);
            for (mean, weight) in prior.average.iter_mut().zip(&plans) {
                *mean += share * (weight - *mean);
            }
        }
        Ok(prior)
    }

    fn new(lcp: &'a Lcp) -> Prior<'a> {
        let empty = lcp.earnings.len();
        let mut earnings = Vec::with_capacity(empty);
        for plays in &lcp.earnings {
            let floats = plays
                .iter()
                .map(|(other, payoff)| (other.unwrap_or(empty), payoff.to_f64()));
            earnings.push(floats.collect());
        }
        let mut floors = vec![1.0; empty + 1];
        for set in &lcp.sets {
            let floor = floors[set.parent.unwrap_or(empty)] * TREMBLE / set.moves.len() as f64;
            floors[set.moves.clone()].fill(floor);
        }
        Prior {
            lcp,
            earnings,
            average: floors.clone(),
            floors,
        }
    }

    fn empty(&self) -> usize {
        self.earnings.len()
    }

    /// The weights when each set shares out by the profile whatever its floors leave.
    fn plans(&self, profile: &[f64]) -> Vec<f64> {
        let mut plans = self.floors.clone();
        for set in &self.lcp.sets {
            let parent = set.parent.unwrap_or(self.empty());
            let rest = plans[parent] - TREMBLE * self.floors[parent];
            for own in set.moves.clone() {
                plans[own] += profile[own] * rest;
            }
        }
        plans
    }

    /// What a move earns in each play that it ends.
    fn plays(&self, own: usize, plans: &[f64]) -> impl Iterator<Item = f64> {
        let plays = self.earnings[own].iter();
        plays.map(|(other, payoff)| payoff * plans[*other])
    }

    /// One side's round: each move is made in proportion to what it would have gained so far.
    fn match_regrets(&self, side: usize, plans: &[f64], regrets: &mut [f64], profile: &mut [f64]) {
        let mut values = vec![0.0; self.empty()];
        for set in self.lcp.sets.iter().rev().filter(|set| set.side == side) {
            let mut value = 0.0;
            for own in set.moves.clone() {
                values[own] += self.plays(own, plans).sum::<f64>();
                value += profile[own] * values[own];
            }
            pass_back(set, value, &mut values);
            for own in set.moves.clone() {
                regrets[own] = f64::max(regrets[own] + values[own] - value, 0.0);
            }
            share_out(&regrets[set.moves.clone()], &mut profile[set.moves.clone()]);
        }
    }

    /// By move. The first best move of each set has none.
    pub fn regrets(&self) -> Vec<Option<Regret>> {
        let mut values = vec![0.0; self.empty()];
        let mut stakes = vec![0.0; self.empty()];
        let mut regrets = vec![None; self.empty()];
        for set in self.lcp.sets.iter().rev() {
            let mut best = set.moves.start;
            let mut stake = LEAST_STAKE;
            for own in set.moves.clone() {
                values[own] += self.plays(own, &self.average).sum::<f64>();
                stakes[own] += self.plays(own, &self.average).map(f64::abs).sum::<f64>();
                stake = stake.max(stakes[own]);
                if values[own] > values[best] {
                    best = own;
                }
            }
            for own in set.moves.clone().filter(|&own| own != best) {
                let amount = values[best] - values[own];
                regrets[own] = Some(Regret { amount, stake });
            }
            pass_back(set, values[best], &mut values);
            pass_back(set, stake, &mut stakes);
        }
        regrets
    }
}

/// Adds what a set is worth to the move that earns it.
fn pass_back(set: &Set, worth: f64, by_move: &mut [f64]) {
    if let Some(earner) = set.earner {
        by_move[earner] += worth;
    }
}

/// Makes a mix proportional to some weights, unless they are all zero.
fn share_out(weights: &[f64], mix: &mut [f64]) {
    let total: f64 = weights.iter().sum();
    if total > 0.0 {
        for (odds, weight) in mix.iter_mut().zip(weights) {
            *odds = weight / total;
        }
    }
}
