//! Nash equilibria of two-player tables, exactly.
//!
//! Nothing here knows of the language, or of games of more players.

mod cliques;
mod enumeration;
mod equilibria;
mod exact_face;
mod face;
mod float_face;
mod lemke_howson;
mod polytope;
mod value;

pub use cliques::{ConvexSet, MAX_CONVEX_SETS, Structure, number_distinct};
pub use enumeration::{MAX_EQUILIBRIA, all_equilibria};
pub use equilibria::{Equilibria, Equilibrium, in_hull};
pub use lemke_howson::one_equilibrium;
pub use value::value;
