//! Roots of formulas, with their whole powers taken outside.

use super::{Conditions, Relation, sign_at};
use crate::polynomial::{FIRST_ATOM, Formula, Function};
use crate::{Rational, Result};

/// A formula and its negative, of which one at least has this power around the point.
pub(super) fn roots(power: &Formula, degree: usize, point: &[Rational]) -> Result<[Formula; 2]> {
    let mut outside = Formula::from(Rational::ONE);
    for (part, side) in [(power.numerator(), 1), (power.denominator(), -1)] {
        for (factor, exponent) in part.factorization().powers {
            outside *= &power
                .of_polynomial(factor)
                .pow(side * (exponent / degree) as i64)?;
        }
    }
    let mut inside = power.checked_div(&outside.pow(degree as i64)?)?;
    if sign_at(&inside, point, &[]).is_some_and(|sign| sign.is_lt()) {
        inside = -inside;
    }
    let root = inside
        .apply(Function::Root(degree))?
        .checked_mul(&outside)?;
    Ok([-&root, root])
}

impl Conditions {
    /// With `a` for the square root of `a^2`, and so on. It then requires that `a` is not negative.
    pub fn without_needless_roots(&mut self, formula: &Formula) -> Result<Formula> {
        for (stand_in, atom) in (FIRST_ATOM..).zip(formula.atoms()) {
            let Function::Root(degree) = atom.function else {
                continue;
            };
            let candidates = roots(&atom.argument, degree, self.point())?.into_iter();
            let mut candidates = candidates.filter(Formula::is_rational);
            let Some(root) = candidates.find(|own| {
                own.pow(degree as i64).as_ref() == Ok(&atom.argument)
                    && self.require(own, Relation::Nonnegative)
            }) else {
                continue;
            };
            let [top, bottom] = [formula.numerator(), formula.denominator()].map(|part| {
                let coefficients = part.coefficients_in(stand_in).into_iter().rev();
                coefficients.fold(Formula::from(Rational::ZERO), |sum, own| {
                    sum * &root + formula.of_polynomial(own)
                })
            });
            return self.without_needless_roots(&top.checked_div(&bottom)?);
        }
        Ok(formula.clone())
    }
}
