//! Conditions under which a formula keeps its sign on an interval whose ends are formulas too.
//!
//! A polynomial has the sign of its coefficients in Bernstein's basis, if they share one. For a linear factor that is
//! necessary as well.

use std::cmp::Ordering;

use super::{Conditions, Relation, value_at};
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
    fn coefficients(&self, polynomial: &Formula) -> Result<Vec<Formula>> {
        let degree = polynomial.numerator().degree_in(self.variable);
        let mut taylor = Vec::new();
        let mut derivative = polynomial.clone();
        for order in 1..=degree + 1 {
            taylor.push(derivative.substitute(self.variable, &self.low)?);
            let share = Formula::from(Rational::new(1, order));
            derivative = derivative.derivative(self.variable) * share;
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
    /// Whether a value lies inside the stretch at the point.
    pub fn is_inside(&self, value: &Formula, stretch: &Stretch) -> bool {
        let rooms = stretch.high.iter().map(|high| high - value);
        let mut rooms = rooms.chain([value - &stretch.low]);
        rooms.all(|room| self.sign(&room) == Some(Ordering::Greater))
    }

    /// The roots of the factors that are linear in the variable, and `more` values, as far as they lie inside the stretch at
    /// the point. They are in order there, and distinct.
    pub fn cuts<'a>(
        &self,
        formulas: impl IntoIterator<Item = &'a Formula>,
        more: Option<&Formula>,
        stretch: &Stretch,
    ) -> Vec<Formula> {
        let mut cuts = Vec::from_iter(more.cloned());
        for formula in formulas {
            for (factor, _) in formula.numerator().factorization().powers {
                if let [constant, slope] = &factor.coefficients_in(stretch.variable)[..] {
                    let [constant, slope] =
                        [constant, slope].map(|own| formula.of_polynomial(own.clone()));
                    cuts.extend((-constant).checked_div(&slope).ok());
                }
            }
        }
        let inside = cuts.into_iter().filter(|own| self.is_inside(own, stretch));
        let valued = inside.filter_map(|own| Some((value_at(&own, self.point())?, own)));
        let mut valued = Vec::from_iter(valued);
        valued.sort_by(|a, b| a.0.compare(&b.0));
        valued.dedup_by(|a, b| a.0.compare(&b.0).is_eq());
        valued.into_iter().map(|(_, cut)| cut).collect()
    }

    /// Requires that a formula is `Positive`, or `Nonnegative`, all along a stretch whose ends are in order and on which it is
    /// defined. Nothing is added unless that is proved at the point.
    pub fn require_along(
        &mut self,
        formula: &Formula,
        relation: Relation,
        stretch: &Stretch,
        control: &Control,
    ) -> Result<bool> {
        let mut atoms = formula.atoms().iter();
        if atoms.any(|own| own.argument.depends_on(stretch.variable)) {
            let proved = self.attempt(|own| own.is_positive_by_cases(formula, stretch, control))?;
            return Ok(proved.is_some());
        }

        // The factors without the variable are gathered into one.
        let top = formula.numerator().factorization();
        let bottom = formula.denominator().factorization();
        let mut rest = Formula::from(&top.scale / &bottom.scale);
        let mut varying = Vec::new();
        for (powers, side) in [(top.powers, 1), (bottom.powers, -1)] {
            let is_strict = side < 0 || relation == Relation::Positive;
            for (factor, exponent) in powers {
                let factor = formula.of_polynomial(factor);
                if !factor.depends_on(stretch.variable) {
                    rest = rest.checked_mul(&factor.pow(side * exponent as i64)?)?;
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

    /// From the signs of polynomials, each of which must keep its own.
    fn is_positive_by_cases(
        &mut self,
        formula: &Formula,
        stretch: &Stretch,
        control: &Control,
    ) -> Result<Option<()>> {
        let mut ask = |polynomial: &Multivariate| {
            for (side, sign) in [
                (polynomial.clone(), Ordering::Greater),
                (-polynomial, Ordering::Less),
            ] {
                if self
                    .require_along(&side.into(), Relation::Positive, stretch, control)
                    .map_err(Some)?
                {
                    return Ok(sign);
                }
            }
            Err(None)
        };
        match formula.sign_by_cases(&mut ask) {
            Ok(Some(Ordering::Greater)) => Ok(Some(())),
            Err(Some(error)) => Err(error),
            _ => Ok(None),
        }
    }

    /// Of a polynomial in the variable, which may also be 0 unless it `is_strict`.
    fn sign_along(
        &mut self,
        polynomial: &Formula,
        is_strict: bool,
        stretch: &Stretch,
        halvings: usize,
        control: &Control,
    ) -> Result<Option<Ordering>> {
        control.check()?;
        let coefficients = stretch.coefficients(polynomial)?;
        let signs = coefficients.iter().map(|own| self.sign(own));
        let Some(signs) = signs.collect::<Option<Vec<_>>>() else {
            return Ok(None);
        };
        let is_negative = signs.contains(&Ordering::Less);
        if !is_negative || !signs.contains(&Ordering::Greater) {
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
        if let Some(whole) = polynomial.as_multivariate()
            && let [c, b, a] = &whole.coefficients_in(stretch.variable)[..]
        {
            let discriminant = b * b - (a * c).scaled(&Rational::from(4));
            if self.require_sign(&discriminant.into(), Ordering::Less) {
                return Ok(self.keep_sign(&a.clone().into()));
            }
        }

        // A change of sign between the ends cannot be halved away.
        let has_root = signs[0].is_ne() && signs[0].reverse() == signs[signs.len() - 1];
        if has_root || halvings == MAX_HALVINGS {
            return Ok(None);
        }
        let middle = stretch.inside(1 << (2 * halvings));
        let at_middle = polynomial.substitute(stretch.variable, &middle)?;
        let sign = self.keep_sign(&at_middle);
        for half in stretch.cut_at(&middle) {
            if self.sign_along(polynomial, is_strict, &half, halvings + 1, control)? != sign {
                return Ok(None);
            }
        }
        Ok(sign)
    }
}
