//! Equilibria with beliefs: weak and full perfect Bayesian, and sequential. Also the Nash and subgame-perfect
//! equilibria of trees with three or more players, which share their polynomials.
//!
//! Nothing here knows of the language. The conditions themselves are defined in [`selten_verify::beliefs`].

mod agents;
mod bounds;
mod candidates;
pub(crate) mod conditions;
mod layout;
mod logit;
pub mod nash;
mod one;
mod perturbed;
mod piece;
mod postpone;
mod pure;
mod refined;
mod region;
mod sieve;
pub mod signalling;
mod split;
mod subsets;
mod support;
mod symbols;
mod tremble;

use crate::set::{EquilibriumSet, Reason};
use crate::tree::{movers, symmetric_equilibria};
use candidates::Candidates;
use selten_game::tree::Tree;
use selten_math::{Control, Error, Result};
use signalling::{Classification, Criterion, Signalling};

pub use agents::Agents;
pub use conditions::Goal;
pub use layout::Layout;
pub use logit::AgentValues;
pub use one::one;
pub use refined::Refinement;
pub use region::Mix;
pub use support::{Implications, Inference, Verdict, support, verify};
pub(crate) use symbols::Symbols;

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
) -> Result<(EquilibriumSet<Equilibrium>, Option<Classification>)> {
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

    // A signalling game has a solver of its own, which sees to `outcomes` itself.
    let mut classification = None;
    let mut found = if let Some(game) = &game {
        let outcomes = request.outcomes || request.one;
        let (found, families) = signalling::solve(
            tree,
            game,
            Request {
                outcomes,
                ..request
            },
            control,
        )?;
        classification = Some(families);
        found
    } else if is_filtered {
        filtered(tree, request, control)?
    } else {
        general(tree, request, control)?
    };
    found.sort();
    let outcomes = request.outcomes && game.is_none();
    found.narrow(
        tree,
        Request {
            outcomes,
            ..request
        },
    );

    // With `one`, the families are told only to explain why there is none.
    if request.one && !found.corners.is_empty() {
        classification = None;
    }

    // The trembles of a signalling game's sender can give any belief, so consistency asks nothing more there.
    let concept = match game {
        Some(_) => Concept::Perfect,
        None => request.concept,
    };
    let set = found.certify(tree, concept, request.criterion, control)?;
    Ok((set, classification))
}

fn general(tree: &Tree, request: Request, control: &Control) -> Result<Candidates> {
    // One is quickly found, and is something to show if the search for all is stopped.
    let first = if request.pure {
        None
    } else {
        one::candidate(tree, control).ok()
    };
    let unfiltered = Request {
        symmetric: false,
        undominated: false,
        ..request
    };
    let mut found = match split::equilibria(tree, unfiltered, control) {
        Err(Error::Stopped) => Candidates::none(Reason::Stopped),
        Err(limit @ Error::Limit(_)) if !request.pure => Candidates::none(Reason::Refused(limit)),
        other => other?,
    };

    // Every game has an equilibrium, so an incomplete answer need not be empty.
    if found.corners.is_empty() && found.completeness.is_stopped() {
        found.append(Candidates::isolated(first.into_iter().collect()));
    } else if found.has_gaps() && found.corners.is_empty() && !request.pure {
        let outcomes = true;
        piece::add_samples(
            tree,
            Request {
                outcomes,
                ..request
            },
            &mut found,
            control,
        )?;
    }
    Ok(found)
}

/// The equilibria that are symmetric, or undominated, or both.
fn filtered(tree: &Tree, request: Request, control: &Control) -> Result<Candidates> {
    // The filters must see every equilibrium.
    let unnarrowed = Request {
        one: false,
        outcomes: false,
        ..request
    };
    let found = if request.symmetric {
        symmetric(tree, unnarrowed, control)?
    } else {
        general(tree, unnarrowed, control)?
    };
    let found = found.undominated_if(request, tree, control)?;
    if request.pure {
        return Ok(found);
    }
    conditions::completed(
        found,
        tree,
        Goal::of(tree, request.concept, control)?,
        request,
        control,
    )
}

fn symmetric(tree: &Tree, request: Request, control: &Control) -> Result<Candidates> {
    let twins = nash::twin_moves(tree, control)?;

    // Where every Nash equilibrium has its beliefs, the symmetric ones can be solved for directly.
    let layout = Layout::of(tree, control)?;
    if !request.pure && layout.has_no_surprises && layout.pieces == 1 {
        return match movers(tree).len() {
            2 => Ok(Candidates::of_profiles(symmetric_equilibria(
                tree, control,
            )?)),
            _ => nash::symmetric_equilibria(tree, control),
        };
    }
    let mut all = general(tree, request, control)?;
    nash::keep_symmetric(&mut all, &twins);
    Ok(all)
}
