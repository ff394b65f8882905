//! What pivoting needs of its numbers.

use std::cmp::Ordering;

use crate::Integer;

/// An ordered ring in which a division that leaves no remainder can be carried out.
pub trait Ring: Clone + PartialEq {
    fn zero() -> Self;

    fn one() -> Self;

    fn is_zero(&self) -> bool;

    /// How the element compares with zero.
    fn signum(&self) -> Ordering;

    fn negated(&self) -> Self;

    /// `a b − c d`.
    fn cross(a: &Self, b: &Self, c: &Self, d: &Self) -> Self;

    /// How `a b` compares with `c d`.
    #[inline]
    fn compare_products(a: &Self, b: &Self, c: &Self, d: &Self) -> Ordering {
        Self::cross(a, b, c, d).signum()
    }

    /// The quotient by a divisor that leaves no remainder.
    fn divided(self, divisor: &Self) -> Self;

    /// Replaces `row` by `(row · pivot − factor · other) / divisor`, which leaves no remainder.
    fn combine(row: &mut [Self], pivot: &Self, factor: &Self, other: &[Self], divisor: &Self) {
        for (entry, other) in row.iter_mut().zip(other) {
            if !(entry.is_zero() && other.is_zero()) {
                *entry = Self::cross(entry, pivot, factor, other).divided(divisor);
            }
        }
    }
}

/// Products of machine words are formed in `i128`, and only larger ones as big integers.
impl Ring for Integer {
    fn zero() -> Integer {
        Integer::ZERO
    }

    fn one() -> Integer {
        Integer::ONE
    }

    #[inline]
    fn is_zero(&self) -> bool {
        Integer::is_zero(self)
    }

    #[inline]
    fn signum(&self) -> Ordering {
        self.cmp(&Integer::ZERO)
    }

    fn negated(&self) -> Integer {
        -self
    }

    #[inline]
    fn cross(a: &Integer, b: &Integer, c: &Integer, d: &Integer) -> Integer {
        match (word(a), word(b), word(c), word(d)) {
            (Some(a), Some(b), Some(c), Some(d)) => (a * b - c * d).into(),
            _ => a * b - c * d,
        }
    }

    fn divided(self, divisor: &Integer) -> Integer {
        if divisor.is_one() {
            self
        } else {
            self / divisor
        }
    }

    fn combine(
        row: &mut [Integer],
        pivot: &Integer,
        factor: &Integer,
        other: &[Integer],
        divisor: &Integer,
    ) {
        let small = WordCombination::new(pivot, factor, divisor);
        for (entry, other) in row.iter_mut().zip(other) {
            if entry.is_zero() && other.is_zero() {
                continue;
            }
            *entry = match (&small, word(entry), word(other)) {
                (Some(small), Some(a), Some(b)) => small.apply(a, b).into(),
                _ => (&*entry * pivot - factor * other).divided(divisor),
            };
        }
    }
}

/// The value, if a difference of two products of such values fits an `i128`.
#[inline]
fn word(value: &Integer) -> Option<i128> {
    i64::try_from(value)
        .ok()
        .filter(|&word| word != i64::MIN)
        .map(i128::from)
}

/// [`Ring::combine`] on machine words.
///
/// A division without remainder is a shift and a product with an inverse modulo 2^128 (Jebelean, 1993).
struct WordCombination {
    pivot: i128,
    factor: i128,
    shift: u32,
    inverse: i128,
}

impl WordCombination {
    fn new(pivot: &Integer, factor: &Integer, divisor: &Integer) -> Option<WordCombination> {
        let pivot = word(pivot)?;
        let factor = word(factor)?;
        let divisor = word(divisor)?;
        let shift = divisor.trailing_zeros();
        let odd = divisor >> shift;

        // An odd number is its own inverse to 3 bits, and each of Newton's steps doubles that.
        let mut inverse = odd;
        for _ in 0..6 {
            inverse = inverse.wrapping_mul(2i128.wrapping_sub(odd.wrapping_mul(inverse)));
        }
        Some(WordCombination {
            pivot,
            factor,
            shift,
            inverse,
        })
    }

    #[inline]
    fn apply(&self, entry: i128, other: i128) -> i128 {
        let multiple = entry * self.pivot - self.factor * other;
        (multiple >> self.shift).wrapping_mul(self.inverse)
    }
}
