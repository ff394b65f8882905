//! Exact division and greatest common divisors in several variables, by primitive remainder sequences
//! (Knuth, The Art of Computer Programming, 4.6.1). An image in one variable settles the usual case, no common factor.

use std::collections::BTreeMap;

use super::{Monomial, Multivariate, Polynomial};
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
                for (own, weight) in lower {
                    *rest.entry(own.times(&shift)).or_default() -= weight * &factor;
                }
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

        // Both are taken as polynomials in the variable that gives the shortest sequence of remainders.
        let variables = self.variables().into_iter().chain(other.variables());
        let degrees = variables.map(|k| (k, self.degree_in(k).min(other.degree_in(k))));
        let (variable, degree) = degrees.min_by_key(|own| own.1).unwrap_or_default();
        if let (Some(a), Some(b)) = (self.as_polynomial(variable), other.as_polynomial(variable)) {
            return Multivariate::from_polynomial(&a.gcd(&b), variable);
        }

        // A common factor without that variable divides every coefficient.
        if degree == 0 || self.shares_no_factor_in(other, variable) {
            let mut coefficients = self.coefficients_in(variable);
            coefficients.extend(other.coefficients_in(variable));
            return gcd_of(coefficients);
        }
        if self.checked_div(other).is_some() {
            return other.monic();
        }

        // Euclid's algorithm, with each remainder's content divided out.
        let (a_content, mut a) = self.content_and_rest(variable);
        let (b_content, mut b) = other.content_and_rest(variable);
        while !b.is_zero() {
            let remainder = a
                .pseudo_remainder(&b, variable)
                .content_and_rest(variable)
                .1;
            a = b;
            b = remainder;
        }
        (a_content.gcd(&b_content) * a).monic()
    }

    /// True only if no common factor holds this variable.
    fn shares_no_factor_in(&self, other: &Multivariate, variable: usize) -> bool {
        let ours = self.image_in(variable);
        ours.degree() == self.degree_in(variable)
            && ours.gcd(&other.image_in(variable)).degree() == 0
    }

    /// With scattered numbers in the place of the other variables.
    fn image_in(&self, variable: usize) -> Polynomial {
        let image = self
            .fix(&|k| (k != variable).then(|| Rational::from(2 + (k + 3) * (k + 7) * 31 % 1009)));
        image.as_polynomial(variable).unwrap_or_default()
    }

    /// The coefficient of the highest power of the variable.
    fn leading_in(&self, variable: usize) -> Multivariate {
        self.coefficients_in(variable).pop().unwrap_or_default()
    }

    /// The greatest factor that is free of the variable.
    pub fn content_in(&self, variable: usize) -> Multivariate {
        gcd_of(self.coefficients_in(variable))
    }

    /// That factor, and what is left.
    fn content_and_rest(&self, variable: usize) -> (Multivariate, Multivariate) {
        let content = self.content_in(variable);
        let rest = self.checked_div(&content).unwrap_or_default().monic();
        (content, rest)
    }

    pub(crate) fn pseudo_remainder(
        mut self,
        divisor: &Multivariate,
        variable: usize,
    ) -> Multivariate {
        let degree = divisor.degree_in(variable);
        let leading = divisor.leading_in(variable);
        while !self.is_zero() && self.degree_in(variable) >= degree {
            let shift = Monomial::power(variable, self.degree_in(variable) - degree);
            let top = self.leading_in(variable).times_term(&shift, &Rational::ONE);
            self = &self * &leading - top * divisor;
        }
        self
    }
}

fn gcd_of(mut polynomials: Vec<Multivariate>) -> Multivariate {
    // The smallest go first, since a divisor of theirs is soon found to be 1.
    polynomials.sort_by_key(|p| (p.terms().len(), p.degree()));
    polynomials
        .iter()
        .fold(Multivariate::ZERO, |common, p| common.gcd(p))
}

impl Multivariate {
    /// With the same zeros, and no factor twice.
    pub fn square_free(&self) -> Multivariate {
        let mut repeated = self.clone();
        for variable in self.variables() {
            repeated = repeated.gcd(&self.derivative(variable));
        }
        self.checked_div(&repeated).unwrap_or_else(|| self.clone())
    }
}
