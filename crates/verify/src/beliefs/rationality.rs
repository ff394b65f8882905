//! Sequential rationality: what the mover at a set gains, by that set's belief, from any change there or later.
//!
//! Where beliefs follow Bayes' rule from a player's own earlier ones, it is enough to try one change at a time
//! (Hendon, Jacobsen and Sloth, 1996). Weak beliefs need not, so whole plans are tried for them.

use std::collections::BTreeMap;

use super::{Arrival, Belief, Concept, Flaw};
use crate::Tolerance;
use selten_game::tree::{Node, Tree};
use selten_math::linear::dot;
use selten_math::{Control, Rational, Result};

/// What a profile implies before any belief is chosen.
pub struct ProfileAnalysis<'a> {
    pub tree: &'a Tree,
    pub profile: &'a [Rational],
    /// By set, for those of several nodes.
    pub arrivals: Vec<Option<Arrival>>,
    /// By node, by player.
    values: Vec<Rational>,
    /// By player: one change at a time is not enough.
    needs_plans: Vec<bool>,
}

/// A way to go on from a set.
#[derive(Clone, Debug)]
pub struct Continuation {
    pub action: usize,
    /// By node: what it gains over the profile.
    pub gains: Vec<Rational>,
}

impl<'a> ProfileAnalysis<'a> {
    pub fn new(
        tree: &'a Tree,
        profile: &'a [Rational],
        concept: Concept,
        control: &Control,
    ) -> Result<ProfileAnalysis<'a>> {
        let players = tree.players().len();
        let mut values = vec![Rational::ZERO; tree.node_count() * players];
        for node in (0..tree.node_count()).rev() {
            if node % 4096 == 4095 {
                control.check()?;
            }
            let (above, own) = values.split_at_mut(node * players);
            if let Node::Leaf(payoffs) = tree.node(node) {
                own[..players].clone_from_slice(payoffs);
            }
            if let Some((parent, action)) = tree.parent(node) {
                let odds = &tree.odds(profile, parent)[action];
                if !odds.is_zero() {
                    above[parent * players..]
                        .iter_mut()
                        .zip(&own[..players])
                        .for_each(|(sum, u)| *sum += odds * u);
                }
            }
        }
        let mut on_path = vec![false; tree.infoset_count()];
        tree.reached(profile, 0)
            .filter_map(|(node, _)| tree.infoset_at(node))
            .for_each(|set| on_path[set] = true);
        let arrive = |set: usize| {
            control
                .check()
                .map(|()| Arrival::new(tree, profile, set, on_path[set], concept))
        };
        let arrivals: Vec<Option<Arrival>> = (0..tree.infoset_count())
            .map(arrive)
            .collect::<Result<_>>()?;
        let mut needs_plans = vec![false; players];
        for arrival in arrivals.iter().flatten() {
            needs_plans[tree.mover(arrival.infoset)] |=
                concept == Concept::Weak && !arrival.on_path;
        }
        Ok(ProfileAnalysis {
            tree,
            profile,
            arrivals,
            values,
            needs_plans,
        })
    }

    /// What a player expects from a node on.
    pub fn value(&self, node: usize, player: usize) -> &Rational {
        &self.values[node * self.tree.players().len() + player]
    }

    /// Each action, with the profile afterwards.
    pub fn single_changes(&self, infoset: usize) -> Vec<Continuation> {
        let mover = self.tree.mover(infoset);
        let actions = 0..self.tree.actions(infoset).len();
        let mut changes: Vec<_> = actions
            .map(|action| Continuation {
                action,
                gains: Vec::new(),
            })
            .collect();
        for node in self.tree.members(infoset) {
            for (change, child) in changes.iter_mut().zip(self.tree.children(node)) {
                change
                    .gains
                    .push(self.value(child, mover) - self.value(node, mover));
            }
        }
        changes
    }

    /// The continuation that gains most by this belief, among those that need to be tried.
    pub fn best_continuation(&self, infoset: usize, belief: &[Rational]) -> Continuation {
        if self.needs_plans[self.tree.mover(infoset)] {
            return self.best_plan(infoset, belief);
        }
        let changes = self.single_changes(infoset).into_iter().rev();
        changes
            .max_by_key(|change| dot(&change.gains, belief))
            .expect("a set has an action")
    }

    pub fn irrationality(
        &self,
        infoset: usize,
        belief: &Belief,
        tolerance: &Tolerance,
    ) -> Option<Flaw> {
        let Continuation { action, gains } = self.best_continuation(infoset, belief);
        let gain = dot(&gains, belief);
        (gain > tolerance.allowed(self.tree.mover(infoset))).then(|| Flaw::Rationality {
            belief: belief.clone(),
            action,
            gain,
        })
    }

    /// Each leaf that the others let the mover reach from a node: its probability times its payoff, and the mover's
    /// last move. `passes` is told of each of the mover's sets and the move before it, and says which actions to try.
    fn prospects(
        &self,
        start: usize,
        mut passes: impl FnMut(usize, usize) -> Option<usize>,
    ) -> Vec<(usize, Rational)> {
        let tree = self.tree;
        let mover = tree.infoset_at(start).map(|infoset| tree.mover(infoset));
        let mut pending = vec![(start, usize::MAX, Rational::ONE)];
        let mut prospects = Vec::new();
        while let Some((node, last, reach)) = pending.pop() {
            match tree.node(node) {
                Node::Leaf(payoffs) => {
                    prospects.extend(mover.map(|mover| (last, reach * &payoffs[mover])))
                }
                Node::Decision { player, infoset } if Some(player) == mover => {
                    let only = passes(infoset, last);
                    let tried = tree
                        .children(node)
                        .zip(tree.moves(infoset))
                        .filter(|&(_, own)| only.is_none_or(|o| o == own));
                    pending.extend(tried.map(|(child, own)| (child, own, reach.clone())));
                }
                _ => {
                    let open = tree
                        .children(node)
                        .zip(tree.odds(self.profile, node))
                        .filter(|(_, odds)| !odds.is_zero());
                    pending.extend(open.map(|(child, odds)| (child, last, &reach * odds)));
                }
            }
        }
        prospects
    }

    fn best_plan(&self, infoset: usize, belief: &[Rational]) -> Continuation {
        let tree = self.tree;
        let mover = self.tree.mover(infoset);
        let mut before = BTreeMap::new();
        let mut worth = BTreeMap::<usize, Rational>::new();
        for (node, weight) in tree.members(infoset).zip(belief) {
            let note = |set, last| before.insert(set, last).and(None);
            self.prospects(node, note)
                .into_iter()
                .for_each(|(own, paid)| *worth.entry(own).or_default() += paid * weight);
        }
        let mut chosen = BTreeMap::new();
        for (&set, &last) in before.iter().rev() {
            let options = tree
                .moves(set)
                .rev()
                .map(|own| (own, worth.get(&own).cloned().unwrap_or_default()));
            let (own, value) = options
                .max_by(|a, b| a.1.cmp(&b.1))
                .expect("a set has an action");
            chosen.insert(set, own);
            *worth.entry(last).or_default() += value;
        }
        let gain = |node: usize| {
            let paid = self
                .prospects(node, |set, _| chosen.get(&set).copied())
                .into_iter()
                .map(|(_, paid)| paid);
            paid.sum::<Rational>() - self.value(node, mover)
        };
        Continuation {
            action: chosen[&infoset] - tree.moves(infoset).start,
            gains: tree.members(infoset).map(gain).collect(),
        }
    }
}
