//! The numbers of one equilibrium as values: exact irrationals where its profile is known exactly.

use crate::diagnostic::SourceResult;
use crate::runtime::value::Value;
use selten_game::tree::{Node, Tree};
use selten_math::polynomial::Multivariate;

use selten_math::{Control, Error, Rational};
use selten_solve::beliefs::{Agents, Assessment};

pub struct Numbers<'a> {
    pub tree: &'a Tree,
    pub of: &'a Assessment,
    /// Once it stops, irrational numbers are only approximated.
    pub control: &'a Control,
}

type Fraction = (Multivariate, Multivariate);

impl Numbers<'_> {
    /// `rounded` are their values at the rounded profile, and `fractions` the same in the probabilities of the moves.
    fn values(
        &self,
        rounded: Vec<Rational>,
        fractions: impl FnOnce(&Agents) -> Vec<Fraction>,
    ) -> SourceResult<Vec<Value>> {
        let Some(irrational) = &self.of.irrational else {
            return Ok(rounded.into_iter().map(Value::from).collect());
        };
        let mut exact = Vec::new();
        if let Some(point) = &irrational.point
            && !self.control.is_stopped()
        {
            let agents = Agents::playing(self.tree, &self.of.profile);
            match point.quotients(&fractions(&agents), self.control) {
                Err(Error::Stopped) => {}
                found => exact = found?,
            }
        }

        // What is not known exactly is shown as a float, unless it is whole.
        exact.resize(rounded.len(), None);
        let mut values = Vec::new();
        for (exact, near) in exact.into_iter().zip(rounded) {
            values.push(match exact {
                Some(exact) => Value::from(exact),
                None if near.is_integer() => Value::from(near),
                None => near.to_f64().into(),
            });
        }
        Ok(values)
    }

    pub fn payoffs(&self) -> SourceResult<Vec<Value>> {
        let rounded = self.tree.expected_payoffs(&self.of.profile, 0);
        self.values(rounded, |agents| {
            let mut fractions = Vec::new();
            for player in 0..self.tree.players().len() {
                let payoff = agents.worth(player, [(0, Multivariate::one())]);
                fractions.push((payoff, Multivariate::one()));
            }
            fractions
        })
    }

    /// The leaves that are reached, with their probabilities.
    pub fn outcome(&self) -> SourceResult<Vec<(usize, Value)>> {
        let (leaves, odds): (Vec<usize>, _) =
            self.tree.outcome(&self.of.profile).into_iter().unzip();
        let odds = self.values(odds, |agents| {
            let reaches = leaves.iter().map(|&leaf| agents.reach(leaf, 0, None));
            reaches.map(|reach| (reach, Multivariate::one())).collect()
        })?;
        Ok(leaves.into_iter().zip(odds).collect())
    }

    /// What a player expects, given that play ends in one of these leaves.
    pub fn payoff_given(
        &self,
        player: usize,
        plays: Vec<(usize, Rational)>,
    ) -> SourceResult<Option<Value>> {
        let mut total = Rational::ZERO;
        let mut probability = Rational::ZERO;
        for (leaf, odds) in &plays {
            if let Node::Leaf(payoffs) = self.tree.node(*leaf) {
                total += &payoffs[player] * odds;
            }
            probability += odds;
        }
        let Some(mean) = total.checked_div(&probability) else {
            return Ok(None);
        };

        let mut values = self.values(vec![mean], |agents| {
            let reaches = plays
                .iter()
                .map(|&(leaf, _)| (leaf, agents.reach(leaf, 0, None)));
            let total = agents.worth(player, reaches.clone());
            vec![(total, reaches.map(|(_, reach)| reach).sum())]
        })?;
        Ok(values.pop())
    }

    pub fn belief(&self, infoset: usize) -> SourceResult<Vec<Value>> {
        let tree = self.tree;
        self.values(self.of.beliefs[infoset].to_vec(), |agents| {
            // Bayes' rule, from the last node that the ways to the set share, without the mover's own moves.
            let top = tree.last_common_node(infoset);
            let mover = tree.mover(infoset);
            let reaches = Vec::from_iter(
                tree.members(infoset)
                    .map(|node| agents.reach(node, top, Some(mover))),
            );
            let total: Multivariate = reaches.iter().cloned().sum();
            reaches
                .into_iter()
                .map(|reach| (reach, total.clone()))
                .collect()
        })
    }

    /// Whether no probability, payoff or belief is approximate.
    pub fn is_exact(&self) -> SourceResult<bool> {
        let mut numbers = Vec::new();
        if self.of.irrational.is_some() {
            numbers = self.payoffs()?;
            for infoset in 0..self.of.beliefs.len() {
                numbers.extend(self.belief(infoset)?);
            }
        }
        Ok(self.of.is_exact()
            && !numbers
                .iter()
                .any(|number| matches!(number, Value::Approximate(_))))
    }
}
