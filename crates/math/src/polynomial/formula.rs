//! The value of symbolic evaluation: a quotient of polynomials in numbered variables, and in roots, logarithms and
//! exponentials of other formulas.

use std::cmp::Ordering;
use std::ops::{Add, Div, Mul, Neg};
use std::sync::Arc;

use super::{Atom, FIRST_ATOM, Multivariate, Polynomial, Quotient};
use crate::{Error, Rational, Result};

/// The largest [`Formula::size`] that the checked operations accept or give.
pub const MAX_FORMULA_SIZE: usize = 50_000;
/// The highest degree that they accept or give.
pub const MAX_FORMULA_DEGREE: usize = 2_000;
/// The most products of two coefficients that one checked operation may take.
const MAX_WORK: usize = 400_000;

/// In lowest terms, with a monic denominator, so that equal rational functions are equal values: `x/x` is 1.
///
/// The operators do not bound their results, and `/` panics on zero; what users write goes through the `checked_`
/// operations and [`Formula::pow`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Formula {
    pub(super) numerator: Multivariate,
    pub(super) denominator: Multivariate,
    pub(super) atoms: Vec<Arc<Atom>>,
}

fn too_large() -> Error {
    Error::Limit(format!(
        "this formula is too large to work with: the limits are {MAX_FORMULA_SIZE} terms and degree {MAX_FORMULA_DEGREE}"
    ))
}

fn division_by_zero() -> Error {
    Error::Invalid("division by zero".into())
}

/// Both, divided by their greatest common divisor.
fn cancelled(a: &Multivariate, b: &Multivariate) -> (Multivariate, Multivariate) {
    let common = a.gcd(b);
    if common.degree() == 0 {
        return (a.clone(), b.clone());
    }
    let quotients = a.checked_div(&common).zip(b.checked_div(&common));
    quotients.expect("a common divisor divides both")
}

/// By Horner's rule, within the limits on a formula's size.
fn substituted(polynomial: &Multivariate, variable: usize, value: &Formula) -> Result<Formula> {
    let mut coefficients = polynomial.coefficients_in(variable);
    let mut sum = Formula::from(coefficients.pop().unwrap_or_default());
    for coefficient in coefficients.into_iter().rev() {
        sum = sum.checked_mul(value)?.checked_add(&coefficient.into())?;
    }
    Ok(sum)
}

impl Formula {
    /// Panics if the denominator is zero.
    pub fn new(numerator: &Multivariate, denominator: &Multivariate) -> Formula {
        let (numerator, denominator) = cancelled(numerator, denominator);
        Formula::from_coprime(numerator, denominator)
    }

    pub(super) fn from_coprime(
        mut numerator: Multivariate,
        mut denominator: Multivariate,
    ) -> Formula {
        let scale = denominator.leading().recip();
        if !scale.is_one() {
            numerator = numerator.scaled(&scale);
            denominator = denominator.scaled(&scale);
        }
        Formula {
            numerator,
            denominator,
            atoms: Vec::new(),
        }
    }

    pub fn variable(variable: usize) -> Formula {
        Multivariate::variable(variable).into()
    }

    pub fn constant(value: Rational) -> Formula {
        Multivariate::constant(value).into()
    }

    pub fn from_quotient(quotient: &Quotient, variable: usize) -> Formula {
        Formula::from_coprime(
            Multivariate::from_polynomial(quotient.numerator(), variable),
            Multivariate::from_polynomial(quotient.denominator(), variable),
        )
    }

    /// Unless the formula [is rational](Formula::is_rational), this and the denominator have stand-ins for its atoms.
    pub fn numerator(&self) -> &Multivariate {
        &self.numerator
    }

    pub fn denominator(&self) -> &Multivariate {
        &self.denominator
    }

    pub fn is_zero(&self) -> bool {
        self.numerator.is_zero()
    }

    pub fn as_constant(&self) -> Option<Rational> {
        self.as_multivariate()?.as_constant()
    }

    /// Nothing if it divides by a variable, or is not rational.
    pub fn as_multivariate(&self) -> Option<&Multivariate> {
        (self.denominator.degree() == 0 && self.is_rational()).then_some(&self.numerator)
    }

    /// Nothing if it divides by the variable, or another occurs.
    pub fn as_polynomial(&self, variable: usize) -> Option<Polynomial> {
        self.as_multivariate()?.as_polynomial(variable)
    }

    /// Nothing if another variable occurs.
    pub fn as_quotient(&self, variable: usize) -> Option<Quotient> {
        Some(Quotient::from_coprime(
            self.numerator.as_polynomial(variable)?,
            self.denominator.as_polynomial(variable)?,
        ))
    }

    /// Those that occur, in order.
    pub fn variables(&self) -> Vec<usize> {
        let mut variables = [self.numerator.variables(), self.denominator.variables()].concat();
        variables.retain(|&own| own < FIRST_ATOM);
        variables.extend(self.atoms.iter().flat_map(|atom| atom.argument.variables()));
        variables.sort_unstable();
        variables.dedup();
        variables
    }

    pub fn depends_on(&self, variable: usize) -> bool {
        self.numerator.degree_in(variable) > 0
            || self.denominator.degree_in(variable) > 0
            || self
                .atoms
                .iter()
                .any(|atom| atom.argument.depends_on(variable))
    }

    /// About how many machine words its coefficients fill.
    pub fn size(&self) -> usize {
        let inside: usize = self.atoms.iter().map(|atom| atom.argument.size()).sum();
        self.numerator.size() + self.denominator.size() + inside
    }

    /// The greater of the degrees above and below the line. It is past every limit if the formula is not rational.
    pub fn degree(&self) -> usize {
        match self.is_rational() {
            true => self.degree_with_stand_ins(),
            false => MAX_FORMULA_DEGREE + 1,
        }
    }

    fn degree_with_stand_ins(&self) -> usize {
        self.numerator.degree().max(self.denominator.degree())
    }

    fn bounded(self) -> Result<Formula> {
        if self.size() > MAX_FORMULA_SIZE || self.degree_with_stand_ins() > MAX_FORMULA_DEGREE {
            Err(too_large())
        } else {
            Ok(self)
        }
    }

    pub fn checked_add(&self, other: &Formula) -> Result<Formula> {
        let work = self.size() * other.denominator.size() + other.size() * self.denominator.size();
        if work > MAX_WORK {
            Err(too_large())
        } else {
            (self + other).bounded()
        }
    }

    pub fn checked_sub(&self, other: &Formula) -> Result<Formula> {
        self.checked_add(&-other)
    }

    pub fn checked_mul(&self, other: &Formula) -> Result<Formula> {
        if self.size() * other.size() > MAX_WORK {
            Err(too_large())
        } else {
            (self * other).bounded()
        }
    }

    pub fn checked_div(&self, divisor: &Formula) -> Result<Formula> {
        self.checked_mul(&divisor.recip()?)
    }

    fn recip(&self) -> Result<Formula> {
        if self.is_zero() {
            return Err(division_by_zero());
        }
        Ok(self.inverted())
    }

    fn inverted(&self) -> Formula {
        let inverse = Formula::from_coprime(self.denominator.clone(), self.numerator.clone());
        match self.is_rational() {
            true => inverse,
            false => inverse.with_atoms(&self.atoms),
        }
    }

    pub fn pow(&self, exponent: i64) -> Result<Formula> {
        let mut square = if exponent < 0 {
            self.recip()?
        } else {
            self.clone()
        };
        let mut power = Formula::constant(Rational::ONE);
        let mut rest = exponent.unsigned_abs();
        while rest > 0 {
            if rest % 2 == 1 {
                power = power.checked_mul(&square)?;
            }
            rest /= 2;
            if rest > 0 {
                square = square.checked_mul(&square)?;
            }
        }
        Ok(power)
    }

    pub fn derivative(&self, variable: usize) -> Formula {
        if !self.is_rational() {
            return self.derivative_with_atoms(variable);
        }
        if let Some(polynomial) = self.as_multivariate() {
            return polynomial.derivative(variable).into();
        }
        let top = &self.numerator;
        let bottom = &self.denominator;
        Formula::new(
            &(top.derivative(variable) * bottom - top * bottom.derivative(variable)),
            &(bottom * bottom),
        )
    }

    /// With `value` in the place of one variable. It is an error if it becomes undefined.
    pub fn substitute(&self, variable: usize, value: &Formula) -> Result<Formula> {
        if !self.depends_on(variable) {
            return Ok(self.clone());
        }
        if !self.is_rational() {
            return self.composed(&|k| match k == variable {
                true => value.clone(),
                false => Formula::variable(k),
            });
        }
        let top = substituted(&self.numerator, variable, value)?;
        if self.denominator.degree() == 0 {
            return Ok(top);
        }
        let bottom = substituted(&self.denominator, variable, value)?;
        top.checked_div(&bottom)
    }

    /// With formulas in the place of those variables that `value` gives one for, all at once. It is an error if it
    /// becomes undefined.
    pub fn compose(&self, value: &dyn Fn(usize) -> Option<Formula>) -> Result<Formula> {
        let variables = self.variables().into_iter();
        let changes = Vec::from_iter(variables.filter_map(|own| Some((own, value(own)?))));
        match &changes[..] {
            [] => Ok(self.clone()),
            [(variable, only)] => self.substitute(*variable, only),
            _ => self.composed(&|k| match changes.iter().find(|own| own.0 == k) {
                Some((_, image)) => image.clone(),
                None => Formula::variable(k),
            }),
        }
    }

    /// With numbers in the place of those variables that `value` gives one for; nothing where it is undefined.
    pub fn fix(&self, value: &dyn Fn(usize) -> Option<Rational>) -> Option<Formula> {
        if !self.is_rational() {
            let formula = |k| value(k).map_or_else(|| Formula::variable(k), Formula::from);
            return self.composed(&formula).ok();
        }
        if let Some(polynomial) = self.as_multivariate() {
            return Some(polynomial.fix(value).into());
        }
        let denominator = self.denominator.fix(value);
        (!denominator.is_zero()).then(|| Formula::new(&self.numerator.fix(value), &denominator))
    }

    /// With other numbers for its variables, no two of which get the same.
    pub fn renamed(&self, name: &dyn Fn(usize) -> usize) -> Formula {
        if !self.is_rational() {
            return self.renamed_with_atoms(name);
        }
        Formula::from_coprime(self.numerator.renamed(name), self.denominator.renamed(name))
    }

    /// The sign of a rational formula, from a way to find those of polynomials.
    pub fn sign_by<E>(
        &self,
        mut sign: impl FnMut(&Multivariate) -> std::result::Result<Ordering, E>,
    ) -> std::result::Result<Ordering, E> {
        let top = sign(&self.numerator)?;
        if top.is_ne() && self.denominator.degree() > 0 && sign(&self.denominator)?.is_lt() {
            return Ok(top.reverse());
        }
        Ok(top)
    }

    /// Nothing unless the value is evidently rational. `point` has a value for every variable that occurs.
    pub fn at(&self, point: &[Rational]) -> Option<Rational> {
        if !self.is_rational() {
            return self.fix(&|k| Some(point[k].clone()))?.as_constant();
        }
        self.numerator
            .at(point)
            .checked_div(&self.denominator.at(point))
    }

    pub fn at_f64(&self, point: &[f64]) -> f64 {
        self.evaluate(&|k| point[k]).unwrap_or(f64::NAN)
    }
}

impl From<Multivariate> for Formula {
    fn from(numerator: Multivariate) -> Formula {
        Formula {
            numerator,
            denominator: Multivariate::one(),
            atoms: Vec::new(),
        }
    }
}

impl From<Rational> for Formula {
    fn from(value: Rational) -> Formula {
        Formula::constant(value)
    }
}

impl Add for &Formula {
    type Output = Formula;
    fn add(self, other: &Formula) -> Formula {
        if !(self.is_rational() && other.is_rational()) {
            return self.combined(other, |a, b| a + b);
        }
        if let Some((a, b)) = self.as_multivariate().zip(other.as_multivariate()) {
            return (a + b).into();
        }
        if self.denominator == other.denominator {
            return Formula::new(&(&self.numerator + &other.numerator), &self.denominator);
        }
        let (ours, theirs) = cancelled(&self.denominator, &other.denominator);
        Formula::new(
            &(&self.numerator * &theirs + &other.numerator * ours),
            &(&self.denominator * theirs),
        )
    }
}

impl Neg for &Formula {
    type Output = Formula;
    fn neg(self) -> Formula {
        Formula {
            numerator: -&self.numerator,
            atoms: self.atoms.clone(),
            denominator: self.denominator.clone(),
        }
    }
}

impl Mul for &Formula {
    type Output = Formula;
    fn mul(self, other: &Formula) -> Formula {
        if !(self.is_rational() && other.is_rational()) {
            return self.combined(other, |a, b| a * b);
        }

        if let Some((a, b)) = self.as_multivariate().zip(other.as_multivariate()) {
            return (a * b).into();
        }

        // Each is in lowest terms, so only a numerator and the other's denominator can share a factor.
        let (a, d) = cancelled(&self.numerator, &other.denominator);
        let (c, b) = cancelled(&other.numerator, &self.denominator);
        Formula::from_coprime(a * c, b * d)
    }
}

impl Div for &Formula {
    type Output = Formula;
    fn div(self, other: &Formula) -> Formula {
        self.mul(&other.inverted())
    }
}

ring!(Formula);
by_value!(Formula: Div div DivAssign div_assign);
