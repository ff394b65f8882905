//! A point whose coordinates are rational, or are polynomials in one algebraic number.

use super::elimination::Affine;
use crate::algebraic::{sign_at, value_at};
use crate::polynomial::{Multivariate, Polynomial};
use crate::systems::groebner::too_hard;
use crate::systems::place::Place;
use crate::systems::{Point, System};
use crate::{Control, Rational, Real, Result};
use std::cmp::Ordering;

#[derive(Clone, Debug)]
pub(super) enum Sample {
    Rational(Vec<Rational>),
    /// The root, the polynomial that it satisfies, and the coordinates.
    Algebraic(Real, Polynomial, Vec<Polynomial>),
}

impl Sample {
    pub fn at_root(root: &Real, coordinates: Vec<Polynomial>) -> Sample {
        let Real::Algebraic(irrational) = root else {
            let root = root.as_rational().expect("a root is exact");
            return Sample::Rational(coordinates.iter().map(|own| own.at(root)).collect());
        };
        let modulus = Polynomial::from_integers(irrational.polynomial());
        let reduced = Vec::from_iter(coordinates.iter().map(|own| own.div_rem(&modulus).1));
        match reduced.iter().map(Polynomial::as_constant).collect() {
            Some(constants) => Sample::Rational(constants),
            None => Sample::Algebraic(root.clone(), modulus, reduced),
        }
    }

    pub fn as_rational(&self) -> Option<&[Rational]> {
        match self {
            Sample::Rational(coordinates) => Some(coordinates),
            Sample::Algebraic(..) => None,
        }
    }

    pub fn sign(&self, polynomial: &Multivariate) -> Ordering {
        match self {
            Sample::Rational(coordinates) => polynomial.at(coordinates).sign(),
            Sample::Algebraic(root, modulus, coordinates) => {
                sign_at(&value(polynomial, coordinates, modulus), root)
            }
        }
    }

    pub fn satisfies(&self, system: &System) -> bool {
        system.zero.iter().all(|side| self.sign(side).is_eq())
            && system
                .nonnegative
                .iter()
                .all(|side| self.sign(side).is_ge())
    }

    /// The point whose coordinates are these polynomials' values.
    pub fn image(&self, polynomials: &[Multivariate]) -> Sample {
        let all = polynomials.iter();
        match self {
            Sample::Rational(coordinates) => {
                Sample::Rational(all.map(|own| own.at(coordinates)).collect())
            }
            Sample::Algebraic(root, modulus, coordinates) => Sample::at_root(
                root,
                all.map(|own| value(own, coordinates, modulus)).collect(),
            ),
        }
    }

    /// The point with only these coordinates.
    pub fn selected(&self, variables: impl Iterator<Item = usize>) -> Sample {
        self.image(&Vec::from_iter(variables.map(Multivariate::variable)))
    }

    /// The point with a new coordinate at which the bound, whose slope is not zero here, is tight.
    pub fn extended(&self, variable: usize, bound: &Affine) -> Result<Sample> {
        Ok(match self.clone() {
            Sample::Rational(mut coordinates) => {
                let root = -bound.intercept.at(&coordinates) / bound.slope.at(&coordinates);
                coordinates.insert(variable, root);
                Sample::Rational(coordinates)
            }
            Sample::Algebraic(root, modulus, mut coordinates) => {
                let slope = value(&bound.slope, &coordinates, &modulus);
                let inverse = inverse(slope, &modulus).ok_or_else(too_hard)?;
                let tight = -value(&bound.intercept, &coordinates, &modulus) * inverse;
                coordinates.insert(variable, tight);
                Sample::at_root(&root, coordinates)
            }
        })
    }

    pub fn coordinates(&self, control: &Control) -> Result<Vec<Real>> {
        match self {
            Sample::Rational(coordinates) => {
                Ok(coordinates.iter().cloned().map(Real::from).collect())
            }
            Sample::Algebraic(root, _, coordinates) => {
                let real = |own: &Polynomial| {
                    value_at(&own.clone().into(), root, control)?.ok_or_else(too_hard)
                };
                coordinates.iter().map(real).collect()
            }
        }
    }

    pub fn is_same(&self, other: &Sample, control: &Control) -> Result<bool> {
        if self.as_rational().is_some() || other.as_rational().is_some() {
            return Ok(self.as_rational() == other.as_rational());
        }
        let mut pairs = self
            .coordinates(control)?
            .into_iter()
            .zip(other.coordinates(control)?);
        Ok(pairs.all(|(own, other)| own.compare(&other).is_eq()))
    }

    pub fn into_point(self) -> Point {
        match self {
            Sample::Rational(coordinates) => Point::rational(coordinates),
            Sample::Algebraic(root, _, coordinates) => {
                let origin = Vec::from_iter((0..coordinates.len()).map(Multivariate::variable));
                Point::new(Place::at_root(&root, &coordinates), &origin)
            }
        }
    }
}

fn value(
    polynomial: &Multivariate,
    coordinates: &[Polynomial],
    modulus: &Polynomial,
) -> Polynomial {
    let mut sum = Polynomial::default();
    for (monomial, coefficient) in polynomial.terms() {
        let mut term = Polynomial::constant(coefficient.clone());
        for (variable, exponent) in monomial.powers() {
            term = (term * coordinates[variable].pow(exponent))
                .div_rem(modulus)
                .1;
        }
        sum += &term;
    }
    sum
}

/// By Euclid's algorithm. Nothing if the two share a factor.
fn inverse(value: Polynomial, modulus: &Polynomial) -> Option<Polynomial> {
    let mut remainders = [modulus.clone(), value];
    let mut multiples = [Polynomial::default(), Polynomial::one()];
    while !remainders[1].is_zero() {
        let (quotient, rest) = remainders[0].div_rem(&remainders[1]);
        remainders = [remainders[1].clone(), rest];
        multiples = [
            multiples[1].clone(),
            &multiples[0] - quotient * &multiples[1],
        ];
    }
    Some(multiples[0].scaled(&remainders[0].as_constant()?.recip()))
}
