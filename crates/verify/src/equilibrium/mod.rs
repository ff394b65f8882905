//! The makers of [`Checked`](crate::Checked) equilibria, one file to a kind of game.
//!
//! Each takes a solver's candidate, measures what a deviation from it gains, and returns it with the payoffs that it
//! found on the way. A candidate that fails is a fault in the solver, and so an error.

pub mod bayesian_counts;
pub mod commitment;
pub mod contest;
pub mod continuous;
pub mod continuous_states;
pub mod continuous_types;
pub mod correlated;
pub mod counts;
mod real;
pub mod repeated;
pub mod security;
pub mod states;
pub mod table;
pub mod traffic;
pub mod tree;

pub use real::RealProfile;

use selten_math::Error;

pub(crate) fn refuted() -> Error {
    Error::Failed("a solver's answer did not pass the check".into())
}
