//! Convex sets of subgame-perfect equilibria, kept as their corners.

use super::assembly::Point;
use selten_math::Rational;
use selten_math::polytope::Shape;

pub(super) type Range = (Rational, Rational);

/// The least and the greatest of some numbers.
pub(super) fn span<'a>(values: impl IntoIterator<Item = &'a Rational>) -> Range {
    let widen =
        |(low, high): (&'a Rational, &'a Rational), (least, most)| (low.min(least), high.max(most));
    let (low, high) = values
        .into_iter()
        .map(|value| (value, value))
        .reduce(widen)
        .expect("a set has a corner");
    (low.clone(), high.clone())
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
        self.curved[player]
            .clone()
            .unwrap_or_else(|| span(self.shape.points().map(|point| &point.payoffs[player])))
    }

    pub fn is_level(&self, player: usize) -> bool {
        let (low, high) = self.range(player);
        low == high
    }
}
