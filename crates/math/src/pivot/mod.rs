//! Exact pivoting, written once over an ordered ring: the tableau, the simplex method and Lemke's algorithm.
//!
//! No float decides anything here. Over integers this solves ordinary problems, and over polynomials it solves them
//! for a symbolic ε or a parameter.

mod lemke;
mod ring;
mod simplex;
mod tableau;

pub use lemke::{Complementary, lemke};
pub use ring::Ring;
pub use simplex::{Bound, Simplex, Verdict};
pub use tableau::{Tableau, least};
