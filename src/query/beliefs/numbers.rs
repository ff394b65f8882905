//! The numbers of one equilibrium as values: exact irrationals where its profile is known exactly.

use crate::diagnostic::SourceResult;
use crate::runtime::value::Value;
use selten_game::tree::{Node, Tree};
use selten_math::polynomial::Multivariate;
use selten_math::systems::Point;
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
        let point = irrational
            .point
            .as_ref()
            .filter(|_| !self.control.is_stopped());
        let exactly = |point: &Point| {
            point.quotients(
                &fractions(&Agents::playing(self.tree, &self.of.profile)),
                self.control,
            )
        };
        let mut exact = match point.map(exactly) {
            None | Some(Err(Error::Stopped)) => Vec::new(),
            Some(exact) => exact?,
        };
        exact.resize(rounded.len(), None);
        let rough = |near: Rational| {
            if near.is_integer() {
                Value::from(near)
            } else {
                near.to_f64().into()
            }
        };
        Ok(exact
            .into_iter()
            .zip(rounded)
            .map(|(exact, near)| exact.map_or_else(|| rough(near), Value::from))
            .collect())
    }

    pub fn payoffs(&self) -> SourceResult<Vec<Value>> {
        let fraction = |agents: &Agents, player| {
            (
                agents.worth(player, [(0, Multivariate::one())]),
                Multivariate::one(),
            )
        };
        let players = 0..self.tree.players().len();
        self.values(self.tree.expected_payoffs(&self.of.profile, 0), |agents| {
            players.map(|p| fraction(agents, p)).collect()
        })
    }

    /// The leaves that are reached, with their probabilities.
    pub fn outcome(&self) -> SourceResult<Vec<(usize, Value)>> {
        let (leaves, odds): (Vec<usize>, _) =
            self.tree.outcome(&self.of.profile).into_iter().unzip();
        let fractions = |agents: &Agents| {
            leaves
                .iter()
                .map(|&leaf| (agents.reach(leaf, 0, None), Multivariate::one()))
                .collect()
        };
        Ok(leaves
            .iter()
            .copied()
            .zip(self.values(odds, fractions)?)
            .collect())
    }

    /// What a player expects, given that play ends in one of these leaves.
    pub fn payoff_given(
        &self,
        player: usize,
        plays: Vec<(usize, Rational)>,
    ) -> SourceResult<Option<Value>> {
        let paid = |leaf: usize| {
            if let Node::Leaf(payoffs) = self.tree.node(leaf) {
                payoffs[player].clone()
            } else {
                Rational::ZERO
            }
        };
        let total: Rational = plays.iter().map(|(leaf, odds)| paid(*leaf) * odds).sum();
        let Some(mean) = total.checked_div(&plays.iter().map(|(_, odds)| odds).sum()) else {
            return Ok(None);
        };
        let fraction = |agents: &Agents| {
            let reaches = plays
                .iter()
                .map(|&(leaf, _)| (leaf, agents.reach(leaf, 0, None)));
            vec![(
                agents.worth(player, reaches.clone()),
                reaches.map(|(_, reach)| reach).sum(),
            )]
        };
        Ok(self.values(vec![mean], fraction)?.pop())
    }

    pub fn belief(&self, infoset: usize) -> SourceResult<Vec<Value>> {
        let tree = self.tree;
        self.values(self.of.beliefs[infoset].to_vec(), |agents| {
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
