//! A rational function on an open interval whose ends may be irrational: its signs, and where it is greatest.

use std::cmp::Ordering;

use super::{rational_between, real_roots, value_at};
use crate::polynomial::{Polynomial, Quotient};
use crate::{Control, Rational, Real, Result};

/// An open interval, which may have no top.
#[derive(Clone, Debug)]
pub struct Stretch {
    pub low: Real,
    pub high: Option<Real>,
}

/// A point at which a function turns, or its limit at an end.
#[derive(Clone, Debug)]
pub struct Peak {
    /// Nothing for the limit at infinity.
    pub at: Option<Real>,
    pub value: Real,
}

impl Stretch {
    /// Nothing if it is empty.
    pub fn inner_point(&self) -> Option<Rational> {
        match &self.high {
            Some(high) => rational_between(&self.low, high),
            None => {
                let low = Rational::from_f64(self.low.to_f64())?;
                Some(low.ceil() + low.abs().ceil() + Rational::ONE)
            }
        }
    }

    pub fn contains(&self, point: &Real) -> bool {
        let is_below = |high: &Real| point.compare(high).is_lt();
        point.compare(&self.low).is_gt() && self.high.as_ref().is_none_or(is_below)
    }

    /// Those inside it, in order.
    pub fn roots(&self, polynomial: &Polynomial, control: &Control) -> Result<Vec<Real>> {
        let mut roots = real_roots(polynomial, control)?;
        roots.retain(|root| self.contains(root));
        Ok(roots)
    }

    /// Those of several polynomials, in order and each once.
    pub fn roots_of_all<'p>(
        &self,
        polynomials: impl IntoIterator<Item = &'p Polynomial>,
        control: &Control,
    ) -> Result<Vec<Real>> {
        let mut roots = Vec::new();
        for polynomial in polynomials {
            roots.extend(self.roots(polynomial, control)?);
        }
        roots.sort_by(Real::compare);
        roots.dedup_by(|a, b| a.compare(b).is_eq());
        Ok(roots)
    }

    /// The stretches that are left between those of some points, in order, that lie inside it.
    pub fn cut_at(&self, cuts: &[Real]) -> Vec<Stretch> {
        let cuts = cuts.iter().filter(|cut| self.contains(cut)).cloned();
        let lows = std::iter::once(self.low.clone()).chain(cuts.clone());
        let highs = cuts.map(Some).chain([self.high.clone()]);
        let ends = lows.zip(highs);
        ends.map(|(low, high)| Stretch { low, high }).collect()
    }

    /// From the bottom up, the signs of a function that has no pole inside: between its roots, and at them.
    pub fn signs(&self, function: &Quotient, control: &Control) -> Result<Vec<Ordering>> {
        let mut signs = Vec::new();
        for part in self.cut_at(&self.roots(function.numerator(), control)?) {
            signs.extend((!signs.is_empty()).then_some(Ordering::Equal));
            let value = part.inner_point().and_then(|point| function.at(&point));
            signs.extend(value.map(|value| value.sign()));
        }
        Ok(signs)
    }

    /// In order. The greatest is the supremum of a function that has no pole inside. Nothing if it has none.
    pub fn peaks(&self, function: &Quotient, control: &Control) -> Result<Option<Vec<Peak>>> {
        let turns = self.roots(function.derivative().numerator(), control)?;
        let points = std::iter::once(self.low.clone()).chain(turns).map(Some);
        let mut peaks = Vec::new();
        for (place, at) in points.chain([self.high.clone()]).enumerate() {
            let value = match &at {
                Some(at) => value_at(function, at, control)?,
                None => limit_at_infinity(function).map(Real::from),
            };
            if let Some(value) = value {
                peaks.push(Peak { at, value });
                continue;
            }

            // Towards an end at which it has no limit, it keeps the sign of the infinity to which it goes.
            let signs = self.signs(function, control)?;
            let sign = if place == 0 {
                signs.first()
            } else {
                signs.last()
            };
            if sign == Some(&Ordering::Greater) {
                return Ok(None);
            }
        }
        Ok(Some(peaks))
    }
}

fn limit_at_infinity(function: &Quotient) -> Option<Rational> {
    let top = function.numerator();
    let bottom = function.denominator();
    (top.degree() <= bottom.degree()).then(|| top.coefficient(bottom.degree()) / bottom.leading())
}
