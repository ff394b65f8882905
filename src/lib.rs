//! Selten: a small language for game theory, with exact, complete and checked answers.

pub mod formats;
pub mod game;
pub mod math;
pub mod solve;
