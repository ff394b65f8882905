//! The shape of the set of equilibria of two players, from its corners (Avis, Rosenberg, Savani and von Stengel, 2010).
//!
//! Extreme equilibria are the edges of a bipartite graph on the two players' strategies. Its maximal cliques are the
//! maximal convex sets of equilibria, and its components are theirs. One side of a maximal clique is an intersection
//! of neighbourhoods, so closing those under intersection finds all.

use std::hash::Hash;

use indexmap::IndexSet;
use petgraph::unionfind::UnionFind;
use rustc_hash::FxBuildHasher;

use selten_math::{Control, Error, Result};

/// The most maximal convex sets that are listed.
pub const MAX_CONVEX_SETS: usize = 1_000_000;

/// Any mixture of `left` strategies is an equilibrium with any mixture of `right` ones. Both lists are sorted.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ConvexSet {
    pub component: usize,
    pub left: Vec<usize>,
    pub right: Vec<usize>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Structure {
    /// The maximal convex sets, sorted by component.
    pub sets: Vec<ConvexSet>,
    /// The component of each pair. Components are numbered from 0 in the order of their first pairs.
    pub component_of: Vec<usize>,
    pub components: usize,
}

impl Structure {
    /// Each of the distinct `pairs` is an extreme equilibrium: the numbers of a left and of a right strategy.
    pub fn new(pairs: &[(usize, usize)], control: &Control) -> Result<Structure> {
        let (lefts, rights) = pairs.iter().fold((0, 0), |(a, b), &(left, right)| {
            (a.max(left + 1), b.max(right + 1))
        });
        let mut joined = UnionFind::new(lefts + rights);
        let mut of_left = vec![Vec::new(); lefts];
        let mut of_right = vec![Vec::new(); rights];
        for &(left, right) in pairs {
            joined.union(left, lefts + right);
            of_left[left].push(right);
            of_right[right].push(left);
        }
        of_left
            .iter_mut()
            .chain(&mut of_right)
            .for_each(|neighbours| neighbours.sort_unstable());
        let (roots, component_of) =
            number_distinct(pairs.iter().map(|&(left, _)| joined.find_mut(left)));
        let mut component_of_left = vec![0; lefts];
        pairs
            .iter()
            .zip(&component_of)
            .for_each(|(&(left, _), &component)| component_of_left[left] = component);

        let mut sides: IndexSet<Vec<usize>, FxBuildHasher> = of_left
            .into_iter()
            .filter(|side| !side.is_empty())
            .collect();
        let mut sets = Vec::new();
        let mut shared = vec![Vec::new(); lefts];
        while let Some(right) = sides.get_index(sets.len()).cloned() {
            control.report("convex sets", sets.len() as u64, None)?;
            if sides.len() > MAX_CONVEX_SETS {
                let message = format!(
                    "the equilibria form more than {MAX_CONVEX_SETS} convex sets, which is the limit"
                );
                return Err(Error::Limit(message));
            }
            let mut touched = Vec::new();
            for &member in &right {
                for &left in &of_right[member] {
                    if shared[left].is_empty() {
                        touched.push(left);
                    }
                    shared[left].push(member);
                }
            }
            touched.retain(|&left| {
                let whole = shared[left].len() == right.len();
                if !whole && !sides.contains(&shared[left]) {
                    sides.insert(shared[left].clone());
                }
                shared[left].clear();
                whole
            });
            sets.push(ConvexSet {
                component: component_of_left[touched[0]],
                left: touched,
                right,
            });
        }
        sets.sort();
        Ok(Structure {
            sets,
            component_of,
            components: roots.len(),
        })
    }

    /// Whether every equilibrium is isolated.
    pub fn is_finite(&self) -> bool {
        self.components == self.component_of.len()
    }
}

/// The distinct items in the order of their first appearance, and each item's place among them.
pub fn number_distinct<T: Hash + Eq>(items: impl IntoIterator<Item = T>) -> (Vec<T>, Vec<usize>) {
    let mut distinct: IndexSet<T, FxBuildHasher> = IndexSet::default();
    let numbers = items
        .into_iter()
        .map(|item| distinct.insert_full(item).0)
        .collect();
    (distinct.into_iter().collect(), numbers)
}
