//! A tree as what the mover at each information set may face (McKelvey and Palfrey, 1998).
//!
//! A situation is a leaf below the set. Its chance is the belief in the node above it, times that of going on to it once
//! the action on the way is taken. It pays the other actions one common amount, which cancels between any two.

use super::situations::{CANCELLED, Situations};
use selten_game::tree::{Node, Tree};
use selten_math::Rational;

/// Where a set is reached with a chance whose logarithm is below this, floats no longer hold its beliefs.
const UNREACHED: f64 = -650.0;

pub struct Agents<'a> {
    tree: &'a Tree,
    /// By node: how its branch gets its probability.
    branches: Vec<Branch>,
    /// By set: the last node above all of its own.
    tops: Vec<usize>,
}

#[derive(Clone, Copy)]
enum Branch {
    Move {
        player: usize,
        number: usize,
    },
    /// With its logarithm.
    Chance(f64),
}

impl<'a> Agents<'a> {
    /// The tree has perfect recall.
    pub fn new(tree: &'a Tree) -> Agents<'a> {
        let mut branches = vec![Branch::Chance(0.0)];
        for (parent, action) in (1..tree.node_count()).filter_map(|node| tree.parent(node)) {
            branches.push(match tree.node(parent) {
                Node::Decision { player, infoset } => Branch::Move {
                    player,
                    number: tree.moves(infoset).start + action,
                },
                _ => Branch::Chance(tree.odds(&[], parent)[action].to_f64().ln()),
            });
        }
        let tops = (0..tree.infoset_count())
            .map(|infoset| tree.last_common_node(infoset))
            .collect();
        Agents {
            tree,
            branches,
            tops,
        }
    }

    fn log_odds(&self, node: usize, logs: &[f64]) -> f64 {
        match self.branches[node] {
            Branch::Move { number, .. } => logs[number],
            Branch::Chance(log) => log,
        }
    }

    /// The logarithm of the chance that the others lead from the set's top to one of its nodes.
    fn log_reach(&self, infoset: usize, mut node: usize, logs: &[f64]) -> f64 {
        let mover = self.tree.mover(infoset);
        let mut log = 0.0;
        while node > self.tops[infoset] {
            if !matches!(self.branches[node], Branch::Move { player, .. } if player == mover) {
                log += self.log_odds(node, logs);
            }
            node = self.tree.parent(node).map_or(0, |(parent, _)| parent);
        }
        log
    }

    /// Adds the logarithm of the chance of each leaf below a node, which itself has `log`.
    fn add_leaves(&self, root: usize, log: f64, logs: &[f64], leaves: &mut Vec<f64>) {
        let mut reach = vec![log];
        for node in self.tree.subtree(root) {
            if let Some((parent, _)) = self.tree.parent(node).filter(|_| node > root) {
                reach.push(reach[parent - root] + self.log_odds(node, logs));
            }
            if let Node::Leaf(_) = self.tree.node(node) {
                leaves.push(reach[node - root]);
            }
        }
    }

    fn payoffs_below(
        &self,
        root: usize,
        player: usize,
    ) -> impl Iterator<Item = &'a Rational> + use<'a> {
        let tree = self.tree;
        tree.subtree(root)
            .filter_map(move |node| match tree.node(node) {
                Node::Leaf(payoffs) => Some(&payoffs[player]),
                _ => None,
            })
    }
}

impl Situations for Agents<'_> {
    fn player_count(&self) -> usize {
        self.tree.players().len()
    }

    fn block_sizes(&self) -> Vec<usize> {
        (0..self.tree.infoset_count())
            .map(|infoset| self.tree.actions(infoset).len())
            .collect()
    }

    fn log_chances(&self, infoset: usize, logs: &[f64]) -> Vec<f64> {
        let members = self.tree.members(infoset);
        let reaches = Vec::from_iter(
            members
                .clone()
                .map(|node| self.log_reach(infoset, node, logs)),
        );
        let most = reaches.iter().copied().fold(f64::MIN, f64::max);
        let total = most
            + reaches
                .iter()
                .map(|reach| (reach - most).exp())
                .sum::<f64>()
                .ln();

        let mut leaves = Vec::new();
        for (node, reach) in members.zip(reaches) {
            let belief = if most < UNREACHED {
                f64::NEG_INFINITY
            } else {
                reach - total
            };
            for child in self.tree.children(node) {
                self.add_leaves(child, belief, logs, &mut leaves);
            }
        }
        leaves
    }

    fn payoffs_of(&self, infoset: usize, action: usize) -> Vec<&Rational> {
        let mover = self.tree.mover(infoset);
        let mut leaves = Vec::new();
        for node in self.tree.members(infoset) {
            for (taken, child) in self.tree.children(node).enumerate() {
                leaves.extend(
                    self.payoffs_below(child, mover)
                        .map(|payoff| (payoff, taken)),
                );
            }
        }

        // The common amount is the median, so that one huge payoff does not raise every stake.
        let mut payoffs = Vec::from_iter(leaves.iter().map(|(payoff, _)| *payoff));
        let median = *payoffs.select_nth_unstable(leaves.len() / 2).1;
        leaves
            .into_iter()
            .map(|(payoff, taken)| if taken == action { payoff } else { median })
            .collect()
    }

    fn has_beliefs(&self) -> bool {
        true
    }

    fn expected_payoffs(&self, profile: &[f64]) -> Vec<f64> {
        let logs = Vec::from_iter(profile.iter().map(|own| own.ln()));
        let mut leaves = Vec::new();
        self.add_leaves(0, 0.0, &logs, &mut leaves);

        let mut expected = Vec::new();
        for player in 0..self.player_count() {
            let reached = leaves
                .iter()
                .zip(self.payoffs_below(0, player))
                .filter(|(log, _)| log.exp() > 0.0);
            let terms = Vec::from_iter(reached.map(|(log, payoff)| log.exp() * payoff.to_f64()));
            let sum: f64 = terms.iter().sum();
            let size: f64 = terms.iter().map(|term| term.abs()).sum();
            expected.push(if sum.abs() < CANCELLED * size {
                0.0
            } else {
                sum
            });
        }
        expected
    }
}
