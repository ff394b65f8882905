//! Every equilibrium in pure strategies, for any number of players.
//!
//! The search fixes the path of play first and then the sets off it, and prunes by bounds on the payoffs. A profile
//! that survives is an equilibrium if `support` finds beliefs for it.

use super::bounds::{PayoffBounds, is_undecided};
use super::support::{Verdict, support};
use super::{Assessment, Candidates, Request};
use crate::set::Reason;
use crate::tree::capacity;
use selten_game::tree::{Behaviour, Node, Tree};
use selten_math::{Control, Error, Result};

/// A set at which the search has made a choice.
struct Branch {
    /// By move: it could still be made before that choice.
    open: Vec<bool>,
    infoset: usize,
    /// The next one last.
    untried: Vec<usize>,
    on_path: bool,
    /// None of its moves has passed the bounds so far.
    is_dead_end: bool,
}

/// Gives up, and says so, once it has looked at `max_nodes` nodes in all.
pub(super) fn equilibria(
    tree: &Tree,
    request: Request,
    max_nodes: usize,
    control: &Control,
) -> Result<Candidates> {
    let mut found = Vec::new();
    let ended = search(tree, request, max_nodes, &mut found, control);
    let mut listing = Candidates::isolated(found);
    match ended {
        Err(Error::Stopped) => listing.completeness.note(Reason::Stopped),
        other => listing.completeness = other?.into(),
    }
    Ok(listing)
}

/// Gives the reason if the list may lack some.
fn search(
    tree: &Tree,
    request: Request,
    max_nodes: usize,
    found: &mut Vec<Assessment>,
    control: &Control,
) -> Result<Option<Reason>> {
    let mut partial = PartialProfile::new(tree);
    let mut bounds = PayoffBounds::new(tree, request.concept, control)?;
    let mut doubt = None;
    for step in 0.. {
        control.report("partial profiles", step as u64, None)?;
        if step > max_nodes / tree.node_count() {
            return Ok(Some(Reason::PureSearchLimit));
        }

        // Only a whole profile that has passed the bounds is worth a search for beliefs.
        if partial.passes(&mut bounds)? && !partial.branch() {
            let profile = partial.profile();
            match support(tree, &profile, request.concept, control)? {
                Verdict::Fails(_) => {}
                Verdict::Undecided(infoset) => doubt = Some(super::undecided(tree, infoset)),
                Verdict::Holds(_) if found.len() == capacity(tree) => {
                    return Ok(Some(Reason::TooManyProfiles(found.len())));
                }
                Verdict::Holds(beliefs) => {
                    found.push(Assessment::new(profile, beliefs));
                    if request.one {
                        return Ok(None);
                    }
                    if request.outcomes {
                        partial.leave_outcome();
                    }
                }
            }
        }
        if !partial.try_next_move() {
            break;
        }
    }
    Ok(doubt)
}

/// The state of a depth-first search through the pure profiles.
struct PartialProfile<'a> {
    tree: &'a Tree,
    /// By move: it may still be made.
    open: Vec<bool>,
    branches: Vec<Branch>,
    /// The latest choice: a set and a move.
    chosen: Option<(usize, usize)>,
    /// The latest set at which every move failed. It is tried first, so that the search backs up to the cause at once.
    last_conflict: Option<usize>,
}

impl<'a> PartialProfile<'a> {
    fn new(tree: &'a Tree) -> PartialProfile<'a> {
        PartialProfile {
            tree,
            open: vec![true; tree.move_count()],
            branches: Vec::new(),
            chosen: None,
            last_conflict: None,
        }
    }

    /// Closes the moves that the bounds rule out, and says whether the choices so far can still be right.
    fn passes(&mut self, bounds: &mut PayoffBounds) -> Result<bool> {
        if !bounds.narrow(&mut self.open)? {
            return Ok(false);
        }
        if let Some((infoset, own)) = self.chosen
            && !bounds.is_defensible(infoset, own)?
        {
            return Ok(false);
        }
        if let Some(branch) = self.branches.last_mut() {
            branch.is_dead_end = false;
        }
        Ok(true)
    }

    /// Opens a branch at the next set to decide. False if all are decided.
    fn branch(&mut self) -> bool {
        let tree = self.tree;
        let on_path = self.undecided_on_path();
        let mut off_path = self
            .last_conflict
            .into_iter()
            .chain((0..tree.infoset_count()).rev());
        let next = on_path.or_else(|| off_path.find(|&set| is_undecided(tree, &self.open, set)));
        let Some(infoset) = next else {
            return false;
        };
        let open = std::mem::take(&mut self.open);
        self.branches.push(Branch {
            untried: tree.moves(infoset).rev().filter(|&own| open[own]).collect(),
            open,
            infoset,
            on_path: on_path.is_some(),
            is_dead_end: true,
        });
        true
    }

    /// An undecided set that play is sure to reach.
    fn undecided_on_path(&self) -> Option<usize> {
        let tree = self.tree;
        let mut pending = vec![0];
        while let Some(node) = pending.pop() {
            match tree.node(node) {
                Node::Leaf(_) => {}
                Node::Decision { infoset, .. } if is_undecided(tree, &self.open, infoset) => {
                    return Some(infoset);
                }
                Node::Decision { infoset, .. } => {
                    pending.extend(tree.children(node).nth(self.action(infoset)));
                }
                Node::Chance(_) => {
                    let drawn = tree.branches_taken(&[], node, &[]);
                    pending.extend(drawn.map(|(child, _)| child));
                }
            }
        }
        None
    }

    /// The first open action at a set.
    fn action(&self, infoset: usize) -> usize {
        let open = &self.open[self.tree.moves(infoset)];
        open.iter().take_while(|&&is_open| !is_open).count()
    }

    fn profile(&self) -> Behaviour {
        self.tree.pure_behaviour(|infoset| self.action(infoset))
    }

    /// Drops the choices that would leave the path of play as it is.
    fn leave_outcome(&mut self) {
        while self.branches.pop_if(|branch| !branch.on_path).is_some() {}
    }

    /// Backs up to the latest set with a move still to try, and makes that move. False if there is none.
    fn try_next_move(&mut self) -> bool {
        while let Some(branch) = self.branches.last_mut() {
            if let Some(own) = branch.untried.pop() {
                self.open.clone_from(&branch.open);
                self.open[self.tree.moves(branch.infoset)].fill(false);
                self.open[own] = true;
                self.chosen = Some((branch.infoset, own));
                return true;
            }
            if branch.is_dead_end {
                self.last_conflict = Some(branch.infoset);
            }
            self.branches.pop();
        }
        false
    }
}
