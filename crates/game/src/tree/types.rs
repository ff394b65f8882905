//! The players' types, and play given some of them.

use indexmap::IndexSet;

use super::{Lottery, Node, Tree};
use crate::Label;
use selten_math::Rational;

/// By player: a type, or none where it is left open or never drawn.
pub type Types = Vec<Option<Label>>;

impl Lottery {
    /// Whether the outcome agrees with these types.
    pub fn admits(&self, outcome: usize, types: &[Option<Label>]) -> bool {
        self.types_of.iter().all(|&player| match types.get(player) {
            Some(Some(given)) => self.type_of(player, outcome) == Some(given),
            _ => true,
        })
    }

    /// The types after this outcome, given those before it.
    fn drawn(&self, outcome: usize, before: &Types) -> Types {
        let mut types = before.clone();
        for &player in &self.types_of {
            types[player] = self.type_of(player, outcome).cloned();
        }
        types
    }
}

impl Tree {
    pub fn has_types(&self) -> bool {
        self.lotteries()
            .iter()
            .any(|lottery| !lottery.types_of.is_empty())
    }

    /// A player's types, in the order in which they are drawn.
    pub fn types_of(&self, player: usize) -> Vec<Label> {
        let drawn = self.lotteries().iter().flat_map(|lottery| {
            (0..lottery.outcomes.len())
                .filter_map(move |outcome| lottery.type_of(player, outcome).cloned())
        });
        drawn.collect::<IndexSet<Label>>().into_iter().collect()
    }

    /// The combinations of all players' types that chance allows. Without types there is one, which names none.
    pub fn type_profiles(&self) -> Vec<Types> {
        // Each node carries the number of the types drawn above it, and a leaf's are whole.
        let mut known: IndexSet<Types> = [vec![None; self.players().len()]].into();
        let mut whole = IndexSet::<usize>::new();
        let mut pending = vec![(0, 0)];
        while let Some((node, so_far)) = pending.pop() {
            let first = pending.len();
            match self.node(node) {
                Node::Leaf(_) => whole.extend([so_far]),
                Node::Decision { .. } => {
                    pending.extend(self.children(node).map(|child| (child, so_far)))
                }
                Node::Chance(lottery) => {
                    for (outcome, child) in self.children(node).enumerate() {
                        let types = lottery.drawn(outcome, &known[so_far]);
                        let possible = !lottery.probabilities[outcome].is_zero();
                        pending.extend(possible.then(|| (child, known.insert_full(types).0)));
                    }
                }
            }
            pending[first..].reverse();
        }
        whole
            .into_iter()
            .map(|types| known[types].clone())
            .collect()
    }

    /// The children that have a chance and agree with the types, each with that chance.
    pub fn branches_taken<'a>(
        &'a self,
        profile: &'a [Rational],
        node: usize,
        types: &'a [Option<Label>],
    ) -> impl Iterator<Item = (usize, &'a Rational)> + 'a {
        let kind = self.node(node);
        let admits =
            move |branch| !matches!(kind, Node::Chance(lottery) if !lottery.admits(branch, types));
        let branches = self
            .children(node)
            .zip(self.odds(profile, node))
            .enumerate();
        branches
            .filter(move |(branch, (_, odds))| !odds.is_zero() && admits(*branch))
            .map(|(_, taken)| taken)
    }

    /// The leaves that are reached after these types are drawn, with their probabilities before any is.
    pub fn plays_given(
        &self,
        profile: &[Rational],
        types: &[Option<Label>],
    ) -> Vec<(usize, Rational)> {
        let is_given = |player: &&usize| matches!(types.get(**player), Some(Some(_)));
        let mut leaves = Vec::new();
        let mut pending = vec![(0, Rational::ONE, types.iter().flatten().count())];
        while let Some((node, reach, mut undrawn)) = pending.pop() {
            match self.node(node) {
                Node::Leaf(_) if undrawn == 0 => leaves.push((node, reach.clone())),
                Node::Chance(lottery) => {
                    undrawn =
                        undrawn.saturating_sub(lottery.types_of.iter().filter(is_given).count())
                }
                _ => {}
            }
            pending.extend(
                self.branches_taken(profile, node, types)
                    .map(|(child, odds)| (child, &reach * odds, undrawn)),
            );
        }
        leaves.reverse();
        leaves
    }

    /// The leaves that are reached, with their probabilities given the types; none if the types cannot occur.
    pub fn outcome_given(
        &self,
        profile: &[Rational],
        types: &[Option<Label>],
    ) -> Vec<(usize, Rational)> {
        let plays = self.plays_given(profile, types);
        let total: Rational = plays.iter().map(|(_, reach)| reach).sum();
        plays
            .into_iter()
            .map(|(leaf, reach)| (leaf, reach / &total))
            .collect()
    }

    /// What each player expects from a distribution over leaves.
    pub fn payoffs_of(
        &self,
        outcome: impl IntoIterator<Item = (usize, Rational)>,
    ) -> Vec<Rational> {
        let mut totals = vec![Rational::ZERO; self.players().len()];
        for (node, reach) in outcome {
            if let Node::Leaf(payoffs) = self.node(node) {
                for (total, payoff) in totals.iter_mut().zip(payoffs) {
                    *total += &reach * payoff;
                }
            }
        }
        totals
    }
}
