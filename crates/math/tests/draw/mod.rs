//! Seeded inputs, among which zeros, ties and huge numbers are common.

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use selten_math::polynomial::{Monomial, Multivariate, Polynomial};
use selten_math::{Integer, Rational};

pub struct Draw(Xoshiro256PlusPlus);

/// A source of inputs for each of so many cases.
pub fn cases(count: u64) -> impl Iterator<Item = Draw> {
    (0..count).map(|seed| Draw(Xoshiro256PlusPlus::seed_from_u64(seed)))
}

impl Draw {
    /// Both ends included.
    pub fn whole(&mut self, low: i64, high: i64) -> i64 {
        self.0.random_range(low..=high)
    }

    pub fn below(&mut self, end: usize) -> usize {
        self.0.random_range(0..end)
    }

    pub fn one_of<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }

    pub fn float(&mut self, low: f64, high: f64) -> f64 {
        self.0.random_range(low..high)
    }

    pub fn small(&mut self) -> Rational {
        Rational::new(self.whole(-4, 4), self.whole(1, 3))
    }

    /// Mostly small, and now and then past a machine word above or below the line.
    pub fn rational(&mut self) -> Rational {
        let huge = Rational::from(Integer::from(10).pow(25) + self.whole(-1, 1));
        match self.below(10) {
            0 => self.small() * huge,
            1 => self.small() / huge,
            _ => self.small(),
        }
    }

    pub fn rationals(&mut self, count: usize) -> Vec<Rational> {
        (0..count).map(|_| self.rational()).collect()
    }

    /// Of at most this degree. It may be zero.
    pub fn polynomial(&mut self, degree: usize) -> Polynomial {
        let length = self.below(degree + 2);
        Polynomial::new(self.rationals(length))
    }

    /// With small coefficients, and no exponent above `highest`.
    pub fn multivariate(&mut self, variables: usize, terms: usize, highest: usize) -> Multivariate {
        let mut all = Vec::new();
        for _ in 0..terms {
            let mut monomial = Monomial::default();
            for variable in 0..variables {
                monomial = monomial.times(&Monomial::power(variable, self.below(highest + 1)));
            }
            all.push((monomial, self.small()));
        }
        Multivariate::new(all)
    }
}

#[track_caller]
pub fn assert_near(found: f64, wanted: f64, tolerance: f64) {
    assert!(
        (found - wanted).abs() <= tolerance,
        "{found:e} is not within {tolerance:e} of {wanted:e}"
    );
}
