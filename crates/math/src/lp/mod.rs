//! Linear programs, solved exactly. [`Program`] is the one entry point.
//!
//! Floats search for the optimal vertex, and exact arithmetic solves for it and proves it optimal. If the proof fails,
//! the search goes on from there. No tolerance decides an answer, and nothing here knows of games.

mod certificate;
mod dense;
mod exact;
mod folding;
mod grouped;
mod groups;
mod interior;
mod program;
mod route;
mod scaling;
mod sparse;
mod standard;

pub use program::{Optimum, Outcome, Program, Relation};
pub use sparse::Binaries;
