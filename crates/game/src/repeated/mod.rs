//! Repeated games: a table played again and again, strategies as automata, and the play that they lead to.
//!
//! Nothing here looks for a best response or an equilibrium.

mod automaton;
mod product;
mod repetition;

pub use automaton::{Automaton, MAX_TRANSITIONS};
pub use product::{MAX_JOINT_STATES, ProductAutomaton, Reach};
pub use repetition::{Horizon, MAX_ROUNDS, Repeated, cell_label};
