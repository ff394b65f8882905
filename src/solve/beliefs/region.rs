//! Convex sets of mixed strategies, kept by their corners.
//!
//! A region starts as a product of simplices and is cut by one half-space at a time. A cut keeps the corners on its
//! good side and adds one on each edge that it crosses. Two corners span an edge when no third lies on every facet
//! that both lie on. Motzkin, Raiffa, Thompson and Thrall, "The double description method", 1953.

use std::sync::Arc;

use crate::math::polytope::{Bits, Polyhedron};
use crate::math::{Control, Rational, Result};

/// A vector that many corners share, most often a distribution.
pub type Mix = Arc<[Rational]>;
/// One vector for each factor of a product.
pub type Point = Vec<Mix>;

pub fn support(mix: &[Rational]) -> Vec<usize> {
    (0..mix.len()).filter(|&index| !mix[index].is_zero()).collect()
}

pub fn certain(size: usize, chosen: usize) -> Mix {
    (0..size).map(|index| if index == chosen { Rational::ONE } else { Rational::ZERO }).collect()
}

/// The plain average of at least one vector.
pub fn centre<'a>(vectors: impl IntoIterator<Item = &'a [Rational]>) -> Mix {
    let vectors: Vec<&[Rational]> = vectors.into_iter().collect();
    let count = Rational::from(vectors.len());
    (0..vectors[0].len()).map(|index| vectors.iter().map(|vector| &vector[index]).sum::<Rational>() / &count).collect()
}

/// The indexes of the greatest values.
pub fn best(values: &[Rational]) -> Vec<usize> {
    let top = values.iter().max();
    (0..values.len()).filter(|&index| Some(&values[index]) == top).collect()
}

#[derive(Clone, Debug)]
struct Corner {
    point: Point,
    /// The facets that it lies on.
    tight: Bits,
}

#[derive(Clone, Debug)]
pub struct Region {
    corners: Vec<Corner>,
    facets: usize,
}

impl Region {
    /// The product of no simplices: one point, with no coordinates.
    pub fn origin() -> Region {
        Region { corners: vec![Corner { point: Vec::new(), tight: Bits::default() }], facets: 0 }
    }

    pub fn is_empty(&self) -> bool {
        self.corners.is_empty()
    }

    pub fn corners(&self) -> impl ExactSizeIterator<Item = &Point> + Clone {
        self.corners.iter().map(|corner| &corner.point)
    }

    /// The product with the distributions over the `allowed` ones of `size` actions.
    pub fn times(&self, size: usize, allowed: &[usize]) -> Region {
        let mut corners = Vec::with_capacity(self.corners.len() * allowed.len());
        for (place, &action) in allowed.iter().enumerate() {
            let mix = certain(size, action);
            let others = (0..allowed.len()).filter(|&other| other != place);
            let unused: Bits = others.map(|other| self.facets + other).collect();
            corners.extend(self.corners.iter().map(|corner| Corner {
                point: corner.point.iter().chain([&mix]).cloned().collect(),
                tight: corner.tight.union(&unused),
            }));
        }
        Region { corners, facets: self.facets + allowed.len() }
    }

    /// Puts the value of an affine map in front of each point.
    pub fn prepend(&mut self, affine: impl Fn(&Point) -> Mix) {
        for corner in &mut self.corners {
            corner.point.insert(0, affine(&corner.point));
        }
    }

    /// Keeps a face, given the test for its corners.
    pub fn keep_face(&mut self, on_face: impl Fn(&Point) -> bool) {
        self.corners.retain(|corner| on_face(&corner.point));
    }

    /// Keeps the points at which an affine function is not negative.
    pub fn cut(&mut self, affine: impl Fn(&Point) -> Rational, control: &Control) -> Result<()> {
        let values: Vec<Rational> = self.corners().map(affine).collect();
        if !values.iter().any(Rational::is_negative) {
            return Ok(());
        }
        let side = |test: fn(&Rational) -> bool| -> Vec<usize> {
            (0..values.len()).filter(|&corner| test(&values[corner])).collect()
        };
        let (outside, mut crossings) = (side(Rational::is_negative), Vec::new());
        for inner in side(Rational::is_positive) {
            for (done, &outer) in outside.iter().enumerate() {
                if done % 256 == 16 {
                    control.check()?;
                }
                if let Some(mut tight) = self.edge(inner, outer) {
                    tight.insert(self.facets);
                    let share = &values[inner] / (&values[inner] - &values[outer]);
                    let point = between(&self.corners[inner].point, &self.corners[outer].point, &share);
                    crossings.push(Corner { point, tight });
                }
            }
        }
        let mut signs = values.iter().map(Rational::sign);
        self.corners.retain_mut(|corner| {
            let sign = signs.next().unwrap_or(std::cmp::Ordering::Less);
            if sign.is_eq() {
                corner.tight.insert(self.facets);
            }
            sign.is_ge()
        });
        self.corners.append(&mut crossings);
        self.facets += 1;
        Ok(())
    }

    /// The facets that two corners share, if they span an edge.
    fn edge(&self, a: usize, b: usize) -> Option<Bits> {
        let shared = self.corners[a].tight.intersection(&self.corners[b].tight);
        let third = |(other, corner): (usize, &Corner)| other != a && other != b && shared.is_subset(&corner.tight);
        (!self.corners.iter().enumerate().any(third)).then_some(shared)
    }
}

fn between(from: &Point, to: &Point, share: &Rational) -> Point {
    let blend = |(a, b): (&Mix, &Mix)| {
        if Arc::ptr_eq(a, b) { a.clone() } else { a.iter().zip(b.iter()).map(|(x, y)| x + (y - x) * share).collect() }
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
    above.equal(&[vec![Rational::ONE; size], vec![Rational::ZERO]].concat(), &Rational::ONE);
    let corners = above.vertices(control)?.into_iter().rev();
    Ok(corners
        .map(|c| (c.point[..size].into(), c.tight.iter().take_while(|&row| row < rows.len()).collect()))
        .collect())
}
