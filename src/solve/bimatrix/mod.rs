//! Nash equilibria of two-player tables, exactly.
//!
//! Nothing here knows of the language, or of games of more players.

mod cliques;

pub use cliques::{ConvexSet, MAX_CONVEX_SETS, Structure, number_distinct};
