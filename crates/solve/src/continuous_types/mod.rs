//! The solvers of games with continuous types.

pub mod monotone;
pub mod offers;
