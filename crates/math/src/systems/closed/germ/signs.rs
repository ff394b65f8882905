//! The signs that polynomials have for all small enough values of the unknowns.

use super::{Germ, Role, unless_too_hard};
use crate::polynomial::{Monomial, Multivariate};
use crate::systems::case::primitive;
use crate::systems::factor::split;
use crate::{Rational, Result};
use itertools::Itertools;
use std::cmp::Ordering;
use std::collections::BTreeMap;

impl Germ<'_> {
    /// That of a polynomial without unknowns: the lowest power of the smallest bound decides.
    fn constant_sign(&self, constant: &Multivariate) -> Result<Ordering> {
        let last = constant.variables().pop();
        let Some(smallest) = last.filter(|&variable| self.roles[variable] == Role::Bound) else {
            return self.cell.sign(constant);
        };
        for factor in constant.coefficients_in(smallest) {
            let sign = self.constant_sign(&factor)?;
            if sign.is_ne() {
                return Ok(sign);
            }
        }
        Ok(Ordering::Equal)
    }

    fn vanishes(&self, constant: &Multivariate) -> Result<bool> {
        let last = constant.variables().pop();
        let Some(bound) = last.filter(|&variable| self.roles[variable] == Role::Bound) else {
            return self.cell.vanishes(constant);
        };
        let factors = constant.coefficients_in(bound);
        factors
            .iter()
            .map(|factor| self.vanishes(factor))
            .process_results(|mut each| each.all(|is_zero| is_zero))
    }

    /// Each product of unknowns, with its coefficient unless that is known to be zero.
    fn terms(&self, side: &Multivariate) -> Result<Vec<(Monomial, Multivariate)>> {
        let mut grouped = BTreeMap::<Monomial, Vec<_>>::new();
        for (monomial, factor) in side.terms() {
            let unknown = monomial.filtered(|k, _| self.is_unknown(k));
            let known = monomial.filtered(|k, _| !self.is_unknown(k));
            grouped
                .entry(unknown)
                .or_default()
                .push((known, factor.clone()));
        }
        let mut terms = Vec::new();
        for (monomial, coefficient) in grouped {
            let coefficient = Multivariate::new(coefficient);
            if !self.vanishes(&coefficient)? {
                terms.push((monomial, coefficient));
            }
        }
        Ok(terms)
    }

    /// Nothing unless the terms that no other divides all have it.
    fn sign(&self, terms: &[(Monomial, Multivariate)]) -> Result<Option<Ordering>> {
        let is_lowest = |own: &Monomial| {
            terms
                .iter()
                .all(|(other, _)| other == own || own.over(other).is_none())
        };
        let lowest = Vec::from_iter(terms.iter().filter(|(own, _)| is_lowest(own)));
        let mut unknowns = lowest.iter().flat_map(|(own, _)| own.powers());
        if unknowns.any(|(variable, _)| self.roles[variable] == Role::Free) {
            return Ok(None);
        }
        match lowest[..] {
            [] => Ok(Some(Ordering::Equal)),
            [(_, only)] => Ok(Some(self.constant_sign(only)?).filter(|sign| sign.is_ne())),
            _ => {
                let signs = lowest.iter().map(|(_, factor)| self.constant_sign(factor));
                let signs = unless_too_hard(signs.collect::<Result<Vec<_>>>())?;
                Ok(signs
                    .and_then(|signs| signs.into_iter().all_equal_value().ok())
                    .filter(|sign| sign.is_ne()))
            }
        }
    }

    /// A polynomial of the same sign. It is a constant if that is known.
    pub(super) fn without_known_factors(&self, side: &Multivariate) -> Result<Multivariate> {
        let terms = self.terms(side)?;
        if let Some(sign) = self.sign(&terms)? {
            return Ok(Rational::from(sign as i64).into());
        }
        let products = terms
            .into_iter()
            .map(|(monomial, factor)| Multivariate::new(vec![(monomial, Rational::ONE)]) * factor);
        let side: Multivariate = products.sum();
        Ok(primitive(&match split(&side) {
            Some([first, second]) => {
                self.without_known_factors(&first)? * self.without_known_factors(&second)?
            }
            None => side,
        }))
    }
}
