//! Stochastic games and Markov decision processes.
//!
//! What happens within a state is cut into *stages*, at each of which the players move at once. [`Stages`] holds those
//! as bare numbers, which is all that a solver needs, and [`States`] adds the names. Nothing here looks for a strategy.

mod builder;
mod named;
mod stages;
mod structure;
mod values;

pub use builder::{MAX_STATES, StatesBuilder, require_few_states};
pub use named::{Infoset, States};
pub use stages::{MAX_STAGE_ENTRIES, Stages, StagesBuilder};
pub use values::{MAX_EXACT_CYCLE, MAX_EXACT_STAGES, Numbers};
