//! Strategies in a [`Continuous`](crate::continuous::Continuous) game with continuous types or chance, the plays that
//! they lead to, and what those are expected to pay.
//!
//! A strategy may hold variables that are not the game's. They stay variables, so a solver can leave its unknowns in.

mod averaged;
mod expectation;
mod gaussian;
mod independent_types;
mod information;
mod moments;
mod numerical;
mod path;
mod payoffs;
mod plays;
mod posterior;
pub mod sealed_bid;
mod strategy;

pub use averaged::Averaged;
pub use expectation::{common_draws, expectation};
pub use independent_types::tanh_sinh;
pub use information::Information;
pub use moments::{Power, by_moments};
pub use numerical::{Aim, Effort, Estimate, Quadrature, Situation, nearly_holds};
pub use path::{Run, Schedule, schedules};
pub use payoffs::{Expected, expected_payoffs};
pub use plays::{Choice, Draw, Made, Play, Walk};
pub use posterior::{Stretch, posterior};
pub use strategy::{Assignment, Case, Moves, Numerical, Profile, Strategy};
