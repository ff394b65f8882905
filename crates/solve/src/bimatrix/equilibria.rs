//! A set of equilibria of two players, held as its corners and the convex sets that they span.

use std::cmp::Reverse;

use itertools::Itertools;
use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashMap;

use super::{ConvexSet, Structure, number_distinct};
use selten_game::Table;
use selten_math::{Control, Rational, Result, polytope};
use selten_verify::table::certify;

/// A Nash equilibrium that has passed the checker.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Equilibrium {
    /// By player, by action.
    pub profile: Vec<Vec<Rational>>,
    pub payoffs: Vec<Rational>,
}

impl Equilibrium {
    pub fn certified(
        table: &Table,
        profile: Vec<Vec<Rational>>,
        control: &Control,
    ) -> Result<Equilibrium> {
        Ok(Equilibrium {
            payoffs: certify(table, &profile, control)?,
            profile,
        })
    }

    /// The number of actions that are used, by all players together.
    pub fn support_size(&self) -> usize {
        self.profile
            .iter()
            .flatten()
            .filter(|probability| !probability.is_zero())
            .count()
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Equilibria {
    /// The extreme equilibria: those with fewer actions first, and then those with more weight on earlier actions.
    pub corners: Vec<Equilibrium>,
    /// By player, the distinct strategies to which the pairs and the convex sets refer.
    pub strategies: [Vec<Vec<Rational>>; 2],
    /// The two strategies of each corner.
    pub pairs: Vec<(usize, usize)>,
    pub structure: Structure,
    /// False if the search was stopped, or met a limit.
    pub complete: bool,
    /// If the set holds only symmetric profiles: by player, the actions that correspond.
    pub matching: Option<Vec<Vec<usize>>>,
}

impl Equilibria {
    /// The set in which any mixtures of interchangeable `corners` are equilibria too.
    pub fn spanned_by(
        mut corners: Vec<Equilibrium>,
        complete: bool,
        control: &Control,
    ) -> Result<Equilibria> {
        corners
            .sort_by_cached_key(|corner| (corner.support_size(), Reverse(corner.profile.clone())));
        let [(left, lefts), (right, rights)] = [0, 1]
            .map(|player| number_distinct(corners.iter().map(|corner| &corner.profile[player])));
        let pairs: Vec<_> = lefts.into_iter().zip(rights).collect();
        let strategies = [left, right].map(|own| own.into_iter().cloned().collect());
        Ok(Equilibria {
            structure: Structure::new(&pairs, control)?,
            corners,
            strategies,
            pairs,
            complete,
            matching: None,
        })
    }

    /// The symmetric set in which the first player's strategies in each of the `hulls` may be mixed.
    pub(super) fn symmetric(
        mut self,
        hulls: &[Vec<Vec<Rational>>],
        matching: Vec<Vec<usize>>,
        control: &Control,
    ) -> Result<Equilibria> {
        self.matching = Some(matching);
        let numbers: FxHashMap<&Vec<Rational>, usize> =
            self.strategies[0].iter().zip(0..).collect();
        let members = hulls.iter().map(|hull| {
            hull.iter()
                .filter_map(|mix| numbers.get(mix).copied())
                .sorted()
                .collect()
        });
        let alone = (0..self.corners.len()).map(|corner| vec![corner]);
        self.narrowed(
            members
                .chain(alone)
                .map(|members: Vec<usize>| [members.clone(), members])
                .collect(),
            control,
        )
    }

    /// The part that lies in these sets, each of which is given by sorted numbers of both players' strategies.
    pub fn narrowed(
        &self,
        mut sets: Vec<[Vec<usize>; 2]>,
        control: &Control,
    ) -> Result<Equilibria> {
        let corner_of: FxHashMap<(usize, usize), usize> =
            self.pairs.iter().copied().zip(0..).collect();
        sets.sort_by_key(|[left, right]| Reverse(left.len() + right.len()));
        let mut largest = Vec::<([Vec<usize>; 2], usize)>::new();
        let mut sets_at = vec![Vec::new(); self.corners.len()];
        let mut joined = UnionFind::new(self.corners.len());
        for set in sets {
            control.check()?;
            let pairs = set[0]
                .iter()
                .copied()
                .cartesian_product(set[1].iter().copied());
            let corners: Vec<usize> = pairs
                .filter_map(|pair| corner_of.get(&pair).copied())
                .collect();
            let Some(&first) = corners.first() else {
                continue;
            };
            if sets_at[first].iter().any(|other| {
                corners
                    .iter()
                    .all(|&corner| sets_at[corner].binary_search(other).is_ok())
            }) {
                continue;
            }
            for corner in corners {
                sets_at[corner].push(largest.len());
                joined.union(first, corner);
            }
            largest.push((set, first));
        }

        let kept: Vec<usize> = (0..self.corners.len())
            .filter(|&corner| !sets_at[corner].is_empty())
            .collect();
        let (roots, component_of) =
            number_distinct(kept.iter().map(|&corner| joined.find_mut(corner)));
        let component =
            |corner: usize| component_of[kept.partition_point(|&earlier| earlier < corner)];
        let sets = largest
            .into_iter()
            .map(|([left, right], corner)| ConvexSet {
                component: component(corner),
                left,
                right,
            });
        Ok(Equilibria {
            corners: kept
                .iter()
                .map(|&corner| self.corners[corner].clone())
                .collect(),
            strategies: self.strategies.clone(),
            pairs: kept.iter().map(|&corner| self.pairs[corner]).collect(),
            structure: Structure {
                sets: sets.sorted().collect(),
                component_of,
                components: roots.len(),
            },
            complete: self.complete,
            matching: self.matching.clone(),
        })
    }

    /// The corners that pass a test, each on its own.
    pub fn isolated(
        &self,
        test: impl Fn(&Equilibrium) -> Result<bool>,
        control: &Control,
    ) -> Result<Equilibria> {
        let mut sets = Vec::new();
        for (corner, &(left, right)) in self.corners.iter().zip(&self.pairs) {
            sets.extend(test(corner)?.then(|| [vec![left], vec![right]]));
        }
        self.narrowed(sets, control)
    }

    /// Whether the profile lies in one of the convex sets.
    pub fn contains(&self, profile: &[Vec<Rational>], control: &Control) -> Result<bool> {
        if self.matching.as_ref().is_some_and(|both| {
            both[0]
                .iter()
                .zip(&both[1])
                .any(|(&a, &b)| profile[0][a] != profile[1][b])
        }) {
            return Ok(false);
        }
        for set in &self.structure.sets {
            let [left, right] = self.sides(set);
            if in_hull(&profile[0], &left, control)? && in_hull(&profile[1], &right, control)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// By player, the strategies whose mixtures make up the set.
    pub fn sides(&self, set: &ConvexSet) -> [Vec<&[Rational]>; 2] {
        [(0, &set.left), (1, &set.right)].map(|(player, own)| {
            own.iter()
                .map(|&index| &self.strategies[player][index][..])
                .collect()
        })
    }
}

/// Whether `mix` is a mixture of the `corners`. All are distributions over the same actions.
pub fn in_hull(mix: &[Rational], corners: &[&[Rational]], control: &Control) -> Result<bool> {
    let within = |corner: &&[Rational]| {
        corner
            .iter()
            .zip(mix)
            .all(|(theirs, own)| theirs.is_zero() || !own.is_zero())
    };
    let usable: Vec<&[Rational]> = corners.iter().copied().filter(within).collect();
    polytope::in_hull(mix, &usable, control)
}
