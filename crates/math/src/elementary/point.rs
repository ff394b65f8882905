//! The value and the sign of a formula at real numbers, of which several may be irrational.
//!
//! An algebraic value is a root of a polynomial that resultants give, and an interval tells which root.

use std::cmp::Ordering;

use super::eliminate::{RESULTANT_LIMITS, VALUE, norm};
use crate::algebraic::{real_roots, roots_between, sign_at, value_at};
use crate::approximate::{Approximate, Operand};
use crate::polynomial::{Formula, Function, Multivariate, Polynomial};
use crate::systems::Interval;
use crate::{Control, Rational, Real, Result};

/// The highest product of the degrees of the irrational numbers and roots that are eliminated together.
const MAX_DEGREE: usize = 40;

/// A value for each variable.
#[derive(Clone, Copy)]
pub struct Point<'a> {
    pub values: &'a dyn Fn(usize) -> Real,
    pub control: &'a Control,
}

impl Point<'_> {
    /// Exact if it is algebraic and of modest degree. Nothing where the formula is seen to be undefined.
    pub fn value(&self, formula: &Formula) -> Result<Option<Real>> {
        let Some(rest) = self.with_rationals(formula) else {
            return Ok(None);
        };
        if let Some(number) = rest.as_constant() {
            return Ok(Some(number.into()));
        }
        if let [only] = rest.variables()[..]
            && let Some(function) = rest.as_quotient(only)
        {
            return value_at(&function, &(self.values)(only), self.control);
        }

        let [_, bottom] = rest.parts();
        if self.sign(&bottom)? == Some(Ordering::Equal) {
            return Ok(None);
        }
        if let Some([only]) = self.candidates(&rest)?.as_deref() {
            return Ok(Some(only.clone()));
        }
        let float: f64 = rest.evaluate(&|k| (self.values)(k).to_f64())?;
        Ok(float.is_finite().then_some(float.into()))
    }

    /// Where the formula is defined. Nothing if only rounding could decide it; a float is taken for the number that it is.
    pub fn sign(&self, formula: &Formula) -> Result<Option<Ordering>> {
        let Some(rest) = self.with_rationals(formula) else {
            return Ok(None);
        };
        if let Some(number) = rest.as_constant() {
            return Ok(Some(number.sign()));
        }
        if let Some(sign) = self.enclosure(&rest).sign() {
            return Ok(Some(sign));
        }

        // It is zero, or very near to that. The simplest proofs are tried first.
        if let [only] = rest.variables()[..]
            && let Some(polynomial) = rest.as_polynomial(only)
        {
            return Ok(Some(sign_at(&polynomial, &(self.values)(only))));
        }
        if rest.as_multivariate().is_none() {
            let by_cases = rest.sign_by_cases(&mut |own| {
                let sign = self.sign(&own.clone().into()).map_err(Some)?;
                sign.ok_or(None)
            });
            match by_cases {
                Ok(Some(sign)) => return Ok(Some(sign)),
                Err(Some(error)) => return Err(error),
                Ok(None) | Err(None) => {}
            }
        }
        if let Some([only]) = self.candidates(&rest)?.as_deref() {
            return Ok(Some(only.compare(&Rational::ZERO.into())));
        }
        let operand = rest.evaluate(&|k| match (self.values)(k) {
            Real::Rational(number) => Operand::Rational(number),
            Real::Algebraic(number) => Operand::Algebraic(number),
            Real::Approximate(float) => Operand::Approximate(Approximate::Estimate(float)),
        })?;
        Ok(operand.compare(&Operand::Rational(Rational::ZERO)))
    }

    /// In order, the real roots in one variable, and those of the conjugates. Nothing unless algebra finds them.
    pub fn roots(&self, polynomial: &Multivariate, variable: usize) -> Result<Option<Vec<Real>>> {
        let product = self.without_numbers(polynomial, variable)?;
        product
            .map(|own| real_roots(&own, self.control))
            .transpose()
    }

    pub fn enclosure(&self, formula: &Formula) -> Interval {
        formula.enclosure(&|k| enclosing(&(self.values)(k)))
    }

    fn with_rationals(&self, formula: &Formula) -> Option<Formula> {
        formula.fix(&|k| (self.values)(k).as_rational().cloned())
    }

    /// Some algebraic numbers, among which is the value.
    fn candidates(&self, formula: &Formula) -> Result<Option<Vec<Real>>> {
        let Interval { low, high } = self.enclosure(formula);
        let (Some(low), Some(high)) = (Rational::from_f64(low), Rational::from_f64(high)) else {
            return Ok(None);
        };
        let degree = self.degree(formula.variables());
        if !formula.is_algebraic() || degree.saturating_mul(degree_of_roots(formula)) > MAX_DEGREE {
            return Ok(None);
        }
        let Some(equation) = norm(&(formula - Formula::variable(VALUE)), self.control)? else {
            return Ok(None);
        };
        let equation = self.without_numbers(&equation, VALUE)?;
        equation
            .map(|own| roots_between(&own, &low, &high, self.control))
            .transpose()
    }

    /// The product of the degrees of these variables' values.
    fn degree(&self, variables: Vec<usize>) -> usize {
        let degrees = variables.into_iter().map(|k| match (self.values)(k) {
            Real::Rational(_) => 1,
            Real::Algebraic(number) => number.polynomial().len() - 1,
            Real::Approximate(_) => usize::MAX,
        });
        degrees.fold(1, usize::saturating_mul)
    }

    /// The product over all the conjugates of the other variables' values, unless that is zero or too large.
    fn without_numbers(
        &self,
        polynomial: &Multivariate,
        kept: usize,
    ) -> Result<Option<Polynomial>> {
        let mut others = polynomial.variables();
        others.retain(|&own| own != kept);
        if self.degree(others.clone()) > MAX_DEGREE {
            return Ok(None);
        }
        let rational = |k: usize| {
            (k != kept)
                .then(|| (self.values)(k))?
                .as_rational()
                .cloned()
        };
        let mut product = polynomial.fix(&rational);
        for variable in others {
            let Real::Algebraic(number) = (self.values)(variable) else {
                continue;
            };
            let defining = Polynomial::from_integers(number.polynomial());
            let defining = Multivariate::from_polynomial(&defining, variable);
            product = product.pseudo_remainder(&defining, variable);
            if product.degree_in(variable) > 0 {
                match product.resultant(&defining, variable, RESULTANT_LIMITS, self.control)? {
                    Some(resultant) => product = resultant,
                    None => return Ok(None),
                }
            }
        }
        Ok(product.as_polynomial(kept).filter(|own| !own.is_zero()))
    }
}

/// The product of the degrees of its roots.
fn degree_of_roots(formula: &Formula) -> usize {
    let degrees = formula.atoms().iter().map(|atom| match atom.function {
        Function::Root(degree) => degree.saturating_mul(degree_of_roots(&atom.argument)),
        _ => 1,
    });
    degrees.fold(1, usize::saturating_mul)
}

/// An interval that holds the number.
pub(super) fn enclosing(number: &Real) -> Interval {
    match number {
        Real::Rational(number) => Interval::enclosing(number),
        _ => Interval::point(number.to_f64()).image(|float| float),
    }
}
