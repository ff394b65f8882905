//! Rationals to and from integers and floats.

use dashu_int::UBig;
use dashu_int::ops::{BitTest, DivRem, UnsignedAbs};
use num_traits::Float;

use super::{BigRational, Integer, Rational};

macro_rules! from_integer {
    ($($Type:ty),*) => {$(
        impl From<$Type> for Rational {
            #[inline]
            fn from(value: $Type) -> Rational {
                Rational::from_wide(value as i128, 1)
            }
        }
    )*};
}

from_integer!(i32, u32, i64, u64, usize, i128);

impl From<Integer> for Rational {
    fn from(value: Integer) -> Rational {
        Rational::from_coprime(value, Integer::ONE)
    }
}

impl From<BigRational> for Rational {
    fn from(value: BigRational) -> Rational {
        let (numerator, denominator) = value.into_raw();
        Rational::from_coprime(numerator, denominator)
    }
}

impl From<&Rational> for BigRational {
    fn from(value: &Rational) -> BigRational {
        BigRational::new_raw(value.numerator(), value.denominator())
    }
}

impl Rational {
    /// The exact value of a finite float.
    pub fn from_f64(value: f64) -> Option<Rational> {
        if !value.is_finite() {
            return None;
        }
        let (mantissa, exponent, sign) = value.integer_decode();
        let whole = Integer::from(mantissa) * sign;
        let shift = usize::from(exponent.unsigned_abs());
        Some(if exponent >= 0 {
            (whole << shift).into()
        } else {
            Rational::new(whole, Integer::ONE << shift)
        })
    }

    /// The nearest float; infinite past the range of floats.
    #[inline]
    pub fn to_f64(&self) -> f64 {
        const EXACT: i64 = 1 << f64::MANTISSA_DIGITS;
        match self.as_small() {
            Some((n, 1)) => n as f64,
            Some((n, d)) if n.abs() <= EXACT && d <= EXACT => n as f64 / d as f64,
            _ => self.wide_to_f64(),
        }
    }

    fn wide_to_f64(&self) -> f64 {
        let numerator = self.numerator().unsigned_abs();
        let denominator = self.denominator().unsigned_abs();
        // A quotient of about 100 bits, made odd if it is inexact, rounds as the true one does.
        let shift = denominator.bit_len() as i64 - numerator.bit_len() as i64 + 100;
        let dividend = numerator << shift.max(0) as usize;
        let divisor = denominator << (-shift).max(0) as usize;
        let (quotient, remainder) = dividend.div_rem(divisor);
        let sticky = UBig::from(u8::from(!remainder.is_zero()));
        // The power of two is applied in halves, as it may lie beyond the range of floats when the result does not.
        let exponent = (-shift).clamp(-2000, 2000) as i32;
        let size = (quotient | sticky).to_f64().value()
            * 2f64.powi(exponent / 2)
            * 2f64.powi(exponent - exponent / 2);
        if self.is_negative() { -size } else { size }
    }
}
