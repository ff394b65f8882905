//! Arithmetic on rationals: in `i128` for small operands, and by `num-rational` for the rest.

use std::iter::{Product, Sum};
use std::ops::{Add, AddAssign, Div, DivAssign, Mul, MulAssign, Neg, Sub, SubAssign};

use dashu_int::ops::{BitTest, NthRoot, UnsignedAbs};
use num_integer::Integer as _;

use super::{BigRational, Integer, Rational, Repr};

/// The numerator and denominator of each, if both are small. No sum of two of their products overflows.
#[inline]
fn wide(a: &Rational, b: &Rational) -> Option<(i128, i128, i128, i128)> {
    let (an, ad) = a.as_small()?;
    let (bn, bd) = b.as_small()?;
    Some((an.into(), ad.into(), bn.into(), bd.into()))
}

#[inline(never)]
fn mul_big(a: &Rational, b: &Rational) -> Rational {
    if a.is_integer() && b.is_integer() {
        return (a.numerator() * b.numerator()).into();
    }
    (BigRational::from(a) * BigRational::from(b)).into()
}

#[inline]
fn add(a: &Rational, b: &Rational) -> Rational {
    match wide(a, b) {
        // Adding an integer leaves a fraction in lowest terms.
        Some((an, ad, bn, bd)) if ad == 1 || bd == 1 => {
            Rational::from_wide(an * bd + bn * ad, ad * bd)
        }
        Some((an, ad, bn, bd)) => Rational::reduced(an * bd + bn * ad, ad * bd),
        None if a.is_zero() => b.clone(),
        None if b.is_zero() => a.clone(),
        None => add_big(a, b),
    }
}

/// Knuth's way, in which a divisor is sought only within what the denominators share. It is far quicker than reducing the sum.
#[inline(never)]
fn add_big(a: &Rational, b: &Rational) -> Rational {
    let left = a.denominator();
    let right = b.denominator();
    if left.is_one() || right.is_one() {
        return Rational::from_coprime(
            a.numerator() * &right + b.numerator() * &left,
            left * right,
        );
    }
    let shared = left.gcd(&right);
    let own = left / &shared;
    let sum = a.numerator() * (&right / &shared) + b.numerator() * &own;
    if sum.is_zero() {
        return Rational::ZERO;
    }
    let common = sum.gcd(&shared);
    Rational::from_coprime(sum / &common, own * (right / common))
}

#[inline]
fn sub(a: &Rational, b: &Rational) -> Rational {
    add(a, &-b)
}

#[inline]
fn mul(a: &Rational, b: &Rational) -> Rational {
    match wide(a, b) {
        Some((an, 1, bn, 1)) => Rational::from_wide(an * bn, 1),
        Some((an, ad, bn, bd)) => Rational::reduced(an * bn, ad * bd),
        None if a.is_zero() || b.is_zero() => Rational::ZERO,
        None if a.is_one() => b.clone(),
        None if b.is_one() => a.clone(),
        None => mul_big(a, b),
    }
}

#[inline]
fn div(a: &Rational, b: &Rational) -> Rational {
    match wide(a, b) {
        Some((an, ad, bn, bd)) => Rational::reduced(an * bd, ad * bn),
        None => mul(a, &b.recip()),
    }
}

macro_rules! operator {
    ($Trait:ident $method:ident, $Assign:ident $assign:ident) => {
        operator!($Trait $method: Rational, Rational);
        operator!($Trait $method: Rational, &Rational);
        operator!($Trait $method: &Rational, Rational);
        operator!($Trait $method: &Rational, &Rational);
        impl $Assign<Rational> for Rational {
            #[inline]
            fn $assign(&mut self, other: Rational) {
                *self = $method(self, &other);
            }
        }
        impl $Assign<&Rational> for Rational {
            #[inline]
            fn $assign(&mut self, other: &Rational) {
                *self = $method(self, other);
            }
        }
    };
    ($Trait:ident $method:ident: $Left:ty, $Right:ty) => {
        impl $Trait<$Right> for $Left {
            type Output = Rational;
            #[inline]
            fn $method(self, other: $Right) -> Rational {
                $method(&self, &other)
            }
        }
    };
}

operator!(Add add, AddAssign add_assign);
operator!(Sub sub, SubAssign sub_assign);
operator!(Mul mul, MulAssign mul_assign);
operator!(Div div, DivAssign div_assign);

impl Neg for &Rational {
    type Output = Rational;
    #[inline]
    fn neg(self) -> Rational {
        match &self.0 {
            Repr::Small(n, d) => Rational(Repr::Small(-n, *d)),
            Repr::Big(parts) => Rational::from_coprime(-&parts.0, parts.1.clone()),
        }
    }
}

impl Neg for Rational {
    type Output = Rational;
    #[inline]
    fn neg(self) -> Rational {
        -&self
    }
}

impl<T> Sum<T> for Rational
where
    Rational: Add<T, Output = Rational>,
{
    fn sum<I: Iterator<Item = T>>(terms: I) -> Rational {
        terms.fold(Rational::ZERO, |total, term| total + term)
    }
}

impl<T> Product<T> for Rational
where
    Rational: Mul<T, Output = Rational>,
{
    fn product<I: Iterator<Item = T>>(factors: I) -> Rational {
        factors.fold(Rational::ONE, |total, factor| total * factor)
    }
}

impl Rational {
    pub fn checked_div(&self, divisor: &Rational) -> Option<Rational> {
        (!divisor.is_zero()).then(|| self / divisor)
    }

    /// `1 / self`. Panics on zero.
    pub fn recip(&self) -> Rational {
        BigRational::from(self).recip().into()
    }

    pub fn abs(&self) -> Rational {
        if self.is_negative() {
            -self
        } else {
            self.clone()
        }
    }

    pub fn floor(&self) -> Rational {
        match self.as_small() {
            Some((n, d)) => n.div_euclid(d).into(),
            None => self.numerator().div_floor(&self.denominator()).into(),
        }
    }

    pub fn ceil(&self) -> Rational {
        -(-self).floor()
    }

    /// Panics on a negative power of zero. The caller bounds the size of the result.
    pub fn pow(&self, exponent: i64) -> Rational {
        let times = exponent.unsigned_abs() as usize;
        let power =
            Rational::from_coprime(self.numerator().pow(times), self.denominator().pow(times));
        if exponent < 0 { power.recip() } else { power }
    }

    /// The real root of that degree, if there is one and it is rational.
    pub fn root(&self, degree: usize) -> Option<Rational> {
        if degree == 0 || (self.is_negative() && degree.is_multiple_of(2)) {
            return None;
        }
        let numerator = integer_root(self.numerator(), degree)?;
        let denominator = integer_root(self.denominator(), degree)?;
        let root = Rational::from_coprime(numerator, denominator);
        Some(if self.is_negative() { -root } else { root })
    }
}

/// The root of the value's size, if that is an integer.
fn integer_root(value: Integer, degree: usize) -> Option<Integer> {
    let size = value.unsigned_abs();
    if size <= 1u8.into() {
        return Some(size.into());
    }

    // Even the power of 2 would be too long.
    if degree > size.bit_len() {
        return None;
    }
    let root = NthRoot::nth_root(&size, degree);
    (root.pow(degree) == size).then(|| root.into())
}
