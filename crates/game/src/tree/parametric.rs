//! A tree whose payoffs and probabilities are rational functions of one parameter.

use std::sync::Arc;

use super::Tree;
use selten_math::Rational;
use selten_math::polynomial::Quotient;

#[derive(Clone, Debug)]
pub struct ParametricTree {
    /// The game at some value of the parameter. Only its shape counts.
    pub tree: Arc<Tree>,
    /// By node: a leaf's payoffs, the probabilities of a chance move, or nothing.
    pub numbers: Vec<Vec<Quotient>>,
}

impl ParametricTree {
    /// For a tree without chance, from the payoffs of its leaves in order.
    pub fn with_payoffs(tree: Arc<Tree>, payoffs: Vec<Vec<Quotient>>) -> ParametricTree {
        let mut numbers = vec![Vec::new(); tree.node_count()];
        for ((leaf, _), paid) in tree.leaves().zip(payoffs) {
            numbers[leaf] = paid;
        }
        ParametricTree { tree, numbers }
    }

    pub fn has_pole_at(&self, value: &Rational) -> bool {
        self.numbers
            .iter()
            .flatten()
            .any(|number| number.denominator().at(value).is_zero())
    }

    /// The probability that chance takes its part of the way from `top` down to a node.
    pub fn chance_between(&self, top: usize, node: usize) -> Quotient {
        let mut chance = Quotient::from(Rational::ONE);
        for (above, branch) in self.tree.ancestors(node) {
            if above < top {
                break;
            }
            if self.tree.infoset_at(above).is_none() {
                chance *= &self.numbers[above][branch];
            }
        }
        chance
    }
}
