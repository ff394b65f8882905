//! Unions of regions. Two are one if the conditions of each that hold on the other admit nothing else (Bemporad, Fukuda and
//! Torrisi, "Convexity recognition of the union of polyhedra", 2001).

use super::{NONNEGATIVE, POSITIVE, Regions};
use crate::Result;
use crate::systems::System;

impl Regions<'_> {
    /// Fewer regions with the same union inside a domain. Regions that did not overlap there still do not.
    pub fn joined(&self, regions: Vec<System>, domain: &System) -> Result<Vec<System>> {
        let mut pending = Vec::new();
        for region in regions.iter().rev() {
            pending.extend(self.meet(region, domain)?);
        }
        let mut joined: Vec<System> = Vec::new();
        'next: while let Some(region) = pending.pop() {
            for place in 0..joined.len() {
                if let Some(union) = self.union(&joined[place], &region)? {
                    joined.remove(place);
                    pending.push(union);
                    continue 'next;
                }
            }
            joined.push(region);
        }
        let shortened = joined.iter().map(|own| self.shortened(own, domain));
        shortened.collect()
    }

    fn union(&self, first: &System, second: &System) -> Result<Option<System>> {
        let mut hull = System::default();
        for (own, other) in [(first, second), (second, first)] {
            let opposites = Vec::from_iter(own.zero.iter().map(|side| -side));
            for side in own.sides().chain(&opposites) {
                if own.positive.contains(side) && self.implies(other, side, &POSITIVE)? {
                    hull.positive.push(side.clone());
                } else if self.implies(other, side, &NONNEGATIVE)? {
                    hull.nonnegative.push(side.clone());
                }
            }
        }
        hull.normalize();
        Ok(self
            .uncovered(&hull, [first, second])?
            .is_empty()
            .then_some(hull))
    }

    /// Without the conditions that a domain and its other conditions imply.
    pub fn shortened(&self, region: &System, domain: &System) -> Result<System> {
        let mut all = region.clone();
        all.normalize();
        let mut conditions = Vec::from_iter(all.conditions());

        // The curved ones go first.
        conditions.sort_by_key(|(side, _)| side.degree());
        let mut kept = System::default();
        while let Some((side, signs)) = conditions.pop() {
            let mut others = kept.and(domain);
            for (other, signs) in &conditions {
                others = others.with(other, signs);
            }
            if side.degree() > 0 && !self.implies(&others, side, &signs)? {
                kept = kept.with(side, &signs);
            }
        }
        kept.normalize();
        Ok(kept)
    }
}
