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

/// The nodes at which chance, from these, first stops: in order, each with its probability.
pub(super) fn after_chance(
    tree: &Tree,
    mut pending: Vec<(usize, Rational)>,
) -> Vec<(usize, Rational)> {
    let mut stops = Vec::new();
    while let Some((node, odds)) = pending.pop() {
        let Node::Chance(lottery) = tree.node(node) else {
            stops.push((node, odds));
            continue;
        };
        for (child, probability) in tree.children(node).zip(&lottery.probabilities) {
            pending.push((child, &odds * probability));
        }
    }
    stops.sort();
    stops
}

/// The set whose mover can choose without knowing which of these nodes was drawn.
fn common_set(tree: &Tree, nodes: &[(usize, Rational)]) -> Option<usize> {
    let infoset = tree.infoset_at(nodes[0].0)?;
    if nodes.len() == 1 {
        return Some(infoset);
    }
    let is_whole = tree
        .members(infoset)
        .eq(nodes.iter().map(|&(node, _)| node));
    let all_drawn = nodes.iter().all(|(_, odds)| !odds.is_zero());
    (is_whole && all_drawn).then_some(infoset)
}

/// By action at a set: where it leads from each of these nodes, with that node's probability.
fn after_each_action(
    tree: &Tree,
    infoset: usize,
    nodes: &[(usize, Rational)],
) -> Vec<Vec<(usize, Rational)>> {
    let mut after = vec![Vec::new(); tree.actions(infoset).len()];
    for (node, odds) in nodes {
        for (next, child) in after.iter_mut().zip(tree.children(*node)) {
            next.push((child, odds.clone()));
        }
    }
    after
}

impl Postponed {
    pub fn new(tree: &Tree, control: &Control) -> Result<Postponed> {
        let mut builder = TreeBuilder::new(tree.players().into());
        let mut advanced = Vec::new();

        // A node of the new tree is a distribution over nodes of the old one: the draw that is still to come.
        let mut pending = vec![vec![(0, Rational::ONE)]];
        while let Some(nodes) = pending.pop() {
            control.check()?;
            let nodes = after_chance(tree, nodes);
            if let Some(infoset) = common_set(tree, &nodes) {
                // The move comes first, and the draw is carried into each of its branches.
                if nodes.len() > 1 {
                    advanced.push(infoset);
                }
                let name = Label::Number(infoset.into());
                builder.decision(tree.mover(infoset), tree.actions(infoset), Some(&name))?;
                pending.extend(after_each_action(tree, infoset, &nodes).into_iter().rev());
            } else if let [(only, _)] = &nodes[..]
                && let Node::Leaf(payoffs) = tree.node(*only)
            {
                builder.leaf(payoffs)?;
            } else {
                // The draw can wait no longer.
                builder.chance(&Lottery {
                    outcomes: Label::numbered(nodes.len()),
                    probabilities: nodes.iter().map(|(_, odds)| odds.clone()).collect(),
                    types_of: Vec::new(),
                })?;
                for (node, _) in nodes.into_iter().rev() {
                    pending.push(vec![(node, Rational::ONE)]);
                }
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
