//! The equilibria of a game that does not split, as far as they can be proved.
//!
//! First comes a larger set that is known completely: the Nash equilibria if two players move once each, and in other
//! small games the profiles that are rational wherever strategies alone give a belief. Whether some beliefs support
//! the rest often depends only on which actions are used, and then the equilibria are whole faces of that set. Where
//! neither step succeeds, the answer is what pure strategies, trembles and the logit branch find.

use indexmap::IndexSet;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::agents::Agents;
use super::nash::{listed, nobody_moves_twice};
use super::region::{centre, support as used};
use super::support::inferences;
use super::{
    Assessment, Candidates, Concept, Layout, Request, Verdict, one, pure, support, tremble,
    undecided,
};
use crate::bimatrix::in_hull;
use crate::multiplayer;
use crate::set::{Piece, Reason};
use crate::tree::{Found, all_equilibria, movers};
use selten_game::tree::{Behaviour, Tree};
use selten_math::{Control, Error, Rational, Result};
use selten_verify::beliefs::Flaw;
use selten_verify::equilibrium::RealProfile;

/// The most supports whose equations are solved.
const MAX_SUPPORTS: f64 = 7_000.0;
/// How many nodes the search for pure equilibria may look at, when it is only a part of the answer.
const PATIENCE: usize = 2_000_000;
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
    let mut listing = proved(tree, request, control)?;
    if listing.has_gaps() {
        add_samples(tree, request, &mut listing, control)?;
    }
    Ok(listing)
}

fn proved(tree: &Tree, request: Request, control: &Control) -> Result<Candidates> {
    let is_bilinear = movers(tree).len() <= 2 && nobody_moves_twice(tree);
    let is_plain = Layout::of(tree, control)?.needs_no_beliefs(request.concept);
    let larger = if is_bilinear {
        all_equilibria(tree, control).map(Candidates::of_profiles)
    } else if is_small(tree) {
        let infosets = Vec::from_iter(0..tree.infoset_count());
        let game = Agents::new(tree).game(&infosets, Some(request.concept), control)?;
        let read = |one: &RealProfile, control: &Control| Assessment::at(tree, &one.point, control);
        multiplayer::all(&game, control).and_then(|found| listed(found, read, control))
    } else {
        Err(Error::Limit(
            "a game of this shape and size is searched only for some of its mixed equilibria"
                .into(),
        ))
    };
    let larger = match larger {
        Err(limit @ Error::Limit(_)) => Candidates::none(Reason::Refused(limit)),
        other => other?,
    };
    let control = &control.with_grace();
    if is_plain && !is_bilinear {
        return Ok(larger);
    }
    Sieve {
        tree,
        concept: request.concept,
        is_bilinear,
        control,
    }
    .sift(larger)
}

/// Adds the equilibria that incomplete methods find, unless the list has them.
pub(super) fn add_samples(
    tree: &Tree,
    request: Request,
    listing: &mut Candidates,
    control: &Control,
) -> Result<()> {
    let mut samples = Vec::new();
    match sample(tree, request, &mut samples, control) {
        Err(Error::Stopped) => listing.completeness.note(Reason::Stopped),
        Err(Error::Limit(_)) if !samples.is_empty() => {}
        other => other?,
    }
    let mut fresh = Vec::new();
    for sample in samples {
        let holds = |piece: &Piece| {
            let corners = Vec::from_iter(
                piece
                    .corners
                    .iter()
                    .map(|&corner| &listing.corners[corner].profile[..]),
            );
            !listing.completeness.is_stopped()
                && in_hull(&sample.profile, &corners, control) == Ok(true)
        };
        fresh.extend((!listing.pieces.iter().any(holds)).then_some(sample));
    }
    listing.append(Candidates::isolated(fresh));
    listing.merge_by(|one| one.profile.clone());
    Ok(())
}

fn sample(
    tree: &Tree,
    request: Request,
    samples: &mut Vec<Assessment>,
    control: &Control,
) -> Result<()> {
    samples.push(one::candidate(tree, control)?);
    if movers(tree).len() <= 2 {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
        for _ in 0..(TREMBLE_WORK / tree.move_count().max(1)).min(MAX_TREMBLES) {
            let orders = Vec::from_iter((0..tree.move_count()).map(|_| random.random_range(1..4)));
            let found = tremble::equilibrium(tree, |own| orders[own], control)?;
            samples.extend(
                found
                    .passes(tree, Concept::Sequential, control)?
                    .then_some(found),
            );
        }
    }
    samples.extend(
        pure::equilibria(
            tree,
            Request {
                pure: true,
                ..request
            },
            PATIENCE,
            control,
        )?
        .corners,
    );
    control.check()
}

struct Sieve<'a> {
    tree: &'a Tree,
    concept: Concept,
    /// The larger set is that of the Nash equilibria.
    is_bilinear: bool,
    control: &'a Control,
}

impl Sieve<'_> {
    fn sift(&self, mut larger: Candidates) -> Result<Candidates> {
        let tree = self.tree;
        let mut irrational = Vec::new();
        for (one, component) in larger.corners.iter().zip(larger.components.by_corner()) {
            let is_alone = || {
                larger
                    .components
                    .by_corner()
                    .iter()
                    .filter(|&other| other == component)
                    .count()
                    == 1
            };
            let is_settled =
                one.irrational.is_some() && is_alone() && self.surprised(&one.profile)?.is_empty();
            irrational.push(is_settled);
        }
        let settled = larger
            .corners
            .iter()
            .zip(&irrational)
            .filter(|(_, settled)| **settled);
        let settled = Candidates::isolated(settled.map(|(one, _)| one.clone()).collect());
        larger.retain(&Vec::from_iter(irrational.iter().map(|settled| !settled)));

        let mut found = larger.into_found();
        let mut faces = Vec::new();
        for set in std::mem::take(&mut found.sets) {
            self.sift_faces(&mut found, set, &mut faces)?;
        }
        let mut completeness = found.completeness.clone();
        let found = Found {
            sets: faces,
            ..found
        }
        .retaining(|profile| {
            let verdict = support(tree, profile, self.concept, self.control)?;
            if let Verdict::Undecided(infoset) = verdict {
                completeness.note(undecided(tree, infoset));
            }
            Ok(verdict.holds())
        })?;
        let mut listing = Candidates::of_profiles(Found {
            completeness,
            ..found
        });
        listing.append(settled);
        Ok(listing)
    }

    /// Adds the largest faces of a convex set that are equilibria throughout.
    fn sift_faces(
        &self,
        found: &mut Found,
        set: Vec<usize>,
        faces: &mut Vec<Vec<usize>>,
    ) -> Result<()> {
        let tree = self.tree;
        let mut pending = IndexSet::from([set]);
        let mut next = 0;
        while let Some(face) = pending.get_index(next).cloned() {
            self.control.report("faces", next as u64, None)?;
            next += 1;
            let corners = Vec::from_iter(face.iter().map(|&corner| &found.profiles[corner]));
            let middle = centre(corners.iter().map(|corner| &corner[..]));
            let suspects = match (
                self.wavering(&corners, &middle)?,
                support(tree, &middle, self.concept, self.control)?,
            ) {
                (Some(infoset), _) => {
                    let player = &tree.players()[tree.mover(infoset)];
                    found.completeness.note(Reason::BeliefsVary(player.clone()));
                    0..tree.move_count()
                }
                (None, Verdict::Holds(_)) => {
                    faces.push(face);
                    continue;
                }
                (None, Verdict::Fails(fault)) if fault.flaw != Flaw::Consistency => {
                    tree.moves(fault.infoset)
                }
                (None, Verdict::Fails(_)) => 0..tree.move_count(),
                (None, Verdict::Undecided(infoset)) => {
                    found.completeness.note(undecided(tree, infoset));
                    continue;
                }
            };
            let without = |own: usize| {
                Vec::from_iter(
                    face.iter()
                        .copied()
                        .filter(|&k| found.profiles[k][own].is_zero()),
                )
            };
            pending.extend(
                used(&middle)
                    .into_iter()
                    .filter(|own| suspects.contains(own))
                    .map(without)
                    .filter(|f| f.len() > 1),
            );
        }
        Ok(())
    }

    /// The sets at which the larger set does not see to rationality.
    fn surprised(&self, profile: &[Rational]) -> Result<Vec<usize>> {
        let tree = self.tree;
        let inferences = inferences(tree, profile, self.concept, self.control)?;
        let reached: IndexSet<usize> = tree
            .reached(profile, 0)
            .filter_map(|(node, _)| tree.infoset_at(node))
            .collect();
        let is_seen_to = |infoset: usize| {
            !self.is_bilinear
                && inferences[infoset].as_ref().is_none_or(|inference| {
                    self.concept > Concept::Weak
                        && inference.surprises.iter().flatten().any(Vec::is_empty)
                })
        };
        Ok((0..tree.infoset_count())
            .filter(|&infoset| !reached.contains(&infoset) && !is_seen_to(infoset))
            .collect())
    }

    /// A surprised set for which more than the supports may matter, inside the hull of these corners.
    fn wavering(&self, corners: &[&Behaviour], middle: &[Rational]) -> Result<Option<usize>> {
        let tree = self.tree;
        let varies = |infoset: usize| {
            corners
                .iter()
                .any(|corner| corner[tree.moves(infoset)] != middle[tree.moves(infoset)])
        };
        let varying: Vec<bool> = (0..tree.infoset_count()).map(varies).collect();
        // The odds before the first slip are absorbed by that slip's tremble, unless several players' slips interact.
        let absorbs = self.concept < Concept::Sequential || movers(tree).len() <= 2;
        let parents = tree.parent_moves();
        let wavers = |&infoset: &usize| {
            let top = tree.last_common_node(infoset);
            let after = |node: usize| {
                tree.subtree(node)
                    .skip(1)
                    .filter_map(|below| tree.infoset_at(below))
                    .any(|set| varying[set])
            };
            let before = |node: usize| {
                let way = tree.ancestors(node).take_while(|&(above, _)| above >= top);
                let way = way.filter_map(|(above, action)| Some((tree.infoset_at(above)?, action)));
                let way =
                    Vec::from_iter(way.filter(|&(set, _)| tree.mover(set) != tree.mover(infoset)));
                let slip = way
                    .iter()
                    .rposition(|&(set, action)| middle[tree.moves(set).start + action].is_zero());
                way[..slip.filter(|_| absorbs).unwrap_or(way.len())]
                    .iter()
                    .any(|&(set, _)| varying[set])
            };
            match self.concept {
                Concept::Weak => parents[infoset].is_some() || tree.members(infoset).any(after),
                _ => tree
                    .members(infoset)
                    .any(|node| after(node) || before(node)),
            }
        };
        Ok(self.surprised(middle)?.into_iter().find(wavers))
    }
}
