//! The numbers of a sparse elimination: rationals, or floats that know when they are zero.
//!
//! A [`Hashed`] number is a float together with the residue of the true value modulo a prime. The residue tells zeros
//! and ties, so a degenerate problem needs no tolerance and rounding fills nothing in; only signs are left to the float.
//! Michelucci and Moreau, "Lazy arithmetic", 1997, use such residues to tell numbers apart.

use std::cmp::Ordering;

use super::modular_lu::PRIME;
use crate::Rational;
use crate::modular::wide_product;

/// An ordered field, or a guess at one.
pub trait Scalar: Clone {
    const ZERO: Self;
    const ONE: Self;

    /// Nothing if the value is out of range.
    fn from_rational(value: &Rational) -> Option<Self>;

    fn is_zero(&self) -> bool;

    fn is_positive(&self) -> bool;

    /// The greater it is, the less a pivot on this number magnifies errors.
    fn stability(&self) -> f64;

    fn negated(&self) -> Self;

    fn times(&self, other: &Self) -> Self;

    /// The number is not zero.
    fn inverse(&self) -> Self;

    /// Takes away `a b`.
    fn subtract_product(&mut self, a: &Self, b: &Self);

    /// How `a b` compares with `c d`.
    fn compare_products(a: &Self, b: &Self, c: &Self, d: &Self) -> Ordering;
}

impl Scalar for Rational {
    const ZERO: Rational = Rational::ZERO;
    const ONE: Rational = Rational::ONE;

    fn from_rational(value: &Rational) -> Option<Rational> {
        Some(value.clone())
    }

    fn is_zero(&self) -> bool {
        Rational::is_zero(self)
    }

    fn is_positive(&self) -> bool {
        Rational::is_positive(self)
    }

    fn stability(&self) -> f64 {
        1.0
    }

    fn negated(&self) -> Rational {
        -self
    }

    fn times(&self, other: &Rational) -> Rational {
        self * other
    }

    fn inverse(&self) -> Rational {
        self.recip()
    }

    fn subtract_product(&mut self, a: &Rational, b: &Rational) {
        *self -= a * b;
    }

    fn compare_products(a: &Rational, b: &Rational, c: &Rational, d: &Rational) -> Ordering {
        (a * b).cmp(&(c * d))
    }
}

/// The float is zero whenever the residue is.
#[derive(Clone, Copy, Debug)]
pub struct Hashed {
    float: f64,
    residue: u64,
}

impl Scalar for Hashed {
    const ZERO: Hashed = Hashed {
        float: 0.0,
        residue: 0,
    };
    const ONE: Hashed = Hashed {
        float: 1.0,
        residue: 1,
    };

    fn from_rational(value: &Rational) -> Option<Hashed> {
        let float = value.to_f64();
        let residue = PRIME.rational(value)?;
        let is_faithful = value.is_zero() || (float.is_normal() && residue != 0);
        is_faithful.then_some(Hashed { float, residue })
    }

    #[inline(always)]
    fn is_zero(&self) -> bool {
        self.residue == 0
    }

    #[inline(always)]
    fn is_positive(&self) -> bool {
        self.float > 0.0
    }

    #[inline(always)]
    fn stability(&self) -> f64 {
        self.float.abs()
    }

    #[inline(always)]
    fn negated(&self) -> Hashed {
        Hashed {
            float: -self.float,
            residue: PRIME.negate(self.residue),
        }
    }

    #[inline(always)]
    fn times(&self, other: &Hashed) -> Hashed {
        Hashed {
            float: self.float * other.float,
            residue: PRIME.multiply(self.residue, other.residue),
        }
    }

    fn inverse(&self) -> Hashed {
        // Most pivots of a sparse matrix are 1 or −1.
        let is_unit = self.residue == 1 || self.residue == PRIME.modulus() - 1;
        Hashed {
            float: self.float.recip(),
            residue: if is_unit {
                self.residue
            } else {
                PRIME.invert(self.residue)
            },
        }
    }

    #[inline(always)]
    fn subtract_product(&mut self, a: &Hashed, b: &Hashed) {
        let product = wide_product(PRIME.modulus() - a.residue, b.residue);
        self.residue = PRIME.reduce(product + u128::from(self.residue));
        self.float = if self.residue == 0 {
            0.0
        } else {
            self.float - a.float * b.float
        };
    }

    #[inline(always)]
    fn compare_products(a: &Hashed, b: &Hashed, c: &Hashed, d: &Hashed) -> Ordering {
        let left = a.times(b);
        let right = c.times(d);
        if left.residue == right.residue {
            Ordering::Equal
        } else if left.float < right.float {
            Ordering::Less
        } else {
            Ordering::Greater
        }
    }
}
