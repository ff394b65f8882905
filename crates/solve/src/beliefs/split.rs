//! Games that split into subgames, which are solved one by one from the smallest up.
//!
//! Beliefs inside a subgame do not depend on play outside it, so an equilibrium is one of each piece. In a piece that
//! reaches all its sets whatever is played, that is any Nash equilibrium.

use super::conditions::{self, Goal};
use super::nash::{self, nash_equilibria, nobody_moves_twice};
use super::postpone::Postponed;
use super::{Candidates, Concept, Layout, Request, piece, pure};
use crate::set::Reason;
use crate::tree::{Found, Keep, perfect};
use selten_game::tree::Tree;
use selten_math::{Control, Result};

/// The tree with chance postponed, if that makes more subgames and changes none of the concept's equilibria.
fn postponed(tree: &Tree, concept: Concept, control: &Control) -> Result<Option<Postponed>> {
    if tree.lotteries().is_empty() || tree.has_perfect_information() {
        return Ok(None);
    }
    let postponed = Postponed::new(tree, control)?;
    let advanced = &postponed.advanced;
    let mut unsure = (0..tree.infoset_count()).filter(|&infoset| tree.members(infoset).len() > 1);
    let is_faithful = match concept {
        // Others who are unsure could otherwise read a meaning into the mover's mistake.
        Concept::Perfect => unsure.all(|set| {
            advanced
                .iter()
                .all(|&own| tree.mover(own) == tree.mover(set))
        }),
        // A weak belief is sure to follow Bayes' rule only at a first move.
        Concept::Weak => {
            unsure.eq([0]) && *advanced == [0] && postponed.tree.infoset_at(0).is_some()
        }
        Concept::Sequential => true,
    };
    let is_useful = !advanced.is_empty() && postponed.tree.subgame_roots().len() > 1;
    Ok((is_faithful && is_useful).then_some(postponed))
}

pub(super) fn equilibria(
    original: &Tree,
    request: Request,
    control: &Control,
) -> Result<Candidates> {
    let postponed = postponed(original, request.concept, control)?;
    let tree = postponed.as_ref().map_or(original, |own| &own.tree);
    let layout = Layout::of(tree, control)?;
    let is_plain = layout.needs_no_beliefs(request.concept);

    // Some games are better solved whole. Weak beliefs must be, since they need not suit each subgame.
    if request.pure && !is_plain {
        return pure::equilibria(original, request, usize::MAX, control);
    }
    if !request.pure && is_plain && layout.pieces == 1 && layout.movers > 2 {
        return nash_equilibria(original, control);
    }
    if !is_plain && (layout.pieces == 1 || request.concept == Concept::Weak) {
        return piece::equilibria(original, request, control);
    }

    // The others are solved subgame by subgame.
    let mut found = if request.pure {
        Found::or_stopped(perfect::pure(tree, keep(request), control))?
    } else {
        perfect::all(
            tree,
            request.outcomes,
            &|piece, control| solve_piece(piece, request, layout.is_nested, control),
            control,
        )?
    };
    if let Some(postponed) = &postponed {
        for profile in &mut found.profiles {
            *profile = postponed.restore(original, profile);
        }
    }
    let found = Candidates::of_profiles(found);
    if request.pure {
        return Ok(found);
    }
    let goal = Goal::of(original, request.concept, control)?;
    conditions::completed(found, original, goal, request, control)
}

fn keep(request: Request) -> Keep {
    if request.one {
        Keep::One
    } else if request.outcomes {
        Keep::Outcomes
    } else {
        Keep::All
    }
}

fn solve_piece(
    piece: &Tree,
    request: Request,
    is_nested: bool,
    control: &Control,
) -> Result<Found> {
    if Layout::of(piece, control)?.has_no_surprises {
        return nash::solve_piece(piece, control);
    }
    let mut found = piece::equilibria(piece, request, control)?.into_found();

    // Play above a subgame needs sets that are convex in realization plans, and these are so in behaviour.
    if is_nested && !found.sets.is_empty() && !nobody_moves_twice(piece) {
        found.sets.clear();
        found.completeness.note(Reason::SubgameContinuum);
    }
    Ok(found)
}
