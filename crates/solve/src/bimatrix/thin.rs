//! All extreme equilibria where one player has very few actions (Avis, Rosenberg, Savani and von Stengel, 2010).
//!
//! That player's polytope has few dimensions, and so few vertices. Each leaves the other player only a few best replies,
//! and its partners are the vertices of that small face of the other polytope.

use rayon::prelude::*;

use super::enumeration::Harvest;
use super::exact_face::ExactFace;
use super::face::Constraints;
use selten_math::polytope::Bits;
use selten_math::{Control, Result};

/// The method pays where one player has at most the first number of actions, and the other at least the second.
const ACTIONS: [usize; 2] = [4, 24];

/// The player whose vertices are few, if there is one.
pub(super) fn thin_side(sides: &[Constraints; 2]) -> Option<usize> {
    sides.iter().position(|constraints| {
        constraints.polytope.own <= ACTIONS[0] && constraints.polytope.other >= ACTIONS[1]
    })
}

pub(super) fn pair_vertices(
    sides: &[Constraints; 2],
    side: usize,
    harvest: &Harvest,
    control: &Control,
) -> Result<()> {
    let vertices = |constraints: &Constraints, mut zero: Bits| {
        ExactFace::new(constraints, &mut zero, control)?
            .map_or(Ok(Vec::new()), |face| face.vertices(constraints, control))
    };
    vertices(&sides[side], Bits::default())?
        .par_chunks(1)
        .try_for_each(|own| {
            let missing =
                (0..sides[side].polytope.labels()).filter(|&label| !own[0].zero.contains(label));
            let partners = vertices(&sides[1 - side], missing.collect())?;
            if side == 0 {
                harvest.record(own, &partners)
            } else {
                harvest.record(&partners, own)
            }
        })
}
