//! Subgame-perfect equilibria (Selten, 1965), piece by piece from the smallest subgames up.
//!
//! A profile is subgame perfect exactly if it is an equilibrium of each piece, with the subgames below replaced by
//! what it pays in them. Nothing here solves a piece of more than one move: a [`PieceSolver`] does.

mod assembly;
mod cell;
mod larger_piece;
mod mixed;
mod one_move;
mod pure;

pub use mixed::all;
pub use pure::{each_payoff, pure};

use super::Found;
use selten_game::tree::{Behaviour, Exit, Node, Origin, Tree};
use selten_math::polytope::Bits;
use selten_math::{Control, Error, Rational, Result};

/// Finds one equilibrium, or all, of a tree that has no proper subgame.
pub type PieceSolver<'a> = &'a (dyn Fn(&Tree, &Control) -> Result<Found> + Sync);

/// The most players who move in one piece.
pub fn most_movers(tree: &Tree, control: &Control) -> Result<usize> {
    let mut most = 0;
    tree.fold_subgames(control, |piece, _: Vec<Exit<()>>| {
        // Each node of a piece is on the way to one of its exits.
        let nodes = piece.exits.iter().flat_map(|&exit| {
            let above = tree.ancestors(exit).map(|(node, _)| node);
            above.take_while(|&node| node >= piece.root)
        });
        let sets = nodes.filter_map(|node| tree.infoset_at(node));
        let movers: Bits = sets.map(|infoset| tree.mover(infoset)).collect();
        most = most.max(movers.len());
        Ok(())
    })?;
    Ok(most)
}

fn first_equilibrium(game: &Tree, solver: PieceSolver, control: &Control) -> Result<Behaviour> {
    let found = solver(game, control)?;
    match found.profiles.into_iter().next() {
        Some(profile) => Ok(profile),
        None if found.completeness.is_stopped() => Err(Error::Stopped),
        None => Err(Error::Failed("a subgame was not solved".into())),
    }
}

/// One equilibrium, in which a tie goes to the first action, and whether no tie or piece left room for another.
pub fn one(tree: &Tree, solver: PieceSolver, control: &Control) -> Result<(Behaviour, bool)> {
    tree.require_perfect_recall()?;
    let mut profile = vec![Rational::ZERO; tree.move_count()];
    let mut is_unique = true;
    tree.fold_subgames(control, |piece, exits: Vec<Exit<Vec<Rational>>>| {
        let paid = exits.iter().map(|exit| match exit {
            Exit::Leaf(payoffs) => *payoffs,
            Exit::Subgame(payoffs) => payoffs,
        });
        match tree.node(piece.root) {
            Node::Leaf(payoffs) => Ok(payoffs.into()),

            // A single move needs no solver.
            Node::Decision { player, infoset } if piece.is_one_move() => {
                let actions = paid.clone().enumerate().rev();
                let best = actions.max_by_key(|(_, paid)| &paid[player]);
                let (action, best) = best.expect("a move has an action");
                is_unique &= paid.filter(|paid| paid[player] == best[player]).count() == 1;
                profile[tree.moves(infoset).start + action] = Rational::ONE;
                Ok(best.into())
            }
            Node::Chance(lottery) if piece.is_one_move() => {
                let mut mean = vec![Rational::ZERO; tree.players().len()];
                for (payoffs, odds) in paid.zip(&lottery.probabilities) {
                    for (total, payoff) in mean.iter_mut().zip(payoffs) {
                        *total += payoff * odds;
                    }
                }
                Ok(mean)
            }

            // A game in one piece needs no copy, and nothing above it needs its payoffs.
            _ if piece.root == 0 && exits.iter().all(|exit| matches!(exit, Exit::Leaf(_))) => {
                profile = first_equilibrium(tree, solver, control)?;
                is_unique = false;
                Ok(Vec::new())
            }
            _ => {
                let excerpt = piece.to_game(&Vec::from_iter(paid.map(|paid| vec![paid])))?;
                let solved = first_equilibrium(&excerpt.tree, solver, control)?;
                for (own, origin) in excerpt.origins.iter().enumerate() {
                    if let Origin::Infoset(infoset) = *origin {
                        let mix = &solved[excerpt.tree.moves(own)];
                        profile[tree.moves(infoset)].clone_from_slice(mix);
                    }
                }
                is_unique = false;
                Ok(excerpt.tree.expected_payoffs(&solved, 0))
            }
        }
    })?;
    Ok((profile, is_unique))
}
