//! Which Nash equilibria some beliefs support, where two players move once each.
//!
//! Inside a convex set of them, that often depends only on which actions are used. The middle of a face then decides
//! for all its inside, and where it fails the smaller faces are tried. Where more may matter, the answer says so.

use super::region::centre;
use super::{Candidates, Concept, Verdict, support, undecided};
use crate::set::{Completeness, Reason};
use crate::tree::Found;
use indexmap::IndexSet;
use selten_game::tree::{Behaviour, Tree};
use selten_math::{Control, Rational, Result};
use selten_verify::beliefs::Flaw;

pub(super) struct Sieve<'a> {
    pub tree: &'a Tree,
    pub concept: Concept,

    pub control: &'a Control,
}

impl Sieve<'_> {
    pub fn sift(&self, nash: Found) -> Result<Candidates> {
        // Replace each convex set by its faces of equilibria.
        let mut found = Candidates::of_profiles(nash).into_found();
        for set in std::mem::take(&mut found.sets) {
            self.add_faces(set, &mut found)?;
        }

        // Then test the corners themselves.
        let mut doubts = Completeness::Complete;
        let mut found = found.retaining(|profile| {
            let verdict = support(self.tree, profile, self.concept, self.control)?;
            if let Verdict::Undecided(infoset) = verdict {
                doubts.note(undecided(self.tree, infoset));
            }
            Ok(verdict.holds())
        })?;
        found.completeness.include(doubts);

        Ok(Candidates::of_profiles(found))
    }

    /// Adds the largest faces of a convex set that are equilibria throughout.
    fn add_faces(&self, set: Vec<usize>, found: &mut Found) -> Result<()> {
        let tree = self.tree;
        let mut faces = IndexSet::from([set]);
        let mut next = 0;
        while let Some(face) = faces.get_index(next).cloned() {
            self.control.report("faces", next as u64, None)?;
            next += 1;

            // Keep the face, or find the moves without one of which a smaller face might do.
            let corners = Vec::from_iter(face.iter().map(|&corner| &found.profiles[corner]));
            let middle = centre(&corners);
            let mut suspects = 0..tree.move_count();
            if let Some(infoset) = self.sensitive_set(&corners, &middle) {
                let player = &tree.players()[tree.mover(infoset)];
                found.completeness.note(Reason::BeliefsVary(player.clone()));
            } else {
                match support(tree, &middle, self.concept, self.control)? {
                    Verdict::Holds(_) => {
                        found.sets.push(face);
                        continue;
                    }
                    Verdict::Undecided(infoset) => {
                        found.completeness.note(undecided(tree, infoset));
                        continue;
                    }
                    Verdict::Fails(fault) if fault.flaw == Flaw::Consistency => {}
                    Verdict::Fails(fault) => suspects = tree.moves(fault.infoset),
                }
            }

            // A single corner is tested later, with all the others.
            for own in suspects.filter(|&own| !middle[own].is_zero()) {
                let mut smaller = face.clone();
                smaller.retain(|&corner| found.profiles[corner][own].is_zero());
                if smaller.len() > 1 {
                    faces.insert(smaller);
                }
            }
        }
        Ok(())
    }

    /// A set off the path for which more than the supports may matter, inside the hull of these corners.
    fn sensitive_set(&self, corners: &[&Behaviour], middle: &[Rational]) -> Option<usize> {
        let tree = self.tree;
        let mut is_reached = vec![false; tree.infoset_count()];
        for (node, _) in tree.reached(middle, 0) {
            if let Some(infoset) = tree.infoset_at(node) {
                is_reached[infoset] = true;
            }
        }
        let varies = |infoset: usize| {
            let moves = tree.moves(infoset);
            corners
                .iter()
                .any(|own| own[moves.clone()] != middle[moves.clone()])
        };

        // What varies after the set changes what its actions are worth. The other's one move before it is a surprise.
        (0..is_reached.len())
            .filter(|&infoset| !is_reached[infoset])
            .find(|&infoset| {
                let below = tree
                    .members(infoset)
                    .flat_map(|node| tree.subtree(node).skip(1));
                let behind_draws = tree
                    .lotteries()
                    .iter()
                    .any(|own| own.probabilities.contains(&Rational::ZERO));
                let above = tree
                    .members(infoset)
                    .filter(|_| behind_draws)
                    .flat_map(|node| tree.ancestors(node));
                below
                    .chain(above.map(|(node, _)| node))
                    .filter_map(|node| tree.infoset_at(node))
                    .any(varies)
            })
    }
}
