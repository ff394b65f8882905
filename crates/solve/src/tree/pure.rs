//! The pure Nash equilibria of a tree, for any number of players, without the strategic form.
//!
//! The path of play is chosen first. Whether threats off it can hold it up is then a small search of its own, in
//! `threats`. Where all players but one have few plans, those are tried instead, and the last player only responds.

use rustc_hash::FxHashSet;

use super::answer::too_many;
use super::threats::{Branch, PartialProfile};
use super::{Found, capacity};
use crate::set::Completeness;
use selten_game::tree::{Node, SequenceForm, Tree};
use selten_math::{Control, Error, Result};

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
    let mut search = PathEnumeration::new(tree, keep, control)?;
    match search.run(most) {
        Ok(()) => Ok((search.found, false)),
        Err(Error::Stopped) => Ok((search.found, true)),
        Err(error) => Err(error),
    }
}

struct PathEnumeration<'a> {
    tree: &'a Tree,
    keep: Keep,
    control: &'a Control,
    profile: PartialProfile<'a>,
    /// By set: the mover's set and action before it.
    parents: Vec<Option<(usize, usize)>>,
    /// The player who only responds.
    responder: Option<usize>,
    /// The responder's sequences that are best against the others' present plans.
    best_responses: Option<Vec<bool>>,
    /// The leaves of each path that has its equilibrium, if one for each is enough.
    outcomes: FxHashSet<Vec<usize>>,
    found: Vec<Vec<usize>>,
}

/// Where the choices so far lead.
enum Path {
    Leaves(Vec<usize>),
    /// A set on the way that has no choice yet.
    OpenAt(usize),
}

/// An upper bound on the number of paths of play.
fn path_count(tree: &Tree) -> f64 {
    let mut later: Vec<f64> = Vec::new();
    for node in (0..tree.node_count()).rev() {
        // A mover picks one branch, while a path goes on after every outcome of chance.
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

fn require_few_trials(tree: &Tree, trials: f64, control: &Control) -> Result<()> {
    if trials > MAX_TRIALS {
        return Err(Error::Limit(format!(
            "there are more than {MAX_TRIALS} pure profiles to try, so a complete search would take too long"
        )));
    }
    if control.limits_work() && trials * tree.node_count() as f64 > MAX_WORK {
        let reason = "trying every pure profile of this game would take hours; with `--unlimited` the search lists \
                      what it finds until it is stopped";
        return Err(Error::Limit(reason.into()));
    }
    Ok(())
}

impl<'a> PathEnumeration<'a> {
    fn new(tree: &'a Tree, keep: Keep, control: &'a Control) -> Result<PathEnumeration<'a>> {
        let form = SequenceForm::new(tree, control)?;

        // The player with the most plans only responds, if the others have fewer profiles than the game has paths.
        // A player who is never paid would have every plan as a best response.
        let players = 0..tree.players().len();
        let counts = tree.plan_counts();
        let largest = players
            .clone()
            .filter(|&player| tree.payoff_vectors().any(|paid| !paid[player].is_zero()))
            .max_by(|&a, &b| counts[a].total_cmp(&counts[b]));
        let others = players.filter(|&player| Some(player) != largest);
        let profiles: f64 = others.map(|player| counts[player]).product();
        let paths = path_count(tree);
        if keep != Keep::One {
            require_few_trials(tree, profiles.min(paths), control)?;
        }

        let parents = tree.parent_moves().into_iter();
        Ok(PathEnumeration {
            tree,
            keep,
            control,
            profile: PartialProfile::new(tree, form),
            parents: parents
                .map(|own| own.map(|own| tree.locate_move(own)))
                .collect(),
            responder: largest.filter(|_| profiles < paths),
            best_responses: None,
            outcomes: FxHashSet::default(),
            found: Vec::new(),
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
            if self.keep == Keep::One && !self.found.is_empty() {
                break;
            }

            // Back up to the latest set with an action still to try.
            while let Some(done) = branches.pop_if(|branch| branch.options.is_empty()) {
                self.profile.chosen[done.infoset] = None;
            }
            let Some(branch) = branches.last_mut() else {
                break;
            };
            self.profile.chosen[branch.infoset] = branch.options.pop();
            if Some(self.tree.mover(branch.infoset)) != self.responder {
                self.best_responses = None;
            }
        }
        Ok(())
    }

    /// The next set to choose at. With none left, an equilibrium is recorded if this is one.
    fn advance(&mut self) -> Result<Option<Branch>> {
        // With a responder, the others' whole plans come first.
        if let Some(responder) = self.responder
            && self.best_responses.is_none()
        {
            let others = self
                .open_infosets()
                .find(|&set| self.tree.mover(set) != responder);
            if let Some(infoset) = others {
                return Ok(Some(self.every_action(infoset)));
            }
            let side = &self.profile.sides[responder];
            let earned = self.profile.earnings(responder, &self.profile.used());
            self.best_responses = Some(side.best_sequences(earned, &vec![true; side.count]));
        }

        // Then comes the path, and then the threats that hold it up.
        let leaves = match self.path() {
            Path::Leaves(leaves) => leaves,
            Path::OpenAt(infoset) => return Ok(Some(self.best_actions(infoset))),
        };
        if self.outcomes.contains(&leaves) || !self.profile.find_threats(self.control)? {
            return Ok(None);
        }

        // If all equilibria are wanted, so is every other way to play off the path.
        if self.keep == Keep::All
            && let Some(infoset) = self.open_infosets().next()
        {
            return Ok(Some(self.every_action(infoset)));
        }
        self.found.push(self.actions());
        if self.keep == Keep::Outcomes {
            self.outcomes.insert(leaves);
        }
        Ok(None)
    }

    fn every_action(&self, infoset: usize) -> Branch {
        Branch::new(infoset, 0..self.tree.actions(infoset).len())
    }

    /// Only the responder's best actions, if there is a responder.
    fn best_actions(&self, infoset: usize) -> Branch {
        let Some(best) = &self.best_responses else {
            return self.every_action(infoset);
        };
        let best = &best[self.profile.form.sequences(infoset)];
        Branch::new(infoset, (0..best.len()).filter(|&action| best[action]))
    }

    /// By set: the action, or the first wherever the player's own moves never lead.
    fn actions(&self) -> Vec<usize> {
        let used = self.profile.used();
        let mut actions = vec![0; self.tree.infoset_count()];
        for (set, action) in actions.iter_mut().enumerate() {
            if used[self.tree.mover(set)][self.profile.form.parent(set)] {
                *action = self.profile.action(set);
            }
        }
        actions
    }

    /// The sets without a choice to which their players' own choices lead.
    fn open_infosets(&self) -> impl Iterator<Item = usize> + '_ {
        let chosen = &self.profile.chosen;
        (0..chosen.len()).filter(move |&infoset| {
            chosen[infoset].is_none()
                && self.parents[infoset].is_none_or(|(set, action)| chosen[set] == Some(action))
        })
    }

    fn path(&self) -> Path {
        let tree = self.tree;
        let mut leaves = Vec::new();
        let mut pending = vec![0];
        while let Some(node) = pending.pop() {
            match tree.node(node) {
                Node::Leaf(_) => leaves.push(node),
                Node::Chance(_) => {
                    let drawn = tree.branches_taken(&[], node, &[]);
                    pending.extend(drawn.map(|(child, _)| child));
                }
                Node::Decision { infoset, .. } => match self.profile.chosen[infoset] {
                    Some(action) => pending.extend(tree.children(node).nth(action)),
                    None => return Path::OpenAt(infoset),
                },
            }
        }
        Path::Leaves(leaves)
    }
}
