//! Cases with infinitely many complex solutions, that are not evidently polytopes.
//!
//! Between two critical values of a variable, every slice of the solutions is alike. So a solution in one such slice
//! shows a continuum, and if there is none, all the solutions lie in the critical slices.

use super::case::Case;
use super::decompose::{FIRST_TRY, Solver};
use super::groebner::too_hard;
use super::{Continuum, Solutions, System, sweep};
use crate::algebraic::{rational_between, roots_between};
use crate::polynomial::Multivariate;
use crate::{Error, Rational, Real, Result};

impl Solver<'_> {
    pub fn curved(&mut self, case: &Case) -> Result<Solutions> {
        let mut faces = case.faces(&|_| true);
        let inside = faces.pop().ok_or_else(too_hard)?;
        let mut found = self.open(&inside)?;
        let boundary = self.solve(faces)?;

        // The curved parts of the boundary belong to the continuum inside, and only lend it their corners.
        if let [whole @ Continuum { convex: false, .. }] = &mut found.continua[..]
            && found.points.is_empty()
            && whole.conditions == inside.conditions()
        {
            whole.points.extend(boundary.points);
            for part in boundary.continua {
                let inner_members = usize::from(!part.convex);
                whole
                    .points
                    .extend(part.points.into_iter().skip(inner_members));
            }
            whole.conditions = case.conditions();
            found.undecided |= boundary.undecided;
        } else {
            found.absorb(boundary);
        }
        Ok(found)
    }

    /// A case whose inequalities are all strict.
    fn open(&mut self, case: &Case) -> Result<Solutions> {
        let found = self.by_intervals(case, FIRST_TRY)?;
        if !found.undecided {
            return Ok(found);
        }
        let variable = free_variable(&case.system).ok_or_else(too_hard)?;
        let critical = match sweep::critical(&case.system, variable, self.control) {
            Err(Error::Limit(_)) => None,
            other => Some(other?),
        };

        // The critical slices are those at the ends, and at the roots of the critical polynomials.
        let ends = [Rational::ZERO, Rational::ONE];
        let mut values = Vec::from(ends.clone().map(Real::from));
        let mut slices = Vec::from(ends.map(|end| case.with_value(variable, end)));
        for polynomial in critical.iter().flatten() {
            let roots = roots_between(polynomial, &Rational::ZERO, &Rational::ONE, self.control)?;
            if !roots.is_empty() {
                slices.push(case.with_zero(Multivariate::from_polynomial(polynomial, variable)));
            }
            values.extend(roots);
        }

        // Without the critical values, a solution in some slice of no special kind is taken for a continuum.
        if critical.is_none() {
            for k in 1..8 {
                values.extend([0, 1].map(|side| Rational::new(10_007 * k + side, 80_051).into()));
            }
        }

        // One slice is tried between each two values.
        values.sort_by(Real::compare);
        let between = values
            .windows(2)
            .filter_map(|pair| rational_between(&pair[0], &pair[1]));
        let samples = between.map(|value| case.with_value(variable, value));
        let sampled = self.solve_once(samples.collect())?;
        if let Some(member) = sampled.samples().next() {
            return Ok(Solutions::from(Continuum {
                conditions: case.conditions(),
                points: vec![member.clone()],
                convex: false,
            }));
        }
        if sampled.undecided || critical.is_none() {
            return Err(too_hard());
        }
        self.solve(slices)
    }
}

/// The first variable that has no equation to itself.
fn free_variable(system: &System) -> Option<usize> {
    (0..system.variables)
        .find(|&variable| system.zero.iter().all(|own| own.variables() != [variable]))
}
