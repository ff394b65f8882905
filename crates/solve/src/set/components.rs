//! The connected components of a set, from what is known to touch what.

use std::hash::Hash;

use indexmap::IndexSet;
use petgraph::unionfind::UnionFind;
use rustc_hash::FxBuildHasher;

/// Which component each corner lies in. They are numbered from 0, in the order of their first corners.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Components {
    by_corner: Vec<usize>,
    count: usize,
}

impl Components {
    /// Each corner is a component of its own.
    pub fn isolated(corners: usize) -> Components {
        Components {
            by_corner: (0..corners).collect(),
            count: corners,
        }
    }

    /// Corners with equal labels are in one component.
    pub fn labelled<Label: Hash + Eq>(labels: impl IntoIterator<Item = Label>) -> Components {
        let (distinct, by_corner) = number_distinct(labels);
        Components {
            by_corner,
            count: distinct.len(),
        }
    }

    /// The corners in each group are connected, and nothing else is.
    pub fn joining<'a>(
        corners: usize,
        groups: impl IntoIterator<Item = &'a [usize]>,
    ) -> Components {
        let mut links = Links::new(corners);
        for group in groups {
            links.join_all(group);
        }
        links.components()
    }

    pub fn count(&self) -> usize {
        self.count
    }

    pub fn of(&self, corner: usize) -> usize {
        self.by_corner[corner]
    }

    pub fn by_corner(&self) -> &[usize] {
        &self.by_corner
    }
}

/// What is known so far of which corners are connected.
pub struct Links(UnionFind<usize>);

impl Links {
    pub fn new(corners: usize) -> Links {
        Links(UnionFind::new(corners))
    }

    pub fn join(&mut self, corner: usize, other: usize) {
        self.0.union(corner, other);
    }

    pub fn join_all(&mut self, corners: &[usize]) {
        for pair in corners.windows(2) {
            self.join(pair[0], pair[1]);
        }
    }

    pub fn are_joined(&self, corner: usize, other: usize) -> bool {
        self.0.equiv(corner, other)
    }

    pub fn components(self) -> Components {
        Components::labelled(self.0.into_labeling())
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
