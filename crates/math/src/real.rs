//! A number that says whether it is exact.

use std::cmp::Ordering;
use std::sync::Arc;

use super::Rational;
use super::algebraic::Algebraic;

#[derive(Clone, Debug)]
pub enum Real {
    Rational(Rational),
    /// An exact irrational.
    Algebraic(Arc<Algebraic>),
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
            Real::Algebraic(value) => value.to_f64(),
            Real::Approximate(value) => *value,
        }
    }

    pub fn negated(&self) -> Real {
        match self {
            Real::Rational(value) => Real::Rational(-value),
            Real::Algebraic(value) => Real::Algebraic(Arc::new(value.negated())),
            Real::Approximate(value) => Real::Approximate(-value),
        }
    }

    /// Exact unless one of the two is approximate.
    pub fn compare(&self, other: &Real) -> Ordering {
        match (self, other) {
            (Real::Rational(a), Real::Rational(b)) => a.cmp(b),
            (Real::Algebraic(a), Real::Algebraic(b)) => a.compare(b),
            (Real::Algebraic(a), Real::Rational(b)) => a.compare_rational(b),
            (Real::Rational(a), Real::Algebraic(b)) => b.compare_rational(a).reverse(),
            _ => self
                .to_f64()
                .partial_cmp(&other.to_f64())
                .unwrap_or(Ordering::Equal),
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
