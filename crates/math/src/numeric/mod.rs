//! Calculus in floats: roots, maxima, integrals and differential equations, each with an estimate of its error.
//!
//! Nothing here is exact, and nothing here may decide an answer that is called exact.

mod chebyshev;
mod curve;
mod evolve;
mod mesh;
mod scalar;
mod special;

pub use curve::{Accuracy, Curve};
pub use mesh::{MAX_ORDER, Mesh, Truncation, Weights};
pub use scalar::{Scalar, derivative, maximum, root};
pub use special::{ln_beta, ln_incomplete_beta, ln_one_minus_exp};
