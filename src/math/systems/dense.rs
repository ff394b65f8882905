//! Gaussian elimination in floats, which only ever guides a search.

/// The factors of a square matrix, by elimination with partial pivoting.
pub struct Factors {
    size: usize,
    entries: Vec<f64>,
    swaps: Vec<usize>,
    /// Whether the determinant is positive.
    pub orientation: bool,
}

impl Factors {
    /// `entries` runs row by row. There are no factors if a pivot is zero or not finite.
    pub fn new(size: usize, mut entries: Vec<f64>) -> Option<Factors> {
        let (mut swaps, mut orientation) = (Vec::with_capacity(size), true);
        for column in 0..size {
            let weight = |row: usize| entries[row * size + column].abs();
            let best = (column..size).max_by(|&a, &b| weight(a).total_cmp(&weight(b)))?;
            swaps.push(best);
            if best != column {
                let (above, below) = entries.split_at_mut(best * size);
                above[column * size..][..size].swap_with_slice(&mut below[..size]);
            }
            let (above, below) = entries.split_at_mut((column + 1) * size);
            let pivot = &above[column * size + column..];
            if !pivot[0].is_normal() {
                return None;
            }
            orientation ^= (best != column) != (pivot[0] < 0.0);
            for row in below.chunks_exact_mut(size).filter(|row| row[column] != 0.0) {
                let factor = row[column] / pivot[0];
                row[column] = factor;
                row[column + 1..].iter_mut().zip(&pivot[1..]).for_each(|(entry, by)| *entry -= factor * by);
            }
        }
        Some(Factors { size, entries, swaps, orientation })
    }

    /// Replaces the right-hand side by the solution.
    pub fn solve(&self, side: &mut [f64]) {
        let size = self.size;
        self.swaps.iter().enumerate().for_each(|(row, &other)| side.swap(row, other));
        for row in 0..size {
            side[row] -= dot(&self.entries[row * size..][..row], side);
        }
        for row in (0..size).rev() {
            let line = &self.entries[row * size..][..size];
            side[row] = (side[row] - dot(&line[row + 1..], &side[row + 1..])) / line[row];
        }
    }
}

pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

pub fn length(vector: &[f64]) -> f64 {
    dot(vector, vector).sqrt()
}
