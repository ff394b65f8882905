//! Convex sets: the hull of some points, and two polytopes as one.
//!
//! A union that is convex is the envelope of its parts: what the facets of each that hold on the other enclose (Bemporad, Fukuda and Torrisi, 2001).

use super::Decider;
use super::patch::Patch;
use crate::polynomial::{Monomial, Multivariate};
use crate::polytope::Polyhedron;
use crate::systems::System;
use crate::systems::case::Case;
use crate::{Control, Rational, Result};
use itertools::iproduct;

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
}

impl Decider<'_> {
    /// Nothing unless they span the same space.
    pub(super) fn merged(&self, first: &Patch, second: &Patch) -> Result<Option<Case>> {
        if !first.is_polytope()
            || !second.is_polytope()
            || first.case.origin() != second.case.origin()
        {
            return Ok(None);
        }
        let variables = first.case.system.variables;
        let mut envelope = first.case.changed(|system| {
            let unit = (0..variables).map(Multivariate::variable);
            system.nonnegative = unit
                .flat_map(|own| [Multivariate::one() - &own, own])
                .collect();
        });
        let mut crossed = [Vec::new(), Vec::new()];
        for ([own, other], crossed) in [[first, second], [second, first]]
            .into_iter()
            .zip(&mut crossed)
        {
            for facet in own.hull.facets() {
                match other.hull.one_sided_signs(facet) {
                    Some(signs) if !signs.negative => {
                        envelope.system.nonnegative.push(facet.clone())
                    }
                    _ => crossed.push(-facet),
                }
            }
        }

        // No solid part of the envelope may lie beyond a facet of each.
        for (own, other) in iproduct!(&crossed[0], &crossed[1]) {
            let beyond =
                envelope.changed(|system| system.nonnegative.extend([own.clone(), other.clone()]));
            if self
                .first_patch(beyond)?
                .is_some_and(|rest| rest.case.system.variables == variables)
            {
                return Ok(None);
            }
        }
        Ok(Some(envelope))
    }
}
