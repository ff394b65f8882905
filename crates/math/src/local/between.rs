//! Conditions under which a formula keeps its sign on an interval whose ends are formulas too.
//!
//! A polynomial has the sign of its coefficients in Bernstein's basis, if they share one. For a linear factor that is
//! necessary as well.

use std::cmp::Ordering;

use super::{Conditions, Relation};
use crate::polynomial::{Formula, Multivariate};
use crate::{Control, Rational, Result};

/// How often an interval may be halved.
const MAX_HALVINGS: usize = 6;

/// The values of a variable strictly between two ends. There may be no top.
#[derive(Clone, Debug)]
pub struct Stretch {
    pub variable: usize,
    pub low: Formula,
    pub high: Option<Formula>,
}

impl Stretch {
    /// A value inside. Without a top, it lies this far above the lower end.
    pub fn inside(&self, distance: usize) -> Formula {
        match &self.high {
            Some(high) => (&self.low + high) * Formula::from(Rational::new(1, 2)),
            None => &self.low + Formula::from(Rational::from(distance)),
        }
    }

    /// The part below a value, and the part above it.
    pub fn cut_at(&self, value: &Formula) -> [Stretch; 2] {
        let mut parts = [self.clone(), self.clone()];
        parts[0].high = Some(value.clone());
        parts[1].low = value.clone();
        parts
    }

    /// The polynomial is a sum of these times functions that are positive on the stretch.
    fn coefficients(&self, polynomial: &Multivariate) -> Result<Vec<Formula>> {
        let degree = polynomial.degree_in(self.variable);
        let mut taylor = Vec::new();
        let mut derivative = polynomial.clone();
        for order in 1..=degree + 1 {
            taylor.push(Formula::from(derivative.clone()).substitute(self.variable, &self.low)?);
            let share = Rational::new(1, order);
            derivative = derivative.derivative(self.variable).scaled(&share);
        }
        let Some(high) = &self.high else {
            return Ok(taylor);
        };

        // The j-th of Bernstein's is the sum over k of C(j, k)/C(degree, k) times Taylor's k-th, on the unit interval.
        let width = high - &self.low;
        let mut bernstein = Vec::new();
        for j in 0..=degree {
            let mut sum = taylor[0].clone();
            let mut weight = Formula::from(Rational::ONE);
            for (k, own) in taylor.iter().enumerate().take(j + 1).skip(1) {
                let ratio = Formula::from(Rational::new(j + 1 - k, degree + 1 - k));
                weight = weight.checked_mul(&(&width * ratio))?;
                sum = sum.checked_add(&weight.checked_mul(own)?)?;
            }
            bernstein.push(sum);
        }
        Ok(bernstein)
    }
}

impl Conditions {
    /// The roots of the factors that are linear in the variable, if they lie inside the stretch at the point. They are in
    /// order there, and distinct.
    pub fn linear_roots<'a>(
        &self,
        polynomials: impl IntoIterator<Item = &'a Multivariate>,
        stretch: &Stretch,
    ) -> Vec<Formula> {
        let low = self.value(&stretch.low);
        let high = stretch.high.as_ref().map(|high| self.value(high));
        let mut roots = Vec::new();
        for polynomial in polynomials {
            for (factor, _) in polynomial.factorization().powers {
                let [constant, slope] = &factor.coefficients_in(stretch.variable)[..] else {
                    continue;
                };
                let root = -Formula::new(constant, slope);
                let value = self.value(&root);
                if value > low && high.as_ref().is_none_or(|high| value < *high) {
                    roots.push((value, root));
                }
            }
        }
        roots.sort_by(|a, b| a.0.cmp(&b.0));
        roots.dedup_by(|a, b| a.0 == b.0);
        roots.into_iter().map(|(_, root)| root).collect()
    }

    /// Requires that a formula is `Positive`, or `Nonnegative`, all along a stretch whose ends are in order. Nothing is
    /// added unless that is proved at the point.
    pub fn require_along(
        &mut self,
        formula: &Formula,
        relation: Relation,
        stretch: &Stretch,
        control: &Control,
    ) -> Result<bool> {
        // The factors without the variable are gathered into one.
        let top = formula.numerator().factorization();
        let bottom = formula.denominator().factorization();
        let mut rest = Formula::from(&top.scale / &bottom.scale);
        let mut varying = Vec::new();
        for (powers, side) in [(top.powers, 1), (bottom.powers, -1)] {
            let is_strict = side < 0 || relation == Relation::Positive;
            for (factor, exponent) in powers {
                if factor.degree_in(stretch.variable) == 0 {
                    rest = rest.checked_mul(&Formula::from(factor).pow(side * exponent as i64)?)?;
                } else if is_strict || exponent % 2 == 1 {
                    varying.push((factor, exponent, is_strict));
                }
            }
        }

        let proved = self.attempt(|own| {
            let mut signed = rest.clone();
            for (factor, exponent, is_strict) in &varying {
                match own.sign_along(factor, *is_strict, stretch, 0, control)? {
                    None => return Ok(None),
                    Some(Ordering::Less) if exponent % 2 == 1 => signed = -signed,
                    Some(_) => {}
                }
            }
            Ok(own.require(&signed, relation).then_some(()))
        })?;

        // A polynomial that changes its sign will still do where it is multiplied by 0.
        let may_vanish = relation == Relation::Nonnegative && varying.iter().all(|own| !own.2);
        Ok(proved.is_some() || (may_vanish && self.require(&rest, Relation::Zero)))
    }

    /// Unless it `is_strict`, the polynomial may also be 0.
    fn sign_along(
        &mut self,
        polynomial: &Multivariate,
        is_strict: bool,
        stretch: &Stretch,
        halvings: usize,
        control: &Control,
    ) -> Result<Option<Ordering>> {
        control.check()?;
        let coefficients = stretch.coefficients(polynomial)?;
        let values = coefficients.iter().map(|own| self.value(own));
        let Some(values) = values.collect::<Option<Vec<_>>>() else {
            return Ok(None);
        };
        let is_negative = values.iter().any(Rational::is_negative);
        if !is_negative || !values.iter().any(Rational::is_positive) {
            let mut sum = Formula::from(Rational::ZERO);
            for coefficient in coefficients {
                let size = if is_negative {
                    -coefficient
                } else {
                    coefficient
                };
                self.require(&size, Relation::Nonnegative);
                sum += &size;
            }
            let sign = if is_negative {
                Ordering::Less
            } else {
                Ordering::Greater
            };
            return Ok((!is_strict || self.require(&sum, Relation::Positive)).then_some(sign));
        }

        // A quadratic may have no root at all.
        if let [c, b, a] = &polynomial.coefficients_in(stretch.variable)[..] {
            let discriminant = b * b - (a * c).scaled(&Rational::from(4));
            if self.require_sign(&discriminant.into(), Ordering::Less) {
                return Ok(self.keep_sign(&a.clone().into()));
            }
        }

        // A change of sign between the ends cannot be halved away.
        let has_root = (&values[0] * &values[values.len() - 1]).is_negative();
        if has_root || halvings == MAX_HALVINGS {
            return Ok(None);
        }
        let middle = stretch.inside(1 << (2 * halvings));
        let at_middle = Formula::from(polynomial.clone()).substitute(stretch.variable, &middle)?;
        let sign = self.keep_sign(&at_middle);
        for half in stretch.cut_at(&middle) {
            if self.sign_along(polynomial, is_strict, &half, halvings + 1, control)? != sign {
                return Ok(None);
            }
        }
        Ok(sign)
    }
}
