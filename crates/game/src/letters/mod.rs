//! Games whose numbers are formulas in some letters, which are the variables from 1 up.

mod auction;
mod counted;
mod powers;
mod round;

use std::sync::Arc;

pub use auction::{LetteredAuction, Sale, Threshold};
pub use counted::Counted;
pub use powers::Powers;
pub use round::{Mover, PayoffPiece, Round};

use crate::tree::Tree;
use selten_math::polynomial::Formula;

#[derive(Clone, Debug)]
pub struct LetteredTree {
    /// The game at some values of the letters. Only its shape counts.
    pub tree: Arc<Tree>,
    /// By node: a leaf's payoffs, the probabilities of a chance move, or nothing.
    pub numbers: Vec<Vec<Formula>>,
}

impl LetteredTree {
    /// The probability of each branch of a node that is no leaf, given one for each of the tree's moves.
    pub fn odds<'a>(&'a self, profile: &'a [Formula], node: usize) -> &'a [Formula] {
        match self.tree.infoset_at(node) {
            Some(infoset) => &profile[self.tree.moves(infoset)],
            None => &self.numbers[node],
        }
    }

    pub fn is_leaf(&self, node: usize) -> bool {
        self.tree.branches(node).is_empty()
    }

    /// By node, by player: what is expected from there on.
    pub fn values(
        &self,
        profile: &[Formula],
        control: &selten_math::Control,
    ) -> selten_math::Result<Vec<Vec<Formula>>> {
        let mut values = self.numbers.clone();
        for node in (0..values.len()).rev().filter(|&own| !self.is_leaf(own)) {
            control.check()?;
            let mut sums = vec![whole(0); self.tree.players().len()];
            for (child, odds) in self.tree.children(node).zip(self.odds(profile, node)) {
                for (sum, value) in sums.iter_mut().zip(&values[child]) {
                    *sum = sum.checked_add(&odds.checked_mul(value)?)?;
                }
            }
            values[node] = sums;
        }
        Ok(values)
    }
}

/// One player under grim triggers, while all keep to the agreement and then while all punish.
#[derive(Clone, Debug)]
pub struct Trigger {
    /// What a round pays.
    pub kept: [Formula; 2],
    /// What each other action pays, or the best of them.
    pub deviations: [Vec<Formula>; 2],
}

/// A whole number as a formula.
pub fn whole(number: i64) -> Formula {
    Formula::constant(number.into())
}
