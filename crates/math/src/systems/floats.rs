//! Vectors and matrices of floats, which only ever guide a search.

use crate::linear::Lu;

pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

pub fn length(vector: &[f64]) -> f64 {
    dot(vector, vector).sqrt()
}

/// The rows of the inverse of a square matrix.
pub fn inverse(rows: &[Vec<f64>]) -> Option<Vec<Vec<f64>>> {
    Lu::new(rows.concat(), rows.len())?.inverse()
}
