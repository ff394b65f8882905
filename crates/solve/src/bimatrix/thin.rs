//! All extreme equilibria where one player has very few actions (Avis, Rosenberg, Savani and von Stengel, 2010).
//!
//! That player's polytope has few dimensions, and so few vertices. Each leaves the other player only a few best replies,
//! and its partners are the vertices of that small face of the other polytope.

use rayon::prelude::*;

use super::enumeration::Collector;
use super::exact_face::{ExactFace, Vertex};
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
    collector: &Collector,
    control: &Control,
) -> Result<()> {
    vertices(&sides[side], Bits::default(), control)?
        .par_chunks(1)
        .try_for_each(|own| {
            // A partner has every label that the vertex lacks.
            let missing =
                (0..sides[side].polytope.labels()).filter(|&label| !own[0].zero.contains(label));
            let partners = vertices(&sides[1 - side], missing.collect(), control)?;
            if side == 0 {
                collector.record(own, &partners)
            } else {
                collector.record(&partners, own)
            }
        })
}

/// The vertices of the face on which these labels are zero.
fn vertices(constraints: &Constraints, mut zero: Bits, control: &Control) -> Result<Vec<Vertex>> {
    match ExactFace::new(constraints, &mut zero, control)? {
        Some(face) => face.vertices(constraints, control),
        None => Ok(Vec::new()),
    }
}
