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

    pub fn halves(self) -> [Bracket; 2] {
        let middle = &self.low + &self.high;
        let scale = self.scale << 1usize;
        let left = Bracket {
            low: self.low << 1,
            high: middle.clone(),
            scale: scale.clone(),
        };
        let right = Bracket {
            low: middle,
            high: self.high << 1,
            scale,
        };
        [left, right]
    }

    /// The width is below 2^-precision.
    pub fn precision(&self) -> isize {
        self.scale.bit_len() as isize - 1 - (&self.high - &self.low).bit_len() as isize
    }

    /// Narrows it until its precision is at least `bits`, or the root is hit.
    pub fn narrow(&mut self, polynomial: &[Integer], bits: isize) {
        let degree = polynomial.len() - 1;
        let mut at_low = scaled_value(polynomial, &self.low, &self.scale);
        let mut at_high = scaled_value(polynomial, &self.high, &self.scale);
        let mut digits = 2;
        while self.low != self.high && self.precision() < bits {
            // The bracket is cut into 2^digits cells, and the guess is the inner grid point nearest to the secant's root.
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

            // The guess is tried, and then its neighbour on the side of the root.
            let mut point = &self.low + guess * &cell;
            for _ in 0..2 {
                let at_point = scaled_value(polynomial, &point, &self.scale);
                if at_point.is_zero() {
                    self.low = point.clone();
                    self.high = point;
                    return;
                }
                if at_point.sign() == at_low.sign() {
                    self.low = point.clone();
                    at_low = at_point;
                    point += &cell;
                } else {
                    self.high = point.clone();
                    at_high = at_point;
                    point -= &cell;
                }
                if &self.high - &self.low == cell {
                    break;
                }
            }

            // A secant that found the root's cell is trusted with twice the digits.
            digits = if &self.high - &self.low == cell {
                digits * 2
            } else {
                (digits / 2).max(1)
            };
        }
    }
}
