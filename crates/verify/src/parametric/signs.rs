//! The exact signs of rational functions on one span.

use std::cmp::Ordering;

use super::Span;
use selten_math::algebraic::{RootCache, rational_between, sign_at};
use selten_math::polynomial::{Polynomial, Quotient};
use selten_math::{Real, Result};

pub(super) struct Signs<'a, 'b> {
    pub span: &'a Span,
    /// A rational inside the span, or its only value.
    pub inner: Real,
    /// For a range that holds the span.
    cache: &'a mut RootCache<'b>,
}

/// Nothing at a pole.
pub(super) fn sign(function: &Quotient, value: &Real) -> Option<Ordering> {
    match sign_at(function.denominator(), value) {
        Ordering::Greater => Some(sign_at(function.numerator(), value)),
        Ordering::Less => Some(sign_at(function.numerator(), value).reverse()),
        Ordering::Equal => None,
    }
}

pub(super) fn is_nonnegative_at(function: &Quotient, value: &Real) -> bool {
    sign(function, value).is_some_and(Ordering::is_ge)
}

pub(super) fn is_zero_at(function: &Quotient, value: &Real) -> bool {
    sign(function, value).is_some_and(Ordering::is_eq)
}

impl<'a, 'b> Signs<'a, 'b> {
    pub fn new(span: &'a Span, cache: &'a mut RootCache<'b>) -> Signs<'a, 'b> {
        let inner = match rational_between(&span.low, &span.high) {
            Some(inner) => inner.into(),
            None => span.low.clone(),
        };
        Signs { span, inner, cache }
    }

    /// Those in the span, in order. The zero polynomial has none.
    pub fn roots(&mut self, polynomial: &Polynomial) -> Result<Vec<Real>> {
        let all = self.cache.roots(polynomial)?.iter();
        Ok(all
            .filter(|root| self.span.contains(root))
            .cloned()
            .collect())
    }

    /// Whether all the functions are defined, and none is negative, at every value of the span.
    pub fn are_nonnegative(&mut self, functions: &[Quotient]) -> Result<bool> {
        for function in functions {
            let has_pole = !self.roots(function.denominator())?.is_empty();
            if has_pole || !is_nonnegative_at(function, &self.inner) {
                return Ok(false);
            }

            // A function that is nowhere 0 keeps the sign that it has at one value.
            let roots = self.roots(function.numerator())?;
            if roots.is_empty() {
                continue;
            }
            let samples = self.between(&roots);
            if !samples.iter().all(|x| is_nonnegative_at(function, x)) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Values of the span, one for each way in which the functions' signs combine on it.
    pub fn samples<'f>(
        &mut self,
        functions: impl IntoIterator<Item = &'f Quotient>,
    ) -> Result<Vec<Real>> {
        let mut cuts = self.span.included_ends();
        for function in functions {
            cuts.extend(self.roots(function.numerator())?);
            cuts.extend(self.roots(function.denominator())?);
        }
        cuts.sort_by(Real::compare);
        cuts.dedup_by(|a, b| a.compare(b).is_eq());
        Ok([self.between(&cuts), cuts].concat())
    }

    /// A rational in each of the open intervals into which these values cut the span.
    fn between(&self, cuts: &[Real]) -> Vec<Real> {
        let mut samples = Vec::new();
        let mut start = &self.span.low;
        for end in cuts.iter().chain([&self.span.high]) {
            samples.extend(rational_between(start, end).map(Real::from));
            start = end;
        }
        samples
    }
}
