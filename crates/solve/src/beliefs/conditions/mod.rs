//! The equilibria of any small tree, as polynomial conditions on the probabilities of its moves.
//!
//! Each choice of supports is a face of the set of profiles. On it, rationality and Bayes' rule are polynomial equations
//! and weak inequalities in probabilities and beliefs (Graf, Engesser and Nebel, "Symbolic computation of sequential
//! equilibria", 2024). They hold for every equilibrium with just those supports, and on the boundary only for
//! equilibria. The beliefs are projected away, and the compact sets that are left are joined into components.

mod circuits;
mod face;
mod rationality;
mod search;
mod weights;

use super::candidates::Candidates;
use super::nash::nobody_moves_twice;
use super::{Layout, Request, Symbols};
use crate::set::{ProfileSet, Reason};
use crate::tree::{capacity, too_many};
use selten_game::tree::Tree;
use selten_math::polynomial::Multivariate;
use selten_math::systems::{Decider, Point, System};
use selten_math::{Control, Error, Rational, Result};
use selten_verify::beliefs::{Assessment, Concept};

pub(super) use face::Face;
pub(super) use rationality::{Decision, decisions};

/// The most cases that the algebra examines for one tree.
pub(crate) const MAX_CASES: usize = 100_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goal {
    Nash,
    SubgamePerfect,
    Beliefs(Concept),
}

impl Goal {
    /// The simplest that has the concept's equilibria in this tree.
    pub(super) fn of(tree: &Tree, concept: Concept, control: &Control) -> Result<Goal> {
        let is_plain = Layout::of(tree, &control.with_grace())?.needs_no_beliefs(concept);
        Ok(if is_plain {
            Goal::SubgamePerfect
        } else {
            Goal::Beliefs(concept)
        })
    }
}

/// Every equilibrium, without beliefs. Of the request, only `pure`, `symmetric` and `undominated` count.
pub(super) fn equilibria(
    tree: &Tree,
    goal: Goal,
    request: Request,
    control: &Control,
) -> Result<Candidates> {
    let decider = Decider::new(MAX_CASES, control);
    let systems = search::solvable_faces(Face::whole(tree), goal, request, &decider, control)?;
    let points = joined(tree, &systems, &decider)?;

    if goal != Goal::Nash {
        return points.try_map(|point| Assessment::at(tree, &point, control));
    }
    let mut found =
        points.try_map(|point| Assessment::at(tree, &reduced(tree, &point, control)?, control))?;
    found.merge_by(|one| one.profile.clone());
    Ok(found)
}

/// Systems in the parameter and then the probabilities of the moves, whose solutions together are the equilibria. They
/// hold wherever just the tree's own chance moves have positive probabilities.
pub(crate) fn with_parameter(
    tree: &Tree,
    symbols: &Symbols,
    goal: Goal,
    request: Request,
    decider: &Decider,
    control: &Control,
) -> Result<Vec<System>> {
    let goal = match goal {
        Goal::Beliefs(concept) => Goal::of(tree, concept, control)?,
        plain => plain,
    };
    let moves = tree.move_count();
    let mut places = Vec::from_iter((1..=moves).chain([0]).map(Multivariate::variable));
    places.resize(moves + symbols.count(), Multivariate::ZERO);
    let systems = search::solvable_faces(
        Face {
            symbols,
            ..Face::whole(tree)
        },
        goal,
        request,
        decider,
        control,
    )?;
    Ok(systems
        .iter()
        .map(|system| system.map(moves + 1, &|side| side.compose(&places)))
        .collect())
}

/// The union of the solutions of some systems in the probabilities of the moves.
pub(super) fn joined(
    tree: &Tree,
    systems: &[System],
    decider: &Decider,
) -> Result<ProfileSet<Point>> {
    let mut points = ProfileSet::from(decider.components(systems)?);
    if points.corners.len() > capacity(tree) {
        return Err(too_many(capacity(tree)));
    }
    if nobody_moves_twice(tree) {
        points.span_linear_pieces();
    }
    Ok(points)
}

/// The answer of a quicker method, unless that has gaps which the conditions close.
pub(super) fn completed(
    found: Candidates,
    tree: &Tree,
    goal: Goal,
    request: Request,
    control: &Control,
) -> Result<Candidates> {
    if !found.has_gaps() {
        return Ok(found);
    }
    match equilibria(tree, goal, request, control) {
        Err(Error::Limit(_)) => Ok(found),
        Err(Error::Stopped) => Ok(found.with_completeness(Reason::Stopped)),
        whole => whole,
    }
}

/// The profile with the first action wherever a player's own moves never lead.
fn reduced(tree: &Tree, point: &Point, control: &Control) -> Result<Point> {
    let coordinates = point.coordinates(control)?;
    let mut is_made = Vec::new();
    let mut images = Vec::new();
    for (infoset, parent) in tree.parent_moves().iter().enumerate() {
        let is_reached = parent.is_none_or(|parent| is_made[parent]);
        for (action, own) in tree.moves(infoset).enumerate() {
            is_made.push(
                is_reached
                    && !coordinates[own]
                        .as_rational()
                        .is_some_and(Rational::is_zero),
            );
            images.push(match is_reached {
                true => Multivariate::variable(own),
                false => Rational::from(usize::from(action == 0)).into(),
            });
        }
    }
    Ok(point.image(&images))
}
