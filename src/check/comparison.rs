//! Comparisons, and the slips that would make one always false.

use super::scope::Role;
use super::{Checker, Type, Typed};
use crate::diagnostic::{Diagnostic, listed, nearest};
use crate::game::Symbol;
use crate::ir::{self, Comparison, ExprKind};
use crate::syntax::ast;
use crate::value::Value;

impl Checker<'_> {
    pub(super) fn comparison(&mut self, first: &ast::Expr, chain: &[(Comparison, ast::Expr)]) -> ExprKind {
        let mut operands = vec![self.operand(first)];
        for (comparison, right) in chain {
            let is_membership = matches!(comparison, Comparison::In | Comparison::NotIn);
            let holds_moves = self.role(right) == Some(Role::Moves);
            let right = if is_membership && chain.len() == 1 { self.symmetric(right) } else { self.operand(right) };
            let left = &operands[operands.len() - 1];
            match comparison {
                Comparison::Equal | Comparison::Unequal => self.equality(left, &right),
                _ if is_membership => self.membership(left, &right, holds_moves),
                _ => self.order(left, &right),
            }
            operands.push(right);
        }
        let first = operands.remove(0).0;
        ExprKind::Compare(
            Box::new(first),
            chain.iter().zip(operands).map(|(link, (right, _))| (link.0, right)).collect(),
        )
    }

    fn equality(&mut self, left: &Typed, right: &Typed) {
        if !left.1.may_equal(&right.1) {
            return self.mismatch(left, right, "are never equal");
        }
        for (variable, other) in [(left, right), (right, left)] {
            if let (ExprKind::Constant(Value::Text(label)), false) = (&other.0.kind, is_constant(&variable.0)) {
                self.can_hold(&variable.0, &variable.1, *label, &other.0);
            }
        }
    }

    fn membership(&mut self, item: &Typed, collection: &Typed, holds_moves: bool) {
        if !matches!(collection.1, Type::List(_) | Type::Tuple(_) | Type::Map(..) | Type::Record(_) | Type::Dynamic) {
            let message =
                format!("`in` needs a list, a map or a set of equilibria, but this is {}", collection.1.name());
            return self.report(Diagnostic::new(message).at(collection.0.span));
        }
        match (&item.0.kind, &collection.0.kind) {
            (ExprKind::Constant(Value::Text(label)), _) if holds_moves => {
                self.can_hold(&collection.0, &collection.1.item(), *label, &item.0);
            }
            (
                ExprKind::Local(_) | ExprKind::Captured(_) | ExprKind::Index(..) | ExprKind::TypeOf(..),
                ExprKind::Constant(Value::List(labels)),
            ) => {
                for label in labels.iter().filter_map(|label| label.symbol().ok()) {
                    self.can_hold(&item.0, &item.1, label, &collection.0);
                }
            }
            _ => {}
        }
    }

    fn order(&mut self, left: &Typed, right: &Typed) {
        let has_order =
            |found: &Type| !matches!(found, Type::Map(..) | Type::Function(_) | Type::Game(_) | Type::Record(_));
        if !left.1.may_equal(&right.1) || !has_order(&left.1) || !has_order(&right.1) {
            self.mismatch(left, right, "cannot be put in order");
        }
    }

    fn mismatch(&mut self, left: &Typed, right: &Typed, complaint: &str) {
        let error = Diagnostic::new(format!("{} and {} {complaint}", left.1.name(), right.1.name()));
        self.report(error.at(left.0.span).label(left.0.span, left.1.name()).label(right.0.span, right.1.name()));
    }

    fn can_hold(&mut self, variable: &ir::Expr, found: &Type, label: Symbol, written: &ir::Expr) {
        let Type::Label(Some(labels)) = found else { return };
        if labels.contains(&label) {
            return;
        }
        let name = self.loader.sources.excerpt(variable.span);
        let error = Diagnostic::new(format!("`{name}` never holds {label}")).at(written.span);
        let error = error.label(variable.span, format!("this holds {}", listed(labels, "or")));
        let texts: Vec<String> = labels.iter().map(Symbol::to_string).collect();
        self.report(match nearest(label.as_str(), &texts) {
            Some(close) => error.help(format!("did you mean `{close}`?")),
            None => error,
        });
    }
}

fn is_constant(expr: &ir::Expr) -> bool {
    matches!(expr.kind, ExprKind::Constant(_))
}
