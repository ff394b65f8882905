//! Sequential rationality throughout a span, in a tree in which nobody moves twice in a play.
//!
//! Where a set is reached, Bayes' rule gives the belief. Where it is not, some belief must make the mover's actions
//! best. The solver suggests beliefs in formulas, and at every value of the span one of them has to do.

use rustc_hash::{FxHashMap, FxHashSet};

use super::signs::{Signs, is_nonnegative_at, is_zero_at};
use super::{Candidate, CheckedRegime, Equilibrium, Regime, covered_range, failed};
use crate::Checked;
use selten_game::tree::{Node, ParametricTree};
use selten_math::algebraic::RootCache;
use selten_math::polynomial::Quotient;
use selten_math::{Control, Rational, Real, Result};

/// A belief that may justify what is done at a set, at some values of the parameter.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Belief {
    pub infoset: usize,
    /// By node of the set, in order.
    pub probabilities: Vec<Quotient>,
}

/// What a profile gives, whatever the span.
struct Analysis {
    payoffs: Vec<Quotient>,
    /// None of them may be negative.
    conditions: Vec<Quotient>,
    /// By set: the probability that it is reached, or 1 if it has one node and so needs no belief.
    reach: Vec<Quotient>,
}

/// A belief, with what follows from it.
struct Justification {
    probabilities: Vec<Quotient>,
    /// By action, by rival action: what the first pays more.
    leads: Vec<Vec<Quotient>>,
}

/// Checks that each profile, by the tree's moves, is a sequential equilibrium at every value of its regime.
///
/// The game must have no pole in the range, and no player may move after a set of several nodes.
pub fn check_tree(
    game: &ParametricTree,
    regimes: Vec<Regime<Vec<Candidate<Vec<Quotient>>>>>,
    beliefs: &[Belief],
    control: &Control,
) -> Result<Vec<CheckedRegime<Vec<Quotient>>>> {
    let (from, to) = covered_range(&regimes)?;
    let mut roots = RootCache::new(from, to, control);
    let unreached = UnreachedSets::new(game, beliefs);

    // One profile often lasts through many regimes.
    let mut analyses = FxHashMap::<Vec<Quotient>, Analysis>::default();
    let mut checked = Vec::new();
    for Regime { span, answer } in regimes {
        let mut signs = Signs::new(&span, &mut roots);
        let mut justified = FxHashSet::default();
        let mut equilibria = Vec::new();
        for Candidate { profile, component } in answer {
            control.check()?;
            let analysis = analyses
                .entry(profile.clone())
                .or_insert_with(|| Analysis::new(game, &profile));
            if !signs.are_nonnegative(&analysis.conditions)? {
                return Err(failed(&span));
            }
            for (infoset, reach) in analysis.reach.iter().enumerate() {
                let mix = &profile[game.tree.moves(infoset)];
                let is_new = justified.insert((infoset, mix.to_vec(), reach.clone()));
                if is_new && !unreached.is_justified(infoset, mix, reach, &mut signs)? {
                    return Err(failed(&span));
                }
            }
            equilibria.push(Equilibrium {
                profile,
                payoffs: analysis.payoffs.clone(),
                component,
            });
        }
        checked.push(Checked::new(Regime {
            span,
            answer: equilibria,
        }));
    }
    Ok(checked)
}

impl Analysis {
    fn new(game: &ParametricTree, profile: &[Quotient]) -> Analysis {
        let tree = &*game.tree;
        let one = Quotient::from(Rational::ONE);
        let mut values = continuation_values(game, profile);
        let mut conditions = Vec::new();
        let mut reach = Vec::new();
        for infoset in 0..tree.infoset_count() {
            // The probabilities must be a distribution.
            let mix = &profile[tree.moves(infoset)];
            let excess = sum(mix) - &one;
            conditions.extend([-&excess, excess]);
            conditions.extend_from_slice(mix);

            // No action may pay more than the mix. A set of one node is judged as if it were reached.
            let weights = match tree.members(infoset).len() {
                1 => vec![one.clone()],
                _ => Vec::from_iter(
                    tree.members(infoset)
                        .map(|node| chance(game, profile, node)),
                ),
            };
            let worths = action_values(game, &values, infoset, &weights);
            let expected = dot(mix, &worths);
            conditions.extend(worths.iter().map(|worth| &expected - worth));
            reach.push(sum(&weights));
        }
        conditions.retain(|condition| !condition.is_zero());
        Analysis {
            payoffs: values.swap_remove(0),
            conditions,
            reach,
        }
    }
}

/// The beliefs on offer at sets that are not reached.
struct UnreachedSets {
    /// By set.
    justifications: Vec<Vec<Justification>>,
    /// By set, by its node: the probability that chance allows the node.
    priors: Vec<Vec<Quotient>>,
}

impl UnreachedSets {
    fn new(game: &ParametricTree, beliefs: &[Belief]) -> UnreachedSets {
        let tree = &*game.tree;
        let mut justifications = Vec::new();
        let mut priors = Vec::new();
        for infoset in 0..tree.infoset_count() {
            let nodes = tree.members(infoset);
            priors.push(nodes.map(|node| game.chance_between(0, node)).collect());
            justifications.push(Vec::new());
        }

        // Only chance moves after these sets, so their actions' values do not depend on the profile.
        let idle = vec![Quotient::from(Rational::ZERO); tree.move_count()];
        let values = continuation_values(game, &idle);
        for belief in beliefs {
            let probabilities = belief.probabilities.clone();
            if probabilities.len() != tree.members(belief.infoset).len()
                || sum(&probabilities) != Rational::ONE.into()
            {
                continue;
            }
            let worths = action_values(game, &values, belief.infoset, &probabilities);
            let mut leads = Vec::new();
            for worth in &worths {
                leads.push(worths.iter().map(|rival| worth - rival).collect());
            }
            justifications[belief.infoset].push(Justification {
                probabilities,
                leads,
            });
        }
        UnreachedSets {
            justifications,
            priors,
        }
    }

    /// Whether some belief makes the mix best, at each value of the span at which the set is not reached.
    fn is_justified(
        &self,
        infoset: usize,
        mix: &[Quotient],
        reach: &Quotient,
        signs: &mut Signs,
    ) -> Result<bool> {
        let offered = &self.justifications[infoset];
        let priors = &self.priors[infoset];
        let values = if reach.is_zero() {
            let formulas = offered.iter().flat_map(Justification::formulas);
            signs.samples(formulas.chain(priors).chain(mix))?
        } else {
            signs.roots(reach.numerator())?
        };
        for value in &values {
            if !offered.iter().any(|own| own.holds_at(value, mix, priors)) {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

impl Justification {
    fn formulas(&self) -> impl Iterator<Item = &Quotient> {
        self.probabilities.iter().chain(self.leads.iter().flatten())
    }

    fn holds_at(&self, value: &Real, mix: &[Quotient], priors: &[Quotient]) -> bool {
        for (probability, leads) in mix.iter().zip(&self.leads) {
            let is_played = !is_zero_at(probability, value);
            if is_played && !leads.iter().all(|lead| is_nonnegative_at(lead, value)) {
                return false;
            }
        }

        // Chance makes no mistakes, so a node that it rules out is not believed in, unless it rules out all.
        let is_possible = !priors.iter().all(|prior| is_zero_at(prior, value));
        let mut nodes = self.probabilities.iter().zip(priors);
        nodes.all(|(probability, prior)| {
            if is_possible && is_zero_at(prior, value) {
                is_zero_at(probability, value)
            } else {
                is_nonnegative_at(probability, value)
            }
        })
    }
}

/// Of each branch of a node that is not a leaf.
fn probabilities<'a>(
    game: &'a ParametricTree,
    profile: &'a [Quotient],
    node: usize,
) -> &'a [Quotient] {
    match game.tree.infoset_at(node) {
        Some(infoset) => &profile[game.tree.moves(infoset)],
        None => &game.numbers[node],
    }
}

/// The probability that a node is reached.
fn chance(game: &ParametricTree, profile: &[Quotient], node: usize) -> Quotient {
    let mut product = Quotient::from(Rational::ONE);
    for (above, branch) in game.tree.ancestors(node) {
        product *= &probabilities(game, profile, above)[branch];
    }
    product
}

/// By node, by player: the expected payoff from there on.
pub(super) fn continuation_values(
    game: &ParametricTree,
    profile: &[Quotient],
) -> Vec<Vec<Quotient>> {
    let tree = &*game.tree;
    let mut values = vec![Vec::<Quotient>::new(); tree.node_count()];
    for node in (0..tree.node_count()).rev() {
        if let Node::Leaf(_) = tree.node(node) {
            values[node].clone_from(&game.numbers[node]);
            continue;
        }
        for player in 0..tree.players().len() {
            let onward = tree.children(node).map(|child| &values[child][player]);
            let value = dot(probabilities(game, profile, node), onward);
            values[node].push(value);
        }
    }
    values
}

/// What each action of a set pays its mover, with these weights on the nodes.
fn action_values(
    game: &ParametricTree,
    values: &[Vec<Quotient>],
    infoset: usize,
    weights: &[Quotient],
) -> Vec<Quotient> {
    let tree = &*game.tree;
    let mut worths = vec![Quotient::from(Rational::ZERO); tree.actions(infoset).len()];
    for (node, weight) in tree.members(infoset).zip(weights) {
        if weight.is_zero() {
            continue;
        }
        for (worth, child) in worths.iter_mut().zip(tree.children(node)) {
            *worth += &(weight * &values[child][tree.mover(infoset)]);
        }
    }
    worths
}

pub(super) fn sum(terms: &[Quotient]) -> Quotient {
    let mut total = Quotient::from(Rational::ZERO);
    for term in terms.iter().filter(|term| !term.is_zero()) {
        total += term;
    }
    total
}

fn dot<'a>(weights: &[Quotient], values: impl IntoIterator<Item = &'a Quotient>) -> Quotient {
    let mut total = Quotient::from(Rational::ZERO);
    for (weight, value) in weights.iter().zip(values) {
        if !weight.is_zero() {
            total += &(weight * value);
        }
    }
    total
}
