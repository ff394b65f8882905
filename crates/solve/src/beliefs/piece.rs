//! The equilibria of a game that does not split, as far as they can be proved.
//!
//! If two players move once each, they are mostly whole faces of the Nash equilibria. Otherwise the polynomial conditions
//! decide. Where neither succeeds, the answer is what pure strategies, trembles and the logit branch find.

use super::conditions::{self, Goal};
use super::nash::nobody_moves_twice;
use super::sieve::Sieve;
use super::{Assessment, Candidates, Concept, Request, one, pure, tremble};
use crate::bimatrix::in_hull;
use crate::set::Reason;
use crate::tree::{all_equilibria, movers};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use selten_game::tree::Tree;
use selten_math::{Control, Error, Rational, Result};

/// How many nodes the search for pure equilibria may look at, when it is only a part of the answer.
const MAX_PURE_NODES: usize = 2_000_000;
/// How many patterns of trembles are tried, times the number of moves.
const TREMBLE_WORK: usize = 4_000;
/// The most patterns of trembles that are tried.
const MAX_TREMBLES: usize = 48;

pub(super) fn equilibria(tree: &Tree, request: Request, control: &Control) -> Result<Candidates> {
    let mut found = proved(tree, request, control)?;
    if found.has_gaps() {
        add_samples(tree, request, &mut found, control)?;
    }
    Ok(found)
}

fn proved(tree: &Tree, request: Request, control: &Control) -> Result<Candidates> {
    let concept = request.concept;
    let goal = Goal::of(tree, concept, control)?;
    let found = if movers(tree).len() <= 2 && nobody_moves_twice(tree) {
        let sieve = Sieve {
            tree,
            concept,
            control: &control.with_grace(),
        };
        let sifted = all_equilibria(tree, control).and_then(|nash| sieve.sift(nash));
        sifted.and_then(|found| conditions::completed(found, tree, goal, request, control))
    } else {
        conditions::equilibria(tree, goal, request, control)
    };

    // A limit leaves a gap, which the samples partly fill.
    match found {
        Err(limit @ Error::Limit(_)) => Ok(Candidates::none(Reason::Refused(limit))),
        other => other,
    }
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
