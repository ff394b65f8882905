//! Exact division and greatest common divisors in several variables, by primitive remainder sequences
//! (Knuth, The Art of Computer Programming, 4.6.1). An image in one variable settles the usual case, no common factor.

use std::collections::BTreeMap;

use super::{Monomial, Multivariate};
use crate::Rational;

impl Multivariate {
    /// The quotient, if there is no remainder.
    pub fn checked_div(&self, divisor: &Multivariate) -> Option<Multivariate> {
        let ((top, leading), lower) = divisor.terms().split_first()?;
        let mut rest: BTreeMap<Monomial, Rational> = self.terms().iter().cloned().collect();
        let mut quotient = Vec::new();
        while let Some((monomial, coefficient)) = rest.pop_last() {
            if !coefficient.is_zero() {
                let shift = monomial.over(top)?;
                let factor = coefficient / leading;
                lower
                    .iter()
                    .for_each(|(m, c)| *rest.entry(m.times(&shift)).or_default() -= c * &factor);
                quotient.push((shift, factor));
            }
        }
        Some(Multivariate::new(quotient))
    }

    pub fn monic(&self) -> Multivariate {
        if self.is_zero() {
            Multivariate::ZERO
        } else {
            self.scaled(&self.leading().recip())
        }
    }

    /// Monic, or zero if both are zero.
    pub fn gcd(&self, other: &Multivariate) -> Multivariate {
        if self.is_zero() || other.is_zero() {
            return (self + other).monic();
        }
        if self.degree() == 0 || other.degree() == 0 {
            return Multivariate::one();
        }
        let ours = self.variables();
        let theirs = other.variables();
        let least_degree =
            |&variable: &usize| self.degree_in(variable).min(other.degree_in(variable));
        let variable = ours
            .iter()
            .chain(&theirs)
            .copied()
            .min_by_key(least_degree)
            .unwrap_or(0);
        if let (Some(a), Some(b)) = (self.as_polynomial(variable), other.as_polynomial(variable)) {
            return Multivariate::from_polynomial(&a.gcd(&b), variable);
        }
        if least_degree(&variable) == 0 || self.shares_no_factor_in(other, variable) {
            return gcd_of(
                [
                    self.coefficients_in(variable),
                    other.coefficients_in(variable),
                ]
                .concat(),
            );
        }
        if self.checked_div(other).is_some() {
            return other.monic();
        }
        let (a_content, mut a) = self.split(variable);
        let (b_content, mut b) = other.split(variable);
        while !b.is_zero() {
            let remainder = a.pseudo_remainder(&b, variable).split(variable).1;
            a = b;
            b = remainder;
        }
        (a_content.gcd(&b_content) * a).monic()
    }

    /// True only if no common factor holds this variable.
    fn shares_no_factor_in(&self, other: &Multivariate, variable: usize) -> bool {
        let scattered =
            |k: usize| (k != variable).then(|| Rational::from(2 + (k + 3) * (k + 7) * 31 % 1009));
        let image = |p: &Multivariate| {
            p.fix(&scattered)
                .as_polynomial(variable)
                .unwrap_or_default()
        };
        let ours = image(self);
        ours.degree() == self.degree_in(variable) && ours.gcd(&image(other)).degree() == 0
    }

    /// The greatest factor that is free of the variable, and what is left.
    fn split(&self, variable: usize) -> (Multivariate, Multivariate) {
        let content = gcd_of(self.coefficients_in(variable));
        let rest = self.checked_div(&content).unwrap_or_default().monic();
        (content, rest)
    }

    fn pseudo_remainder(mut self, divisor: &Multivariate, variable: usize) -> Multivariate {
        let top = |p: &Multivariate| p.coefficients_in(variable).pop().unwrap_or_default();
        let degree = divisor.degree_in(variable);
        let leading = top(divisor);
        while !self.is_zero() && self.degree_in(variable) >= degree {
            let shift = Monomial::power(variable, self.degree_in(variable) - degree);
            self = &self * &leading - top(&self).times_term(&shift, &Rational::ONE) * divisor;
        }
        self
    }
}

fn gcd_of(mut polynomials: Vec<Multivariate>) -> Multivariate {
    polynomials.sort_by_key(|p| (p.terms().len(), p.degree()));
    polynomials
        .iter()
        .fold(Multivariate::ZERO, |common, p| common.gcd(p))
}
