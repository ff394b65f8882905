//! The two fields in which exact algebra runs: the rationals, and the residues modulo a prime of 62 bits.
//!
//! Residues are kept in Montgomery's form (*Mathematics of Computation* 44, 1985), so that products need no division.

use std::sync::{Mutex, PoisonError};

use dashu_int::Sign;

use crate::{Integer, Rational};

pub trait Field {
    type Element: Clone;

    /// Nothing if the denominator is zero here.
    fn element(&self, value: &Rational) -> Option<Self::Element>;
    fn zero(&self) -> Self::Element;
    fn one(&self) -> Self::Element;
    fn is_zero(&self, a: &Self::Element) -> bool;
    fn add(&self, a: &Self::Element, b: &Self::Element) -> Self::Element;
    fn negate(&self, a: &Self::Element) -> Self::Element;
    fn multiply(&self, a: &Self::Element, b: &Self::Element) -> Self::Element;
    /// `a` is not zero.
    fn invert(&self, a: &Self::Element) -> Self::Element;
    /// Roughly what arithmetic on `a` costs, where that on a residue costs 1.
    fn cost(&self, a: &Self::Element) -> usize;
}

pub struct Rationals;

impl Field for Rationals {
    type Element = Rational;

    fn element(&self, value: &Rational) -> Option<Rational> {
        Some(value.clone())
    }

    fn zero(&self) -> Rational {
        Rational::ZERO
    }

    fn one(&self) -> Rational {
        Rational::ONE
    }

    fn is_zero(&self, a: &Rational) -> bool {
        a.is_zero()
    }

    fn add(&self, a: &Rational, b: &Rational) -> Rational {
        a + b
    }

    fn negate(&self, a: &Rational) -> Rational {
        -a
    }

    fn multiply(&self, a: &Rational, b: &Rational) -> Rational {
        a * b
    }

    fn invert(&self, a: &Rational) -> Rational {
        a.recip()
    }

    fn cost(&self, a: &Rational) -> usize {
        8 + 2 * a.bits() + (a.bits() / 32).pow(2)
    }
}

#[derive(Clone, Copy)]
pub struct Prime {
    pub modulus: u64,
    /// −1/modulus and 2^128, modulo 2^64 and the modulus.
    negated_inverse: u64,
    square: u64,
}

impl Prime {
    /// Each is more than 2 to this power.
    pub const BITS: usize = 61;

    /// The primes below 2^62, from the largest down.
    pub fn nth(index: usize) -> Prime {
        static FOUND: Mutex<Vec<Prime>> = Mutex::new(Vec::new());
        let mut found = FOUND.lock().unwrap_or_else(PoisonError::into_inner);
        let mut candidate = found.last().map_or((1 << 62) + 1, |last| last.modulus);
        while found.len() <= index {
            candidate -= 2;
            if [3, 5, 7, 11, 13, 17, 19, 23]
                .iter()
                .all(|&small| !candidate.is_multiple_of(small))
            {
                found.extend(Some(Prime::unchecked(candidate)).filter(Prime::passes_miller_rabin));
            }
        }
        found[index]
    }

    fn unchecked(modulus: u64) -> Prime {
        let inverse = (0..5).fold(modulus, |x, _| {
            x.wrapping_mul(2u64.wrapping_sub(modulus.wrapping_mul(x)))
        });
        let square = (u128::MAX % u128::from(modulus) + 1) as u64;
        Prime {
            modulus,
            negated_inverse: inverse.wrapping_neg(),
            square,
        }
    }

    /// No composite of 64 bits passes for the first twelve primes (Sorenson and Webster, 2017).
    fn passes_miller_rabin(&self) -> bool {
        let twos = (self.modulus - 1).trailing_zeros();
        [2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37]
            .iter()
            .all(|&base| {
                let first = self.power(self.word(base), (self.modulus - 1) >> twos);
                let mut squares = std::iter::successors(Some(first), |x| Some(self.multiply(x, x)))
                    .take(twos as usize);
                first == self.one() || squares.any(|x| x == self.negate(&self.one()))
            })
    }

    fn power(&self, base: u64, exponent: u64) -> u64 {
        (0..u64::BITS - exponent.leading_zeros())
            .rev()
            .fold(self.one(), |power, bit| {
                let square = self.multiply(&power, &power);
                if exponent >> bit & 1 == 1 {
                    self.multiply(&square, &base)
                } else {
                    square
                }
            })
    }

    #[inline]
    pub fn word(&self, value: u64) -> u64 {
        self.multiply(&value, &self.square)
    }

    pub fn integer(&self, value: &Integer) -> u64 {
        let (sign, words) = value.as_sign_words();
        // Montgomery's reduction takes in one word at a time from the low end, and divides by 2^64 each time.
        let shifted = words.iter().fold(0, |low, &word| {
            self.divided(u128::from(low) + u128::from(word))
        });
        let size = self.multiply(
            &self.reduced(shifted),
            &self.power(self.square, words.len() as u64 + 1),
        );
        if sign == Sign::Negative {
            self.negate(&size)
        } else {
            size
        }
    }

    /// Products are added up eight at a time before they are reduced.
    #[inline]
    pub fn dot(&self, a: &[u64], b: &[u64]) -> u64 {
        let length = a.len().min(b.len());
        let mut total = 0;
        let mut place = 0;
        while place < length {
            let end = length.min(place + 8);
            let mut sum = 0;
            for k in place..end {
                sum += u128::from(a[k]) * u128::from(b[k]);
            }
            total = self.add(&total, &self.reduced(self.reduced(self.divided(sum))));
            place = end;
        }
        total
    }

    /// A number congruent to `value / 2^64`, which exceeds that quotient by less than the modulus.
    #[inline]
    fn divided(&self, value: u128) -> u64 {
        let multiple = u128::from((value as u64).wrapping_mul(self.negated_inverse))
            * u128::from(self.modulus);
        ((value + multiple) >> 64) as u64
    }

    /// The residue as a number below the modulus.
    pub fn plain(&self, element: u64) -> u64 {
        self.multiply(&element, &1)
    }

    #[inline]
    fn reduced(&self, value: u64) -> u64 {
        value.min(value.wrapping_sub(self.modulus))
    }
}

impl Field for Prime {
    type Element = u64;

    fn element(&self, value: &Rational) -> Option<u64> {
        let numerator = self.integer(&value.numerator());
        if value.is_integer() {
            return Some(numerator);
        }
        let denominator = self.integer(&value.denominator());
        (denominator != 0).then(|| self.multiply(&numerator, &self.invert(&denominator)))
    }

    fn zero(&self) -> u64 {
        0
    }

    fn one(&self) -> u64 {
        self.word(1)
    }

    #[inline]
    fn is_zero(&self, a: &u64) -> bool {
        *a == 0
    }

    #[inline]
    fn add(&self, a: &u64, b: &u64) -> u64 {
        self.reduced(a + b)
    }

    #[inline]
    fn negate(&self, a: &u64) -> u64 {
        self.reduced(self.modulus - a)
    }

    #[inline]
    fn multiply(&self, a: &u64, b: &u64) -> u64 {
        self.reduced(self.divided(u128::from(*a) * u128::from(*b)))
    }

    fn invert(&self, a: &u64) -> u64 {
        self.power(*a, self.modulus - 2)
    }

    fn cost(&self, _: &u64) -> usize {
        1
    }
}
