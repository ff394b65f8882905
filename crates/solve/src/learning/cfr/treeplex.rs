//! One player's information sets and payoffs, laid out for vector instructions, and the passes over them.
//!
//! Sets at the same depth with the same number of actions are independent, so they are taken four at a time, as a
//! *bundle*. A quantity by sequence is then a [`Quad`] for each action of each bundle, and every pass over the tree
//! is a pass over flat arrays. A sequence's place in such an array is its *slot*.

use std::ops::Range;

use rayon::prelude::*;

use super::quad::{self, LANES, Quad, add, gather, mul, sub};
use crate::learning::scale::Scale;
use selten_math::vector::{self, larger};

/// A product with this many terms is split between threads, in so many pieces.
const TERMS_FOR_THREADS: usize = 1 << 17;
const PIECES: usize = 16;
/// Positive regret that is smaller than this has no reciprocal worth taking.
const LEAST_REGRET: f64 = 1e-250;

pub struct Bundle {
    /// One for each action.
    pub quads: Range<u32>,
    /// The slot of the sequence that leads to each set.
    pub parents: [u32; LANES],
}

impl Bundle {
    #[inline(always)]
    fn quads(&self) -> Range<usize> {
        self.quads.start as usize..self.quads.end as usize
    }

    #[inline(always)]
    fn add_to_parents(&self, set_values: Quad, values: &mut [Quad]) {
        for (parent, value) in self.parents.into_iter().zip(set_values) {
            values.as_flattened_mut()[parent as usize] += value;
        }
    }
}

/// An entry of the payoff matrix for each of the four sequences of a quad.
#[derive(Clone, Default)]
pub struct Term {
    pub payoffs: Quad,
    /// With one other player, the slots of that player's sequences.
    pub columns: [u32; LANES],
}

/// The shares of positive and of negative regret that outlive a round.
#[derive(Clone, Copy)]
pub struct Discounts {
    pub positive: f64,
    pub negative: f64,
}

pub struct Treeplex {
    /// Parents first.
    pub bundles: Vec<Bundle>,
    /// For each of the player's moves, in the order in which they are shown: its number in the tree, and its slot.
    pub moves: Vec<(usize, usize)>,
    /// By quad: where its terms end.
    pub ends: Vec<u32>,
    pub terms: Vec<Term>,
    /// With more than one other player, a column stands for a slot of each of them.
    pub tuples: Vec<u32>,
    pub scale: Scale,
    /// The payoffs are kept on [0, 1] less this, so that zero stays zero and needs no term.
    pub offset: f64,
    /// The most, over pure plans, of the sum over the sets they reach of √actions times chance's weight of the set.
    pub bound_factor: f64,
}

impl Treeplex {
    pub fn zeros(&self) -> Vec<Quad> {
        vec![quad::ZERO; self.ends.len()]
    }

    /// Operations in a round.
    pub fn work(&self) -> usize {
        LANES * (self.terms.len() + 4 * self.ends.len()) + self.tuples.len()
    }

    pub fn uniform(&self) -> Vec<Quad> {
        let mut behaviour = self.zeros();
        for bundle in &self.bundles {
            let probability = 1.0 / bundle.quads().len() as f64;
            behaviour[bundle.quads()].fill([probability; LANES]);
        }
        behaviour
    }

    /// What the plays that end at each sequence are worth, weighted by chance and by the others' plans.
    pub fn values(&self, player: usize, plans: &[Vec<Quad>], values: &mut [Quad]) {
        let weights = match plans.len() {
            1 => &[1.0][..],
            2 => plans[1 - player].as_flattened(),
            _ => &self.tuple_weights(player, plans),
        };
        if self.terms.len() < TERMS_FOR_THREADS {
            self.multiply(weights, 0, values);
            return;
        }
        let quads = values.len().div_ceil(PIECES);
        let pieces = values.par_chunks_mut(quads).enumerate();
        pieces.for_each(|(index, piece)| self.multiply(weights, index * quads, piece));
    }

    /// By column: the probability that several other players all follow their sequences in it.
    fn tuple_weights(&self, player: usize, plans: &[Vec<Quad>]) -> Vec<f64> {
        let tuples = self.tuples.chunks_exact(plans.len() - 1);
        let mut weights = Vec::with_capacity(tuples.len());
        for slots in tuples {
            let others = plans[..player].iter().chain(&plans[player + 1..]);
            let mut weight = 1.0;
            for (plan, &slot) in others.zip(slots) {
                weight *= plan.as_flattened()[slot as usize];
            }
            weights.push(weight);
        }
        weights
    }

    /// The payoff matrix times the columns' `weights`, for the quads from `first` on.
    fn multiply(&self, weights: &[f64], first: usize, values: &mut [Quad]) {
        vector::vectorized(
            #[inline(always)]
            || {
                let mut start = if first == 0 { 0 } else { self.ends[first - 1] };
                for (value, &end) in values.iter_mut().zip(&self.ends[first..]) {
                    let mut sum = quad::ZERO;
                    for term in &self.terms[start as usize..end as usize] {
                        sum = add(sum, mul(term.payoffs, gather(weights, term.columns)));
                    }
                    *value = sum;
                    start = end;
                }
            },
        );
    }

    /// The realisation plan of a behaviour strategy: the probability of each sequence.
    #[inline(always)]
    pub fn realize(&self, behaviour: &[Quad], plan: &mut [Quad]) {
        plan[0][0] = 1.0;
        for bundle in &self.bundles {
            let reach = gather(plan.as_flattened(), bundle.parents);
            let sequences = plan[bundle.quads()].iter_mut();
            for (sequence, &probability) in sequences.zip(&behaviour[bundle.quads()]) {
                *sequence = mul(reach, probability);
            }
        }
    }

    /// Adds each action's counterfactual regret, discounts the totals, and matches the behaviour to the positive ones.
    /// Returns the old behaviour's payoff, using up `values`.
    #[inline(always)]
    pub fn match_regrets(
        &self,
        values: &mut [Quad],
        regrets: &mut [Quad],
        behaviour: &mut [Quad],
        discounts: Discounts,
    ) -> f64 {
        for bundle in self.bundles.iter().rev() {
            let action_values = &values[bundle.quads()];
            let regrets = &mut regrets[bundle.quads()];
            let behaviour = &mut behaviour[bundle.quads()];

            // What each set is worth under the old behaviour.
            let mut set_values = quad::ZERO;
            for (&probability, &value) in behaviour.iter().zip(action_values) {
                set_values = add(set_values, mul(probability, value));
            }

            // Update the regrets, and weigh each action by the positive part of its own.
            let mut total = quad::ZERO;
            let actions = regrets.iter_mut().zip(behaviour.iter_mut());
            for ((regret, weight), &value) in actions.zip(action_values) {
                let sum = add(*regret, sub(value, set_values));
                *weight = quad::zip(sum, quad::ZERO, larger);
                *regret = quad::zip(sum, *weight, |sum, positive| {
                    positive * discounts.positive + (sum - positive) * discounts.negative
                });
                total = add(total, *weight);
            }

            // Scale the weights to add up to 1. Where all are 0 they get 1 each, which takes no branch.
            let padding = quad::map(total, |total| if total < LEAST_REGRET { 1.0 } else { 0.0 });
            let total = add(total, mul(padding, [behaviour.len() as f64; LANES]));
            let share = quad::map(total, |total| 1.0 / total);
            for weight in behaviour {
                *weight = mul(add(*weight, padding), share);
            }
            bundle.add_to_parents(set_values, values);
        }
        values[0][0]
    }

    /// The payoff of a best response. Each sequence's value becomes that of playing best after it.
    pub fn best_payoff(&self, values: &mut [Quad]) -> f64 {
        for bundle in self.bundles.iter().rev() {
            let mut best = [f64::NEG_INFINITY; LANES];
            for &value in &values[bundle.quads()] {
                best = quad::zip(best, value, larger);
            }
            bundle.add_to_parents(best, values);
        }
        values[0][0]
    }

    /// Takes the first best action at each set, by the values that [`Treeplex::best_payoff`] left.
    pub fn choose_best(&self, values: &[Quad], behaviour: &mut [Quad]) {
        for bundle in &self.bundles {
            let values = &values[bundle.quads()];
            let behaviour = &mut behaviour[bundle.quads()];
            behaviour.fill(quad::ZERO);
            let best: [usize; LANES] = std::array::from_fn(|lane| first_best(values, lane));
            for (lane, action) in best.into_iter().enumerate() {
                behaviour[action][lane] = 1.0;
            }
        }
    }

    /// Turns a sum of plans into behaviour, leaving the sets that none of them reaches as they are.
    pub fn behave_as(&self, plans: &[Quad], behaviour: &mut [Quad]) {
        for bundle in &self.bundles {
            let plans = &plans[bundle.quads()];
            let total = plans.iter().copied().fold(quad::ZERO, add);
            for (probability, plan) in behaviour[bundle.quads()].iter_mut().zip(plans) {
                for lane in (0..LANES).filter(|&lane| total[lane] > 0.0) {
                    probability[lane] = plan[lane] / total[lane];
                }
            }
        }
    }
}

/// The first of the actions that are worth most at the set in this lane.
fn first_best(values: &[Quad], lane: usize) -> usize {
    let mut best = 0;
    for action in 1..values.len() {
        if values[action][lane] > values[best][lane] {
            best = action;
        }
    }
    best
}
