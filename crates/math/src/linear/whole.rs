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
        let scale = |value: &Rational| {
            if denominator.is_one() || value.is_zero() {
                value.numerator()
            } else {
                value.numerator() * (&denominator / value.denominator())
            }
        };
        Scaled {
            numerators: values.map(scale).collect(),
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
        let used = || {
            self.numerators
                .iter()
                .filter(|numerator| !numerator.is_zero())
        };
        if used().count() * self.denominator.bit_len() < LONG_BITS {
            let reduce = |numerator: &Integer| match numerator.is_zero() {
                true => Rational::ZERO,
                false => Rational::new(numerator.clone(), self.denominator.clone()),
            };
            return self.numerators.iter().map(reduce).collect();
        }
        // Whatever cancels in an entry divides their product too, so one long search for a divisor serves all.
        let times = |a: Integer, b: Integer| a * b % &self.denominator;
        let cancelling = used()
            .cloned()
            .collect::<Vec<_>>()
            .into_par_iter()
            .reduce(|| Integer::ONE, times)
            .gcd(&self.denominator);
        let reduce = |numerator: &Integer| {
            if numerator.is_zero() {
                return Rational::ZERO;
            }
            let common = numerator.gcd(&cancelling);
            Rational::from_coprime(numerator / &common, &self.denominator / &common)
        };
        self.numerators.par_iter().map(reduce).collect()
    }
}

pub fn dot(a: &[Rational], b: &[Rational]) -> Rational {
    let terms = || {
        a.iter()
            .zip(b)
            .filter(|(a, b)| !a.is_zero() && !b.is_zero())
    };
    if terms().all(|(a, b)| a.as_small().is_some() && b.as_small().is_some()) {
        return terms().map(|(a, b)| a * b).sum();
    }
    // Long fractions are reduced once, and not after each term.
    let (a, b) = (
        Scaled::new(terms().map(|(a, _)| a)),
        Scaled::new(terms().map(|(_, b)| b)),
    );
    Rational::new(
        sum_of_products(a.numerators.iter().zip(&b.numerators)),
        a.denominator * b.denominator,
    )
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
        values.iter_mut().for_each(|value| *value /= &common);
    }
}
