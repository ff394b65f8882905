//! Pure subgame-perfect equilibria.
//!
//! The choice among the equilibria of the subgame at an exit is one more move, by someone who does not care. The pure
//! Nash equilibria of the piece with those moves are then the subgame-perfect ones, threats off the path included.

use rustc_hash::FxHashSet;

use super::assembly::{Assembly, Point, moves_of};
use crate::set::Completeness;
use crate::tree::answer::too_many;
use crate::tree::pure::search;
use crate::tree::{Found, Keep, capacity};
use selten_game::tree::{Exit, Origin, Tree};
use selten_math::{Control, Error, Result};

pub fn pure(tree: &Tree, keep: Keep, control: &Control) -> Result<Found> {
    solve(tree, keep, keep == Keep::One, control)
}

/// One for each payoff vector.
pub fn each_payoff(tree: &Tree, control: &Control) -> Result<Found> {
    solve(tree, Keep::Outcomes, true, control)
}

fn solve(tree: &Tree, keep: Keep, by_payoffs: bool, control: &Control) -> Result<Found> {
    tree.require_perfect_recall()?;
    let mut assembly = Assembly::default();
    let mut stopped = false;
    let most = capacity(tree);
    let points = tree.fold_subgames(control, |piece, exits: Vec<Exit<Vec<Point>>>| {
        let exits: Vec<Vec<Point>> = (exits.into_iter())
            .map(|exit| match exit {
                Exit::Leaf(payoffs) => vec![Point {
                    part: None,
                    payoffs: payoffs.into(),
                }],
                Exit::Subgame(points) => points,
            })
            .collect();
        let combinations = exits
            .iter()
            .fold(1, |count: usize, points| count.saturating_mul(points.len()));
        if combinations == 0 {
            return Ok(Vec::new());
        } else if keep == Keep::All && combinations > most && piece.is_one_move() {
            return Err(too_many(most));
        }
        let offers: Vec<_> = exits
            .iter()
            .map(|points| points.iter().map(|point| &point.payoffs[..]).collect())
            .collect();
        let excerpt = piece.to_game(&offers)?;
        // Any equilibrium of an inner subgame may be the threat that one of the whole game needs.
        let keep = if keep == Keep::One && piece.root > 0 {
            Keep::Outcomes
        } else {
            keep
        };
        let found;
        (found, stopped) = search(&excerpt.tree, keep, most, control)?;
        if stopped && piece.root > 0 {
            return Err(Error::Stopped);
        }
        let mut points = Vec::new();
        let mut paid = FxHashSet::default();
        for actions in found {
            let profile = excerpt.tree.pure_behaviour(|infoset| actions[infoset]);
            let mut payoffs = excerpt.tree.expected_payoffs(&profile, 0);
            payoffs.truncate(tree.players().len());
            if !by_payoffs || paid.insert(payoffs.clone()) {
                let mut below: Vec<&Point> = exits.iter().map(|points| &points[0]).collect();
                for (origin, &action) in excerpt.origins.iter().zip(&actions) {
                    if let Origin::Exit(exit) = *origin {
                        below[exit] = &exits[exit][action];
                    }
                }
                points.push(Point {
                    part: assembly.join(moves_of(tree, &excerpt, &profile), below),
                    payoffs,
                });
            }
        }
        Ok(points)
    })?;
    Ok(Found {
        completeness: Completeness::unless_stopped(stopped),
        ..Found::isolated(
            points
                .iter()
                .map(|point| assembly.behaviour(tree, point))
                .collect(),
        )
    })
}
