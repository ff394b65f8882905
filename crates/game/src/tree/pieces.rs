//! A tree cut at the roots of its subgames. A *piece* is a subgame without the smaller subgames inside it.

use super::{Node, Tree, TreeBuilder};
use crate::Label;
use selten_math::{Control, Rational, Result};

/// Where play leaves a piece: at a leaf, or into a subgame that is already solved.
#[derive(Clone, Debug)]
pub enum Exit<'a, T> {
    Leaf(&'a [Rational]),
    Subgame(T),
}

/// A piece, with its exits in the tree's order.
#[derive(Clone, Debug)]
pub struct Piece<'a> {
    pub tree: &'a Tree,
    pub root: usize,
    pub exits: Vec<usize>,
}

/// A piece as a game of its own.
#[derive(Clone, Debug)]
pub struct PieceGame {
    pub tree: Tree,
    pub origins: Vec<Origin>,
}

/// What an information set of a [`PieceGame`] stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Infoset(usize),
    /// The choice among the payoffs that this exit offers.
    Exit(usize),
}

impl Tree {
    /// Solves each subgame from the solutions of those inside it, and returns the whole game's.
    pub fn fold_subgames<'a, T>(
        &'a self,
        control: &Control,
        mut solve: impl FnMut(&Piece<'a>, Vec<Exit<'a, T>>) -> Result<T>,
    ) -> Result<T> {
        let roots = self.subgame_roots();
        let mut solved: Vec<(usize, T)> = Vec::new();
        let mut piece = Piece {
            tree: self,
            root: 0,
            exits: Vec::new(),
        };
        for (done, &root) in roots.iter().rev().enumerate() {
            if done % 64 == 0 {
                control.report("subgames", done as u64, Some(roots.len() as u64))?;
            }
            // Roots come from the last to the first, so the subgames inside this one are on top of `solved`, in order.
            let mut node = root;
            let mut exits = Vec::new();
            piece.root = root;
            piece.exits.clear();
            while node < self.subtree(root).end {
                if let Node::Leaf(payoffs) = self.node(node) {
                    exits.push(Exit::Leaf(payoffs));
                } else if let Some((_, solution)) = solved.pop_if(|(below, _)| *below == node) {
                    exits.push(Exit::Subgame(solution));
                } else {
                    node += 1;
                    continue;
                }
                piece.exits.push(node);
                node = self.subtree(node).end;
            }
            solved.push((root, solve(&piece, exits)?));
        }
        Ok(solved.swap_remove(0).1)
    }
}

impl Piece<'_> {
    /// Whether the piece is one move, so that its exits are the root's children.
    pub fn is_one_move(&self) -> bool {
        self.exits.iter().all(|&exit| {
            self.tree
                .parent(exit)
                .is_some_and(|(parent, _)| parent == self.root)
        })
    }

    /// The piece with `offers[k]` paid at its `k`th exit. Where an exit offers several payoff vectors, one more
    /// player, who is paid nothing, chooses among them.
    pub fn to_game(&self, offers: &[Vec<&[Rational]>]) -> Result<PieceGame> {
        let tree = self.tree;
        let umpire = self.tree.players().len();
        let mut players = tree.players().to_vec();
        if offers.iter().any(|offer| offer.len() > 1) {
            players.push(Label::text(""));
        }
        let count = players.len();
        let mut builder = TreeBuilder::new(players);
        let mut node = self.root;
        let mut exit = 0;
        let mut origins = Vec::new();
        let mut payoffs = Vec::new();
        while !builder.is_finished() {
            // An exit stands for its whole subtree.
            if self.exits[exit] == node {
                if offers[exit].len() > 1 {
                    builder.decision(
                        umpire,
                        &Label::numbered(offers[exit].len()),
                        Some(&Label::Number(exit.into())),
                    )?;
                    origins.push(Origin::Exit(exit));
                }
                for offer in &offers[exit] {
                    payoffs.clear();
                    payoffs.extend_from_slice(offer);
                    payoffs.resize(count, Rational::ZERO);
                    builder.leaf(&payoffs)?;
                }
                node = tree.subtree(node).end;
                exit += 1;
                continue;
            }

            // Any other node is copied, with its set named by its number.
            if let Node::Decision { player, infoset } = tree.node(node) {
                builder.decision(
                    player,
                    tree.actions(infoset),
                    Some(&Label::Number(infoset.into())),
                )?;
                if tree.first_member(infoset) == node {
                    origins.push(Origin::Infoset(infoset));
                }
            } else if let Node::Chance(lottery) = tree.node(node) {
                builder.chance(lottery)?;
            }
            node += 1;
        }
        Ok(PieceGame {
            tree: builder.finish(),
            origins,
        })
    }
}
