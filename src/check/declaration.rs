//! The steps that describe states, congestion and auctions, and the automata of repeated games.

use super::scope::Role;
use super::{Checker, Type, Typed, constant};
use crate::diagnostic::Diagnostic;
use crate::runtime::ir::{self, Declaration, ExprKind, Op};
use crate::source::Span;
use crate::syntax::ast::{self, Clause, Name, Pattern, StepKind};
use selten_game::{Label, Symbol};

const AUCTION_FORMATS: &[&str] = &["first_price", "second_price", "all_pay"];
const AUCTION_OPTIONS: &[&str] = &["reserve", "units", "utility", "value", "bids"];

impl Checker<'_> {
    pub(super) fn declaration(&mut self, step: &ast::Step) {
        let span = step.span;
        let op = match &step.kind {
            StepKind::State {
                name,
                indexes,
                body,
            } => return self.state(name.clone(), indexes, body),
            StepKind::Transition(target) => Op::Transition(self.in_state(span).next_state(target)),
            StepKind::Transitions(table) => {
                Op::Transitions(self.in_state(span).table(table, Self::next_state))
            }
            StepKind::Discount(rates) => {
                let rates: Vec<_> = rates.iter().map(|rate| self.expression(rate).0).collect();
                let rates = <[_; 1]>::try_from(rates).map_or_else(
                    |rates| ir::Expr {
                        kind: ExprKind::Tuple(rates),
                        span,
                    },
                    |[lone]| lone,
                );
                self.about_states(Declaration::Discount(rates), span)
            }
            StepKind::Horizon(rounds) => {
                let rounds = self.expect(rounds, &Type::Number);
                self.about_states(Declaration::Horizon(rounds), span)
            }
            StepKind::Start(state) => {
                let state = self.distribution(state).0;
                self.about_states(Declaration::Start(state), span)
            }
            StepKind::Auction { format, options } => {
                Op::Declare(Box::new(self.auction(format, options)))
            }
            other => {
                let Some(declaration) = self.in_block(|checker| checker.congestion(other)) else {
                    return;
                };
                let traits = &mut self.draft().traits;
                traits.has_congestion = true;
                traits.has_costs = true;
                Op::Declare(Box::new(declaration))
            }
        };
        self.emit(op, span);
    }

    fn about_states(&mut self, declaration: Declaration, span: Span) -> Op {
        if self.draft().is_in_state {
            self.report(
                Diagnostic::new(
                    "this step is about the whole game, so it stands outside the states",
                )
                .at(span),
            );
        }
        self.draft().traits.has_states = true;
        Op::Declare(Box::new(declaration))
    }

    fn in_state(&mut self, span: Span) -> &mut Self {
        if !self.draft().is_in_state && self.draft().stages.first_own_slot == 0 {
            let error = Diagnostic::new(
                "a transition leads from one state to another, so it stands inside a `state`",
            );
            self.report(error.at(span));
        }
        self
    }

    /// A state, `end`, or a distribution over them.
    fn next_state(&mut self, target: &ast::Expr) -> ir::Expr {
        self.add_label(Symbol::new("end"));
        self.distribution(target).0
    }

    fn declare_state(&mut self, name: Name, indexes: &[Clause]) -> Vec<Name> {
        self.add_label(name.text.clone());
        if !indexes.is_empty() {
            self.scope.families.insert(name.text);
        }
        let names = indexes.iter().filter_map(|clause| {
            if let Clause::For(Pattern::Name(name), _) = clause {
                Some(name.clone())
            } else {
                None
            }
        });
        names.collect()
    }

    fn state(&mut self, name: Name, clauses: &[Clause], body: &[ast::Step]) {
        let names = self.declare_state(name.clone(), clauses);
        let span = name.span;
        let mut types = Vec::new();
        let (members, _) = self.comprehension(clauses, |checker| {
            let parts;
            (parts, types) = names
                .iter()
                .map(|index| checker.name(index.text.clone(), index.span))
                .unzip();
            (
                None,
                (
                    ir::Expr {
                        kind: ExprKind::Tuple(parts),
                        span,
                    },
                    Type::Dynamic,
                ),
            )
        });

        self.in_block(|checker| {
            let indexes = names
                .iter()
                .zip(types)
                .map(|(index, found)| checker.declare_variable(index.clone(), found, Role::Plain));
            let indexes = indexes.collect();
            let entry = checker.here() + 2;
            let op = checker.about_states(
                Declaration::States {
                    name: name.text,
                    indexes,
                    members,
                    entry,
                },
                span,
            );
            checker.emit(op, span);
            let skip = checker.emit(Op::Jump(0), span);
            let outer = std::mem::replace(&mut checker.draft().is_in_state, true);
            checker.block(body);
            checker.draft().is_in_state = outer;
            checker.emit(Op::Return, span);
            checker.land(skip);
        });
    }

    fn congestion(&mut self, step: &StepKind) -> Option<Declaration> {
        Some(match step {
            StepKind::Resources(resources) => {
                self.require_distinct(
                    resources
                        .iter()
                        .map(|(head, _)| (head.label.clone(), head.span)),
                    "a resource",
                );
                Declaration::Resources(
                    resources
                        .iter()
                        .map(|(head, cost)| (self.declare_head(head), self.cost_of_load(cost)))
                        .collect(),
                )
            }
            StepKind::Network(edges) => {
                let edge = |edge: &ast::Edge| ir::Edge {
                    name: edge.name.as_ref().map(|name| self.declare_head(name)),
                    from: self.declare_head(&edge.from),
                    to: self.declare_head(&edge.to),
                    cost: self.cost_of_load(&edge.cost),
                };
                Declaration::Network(edges.iter().map(edge).collect())
            }
            StepKind::Uses { user, choices } => Declaration::Uses {
                user: self.who(user),
                choices: self.expression(choices).0,
            },
            StepKind::Travels {
                traveller,
                from,
                to,
            } => Declaration::Travels {
                traveller: self.who(traveller),
                from: self.place(from),
                to: self.place(to),
            },
            StepKind::Flow { amount, from, to } => Declaration::Flow {
                amount: self.expect(amount, &Type::Number),
                from: self.place(from),
                to: self.place(to),
            },
            _ => return None,
        })
    }

    /// A node of the network. No top-level name hides one.
    fn place(&mut self, expr: &ast::Expr) -> ir::Expr {
        match &expr.kind {
            ast::ExprKind::Name(name)
                if self.is_label(name.clone()) && self.variable(name.clone()).is_none() =>
            {
                constant(name, expr.span)
            }
            _ => self.expression(expr).0,
        }
    }

    fn cost_of_load(&mut self, cost: &ast::Expr) -> ir::Expr {
        let load = Name {
            text: Symbol::new("load"),
            span: cost.span,
        };
        let text = self.loader.sources.excerpt(cost.span);
        self.function(text, &[load], cost.span, |checker| {
            (checker.expect(cost, &Type::Number), Type::Number)
        })
        .0
    }

    fn auction(&mut self, format: &ast::Expr, options: &[(Name, ast::Expr)]) -> Declaration {
        let traits = &mut self.draft().traits;
        traits.has_payoffs = true;
        traits.hides = true;
        traits.has_auction |= !options.iter().any(|(name, _)| name.text.as_str() == "bids");
        self.require_distinct(
            options
                .iter()
                .map(|(name, _)| (Label::Text(name.text.clone()), name.span)),
            "given",
        );
        let format = self.option_word(format, AUCTION_FORMATS);
        let option = |(name, value): &(Name, ast::Expr)| {
            let wanted = match name.text.as_str() {
                "reserve" | "units" => Type::Number,
                "utility" | "value" => Type::Function(None),
                "bids" => Type::list(Type::Number),
                other => {
                    let error = Diagnostic::new(format!("`auction` has no option `{other}`"));
                    self.fail(name.span, error.suggest(other, AUCTION_OPTIONS))
                        .1
                }
            };
            (name.text.clone(), self.expect(value, &wanted))
        };
        Declaration::Auction {
            format,
            options: options.iter().map(option).collect(),
        }
    }

    pub(super) fn strategy(&mut self, strategy: &ast::Definition<Vec<ast::Line>>) -> Typed {
        let span = strategy.name.span;
        if strategy.body.is_empty() {
            self.report(
                Diagnostic::new("a strategy needs a line: `State: action -> next state`").at(span),
            );
        }
        let indexes: Vec<_> = strategy
            .body
            .iter()
            .map(|line| self.declare_state(line.state.clone(), &line.indexes))
            .collect();
        let (definition, parameters) = self.definition(strategy, |checker| {
            strategy
                .body
                .iter()
                .zip(&indexes)
                .map(|(line, indexes)| checker.line(line, indexes))
                .collect()
        });
        (
            ir::Expr {
                kind: ExprKind::Strategy(definition),
                span,
            },
            Type::Strategy(parameters),
        )
    }

    fn line(&mut self, line: &ast::Line, indexes: &[Name]) -> ir::Expr {
        let span = line.state.span;
        let (states, _) = self.comprehension(&line.indexes, |checker| {
            let mut state = constant(line.state.text.clone(), span);
            if !indexes.is_empty() {
                let indexes = indexes
                    .iter()
                    .map(|index| (None, checker.name(index.text.clone(), index.span).0))
                    .collect();
                state = ir::Expr {
                    kind: ExprKind::call(state, indexes),
                    span,
                };
            }
            let action = match line.action.kind {
                ast::ExprKind::Name(_) => checker.declaring(&line.action).0,
                _ => checker.distribution(&line.action).0,
            };
            let moves = ["own", "other", "last"].map(|name| Name {
                text: Symbol::new(name),
                span,
            });
            let text = checker.loader.sources.excerpt(line.next.span);
            let next = checker
                .function(text, &moves, line.next.span, |checker| {
                    checker.distribution(&line.next)
                })
                .0;
            (
                None,
                (
                    ir::Expr {
                        kind: ExprKind::Tuple(vec![state, action, next]),
                        span,
                    },
                    Type::Dynamic,
                ),
            )
        });
        ir::Expr {
            kind: ExprKind::Comprehension(Box::new(states)),
            span,
        }
    }
}
