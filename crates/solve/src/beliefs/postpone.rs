//! Moving chance below the moves of players who do not see it, so that more of a game splits into subgames.
//!
//! Where chance leads straight into all the nodes of one information set, that player may as well move first.
//! Thompson's interchange of moves ("Equivalence of games in extensive form", 1952) changes no strategy and no
//! sequential equilibrium. A buyer's offer to an informed seller becomes a game of perfect information.

use selten_game::Label;
use selten_game::tree::{Lottery, Node, Tree, TreeBuilder};
use selten_math::{Control, Rational, Result};

/// A tree with the same sets, each named by its number in the original.
pub(super) struct Postponed {
    pub tree: Tree,
    /// The sets, by their original numbers, that now come before a chance move that they followed.
    pub advanced: Vec<usize>,
}

/// The nodes at which chance, from these, first stops.
fn settle(tree: &Tree, mut pending: Vec<(usize, Rational)>) -> Vec<(usize, Rational)> {
    let mut settled = Vec::new();
    while let Some((node, odds)) = pending.pop() {
        match tree.node(node) {
            Node::Chance(lottery) => pending.extend(
                tree.children(node)
                    .zip(&lottery.probabilities)
                    .map(|(n, p)| (n, &odds * p)),
            ),
            _ => settled.push((node, odds)),
        }
    }
    settled.sort();
    settled
}

impl Postponed {
    pub fn new(tree: &Tree, control: &Control) -> Result<Postponed> {
        let mut builder = TreeBuilder::new(tree.players().into());
        let mut advanced = Vec::new();
        let mut pending = vec![vec![(0, Rational::ONE)]];
        while let Some(nodes) = pending.pop() {
            control.check()?;
            let nodes = settle(tree, nodes);
            let whole = |&infoset: &usize| {
                nodes.len() == 1
                    || (tree.members(infoset).eq(nodes.iter().map(|node| node.0))
                        && nodes.iter().all(|n| !n.1.is_zero()))
            };
            if let Some(infoset) = tree.infoset_at(nodes[0].0).filter(whole) {
                advanced.extend((nodes.len() > 1).then_some(infoset));
                builder.decision(
                    tree.mover(infoset),
                    tree.actions(infoset),
                    Some(&Label::Number(infoset.into())),
                )?;
                let mut after = vec![Vec::new(); tree.actions(infoset).len()];
                for (node, odds) in &nodes {
                    after
                        .iter_mut()
                        .zip(tree.children(*node))
                        .for_each(|(next, child)| next.push((child, odds.clone())));
                }
                pending.extend(after.into_iter().rev());
            } else if let ([_], Node::Leaf(payoffs)) = (&nodes[..], tree.node(nodes[0].0)) {
                builder.leaf(payoffs)?;
            } else {
                let probabilities = nodes.iter().map(|(_, odds)| odds.clone()).collect();
                builder.chance(&Lottery {
                    outcomes: Label::numbered(nodes.len()),
                    probabilities,
                    types_of: Vec::new(),
                })?;
                pending.extend(
                    nodes
                        .into_iter()
                        .rev()
                        .map(|(node, _)| vec![(node, Rational::ONE)]),
                );
            }
        }
        Ok(Postponed {
            tree: builder.finish(),
            advanced,
        })
    }

    /// The same profile in the original tree.
    pub fn restore<T: Clone>(&self, original: &Tree, profile: &[T]) -> Vec<T> {
        let mut restored = profile.to_vec();
        for infoset in 0..self.tree.infoset_count() {
            if let Label::Number(number) = self.tree.infoset_name(infoset) {
                let moves = original.moves(number.to_i64().unwrap_or_default() as usize);
                restored[moves].clone_from_slice(&profile[self.tree.moves(infoset)]);
            }
        }
        restored
    }
}
