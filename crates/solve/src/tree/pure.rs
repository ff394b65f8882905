//! The pure Nash equilibria of a tree, for any number of players, without the strategic form.
//!
//! The path of play is chosen first. Whether threats off it can hold it up is then a small search of its own: take a
//! deviation that gains, and change an action that it meets; if no such change can stop it, jump back to the last
//! choice that it met (Prosser, "Hybrid algorithms for the constraint satisfaction problem", 1993). Where all players
//! but one have few plans, those are tried instead, and the last player only responds.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::answer::too_many;
use super::duel::Side;
use super::{Found, capacity};
use crate::set::Completeness;
use selten_game::tree::{Node, SequenceForm, Tree};
use selten_math::{Control, Error, Rational, Result};

/// A complete search is refused if it would try more paths of play, or profiles of all but one player, than this.
const MAX_TRIALS: f64 = 1e9;
/// Unless work is unlimited, so is one in which those trials times the nodes are more than this.
const MAX_WORK: f64 = 3e11;

/// Which equilibria are wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keep {
    One,
    /// One for each path of play.
    Outcomes,
    /// Strategies that differ only where the player's own moves never lead are one.
    All,
}

pub fn pure_equilibria(tree: &Tree, keep: Keep, control: &Control) -> Result<Found> {
    let (found, stopped) = search(tree, keep, capacity(tree), control)?;
    Ok(Found {
        completeness: Completeness::unless_stopped(stopped),
        ..Found::isolated(
            found
                .iter()
                .map(|actions| tree.pure_behaviour(|set| actions[set]))
                .collect(),
        )
    })
}

/// Each equilibrium as an action for each set, and whether the search was stopped.
pub(super) fn search(
    tree: &Tree,
    keep: Keep,
    most: usize,
    control: &Control,
) -> Result<(Vec<Vec<usize>>, bool)> {
    let mut search = Search::new(tree, keep, control)?;
    match search.run(most) {
        Ok(()) => Ok((search.found, false)),
        Err(Error::Stopped) => Ok((search.found, true)),
        Err(error) => Err(error),
    }
}

struct Search<'a> {
    tree: &'a Tree,
    keep: Keep,
    control: &'a Control,
    form: SequenceForm,
    sides: Vec<Side>,
    /// By set: the mover's set and action before it.
    parents: Vec<Option<(usize, usize)>>,
    chosen: Vec<Option<usize>>,
    /// What is tried first at a set that is not chosen: the last threat made there.
    habits: Vec<usize>,
    /// The player who only responds, and the sequences that are best against the others' present plans.
    responder: Option<usize>,
    replies: Option<Vec<bool>>,
    outcomes: FxHashSet<Vec<usize>>,
    found: Vec<Vec<usize>>,
}

/// A set at which actions are being tried, and those still to try, the next one last.
struct Branch {
    infoset: usize,
    options: Vec<usize>,
    /// The earlier branches that share the blame for the failures here.
    blamed: BTreeSet<usize>,
}

impl Branch {
    fn new(infoset: usize, options: impl DoubleEndedIterator<Item = usize>) -> Branch {
        Branch {
            infoset,
            options: options.rev().collect(),
            blamed: BTreeSet::new(),
        }
    }
}

/// An upper bound on the number of paths of play.
fn path_count(tree: &Tree) -> f64 {
    let mut later: Vec<f64> = Vec::new();
    for node in (0..tree.node_count()).rev() {
        let below = later.drain(later.len() - tree.branches(node).len()..);
        let count = if tree.infoset_at(node).is_some() {
            below.sum()
        } else {
            below.product()
        };
        later.push(count);
    }
    later[0]
}

impl<'a> Search<'a> {
    fn new(tree: &'a Tree, keep: Keep, control: &'a Control) -> Result<Search<'a>> {
        let form = SequenceForm::new(tree, control)?;
        let players = 0..tree.players().len();
        let counts = tree.plan_counts();
        let cares = |&player: &usize| {
            tree.payoff_vectors()
                .any(|payoffs| !payoffs[player].is_zero())
        };
        let largest = players
            .clone()
            .filter(cares)
            .max_by(|&a, &b| counts[a].total_cmp(&counts[b]));
        let others: f64 = players
            .clone()
            .filter(|&player| Some(player) != largest)
            .map(|player| counts[player])
            .product();
        let paths = path_count(tree);
        if keep != Keep::One && others.min(paths) > MAX_TRIALS {
            return Err(Error::Limit(format!(
                "there are more than {MAX_TRIALS} pure profiles to try, so a complete search would take too long"
            )));
        }
        if keep != Keep::One
            && control.limits_work()
            && others.min(paths) * tree.node_count() as f64 > MAX_WORK
        {
            return Err(Error::Limit("trying every pure profile of this game would take hours; with `--unlimited` the search lists what it finds until it is stopped".into()));
        }
        Ok(Search {
            sides: players.map(|player| Side::new(&form, player)).collect(),
            parents: tree
                .parent_moves()
                .into_iter()
                .map(|parent| parent.map(|parent| tree.locate_move(parent)))
                .collect(),
            chosen: vec![None; tree.infoset_count()],
            habits: vec![0; tree.infoset_count()],
            responder: largest.filter(|_| others < paths),
            replies: None,
            outcomes: FxHashSet::default(),
            found: Vec::new(),
            tree,
            keep,
            control,
            form,
        })
    }

    fn run(&mut self, most: usize) -> Result<()> {
        let mut branches: Vec<Branch> = Vec::new();
        for step in 0.. {
            self.control.report("partial profiles", step, None)?;
            branches.extend(self.advance()?);
            if self.found.len() > most {
                return Err(too_many(most));
            }
            while let Some(done) = branches.pop_if(|branch| branch.options.is_empty()) {
                self.chosen[done.infoset] = None;
            }
            let Some(branch) = branches
                .last_mut()
                .filter(|_| self.keep != Keep::One || self.found.is_empty())
            else {
                break;
            };
            self.chosen[branch.infoset] = branch.options.pop();
            if Some(self.tree.mover(branch.infoset)) != self.responder {
                self.replies = None;
            }
        }
        Ok(())
    }

    /// The next set to choose at. With none left, an equilibrium is recorded if this is one.
    fn advance(&mut self) -> Result<Option<Branch>> {
        let tree = self.tree;
        let all = |infoset: usize| Branch::new(infoset, 0..tree.actions(infoset).len());
        if let Some(responder) = self.responder.filter(|_| self.replies.is_none()) {
            if let Some(infoset) = self
                .open_infosets()
                .find(|&infoset| tree.mover(infoset) != responder)
            {
                return Ok(Some(all(infoset)));
            }
            let side = &self.sides[responder];
            self.replies = Some(side.best_sequences(
                self.earnings(responder, &self.used()),
                &vec![true; side.count],
            ));
        }
        let leaves = match self.path() {
            Ok(leaves) => leaves,
            Err(infoset) => {
                let first = self.form.sequences(infoset).start;
                let is_best = |action: &usize| {
                    self.replies
                        .as_ref()
                        .is_none_or(|best| best[first + action])
                };
                return Ok(Some(Branch::new(
                    infoset,
                    (0..tree.actions(infoset).len()).filter(is_best),
                )));
            }
        };
        if self.outcomes.contains(&leaves) || !self.find_threats()? {
            return Ok(None);
        }
        if let Some(infoset) = self
            .open_infosets()
            .next()
            .filter(|_| self.keep == Keep::All)
        {
            return Ok(Some(all(infoset)));
        }
        let used = self.used();
        let action = |set: usize| {
            if used[tree.mover(set)][self.form.parent(set)] {
                self.action(set)
            } else {
                0
            }
        };
        self.found
            .push((0..tree.infoset_count()).map(action).collect());
        self.outcomes
            .extend((self.keep == Keep::Outcomes).then_some(leaves));
        Ok(None)
    }

    /// The sets without a choice to which their players' own choices lead.
    fn open_infosets(&self) -> impl Iterator<Item = usize> + '_ {
        let is_reached = |infoset: usize| {
            self.parents[infoset].is_none_or(|(set, action)| self.chosen[set] == Some(action))
        };
        (0..self.chosen.len())
            .filter(move |&infoset| self.chosen[infoset].is_none() && is_reached(infoset))
    }

    fn action(&self, infoset: usize) -> usize {
        self.chosen[infoset].unwrap_or(self.habits[infoset])
    }

    /// The leaves that the choices reach, or a set on the way that has no choice yet.
    fn path(&self) -> std::result::Result<Vec<usize>, usize> {
        let mut leaves = Vec::new();
        let mut pending = vec![0];
        while let Some(node) = pending.pop() {
            match self.tree.node(node) {
                Node::Leaf(_) => leaves.push(node),
                Node::Chance(_) => pending.extend(
                    self.tree
                        .branches_taken(&[], node, &[])
                        .map(|(child, _)| child),
                ),
                Node::Decision { infoset, .. } => pending.extend(
                    self.tree
                        .children(node)
                        .nth(self.chosen[infoset].ok_or(infoset)?),
                ),
            }
        }
        Ok(leaves)
    }

    /// By player: the sequences that the choices and habits follow.
    fn used(&self) -> Vec<Vec<bool>> {
        let picks = |player| {
            self.form
                .infosets(player)
                .iter()
                .map(|&set| self.form.sequences(set).start + self.action(set))
        };
        self.sides
            .iter()
            .enumerate()
            .map(|(player, side)| side.followed(picks(player)))
            .collect()
    }

    fn earnings(&self, player: usize, used: &[Vec<bool>]) -> Vec<Rational> {
        let mut earned = vec![Rational::ZERO; self.sides[player].count];
        for (sequences, payoffs) in self.form.entries() {
            if (0..used.len())
                .all(|other| other == player || used[other][sequences[other] as usize])
            {
                earned[sequences[player] as usize] += &payoffs[player];
            }
        }
        earned
    }

    /// A player who gains by deviating, the sequences of the deviation, and what the player gets without it.
    fn deviation(&self) -> Option<(usize, Vec<bool>, Rational)> {
        let used = self.used();
        self.sides.iter().enumerate().find_map(|(player, side)| {
            let mut values = self.earnings(player, &used);
            let actual: Rational = values
                .iter()
                .zip(&used[player])
                .filter(|(_, used)| **used)
                .map(|(value, _)| value)
                .sum();
            let best = side.settle(&mut values, |_| true);
            (values[0] > actual).then(|| (player, side.followed(best), actual))
        })
    }

    /// Whether the sets without a choice can be played so that nobody deviates. If so, the habits say how.
    fn find_threats(&mut self) -> Result<bool> {
        let mut branches: Vec<Branch> = Vec::new();
        while let Some((player, plan, actual)) = self.deviation() {
            self.control.check()?;
            match self.counter(player, &plan, &actual) {
                Ok(branch) => branches.push(branch),
                Err(met) => {
                    let mut blamed: BTreeSet<usize> = (0..branches.len())
                        .filter(|&k| met.contains(&branches[k].infoset))
                        .collect();
                    loop {
                        let last = blamed.pop_last();
                        branches
                            .drain(last.map_or(0, |last| last + 1)..)
                            .for_each(|left| self.chosen[left.infoset] = None);
                        let Some(branch) = branches.last_mut() else {
                            return Ok(false);
                        };
                        branch.blamed.append(&mut blamed);
                        if !branch.options.is_empty() {
                            break;
                        }
                        blamed = std::mem::take(&mut branch.blamed);
                    }
                }
            }
            if let Some(branch) = branches.last_mut() {
                self.chosen[branch.infoset] = branch.options.pop();
                self.habits[branch.infoset] = self.action(branch.infoset);
            }
        }
        branches
            .iter()
            .for_each(|branch| self.chosen[branch.infoset] = None);
        Ok(true)
    }

    /// A set at which another action hurts the deviation, harshest actions first. If the deviation gains whatever is
    /// done at the sets without a choice, the others that it meets.
    fn counter(
        &self,
        player: usize,
        plan: &[bool],
        actual: &Rational,
    ) -> std::result::Result<Branch, FxHashSet<usize>> {
        let tree = self.tree;
        let mut met = FxHashSet::default();
        // A node, whether the habits lead to it, and where its children begin in this list.
        let mut nodes = vec![(0, true, 0)];
        for place in 0.. {
            let Some(&(node, usual, _)) = nodes.get(place) else {
                break;
            };
            nodes[place].2 = nodes.len();
            let children = tree.children(node).enumerate();
            match tree.infoset_at(node) {
                None => nodes.extend(
                    tree.branches_taken(&[], node, &[])
                        .map(|(child, _)| (child, usual, 0)),
                ),
                Some(set) if tree.mover(set) == player => {
                    let first = self.form.sequences(set).start;
                    nodes.extend(
                        children
                            .filter(|(action, _)| plan[first + action])
                            .map(|(_, child)| (child, usual, 0)),
                    );
                }
                Some(set) => {
                    met.insert(set);
                    let possible = children.filter(|(action, _)| {
                        self.chosen[set].is_none_or(|chosen| chosen == *action)
                    });
                    nodes
                        .extend(possible.map(|(action, child)| {
                            (child, usual && action == self.action(set), 0)
                        }));
                }
            }
        }
        let mut floors = vec![Rational::ZERO; nodes.len()];
        let mut branch = None;
        for (place, &(node, usual, first)) in nodes.iter().enumerate().rev() {
            let below = &floors[first..nodes.get(place + 1).map_or(nodes.len(), |next| next.2)];
            floors[place] = match tree.node(node) {
                Node::Leaf(payoffs) => payoffs[player].clone(),
                Node::Chance(_) => tree
                    .branches_taken(&[], node, &[])
                    .zip(below)
                    .map(|((_, odds), floor)| odds * floor)
                    .sum(),
                Node::Decision { infoset, .. } => {
                    let mut options: Vec<usize> = (0..below.len()).collect();
                    options.sort_by_key(|&action| &below[action]);
                    let floor = below[options[0]].clone();
                    if usual && below.len() > 1 && below[self.habits[infoset]] > floor {
                        branch = Some(Branch::new(infoset, options.into_iter()));
                    }
                    floor
                }
            };
        }
        branch.filter(|_| floors[0] <= *actual).ok_or(met)
    }
}
