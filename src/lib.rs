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
//!
//! ```
//! use selten::math::{Control, Rational};
//!
//! let rows = |rows: [[i32; 2]; 2]| rows.map(|row| row.map(Rational::from).to_vec()).to_vec();
//! let battle = selten::game::Table::bimatrix(rows([[2, 0], [0, 1]]), rows([[1, 0], [0, 2]]))?;
//! let found = selten::solve::bimatrix::all_equilibria(&battle, &Control::default())?;
//! assert_eq!(found.corners.len(), 3);
//! # Ok::<(), selten::math::Error>(())
//! ```
//!
//! [`Session::define`] gives such a game a name in the language.
//!
//! A session reads and writes files through its [`Host`]. Without the default feature `cli`, which is the command, the
//! crate needs no terminal, no thread and no file system, and compiles for `wasm32-unknown-unknown`.

// What a public item mentions is public too, so nothing of the language may show through one.
#![warn(unnameable_types)]

mod builtins;
mod check;
mod diagnostic;
mod files;
mod formats;
mod host;
mod picture;
mod prose;
mod query;
mod report;
mod runtime;
mod session;
mod source;
mod stack;
mod syntax;

use diagnostic::bail;

#[cfg(not(target_os = "unknown"))]
pub use host::DiskHost;
pub use host::{Host, MemoryHost, Metadata};
pub use runtime::eval::files::is_game_file;
pub use runtime::eval::{Kind as GameKind, Timing};
pub use session::{
    BuiltinEntry, Error, FiniteGame, NamedGame, Output, Place, Printer, Problem, Program,
    QueryEntry, Script, Session, TextStyle, Token, Value, Vocabulary, aligned,
};
pub use stack::on_large_stack;

pub use selten_game as game;
pub use selten_math as math;
pub use selten_solve as solve;
pub use selten_verify as verify;
