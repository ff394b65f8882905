//! One sequential equilibrium for any number of players, from the end of the agent logit branch.
//!
//! Along the branch every move has a chance, so Bayes' rule gives every belief, and the limit is a sequential
//! equilibrium (McKelvey and Palfrey, 1998; Turocy, "Computing sequential equilibria using agent quantal response
//! equilibria", 2010). Floats only suggest which moves are made and which nodes are believed in. The probabilities,
//! and the sizes of the trembles that matter, are then solved for exactly.

use itertools::Itertools;

use super::agents::Agents;
use super::{Assessment, Concept, Verdict, support};
use crate::multiplayer::logit::{Branch, Logit, Next, Values, follow_branches};
use selten_game::tree::{Node, Tree};
use selten_math::algebraic::rational_between;
use selten_math::linear::normalised;
use selten_math::polynomial::{Monomial, Multivariate};
use selten_math::systems::System;
use selten_math::vector::{add_scaled, dot};
use selten_math::{Control, Error, Rational, Real, Result};
use selten_verify::beliefs::Belief;

/// How far a probability may move when a guess is rounded to simple fractions.
const ROUNDINGS: [f64; 2] = [1e-3, 1e-7];
/// A branch is left once λ is this large, and its product with the finest difference of payoffs is the second.
const ENOUGH: [f64; 2] = [1e11, 1e7];

/// A node that can be believed in.
struct Way {
    place: usize,
    node: usize,
    /// The product of chance's probabilities on the way, without the zeros.
    chance: Rational,
    /// The other players' moves on the way.
    moves: Vec<usize>,
}

struct AgentValues<'a> {
    tree: &'a Tree,
    sizes: Vec<usize>,
    /// By set.
    ways: Vec<Vec<Way>>,
    /// By node, by player: scaled payoffs at the leaves.
    payoffs: Vec<f64>,
    /// The least difference between two of one player's scaled payoffs.
    finest: f64,
}

/// How one player's payoffs become floats.
struct Scale<'a> {
    /// One of the two that are closest, since floats are finest near 0.
    origin: &'a Rational,
    range: Rational,
    /// The distance of those two, over the range.
    finest: f64,
}

impl<'a> Scale<'a> {
    /// Nothing if the payoffs are all the same.
    fn new(tree: &'a Tree, player: usize) -> Option<Scale<'a>> {
        let sorted: Vec<&Rational> = tree
            .payoff_vectors()
            .map(|paid| &paid[player])
            .sorted()
            .dedup()
            .collect();
        let closest = sorted.windows(2).min_by_key(|pair| pair[1] - pair[0])?;
        let range = sorted[sorted.len() - 1] - sorted[0];
        Some(Scale {
            origin: closest[0],
            finest: ((closest[1] - closest[0]) / &range).to_f64(),
            range,
        })
    }
}

impl<'a> AgentValues<'a> {
    fn new(tree: &'a Tree) -> AgentValues<'a> {
        let ways = |infoset: usize| {
            let top = tree.last_common_node(infoset);
            let way = |(place, node): (usize, usize)| {
                let mut way = Way {
                    place,
                    node,
                    chance: Rational::ONE,
                    moves: Vec::new(),
                };
                let mut flukes = 0;
                for (above, branch) in tree.ancestors(node).take_while(|&(above, _)| above >= top) {
                    match tree.node(above) {
                        Node::Chance(lottery) if lottery.probabilities[branch].is_zero() => {
                            flukes += 1
                        }
                        Node::Chance(lottery) => way.chance *= &lottery.probabilities[branch],
                        Node::Decision {
                            player,
                            infoset: set,
                        } if player != tree.mover(infoset) => {
                            way.moves.push(tree.moves(set).start + branch);
                        }
                        _ => {}
                    }
                }
                (flukes, way)
            };
            let all: Vec<(usize, Way)> = tree.members(infoset).enumerate().map(way).collect();
            let fewest = all.iter().map(|(flukes, _)| *flukes).min();
            all.into_iter()
                .filter(|(flukes, _)| Some(*flukes) == fewest)
                .map(|(_, way)| way)
                .collect()
        };
        let players = tree.players().len();
        let mut payoffs = vec![0.0; tree.node_count() * players];
        let mut finest: f64 = 1.0;
        for player in 0..players {
            let Some(scale) = Scale::new(tree, player) else {
                continue;
            };
            finest = finest.min(scale.finest);
            for (leaf, paid) in tree.leaves() {
                payoffs[leaf * players + player] =
                    ((&paid[player] - scale.origin) / &scale.range).to_f64();
            }
        }
        let infosets = 0..tree.infoset_count();
        let sizes = infosets
            .clone()
            .map(|infoset| tree.actions(infoset).len())
            .collect();
        AgentValues {
            tree,
            sizes,
            ways: infosets.map(ways).collect(),
            payoffs,
            finest,
        }
    }

    fn belief(&self, infoset: usize, logs: &[f64]) -> Vec<f64> {
        let log = |way: &Way| {
            way.chance.to_f64().max(f64::MIN_POSITIVE).ln()
                + way.moves.iter().map(|&m| logs[m]).sum::<f64>()
        };
        let weights: Vec<f64> = self.ways[infoset].iter().map(log).collect();
        let most = weights.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        let total: f64 = weights.iter().map(|weight| (weight - most).exp()).sum();
        weights
            .iter()
            .map(|weight| (weight - most).exp() / total)
            .collect()
    }

    /// The move that leads to a node, if a player makes it.
    fn move_into(&self, node: usize) -> Option<usize> {
        let (parent, branch) = self.tree.parent(node)?;
        Some(self.tree.moves(self.tree.infoset_at(parent)?).start + branch)
    }
}

impl Values for AgentValues<'_> {
    fn sizes(&self) -> &[usize] {
        &self.sizes
    }

    fn evaluate(&self, logs: &[f64], _: f64, values: &mut [f64], jacobian: &mut [f64]) {
        let tree = self.tree;
        let players = self.tree.players().len();
        let size = logs.len();
        let mut odds = vec![1.0; tree.node_count()];
        let mut worth = self.payoffs.clone();
        for node in (1..tree.node_count()).rev() {
            let (parent, branch) = tree.parent(node).unwrap_or_default();
            odds[node] = self.move_into(node).map_or_else(
                || tree.odds(&[], parent)[branch].to_f64(),
                |m| logs[m].exp(),
            );
            (0..players).for_each(|player| {
                worth[parent * players + player] += odds[node] * worth[node * players + player]
            });
        }
        let mut reach = vec![0.0; tree.node_count()];
        for (infoset, ways) in self.ways.iter().enumerate() {
            let belief = self.belief(infoset, logs);
            let worth = |node: usize| worth[node * players + tree.mover(infoset)];
            let choices = |way: &Way| tree.moves(infoset).zip(tree.children(way.node));
            for (way, weight) in ways.iter().zip(&belief) {
                choices(way).for_each(|(own, child)| values[own] += weight * worth(child));
            }
            for (way, &weight) in ways.iter().zip(&belief) {
                for (own, child) in choices(way) {
                    let row = &mut jacobian[own * size..][..size];
                    way.moves
                        .iter()
                        .for_each(|&earlier| row[earlier] += weight * (worth(child) - values[own]));
                    reach[child] = weight;
                    for below in tree.subtree(child).skip(1) {
                        reach[below] =
                            reach[tree.parent(below).unwrap_or_default().0] * odds[below];
                        self.move_into(below)
                            .into_iter()
                            .for_each(|later| row[later] += reach[below] * worth(below));
                    }
                }
            }
        }
    }
}

/// Exact if it can be proved. Otherwise it is approximate, and no deviation gains more than rounding would explain.
pub(super) fn equilibrium(tree: &Tree, control: &Control) -> Result<Assessment> {
    let values = AgentValues::new(tree);
    let mut rough = None;
    let judge = |_, branch: &Branch| {
        let limit = Limit::new(&values, branch.guess(), &branch.scores(), branch.lambda());
        if let Some(found) = limit.rounded(control)? {
            return Ok(Next::Finish(found));
        }
        if let Some(found) = limit.solved(control)? {
            return Ok(Next::Finish(found));
        }
        rough = limit.approximate(control)?.or(rough.take());
        let is_enough =
            branch.lambda() >= ENOUGH[0] && branch.lambda() * values.finest >= ENOUGH[1];
        Ok(if is_enough {
            Next::Restart
        } else {
            Next::Follow
        })
    };
    let found = follow_branches(&mut Logit::new(&values)?, judge, control)?;
    found.or(rough).ok_or_else(|| {
        Error::Failed(
            "no equilibrium was found, since the logit branch could not be followed".into(),
        )
    })
}

/// A guess at the end of the branch.
struct Limit<'a> {
    values: &'a AgentValues<'a>,
    profile: Vec<f64>,
    /// By set: the nodes that keep some weight.
    believed: Vec<Vec<&'a Way>>,
    /// The moves that are not made but shape a belief, with the sizes of their trembles.
    trembles: Vec<(usize, f64)>,
}

impl<'a> Limit<'a> {
    fn new(values: &'a AgentValues, profile: Vec<f64>, logs: &[f64], lambda: f64) -> Limit<'a> {
        let believed = |(infoset, ways): (usize, &'a Vec<Way>)| -> Vec<&Way> {
            let sure: Vec<&Way> = ways
                .iter()
                .filter(|way| way.moves.iter().all(|&own| profile[own] > 0.0))
                .collect();
            let belief = values.belief(infoset, logs);
            let least = belief.iter().copied().fold(0.0, f64::max) / lambda.powf(0.4);
            if sure.is_empty() {
                ways.iter()
                    .zip(belief)
                    .filter(|w| w.1 > least)
                    .map(|w| w.0)
                    .collect()
            } else {
                sure
            }
        };
        let believed: Vec<Vec<&Way>> = values.ways.iter().enumerate().map(believed).collect();
        // Only the ratios between believed nodes matter, so the logarithms are projected on those, which keeps them small.
        let mut basis = Vec::<Vec<f64>>::new();
        let mut sizes = vec![0.0; logs.len()];
        for pair in believed.iter().flat_map(|ways| ways.windows(2)) {
            let mut ratio = vec![0.0; logs.len()];
            for (way, sign) in pair.iter().zip([1.0, -1.0]) {
                way.moves
                    .iter()
                    .filter(|&&own| profile[own] == 0.0)
                    .for_each(|&own| ratio[own] += sign);
            }
            for known in &basis {
                let along = dot(&ratio, known);
                add_scaled(&mut ratio, -along, known);
            }
            let length = dot(&ratio, &ratio).sqrt();
            if length > 1e-9 {
                ratio.iter_mut().for_each(|entry| *entry /= length);
                add_scaled(&mut sizes, dot(&ratio, logs), &ratio);
                basis.push(ratio);
            }
        }
        let matters = |&own: &usize| basis.iter().any(|ratio| ratio[own].abs() > 1e-9);
        let trembles = (0..logs.len())
            .filter(matters)
            .map(|own| (own, sizes[own].clamp(-40.0, 40.0).exp()))
            .collect();
        Limit {
            values,
            profile,
            believed,
            trembles,
        }
    }

    /// The profile in simple fractions, if some beliefs support that.
    fn rounded(&self, control: &Control) -> Result<Option<Assessment>> {
        let tree = self.values.tree;
        for distance in ROUNDINGS {
            let simple = |&odds: &f64| {
                rational_between(
                    &(odds * (1.0 - distance)).into(),
                    &(odds * (1.0 + distance)).into(),
                )
            };
            let near: Vec<Rational> = self
                .profile
                .iter()
                .map(|odds| simple(odds).unwrap_or_default())
                .collect();
            let mixes = (0..tree.infoset_count())
                .filter_map(|infoset| normalised(&near[tree.moves(infoset)]));
            let profile = mixes.collect::<Vec<_>>().concat();
            if let Verdict::Holds(beliefs) = support(tree, &profile, Concept::Sequential, control)?
            {
                return Ok(Some(Assessment::new(profile, beliefs)));
            }
        }
        Ok(None)
    }

    /// A power of 2 near twice a tremble's size. Its variable is its share of that.
    fn unit(size: f64) -> Rational {
        Rational::from(2).pow(size.log2().round() as i64 + 1)
    }

    /// By node: its weight, in the probabilities of the moves and then in the trembles.
    fn weights(&self, infoset: usize) -> Vec<Multivariate> {
        let mut weights = vec![Multivariate::default(); self.values.tree.members(infoset).len()];
        let is_shared = |own: &usize| {
            self.believed[infoset]
                .iter()
                .all(|way| way.moves.contains(own))
        };
        for way in &self.believed[infoset] {
            let mut monomial = Monomial::default();
            let mut factor = way.chance.clone();
            for &own in way.moves.iter().filter(|own| !is_shared(own)) {
                let tremble = self.trembles.iter().position(|&(slip, _)| slip == own);
                tremble
                    .into_iter()
                    .for_each(|place| factor *= Limit::unit(self.trembles[place].1));
                monomial = monomial.times(&Monomial::power(
                    tremble.map_or(own, |place| self.profile.len() + place),
                    1,
                ));
            }
            weights[way.place] = Multivariate::new(vec![(monomial, factor)]);
        }
        weights
    }

    fn guess(&self) -> Vec<f64> {
        let shares = self
            .trembles
            .iter()
            .map(|&(_, size)| size / Limit::unit(size).to_f64());
        self.profile.iter().copied().chain(shares).collect()
    }

    /// Adds the beliefs at a point, and keeps the result if the checker passes it.
    fn believing(
        &self,
        mut found: Assessment,
        point: &[Rational],
        control: &Control,
    ) -> Result<Option<Assessment>> {
        let point = [&found.profile, &point[found.profile.len()..]].concat();
        let belief = |infoset| {
            normalised(&Vec::from_iter(
                self.weights(infoset).iter().map(|weight| weight.at(&point)),
            ))
        };
        let Some(beliefs) = (0..self.believed.len())
            .map(belief)
            .collect::<Option<Vec<Belief>>>()
        else {
            return Ok(None);
        };
        found.beliefs = beliefs;
        Ok(found
            .passes(self.values.tree, Concept::Sequential, control)?
            .then_some(found))
    }

    fn solved(&self, control: &Control) -> Result<Option<Assessment>> {
        let tree = self.values.tree;
        let guess = self.guess();
        let agents = Agents {
            tree,
            variables: (0..tree.move_count())
                .map(|own| (guess[own] > 0.0).then_some(own))
                .collect(),
        };
        let mut system = System {
            variables: guess.len(),
            ..System::default()
        };
        for (variable, &value) in guess.iter().enumerate().rev() {
            if value > 0.0 {
                &mut system.positive
            } else {
                &mut system.zero
            }
            .push(Multivariate::variable(variable));
        }
        system.nonnegative.extend(
            (tree.move_count()..guess.len())
                .map(|t| Multivariate::one() - Multivariate::variable(t)),
        );
        for infoset in 0..tree.infoset_count() {
            control.check()?;
            let moves = tree.moves(infoset);
            let values = agents.values(infoset, &self.weights(infoset));
            system.zero.push(
                moves
                    .clone()
                    .map(Multivariate::variable)
                    .sum::<Multivariate>()
                    - Multivariate::one(),
            );
            let made = moves.clone().position(|own| guess[own] > 0.0).unwrap_or(0);
            for (own, value) in moves
                .zip(&values)
                .filter(|(_, value)| **value != values[made])
            {
                if guess[own] > 0.0 {
                    &mut system.zero
                } else {
                    &mut system.nonnegative
                }
                .push(&values[made] - value);
            }
        }
        let Some(point) = system.solve_near(&guess, control)? else {
            return Ok(None);
        };
        let found = Assessment::at(tree, &point, control)?;
        if found.irrational.is_none()
            && let Verdict::Holds(beliefs) =
                support(tree, &found.profile, Concept::Sequential, control)?
        {
            return Ok(Some(Assessment::new(found.profile, beliefs)));
        }
        self.believing(found, &point.nearby(), control)
    }

    fn approximate(&self, control: &Control) -> Result<Option<Assessment>> {
        let near: Vec<Rational> = self
            .guess()
            .into_iter()
            .map(|odds| Rational::from_f64(odds).unwrap_or_default())
            .collect();
        let rough = |(&odds, near): (&f64, &Rational)| {
            if near.is_integer() {
                Real::from(near.clone())
            } else {
                odds.into()
            }
        };
        let found = Assessment::of(
            self.values.tree,
            self.profile.iter().zip(&near).map(rough).collect(),
            None,
        );
        let found = self.believing(found, &near, control)?;
        Ok(found.filter(|found| !found.is_exact()))
    }
}
