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
pub fn centre<'a>(vectors: impl IntoIterator<Item = &'a [Rational]>) -> Mix {
    let vectors: Vec<&[Rational]> = vectors.into_iter().collect();
    let count = Rational::from(vectors.len());
    (0..vectors[0].len())
        .map(|index| {
            vectors
                .iter()
                .map(|vector| &vector[index])
                .sum::<Rational>()
                / &count
        })
        .collect()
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

    pub fn is_empty(&self) -> bool {
        self.0.corners.is_empty()
    }

    pub fn corners(&self) -> impl ExactSizeIterator<Item = &Point> + Clone {
        self.0.points()
    }

    /// The product with the distributions over the `allowed` ones of `size` actions.
    pub fn times(&self, size: usize, allowed: &[usize]) -> Region {
        let simplex = Shape::simplex(
            allowed
                .iter()
                .map(|&action| certain(size, action))
                .collect(),
        );
        Region(self.0.times(&simplex, |point, mix| {
            point.iter().chain([mix]).cloned().collect()
        }))
    }

    /// Puts the value of an affine map in front of each point.
    pub fn prepend(&mut self, affine: impl Fn(&Point) -> Mix) {
        self.0
            .corners
            .iter_mut()
            .for_each(|(point, _)| point.insert(0, affine(point)));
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
    let blend = |(a, b): (&Mix, &Mix)| {
        if Arc::ptr_eq(a, b) {
            a.clone()
        } else {
            a.iter()
                .zip(b.iter())
                .map(|(x, y)| x + (y - x) * share)
                .collect()
        }
    };
    from.iter().zip(to).map(blend).collect()
}

/// The corners of the upper envelope of linear functions over a simplex, each with the functions that are greatest there.
pub fn envelope(rows: &[Vec<Rational>], control: &Control) -> Result<Vec<(Mix, Vec<usize>)>> {
    let size = rows[0].len();
    let mut above = Polyhedron::new(size + 1);
    for row in rows {
        above.at_most(&[row, &[-Rational::ONE][..]].concat(), &Rational::ZERO);
    }
    for coordinate in 0..size {
        above.non_negative(coordinate);
    }
    above.equal(
        &[vec![Rational::ONE; size], vec![Rational::ZERO]].concat(),
        &Rational::ONE,
    );
    let corners = above.vertices(control)?.into_iter().rev();
    Ok(corners
        .map(|c| {
            (
                c.point[..size].into(),
                c.tight.iter().take_while(|&row| row < rows.len()).collect(),
            )
        })
        .collect())
}
