//! All extreme equilibria where one player has very few actions (Avis, Rosenberg, Savani and von Stengel, 2010).
//!
//! That player's polytope has few dimensions, and so few vertices. Each leaves the other player only a few best replies,
//! and its partners are the vertices of that small face of the other polytope.

use rayon::prelude::*;

use super::enumeration::Harvest;
use super::exact_face::ExactFace;
use super::face::Ground;
use selten_math::polytope::Bits;
use selten_math::{Control, Result};

/// The method pays where one player has at most the first number of actions, and the other at least the second.
const ACTIONS: [usize; 2] = [4, 24];

/// The player whose vertices are few, if there is one.
pub(super) fn thin_side(grounds: &[Ground; 2]) -> Option<usize> {
    grounds
        .iter()
        .position(|ground| ground.polytope.own <= ACTIONS[0] && ground.polytope.other >= ACTIONS[1])
}

pub(super) fn pair_vertices(
    grounds: &[Ground; 2],
    side: usize,
    harvest: &Harvest,
    control: &Control,
) -> Result<()> {
    let vertices = |ground: &Ground, mut zero: Bits| {
        ExactFace::new(ground, &mut zero, control)?
            .map_or(Ok(Vec::new()), |face| face.vertices(ground, control))
    };
    vertices(&grounds[side], Bits::default())?
        .par_chunks(1)
        .try_for_each(|own| {
            let missing =
                (0..grounds[side].polytope.labels()).filter(|&label| !own[0].zero.contains(label));
            let partners = vertices(&grounds[1 - side], missing.collect())?;
            if side == 0 {
                harvest.record(own, &partners)
            } else {
                harvest.record(&partners, own)
            }
        })
}
