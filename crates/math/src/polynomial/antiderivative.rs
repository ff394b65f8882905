//! Antiderivatives in closed form: of polynomials, over a power of a linear factor, with one root of a linear formula,
//! and of a ratio in one variable whose partial fractions need only logarithms.

use std::cmp::Ordering;

use super::{FIRST_ATOM, Formula, Function, Multivariate, Polynomial, Quotient, factors};
use crate::{Rational, Result};

/// The highest degree of a denominator that is split into partial fractions.
const MAX_SPLIT_DEGREE: usize = 32;

/// The sign that a formula keeps where the antiderivative is to be used, if it keeps one.
pub type KeptSign<'a> = &'a dyn Fn(&Formula) -> Result<Option<Ordering>>;

impl Formula {
    /// Nothing if none is found.
    pub fn antiderivative(&self, variable: usize, sign: KeptSign) -> Result<Option<Formula>> {
        if self.is_transcendental_in(variable) {
            return self.transcendental_antiderivative(variable, sign);
        }
        let atoms = self.atoms().iter().enumerate();
        let mut varying = atoms.filter(|(_, atom)| atom.argument.depends_on(variable));
        match (varying.next(), varying.next()) {
            (None, _) => self.rational_antiderivative(variable, sign),
            (Some((place, _)), None) => self.by_root(variable, place),
            _ => Ok(None),
        }
    }

    /// The slope and the value at zero, if it is linear in a variable.
    pub fn as_linear(&self, variable: usize) -> Option<(Formula, Formula)> {
        let slope = self.derivative(variable);
        if slope.depends_on(variable) {
            return None;
        }
        let rest = self - &slope * Formula::variable(variable);
        (!rest.depends_on(variable)).then_some((slope, rest))
    }

    /// For a formula whose atoms do not depend on the variable.
    fn rational_antiderivative(&self, variable: usize, sign: KeptSign) -> Result<Option<Formula>> {
        let unknown = Formula::variable(variable);
        let below = self.denominator().coefficients_in(variable);
        let order = below.len() - 1;

        // Measured from its only pole, it is a sum of whole powers.
        let mut shift = Formula::from(Rational::ZERO);
        if order > 0 {
            let leading = below[order].scaled(&order.into());
            shift = self.of_polynomial(below[order - 1].clone()) / self.of_polynomial(leading);
        }
        let centred = match shift.is_zero() {
            true => self.clone(),
            false => self.substitute(variable, &(&unknown - &shift))?,
        };
        let mut below = centred.denominator().coefficients_in(variable);
        let order = below.len() - 1;
        let Some(divisor) = below
            .pop()
            .filter(|_| below.iter().all(Multivariate::is_zero))
        else {
            return self.by_partial_fractions(variable, sign);
        };

        let distance = unknown + shift;
        let mut sum = Formula::from(Rational::ZERO);
        let coefficients = centred.numerator().coefficients_in(variable);
        for (exponent, coefficient) in (1 - order as i64..).zip(coefficients) {
            if coefficient.is_zero() {
                continue;
            }
            let term = match exponent {
                ..=0 => match (sign(&distance)?, exponent) {
                    (Some(Ordering::Greater), 0) => distance.apply(Function::Ln)?,
                    (Some(Ordering::Less), 0) => (-&distance).apply(Function::Ln)?,
                    (Some(_), _) => power_over_exponent(&distance, exponent)?,
                    (None, _) => return Ok(None),
                },
                _ => power_over_exponent(&distance, exponent)?,
            };
            sum += &term.checked_mul(&centred.of_polynomial(coefficient))?;
        }
        sum.checked_div(&centred.of_polynomial(divisor)).map(Some)
    }

    /// The poles are taken off factor by factor, and from the highest order down.
    fn by_partial_fractions(&self, variable: usize, sign: KeptSign) -> Result<Option<Formula>> {
        let function = self.as_quotient(variable);
        let Some(mut rest) = function.filter(|own| own.denominator().degree() <= MAX_SPLIT_DEGREE)
        else {
            return Ok(None);
        };
        let formula = |own: &Quotient| Formula::from_quotient(own, variable);
        let mut sum = Formula::from(Rational::ZERO);
        for factor in factors(&rest.denominator().square_free().primitive()) {
            let mut factor = Polynomial::from_integers(&factor);
            match sign(&formula(&factor.clone().into()))? {
                Some(Ordering::Greater) => {}
                Some(Ordering::Less) => factor = -factor,
                _ => return Ok(None),
            }
            let base = formula(&factor.clone().into());
            let orders =
                (1..).take_while(|&k| rest.denominator().div_rem(&factor.pow(k)).1.is_zero());
            for order in (1..=orders.count()).rev() {
                // The pole must have one weight at all the roots of the factor.
                let pole = Quotient::new(factor.derivative(), factor.pow(order));
                let ratio = &rest / &pole;
                let [top, bottom] =
                    [ratio.numerator(), ratio.denominator()].map(|own| own.div_rem(&factor).1);
                let weight = top.leading().checked_div(&bottom.leading());
                let Some(weight) = weight.filter(|own| bottom.scaled(own) == top) else {
                    return Ok(None);
                };
                rest = rest - pole * Quotient::from(weight.clone());
                let term = match order {
                    1 => base.apply(Function::Ln)?,
                    _ => power_over_exponent(&base, 1 - order as i64)?,
                };
                sum += &(term * Formula::from(weight));
            }
        }
        let whole = rest
            .as_polynomial()
            .map(|own| own.integral(&Rational::ZERO));
        Ok(whole.map(|own| sum + formula(&own.into())))
    }

    /// With the root at this place among its atoms as the new variable.
    fn by_root(&self, variable: usize, place: usize) -> Result<Option<Formula>> {
        let atom = &self.atoms()[place];
        let Function::Root(degree) = atom.function else {
            return Ok(None);
        };
        let linear = atom.argument.as_linear(variable);
        let Some((slope, rest)) = linear.filter(|_| atom.argument.is_rational()) else {
            return Ok(None);
        };
        let stand_in = FIRST_ATOM + place;
        let old = (Formula::variable(stand_in).pow(degree as i64)? - rest) / slope;
        let changed = self.without_atoms().substitute(variable, &old)? * old.derivative(stand_in);
        let changed = changed.renamed(&|k| if k == stand_in { variable } else { k });

        // The root is positive inside the region, and nothing else is known of it.
        let root = Formula::variable(variable);
        let sign = |asked: &Formula| Ok((*asked == root).then_some(Ordering::Greater));
        let found = changed.with_atoms(self.atoms());
        match found.rational_antiderivative(variable, &sign)? {
            Some(found) => found.substitute(variable, &atom.formula()).map(Some),
            None => Ok(None),
        }
    }
}

fn power_over_exponent(base: &Formula, exponent: i64) -> Result<Formula> {
    Ok(base.pow(exponent)? * Formula::from(Rational::from(exponent).recip()))
}
