//! Two polytopes as one, if their union is convex.
//!
//! It is then their envelope: what the facets of each that hold on the other enclose (Bemporad, Fukuda and Torrisi, 2001).

use super::Decider;
use super::patch::Patch;
use crate::Result;
use crate::polynomial::Multivariate;
use crate::systems::case::Case;
use itertools::iproduct;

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
