//! An approximate number as the formula by which it was computed.

use super::{Approximate, Expression, Operand};
use crate::polynomial::{Formula, Function};

impl Operand {
    /// Nothing if it does not remember how it came about.
    pub fn formula(&self) -> Option<Formula> {
        let expression = match self {
            Operand::Rational(number) => return Some(number.clone().into()),
            Operand::Approximate(Approximate::Computed(computed)) => &computed.expression,
            _ => return None,
        };
        let formula = match expression {
            Expression::Sum(a, b) => a.formula()?.checked_add(&b.formula()?),
            Expression::Difference(a, b) => a.formula()?.checked_sub(&b.formula()?),
            Expression::Product(a, b) => a.formula()?.checked_mul(&b.formula()?),
            Expression::Quotient(a, b) => a.formula()?.checked_div(&b.formula()?),
            Expression::Power(a, Operand::Rational(exponent)) => a.formula()?.power(exponent),
            Expression::Power(a, b) => a.formula()?.to_the(&b.formula()?),
            Expression::Exp(a) => a.formula()?.apply(Function::Exp),
            Expression::Ln(a) => a.formula()?.apply(Function::Ln),
            Expression::Near(_) | Expression::Opaque(_) => return None,
        };
        formula.ok()
    }
}
