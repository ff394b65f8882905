//! Linear algebra, linear programs, pivoting and polytopes, each checked against its definition.

mod equations;
mod pivoting;
mod polytopes;
mod programs;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use selten_math::Rational;

struct Dice(Xoshiro256PlusPlus);

impl Dice {
    fn new(seed: u64) -> Dice {
        Dice(Xoshiro256PlusPlus::seed_from_u64(seed))
    }

    fn between(&mut self, low: usize, high: usize) -> usize {
        self.0.random_range(low..=high)
    }

    /// By `kind`: many ties, ordinary integers, fractions, numbers that floats cannot tell apart, or long ones.
    fn number(&mut self, kind: u64) -> Rational {
        let mut whole = |size: i64| Rational::from(self.0.random_range(-size..=size));
        match kind % 5 {
            0 => whole(1),
            1 => whole(999),
            2 => whole(9) / (whole(3).abs() + Rational::ONE),
            3 => whole(1) + whole(2) * Rational::from(10).pow(-30),
            _ => whole(1 << 50) * whole(1 << 50) + whole(9),
        }
    }

    fn vector(&mut self, length: usize, kind: u64) -> Vec<Rational> {
        (0..length).map(|_| self.number(kind)).collect()
    }

    fn matrix(&mut self, rows: usize, columns: usize, kind: u64) -> Vec<Vec<Rational>> {
        (0..rows).map(|_| self.vector(columns, kind)).collect()
    }
}

fn dot(a: &[Rational], b: &[Rational]) -> Rational {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn times(matrix: &[Vec<Rational>], vector: &[Rational]) -> Vec<Rational> {
    matrix.iter().map(|row| dot(row, vector)).collect()
}

/// By expansion along the first row.
fn determinant(matrix: &[Vec<Rational>]) -> Rational {
    let Some((first, rest)) = matrix.split_first() else {
        return Rational::ONE;
    };
    let mut sum = Rational::ZERO;
    for (column, entry) in first.iter().enumerate().rev() {
        let mut minor = rest.to_vec();
        for row in &mut minor {
            row.remove(column);
        }
        sum = entry * determinant(&minor) - sum;
    }
    sum
}

fn transposed(matrix: &[Vec<Rational>], columns: usize) -> Vec<Vec<Rational>> {
    (0..columns)
        .map(|column| matrix.iter().map(|row| row[column].clone()).collect())
        .collect()
}
