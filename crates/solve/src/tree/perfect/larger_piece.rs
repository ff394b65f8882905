//! The cells of subgame-perfect equilibria above a chance move, or above a piece of several moves.
//!
//! Each choice of a cell at each exit gives a game to solve, as long as those cells pay each mover the same throughout.
//! Each convex set of that game's equilibria is then multiplied by the chosen cells.

use indexmap::IndexSet;
use rayon::prelude::*;

use super::assembly::{Move, Point, moves_of};
use super::cell::{Cell, Continuations, Range, combination, first_corners, spread};
use super::mixed::CellBuilder;
use crate::tree::{Found, movers};
use selten_game::tree::{Piece, PieceGame};
use selten_math::polytope::{Bits, Shape};
use selten_math::{Control, Error, Rational, Result};

/// How many games are solved before their cells are counted.
const BATCH: usize = 256;

/// What all the games of one piece have in common.
struct Skeleton<'a> {
    piece: &'a Piece<'a>,
    /// Any one of them.
    game: PieceGame,
    movers: Vec<usize>,
    /// By exit: its node in that game.
    leaves: Vec<usize>,
}

/// A profile of a piece.
#[derive(Clone)]
struct PieceProfile {
    moves: Vec<Move>,
    /// The exits that it reaches, with their probabilities.
    outcome: Vec<(usize, Rational)>,
}

/// The piece as a game that ends with what these cells pay at their first corners.
fn game_above(piece: &Piece, cells: &[&Cell]) -> Result<PieceGame> {
    let offers = cells.iter().map(|cell| vec![&cell.first().payoffs[..]]);
    piece.to_game(&offers.collect::<Vec<_>>())
}

impl PieceProfile {
    fn weight(&self, number: usize) -> Rational {
        let made = self.moves.iter().find(|made| made.number == number);
        made.map_or(Rational::ZERO, |made| made.weight.clone())
    }

    /// Given a point of each exit's subgame.
    fn payoff(&self, points: &[Point], player: usize) -> Rational {
        let exits = self.outcome.iter();
        exits
            .map(|(exit, odds)| &points[*exit].payoffs[player] * odds)
            .sum()
    }
}

impl<'a> Skeleton<'a> {
    fn new(piece: &'a Piece, cells: &[&Cell]) -> Result<Skeleton<'a>> {
        let game = game_above(piece, cells)?;
        Ok(Skeleton {
            piece,
            movers: movers(&game.tree),
            leaves: game.tree.leaves().map(|(leaf, _)| leaf).collect(),
            game,
        })
    }

    /// The convex hull of some profiles of the piece, in realization plans.
    fn hull(&self, profiles: &[&[Rational]], control: &Control) -> Result<Shape<PieceProfile>> {
        let mut corners = Vec::new();
        for profile in profiles {
            let mut outcome = self.game.tree.outcome(profile);
            for (place, _) in &mut outcome {
                *place = self.leaves.partition_point(|&leaf| leaf < *place);
            }
            let moves = moves_of(self.piece.tree, &self.game, profile);
            corners.push(PieceProfile { moves, outcome });
        }

        // Nothing cuts the cells of the whole game, so they need no faces.
        if self.piece.root == 0 {
            let corners = corners.into_iter().map(|corner| (corner, Bits::default()));
            return Ok(Shape {
                corners: corners.collect(),
                planes: 0,
            });
        }
        let made = corners.iter().flat_map(|corner| &corner.moves);
        let axes: IndexSet<usize> = made.map(|made| made.number).collect();
        let plans: Vec<Vec<Rational>> = corners
            .iter()
            .map(|corner| axes.iter().map(|&axis| corner.weight(axis)).collect())
            .collect();
        Shape::hull(corners, &plans, control)
    }

    /// Bounds on a player's payoff in the product of a set of the piece with some cells, unless it is affine there.
    fn curved(
        &self,
        set_is_point: bool,
        cells: &[&Cell],
        product: &Shape<Point>,
        player: usize,
    ) -> Option<Range> {
        // In a convex set of two movers' equilibria, each one's payoff depends on the other's plan alone.
        let is_linear = self.movers.len() == 1 || self.movers.contains(&player);
        let is_curved_below = cells.iter().any(|cell| cell.curved[player].is_some());
        let range = if is_curved_below || (self.movers.len() > 2 && !set_is_point) {
            Range::over(cells.iter().copied(), player)
        } else if set_is_point || (is_linear && cells.iter().all(|cell| cell.is_level(player))) {
            return None;
        } else {
            Range::at_corners(product, player)
        };
        (!range.is_point()).then_some(range)
    }
}

impl CellBuilder<'_> {
    pub(super) fn above_larger_piece(
        &mut self,
        piece: &Piece,
        mut exits: Vec<Vec<Cell>>,
    ) -> Result<Vec<Cell>> {
        let skeleton = Skeleton::new(piece, &combination(&exits, 0))?;
        for cells in &mut exits {
            self.keep_whole_if(cells, |cell| {
                skeleton.movers.iter().all(|&own| cell.is_level(own))
            });
        }

        // The games are independent, and a few are not worth the threads.
        let count = self.combinations(&exits)?;
        let mut found = Vec::new();
        for start in (0..count).step_by(BATCH) {
            let numbers = start..count.min(start + BATCH);
            let solve = |number| self.solve(&skeleton, &exits, number);
            let solved: Result<Vec<Found>> = if count > 16 {
                numbers.into_par_iter().map(solve).collect()
            } else {
                numbers.map(solve).collect()
            };
            for (equilibria, number) in solved?.into_iter().zip(start..) {
                self.add_cells(
                    &skeleton,
                    equilibria,
                    &combination(&exits, number),
                    &mut found,
                )?;
            }
        }
        Ok(found)
    }

    /// The equilibria of the piece above one choice of cells.
    fn solve(&self, skeleton: &Skeleton, exits: &[Vec<Cell>], number: usize) -> Result<Found> {
        if skeleton.movers.is_empty() {
            return Ok(Found::isolated(vec![Vec::new()]));
        }
        let game = game_above(skeleton.piece, &combination(exits, number))?;
        (self.solver)(&game.tree, self.control)
    }

    /// Adds a cell for each convex set of the piece's equilibria above these cells.
    fn add_cells(
        &mut self,
        skeleton: &Skeleton,
        equilibria: Found,
        cells: &[&Cell],
        found: &mut Vec<Cell>,
    ) -> Result<()> {
        if equilibria.completeness.is_stopped() {
            return Err(Error::Stopped);
        }
        self.completeness.include(equilibria.completeness);

        // An isolated equilibrium is a set of its own.
        let profiles = equilibria.profiles;
        let mut sets = equilibria.sets;
        let joined: Bits = sets.iter().flatten().copied().collect();
        let isolated = (0..profiles.len()).filter(|&corner| !joined.contains(corner));
        sets.extend(isolated.map(|corner| vec![corner]));

        let continuations = spread(first_corners(cells), cells, 0..cells.len());
        for set in sets.iter().filter(|set| !set.is_empty()) {
            self.count_corners(set.len() * continuations.corners.len())?;
            let set = Vec::from_iter(set.iter().map(|&corner| &profiles[corner][..]));
            found.push(self.product(skeleton, &set, cells, &continuations)?);
        }
        Ok(())
    }

    /// The cell in which the piece is played anywhere in `set`, and play goes on anywhere in `continuations`.
    fn product(
        &mut self,
        skeleton: &Skeleton,
        set: &[&[Rational]],
        cells: &[&Cell],
        continuations: &Continuations,
    ) -> Result<Cell> {
        let players = 0..self.tree.players().len();
        let hull = skeleton.hull(set, self.control)?;
        let shape = continuations.times(&hull, |points, own| Point {
            part: self.assembly.join(own.moves.clone(), points),
            payoffs: players
                .clone()
                .map(|player| own.payoff(points, player))
                .collect(),
        });
        let curved = players.map(|player| skeleton.curved(set.len() == 1, cells, &shape, player));
        Ok(Cell {
            curved: curved.collect(),
            shape,
        })
    }
}
