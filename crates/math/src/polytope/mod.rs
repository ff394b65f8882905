//! The corners of a polyhedron, exactly, however degenerate it is.
//!
//! Nothing here knows of games.

mod adjacency;
mod bits;
mod cone;
mod hull;
mod shape;

pub use bits::Bits;
use cone::Cone;
pub use cone::MAX_CORNERS;
pub use hull::{extreme_points, in_hull};
pub use shape::Shape;

use crate::linear::Scaled;
use crate::{Control, Integer, Rational, Result};

/// The points that meet some linear equations and inequalities. Inequalities are numbered from 0 as they are added.
#[derive(Clone, Debug)]
pub struct Polyhedron {
    dimension: usize,
    /// Each row `(b, −a)` has a product with `(1, x)` that is zero here, and non-negative for an inequality.
    equations: Vec<Vec<Integer>>,
    inequalities: Vec<Vec<Integer>>,
}

/// A vertex, or the direction of an unbounded edge.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Corner {
    pub point: Vec<Rational>,
    /// Every inequality that holds with equality at the vertex, or keeps its slack along the direction.
    pub tight: Bits,
}

/// The polyhedron is the hull of `vertices`, plus the cone of `rays`, plus the span of `lines`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Corners {
    /// Sorted, and empty only if the polyhedron is. If there are lines, one point of each minimal face.
    pub vertices: Vec<Corner>,
    pub rays: Vec<Corner>,
    pub lines: Vec<Vec<Rational>>,
}

impl Polyhedron {
    /// The whole space: variables have any sign until an inequality says otherwise.
    pub fn new(dimension: usize) -> Polyhedron {
        Polyhedron {
            dimension,
            equations: Vec::new(),
            inequalities: Vec::new(),
        }
    }

    fn row(&self, coefficients: &[Rational], rhs: &Rational) -> Vec<Integer> {
        assert_eq!(
            coefficients.len(),
            self.dimension,
            "a constraint has a coefficient for each variable"
        );
        let mut row = Scaled::new([rhs].into_iter().chain(coefficients)).numerators;
        for entry in &mut row[1..] {
            *entry = -&*entry;
        }
        row
    }

    /// Adds `coefficients · x = rhs`.
    pub fn equal(&mut self, coefficients: &[Rational], rhs: &Rational) {
        self.equations.push(self.row(coefficients, rhs));
    }

    /// Adds `coefficients · x ≤ rhs`, and returns its number.
    pub fn at_most(&mut self, coefficients: &[Rational], rhs: &Rational) -> usize {
        self.push(self.row(coefficients, rhs))
    }

    /// Adds `coefficients · x ≥ rhs`, and returns its number.
    pub fn at_least(&mut self, coefficients: &[Rational], rhs: &Rational) -> usize {
        let row = self.row(coefficients, rhs);
        self.push(row.into_iter().map(|entry| -entry).collect())
    }

    /// Adds `x[variable] ≥ 0`, and returns its number.
    pub fn non_negative(&mut self, variable: usize) -> usize {
        self.push(unit(self.dimension + 1, variable + 1))
    }

    fn push(&mut self, row: Vec<Integer>) -> usize {
        self.inequalities.push(row);
        self.inequalities.len() - 1
    }

    pub fn vertices(&self, control: &Control) -> Result<Vec<Corner>> {
        Ok(self.corners(control)?.vertices)
    }

    /// Fails with a limit if the search meets more than [`MAX_CORNERS`] corners.
    pub fn corners(&self, control: &Control) -> Result<Corners> {
        let cone = self.homogenized(control)?;
        let mut corners = Corners {
            lines: cone.lines.into_iter().map(dehomogenized).collect(),
            ..Corners::default()
        };
        for (direction, mut tight) in cone.rays {
            control.check()?;
            tight.remove(self.inequalities.len());
            let is_at_infinity = direction[0].is_zero();
            let corner = Corner {
                point: dehomogenized(direction),
                tight,
            };
            if is_at_infinity {
                corners.rays.push(corner);
            } else {
                corners.vertices.push(corner);
            }
        }

        if corners.vertices.is_empty() {
            return Ok(Corners::default());
        }
        corners.vertices.sort_by(|a, b| a.point.cmp(&b.point));
        Ok(corners)
    }

    /// The cone over the points `(1, x)`. That its first coordinate is not negative is one more inequality, the last.
    fn homogenized(&self, control: &Control) -> Result<Cone> {
        let count = self.inequalities.len();
        let mut cone = Cone::whole(self.dimension + 1);
        for row in &self.equations {
            cone.flatten(row, control)?;
        }
        cone.cut(&unit(self.dimension + 1, 0), count, control)?;

        // Bounds go first: they make a simple cone, which the other rows then cut down.
        let mut order: Vec<usize> = (0..count).collect();
        order.sort_by_key(|&index| !is_bound(&self.inequalities[index]));
        for (done, index) in order.into_iter().enumerate() {
            control.report("inequalities", done as u64, Some(count as u64))?;
            cone.cut(&self.inequalities[index], index, control)?;
        }
        Ok(cone)
    }
}

/// Whether the row has at most one variable.
fn is_bound(row: &[Integer]) -> bool {
    row[1..].iter().filter(|entry| !entry.is_zero()).count() <= 1
}

/// The other coordinates over the first, or as they are if that is zero.
fn dehomogenized(mut numerators: Vec<Integer>) -> Vec<Rational> {
    let denominator = numerators.remove(0).max(Integer::ONE);
    Scaled {
        numerators,
        denominator,
    }
    .to_rationals()
}

fn unit(length: usize, index: usize) -> Vec<Integer> {
    (0..length)
        .map(|place| u8::from(place == index).into())
        .collect()
}
