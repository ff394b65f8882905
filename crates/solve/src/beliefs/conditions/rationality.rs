//! What it takes for the mover at a set to play best from there on, given weights on its nodes.
//!
//! The plans on the face must tie, and no other may do better. Neither depends on how the mover mixes among them.

use super::Goal;
use super::face::Face;
use selten_math::polynomial::Multivariate;
use selten_math::systems::System;
use selten_math::{Control, Error, Rational, Result};
use selten_verify::beliefs::Concept;

/// The most plans that are compared at one set.
const MAX_PLANS: usize = 300;

/// The decision that starts at one set, and takes in some of the mover's later ones.
pub struct Decision {
    pub infoset: usize,
    /// The sets at which its plans choose.
    pub scope: Vec<usize>,
    /// Each is the moves that it makes.
    plans: Vec<Vec<usize>>,
    /// By plan, by node: what the mover gets from there.
    worths: Vec<Vec<Multivariate>>,
    /// By node: a weight that every equilibrium respects, though all may vanish together.
    pub reaches: Vec<Multivariate>,
}

/// In the order of their sets. Without beliefs, a set that follows one of the mover's own in its subgame has none.
pub(in crate::beliefs) fn decisions(
    whole: &Face,
    goal: Goal,
    control: &Control,
) -> Result<Vec<Decision>> {
    let tree = whole.tree;
    let roots = if goal == Goal::Nash {
        vec![0]
    } else {
        tree.subgame_roots()
    };
    let root_of = |infoset| {
        let first = tree.first_member(infoset);
        roots
            .iter()
            .copied()
            .rfind(|&root| tree.subtree(root).contains(&first))
            .unwrap_or(0)
    };

    // By set: the mover's move before it, if one plan takes in both.
    let mut parents = tree.parent_moves();
    for (infoset, parent) in parents.iter_mut().enumerate() {
        *parent = parent.filter(|&own| match goal {
            Goal::Nash | Goal::SubgamePerfect => {
                root_of(tree.locate_move(own).0) == root_of(infoset)
            }
            Goal::Beliefs(concept) => concept == Concept::Weak,
        });
    }

    let agents = whole.agents();
    let mut decisions = Vec::new();
    for (infoset, parent) in parents.iter().enumerate() {
        control.check()?;
        let mover = Some(tree.mover(infoset));
        let (top, sure) = match goal {
            Goal::Nash | Goal::SubgamePerfect if parent.is_some() => continue,
            Goal::Nash | Goal::SubgamePerfect => (root_of(infoset), mover),
            Goal::Beliefs(Concept::Weak) if tree.members(infoset).len() > 1 => (0, None),
            Goal::Beliefs(_) => (tree.last_common_node(infoset), mover),
        };
        let reaches = tree
            .members(infoset)
            .map(|node| agents.reach(node, top, sure));
        decisions.push(Decision::new(whole, infoset, &parents, reaches.collect())?);
    }
    Ok(decisions)
}

impl Decision {
    fn new(
        whole: &Face,
        infoset: usize,
        parents: &[Option<usize>],
        reaches: Vec<Multivariate>,
    ) -> Result<Decision> {
        let tree = whole.tree;
        // A plan is extended at each later set that it leads to.
        let mut scope = vec![infoset];
        let mut plans = Vec::from_iter(tree.moves(infoset).map(|own| vec![own]));
        for (later, parent) in parents.iter().enumerate().skip(infoset + 1) {
            let leading =
                plans.extract_if(.., |plan| parent.is_some_and(|own| plan.contains(&own)));
            let leading = Vec::from_iter(leading);
            scope.extend((!leading.is_empty()).then_some(later));
            for plan in leading {
                plans.extend(tree.moves(later).map(|own| [&plan[..], &[own]].concat()));
            }
            if plans.len() > MAX_PLANS {
                return Err(Error::Limit(format!(
                    "a player has more than {MAX_PLANS} plans to compare"
                )));
            }
        }

        let agents = whole.agents();
        let from = |node| agents.worth(tree.mover(infoset), [(node, Multivariate::one())]);
        let by_node = Vec::from_iter(tree.members(infoset).map(from));
        let mut worths = Vec::new();
        for plan in &plans {
            let followed = |own: usize| {
                let is_planned = scope.contains(&whole.set_of(own)?);
                is_planned.then(|| Rational::from(usize::from(plan.contains(&own))))
            };
            worths.push(by_node.iter().map(|worth| worth.fix(&followed)).collect());
        }
        Ok(Decision {
            infoset,
            scope,
            plans,
            worths,
            reaches,
        })
    }

    /// The probability of a move, if it is the mover's. At their other sets all the actions on the face are as good, so
    /// the first stands for them.
    pub fn own_choice(&self, face: &Face, own: usize) -> Option<Rational> {
        let infoset = face.set_of(own)?;
        let is_first = face.support(infoset).next() == Some(own);
        (face.tree.mover(infoset) == face.tree.mover(self.infoset))
            .then(|| usize::from(is_first).into())
    }

    /// By plan: how far it trails the first plan on the face.
    pub fn lags(&self, face: &Face, weights: &[Multivariate]) -> Vec<Multivariate> {
        self.lags_given(face, weights, &|own| {
            self.own_choice(face, own).or_else(|| face.fixed(own))
        })
    }

    /// The same, with only those later probabilities put in that `played` gives.
    pub fn lags_given(
        &self,
        face: &Face,
        weights: &[Multivariate],
        played: &dyn Fn(usize) -> Option<Rational>,
    ) -> Vec<Multivariate> {
        let mut values = Vec::new();
        for worths in &self.worths {
            let weighted = weights
                .iter()
                .zip(worths)
                .filter(|(weight, _)| !weight.is_zero());
            values.push(
                weighted
                    .map(|(weight, worth)| weight * worth.fix(played))
                    .sum::<Multivariate>(),
            );
        }
        let first = self.plans.iter().position(|plan| is_on(face, plan));
        let best = &values[first.expect("a face has a plan")];
        values.iter().map(|value| best - value).collect()
    }

    pub fn constrain(&self, system: &mut System, face: &Face, lags: Vec<Multivariate>) {
        for (plan, lag) in self
            .plans
            .iter()
            .zip(lags)
            .filter(|(_, lag)| !lag.is_zero())
        {
            if is_on(face, plan) {
                system.zero.push(lag);
            } else {
                system.nonnegative.push(lag);
            }
        }
    }

    /// Whether one more move could be made without any further condition.
    pub fn can_widen(&self, face: &Face, lags: &[Multivariate]) -> bool {
        let moves = self
            .scope
            .iter()
            .flat_map(|&infoset| face.tree.moves(infoset));
        moves.filter(|&own| !face.is_made[own]).any(|added| {
            let is_new = |plan: &[usize]| {
                plan.contains(&added) && plan.iter().all(|&own| own == added || face.is_made[own])
            };
            self.plans
                .iter()
                .zip(lags)
                .all(|(plan, lag)| lag.is_zero() || !is_new(plan))
        })
    }
}

fn is_on(face: &Face, plan: &[usize]) -> bool {
    plan.iter().all(|&own| face.is_made[own])
}
