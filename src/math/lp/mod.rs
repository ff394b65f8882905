//! Linear programs, solved exactly. [`Program`] is the one entry point.
//!
//! Nothing here knows of games.

mod exact;
mod program;
mod standard;

pub use program::{Optimum, Outcome, Program, Relation};
