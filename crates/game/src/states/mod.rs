//! Stochastic games and Markov decision processes.
//!
//! What happens within a state is cut into *stages*, at each of which the players move at once. [`Stages`] holds those
//! as bare numbers, which is all that a solver needs, and [`States`] adds the names. Nothing here looks for a strategy.

mod average;
mod builder;
mod derived;
mod named;
mod product;
mod stages;
mod stages_builder;
mod structure;
mod symmetry;
mod values;

pub use builder::{MAX_STATES, StatesBuilder, require_few_states};
pub use named::{Infoset, States};
pub use product::{Memory, ProductGame, Situation};
pub use stages::Stages;
pub use stages_builder::{MAX_STAGE_ENTRIES, StagesBuilder, require_discounts};
pub use values::{MAX_EXACT_CYCLE, MAX_EXACT_STAGES, Numbers};
