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

pub mod catalogue;
pub mod check;
pub mod cli;
pub mod diagnostic;
pub mod disk;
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
