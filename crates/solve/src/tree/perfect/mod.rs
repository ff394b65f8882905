//! Subgame-perfect equilibria (Selten, 1965), piece by piece from the smallest subgames up.
//!
//! A profile is subgame perfect exactly if it is an equilibrium of each piece, with the subgames below replaced by
//! what it pays in them. Nothing here solves a piece of more than one move: a [`PieceSolver`] does.

mod assembly;
mod cell;
mod mixed;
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
        let above = |&exit: &usize| {
            tree.ancestors(exit)
                .take_while(|(node, _)| *node >= piece.root)
        };
        let movers = piece
            .exits
            .iter()
            .flat_map(above)
            .filter_map(|(node, _)| Some(tree.mover(tree.infoset_at(node)?)));
        most = most.max(movers.collect::<Bits>().len());
        Ok(())
    })?;
    Ok(most)
}

/// One equilibrium, in which a tie goes to the first action, and whether no tie or piece left room for another.
pub fn one(tree: &Tree, solver: PieceSolver, control: &Control) -> Result<(Behaviour, bool)> {
    tree.require_perfect_recall()?;
    let mut profile = vec![Rational::ZERO; tree.move_count()];
    let mut alone = true;
    let first = |game: &Tree| {
        let found = solver(game, control)?;
        let failure = if found.completeness.is_stopped() {
            Error::Stopped
        } else {
            Error::Failed("a subgame was not solved".into())
        };
        found.profiles.into_iter().next().ok_or(failure)
    };
    tree.fold_subgames(control, |piece, exits: Vec<Exit<Vec<Rational>>>| {
        let paid = exits.iter().map(|exit| match exit {
            Exit::Leaf(payoffs) => *payoffs,
            Exit::Subgame(payoffs) => payoffs,
        });
        match tree.node(piece.root) {
            Node::Leaf(payoffs) => Ok(payoffs.into()),
            Node::Decision { player, infoset } if piece.is_one_move() => {
                let (action, best) = paid
                    .clone()
                    .enumerate()
                    .rev()
                    .max_by_key(|(_, paid)| &paid[player])
                    .expect("a move has an action");
                alone &= paid.filter(|paid| paid[player] == best[player]).count() == 1;
                profile[tree.moves(infoset).start + action] = Rational::ONE;
                Ok(best.into())
            }
            Node::Chance(lottery) if piece.is_one_move() => {
                let mean = |player: usize| {
                    paid.clone()
                        .zip(&lottery.probabilities)
                        .map(|(paid, odds)| &paid[player] * odds)
                        .sum()
                };
                Ok((0..tree.players().len()).map(mean).collect())
            }
            _ if piece.root == 0 && exits.iter().all(|exit| matches!(exit, Exit::Leaf(_))) => {
                profile = first(tree)?;
                alone = false;
                Ok(Vec::new())
            }
            _ => {
                let excerpt = piece.to_game(&paid.map(|paid| vec![paid]).collect::<Vec<_>>())?;
                let solved = first(&excerpt.tree)?;
                for (own, origin) in excerpt.origins.iter().enumerate() {
                    if let Origin::Infoset(infoset) = origin {
                        profile[tree.moves(*infoset)]
                            .clone_from_slice(&solved[excerpt.tree.moves(own)]);
                    }
                }
                alone = false;
                Ok(excerpt.tree.expected_payoffs(&solved, 0))
            }
        }
    })?;
    Ok((profile, alone))
}
