//! Polynomials held by their values at the Chebyshev points of [0, 1] (Trefethen, Spectral Methods in MATLAB, 2000).

use std::f64::consts::PI;

#[derive(Clone, Debug)]
pub(super) struct Basis {
    /// From 0 to 1, one more than the degree.
    pub nodes: Vec<f64>,
    /// Row `i` gives the slope at node `i` from the values.
    pub slopes: Vec<Vec<f64>>,
    /// Row `k` gives the coefficient of the Chebyshev polynomial of degree `k`.
    transform: Vec<Vec<f64>>,
}

fn apply(matrix: &[Vec<f64>], values: &[f64]) -> Vec<f64> {
    // Taking out the first value keeps a large constant from swamping the rest in rounding.
    matrix
        .iter()
        .map(|row| {
            row.iter()
                .zip(values)
                .map(|(weight, value)| weight * (value - values[0]))
                .sum()
        })
        .collect()
}

impl Basis {
    pub fn new(degree: usize) -> Basis {
        let angle = |j: usize| PI * j as f64 / degree as f64;
        let halved = |j: usize| if j == 0 || j == degree { 0.5 } else { 1.0 };
        let sign = |j: usize| if j.is_multiple_of(2) { 1.0 } else { -1.0 };
        let nodes: Vec<f64> = (0..=degree)
            .map(|j| (angle(j) / 2.0).sin().powi(2))
            .collect();
        let slope_row = |i: usize| {
            let entry = |j: usize| {
                if i == j {
                    0.0
                } else {
                    sign(i + j) * halved(j) / halved(i) / (nodes[i] - nodes[j])
                }
            };
            let mut row: Vec<f64> = (0..=degree).map(entry).collect();
            row[i] = -row.iter().sum::<f64>();
            row
        };
        let weight =
            |k, j| 2.0 / degree as f64 * halved(k) * halved(j) * sign(k) * angle(j * k).cos();
        let transform = (0..=degree)
            .map(|k| (0..=degree).map(|j| weight(k, j)).collect())
            .collect();
        Basis {
            slopes: (0..=degree).map(slope_row).collect(),
            nodes,
            transform,
        }
    }

    pub fn degree(&self) -> usize {
        self.nodes.len() - 1
    }

    /// The nodes moved to an interval, with its ends exact.
    pub fn points(&self, low: f64, high: f64) -> Vec<f64> {
        self.nodes
            .iter()
            .map(|&t| {
                if t < 0.5 {
                    low + t * (high - low)
                } else {
                    high - (1.0 - t) * (high - low)
                }
            })
            .collect()
    }

    pub fn differentiate(&self, values: &[f64]) -> Vec<f64> {
        apply(&self.slopes, values)
    }

    pub fn coefficients(&self, values: &[f64]) -> Vec<f64> {
        let mut coefficients = apply(&self.transform, values);
        coefficients[0] += values[0];
        coefficients
    }
}

/// A Chebyshev series at `t` in [0, 1], by Clenshaw's recurrence.
pub(super) fn evaluate(coefficients: &[f64], t: f64) -> f64 {
    let x = 2.0 * t - 1.0;
    let (last, before) = coefficients[1..]
        .iter()
        .rev()
        .fold((0.0, 0.0), |(b, c), a| (a - c + 2.0 * x * b, b));
    coefficients[0] + x * last - before
}
