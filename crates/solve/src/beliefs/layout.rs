//! How a tree splits into pieces between its subgames, and whether play can miss a set inside one.

use itertools::Itertools;

use super::Concept;
use super::subsets::{intersection, union};
use selten_game::tree::{Exit, Node, Piece, Tree};
use selten_math::{Control, Result};

/// What kinds of piece a tree has.
#[derive(Clone, Copy, Debug, Default)]
pub struct Layout {
    /// Every piece reaches all its sets whatever is played.
    pub has_no_surprises: bool,
    /// A proper subgame has a piece of more than one move.
    pub is_nested: bool,
    /// The most players who move in one piece.
    pub movers: usize,
    pub pieces: usize,
}

/// The nodes of a piece in order, down to its exits, each with whether it is one.
fn nodes_of(piece: &Piece) -> Vec<(usize, bool)> {
    let tree = piece.tree;
    let mut nodes = Vec::new();
    let mut node = piece.root;
    while node < tree.subtree(piece.root).end {
        let is_exit = piece.exits.binary_search(&node).is_ok();
        nodes.push((node, is_exit));
        node = if is_exit {
            tree.subtree(node).end
        } else {
            node + 1
        };
    }
    nodes
}

/// The sets of a piece, and those that it is sure to reach.
fn sets_of(piece: &Piece) -> (Vec<usize>, Vec<usize>) {
    let tree = piece.tree;
    let mut all = Vec::new();

    // Going backwards, a node finds the sets that are sure after its children on top of the stack, the first on top.
    let mut stack = Vec::<Vec<usize>>::new();
    for (node, is_exit) in nodes_of(piece).into_iter().rev() {
        if is_exit {
            stack.push(Vec::new());
            continue;
        }
        let below = stack.drain(stack.len() - tree.branches(node).len()..).rev();

        // A set is sure if it follows every action of a mover, or any outcome that chance draws.
        let sure = if let Node::Decision { infoset, .. } = tree.node(node) {
            all.push(infoset);
            let common = below.reduce(|a, b| intersection(&a, &b));
            union(&common.unwrap_or_default(), &[infoset])
        } else {
            let drawn = below
                .zip(tree.odds(&[], node))
                .filter(|(_, odds)| !odds.is_zero());
            drawn
                .flat_map(|(sets, _)| sets)
                .sorted_unstable()
                .dedup()
                .collect()
        };
        stack.push(sure);
    }
    all.sort_unstable();
    all.dedup();
    (all, stack.pop().unwrap_or_default())
}

impl Layout {
    pub fn of(tree: &Tree, control: &Control) -> Result<Layout> {
        let mut layout = Layout {
            has_no_surprises: true,
            ..Layout::default()
        };
        tree.fold_subgames(control, |piece, _: Vec<Exit<()>>| {
            layout.pieces += 1;
            if !piece.is_one_move() {
                let (all, sure) = sets_of(piece);
                let movers = all
                    .iter()
                    .map(|&set| tree.mover(set))
                    .sorted_unstable()
                    .dedup();
                layout.has_no_surprises &= all == sure;
                layout.is_nested |= piece.root > 0 && !all.is_empty();
                layout.movers = layout.movers.max(movers.count());
            }
            Ok(())
        })?;
        Ok(layout)
    }

    /// Whether the concept's equilibria are the subgame-perfect ones.
    pub fn needs_no_beliefs(self, concept: Concept) -> bool {
        self.has_no_surprises && !(concept == Concept::Weak && self.is_nested)
    }
}
