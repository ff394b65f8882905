//! Calculus in floats: roots, maxima, integrals and differential equations, each with an estimate of its error.
//!
//! Nothing here is exact, and nothing here may decide an answer that is called exact.

mod boundary;
mod chebyshev;
mod curve;
mod evolve;
mod scalar;
mod special;

pub use boundary::{BoundaryProblem, Collocation, Linearised, collocation_points};
pub use curve::{Accuracy, Curve};
pub use scalar::{Scalar, derivative, maximum, root};
pub use special::{ln_beta, ln_incomplete_beta, ln_one_minus_exp};
