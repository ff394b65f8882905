//! Narrowing an interval around a simple root by secant steps on a grid that doubles its digits with each success
//! (Abbott, "Quadratic interval refinement for real roots", 2014).

use dashu_int::ops::BitTest;

use crate::polynomial::integer::scaled_value;
use crate::{Integer, Rational};

/// From `low / scale` to `high / scale`. Either the polynomial has opposite signs at the ends, or both are the root.
#[derive(Clone, Debug)]
pub(super) struct Bracket {
    pub low: Integer,
    pub high: Integer,
    pub scale: Integer,
}

impl Bracket {
    pub fn ends(&self) -> (Rational, Rational) {
        (
            Rational::new(self.low.clone(), self.scale.clone()),
            Rational::new(self.high.clone(), self.scale.clone()),
        )
    }

    /// The width is below 2^-precision.
    pub fn precision(&self) -> isize {
        self.scale.bit_len() as isize - 1 - (&self.high - &self.low).bit_len() as isize
    }

    /// Narrows it until its precision is at least `bits`, or the root is hit.
    pub fn narrow(&mut self, polynomial: &[Integer], bits: isize) {
        let degree = polynomial.len() - 1;
        let value = |x: &Integer, scale: &Integer| scaled_value(polynomial, x, scale);
        let is_negative = |x: &Integer| *x < Integer::ZERO;
        let mut at_low = value(&self.low, &self.scale);
        let mut at_high = value(&self.high, &self.scale);
        let mut digits = 2;
        while self.low != self.high && self.precision() < bits {
            digits = digits.min((bits - self.precision()) as usize);
            let cell = &self.high - &self.low;
            let cells = Integer::ONE << digits;
            let twice = (&at_low << (digits + 1)) / (&at_low - &at_high);
            let guess =
                ((twice + Integer::ONE) >> 1usize).clamp(Integer::ONE, cells - Integer::ONE);
            for number in [&mut self.low, &mut self.high, &mut self.scale] {
                *number <<= digits;
            }
            at_low <<= digits * degree;
            at_high <<= digits * degree;
            let mut point = &self.low + guess * &cell;
            for _ in 0..2 {
                let at_point = value(&point, &self.scale);
                if at_point.is_zero() {
                    self.low = point.clone();
                    self.high = point;
                    return;
                }
                if is_negative(&at_point) == is_negative(&at_low) {
                    self.low = point.clone();
                    at_low = at_point;
                    point = point + &cell;
                } else {
                    self.high = point.clone();
                    at_high = at_point;
                    point = point - &cell;
                }
                if &self.high - &self.low == cell {
                    break;
                }
            }
            digits = if &self.high - &self.low == cell {
                digits * 2
            } else {
                (digits / 2).max(1)
            };
        }
    }
}
