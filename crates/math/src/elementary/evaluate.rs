//! A formula in any arithmetic: of floats, of floats with their slopes, of intervals, or of other formulas.

use std::f64::consts::FRAC_1_SQRT_2;

use crate::approximate::Operand;
use crate::numeric::{normal_cdf, normal_density};
use crate::polynomial::{FIRST_ATOM, Formula, Function, Multivariate};
use crate::systems::Interval;
use crate::{Rational, Result};

pub(crate) trait Arithmetic: Clone {
    fn constant(value: &Rational) -> Self;
    fn plus(&self, other: &Self) -> Result<Self>;
    fn times(&self, other: &Self) -> Result<Self>;
    fn over(&self, divisor: &Self) -> Result<Self>;
    fn under(&self, function: Function) -> Result<Self>;
}

impl Formula {
    /// `value` gives each variable's.
    pub(crate) fn evaluate<T: Arithmetic>(&self, value: &dyn Fn(usize) -> T) -> Result<T> {
        let mut atoms = Vec::new();
        for atom in self.atoms() {
            atoms.push(atom.argument.evaluate(value)?.under(atom.function)?);
        }
        let value = |k: usize| match k.checked_sub(FIRST_ATOM) {
            Some(place) => atoms[place].clone(),
            None => value(k),
        };
        let top = sum_of_terms(self.numerator(), &value)?;
        match self.denominator().degree() {
            0 => Ok(top),
            _ => top.over(&sum_of_terms(self.denominator(), &value)?),
        }
    }

    /// Its derivative in one variable at a point.
    pub fn slope_at(&self, point: &[f64], variable: usize) -> f64 {
        let dual = self.evaluate(&|k| Dual(point[k], f64::from(k == variable)));
        dual.map_or(f64::NAN, |dual| dual.1)
    }

    /// Its value, if it has no variable.
    pub fn as_operand(&self) -> Option<Operand> {
        let is_constant = self.variables().is_empty();
        is_constant.then(|| self.evaluate(&|_| Operand::constant(&Rational::ZERO)).ok())?
    }

    /// Bounds on its values in a box, as far as it is defined there.
    pub fn enclosure(&self, region: &dyn Fn(usize) -> Interval) -> Interval {
        self.evaluate(region).unwrap_or(Interval::WHOLE)
    }
}

fn sum_of_terms<T: Arithmetic>(polynomial: &Multivariate, value: &dyn Fn(usize) -> T) -> Result<T> {
    let mut sum = None;
    for (monomial, coefficient) in polynomial.terms() {
        let mut term = T::constant(coefficient);
        for (variable, exponent) in monomial.powers() {
            let factor = value(variable);
            for _ in 0..exponent {
                term = term.times(&factor)?;
            }
        }
        sum = Some(match sum {
            Some(sum) => term.plus(&sum)?,
            None => term,
        });
    }
    Ok(sum.unwrap_or_else(|| T::constant(&Rational::ZERO)))
}

impl Arithmetic for f64 {
    fn constant(value: &Rational) -> f64 {
        value.to_f64()
    }

    fn plus(&self, other: &f64) -> Result<f64> {
        Ok(self + other)
    }

    fn times(&self, other: &f64) -> Result<f64> {
        Ok(self * other)
    }

    fn over(&self, divisor: &f64) -> Result<f64> {
        Ok(self / divisor)
    }

    /// A radicand that is negative by rounding counts as 0.
    fn under(&self, function: Function) -> Result<f64> {
        Ok(match function {
            Function::Root(degree) => self.max(0.0).powf(1.0 / degree as f64),
            Function::Ln => self.ln(),
            Function::Exp => self.exp(),
            Function::NormalCdf => normal_cdf(*self),
            Function::NormalDensity => normal_density(*self),
        })
    }
}

/// A value and its slope.
#[derive(Clone, Copy)]
struct Dual(f64, f64);

/// The slope of a root at 0 is taken here, so that it is steep but finite.
const NEAR_ZERO: f64 = 1e-30;

impl Arithmetic for Dual {
    fn constant(value: &Rational) -> Dual {
        Dual(value.to_f64(), 0.0)
    }

    fn plus(&self, other: &Dual) -> Result<Dual> {
        Ok(Dual(self.0 + other.0, self.1 + other.1))
    }

    fn times(&self, other: &Dual) -> Result<Dual> {
        Ok(Dual(self.0 * other.0, self.0 * other.1 + self.1 * other.0))
    }

    fn over(&self, divisor: &Dual) -> Result<Dual> {
        let quotient = self.0 / divisor.0;
        Ok(Dual(quotient, (self.1 - quotient * divisor.1) / divisor.0))
    }

    fn under(&self, function: Function) -> Result<Dual> {
        let value = self.0.under(function)?;
        let outer = match function {
            Function::Root(degree) => {
                let radicand = self.0.max(NEAR_ZERO);
                radicand.under(function)? / (degree as f64 * radicand)
            }
            Function::Ln => self.0.recip(),
            Function::Exp => value,
            Function::NormalCdf => normal_density(self.0),
            Function::NormalDensity => -self.0 * value,
        };
        Ok(Dual(value, outer * self.1))
    }
}

impl Arithmetic for Interval {
    fn constant(value: &Rational) -> Interval {
        Interval::enclosing(value)
    }

    fn plus(&self, other: &Interval) -> Result<Interval> {
        Ok(*self + *other)
    }

    fn times(&self, other: &Interval) -> Result<Interval> {
        Ok(*self * *other)
    }

    fn over(&self, divisor: &Interval) -> Result<Interval> {
        Ok(self.divided(*divisor).unwrap_or(Interval::WHOLE))
    }

    fn under(&self, function: Function) -> Result<Interval> {
        let logarithm = || self.image(|x| x.max(0.0).ln());
        let mut image = match function {
            Function::Ln => return Ok(logarithm()),
            Function::Exp => self.image(f64::exp),
            Function::NormalCdf => {
                let scaled = *self * Interval::around(FRAC_1_SQRT_2);
                scaled.image(|x| libm::erfc(-x) / 2.0).image(|x| x)
            }
            Function::NormalDensity => {
                let exponent = self.squared() * Interval::point(-0.5);
                exponent.image(f64::exp) * Interval::around(normal_density(0.0))
            }
            Function::Root(2) => self.image(|x| x.max(0.0).sqrt()),
            Function::Root(degree) => logarithm().image(|x| x / degree as f64).image(f64::exp),
        };
        image.low = image.low.max(0.0);
        Ok(image)
    }
}

impl Arithmetic for Operand {
    fn constant(value: &Rational) -> Operand {
        Operand::Rational(value.clone())
    }

    fn plus(&self, other: &Operand) -> Result<Operand> {
        Ok(Operand::Approximate(self.clone().plus(other.clone())))
    }

    fn times(&self, other: &Operand) -> Result<Operand> {
        Ok(Operand::Approximate(self.clone().times(other.clone())))
    }

    fn over(&self, divisor: &Operand) -> Result<Operand> {
        Ok(Operand::Approximate(self.clone().over(divisor.clone())))
    }

    fn under(&self, function: Function) -> Result<Operand> {
        let argument = self.clone();
        Ok(Operand::Approximate(match function {
            Function::Root(degree) => argument.power(Operand::Rational(Rational::new(1, degree))),
            Function::Ln => argument.ln(),
            Function::Exp => argument.exp(),
            Function::NormalCdf => argument.under_contraction("Φ", normal_cdf),
            Function::NormalDensity => argument.under_contraction("φ", normal_density),
        }))
    }
}

impl Arithmetic for Formula {
    fn constant(value: &Rational) -> Formula {
        value.clone().into()
    }

    fn plus(&self, other: &Formula) -> Result<Formula> {
        self.checked_add(other)
    }

    fn times(&self, other: &Formula) -> Result<Formula> {
        self.checked_mul(other)
    }

    fn over(&self, divisor: &Formula) -> Result<Formula> {
        self.checked_div(divisor)
    }

    fn under(&self, function: Function) -> Result<Formula> {
        self.apply(function)
    }
}
