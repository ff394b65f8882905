//! Markov chains: what they are worth, exactly or in floats, and where they stay in the long run.
//!
//! All of them eliminate states, on sparse rows in `elimination` and on a full matrix in `dense`.

mod classes;
mod dense;
mod elimination;
pub mod exact;
mod krylov;
mod rows;
mod solver;
mod stationary;

pub use classes::communicating_classes;
pub use rows::{Rows, Values};
pub use solver::{ChainSolver, ROWS_IN_A_PIECE, in_pieces};
pub use stationary::stationary;
