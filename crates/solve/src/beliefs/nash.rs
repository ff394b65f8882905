//! Nash and subgame-perfect equilibria of trees in which three or more players move.
//!
//! Where nobody moves twice in a play, as in a Bayesian game, each set is a player of its own. Otherwise the reduced
//! strategic form is solved, and its mixtures are turned into behaviour. What those leave open, the polynomial conditions decide.

use super::agents::Agents;
use super::conditions::{self, Goal};
use super::{Assessment, Candidates, Request, one};
use crate::multiplayer::{self, Swaps};
use crate::set::{EquilibriumSet, ProfileSet, Reason, Shape};
use crate::tree::{self, Found, movers, perfect};
use selten_game::tree::{Plan, SequenceForm, Tree};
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
fn listed(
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

    Ok(found.with_corners(assessments))
}

/// The Nash equilibria of a tree with perfect recall or, `by_subgames`, the subgame-perfect ones.
pub fn equilibria(
    tree: &Tree,
    request: Request,
    by_subgames: bool,
    control: &Control,
) -> Result<EquilibriumSet<Equilibrium>> {
    let mut found = if request.one && !request.symmetric && !request.undominated {
        Candidates::isolated(vec![one::candidate(tree, control)?])
    } else {
        all_that_are_asked(tree, request, by_subgames, control)?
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

fn all_that_are_asked(
    tree: &Tree,
    request: Request,
    by_subgames: bool,
    control: &Control,
) -> Result<Candidates> {
    let is_filtered = request.symmetric || request.undominated;
    let goal = if by_subgames {
        Goal::SubgamePerfect
    } else {
        Goal::Nash
    };
    let found = if by_subgames {
        let by_pieces = perfect::all(
            tree,
            request.outcomes && !is_filtered,
            &solve_piece,
            control,
        );
        let mut all = Candidates::of_profiles(Found::or_stopped(by_pieces)?);
        if request.symmetric {
            keep_symmetric(&mut all, &twin_moves(tree, control)?);
        }
        all
    } else if request.symmetric {
        symmetric_equilibria(tree, control)?
    } else if request.undominated {
        nash_equilibria(tree, control)?
    } else {
        return nash_equilibria(tree, control);
    };
    let found = found.undominated_if(request, tree, control)?;
    conditions::completed(found, tree, goal, request, control).map(sorted)
}

/// Every Nash equilibrium of a tree with perfect recall.
pub(super) fn nash_equilibria(tree: &Tree, control: &Control) -> Result<Candidates> {
    tree.require_perfect_recall()?;
    let found = if nobody_moves_twice(tree) {
        let infosets = Vec::from_iter(0..tree.infoset_count());
        let game = Agents::new(tree).game(&infosets, control)?;
        let read = |one: &RealProfile, control: &Control| Assessment::at(tree, &one.point, control);
        listed(multiplayer::all(&game, control)?, read, control)?
    } else {
        by_plans(tree, control)?
    };
    conditions::completed(found, tree, Goal::Nash, Request::default(), control).map(sorted)
}

/// Those in which all players of a symmetric tree use the same strategy.
pub(super) fn symmetric_equilibria(tree: &Tree, control: &Control) -> Result<Candidates> {
    let twins = twin_moves(tree, control)?;
    if !nobody_moves_twice(tree) {
        let mut all = nash_equilibria(tree, control)?;
        keep_symmetric(&mut all, &twins);
        return Ok(all);
    }

    // Only the first player's sets are agents, and every move shares the variable of its twin.
    let infosets = Vec::from_iter(tree.infosets_of(0));
    let own = moves_at(tree, &infosets);
    let variables: Vec<Option<usize>> = twins
        .iter()
        .map(|twin| own.iter().position(|own| own == twin))
        .collect();
    let by_move = Vec::from_iter(
        variables
            .iter()
            .flatten()
            .copied()
            .map(Multivariate::variable),
    );
    let game = Agents {
        variables,
        ..Agents::new(tree)
    }
    .game(&infosets, control)?;
    let mut found = listed(
        multiplayer::all(&game, control)?,
        |one, control| Assessment::at(tree, &one.point.image(&by_move), control),
        control,
    )?;
    for piece in &mut found.pieces {
        if let Shape::Conditions(conditions) = &mut piece.shape {
            *conditions = conditions.map(twins.len(), &|side| side.renamed(&|place| own[place]));
            conditions.zero.extend(alike(&twins));
        }
    }
    Ok(sorted(found))
}

/// That each move is as likely as its twin.
pub(super) fn alike(twins: &[usize]) -> impl Iterator<Item = Multivariate> {
    let pairs = twins.iter().enumerate();
    pairs.map(|(own, &twin)| Multivariate::variable(own) - Multivariate::variable(twin))
}

fn moves_at(tree: &Tree, infosets: &[usize]) -> Vec<usize> {
    infosets
        .iter()
        .flat_map(|&infoset| tree.moves(infoset))
        .collect()
}

/// For each move of a symmetric tree, the first player's move that it mirrors.
pub(super) fn twin_moves(tree: &Tree, control: &Control) -> Result<Vec<usize>> {
    let form = SequenceForm::new(tree, control)?;
    let mut twins = Vec::from_iter(0..tree.move_count());
    for other in 1..tree.players().len() {
        let Some(image) = form.mirror(tree, other, control)? else {
            let reason = "`symmetric` needs players who can all change places";
            return Err(Error::Invalid(reason.into()));
        };

        // Each sequence but the empty one ends with a move of its own.
        let theirs = moves_at(tree, form.infosets(other));
        for (own, sequence) in moves_at(tree, form.infosets(0))
            .into_iter()
            .zip(&image[1..])
        {
            twins[theirs[sequence - 1]] = own;
        }
    }
    Ok(twins)
}

/// Keeps the listed ones in which all play alike. A continuum may hold others between its corners.
pub(super) fn keep_symmetric(found: &mut Candidates, twins: &[usize]) {
    let mut is_symmetric = Vec::new();
    for one in &found.corners {
        let mut moves = twins.iter().zip(&one.profile);
        is_symmetric.push(moves.all(|(&twin, odds)| one.profile[twin] == *odds));
    }

    // Dropping isolated equilibria leaves the excess of corners over components as it is.
    let excess = found.corners.len() - found.components.count();
    let is_curved = !found.is_polyhedral();
    found.pieces.retain(|piece| !piece.is_curved());
    found.retain(&is_symmetric);
    if is_curved || found.corners.len() - found.components.count() != excess {
        found.completeness.note(Reason::SymmetryAtCorners);
    }
}

/// The Nash equilibria of a piece, by the solver for its number of movers.
pub(super) fn solve_piece(piece: &Tree, control: &Control) -> Result<Found> {
    match movers(piece).len() {
        0..=2 => tree::all_equilibria(piece, control),
        _ => nash_equilibria(piece, control).map(Candidates::into_found),
    }
}

fn sorted(mut found: Candidates) -> Candidates {
    found.sort();
    found
}

/// The equilibria of the reduced strategic form, as behaviour.
fn by_plans(tree: &Tree, control: &Control) -> Result<Candidates> {
    let (table, plans) = tree.strategic_form(true, control)?;
    let mixed =
        multiplayer::all_equilibria(&table, Swaps::Distinct, control)?.map(Checked::into_inner);
    let fractions = if mixed.corners.is_empty() {
        Vec::new()
    } else {
        kuhn_fractions(tree, &plans)
    };

    // Different mixtures of plans can behave alike.
    let mut found = listed(
        mixed,
        |one, control| behaviour(tree, one, &fractions, control),
        control,
    )?;
    found.merge_by(|one| one.profile.clone());

    // The conditions of a curved piece are in the probabilities of the plans, and not in those of the tree.
    if !found.is_polyhedral() {
        found.pieces.retain(|piece| !piece.is_curved());
        found.hides_continuum = true;
        found.completeness.note(Reason::Curved);
    }
    Ok(found)
}

/// Each move's probability by Kuhn's theorem, in the probabilities of the plans, which are by player: that of the plans
/// that make it, over that of the plans that lead to its set.
fn kuhn_fractions(tree: &Tree, plans: &[Vec<Plan>]) -> Vec<(Multivariate, Multivariate)> {
    let mut terms = vec![Vec::new(); tree.move_count()];
    let mut variable = 0;
    for (player, own) in plans.iter().enumerate() {
        for plan in own {
            let choices = tree.infosets_of(player).zip(plan);
            for made in choices.filter_map(|(set, action)| tree.moves(set).nth((*action)?)) {
                terms[made].push((Monomial::power(variable, 1), Rational::ONE));
            }
            variable += 1;
        }
    }

    let weights = Vec::from_iter(terms.into_iter().map(Multivariate::new));
    let mut fractions = Vec::new();
    for infoset in 0..tree.infoset_count() {
        let own = &weights[tree.moves(infoset)];
        let total: Multivariate = own.iter().cloned().sum();
        fractions.extend(own.iter().map(|weight| (weight.clone(), total.clone())));
    }
    fractions
}

/// The behaviour of a mixture of plans, with the first action wherever a player's own moves never lead.
fn behaviour(
    tree: &Tree,
    one: &RealProfile,
    fractions: &[(Multivariate, Multivariate)],
    control: &Control,
) -> Result<Assessment> {
    let mut profile = Vec::new();
    for (own, share) in one
        .point
        .quotients(fractions, control)?
        .into_iter()
        .enumerate()
    {
        let is_first = tree.locate_move(own).1 == 0;
        profile.push(share.unwrap_or_else(|| Rational::from(usize::from(is_first)).into()));
    }
    Ok(Assessment::of(tree, profile, None))
}
