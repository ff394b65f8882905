//! An approximate number as an expression of the language that computes it again.

use super::{Approximate, Expression, Operand};

impl Operand {
    /// An expression for it that can stand anywhere. Of a number that does not remember how it came about, it gives the float.
    pub fn expression(&self) -> String {
        let computed = match self {
            Operand::Rational(number) if number.is_integer() && !number.is_negative() => {
                return number.to_string();
            }
            Operand::Rational(number) => return format!("({number})"),
            Operand::Approximate(Approximate::Computed(computed)) => &computed.expression,
            _ => &Expression::Opaque(0),
        };
        match computed {
            Expression::Sum(a, b) => joined(a, "+", b),
            Expression::Difference(a, b) => joined(a, "-", b),
            Expression::Product(a, b) => joined(a, "*", b),
            Expression::Quotient(a, b) => joined(a, "/", b),
            Expression::Power(a, b) => joined(a, "^", b),
            Expression::Exp(a) => format!("exp({})", a.expression()),
            Expression::Ln(a) => format!("ln({})", a.expression()),
            Expression::Near(_) | Expression::Opaque(_) => {
                format!("(exp(0) * {:?})", self.ball().middle)
            }
        }
    }
}

fn joined(a: &Operand, sign: &str, b: &Operand) -> String {
    format!("({} {sign} {})", a.expression(), b.expression())
}
