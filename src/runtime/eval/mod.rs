//! Runs the IR: expressions, statements, built-ins, and a game's rules.
//!
//! Nothing here reads source text, prints, or picks a solver; `query` does the last.

pub(crate) mod access;
mod advice;
pub mod arithmetic;

mod call;
pub(crate) mod collection;
mod context;
pub mod distribution;
pub(crate) mod expression;
pub mod files;
mod game;
mod instance;
mod query;

mod statement;
mod strategy;

pub use call::MAX_CALL_DEPTH;
pub(crate) use call::deeper;
pub use context::{Context, LastCall, Timing};
pub use game::{Derived, Game, Kind};
pub use query::current_game;

pub use statement::{define, run};
pub use strategy::{LastMove, Line, MoveTest, Strategy};
