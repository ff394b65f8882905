//! Sets of equilibria in a tree: as a search finds them, and as they are shown once checked.

use std::cmp::Reverse;

use petgraph::unionfind::UnionFind;
use rayon::prelude::*;

use crate::set::number_distinct;
use selten_game::tree::{Behaviour, Tree};
use selten_math::{Control, Error, Rational, Result};
use selten_verify::tree::{Concept, certify};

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

/// What a search found, unchecked and in any order.
#[derive(Clone, Debug, Default)]
pub struct Found {
    pub profiles: Vec<Behaviour>,
    /// Convex sets of equilibria, each by its corners in `profiles`. They are convex in realization plans.
    pub sets: Vec<Vec<usize>>,
    /// Why some may be missing.
    pub doubt: Option<String>,
    pub stopped: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Equilibrium {
    pub profile: Behaviour,
    pub payoffs: Vec<Rational>,
    /// From 0.
    pub component: usize,
}

/// Checked equilibria, pure ones first.
#[derive(Clone, Debug, Default)]
pub struct Equilibria {
    pub list: Vec<Equilibrium>,
    /// The maximal convex sets with more than one corner, by their places in `list`.
    pub sets: Vec<Vec<usize>>,
    pub components: usize,
    /// Why some may be missing, besides the search being stopped.
    pub doubt: Option<String>,
    pub stopped: bool,
}

impl Equilibria {
    pub fn is_complete(&self) -> bool {
        self.doubt.is_none() && !self.stopped
    }
}

fn is_pure(profile: &[Rational]) -> bool {
    profile.iter().all(Rational::is_integer)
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
                stopped: true,
                ..Found::default()
            }),
            other => other,
        }
    }

    /// Moves each profile to its new place, or drops it. Of those with one place, the first stays.
    fn rearranged(self, places: &[Option<usize>]) -> Found {
        let mut profiles = vec![None; places.iter().flatten().max().map_or(0, |last| last + 1)];
        for (profile, place) in self.profiles.into_iter().zip(places) {
            if let Some(place) = place {
                profiles[*place].get_or_insert(profile);
            }
        }
        let moved = |set: &Vec<usize>| {
            let mut set: Vec<usize> = set.iter().filter_map(|&corner| places[corner]).collect();
            set.sort_unstable();
            set.dedup();
            (set.len() > 1).then_some(set)
        };
        let sets = self.sets.iter().filter_map(moved).collect();
        Found {
            profiles: profiles.into_iter().flatten().collect(),
            sets,
            ..self
        }
    }

    /// The faces all of whose corners pass the test.
    pub fn retaining(self, mut passes: impl FnMut(&Behaviour) -> Result<bool>) -> Result<Found> {
        let mut next = 0..;
        let places = self
            .profiles
            .iter()
            .map(|profile| Ok(if passes(profile)? { next.next() } else { None }));
        let places = places.collect::<Result<Vec<_>>>()?;
        Ok(self.rearranged(&places))
    }

    fn sorted(self) -> Found {
        let mut order: Vec<usize> = (0..self.profiles.len()).collect();
        order.sort_by_cached_key(|&index| {
            (
                !is_pure(&self.profiles[index]),
                Reverse(&self.profiles[index]),
            )
        });
        let mut places = vec![None; order.len()];
        for (place, same) in order
            .chunk_by(|&a, &b| self.profiles[a] == self.profiles[b])
            .enumerate()
        {
            same.iter().for_each(|&index| places[index] = Some(place));
        }
        self.rearranged(&places)
    }

    /// One profile for each distribution over plays.
    pub fn by_outcome(self, tree: &Tree) -> Found {
        let sorted = self.sorted();
        let (_, places) =
            number_distinct(sorted.profiles.iter().map(|profile| tree.outcome(profile)));
        sorted.rearranged(&places.into_iter().map(Some).collect::<Vec<_>>())
    }

    /// Passes every profile through the checker, and works out the components.
    pub fn checked(self, tree: &Tree, concept: Concept, control: &Control) -> Result<Equilibria> {
        let mut found = self.sorted();
        let patience = if found.stopped {
            control.with_grace()
        } else {
            control.clone()
        };
        let verdict = |profile: &Behaviour| match patience
            .check()
            .and_then(|()| certify(tree, profile, concept, &patience))
        {
            Err(Error::Stopped) => Ok(None),
            verdict => verdict.map(Some),
        };
        let payoffs = match &found.profiles[..] {
            [lone] => vec![verdict(lone)?],
            many => many.par_iter().map(verdict).collect::<Result<_>>()?,
        };
        if payoffs.contains(&None) {
            let mut passed = payoffs.iter();
            found = Found {
                stopped: true,
                ..found.retaining(|_| Ok(matches!(passed.next(), Some(Some(_)))))?
            };
        }
        let sets = maximal(found.sets, found.profiles.len());
        let mut joined = UnionFind::new(found.profiles.len());
        for pair in sets.iter().flat_map(|set| set.windows(2)) {
            joined.union(pair[0], pair[1]);
        }
        let (roots, component_of) = number_distinct(joined.into_labeling());
        let list = found
            .profiles
            .into_iter()
            .zip(payoffs.into_iter().flatten())
            .zip(component_of);
        let list = list
            .map(|((profile, payoffs), component)| Equilibrium {
                profile,
                payoffs,
                component,
            })
            .collect();
        Ok(Equilibria {
            list,
            sets,
            components: roots.len(),
            doubt: found.doubt,
            stopped: found.stopped,
        })
    }
}

/// The sorted sets that lie in no other.
fn maximal(mut sets: Vec<Vec<usize>>, corners: usize) -> Vec<Vec<usize>> {
    sets.sort_by_key(|set| Reverse(set.len()));
    let mut kept = Vec::<Vec<usize>>::new();
    let mut holding = vec![Vec::<usize>::new(); corners];
    for set in sets {
        let holds = |&other: &usize| {
            set.iter()
                .all(|corner| kept[other].binary_search(corner).is_ok())
        };
        if !holding[set[0]].iter().any(holds) {
            set.iter()
                .for_each(|&corner| holding[corner].push(kept.len()));
            kept.push(set);
        }
    }
    kept.sort();
    kept
}
