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

use super::{Belief, Concept, Flaw};
use selten_game::tree::Tree;
use selten_math::Rational;
use selten_math::linear::normalised;

/// A branch that has probability 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Surprise {
    Move(usize),
    /// The node that the outcome leads to.
    Chance(usize),
}

/// An earlier set whose belief carries over.
#[derive(Clone, Debug)]
struct Link {
    from: usize,
    /// For each node: the place of the node above it in that set, and the probability of coming from there.
    steps: Vec<(usize, Rational)>,
}

/// The paths into a set of several nodes, from the last node that they have in common.
#[derive(Clone, Debug)]
pub struct Arrival {
    pub infoset: usize,
    pub on_path: bool,
    /// For each node: the product of the probabilities on the way that are not 0.
    pub(super) weights: Vec<Rational>,
    /// For each node that can be believed in: the surprises on the way, sorted.
    pub(super) surprises: Vec<Option<Vec<Surprise>>>,
    /// The places of nodes that keep the ratios of their weights. A node in no group gets probability 0.
    groups: Vec<Vec<usize>>,
    link: Option<Link>,
}

/// One path into a set, read backwards.
struct Path {
    weight: Rational,
    surprises: Vec<Surprise>,
    /// The node after the last surprise.
    entry: usize,
    /// The latest first.
    passed: Vec<Passage>,
}

/// Where a path passes an earlier set.
struct Passage {
    infoset: usize,
    node: usize,
    /// The probability of going on from there to the end of the path.
    onward: Rational,
}

impl Path {
    fn new(tree: &Tree, profile: &[Rational], mover: usize, top: usize, node: usize) -> Path {
        let mut path = Path {
            weight: Rational::ONE,
            surprises: Vec::new(),
            entry: top,
            passed: Vec::new(),
        };
        let mut below = node;
        for (above, action) in tree.ancestors(node).take_while(|&(above, _)| above >= top) {
            // Each branch that is not the mover's own is a factor of the weight, or a surprise.
            let infoset = tree.infoset_at(above);
            let odds = &tree.odds(profile, above)[action];
            if infoset.is_none_or(|infoset| tree.mover(infoset) != mover) {
                if odds.is_zero() {
                    path.entry = path.entry.max(below);
                    path.surprises.push(match infoset {
                        Some(infoset) => Surprise::Move(tree.moves(infoset).start + action),
                        None => Surprise::Chance(below),
                    });
                } else if !odds.is_one() {
                    path.weight *= odds;
                }
            }

            // A belief there carries over only along a stretch without surprises.
            if let Some(infoset) = infoset.filter(|_| above > top) {
                let onward = if path.surprises.is_empty() {
                    path.weight.clone()
                } else {
                    Rational::ZERO
                };
                path.passed.push(Passage {
                    infoset,
                    node: above,
                    onward,
                });
            }
            below = above;
        }
        path.surprises.sort_unstable();
        path
    }

    fn chance_surprises(&self) -> usize {
        self.surprises
            .iter()
            .filter(|surprise| matches!(surprise, Surprise::Chance(_)))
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
        let top = tree.last_common_node(infoset);
        if top == tree.first_member(infoset) {
            return None;
        }
        let paths: Vec<Path> = tree
            .members(infoset)
            .map(|node| Path::new(tree, profile, mover, top, node))
            .collect();

        // Chance makes no mistakes.
        let fewest = paths.iter().map(Path::chance_surprises).min()?;
        let believable =
            (0..paths.len()).filter(|&place| paths[place].chance_surprises() == fewest);

        // Off the path, a weak belief is free.
        let groups = if concept == Concept::Weak && !on_path {
            believable.map(|place| vec![place]).collect()
        } else {
            group_by_last_surprise(tree, &paths, believable)
        };
        let link = if concept == Concept::Weak || on_path {
            None
        } else {
            Link::find(tree, mover, &paths)
        };

        let mut weights = Vec::with_capacity(paths.len());
        let mut surprises = Vec::with_capacity(paths.len());
        for path in paths {
            let is_believable = path.chance_surprises() == fewest;
            weights.push(path.weight);
            surprises.push(is_believable.then_some(path.surprises));
        }
        Some(Arrival {
            infoset,
            on_path,
            weights,
            surprises,
            groups,
            link,
        })
    }

    /// The belief, if the strategies leave only one.
    pub fn forced(&self) -> Option<Belief> {
        let [group] = &self.groups[..] else {
            return None;
        };
        let mut weights = vec![Rational::ZERO; self.weights.len()];
        for &place in group {
            weights[place] = self.weights[place].clone();
        }
        normalised(&weights)
    }

    /// Whether the belief at an earlier set may carry over.
    pub fn can_inherit(&self) -> bool {
        self.link.is_some()
    }

    /// The belief that carries over, if the earlier one is known and play can lead here from it.
    pub(super) fn inherited<'a>(
        &self,
        belief_at: impl FnOnce(usize) -> Option<&'a Belief>,
    ) -> Option<Belief> {
        let link = self.link.as_ref()?;
        let earlier = belief_at(link.from)?;
        let carried = link
            .steps
            .iter()
            .map(|(place, odds)| &earlier[*place] * odds);
        normalised(&carried.collect::<Vec<_>>())
    }

    /// How a belief breaks Bayes' rule, given the one that carries over.
    pub(super) fn flaw(&self, belief: &Belief, inherited: Option<Belief>) -> Option<Flaw> {
        if self.keeps_ratios(belief) {
            let right = inherited.filter(|inherited| inherited != belief)?;
            return Some(Flaw::BayesOffPath(Some(right)));
        }
        Some(match self.forced() {
            Some(forced) if self.on_path => Flaw::BayesOnPath(forced),
            forced => Flaw::BayesOffPath(forced),
        })
    }

    /// Whether a belief rests on the groups, and is proportional to the weights within each.
    fn keeps_ratios(&self, belief: &[Rational]) -> bool {
        let mut total = Rational::ZERO;
        for group in &self.groups {
            let first = group[0];
            for &place in group {
                if &belief[place] * &self.weights[first] != &belief[first] * &self.weights[place] {
                    return false;
                }
                total += &belief[place];
            }
        }
        total.is_one()
    }
}

fn group_by_last_surprise(
    tree: &Tree,
    paths: &[Path],
    places: impl Iterator<Item = usize>,
) -> Vec<Vec<usize>> {
    let mut by_entry: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    for place in places {
        by_entry.entry(paths[place].entry).or_default().push(place);
    }

    // A surprise below another group's entry comes on top of that group's, so its nodes get no weight.
    let mut groups = Vec::new();
    let mut covered = 0;
    for (entry, group) in by_entry {
        if entry >= covered {
            groups.push(group);
            covered = tree.subtree(entry).end;
        }
    }
    groups
}

impl Link {
    /// From the mover's own previous set if that will do, and otherwise from the latest set that will.
    fn find(tree: &Tree, mover: usize, paths: &[Path]) -> Option<Link> {
        let passed = paths[0].passed.iter().map(|passage| passage.infoset);
        let own = passed.clone().find(|&infoset| tree.mover(infoset) == mover);
        own.into_iter()
            .chain(passed)
            .find_map(|from| Link::through(tree, from, paths))
    }

    /// Nothing unless every path passes the set, and some path goes on from it without a surprise.
    fn through(tree: &Tree, from: usize, paths: &[Path]) -> Option<Link> {
        let nodes: Vec<usize> = tree.members(from).collect();
        let mut steps = Vec::new();
        for path in paths {
            let passage = path.passed.iter().find(|passage| passage.infoset == from)?;
            let place = nodes.binary_search(&passage.node).ok()?;
            steps.push((place, passage.onward.clone()));
        }
        let leads_here = steps.iter().any(|(_, onward)| !onward.is_zero());
        leads_here.then_some(Link { from, steps })
    }
}
