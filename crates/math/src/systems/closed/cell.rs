//! Sifting polytopes by a test that asks only for the signs of polynomials.
//!
//! The test is put to the whole inside of a polytope at once. If it asks for a sign that changes there, the polytope is
//! cut where it does. If it fails, the facets are tried.

use super::germ::unless_too_hard;
use super::patch::Patch;
use super::{Decider, whole};
use crate::algebraic::roots_between;
use crate::polynomial::{Monomial, Multivariate};
use crate::polytope::Polyhedron;
use crate::systems::factor::split;
use crate::systems::groebner::too_hard;
use crate::systems::hull::Hull;
use crate::systems::{Point, System};
use crate::{Control, Rational, Result};
use itertools::Itertools;
use rustc_hash::FxHashSet;
use std::cell::OnceCell;
use std::cmp::Ordering;

/// One point, or the inside of a polytope.
pub struct Cell<'a> {
    /// The coordinates of its points, in its own variables. One that is rational throughout is a constant.
    pub coordinates: Vec<Multivariate>,
    pub variables: usize,
    region: Region<'a>,
    /// The first linear polynomial that was asked about, and has both signs here.
    cut: OnceCell<Multivariate>,
    control: &'a Control,
}

enum Region<'a> {
    Point(&'a Point),
    Polytope(&'a Hull),
}

/// The parts of some sets that pass a test.
pub struct Sifted {
    pub passed: Vec<System>,
    /// Whether all the rest is known to fail.
    pub is_whole: bool,
}

impl<'a> Cell<'a> {
    pub fn at(point: &'a Point, control: &'a Control) -> Result<Cell<'a>> {
        let mut coordinates = Vec::new();
        for (variable, value) in point.coordinates(control)?.iter().enumerate() {
            coordinates.push(match value.as_rational() {
                Some(value) => value.clone().into(),
                None => Multivariate::variable(variable),
            });
        }
        Ok(Cell {
            variables: coordinates.len(),
            coordinates,
            region: Region::Point(point),
            cut: OnceCell::new(),
            control,
        })
    }

    /// Whether a polynomial in its variables can vanish throughout, and still have terms.
    pub(super) fn hides_zeros(&self) -> bool {
        matches!(self.region, Region::Point(_))
    }

    /// That of a polynomial in its variables. Fails with a limit unless it is known to be the same throughout.
    pub fn sign(&self, polynomial: &Multivariate) -> Result<Ordering> {
        if let Some(constant) = polynomial.as_constant() {
            return Ok(constant.sign());
        }
        let hull = match self.region {
            Region::Point(point) => {
                return point.sign(polynomial, self.control)?.ok_or_else(too_hard);
            }
            Region::Polytope(hull) => hull,
        };
        if let Some(signs) = hull.one_sided_signs(polynomial) {
            return Ok(signs.positive.cmp(&signs.negative));
        }
        if polynomial.degree() == 1 {
            self.cut.get_or_init(|| polynomial.clone());
            return Err(too_hard());
        }
        match split(polynomial) {
            Some([first, second]) if self.sign(&first)? == self.sign(&second)? => {
                Ok(Ordering::Greater)
            }
            Some(_) => Ok(Ordering::Less),
            None => self.sign_without_roots(polynomial),
        }
    }

    /// That of a polynomial in one variable that has no root between 0 and 1.
    fn sign_without_roots(&self, polynomial: &Multivariate) -> Result<Ordering> {
        let alone = polynomial
            .as_polynomial(polynomial.variables()[0])
            .ok_or_else(too_hard)?;
        if roots_between(&alone, &Rational::ZERO, &Rational::ONE, self.control)?.is_empty() {
            return Ok(alone.sign_at(&Rational::ZERO));
        }
        Err(too_hard())
    }
}

impl System {
    /// The linear conditions of the convex hull of some points.
    pub fn hull(points: &[&[Rational]], control: &Control) -> Result<System> {
        // The conditions that hold at every point are a cone, whose lines are equations and whose rays are facets.
        let variables = points[0].len();
        let mut valid = Polyhedron::new(variables + 1);
        for point in points {
            valid.at_least(&[point, &[Rational::ONE][..]].concat(), &Rational::ZERO);
        }
        let cone = valid.corners(control)?;
        let side = |factors: &Vec<Rational>| {
            let monomials = (0..variables).map(|variable| Monomial::power(variable, 1));
            Multivariate::new(
                monomials
                    .chain([Monomial::default()])
                    .zip(factors.iter().cloned())
                    .collect(),
            )
        };
        Ok(System {
            variables,
            zero: cone.lines.iter().map(side).collect(),
            nonnegative: cone.rays.iter().map(|ray| side(&ray.point)).collect(),
            positive: Vec::new(),
        })
    }

    /// Whether the equations and the weak inequalities hold at a point.
    pub fn holds_at(&self, point: &[Rational]) -> bool {
        self.zero.iter().all(|side| side.at(point).is_zero())
            && self
                .nonnegative
                .iter()
                .all(|side| !side.at(point).is_negative())
    }
}

impl Patch {
    /// Those of its polytope, in the first variables and in order.
    fn corners(&self) -> Result<Vec<Vec<Rational>>> {
        let variables = Vec::from_iter(0..self.case.system.variables);
        let corners = self.hull.corners(&variables).ok_or_else(too_hard)?;
        let placed = |corner: &Vec<Rational>| {
            self.case
                .origin()
                .iter()
                .map(|own| own.at(corner))
                .collect()
        };
        Ok(corners.iter().map(placed).sorted().collect())
    }
}

impl Decider<'_> {
    /// The solutions that pass a test, which a closed set of points passes. What is curved is left undecided.
    pub fn sift(&self, systems: &[System], test: &dyn Fn(&Cell) -> Result<bool>) -> Result<Sifted> {
        let mut sifted = Sifted {
            passed: Vec::new(),
            is_whole: true,
        };
        let mut pending = Vec::from_iter(systems.iter().map(whole));
        let mut seen = FxHashSet::default();
        while let Some(patch) = self.next_patch(&mut pending)? {
            if !patch.is_polytope() {
                sifted.is_whole = false;
                continue;
            }
            let corners = patch.corners()?;
            let is_covered = |system: &System| corners.iter().all(|corner| system.holds_at(corner));
            if sifted.passed.iter().any(is_covered) || !seen.insert(corners) {
                continue;
            }

            let Patch { case, hull } = &patch;
            let cell = Cell {
                coordinates: case.origin().to_vec(),
                variables: case.system.variables,
                region: Region::Polytope(hull),
                cut: OnceCell::new(),
                control: self.control,
            };
            match (unless_too_hard(test(&cell))?, cell.cut.into_inner()) {
                (Some(true), _) => sifted.passed.push(case.conditions()),
                (None, Some(cut)) => {
                    let halves = [-&cut, cut];
                    pending.extend(
                        halves.map(|half| case.changed(|system| system.nonnegative.push(half))),
                    );
                }
                (verdict, _) => {
                    sifted.is_whole &= verdict.is_some();
                    pending.extend(
                        hull.facets()
                            .iter()
                            .map(|facet| case.with_zero(facet.clone())),
                    );
                }
            }
        }
        Ok(sifted)
    }
}
