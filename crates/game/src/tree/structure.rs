//! What kind of tree this is: recall, information, subgames and the sum of the payoffs.

use super::intern::NONE;
use super::{Node, Tree};
use selten_math::Rational;

/// Follows a walk through the nodes in their order, and knows each player's last move on the way to the current one.
pub(super) struct LastMoves {
    /// By player, or [`NONE`].
    pub(super) last: Vec<u32>,
    /// The end of a subtree, and the player and the move to restore there.
    undo: Vec<(u32, u32, u32)>,
}

impl LastMoves {
    pub(super) fn new(tree: &Tree) -> LastMoves {
        LastMoves {
            last: vec![NONE; tree.players().len()],
            undo: Vec::new(),
        }
    }

    pub(super) fn enter(&mut self, tree: &Tree, node: usize) {
        while let Some((_, player, before)) = self.undo.pop_if(|(end, ..)| *end as usize <= node) {
            self.last[player as usize] = before;
        }
        if let Some((parent, action)) = tree.parent(node)
            && let Node::Decision { player, infoset } = tree.node(parent)
        {
            self.undo.push((
                tree.subtree(node).end as u32,
                player as u32,
                self.last[player],
            ));
            self.last[player] = (tree.moves(infoset).start + action) as u32;
        }
    }
}

impl Tree {
    /// Whether every information set is a single node.
    pub fn has_perfect_information(&self) -> bool {
        (0..self.node_count()).all(|node| {
            self.infoset_at(node)
                .is_none_or(|set| self.first_member(set) == node)
        })
    }

    pub fn has_perfect_recall(&self) -> bool {
        *self
            .perfect_recall
            .get_or_init(|| self.forgetful_infoset(None).is_none())
    }

    /// A set, of this player or of any, whose nodes follow different moves of its own player.
    pub fn forgetful_infoset(&self, player: Option<usize>) -> Option<usize> {
        // By induction, it is enough that the nodes of each set agree on the player's last move.
        let mut walk = LastMoves::new(self);
        let mut expected = Vec::with_capacity(self.infoset_count());
        for node in 0..self.node_count() {
            walk.enter(self, node);
            let Some(infoset) = self.infoset_at(node) else {
                continue;
            };
            let mover = self.mover(infoset);
            if infoset == expected.len() {
                expected.push(walk.last[mover]);
            }
            if expected[infoset] != walk.last[mover] && player.is_none_or(|own| own == mover) {
                return Some(infoset);
            }
        }
        None
    }

    /// A set of this player that one play passes twice.
    pub fn absent_minded_infoset(&self, player: usize) -> Option<usize> {
        let mut open_until = vec![0; self.infoset_count()];
        (0..self.node_count()).find_map(|node| {
            let infoset = self.infoset_at(node)?;
            let end = std::mem::replace(&mut open_until[infoset], self.records[node].end);
            (node < end as usize && self.mover(infoset) == player).then_some(infoset)
        })
    }

    /// The last node that every play into a set passes.
    pub fn last_common_node(&self, infoset: usize) -> usize {
        let first = self.first_member(infoset);
        let mut node = self.members(infoset).last().unwrap_or(first);
        while node > first {
            node = self.records[node].parent as usize;
        }
        node
    }

    /// The nodes at which a subgame starts, in increasing order: the root, and no leaf but the root.
    pub fn subgame_roots(&self) -> Vec<usize> {
        let mut last_member = vec![0; self.infoset_count()];
        for node in 0..self.node_count() {
            if let Some(infoset) = self.infoset_at(node) {
                last_member[infoset] = node as u32;
            }
        }
        // Going up, a subgame starts at a node that is alone in its set, if no set below it reaches outside.
        let mut roots = Vec::new();
        // For each node on the way here: the first and the last node that shares a set with one below it.
        let mut spans: Vec<(usize, usize, usize)> = Vec::new();
        for node in (1..self.node_count()).rev() {
            let own = self
                .infoset_at(node)
                .map(|set| (self.first_member(set), last_member[set] as usize));
            let (mut first, mut last) = own.unwrap_or((node, node));
            let alone = first == last;
            if let Some((_, low, high)) = spans.pop_if(|span| span.0 == node) {
                first = first.min(low);
                last = last.max(high);
                if alone && first == node && last < self.subtree(node).end {
                    roots.push(node);
                }
            }
            // Pass the span on to the parent.
            let parent = self.records[node].parent as usize;
            match spans.last_mut() {
                Some(span) if span.0 == parent => {
                    *span = (parent, span.1.min(first), span.2.max(last))
                }
                _ => spans.push((parent, first, last)),
            }
        }
        roots.push(0);
        roots.reverse();
        roots
    }

    /// The sum of the payoffs, if it is the same in every play.
    pub fn constant_sum(&self) -> Option<Rational> {
        let mut sums = self
            .payoff_vectors()
            .map(|payoffs| payoffs.iter().sum::<Rational>());
        let first = sums.next()?;
        sums.all(|sum| sum == first).then_some(first)
    }
}
