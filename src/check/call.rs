//! Calls: of built-ins, of the user's functions, and of games and strategies with their parameters.

use super::order::ORDER_BLIND;
use super::scope::Role;
use super::{Checker, Type, Typed, constant};
use crate::diagnostic::{Diagnostic, counted, listed};
use crate::runtime::catalogue::{Builtin, Shape};
use crate::runtime::ir::{self, ExprKind};
use crate::source::Span;
use crate::syntax::ast::{self, Argument, ExprKind as Syntax};
use selten_game::Symbol;
use std::sync::Arc;

impl Checker<'_> {
    pub(super) fn call(&mut self, callee: &ast::Expr, arguments: &[Argument], span: Span) -> Typed {
        // A name that is no variable may be `type`, a family of states, a built-in, or a function from further down.
        let (callee, found) = match callee.as_name() {
            Some(name) if !self.is_variable(name) => {
                let later = self.later_function(name, callee.span);
                if self.role(callee) == Some(Role::Types) {
                    return self.type_of(name, arguments, span);
                } else if self.scope.families.contains(name) {
                    (constant(name, callee.span), Type::Label(None))
                } else if later.is_none() && self.is_builtin(name) {
                    return self.builtin(name, arguments, span);
                } else {
                    later.unwrap_or_else(|| self.unknown(name, callee.span, "function"))
                }
            }
            _ => self.expression(callee),
        };
        let result = self.result_of_call(&found, arguments, callee.span, span);

        let mut lowered = Vec::new();
        for argument in arguments {
            let name = argument.name.as_ref().map(|name| name.text.clone());
            lowered.push((name, self.argument(&argument.value).0));
        }
        (ExprKind::call(callee, lowered).spanning(span), result)
    }

    /// Matches the arguments with what is known of the callee.
    fn result_of_call(
        &mut self,
        found: &Type,
        arguments: &[Argument],
        callee: Span,
        span: Span,
    ) -> Type {
        let help = match found {
            Type::Game(Some(parameters)) | Type::Strategy(parameters) => {
                self.match_parameters(parameters, arguments, callee);
                return found.clone();
            }
            Type::Function(signature) => {
                return self.match_function(signature.as_ref(), arguments, span);
            }
            Type::Game(None) | Type::Label(None) | Type::Dynamic => return found.clone(),
            Type::Number => "a product needs its sign, `*`",
            _ => "an item is read with `[ ]`",
        };
        let error = Diagnostic::new(format!("{} cannot be called", found.name()));
        self.fail(callee, error.help(help)).1
    }

    fn argument(&mut self, value: &ast::Expr) -> Typed {
        match &value.kind {
            Syntax::Name(name) if self.is_label(name) => self.expression(value),
            _ => self.phrase(value),
        }
    }

    fn match_function(
        &mut self,
        signature: Option<&(usize, Arc<Type>)>,
        arguments: &[Argument],
        span: Span,
    ) -> Type {
        if let Some(name) = arguments.iter().find_map(|argument| argument.name.as_ref()) {
            let error = Diagnostic::new("a function's arguments are given in order, without names");
            self.report(error.at(name.span).help("to compare, write `==`"));
        }
        let Some((arity, result)) = signature else {
            return Type::Dynamic;
        };
        if *arity != arguments.len() {
            let message = format!(
                "this function takes {}, but it is given {}",
                counted(*arity, "argument"),
                arguments.len()
            );
            self.report(Diagnostic::new(message).at(span));
        }
        Type::clone(result)
    }

    /// For each argument, the position of its parameter.
    pub(super) fn match_parameters(
        &mut self,
        parameters: &[Symbol],
        arguments: &[Argument],
        callee: Span,
    ) -> Vec<usize> {
        let whose = self.loader.sources.excerpt(callee);
        let mut positions = Vec::new();
        for (order, argument) in arguments.iter().enumerate() {
            let name = argument.name.as_ref();
            let position = match name {
                Some(name) => parameters.iter().position(|known| *known == name.text),
                None => (order < parameters.len()).then_some(order),
            };
            let error = match (position, name) {
                (Some(position), _) if !positions.contains(&position) => {
                    positions.push(position);
                    continue;
                }
                (Some(position), _) => {
                    Diagnostic::new(format!("`{}` is given twice", parameters[position]))
                }
                (None, Some(name)) => {
                    Diagnostic::new(format!("{whose} has no parameter `{}`", name.text))
                        .suggest(name.text.as_str(), parameters)
                }
                (None, None) => {
                    let count = counted(parameters.len(), "parameter");
                    Diagnostic::new(format!("{whose} has only {count}"))
                }
            };
            self.report(error.at(name.map_or(argument.value.span, |name| name.span)));
        }
        positions
    }

    fn builtin(&mut self, name: &Symbol, arguments: &[Argument], span: Span) -> Typed {
        let forms: Vec<_> = self.catalogue.overloads(name.as_str()).collect();
        let Some(&builtin) = forms.iter().find(|form| form.accepts(arguments.len())) else {
            return self.fail(span, no_such_form(name, &forms, arguments.len()));
        };

        // The last parameter stands for any further ones.
        let last = builtin.parameters.len() - 1;
        let count = builtin.parameters.len().max(arguments.len());
        let parameters: Vec<_> = (0..count)
            .map(|k| builtin.parameters[k.min(last)])
            .collect();
        let names: Vec<_> = parameters.iter().map(|own| Symbol::new(own.name)).collect();
        let positions = self.match_parameters(&names, arguments, span.of_first(name.as_str()));

        // A built-in that is blind to order may read a family's moves without telling the members apart.
        let is_order_blind = (ORDER_BLIND.contains(&builtin.name)
            || matches!(builtin.name, "any" | "all"))
            && (arguments.len() == 1 || builtin.name == "count");
        let mut values: Vec<Option<ir::Expr>> = names.iter().map(|_| None).collect();
        let mut first = Type::Dynamic;
        for (Argument { value, .. }, position) in arguments.iter().zip(positions) {
            let shape = parameters[position].shape;
            let typed = if position == 0 && is_order_blind && self.may_run_over_members(value) {
                self.in_any_order(value, builtin.name == "sum")
            } else if let Shape::Distribution = shape {
                self.distribution(value)
            } else {
                self.argument(value)
            };
            if position == 0 {
                first = typed.1.clone();
            } else if builtin.name == "count"
                && let Some(list) = &values[0]
            {
                self.require_possible_member((&typed.0, &typed.1), (list, &first));
            }
            values[position] = Some(self.require(typed, &shape.into()));
        }

        for (parameter, value) in parameters.iter().zip(&values) {
            if value.is_none() && !parameter.is_optional {
                let message = format!("`{name}` needs its argument `{}`", parameter.name);
                return self.fail(span, Diagnostic::new(message));
            }
        }
        self.references.note_call(builtin, &values, span);
        (
            lowered(builtin, values).spanning(span),
            result(builtin, first),
        )
    }

    fn type_of(&mut self, name: &Symbol, arguments: &[Argument], span: Span) -> Typed {
        let types = self.lookup(name, span);
        let ([Argument { name: None, value }], Some((types, _))) = (arguments, types) else {
            let error = Diagnostic::new("`type` takes one player, as in `type(Ann)`");
            return self.fail(span, error);
        };
        self.note_type_read(value);
        let player = self.member_or_player(value);
        let drawn = ExprKind::TypeOf(Box::new(types), Box::new(player));
        (drawn.spanning(span), self.type_drawn_for(value))
    }
}

fn no_such_form(name: &Symbol, forms: &[&Builtin], arguments: usize) -> Diagnostic {
    let signatures: Vec<_> = forms
        .iter()
        .map(|form| format!("`{}`", form.signature()))
        .collect();
    let arguments = counted(arguments, "argument");
    Diagnostic::new(format!("`{name}` cannot take {arguments}"))
        .help(format!("it is written {}", listed(&signatures, "or")))
}

/// `any` and `all` of a comprehension do not make its list, and so can stop early.
fn lowered(builtin: &'static Builtin, mut values: Vec<Option<ir::Expr>>) -> ExprKind {
    if matches!(builtin.name, "any" | "all") {
        match values.remove(0) {
            Some(ir::Expr {
                kind: ExprKind::Comprehension(comprehension),
                ..
            }) if comprehension.key.is_none() => {
                return ExprKind::Quantified {
                    comprehension,
                    stop_at: builtin.name == "any",
                };
            }
            other => values.push(other),
        }
    }
    ExprKind::Builtin(builtin, values)
}

/// The few built-ins that pass their argument's labels on keep them known.
fn result(builtin: &Builtin, first: Type) -> Type {
    match (builtin.name, builtin.parameters.len()) {
        ("uniform", 1) => Type::map(first.item(), Type::Number),
        ("sort" | "reverse" | "distinct" | "keys", _) => Type::list(first.item()),
        _ => builtin.returns.into(),
    }
}
