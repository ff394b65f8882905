//! The one checker: what a deviation gains, for each kind of game.
//!
//! `verify` is this checker, and every answer passes through it. It shares no search code with the solvers.

pub mod auction;
pub mod bayesian_counts;
pub mod beliefs;
mod checked;
pub mod contest;
pub mod continuous;
pub mod continuous_states;
pub mod continuous_types;
pub mod counts;
pub mod equilibrium;
pub mod forgetful;
pub mod letters;
pub mod logit;
pub mod mediated;
pub mod moran;
pub mod parametric;
pub mod preferences;
pub mod repeated;
pub mod signalling;
mod stakes;
pub mod states;
pub mod table;
mod tolerance;
pub mod tree;

pub use checked::Checked;
pub use tolerance::{Gain, Rounded, Tolerance};
