//! Behaviour in a finite tree with perfect recall. The conditions are necessary as well as sufficient.
//!
//! At each set that a player's own moves can lead to, no action may pay more than their mix, whatever they plan after it.
//! For subgame perfection that is asked of each subgame, with the subgames inside it as leaves.

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Verdict, passed, require_distribution};
use selten_game::letters::{LetteredTree, whole};
use selten_math::local::{Conditions, Relation};
use selten_math::polynomial::Formula;
use selten_math::{Control, Error, Result};

/// The most payoffs that a player's plans after one move may have.
const MAX_PLANS: usize = 5_000;

/// The profile has a probability for each of the tree's moves.
pub fn check_behaviour(
    game: &LetteredTree,
    profile: Vec<Formula>,
    in_every_subgame: bool,
    mut conditions: Conditions,
    control: &Control,
) -> Verdict<Vec<Formula>> {
    let tree = &*game.tree;
    for node in (0..tree.node_count()).filter(|&own| !game.is_leaf(own)) {
        control.check()?;
        if !require_distribution(game.odds(&profile, node), &mut conditions) {
            return Ok(None);
        }
    }

    let mut values = game.values(&profile, control)?;
    let roots = if in_every_subgame {
        tree.subgame_roots()
    } else {
        vec![0]
    };
    let subgames = Subgames {
        game,
        profile: &profile,
        values: &values,
        roots: roots.iter().copied().collect(),
    };
    for (root, player) in roots.into_iter().cartesian_product(0..tree.players().len()) {
        let problem = subgames.decision_problem(root, player, control)?;
        for loss in subgames.losses(problem, control)? {
            if !conditions.require(&loss, Relation::Nonnegative) {
                return Ok(None);
            }
        }
    }
    passed(profile, values.swap_remove(0), conditions)
}

struct Subgames<'a> {
    game: &'a LetteredTree,
    profile: &'a [Formula],
    values: &'a [Vec<Formula>],
    roots: FxHashSet<usize>,
}

/// What one player faces in one subgame.
#[derive(Default)]
struct DecisionProblem {
    /// Each set that the others let them reach, after those above it, with their last move before it.
    sets: IndexMap<usize, Option<usize>>,
    /// By move: what it pays where it is their last, weighted by the chance that the others lead there.
    paid: FxHashMap<usize, Formula>,
}

impl Subgames<'_> {
    fn decision_problem(
        &self,
        root: usize,
        player: usize,
        control: &Control,
    ) -> Result<DecisionProblem> {
        let tree = &*self.game.tree;
        let mut problem = DecisionProblem::default();
        let mut pending = vec![(root, whole(1), None)];
        while let Some((node, reach, last)) = pending.pop() {
            control.check()?;
            if self.game.is_leaf(node) || (node != root && self.roots.contains(&node)) {
                if let Some(last) = last {
                    let paid = problem.paid.entry(last).or_insert(whole(0));
                    *paid = paid.checked_add(&reach.checked_mul(&self.values[node][player])?)?;
                }
            } else if let Some(own) = tree
                .infoset_at(node)
                .filter(|&set| tree.mover(set) == player)
            {
                problem.sets.insert(own, last);
                for (child, made) in tree.children(node).zip(tree.moves(own)) {
                    pending.push((child, reach.clone(), Some(made)));
                }
            } else {
                let branches = tree.children(node).zip(self.game.odds(self.profile, node));
                for (child, odds) in branches.filter(|own| !own.1.is_zero()) {
                    pending.push((child, reach.checked_mul(odds)?, last));
                }
            }
        }
        Ok(problem)
    }

    /// What each deviation loses.
    fn losses(&self, problem: DecisionProblem, control: &Control) -> Result<Vec<Formula>> {
        let tree = &*self.game.tree;
        let mut taken = FxHashSet::default();
        for (&set, last) in &problem.sets {
            if last.is_none_or(|own| taken.contains(&own)) {
                taken.extend(tree.moves(set).filter(|&own| !self.profile[own].is_zero()));
            }
        }

        // Going up, a move that is taken gets the payoff of the strategy after it, and any other that of each plan.
        let paid = problem.paid.into_iter();
        let mut after: FxHashMap<_, _> = paid.map(|(made, paid)| (made, vec![paid])).collect();
        let mut losses = Vec::new();
        for (&set, last) in problem.sets.iter().rev() {
            control.check()?;
            let by_move = tree
                .moves(set)
                .map(|own| after.remove(&own).unwrap_or(vec![whole(0)]));
            let by_move = Vec::from_iter(by_move);
            let mut plans = Vec::from_iter(by_move.iter().flatten().unique().cloned());
            if last.is_none_or(|own| taken.contains(&own)) {
                let mut followed = whole(0);
                for (odds, own) in self.profile[tree.moves(set)].iter().zip(&by_move) {
                    followed = followed.checked_add(&odds.checked_mul(&own[0])?)?;
                }
                losses.extend(plans.iter().map(|plan| &followed - plan));
                plans = vec![followed];
            }
            let Some(last) = last else { continue };
            let sums = after.entry(*last).or_insert(vec![whole(0)]);
            if sums.len() * plans.len() > MAX_PLANS {
                return Err(Error::Limit(format!(
                    "after one deviation a player has more than {MAX_PLANS} plans to compare, which is the limit"
                )));
            }
            let pairs = sums.iter().cartesian_product(&plans);
            *sums = pairs.map(|(sum, plan)| sum + plan).unique().collect();
        }
        Ok(losses)
    }
}
