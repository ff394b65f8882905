//! Equilibria with beliefs: weak and full perfect Bayesian, and sequential. Also the Nash and subgame-perfect
//! equilibria of trees with three or more players, which share their polynomials.
//!
//! Nothing here knows of the language. The conditions themselves are defined in [`selten_verify::beliefs`].

mod agents;
mod bounds;
mod candidates;
mod logit;
pub mod nash;
mod one;
mod perturbed;
mod piece;
mod postpone;
mod pure;
mod region;
pub mod signalling;
mod split;
mod subsets;
mod support;
mod tremble;

pub use agents::Agents;
use candidates::Candidates;
pub use one::one;
pub use region::Mix;
use signalling::{Account, Criterion, Signalling};
pub use split::Layout;
pub use support::{Implications, Inference, Verdict, support, verify};

use crate::set::{EquilibriumSet, Reason};
use crate::tree::{Admissibility, movers, symmetric_equilibria};
use selten_game::tree::Tree;
use selten_math::{Control, Error, Result};
pub use selten_verify::beliefs::{Assessment, Concept, Equilibrium, Irrational};

/// Which equilibria are wanted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Request {
    pub concept: Concept,
    pub criterion: Option<Criterion>,
    pub pure: bool,
    pub symmetric: bool,
    pub undominated: bool,
    /// One for each path of play.
    pub outcomes: bool,
    pub one: bool,
}

/// That the search for consistent beliefs at this information set gave up.
pub fn undecided(tree: &Tree, infoset: usize) -> Reason {
    Reason::BeliefsUndecided(tree.players()[tree.mover(infoset)].clone())
}

/// The checked equilibria, pure ones first, and for a signalling game their families.
pub fn solve(
    tree: &Tree,
    request: Request,
    control: &Control,
) -> Result<(EquilibriumSet<Equilibrium>, Option<Account>)> {
    tree.require_perfect_recall()?;
    let is_filtered = request.symmetric || request.undominated;
    let game = Signalling::recognise(tree).filter(|_| !is_filtered);
    if request.criterion.is_some() && game.is_none() {
        return Err(Error::Invalid(
            "a criterion refines all the equilibria of a signalling game, and no others".into(),
        ));
    }
    if request.one && !request.pure && !is_filtered && request.criterion.is_none() {
        return Ok((EquilibriumSet::one(one(tree, control)?), None));
    }
    let (mut listing, mut account) = match &game {
        Some(game) => {
            let request = Request {
                outcomes: request.outcomes || request.one,
                ..request
            };
            signalling::solve(tree, game, request, control)
                .map(|(listing, account)| (listing, Some(account)))?
        }
        None if is_filtered => (filtered(tree, request, control)?, None),
        None => (general(tree, request, control)?, None),
    };
    listing.sort();
    listing.narrow(
        tree,
        Request {
            outcomes: request.outcomes && game.is_none(),
            ..request
        },
    );
    account = account.filter(|_| !request.one || listing.corners.is_empty());
    // The trembles of a signalling game's sender can give any belief, so consistency asks nothing more there.
    let set = listing.certify(
        tree,
        if game.is_some() {
            Concept::Perfect
        } else {
            request.concept
        },
        request.criterion,
        control,
    )?;
    Ok((set, account))
}

fn general(tree: &Tree, request: Request, control: &Control) -> Result<Candidates> {
    // One is quickly found, and is something to show if the search for all is stopped.
    let first = (!request.pure)
        .then(|| one::candidate(tree, control).ok())
        .flatten();
    let mut listing = match split::equilibria(tree, request, control) {
        Err(Error::Stopped) => Candidates::none(Reason::Stopped),
        Err(limit @ Error::Limit(_)) if !request.pure => Candidates::none(Reason::Refused(limit)),
        other => other?,
    };
    if listing.corners.is_empty() && listing.completeness.is_stopped() {
        listing.append(Candidates::isolated(first.into_iter().collect()));
    } else if listing.corners.is_empty() && listing.has_gaps() && !request.pure {
        piece::add_samples(
            tree,
            Request {
                outcomes: true,
                ..request
            },
            &mut listing,
            control,
        )?;
    }
    Ok(listing)
}

fn filtered(tree: &Tree, request: Request, control: &Control) -> Result<Candidates> {
    let twins = request
        .symmetric
        .then(|| nash::twin_moves(tree, control))
        .transpose()?;
    let layout = Layout::of(tree, control)?;
    let mut listing =
        if twins.is_some() && !request.pure && layout.has_no_surprises && layout.pieces == 1 {
            match movers(tree).len() {
                2 => Candidates::of_profiles(symmetric_equilibria(tree, control)?),
                _ => nash::symmetric_equilibria(tree, control)?,
            }
        } else {
            let mut all = general(
                tree,
                Request {
                    one: false,
                    outcomes: false,
                    ..request
                },
                control,
            )?;
            twins
                .iter()
                .for_each(|twins| nash::keep_symmetric(&mut all, twins));
            all
        };
    if request.undominated {
        let mut judge = Admissibility::new(tree, control)?;
        let found = listing
            .into_found()
            .retaining(|profile| Ok(judge.dominated_plan(profile, control)?.is_none()))?;
        listing = Candidates::of_profiles(found);
    }
    Ok(listing)
}
