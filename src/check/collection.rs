//! Tuples, lists, maps and comprehensions, and the labels that `{ }` declares.

use super::{Checker, Type, Typed, constant};
use crate::diagnostic::Diagnostic;
use crate::runtime::ir::{self, ExprKind};
use crate::runtime::value::Value;
use crate::source::Span;
use crate::syntax::ast::{self, ExprKind as Syntax};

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
            Syntax::Name(name)
                if !self.is_variable(name.clone()) || self.is_label_and_game(name.clone()) =>
            {
                self.declare_label(name.clone(), expr.span)
            }
            Syntax::Tuple(parts) => self.tuple(parts, expr.span, Self::declaring),
            Syntax::List(items) => self.list(items, expr.span, Self::declaring),
            _ => self.expression(expr),
        }
    }

    pub(super) fn collection(&mut self, expr: &ast::Expr, is_distribution: bool) -> Typed {
        let span = expr.span;
        let (kind, found) = match &expr.kind {
            Syntax::Tuple(parts) => return self.tuple(parts, span, Self::expression),
            Syntax::List(items) => return self.list(items, span, Self::expression),
            Syntax::Set(items) => {
                self.refuse_mixture(items);
                return self.list(items, span, Self::declaring);
            }
            Syntax::Map(entries) => {
                let (keys, values): (Vec<Typed>, Vec<Typed>) = entries
                    .iter()
                    .map(|(key, value)| (self.declaring(key), self.declaring(value)))
                    .unzip();
                let (keys, key) = joined(keys);
                let (values, value) = joined(values);
                (
                    ExprKind::Map {
                        entries: keys.into_iter().zip(values).collect(),
                        is_distribution,
                    },
                    Type::map(key, value),
                )
            }
            Syntax::Comprehension { key, item, clauses } => {
                let (comprehension, found) = self.comprehension(clauses, |checker| match key {
                    Some(key) => (Some(checker.declaring(key)), checker.declaring(item)),
                    None => (None, checker.phrase(item)),
                });
                (
                    ExprKind::Comprehension(Box::new(ir::Comprehension {
                        is_distribution,
                        ..comprehension
                    })),
                    found,
                )
            }
            _ => return self.expression(expr),
        };
        (ir::Expr { kind, span }, found)
    }

    /// `body` checks the key, if there is one, and the item.
    pub(super) fn comprehension(
        &mut self,
        clauses: &[ast::Clause],
        body: impl FnOnce(&mut Self) -> (Option<Typed>, Typed),
    ) -> (ir::Comprehension, Type) {
        self.in_block(|checker| {
            let clauses = clauses
                .iter()
                .map(|clause| checker.clause(clause))
                .collect();
            let queries = checker.queries;
            let (key, (item, item_type)) = body(checker);
            let (key, key_type) = key.unzip();
            let found = key_type.map_or_else(
                || Type::list(item_type.clone()),
                |key| Type::map(key, item_type.clone()),
            );
            (
                ir::Comprehension {
                    key,
                    item,
                    clauses,
                    is_distribution: false,
                    is_sweep: checker.queries > queries,
                },
                found,
            )
        })
    }

    fn clause(&mut self, clause: &ast::Clause) -> ir::Clause {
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
        let found = if matches!(found, Type::Map(..)) {
            Type::Dynamic
        } else {
            found
        };
        (
            self.require((items, found), &Type::list(Type::Dynamic)),
            item,
        )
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
        let names = items.iter().filter_map(|item| {
            if let Syntax::Name(name) = &item.kind {
                Some((name, item.span))
            } else {
                None
            }
        });
        let (variables, labels): (Vec<_>, Vec<_>) = names.partition(|(name, _)| {
            self.is_variable((*name).clone()) && !self.is_label_and_game((*name).clone())
        });
        let (Some(&(name, span)), Some(&(label, label_span))) = (variables.first(), labels.first())
        else {
            return;
        };
        let error = Diagnostic::new(format!(
            "this list mixes the label {label} with the variable `{name}`"
        ))
        .at(span)
        .label(span, "a variable")
        .label(label_span, "a label")
        .help(format!(
            "for the label write \"{name}\", in quotes; for the variable's value write `({name})`"
        ));
        let defined = self.variable(name.clone()).map(|variable| variable.span);
        self.report(
            defined
                .into_iter()
                .fold(error, |error, span| error.label(span, "it is defined here")),
        );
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
    let values = items.iter().map(|item| {
        if let ExprKind::Constant(value) = &item.kind {
            Some(value.clone())
        } else {
            None
        }
    });
    match values.collect() {
        Some(values) => constant(value(values), span),
        None => ir::Expr {
            kind: kind(items),
            span,
        },
    }
}
