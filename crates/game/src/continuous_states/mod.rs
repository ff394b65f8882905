//! A game with finitely many states, in each of which the moves may be continuous.
//!
//! A *position* is a state in one round of the horizon, or the state itself if there is no horizon.

mod endless;

use std::collections::BTreeMap;

use crate::Label;
use crate::continuous::{Continuous, Node};
use selten_math::markov::communicating_classes;
use selten_math::polynomial::Formula;
use selten_math::{Error, Rational, Result};

/// The most states, counting each round of a horizon.
pub const MAX_POSITIONS: usize = 5_000;

/// Each with its probability, which may depend on the moves. With what is left of 1, the game ends.
pub type Successors = Vec<(usize, Formula)>;

#[derive(Clone, Debug)]
pub struct State {
    pub name: Label,
    /// Its leaves hold what is paid within the state. Every decision has seen the state's name first.
    pub moves: Continuous,
    /// By leaf, unless the game ends there.
    pub transitions: BTreeMap<usize, Successors>,
}

#[derive(Clone, Debug)]
pub struct ContinuousStates {
    pub players: Vec<Label>,
    /// By player.
    pub discounts: Vec<Rational>,
    pub states: Vec<State>,
    pub start: Vec<(usize, Rational)>,
    pub horizon: Option<usize>,
}

pub fn require_few_positions(states: usize, horizon: Option<usize>) -> Result<()> {
    if states.saturating_mul(horizon.unwrap_or(1)) > MAX_POSITIONS {
        return Err(Error::Limit(format!(
            "a game with continuous moves may have at most {MAX_POSITIONS} states, counting each round of a horizon"
        )));
    }
    Ok(())
}

impl ContinuousStates {
    pub fn rounds(&self) -> usize {
        self.horizon.unwrap_or(1)
    }

    /// How many positions there are. Those of the first round come first.
    pub fn positions(&self) -> usize {
        self.states.len() * self.rounds()
    }

    pub fn position(&self, state: usize, round: usize) -> usize {
        round * self.states.len() + state
    }

    pub fn round(&self, position: usize) -> usize {
        position / self.states.len()
    }

    pub fn state(&self, position: usize) -> &State {
        &self.states[position % self.states.len()]
    }

    /// The positions that follow one leaf.
    pub fn after(&self, position: usize, leaf: usize) -> impl Iterator<Item = (usize, &Formula)> {
        let round = self.horizon.map_or(0, |_| self.round(position) + 1);
        let successors = self.state(position).transitions.get(&leaf);
        let successors = successors.filter(|_| round < self.rounds());
        successors
            .into_iter()
            .flatten()
            .map(move |(state, probability)| (self.position(*state, round), probability))
    }

    /// The positions that follow some leaf, in order.
    pub fn successors(&self, position: usize) -> Vec<usize> {
        let leaves = self.state(position).transitions.keys();
        let following = leaves.flat_map(|&leaf| self.after(position, leaf));
        let mut successors = Vec::from_iter(following.map(|(next, _)| next));
        successors.sort_unstable();
        successors.dedup();
        successors
    }

    /// The sets of positions that lead to each other, each after all those that it leads to.
    pub fn classes(&self) -> Vec<Vec<usize>> {
        communicating_classes(self.positions(), |position| {
            let successors = self.successors(position).into_iter();
            successors.map(|next| next as u32)
        })
    }

    /// By player, the discounted worth of what follows a leaf. `value` is by position and player.
    pub fn continuation(
        &self,
        position: usize,
        leaf: usize,
        value: &dyn Fn(usize, usize) -> Formula,
    ) -> Vec<Formula> {
        let mut worths = Vec::new();
        for (player, discount) in self.discounts.iter().enumerate() {
            let mut expected = Formula::from(Rational::ZERO);
            for (next, probability) in self.after(position, leaf) {
                expected += &(probability * value(next, player));
            }
            worths.push(expected * Formula::from(discount.clone()));
        }
        worths
    }

    /// The nodes of a position's moves, with the continuation added to each leaf.
    pub fn stage_nodes(
        &self,
        position: usize,
        value: &dyn Fn(usize, usize) -> Formula,
    ) -> Vec<Node> {
        let state = self.state(position);
        let mut nodes = state.moves.nodes.clone();
        for &leaf in state.transitions.keys() {
            let Node::Leaf(payoffs) = &mut nodes[leaf] else {
                continue;
            };
            let worths = self.continuation(position, leaf, value);
            for (payoff, worth) in payoffs.iter_mut().zip(&worths) {
                *payoff += worth;
            }
        }
        nodes
    }

    /// The game that is played at a position, if what follows it has these values.
    pub fn stage(&self, position: usize, value: &dyn Fn(usize, usize) -> Rational) -> Continuous {
        let nodes = self.stage_nodes(position, &|next, player| value(next, player).into());
        let decisions = self.state(position).moves.decisions.clone();
        Continuous::new(self.players.clone(), decisions, nodes)
    }
}
