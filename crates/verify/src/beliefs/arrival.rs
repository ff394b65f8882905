//! How play can arrive at an information set, and what Bayes' rule then says of the belief there.
//!
//! Off the path, the rule is applied wherever the strategies allow it:
//! - from every node. Nodes that follow the same last surprise keep the odds that the strategies give them, and a node
//!   that needs a further surprise on top of another's gets no weight. This makes a weak equilibrium in every subgame.
//! - from the last beliefs on the way: those at the mover's own previous set, or, if the strategies do not lead here
//!   from there, those at the latest set that every play passes and from which they do.
//!
//! A mover's own moves are no surprise, since they are the same at every node of the set. Chance makes no mistakes:
//! a node behind an outcome of probability 0 is believed in only when there is no other.

use std::collections::BTreeMap;

use super::{Belief, Concept, Flaw, normalised};
use selten_game::tree::Tree;
use selten_math::Rational;

/// A branch that has probability 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Slip {
    Move(usize),
    /// The node that the outcome leads to.
    Chance(usize),
}

/// An earlier set whose belief carries over.
#[derive(Clone, Debug)]
pub struct Link {
    pub from: usize,
    /// For each node: the place of the node above it in that set, and the probability of coming from there.
    pub steps: Vec<(usize, Rational)>,
}

impl Link {
    pub fn carry(&self, weights: &[Rational]) -> Vec<Rational> {
        self.steps
            .iter()
            .map(|(place, odds)| &weights[*place] * odds)
            .collect()
    }
}

/// The ways into a set of several nodes, from the last node that they have in common.
#[derive(Clone, Debug)]
pub struct Arrival {
    pub infoset: usize,
    pub on_path: bool,
    /// For each node: the product of the probabilities on the way that are not 0.
    pub weights: Vec<Rational>,
    /// For each node that can be believed in: the branches of probability 0 on the way, sorted.
    pub slips: Vec<Option<Vec<Slip>>>,
    /// The places of nodes that keep the ratios of their weights. A node in no group gets probability 0.
    pub groups: Vec<Vec<usize>>,
    pub link: Option<Link>,
}

/// The last node that every play into a set passes.
pub fn last_common_node(tree: &Tree, infoset: usize) -> usize {
    let first = tree.first_member(infoset);
    let last = tree.members(infoset).last().unwrap_or(first);
    [last]
        .into_iter()
        .chain(tree.ancestors(last).map(|(above, _)| above))
        .find(|&node| node <= first)
        .unwrap_or(0)
}

/// One way into a set, read backwards.
struct Way {
    weight: Rational,
    slips: Vec<Slip>,
    /// The node after the last slip.
    entry: usize,
    /// The sets that it passes, the latest first: each with its node, and the probability of going on from there.
    passed: Vec<(usize, usize, Rational)>,
}

impl Way {
    fn new(tree: &Tree, profile: &[Rational], mover: usize, top: usize, node: usize) -> Way {
        let mut way = Way {
            weight: Rational::ONE,
            slips: Vec::new(),
            entry: top,
            passed: Vec::new(),
        };
        let mut below = node;
        for (above, action) in tree.ancestors(node).take_while(|&(above, _)| above >= top) {
            let infoset = tree.infoset_at(above);
            let odds = &tree.odds(profile, above)[action];
            if infoset.is_none_or(|infoset| tree.mover(infoset) != mover) {
                if odds.is_zero() {
                    way.entry = way.entry.max(below);
                    way.slips.push(infoset.map_or(Slip::Chance(below), |set| {
                        Slip::Move(tree.moves(set).start + action)
                    }));
                } else {
                    way.weight *= odds;
                }
            }
            if let Some(infoset) = infoset.filter(|_| above > top) {
                let onward = if way.slips.is_empty() {
                    way.weight.clone()
                } else {
                    Rational::ZERO
                };
                way.passed.push((infoset, above, onward));
            }
            below = above;
        }
        way.slips.sort_unstable();
        way
    }

    fn flukes(&self) -> usize {
        self.slips
            .iter()
            .filter(|slip| matches!(slip, Slip::Chance(_)))
            .count()
    }
}

impl Arrival {
    /// Nothing for a set of one node.
    pub(super) fn new(
        tree: &Tree,
        profile: &[Rational],
        infoset: usize,
        on_path: bool,
        concept: Concept,
    ) -> Option<Arrival> {
        let mover = tree.mover(infoset);
        let top = Some(last_common_node(tree, infoset))
            .filter(|&top| top < tree.first_member(infoset))?;
        let ways: Vec<Way> = tree
            .members(infoset)
            .map(|node| Way::new(tree, profile, mover, top, node))
            .collect();
        let fewest = ways.iter().map(Way::flukes).min()?;
        let believable = (0..ways.len()).filter(|&place| ways[place].flukes() == fewest);
        let (groups, link) = if concept == Concept::Weak && !on_path {
            (believable.map(|place| vec![place]).collect(), None)
        } else {
            let mut by_entry: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
            believable.for_each(|place| by_entry.entry(ways[place].entry).or_default().push(place));
            let mut covered = 0;
            by_entry.retain(|&entry, _| {
                let outermost = entry >= covered;
                covered = covered.max(tree.subtree(entry).end);
                outermost
            });
            (
                by_entry.into_values().collect(),
                if on_path {
                    None
                } else {
                    link(tree, mover, &ways)
                },
            )
        };
        let (weights, slips) = ways
            .into_iter()
            .map(|w| (w.weight.clone(), (w.flukes() == fewest).then_some(w.slips)))
            .unzip();
        Some(Arrival {
            infoset,
            on_path,
            weights,
            slips,
            groups,
            link,
        })
    }

    /// The weights of some nodes, and 0 for the others.
    pub fn weights_of(&self, places: &[usize]) -> Vec<Rational> {
        let mut weights = vec![Rational::ZERO; self.weights.len()];
        places
            .iter()
            .for_each(|&place| weights[place] = self.weights[place].clone());
        weights
    }

    /// The belief, if the strategies leave only one.
    pub fn forced(&self) -> Option<Belief> {
        if let [group] = &self.groups[..] {
            normalised(&self.weights_of(group))
        } else {
            None
        }
    }

    /// How a belief breaks Bayes' rule, given the one that the link carries over.
    pub fn flaw(&self, belief: &Belief, inherited: Option<Belief>) -> Option<Flaw> {
        let in_ratio = |group: &Vec<usize>| {
            group.iter().all(|&place| {
                &belief[place] * &self.weights[group[0]] == &belief[group[0]] * &self.weights[place]
            })
        };
        let in_groups: Rational = self
            .groups
            .iter()
            .flatten()
            .map(|&place| &belief[place])
            .sum();
        if in_groups.is_one() && self.groups.iter().all(in_ratio) {
            return inherited
                .filter(|inherited| inherited != belief)
                .map(|right| Flaw::BayesOffPath(Some(right)));
        }
        Some(match self.forced() {
            Some(forced) if self.on_path => Flaw::BayesOnPath(forced),
            forced => Flaw::BayesOffPath(forced),
        })
    }
}

fn link(tree: &Tree, mover: usize, ways: &[Way]) -> Option<Link> {
    let passed = ways[0].passed.iter().map(|&(infoset, ..)| infoset);
    let own = passed.clone().find(|&infoset| tree.mover(infoset) == mover);
    own.into_iter().chain(passed).find_map(|from| {
        let nodes: Vec<usize> = tree.members(from).collect();
        let step = |way: &Way| {
            let (_, node, onward) = way.passed.iter().find(|&&(infoset, ..)| infoset == from)?;
            Some((nodes.binary_search(node).ok()?, onward.clone()))
        };
        let steps: Vec<(usize, Rational)> = ways.iter().map(step).collect::<Option<_>>()?;
        steps
            .iter()
            .any(|(_, onward)| !onward.is_zero())
            .then_some(Link { from, steps })
    })
}
