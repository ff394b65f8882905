//! Cases that are as simple as their linear conditions can make them.

use super::Decider;
use crate::Result;
use crate::polynomial::Multivariate;
use crate::systems::System;
use crate::systems::case::{Case, primitive};
use crate::systems::decompose::signs_of_factors;
use crate::systems::factor::first_split;
use crate::systems::hull::Hull;

/// A case without linear equations, whose linear inequalities are the facets of a solid polytope. Its other
/// conditions have no evident factors, and cut through that polytope as far as its corners show.
pub(super) struct Patch {
    pub case: Case,
    pub hull: Hull,
}

impl Patch {
    pub fn is_polytope(&self) -> bool {
        self.case.system.is_linear()
    }

    /// Its conditions in a fixed order, by which it is known again.
    pub fn key(&self) -> System {
        let mut conditions = self.case.conditions();
        for sides in [&mut conditions.zero, &mut conditions.nonnegative] {
            sides.sort_by(|a, b| a.terms().cmp(b.terms()));
        }
        conditions
    }

    /// Whether conditions on the first variables evidently hold throughout.
    pub fn implies(&self, conditions: &System) -> bool {
        let own = &self.case.system;
        let vanishes = |side: &Multivariate| {
            side.is_zero() || own.zero.contains(side) || own.zero.contains(&-side)
        };
        let is_nonnegative = |side: &Multivariate| {
            vanishes(side)
                || own.nonnegative.contains(side)
                || self
                    .hull
                    .one_sided_signs(side)
                    .is_some_and(|signs| !signs.negative)
        };
        let inside = |side| primitive(&self.case.inside(side));
        conditions.zero.iter().all(|side| vanishes(&inside(side)))
            && conditions
                .nonnegative
                .iter()
                .all(|side| is_nonnegative(&inside(side)))
    }
}

impl Decider<'_> {
    /// Together they have the solutions of the case. Some may still have none.
    pub(super) fn patches(&self, case: Case) -> Result<Vec<Patch>> {
        let mut pending = vec![case];
        let mut patches = Vec::new();
        while let Some(patch) = self.next_patch(&mut pending)? {
            patches.push(patch);
        }
        Ok(patches)
    }

    pub(super) fn first_patch(&self, case: Case) -> Result<Option<Patch>> {
        self.next_patch(&mut vec![case])
    }

    fn next_patch(&self, pending: &mut Vec<Case>) -> Result<Option<Patch>> {
        while let Some(mut case) = pending.pop() {
            self.count_case()?;
            if !case.simplify(self.control)? {
                continue;
            }
            let hull = Hull::new(&case.system, self.control)?;
            if hull.is_empty() {
                continue;
            }
            let simpler = by_inequalities(&mut case, &hull)
                .or_else(|| by_equations(&case, &hull))
                .or_else(|| signs_of_factors(&case).map(Vec::from));
            match simpler {
                Some(cases) => pending.extend(cases),
                None => return Ok(Some(Patch { case, hull })),
            }
        }
        Ok(None)
    }
}

/// Drops the inequalities that always hold. Gives other cases if one holds at best as an equation.
fn by_inequalities(case: &mut Case, hull: &Hull) -> Option<Vec<Case>> {
    let mut kept = Vec::new();
    let mut has_uncoupled = false;
    for inequality in &case.system.nonnegative {
        let Some(signs) = hull.one_sided_signs(inequality) else {
            kept.push(inequality.clone());
            continue;
        };
        if !signs.positive {
            return Some(Vec::from_iter(
                signs.zero.then(|| case.with_zero(inequality.clone())),
            ));
        }
        if hull.facets().contains(inequality) {
            kept.push(inequality.clone());
        } else {
            has_uncoupled |= inequality.degree() == 1 && inequality.variables().len() > 1;
        }
    }
    case.system.nonnegative = kept;

    // The polytope may now be a product of more factors, on which more signs are known.
    has_uncoupled.then(|| vec![case.clone()])
}

fn by_equations(case: &Case, hull: &Hull) -> Option<Vec<Case>> {
    let equations = &case.system.zero;
    for equation in equations {
        let Some(signs) = hull.one_sided_signs(equation) else {
            continue;
        };
        if !signs.zero {
            return Some(Vec::new());
        }
        // It vanishes on whole faces, and each of those lies in a facet that misses a corner at which it does not.
        let facets = hull.facets_away_from_zeros(equation);
        return Some(Vec::from_iter(
            facets.into_iter().map(|facet| case.with_zero(facet)),
        ));
    }
    if let Some((place, factors)) = first_split(equations) {
        let cases = factors.map(|factor| case.changed(|system| system.zero[place] = factor));
        return Some(cases.into());
    }
    with_lower_degree(case).map(|case| vec![case])
}

/// The case with one condition of a lower degree, by subtracting a multiple of an equation.
fn with_lower_degree(case: &Case) -> Option<Case> {
    let system = &case.system;
    for (place, equation) in system.zero.iter().enumerate() {
        let (top, leading) = &equation.terms()[0];
        for (other, side) in system.zero.iter().chain(&system.nonnegative).enumerate() {
            let rest = side - equation.scaled(&(side.coefficient(top) / leading));
            if other != place && rest.degree() < side.degree() {
                return Some(
                    case.changed(|system| match other.checked_sub(system.zero.len()) {
                        Some(inequality) => system.nonnegative[inequality] = rest,
                        None => system.zero[other] = rest,
                    }),
                );
            }
        }
    }
    None
}
