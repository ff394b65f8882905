//! Systems of linear equations: exactly over the rationals, and approximately in floats.
//!
//! A matrix is a slice of rows. Nothing here knows of inequalities.

mod cholesky;
mod definite;
mod elimination;
mod lifting;
mod lu;
mod modular_lu;
mod product_form;
mod scalar;
mod scaled;
mod shares;

pub use cholesky::Cholesky;
pub use definite::{is_positive_definite, schur_complement};
pub use elimination::{determinant_sign, is_surely_regular, null_space, rank, solve, solve_unique};
pub(crate) use lifting::{Equation, solve_independent};
pub use lu::Lu;
pub(crate) use lu::regular_part;
pub(crate) use product_form::{Entries, ProductForm};
pub(crate) use scalar::{Hashed, Scalar};
pub use scaled::{Scaled, dot, make_primitive, sum_of_products};
pub use shares::normalised;

use crate::Rational;

/// Adds up the neighbouring terms that have the same key, and drops those that come to zero.
pub fn combine_like_terms<Key: PartialEq>(terms: &mut Vec<(Key, Rational)>) {
    terms.dedup_by(|(key, coefficient), (earlier_key, sum)| {
        let is_alike = key == earlier_key;
        if is_alike {
            *sum += &*coefficient;
        }
        is_alike
    });
    terms.retain(|(_, coefficient)| !coefficient.is_zero());
}
