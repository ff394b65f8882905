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
    let size = rows.len();
    let factors = Lu::new(rows.concat(), size)?;
    let row = |index: usize| {
        factors.solve_transposed(&(0..size).map(|k| f64::from(k == index)).collect::<Vec<_>>())
    };
    let inverse: Vec<Vec<f64>> = (0..size).map(row).collect();
    inverse
        .iter()
        .flatten()
        .all(|entry| entry.is_finite())
        .then_some(inverse)
}

/// The rows and columns of a largest square part with no pivot below `least`, by complete pivoting.
pub fn regular_part(mut matrix: Vec<Vec<f64>>, least: f64) -> (Vec<usize>, Vec<usize>) {
    let mut rows = Vec::new();
    let mut columns = Vec::new();
    loop {
        let entries = matrix.iter().enumerate().flat_map(|(row, line)| {
            line.iter()
                .enumerate()
                .map(move |(column, entry)| (entry.abs(), row, column))
        });
        let largest = entries
            .filter(|entry| entry.0 > least)
            .max_by(|a, b| a.0.total_cmp(&b.0));
        let Some((_, row, column)) = largest else {
            return (rows, columns);
        };
        let pivot = std::mem::take(&mut matrix[row]);
        for line in matrix.iter_mut().filter(|line| !line.is_empty()) {
            let factor = line[column] / pivot[column];
            line.iter_mut()
                .zip(&pivot)
                .for_each(|(entry, by)| *entry -= factor * by);
            line[column] = 0.0;
        }
        rows.push(row);
        columns.push(column);
    }
}
