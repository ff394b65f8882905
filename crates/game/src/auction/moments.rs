//! The mean of a polynomial common value, given a bidder's own signal and the pivotal one.
//!
//! Given the pivotal signal, the others are independent, so the mean of a term is a product of their moments.

use std::collections::{BTreeMap, BTreeSet};

use super::Distribution;
use selten_math::numeric::{Accuracy, Curve, ln_one_minus_exp};
use selten_math::polynomial::Multivariate;
use selten_math::{Control, Rational, Result};

const TOLERANCE: f64 = 1e-12;

/// A term of a polynomial value: the exponents of the signals, those of the rivals as counts by exponent.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Moments {
    pub own: usize,
    pub pivotal: usize,
    pub above: BTreeMap<usize, usize>,
    pub below: BTreeMap<usize, usize>,
}

#[derive(Clone, Debug)]
pub(super) struct PolynomialMean {
    pub terms: Vec<(Moments, Rational)>,
    /// By exponent: the mean power of a signal below the pivotal one, as a function of that.
    below: BTreeMap<usize, Curve>,
    /// The same for a signal above it, as a function of its negative.
    above: BTreeMap<usize, Curve>,
}

impl PolynomialMean {
    /// The `value` treats the rivals alike, so its variables after the first may be read as their ranks.
    pub fn new(
        value: &Multivariate,
        distribution: &Distribution,
        units: usize,
        control: &Control,
    ) -> Result<PolynomialMean> {
        let terms = by_moments(value, units);
        let mut exponents_below = BTreeSet::new();
        let mut exponents_above = BTreeSet::new();
        for (moments, _) in &terms {
            exponents_below.extend(moments.below.keys().copied());
            exponents_above.extend(moments.above.keys().copied());
        }

        let (low, high) = distribution.range();
        let size = distribution.quantile(-1e-3)?.abs().max(low.abs());
        let mut below = BTreeMap::new();
        for k in exponents_below {
            let mean = Curve::running_mean(
                &|x| Ok(x.powi(k as i32)),
                &|x| distribution.ln_cdf(x),
                (low, high),
                accuracy(size, k, control),
            )?;
            below.insert(k, mean);
        }

        // A tail without end is followed twice as far, so that its start is forgotten by the end of the range.
        let far = if distribution.high().is_some() {
            high
        } else {
            2.0 * high
        };
        let mut above = BTreeMap::new();
        for k in exponents_above {
            let mean = Curve::running_mean(
                &|x| Ok((-x).powi(k as i32)),
                &|x| Ok(ln_one_minus_exp(distribution.ln_cdf(-x)?)),
                (-far, -low),
                accuracy(size, k, control),
            )?;
            above.insert(k, mean);
        }
        Ok(PolynomialMean {
            terms,
            below,
            above,
        })
    }

    pub fn at(&self, own: f64, pivotal: f64) -> f64 {
        let mut sum = 0.0;
        for (moments, coefficient) in &self.terms {
            let known = own.powi(moments.own as i32) * pivotal.powi(moments.pivotal as i32);
            let below = product(&moments.below, &self.below, pivotal);
            let above = product(&moments.above, &self.above, -pivotal);
            sum += coefficient.to_f64() * known * below * above;
        }
        sum
    }
}

/// Gathers the terms that have the same mean.
fn by_moments(value: &Multivariate, units: usize) -> Vec<(Moments, Rational)> {
    let mut terms: BTreeMap<Moments, Rational> = BTreeMap::new();
    for (monomial, coefficient) in value.terms() {
        let mut moments = Moments::default();
        for (rank, exponent) in monomial.powers() {
            match rank {
                0 => moments.own = exponent,
                _ if rank == units => moments.pivotal = exponent,
                _ if rank < units => *moments.above.entry(exponent).or_default() += 1,
                _ => *moments.below.entry(exponent).or_default() += 1,
            }
        }
        *terms.entry(moments).or_default() += coefficient;
    }
    terms.into_iter().collect()
}

/// For a power of signals of about this size.
fn accuracy(size: f64, exponent: usize, control: &Control) -> Accuracy<'_> {
    let tolerance = TOLERANCE / 10.0 * size.powi(exponent as i32);
    Accuracy { tolerance, control }
}

/// Of each exponent's mean at `x`, as often as it is counted.
fn product(counts: &BTreeMap<usize, usize>, means: &BTreeMap<usize, Curve>, x: f64) -> f64 {
    let mut product = 1.0;
    for (exponent, &count) in counts {
        product *= means[exponent].at(x).powi(count as i32);
    }
    product
}
