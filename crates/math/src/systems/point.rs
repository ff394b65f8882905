//! One solution of a system, and the values of polynomials there.

use super::System;
use super::place::{Condition, Place, all_hold};
use crate::polynomial::Multivariate;
use crate::{Control, Rational, Real, Result};

/// A point that is known exactly, or else is proved to lie in a box of about the precision of floats.
#[derive(Clone, Debug)]
pub struct Point {
    place: Place,
    /// Each variable of the system, in terms of those of the place.
    origin: Vec<Multivariate>,
}

impl Point {
    pub(super) fn new(place: Place, origin: &[Multivariate]) -> Point {
        Point {
            place,
            origin: origin.to_vec(),
        }
    }

    pub fn rational(coordinates: Vec<Rational>) -> Point {
        let constants = coordinates.into_iter().map(Multivariate::constant);
        Point {
            place: Place::Rational(Vec::new()),
            origin: constants.collect(),
        }
    }

    /// The point whose coordinates are these polynomials' values here.
    pub fn image(&self, polynomials: &[Multivariate]) -> Point {
        let origin = polynomials.iter().map(|own| own.compose(&self.origin));
        Point {
            place: self.place.clone(),
            origin: origin.collect(),
        }
    }

    pub fn coordinates(&self, control: &Control) -> Result<Vec<Real>> {
        self.place.values(&self.origin, control)
    }

    /// The value of each numerator over its denominator. Nothing where that is zero, or is not known not to be.
    pub fn quotients(
        &self,
        pairs: &[(Multivariate, Multivariate)],
        control: &Control,
    ) -> Result<Vec<Option<Real>>> {
        let mut quotients = Vec::with_capacity(pairs.len());
        for (top, bottom) in pairs {
            let top = top.compose(&self.origin);
            let bottom = bottom.compose(&self.origin);
            quotients.push(self.place.quotient(&top, &bottom, control)?);
        }
        Ok(quotients)
    }

    /// That of a polynomial here, if it is known.
    pub fn sign(
        &self,
        polynomial: &Multivariate,
        control: &Control,
    ) -> Result<Option<std::cmp::Ordering>> {
        self.place.sign(&polynomial.compose(&self.origin), control)
    }

    /// The coordinates, if they are evidently rational.
    pub fn as_rational(&self) -> Option<Vec<Rational>> {
        let Place::Rational(place) = &self.place else {
            return None;
        };
        Some(self.origin.iter().map(|own| own.at(place)).collect())
    }

    /// The coordinates to about the precision of floats, or exactly if they are rational.
    pub fn nearby(&self) -> Vec<Rational> {
        let near = self.place.nearby();
        self.origin.iter().map(|own| own.at(&near)).collect()
    }

    /// Whether the point meets the conditions, with strict inequalities taken as weak. Nothing if that is not known.
    pub fn touches(&self, conditions: &System, control: &Control) -> Result<Option<bool>> {
        let equations = conditions.zero.iter().map(Condition::Zero);
        let inequalities = conditions.inequalities().map(Condition::Nonnegative);
        all_hold(equations.chain(inequalities), |own| self.sign(own, control))
    }
}
