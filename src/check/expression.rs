//! Expressions: operators, conditions, functions, indexes and fields.

use super::name::label;
use super::scope::Role;
use super::{Checker, Type, Typed};
use crate::diagnostic::Diagnostic;
use crate::runtime::ir::{self, ExprKind, Operator};
use crate::runtime::value::Value;
use crate::source::Span;
use crate::syntax::ast::{self, ExprKind as Syntax, Name};
use std::sync::Arc;

impl Checker<'_> {
    /// An expression in a place where a lone name may be a query.
    pub(super) fn phrase(&mut self, expr: &ast::Expr) -> Typed {
        if let Some(name) = expr.as_name()
            && !self.is_variable(name)
            && let Some(record) = self.catalogue.query(name.as_str())
            && (record.stands_alone() || !self.is_label(name))
        {
            let query = ast::Query {
                name: Name::new(name.as_str(), expr.span),
                words: Vec::new(),
                subject: None,
                options: Vec::new(),
            };
            return self.query(&query, expr.span);
        }
        self.expression(expr)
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
            Syntax::Text(text) => return label(text, span),
            Syntax::Name(name) => return self.name(name, span),
            Syntax::Parentheses(inner) => return self.phrase(inner),
            Syntax::Tuple(_)
            | Syntax::List(_)
            | Syntax::Set(_)
            | Syntax::Map(_)
            | Syntax::Comprehension { .. } => {
                return self.collection(expr, false);
            }
            Syntax::Range { first, last, step } => (
                self.range(first, last, step.as_deref()),
                Type::list(Type::Number),
            ),
            Syntax::Negate(operand) => self.negation(operand),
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
            Syntax::If(parts) => self.conditional(parts),
            Syntax::Lambda(parameters, body) => return self.lambda(None, parameters, body, span),
            Syntax::Call(callee, arguments) => return self.call(callee, arguments, span),
            Syntax::Index(base, index) => self.index(base, index),
            Syntax::Field(base, name) => self.field(base, name),
            Syntax::Query(query) => return self.query(query, span),
        };
        (kind.spanning(span), found)
    }

    pub(super) fn expect(&mut self, expr: &ast::Expr, wanted: &Type) -> ir::Expr {
        let typed = self.expression(expr);
        self.require(typed, wanted)
    }

    pub(super) fn require(&mut self, (expr, found): Typed, wanted: &Type) -> ir::Expr {
        if !found.fits(wanted) {
            let label = format!("this is {}", found.name());
            self.report(
                type_mismatch(&found, wanted)
                    .at(expr.span)
                    .label(expr.span, label),
            );
        }
        expr
    }

    fn range(&mut self, first: &ast::Expr, last: &ast::Expr, step: Option<&ast::Expr>) -> ExprKind {
        ExprKind::Range {
            first: Box::new(self.expect(first, &Type::Number)),
            last: Box::new(self.expect(last, &Type::Number)),
            step: step.map(|step| Box::new(self.expect(step, &Type::Number))),
        }
    }

    fn negation(&mut self, operand: &ast::Expr) -> (ExprKind, Type) {
        let (operand, found) = self.expression(operand);
        if let ExprKind::Constant(Value::Number(number)) = &operand.kind {
            return (ExprKind::Constant((-number).into()), Type::Number);
        }
        if let Type::Tuple(_) | Type::Dynamic = found {
            return (ExprKind::Negate(Box::new(operand)), found);
        }
        let operand = self.require((operand, found), &Type::Number);
        (ExprKind::Negate(Box::new(operand)), Type::Number)
    }

    fn conditional(&mut self, [test, yes, no]: &[ast::Expr; 3]) -> (ExprKind, Type) {
        let test = *self.test(test);
        let (yes, yes_type) = self.expression(yes);
        let (no, no_type) = self.expression(no);
        (
            ExprKind::If(Box::new([test, yes, no])),
            yes_type.join(&no_type),
        )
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
        // `+` also joins lists, and tuples add up and scale as vectors. What is dynamic may be either.
        let (left_wanted, right_wanted, result) = match (operator, &left.1, &right.1) {
            (Add, Type::List(_), Type::List(_)) => {
                (Type::Dynamic, Type::Dynamic, left.1.join(&right.1))
            }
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
        name: Option<&Name>,
        parameters: &[Name],
        body: &ast::Expr,
        span: Span,
    ) -> Typed {
        self.require_distinct_names(parameters, "a parameter");
        let text = self
            .loader
            .sources
            .excerpt(span)
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ");
        self.function(text, parameters, span, |checker| {
            checker.frame().myself = name.map(|name| {
                (
                    name.text.clone(),
                    Type::function(parameters.len(), Type::Dynamic),
                )
            });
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
                checker.declare(parameter, Type::Dynamic, Role::Plain);
            }
            body(checker)
        });
        let (names, captures): (Vec<_>, Vec<_>) = frame.captures.into_iter().unzip();
        let code = Arc::new(ir::Function {
            text,
            origin: self.origin(span),
            captures: names,
            arity: parameters.len(),
            slots: frame.slots,
            body,
        });

        // A function that captures nothing is made once.
        let kind = if captures.is_empty() {
            ExprKind::Constant(Value::closure(code, Vec::new()))
        } else {
            ExprKind::Lambda(code, captures)
        };
        (
            kind.spanning(span),
            Type::function(parameters.len(), result),
        )
    }

    /// The value of `let name = …` or `let name(…) = …`.
    pub(super) fn bound_value(&mut self, binding: &ast::Binding) -> Typed {
        match (&binding.pattern, &binding.parameters) {
            (ast::Pattern::Name(name), Some(parameters)) => self.lambda(
                Some(name),
                parameters,
                &binding.value,
                name.span.to(binding.value.span),
            ),
            _ => self.phrase(&binding.value),
        }
    }

    fn index(&mut self, base: &ast::Expr, index: &ast::Expr) -> (ExprKind, Type) {
        // `q[i]` is each member's own move, and so tells no member from another.
        let is_own_move = self.role(base) == Some(Role::Moves) && self.is_member_index(index);
        let check = if is_own_move {
            Self::symmetric
        } else {
            Self::operand
        };
        let (base, found) = check(self, base);
        let (index, _) = check(self, index);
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

    fn field(&mut self, base: &ast::Expr, name: &Name) -> (ExprKind, Type) {
        let (base, found) = self.phrase(base);
        let wanted = name.text.as_str();
        let field = if let Type::Record(fields) = &found
            && let Some(field) = fields.iter().find(|field| field.name == wanted)
        {
            field.shape.into()
        } else {
            if !found.is_dynamic() {
                self.report(missing_field(&found, wanted).at(name.span));
            }
            Type::Dynamic
        };
        (
            ExprKind::Field(Box::new(base), name.text.clone(), name.span),
            field,
        )
    }
}

fn type_mismatch(found: &Type, wanted: &Type) -> Diagnostic {
    let error = Diagnostic::new(format!(
        "expected {}, but this is {}",
        wanted.name(),
        found.name()
    ));
    match (found, wanted) {
        (Type::Label(Some(labels)), Type::Number) => {
            let numbered = labels.iter().take(3).zip(1..);
            let entries: Vec<_> = numbered.map(|(label, k)| format!("{label}: {k}")).collect();
            let entries = entries.join(", ");
            error.help(format!(
                "a map gives each label a number: `{{{entries}}}[…]`"
            ))
        }
        (Type::Truth, Type::Number) => error.help("write `if … then 1 else 0`"),
        (Type::Map(..), Type::List(_)) => error.help("`keys(m)` lists a map's keys"),
        (Type::Record(fields), _) => {
            error.suggest("", fields.iter().map(|field| format!(".{}", field.name)))
        }
        _ => error,
    }
}

fn missing_field(base: &Type, wanted: &str) -> Diagnostic {
    let this = base.name().replacen("a ", "this ", 1);
    let error = Diagnostic::new(format!("{this} has no field `{wanted}`"));
    match base {
        Type::Record(fields) => error.suggest(wanted, fields.iter().map(|field| field.name)),
        Type::Map(..) => error.help(format!("a map is read with `[{wanted}]`")),
        Type::Game(_) => error.help("ask a query about it, as in `(info of G).players`"),
        _ => error,
    }
}
