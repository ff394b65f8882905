//! The shape of the set of equilibria of two players, from its corners (Avis, Rosenberg, Savani and von Stengel, 2010).
//!
//! Extreme equilibria are the edges of a bipartite graph on the two players' strategies. Its maximal cliques are the
//! maximal convex sets of equilibria. One side of a maximal clique is an intersection of neighbourhoods, so closing
//! those under intersection finds all.

use indexmap::IndexSet;
use itertools::iproduct;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::set::{Piece, Shape};
use selten_math::{Control, Error, Result};

/// The most maximal convex sets that are listed.
pub const MAX_CONVEX_SETS: usize = 1_000_000;

/// Any mixture of `left` strategies is an equilibrium with any mixture of `right` ones. Both lists are sorted.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Clique {
    pub left: Vec<usize>,
    pub right: Vec<usize>,
}

/// The maximal cliques, sorted. Each of the distinct `pairs` is an edge: the numbers of a left and a right strategy.
pub fn maximal_cliques(pairs: &[(usize, usize)], control: &Control) -> Result<Vec<Clique>> {
    let of_left = neighbourhoods(pairs.iter().copied());
    let of_right = neighbourhoods(pairs.iter().map(|&(left, right)| (right, left)));
    let mut shared = vec![Vec::new(); of_left.len()];
    let mut sides: IndexSet<Vec<usize>, FxBuildHasher> = of_left
        .into_iter()
        .filter(|side| !side.is_empty())
        .collect();

    let mut cliques = Vec::new();
    while let Some(right) = sides.get_index(cliques.len()).cloned() {
        control.report("convex sets", cliques.len() as u64, None)?;
        if sides.len() > MAX_CONVEX_SETS {
            return Err(Error::Limit(format!(
                "the equilibria form more than {MAX_CONVEX_SETS} convex sets, which is the limit"
            )));
        }

        // Intersect this side with the neighbourhood of each left strategy that touches it.
        let mut touched = Vec::new();
        for &member in &right {
            for &left in &of_right[member] {
                if shared[left].is_empty() {
                    touched.push(left);
                }
                shared[left].push(member);
            }
        }

        // Those that go with all of it are the clique's other side. Each of the rest gives a smaller side to try.
        touched.retain(|&left| {
            let is_whole = shared[left].len() == right.len();
            if !is_whole && !sides.contains(&shared[left]) {
                sides.insert(shared[left].clone());
            }
            shared[left].clear();
            is_whole
        });
        cliques.push(Clique {
            left: touched,
            right,
        });
    }
    cliques.sort();
    Ok(cliques)
}

/// By the first end of an edge, the sorted second ends.
fn neighbourhoods(edges: impl Iterator<Item = (usize, usize)>) -> Vec<Vec<usize>> {
    let mut neighbours = Vec::new();
    for (from, to) in edges {
        if neighbours.len() <= from {
            neighbours.resize(from + 1, Vec::new());
        }
        neighbours[from].push(to);
    }
    for own in &mut neighbours {
        own.sort_unstable();
    }
    neighbours
}

/// The corner at which each pair of strategies meets.
pub struct CornerIndex(FxHashMap<(usize, usize), usize>);

impl CornerIndex {
    pub fn new(pairs: &[(usize, usize)]) -> CornerIndex {
        CornerIndex(pairs.iter().copied().zip(0..).collect())
    }

    /// Row by row.
    pub fn corners(&self, clique: &Clique) -> Vec<usize> {
        iproduct!(&clique.left, &clique.right)
            .map(|(&left, &right)| self.0[&(left, right)])
            .collect()
    }

    /// The piece in which both players take the same mixture of these strategies.
    pub fn diagonal(&self, strategies: &[usize]) -> Piece {
        Piece::convex(strategies.iter().map(|&own| self.0[&(own, own)]))
    }

    pub fn piece(&self, clique: &Clique) -> Piece {
        let mut corners = self.corners(clique);
        let width = clique.right.len();
        let first_column = corners.iter().copied().step_by(width).collect();
        let first_row = corners[..width].to_vec();
        corners.sort_unstable();
        Piece {
            corners,
            shape: Shape::Product([first_column, first_row]),
        }
    }
}
