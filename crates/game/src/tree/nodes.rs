//! The tree itself. Nodes are numbered in depth-first order from the root, 0, so a subtree is a range of numbers:
//! a loop upwards meets parents first, and a loop downwards meets children first.

use std::ops::Range;
use std::sync::OnceLock;

use super::intern::{NONE, Store};
use super::names::Names;
use crate::Label;
use selten_math::Rational;

/// A chance move.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Lottery {
    pub outcomes: Vec<Label>,
    /// They add up to 1.
    pub probabilities: Vec<Rational>,
    /// The players whose types this move draws. With several, each outcome is a tuple of their types.
    pub types_of: Vec<usize>,
}

impl Lottery {
    /// The type that this outcome gives the player, if the move draws it.
    pub fn type_of(&self, player: usize, outcome: usize) -> Option<&Label> {
        let place = self.types_of.iter().position(|&typed| typed == player)?;
        match &self.outcomes[outcome] {
            Label::Tuple(types) if self.types_of.len() > 1 => types.get(place),
            lone => Some(lone),
        }
    }
}

/// What happens at a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Node<'a> {
    /// The payoffs of the whole play, by player.
    Leaf(&'a [Rational]),
    Chance(&'a Lottery),
    Decision {
        player: usize,
        infoset: usize,
    },
}

/// One move of a play.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Step {
    /// `None` is chance.
    pub player: Option<usize>,
    pub index: usize,
    pub action: Label,
}

pub(super) const CHANCE: u32 = 1 << 31;
pub(super) const LEAF: u32 = 1 << 30;

#[derive(Clone, Copy, Debug)]
pub(super) struct Record {
    /// An information set, or a lottery marked with [`CHANCE`], or a payoff vector marked with [`LEAF`].
    pub(super) content: u32,
    pub(super) parent: u32,
    pub(super) action: u32,
    pub(super) end: u32,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Infoset {
    pub(super) player: u32,
    pub(super) menu: u32,
    pub(super) name: u32,
    pub(super) first_node: u32,
    pub(super) first_move: u32,
}

/// A finite game in extensive form.
///
/// The information sets of all players are numbered together, in the order in which they first occur; with perfect
/// recall, a player's earlier sets come first. A *move* is an action at a set, and moves are numbered set by set.
#[derive(Clone, Debug, Default)]
pub struct Tree {
    pub(super) store: Store,
    pub(super) records: Vec<Record>,
    pub(super) infosets: Vec<Infoset>,
    pub(super) names: Names,
    pub(super) move_count: usize,
    /// Each player's sets, in the order in which they are shown.
    pub(super) listed: Vec<Vec<usize>>,
    /// Where each set's nodes begin, and the nodes.
    pub(super) members: OnceLock<(Vec<u32>, Vec<u32>)>,
    pub(super) perfect_recall: OnceLock<bool>,
}

impl Tree {
    pub fn players(&self) -> &[Label] {
        &self.store.players
    }

    /// Leaves too.
    pub fn node_count(&self) -> usize {
        self.records.len()
    }

    #[inline]
    pub fn node(&self, node: usize) -> Node<'_> {
        let content = self.records[node].content;
        let id = (content & !(CHANCE | LEAF)) as usize;
        match content & (CHANCE | LEAF) {
            0 => Node::Decision {
                player: self.infosets[id].player as usize,
                infoset: id,
            },
            LEAF => Node::Leaf(self.store.payoffs(id)),
            _ => Node::Chance(&self.store.lotteries[id]),
        }
    }

    /// The information set, if a player moves here.
    #[inline]
    pub fn infoset_at(&self, node: usize) -> Option<usize> {
        Some(self.records[node].content)
            .filter(|&content| content < LEAF)
            .map(|infoset| infoset as usize)
    }

    /// The parent, and the index of the action that leads from it.
    #[inline]
    pub fn parent(&self, node: usize) -> Option<(usize, usize)> {
        let record = &self.records[node];
        (record.parent != NONE).then_some((record.parent as usize, record.action as usize))
    }

    /// The node and all below it.
    #[inline]
    pub fn subtree(&self, node: usize) -> Range<usize> {
        node..self.records[node].end as usize
    }

    /// In the order of the actions.
    #[inline]
    pub fn children(&self, node: usize) -> impl Iterator<Item = usize> + Clone + '_ {
        let end = self.records[node].end as usize;
        let inside = move |child: usize| (child < end).then_some(child);
        std::iter::successors(inside(node + 1), move |&child| {
            inside(self.records[child].end as usize)
        })
    }

    /// The nodes above, nearest first, each with the action that leads towards this one.
    pub fn ancestors(&self, node: usize) -> impl Iterator<Item = (usize, usize)> + '_ {
        std::iter::successors(self.parent(node), |&(above, _)| self.parent(above))
    }

    /// The leaves with their payoffs.
    pub fn leaves(&self) -> impl Iterator<Item = (usize, &[Rational])> + '_ {
        (0..self.node_count()).filter_map(|node| match self.node(node) {
            Node::Leaf(payoffs) => Some((node, payoffs)),
            _ => None,
        })
    }

    /// Each distinct payoff vector once.
    pub fn payoff_vectors(&self) -> impl Iterator<Item = &[Rational]> + '_ {
        self.store.payoffs.chunks(self.players().len())
    }

    /// Each distinct chance move once.
    pub fn lotteries(&self) -> &[Lottery] {
        &self.store.lotteries
    }

    /// The actions or outcomes of chance at a node. A leaf has none.
    pub fn branches(&self, node: usize) -> &[Label] {
        match self.node(node) {
            Node::Leaf(_) => &[],
            Node::Chance(lottery) => &lottery.outcomes,
            Node::Decision { infoset, .. } => self.actions(infoset),
        }
    }

    /// The moves from the root to this node.
    pub fn play(&self, node: usize) -> Vec<Step> {
        let step = |(above, index): (usize, usize)| Step {
            player: self.infoset_at(above).map(|infoset| self.mover(infoset)),
            index,
            action: self.branches(above)[index].clone(),
        };
        let mut steps: Vec<Step> = self.ancestors(node).map(step).collect();
        steps.reverse();
        steps
    }

    /// Of all players.
    pub fn infoset_count(&self) -> usize {
        self.infosets.len()
    }

    /// A player's sets, in the order in which they are shown.
    pub fn infosets_of(&self, player: usize) -> impl ExactSizeIterator<Item = usize> + Clone + '_ {
        self.listed[player].iter().copied()
    }

    /// Changes the order in which each player's sets are shown.
    pub fn listing_infosets_by(mut self, rank: impl Fn(usize) -> u64) -> Tree {
        for own in &mut self.listed {
            own.sort_by_key(|&infoset| rank(infoset));
        }
        self
    }

    #[inline]
    pub fn mover(&self, infoset: usize) -> usize {
        self.infosets[infoset].player as usize
    }

    #[inline]
    pub fn actions(&self, infoset: usize) -> &[Label] {
        &self.store.menus[self.infosets[infoset].menu as usize]
    }

    /// Of all sets.
    pub fn move_count(&self) -> usize {
        self.move_count
    }

    /// The numbers of the moves at this set, one for each action.
    #[inline]
    pub fn moves(&self, infoset: usize) -> Range<usize> {
        let next = self
            .infosets
            .get(infoset + 1)
            .map_or(self.move_count, |next| next.first_move as usize);
        self.infosets[infoset].first_move as usize..next
    }

    /// The set to which a move belongs, and the index of its action there.
    pub fn locate_move(&self, number: usize) -> (usize, usize) {
        let infoset = self
            .infosets
            .partition_point(|infoset| infoset.first_move as usize <= number)
            - 1;
        (infoset, number - self.moves(infoset).start)
    }

    /// What the mover has seen, in order.
    pub fn observations(&self, infoset: usize) -> Vec<Label> {
        self.names.sequence(self.infosets[infoset].name)
    }

    /// What the mover has seen, latest first, at no cost for what is not read.
    pub fn latest_observations(&self, infoset: usize) -> impl Iterator<Item = &Label> {
        self.names.backwards(self.infosets[infoset].name)
    }

    /// How many values the names of all sets hold together.
    pub fn total_name_length(&self) -> usize {
        let lengths = self.names.lengths();
        self.infosets
            .iter()
            .map(|infoset| {
                lengths
                    .get(infoset.name as usize)
                    .map_or(0, |&length| length as usize)
            })
            .sum()
    }

    /// No two sets of one player have the same name.
    pub fn infoset_name(&self, infoset: usize) -> Label {
        Label::sequence(&self.observations(infoset))
    }

    #[inline]
    pub fn first_member(&self, infoset: usize) -> usize {
        self.infosets[infoset].first_node as usize
    }

    /// The nodes of a set, in increasing order.
    pub fn members(&self, infoset: usize) -> impl ExactSizeIterator<Item = usize> + Clone + '_ {
        let (starts, nodes) = self.members.get_or_init(|| self.group_members());
        nodes[starts[infoset] as usize..starts[infoset + 1] as usize]
            .iter()
            .map(|&node| node as usize)
    }

    fn group_members(&self) -> (Vec<u32>, Vec<u32>) {
        let decisions =
            (0..self.node_count()).filter_map(|node| Some((node, self.infoset_at(node)?)));

        // A counting sort: first where each set's members end, and then the members from the back.
        let mut starts = vec![0; self.infoset_count() + 1];
        for (_, infoset) in decisions.clone() {
            starts[infoset] += 1;
        }
        for infoset in 1..starts.len() {
            starts[infoset] += starts[infoset - 1];
        }
        let mut nodes = vec![0; starts[self.infoset_count()] as usize];
        for (node, infoset) in decisions.rev() {
            starts[infoset] -= 1;
            nodes[starts[infoset] as usize] = node as u32;
        }
        (starts, nodes)
    }
}
