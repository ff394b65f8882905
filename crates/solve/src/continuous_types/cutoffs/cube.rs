//! Conditions on a layout's unknowns, solved in the unit cube, where [`System::solve`] works.

use super::conditions::Condition;
use super::face::Confinement;
use super::layout::Layout;
use selten_math::polynomial::Multivariate;
use selten_math::systems::{Point, Solutions, System};
use selten_math::{Error, Rational, Real, Result};

/// The highest product of the degrees of one system's equations, and the most systems of one layout.
const MAX_ROOTS: usize = 256;
const MAX_SYSTEMS: usize = 4_000;

pub struct Cube<'a> {
    layout: &'a Layout<'a>,
    /// By unknown: the numerator and denominator of its value, in its coordinate.
    fractions: Vec<(Multivariate, Multivariate)>,
    systems_left: usize,
}

fn too_hard() -> Error {
    Error::Limit("the equations of the cutoffs are too hard to solve exactly".into())
}

impl<'a> Cube<'a> {
    /// An unknown without a top is `low + u / (1 − u)`. It is a limit if one has no bottom.
    pub fn new(layout: &'a Layout<'a>) -> Result<Cube<'a>> {
        let mut fractions = Vec::new();
        for (unknown, span) in layout.spans.iter().enumerate() {
            let share = Multivariate::variable(unknown);
            let low = span.low.clone().ok_or_else(too_hard)?;
            fractions.push(match &span.high {
                Some(high) => (
                    share.scaled(&(high - &low)) + Multivariate::from(low),
                    Multivariate::one(),
                ),
                None => {
                    let rest = Multivariate::one() - &share;
                    (rest.scaled(&low) + share, rest)
                }
            });
        }
        Ok(Cube {
            layout,
            fractions,
            systems_left: MAX_SYSTEMS,
        })
    }

    /// By unknown. Nothing if one is infinite.
    pub fn values(&self, point: &Point) -> Result<Option<Vec<Real>>> {
        let values = point.quotients(&self.fractions, self.layout.model.control)?;
        Ok(values.into_iter().collect())
    }

    /// The same conditions on the coordinates.
    fn within(&self, system: &System) -> System {
        let first = self.layout.variable(0);
        system.map(self.fractions.len(), &|side| {
            let mut side = side.renamed(&|own| own - first);
            for unknown in side.variables() {
                let (top, bottom) = &self.fractions[unknown];
                side = side.at_fraction(unknown, top, bottom);
            }
            side
        })
    }

    /// The whole system of some conditions on a face. An unknown that is not decided is put at its low end.
    pub fn system(&self, face: &Confinement, conditions: &System) -> Result<System> {
        let mut degrees = conditions.zero.iter().map(|side| side.degree().max(1));
        let roots = degrees.try_fold(1usize, usize::checked_mul);
        if roots.is_none_or(|roots| roots > MAX_ROOTS) {
            return Err(too_hard());
        }

        let mut system = conditions.clone();
        for (unknown, value) in face.values.iter().enumerate() {
            let low = self.layout.spans[unknown].low.clone().unwrap_or_default();
            let gap = self.layout.unknown(unknown) - value.clone().unwrap_or(low.into());
            system.zero.extend((!gap.is_zero()).then_some(gap));
        }
        let mut system = self.within(&system);
        for (unknown, span) in self.layout.spans.iter().enumerate() {
            let share = Multivariate::variable(unknown);
            let rest = Multivariate::from(Rational::ONE) - &share;
            match &span.high {
                Some(_) if span.high == span.low => system.zero.push(share.clone()),
                Some(_) => system.nonnegative.push(rest),
                None => system.positive.push(rest),
            }
            system.nonnegative.push(share);
        }
        Ok(system)
    }

    /// Every point of a face that meets all the conditions.
    pub fn solve(
        &mut self,
        face: &Confinement,
        mut conditions: Vec<Condition>,
    ) -> Result<Solutions> {
        conditions.sort_by_key(|own| (own.ways.len() > 1, !own.is_equation, own.ways.len()));
        let mut found = Solutions::default();
        self.branch(face, face.region.clone(), &conditions, &mut found)?;
        Ok(found)
    }

    fn branch(
        &mut self,
        face: &Confinement,
        mut system: System,
        mut pending: &[Condition],
        found: &mut Solutions,
    ) -> Result<()> {
        let control = self.layout.model.control;
        while let Some(([only], rest)) = pending.split_first().map(|own| (&own.0.ways[..], own.1)) {
            system = system.and(only);
            pending = rest;
        }
        self.systems_left = self.systems_left.checked_sub(1).ok_or_else(too_hard)?;
        if !system.may_hold(control)? {
            return Ok(());
        }

        // The pieces of an inequality are branched on only where the equations leave a continuum.
        if !pending.first().is_some_and(|next| next.is_equation) {
            let solutions = self.system(face, &system)?.solve(control)?;
            if pending.is_empty() || solutions.continua.is_empty() {
                for point in solutions.points {
                    found
                        .points
                        .extend(self.may_meet(&point, pending)?.then_some(point));
                }
                found.continua.extend(solutions.continua);
                found.undecided |= solutions.undecided;
                return Ok(());
            }
        }
        for way in &pending[0].ways {
            self.branch(face, system.and(way), &pending[1..], found)?;
        }
        Ok(())
    }

    fn may_meet(&self, point: &Point, conditions: &[Condition]) -> Result<bool> {
        for condition in conditions {
            let mut may_hold = false;
            for way in &condition.ways {
                may_hold = may_hold
                    || point.touches(&self.within(way), self.layout.model.control)? != Some(false);
            }
            if !may_hold {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
