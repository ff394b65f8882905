//! A graded mesh, with the backward differentiation formulas on it (Hairer, Nørsett and Wanner, Solving Ordinary
//! Differential Equations, volume I, III.1 and III.5). Each formula has one unknown point, as an implicit Euler step does.

use smallvec::{SmallVec, smallvec};

use super::Curve;
use super::chebyshev::Basis;
use crate::vector::add_scaled;

pub const MAX_ORDER: usize = 5;
/// The formulas are stable only if a step is kept for about this many intervals before it doubles.
const GRADING: usize = 5;

pub type Weights = SmallVec<[f64; MAX_ORDER + 2]>;

/// Equal intervals, each halved some number of times.
#[derive(Clone, Debug)]
pub struct Mesh {
    points: Vec<f64>,
    /// By interval, how often it has been halved.
    levels: Vec<u32>,
}

/// A difference over the points around an interval, which is about the error of a step there.
pub struct Truncation {
    first: usize,
    weights: Weights,
}

impl Truncation {
    /// For a quantity at each point: its error beyond rounding, and how much it changes over these points.
    pub fn of(&self, quantity: impl Fn(usize) -> f64) -> (f64, f64) {
        let start = quantity(self.first);
        let mut error = 0.0;
        let mut change = 0.0;
        for (k, weight) in self.weights.iter().enumerate().skip(1) {
            change = quantity(self.first + k) - start;
            error += weight * change;
        }
        let rounding = 64.0 * f64::EPSILON * start.abs();
        ((error.abs() - rounding).max(0.0), change.abs())
    }
}

/// The weights of the values at `points` in their highest divided difference.
fn divided_difference(points: &[f64]) -> Weights {
    let mut products: Weights = smallvec![1.0; points.len()];
    let own = products.as_mut_slice();
    for j in 0..points.len() {
        for k in 0..j {
            own[j] *= points[j] - points[k];
            own[k] *= points[k] - points[j];
        }
    }
    for product in own {
        *product = product.recip();
    }
    products
}

/// Lagrange's polynomials for some points, as Chebyshev series on one of the intervals between them.
fn lagrange_series(basis: &Basis, points: &[f64], interval: usize) -> Vec<Vec<f64>> {
    let width = points[interval + 1] - points[interval];
    let steps: Weights = points
        .iter()
        .map(|x| (x - points[interval]) / width)
        .collect();
    let mut series = Vec::new();
    for (j, weight) in divided_difference(&steps).into_iter().enumerate() {
        let mut values = Weights::new();
        for t in &basis.nodes {
            let others = steps[..j].iter().chain(&steps[j + 1..]);
            values.push(weight * others.map(|other| t - other).product::<f64>());
        }
        series.push(basis.coefficients(&values));
    }
    series
}

impl Mesh {
    pub fn even(low: f64, high: f64, intervals: usize) -> Mesh {
        let points = (0..=intervals).map(|k| low + (high - low) * k as f64 / intervals as f64);
        Mesh {
            points: points.collect(),
            levels: vec![0; intervals],
        }
    }

    pub fn points(&self) -> &[f64] {
        &self.points
    }

    pub fn levels(&self) -> &[u32] {
        &self.levels
    }

    /// With each interval halved at least so many times, and its neighbours as often as the grading needs.
    pub fn refined(&self, halvings: &[u32]) -> Mesh {
        let mut mesh = self.halved(halvings);
        loop {
            // An interval is halved while one nearby is less than half as long.
            let count = mesh.levels.len();
            let mut halvings = vec![0; count];
            for (k, &level) in mesh.levels.iter().enumerate() {
                let near = &mesh.levels[k.saturating_sub(GRADING)..count.min(k + GRADING + 1)];
                halvings[k] = u32::from(near.iter().any(|&other| other > level + 1));
            }
            if !halvings.contains(&1) {
                return mesh;
            }
            mesh = mesh.halved(&halvings);
        }
    }

    fn halved(&self, halvings: &[u32]) -> Mesh {
        let mut mesh = Mesh {
            points: vec![self.points[0]],
            levels: Vec::new(),
        };
        for ((ends, level), times) in self.points.windows(2).zip(&self.levels).zip(halvings) {
            let parts = 1 << times;
            mesh.points
                .extend(&Mesh::even(ends[0], ends[1], parts).points[1..parts]);
            mesh.points.push(ends[1]);
            mesh.levels
                .extend(std::iter::repeat_n(level + times, parts));
        }
        mesh
    }

    /// The weights, which add up to 1, of the points `from` in the formula for the point `at`: the value there is
    /// their weighted mean, plus a multiple of the slope there.
    pub fn history(&self, at: usize, from: impl Iterator<Item = usize>) -> Weights {
        let offsets: Weights = from.map(|k| self.points[k] - self.points[at]).collect();
        let mut weights = divided_difference(&offsets);
        for (weight, offset) in weights.iter_mut().zip(&offsets) {
            *weight /= offset * offset;
        }
        let total: f64 = weights.iter().sum();
        weights.iter().map(|weight| weight / total).collect()
    }

    /// The first of `count` points that lie as evenly as they can around an interval.
    fn around(&self, interval: usize, count: usize) -> usize {
        (interval + 1)
            .saturating_sub(count / 2)
            .min(self.points.len() - count)
    }

    pub fn truncation(&self, interval: usize, order: usize) -> Truncation {
        let count = order + 2;
        let first = self.around(interval, count);
        let width = self.points[interval + 1] - self.points[interval];
        let steps: Weights = self.points[first..][..count]
            .iter()
            .map(|x| (x - self.points[first]) / width)
            .collect();
        let factorial = (1..=order).product::<usize>() as f64;
        Truncation {
            first,
            weights: divided_difference(&steps)
                .iter()
                .map(|weight| weight * factorial)
                .collect(),
        }
    }

    /// For each list of values at the points, the curve that follows the polynomial through those around each interval.
    pub fn curves(&self, lists: Vec<Vec<f64>>) -> Vec<Curve> {
        const COUNT: usize = MAX_ORDER + 1;
        let basis = Basis::new(MAX_ORDER);
        let mut curves = Vec::new();
        for knots in lists {
            curves.push(Curve {
                breaks: self.points.clone(),
                knots,
                pieces: Vec::new(),
                error: 0.0,
            });
        }
        let mut series = Vec::new();
        let mut layout = (0, &self.levels[..0]);
        for interval in 0..self.levels.len() {
            // Most intervals have their points laid out as the one before.
            let first = self.around(interval, COUNT);
            let own = (interval - first, &self.levels[first..][..COUNT - 1]);
            if own != layout {
                layout = own;
                series = lagrange_series(&basis, &self.points[first..][..COUNT], interval - first);
            }

            // Values are counted from the interval's first, so that a large constant loses no digits.
            for curve in &mut curves {
                let base = curve.knots[interval];
                let mut piece = vec![0.0; COUNT];
                for (knot, own) in curve.knots[first..].iter().zip(&series) {
                    add_scaled(&mut piece, knot - base, own);
                }
                piece[0] += base;
                curve.pieces.push(piece);
            }
        }
        curves
    }
}
