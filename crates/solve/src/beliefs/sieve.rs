//! Which members of a larger set of profiles some beliefs make equilibria.
//!
//! Inside a convex set of them, that often depends only on which actions are used. The middle of a face then decides
//! for all its inside, and where it fails the smaller faces are tried. Where more may matter, the answer says so.

use indexmap::IndexSet;
use itertools::Itertools;

use super::region::centre;
use super::support::inferences;
use super::{Candidates, Concept, Verdict, support, undecided};
use crate::set::{Completeness, Reason};
use crate::tree::{Found, movers};
use selten_game::tree::{Behaviour, Tree};
use selten_math::{Control, Rational, Result};
use selten_verify::beliefs::Flaw;

pub(super) struct Sieve<'a> {
    pub tree: &'a Tree,
    pub concept: Concept,
    /// The larger set is that of the Nash equilibria.
    pub is_bilinear: bool,
    pub control: &'a Control,
}

impl Sieve<'_> {
    pub fn sift(&self, mut larger: Candidates) -> Result<Candidates> {
        // An irrational profile cannot be tested exactly. It stays if it is isolated and no belief is left to find.
        let components = larger.components.by_corner();
        let sizes = components.iter().counts();
        let mut irrational = Vec::new();
        let mut needs_test = Vec::new();
        for (one, component) in larger.corners.iter().zip(components) {
            let is_proved = one.irrational.is_some()
                && sizes[component] == 1
                && self.unchecked_sets(&one.profile)?.is_empty();
            if is_proved {
                irrational.push(one.clone());
            }
            needs_test.push(!is_proved);
        }
        larger.retain(&needs_test);

        // Replace each convex set by its faces of equilibria.
        let mut found = larger.into_found();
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

        let mut equilibria = Candidates::of_profiles(found);
        equilibria.append(Candidates::isolated(irrational));
        Ok(equilibria)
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
            if let Some(infoset) = self.sensitive_set(&corners, &middle)? {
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

    /// The sets at which the larger set does not see to rationality.
    fn unchecked_sets(&self, profile: &[Rational]) -> Result<Vec<usize>> {
        let tree = self.tree;
        let mut is_checked = vec![false; tree.infoset_count()];

        // The agents' equations also cover the sets at which the strategies alone give a belief.
        if !self.is_bilinear {
            let inferences = inferences(tree, profile, self.concept, self.control)?;
            for (is_checked, inference) in is_checked.iter_mut().zip(inferences) {
                *is_checked = inference.is_none_or(|inference| {
                    self.concept > Concept::Weak
                        && inference.surprises.iter().flatten().any(Vec::is_empty)
                });
            }
        }

        // Any Nash equilibrium is rational on its path.
        for infoset in tree
            .reached(profile, 0)
            .filter_map(|(node, _)| tree.infoset_at(node))
        {
            is_checked[infoset] = true;
        }
        Ok((0..is_checked.len())
            .filter(|&set| !is_checked[set])
            .collect())
    }

    /// An unchecked set for which more than the supports may matter, inside the hull of these corners.
    fn sensitive_set(&self, corners: &[&Behaviour], middle: &[Rational]) -> Result<Option<usize>> {
        let tree = self.tree;
        let mut varies = Vec::new();
        for moves in (0..tree.infoset_count()).map(|infoset| tree.moves(infoset)) {
            varies.push(
                corners
                    .iter()
                    .any(|own| own[moves.clone()] != middle[moves.clone()]),
            );
        }

        // The odds before the first surprise are absorbed by its tremble, unless several players' trembles interact.
        let absorbs = self.concept < Concept::Sequential || movers(tree).len() <= 2;
        let parents = tree.parent_moves();
        for infoset in self.unchecked_sets(middle)? {
            // What varies after the set changes what its actions are worth, and what varies before it the belief.
            let below = tree
                .members(infoset)
                .flat_map(|node| tree.subtree(node).skip(1));
            let mut later = below.filter_map(|node| tree.infoset_at(node));
            let is_sensitive = later.any(|set| varies[set])
                || match self.concept {
                    Concept::Weak => parents[infoset].is_some(),
                    _ => self.belief_varies(infoset, middle, &varies, absorbs),
                };
            if is_sensitive {
                return Ok(Some(infoset));
            }
        }
        Ok(None)
    }

    /// Whether another player's strategy `varies`, which is by set, on the way into a set.
    fn belief_varies(
        &self,
        infoset: usize,
        middle: &[Rational],
        varies: &[bool],
        absorbs: bool,
    ) -> bool {
        let tree = self.tree;
        let top = tree.last_common_node(infoset);
        tree.members(infoset).any(|node| {
            // The others' moves on the way, the latest first.
            let mut path = Vec::new();
            for (above, action) in tree.ancestors(node).take_while(|&(above, _)| above >= top) {
                if let Some(set) = tree.infoset_at(above)
                    && tree.mover(set) != tree.mover(infoset)
                {
                    path.push((set, &middle[tree.moves(set).start + action]));
                }
            }
            if absorbs && let Some(first) = path.iter().rposition(|(_, odds)| odds.is_zero()) {
                path.truncate(first);
            }
            path.iter().any(|&(set, _)| varies[set])
        })
    }
}
