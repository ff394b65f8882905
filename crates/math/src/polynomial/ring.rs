//! Polynomials as the entries of a [`Tableau`](crate::pivot::Tableau). Each has the sign of its leading coefficient.

use std::cmp::Ordering;

use super::{Multivariate, Polynomial};
use crate::pivot::Ring;

macro_rules! ordered_ring {
    ($Type:ident, $divide:expr) => {
        impl Ring for $Type {
            fn zero() -> $Type {
                $Type::ZERO
            }

            fn one() -> $Type {
                $Type::one()
            }

            fn is_zero(&self) -> bool {
                $Type::is_zero(self)
            }

            fn signum(&self) -> Ordering {
                self.leading().sign()
            }

            fn negated(&self) -> $Type {
                -self
            }

            fn cross(a: &$Type, b: &$Type, c: &$Type, d: &$Type) -> $Type {
                a * b - c * d
            }

            fn divided(self, divisor: &$Type) -> $Type {
                if divisor.degree() == 0 && divisor.leading().is_one() {
                    return self;
                }
                $divide(&self, divisor)
            }
        }
    };
}

ordered_ring!(Polynomial, divide_univariate);
ordered_ring!(Multivariate, divide_multivariate);

fn divide_univariate(multiple: &Polynomial, divisor: &Polynomial) -> Polynomial {
    let (quotient, _) = multiple.div_rem(divisor);
    quotient
}

fn divide_multivariate(multiple: &Multivariate, divisor: &Multivariate) -> Multivariate {
    multiple
        .checked_div(divisor)
        .expect("a pivot's division leaves no remainder")
}
