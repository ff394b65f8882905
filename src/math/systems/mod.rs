//! Systems of polynomial equations and inequalities, solved with proof, and the paths of homotopies.
//!
//! Nothing here knows of games.

mod dense;
mod multivariate;
mod path;

pub use multivariate::{Monomial, Multivariate};
pub use path::{Homotopy, Path};
