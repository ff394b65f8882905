//! Games that split into subgames, which are solved one by one from the smallest up.
//!
//! Beliefs inside a subgame do not depend on play outside it, so an equilibrium is one of each piece. In a piece that
//! reaches all its sets whatever is played, that is any Nash equilibrium.

use super::nash::{nash_equilibria, nobody_moves_twice};
use super::postpone::Postponed;
use super::subsets::{intersection, union};
use super::{Candidates, Concept, Request, piece, pure};
use crate::set::Reason;
use crate::tree::{self, Found, Keep, movers, perfect};
use selten_game::tree::{Exit, Node, Piece, Tree};
use selten_math::{Control, Result};

/// What kinds of piece a tree has.
#[derive(Clone, Copy, Debug, Default)]
pub struct Layout {
    /// Every piece reaches all its sets whatever is played.
    pub has_no_surprises: bool,
    /// A proper subgame has a piece of more than one move.
    pub is_nested: bool,
    /// The most players who move in one piece.
    pub movers: usize,
    pub pieces: usize,
}

/// The sets of a piece, and those that it is sure to reach.
fn sets_of(piece: &Piece) -> (Vec<usize>, Vec<usize>) {
    let tree = piece.tree;
    let mut inside = Vec::new();
    let mut node = piece.root;
    while node < tree.subtree(piece.root).end {
        let is_exit = piece.exits.binary_search(&node).is_ok();
        inside.push((node, is_exit));
        node = if is_exit {
            tree.subtree(node).end
        } else {
            node + 1
        };
    }
    let mut all = Vec::new();
    let mut sure = Vec::<Vec<usize>>::new();
    for (node, is_exit) in inside.into_iter().rev() {
        let below = sure
            .split_off(
                sure.len()
                    - if is_exit {
                        0
                    } else {
                        tree.branches(node).len()
                    },
            )
            .into_iter()
            .rev();
        sure.push(match tree.node(node) {
            Node::Decision { infoset, .. } if !is_exit => {
                all.push(infoset);
                union(
                    &below
                        .reduce(|a, b| intersection(&a, &b))
                        .unwrap_or_default(),
                    &[infoset],
                )
            }
            Node::Chance(lottery) => {
                let drawn = below
                    .zip(&lottery.probabilities)
                    .filter(|(_, odds)| !odds.is_zero());
                union(&Vec::from_iter(drawn.flat_map(|(sets, _)| sets)), &[])
            }
            _ => Vec::new(),
        });
    }
    (union(&all, &[]), sure.pop().unwrap_or_default())
}

impl Layout {
    pub fn of(tree: &Tree, control: &Control) -> Result<Layout> {
        let mut layout = Layout {
            has_no_surprises: true,
            ..Layout::default()
        };
        tree.fold_subgames(control, |piece, _: Vec<Exit<()>>| {
            layout.pieces += 1;
            if !piece.is_one_move() {
                let (all, sure) = sets_of(piece);
                layout.has_no_surprises &= all == sure;
                layout.is_nested |= piece.root > 0 && !all.is_empty();
                layout.movers = layout
                    .movers
                    .max(union(&Vec::from_iter(all.iter().map(|&set| tree.mover(set))), &[]).len());
            }
            Ok(())
        })?;
        Ok(layout)
    }

    /// Whether the concept's equilibria are the subgame-perfect ones.
    pub fn needs_no_beliefs(self, concept: Concept) -> bool {
        self.has_no_surprises && !(concept == Concept::Weak && self.is_nested)
    }
}

/// The tree with chance postponed, if that makes more subgames and changes none of the concept's equilibria.
fn postponed(tree: &Tree, concept: Concept, control: &Control) -> Result<Option<Postponed>> {
    if tree.lotteries().is_empty() || tree.has_perfect_information() {
        return Ok(None);
    }
    let postponed = Postponed::new(tree, control)?;
    let unsure = || (0..tree.infoset_count()).filter(|&infoset| tree.members(infoset).len() > 1);
    let is_faithful = match concept {
        // Others who are unsure could otherwise read a meaning into the mover's mistake.
        Concept::Perfect => unsure().all(|infoset| {
            postponed
                .advanced
                .iter()
                .all(|&own| tree.mover(own) == tree.mover(infoset))
        }),
        Concept::Weak => {
            unsure().eq([0]) && postponed.advanced == [0] && postponed.tree.infoset_at(0).is_some()
        }
        Concept::Sequential => true,
    };
    let is_useful = !postponed.advanced.is_empty() && postponed.tree.subgame_roots().len() > 1;
    Ok((is_faithful && is_useful).then_some(postponed))
}

pub(super) fn equilibria(
    original: &Tree,
    request: Request,
    control: &Control,
) -> Result<Candidates> {
    let postponed = postponed(original, request.concept, control)?;
    let tree = postponed
        .as_ref()
        .map_or(original, |postponed| &postponed.tree);
    let layout = Layout::of(tree, control)?;
    let is_plain = layout.needs_no_beliefs(request.concept);
    let mut found = if request.pure {
        if !is_plain {
            return pure::equilibria(original, request, usize::MAX, control);
        }
        let keep = if request.one {
            Keep::One
        } else if request.outcomes {
            Keep::Outcomes
        } else {
            Keep::All
        };
        Found::or_stopped(perfect::pure(tree, keep, control))?
    } else if is_plain && layout.pieces == 1 && layout.movers > 2 {
        return nash_equilibria(original, control);
    } else if !is_plain && (layout.pieces == 1 || request.concept == Concept::Weak) {
        return piece::equilibria(original, request, control);
    } else {
        let solver = |piece: &Tree, control: &Control| {
            solve_piece(piece, request, layout.is_nested, control)
        };
        perfect::all(tree, request.outcomes, &solver, control)?
    };
    if let Some(postponed) = &postponed {
        found
            .profiles
            .iter_mut()
            .for_each(|profile| *profile = postponed.restore(original, profile));
    }
    let listing = Candidates::of_profiles(found);
    if request.pure {
        Ok(listing)
    } else {
        piece::or_at_once(listing, original, request, control)
    }
}

fn solve_piece(
    piece: &Tree,
    request: Request,
    is_nested: bool,
    control: &Control,
) -> Result<Found> {
    if Layout::of(piece, control)?.has_no_surprises {
        return match movers(piece).len() {
            0..=2 => tree::all_equilibria(piece, control),
            _ => nash_equilibria(piece, control).map(Candidates::into_found),
        };
    }
    let mut found = piece::equilibria(piece, request, control)?.into_found();
    // Play above a subgame needs sets that are convex in realization plans, and these are so in behaviour.
    if is_nested && !found.sets.is_empty() && !nobody_moves_twice(piece) {
        found.sets.clear();
        found.completeness.note(Reason::SubgameContinuum);
    }
    Ok(found)
}
