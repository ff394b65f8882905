//! Convex sets of subgame-perfect equilibria, kept as their corners, and products of those of several subgames.

use itertools::Itertools;

use super::assembly::Point;
use crate::tree::induction::digits;
use selten_math::Rational;
use selten_math::polytope::Shape;

/// The least and the greatest of some payoffs.
#[derive(Clone, Debug)]
pub(super) struct Range {
    pub least: Rational,
    pub most: Rational,
}

impl Range {
    /// That of a player's payoffs at the corners of a set.
    pub fn at_corners(shape: &Shape<Point>, player: usize) -> Range {
        let payoffs = shape.points().map(|point| &point.payoffs[player]);
        let (least, most) = payoffs.minmax().into_option().expect("a set has a corner");
        Range {
            least: least.clone(),
            most: most.clone(),
        }
    }

    /// That of a player's payoffs in any of some cells.
    pub fn over<'a>(cells: impl IntoIterator<Item = &'a Cell>, player: usize) -> Range {
        let ranges = cells.into_iter().map(|cell| cell.range(player));
        let widest = ranges.reduce(|all, next| Range {
            least: all.least.min(next.least),
            most: all.most.max(next.most),
        });
        widest.expect("a subgame has a cell")
    }

    pub fn is_point(&self) -> bool {
        self.least == self.most
    }
}

/// A convex set of one subgame's equilibria.
#[derive(Clone, Debug)]
pub(super) struct Cell {
    pub shape: Shape<Point>,
    /// By player: bounds on the payoff, where it may not be affine on the set.
    pub curved: Vec<Option<Range>>,
}

impl Cell {
    pub fn point(point: Point) -> Cell {
        Cell {
            curved: vec![None; point.payoffs.len()],
            shape: Shape::point(point),
        }
    }

    pub fn first(&self) -> &Point {
        &self.shape.corners[0].0
    }

    pub fn range(&self, player: usize) -> Range {
        match &self.curved[player] {
            Some(range) => range.clone(),
            None => Range::at_corners(&self.shape, player),
        }
    }

    /// Whether it pays a player the same throughout.
    pub fn is_level(&self, player: usize) -> bool {
        self.range(player).is_point()
    }
}

/// A convex set of ways to play on after a piece. Each corner has one point of each exit's subgame.
pub(super) type Continuations = Shape<Vec<Point>>;

/// One cell of each exit, by the number of that choice.
pub(super) fn combination(exits: &[Vec<Cell>], number: usize) -> Vec<&Cell> {
    let picks = digits(number as u64, exits.iter().map(|cells| cells.len() as u64));
    exits
        .iter()
        .zip(picks)
        .map(|(cells, pick)| &cells[pick as usize])
        .collect()
}

/// Just the first corner of each exit's cell.
pub(super) fn first_corners(cells: &[&Cell]) -> Continuations {
    Shape::point(cells.iter().map(|cell| cell.first().clone()).collect())
}

/// Lets the point of each of these exits range over its cell.
pub(super) fn spread(
    mut continuations: Continuations,
    cells: &[&Cell],
    exits: impl IntoIterator<Item = usize>,
) -> Continuations {
    for exit in exits {
        if cells[exit].shape.corners.len() > 1 {
            continuations = continuations.times(&cells[exit].shape, |points, point| {
                let mut points = points.clone();
                points[exit] = point.clone();
                points
            });
        }
    }
    continuations
}
