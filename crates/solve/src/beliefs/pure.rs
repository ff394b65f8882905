//! Every equilibrium in pure strategies, for any number of players.
//!
//! The search fixes the path of play first and then the sets off it. Each node keeps bounds on what each player can
//! still get there, and an action goes as soon as another beats it by every belief that may still arise. A profile
//! that survives is an equilibrium if `support` finds beliefs for it.

use super::support::{Verdict, support};
use super::{Assessment, Listing, Request};
use crate::set::Reason;
use crate::tree::capacity;
use selten_game::tree::{Node, Tree};
use selten_math::lp::{Program, Relation};
use selten_math::{Control, Error, Rational, Result};
use selten_verify::beliefs::{Concept, last_common_node};

/// By move: it may still be made.
type Open = Vec<bool>;

/// What must happen for Bayes' rule to give a node its weight.
struct Way {
    chance: Rational,
    /// Sets, each with a move.
    moves: Vec<(usize, usize)>,
}

/// A set at which the search has made a choice.
struct Branch {
    open: Open,
    infoset: usize,
    untried: Vec<usize>,
    on_path: bool,
    /// None of its moves has passed the bounds so far.
    barren: bool,
}

struct Search<'a> {
    tree: &'a Tree,
    /// By set, by node.
    ways: Vec<Vec<Way>>,
    /// By node, by player: the least and the most.
    bounds: Vec<(Rational, Rational)>,
    control: &'a Control,
}

/// Gives up, and says so, once it has looked at `patience` nodes in all.
pub(super) fn equilibria(
    tree: &Tree,
    request: Request,
    patience: usize,
    control: &Control,
) -> Result<Listing> {
    let mut found = Vec::new();
    let ended = Search::new(tree, request.concept, control)
        .and_then(|mut s| s.run(request, patience, &mut found));
    let mut listing = Listing::isolated(found);
    match ended {
        Err(Error::Stopped) => listing.stopped = true,
        other => listing.doubt = other?,
    }
    Ok(listing)
}

impl<'a> Search<'a> {
    fn new(tree: &'a Tree, concept: Concept, control: &'a Control) -> Result<Search<'a>> {
        let ways = |infoset: usize| {
            control.check()?;
            let from_root = concept == Concept::Weak && tree.members(infoset).len() > 1;
            let top = if from_root {
                0
            } else {
                last_common_node(tree, infoset)
            };
            let way = |node: usize| {
                let mut way = Way {
                    chance: Rational::ONE,
                    moves: Vec::new(),
                };
                for (above, action) in tree.ancestors(node).take_while(|&(above, _)| above >= top) {
                    match tree.node(above) {
                        Node::Chance(lottery) => way.chance *= &lottery.probabilities[action],
                        Node::Decision { player, .. }
                            if player == tree.mover(infoset) && concept > Concept::Weak => {}
                        Node::Decision { infoset, .. } => way
                            .moves
                            .push((infoset, tree.moves(infoset).start + action)),
                        Node::Leaf(_) => {}
                    }
                }
                way
            };
            Ok(tree.members(infoset).map(way).collect())
        };
        let ways = (0..tree.infoset_count()).map(ways).collect::<Result<_>>()?;
        Ok(Search {
            tree,
            ways,
            bounds: vec![Default::default(); tree.node_count() * tree.players().len()],
            control,
        })
    }

    /// Gives the reason if the list may lack some.
    fn run(
        &mut self,
        request: Request,
        patience: usize,
        found: &mut Vec<Assessment>,
    ) -> Result<Option<Reason>> {
        let tree = self.tree;
        let mut branches = Vec::<Branch>::new();
        let mut doubt = None;
        let mut open = vec![true; tree.move_count()];
        let mut chosen = None;
        // A set at which every move has just failed is tried first, so that the search backs up to the cause at once.
        let mut culprit = None;
        for step in 0.. {
            self.control.report("partial profiles", step as u64, None)?;
            if step > patience / tree.node_count() {
                return Ok(Some(Reason::PureSearchLimit));
            }
            if self.narrow(&mut open)?
                && chosen.map_or(Ok(true), |(set, own)| self.is_defensible(set, own))?
            {
                branches
                    .last_mut()
                    .into_iter()
                    .for_each(|branch| branch.barren = false);
                if let Some((infoset, on_path)) = self.next_set(&open, culprit) {
                    let untried = tree.moves(infoset).rev().filter(|&own| open[own]).collect();
                    branches.push(Branch {
                        open,
                        infoset,
                        untried,
                        on_path,
                        barren: true,
                    });
                } else {
                    let profile = tree.pure_behaviour(|set| {
                        open[tree.moves(set)].iter().take_while(|&&o| !o).count()
                    });
                    match support(tree, &profile, request.concept, self.control)? {
                        Verdict::Fails(_) => {}
                        Verdict::Undecided(infoset) => {
                            doubt = Some(super::undecided(tree, infoset))
                        }
                        Verdict::Holds(_) if found.len() == capacity(tree) => {
                            return Ok(Some(Reason::TooManyProfiles(found.len())));
                        }
                        Verdict::Holds(beliefs) => {
                            found.push(Assessment::new(profile, beliefs));
                            if request.one {
                                return Ok(None);
                            }
                            while request.outcomes
                                && branches.pop_if(|branch| !branch.on_path).is_some()
                            {
                            }
                        }
                    }
                }
            }
            while let Some(done) = branches.pop_if(|branch| branch.untried.is_empty()) {
                culprit = if done.barren {
                    Some(done.infoset)
                } else {
                    culprit
                };
            }
            let Some(branch) = branches.last_mut() else {
                break;
            };
            let own = branch
                .untried
                .pop()
                .expect("a branch that is kept has a move to try");
            open = branch.open.clone();
            chosen = Some((branch.infoset, own));
            tree.moves(branch.infoset)
                .for_each(|other| open[other] = other == own);
        }
        Ok(doubt)
    }

    fn is_undecided(&self, open: &Open, infoset: usize) -> bool {
        open[self.tree.moves(infoset)]
            .iter()
            .filter(|&&open| open)
            .count()
            > 1
    }

    /// The set to decide next, and whether play is sure to reach it.
    fn next_set(&self, open: &Open, culprit: Option<usize>) -> Option<(usize, bool)> {
        let tree = self.tree;
        let mut pending = vec![0];
        while let Some(node) = pending.pop() {
            match tree.node(node) {
                Node::Leaf(_) => {}
                Node::Decision { infoset, .. } if self.is_undecided(open, infoset) => {
                    return Some((infoset, true));
                }
                Node::Decision { infoset, .. } => {
                    pending.extend(
                        tree.children(node)
                            .zip(tree.moves(infoset))
                            .find(|&(_, own)| open[own])
                            .map(|c| c.0),
                    );
                }
                Node::Chance(lottery) => {
                    pending.extend(
                        tree.children(node)
                            .zip(&lottery.probabilities)
                            .filter(|c| !c.1.is_zero())
                            .map(|c| c.0),
                    );
                }
            }
        }
        let mut candidates = culprit.into_iter().chain((0..tree.infoset_count()).rev());
        candidates
            .find(|&infoset| self.is_undecided(open, infoset))
            .map(|infoset| (infoset, false))
    }

    /// Closes beaten moves until none is left to close. False if a set loses its last.
    fn narrow(&mut self, open: &mut Open) -> Result<bool> {
        let tree = self.tree;
        loop {
            let mut changed = false;
            for node in (0..tree.node_count()).rev() {
                if let Some(infoset) = tree
                    .infoset_at(node)
                    .filter(|&infoset| tree.first_member(infoset) == node)
                {
                    self.control.check()?;
                    changed |= self.close_beaten(infoset, open);
                    if !open[tree.moves(infoset)].contains(&true) {
                        return Ok(false);
                    }
                }
                self.bound(node, open);
            }
            if !changed {
                return Ok(true);
            }
        }
    }

    fn bound(&mut self, node: usize, open: &Open) {
        let tree = self.tree;
        let players = self.tree.players().len();
        for player in 0..players {
            let below = tree
                .children(node)
                .map(|child| &self.bounds[child * players + player]);
            self.bounds[node * players + player] = match tree.node(node) {
                Node::Leaf(payoffs) => (payoffs[player].clone(), payoffs[player].clone()),
                Node::Chance(lottery) => {
                    let weighted = below.zip(&lottery.probabilities);
                    (
                        weighted.clone().map(|(ends, p)| &ends.0 * p).sum(),
                        weighted.map(|(ends, p)| &ends.1 * p).sum(),
                    )
                }
                Node::Decision { infoset, .. } => {
                    let live = below
                        .zip(tree.moves(infoset))
                        .filter(|&(_, own)| open[own])
                        .map(|(ends, _)| ends);
                    let least = live.clone().map(|ends| &ends.0).min();
                    let most = live.map(|ends| &ends.1).max();
                    (
                        least.cloned().unwrap_or_default(),
                        most.cloned().unwrap_or_default(),
                    )
                }
            };
        }
    }

    /// By node, by action: the mover's bounds.
    fn prospects(&self, infoset: usize) -> Vec<Vec<&(Rational, Rational)>> {
        let tree = self.tree;
        let players = self.tree.players().len();
        let mover = self.tree.mover(infoset);
        let after = |node| {
            tree.children(node)
                .map(|child| &self.bounds[child * players + mover])
                .collect()
        };
        tree.members(infoset).map(after).collect()
    }

    fn close_beaten(&self, infoset: usize, open: &mut Open) -> bool {
        let prospects = self.prospects(infoset);
        let moves = self.tree.moves(infoset);
        // The nodes that may still get weight, with that weight and whether they are sure to.
        let mut weighted = Vec::new();
        for (way, ends) in self.ways[infoset].iter().zip(&prospects) {
            if way.chance.is_positive() && way.moves.iter().all(|&(_, own)| open[own]) {
                weighted.push((
                    &way.chance,
                    way.moves
                        .iter()
                        .all(|&(set, _)| !self.is_undecided(open, set)),
                    ends,
                ));
            }
        }
        let beats = |rival: usize, action: usize| {
            let lead = |&(chance, sure, ends): &(&Rational, bool, &Vec<&(Rational, Rational)>)| {
                let lead = &ends[rival].0 - &ends[action].1;
                if sure || lead.is_negative() {
                    lead * chance
                } else {
                    Rational::ZERO
                }
            };
            prospects.iter().all(|ends| ends[rival].0 > ends[action].1)
                || weighted.iter().map(lead).sum::<Rational>().is_positive()
        };
        let mut changed = false;
        for action in 0..moves.len() {
            if open[moves.start + action]
                && (0..moves.len()).any(|rival| rival != action && beats(rival, action))
            {
                open[moves.start + action] = false;
                changed = true;
            }
        }
        changed
    }

    /// Whether some belief could still make a move best. No single rival need show that none can.
    fn is_defensible(&self, infoset: usize, own: usize) -> Result<bool> {
        let prospects = self.prospects(infoset);
        let action = own - self.tree.moves(infoset).start;
        if prospects
            .iter()
            .any(|ends| ends.iter().all(|rival| rival.0 <= ends[action].1))
        {
            return Ok(true);
        }
        let mut beliefs = Program::new();
        let nodes = beliefs.variables(prospects.len());
        beliefs.constrain(
            nodes.map(|node| (node, Rational::ONE)),
            Relation::Equal,
            Rational::ONE,
        );
        for rival in 0..prospects[0].len() {
            let leads = prospects
                .iter()
                .map(|ends| &ends[rival].0 - &ends[action].1);
            beliefs.constrain(leads.enumerate(), Relation::AtMost, Rational::ZERO);
        }
        Ok(beliefs.feasible_point(self.control)?.is_some())
    }
}
