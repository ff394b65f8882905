//! The agent form of a tree: each information set is a player of its own, and each action's worth is a polynomial in
//! the probabilities of the moves.

use super::symbols::{NO_SYMBOLS, Symbols};
use crate::multiplayer::PolynomialGame;
use selten_game::tree::{Node, Tree};
use selten_math::polynomial::{Monomial, Multivariate};
use selten_math::{Control, Rational, Result};

type Term = (Monomial, Rational);

/// A tree whose moves are variables.
pub struct Agents<'a> {
    pub(super) tree: &'a Tree,
    /// By move. One without a variable is never made.
    pub(super) variables: Vec<Option<usize>>,
    pub(super) symbols: &'a Symbols,
}

impl<'a> Agents<'a> {
    pub(super) fn new(tree: &'a Tree) -> Agents<'a> {
        Agents::making(tree, |_| true)
    }

    /// Only the moves that a profile makes are variables.
    pub fn playing(tree: &'a Tree, profile: &[Rational]) -> Agents<'a> {
        Agents::making(tree, |own| profile[own].is_positive())
    }

    /// Each move that is made is the variable of its own number.
    pub(super) fn making(tree: &'a Tree, is_made: impl Fn(usize) -> bool) -> Agents<'a> {
        let variables = (0..tree.move_count()).map(|own| is_made(own).then_some(own));
        Agents {
            tree,
            variables: variables.collect(),
            symbols: &NO_SYMBOLS,
        }
    }

    /// The term times a payoff or a probability of chance, which has this value unless it has a symbol.
    fn times_number(
        &self,
        (monomial, factor): &Term,
        [node, place]: [usize; 2],
        value: &Rational,
    ) -> Term {
        match self.symbols.at(node, place) {
            Some(symbol) => (monomial.times(&Monomial::power(symbol, 1)), factor.clone()),
            None => (monomial.clone(), factor * value),
        }
    }

    /// The term times the probability of a branch, unless that is 0.
    fn times(&self, term @ (monomial, factor): &Term, node: usize, branch: usize) -> Option<Term> {
        match self.tree.node(node) {
            Node::Decision { infoset, .. } => {
                let variable = self.variables[self.tree.moves(infoset).start + branch]?;
                let product = monomial.times(&Monomial::power(variable, 1));
                Some((product, factor.clone()))
            }
            Node::Chance(lottery) if lottery.probabilities[branch].is_zero() => None,
            Node::Chance(lottery) => {
                Some(self.times_number(term, [node, branch], &lottery.probabilities[branch]))
            }
            Node::Leaf(_) => None,
        }
    }

    /// The probability of getting from `top` to a node, taking the moves of the player `sure` as made.
    pub fn reach(&self, node: usize, top: usize, sure: Option<usize>) -> Multivariate {
        let tree = self.tree;
        let mut term = (Monomial::default(), Rational::ONE);
        for (above, branch) in tree.ancestors(node).take_while(|&(above, _)| above >= top) {
            if tree
                .infoset_at(above)
                .is_some_and(|set| Some(tree.mover(set)) == sure)
            {
                continue;
            }
            match self.times(&term, above, branch) {
                Some(longer) => term = longer,
                None => return Multivariate::default(),
            }
        }
        Multivariate::new(vec![term])
    }

    /// What a player gets from some nodes on, each with its weight.
    pub fn worth(
        &self,
        player: usize,
        weighted: impl IntoIterator<Item = (usize, Multivariate)>,
    ) -> Multivariate {
        let mut pending = Vec::new();
        for (node, weight) in weighted {
            pending.extend(weight.terms().iter().map(|term| (node, term.clone())));
        }

        // Each play adds one term: its probability times its payoff.
        let mut terms = Vec::new();
        while let Some((node, term)) = pending.pop() {
            if let Node::Leaf(payoffs) = self.tree.node(node) {
                terms.push(self.times_number(&term, [node, player], &payoffs[player]));
                continue;
            }
            for (branch, child) in self.tree.children(node).enumerate() {
                if let Some(longer) = self.times(&term, node, branch) {
                    pending.push((child, longer));
                }
            }
        }
        Multivariate::new(terms)
    }

    /// What each action at a set is worth, with these weights on its nodes.
    pub(super) fn values(&self, infoset: usize, weights: &[Multivariate]) -> Vec<Multivariate> {
        let mut after = vec![Vec::new(); self.tree.actions(infoset).len()];
        for (node, weight) in self.tree.members(infoset).zip(weights) {
            for (next, child) in after.iter_mut().zip(self.tree.children(node)) {
                next.push((child, weight.clone()));
            }
        }
        after
            .into_iter()
            .map(|weighted| self.worth(self.tree.mover(infoset), weighted))
            .collect()
    }

    /// The game in which these sets choose well wherever play reaches them.
    pub(super) fn game(&self, infosets: &[usize], control: &Control) -> Result<PolynomialGame> {
        let tree = self.tree;
        let mut sizes = Vec::new();
        let mut values = Vec::new();
        for &infoset in infosets {
            control.check()?;
            let weights = tree.members(infoset).map(|node| self.reach(node, 0, None));
            values.push(self.values(infoset, &weights.collect::<Vec<_>>()));
            sizes.push(tree.actions(infoset).len());
        }
        Ok(PolynomialGame::new(sizes, values))
    }
}
