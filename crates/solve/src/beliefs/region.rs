//! Convex sets of mixed strategies: products of simplices, cut by one half-space at a time.

use std::sync::Arc;

use selten_math::polytope::{Polyhedron, Shape};
use selten_math::{Control, Rational, Result};

/// A vector that many corners share, most often a distribution.
pub type Mix = Arc<[Rational]>;
/// One vector for each factor of a product.
pub type Point = Vec<Mix>;

pub fn support(mix: &[Rational]) -> Vec<usize> {
    (0..mix.len())
        .filter(|&index| !mix[index].is_zero())
        .collect()
}

/// The distribution that gives one of `size` things probability 1.
pub fn certain(size: usize, chosen: usize) -> Mix {
    (0..size)
        .map(|index| {
            if index == chosen {
                Rational::ONE
            } else {
                Rational::ZERO
            }
        })
        .collect()
}

/// The plain average of at least one vector.
pub fn centre(vectors: impl IntoIterator<Item = impl AsRef<[Rational]>>) -> Mix {
    let vectors = Vec::from_iter(vectors);
    let count = Rational::from(vectors.len());
    let mut total = vec![Rational::ZERO; vectors[0].as_ref().len()];
    for vector in &vectors {
        for (sum, entry) in total.iter_mut().zip(vector.as_ref()) {
            *sum += entry;
        }
    }
    total.into_iter().map(|sum| sum / &count).collect()
}

/// The sum of at least one vector, each times its share.
pub fn combination(vectors: &[impl AsRef<[Rational]>], shares: &[Rational]) -> Vec<Rational> {
    let mut total = vec![Rational::ZERO; vectors[0].as_ref().len()];
    for (vector, share) in vectors.iter().zip(shares) {
        for (sum, entry) in total.iter_mut().zip(vector.as_ref()) {
            *sum += share * entry;
        }
    }
    total
}

/// The indexes of the greatest values.
pub fn best(values: &[Rational]) -> Vec<usize> {
    let top = values.iter().max();
    (0..values.len())
        .filter(|&index| Some(&values[index]) == top)
        .collect()
}

#[derive(Clone, Debug)]
pub struct Region(Shape<Point>);

impl Region {
    /// The product of no simplices: one point, with no coordinates.
    pub fn origin() -> Region {
        Region(Shape::point(Vec::new()))
    }

    /// All the distributions over `size` things.
    pub fn simplex(size: usize) -> Region {
        Region::origin().times(size, &Vec::from_iter(0..size))
    }

    pub fn is_empty(&self) -> bool {
        self.0.corners.is_empty()
    }

    pub fn corners(&self) -> impl ExactSizeIterator<Item = &Point> + Clone {
        self.0.points()
    }

    /// The first vector of each corner.
    pub fn first_factors(&self) -> Vec<Mix> {
        self.corners().map(|point| point[0].clone()).collect()
    }

    /// The product with the distributions over the `allowed` ones of `size` actions.
    pub fn times(&self, size: usize, allowed: &[usize]) -> Region {
        let actions = allowed.iter().map(|&action| certain(size, action));
        let simplex = Shape::simplex(actions.collect());
        Region(self.0.times(&simplex, |point, mix| {
            point.iter().chain([mix]).cloned().collect()
        }))
    }

    /// Puts the value of an affine map in front of each point.
    pub fn prepend(&mut self, affine: impl Fn(&Point) -> Mix) {
        for (point, _) in &mut self.0.corners {
            point.insert(0, affine(point));
        }
    }

    /// Keeps a face, given the test for its corners.
    pub fn keep_face(&mut self, on_face: impl Fn(&Point) -> bool) {
        self.0.corners.retain(|(point, _)| on_face(point));
    }

    /// Keeps the points at which an affine function is not negative.
    pub fn cut(&mut self, affine: impl Fn(&Point) -> Rational, control: &Control) -> Result<()> {
        self.0.cut(affine, between, control)
    }
}

fn between(from: &Point, to: &Point, share: &Rational) -> Point {
    let mut point = Vec::with_capacity(from.len());
    for (start, end) in from.iter().zip(to) {
        // An edge of a product moves in few of its factors, and the others stay shared.
        if Arc::ptr_eq(start, end) {
            point.push(start.clone());
        } else {
            let pairs = start.iter().zip(end.iter());
            point.push(pairs.map(|(x, y)| x + (y - x) * share).collect());
        }
    }
    point
}

/// The corners of the upper envelope of linear functions over a simplex, each with the functions that are greatest there.
pub fn envelope(rows: &[Vec<Rational>], control: &Control) -> Result<Vec<(Mix, Vec<usize>)>> {
    // The last coordinate is a height that no function exceeds.
    let size = rows[0].len();
    let mut above = Polyhedron::new(size + 1);
    for row in rows {
        above.at_most(&[row, &[-Rational::ONE][..]].concat(), &Rational::ZERO);
    }
    for coordinate in 0..size {
        above.non_negative(coordinate);
    }
    let mut total = vec![Rational::ONE; size];
    total.push(Rational::ZERO);
    above.equal(&total, &Rational::ONE);

    let mut corners = Vec::new();
    for vertex in above.vertices(control)?.into_iter().rev() {
        let greatest = vertex.tight.iter().take_while(|&row| row < rows.len());
        corners.push((vertex.point[..size].into(), greatest.collect()));
    }
    Ok(corners)
}
