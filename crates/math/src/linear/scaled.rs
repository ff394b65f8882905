//! Vectors of rationals as integers over one denominator, on which sums need no common divisors to be sought.

use dashu_int::ops::BitTest;
use num_integer::Integer as _;
use rayon::prelude::*;

use crate::{Integer, Rational};

/// Vectors with this many bits in all are reduced together, on several threads.
const LONG_BITS: usize = 200_000;

/// The vector `numerators / denominator`. The denominator is positive.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Scaled {
    pub numerators: Vec<Integer>,
    pub denominator: Integer,
}

impl Scaled {
    /// Over the least common denominator.
    pub fn new<'a>(values: impl IntoIterator<Item = &'a Rational, IntoIter: Clone>) -> Scaled {
        let values = values.into_iter();
        let denominator = Rational::common_denominator(values.clone());
        let numerators = values
            .map(|value| value.numerator_over(&denominator))
            .collect();
        Scaled {
            numerators,
            denominator,
        }
    }

    /// Each weight's share of their sum, which must be positive.
    pub fn shares(numerators: Vec<Integer>) -> Scaled {
        Scaled {
            denominator: numerators.iter().sum(),
            numerators,
        }
    }

    pub fn to_rationals(&self) -> Vec<Rational> {
        if self.nonzero().count() * self.denominator.bit_len() >= LONG_BITS {
            return self.reduce_together();
        }
        let mut rationals = vec![Rational::ZERO; self.numerators.len()];
        for (rational, numerator) in rationals.iter_mut().zip(&self.numerators) {
            if !numerator.is_zero() {
                *rational = Rational::new(numerator.clone(), self.denominator.clone());
            }
        }
        rationals
    }

    fn nonzero(&self) -> impl Iterator<Item = &Integer> {
        self.numerators
            .iter()
            .filter(|numerator| !numerator.is_zero())
    }

    /// Whatever cancels in an entry divides their product too, so one long search for a divisor serves all.
    fn reduce_together(&self) -> Vec<Rational> {
        let factors: Vec<Integer> = self.nonzero().cloned().collect();
        let product = factors
            .into_par_iter()
            .reduce(|| Integer::ONE, |a, b| a * b % &self.denominator);
        let cancelling = product.gcd(&self.denominator);

        let reduced = self.numerators.par_iter().map(|numerator| {
            if numerator.is_zero() {
                return Rational::ZERO;
            }
            let common = numerator.gcd(&cancelling);
            Rational::from_coprime(numerator / &common, &self.denominator / &common)
        });
        reduced.collect()
    }
}

pub fn dot(a: &[Rational], b: &[Rational]) -> Rational {
    let terms = a
        .iter()
        .zip(b)
        .filter(|(a, b)| !a.is_zero() && !b.is_zero());
    if terms
        .clone()
        .all(|(a, b)| a.as_small().is_some() && b.as_small().is_some())
    {
        return terms.map(|(a, b)| a * b).sum();
    }

    // Long fractions are reduced once, and not after each term.
    let a = Scaled::new(terms.clone().map(|(a, _)| a));
    let b = Scaled::new(terms.map(|(_, b)| b));
    let sum = sum_of_products(a.numerators.iter().zip(&b.numerators));
    Rational::new(sum, a.denominator * b.denominator)
}

/// The sum of the products of pairs of integers.
pub fn sum_of_products<'a>(pairs: impl IntoIterator<Item = (&'a Integer, &'a Integer)>) -> Integer {
    pairs
        .into_iter()
        .filter(|(a, b)| !a.is_zero() && !b.is_zero())
        .map(|(a, b)| a * b)
        .sum()
}

/// Divides the integers by their greatest common divisor.
pub fn make_primitive(values: &mut [Integer]) {
    let mut common = Integer::ZERO;
    for value in values.iter().filter(|value| !value.is_zero()) {
        common = common.gcd(value);
        if common.is_one() {
            return;
        }
    }
    if !common.is_zero() {
        for value in values {
            *value /= &common;
        }
    }
}
