//! Calculus in floats: roots, maxima, integrals, differential equations, Newton's method and the paths of homotopies.
//!
//! Nothing here is exact, and nothing here may decide an answer that is called exact.

mod chebyshev;
mod collocation;
mod curve;
mod kronrod;
mod mesh;
mod newton;
mod path;
mod quadrature;
mod scalar;
mod special;

pub use curve::{Accuracy, Curve};
pub use kronrod::{KRONROD, integrals};
pub use mesh::{MAX_ORDER, Mesh, Truncation, Weights};
pub use newton::{Equations, Linearization, Newton, equilibrate, max_norm};
pub use path::{Homotopy, Path};
pub use quadrature::{gauss_nodes, integral};
pub use scalar::{Scalar, derivative, maximum, root};
pub use special::{ln_beta, ln_incomplete_beta, ln_normal_cdf, ln_one_minus_exp};
pub use special::{normal_cdf, normal_density};
