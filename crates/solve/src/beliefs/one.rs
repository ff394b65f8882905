//! One sequential equilibrium, subgame by subgame from the smallest up.

use super::region::certain;
use super::{Assessment, Concept, Layout, Request, Verdict, logit, pure, support, tremble};
use crate::tree::{lcp, movers, one_equilibrium};
use selten_game::tree::{Exit, Node, Origin, Piece, Tree};
use selten_math::{Control, Rational, Result};
use selten_verify::Checked;
use selten_verify::beliefs::{Checker, Equilibrium};

/// How many nodes the search for a pure equilibrium may look at, before the logit branch is followed.
const MAX_PURE_NODES: usize = 100_000;

/// It is exact for two players. For more, it is exact unless it says otherwise.
pub fn one(tree: &Tree, control: &Control) -> Result<Checked<Equilibrium>> {
    Checker::new(tree, Concept::Sequential).check(candidate(tree, control)?, control)
}

/// The same, for a caller that checks it later.
pub(super) fn candidate(tree: &Tree, control: &Control) -> Result<Assessment> {
    tree.require_perfect_recall()?;
    if tree.subgame_roots().len() == 1 {
        whole(tree, control)
    } else {
        by_subgames(tree, control)
    }
}

fn by_subgames(tree: &Tree, control: &Control) -> Result<Assessment> {
    let mut found = Assessment::new(
        vec![Rational::ZERO; tree.move_count()],
        vec![certain(1, 0); tree.infoset_count()],
    );
    let mut is_rounded = false;
    tree.fold_subgames(control, |piece, exits| {
        play_piece(piece, &exits, &mut found, &mut is_rounded, control)
    })?;

    // Irrational payoffs cannot be handed up exactly, so all the equations are then solved together.
    if is_rounded {
        return logit::equilibrium(tree, control);
    }
    Ok(found)
}

/// Writes an equilibrium of a piece into `found`, given what its exits pay, and returns what it pays itself.
fn play_piece(
    piece: &Piece,
    exits: &[Exit<Vec<Rational>>],
    found: &mut Assessment,
    is_rounded: &mut bool,
    control: &Control,
) -> Result<Vec<Rational>> {
    let tree = piece.tree;
    let offers = Vec::from_iter(exits.iter().map(|exit| match exit {
        Exit::Leaf(payoffs) => vec![*payoffs],
        Exit::Subgame(payoffs) => vec![&payoffs[..]],
    }));

    // A single move takes the first best action.
    if let Node::Decision { player, infoset } = tree.node(piece.root)
        && piece.is_one_move()
    {
        let actions = (0..offers.len()).rev();
        let best = actions
            .max_by_key(|&action| &offers[action][0][player])
            .unwrap_or(0);
        found.profile[tree.moves(infoset).start + best] = Rational::ONE;
        return Ok(offers[best][0].into());
    }

    // Anything larger is solved as a game of its own.
    let excerpt = piece.to_game(&offers)?;
    let solved = whole(&excerpt.tree, control)?;
    for (own, origin) in excerpt.origins.iter().enumerate() {
        if let Origin::Infoset(infoset) = *origin {
            let mix = &solved.profile[excerpt.tree.moves(own)];
            found.profile[tree.moves(infoset)].clone_from_slice(mix);
            found.beliefs[infoset] = solved.beliefs[own].clone();
        }
    }
    *is_rounded |= solved.irrational.is_some();
    Ok(excerpt.tree.expected_payoffs(&solved.profile, 0))
}

fn whole(tree: &Tree, control: &Control) -> Result<Assessment> {
    if tree.infoset_count() == 0 {
        return Ok(Assessment::new(Vec::new(), Vec::new()));
    }
    if let Some(found) = of_two_sides(tree, control)? {
        return Ok(found);
    }

    // A pure equilibrium is exact for certain, so it is looked for before the logit branch is followed.
    let request = Request {
        concept: Concept::Sequential,
        pure: true,
        one: true,
        ..Request::default()
    };
    let pure = pure::equilibria(tree, request, MAX_PURE_NODES, control)?
        .corners
        .pop();
    pure.map_or_else(|| logit::equilibrium(tree, control), Ok)
}

/// For two players, or one against a line of short-run players.
fn of_two_sides(tree: &Tree, control: &Control) -> Result<Option<Assessment>> {
    // Where no set can be missed, any Nash equilibrium will do.
    let has_two_movers = movers(tree).len() <= 2;
    if has_two_movers && Layout::of(tree, control)?.has_no_surprises {
        return supported_nash(tree, control);
    }
    let Some(problem) = lcp(tree, control)? else {
        return Ok(None);
    };
    let found = tremble::solve(tree, &problem, |_| 1, control)?;

    // Trembles say nothing of the sets that chance never leads to.
    let mut draws = tree.lotteries().iter().flat_map(|own| &own.probabilities);
    if draws.all(Rational::is_positive) || found.passes(tree, Concept::Sequential, control)? {
        return Ok(Some(found));
    }
    if has_two_movers {
        return supported_nash(tree, control);
    }
    Ok(None)
}

/// The Nash equilibrium that is quickest to find, if some beliefs make it sequential.
fn supported_nash(tree: &Tree, control: &Control) -> Result<Option<Assessment>> {
    for profile in one_equilibrium(tree, control)?.profiles {
        if let Verdict::Holds(beliefs) = support(tree, &profile, Concept::Sequential, control)? {
            return Ok(Some(Assessment::new(profile, beliefs)));
        }
    }
    Ok(None)
}
