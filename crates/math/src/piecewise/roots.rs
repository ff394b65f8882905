//! Roots with as little under them as a region allows, so that equal roots are equal formulas.

use std::cmp::Ordering::{Greater, Less};

use super::Regions;
use crate::polynomial::{Formula, Function, Multivariate};
use crate::systems::System;
use crate::{Rational, Result};

/// Powers of the numbers up to this are taken out of a constant.
const MAX_DIVISOR: usize = 2_000;

impl Regions<'_> {
    /// Of a formula that is positive on a region.
    pub(super) fn root(
        &self,
        region: &System,
        formula: &Formula,
        degree: usize,
    ) -> Result<Formula> {
        if !formula.is_rational() {
            return formula.apply(Function::Root(degree));
        }
        let top = self.outside(region, formula.numerator(), degree)?;
        let bottom = self.outside(region, formula.denominator(), degree)?;
        let outside = Formula::new(&top, &bottom);
        let inside = formula.checked_div(&outside.pow(degree as i64)?)?;
        let root = match inside.as_constant() {
            Some(constant) => root_of_constant(&constant, degree)?,
            None => inside.apply(Function::Root(degree))?,
        };
        outside.checked_mul(&root)
    }

    /// A polynomial that is positive on a region, and whose power divides the one given.
    fn outside(
        &self,
        region: &System,
        whole: &Multivariate,
        degree: usize,
    ) -> Result<Multivariate> {
        let mut outside = Multivariate::one();
        let powers = whole.factorization().powers.into_iter();
        for (factor, exponent) in powers.filter(|own| own.1 >= degree) {
            match self.only_sign(region, &factor.clone().into())? {
                Some(Greater) => outside *= &factor.pow(exponent / degree),
                Some(Less) => outside *= &(-factor).pow(exponent / degree),
                _ => {}
            }
        }
        Ok(outside)
    }
}

/// As a rational times the root of a whole number.
fn root_of_constant(number: &Rational, degree: usize) -> Result<Formula> {
    let power = |base: &Rational| (0..degree).fold(Rational::ONE, |product, _| product * base);
    let mut outside = Rational::from(number.denominator()).recip();
    let mut inside = number / power(&outside);
    for divisor in (2..=MAX_DIVISOR).map(Rational::from) {
        let part = power(&divisor);
        if part > inside {
            break;
        }
        while (&inside / &part).is_integer() {
            inside /= &part;
            outside *= &divisor;
        }
    }
    Ok(Formula::from(inside).apply(Function::Root(degree))? * Formula::from(outside))
}
