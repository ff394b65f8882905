//! Expressions: operators, conditions, functions, indexes and fields.

use std::sync::Arc;

use super::name::label;
use super::scope::Role;
use super::{Checker, Type, Typed, constant};
use crate::diagnostic::Diagnostic;
use crate::runtime::ir::{self, ExprKind, Operator};
use crate::runtime::value::Value;
use crate::source::Span;
use crate::syntax::ast::{self, ExprKind as Syntax, Name};
use selten_game::Label;

impl Checker<'_> {
    /// An expression in a place where a lone name may be a query.
    pub(super) fn phrase(&mut self, expr: &ast::Expr) -> Typed {
        match &expr.kind {
            Syntax::Name(text)
                if !self.is_variable(text.clone())
                    && self.loader.catalogue.query(text.as_str()).is_some() =>
            {
                let name = Name {
                    text: text.clone(),
                    span: expr.span,
                };
                self.query(
                    &ast::Query {
                        name,
                        words: vec![],
                        subject: None,
                        options: vec![],
                    },
                    expr.span,
                )
            }
            _ => self.expression(expr),
        }
    }

    pub(super) fn expression(&mut self, expr: &ast::Expr) -> Typed {
        let span = expr.span;
        let (kind, found) = match &expr.kind {
            Syntax::Number(number) => (ExprKind::Constant(number.into()), Type::Number),
            Syntax::Numbers(numbers) => (
                ExprKind::Constant(Value::list(numbers)),
                Type::list(Type::Number),
            ),
            Syntax::Truth(truth) => (ExprKind::Constant((*truth).into()), Type::Truth),
            Syntax::Text(text) => return label(text.clone(), span),
            Syntax::Name(name) => return self.name(name.clone(), span),
            Syntax::Parentheses(inner) => return self.phrase(inner),
            Syntax::Tuple(_)
            | Syntax::List(_)
            | Syntax::Set(_)
            | Syntax::Map(_)
            | Syntax::Comprehension { .. } => {
                return self.collection(expr, false);
            }
            Syntax::Range { first, last, step } => {
                let mut number = |expr: &ast::Expr| Box::new(self.expect(expr, &Type::Number));
                let first = number(first);
                let last = number(last);
                let step = step.as_deref().map(number);
                (
                    ExprKind::Range { first, last, step },
                    Type::list(Type::Number),
                )
            }
            Syntax::Negate(operand) => match self.expression(operand) {
                (
                    ir::Expr {
                        kind: ExprKind::Constant(Value::Number(number)),
                        ..
                    },
                    _,
                ) => {
                    return (constant(-number, span), Type::Number);
                }
                (operand, found @ (Type::Tuple(_) | Type::Dynamic)) => {
                    (ExprKind::Negate(Box::new(operand)), found)
                }
                typed => (
                    ExprKind::Negate(Box::new(self.require(typed, &Type::Number))),
                    Type::Number,
                ),
            },
            Syntax::Not(operand) => (ExprKind::Not(self.test(operand)), Type::Truth),
            Syntax::And(left, right) => (
                ExprKind::And(self.test(left), self.test(right)),
                Type::Truth,
            ),
            Syntax::Or(left, right) => {
                (ExprKind::Or(self.test(left), self.test(right)), Type::Truth)
            }
            Syntax::Arithmetic(operator, left, right) => self.arithmetic(*operator, left, right),
            Syntax::Compare(first, chain) => (self.comparison(first, chain), Type::Truth),
            Syntax::If(parts) => {
                let test = *self.test(&parts[0]);
                let yes = self.expression(&parts[1]);
                let no = self.expression(&parts[2]);
                (
                    ExprKind::If(Box::new([test, yes.0, no.0])),
                    yes.1.join(no.1),
                )
            }
            Syntax::Lambda(parameters, body) => return self.lambda(None, parameters, body, span),
            Syntax::Call(callee, arguments) => return self.call(callee, arguments, span),
            Syntax::Index(base, index) => self.index(base, index),
            Syntax::Field(base, name) => self.field(base, name.clone()),
            Syntax::Query(query) => return self.query(query, span),
        };
        (ir::Expr { kind, span }, found)
    }

    pub(super) fn expect(&mut self, expr: &ast::Expr, wanted: &Type) -> ir::Expr {
        let typed = self.expression(expr);
        self.require(typed, wanted)
    }

    pub(super) fn require(&mut self, (expr, found): Typed, wanted: &Type) -> ir::Expr {
        if !found.fits(wanted) {
            let error = Diagnostic::new(format!(
                "expected {}, but this is {}",
                wanted.name(),
                found.name()
            ));
            let error = match (&found, wanted) {
                (Type::Label(Some(labels)), Type::Number) => {
                    let entries: Vec<_> = labels
                        .iter()
                        .take(3)
                        .zip(1..)
                        .map(|(label, k)| format!("{label}: {k}"))
                        .collect();
                    error.help(format!(
                        "a map gives each label a number: `{{{}}}[…]`",
                        entries.join(", ")
                    ))
                }
                (Type::Truth, Type::Number) => error.help("write `if … then 1 else 0`"),
                (Type::Map(..), Type::List(_)) => error.help("`keys(m)` lists a map's keys"),
                (Type::Record(fields), _) => {
                    error.suggest("", fields.iter().map(|field| format!(".{}", field.name)))
                }
                _ => error,
            };
            self.report(
                error
                    .at(expr.span)
                    .label(expr.span, format!("this is {}", found.name())),
            );
        }
        expr
    }

    pub(super) fn test(&mut self, expr: &ast::Expr) -> Box<ir::Expr> {
        Box::new(self.expect(expr, &Type::Truth))
    }

    fn arithmetic(
        &mut self,
        operator: Operator,
        left: &ast::Expr,
        right: &ast::Expr,
    ) -> (ExprKind, Type) {
        use Operator::*;
        let left = self.expression(left);
        let right = self.expression(right);
        let (left_wanted, right_wanted, result) = match (operator, &left.1, &right.1) {
            (Add, Type::List(_), Type::List(_)) => (
                Type::Dynamic,
                Type::Dynamic,
                left.1.clone().join(right.1.clone()),
            ),
            (Add, Type::List(_), _) | (Add, _, Type::List(_)) => {
                let any = Type::list(Type::Dynamic);
                (any.clone(), any.clone(), any)
            }
            (Add | Subtract, Type::Tuple(_), _) | (Add | Subtract, _, Type::Tuple(_)) => {
                (Type::Tuple(None), Type::Tuple(None), Type::Tuple(None))
            }
            (Multiply | Divide, Type::Tuple(_), _) => {
                (Type::Tuple(None), Type::Number, Type::Tuple(None))
            }
            (Multiply, _, Type::Tuple(_)) => (Type::Number, Type::Tuple(None), Type::Tuple(None)),
            (Add | Subtract, Type::Dynamic, Type::Dynamic)
            | (Multiply | Divide, Type::Dynamic, _)
            | (Multiply, _, Type::Dynamic) => (Type::Number, Type::Number, Type::Dynamic),
            _ => (Type::Number, Type::Number, Type::Number),
        };
        let left = self.require(left, &left_wanted);
        let right = self.require(right, &right_wanted);
        (
            ExprKind::Arithmetic(operator, Box::new(left), Box::new(right)),
            result,
        )
    }

    pub(super) fn lambda(
        &mut self,
        name: Option<Name>,
        parameters: &[Name],
        body: &ast::Expr,
        span: Span,
    ) -> Typed {
        self.require_distinct(
            parameters
                .iter()
                .map(|name| (Label::Text(name.text.clone()), name.span)),
            "a parameter",
        );
        let text = self
            .loader
            .sources
            .excerpt(span)
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ");
        self.function(text, parameters, span, |checker| {
            checker.frame().myself =
                name.map(|name| (name.text, Type::function(parameters.len(), Type::Dynamic)));
            let (mut body, result) = checker.phrase(body);
            super::liveness::release_parameters(&mut body, parameters.len());
            (body, result)
        })
    }

    pub(super) fn function(
        &mut self,
        text: String,
        parameters: &[Name],
        span: Span,
        body: impl FnOnce(&mut Self) -> Typed,
    ) -> Typed {
        let ((body, result), frame) = self.in_frame(|checker| {
            for parameter in parameters {
                checker.declare(parameter.clone(), Type::Dynamic, Role::Plain);
            }
            body(checker)
        });
        let origin = self.origin(span);
        let captures = frame
            .captures
            .iter()
            .map(|(name, _)| name.clone())
            .collect();
        let code = Arc::new(ir::Function {
            text,
            origin,
            captures,
            arity: parameters.len(),
            slots: frame.slots,
            body,
        });
        let kind = match frame.captures.is_empty() {
            true => ExprKind::Constant(Value::closure(code, vec![])),
            false => ExprKind::Lambda(
                code,
                frame
                    .captures
                    .into_iter()
                    .map(|(_, capture)| capture)
                    .collect(),
            ),
        };
        (
            ir::Expr { kind, span },
            Type::function(parameters.len(), result),
        )
    }

    /// The value of `let name = …` or `let name(…) = …`.
    pub(super) fn bound_value(&mut self, binding: &ast::Binding) -> Typed {
        match (&binding.pattern, &binding.parameters) {
            (ast::Pattern::Name(name), Some(parameters)) => self.lambda(
                Some(name.clone()),
                parameters,
                &binding.value,
                name.span.to(binding.value.span),
            ),
            _ => self.phrase(&binding.value),
        }
    }

    fn index(&mut self, base: &ast::Expr, index: &ast::Expr) -> (ExprKind, Type) {
        let is_own_move =
            self.role(base) == Some(Role::Moves) && self.role(index) == Some(Role::EveryIndex);
        let mut part = |expr| {
            if is_own_move {
                self.symmetric(expr)
            } else {
                self.operand(expr)
            }
        };
        let (base, found) = part(base);
        let (index, _) = part(index);
        let item = match (&found, &index.kind) {
            (Type::Tuple(Some(parts)), ExprKind::Constant(position)) => {
                let part = position
                    .count()
                    .ok()
                    .and_then(|position| parts.get(position.checked_sub(1)?));
                part.cloned().unwrap_or(Type::Dynamic)
            }
            (Type::List(_) | Type::Tuple(_) | Type::Dynamic, _) => found.item(),
            (Type::Map(_, value), _) => (**value).clone(),
            (Type::Label(_), _) => Type::Label(None),
            (other, _) => {
                let error =
                    Diagnostic::new(format!("{} cannot be indexed with `[ ]`", other.name()));
                let error = match other {
                    Type::Record(fields) => {
                        error.suggest("", fields.iter().map(|field| format!(".{}", field.name)))
                    }
                    Type::Function(_) | Type::Game(_) => error.help("call it with `( )`"),
                    _ => error,
                };
                self.fail(base.span, error).1
            }
        };
        (ExprKind::Index(Box::new(base), Box::new(index)), item)
    }

    fn field(&mut self, base: &ast::Expr, name: Name) -> (ExprKind, Type) {
        let (base, found) = self.phrase(base);
        let wanted = name.text.as_str();
        let missing = || {
            Diagnostic::new(format!(
                "{} has no field `{wanted}`",
                found.name().replacen("a ", "this ", 1)
            ))
        };
        let field = match &found {
            Type::Record(fields) => match fields.iter().find(|field| field.name == wanted) {
                Some(field) => field.shape.into(),
                None => {
                    self.fail(
                        name.span,
                        missing().suggest(wanted, fields.iter().map(|field| field.name)),
                    )
                    .1
                }
            },
            Type::Dynamic => Type::Dynamic,
            Type::Map(..) => {
                self.fail(
                    name.span,
                    missing().help(format!("a map is read with `[{wanted}]`")),
                )
                .1
            }
            Type::Game(_) => {
                self.fail(
                    name.span,
                    missing().help("ask a query about it, as in `(info of G).players`"),
                )
                .1
            }
            _ => self.fail(name.span, missing()).1,
        };
        (ExprKind::Field(Box::new(base), name.text, name.span), field)
    }
}
