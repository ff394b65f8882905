//! The roots of many polynomials in one interval, each found once.

use rustc_hash::FxHashMap;

use super::roots_between;
use crate::polynomial::Polynomial;
use crate::{Control, Rational, Real, Result};

pub struct RootCache<'a> {
    low: Rational,
    high: Rational,
    known: FxHashMap<Polynomial, Vec<Real>>,
    control: &'a Control,
}

impl<'a> RootCache<'a> {
    pub fn new(low: Rational, high: Rational, control: &'a Control) -> RootCache<'a> {
        RootCache {
            low,
            high,
            known: FxHashMap::default(),
            control,
        }
    }

    /// As [`roots_between`] gives them.
    pub fn roots(&mut self, polynomial: &Polynomial) -> Result<&[Real]> {
        if polynomial.degree() == 0 {
            return Ok(&[]);
        }
        if !self.known.contains_key(polynomial) {
            let roots = roots_between(polynomial, &self.low, &self.high, self.control)?;
            self.known.insert(polynomial.clone(), roots);
        }
        Ok(&self.known[polynomial])
    }
}
