//! Rational functions of one variable.

use std::ops::{Add, Div, Mul, Neg};

use super::Polynomial;
use crate::Rational;

/// In lowest terms, with a monic denominator, so that equal functions are equal values.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Quotient {
    numerator: Polynomial,
    denominator: Polynomial,
}

impl Quotient {
    /// Panics if the denominator is zero.
    pub fn new(numerator: Polynomial, denominator: Polynomial) -> Quotient {
        let common = numerator.gcd(&denominator);
        if common.degree() == 0 {
            return Quotient::from_coprime(numerator, denominator);
        }
        Quotient::from_coprime(numerator.div_rem(&common).0, denominator.div_rem(&common).0)
    }

    /// From parts that are known to share no factor.
    pub fn from_coprime(numerator: Polynomial, denominator: Polynomial) -> Quotient {
        let scale = denominator.leading().recip();
        Quotient {
            numerator: numerator.scaled(&scale),
            denominator: denominator.scaled(&scale),
        }
    }

    pub fn numerator(&self) -> &Polynomial {
        &self.numerator
    }

    pub fn denominator(&self) -> &Polynomial {
        &self.denominator
    }

    pub fn is_zero(&self) -> bool {
        self.numerator.is_zero()
    }

    pub fn is_one(&self) -> bool {
        self.numerator == self.denominator
    }

    pub fn as_polynomial(&self) -> Option<&Polynomial> {
        (self.denominator.degree() == 0).then_some(&self.numerator)
    }

    pub fn as_constant(&self) -> Option<Rational> {
        self.as_polynomial()?.as_constant()
    }

    /// Nothing at a pole.
    pub fn at(&self, x: &Rational) -> Option<Rational> {
        self.numerator.at(x).checked_div(&self.denominator.at(x))
    }

    pub fn derivative(&self) -> Quotient {
        let top = &self.numerator;
        let bottom = &self.denominator;
        Quotient::new(
            top.derivative() * bottom - top * bottom.derivative(),
            bottom * bottom,
        )
    }

    pub fn checked_div(&self, divisor: &Quotient) -> Option<Quotient> {
        (!divisor.is_zero()).then(|| self / divisor)
    }
}

impl Default for Quotient {
    fn default() -> Quotient {
        Rational::ZERO.into()
    }
}

impl From<Polynomial> for Quotient {
    fn from(numerator: Polynomial) -> Quotient {
        Quotient {
            numerator,
            denominator: Polynomial::one(),
        }
    }
}

impl From<Rational> for Quotient {
    fn from(value: Rational) -> Quotient {
        Polynomial::constant(value).into()
    }
}

impl Add for &Quotient {
    type Output = Quotient;
    fn add(self, other: &Quotient) -> Quotient {
        if self.denominator == other.denominator {
            return Quotient::new(&self.numerator + &other.numerator, self.denominator.clone());
        }
        let numerator = &self.numerator * &other.denominator + &other.numerator * &self.denominator;
        Quotient::new(numerator, &self.denominator * &other.denominator)
    }
}

impl Neg for &Quotient {
    type Output = Quotient;
    fn neg(self) -> Quotient {
        Quotient {
            numerator: -&self.numerator,
            denominator: self.denominator.clone(),
        }
    }
}

impl Mul for &Quotient {
    type Output = Quotient;
    fn mul(self, other: &Quotient) -> Quotient {
        Quotient::new(
            &self.numerator * &other.numerator,
            &self.denominator * &other.denominator,
        )
    }
}

/// Panics if the divisor is zero.
impl Div for &Quotient {
    type Output = Quotient;
    fn div(self, other: &Quotient) -> Quotient {
        Quotient::new(
            &self.numerator * &other.denominator,
            &self.denominator * &other.numerator,
        )
    }
}

ring!(Quotient);
by_value!(Quotient: Div div DivAssign div_assign);
