//! A polytope kept as its corners, which may be points of any kind, and how it is multiplied and cut.
//!
//! A cut keeps the corners on its good side and adds one on each edge that it crosses. Two corners span an edge when no
//! third lies on every plane that both lie on (Motzkin, Raiffa, Thompson and Thrall, 1953).

use itertools::Itertools;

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

    /// Each of the corners is independent of the others.
    pub fn simplex(corners: Vec<T>) -> Shape<T> {
        let planes = if corners.len() > 1 { corners.len() } else { 0 };
        let others = |own: usize| (0..planes).filter(|&plane| plane != own).collect();
        Shape {
            corners: corners
                .into_iter()
                .enumerate()
                .map(|(own, corner)| (corner, others(own)))
                .collect(),
            planes,
        }
    }

    /// The hull of corners with these coordinates. Its facets are the extreme rays of the cone of valid inequalities.
    pub fn hull(
        corners: Vec<T>,
        coordinates: &[Vec<Rational>],
        control: &Control,
    ) -> Result<Shape<T>> {
        if corners.len() <= 3 {
            return Ok(Shape::simplex(corners));
        }
        let mut valid = Polyhedron::new(coordinates[0].len() + 1);
        for point in coordinates {
            valid.at_least(&[&point[..], &[Rational::ONE]].concat(), &Rational::ZERO);
        }
        let facets = valid.corners(control)?.rays;
        let on = |corner: usize| {
            (0..facets.len())
                .filter(|&facet| facets[facet].tight.contains(corner))
                .collect()
        };
        Ok(Shape {
            corners: corners
                .into_iter()
                .enumerate()
                .map(|(k, corner)| (corner, on(k)))
                .collect(),
            planes: facets.len(),
        })
    }

    pub fn points(&self) -> impl ExactSizeIterator<Item = &T> + Clone {
        self.corners.iter().map(|(point, _)| point)
    }

    pub fn times<U, V>(&self, other: &Shape<U>, mut pair: impl FnMut(&T, &U) -> V) -> Shape<V> {
        let mut corners = Vec::with_capacity(self.corners.len() * other.corners.len());
        for (second, theirs) in &other.corners {
            let shifted: Bits = theirs.iter().map(|plane| plane + self.planes).collect();
            corners.extend(
                self.corners
                    .iter()
                    .map(|(first, own)| (pair(first, second), own.union(&shifted))),
            );
        }
        if let [(_, tight)] = &mut corners[..] {
            *tight = Bits::default();
        }
        Shape {
            planes: if corners.len() > 1 {
                self.planes + other.planes
            } else {
                0
            },
            corners,
        }
    }

    /// The face of the corners that pass a test.
    pub fn face(&self, passes: impl Fn(usize) -> bool) -> Shape<T> {
        let corners = self
            .corners
            .iter()
            .enumerate()
            .filter(|(place, _)| passes(*place));
        Shape {
            corners: corners.map(|(_, corner)| corner.clone()).collect(),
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
        let below: Vec<usize> = heights.iter().positions(Rational::is_negative).collect();
        if below.is_empty() {
            return Ok(());
        }
        let (mut crossings, mut pairs) = (Vec::new(), 0usize);
        for high in heights.iter().positions(Rational::is_positive) {
            for &low in &below {
                pairs += 1;
                if pairs.is_multiple_of(64) {
                    control.check()?;
                }
                if let Some(mut tight) = self.edge(high, low) {
                    tight.insert(self.planes);
                    let share = &heights[high] / (&heights[high] - &heights[low]);
                    crossings.push((
                        between(&self.corners[high].0, &self.corners[low].0, &share),
                        tight,
                    ));
                }
            }
        }
        heights
            .iter()
            .positions(Rational::is_zero)
            .for_each(|level| self.corners[level].1.insert(self.planes));
        let mut stays = heights.iter().map(|height| !height.is_negative());
        self.corners.retain(|_| stays.next() == Some(true));
        self.corners.append(&mut crossings);
        self.planes += 1;
        Ok(())
    }

    /// The planes that two corners share, if they span an edge.
    fn edge(&self, a: usize, b: usize) -> Option<Bits> {
        let shared = self.corners[a].1.intersection(&self.corners[b].1);
        let mut others = self
            .corners
            .iter()
            .enumerate()
            .filter(|&(third, _)| third != a && third != b);
        (!others.any(|(_, (_, tight))| shared.is_subset(tight))).then_some(shared)
    }
}
