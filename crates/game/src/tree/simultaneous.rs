//! A tree in which chance moves first, and the players then move at once: a table for each state of the world.

use super::{Node, Tree};
use selten_math::Rational;

/// What follows one way for chance to move.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct World {
    /// The first node at which chance does not move.
    pub root: usize,
    /// It is positive.
    pub probability: Rational,
    /// The information sets that every play passes from there, in order. No player has two.
    pub sets: Vec<usize>,
    /// One for each combination of actions, with the last set's changing fastest.
    pub leaves: Vec<usize>,
}

/// Why the moves of a tree are not simultaneous.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InTurn {
    ChanceMovesLater,
    /// What this player is asked depends on an earlier move, or they move twice.
    Responds(usize),
}

impl Tree {
    pub fn worlds(&self) -> Result<Vec<World>, InTurn> {
        let mut worlds = Vec::new();
        let mut pending = vec![(0, Rational::ONE)];
        while let Some((node, probability)) = pending.pop() {
            let Node::Chance(lottery) = self.node(node) else {
                worlds.push(self.world(node, probability)?);
                continue;
            };
            let children = Vec::from_iter(self.children(node).zip(&lottery.probabilities));
            let possible = children
                .into_iter()
                .rev()
                .filter(|(_, odds)| !odds.is_zero());
            pending.extend(possible.map(|(child, odds)| (child, odds * &probability)));
        }
        Ok(worlds)
    }

    fn world(&self, root: usize, probability: Rational) -> Result<World, InTurn> {
        // Each level must be one set, of a player who has not moved yet.
        let mut sets: Vec<usize> = Vec::new();
        let mut level = vec![root];
        loop {
            if level
                .iter()
                .any(|&node| matches!(self.node(node), Node::Chance(_)))
            {
                return Err(InTurn::ChanceMovesLater);
            }
            let Some(infoset) = level.iter().find_map(|&node| self.infoset_at(node)) else {
                return Ok(World {
                    root,
                    probability,
                    sets,
                    leaves: level,
                });
            };
            let mover = self.mover(infoset);
            if level
                .iter()
                .any(|&node| self.infoset_at(node) != Some(infoset))
                || sets.iter().any(|&earlier| self.mover(earlier) == mover)
            {
                return Err(InTurn::Responds(mover));
            }
            sets.push(infoset);
            level = level.iter().flat_map(|&node| self.children(node)).collect();
        }
    }

    /// The payoffs at a node, which has none unless it is a leaf.
    pub fn payoffs_at(&self, node: usize) -> &[Rational] {
        match self.node(node) {
            Node::Leaf(payoffs) => payoffs,
            _ => &[],
        }
    }
}
