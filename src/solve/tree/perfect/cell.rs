//! Convex sets of subgame-perfect equilibria, kept as their corners, and how they are multiplied and cut.

use super::assembly::Point;
use crate::math::polytope::{Bits, Polyhedron};
use crate::math::{Control, Rational, Result};

pub(super) type Range = (Rational, Rational);

/// The least and the greatest of some numbers.
pub(super) fn span<'a>(values: impl IntoIterator<Item = &'a Rational>) -> Range {
    let widen = |(low, high): (&'a Rational, &'a Rational), (least, most)| (low.min(least), high.max(most));
    let (low, high) = values.into_iter().map(|value| (value, value)).reduce(widen).expect("a set has a corner");
    (low.clone(), high.clone())
}

/// A polytope whose corners know on which of its bounding planes they lie.
#[derive(Clone, Debug)]
pub(super) struct Shape<T> {
    pub corners: Vec<(T, Bits)>,
    pub planes: usize,
}

impl<T: Clone> Shape<T> {
    pub fn point(point: T) -> Shape<T> {
        Shape { corners: vec![(point, Bits::default())], planes: 0 }
    }

    /// Each of the corners is independent of the others.
    pub fn simplex(corners: Vec<T>) -> Shape<T> {
        let planes = if corners.len() > 1 { corners.len() } else { 0 };
        let others = |own: usize| (0..planes).filter(|&plane| plane != own).collect();
        Shape { corners: corners.into_iter().enumerate().map(|(own, corner)| (corner, others(own))).collect(), planes }
    }

    /// The hull of corners with these coordinates. Its facets are the extreme rays of the cone of valid inequalities.
    pub fn hull(corners: Vec<T>, coordinates: &[Vec<Rational>], control: &Control) -> Result<Shape<T>> {
        if corners.len() <= 3 {
            return Ok(Shape::simplex(corners));
        }
        let mut valid = Polyhedron::new(coordinates[0].len() + 1);
        for point in coordinates {
            valid.at_least(&[&point[..], &[Rational::ONE]].concat(), &Rational::ZERO);
        }
        let facets = valid.corners(control)?.rays;
        let on = |corner: usize| (0..facets.len()).filter(|&facet| facets[facet].tight.contains(corner)).collect();
        Ok(Shape {
            corners: corners.into_iter().enumerate().map(|(k, corner)| (corner, on(k))).collect(),
            planes: facets.len(),
        })
    }

    pub fn points(&self) -> impl Iterator<Item = &T> + Clone {
        self.corners.iter().map(|(point, _)| point)
    }

    pub fn times<U, V>(&self, other: &Shape<U>, mut pair: impl FnMut(&T, &U) -> V) -> Shape<V> {
        let mut corners = Vec::with_capacity(self.corners.len() * other.corners.len());
        for (second, theirs) in &other.corners {
            let shifted: Bits = theirs.iter().map(|plane| plane + self.planes).collect();
            corners.extend(self.corners.iter().map(|(first, own)| (pair(first, second), own.union(&shifted))));
        }
        if let [(_, tight)] = &mut corners[..] {
            *tight = Bits::default();
        }
        Shape { planes: if corners.len() > 1 { self.planes + other.planes } else { 0 }, corners }
    }

    /// The face of the corners that pass a test.
    pub fn face(&self, passes: impl Fn(usize) -> bool) -> Shape<T> {
        let corners = self.corners.iter().enumerate().filter(|(place, _)| passes(*place));
        Shape { corners: corners.map(|(_, corner)| corner.clone()).collect(), planes: self.planes }
    }

    /// The part where an affine function is not negative. `between` gives the point a share of the way along an edge.
    pub fn cut(
        self,
        height: impl Fn(&T) -> Rational,
        mut between: impl FnMut(&T, &T, &Rational) -> T,
        control: &Control,
    ) -> Result<Shape<T>> {
        let heights: Vec<Rational> = self.points().map(height).collect();
        if !heights.iter().any(Rational::is_negative) {
            return Ok(self);
        }
        let (all, mut corners) = (0..heights.len(), Vec::new());
        for high in all.clone().filter(|&high| !heights[high].is_negative()) {
            let (point, tight) = &self.corners[high];
            let on_cut = |tight: &Bits| tight.iter().chain([self.planes]).collect();
            if heights[high].is_zero() {
                corners.push((point.clone(), on_cut(tight)));
                continue;
            }
            corners.push((point.clone(), tight.clone()));
            for low in all.clone().filter(|&low| heights[low].is_negative()) {
                control.check()?;
                let shared = tight.intersection(&self.corners[low].1);
                if all.clone().all(|third| third == high || third == low || !shared.is_subset(&self.corners[third].1)) {
                    let share = &heights[high] / (&heights[high] - &heights[low]);
                    corners.push((between(point, &self.corners[low].0, &share), on_cut(&shared)));
                }
            }
        }
        Ok(Shape { corners, planes: self.planes + 1 })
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
        Cell { curved: vec![None; point.payoffs.len()], shape: Shape::point(point) }
    }

    pub fn first(&self) -> &Point {
        &self.shape.corners[0].0
    }

    pub fn range(&self, player: usize) -> Range {
        self.curved[player].clone().unwrap_or_else(|| span(self.shape.points().map(|point| &point.payoffs[player])))
    }

    pub fn is_level(&self, player: usize) -> bool {
        let (low, high) = self.range(player);
        low == high
    }
}
