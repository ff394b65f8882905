//! Answers for every value of a parameter at once, with exact breakpoints and formulas between them.
//!
//! Nothing here samples a range or uses a float, and nothing knows of the language.

mod bilinear;
mod equilibria;
mod polyhedron;
mod regimes;

pub use bilinear::BilinearGame;
pub use equilibria::{Wanted, equilibria};
pub use regimes::breakpoints;
pub(crate) use regimes::{Sweep, Transition, assemble};
