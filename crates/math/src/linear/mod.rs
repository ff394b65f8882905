//! Systems of linear equations: exactly over the rationals, and approximately in floats.
//!
//! A matrix is a slice of rows. Nothing here knows of inequalities.

mod cholesky;
mod elimination;
mod float_tableau;
mod lifting;
mod lu;
mod modular;
mod whole;

pub use cholesky::Cholesky;
pub use elimination::{
    Solutions, is_surely_regular, null_space, rank, solve, solve_all, solve_unique,
};
pub use float_tableau::{BATCH, FloatTableau};
pub use lifting::{Equation, solve_independent};
pub use lu::Lu;
pub use whole::{Scaled, dot, make_primitive, sum_of_products};
