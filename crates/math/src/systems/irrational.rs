//! A point whose coordinates are rational functions of one algebraic number, t.
//!
//! The value of a polynomial there is a root of its characteristic polynomial, and ever closer bounds tell which.

use std::cmp::Ordering;
use std::sync::Arc;

use super::case::primitive;
use super::characteristic::Representation;
use crate::algebraic::{Algebraic, roots_between, value_at};
use crate::linear::Scaled;
use crate::polynomial::{Multivariate, Polynomial, Quotient, integer};
use crate::{Control, Error, Integer, Rational, Real, Result};

const FIRST_BITS: usize = 80;
/// At a point of higher degree, quotients are approximate.
const MAX_QUOTIENT_DEGREE: usize = 10;

#[derive(Debug)]
pub(super) struct Irrational {
    representation: Representation,
    root: Arc<Algebraic>,
    /// The coordinates, within [`Irrational::ERROR`].
    pub near: Vec<Rational>,
}

impl Irrational {
    pub const ERROR: f64 = 1.0 / (1u128 << FIRST_BITS) as f64;

    pub fn new(representation: Representation, root: Arc<Algebraic>) -> Irrational {
        let mut point = Irrational {
            representation,
            root,
            near: Vec::new(),
        };
        point.near = point.within(FIRST_BITS);
        point
    }

    /// Where each variable is a polynomial in `root`.
    pub fn at_root(root: &Arc<Algebraic>, variables: &[Polynomial]) -> Irrational {
        let modulus = Polynomial::from_integers(root.polynomial());
        let reduced: Vec<Polynomial> = variables
            .iter()
            .map(|own| own.div_rem(&modulus).1)
            .collect();

        // All the coefficients go over one denominator.
        let scaled = Scaled::new(reduced.iter().flat_map(Polynomial::coefficients));
        let mut all = scaled.numerators.into_iter();
        let mut numerators = Vec::new();
        for own in &reduced {
            numerators.push(all.by_ref().take(own.coefficients().len()).collect());
        }
        let representation = Representation {
            modulus: root.polynomial().to_vec(),
            numerators,
            denominator: vec![scaled.denominator],
        };
        Irrational::new(representation, root.clone())
    }

    /// The coordinates, each within 2^-bits.
    fn within(&self, bits: usize) -> Vec<Rational> {
        let Representation {
            numerators,
            denominator,
            ..
        } = &self.representation;
        let length = numerators
            .iter()
            .map(Vec::len)
            .fold(denominator.len(), usize::max);
        let mut precision = bits + 48;
        loop {
            let t = FixedPoint::near(&self.root, precision);
            let bottom = t.evaluate(denominator, length);
            let coordinates = numerators
                .iter()
                .map(|own| t.evaluate(own, length).over(&bottom, bits));
            match coordinates.collect() {
                Some(coordinates) => return coordinates,
                None => precision *= 2,
            }
        }
    }

    /// Nothing if it is too close to zero for bounds, and the exact value is too hard to find.
    pub fn sign(&self, polynomial: &Multivariate, control: &Control) -> Result<Option<Ordering>> {
        let (low, high) = bounds(polynomial, &self.near, FIRST_BITS);
        if low.sign() == high.sign() {
            return Ok(Some(low.sign()));
        }
        let value = self
            .values(std::slice::from_ref(polynomial), control)?
            .pop();
        let exact = value.filter(Real::is_exact);
        Ok(exact.map(|value| value.compare(&Rational::ZERO.into())))
    }

    pub fn has_exact_quotients(&self) -> bool {
        self.representation.modulus.len() <= MAX_QUOTIENT_DEGREE + 1
    }

    pub fn quotient(
        &self,
        top: &Multivariate,
        bottom: &Multivariate,
        control: &Control,
    ) -> Result<Option<Real>> {
        let degree = top.degree().max(bottom.degree());
        let [top, bottom] = [top, bottom].map(|own| self.representation.cleared(own, degree));
        let t = Real::Algebraic(self.root.clone());
        value_at(&Quotient::new(top, bottom), &t, control)
    }

    /// Each is exact unless its characteristic polynomial is too hard to find.
    pub fn values(&self, polynomials: &[Multivariate], control: &Control) -> Result<Vec<Real>> {
        // Constants need no work, and equal polynomials need it once.
        let simpler: Vec<Multivariate> =
            polynomials.iter().map(|own| self.simplified(own)).collect();
        let mut distinct: Vec<&Multivariate> = Vec::new();
        for own in &simpler {
            if own.degree() > 0 && !distinct.contains(&own) {
                distinct.push(own);
            }
        }

        // Characteristic polynomials are found for multiples with whole coefficients, and stretched back.
        let whole: Vec<Multivariate> = distinct.iter().map(|own| primitive(own)).collect();
        let vanishing = self.representation.polynomials(&whole, control)?;
        let mut values = Vec::new();
        for ((own, whole), vanishing) in distinct.iter().zip(&whole).zip(vanishing) {
            let Some(vanishing) = vanishing else {
                let height = whole.terms().iter().map(|term| term.1.bits()).max();
                let near = self.within(FIRST_BITS + height.unwrap_or(0));
                values.push(own.at(&near).to_f64().into());
                continue;
            };
            let stretch = Polynomial::variable().scaled(&(whole.leading() / own.leading()));
            let vanishing = Polynomial::from_integers(&vanishing).compose(&stretch);
            values.push(self.select(own, &vanishing, control)?);
        }

        let mut all = Vec::with_capacity(simpler.len());
        for own in &simpler {
            all.push(match distinct.iter().position(|other| *other == own) {
                Some(place) => values[place].clone(),
                None => own.leading().into(),
            });
        }
        Ok(all)
    }

    /// If t is the only variable, the remainder by its polynomial has the same value.
    fn simplified(&self, polynomial: &Multivariate) -> Multivariate {
        let Representation {
            modulus,
            numerators,
            denominator,
        } = &self.representation;
        let is_t = numerators[..] == [vec![Integer::ZERO, Integer::ONE]]
            && denominator[..] == [Integer::ONE];
        if is_t && let Some(own) = polynomial.as_polynomial(0) {
            let (_, remainder) = own.div_rem(&Polynomial::from_integers(modulus));
            return Multivariate::from_polynomial(&remainder, 0);
        }
        polynomial.clone()
    }

    /// That root of `vanishing` which is the polynomial's value.
    fn select(
        &self,
        polynomial: &Multivariate,
        vanishing: &Polynomial,
        control: &Control,
    ) -> Result<Real> {
        let mut near = self.near.clone();
        let mut bits = FIRST_BITS;
        loop {
            let (low, high) = bounds(polynomial, &near, bits);
            let mut roots = roots_between(vanishing, &low, &high, control)?;
            if roots.len() <= 1 {
                let failure = "an algebraic number did not pass its check";
                return roots.pop().ok_or_else(|| Error::Failed(failure.into()));
            }
            bits *= 2;
            near = self.within(bits);
        }
    }
}

/// A number that is within 2^(1 − precision) of `digits` / 2^precision.
struct FixedPoint {
    digits: Integer,
    precision: usize,
    /// A bound on its size.
    reach: Integer,
}

/// A whole number that is at most `error` from the truth.
struct Bounded {
    value: Integer,
    error: Integer,
}

impl FixedPoint {
    fn near(root: &Algebraic, precision: usize) -> FixedPoint {
        let scale = power_of_two(precision);
        let (low, _) = root.interval(precision as isize);
        let digits = (low * &scale).floor();
        let reach = (&digits / scale).abs().ceil().numerator() + Integer::ONE;
        FixedPoint {
            digits: digits.numerator(),
            precision,
            reach,
        }
    }

    /// The value of a polynomial of at most `length` coefficients, times 2^(precision · length).
    fn evaluate(&self, polynomial: &[Integer], length: usize) -> Bounded {
        let scale = Integer::ONE << self.precision;
        let value = integer::scaled_value(polynomial, &self.digits, &scale);

        // The error is at most that of the argument times the steepest slope within reach.
        let terms = polynomial.iter().enumerate();
        let slopes: Vec<Integer> = terms.map(|(power, own)| size(own) * power).collect();
        let slope = integer::scaled_value(&slopes, &self.reach, &Integer::ONE);
        Bounded {
            value: value << (self.precision * (length + 1 - polynomial.len())),
            error: slope << (self.precision * (length - 1) + 1),
        }
    }
}

impl Bounded {
    /// The quotient within 2^-bits, unless the errors are too large for that.
    fn over(self, bottom: &Bounded, bits: usize) -> Option<Rational> {
        let least_bottom = size(&bottom.value) - &bottom.error;
        let error = self.error * size(&bottom.value) + size(&self.value) * &bottom.error;
        if least_bottom <= Integer::ZERO || error << (bits + 1) > least_bottom * size(&bottom.value)
        {
            return None;
        }
        let digits = (self.value << (bits + 1)) / &bottom.value;
        Some(Rational::new(digits, Integer::ONE << (bits + 1)))
    }
}

fn size(value: &Integer) -> Integer {
    value * value.signum()
}

fn power_of_two(exponent: usize) -> Rational {
    (Integer::ONE << exponent).into()
}

/// Bounds on a polynomial throughout the points within 2^-bits of this one.
fn bounds(polynomial: &Multivariate, near: &[Rational], bits: usize) -> (Rational, Rational) {
    // No slope is steeper than this, however the coordinates move together.
    let scale = power_of_two(bits);
    let degree = polynomial.degree();
    let reaches = near.iter().map(|own| (own.abs() + scale.recip()).ceil());
    let reach = reaches.max().unwrap_or(Rational::ONE);
    let weight: Rational = polynomial.terms().iter().map(|term| term.1.abs()).sum();
    let slope = (weight * Rational::from(degree) * reach.pow(degree as i64)).ceil();

    // Rounding outwards keeps the numbers short.
    let steps = (polynomial.at(near) * &scale).floor();
    (
        (&steps - &slope) / &scale,
        (steps + slope + Rational::ONE) / scale,
    )
}
