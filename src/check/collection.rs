//! Tuples, lists, maps and comprehensions, and the labels that `{ }` declares.

use super::{Checker, Type, Typed, constant};
use crate::diagnostic::Diagnostic;
use crate::runtime::ir::{self, ExprKind};
use crate::runtime::value::Value;
use crate::source::Span;
use crate::syntax::ast::{self, ExprKind as Syntax};
use selten_game::Symbol;

type Item<'a> = fn(&mut Checker<'a>, &ast::Expr) -> Typed;

impl<'a> Checker<'a> {
    /// An expression in a place that needs a distribution, where an outcome that comes twice adds up.
    pub(super) fn distribution(&mut self, expr: &ast::Expr) -> Typed {
        match &expr.kind {
            Syntax::Map(_) | Syntax::Comprehension { .. } => self.collection(expr, true),
            _ => self.expression(expr),
        }
    }

    /// An expression in a place where a bare name that is no variable declares a label.
    pub(super) fn declaring(&mut self, expr: &ast::Expr) -> Typed {
        match &expr.kind {
            Syntax::Name(name) if self.declares_label(name) => self.declare_label(name, expr.span),
            Syntax::Tuple(parts) => self.tuple(parts, expr.span, Self::declaring),
            Syntax::List(items) => self.list(items, expr.span, Self::declaring),
            _ => self.expression(expr),
        }
    }

    pub(super) fn collection(&mut self, expr: &ast::Expr, is_distribution: bool) -> Typed {
        let span = expr.span;
        match &expr.kind {
            Syntax::Tuple(parts) => self.tuple(parts, span, Self::expression),
            Syntax::List(items) => self.list(items, span, Self::expression),
            Syntax::Set(items) => {
                self.refuse_mixture(items);
                self.list(items, span, Self::declaring)
            }
            Syntax::Map(entries) => self.map(entries, is_distribution, span),
            Syntax::Comprehension { key, item, clauses } => {
                let (mut comprehension, found) = self.comprehension(clauses, |checker| match key {
                    Some(key) => (Some(checker.declaring(key)), checker.declaring(item)),
                    None => (None, checker.phrase(item)),
                });
                comprehension.is_distribution = is_distribution;
                (
                    ExprKind::Comprehension(Box::new(comprehension)).spanning(span),
                    found,
                )
            }
            _ => self.expression(expr),
        }
    }

    fn map(
        &mut self,
        entries: &[(ast::Expr, ast::Expr)],
        is_distribution: bool,
        span: Span,
    ) -> Typed {
        let mut keys = Vec::new();
        let mut values = Vec::new();
        for (key, value) in entries {
            keys.push(self.declaring(key));
            values.push(self.declaring(value));
        }
        let (keys, key_type) = joined(keys);
        let (values, value_type) = joined(values);
        let map = ExprKind::Map {
            entries: keys.into_iter().zip(values).collect(),
            is_distribution,
        };
        (map.spanning(span), Type::map(key_type, value_type))
    }

    /// `body` checks the key, if there is one, and the item.
    pub(super) fn comprehension(
        &mut self,
        clauses: &[ast::Clause],
        body: impl FnOnce(&mut Self) -> (Option<Typed>, Typed),
    ) -> (ir::Comprehension, Type) {
        self.comprehension_by(clauses, Self::clause, body)
    }

    /// The same, where `clause` checks each clause.
    pub(super) fn comprehension_by(
        &mut self,
        clauses: &[ast::Clause],
        clause: fn(&mut Self, &ast::Clause) -> ir::Clause,
        body: impl FnOnce(&mut Self) -> (Option<Typed>, Typed),
    ) -> (ir::Comprehension, Type) {
        self.in_block(|checker| {
            let clauses = clauses.iter().map(|own| clause(checker, own)).collect();
            let queries = checker.queries;
            let (key, (item, item_type)) = body(checker);
            let (key, key_type) = key.unzip();
            let found = match key_type {
                Some(key_type) => Type::map(key_type, item_type),
                None => Type::list(item_type),
            };
            let comprehension = ir::Comprehension {
                key,
                item,
                clauses,
                is_distribution: false,
                is_sweep: checker.queries > queries,
            };
            (comprehension, found)
        })
    }

    pub(super) fn clause(&mut self, clause: &ast::Clause) -> ir::Clause {
        match clause {
            ast::Clause::If(test) => ir::Clause::If(*self.test(test)),
            ast::Clause::For(pattern, items) => {
                let (items, item) = self.items(items);
                ir::Clause::For(self.bind(pattern, item), items)
            }
        }
    }

    /// What a `for` runs through, with the type of one item. A map gives its keys.
    pub(super) fn items(&mut self, expr: &ast::Expr) -> Typed {
        let (items, found) = self.expression(expr);
        let item = found.item();
        if let Type::Map(..) = found {
            return (items, item);
        }
        let items = self.require((items, found), &Type::list(Type::Dynamic));
        (items, item)
    }

    fn tuple(&mut self, parts: &[ast::Expr], span: Span, part: Item<'a>) -> Typed {
        let (parts, types): (Vec<_>, Vec<_>) = parts.iter().map(|expr| part(self, expr)).unzip();
        (
            folded(parts, span, Value::tuple, ExprKind::Tuple),
            Type::tuple(types),
        )
    }

    fn list(&mut self, items: &[ast::Expr], span: Span, item: Item<'a>) -> Typed {
        let (items, found) = joined(items.iter().map(|expr| item(self, expr)).collect());
        (
            folded(items, span, Value::list, ExprKind::List),
            Type::list(found),
        )
    }

    /// In `{L, R}` with a variable `R`, the variable is almost surely not what was meant.
    fn refuse_mixture(&mut self, items: &[ast::Expr]) {
        let names = items
            .iter()
            .filter_map(|item| Some((item.as_name()?, item.span)));
        let variable = names.clone().find(|(name, _)| !self.declares_label(name));
        let label = names.clone().find(|(name, _)| self.declares_label(name));
        let (Some((name, span)), Some((label, label_span))) = (variable, label) else {
            return;
        };
        let message = format!("this list mixes the label {label} with the variable `{name}`");
        let help = format!(
            "for the label write \"{name}\", in quotes; for the variable's value write `({name})`"
        );
        let mut error = Diagnostic::new(message)
            .at(span)
            .label(span, "a variable")
            .label(label_span, "a label")
            .help(help);
        if let Some(variable) = self.variable(name) {
            error = error.label(variable.span, "it is defined here");
        }
        self.report(error);
    }

    fn declares_label(&self, name: &Symbol) -> bool {
        !self.is_variable(name) || self.is_label_and_game(name)
    }
}

fn joined(typed: Vec<Typed>) -> (Vec<ir::Expr>, Type) {
    let (exprs, types): (Vec<_>, Vec<_>) = typed.into_iter().unzip();
    (exprs, Type::join_all(types))
}

/// A collection of constants is itself one, so that rules do not build it again at every node.
fn folded(
    items: Vec<ir::Expr>,
    span: Span,
    value: fn(Vec<Value>) -> Value,
    kind: fn(Vec<ir::Expr>) -> ExprKind,
) -> ir::Expr {
    let mut values = Vec::new();
    for item in &items {
        let ExprKind::Constant(value) = &item.kind else {
            return kind(items).spanning(span);
        };
        values.push(value.clone());
    }
    constant(value(values), span)
}
