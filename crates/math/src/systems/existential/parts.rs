//! Taking a system apart: its variables, and the conditions that they link.

use rustc_hash::FxHashSet;

use crate::systems::System;

impl System {
    /// The variables that occur, in order.
    pub fn occurring(&self) -> Vec<usize> {
        let mut variables = Vec::from_iter(self.sides().flat_map(|side| side.variables()));
        variables.sort_unstable();
        variables.dedup();
        variables
    }

    /// Takes out the conditions that hold one of these variables, and those that are linked to them by others.
    pub fn take_linked(&mut self, variables: &[usize]) -> System {
        let mut linked = FxHashSet::from_iter(variables.iter().copied());
        let mut part = System::default();
        loop {
            let known = linked.len();
            let kinds = [
                (&mut self.zero, &mut part.zero),
                (&mut self.nonnegative, &mut part.nonnegative),
                (&mut self.positive, &mut part.positive),
            ];
            for (rest, taken) in kinds {
                taken.extend(rest.extract_if(.., |side| {
                    let mut powers = side.terms().iter().flat_map(|term| term.0.powers());
                    powers.any(|(variable, _)| linked.contains(&variable))
                }));
            }
            linked.extend(part.occurring());
            if linked.len() == known {
                return part;
            }
        }
    }

    /// No two of them share a variable. Constant conditions are left out.
    pub(super) fn parts(mut self) -> Vec<System> {
        let mut parts = Vec::new();
        for variable in self.occurring() {
            let part = self.take_linked(&[variable]);
            if part.sides().next().is_some() {
                parts.push(part);
            }
        }
        parts
    }

    /// With its weak inequalities made strict.
    pub fn interior(&self) -> System {
        let mut open = self.clone();
        open.positive.append(&mut open.nonnegative);
        open
    }

    /// With its strict inequalities made weak.
    pub(super) fn weakened(&self) -> System {
        let mut closed = self.clone();
        closed.nonnegative.append(&mut closed.positive);
        closed
    }

    /// With its variables numbered from 0, and the old number of each.
    pub(super) fn compact(&self) -> (System, Vec<usize>) {
        let names = self.occurring();
        let place = |variable: usize| names.partition_point(|&name| name < variable);
        let system = self.map(names.len(), &|side| side.renamed(&place));
        (system, names)
    }
}
