//! What a player gains by disobeying a mediator who gives advice at each information set.

use crate::equilibrium::refuted;
use crate::table::are_probabilities;
use crate::{Checked, Gain, Tolerance};
use selten_game::tree::{Node, Plan, Tree};
use selten_math::linear::Scaled;
use selten_math::{Control, Rational, Result};
use std::collections::BTreeMap;

/// One piece of advice that is sometimes given. Its payoffs are weighted by its probability.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Advice {
    pub player: usize,
    pub infoset: usize,
    pub action: usize,
    /// That the set is reached and this is advised there.
    pub probability: Rational,
    pub obeying: Rational,
    /// By action: what taking it pays, if the player does best from then on without further advice.
    pub alternatives: Vec<Rational>,
}

impl Advice {
    fn new(tree: &Tree, infoset: usize, action: usize) -> Advice {
        Advice {
            player: tree.mover(infoset),
            infoset,
            action,
            probability: Rational::ZERO,
            obeying: Rational::ZERO,
            alternatives: vec![Rational::ZERO; tree.actions(infoset).len()],
        }
    }

    /// The first action that pays most.
    pub fn best(&self) -> usize {
        (0..self.alternatives.len())
            .rev()
            .max_by_key(|&action| &self.alternatives[action])
            .unwrap_or(0)
    }
}

impl Gain for Advice {
    fn player(&self) -> usize {
        self.player
    }

    fn gain(&self) -> Rational {
        &self.alternatives[self.best()] - &self.obeying
    }
}

/// A mediator's advice that nobody gains by disobeying.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mediated {
    /// The leaves of positive probability, in order.
    pub outcome: Vec<(usize, Rational)>,
    pub payoffs: Vec<Rational>,
    pub advice: Vec<Advice>,
}

fn obeyed(
    tree: &Tree,
    outcome: Vec<(usize, Rational)>,
    advice: Vec<Advice>,
) -> Result<Checked<Mediated>> {
    if !are_probabilities(outcome.iter().map(|(_, odds)| odds))
        || !advice.iter().all(|own| Tolerance::EXACT.allows(own))
    {
        return Err(refuted());
    }
    Ok(Checked::new(Mediated {
        payoffs: tree.payoffs_of(outcome.clone()),
        outcome,
        advice,
    }))
}

/// For a Bayes correlated equilibrium (Bergemann and Morris, 2016). Chance moves first, and then the players at once.
pub fn check_bayes(
    tree: &Tree,
    outcome: Vec<(usize, Rational)>,
    control: &Control,
) -> Result<Checked<Mediated>> {
    if misdrawn(tree, &outcome)
        .iter()
        .any(|(_, [given, prior])| given != prior)
    {
        return Err(refuted());
    }
    let advice = bayes_advice(tree, &outcome, control)?;
    obeyed(tree, outcome, advice)
}

/// Each node that chance leads to, with its probability under the outcome and under the prior.
pub fn misdrawn(tree: &Tree, outcome: &[(usize, Rational)]) -> Vec<(usize, [Rational; 2])> {
    let mut given = vec![Rational::ZERO; tree.node_count()];
    for (leaf, odds) in outcome {
        given[*leaf] += odds;
        for (above, _) in tree.ancestors(*leaf) {
            given[above] += odds;
        }
    }

    let mut draws = Vec::new();
    let mut pending = vec![(0, Rational::ONE)];
    while let Some((node, prior)) = pending.pop() {
        match tree.node(node) {
            Node::Chance(lottery) => pending.extend(
                tree.children(node)
                    .zip(lottery.probabilities.iter().map(|odds| odds * &prior)),
            ),
            _ => draws.push((node, [given[node].clone(), prior])),
        }
    }
    draws.reverse();
    draws
}

/// The advice that a distribution over leaves gives, by set and action.
pub fn bayes_advice(
    tree: &Tree,
    outcome: &[(usize, Rational)],
    control: &Control,
) -> Result<Vec<Advice>> {
    // Long fractions are added up over one denominator.
    let weights = Scaled::new(outcome.iter().map(|(_, odds)| odds));
    let mut all = BTreeMap::new();
    for ((leaf, _), weight) in outcome.iter().zip(weights.numerators) {
        control.check()?;
        let odds = &Rational::from(weight);

        // The others' later actions stay as they are, since they do not see a deviation.
        let mut later = Vec::new();
        for (node, action) in tree.ancestors(*leaf) {
            let Node::Decision { player, infoset } = tree.node(node) else {
                break;
            };
            let advice = all
                .entry((infoset, action))
                .or_insert_with(|| Advice::new(tree, infoset, action));
            advice.probability += odds;
            advice.obeying += odds * &tree.payoffs_at(*leaf)[player];
            for (total, child) in advice.alternatives.iter_mut().zip(tree.children(node)) {
                let reached = later
                    .iter()
                    .rev()
                    .try_fold(child, |node, &action| tree.children(node).nth(action));
                *total += odds
                    * reached
                        .and_then(|leaf| tree.payoffs_at(leaf).get(player))
                        .ok_or_else(refuted)?;
            }
            later.push(action);
        }
    }
    let denominator = Rational::from(weights.denominator);
    for advice in all.values_mut() {
        let totals = [&mut advice.probability, &mut advice.obeying];
        for total in totals.into_iter().chain(&mut advice.alternatives) {
            *total /= &denominator;
        }
    }
    Ok(all.into_values().collect())
}

/// A plan for each player, with the probability that the mediator draws them.
pub type Drawn<'a> = (Vec<&'a Plan>, Rational);

/// For an extensive-form correlated equilibrium (von Stengel and Forges, 2008). The tree has perfect recall.
pub fn check_extensive(
    tree: &Tree,
    distribution: &[Drawn],
    control: &Control,
) -> Result<Checked<Mediated>> {
    if !are_probabilities(distribution.iter().map(|(_, odds)| odds)) {
        return Err(refuted());
    }
    let mut outcome = BTreeMap::<usize, Rational>::new();
    for (plans, share) in distribution {
        for (leaf, odds) in tree.outcome(&behaviour(tree, plans)) {
            *outcome.entry(leaf).or_default() += odds * share;
        }
    }
    obeyed(
        tree,
        outcome.into_iter().collect(),
        extensive_advice(tree, distribution, control)?,
    )
}

fn behaviour(tree: &Tree, plans: &[&Plan]) -> Vec<Rational> {
    let mut profile = tree.pure_behaviour(|_| 0);
    for (player, plan) in plans.iter().enumerate() {
        tree.follow(player, plan, &mut profile);
    }
    profile
}

/// The advice that a distribution over plans gives, by set and action.
pub fn extensive_advice(
    tree: &Tree,
    distribution: &[Drawn],
    control: &Control,
) -> Result<Vec<Advice>> {
    // With each piece of advice: what the plays pay that end after each of its player's moves, if they were made.
    let mut all = BTreeMap::new();
    for (plans, share) in distribution {
        let profile = behaviour(tree, plans);
        for (node, odds) in tree.reached(&profile, 0) {
            control.check()?;
            let Node::Decision { player, infoset } = tree.node(node) else {
                continue;
            };
            let action = profile[tree.moves(infoset)]
                .iter()
                .position(Rational::is_one)
                .unwrap_or(0);
            let (advice, earned) = all
                .entry((infoset, action))
                .or_insert_with(|| (Advice::new(tree, infoset, action), BTreeMap::new()));
            let weight = odds * share;
            advice.obeying += &weight * &tree.expected_payoffs(&profile, node)[player];
            advice.probability += &weight;
            add_earnings(tree, &profile, node, weight, earned);
        }
    }

    let parents = tree.parent_moves();
    let mut found = Vec::new();
    for (mut advice, mut earned) in all.into_values() {
        // Later sets come first, and each adds its best action's worth to the move that leads to it.
        let later = BTreeMap::from_iter(earned.keys().map(|&own| tree.locate_move(own)));
        for &infoset in later
            .keys()
            .rev()
            .filter(|&&infoset| infoset != advice.infoset)
        {
            let best = tree
                .moves(infoset)
                .filter_map(|own| earned.get(&own))
                .max()
                .cloned();
            *earned
                .entry(parents[infoset].ok_or_else(refuted)?)
                .or_default() += best.unwrap_or_default();
        }
        advice.alternatives = tree
            .moves(advice.infoset)
            .map(|own| earned.remove(&own).unwrap_or_default())
            .collect();
        found.push(advice);
    }
    Ok(found)
}

/// Lets the mover at `root` try every action from there on, while the others keep to the profile.
fn add_earnings(
    tree: &Tree,
    profile: &[Rational],
    root: usize,
    weight: Rational,
    earned: &mut BTreeMap<usize, Rational>,
) {
    let Node::Decision { player: mover, .. } = tree.node(root) else {
        return;
    };
    let mut pending = vec![(root, 0, weight)];
    while let Some((node, last, weight)) = pending.pop() {
        match tree.node(node) {
            Node::Leaf(payoffs) => *earned.entry(last).or_default() += weight * &payoffs[mover],
            Node::Decision { player, infoset } if player == mover => {
                for (child, own) in tree.children(node).zip(tree.moves(infoset)) {
                    earned.entry(own).or_default();
                    pending.push((child, own, weight.clone()));
                }
            }
            _ => pending.extend(
                tree.branches_taken(profile, node, &[])
                    .map(|(child, odds)| (child, last, odds * &weight)),
            ),
        }
    }
}
