//! Where a solution of a case lies, as exactly as that is known, and the signs and values of polynomials there.

use std::cmp::Ordering;
use std::sync::Arc;

use super::System;
use super::characteristic::Representation;
use super::interval::{Enclosure, Interval, is_inside, middles};
use super::irrational::Irrational;
use super::isolate::Root;
use super::shape::some_roots;
use crate::algebraic::{rational_between, roots_between};
use crate::polynomial::{Multivariate, Polynomial};
use crate::{Control, Error, Rational, Real, Result};

#[derive(Clone, Debug)]
pub(super) enum Place {
    Rational(Vec<Rational>),
    Algebraic(Arc<Irrational>),
    Enclosed(Vec<Interval>),
}

pub(super) enum Condition<'a> {
    Zero(&'a Multivariate),
    Nonnegative(&'a Multivariate),
    Positive(&'a Multivariate),
}

/// False if one condition fails, and otherwise unknown if one sign is.
pub(super) fn all_hold<'a>(
    conditions: impl Iterator<Item = Condition<'a>>,
    sign: impl Fn(&Multivariate) -> Result<Option<Ordering>>,
) -> Result<Option<bool>> {
    let mut all = Some(true);
    for condition in conditions {
        let holds = match condition {
            Condition::Zero(own) => sign(own)?.map(Ordering::is_eq),
            Condition::Nonnegative(own) => sign(own)?.map(Ordering::is_ge),
            Condition::Positive(own) => sign(own)?.map(Ordering::is_gt),
        };
        if holds == Some(false) {
            return Ok(holds);
        }
        all = all.and(holds);
    }
    Ok(all)
}

impl Place {
    /// Where each variable is a polynomial in `root`, which is exact.
    pub fn at_root(root: &Real, variables: &[Polynomial]) -> Place {
        match root {
            Real::Rational(root) => {
                Place::Rational(variables.iter().map(|own| own.at(root)).collect())
            }
            Real::Algebraic(root) => Place::Algebraic(Irrational::at_root(root, variables).into()),
            Real::Approximate(_) => unreachable!("the roots of a polynomial are exact"),
        }
    }

    /// The point of a representation at one root of its modulus.
    fn represented(representation: &Representation, root: Real) -> Place {
        match root {
            Real::Rational(root) => {
                let denominator = Polynomial::from_integers(&representation.denominator).at(&root);
                let numerators = representation
                    .numerators
                    .iter()
                    .map(|own| Polynomial::from_integers(own).at(&root));
                Place::Rational(numerators.map(|own| own / &denominator).collect())
            }
            Real::Algebraic(root) => {
                Place::Algebraic(Irrational::new(representation.clone(), root).into())
            }
            Real::Approximate(_) => unreachable!("the roots of a polynomial are exact"),
        }
    }

    /// The same root exactly, as a solution of every equation, if that is feasible.
    pub fn exactly(root: &Root, system: &System, control: &Control) -> Result<Option<Place>> {
        // Many roots are the simplest rationals in their box.
        let sides = root.tight.iter();
        let simplest = sides.map(|side| rational_between(&side.low.into(), &side.high.into()));
        if let Some(guess) = simplest.collect::<Option<Vec<_>>>()
            && system.zero.iter().all(|own| own.at(&guess).is_zero())
        {
            return Ok(Some(Place::Rational(guess)));
        }

        // Otherwise each root of one polynomial stands for a solution, at which a rising linear form has that value.
        let (representation, form) = match some_roots(system, control) {
            Err(Error::Limit(_)) => return Ok(None),
            other => other?,
        };
        let lows = root
            .tight
            .iter()
            .filter_map(|side| Rational::from_f64(side.low));
        let highs = root
            .tight
            .iter()
            .filter_map(|side| Rational::from_f64(side.high));
        let low = form.at(&Vec::from_iter(lows));
        let high = form.at(&Vec::from_iter(highs));
        let modulus = Polynomial::from_integers(&representation.modulus);
        for candidate in roots_between(&modulus, &low, &high, control)? {
            let place = Place::represented(&representation, candidate);
            if is_inside(&place.enclosure(), &root.alone) {
                return Ok(Some(place));
            }
        }
        Ok(None)
    }

    pub fn nearby(&self) -> Vec<Rational> {
        match self {
            Place::Rational(place) => place.clone(),
            Place::Algebraic(place) => place.near.clone(),
            Place::Enclosed(region) => {
                let middle = middles(region).into_iter();
                middle.filter_map(Rational::from_f64).collect()
            }
        }
    }

    fn enclosure(&self) -> Vec<Interval> {
        let (near, error) = match self {
            Place::Rational(place) => (place, 0.0),
            Place::Algebraic(place) => (&place.near, Irrational::ERROR),
            Place::Enclosed(region) => return region.clone(),
        };
        near.iter()
            .map(|own| Interval::enclosing(own).widened(error))
            .collect()
    }

    /// Whether the inequalities and these equations hold. Nothing if that is not known.
    pub fn satisfies(
        &self,
        equations: &[&Multivariate],
        system: &System,
        control: &Control,
    ) -> Result<Option<bool>> {
        let positive = system.positive.iter().map(Condition::Positive);
        let nonnegative = system.nonnegative.iter().map(Condition::Nonnegative);
        let zero = equations.iter().copied().map(Condition::Zero);
        all_hold(positive.chain(nonnegative).chain(zero), |own| {
            self.sign(own, control)
        })
    }

    pub fn sign(&self, polynomial: &Multivariate, control: &Control) -> Result<Option<Ordering>> {
        Ok(match self {
            _ if polynomial.degree() == 0 => Some(polynomial.leading().sign()),
            Place::Rational(place) => Some(polynomial.at(place).sign()),
            Place::Enclosed(region) => Enclosure::new(polynomial, 0).value(region).sign(),
            Place::Algebraic(place) => place.sign(polynomial, control)?,
        })
    }

    pub fn values(&self, polynomials: &[Multivariate], control: &Control) -> Result<Vec<Real>> {
        match self {
            Place::Rational(place) => {
                Ok(polynomials.iter().map(|own| own.at(place).into()).collect())
            }
            Place::Algebraic(place) => place.values(polynomials, control),
            Place::Enclosed(_) => {
                let near = self.nearby();
                let values = polynomials.iter().map(|own| match own.as_constant() {
                    Some(constant) => constant.into(),
                    None => own.at(&near).to_f64().into(),
                });
                Ok(values.collect())
            }
        }
    }

    /// Nothing if the denominator is zero here, or is not known not to be.
    pub fn quotient(
        &self,
        top: &Multivariate,
        bottom: &Multivariate,
        control: &Control,
    ) -> Result<Option<Real>> {
        if self.sign(bottom, control)?.is_none_or(Ordering::is_eq) {
            return Ok(None);
        }
        if let Some(whole) = top.checked_div(bottom) {
            return Ok(self.values(&[whole], control)?.pop());
        }
        if let Place::Algebraic(place) = self
            && place.has_exact_quotients()
        {
            return place.quotient(top, bottom, control);
        }
        let near = self.nearby();
        let ratio = top.at(&near).checked_div(&bottom.at(&near));
        Ok(match self {
            Place::Rational(_) => ratio.map(Real::from),
            _ => ratio.map(|ratio| ratio.to_f64().into()),
        })
    }
}
