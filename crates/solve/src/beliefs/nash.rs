//! Nash and subgame-perfect equilibria of trees in which three or more players move.
//!
//! Where nobody moves twice in a play, as in a Bayesian game, each set is a player of its own. Otherwise the reduced
//! strategic form is solved, and its mixtures are turned into behaviour.

use super::agents::Agents;
use super::{Assessment, Candidates, Layout, Request, one, piece};
use crate::multiplayer::{self, Swaps};
use crate::set::{EquilibriumSet, ProfileSet, Reason};
use crate::tree::{self, Found, movers, perfect};
use selten_game::tree::{SequenceForm, Tree};
use selten_math::polynomial::{Monomial, Multivariate};
use selten_math::{Control, Error, Rational, Result};
use selten_verify::Checked;
use selten_verify::beliefs::Equilibrium;
use selten_verify::equilibrium::RealProfile;
use selten_verify::equilibrium::tree::check_without_beliefs;
use selten_verify::tree::Concept;

pub(super) fn nobody_moves_twice(tree: &Tree) -> bool {
    tree.parent_moves().iter().all(Option::is_none)
}

/// `read` turns one of the polynomial game's equilibria into a profile of the tree.
pub(super) fn listed(
    mut found: ProfileSet<RealProfile>,
    read: impl Fn(&RealProfile, &Control) -> Result<Assessment>,
    control: &Control,
) -> Result<Candidates> {
    let control = control.with_grace();
    let mut assessments = Vec::new();
    for one in &found.corners {
        match control.check().and_then(|()| read(one, &control)) {
            Err(Error::Stopped) => break,
            assessment => assessments.push(assessment?),
        }
    }
    if assessments.len() < found.corners.len() {
        found.completeness.note(Reason::Stopped);
        found.select(&Vec::from_iter(0..assessments.len()));
    }

    // The conditions of a curved piece are not in the tree's probabilities, so only the components show it.
    let count = found.pieces.len();
    found.pieces.retain(|piece| piece.conditions().is_none());
    found.hides_continuum = found.pieces.len() < count;
    Ok(found.with_corners(assessments))
}

/// The Nash equilibria of a tree with perfect recall or, `by_subgames`, the subgame-perfect ones.
pub fn equilibria(
    tree: &Tree,
    request: Request,
    by_subgames: bool,
    control: &Control,
) -> Result<EquilibriumSet<Equilibrium>> {
    let mut found = if request.one && !request.symmetric {
        Candidates::isolated(vec![one::candidate(tree, control)?])
    } else if by_subgames {
        let mut all = perfect_equilibria(tree, request.outcomes && !request.symmetric, control)?;
        if request.symmetric {
            keep_symmetric(&mut all, &twin_moves(tree, control)?);
        }
        all
    } else if request.symmetric {
        symmetric_equilibria(tree, control)?
    } else {
        nash_equilibria(tree, control)?
    };
    found.narrow(tree, request);

    let concept = if by_subgames {
        Concept::SubgamePerfect
    } else {
        Concept::Nash
    };
    found.checked(control, |one, control| {
        check_without_beliefs(tree, one, concept, control)
    })
}

/// Every Nash equilibrium of a tree with perfect recall.
pub(super) fn nash_equilibria(tree: &Tree, control: &Control) -> Result<Candidates> {
    tree.require_perfect_recall()?;
    let listing = if nobody_moves_twice(tree) {
        let game =
            Agents::new(tree).game(&Vec::from_iter(0..tree.infoset_count()), None, control)?;
        listed(
            multiplayer::all(&game, control)?,
            |one, control| Assessment::at(tree, &one.point, control),
            control,
        )?
    } else {
        by_plans(tree, control)?
    };
    Ok(sorted(listing))
}

/// Those in which all players of a symmetric tree use the same strategy.
pub(super) fn symmetric_equilibria(tree: &Tree, control: &Control) -> Result<Candidates> {
    let twins = twin_moves(tree, control)?;
    if !nobody_moves_twice(tree) {
        let mut listing = nash_equilibria(tree, control)?;
        keep_symmetric(&mut listing, &twins);
        return Ok(listing);
    }
    let infosets = Vec::from_iter(tree.infosets_of(0));
    let own: Vec<usize> = infosets
        .iter()
        .flat_map(|&infoset| tree.moves(infoset))
        .collect();
    let variables: Vec<Option<usize>> = twins
        .iter()
        .map(|twin| own.iter().position(|own| own == twin))
        .collect();
    let spread: Vec<Multivariate> = variables
        .iter()
        .flatten()
        .map(|&variable| Multivariate::variable(variable))
        .collect();
    let found = multiplayer::all(
        &Agents { tree, variables }.game(&infosets, None, control)?,
        control,
    )?;
    let listing = listed(
        found,
        |one, control| Assessment::at(tree, &one.point.image(&spread), control),
        control,
    )?;
    Ok(sorted(listing))
}

/// For each move of a symmetric tree, the first player's move that it mirrors.
pub(super) fn twin_moves(tree: &Tree, control: &Control) -> Result<Vec<usize>> {
    let form = SequenceForm::new(tree, control)?;
    let moves = |player: usize| {
        Vec::from_iter(
            form.infosets(player)
                .iter()
                .flat_map(|&infoset| tree.moves(infoset)),
        )
    };
    let mut twins = Vec::from_iter(0..tree.move_count());
    for other in 1..tree.players().len() {
        let image = form.mirror(tree, other, control)?;
        let image = image.ok_or_else(|| {
            Error::Invalid("`symmetric` needs players who can all change places".into())
        })?;
        let theirs = moves(other);
        moves(0)
            .into_iter()
            .zip(&image[1..])
            .for_each(|(own, sequence)| twins[theirs[sequence - 1]] = own);
    }
    Ok(twins)
}

/// Keeps the listed ones in which all play alike. A continuum may hold others between its corners.
pub(super) fn keep_symmetric(listing: &mut Candidates, twins: &[usize]) {
    let alike = |one: &Assessment| {
        twins
            .iter()
            .zip(&one.profile)
            .all(|(&twin, odds)| one.profile[twin] == *odds)
    };
    let kept: Vec<bool> = listing.corners.iter().map(alike).collect();
    let before = listing.corners.len() - listing.components.count();
    listing.retain(&kept);
    if listing.corners.len() - listing.components.count() != before {
        listing.completeness.note(Reason::SymmetryAtCorners);
    }
}

/// Every subgame-perfect equilibrium, or one for each path of play.
fn perfect_equilibria(tree: &Tree, outcomes: bool, control: &Control) -> Result<Candidates> {
    let solver = |piece: &Tree, control: &Control| match movers(piece).len() {
        0..=2 => tree::all_equilibria(piece, control),
        _ => nash_equilibria(piece, control).map(Candidates::into_found),
    };
    let found = Found::or_stopped(perfect::all(tree, outcomes, &solver, control))?;
    let mut listing = Candidates::of_profiles(found);
    if Layout::of(tree, &Control::default())?.has_no_surprises {
        listing = piece::or_at_once(listing, tree, Request::default(), control)?;
    }
    Ok(sorted(listing))
}

fn sorted(mut listing: Candidates) -> Candidates {
    listing.sort();
    listing
}

fn by_plans(tree: &Tree, control: &Control) -> Result<Candidates> {
    let (table, plans) = tree.strategic_form(true, control)?;
    let found =
        multiplayer::all_equilibria(&table, Swaps::Distinct, control)?.map(Checked::into_inner);
    // Each move's weight is the sum of the probabilities of the plans that make it.
    let mut terms = vec![Vec::new(); tree.move_count()];
    let owned = plans
        .iter()
        .enumerate()
        .flat_map(|(player, own)| own.iter().map(move |plan| (player, plan)));
    for (variable, (player, plan)) in owned.enumerate().filter(|_| !found.corners.is_empty()) {
        let made = tree
            .infosets_of(player)
            .zip(plan)
            .filter_map(|(set, action)| Some(tree.moves(set).start + (*action)?));
        made.for_each(|own| terms[own].push((Monomial::power(variable, 1), Rational::ONE)));
    }
    let weights = Vec::from_iter(terms.into_iter().map(Multivariate::new));
    let read = |one: &RealProfile, control: &Control| behaviour(tree, one, &weights, control);
    let mut listing = listed(found, read, control)?;
    listing.merge_by(|one| one.profile.clone());
    Ok(listing)
}

/// The behaviour of a mixture of plans, with the first action wherever a player's own moves never lead.
fn behaviour(
    tree: &Tree,
    one: &RealProfile,
    weights: &[Multivariate],
    control: &Control,
) -> Result<Assessment> {
    let total = |own: usize| {
        weights[tree.moves(tree.locate_move(own).0)]
            .iter()
            .cloned()
            .sum::<Multivariate>()
    };
    let fractions = Vec::from_iter(
        weights
            .iter()
            .enumerate()
            .map(|(own, weight)| (weight.clone(), total(own))),
    );
    let first = |own: usize| Rational::from(usize::from(tree.locate_move(own).1 == 0)).into();
    let shares = one
        .point
        .quotients(&fractions, control)?
        .into_iter()
        .enumerate();
    Ok(Assessment::of(
        tree,
        shares
            .map(|(own, share)| share.unwrap_or_else(|| first(own)))
            .collect(),
        None,
    ))
}
