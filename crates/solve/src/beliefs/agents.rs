//! The agent form of a tree: each information set is a player of its own, and each action's worth is a polynomial in
//! the probabilities of the moves.

use crate::multiplayer::PolynomialGame;
use selten_game::tree::{Node, Tree};
use selten_math::polynomial::{Monomial, Multivariate};
use selten_math::{Control, Rational, Result};
use selten_verify::beliefs::{Concept, last_common_node};

pub(super) type Term = (Monomial, Rational);

/// A tree whose moves are variables.
pub struct Agents<'a> {
    pub(super) tree: &'a Tree,
    /// By move. One without a variable is never made.
    pub(super) variables: Vec<Option<usize>>,
}

impl<'a> Agents<'a> {
    pub(super) fn new(tree: &'a Tree) -> Agents<'a> {
        Agents {
            tree,
            variables: (0..tree.move_count()).map(Some).collect(),
        }
    }

    /// Only the moves that a profile makes are variables.
    pub fn playing(tree: &'a Tree, profile: &[Rational]) -> Agents<'a> {
        Agents {
            tree,
            variables: (0..tree.move_count())
                .map(|own| profile[own].is_positive().then_some(own))
                .collect(),
        }
    }

    /// The term times the probability of a branch, unless that is 0.
    pub(super) fn times(
        &self,
        (monomial, factor): &Term,
        node: usize,
        branch: usize,
    ) -> Option<Term> {
        match self.tree.node(node) {
            Node::Decision { infoset, .. } => {
                let variable = self.variables[self.tree.moves(infoset).start + branch]?;
                Some((
                    monomial.times(&Monomial::power(variable, 1)),
                    factor.clone(),
                ))
            }
            Node::Chance(lottery) if lottery.probabilities[branch].is_zero() => None,
            Node::Chance(lottery) => {
                Some((monomial.clone(), factor * &lottery.probabilities[branch]))
            }
            Node::Leaf(_) => None,
        }
    }

    /// The probability of getting from `top` to a node, taking the moves of `sure` as made.
    pub fn reach(&self, node: usize, top: usize, sure: Option<usize>) -> Multivariate {
        let tree = self.tree;
        let way = tree.ancestors(node).take_while(|&(above, _)| above >= top);
        let mut way = way.filter(|&(above, _)| {
            tree.infoset_at(above)
                .is_none_or(|set| Some(tree.mover(set)) != sure)
        });
        let term = way.try_fold((Monomial::default(), Rational::ONE), |term, (above, b)| {
            self.times(&term, above, b)
        });
        Multivariate::new(term.into_iter().collect())
    }

    /// What a player gets from some nodes on, each with its weight.
    pub fn worth(
        &self,
        player: usize,
        weighted: impl IntoIterator<Item = (usize, Multivariate)>,
    ) -> Multivariate {
        let start = |(node, weight): (usize, Multivariate)| {
            weight.terms().to_vec().into_iter().map(move |t| (node, t))
        };
        let mut pending = Vec::from_iter(weighted.into_iter().flat_map(start));
        let mut terms = Vec::new();
        while let Some((node, term)) = pending.pop() {
            if let Node::Leaf(payoffs) = self.tree.node(node) {
                terms.push((term.0, term.1 * &payoffs[player]));
                continue;
            }
            let children = self.tree.children(node).enumerate();
            pending.extend(
                children
                    .filter_map(|(branch, child)| Some((child, self.times(&term, node, branch)?))),
            );
        }
        Multivariate::new(terms)
    }

    /// What each action at a set is worth, with these weights on its nodes.
    pub(super) fn values(&self, infoset: usize, weights: &[Multivariate]) -> Vec<Multivariate> {
        let mut after = vec![Vec::new(); self.tree.actions(infoset).len()];
        for (node, weight) in self.tree.members(infoset).zip(weights) {
            after
                .iter_mut()
                .zip(self.tree.children(node))
                .for_each(|(next, child)| next.push((child, weight.clone())));
        }
        after
            .into_iter()
            .map(|weighted| self.worth(self.tree.mover(infoset), weighted))
            .collect()
    }

    /// The game in which these sets choose well wherever the concept's Bayes' rule gives them a belief from the
    /// strategies alone. Without a concept, that is on the path.
    pub(super) fn game(
        &self,
        infosets: &[usize],
        concept: Option<Concept>,
        control: &Control,
    ) -> Result<PolynomialGame> {
        let tree = self.tree;
        let values = |&infoset: &usize| {
            control.check()?;
            let (top, sure) = match concept {
                Some(concept) if concept > Concept::Weak || tree.members(infoset).len() == 1 => {
                    (last_common_node(tree, infoset), Some(tree.mover(infoset)))
                }
                _ => (0, None),
            };
            Ok(self.values(
                infoset,
                &Vec::from_iter(
                    tree.members(infoset)
                        .map(|node| self.reach(node, top, sure)),
                ),
            ))
        };
        let sizes = infosets
            .iter()
            .map(|&infoset| tree.actions(infoset).len())
            .collect();
        Ok(PolynomialGame::new(
            sizes,
            infosets.iter().map(values).collect::<Result<_>>()?,
        ))
    }
}
