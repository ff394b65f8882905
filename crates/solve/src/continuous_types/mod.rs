//! The solvers of games with continuous types.

pub mod offers;
