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
    let mut results = Vec::with_capacity(matrix.len());
    for row in matrix {
        let terms = row.iter().zip(values);
        results.push(
            terms
                .map(|(weight, value)| weight * (value - values[0]))
                .sum(),
        );
    }
    results
}

fn angle(node: usize, degree: usize) -> f64 {
    PI * node as f64 / degree as f64
}

/// The two ends count half.
fn end_weight(node: usize, degree: usize) -> f64 {
    if node == 0 || node == degree {
        0.5
    } else {
        1.0
    }
}

fn alternating(index: usize) -> f64 {
    if index.is_multiple_of(2) { 1.0 } else { -1.0 }
}

impl Basis {
    pub fn new(degree: usize) -> Basis {
        let nodes: Vec<f64> = (0..=degree)
            .map(|j| (angle(j, degree) / 2.0).sin().powi(2))
            .collect();

        // The diagonal is what makes the slope of a constant zero.
        let mut slopes = vec![vec![0.0; degree + 1]; degree + 1];
        for (i, row) in slopes.iter_mut().enumerate() {
            for j in (0..=degree).filter(|&j| j != i) {
                let weight = alternating(i + j) * end_weight(j, degree) / end_weight(i, degree);
                row[j] = weight / (nodes[i] - nodes[j]);
            }
            row[i] = -row.iter().sum::<f64>();
        }

        // The coefficients are a discrete cosine transform of the values.
        let mut transform = vec![Vec::new(); degree + 1];
        for (k, row) in transform.iter_mut().enumerate() {
            let scale = 2.0 / degree as f64 * end_weight(k, degree) * alternating(k);
            for j in 0..=degree {
                row.push(scale * end_weight(j, degree) * angle(j * k, degree).cos());
            }
        }
        Basis {
            nodes,
            slopes,
            transform,
        }
    }

    pub fn degree(&self) -> usize {
        self.nodes.len() - 1
    }

    /// The nodes moved to an interval, with its ends exact.
    pub fn points(&self, low: f64, high: f64) -> Vec<f64> {
        let width = high - low;
        let mut points = self.nodes.clone();
        for t in &mut points {
            *t = if *t < 0.5 {
                low + *t * width
            } else {
                high - (1.0 - *t) * width
            };
        }
        points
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
    let mut last = 0.0;
    let mut before = 0.0;
    for coefficient in coefficients[1..].iter().rev() {
        let next = coefficient - before + 2.0 * x * last;
        before = last;
        last = next;
    }
    coefficients[0] + x * last - before
}
