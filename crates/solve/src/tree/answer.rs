//! What a search of a tree finds, and how that becomes a set of equilibria.

use std::cmp::Reverse;

use crate::set::{
    Completeness, EquilibriumSet, Piece, ProfileSet, Reason, maximal, number_distinct,
};
use selten_game::tree::{Behaviour, Tree};
use selten_math::{Control, Error, Rational, Result};
use selten_verify::equilibrium::tree::{BehaviourProfile, check_behaviour};
use selten_verify::tree::Concept;

/// The most equilibria that are listed.
pub const MAX_LISTED: usize = 100_000;

/// The most that the number of listed profiles times the number of nodes may be.
pub const MAX_LISTED_NODES: usize = 10_000_000;

/// How many whole profiles of this tree may be listed.
pub fn capacity(tree: &Tree) -> usize {
    (MAX_LISTED_NODES / tree.node_count()).clamp(4, MAX_LISTED)
}

pub fn too_many(most: usize) -> Error {
    Error::Limit(format!(
        "there are more than {most} equilibria to list, which is the limit for a tree of this size"
    ))
}

/// What a search found: unchecked, in any order, and perhaps with repeats.
#[derive(Clone, Debug, Default)]
pub struct Found {
    pub profiles: Vec<Behaviour>,
    /// Convex sets of equilibria, each by its corners in `profiles`. They are convex in realization plans.
    pub sets: Vec<Vec<usize>>,
    pub completeness: Completeness,
}

impl Found {
    pub fn isolated(profiles: Vec<Behaviour>) -> Found {
        Found {
            profiles,
            ..Found::default()
        }
    }

    /// A search that was stopped before it had anything.
    pub fn or_stopped(found: Result<Found>) -> Result<Found> {
        match found {
            Err(Error::Stopped) => Ok(Found {
                completeness: Reason::Stopped.into(),
                ..Found::default()
            }),
            other => other,
        }
    }

    /// The faces all of whose corners pass the test.
    pub fn retaining(self, mut passes: impl FnMut(&Behaviour) -> Result<bool>) -> Result<Found> {
        let mut places = vec![None; self.profiles.len()];
        let mut count = 0;
        for (profile, place) in self.profiles.iter().zip(&mut places) {
            if passes(profile)? {
                *place = Some(count);
                count += 1;
            }
        }
        Ok(self.rearranged(&places))
    }

    /// One profile for each distribution over plays.
    pub fn by_outcome(self, tree: &Tree) -> Found {
        let sorted = self.sorted();
        let outcomes = sorted.profiles.iter().map(|profile| tree.outcome(profile));
        let (_, places) = number_distinct(outcomes);
        sorted.rearranged(&Vec::from_iter(places.into_iter().map(Some)))
    }

    /// The distinct profiles, pure ones first, with the maximal convex sets and the components.
    pub fn into_set(self) -> ProfileSet<Behaviour> {
        let mut found = self.sorted();
        found.sets.sort();
        let pieces = found.sets.into_iter().map(Piece::convex).collect();
        let pieces = maximal(pieces, found.profiles.len());
        ProfileSet::spanned(found.profiles, pieces).with_completeness(found.completeness)
    }

    /// The same, once every profile has passed the checker.
    pub fn checked(
        self,
        tree: &Tree,
        concept: Concept,
        control: &Control,
    ) -> Result<EquilibriumSet<BehaviourProfile>> {
        self.into_set().checked(control, |profile, control| {
            check_behaviour(tree, profile, concept, control)
        })
    }

    /// Without repeats: pure ones first, and then those with more weight on earlier actions.
    fn sorted(self) -> Found {
        let profiles = &self.profiles;
        let mut order = Vec::from_iter(0..profiles.len());
        order.sort_by_cached_key(|&index| {
            let is_pure = profiles[index].iter().all(Rational::is_integer);
            (!is_pure, Reverse(&profiles[index]))
        });
        let mut places = vec![None; order.len()];
        for (place, same) in order
            .chunk_by(|&a, &b| profiles[a] == profiles[b])
            .enumerate()
        {
            for &index in same {
                places[index] = Some(place);
            }
        }
        self.rearranged(&places)
    }

    /// Moves each profile to its new place, or drops it. Of those with one place, the first stays.
    fn rearranged(self, places: &[Option<usize>]) -> Found {
        let count = places.iter().flatten().max().map_or(0, |last| last + 1);
        let mut profiles = vec![None; count];
        for (profile, place) in self.profiles.into_iter().zip(places) {
            if let Some(place) = place {
                profiles[*place].get_or_insert(profile);
            }
        }

        let mut sets = Vec::new();
        for set in self.sets {
            let moved = Piece::convex(set.into_iter().filter_map(|corner| places[corner]));
            if moved.corners.len() > 1 {
                sets.push(moved.corners);
            }
        }
        Found {
            profiles: profiles.into_iter().flatten().collect(),
            sets,
            completeness: self.completeness,
        }
    }
}
