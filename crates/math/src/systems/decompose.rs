//! Splits a system into cases until each is empty, a few points, a polytope or a curved continuum.
//!
//! The cheapest means that applies is used: linear equations, factors, interval arithmetic, the corners of the linear
//! inequalities, a Gröbner basis, and last a sweep along one variable. The work is counted and not timed, so the answer is
//! always the same.

use super::case::Case;
use super::factor::split;
use super::field::Rationals;
use super::groebner::{Ring, is_finite, is_unit, too_hard, unpack};
use super::hull::{self, Finding};
use super::isolate::{Constraints, Effort};
use super::point::Place;
use super::shape::{every_root, saturated};
use super::{Continuum, Interval, Point, Solutions, System, sweep};
use crate::algebraic::{rational_between, real_roots, roots_between};
use crate::polynomial::{Multivariate, Polynomial};
use crate::{Control, Error, Rational, Real, Result};

/// The most cases into which one system is split.
const MAX_CASES: usize = 3000;
/// Interval arithmetic has a short try before exact algebra, and a long one if that fails.
const FIRST_TRY: Effort = Effort {
    work: 300_000,
    persist: false,
};
const LAST_TRY: Effort = Effort {
    work: 30_000_000,
    persist: true,
};
/// The work allowed for the Gröbner bases of one case.
const RATIONAL_WORK: usize = 20_000_000;

impl System {
    /// Every solution.
    pub fn solve(&self, control: &Control) -> Result<Solutions> {
        self.solve_within(vec![vec![Interval::UNIT; self.variables]], control)
    }

    /// Every solution in these boxes, and perhaps others.
    pub fn solve_within(
        &self,
        regions: Vec<Vec<Interval>>,
        control: &Control,
    ) -> Result<Solutions> {
        Solver {
            cases: MAX_CASES,
            first_only: false,
            control,
        }
        .solve([Case::new(self, regions)])
    }
}

/// Some solution of the case, if one is found with little effort.
pub fn any_solution(case: Case, control: &Control) -> Result<Option<Point>> {
    let found = Solver {
        cases: MAX_CASES / 10,
        first_only: true,
        control,
    }
    .solve([case])?;
    Ok(found.samples().next().cloned())
}

struct Solver<'a> {
    cases: usize,
    first_only: bool,
    control: &'a Control,
}

impl Solutions {
    fn absorb(&mut self, other: Solutions) {
        self.points.extend(other.points);
        self.continua.extend(other.continua);
        self.undecided |= other.undecided;
    }

    fn of(case: &Case, places: Vec<Place>, undecided: bool) -> Solutions {
        Solutions {
            points: places.into_iter().map(|place| case.point(place)).collect(),
            continua: Vec::new(),
            undecided,
        }
    }
}

impl Solver<'_> {
    fn solve(&mut self, cases: impl IntoIterator<Item = Case>) -> Result<Solutions> {
        let mut all = Solutions::default();
        for mut case in cases {
            self.control.check()?;
            if self.first_only && all.samples().next().is_some() {
                break;
            }
            if self.cases == 0 {
                all.undecided = true;
                break;
            }
            self.cases -= 1;
            if case.simplify(self.control)? {
                all.absorb(stacker::maybe_grow(64 << 10, 1 << 20, || {
                    self.simplified(&case)
                })?);
            }
        }
        Ok(all)
    }

    fn simplified(&mut self, case: &Case) -> Result<Solutions> {
        let system = &case.system;
        if system.variables == 0 {
            return Ok(Solutions::of(
                case,
                vec![Place::Rational(Vec::new())],
                false,
            ));
        }
        if system.variables == 1 && !system.zero.is_empty() {
            let common = system
                .zero
                .iter()
                .filter_map(|own| own.as_polynomial(0))
                .reduce(|a, b| a.gcd(&b));
            let roots = roots_between(
                &common.unwrap_or_default(),
                &Rational::ZERO,
                &Rational::ONE,
                self.control,
            )?;
            return self.admit(case, &roots, &[Polynomial::variable()]);
        }
        if let Some((place, factors)) = system
            .zero
            .iter()
            .enumerate()
            .find_map(|(k, own)| Some((k, split(own)?)))
        {
            return self
                .solve(factors.map(|factor| case.changed(|system| system.zero[place] = factor)));
        }
        let regular = system.zero.len() >= system.variables;
        if regular
            && let found @ Solutions {
                undecided: false, ..
            } = self.isolate(case, FIRST_TRY)?
        {
            return Ok(found);
        }
        match self.exactly(case) {
            Ok(found) if !(found.undecided && regular) => Ok(found),
            Ok(found) => {
                let mut again = self.isolate(case, LAST_TRY)?;
                if again.undecided {
                    again.absorb(found);
                }
                Ok(again)
            }
            Err(Error::Limit(_)) => self.isolate(case, if regular { LAST_TRY } else { FIRST_TRY }),
            Err(other) => Err(other),
        }
    }

    /// The solutions among the points at which the variables are these polynomials in a root.
    fn admit(&self, case: &Case, roots: &[Real], variables: &[Polynomial]) -> Result<Solutions> {
        let mut places = Vec::new();
        let mut undecided = false;
        for place in roots.iter().map(|root| Place::at_root(root, variables)) {
            match place.satisfies(&[], &case.system, self.control)? {
                Some(holds) => places.extend(holds.then_some(place)),
                None => undecided = true,
            }
        }
        Ok(Solutions::of(case, places, undecided))
    }

    fn isolate(&self, case: &Case, effort: Effort) -> Result<Solutions> {
        let system = &case.system;
        let control = self.control;
        let found = Constraints::new(system).isolate(&case.regions, effort, control)?;
        let mut places = Vec::new();
        let mut undecided = !found.exhaustive;
        for root in found
            .roots
            .iter()
            .filter(|_| found.exhaustive || effort.persist)
        {
            let others = (0..system.zero.len())
                .filter(|k| !root.equations.contains(k))
                .map(|k| &system.zero[k]);
            let enclosed = Place::Enclosed(root.tight.clone());
            let verdict = enclosed.satisfies(&others.collect::<Vec<_>>(), system, control)?;
            let (verdict, place) = match verdict {
                Some(false) => continue,
                _ => match Place::exactly(root, system, control)? {
                    Some(exact) if verdict.is_none() => {
                        (exact.satisfies(&[], system, control)?, exact)
                    }
                    exact => (verdict, exact.unwrap_or(enclosed)),
                },
            };
            undecided |= verdict.is_none();
            places.extend((verdict == Some(true)).then_some(place));
        }
        Ok(Solutions::of(case, places, undecided))
    }

    /// Fails with a limit if the algebra is too hard.
    fn exactly(&mut self, case: &Case) -> Result<Solutions> {
        match hull::examine(case, self.control)? {
            Finding::Cases(cases) => return self.solve(cases),
            Finding::Polytope(corners) => {
                let points = corners
                    .into_iter()
                    .map(|corner| case.point(Place::Rational(corner)))
                    .collect();
                let polytope = Continuum {
                    conditions: case.conditions(),
                    points,
                    convex: true,
                };
                return Ok(Solutions {
                    continua: vec![polytope],
                    ..Solutions::default()
                });
            }
            Finding::Nothing => {}
        }
        if let Some(cases) = signs_of_factors(case) {
            return self.solve(cases);
        }
        let system = &case.system;
        let mut ring = Ring::new(&Rationals, RATIONAL_WORK, self.control);
        let attempts = [(system.zero.clone(), system.variables), saturated(system)];
        for (equations, total) in attempts.into_iter().filter(|_| !system.zero.is_empty()) {
            let basis = ring.basis(&equations, &mut Vec::new())?;
            if is_unit(&basis) {
                return Ok(Solutions::default());
            }
            let own = |member: &Multivariate| {
                member
                    .variables()
                    .iter()
                    .all(|&variable| variable < system.variables)
            };
            let members: Vec<Multivariate> = basis
                .iter()
                .map(|terms| unpack(terms))
                .filter(own)
                .collect();
            if let Some(linear) = members.iter().find(|member| member.degree() == 1) {
                return self.solve([case.with_zero(linear.clone())]);
            }
            if is_finite(&basis, total) {
                let (minimal, variables) = every_root(&mut ring, basis, system.variables)?;
                return self.admit(case, &real_roots(&minimal, self.control)?, &variables);
            }
            // No factor of a member of a reduced basis is in the ideal, so each case has a larger one.
            if let Some(factors) = members.iter().find_map(split) {
                return self.solve(factors.map(|factor| case.with_zero(factor)));
            }
        }
        self.curved(case)
    }

    /// A case with infinitely many complex solutions, that is not evidently a polytope.
    fn curved(&mut self, case: &Case) -> Result<Solutions> {
        let mut faces = case.faces(&|_| true);
        let inside = faces.pop().ok_or_else(too_hard)?;
        let mut found = self.open(&inside)?;
        let boundary = self.solve(faces)?;
        // The curved parts of the boundary belong to the continuum inside, and only lend it their corners.
        if let [whole @ Continuum { convex: false, .. }] = &mut found.continua[..]
            && found.points.is_empty()
            && whole.conditions == inside.conditions()
        {
            let corners = boundary
                .continua
                .iter()
                .flat_map(|part| &part.points[usize::from(!part.convex)..]);
            whole
                .points
                .extend(boundary.points.iter().chain(corners).cloned());
            whole.conditions = case.conditions();
            found.undecided |= boundary.undecided;
        } else {
            found.absorb(boundary);
        }
        Ok(found)
    }

    /// A case whose inequalities are all strict. Between two critical values of a variable, every slice is alike.
    fn open(&mut self, case: &Case) -> Result<Solutions> {
        if let found @ Solutions {
            undecided: false, ..
        } = self.isolate(case, FIRST_TRY)?
        {
            return Ok(found);
        }
        let pinned = |variable: usize| {
            case.system
                .zero
                .iter()
                .any(|own| own.variables() == [variable])
        };
        let variable = (0..case.system.variables)
            .find(|&variable| !pinned(variable))
            .ok_or_else(too_hard)?;
        let critical = match sweep::critical(&case.system, variable, self.control) {
            Err(Error::Limit(_)) => None,
            other => Some(other?),
        };
        let mut values: Vec<Real> = [Rational::ZERO, Rational::ONE].map(Real::from).into();
        let mut slices: Vec<Case> = [Rational::ZERO, Rational::ONE]
            .map(|end| case.with_value(variable, end))
            .into();
        for polynomial in critical.iter().flatten() {
            let roots = roots_between(polynomial, &Rational::ZERO, &Rational::ONE, self.control)?;
            slices.extend(
                roots
                    .first()
                    .map(|_| case.with_zero(Multivariate::from_polynomial(polynomial, variable))),
            );
            values.extend(roots);
        }
        if critical.is_none() {
            // Without the critical values, a solution in some slice of no special kind is taken for a continuum.
            values.extend(
                (1..8).flat_map(|k| {
                    [0, 1].map(|side| Rational::new(10_007 * k + side, 80_051).into())
                }),
            );
        }
        values.sort_by(Real::compare);
        let between = values
            .windows(2)
            .filter_map(|pair| rational_between(&pair[0], &pair[1]));
        let samples: Vec<Case> = between
            .map(|value| case.with_value(variable, value))
            .collect();
        let first_only = std::mem::replace(&mut self.first_only, true);
        let sampled = self.solve(samples);
        self.first_only = first_only;
        let sampled = sampled?;
        if let Some(member) = sampled.samples().next() {
            let continuum = Continuum {
                conditions: case.conditions(),
                points: vec![member.clone()],
                convex: false,
            };
            return Ok(Solutions {
                continua: vec![continuum],
                ..Solutions::default()
            });
        }
        if sampled.undecided || critical.is_none() {
            Err(too_hard())
        } else {
            self.solve(slices)
        }
    }
}

/// If some inequality has factors, the two cases in which their signs agree.
fn signs_of_factors(case: &Case) -> Option<[Case; 2]> {
    let system = &case.system;
    let (place, factors) = system
        .inequalities()
        .enumerate()
        .find_map(|(k, own)| Some((k, split(own)?)))?;
    Some(
        [factors.clone(), factors.map(|factor| -factor)].map(|factors| {
            case.changed(|system| match place.checked_sub(system.nonnegative.len()) {
                Some(place) => drop(system.positive.splice(place..=place, factors)),
                None => drop(system.nonnegative.splice(place..=place, factors)),
            })
        }),
    )
}
