//! A continuum of equilibria, by its corners and its shape.

use super::Region;
use selten_math::systems::System;
use std::cmp::Reverse;

/// Infinitely many equilibria.
#[derive(Clone, Debug)]
pub struct Piece {
    /// Places among the set's corners, in order.
    pub corners: Vec<usize>,
    pub shape: Shape,
}

#[derive(Clone, Debug)]
pub enum Shape {
    /// The convex hull of the corners. In a tree it is convex in realization plans.
    Convex,
    /// A convex hull in which each of two players mixes on their own. By player: a corner for each strategy that
    /// they mix.
    Product([Vec<usize>; 2]),
    /// The probabilities that meet these conditions. Unless those are linear, its corners are only some members.
    Conditions(System),
    /// Continuous actions. Unless the region is the hull of its corners, they are only some members.
    Region { region: Region, is_hull: bool },
}

impl Piece {
    /// The hull of these corners, which may repeat and be in any order.
    pub fn convex(corners: impl IntoIterator<Item = usize>) -> Piece {
        let mut corners = Vec::from_iter(corners);
        corners.sort_unstable();
        corners.dedup();
        Piece {
            corners,
            shape: Shape::Convex,
        }
    }

    /// Whether it is more than the hull of its corners.
    pub fn is_curved(&self) -> bool {
        match &self.shape {
            Shape::Convex | Shape::Product(_) => false,
            Shape::Conditions(conditions) => !conditions.is_linear(),
            Shape::Region { is_hull, .. } => !is_hull,
        }
    }

    /// What the probabilities satisfy, unless the piece is given as a hull.
    pub fn conditions(&self) -> Option<&System> {
        match &self.shape {
            Shape::Conditions(conditions) => Some(conditions),
            Shape::Convex | Shape::Product(_) | Shape::Region { .. } => None,
        }
    }

    /// What is left when each corner moves to its new place or is dropped, if that is still a continuum.
    pub(super) fn moved(self, places: &[Option<usize>]) -> Option<Piece> {
        let mut piece = Piece::convex(self.corners.iter().filter_map(|&corner| places[corner]));
        let fewest = if self.is_curved() { 1 } else { 2 };
        if let Shape::Conditions(_) | Shape::Region { .. } = self.shape {
            piece.shape = self.shape;
        }
        (piece.corners.len() >= fewest).then_some(piece)
    }
}

/// The convex pieces that have several corners and lie in no other, in the order in which they were given.
pub fn maximal(pieces: Vec<Piece>, corners: usize) -> Vec<Piece> {
    let mut order = Vec::from_iter(0..pieces.len());
    order.retain(|&number| pieces[number].corners.len() > 1);
    order.sort_by_key(|&number| Reverse(pieces[number].corners.len()));

    // From the largest down, only a kept piece at the first corner can cover the next one.
    let mut kept_at = vec![Vec::<usize>::new(); corners];
    let mut is_kept = vec![false; pieces.len()];
    for number in order {
        let own = &pieces[number].corners;
        let mut rivals = kept_at[own[0]].iter();
        if rivals.any(|&other| is_subset(own, &pieces[other].corners)) {
            continue;
        }
        is_kept[number] = true;
        for &corner in own {
            kept_at[corner].push(number);
        }
    }

    let kept = pieces
        .into_iter()
        .zip(is_kept)
        .filter(|(_, is_kept)| *is_kept);
    kept.map(|(piece, _)| piece).collect()
}

fn is_subset(corners: &[usize], sorted: &[usize]) -> bool {
    corners
        .iter()
        .all(|corner| sorted.binary_search(corner).is_ok())
}
