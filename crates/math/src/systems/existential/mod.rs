//! Whether a system has a solution, with one that shows it, and the supremum of a function on its solutions.
//!
//! The variables need not be bounded or numbered in a row, and inequalities may be strict. The cheapest means that
//! applies is used: independent parts, substitution, a linear program, factors, a quadratic program, and last a
//! cylindrical decomposition. The work is counted, and what exceeds its limit fails with a limit.

mod equations;
mod parts;
mod quadratic;
mod slices;
mod supremum;

use std::cell::Cell;
use std::collections::BTreeMap;

pub use supremum::Supremum;

use super::case::tidy;
use super::groebner::too_hard;
use super::relaxation::Relaxation;
use super::sweep::split_by_derivative;
use super::{System, split, unless_too_hard};
use crate::elementary::Point;
use crate::polynomial::{Formula, Multivariate};
use crate::{Control, Rational, Real, Result};

/// A solution. A variable that it does not name may have any value, and is taken to be 0.
///
/// It is exact, unless a value had to be worked out from irrational ones of high degree.
#[derive(Clone, Debug, Default)]
pub struct Witness(BTreeMap<usize, Real>);

impl Witness {
    pub fn get(&self, variable: usize) -> Real {
        let value = self.0.get(&variable).cloned();
        value.unwrap_or(Rational::ZERO.into())
    }

    /// Of a formula that is defined here.
    pub fn value(&self, formula: &Formula, control: &Control) -> Result<Real> {
        let point = Point {
            values: &|variable| self.get(variable),
            control,
        };
        point.value(formula)?.ok_or_else(too_hard)
    }

    fn with(mut self, variable: usize, value: Real) -> Witness {
        self.0.insert(variable, value);
        self
    }

    fn and(mut self, other: Witness) -> Witness {
        self.0.extend(other.0);
        self
    }
}

/// Decides systems in any variables.
pub struct Existential<'a> {
    cases_left: Cell<usize>,
    control: &'a Control,
}

impl<'a> Existential<'a> {
    /// The limit on cases holds for all its calls together.
    pub fn new(most_cases: usize, control: &'a Control) -> Existential<'a> {
        Existential {
            cases_left: most_cases.into(),
            control,
        }
    }

    /// For a caller whose own cases are to count towards the limit.
    pub fn count_case(&self) -> Result<()> {
        let left = self.cases_left.get().checked_sub(1);
        self.cases_left.set(left.ok_or_else(too_hard)?);
        self.control.check()
    }

    /// Nothing if it is proved that there is none.
    pub fn solution(&self, system: &System) -> Result<Option<Witness>> {
        let mut system = system.clone();
        if !tidy(&mut system) {
            return Ok(None);
        }

        // A part without a solution outweighs one that is too hard. Those that are curved are likelier to have none.
        let mut parts = system.parts();
        parts.sort_by_key(System::is_linear);
        let mut whole = Some(Witness::default());
        for part in parts {
            self.control.check()?;
            let solve = || self.connected(&part);
            match unless_too_hard(stacker::maybe_grow(64 << 10, 1 << 20, solve))? {
                Some(Some(found)) => whole = whole.map(|whole| whole.and(found)),
                Some(None) => return Ok(None),
                None => whole = None,
            }
        }
        whole.map(Some).ok_or_else(too_hard)
    }

    /// A tidy system whose conditions are all linked by their variables.
    fn connected(&self, system: &System) -> Result<Option<Witness>> {
        if let [only] = system.occurring()[..] {
            return self.on_line(system, only);
        }
        self.count_case()?;
        if system.is_linear() {
            return self.linear(system);
        }
        if !system.may_hold(self.control)? {
            return Ok(None);
        }
        if !system.zero.is_empty() {
            return self.with_equations(system);
        }

        // One quadratic on a polyhedron is the usual case.
        let mut polyhedron = system.clone();
        let curved = Vec::from_iter(polyhedron.positive.extract_if(.., |own| own.degree() > 1));
        if let [only] = &curved[..]
            && only.degree() == 2
            && polyhedron.is_linear()
        {
            return self.where_positive(&polyhedron, only);
        }
        if let Some(cases) = signs_of_factors(system) {
            return self.first_of(cases, |case| self.solution(&case));
        }

        // A weak inequality is strict or an equation, and the second is asked only where it can matter.
        if let Some(place) = self.weak_that_matters(system)? {
            let mut cases = [system.clone(), system.clone()];
            let side = cases[0].nonnegative.remove(place);
            cases[0].positive.push(side.clone());
            cases[1].zero.push(side);
            return self.first_of(cases, |case| self.solution(&case));
        }
        self.by_slices(&system.interior())
    }

    /// A weak inequality that is curved, or else one that leaves the polyhedron no interior. If there is neither, the
    /// curved conditions are open, and hold somewhere in the interior if they hold at all.
    fn weak_that_matters(&self, system: &System) -> Result<Option<usize>> {
        let mut weak = system.nonnegative.iter();
        if let Some(place) = weak.position(|own| own.degree() > 1) {
            return Ok(Some(place));
        }
        let mut polyhedron = system.clone();
        polyhedron.positive.retain(|own| own.degree() <= 1);
        let has_interior = polyhedron.interior().may_hold(self.control)?;
        Ok((!has_interior && !system.nonnegative.is_empty()).then_some(0))
    }

    fn linear(&self, system: &System) -> Result<Option<Witness>> {
        let Some(values) = Relaxation::new(system).solution(self.control)? else {
            return Ok(None);
        };
        let mut witness = Witness::default();
        for (monomial, value) in values {
            for (variable, _) in monomial.powers() {
                witness.0.insert(variable, value.clone().into());
            }
        }
        Ok(Some(witness))
    }

    /// A solution in one case outweighs another case that is too hard.
    fn first_of<T>(
        &self,
        cases: impl IntoIterator<Item = T>,
        solve: impl Fn(T) -> Result<Option<Witness>>,
    ) -> Result<Option<Witness>> {
        let mut otherwise = Ok(None);
        for case in cases {
            match unless_too_hard(solve(case))? {
                Some(Some(found)) => return Ok(Some(found)),
                Some(None) => {}
                None => otherwise = Err(too_hard()),
            }
        }
        otherwise
    }
}

fn factors(polynomial: &Multivariate) -> Option<[Multivariate; 2]> {
    if polynomial.degree() < 2 {
        return None;
    }
    split(polynomial).or_else(|| split_by_derivative(polynomial))
}

/// If some inequality has factors, the two cases in which their signs agree.
fn signs_of_factors(system: &System) -> Option<[System; 2]> {
    let mut inequalities = system.inequalities().enumerate();
    let (place, factors) = inequalities.find_map(|(place, own)| Some((place, factors(own)?)))?;
    Some(system.with_factors(place, factors))
}
