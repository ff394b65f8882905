//! A number that says whether it is exact.

use std::cmp::Ordering;

use super::Rational;

#[derive(Clone, Debug)]
pub enum Real {
    Rational(Rational),
    Approximate(f64),
}

impl Real {
    pub fn is_exact(&self) -> bool {
        !matches!(self, Real::Approximate(_))
    }

    pub fn as_rational(&self) -> Option<&Rational> {
        match self {
            Real::Rational(value) => Some(value),
            _ => None,
        }
    }

    pub fn to_f64(&self) -> f64 {
        match self {
            Real::Rational(value) => value.to_f64(),
            Real::Approximate(value) => *value,
        }
    }

    /// Exact unless one of the two is approximate.
    pub fn compare(&self, other: &Real) -> Ordering {
        match (self, other) {
            (Real::Rational(a), Real::Rational(b)) => a.cmp(b),
            _ => self.to_f64().partial_cmp(&other.to_f64()).unwrap_or(Ordering::Equal),
        }
    }
}

impl From<Rational> for Real {
    fn from(value: Rational) -> Real {
        Real::Rational(value)
    }
}

impl From<f64> for Real {
    fn from(value: f64) -> Real {
        Real::Approximate(value)
    }
}
