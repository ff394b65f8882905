//! A float with a bound on its error, which each operation carries forward (ball arithmetic; van der Hoeven, 2009).

use std::cmp::Ordering;
use std::f64::consts::LN_2;

use crate::Rational;

/// Covers the rounding of one operation, also in the library's `exp`, `ln` and `powf`, which are not correctly rounded.
const ROUNDING: f64 = 2.0 * f64::EPSILON;

/// Covers the rounding in computing a radius.
const MARGIN: f64 = 1.0 + 1e-9;

/// The true number is at most `radius` from `middle`. The radius is infinite where nothing is known.
#[derive(Clone, Copy, Debug)]
pub struct Ball {
    pub middle: f64,
    pub radius: f64,
}

impl Ball {
    pub fn relative(middle: f64, share: f64) -> Ball {
        Ball {
            middle,
            radius: share * middle.abs(),
        }
    }

    /// The result of one operation on exact arguments.
    pub fn rounded(middle: f64) -> Ball {
        Ball::widened(middle, 0.0)
    }

    /// The result of one operation, whose arguments' errors move it by at most `inherited`.
    fn widened(middle: f64, inherited: f64) -> Ball {
        let radius = MARGIN * inherited + ROUNDING * middle.abs() + f64::MIN_POSITIVE;
        Ball {
            middle,
            radius: if radius.is_nan() {
                f64::INFINITY
            } else {
                radius
            },
        }
    }

    pub fn of(number: &Rational) -> Ball {
        match number.to_i64() {
            Some(whole) if whole.unsigned_abs() < 1 << f64::MANTISSA_DIGITS => {
                Ball::relative(whole as f64, 0.0)
            }
            _ => Ball::rounded(number.to_f64()),
        }
    }

    /// The logarithm of a positive rational, even one that is past the range of floats.
    pub fn ln_of(number: &Rational) -> Ball {
        let float = number.to_f64();
        let middle = if (0.5..2.0).contains(&float) {
            (number - Rational::ONE).to_f64().ln_1p()
        } else if float.is_normal() {
            float.ln()
        } else {
            let shift = Rational::from(number.numerator()).bits() as i64
                - Rational::from(number.denominator()).bits() as i64;
            (number / Rational::from(2).pow(shift)).to_f64().ln() + shift as f64 * LN_2
        };
        Ball::widened(middle, ROUNDING * middle.abs())
    }

    /// The sign, if the whole ball has one.
    pub fn sign(self) -> Option<Ordering> {
        let is_clear = self.middle.abs() > self.radius || self.radius == 0.0;
        self.middle.partial_cmp(&0.0).filter(|_| is_clear)
    }

    /// A ball with another middle that holds this one.
    pub fn around(self, middle: f64) -> Ball {
        Ball::widened(middle, self.radius + (middle - self.middle).abs())
    }

    pub fn negated(self) -> Ball {
        Ball {
            middle: -self.middle,
            ..self
        }
    }

    pub fn plus(self, other: Ball) -> Ball {
        Ball::widened(self.middle + other.middle, self.radius + other.radius)
    }

    pub fn times(self, other: Ball) -> Ball {
        let inherited =
            self.radius * (other.middle.abs() + other.radius) + other.radius * self.middle.abs();
        Ball::widened(self.middle * other.middle, inherited)
    }

    pub fn over(self, other: Ball) -> Ball {
        let middle = self.middle / other.middle;
        Ball::widened(
            middle,
            (self.radius + middle.abs() * other.radius) / other.least_size(),
        )
    }

    pub fn exp(self) -> Ball {
        let middle = self.middle.exp();
        Ball::widened(middle, middle * growth(self.radius))
    }

    pub fn ln(self) -> Ball {
        Ball::widened(self.middle.ln(), self.radius / self.least_size())
    }

    /// A base that is negative by rounding alone counts as 0.
    pub fn power(self, exponent: Ball) -> Ball {
        if self.middle.abs() <= self.radius && exponent.sign() == Some(Ordering::Greater) {
            let base = if exponent.middle.fract() == 0.0 {
                self.middle
            } else {
                self.middle.max(0.0)
            };
            let largest = self.middle.abs() + self.radius;
            let bounds = [-exponent.radius, exponent.radius]
                .map(|shift| largest.powf(exponent.middle + shift));
            return Ball::widened(base.powf(exponent.middle), 2.0 * bounds[0].max(bounds[1]));
        }

        // The errors move the logarithm of the result by at most this much.
        let middle = self.middle.powf(exponent.middle);
        let from_base = (exponent.middle.abs() + exponent.radius) * self.radius / self.least_size();
        let from_exponent = if exponent.radius == 0.0 {
            0.0
        } else {
            exponent.radius * self.middle.abs().ln().abs()
        };
        Ball::widened(middle, middle.abs() * growth(from_base + from_exponent))
    }

    fn least_size(self) -> f64 {
        (self.middle.abs() - self.radius).max(0.0)
    }
}

/// A bound on e^x − 1, for x from 0 up.
fn growth(x: f64) -> f64 {
    if x < 1.0 { x + x * x } else { f64::INFINITY }
}
