//! One step of the double description method (Motzkin, Raiffa, Thompson and Thrall, 1953; Fukuda and Prodon, 1996).
//!
//! A cone or a polytope is kept as its *generators*, the extreme rays or the corners, each with the planes on which it
//! lies. A cut keeps those on its good side, and adds one on each edge that it crosses. Two generators span an edge if
//! no third lies on every plane that both lie on, so degeneracy costs nothing extra.

use std::cmp::Ordering;

use super::Bits;
use crate::{Control, Error, Result};

/// The stop is polled once in this many tests for an edge.
const TESTS_BETWEEN_CHECKS: usize = 64;

/// An edge from a generator above the cutting plane to one below it.
pub(super) struct Edge {
    pub above: usize,
    pub below: usize,
    planes: Bits,
}

/// A cut by a half-space.
pub(super) struct Cut {
    /// The number that the cutting plane gets.
    pub plane: usize,
    /// By generator, the side of the plane on which it lies. Those below it go.
    pub sides: Vec<Ordering>,
}

impl Cut {
    pub fn count_below(&self) -> usize {
        self.sides.iter().filter(|side| side.is_lt()).count()
    }

    /// The edges that the plane crosses, unless that would leave more than `most` generators.
    ///
    /// Every edge is known to lie on `least_planes` planes, and so does any generator that disproves one.
    pub fn edges<T>(
        &self,
        generators: &[(T, Bits)],
        least_planes: usize,
        most: usize,
        control: &Control,
    ) -> Result<Vec<Edge>> {
        let mut edges = Vec::new();
        if !self.sides.contains(&Ordering::Greater) {
            return Ok(edges);
        }
        let kept = generators.len() - self.count_below();
        let mut near: Vec<(usize, Bits)> = Vec::new();
        let mut tests = 0usize;
        for below in (0..generators.len()).filter(|&index| self.sides[index].is_lt()) {
            // Only generators that share enough planes with this one matter, and only for the planes they share.
            let (_, own) = &generators[below];
            near.clear();
            for (other, (_, planes)) in generators.iter().enumerate() {
                if planes.count_common(own) >= least_planes && other != below {
                    near.push((other, planes.intersection(own)));
                }
            }

            for (above, shared) in near.iter().filter(|(other, _)| self.sides[*other].is_gt()) {
                let is_disproved = near
                    .iter()
                    .any(|(third, planes)| third != above && shared.is_subset(planes));
                if !is_disproved {
                    edges.push(Edge {
                        above: *above,
                        below,
                        planes: shared.clone(),
                    });
                }
                tests += 1;
                if tests.is_multiple_of(TESTS_BETWEEN_CHECKS) {
                    control.check()?;
                }
            }

            if kept + edges.len() > most {
                return Err(Error::Limit(format!(
                    "the search met more than {most} corners, which is the limit at this size"
                )));
            }
            control.check()?;
        }
        Ok(edges)
    }

    /// Makes the cut. `crossing` gives the generator at which an edge meets the plane.
    pub fn apply<T>(
        &self,
        generators: &mut Vec<(T, Bits)>,
        edges: Vec<Edge>,
        mut crossing: impl FnMut(&[(T, Bits)], &Edge) -> T,
        control: &Control,
    ) -> Result<()> {
        let mut crossings = Vec::with_capacity(edges.len());
        for mut edge in edges {
            control.check()?;
            edge.planes.insert(self.plane);
            crossings.push((crossing(generators, &edge), edge.planes));
        }

        for ((_, planes), side) in generators.iter_mut().zip(&self.sides) {
            if side.is_eq() {
                planes.insert(self.plane);
            }
        }
        let mut sides = self.sides.iter();
        generators.retain(|_| sides.next() != Some(&Ordering::Less));
        generators.append(&mut crossings);
        Ok(())
    }
}
