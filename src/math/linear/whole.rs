//! Vectors of rationals as integers over one denominator, on which sums need no common divisors to be sought.

use dashu_int::ops::BitTest;
use num_integer::Integer as _;
use rayon::prelude::*;

use crate::math::{Integer, Rational};

/// Vectors with this many bits in all are reduced on several threads.
const SHARED_BITS: usize = 1_000_000;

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
        Scaled { numerators: values.map(scale).collect(), denominator }
    }

    /// Each weight's share of their sum, which must be positive.
    pub fn shares(numerators: Vec<Integer>) -> Scaled {
        Scaled { denominator: numerators.iter().sum(), numerators }
    }

    pub fn to_rationals(&self) -> Vec<Rational> {
        let reduce = |numerator: &Integer| {
            if numerator.is_zero() {
                Rational::ZERO
            } else {
                Rational::new(numerator.clone(), self.denominator.clone())
            }
        };
        if self.numerators.len() * self.denominator.bit_len() < SHARED_BITS {
            self.numerators.iter().map(reduce).collect()
        } else {
            self.numerators.par_iter().map(reduce).collect()
        }
    }
}

pub fn dot(a: &[Rational], b: &[Rational]) -> Rational {
    a.iter().zip(b).filter(|(a, b)| !a.is_zero() && !b.is_zero()).map(|(a, b)| a * b).sum()
}

/// The sum of the products of pairs of integers.
pub fn sum_of_products<'a>(pairs: impl IntoIterator<Item = (&'a Integer, &'a Integer)>) -> Integer {
    pairs.into_iter().filter(|(a, b)| !a.is_zero() && !b.is_zero()).map(|(a, b)| a * b).sum()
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
