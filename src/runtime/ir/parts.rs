//! The expressions directly inside an expression, for passes that treat most kinds alike.

use super::{Clause, Expr, ExprKind, Subject};

macro_rules! given_subject {
    ($subject:expr) => {
        match $subject {
            Subject::Given(subject) => Some(subject),
            Subject::Current(_) => None,
        }
    };
}

/// The same match serves for reading and for changing.
macro_rules! parts {
    ($expr:ident, $($borrow:tt)+) => {{
        use ExprKind::*;
        let mut parts = Vec::new();
        match $($borrow)+ $expr.kind {
            Constant(_) | Local(_) | Captured(_) | Myself | Global(_) | Later(_) | Game(_) | Strategy(_) => {}
            Tuple(items) | List(items) | Lambda(_, items) => parts.extend(items),
            Map { entries, .. } => {
                for (key, value) in entries {
                    parts.extend([key, value]);
                }
            }
            Comprehension(comprehension) | Quantified { comprehension, .. } => {
                for Clause::For(_, part) | Clause::If(part) in $($borrow)+ comprehension.clauses {
                    parts.push(part);
                }
                parts.extend($($borrow)+ comprehension.key);
                parts.push($($borrow)+ comprehension.item);
            }
            Range { first, last, step } => {
                parts.extend([$($borrow)+ **first, $($borrow)+ **last]);
                if let Some(step) = step {
                    parts.push(step);
                }
            }
            Negate(part) | Not(part) | Field(part, ..) | Release(part, _) => parts.push(part),
            Arithmetic(_, a, b) | And(a, b) | Or(a, b) | Index(a, b) | TypeOf(a, b) => {
                parts.extend([$($borrow)+ **a, $($borrow)+ **b]);
            }
            Compare(first, chain) => {
                parts.push(first);
                parts.extend(chain.into_iter().map(|(_, right)| right));
            }
            If(branches) => parts.extend($($borrow)+ **branches),
            Call(call) => {
                parts.push($($borrow)+ call.callee);
                parts.extend(($($borrow)+ call.arguments).into_iter().map(|(_, argument)| argument));
            }
            Builtin(_, arguments) => parts.extend(arguments.into_iter().flatten()),
            Query(outermost) => {
                let mut next = Some(outermost);
                while let Some(query) = next {
                    parts.extend(given_subject!($($borrow)+ query.subject));
                    parts.extend(($($borrow)+ query.options).into_iter().map(|(_, option)| option));
                    next = ($($borrow)+ query.inner).into();
                }
            }
        }
        parts
    }};
}

impl Expr {
    /// In the order in which they are computed, except in a comprehension or a query.
    pub fn parts(&self) -> Vec<&Expr> {
        parts!(self, &)
    }

    pub fn parts_mut(&mut self) -> Vec<&mut Expr> {
        parts!(self, &mut)
    }
}
