//! Bounds on what each player can still get at each node, while some moves of a pure profile are open.
//!
//! An action is closed as soon as another beats it by every belief that may still arise.

use selten_game::tree::{Node, Tree};
use selten_math::lp::{Program, Relation};
use selten_math::{Control, Rational, Result};
use selten_verify::beliefs::Concept;

/// What must happen for Bayes' rule to give a node its weight.
struct Path {
    chance: Rational,
    /// Sets, each with a move.
    moves: Vec<(usize, usize)>,
}

#[derive(Clone, Default)]
struct Range {
    least: Rational,
    most: Rational,
}

/// A node of a set to which Bayes' rule may still give its weight.
struct Candidate<'a> {
    weight: &'a Rational,
    /// No move on the way to it is still undecided.
    is_sure: bool,
    /// The mover's, by action.
    ranges: &'a [&'a Range],
}

/// What one pass over the tree did to the open moves.
enum Sweep {
    Unchanged,
    Changed,
    /// A set lost its last.
    Contradiction,
}

/// Its methods take `open`, which says by move whether it may still be made.
pub(super) struct PayoffBounds<'a> {
    tree: &'a Tree,
    /// By set, by node.
    paths: Vec<Vec<Path>>,
    /// By node, by player.
    ranges: Vec<Range>,
    control: &'a Control,
}

pub(super) fn is_undecided(tree: &Tree, open: &[bool], infoset: usize) -> bool {
    open[tree.moves(infoset)]
        .iter()
        .filter(|&&open| open)
        .count()
        > 1
}

impl Path {
    /// From `top` to a node, without the moves of the player `sure`.
    fn new(tree: &Tree, top: usize, node: usize, sure: Option<usize>) -> Path {
        let mut chance = Rational::ONE;
        let mut moves = Vec::new();
        for (above, action) in tree.ancestors(node).take_while(|&(above, _)| above >= top) {
            match tree.node(above) {
                Node::Chance(lottery) => chance *= &lottery.probabilities[action],
                Node::Decision { player, infoset } if Some(player) != sure => {
                    moves.push((infoset, tree.moves(infoset).start + action));
                }
                _ => {}
            }
        }
        Path { chance, moves }
    }
}

/// The least by which one action leads another, in the weights that the candidates may get.
fn least_lead(candidates: &[Candidate], better: usize, worse: usize) -> Rational {
    let mut total = Rational::ZERO;
    for candidate in candidates {
        // A node that may yet be cut off counts only against the lead.
        let lead = &candidate.ranges[better].least - &candidate.ranges[worse].most;
        if candidate.is_sure || lead.is_negative() {
            total += lead * candidate.weight;
        }
    }
    total
}

impl<'a> PayoffBounds<'a> {
    pub fn new(tree: &'a Tree, concept: Concept, control: &'a Control) -> Result<PayoffBounds<'a>> {
        let mut paths = Vec::new();
        for infoset in 0..tree.infoset_count() {
            control.check()?;
            // A weak belief is bound by Bayes' rule only on the path, so the whole way from the root counts.
            let top = if concept == Concept::Weak && tree.members(infoset).len() > 1 {
                0
            } else {
                tree.last_common_node(infoset)
            };
            let sure = (concept > Concept::Weak).then(|| tree.mover(infoset));
            let members = tree.members(infoset);
            paths.push(
                members
                    .map(|node| Path::new(tree, top, node, sure))
                    .collect(),
            );
        }
        Ok(PayoffBounds {
            tree,
            paths,
            ranges: vec![Range::default(); tree.node_count() * tree.players().len()],
            control,
        })
    }

    /// Closes beaten moves until none is left to close. False if a set loses its last.
    pub fn narrow(&mut self, open: &mut [bool]) -> Result<bool> {
        loop {
            match self.sweep(open)? {
                Sweep::Contradiction => return Ok(false),
                Sweep::Unchanged => return Ok(true),
                Sweep::Changed => {}
            }
        }
    }

    /// Brings the ranges up to date from the leaves up, and closes beaten moves on the way.
    fn sweep(&mut self, open: &mut [bool]) -> Result<Sweep> {
        let tree = self.tree;
        let mut sweep = Sweep::Unchanged;
        for node in (0..tree.node_count()).rev() {
            // At the first node of a set, the ranges below all its nodes are up to date.
            if let Some(infoset) = tree.infoset_at(node)
                && tree.first_member(infoset) == node
            {
                self.control.check()?;
                if self.close_beaten(infoset, open) {
                    sweep = Sweep::Changed;
                }
                if !open[tree.moves(infoset)].contains(&true) {
                    return Ok(Sweep::Contradiction);
                }
            }
            for player in 0..tree.players().len() {
                let place = node * tree.players().len() + player;
                self.ranges[place] = self.range_from_children(node, player, open);
            }
        }
        Ok(sweep)
    }

    fn range(&self, node: usize, player: usize) -> &Range {
        &self.ranges[node * self.tree.players().len() + player]
    }

    fn range_from_children(&self, node: usize, player: usize, open: &[bool]) -> Range {
        let tree = self.tree;
        let below = tree.children(node).map(|child| self.range(child, player));
        match tree.node(node) {
            Node::Leaf(payoffs) => Range {
                least: payoffs[player].clone(),
                most: payoffs[player].clone(),
            },
            Node::Chance(lottery) => {
                let mut mean = Range::default();
                for (range, odds) in below.zip(&lottery.probabilities) {
                    mean.least += &range.least * odds;
                    mean.most += &range.most * odds;
                }
                mean
            }
            Node::Decision { infoset, .. } => {
                let live = below.zip(tree.moves(infoset)).filter(|&(_, own)| open[own]);
                let least = live.clone().map(|(range, _)| &range.least).min();
                let most = live.map(|(range, _)| &range.most).max();
                Range {
                    least: least.cloned().unwrap_or_default(),
                    most: most.cloned().unwrap_or_default(),
                }
            }
        }
    }

    /// By node, by action: the mover's range.
    fn prospects(&self, infoset: usize) -> Vec<Vec<&Range>> {
        let tree = self.tree;
        let mover = tree.mover(infoset);
        tree.members(infoset)
            .map(|node| {
                tree.children(node)
                    .map(|child| self.range(child, mover))
                    .collect()
            })
            .collect()
    }

    /// Returns whether it closed a move.
    fn close_beaten(&self, infoset: usize, open: &mut [bool]) -> bool {
        let prospects = self.prospects(infoset);
        let mut candidates = Vec::new();
        for (path, ranges) in self.paths[infoset].iter().zip(&prospects) {
            if path.chance.is_positive() && path.moves.iter().all(|&(_, own)| open[own]) {
                let mut sets = path.moves.iter().map(|&(set, _)| set);
                candidates.push(Candidate {
                    weight: &path.chance,
                    is_sure: !sets.any(|set| is_undecided(self.tree, open, set)),
                    ranges,
                });
            }
        }

        // A rival beats an action if it does so at every node, or by every belief that Bayes' rule may give.
        let moves = self.tree.moves(infoset);
        let mut changed = false;
        for (action, own) in moves.clone().enumerate() {
            let mut rivals = (0..moves.len()).filter(|&rival| rival != action);
            let is_beaten = open[own]
                && rivals.any(|rival| {
                    prospects.iter().all(|at| at[rival].least > at[action].most)
                        || least_lead(&candidates, rival, action).is_positive()
                });
            if is_beaten {
                open[own] = false;
                changed = true;
            }
        }
        changed
    }

    /// Whether some belief could still make a move best. No single rival need show that none can.
    pub fn is_defensible(&self, infoset: usize, own: usize) -> Result<bool> {
        // Most often a belief in one node will do.
        let prospects = self.prospects(infoset);
        let action = own - self.tree.moves(infoset).start;
        for ranges in &prospects {
            if ranges
                .iter()
                .all(|rival| rival.least <= ranges[action].most)
            {
                return Ok(true);
            }
        }

        // Otherwise look for one by which no rival is sure to lead.
        let mut beliefs = Program::new();
        let nodes = beliefs.variables(prospects.len());
        let total = nodes.map(|node| (node, Rational::ONE));
        beliefs.constrain(total, Relation::Equal, Rational::ONE);
        for rival in 0..prospects[0].len() {
            let leads = prospects
                .iter()
                .map(|at| &at[rival].least - &at[action].most);
            beliefs.constrain(leads.enumerate(), Relation::AtMost, Rational::ZERO);
        }
        Ok(beliefs.feasible_point(self.control)?.is_some())
    }
}
