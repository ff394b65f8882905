//! The solvers of games with continuous types.

pub mod cutoffs;
pub mod monotone;
pub mod offers;
