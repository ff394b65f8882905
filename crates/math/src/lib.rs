//! Numbers, linear algebra, linear programs, polytopes and polynomials.
//!
//! Nothing here knows of games, the language, the terminal or files.

pub mod algebraic;
pub mod approximate;
pub mod clock;
mod control;
pub mod elementary;
mod error;
pub mod linear;
pub mod local;
pub mod lp;
pub mod markov;
mod modular;
pub mod numeric;
pub mod piecewise;
pub mod pivot;
pub mod plane;
pub mod polynomial;
pub mod polytope;
mod rational;
mod real;
pub mod systems;
pub mod vector;

pub use control::{Control, Progress, discard};
pub use error::{Error, Result};
pub use rational::{BigRational, Integer, MAX_DIGITS, ParseNumberError, Rational};
pub use real::Real;
