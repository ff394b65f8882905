//! One solution of a system, and the values of polynomials there.

use std::cmp::Ordering;
use std::sync::Arc;

use super::System;
use super::case::{compose, primitive};
use super::characteristic::Representation;
use super::interval::{Enclosure, Interval, is_inside, middles};
use super::isolate::Root;
use super::shape::some_roots;
use crate::algebraic::{Algebraic, rational_between, roots_between, value_at};
use crate::linear::Scaled;
use crate::polynomial::{Multivariate, Polynomial, Quotient, integer};
use crate::{Control, Error, Integer, Rational, Real, Result};

const FIRST_BITS: usize = 80;
/// At a point of higher degree, quotients are approximate.
const MAX_QUOTIENT_DEGREE: usize = 10;

/// A point that is known exactly, or else is proved to lie in a box of about the precision of floats.
#[derive(Clone, Debug)]
pub struct Point {
    place: Place,
    /// Each variable of the system, in terms of those of the place.
    origin: Vec<Multivariate>,
}

#[derive(Clone, Debug)]
pub(super) enum Place {
    Rational(Vec<Rational>),
    Algebraic(Arc<Irrational>),
    Enclosed(Vec<Interval>),
}

#[derive(Debug)]
pub(super) struct Irrational {
    representation: Representation,
    root: Arc<Algebraic>,
    /// Within 2^-`FIRST_BITS`.
    near: Vec<Rational>,
}

impl Point {
    pub(super) fn new(place: Place, origin: &[Multivariate]) -> Point {
        Point {
            place,
            origin: origin.to_vec(),
        }
    }

    pub fn rational(coordinates: Vec<Rational>) -> Point {
        Point {
            place: Place::Rational(Vec::new()),
            origin: coordinates
                .into_iter()
                .map(Multivariate::constant)
                .collect(),
        }
    }

    /// The point whose coordinates are these polynomials' values here.
    pub fn image(&self, polynomials: &[Multivariate]) -> Point {
        Point {
            place: self.place.clone(),
            origin: polynomials
                .iter()
                .map(|own| compose(own, &self.origin))
                .collect(),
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
        let quotient = |(top, bottom): &(Multivariate, Multivariate)| {
            let top = compose(top, &self.origin);
            let bottom = compose(bottom, &self.origin);
            if self
                .place
                .sign(&bottom, control)?
                .is_none_or(Ordering::is_eq)
            {
                return Ok(None);
            }
            if let Some(whole) = top.checked_div(&bottom) {
                return Ok(self.place.values(&[whole], control)?.pop());
            }
            let near = self.place.nearby();
            let ratio = top.at(&near).checked_div(&bottom.at(&near));
            match &self.place {
                Place::Rational(_) => Ok(ratio.map(Real::from)),
                Place::Algebraic(place)
                    if place.representation.modulus.len() <= MAX_QUOTIENT_DEGREE + 1 =>
                {
                    let degree = top.degree().max(bottom.degree());
                    let [top, bottom] =
                        [top, bottom].map(|own| place.representation.cleared(&own, degree));
                    value_at(
                        &Quotient::new(top, bottom),
                        &Real::Algebraic(place.root.clone()),
                        control,
                    )
                }
                _ => Ok(ratio.map(|ratio| ratio.to_f64().into())),
            }
        };
        pairs.iter().map(quotient).collect()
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
        let sign = |polynomial| self.place.sign(&compose(polynomial, &self.origin), control);
        let equations = conditions
            .zero
            .iter()
            .map(|own| Ok(sign(own)?.map(Ordering::is_eq)));
        all_hold(
            equations.chain(
                conditions
                    .inequalities()
                    .map(|own| Ok(sign(own)?.map(Ordering::is_ge))),
            ),
        )
    }
}

/// False if one is, and otherwise unknown if one is.
fn all_hold(verdicts: impl Iterator<Item = Result<Option<bool>>>) -> Result<Option<bool>> {
    let mut all = Some(true);
    for verdict in verdicts {
        match verdict? {
            Some(false) => return Ok(Some(false)),
            verdict => all = all.and(verdict),
        }
    }
    Ok(all)
}

impl Place {
    /// Where each variable is a polynomial in `root`.
    pub fn at_root(root: &Real, variables: &[Polynomial]) -> Place {
        match root {
            Real::Algebraic(root) => {
                let modulus = Polynomial::from_integers(root.polynomial());
                let reduced: Vec<Polynomial> = variables
                    .iter()
                    .map(|own| own.div_rem(&modulus).1)
                    .collect();
                let Scaled {
                    numerators,
                    denominator,
                } = Scaled::new(reduced.iter().flat_map(Polynomial::coefficients));
                let mut all = numerators.into_iter();
                let numerators = reduced
                    .iter()
                    .map(|own| all.by_ref().take(own.coefficients().len()).collect())
                    .collect();
                let modulus = root.polynomial().to_vec();
                Place::algebraic(
                    Representation {
                        modulus,
                        numerators,
                        denominator: vec![denominator],
                    },
                    root,
                )
            }
            _ => Place::Rational(
                variables
                    .iter()
                    .filter_map(|own| root.as_rational().map(|t| own.at(t)))
                    .collect(),
            ),
        }
    }

    fn algebraic(representation: Representation, root: &Arc<Algebraic>) -> Place {
        let mut place = Irrational {
            representation,
            root: root.clone(),
            near: Vec::new(),
        };
        place.near = place.within(FIRST_BITS);
        Place::Algebraic(Arc::new(place))
    }

    /// The same root exactly, as a solution of every equation, if that is feasible.
    pub fn exactly(root: &Root, system: &System, control: &Control) -> Result<Option<Place>> {
        let simplest = |side: &Interval| rational_between(&side.low.into(), &side.high.into());
        let guess: Option<Vec<Rational>> = root.tight.iter().map(simplest).collect();
        if let Some(guess) =
            guess.filter(|guess| system.zero.iter().all(|own| own.at(guess).is_zero()))
        {
            return Ok(Some(Place::Rational(guess)));
        }
        let (representation, form) = match some_roots(system, control) {
            Err(Error::Limit(_)) => return Ok(None),
            other => other?,
        };
        let end = |pick: fn(&Interval) -> f64| {
            root.tight
                .iter()
                .map(pick)
                .filter_map(Rational::from_f64)
                .collect::<Vec<_>>()
        };
        let low = form.at(&end(|side| side.low));
        let high = form.at(&end(|side| side.high));
        for t in roots_between(
            &Polynomial::from_integers(&representation.modulus),
            &low,
            &high,
            control,
        )? {
            let place = match &t {
                Real::Algebraic(t) => Place::algebraic(representation.clone(), t),
                _ => {
                    let Some(t) = t.as_rational() else { continue };
                    let at = |own: &Vec<Integer>| Polynomial::from_integers(own).at(t);
                    let denominator = at(&representation.denominator);
                    Place::Rational(
                        representation
                            .numerators
                            .iter()
                            .map(|own| at(own) / &denominator)
                            .collect(),
                    )
                }
            };
            if is_inside(&place.enclosure(), &root.alone) {
                return Ok(Some(place));
            }
        }
        Ok(None)
    }

    fn nearby(&self) -> Vec<Rational> {
        match self {
            Place::Rational(place) => place.clone(),
            Place::Algebraic(place) => place.near.clone(),
            Place::Enclosed(region) => middles(region)
                .into_iter()
                .filter_map(Rational::from_f64)
                .collect(),
        }
    }

    fn enclosure(&self) -> Vec<Interval> {
        let around = |near: &[Rational], error| {
            near.iter()
                .map(|own| Interval::enclosing(own).widened(error))
                .collect()
        };
        match self {
            Place::Rational(place) => around(place, 0.0),
            Place::Algebraic(place) => around(&place.near, 0.5f64.powi(FIRST_BITS as i32)),
            Place::Enclosed(region) => region.clone(),
        }
    }

    /// Whether the inequalities and these equations hold. Nothing if that is not known.
    pub fn satisfies(
        &self,
        equations: &[&Multivariate],
        system: &System,
        control: &Control,
    ) -> Result<Option<bool>> {
        let meets =
            |polynomial, test: fn(Ordering) -> bool| Ok(self.sign(polynomial, control)?.map(test));
        let positive = system
            .positive
            .iter()
            .map(|own| meets(own, Ordering::is_gt));
        let nonnegative = system
            .nonnegative
            .iter()
            .map(|own| meets(own, Ordering::is_ge));
        all_hold(
            positive
                .chain(nonnegative)
                .chain(equations.iter().map(|own| meets(own, Ordering::is_eq))),
        )
    }

    fn sign(&self, polynomial: &Multivariate, control: &Control) -> Result<Option<Ordering>> {
        Ok(match self {
            _ if polynomial.degree() == 0 => Some(polynomial.leading().sign()),
            Place::Rational(place) => Some(polynomial.at(place).sign()),
            Place::Enclosed(region) => Enclosure::new(polynomial, 0).value(region).sign(),
            Place::Algebraic(place) => match bounds(polynomial, &place.near, FIRST_BITS) {
                (low, high) if low.sign() == high.sign() => Some(low.sign()),
                _ => {
                    let value = self
                        .values(std::slice::from_ref(polynomial), control)?
                        .pop();
                    value
                        .filter(Real::is_exact)
                        .map(|value| value.compare(&Rational::ZERO.into()))
                }
            },
        })
    }

    fn values(&self, polynomials: &[Multivariate], control: &Control) -> Result<Vec<Real>> {
        match self {
            Place::Rational(place) => {
                Ok(polynomials.iter().map(|own| own.at(place).into()).collect())
            }
            Place::Algebraic(place) => place.values(polynomials, control),
            Place::Enclosed(_) => {
                let near = self.nearby();
                let value = |own: &Multivariate| {
                    own.as_constant()
                        .map_or_else(|| own.at(&near).to_f64().into(), Real::from)
                };
                Ok(polynomials.iter().map(value).collect())
            }
        }
    }
}

fn power_of_two(exponent: usize) -> Rational {
    (Integer::ONE << exponent).into()
}

/// Bounds on a polynomial throughout the points within 2^-bits of this one.
fn bounds(polynomial: &Multivariate, near: &[Rational], bits: usize) -> (Rational, Rational) {
    let scale = power_of_two(bits);
    let value = polynomial.at(near);
    let reach = near
        .iter()
        .map(|own| (own.abs() + scale.recip()).ceil())
        .max()
        .unwrap_or(Rational::ONE);
    let size: Rational = polynomial.terms().iter().map(|term| term.1.abs()).sum();
    let slope =
        (size * Rational::from(polynomial.degree()) * reach.pow(polynomial.degree() as i64)).ceil();
    let steps = (value * &scale).floor();
    (
        (&steps - &slope) / &scale,
        (steps + slope + Rational::ONE) / scale,
    )
}

impl Irrational {
    /// The coordinates, each within 2^-bits.
    fn within(&self, bits: usize) -> Vec<Rational> {
        let Representation {
            numerators,
            denominator,
            ..
        } = &self.representation;
        let length = numerators
            .iter()
            .map(Vec::len)
            .fold(denominator.len(), usize::max);
        let mut precision = bits + 48;
        loop {
            // t is within 2^(1 − precision) of `near / scale`. Values and their errors are multiplied by scale^length.
            let scale = Integer::ONE << precision;
            let near = (self.root.interval(precision as isize).0 * power_of_two(precision))
                .floor()
                .numerator();
            let reach = Rational::new(near.clone(), scale.clone())
                .abs()
                .ceil()
                .numerator()
                + Integer::ONE;
            let value = |polynomial: &Vec<Integer>| {
                let slopes = polynomial
                    .iter()
                    .enumerate()
                    .map(|(power, own)| own * own.signum() * power);
                let slope =
                    integer::scaled_value(&slopes.collect::<Vec<_>>(), &reach, &Integer::ONE);
                let value = integer::scaled_value(polynomial, &near, &scale);
                (
                    value << (precision * (length + 1 - polynomial.len())),
                    slope << (precision * (length - 1) + 1),
                )
            };
            let size = |value: &Integer| value * value.signum();
            let (bottom, bottom_error) = value(denominator);
            let coordinate = |numerator: &Vec<Integer>| {
                let (top, top_error) = value(numerator);
                let room = size(&bottom) - &bottom_error;
                let error = top_error * size(&bottom) + size(&top) * &bottom_error;
                let close = room > Integer::ZERO && error << (bits + 1) <= room * size(&bottom);
                close.then(|| {
                    Rational::new((top << (bits + 1)) / &bottom, Integer::ONE << (bits + 1))
                })
            };
            match numerators.iter().map(coordinate).collect() {
                Some(coordinates) => return coordinates,
                None => precision *= 2,
            }
        }
    }

    fn values(&self, polynomials: &[Multivariate], control: &Control) -> Result<Vec<Real>> {
        let simpler: Vec<Multivariate> =
            polynomials.iter().map(|own| self.simplified(own)).collect();
        let mut distinct: Vec<&Multivariate> = Vec::new();
        simpler
            .iter()
            .filter(|own| own.degree() > 0)
            .for_each(|own| distinct.extend(Some(own).filter(|own| !distinct.contains(own))));
        let whole: Vec<Multivariate> = distinct.iter().map(|own| primitive(own)).collect();
        let vanishing = self
            .representation
            .polynomials(&whole.iter().collect::<Vec<_>>(), control)?;
        let mut values = Vec::new();
        for ((own, whole), vanishing) in distinct.iter().zip(&whole).zip(vanishing) {
            let stretch = Polynomial::variable().scaled(&(whole.leading() / own.leading()));
            values.push(match vanishing {
                Some(vanishing) => self.select(
                    own,
                    &Polynomial::from_integers(&vanishing).compose(&stretch),
                    control,
                )?,
                None => own
                    .at(&self.within(
                        FIRST_BITS
                            + whole
                                .terms()
                                .iter()
                                .map(|term| term.1.bits())
                                .max()
                                .unwrap_or(0),
                    ))
                    .to_f64()
                    .into(),
            });
        }
        let value = |own: &Multivariate| match distinct.iter().position(|other| *other == own) {
            Some(place) => values[place].clone(),
            None => own.leading().into(),
        };
        Ok(simpler.iter().map(value).collect())
    }

    /// If t is the only variable, the remainder by its polynomial has the same value.
    fn simplified(&self, polynomial: &Multivariate) -> Multivariate {
        let Representation {
            modulus,
            numerators,
            denominator,
        } = &self.representation;
        let is_t = numerators[..] == [vec![Integer::ZERO, Integer::ONE]]
            && denominator[..] == [Integer::ONE];
        match polynomial.as_polynomial(0).filter(|_| is_t) {
            Some(own) => Multivariate::from_polynomial(
                &own.div_rem(&Polynomial::from_integers(modulus)).1,
                0,
            ),
            None => polynomial.clone(),
        }
    }

    /// That root of `vanishing` which is the polynomial's value.
    fn select(
        &self,
        polynomial: &Multivariate,
        vanishing: &Polynomial,
        control: &Control,
    ) -> Result<Real> {
        let mut near = self.near.clone();
        let mut bits = FIRST_BITS;
        loop {
            let (low, high) = bounds(polynomial, &near, bits);
            match &roots_between(vanishing, &low, &high, control)?[..] {
                [] => {
                    return Err(Error::Failed(
                        "an algebraic number did not pass its check".into(),
                    ));
                }
                [only] => return Ok(only.clone()),
                _ => (near, bits) = (self.within(2 * bits), 2 * bits),
            }
        }
    }
}
