//! Runs the IR: expressions, statements, built-ins, and a game's rules.
//!
//! Nothing here reads source text, prints, or picks a solver; `query` does the last.

mod access;
mod advice;
pub mod arithmetic;
pub mod builtins;
mod call;
mod collection;
mod context;
pub mod distribution;
mod expression;
pub mod files;
mod game;
mod instance;
mod query;
pub mod rules;
mod statement;
mod strategy;

pub use call::MAX_CALL_DEPTH;
pub use context::{Context, Timing};
pub use game::{Derived, Game, Kind};
pub use query::current_game;
pub use rules::cell_value;
pub use statement::{define, run};
pub use strategy::{LastMove, Line, MoveTest, Strategy};
