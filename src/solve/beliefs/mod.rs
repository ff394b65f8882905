//! Equilibria with beliefs: weak and full perfect Bayesian, and sequential.
//!
//! Nothing here knows of the language. The conditions themselves are defined in [`crate::solve::check::beliefs`].

mod listing;
mod pure;
mod region;
pub mod signalling;
mod subsets;
mod support;

pub use listing::{Assessment, Listing};
pub use region::Mix;
use signalling::{Account, Criterion, MAX_CORNERS, Signalling};
pub use support::{Verdict, belief_corners, support, verify};

use crate::game::tree::Tree;
use crate::math::{Control, Result};
pub use crate::solve::check::beliefs::Concept;

/// Which equilibria are wanted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Request {
    pub concept: Concept,
    pub criterion: Option<Criterion>,
    pub pure: bool,
    /// One for each path of play.
    pub outcomes: bool,
    pub one: bool,
}

fn undecided(tree: &Tree, infoset: usize) -> String {
    let (player, name) = (&tree.players()[tree.mover(infoset)], tree.infoset_name(infoset));
    format!("the search for consistent beliefs for {player} at {name} reached its limit")
}

pub fn solve(tree: &Tree, request: Request, control: &Control) -> Result<(Listing, Option<Account>)> {
    tree.require_perfect_recall()?;
    let (mut listing, account) = match Signalling::recognise(tree) {
        Some(game) => signalling::solve(tree, &game, request, control).map(|(l, a)| (l, Some(a)))?,
        None => (pure::equilibria(tree, request, usize::MAX, control)?, None),
    };
    listing.sort();
    Ok((listing, account))
}
