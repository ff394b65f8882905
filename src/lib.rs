//! Selten: a small language for game theory, with exact, complete and checked answers.
//!
//! Run text and get values:
//!
//! ```
//! let mut session = selten::Session::new();
//! let value = session.eval("(value of matrix([[3, -1], [-2, 1]])).value")?;
//! assert_eq!(value.to_string(), "1/7");
//! # Ok::<(), selten::Error>(())
//! ```
//!
//! Or build a game from [`game`] and call a solver from [`solve`]. Those two, and [`math`], know nothing of the language.

pub mod catalogue;
pub mod check;
pub mod cli;
pub mod diagnostic;
pub mod eval;
pub mod formats;
pub mod game;
pub mod ir;
pub mod math;
pub mod picture;
pub mod query;
pub mod report;
mod session;
pub mod solve;
pub mod source;
pub mod syntax;
pub mod value;

pub use session::{Error, Printer, Program, Session};
pub use value::Value;
