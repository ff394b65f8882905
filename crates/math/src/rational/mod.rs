//! The exact number: a `num-rational` ratio, kept in two machine words while it fits.

mod arithmetic;
mod convert;
#[cfg(test)]
mod tests;
mod text;

use std::cmp::Ordering;
use std::num::NonZeroI64;
use std::sync::Arc;

use dashu_int::ops::BitTest;
use num_integer::Integer as _;
use num_rational::Ratio;

pub use text::{MAX_DIGITS, ParseNumberError};

/// An integer of any size. Values of up to 128 bits need no allocation.
pub type Integer = dashu_int::IBig;
pub type BigRational = Ratio<Integer>;

/// A rational of any size, in lowest terms. It takes 16 bytes and is cheap to clone.
///
/// Dividing by zero panics, as it does for integers; user input goes through [`Rational::checked_div`].
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Rational(Repr);

/// Each value has one representation, so that equality and hashing can be derived.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Repr {
    /// The numerator is never `i64::MIN`, so negation cannot overflow. The denominator is positive.
    Small(i64, NonZeroI64),
    Big(Arc<(Integer, Integer)>),
}

const UNIT: NonZeroI64 = NonZeroI64::new(1).unwrap();

impl Rational {
    pub const ZERO: Rational = Rational(Repr::Small(0, UNIT));
    pub const ONE: Rational = Rational(Repr::Small(1, UNIT));

    /// `numerator / denominator`. Panics if the denominator is zero.
    pub fn new(numerator: impl Into<Integer>, denominator: impl Into<Integer>) -> Rational {
        let numerator = numerator.into();
        let denominator = denominator.into();
        match (i64::try_from(&numerator), i64::try_from(&denominator)) {
            (Ok(n), Ok(d)) => Rational::reduced(n.into(), d.into()),
            (_, Ok(1)) => numerator.into(),
            _ => BigRational::new(numerator, denominator).into(),
        }
    }

    /// From parts that are known to be coprime, with a positive denominator.
    pub fn from_coprime(numerator: Integer, denominator: Integer) -> Rational {
        let small_denominator = i64::try_from(&denominator).ok().and_then(NonZeroI64::new);
        match (i64::try_from(&numerator), small_denominator) {
            (Ok(n), Some(d)) if n != i64::MIN => Rational(Repr::Small(n, d)),
            _ => Rational(Repr::Big(Arc::new((numerator, denominator)))),
        }
    }

    fn reduced(numerator: i128, denominator: i128) -> Rational {
        assert!(denominator != 0, "a rational was divided by zero");
        if let Ok(n) = u64::try_from(numerator.abs())
            && let Ok(d) = u64::try_from(denominator.abs())
        {
            // One division first, since the binary method is slow on numbers of unequal length.
            let smaller = n.min(d);
            let rest = n.max(d).checked_rem(smaller);
            let common = rest.map_or(d, |rest| rest.gcd(&smaller));
            let sign = numerator.signum() * denominator.signum();
            return Rational::from_wide(sign * i128::from(n / common), i128::from(d / common));
        }
        let (numerator, denominator) = Ratio::new(numerator, denominator).into_raw();
        Rational::from_wide(numerator, denominator)
    }

    #[inline]
    fn from_wide(numerator: i128, denominator: i128) -> Rational {
        let small_denominator = i64::try_from(denominator).ok().and_then(NonZeroI64::new);
        match (i64::try_from(numerator), small_denominator) {
            (Ok(n), Some(d)) if n != i64::MIN => Rational(Repr::Small(n, d)),
            _ => Rational::from_coprime(numerator.into(), denominator.into()),
        }
    }

    pub fn numerator(&self) -> Integer {
        match &self.0 {
            Repr::Small(n, _) => (*n).into(),
            Repr::Big(parts) => parts.0.clone(),
        }
    }

    /// Always positive.
    pub fn denominator(&self) -> Integer {
        match &self.0 {
            Repr::Small(_, d) => d.get().into(),
            Repr::Big(parts) => parts.1.clone(),
        }
    }

    /// The numerator and denominator, if both fit a machine word.
    #[inline]
    pub fn as_small(&self) -> Option<(i64, i64)> {
        match &self.0 {
            Repr::Small(n, d) => Some((*n, d.get())),
            Repr::Big(_) => None,
        }
    }

    /// The value, if it is an integer that fits.
    #[inline]
    pub fn to_i64(&self) -> Option<i64> {
        self.as_small().and_then(|(n, d)| (d == 1).then_some(n))
    }

    #[inline]
    pub fn is_zero(&self) -> bool {
        matches!(self.0, Repr::Small(0, _))
    }

    #[inline]
    pub fn is_one(&self) -> bool {
        self.to_i64() == Some(1)
    }

    pub fn is_integer(&self) -> bool {
        match &self.0 {
            Repr::Small(_, d) => *d == UNIT,
            Repr::Big(parts) => parts.1 == Integer::ONE,
        }
    }

    /// How the number compares with zero.
    #[inline]
    pub fn sign(&self) -> Ordering {
        match &self.0 {
            Repr::Small(n, _) => n.cmp(&0),
            Repr::Big(parts) => parts.0.cmp(&Integer::ZERO),
        }
    }

    #[inline]
    pub fn is_positive(&self) -> bool {
        self.sign().is_gt()
    }

    #[inline]
    pub fn is_negative(&self) -> bool {
        self.sign().is_lt()
    }

    /// The length in bits of the longer of numerator and denominator.
    pub fn bits(&self) -> usize {
        match &self.0 {
            Repr::Small(n, d) => {
                64 - (n.unsigned_abs() | d.get().unsigned_abs()).leading_zeros() as usize
            }
            Repr::Big(parts) => parts.0.bit_len().max(parts.1.bit_len()),
        }
    }

    /// The least positive integer whose product with each of `values` is an integer.
    pub fn common_denominator<'a>(values: impl IntoIterator<Item = &'a Rational>) -> Integer {
        let mut common = Integer::ONE;
        for value in values.into_iter().filter(|value| !value.is_integer()) {
            let denominator = value.denominator();
            if !common.is_multiple_of(&denominator) {
                common = common.lcm(&denominator);
            }
        }
        common
    }

    /// The numerator that it has over a multiple of its denominator.
    #[inline]
    pub(crate) fn numerator_over(&self, denominator: &Integer) -> Integer {
        if denominator.is_one() || self.is_zero() {
            self.numerator()
        } else {
            self.numerator() * (denominator / self.denominator())
        }
    }
}

impl Default for Rational {
    fn default() -> Rational {
        Rational::ZERO
    }
}

impl Ord for Rational {
    #[inline]
    fn cmp(&self, other: &Rational) -> Ordering {
        match (self.as_small(), other.as_small()) {
            (Some((a, b)), Some((c, d))) if b == d => a.cmp(&c),
            (Some((a, b)), Some((c, d))) => {
                (i128::from(a) * i128::from(d)).cmp(&(i128::from(c) * i128::from(b)))
            }
            _ => compare_big(self, other),
        }
    }
}

fn compare_big(a: &Rational, b: &Rational) -> Ordering {
    match (&a.0, &b.0) {
        (Repr::Big(a), Repr::Big(b)) if a.1 == b.1 => a.0.cmp(&b.0),
        (Repr::Big(a), Repr::Big(b)) if a.0.sign() == b.0.sign() => {
            (&a.0 * &b.1).cmp(&(&b.0 * &a.1))
        }
        _ => a.sign().cmp(&b.sign()).then_with(|| {
            (a.numerator() * b.denominator()).cmp(&(b.numerator() * a.denominator()))
        }),
    }
}

impl PartialOrd for Rational {
    #[inline]
    fn partial_cmp(&self, other: &Rational) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}
