//! Whether threats off the path can hold up a pure path of play.
//!
//! Take a deviation that gains, and change an action that it meets. If no such change can stop it, jump back to the
//! last choice that it met (Prosser, "Hybrid algorithms for the constraint satisfaction problem", 1993).

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::treeplex::Treeplex;
use selten_game::tree::{Node, SequenceForm, Tree};
use selten_math::{Control, Rational, Result};

/// A pure profile in which only some sets have a firm choice.
pub(super) struct PartialProfile<'a> {
    pub tree: &'a Tree,
    pub form: SequenceForm,
    /// By player.
    pub sides: Vec<Treeplex>,
    /// By set.
    pub chosen: Vec<Option<usize>>,
    /// What is played at a set without a choice: the last threat made there.
    defaults: Vec<usize>,
}

/// A set at which actions are being tried.
pub(super) struct Branch {
    pub infoset: usize,
    /// Those still to try, the next one last.
    pub options: Vec<usize>,
    /// The conflict set: the earlier branches that share the blame for the failures here.
    conflicts: BTreeSet<usize>,
}

impl Branch {
    pub fn new(infoset: usize, options: impl DoubleEndedIterator<Item = usize>) -> Branch {
        Branch {
            infoset,
            options: options.rev().collect(),
            conflicts: BTreeSet::new(),
        }
    }
}

/// A pure plan by which a player gains.
struct Deviation {
    player: usize,
    /// By sequence: the plan uses it.
    plan: Vec<bool>,
    /// What the player gets without it.
    actual: Rational,
}

/// What can be done about a deviation.
enum Counter {
    /// Another action at this set hurts it. The harshest come first.
    Threat(Branch),
    /// It gains whatever is done at the sets without a choice. These are the others' sets that it can meet.
    Conflict(FxHashSet<usize>),
}

/// A node that a deviation can reach, in a list in breadth-first order.
#[derive(Clone, Copy)]
struct Reachable {
    node: usize,
    /// It is reached with the defaults as they are.
    by_default: bool,
    /// Where its children begin in the list.
    first_child: usize,
}

impl Reachable {
    fn new(node: usize, by_default: bool) -> Reachable {
        Reachable {
            node,
            by_default,
            first_child: 0,
        }
    }
}

impl<'a> PartialProfile<'a> {
    /// Without any choice.
    pub fn new(tree: &'a Tree, form: SequenceForm) -> PartialProfile<'a> {
        let players = 0..tree.players().len();
        PartialProfile {
            tree,
            sides: players.map(|player| Treeplex::new(&form, player)).collect(),
            form,
            chosen: vec![None; tree.infoset_count()],
            defaults: vec![0; tree.infoset_count()],
        }
    }

    pub fn action(&self, infoset: usize) -> usize {
        self.chosen[infoset].unwrap_or(self.defaults[infoset])
    }

    /// By player: the sequences that the choices and defaults follow.
    pub fn used(&self) -> Vec<Vec<bool>> {
        let mut used = Vec::with_capacity(self.sides.len());
        for (player, side) in self.sides.iter().enumerate() {
            let sets = self.form.infosets(player).iter();
            let picks = sets.map(|&set| self.form.sequences(set).start + self.action(set));
            used.push(side.followed(picks));
        }
        used
    }

    /// What each of a player's sequences earns by itself against the others' used ones.
    pub fn earnings(&self, player: usize, used: &[Vec<bool>]) -> Vec<Rational> {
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

    /// The best response of the first player who gains by it.
    fn deviation(&self) -> Option<Deviation> {
        let used = self.used();
        for (player, side) in self.sides.iter().enumerate() {
            let mut values = self.earnings(player, &used);
            let played = values.iter().zip(&used[player]).filter(|(_, used)| **used);
            let actual: Rational = played.map(|(value, _)| value).sum();
            let best = side.maximise(&mut values, |_| true);
            if values[0] > actual {
                return Some(Deviation {
                    player,
                    plan: side.followed(best),
                    actual,
                });
            }
        }
        None
    }

    /// Whether the sets without a choice can be played so that nobody deviates. If so, the defaults say how.
    pub fn find_threats(&mut self, control: &Control) -> Result<bool> {
        let mut branches: Vec<Branch> = Vec::new();
        while let Some(deviation) = self.deviation() {
            control.check()?;
            match self.counter(&deviation) {
                Counter::Threat(branch) => branches.push(branch),
                Counter::Conflict(met) => self.jump_back(&mut branches, &met),
            }
            let Some(branch) = branches.last_mut() else {
                return Ok(false);
            };
            self.chosen[branch.infoset] = branch.options.pop();
            self.defaults[branch.infoset] = self.action(branch.infoset);
        }

        // The threats stay as defaults, so that the caller may still choose at their sets.
        for branch in &branches {
            self.chosen[branch.infoset] = None;
        }
        Ok(true)
    }

    /// Undoes the branches after the latest that is to blame and has an action left, or all if there is none.
    fn jump_back(&mut self, branches: &mut Vec<Branch>, met: &FxHashSet<usize>) {
        let mut conflicts: BTreeSet<usize> = (0..branches.len())
            .filter(|&place| met.contains(&branches[place].infoset))
            .collect();
        loop {
            let kept = conflicts.pop_last().map_or(0, |last| last + 1);
            for undone in branches.drain(kept..) {
                self.chosen[undone.infoset] = None;
            }
            let Some(branch) = branches.last_mut() else {
                return;
            };

            // A branch that runs out of actions hands on the blame for all its failures.
            branch.conflicts.append(&mut conflicts);
            if !branch.options.is_empty() {
                return;
            }
            conflicts = std::mem::take(&mut branch.conflicts);
        }
    }

    fn counter(&self, deviation: &Deviation) -> Counter {
        let tree = self.tree;
        let mut met = FxHashSet::default();
        let nodes = self.reachable(deviation, &mut met);

        // Work out the least that the deviator gets from each node on, if every open choice goes against it.
        let mut floors = vec![Rational::ZERO; nodes.len()];
        let mut threat = None;
        for (place, own) in nodes.iter().enumerate().rev() {
            let end = nodes
                .get(place + 1)
                .map_or(nodes.len(), |next| next.first_child);
            let below = &floors[own.first_child..end];
            floors[place] = match tree.node(own.node) {
                Node::Leaf(payoffs) => payoffs[deviation.player].clone(),
                Node::Chance(_) => {
                    let drawn = tree.branches_taken(&[], own.node, &[]).zip(below);
                    drawn.map(|((_, odds), floor)| odds * floor).sum()
                }
                Node::Decision { infoset, .. } => {
                    // The earliest set whose default is too mild is the one to change.
                    let mut options: Vec<usize> = (0..below.len()).collect();
                    options.sort_by_key(|&action| &below[action]);
                    let floor = below[options[0]].clone();
                    if own.by_default && below.len() > 1 && below[self.defaults[infoset]] > floor {
                        threat = Some(Branch::new(infoset, options.into_iter()));
                    }
                    floor
                }
            };
        }
        match threat {
            Some(branch) if floors[0] <= deviation.actual => Counter::Threat(branch),
            _ => Counter::Conflict(met),
        }
    }

    /// The nodes that a deviation reaches by some actions at the sets without a choice. Adds the others' sets to `met`.
    fn reachable(&self, deviation: &Deviation, met: &mut FxHashSet<usize>) -> Vec<Reachable> {
        let tree = self.tree;
        let mut nodes = vec![Reachable::new(0, true)];
        let mut place = 0;
        while let Some(&Reachable {
            node, by_default, ..
        }) = nodes.get(place)
        {
            nodes[place].first_child = nodes.len();
            place += 1;
            let Some(set) = tree.infoset_at(node) else {
                let drawn = tree.branches_taken(&[], node, &[]);
                nodes.extend(drawn.map(|(child, _)| Reachable::new(child, by_default)));
                continue;
            };
            let children = tree.children(node).enumerate();
            if tree.mover(set) == deviation.player {
                let first = self.form.sequences(set).start;
                let planned = children.filter(|(action, _)| deviation.plan[first + action]);
                nodes.extend(planned.map(|(_, child)| Reachable::new(child, by_default)));
                continue;
            }
            met.insert(set);
            for (action, child) in children {
                if self.chosen[set].is_none_or(|chosen| chosen == action) {
                    nodes.push(Reachable::new(
                        child,
                        by_default && action == self.action(set),
                    ));
                }
            }
        }
        nodes
    }
}
