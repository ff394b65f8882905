//! Linear programs, solved exactly. [`Program`] is the one entry point.
//!
//! Floats search for the optimal vertex, and exact arithmetic solves for it and proves it optimal. If the proof fails,
//! the search goes on from there. No tolerance decides an answer, and nothing here knows of games.

mod certificate;
mod dense;
mod exact;
mod floats;
mod folding;
mod interior;
mod program;
mod route;
mod sparse;
mod standard;

pub use program::{Optimum, Outcome, Program, Relation};
pub use route::MAX_DENSE_ENTRIES;
pub use sparse::Binaries;
