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

impl Checker<'_> {
    pub(super) fn call(&mut self, callee: &ast::Expr, arguments: &[Argument], span: Span) -> Typed {
        let (callee, found) = match &callee.kind {
            Syntax::Name(name) if !self.is_variable(name.clone()) => {
                match self.later_function(name.clone(), callee.span) {
                    _ if self.role(callee) == Some(Role::Types) => {
                        return self.type_of(name.clone(), arguments, span);
                    }
                    _ if self.scope.families.contains(&name) => {
                        (constant(name, callee.span), Type::Label(None))
                    }
                    _ if self
                        .loader
                        .catalogue
                        .overloads(name.as_str())
                        .next()
                        .is_some() =>
                    {
                        return self.builtin(name.clone(), arguments, span);
                    }
                    Some(function) => function,
                    None => self.unknown(name.clone(), callee.span, "function"),
                }
            }
            _ => self.expression(callee),
        };
        let result = match &found {
            Type::Game(Some(parameters)) | Type::Strategy(parameters) => {
                self.match_parameters(parameters, arguments, callee.span);
                found.clone()
            }
            Type::Function(signature) => self.match_function(
                signature
                    .as_ref()
                    .map(|(arity, result)| (*arity, &**result)),
                arguments,
                span,
            ),
            Type::Game(None) | Type::Label(None) | Type::Dynamic => found.clone(),
            other => {
                let help = if matches!(other, Type::Number) {
                    "a product needs its sign, `*`"
                } else {
                    "an item is read with `[ ]`"
                };
                self.fail(
                    callee.span,
                    Diagnostic::new(format!("{} cannot be called", other.name())).help(help),
                )
                .1
            }
        };
        let arguments = arguments.iter().map(|given| {
            (
                given.name.clone().map(|name| name.text),
                self.argument(&given.value).0,
            )
        });
        (
            ir::Expr {
                kind: ExprKind::call(callee, arguments.collect()),
                span,
            },
            result,
        )
    }

    fn argument(&mut self, value: &ast::Expr) -> Typed {
        match &value.kind {
            Syntax::Name(name) if self.is_label(name.clone()) => self.expression(value),
            _ => self.phrase(value),
        }
    }

    fn match_function(
        &mut self,
        signature: Option<(usize, &Type)>,
        arguments: &[Argument],
        span: Span,
    ) -> Type {
        if let Some(name) = arguments.iter().find_map(|argument| argument.name.clone()) {
            let error = Diagnostic::new("a function's arguments are given in order, without names");
            self.report(error.at(name.span).help("to compare, write `==`"));
        }
        let Some((arity, result)) = signature else {
            return Type::Dynamic;
        };
        if arity != arguments.len() {
            let message = format!(
                "this function takes {}, but it is given {}",
                counted(arity, "argument"),
                arguments.len()
            );
            self.report(Diagnostic::new(message).at(span));
        }
        result.clone()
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
            let span = argument
                .name
                .clone()
                .map_or(argument.value.span, |name| name.span);
            let error = match (
                argument.name.clone(),
                argument.name.clone().map_or(Some(order), |name| {
                    parameters.iter().position(|known| *known == name.text)
                }),
            ) {
                (Some(name), None) => {
                    Diagnostic::new(format!("{whose} has no parameter `{}`", name.text))
                        .suggest(name.text.as_str(), parameters)
                }
                (_, Some(position))
                    if position < parameters.len() && !positions.contains(&position) =>
                {
                    positions.push(position);
                    continue;
                }
                (_, Some(position)) if position < parameters.len() => {
                    Diagnostic::new(format!("`{}` is given twice", parameters[position]))
                }
                _ => Diagnostic::new(format!(
                    "{whose} has only {}",
                    counted(parameters.len(), "parameter")
                )),
            };
            self.report(error.at(span));
        }
        positions
    }

    fn builtin(&mut self, name: Symbol, arguments: &[Argument], span: Span) -> Typed {
        let Some(builtin) = self
            .loader
            .catalogue
            .overloads(name.as_str())
            .find(|builtin| builtin.accepts(arguments.len()))
        else {
            let forms: Vec<_> = self
                .loader
                .catalogue
                .overloads(name.as_str())
                .map(|form| format!("`{}`", form.signature()))
                .collect();
            let error = Diagnostic::new(format!(
                "`{name}` cannot take {}",
                counted(arguments.len(), "argument")
            ));
            return self.fail(
                span,
                error.help(format!("it is written {}", listed(&forms, "or"))),
            );
        };
        let parameter =
            |position: usize| builtin.parameters[position.min(builtin.parameters.len() - 1)];
        let names: Vec<Symbol> = (0..builtin.parameters.len().max(arguments.len()))
            .map(|k| Symbol::new(parameter(k).name))
            .collect();
        let callee = Span {
            end: span.start + name.as_str().len() as u32,
            ..span
        };
        let positions = self.match_parameters(&names, arguments, callee);
        let is_order_blind = ORDER_BLIND.contains(&builtin.name)
            && (arguments.len() == 1 || builtin.name == "count");
        let mut values: Vec<Option<ir::Expr>> = names.iter().map(|_| None).collect();
        let mut first: _ = Type::Dynamic;
        for (Argument { value, .. }, position) in arguments.iter().zip(positions) {
            let typed = match parameter(position).shape {
                _ if position == 0 && is_order_blind && self.role(value) == Some(Role::Moves) => {
                    self.note_sum_of_moves(builtin);
                    self.symmetric(value)
                }
                Shape::Distribution => self.distribution(value),
                _ => self.argument(value),
            };
            if position == 0 {
                first = typed.1.clone();
            } else if builtin.name == "count"
                && let Some(list) = &values[0]
            {
                self.require_possible_member((&typed.0, &typed.1), (list, &first));
            }
            values[position] = Some(self.require(typed, &parameter(position).shape.into()));
        }
        if let Some(missing) =
            (0..values.len()).find(|&k| values[k].is_none() && !parameter(k).is_optional)
        {
            return self.fail(
                span,
                Diagnostic::new(format!("`{name}` needs its argument `{}`", names[missing])),
            );
        }
        self.references.note_call(builtin, &values, span);
        (
            ir::Expr {
                kind: lowered(builtin, values),
                span,
            },
            result(builtin, first),
        )
    }

    fn note_sum_of_moves(&mut self, builtin: &Builtin) {
        if let Some(draft) = &mut self.game {
            draft.traits.sums_moves |= builtin.name == "sum";
        }
    }

    fn type_of(&mut self, name: Symbol, arguments: &[Argument], span: Span) -> Typed {
        let ([Argument { name: None, value }], Some((types, _))) =
            (arguments, self.lookup(name, span))
        else {
            return self.fail(
                span,
                Diagnostic::new("`type` takes one player, as in `type(Ann)`"),
            );
        };
        let player = self.own_member(value).unwrap_or_else(|| self.player(value));
        let found = self.type_drawn_for(value);
        (
            ir::Expr {
                kind: ExprKind::TypeOf(Box::new(types), Box::new(player)),
                span,
            },
            found,
        )
    }
}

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
        ("sort" | "distinct" | "keys", _) => Type::list(first.item()),
        _ => builtin.returns.into(),
    }
}
