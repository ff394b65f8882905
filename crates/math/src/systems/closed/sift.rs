//! Sifting sets by a test that asks only for the signs of polynomials.
//!
//! The test is put to the whole inside of a patch at once. If it asks for a sign that may change there, the patch is cut
//! where it does. If it fails, the boundary is tried.

use super::patch::Patch;
use super::{Cell, Decider, unless_too_hard, whole};
use crate::Result;
use crate::polynomial::Multivariate;
use crate::systems::System;
use crate::systems::case::Case;
use rustc_hash::FxHashMap;

/// The parts of some sets that pass a test.
pub struct Sifted {
    pub passed: Vec<System>,
    /// Whether all the rest is known to fail.
    pub is_whole: bool,
}

struct Sieve<'a> {
    sifted: Sifted,
    /// By the conditions of a patch: whether all of it passes. Nothing while it is being examined.
    verdicts: FxHashMap<System, Option<bool>>,
    test: &'a dyn Fn(&Cell) -> Result<bool>,
    decider: &'a Decider<'a>,
}

impl Decider<'_> {
    /// The solutions that pass a test. All the points that pass it must be a closed set.
    pub fn sift(&self, systems: &[System], test: &dyn Fn(&Cell) -> Result<bool>) -> Result<Sifted> {
        let mut sieve = Sieve {
            sifted: Sifted {
                passed: Vec::new(),
                is_whole: true,
            },
            verdicts: FxHashMap::default(),
            test,
            decider: self,
        };
        sieve.all_pass(systems.iter().map(whole))?;
        Ok(sieve.sifted)
    }
}

impl Sieve<'_> {
    /// Adds what passes of each case, and says whether that is all.
    fn all_pass(&mut self, cases: impl Iterator<Item = Case>) -> Result<bool> {
        let mut all_pass = true;
        for case in cases {
            for patch in self.decider.patches(case)? {
                let conditions = patch.key();
                if !self.verdicts.contains_key(&conditions) {
                    self.verdicts.insert(conditions.clone(), None);
                    let passes = stacker::maybe_grow(64 << 10, 1 << 20, || self.passes(&patch))?;
                    self.verdicts.insert(conditions.clone(), Some(passes));
                }

                // A cut that leads back to its own patch decides nothing.
                self.sifted.is_whole &= self.verdicts[&conditions].is_some();
                all_pass &= self.verdicts[&conditions] == Some(true);
            }
        }
        Ok(all_pass)
    }

    fn passes(&mut self, patch: &Patch) -> Result<bool> {
        let Patch { case, .. } = patch;
        let is_empty = !patch.is_polytope()
            && unless_too_hard(self.decider.is_solvable(&case.system))? == Some(false);
        if is_empty || self.sifted.passed.iter().any(|known| patch.implies(known)) {
            return Ok(true);
        }

        let before = self.sifted.passed.len();
        let cell = Cell::inside(patch, self.decider.control);
        let tight = |side: &Multivariate| case.with_zero(side.clone());
        let boundary = case.system.nonnegative.iter();
        let passes = match (unless_too_hard((self.test)(&cell))?, cell.cut.get()) {
            // What is curved may have a boundary that is no limit of its inside.
            (Some(true), _) => {
                let doubtful =
                    boundary.filter(|side| side.degree() > 1 || !case.system.zero.is_empty());
                let passes = self.all_pass(doubtful.map(tight))?;
                self.sifted.is_whole &= passes;
                passes
            }
            (None, Some(cut)) => {
                let halves = [cut.clone(), -cut].into_iter();
                self.all_pass(
                    halves.map(|half| case.changed(|system| system.nonnegative.push(half))),
                )?
            }
            (verdict, _) => {
                self.sifted.is_whole &= verdict.is_some();
                self.all_pass(boundary.map(tight))?;
                false
            }
        };
        if passes {
            self.sifted.passed.truncate(before);
            self.sifted.passed.push(case.conditions());
        }
        Ok(passes)
    }
}
