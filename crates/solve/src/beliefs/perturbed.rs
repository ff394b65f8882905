//! Whole numbers plus infinitesimals, for pivoting with a symbolic tremble.

use std::cmp::Ordering;

use selten_math::Integer;
use selten_math::pivot::Ring;

/// A polynomial in an ε that is smaller than any positive number. Only a constant ever multiplies or divides.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Perturbed {
    pub constant: Integer,
    /// The coefficients of ε, ε², …; the last is not zero.
    small: Vec<Integer>,
}

impl Perturbed {
    pub fn constant(constant: Integer) -> Perturbed {
        Perturbed {
            constant,
            small: Vec::new(),
        }
    }

    /// ε to a positive power.
    pub fn epsilon(order: usize) -> Perturbed {
        let mut small = vec![Integer::ZERO; order];
        small[order - 1] = Integer::ONE;
        Perturbed {
            constant: Integer::ZERO,
            small,
        }
    }

    /// The order and the coefficient of the lowest term.
    pub fn lowest(&self) -> Option<(usize, &Integer)> {
        std::iter::once(&self.constant)
            .chain(&self.small)
            .enumerate()
            .find(|(_, coefficient)| !coefficient.is_zero())
    }

    /// A product's constant factor, and the small part of its other one.
    fn factors<'a>(a: &'a Perturbed, b: &'a Perturbed) -> (&'a Integer, &'a [Integer]) {
        assert!(
            a.small.is_empty() || b.small.is_empty(),
            "only the right-hand side is perturbed"
        );
        if a.small.is_empty() {
            (&a.constant, &b.small)
        } else {
            (&b.constant, &a.small)
        }
    }

    /// `self + factor · other`.
    pub fn plus(&self, factor: &Perturbed, other: &Perturbed) -> Perturbed {
        Perturbed::cross(self, &Perturbed::one(), &factor.negated(), other)
    }
}

impl Ring for Perturbed {
    fn zero() -> Perturbed {
        Perturbed::default()
    }

    fn one() -> Perturbed {
        Perturbed::constant(Integer::ONE)
    }

    fn is_zero(&self) -> bool {
        self.constant.is_zero() && self.small.is_empty()
    }

    fn signum(&self) -> Ordering {
        match self.lowest() {
            Some((_, coefficient)) => coefficient.cmp(&Integer::ZERO),
            None => Ordering::Equal,
        }
    }

    fn negated(&self) -> Perturbed {
        Perturbed {
            constant: -&self.constant,
            small: self.small.iter().map(|coefficient| -coefficient).collect(),
        }
    }

    fn cross(a: &Perturbed, b: &Perturbed, c: &Perturbed, d: &Perturbed) -> Perturbed {
        let (x, left) = Perturbed::factors(a, b);
        let (y, right) = Perturbed::factors(c, d);
        let zero = &Integer::ZERO;
        let length = left.len().max(right.len());
        let mut small = Vec::with_capacity(length);
        for order in 0..length {
            let left = left.get(order).unwrap_or(zero);
            let right = right.get(order).unwrap_or(zero);
            small.push(Integer::cross(x, left, y, right));
        }
        while small.pop_if(|last| last.is_zero()).is_some() {}
        Perturbed {
            constant: Integer::cross(&a.constant, &b.constant, &c.constant, &d.constant),
            small,
        }
    }

    fn divided(self, divisor: &Perturbed) -> Perturbed {
        let small = self.small.into_iter();
        Perturbed {
            constant: self.constant.divided(&divisor.constant),
            small: small.map(|term| term.divided(&divisor.constant)).collect(),
        }
    }
}
