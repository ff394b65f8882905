//! Pivoting: exactly, over any ordered ring, and in floats.
//!
//! No float decides anything in the exact [`Tableau`], the simplex method or Lemke's algorithm. Over integers they solve
//! ordinary problems, and over polynomials they solve them for a symbolic ε or a parameter.
//!
//! A search in floats pivots with [`pivot_floats`], or in a [`BatchedTableau`] if its tableau is large and full. All
//! three tableaus have the same form and signs.
//!
//! A [`SparseLcp`] has no tableau: it keeps only the factors of its basis.

mod batched;
mod floats;
mod lemke;
mod ring;
mod simplex;
mod sparse;
mod tableau;

pub use batched::BatchedTableau;
pub use floats::pivot_floats;
pub use lemke::{Complementary, lemke};
pub use ring::Ring;
pub(crate) use simplex::{Bound, Simplex, Status};
pub use sparse::{Column, LowestTerm, LowestTerms, SparseLcp, Stage, Start};
pub use tableau::Tableau;
