//! The supremum of a quotient of polynomials on the solutions of a system.
//!
//! Unless it is a quadratic program, the supremum is a critical value of t in the system with `objective > t`.

use super::slices::samples;
use super::{Existential, Witness};
use crate::polynomial::{Formula, Multivariate, Polynomial};
use crate::systems::System;
use crate::systems::groebner::too_hard;
use crate::{Rational, Real, Result};

#[derive(Clone, Debug)]
pub enum Supremum {
    Attained(Real, Witness),
    Approached(Real),
    Unbounded,
}

impl Existential<'_> {
    /// Nothing if the system has no solution. The objective's denominator is positive on it, or negative on it.
    pub fn supremum(&self, system: &System, objective: &Formula) -> Result<Option<Supremum>> {
        let Some(some) = self.solution(system)? else {
            return Ok(None);
        };
        let part = system.clone().take_linked(&objective.variables());
        let found = match objective.as_multivariate() {
            Some(quadratic) if quadratic.degree() <= 2 && part.is_linear() => {
                self.of_quadratic(&part, quadratic)?
            }
            _ => self.by_levels(&part, objective, &some)?,
        };
        Ok(Some(match found {
            Supremum::Attained(value, point) => Supremum::Attained(value, some.and(point)),
            other => other,
        }))
    }

    fn of_quadratic(&self, polyhedron: &System, quadratic: &Multivariate) -> Result<Supremum> {
        let mut best = None;
        if !self.climb(polyhedron, quadratic, &mut best)? {
            return Ok(Supremum::Unbounded);
        }
        let peak = best.ok_or_else(too_hard)?;
        Ok(match peak.is_attained {
            true => Supremum::Attained(peak.value.into(), peak.point),
            false => Supremum::Approached(peak.value.into()),
        })
    }

    /// `some` is a solution.
    fn by_levels(&self, system: &System, objective: &Formula, some: &Witness) -> Result<Supremum> {
        let divisor = some.value(&objective.denominator().clone().into(), self.control)?;
        let is_negative = divisor.compare(&Rational::ZERO.into()).is_lt();
        let excess = |level: Multivariate| {
            let excess = objective.numerator() - level * objective.denominator();
            if is_negative { -excess } else { excess }
        };
        let above = |level: Multivariate| {
            let mut higher = system.clone();
            higher.positive.push(excess(level));
            higher
        };

        let variables = system.occurring().into_iter().chain(objective.variables());
        let spare = variables.max().map_or(0, |last| last + 1);
        let levels = self.critical_values(&above(Multivariate::variable(spare)), spare)?;

        // The samples that the objective passes come first, and the supremum is the level after the last of them.
        let samples = samples(&levels);
        let mut passed = 0;
        let mut unpassed = samples.len();
        while passed < unpassed {
            let middle = usize::midpoint(passed, unpassed);
            match self.solution(&above(samples[middle].clone().into()))? {
                Some(_) => passed = middle + 1,
                None => unpassed = middle,
            }
        }
        let Some(value) = levels.get(passed.checked_sub(1).ok_or_else(too_hard)?) else {
            return Ok(Supremum::Unbounded);
        };

        let mut top = system.clone();
        match value {
            Real::Rational(value) => top.zero.push(excess(value.clone().into())),
            Real::Algebraic(value) => {
                // It is the only root of its polynomial between the samples on either side.
                let level = Multivariate::variable(spare);
                let defining = Polynomial::from_integers(value.polynomial());
                top.zero.push(excess(level.clone()));
                top.zero
                    .push(Multivariate::from_polynomial(&defining, spare));
                top.positive
                    .push(&level - Multivariate::from(samples[passed - 1].clone()));
                top.positive
                    .push(Multivariate::from(samples[passed].clone()) - level);
            }
            Real::Approximate(_) => return Err(too_hard()),
        }
        Ok(match self.highest_point(top, objective)? {
            Some(point) => Supremum::Attained(value.clone(), point),
            None => Supremum::Approached(value.clone()),
        })
    }

    /// A solution of a system that holds only at highest points. Inside the conditions the slopes are zero, which is
    /// the quickest way to one.
    fn highest_point(&self, top: System, objective: &Formula) -> Result<Option<Witness>> {
        let mut level = top.clone();
        for variable in objective.variables() {
            let slope = objective.derivative(variable);
            level.zero.push(slope.numerator().clone());
        }
        self.first_of([level, top], |case| self.solution(&case))
    }
}
