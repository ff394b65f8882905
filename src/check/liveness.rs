//! Finds where a function has read a parameter for the last time, so that it can let go of it there.
//!
//! A recursion then holds only the lists that it still needs, and a list that nothing else holds grows in place.

use super::constant;
use crate::runtime::ir::{Expr, ExprKind, Operator};

/// The parameters are the function's first slots.
pub fn release_parameters(body: &mut Expr, parameters: usize) {
    visit(body, &mut vec![false; parameters]);
}

/// `is_live` says which parameters are read after the expression, and is changed to say which are read from its start.
fn visit(expr: &mut Expr, is_live: &mut Vec<bool>) {
    match &mut expr.kind {
        // A part of these may run many times, or out of order.
        ExprKind::Local(_)
        | ExprKind::Comprehension(_)
        | ExprKind::Quantified { .. }
        | ExprKind::Query(_) => {
            return note_reads(expr, is_live);
        }
        ExprKind::If(parts) => {
            let [test, yes, no] = &mut **parts;
            let mut is_live_otherwise = is_live.clone();
            visit(yes, is_live);
            visit(no, &mut is_live_otherwise);
            for (is_live, is_live_otherwise) in is_live.iter_mut().zip(is_live_otherwise) {
                *is_live |= is_live_otherwise;
            }
            return visit(test, is_live);
        }
        ExprKind::Call(call) => {
            call.released = (0..is_live.len()).filter(|&slot| !is_live[slot]).collect()
        }
        ExprKind::Arithmetic(Operator::Add, left, right) if may_be_list(right) => {
            if let ExprKind::Local(slot) = left.kind
                && is_live.get(slot) == Some(&false)
            {
                let value = std::mem::replace(&mut **right, constant(false, expr.span));
                **right = Expr {
                    span: value.span,
                    kind: ExprKind::Release(Box::new(value), slot),
                };
            }
        }
        // A variable that is an operand of these is read in place, after the other operands are computed.
        ExprKind::Index(..) | ExprKind::Compare(..) => {
            for operand in expr
                .parts()
                .into_iter()
                .filter(|operand| matches!(operand.kind, ExprKind::Local(_)))
            {
                note_reads(operand, is_live);
            }
        }
        _ => {}
    }
    for part in expr.parts_mut().into_iter().rev() {
        visit(part, is_live);
    }
}

fn note_reads(expr: &Expr, is_live: &mut [bool]) {
    if let ExprKind::Local(slot) = expr.kind
        && slot < is_live.len()
    {
        is_live[slot] = true;
    }
    for part in expr.parts() {
        note_reads(part, is_live);
    }
}

/// Sums of numbers are the common case, and are left as quick as they are.
fn may_be_list(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Constant(value) => !value.is_number(),
        ExprKind::Local(_)
        | ExprKind::Captured(_)
        | ExprKind::Arithmetic(..)
        | ExprKind::Index(..) => false,
        _ => true,
    }
}
