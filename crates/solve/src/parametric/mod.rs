//! Answers for every value of a parameter at once, with exact breakpoints and formulas between them.
//!
//! Any small tree is traced through its polynomial conditions. Bilinear games have a quicker way, for larger sizes.

mod bilinear;
mod curves;
mod dominance;
mod equilibria;
mod polyhedron;
mod regimes;
mod trees;

pub use bilinear::BilinearGame;
pub use equilibria::{Wanted, equilibria};
pub use regimes::breakpoints;
pub(crate) use regimes::{Sweep, Transition, assemble};
pub use trees::{Filter, Solved, Sought, Traced, Unmatched, trace};
