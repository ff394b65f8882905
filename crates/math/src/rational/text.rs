//! Rationals to and from text.

use std::fmt;
use std::str::FromStr;

use super::{Integer, Rational};

/// The most digits that a number written or computed by a user may have.
pub const MAX_DIGITS: usize = 100_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ParseNumberError {
    #[error("this is not a number")]
    Malformed,
    #[error("this fraction divides by zero")]
    ZeroDenominator,
    #[error("this number has more than {MAX_DIGITS} digits, which is the limit")]
    TooLong,
}

/// Reads `-3`, `2/3`, `0.1`, `.5`, `1e-6` and `10_000`, exactly.
impl FromStr for Rational {
    type Err = ParseNumberError;

    #[inline]
    fn from_str(text: &str) -> Result<Rational, ParseNumberError> {
        if let Ok(whole) = text.parse::<i64>() {
            return Ok(whole.into());
        }
        match text.split_once('/') {
            Some((top, bottom)) => decimal(top.trim_end())?
                .checked_div(&decimal(bottom.trim_start())?)
                .ok_or(ParseNumberError::ZeroDenominator),
            None => decimal(text),
        }
    }
}

fn decimal(text: &str) -> Result<Rational, ParseNumberError> {
    let unsigned = text.strip_prefix(['-', '−', '+']).unwrap_or(text);
    let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits = whole
        .bytes()
        .chain(fraction.bytes())
        .filter(|&byte| byte != b'_');
    let count = digits.clone().count();
    let exponent_digits = exponent.strip_prefix(['-', '+']).unwrap_or(exponent);
    let mut all_digits = digits.clone().chain(exponent_digits.bytes());
    if count == 0 || exponent_digits.is_empty() || !all_digits.all(|byte| byte.is_ascii_digit()) {
        return Err(ParseNumberError::Malformed);
    }

    // The number is its digits, read as an integer, times a power of ten.
    let places = fraction.bytes().filter(|&byte| byte != b'_').count() as i64;
    let written: i32 = exponent.parse().map_err(|_| ParseNumberError::TooLong)?;
    let exponent = i64::from(written) - places;
    if count.max(exponent.unsigned_abs() as usize) > MAX_DIGITS {
        return Err(ParseNumberError::TooLong);
    }

    // Eighteen digits fit a machine word.
    let size = if count <= 18 && (-18..=0).contains(&exponent) {
        let value = digits.fold(0, |value, digit| value * 10 + i64::from(digit - b'0'));
        Rational::reduced(value.into(), 10i128.pow(-exponent as u32))
    } else {
        let digits: String = digits.map(char::from).collect();
        let value: Integer = digits.parse().map_err(|_| ParseNumberError::Malformed)?;
        Rational::from(value) * Rational::from(10).pow(exponent)
    };
    Ok(if text.starts_with(['-', '−']) {
        -size
    } else {
        size
    })
}

impl fmt::Display for Rational {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.as_small() {
            Some((n, 1)) => write!(f, "{n}"),
            Some((n, d)) => write!(f, "{n}/{d}"),
            None if self.is_integer() => write!(f, "{}", self.numerator()),
            None => write!(f, "{}/{}", self.numerator(), self.denominator()),
        }
    }
}

impl fmt::Debug for Rational {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Rational {
    /// With that many decimal places; halves round away from zero.
    pub fn to_decimal(&self, places: usize) -> String {
        let scaled =
            (self.abs() * Rational::from(10).pow(places as i64) + Rational::new(1, 2)).floor();
        let sign = if self.is_negative() && !scaled.is_zero() {
            "-"
        } else {
            ""
        };
        // Pad with zeros, so that a digit is left before the point.
        let digits = scaled.to_string();
        let digits = "0".repeat((places + 1).saturating_sub(digits.len())) + &digits;
        let (whole, fraction) = digits.split_at(digits.len() - places);
        if places == 0 {
            format!("{sign}{whole}")
        } else {
            format!("{sign}{whole}.{fraction}")
        }
    }
}
