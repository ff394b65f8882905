//! Sequential rationality: what the mover at a set gains, by that set's belief, from any change there or later.
//!
//! Where beliefs follow Bayes' rule from a player's own earlier ones, it is enough to try one change at a time
//! (Hendon, Jacobsen and Sloth, 1996). Weak beliefs need not, so whole plans are tried for them.

use std::collections::BTreeMap;

use super::{Arrival, Belief, Concept, Fault, Flaw};
use crate::Tolerance;
use selten_game::tree::{Node, Tree};
use selten_math::{Control, Rational, Result};

/// Stands for the mover's last move where there is none yet.
const NO_MOVE: usize = usize::MAX;

/// What a profile implies before any belief is chosen.
pub struct ProfileAnalysis<'a> {
    pub tree: &'a Tree,
    profile: &'a [Rational],
    /// By set, for those of several nodes.
    pub arrivals: Vec<Option<Arrival>>,
    values: Continuations<'a>,
    /// By player: one change at a time is not enough.
    needs_plans: Vec<bool>,
}

/// By node, by player: the expected payoff from there on.
struct Continuations<'a> {
    tree: &'a Tree,
    /// By node: the leaf that is sure to follow, or else the first node on the way there at which play can part.
    settled_at: Vec<usize>,
    /// By node at which play can part: where its payoffs start in `mixed`.
    starts: Vec<usize>,
    mixed: Vec<Rational>,
}

impl<'a> Continuations<'a> {
    fn new(tree: &'a Tree, profile: &[Rational], control: &Control) -> Result<Continuations<'a>> {
        let mut values = Continuations {
            tree,
            settled_at: Vec::from_iter(0..tree.node_count()),
            starts: vec![0; tree.node_count()],
            mixed: Vec::new(),
        };

        // A node comes before its children, so going backwards finds their payoffs ready.
        for node in (0..tree.node_count()).rev() {
            if node % 4096 == 4095 {
                control.check()?;
            }
            let odds = tree.odds(profile, node);
            if odds.is_empty() {
                continue;
            }
            let branches = tree.children(node).zip(odds);
            if let Some((sure, _)) = branches.clone().find(|(_, odds)| odds.is_one()) {
                values.settled_at[node] = values.settled_at[sure];
                continue;
            }
            let taken = branches.filter(|(_, odds)| !odds.is_zero());
            values.starts[node] = values.mixed.len();
            for player in 0..tree.players().len() {
                let shares = taken.clone();
                let shares = shares.map(|(child, odds)| odds * values.of(child, player));
                let expected = shares.sum();
                values.mixed.push(expected);
            }
        }
        Ok(values)
    }

    fn of(&self, node: usize, player: usize) -> &Rational {
        let node = self.settled_at[node];
        match self.tree.node(node) {
            Node::Leaf(payoffs) => &payoffs[player],
            _ => &self.mixed[self.starts[node] + player],
        }
    }
}

impl<'a> ProfileAnalysis<'a> {
    pub fn new(
        tree: &'a Tree,
        profile: &'a [Rational],
        concept: Concept,
        control: &Control,
    ) -> Result<ProfileAnalysis<'a>> {
        let values = Continuations::new(tree, profile, control)?;

        let mut on_path = vec![false; tree.infoset_count()];
        for (node, _) in tree.reached(profile, 0) {
            if let Some(infoset) = tree.infoset_at(node) {
                on_path[infoset] = true;
            }
        }

        // A weak belief off the path need not agree with the same player's other beliefs.
        let mut arrivals = Vec::with_capacity(on_path.len());
        let mut needs_plans = vec![false; tree.players().len()];
        for (infoset, on_path) in on_path.into_iter().enumerate() {
            control.check()?;
            let arrival = Arrival::new(tree, profile, infoset, on_path, concept);
            if arrival.is_some() && concept == Concept::Weak && !on_path {
                needs_plans[tree.mover(infoset)] = true;
            }
            arrivals.push(arrival);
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
        self.values.of(node, player)
    }

    /// The last set with a known belief by which the mover gains more than the tolerance.
    pub(super) fn last_irrational<'b>(
        &self,
        belief_at: impl Fn(usize) -> Option<&'b Belief>,
        tolerance: &Tolerance,
        control: &Control,
    ) -> Result<Option<Fault>> {
        for infoset in (0..self.tree.infoset_count()).rev() {
            control.check()?;
            let Some(belief) = belief_at(infoset) else {
                continue;
            };
            let (action, gain) = self.best_deviation(infoset, belief);
            if gain > tolerance.allowed(self.tree.mover(infoset)) {
                let flaw = Flaw::Rationality {
                    belief: belief.clone(),
                    action,
                    gain,
                };
                return Ok(Some(Fault { infoset, flaw }));
            }
        }
        Ok(None)
    }

    /// The last of the sets at which the mover gains most, among those where rounding does not explain the gain.
    pub fn most_irrational(
        &self,
        beliefs: &[Belief],
        tolerance: &Tolerance,
        control: &Control,
    ) -> Result<Option<Fault>> {
        let mut largest = Rational::ZERO;
        let mut found = None;
        for (infoset, belief) in beliefs.iter().enumerate() {
            control.check()?;
            let (action, gain) = self.best_deviation(infoset, belief);
            if gain >= largest && gain > tolerance.rounding(self.tree.mover(infoset)) {
                largest = gain.clone();
                let flaw = Flaw::Rationality {
                    belief: belief.clone(),
                    action,
                    gain,
                };
                found = Some(Fault { infoset, flaw });
            }
        }
        Ok(found)
    }

    /// The action with which the mover's best deviation at a set starts, and what it gains by this belief.
    fn best_deviation(&self, infoset: usize, belief: &[Rational]) -> (usize, Rational) {
        let mover = self.tree.mover(infoset);
        let (action, mut gain) = if self.needs_plans[mover] {
            self.best_plan(infoset, belief)
        } else {
            self.best_action(infoset, belief)
        };
        for (node, weight) in self.believed(infoset, belief) {
            gain -= weight * self.value(node, mover);
        }
        (action, gain)
    }

    /// The nodes that a belief gives some weight.
    fn believed<'b>(
        &'b self,
        infoset: usize,
        belief: &'b [Rational],
    ) -> impl Iterator<Item = (usize, &'b Rational)> {
        let weighted = self.tree.members(infoset).zip(belief);
        weighted.filter(|(_, weight)| !weight.is_zero())
    }

    /// The first action that is worth most if the profile is followed afterwards, and what it is worth.
    fn best_action(&self, infoset: usize, belief: &[Rational]) -> (usize, Rational) {
        let tree = self.tree;
        let mover = tree.mover(infoset);
        let mut worth = vec![Rational::ZERO; tree.actions(infoset).len()];
        for (node, weight) in self.believed(infoset, belief) {
            for (total, child) in worth.iter_mut().zip(tree.children(node)) {
                *total += weight * self.value(child, mover);
            }
        }
        first_best(worth.into_iter())
    }

    /// The first action of a best plan from a set on, and what that plan is worth.
    fn best_plan(&self, infoset: usize, belief: &[Rational]) -> (usize, Rational) {
        let tree = self.tree;
        let mover = tree.mover(infoset);

        // Credit each leaf that the others let the mover reach to the mover's last move before it.
        let mut move_before = BTreeMap::new();
        let mut worth = BTreeMap::<usize, Rational>::new();
        let mut pending = Vec::new();
        for (node, weight) in self.believed(infoset, belief) {
            pending.push((node, NO_MOVE, weight.clone()));
        }
        while let Some((node, last, reach)) = pending.pop() {
            match tree.node(node) {
                Node::Leaf(payoffs) => *worth.entry(last).or_default() += reach * &payoffs[mover],
                Node::Decision { player, infoset } if player == mover => {
                    move_before.insert(infoset, last);
                    for (child, own) in tree.children(node).zip(tree.moves(infoset)) {
                        pending.push((child, own, reach.clone()));
                    }
                }
                _ => {
                    let branches = tree.children(node).zip(tree.odds(self.profile, node));
                    for (child, odds) in branches.filter(|(_, odds)| !odds.is_zero()) {
                        pending.push((child, last, &reach * odds));
                    }
                }
            }
        }

        // Backward induction over the mover's own sets ends at this one, which is the earliest.
        let mut best = (0, Rational::ZERO);
        for (&later, &last) in move_before.iter().rev() {
            let options = tree
                .moves(later)
                .map(|own| worth.remove(&own).unwrap_or_default());
            best = first_best(options);
            *worth.entry(last).or_default() += &best.1;
        }
        best
    }
}

/// The place of the first of the greatest values, and that value.
fn first_best(values: impl Iterator<Item = Rational>) -> (usize, Rational) {
    let best = values.enumerate().min_by(|a, b| b.1.cmp(&a.1));
    best.expect("a set has an action")
}
