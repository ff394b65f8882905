//! What the mover at a set would gain at each of its nodes by playing otherwise.
//!
//! Gains are kept by node because they are linear in the belief: each way to deviate is one constraint on it.

use indexmap::IndexMap;

use super::bayes::{Inference, inferences};
use crate::beliefs::region::{Mix, Region, combination};
use selten_game::tree::{Node, Tree};
use selten_math::linear::{dot, normalised};
use selten_math::{Control, Rational, Result};
use selten_verify::beliefs::Concept;

/// What a profile implies before any belief is chosen.
pub struct Implications<'a> {
    pub(super) tree: &'a Tree,
    profile: &'a [Rational],
    /// By set, for those of several nodes.
    pub inferences: Vec<Option<Inference>>,
    /// By node that is no leaf, by player: the expected payoff from there on.
    values: Vec<Rational>,
    /// By player: weak beliefs off the path may contradict each other, so the one-deviation principle fails.
    needs_plans: Vec<bool>,
}

/// A node that play can lead to from one node of the set at which a deviation starts.
struct Lead {
    /// The place of that node in its set.
    origin: usize,
    node: usize,
    /// The product of the others' probabilities on the way.
    odds: Rational,
}

/// An action at one of the deviator's own sets, followed up to the next such sets.
#[derive(Default)]
struct Branch {
    /// The leaves that come first, each with its origin and its payoff times its odds.
    paid: Vec<(usize, Rational)>,
    /// The numbers of the deviator's decisions that come next.
    next: Vec<usize>,
}

impl<'a> Implications<'a> {
    pub fn new(
        tree: &'a Tree,
        profile: &'a [Rational],
        concept: Concept,
        control: &Control,
    ) -> Result<Implications<'a>> {
        let players = tree.players().len();
        let inferences = inferences(tree, profile, concept, control)?;
        let mut needs_plans = vec![false; players];
        for inference in inferences.iter().flatten() {
            if concept == Concept::Weak && !inference.on_path {
                needs_plans[tree.mover(inference.infoset)] = true;
            }
        }
        let mut implied = Implications {
            tree,
            profile,
            inferences,
            values: vec![Rational::ZERO; tree.node_count() * players],
            needs_plans,
        };

        // Children come after their parents, so a backward pass finds their values ready.
        for node in (0..tree.node_count()).rev() {
            if node % 4096 == 4095 {
                control.check()?;
            }
            let branches = tree.odds(profile, node).iter().zip(tree.children(node));
            for (odds, child) in branches.filter(|(odds, _)| !odds.is_zero()) {
                for player in 0..players {
                    let share = odds * implied.value(child, player);
                    implied.values[node * players + player] += share;
                }
            }
        }
        Ok(implied)
    }

    fn value(&self, node: usize, player: usize) -> &Rational {
        match self.tree.node(node) {
            Node::Leaf(payoffs) => &payoffs[player],
            _ => &self.values[node * self.tree.players().len() + player],
        }
    }

    /// By action, by node: the gain from that action, if the profile is followed afterwards.
    pub(super) fn one_shot_gains(&self, infoset: usize) -> Vec<Vec<Rational>> {
        let tree = self.tree;
        let mover = tree.mover(infoset);
        let mut gains = vec![Vec::new(); tree.actions(infoset).len()];
        for node in tree.members(infoset) {
            for (own, child) in gains.iter_mut().zip(tree.children(node)) {
                own.push(self.value(child, mover) - self.value(node, mover));
            }
        }
        gains
    }

    /// By node: the gains from the deviation that is best by this belief.
    pub(super) fn best_gains(&self, infoset: usize, belief: &[Rational]) -> Vec<Rational> {
        if self.needs_plans[self.tree.mover(infoset)] {
            return self.best_plan_gains(infoset, belief);
        }
        let actions = self.one_shot_gains(infoset).into_iter().rev();
        let best = actions.max_by_key(|gains| dot(gains, belief));
        best.expect("a set has an action")
    }

    fn best_plan_gains(&self, infoset: usize, belief: &[Rational]) -> Vec<Rational> {
        let decisions = self.decision_problem(infoset);

        // Backward induction: a decision's number is less than those of the decisions after it.
        let mut best = vec![(0, Rational::ZERO); decisions.len()];
        for (number, branches) in decisions.iter().enumerate().rev() {
            for (action, branch) in branches.iter().enumerate() {
                let now = branch
                    .paid
                    .iter()
                    .map(|(origin, paid)| &belief[*origin] * paid);
                let later = branch.next.iter().map(|&next| &best[next].1);
                let worth = now.sum::<Rational>() + later.sum::<Rational>();
                if action == 0 || worth > best[number].1 {
                    best[number] = (action, worth);
                }
            }
        }

        // Follow that plan, and credit what it pays to the node that each play came from.
        let mover = self.tree.mover(infoset);
        let members = self.tree.members(infoset);
        let mut gains: Vec<Rational> = members.map(|node| -self.value(node, mover)).collect();
        let mut pending = vec![0];
        while let Some(number) = pending.pop() {
            let branch = &decisions[number][best[number].0];
            for (origin, paid) in &branch.paid {
                gains[*origin] += paid;
            }
            pending.extend(&branch.next);
        }
        gains
    }

    /// The one-player game that the others' strategies leave the mover from a set on: by decision, by action.
    fn decision_problem(&self, infoset: usize) -> Vec<Vec<Branch>> {
        let tree = self.tree;
        let starts = tree
            .members(infoset)
            .enumerate()
            .map(|(origin, node)| Lead {
                origin,
                node,
                odds: Rational::ONE,
            });
        let mut sets = IndexMap::from([(infoset, starts.collect::<Vec<Lead>>())]);
        let mut decisions = Vec::new();
        while let Some((&set, leads)) = sets.get_index_mut(decisions.len()) {
            // With perfect recall one branch leads to a set, so all its nodes are known by now.
            let leads = std::mem::take(leads);
            let mut branches = Vec::new();
            branches.resize_with(tree.actions(set).len(), Branch::default);
            for lead in leads {
                for (branch, node) in branches.iter_mut().zip(tree.children(lead.node)) {
                    let odds = lead.odds.clone();
                    self.follow(
                        Lead { node, odds, ..lead },
                        tree.mover(set),
                        branch,
                        &mut sets,
                    );
                }
            }
            decisions.push(branches);
        }
        decisions
    }

    /// Plays on until the game ends or the mover is to move again, and records both in the branch.
    fn follow(
        &self,
        start: Lead,
        mover: usize,
        branch: &mut Branch,
        sets: &mut IndexMap<usize, Vec<Lead>>,
    ) {
        let tree = self.tree;
        let mut pending = vec![start];
        while let Some(lead) = pending.pop() {
            match tree.node(lead.node) {
                Node::Leaf(payoffs) => branch.paid.push((lead.origin, lead.odds * &payoffs[mover])),
                Node::Decision { player, infoset } if player == mover => {
                    if !sets.contains_key(&infoset) {
                        branch.next.push(sets.len());
                    }
                    sets.entry(infoset).or_default().push(lead);
                }
                _ => {
                    let onward = tree
                        .children(lead.node)
                        .zip(tree.odds(self.profile, lead.node));
                    for (node, odds) in onward.filter(|(_, odds)| !odds.is_zero()) {
                        let odds = &lead.odds * odds;
                        pending.push(Lead { node, odds, ..lead });
                    }
                }
            }
        }
    }

    /// The corners of the beliefs that Bayes' rule allows at one set, and at which no other action does better.
    pub fn belief_corners(&self, inference: &Inference, control: &Control) -> Result<Vec<Mix>> {
        let groups: Vec<Mix> = inference
            .groups
            .iter()
            .filter_map(|group| normalised(&inference.weights_of(group)))
            .collect();
        let mut shares = Region::simplex(groups.len());
        for gains in self.one_shot_gains(inference.infoset) {
            let losses: Vec<Rational> = groups.iter().map(|group| -dot(group, &gains)).collect();
            shares.cut(|point| dot(&point[0], &losses), control)?;
        }
        let corners = shares.corners();
        Ok(corners
            .map(|point| combination(&groups, &point[0]).into())
            .collect())
    }
}
