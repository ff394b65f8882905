//! One player's information sets and payoffs, laid out for vector instructions.
//!
//! Sets at the same depth with the same number of actions are independent, so they are taken four at a time, as a
//! *bundle*. A quantity by sequence is then a [`Quad`] for each action of each bundle, and every pass over the tree
//! is a pass over flat arrays.

use std::array::from_fn;
use std::ops::Range;

use indexmap::IndexSet;
use rayon::prelude::*;
use rustc_hash::FxBuildHasher;

use super::scale::Scale;
use selten_game::tree::{Node, SequenceForm, Tree};
use selten_math::vector::{self, larger};
use selten_math::{Control, Rational, Result};

const LANES: usize = 4;
pub(super) type Quad = [f64; LANES];
/// Slot 0 is the empty sequence. This one is the parent of the lanes that hold no set, and is never reached.
const NOWHERE: u32 = 1;
/// A product with this many terms is split between threads.
const TERMS_FOR_THREADS: usize = 1 << 17;
/// Positive regret that is smaller than this has no reciprocal worth taking.
const LEAST_REGRET: f64 = 1e-250;

struct Bundle {
    quads: Range<u32>,
    parents: [u32; LANES],
}

impl Bundle {
    #[inline(always)]
    fn quads(&self) -> Range<usize> {
        self.quads.start as usize..self.quads.end as usize
    }

    #[inline(always)]
    fn hand_up(&self, worth: Quad, values: &mut [Quad]) {
        for (parent, worth) in self.parents.into_iter().zip(worth) {
            values.as_flattened_mut()[parent as usize] += worth;
        }
    }
}

#[derive(Clone, Default)]
struct Term {
    payoffs: Quad,
    columns: [u32; LANES],
}

pub(super) struct Treeplex {
    /// Parents first.
    bundles: Vec<Bundle>,
    /// For each of the player's moves, in the order in which they are shown: its number in the tree, and its slot.
    pub moves: Vec<(usize, usize)>,
    /// By quad: where its terms end.
    ends: Vec<u32>,
    terms: Vec<Term>,
    /// With more than one other player, a column stands for a slot of each of them.
    tuples: Vec<u32>,
    pub scale: Scale,
    /// The payoffs are kept on [0, 1] less this, so that zero stays zero and needs no term.
    pub offset: f64,
    /// The most, over pure plans, of the sum over the sets they reach of √actions times chance's weight of the set.
    pub breadth: f64,
}

#[inline(always)]
fn zip(a: Quad, b: Quad, join: impl Fn(f64, f64) -> f64) -> Quad {
    [
        join(a[0], b[0]),
        join(a[1], b[1]),
        join(a[2], b[2]),
        join(a[3], b[3]),
    ]
}

#[inline(always)]
fn add_product(sum: Quad, a: Quad, b: Quad) -> Quad {
    zip(sum, zip(a, b, |a, b| a * b), |a, b| a + b)
}

#[inline(always)]
fn gather(values: &[f64], slots: [u32; LANES]) -> Quad {
    [
        values[slots[0] as usize],
        values[slots[1] as usize],
        values[slots[2] as usize],
        values[slots[3] as usize],
    ]
}

/// The plays of a tree in floats.
struct Plays {
    /// By leaf: its node and chance's probability of it.
    leaves: Vec<(usize, f64)>,
    /// By leaf, by player.
    sequences: Vec<u32>,
    /// By set: the sum of chance's probabilities of its nodes.
    weights: Vec<f64>,
}

impl Plays {
    fn new(tree: &Tree, form: &SequenceForm, control: &Control) -> Result<Plays> {
        let players = tree.players().len();
        let mut plays = Plays {
            leaves: Vec::new(),
            sequences: Vec::new(),
            weights: vec![0.0; tree.infoset_count()],
        };
        let (mut path, mut sequences): (Vec<(usize, f64)>, _) = (Vec::new(), vec![0; players]);
        for node in 0..tree.node_count() {
            if node % (1 << 14) == 0 {
                control.check()?;
            }
            let mut chance = 1.0;
            if let Some((parent, action)) = tree.parent(node) {
                while path.pop_if(|(above, _)| *above != parent).is_some() {}
                chance = path[path.len() - 1].1;
                sequences.truncate(path.len() * players);
                sequences.extend_from_within((path.len() - 1) * players..);
                match tree.node(parent) {
                    Node::Decision { player, infoset } => {
                        sequences[path.len() * players + player] =
                            (form.sequences(infoset).start + action) as u32;
                    }
                    Node::Chance(lottery) => chance *= lottery.probabilities[action].to_f64(),
                    Node::Leaf(_) => {}
                }
            }
            match tree.node(node) {
                Node::Decision { infoset, .. } => plays.weights[infoset] += chance,
                Node::Leaf(_) if chance > 0.0 => {
                    plays.leaves.push((node, chance));
                    plays
                        .sequences
                        .extend_from_slice(&sequences[path.len() * players..]);
                }
                _ => {}
            }
            path.push((node, chance));
        }
        Ok(plays)
    }
}

impl Treeplex {
    /// One for each player.
    pub fn all(tree: &Tree, control: &Control) -> Result<Vec<Treeplex>> {
        let form = SequenceForm::new(tree, control)?;
        let plays = Plays::new(tree, &form, control)?;
        let laid_out =
            (0..tree.players().len()).map(|player| Treeplex::lay_out(tree, &form, &plays, player));
        let (mut all, slots): (Vec<_>, Vec<_>) = laid_out.collect::<Result<_>>()?;
        for (player, treeplex) in all.iter_mut().enumerate() {
            control.check()?;
            treeplex.add_terms(tree, &plays, &slots, player);
        }
        Ok(all)
    }

    /// The bundles, and the slot of each sequence.
    fn lay_out(
        tree: &Tree,
        form: &SequenceForm,
        plays: &Plays,
        player: usize,
    ) -> Result<(Treeplex, Vec<u32>)> {
        let count = form.sequence_count(player);
        let (mut depths, mut lengths, mut breadths) =
            (vec![0; count], vec![0u32; count], vec![0.0; count]);
        plays
            .sequences
            .chunks_exact(tree.players().len())
            .for_each(|play| lengths[play[player] as usize] += 1);
        let mut sets = form.infosets(player).to_vec();
        for &set in &sets {
            let depth = depths[form.parent(set)] + 1;
            depths[form.sequences(set)].fill(depth);
        }
        for &set in sets.iter().rev() {
            let actions = form.sequences(set).len();
            let own = if actions == 1 {
                0.0
            } else {
                plays.weights[set].min(1.0) * (actions as f64).sqrt()
            };
            breadths[form.parent(set)] += own + vector::max(&breadths[form.sequences(set)]);
        }
        let shape = |set: usize| (depths[form.parent(set)], form.sequences(set).len());
        // Sets with as many plays behind each action share a bundle, so that few terms are padding.
        sets.sort_by_key(|&set| (shape(set), &lengths[form.sequences(set)]));
        let (mut slots, mut bundles, mut first) = (vec![0; count], Vec::new(), 1);
        for members in sets
            .chunk_by(|&a, &b| shape(a) == shape(b))
            .flat_map(|alike| alike.chunks(LANES))
        {
            for (lane, &set) in members.iter().enumerate() {
                form.sequences(set)
                    .zip(first..)
                    .for_each(|(at, quad)| slots[at] = quad * LANES as u32 + lane as u32);
            }
            let parents = from_fn(|lane| {
                members
                    .get(lane)
                    .map_or(NOWHERE, |&set| slots[form.parent(set)])
            });
            let end = first + shape(members[0]).1 as u32;
            bundles.push(Bundle {
                quads: first..end,
                parents,
            });
            first = end;
        }
        let moves = tree
            .infosets_of(player)
            .flat_map(|set| tree.moves(set).zip(form.sequences(set)));
        let scale = Scale::of(tree.payoff_vectors().map(|payoffs| &payoffs[player]))?;
        let treeplex = Treeplex {
            bundles,
            moves: moves
                .map(|(number, sequence)| (number, slots[sequence] as usize))
                .collect(),
            ends: vec![0; first as usize],
            terms: Vec::new(),
            tuples: Vec::new(),
            offset: scale.shrink(&Rational::ZERO).clamp(0.0, 1.0),
            scale,
            breadth: breadths[0],
        };
        Ok((treeplex, slots))
    }

    fn add_terms(&mut self, tree: &Tree, plays: &Plays, slots: &[Vec<u32>], player: usize) {
        let (mut entries, mut tuples) =
            (Vec::new(), IndexSet::<Vec<u32>, FxBuildHasher>::default());
        for (&(leaf, chance), sequences) in plays
            .leaves
            .iter()
            .zip(plays.sequences.chunks_exact(slots.len()))
        {
            let Node::Leaf(payoffs) = tree.node(leaf) else {
                continue;
            };
            let slot = |player: usize| slots[player][sequences[player] as usize];
            let column = match slots.len() {
                2 => slot(1 - player),
                players => {
                    tuples
                        .insert_full((0..players).filter(|&p| p != player).map(slot).collect())
                        .0 as u32
                }
            };
            entries.push((
                (slot(player), column),
                chance * (self.scale.shrink(&payoffs[player]) - self.offset),
            ));
        }
        self.tuples = tuples.into_iter().flatten().collect();
        entries.sort_by_key(|entry| entry.0);
        let merged = entries
            .chunk_by(|a, b| a.0 == b.0)
            .map(|same| (same[0].0, same.iter().map(|x| x.1).sum::<f64>()));
        let mut merged = merged.filter(|&(_, payoff)| payoff != 0.0).peekable();
        for quad in 0..self.ends.len() {
            let mut next = [self.terms.len(); LANES];
            while let Some(((slot, column), payoff)) =
                merged.next_if(|((slot, _), _)| *slot as usize / LANES == quad)
            {
                let lane = slot as usize % LANES;
                if next[lane] == self.terms.len() {
                    self.terms.push(Term::default());
                }
                let term = &mut self.terms[next[lane]];
                (term.columns[lane], term.payoffs[lane]) = (column, payoff);
                next[lane] += 1;
            }
            self.ends[quad] = self.terms.len() as u32;
        }
    }

    pub fn zeros(&self) -> Vec<Quad> {
        vec![[0.0; LANES]; self.ends.len()]
    }

    pub fn work(&self) -> usize {
        LANES * (self.terms.len() + 4 * self.ends.len()) + self.tuples.len()
    }

    pub fn uniform(&self) -> Vec<Quad> {
        let mut behaviour = self.zeros();
        self.bundles
            .iter()
            .for_each(|at| behaviour[at.quads()].fill([1.0 / at.quads().len() as f64; LANES]));
        behaviour
    }

    /// What the plays that end at each sequence are worth, weighted by chance and by the others' plans.
    pub fn values(&self, player: usize, plans: &[Vec<Quad>], values: &mut [Quad]) {
        let products: Vec<f64>;
        let weights = match plans.len() {
            1 => &[1.0][..],
            2 => plans[1 - player].as_flattened(),
            players => {
                let others = || plans[..player].iter().chain(&plans[player + 1..]);
                let reach = |(plan, &slot): (&Vec<Quad>, &u32)| plan.as_flattened()[slot as usize];
                let product = |slots: &[u32]| others().zip(slots).map(reach).product::<f64>();
                products = self.tuples.chunks_exact(players - 1).map(product).collect();
                &products
            }
        };
        let piece = |first: usize, values: &mut [Quad]| {
            vector::vectorized(
                #[inline(always)]
                || {
                    let mut start = if first == 0 {
                        0
                    } else {
                        self.ends[first - 1] as usize
                    };
                    for (value, &end) in values.iter_mut().zip(&self.ends[first..]) {
                        let mut sum = [0.0; LANES];
                        for term in &self.terms[start..end as usize] {
                            sum = add_product(sum, term.payoffs, gather(weights, term.columns));
                        }
                        (*value, start) = (sum, end as usize);
                    }
                },
            );
        };
        if self.terms.len() < TERMS_FOR_THREADS {
            return piece(0, values);
        }
        let quads = values.len().div_ceil(16);
        values
            .par_chunks_mut(quads)
            .enumerate()
            .for_each(|(index, values)| piece(index * quads, values));
    }

    /// The probability of each sequence under a behaviour strategy.
    #[inline(always)]
    pub fn realize(&self, behaviour: &[Quad], plan: &mut [Quad]) {
        plan[0][0] = 1.0;
        for bundle in &self.bundles {
            let reach = gather(plan.as_flattened(), bundle.parents);
            for (plan, &odds) in plan[bundle.quads()]
                .iter_mut()
                .zip(&behaviour[bundle.quads()])
            {
                *plan = zip(reach, odds, |reach, odds| reach * odds);
            }
        }
    }

    /// Adds each action's counterfactual regret, multiplies the positive and the negative totals by what is `kept` of
    /// them, and matches the behaviour to the positive ones. Returns the old behaviour's payoff, using up `values`.
    #[inline(always)]
    pub fn match_regrets(
        &self,
        values: &mut [Quad],
        regrets: &mut [Quad],
        behaviour: &mut [Quad],
        kept: [f64; 2],
    ) -> f64 {
        for bundle in self.bundles.iter().rev() {
            let (own, regrets) = (&values[bundle.quads()], &mut regrets[bundle.quads()]);
            let behaviour = &mut behaviour[bundle.quads()];
            let (mut worth, mut total) = ([0.0; LANES], [0.0; LANES]);
            for (&odds, &value) in behaviour.iter().zip(own) {
                worth = add_product(worth, odds, value);
            }
            for ((regret, odds), &value) in regrets.iter_mut().zip(behaviour.iter_mut()).zip(own) {
                let sum = zip(
                    *regret,
                    zip(value, worth, |value, worth| value - worth),
                    |a, b| a + b,
                );
                *odds = zip(sum, [0.0; LANES], larger);
                *regret = zip(sum, *odds, |sum, positive| {
                    positive * kept[0] + (sum - positive) * kept[1]
                });
                total = zip(total, *odds, |a, b| a + b);
            }
            let padding = zip(
                total,
                total,
                |total, _| if total < LEAST_REGRET { 1.0 } else { 0.0 },
            );
            let actions = [behaviour.len() as f64; LANES];
            let share = zip(
                [1.0; LANES],
                add_product(total, padding, actions),
                |one, total| one / total,
            );
            for odds in behaviour {
                *odds = zip(zip(*odds, padding, |a, b| a + b), share, |a, b| a * b);
            }
            bundle.hand_up(worth, values);
        }
        values[0][0]
    }

    /// The payoff of a best response. Each sequence's value becomes that of playing best after it.
    pub fn best_payoff(&self, values: &mut [Quad]) -> f64 {
        for bundle in self.bundles.iter().rev() {
            let best = values[bundle.quads()]
                .iter()
                .fold([f64::NEG_INFINITY; LANES], |a, &b| zip(a, b, larger));
            bundle.hand_up(best, values);
        }
        values[0][0]
    }

    /// Takes the first best action at each set, by the values that [`Treeplex::best_payoff`] left.
    pub fn choose_best(&self, values: &[Quad], behaviour: &mut [Quad]) {
        for bundle in &self.bundles {
            behaviour[bundle.quads()].fill([0.0; LANES]);
            for lane in 0..LANES {
                let better = |best: usize, next: usize| {
                    if values[next][lane] > values[best][lane] {
                        next
                    } else {
                        best
                    }
                };
                behaviour[bundle.quads().reduce(better).expect("a set has an action")][lane] = 1.0;
            }
        }
    }

    /// Turns a sum of plans into behaviour, leaving the sets that none of them reaches as they are.
    pub fn behave_as(&self, plans: &[Quad], behaviour: &mut [Quad]) {
        for bundle in &self.bundles {
            let total = plans[bundle.quads()]
                .iter()
                .fold([0.0; LANES], |a, &b| zip(a, b, |a, b| a + b));
            for (odds, plan) in behaviour[bundle.quads()]
                .iter_mut()
                .zip(&plans[bundle.quads()])
            {
                *odds = from_fn(|lane| {
                    if total[lane] > 0.0 {
                        plan[lane] / total[lane]
                    } else {
                        odds[lane]
                    }
                });
            }
        }
    }
}
