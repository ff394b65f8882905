//! Pure equilibria of games with continuous actions, and the cutoffs of games with continuous types.
//!
//! Nothing here uses a grid, and nothing knows of the language.

mod curved;
mod cutoff;
mod induction;
mod leader;
mod patience;
mod quadratic;
mod scope;
mod simultaneous;
mod varied;

pub use cutoff::{CutoffEquilibria, CutoffEquilibrium, Cutoffs};
pub use induction::{Equilibria, Equilibrium, Reply, equilibria, reply};
pub use patience::stage_table;
pub use varied::{Formulas, equilibria_for_every_value};
