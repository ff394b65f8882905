//! The set that some extreme equilibria of two players span, and which profiles lie in it.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::{CornerIndex, maximal_cliques};
use crate::set::{EquilibriumSet, Piece, Shape, maximal, number_distinct};
use selten_math::{Control, Rational, Result, polytope};
use selten_verify::Checked;
use selten_verify::equilibrium::table::MixedProfile;

/// The corners as pairs of numbered strategies.
pub(super) struct StrategyPairs<'a> {
    /// By player, the distinct strategies.
    pub strategies: [Vec<&'a [Rational]>; 2],
    /// By corner.
    pub pairs: Vec<(usize, usize)>,
}

impl StrategyPairs<'_> {
    pub fn of(corners: &[Checked<MixedProfile>]) -> StrategyPairs<'_> {
        let (left, lefts) = number_distinct(corners.iter().map(|own| &own.profile[0][..]));
        let (right, rights) = number_distinct(corners.iter().map(|own| &own.profile[1][..]));
        StrategyPairs {
            strategies: [left, right],
            pairs: lefts.into_iter().zip(rights).collect(),
        }
    }
}

/// Those with fewer actions first, and then those with more weight on earlier actions.
fn sort(corners: &mut [Checked<MixedProfile>]) {
    corners.sort_by_cached_key(|corner| (corner.support_size(), Reverse(corner.profile.clone())));
}

/// The set in which any mixtures of interchangeable `corners` are equilibria too.
pub(super) fn spanned_by(
    mut corners: Vec<Checked<MixedProfile>>,
    control: &Control,
) -> Result<EquilibriumSet<MixedProfile>> {
    sort(&mut corners);
    let pairs = StrategyPairs::of(&corners).pairs;
    let mut cliques = maximal_cliques(&pairs, control)?;
    cliques.retain(|clique| clique.left.len() * clique.right.len() > 1);
    if cliques.is_empty() {
        return Ok(EquilibriumSet::isolated(corners));
    }
    let index = CornerIndex::new(&pairs);
    let pieces = cliques.iter().map(|clique| index.piece(clique)).collect();
    Ok(EquilibriumSet::spanned(corners, pieces).group_pieces())
}

/// The symmetric set in which both may play any one mixture of the first player's strategies in one of the `hulls`.
pub(super) fn spanned_symmetrically(
    mut corners: Vec<Checked<MixedProfile>>,
    hulls: &[Vec<Vec<Rational>>],
) -> EquilibriumSet<MixedProfile> {
    sort(&mut corners);
    let strategies = corners.iter().map(|corner| &corner.profile[0]);
    let corner_of: FxHashMap<&Vec<Rational>, usize> = strategies.zip(0..).collect();
    let mut pieces = Vec::new();
    for hull in hulls {
        pieces.push(Piece::convex(
            hull.iter().filter_map(|mix| corner_of.get(mix).copied()),
        ));
    }
    pieces.sort_by(|a, b| a.corners.cmp(&b.corners));
    let pieces = maximal(pieces, corners.len());
    EquilibriumSet::spanned(corners, pieces).group_pieces()
}

impl EquilibriumSet<MixedProfile> {
    /// Whether a profile of two players is a corner, or lies in a piece.
    pub fn contains(&self, profile: &[Vec<Rational>], control: &Control) -> Result<bool> {
        if self.corners.iter().any(|corner| corner.profile == profile) {
            return Ok(true);
        }
        for piece in &self.pieces {
            if self.piece_contains(piece, profile, control)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn piece_contains(
        &self,
        piece: &Piece,
        profile: &[Vec<Rational>],
        control: &Control,
    ) -> Result<bool> {
        if let Shape::Product(_) = piece.shape {
            return Ok(
                in_hull(&profile[0], &self.strategies_in(piece, 0), control)?
                    && in_hull(&profile[1], &self.strategies_in(piece, 1), control)?,
            );
        }
        let corners = piece.corners.iter().map(|&corner| &self.corners[corner]);
        let flat = Vec::from_iter(corners.map(|corner| corner.profile.concat()));
        let flat = Vec::from_iter(flat.iter().map(Vec::as_slice));
        in_hull(&profile.concat(), &flat, control)
    }

    /// The strategies that the player mixes in a piece.
    pub fn strategies_in(&self, piece: &Piece, player: usize) -> Vec<&[Rational]> {
        let corners = match &piece.shape {
            Shape::Product(sides) => &sides[player],
            _ => &piece.corners,
        };
        corners
            .iter()
            .map(|&corner| &self.corners[corner].profile[player][..])
            .collect()
    }
}

/// Whether `mix` is a mixture of the `corners`. All are probabilities of the same actions.
pub fn in_hull(mix: &[Rational], corners: &[&[Rational]], control: &Control) -> Result<bool> {
    // A corner that uses an action which the mix does not can have no weight.
    let mut usable = corners.to_vec();
    usable.retain(|corner| {
        let mut pairs = corner.iter().zip(mix);
        pairs.all(|(theirs, own)| theirs.is_zero() || !own.is_zero())
    });
    polytope::in_hull(mix, &usable, control)
}
