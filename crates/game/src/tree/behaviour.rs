//! Profiles of behaviour strategies, and where they lead.

use super::{Node, Tree};
use selten_math::Rational;

/// A probability for every move of every player: `&profile[tree.moves(infoset)]` is the mix at a set.
pub type Behaviour = Vec<Rational>;

impl Tree {
    /// Takes `action(infoset)` at every set.
    pub fn pure_behaviour(&self, action: impl Fn(usize) -> usize) -> Behaviour {
        let mut profile = vec![Rational::ZERO; self.move_count()];
        for infoset in 0..self.infoset_count() {
            profile[self.moves(infoset).start + action(infoset)] = Rational::ONE;
        }
        profile
    }

    pub fn uniform_behaviour(&self) -> Behaviour {
        let sizes = (0..self.infoset_count()).map(|infoset| self.moves(infoset).len());
        sizes
            .flat_map(|size| std::iter::repeat_n(Rational::new(1, size), size))
            .collect()
    }

    /// The probability of each branch at a node. A leaf has none.
    #[inline]
    pub fn odds<'a>(&'a self, profile: &'a [Rational], node: usize) -> &'a [Rational] {
        match self.node(node) {
            Node::Leaf(_) => &[],
            Node::Chance(lottery) => &lottery.probabilities,
            Node::Decision { infoset, .. } => &profile[self.moves(infoset)],
        }
    }

    /// The nodes that play from `root` reaches with positive probability, in order, with that probability.
    pub fn reached<'a>(
        &'a self,
        profile: &'a [Rational],
        root: usize,
    ) -> impl Iterator<Item = (usize, Rational)> + 'a {
        let mut pending = vec![(root, Rational::ONE)];
        std::iter::from_fn(move || {
            let (node, reach) = pending.pop()?;
            let first = pending.len();
            pending.extend(
                self.branches_taken(profile, node, &[])
                    .map(|(child, odds)| (child, &reach * odds)),
            );
            pending[first..].reverse();
            Some((node, reach))
        })
    }

    /// The leaves that are reached, with their probabilities.
    pub fn outcome(&self, profile: &[Rational]) -> Vec<(usize, Rational)> {
        self.reached(profile, 0)
            .filter(|&(node, _)| matches!(self.node(node), Node::Leaf(_)))
            .collect()
    }

    /// What each player expects from `node` on; from 0, in the whole game.
    pub fn expected_payoffs(&self, profile: &[Rational], node: usize) -> Vec<Rational> {
        self.payoffs_of(self.reached(profile, node))
    }
}
