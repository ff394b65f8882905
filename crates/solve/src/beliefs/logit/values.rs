//! What each action at each set is worth, in floats, by the beliefs that a completely mixed profile gives.
//!
//! Profiles come as the logarithms of the moves' probabilities, so that the smallest keep their ratios.

use crate::multiplayer::logit::Values;
use itertools::Itertools;
use selten_game::tree::{Node, Tree};
use selten_math::Rational;

/// The way to a node of a set, from the last node that all of them have in common.
pub(super) struct Path {
    /// The node's place in its set.
    pub place: usize,
    node: usize,
    /// The product of chance's probabilities on the way, without the zeros.
    pub chance: Rational,
    /// The number of those zeros.
    impossible_draws: usize,
    /// The other players' moves on the way.
    pub moves: Vec<usize>,
}

pub struct AgentValues<'a> {
    pub(super) tree: &'a Tree,
    sizes: Vec<usize>,
    /// By set, for the nodes that can be believed in.
    pub(super) paths: Vec<Vec<Path>>,
    /// By node, by player: scaled payoffs at the leaves.
    payoffs: Vec<f64>,
    /// The least difference between two of one player's scaled payoffs.
    pub(super) finest: f64,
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
        let payoffs = tree.payoff_vectors().map(|paid| &paid[player]);
        let sorted: Vec<&Rational> = payoffs.sorted().dedup().collect();
        let closest = sorted.windows(2).min_by_key(|pair| pair[1] - pair[0])?;
        let range = sorted[sorted.len() - 1] - sorted[0];
        Some(Scale {
            origin: closest[0],
            finest: ((closest[1] - closest[0]) / &range).to_f64(),
            range,
        })
    }
}

fn believable_paths(tree: &Tree, infoset: usize) -> Vec<Path> {
    let top = tree.last_common_node(infoset);
    let mover = tree.mover(infoset);
    let mut paths = Vec::new();
    for (place, node) in tree.members(infoset).enumerate() {
        let mut path = Path {
            place,
            node,
            chance: Rational::ONE,
            impossible_draws: 0,
            moves: Vec::new(),
        };
        for (above, branch) in tree.ancestors(node).take_while(|&(above, _)| above >= top) {
            match tree.node(above) {
                Node::Chance(lottery) if lottery.probabilities[branch].is_zero() => {
                    path.impossible_draws += 1;
                }
                Node::Chance(lottery) => path.chance *= &lottery.probabilities[branch],
                Node::Decision { player, infoset } if player != mover => {
                    path.moves.push(tree.moves(infoset).start + branch);
                }
                _ => {}
            }
        }
        paths.push(path);
    }

    // Chance makes no mistakes.
    paths
        .into_iter()
        .min_set_by_key(|path| path.impossible_draws)
}

impl Path {
    fn add_to_moves(&self, by_move: &mut [f64], amount: f64) {
        for &own in &self.moves {
            by_move[own] += amount;
        }
    }
    fn log_probability(&self, logs: &[f64]) -> f64 {
        let moves: f64 = self.moves.iter().map(|&own| logs[own]).sum();
        self.chance.to_f64().max(f64::MIN_POSITIVE).ln() + moves
    }
}

impl<'a> AgentValues<'a> {
    /// Each player's payoffs span a range of 1.
    pub(super) fn new(tree: &'a Tree) -> AgentValues<'a> {
        AgentValues::over(tree, None)
    }

    /// All payoffs are over one unit, which is returned too, so that one λ means the same to every player.
    pub fn scaled_together(tree: &'a Tree) -> (AgentValues<'a>, Rational) {
        let scales = (0..tree.players().len()).filter_map(|player| Scale::new(tree, player));
        let unit = scales
            .map(|scale| scale.range)
            .max()
            .unwrap_or(Rational::ONE);
        (AgentValues::over(tree, Some(&unit)), unit)
    }

    fn over(tree: &'a Tree, unit: Option<&Rational>) -> AgentValues<'a> {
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
                    ((&paid[player] - scale.origin) / unit.unwrap_or(&scale.range)).to_f64();
            }
        }
        let infosets = 0..tree.infoset_count();
        AgentValues {
            tree,
            sizes: infosets
                .clone()
                .map(|set| tree.actions(set).len())
                .collect(),
            paths: infosets.map(|set| believable_paths(tree, set)).collect(),
            payoffs,
            finest,
        }
    }

    /// By path. At a set that the profile never leads to, there is no weight at all.
    pub(super) fn belief(&self, infoset: usize, logs: &[f64]) -> Vec<f64> {
        let paths = self.paths[infoset].iter();
        let mut weights: Vec<f64> = paths.map(|path| path.log_probability(logs)).collect();

        // Dividing by the likeliest first keeps the weights from all rounding to 0.
        let most = weights.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        if most == f64::NEG_INFINITY {
            return vec![0.0; weights.len()];
        }
        for weight in &mut weights {
            *weight = (*weight - most).exp();
        }
        let total: f64 = weights.iter().sum();
        for weight in &mut weights {
            *weight /= total;
        }
        weights
    }

    /// The move that leads to a node, if a player makes it.
    fn move_into(&self, node: usize) -> Option<usize> {
        let (parent, branch) = self.tree.parent(node)?;
        Some(self.tree.moves(self.tree.infoset_at(parent)?).start + branch)
    }

    /// By node: the probability of the branch into it. And by node, by player: the expected payoff from there on.
    fn odds_and_worth(&self, logs: &[f64]) -> (Vec<f64>, Vec<f64>) {
        let tree = self.tree;
        let players = tree.players().len();
        let mut odds = vec![1.0; tree.node_count()];
        let mut worth = self.payoffs.clone();
        for node in (1..tree.node_count()).rev() {
            let (parent, branch) = tree.parent(node).unwrap_or_default();
            odds[node] = match self.move_into(node) {
                Some(own) => logs[own].exp(),
                None => tree.odds(&[], parent)[branch].to_f64(),
            };
            for player in 0..players {
                worth[parent * players + player] += odds[node] * worth[node * players + player];
            }
        }
        (odds, worth)
    }

    /// Adds to each move below a node the worth of the plays through it. `reach` is known at that node.
    fn add_later_moves(
        &self,
        node: usize,
        odds: &[f64],
        worth: impl Fn(usize) -> f64,
        reach: &mut [f64],
        row: &mut [f64],
    ) {
        for below in self.tree.subtree(node).skip(1) {
            let (parent, _) = self.tree.parent(below).unwrap_or_default();
            reach[below] = reach[parent] * odds[below];
            if let Some(later) = self.move_into(below) {
                row[later] += reach[below] * worth(below);
            }
        }
    }
}

impl Values for AgentValues<'_> {
    fn sizes(&self) -> &[usize] {
        &self.sizes
    }

    fn evaluate(&self, logs: &[f64], _: f64, values: &mut [f64], jacobian: &mut [f64]) {
        let tree = self.tree;
        let players = tree.players().len();
        let size = logs.len();
        let (odds, all_worth) = self.odds_and_worth(logs);
        let mut reach = vec![0.0; tree.node_count()];
        for (infoset, paths) in self.paths.iter().enumerate() {
            let belief = self.belief(infoset, logs);
            let worth = |node: usize| all_worth[node * players + tree.mover(infoset)];

            // An action's value is its mean worth over the nodes.
            for (path, weight) in paths.iter().zip(&belief) {
                for (own, child) in tree.moves(infoset).zip(tree.children(path.node)) {
                    values[own] += weight * worth(child);
                }
            }

            // An earlier move shifts the belief towards its node, and a later one scales the plays through it.
            for (path, &weight) in paths.iter().zip(&belief) {
                for (own, child) in tree.moves(infoset).zip(tree.children(path.node)) {
                    let row = &mut jacobian[own * size..][..size];
                    path.add_to_moves(row, weight * (worth(child) - values[own]));
                    reach[child] = weight;
                    self.add_later_moves(child, &odds, worth, &mut reach, row);
                }
            }
        }
    }
}
