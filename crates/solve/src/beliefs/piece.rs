//! The equilibria of a game that does not split, as far as they can be proved.
//!
//! First comes a larger set that is known completely: the Nash equilibria if two players move once each, and in other
//! small games the profiles that are rational wherever strategies alone give a belief. Whether some beliefs support
//! the rest often depends only on which actions are used, and then the equilibria are whole faces of that set. Where
//! neither step succeeds, the answer is what pure strategies, trembles and the logit branch find.

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::agents::Agents;
use super::nash::{nobody_moves_twice, of_agent_form};
use super::sieve::Sieve;
use super::{Assessment, Candidates, Concept, Layout, Request, one, pure, tremble};
use crate::bimatrix::in_hull;
use crate::multiplayer;
use crate::set::Reason;
use crate::tree::{all_equilibria, movers};
use selten_game::tree::Tree;
use selten_math::{Control, Error, Rational, Result};

/// The most supports whose equations are solved.
const MAX_SUPPORTS: f64 = 7_000.0;
/// How many nodes the search for pure equilibria may look at, when it is only a part of the answer.
const MAX_PURE_NODES: usize = 2_000_000;
/// How many patterns of trembles are tried, times the number of moves.
const TREMBLE_WORK: usize = 4_000;
/// The most patterns of trembles that are tried.
const MAX_TREMBLES: usize = 48;

fn is_small(tree: &Tree) -> bool {
    let supports = (0..tree.infoset_count())
        .map(|infoset| 2f64.powi(tree.actions(infoset).len() as i32) - 1.0);
    supports.product::<f64>() <= MAX_SUPPORTS
}

/// Solving subgame by subgame can lose irrational equilibria and the inside of a continuum. Where it may have, a
/// small game is solved again in one piece, and that answer is taken if it is complete.
pub(super) fn or_at_once(
    by_subgames: Candidates,
    tree: &Tree,
    request: Request,
    control: &Control,
) -> Result<Candidates> {
    if !by_subgames.has_gaps() || !is_small(tree) {
        return Ok(by_subgames);
    }
    match proved(tree, request, control) {
        Ok(whole) if whole.is_complete() => Ok(whole),
        Ok(whole) if whole.has_gaps() => Ok(by_subgames),
        Ok(_) | Err(Error::Stopped) => Ok(by_subgames.with_completeness(Reason::Stopped)),
        Err(error) => Err(error),
    }
}

pub(super) fn equilibria(tree: &Tree, request: Request, control: &Control) -> Result<Candidates> {
    let mut found = proved(tree, request, control)?;
    if found.has_gaps() {
        add_samples(tree, request, &mut found, control)?;
    }
    Ok(found)
}

/// The equilibria among a larger set that is known completely.
fn proved(tree: &Tree, request: Request, control: &Control) -> Result<Candidates> {
    let is_bilinear = movers(tree).len() <= 2 && nobody_moves_twice(tree);
    let is_plain = Layout::of(tree, control)?.needs_no_beliefs(request.concept);
    let larger = if is_bilinear {
        all_equilibria(tree, control).map(Candidates::of_profiles)
    } else if is_small(tree) {
        let infosets = Vec::from_iter(0..tree.infoset_count());
        let game = Agents::new(tree).game(&infosets, Some(request.concept), control)?;
        multiplayer::all(&game, control).and_then(|found| of_agent_form(tree, found, control))
    } else {
        Err(Error::Limit(
            "a game of this shape and size is searched only for some of its mixed equilibria"
                .into(),
        ))
    };

    // A limit leaves a gap, which the samples partly fill.
    let larger = match larger {
        Err(limit @ Error::Limit(_)) => Candidates::none(Reason::Refused(limit)),
        other => other?,
    };

    // Where nothing can surprise, the agents' equations have seen to every set.
    if is_plain && !is_bilinear {
        return Ok(larger);
    }
    let sieve = Sieve {
        tree,
        concept: request.concept,
        is_bilinear,
        control: &control.with_grace(),
    };
    sieve.sift(larger)
}

/// Adds the equilibria that incomplete methods find, unless the list has them.
pub(super) fn add_samples(
    tree: &Tree,
    request: Request,
    found: &mut Candidates,
    control: &Control,
) -> Result<()> {
    let mut samples = Vec::new();
    match sample(tree, request, &mut samples, control) {
        Err(Error::Stopped) => found.completeness.note(Reason::Stopped),
        Err(Error::Limit(_)) if !samples.is_empty() => {}
        other => other?,
    }

    // A sample may lie inside a listed set, or be a listed corner.
    if !found.completeness.is_stopped() {
        samples.retain(|sample| !is_in_a_piece(&sample.profile, found, control));
    }
    found.append(Candidates::isolated(samples));
    found.merge_by(|one| one.profile.clone());
    Ok(())
}

fn is_in_a_piece(profile: &[Rational], found: &Candidates, control: &Control) -> bool {
    found.pieces.iter().any(|piece| {
        let corners = piece
            .corners
            .iter()
            .map(|&corner| &found.corners[corner].profile[..]);
        in_hull(profile, &corners.collect::<Vec<_>>(), control) == Ok(true)
    })
}

fn sample(
    tree: &Tree,
    request: Request,
    samples: &mut Vec<Assessment>,
    control: &Control,
) -> Result<()> {
    samples.push(one::candidate(tree, control)?);

    // Trembles of other orders lead Lemke's algorithm to other equilibria.
    if movers(tree).len() <= 2 {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
        for _ in 0..(TREMBLE_WORK / tree.move_count().max(1)).min(MAX_TREMBLES) {
            let orders = Vec::from_iter((0..tree.move_count()).map(|_| random.random_range(1..4)));
            let found = tremble::equilibrium(tree, |own| orders[own], control)?;
            if found.passes(tree, Concept::Sequential, control)? {
                samples.push(found);
            }
        }
    }

    // The pure ones come last, since their search takes longest.
    let request = Request {
        pure: true,
        ..request
    };
    samples.extend(pure::equilibria(tree, request, MAX_PURE_NODES, control)?.corners);
    control.check()
}
