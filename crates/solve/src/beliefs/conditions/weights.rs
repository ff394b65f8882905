//! The beliefs that a face allows, as weights on the nodes of each set that never all vanish.
//!
//! Inside the face a node's weight is a product of probabilities and trembles. Nodes that are sure to keep some weight
//! between them form a *bundle*. If a set has several bundles, their shares are new variables, and binomial equations
//! say which shares are limits of those products.

use super::circuits::{Circuits, Factor, Product};
use super::face::{Face, add_distribution};
use crate::beliefs::subsets::is_subset;
use crate::beliefs::support::{Inference, inferences};
use indexmap::IndexMap;
use itertools::Itertools;
use selten_game::tree::{Node, Tree};
use selten_math::polynomial::{Monomial, Multivariate};
use selten_math::systems::{Decider, System};
use selten_math::{Control, Error, Rational, Result};
use selten_verify::beliefs::Concept;

pub(super) struct Weights {
    /// By set, by node.
    pub by_set: Vec<Vec<Multivariate>>,
    /// Each is zero where a mover's own earlier beliefs cease to carry over, and another player's might in their place.
    unsteady: Vec<Multivariate>,
}

/// A node that may be believed in.
struct Way {
    place: usize,
    chance: Multivariate,
    /// Sorted.
    factors: Product,
}

impl Weights {
    /// Adds the variables of the beliefs to the system, with their conditions.
    pub fn new(
        face: &Face,
        concept: Concept,
        system: &mut System,
        circuits: &mut Circuits,
        control: &Control,
    ) -> Result<Weights> {
        let tree = face.tree;
        let inferences = inferences(tree, &face.centre(), concept, control)?;
        let mut by_set = vec![vec![Multivariate::one()]; tree.infoset_count()];

        // Sets whose bundles have the same products share their variables.
        let mut firsts: IndexMap<Vec<Product>, usize> = IndexMap::new();
        for inference in inferences.iter().flatten() {
            let bundles = bundles(face, ways(face, inference, concept)?);
            let first = (bundles.len() > 1).then(|| {
                let products = bundles.iter().map(|(product, _)| product.clone()).collect();
                *firsts.entry(products).or_insert_with(|| {
                    let first = system.variables;
                    system.variables += bundles.len();
                    add_distribution(system, first..system.variables);
                    first
                })
            });
            let weights = &mut by_set[inference.infoset];
            *weights = vec![Multivariate::ZERO; inference.weights.len()];
            for (number, (_, ways)) in bundles.into_iter().enumerate() {
                for way in ways {
                    let variables = moves_of(&way.factors)
                        .into_iter()
                        .chain(first.map(|first| first + number));
                    let monomial = Monomial::product(variables.map(|variable| (variable, 1)));
                    weights[way.place] =
                        Multivariate::new(vec![(monomial, Rational::ONE)]) * way.chance;
                }
            }
        }
        let shares = Vec::from_iter(firsts.into_keys());
        system.zero.extend_from_slice(circuits.equations(
            shares,
            tree.move_count() + face.symbols.count(),
            control,
        )?);

        let mut weights = Weights {
            by_set,
            unsteady: Vec::new(),
        };
        if concept == Concept::Perfect {
            for inference in inferences.iter().flatten() {
                weights.inherit(face, inference, system);
            }
        }
        Ok(weights)
    }

    /// Adds that a set's weights are in proportion to those that carry over to it, if any do.
    fn inherit(&mut self, face: &Face, inference: &Inference, system: &mut System) {
        let Some(link) = &inference.link else { return };
        let tree = face.tree;
        let infoset = inference.infoset;
        let mover = tree.mover(infoset);

        let mut onward = Vec::new();
        let mut carried = Vec::new();
        for node in tree.members(infoset) {
            let above = |&start: &usize| tree.subtree(start).contains(&node);
            let (place, start) = tree
                .members(link.from)
                .find_position(above)
                .unwrap_or_default();
            let reach = face
                .agents()
                .reach(node, start, Some(mover))
                .fix(&|own| face.fixed(own));
            carried.push(&self.by_set[link.from][place] * &reach);
            onward.push(reach);
        }
        let weights = &self.by_set[infoset];
        for [first, second] in (0..weights.len()).array_combinations() {
            system
                .zero
                .push(&weights[first] * &carried[second] - &weights[second] * &carried[first]);
        }
        if tree.mover(link.from) == mover && has_set_between(tree, link.from, infoset) {
            self.unsteady.push(onward.into_iter().sum());
        }
    }

    /// Where the set that beliefs are inherited from changes on the boundary, the equilibria need not be a closed set.
    pub fn require_steady_links(
        &self,
        face: &Face,
        system: &System,
        decider: &Decider,
    ) -> Result<()> {
        for onward in &self.unsteady {
            let mut cut_off = system.clone();
            cut_off.zero.push(onward.clone());
            if decider.is_solvable(&face.symbols.replaced(cut_off))? {
                return Err(Error::Limit(
                    "beliefs are inherited from different sets along a continuum".into(),
                ));
            }
        }
        Ok(())
    }
}

/// Whether every way from one set to another passes the same third.
fn has_set_between(tree: &Tree, from: usize, infoset: usize) -> bool {
    let passed = |node| {
        let sets = tree
            .ancestors(node)
            .filter_map(|(above, _)| tree.infoset_at(above));
        sets.take_while(move |&own| own != from)
    };
    let mut between = passed(tree.first_member(infoset));
    between.any(|set| {
        tree.members(infoset)
            .all(|node| passed(node).contains(&set))
    })
}

fn moves_of(factors: &[Factor]) -> Vec<usize> {
    let moves = factors.iter().filter_map(|factor| match *factor {
        Factor::Move(own) => Some(own),
        Factor::Tremble(_) | Factor::Free(..) => None,
    });
    moves.collect()
}

/// The way to a node from the last one that all ways into its set pass, without the mover's own moves.
fn way(face: &Face, infoset: usize, place: usize) -> Result<Way> {
    let tree = face.tree;
    let top = tree.last_common_node(infoset);
    let node = tree.members(infoset).nth(place).unwrap_or(top);
    let mut way = Way {
        place,
        chance: Multivariate::one(),
        factors: Vec::new(),
    };
    for (above, branch) in tree.ancestors(node).take_while(|&(above, _)| above >= top) {
        match tree.node(above) {
            Node::Chance(lottery) => {
                let fixed = || lottery.probabilities[branch].clone().into();
                way.chance *= &face
                    .symbols
                    .at(above, branch)
                    .map_or_else(fixed, Multivariate::variable);
            }
            Node::Decision {
                player,
                infoset: earlier,
            } if player != tree.mover(infoset) => {
                let own = tree.moves(earlier).start + branch;
                match face.fixed(own) {
                    None => way.factors.push(Factor::Move(own)),
                    Some(odds) => way
                        .factors
                        .extend(odds.is_zero().then_some(Factor::Tremble(own))),
                }
            }
            _ => {}
        }
    }
    if way.chance.is_zero() {
        return Err(Error::Limit(
            "a belief rests on outcomes that chance never draws".into(),
        ));
    }
    way.factors.sort();
    Ok(way)
}

fn ways(face: &Face, inference: &Inference, concept: Concept) -> Result<Vec<Way>> {
    let infoset = inference.infoset;
    let mut all = Vec::new();
    for (number, group) in inference.groups.iter().enumerate() {
        let ways = group.iter().map(|&place| way(face, infoset, place));
        let mut ways = ways.collect::<Result<Vec<_>>>()?;

        // Without consistency, each group has a tremble of its own, which stands for all that its nodes share.
        if concept != Concept::Sequential {
            cancel_common(ways.iter_mut().map(|way| &mut way.factors).collect());
            for way in &mut ways {
                way.factors.push(Factor::Free(infoset, number));
            }
        }
        all.extend(ways);
    }

    // A node behind all the trembles of another, and more, gets no weight.
    if concept == Concept::Sequential {
        let surprises = |way: &Way| inference.surprises[way.place].clone().unwrap_or_default();
        let every = Vec::from_iter(all.iter().map(surprises));
        all.retain(|way| {
            let own = surprises(way);
            every
                .iter()
                .all(|other| *other == own || !is_subset(other, &own))
        });
    }
    Ok(all)
}

fn cancel_common(mut products: Vec<&mut Product>) {
    let mut common = products[0].clone();
    common.retain(|factor| products.iter().all(|product| product.contains(factor)));
    for product in &mut products {
        product.retain(|factor| !common.contains(factor));
    }
}

/// Each bundle's own product, in order, and its ways with the factors that are left.
fn bundles(face: &Face, ways: Vec<Way>) -> Vec<(Product, Vec<Way>)> {
    let tree = face.tree;
    let set_of = |own: usize| tree.locate_move(own).0;
    let split = |inner: &[usize]| {
        let mut bundles: IndexMap<Product, Vec<Way>> = IndexMap::new();
        for way in &ways {
            let is_inner = |factor: &Factor| matches!(*factor, Factor::Move(own) if inner.contains(&set_of(own)));
            let (factors, product) = way.factors.iter().copied().partition(is_inner);
            bundles.entry(product).or_default().push(Way {
                place: way.place,
                chance: way.chance.clone(),
                factors,
            });
        }
        bundles
    };

    // The moves at a set are taken inside the bundles if each then still keeps some weight.
    let mut inner = Vec::new();
    let sets = ways
        .iter()
        .flat_map(|way| moves_of(&way.factors))
        .map(set_of);
    for infoset in sets.sorted().rev().dedup() {
        inner.push(infoset);
        let keeps_weight = |own: &Vec<Way>| {
            face.always_takes_one(own.iter().map(|way| moves_of(&way.factors)).collect())
        };
        if !split(&inner).values().all(keeps_weight) {
            inner.pop();
        }
    }
    let mut bundles = Vec::from_iter(split(&inner));
    cancel_common(bundles.iter_mut().map(|(product, _)| product).collect());
    bundles.sort_by(|a, b| a.0.cmp(&b.0));
    bundles
}
