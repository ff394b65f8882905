//! Splits a system into cases until each is empty, a few points, a polytope or a curved continuum.
//!
//! The cheapest means that applies is used: linear equations, factors, interval arithmetic, the corners of the linear
//! inequalities, a Gröbner basis, and last a sweep along one variable. The work is counted and not timed, so the answer is
//! always the same.

use super::case::Case;
use super::factor::{first_split, split};
use super::field::Rationals;
use super::groebner::{Ring, is_finite, is_unit, unpack};
use super::hull::{self, Finding};
use super::isolate::{Constraints, Effort};
use super::place::Place;
use super::shape::{every_root, saturated};
use super::{Continuum, Interval, Point, Solutions, System};
use crate::algebraic::{real_roots, roots_between};
use crate::polynomial::{Multivariate, Polynomial};
use crate::{Control, Error, Rational, Real, Result};

/// The most cases into which one system is split.
const MAX_CASES: usize = 3000;
/// Interval arithmetic has a short try before exact algebra, and a long one if that fails.
pub(super) const FIRST_TRY: Effort = Effort {
    work: 300_000,
    persist: false,
};
const LAST_TRY: Effort = Effort {
    work: 30_000_000,
    persist: true,
};
/// The work allowed for the Gröbner bases of one case.
pub(super) const RATIONAL_WORK: usize = 20_000_000;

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
        let mut solver = Solver {
            cases_left: MAX_CASES,
            first_only: false,
            control,
        };
        solver.solve([Case::new(self, regions)])
    }
}

/// Some solution of the case, if one is found with little effort.
pub fn any_solution(case: Case, control: &Control) -> Result<Option<Point>> {
    let mut solver = Solver {
        cases_left: MAX_CASES / 10,
        first_only: true,
        control,
    };
    Ok(solver.solve([case])?.samples().next().cloned())
}

pub(super) struct Solver<'a> {
    cases_left: usize,
    /// Whether one solution is enough.
    first_only: bool,
    pub control: &'a Control,
}

impl Solver<'_> {
    pub fn solve(&mut self, cases: impl IntoIterator<Item = Case>) -> Result<Solutions> {
        let mut all = Solutions::default();
        for mut case in cases {
            self.control.check()?;
            if self.first_only && all.samples().next().is_some() {
                break;
            }
            if self.cases_left == 0 {
                all.undecided = true;
                break;
            }
            self.cases_left -= 1;
            if case.simplify(self.control)? {
                let found = stacker::maybe_grow(64 << 10, 1 << 20, || self.simplified(&case))?;
                all.absorb(found);
            }
        }
        Ok(all)
    }

    /// The same, but it stops at the first solution.
    pub fn solve_once(&mut self, cases: Vec<Case>) -> Result<Solutions> {
        let first_only = std::mem::replace(&mut self.first_only, true);
        let found = self.solve(cases);
        self.first_only = first_only;
        found
    }

    /// A case without linear equations.
    fn simplified(&mut self, case: &Case) -> Result<Solutions> {
        let system = &case.system;
        if system.variables == 0 {
            let points = vec![case.point(Place::Rational(Vec::new()))];
            return Ok(Solutions {
                points,
                ..Solutions::default()
            });
        }

        // Equations in one variable hold at the roots of their common divisor.
        if system.variables == 1 && !system.zero.is_empty() {
            let equations = system.zero.iter().filter_map(|own| own.as_polynomial(0));
            let common = equations.reduce(|a, b| a.gcd(&b)).unwrap_or_default();
            let roots = roots_between(&common, &Rational::ZERO, &Rational::ONE, self.control)?;
            return self.at_roots(case, &roots, &[Polynomial::variable()]);
        }

        // A product is zero where one of its factors is.
        if let Some((place, factors)) = first_split(&system.zero) {
            let cases = factors.map(|factor| case.changed(|system| system.zero[place] = factor));
            return self.solve(cases);
        }

        // With enough equations the solutions are mostly simple roots, which intervals find fastest.
        let is_determined = system.zero.len() >= system.variables;
        if is_determined {
            let found = self.by_intervals(case, FIRST_TRY)?;
            if !found.undecided {
                return Ok(found);
            }
        }

        // What exact algebra leaves undecided goes back to intervals.
        match self.by_algebra(case) {
            Ok(found) if found.undecided && is_determined => {
                let mut again = self.by_intervals(case, LAST_TRY)?;
                if again.undecided {
                    again.absorb(found);
                }
                Ok(again)
            }
            Err(Error::Limit(_)) if is_determined => self.by_intervals(case, LAST_TRY),
            Err(Error::Limit(_)) => self.by_intervals(case, FIRST_TRY),
            other => other,
        }
    }

    /// The solutions among the points at which the variables are these polynomials in a root.
    fn at_roots(&self, case: &Case, roots: &[Real], variables: &[Polynomial]) -> Result<Solutions> {
        let mut found = Solutions::default();
        for root in roots {
            let place = Place::at_root(root, variables);
            let holds = place.satisfies(&[], &case.system, self.control)?;
            found.consider(holds, || case.point(place));
        }
        Ok(found)
    }

    pub fn by_intervals(&self, case: &Case, effort: Effort) -> Result<Solutions> {
        let system = &case.system;
        let control = self.control;
        let isolation = Constraints::new(system).isolate(&case.regions, effort, control)?;
        let mut found = Solutions {
            undecided: !isolation.exhaustive,
            ..Solutions::default()
        };
        if found.undecided && !effort.persist {
            return Ok(found);
        }
        for root in &isolation.roots {
            // The root's box may already show whether the other conditions hold.
            let unproved = (0..system.zero.len()).filter(|k| !root.equations.contains(k));
            let others: Vec<_> = unproved.map(|k| &system.zero[k]).collect();
            let mut place = Place::Enclosed(root.tight.clone());
            let mut holds = place.satisfies(&others, system, control)?;
            if holds == Some(false) {
                continue;
            }

            // Only the exact root decides a tie.
            if let Some(exact) = Place::exactly(root, system, control)? {
                place = exact;
                if holds.is_none() {
                    holds = place.satisfies(&[], system, control)?;
                }
            }
            found.consider(holds, || case.point(place));
        }
        Ok(found)
    }

    /// Fails with a limit if the algebra is too hard.
    fn by_algebra(&mut self, case: &Case) -> Result<Solutions> {
        match hull::examine(case, self.control)? {
            Finding::Cases(cases) => return self.solve(cases),
            Finding::Polytope(corners) => {
                let places = corners.into_iter().map(Place::Rational);
                return Ok(Solutions::from(Continuum {
                    conditions: case.conditions(),
                    points: places.map(|place| case.point(place)).collect(),
                    convex: true,
                }));
            }
            Finding::Nothing => {}
        }
        if let Some(cases) = signs_of_factors(case) {
            return self.solve(cases);
        }
        match self.by_groebner_basis(case)? {
            Some(found) => Ok(found),
            None => self.curved(case),
        }
    }

    /// Nothing if the complex solutions are infinitely many, and the basis shows no way to split them.
    fn by_groebner_basis(&mut self, case: &Case) -> Result<Option<Solutions>> {
        let system = &case.system;
        if system.zero.is_empty() {
            return Ok(None);
        }
        let mut ring = Ring::new(&Rationals, RATIONAL_WORK, self.control);
        for (equations, variables) in [(system.zero.clone(), system.variables), saturated(system)] {
            let basis = ring.basis(&equations, &mut Vec::new())?;
            if is_unit(&basis) {
                return Ok(Some(Solutions::default()));
            }

            // The members without a variable that saturation added are consequences of the case.
            let mut members: Vec<Multivariate> = basis.iter().map(|terms| unpack(terms)).collect();
            members.retain(|own| own.variables().iter().all(|&k| k < system.variables));
            if let Some(linear) = members.iter().find(|member| member.degree() == 1) {
                return self.solve([case.with_zero(linear.clone())]).map(Some);
            }
            if is_finite(&basis, variables) {
                let (minimal, coordinates) = every_root(&mut ring, basis, system.variables)?;
                let roots = real_roots(&minimal, self.control)?;
                return self.at_roots(case, &roots, &coordinates).map(Some);
            }

            // No factor of a member of a reduced basis is in the ideal, so each case has a larger one.
            if let Some(factors) = members.iter().find_map(split) {
                return self
                    .solve(factors.map(|factor| case.with_zero(factor)))
                    .map(Some);
            }
        }
        Ok(None)
    }
}

/// If some inequality has factors, the two cases in which their signs agree.
pub(super) fn signs_of_factors(case: &Case) -> Option<[Case; 2]> {
    let (place, factors) = first_split(case.system.inequalities())?;
    let systems = case.system.with_factors(place, factors);
    Some(systems.map(|system| case.changed(|own| *own = system)))
}

impl System {
    /// The two cases in which the factors of the inequality at this place have like signs.
    pub(super) fn with_factors(&self, place: usize, factors: [Multivariate; 2]) -> [System; 2] {
        let negated = factors.clone().map(|factor| -factor);
        let mut cases = [self.clone(), self.clone()];
        for (own, factors) in cases.iter_mut().zip([factors, negated]) {
            let (inequalities, place) = match place.checked_sub(own.nonnegative.len()) {
                Some(place) => (&mut own.positive, place),
                None => (&mut own.nonnegative, place),
            };
            inequalities.splice(place..=place, factors);
        }
        cases
    }
}
