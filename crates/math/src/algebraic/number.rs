//! An irrational root of a polynomial.

use std::cmp::Ordering;
use std::sync::{Arc, OnceLock};

use dashu_int::ops::BitTest;
use num_integer::Integer as _;

use super::bracket::Bracket;
use crate::polynomial::{factors, integer};
use crate::{Integer, Rational, Real};

/// The only root of a square-free polynomial in an open interval. It is never rational.
#[derive(Clone, Debug)]
pub struct Algebraic {
    square_free: Vec<Integer>,
    bracket: Bracket,
    /// Factoring is left until someone asks, because most roots are only compared.
    minimal: OnceLock<Vec<Integer>>,
    /// Kept, since every member of a large family may print the same number.
    pub(super) text: OnceLock<String>,
}

/// The precision with which a root starts, so that most comparisons need no more.
pub(super) const FIRST_PRECISION: isize = 64;

/// The root of a primitive, square-free polynomial in a bracket.
pub(super) fn root(square_free: &[Integer], mut bracket: Bracket) -> Real {
    if let [constant, slope] = square_free {
        return Rational::new(-constant, slope.clone()).into();
    }

    // A rational root is a multiple of 1/leading, and so narrow a bracket holds only one of those.
    let leading = &square_free[square_free.len() - 1];
    bracket.narrow(square_free, FIRST_PRECISION.max(leading.bit_len() as isize));
    let multiple = (&bracket.high * leading).div_floor(&bracket.scale);
    if &multiple * &bracket.scale >= &bracket.low * leading {
        let candidate = Rational::new(multiple, leading.clone());
        if integer::sign_at(square_free, &candidate).is_eq() {
            return candidate.into();
        }
    }
    Real::Algebraic(Arc::new(Algebraic {
        square_free: square_free.to_vec(),
        bracket,
        minimal: OnceLock::new(),
        text: OnceLock::new(),
    }))
}

impl Algebraic {
    /// Two rationals, one on either side, that are less than 2^-bits apart.
    pub fn interval(&self, bits: isize) -> (Rational, Rational) {
        let mut bracket = self.bracket.clone();
        if bracket.precision() < bits {
            bracket.narrow(&self.square_free, bits);
        }
        bracket.ends()
    }

    /// Ever narrower intervals, until `decide` gives an answer.
    pub(super) fn narrow_until<T>(
        &self,
        mut decide: impl FnMut(Rational, Rational) -> Option<T>,
    ) -> T {
        let mut bracket = self.bracket.clone();
        loop {
            let (low, high) = bracket.ends();
            if let Some(answer) = decide(low, high) {
                return answer;
            }
            bracket.narrow(&self.square_free, 2 * bracket.precision());
        }
    }

    /// The same, after one try with short ends, since reducing a bracket of thousands of digits is slow.
    fn rounded<T>(&self, mut decide: impl FnMut(Rational, Rational) -> Option<T>) -> T {
        let Bracket { low, high, scale } = &self.bracket;
        let unit = Integer::ONE << 120;
        let below = Rational::new((low * &unit).div_floor(scale), unit.clone());
        let above = Rational::new((high * &unit).div_floor(scale) + 1, unit);
        decide(below, above).unwrap_or_else(|| self.narrow_until(decide))
    }

    /// Whether this number is a root of a divisor of its polynomial.
    fn is_root_of_divisor(&self, divisor: &[Integer]) -> bool {
        let (low, high) = self.bracket.ends();
        integer::sign_at(divisor, &low) != integer::sign_at(divisor, &high)
    }

    /// Whether this number is a root of a primitive polynomial.
    pub(super) fn is_root_of(&self, polynomial: &[Integer]) -> bool {
        self.is_root_of_divisor(&integer::gcd(&self.square_free, polynomial))
    }

    /// Coprime integer coefficients, lowest first, of a polynomial with this root: the minimal one, unless it would
    /// take factoring past [`MAX_FACTORED_DEGREE`](crate::polynomial::MAX_FACTORED_DEGREE) to find.
    pub fn polynomial(&self) -> &[Integer] {
        self.minimal.get_or_init(|| {
            let factor = factors(&self.square_free)
                .into_iter()
                .find(|factor| self.is_root_of_divisor(factor));
            factor.unwrap_or_else(|| self.square_free.clone())
        })
    }

    pub fn to_f64(&self) -> f64 {
        self.rounded(|low, high| Some(low.to_f64()).filter(|&x| x == high.to_f64()))
    }

    /// Correctly rounded to that many decimal places.
    pub fn to_decimal(&self, places: usize) -> String {
        self.rounded(|low, high| {
            Some(low.to_decimal(places)).filter(|text| *text == high.to_decimal(places))
        })
    }

    pub fn negated(&self) -> Algebraic {
        let mut mirrored = self.square_free.clone();
        for odd in mirrored.iter_mut().skip(1).step_by(2) {
            *odd = -&*odd;
        }
        let Bracket { low, high, scale } = self.bracket.clone();
        Algebraic {
            square_free: integer::primitive(mirrored),
            bracket: Bracket {
                low: -high,
                high: -low,
                scale,
            },
            minimal: OnceLock::new(),
            text: OnceLock::new(),
        }
    }

    /// Never `Equal`.
    pub fn compare_rational(&self, other: &Rational) -> Ordering {
        let (low, high) = self.bracket.ends();
        if *other <= low {
            return Ordering::Greater;
        }
        if *other >= high {
            return Ordering::Less;
        }

        // Within the bracket, the polynomial changes sign only at this number.
        if integer::sign_at(&self.square_free, other) == integer::sign_at(&self.square_free, &low) {
            Ordering::Greater
        } else {
            Ordering::Less
        }
    }

    pub fn compare(&self, other: &Algebraic) -> Ordering {
        let mut is_shared = None;
        other.narrow_until(|low, high| {
            if self.compare_rational(&low).is_lt() {
                Some(Ordering::Less)
            } else if self.compare_rational(&high).is_gt() {
                Some(Ordering::Greater)
            } else {
                // The other's polynomial has one root in its interval, and this number lies there.
                let is_equal = is_shared.get_or_insert_with(|| self.is_root_of(&other.square_free));
                is_equal.then_some(Ordering::Equal)
            }
        })
    }
}

impl PartialEq for Algebraic {
    fn eq(&self, other: &Algebraic) -> bool {
        self.compare(other).is_eq()
    }
}
