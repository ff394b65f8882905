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
use selten_game::tree::{Exit, Origin, Piece, PieceGame, Tree};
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
    let mut builder = PointBuilder {
        keep,
        by_payoffs,
        control,
        assembly: Assembly::default(),
        stopped: false,
    };
    let points = tree.fold_subgames(control, |piece, exits| builder.points(piece, exits))?;
    let profiles = points
        .iter()
        .map(|point| builder.assembly.behaviour(tree, point));
    Ok(Found {
        completeness: Completeness::unless_stopped(builder.stopped),
        ..Found::isolated(profiles.collect())
    })
}

/// Finds the equilibria of one subgame after another.
struct PointBuilder<'a> {
    keep: Keep,
    /// One equilibrium of a subgame stands for all that pay the same.
    by_payoffs: bool,
    control: &'a Control,
    assembly: Assembly,
    stopped: bool,
}

impl PointBuilder<'_> {
    fn points(&mut self, piece: &Piece, exits: Vec<Exit<Vec<Point>>>) -> Result<Vec<Point>> {
        let tree = piece.tree;
        let exits = Vec::from_iter(exits.into_iter().map(|exit| match exit {
            Exit::Leaf(payoffs) => vec![Point::leaf(payoffs)],
            Exit::Subgame(points) => points,
        }));

        // Above a single move, each choice of the equilibria below gives at least one more.
        let most = capacity(tree);
        let combinations = exits.iter().map(Vec::len).fold(1, usize::saturating_mul);
        if combinations == 0 {
            return Ok(Vec::new());
        }
        if self.keep == Keep::All && combinations > most && piece.is_one_move() {
            return Err(too_many(most));
        }

        // Any equilibrium of an inner subgame may be the threat that one of the whole game needs.
        let keep = match self.keep {
            Keep::One if piece.root > 0 => Keep::Outcomes,
            keep => keep,
        };
        let offers: Vec<_> = exits
            .iter()
            .map(|points| points.iter().map(|point| &point.payoffs[..]).collect())
            .collect();
        let excerpt = piece.to_game(&offers)?;
        let (found, stopped) = search(&excerpt.tree, keep, most, self.control)?;
        if stopped && piece.root > 0 {
            return Err(Error::Stopped);
        }
        self.stopped = stopped;

        // The one who does not care is the excerpt's last player, and has no payoff here.
        let mut points = Vec::new();
        let mut paid = FxHashSet::default();
        for actions in found {
            let profile = excerpt.tree.pure_behaviour(|infoset| actions[infoset]);
            let mut payoffs = excerpt.tree.expected_payoffs(&profile, 0);
            payoffs.truncate(tree.players().len());
            if self.by_payoffs && !paid.insert(payoffs.clone()) {
                continue;
            }
            let moves = moves_of(tree, &excerpt, &profile);
            let part = self
                .assembly
                .join(moves, chosen_below(&excerpt, &actions, &exits));
            points.push(Point { part, payoffs });
        }
        Ok(points)
    }
}

/// The equilibrium that some actions choose at each exit.
fn chosen_below<'a>(
    excerpt: &PieceGame,
    actions: &[usize],
    exits: &'a [Vec<Point>],
) -> Vec<&'a Point> {
    let mut below: Vec<&Point> = exits.iter().map(|points| &points[0]).collect();
    for (origin, &action) in excerpt.origins.iter().zip(actions) {
        if let Origin::Exit(exit) = *origin {
            below[exit] = &exits[exit][action];
        }
    }
    below
}
