//! Exact polynomials in one variable and in many, and their quotients.
//!
//! This is algebra alone: where a polynomial has its roots is the business of `algebraic`.

/// Derives an operator on owned values, and its assigning form, from the one on references.
macro_rules! by_value {
    ($Type:ty: $($Trait:ident $method:ident $Assign:ident $assign:ident),*) => {$(
        impl std::ops::$Trait<$Type> for $Type {
            type Output = $Type;
            fn $method(self, other: $Type) -> $Type {
                std::ops::$Trait::$method(&self, &other)
            }
        }
        impl std::ops::$Trait<&$Type> for $Type {
            type Output = $Type;
            fn $method(self, other: &$Type) -> $Type {
                std::ops::$Trait::$method(&self, other)
            }
        }
        impl std::ops::$Trait<$Type> for &$Type {
            type Output = $Type;
            fn $method(self, other: $Type) -> $Type {
                std::ops::$Trait::$method(self, &other)
            }
        }
        impl std::ops::$Assign<&$Type> for $Type {
            fn $assign(&mut self, other: &$Type) {
                *self = std::ops::$Trait::$method(&*self, other);
            }
        }
    )*};
}

/// Every form of `+`, `-` and `*`, from `&a + &b`, `&a * &b` and `-&a`.
macro_rules! ring {
    ($Type:ty) => {
        by_value!($Type: Add add AddAssign add_assign, Sub sub SubAssign sub_assign, Mul mul MulAssign mul_assign);
        impl std::ops::Sub for &$Type {
            type Output = $Type;
            fn sub(self, other: &$Type) -> $Type {
                std::ops::Add::add(self, &-other)
            }
        }
        impl std::ops::Neg for $Type {
            type Output = $Type;
            fn neg(self) -> $Type {
                -&self
            }
        }
    };
}

mod antiderivative;
mod atom;
mod common_factor;
mod factor;
mod factored_text;
mod factorization;
mod formula;
pub mod integer;
mod lifting;
mod modular;
mod monomial;
mod multivariate;
mod quotient;
mod resultant;
mod ring;
mod text;
mod transcendental;
mod univariate;

pub use atom::Function;
pub(crate) use atom::{Atom, FIRST_ATOM};
pub use factor::{MAX_FACTORED_DEGREE, factors};
pub use factorization::Factorization;
pub use formula::{Formula, MAX_FORMULA_DEGREE, MAX_FORMULA_SIZE};
pub use lifting::Lifting;
pub use monomial::Monomial;
pub use multivariate::Multivariate;
pub use quotient::Quotient;
pub use univariate::Polynomial;
