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

pub mod builtins;
pub mod check;
pub mod cli;
pub mod diagnostic;
pub mod disk;
pub mod formats;
pub mod picture;
pub mod query;
pub mod report;
pub mod runtime;
mod session;
pub mod source;
pub mod syntax;

pub use runtime::value::Value;
pub use selten_game as game;
pub use selten_math as math;
pub use selten_solve as solve;
pub use selten_verify as verify;
pub use session::{CATALOGUE, Error, Printer, Program, Session};
