//! A polytope kept as its corners, which may be points of any kind, and how it is multiplied and cut.

use super::adjacency::Cut;
use super::{Bits, Polyhedron};
use crate::{Control, Rational, Result};

/// A polytope whose corners know on which of its bounding planes they lie.
#[derive(Clone, Debug)]
pub struct Shape<T> {
    pub corners: Vec<(T, Bits)>,
    pub planes: usize,
}

impl<T: Clone> Shape<T> {
    pub fn point(point: T) -> Shape<T> {
        Shape {
            corners: vec![(point, Bits::default())],
            planes: 0,
        }
    }

    /// Each of the points is independent of the others.
    pub fn simplex(points: Vec<T>) -> Shape<T> {
        let planes = if points.len() > 1 { points.len() } else { 0 };
        Shape::with_incidence(points, planes, |corner, plane| corner != plane)
    }

    /// The hull of corners with these coordinates. Its facets are the extreme rays of the cone of valid inequalities.
    pub fn hull(
        points: Vec<T>,
        coordinates: &[Vec<Rational>],
        control: &Control,
    ) -> Result<Shape<T>> {
        if points.len() <= 3 {
            return Ok(Shape::simplex(points));
        }
        let mut valid = Polyhedron::new(coordinates[0].len() + 1);
        for point in coordinates {
            valid.at_least(&[&point[..], &[Rational::ONE]].concat(), &Rational::ZERO);
        }
        let facets = valid.corners(control)?.rays;
        Ok(Shape::with_incidence(
            points,
            facets.len(),
            |corner, facet| facets[facet].tight.contains(corner),
        ))
    }

    fn with_incidence(
        points: Vec<T>,
        planes: usize,
        lies_on: impl Fn(usize, usize) -> bool,
    ) -> Shape<T> {
        let mut corners = Vec::with_capacity(points.len());
        for (corner, point) in points.into_iter().enumerate() {
            let tight = (0..planes).filter(|&plane| lies_on(corner, plane));
            corners.push((point, tight.collect()));
        }
        Shape { corners, planes }
    }

    pub fn points(&self) -> impl ExactSizeIterator<Item = &T> + Clone {
        self.corners.iter().map(|(point, _)| point)
    }

    /// The Cartesian product, whose corners `pair` makes.
    pub fn times<U, V>(&self, other: &Shape<U>, mut pair: impl FnMut(&T, &U) -> V) -> Shape<V> {
        let mut corners = Vec::with_capacity(self.corners.len() * other.corners.len());
        for (second, second_planes) in &other.corners {
            let shifted: Bits = second_planes
                .iter()
                .map(|plane| plane + self.planes)
                .collect();
            for (first, first_planes) in &self.corners {
                corners.push((pair(first, second), first_planes.union(&shifted)));
            }
        }

        // A single point needs no planes.
        if let [(_, tight)] = &mut corners[..] {
            *tight = Bits::default();
        }
        let planes = if corners.len() > 1 {
            self.planes + other.planes
        } else {
            0
        };
        Shape { corners, planes }
    }

    /// The face of the corners that pass a test.
    pub fn face(&self, passes: impl Fn(usize) -> bool) -> Shape<T> {
        let corners = (0..self.corners.len())
            .filter(|&corner| passes(corner))
            .map(|corner| self.corners[corner].clone())
            .collect();
        Shape {
            corners,
            planes: self.planes,
        }
    }

    /// Keeps the part where an affine function is not negative. `between` gives the point a share of the way along an edge.
    pub fn cut(
        &mut self,
        height: impl Fn(&T) -> Rational,
        mut between: impl FnMut(&T, &T, &Rational) -> T,
        control: &Control,
    ) -> Result<()> {
        let heights: Vec<Rational> = self.points().map(height).collect();
        if !heights.iter().any(Rational::is_negative) {
            return Ok(());
        }
        let cut = Cut {
            plane: self.planes,
            sides: heights.iter().map(Rational::sign).collect(),
        };
        self.planes += 1;

        // The new corners follow the order of those that stay.
        let mut edges = cut.edges(&self.corners, 0, usize::MAX, control)?;
        edges.sort_by_key(|edge| edge.above);
        cut.apply(
            &mut self.corners,
            edges,
            |corners, edge| {
                let fall = &heights[edge.above] - &heights[edge.below];
                let share = &heights[edge.above] / fall;
                between(&corners[edge.above].0, &corners[edge.below].0, &share)
            },
            control,
        )
    }
}
