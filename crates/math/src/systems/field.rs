//! The two fields in which exact algebra runs: the rationals, and the residues modulo a prime.

use crate::Rational;
use crate::modular::Prime;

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

impl Field for Prime {
    type Element = u64;

    fn element(&self, value: &Rational) -> Option<u64> {
        self.rational(value)
    }

    fn zero(&self) -> u64 {
        0
    }

    fn one(&self) -> u64 {
        1
    }

    #[inline]
    fn is_zero(&self, a: &u64) -> bool {
        *a == 0
    }

    #[inline]
    fn add(&self, a: &u64, b: &u64) -> u64 {
        Prime::add(*self, *a, *b)
    }

    #[inline]
    fn negate(&self, a: &u64) -> u64 {
        Prime::negate(*self, *a)
    }

    #[inline]
    fn multiply(&self, a: &u64, b: &u64) -> u64 {
        Prime::multiply(*self, *a, *b)
    }

    fn invert(&self, a: &u64) -> u64 {
        Prime::invert(*self, *a)
    }

    fn cost(&self, _: &u64) -> usize {
        1
    }
}
