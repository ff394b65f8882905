//! The statements of a script, and its top-level definitions.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use super::references::References;
use super::scope::{Entry, Role};
use super::{Checker, Scope, Type, Typed, constant};
use crate::diagnostic::Diagnostic;
use crate::runtime::eval::Game;
use crate::runtime::ir::{self, ExprKind, Global};
use crate::source::Span;
use crate::syntax::ast::{self, Name, Pattern, Statement};
use selten_game::{Label, Symbol};

impl Scope {
    /// Defines a game that comes from elsewhere than a script, and makes it the current one.
    pub fn define_game(&mut self, name: &str, game: Game) {
        let global = Global::new(Symbol::new(name));
        global.value.get_or_init(|| game.into());
        self.define(Entry {
            global,
            found: Type::Game(None),
            asks: false,
        });
    }
}

impl Checker<'_> {
    pub(super) fn script(&mut self, statements: &[Statement]) -> Vec<ir::Unit> {
        let functions = statements.iter().filter_map(|statement| match statement {
            Statement::Let(ast::Binding {
                pattern: Pattern::Name(name),
                parameters: Some(_),
                ..
            }) => Some(name.text.clone()),
            _ => None,
        });
        self.later = functions.map(ir::Forward::new).collect();
        let mut units = Vec::new();
        for statement in statements {
            let queries = self.queries;
            let (statement, slots) = match statement {
                Statement::Import(file) if self.import(file.clone()) => continue,
                Statement::Import(_) => break,
                Statement::Game(game) => (
                    self.define(Global::new(game.name.text.clone()), game.span, |checker| {
                        checker.game(game)
                    }),
                    0,
                ),
                Statement::Strategy(strategy) => (
                    self.define(
                        Global::new(strategy.name.text.clone()),
                        strategy.span,
                        |checker| checker.strategy(strategy),
                    ),
                    0,
                ),
                Statement::Let(binding) => (self.top_level_let(binding), 0),
                other => {
                    let (statement, frame) = self.in_frame(|checker| checker.statement(other));
                    (statement, frame.slots)
                }
            };
            units.push(ir::Unit {
                statement,
                slots,
                asks: self.queries > queries,
                current: self.scope.current.clone(),
            });
        }
        units
    }

    fn define(
        &mut self,
        global: Arc<Global>,
        span: Span,
        value: impl FnOnce(&mut Self) -> Typed,
    ) -> ir::Statement {
        let queries = self.queries;
        self.references = References::default();
        let ((value, found), frame) = self.in_frame(value);
        global.set_code(ir::Code {
            value,
            slots: frame.slots,
            origin: self.whole_origin(span),
        });
        let asks = self.queries > queries;
        self.scope.define(Entry {
            global: global.clone(),
            found,
            asks,
        });
        ir::Statement::Define(global)
    }

    fn top_level_let(&mut self, binding: &ast::Binding) -> ir::Statement {
        match (&binding.pattern, &binding.parameters) {
            (Pattern::Name(name), Some(_)) => {
                let position = self
                    .later
                    .iter()
                    .position(|global| global.name == name.text);
                let forward = position.map(|position| self.later.remove(position));
                let global = Global::new(name.text.clone());
                let statement = self.define(
                    global.clone(),
                    name.span.to(binding.value.span),
                    |checker| checker.bound_value(binding),
                );
                if forward.is_some_and(|forward| forward.resolve(&global)) {
                    self.scope.hold_cycle(&global);
                }
                statement
            }
            (Pattern::Name(name), None) => self.define(
                Global::new(name.text.clone()),
                name.span.to(binding.value.span),
                |checker| checker.settable(name.clone(), &binding.value),
            ),
            (pattern @ Pattern::Tuple(_, span), _) => {
                self.unpack_globals(pattern, &binding.value, span.to(binding.value.span))
            }
        }
    }

    /// `let (a, b) = pair` is a nameless definition of the flat tuple of its parts, and one that reads each.
    fn unpack_globals(
        &mut self,
        pattern: &Pattern,
        value: &ast::Expr,
        span: Span,
    ) -> ir::Statement {
        let whole = Global::new(Symbol::new(""));
        let queries = self.queries;
        let ((pattern, value), frame) = self.in_frame(|checker| {
            let (value, found) = checker.phrase(value);
            (checker.bind(pattern, found), value)
        });
        let expr = |kind| ir::Expr { kind, span };
        let parts = frame
            .variables
            .iter()
            .map(|variable| expr(ExprKind::Local(variable.slot)))
            .collect();
        let clauses = vec![ir::Clause::For(pattern, expr(ExprKind::List(vec![value])))];
        let once = ir::Comprehension {
            key: None,
            item: expr(ExprKind::Tuple(parts)),
            clauses,
            is_distribution: false,
            is_sweep: false,
        };
        let item = |list, position: usize| {
            expr(ExprKind::Index(
                Box::new(list),
                Box::new(constant(position, span)),
            ))
        };
        let value = item(expr(ExprKind::Comprehension(Box::new(once))), 1);
        let origin = self.whole_origin(span);
        whole.set_code(ir::Code {
            value,
            slots: frame.slots,
            origin,
        });
        let asks = self.queries > queries;
        for (variable, position) in frame.variables.into_iter().zip(1..) {
            self.define(Global::new(variable.name.clone()), span, |checker| {
                checker.queries += usize::from(asks);
                let part = (
                    item(expr(ExprKind::Global(whole.clone())), position),
                    variable.found,
                );
                checker.setting(variable.name).unwrap_or(part)
            });
        }
        ir::Statement::Define(whole)
    }

    /// The value of a top-level `let` or of a parameter, unless `--set` replaces it.
    fn settable(&mut self, name: Name, value: &ast::Expr) -> Typed {
        // The replaced value is checked all the same, for the labels that it declares.
        let written = self.phrase(value);
        self.setting(name.text.clone())
            .inspect(|_| self.note_setting(name.text, value.span))
            .unwrap_or(written)
    }

    fn setting(&mut self, name: Symbol) -> Option<Typed> {
        let settings = self.loader.settings.clone();
        let setting = settings.iter().rfind(|setting| setting.name == name)?;
        setting.is_used.store(true, Ordering::Relaxed);
        Some(self.declaring(&setting.value))
    }

    /// Checks a game or a strategy in a frame that starts with its parameters.
    pub(super) fn definition<Syntax, Body>(
        &mut self,
        definition: &ast::Definition<Syntax>,
        body: impl FnOnce(&mut Self) -> Body,
    ) -> (Arc<ir::Definition<Body>>, Arc<[Symbol]>) {
        let names = definition.parameters.iter().map(|(name, _)| name);
        self.require_distinct(
            names
                .clone()
                .map(|name| (Label::Text(name.text.clone()), name.span)),
            "a parameter",
        );
        let ((parameters, body), frame) = self.in_frame(|checker| {
            let parameters = definition.parameters.iter().map(|(name, default)| {
                let default = checker.settable(name.clone(), default).0;
                ir::Parameter {
                    name: name.text.clone(),
                    slot: checker.declare(name.clone(), Type::Dynamic, Role::Plain),
                    default,
                }
            });
            (parameters.collect(), body(checker))
        });
        let Name { text: name, span } = definition.name.clone();
        let defaults = definition
            .parameters
            .iter()
            .map(|(_, default)| default.span)
            .collect();
        let origin = ir::Origin {
            defaults,
            ..self.whole_origin(definition.span)
        };
        (
            Arc::new(ir::Definition {
                name,
                span,
                origin,
                parameters,
                slots: frame.slots,
                body,
            }),
            names.map(|name| name.text.clone()).collect(),
        )
    }

    /// A statement that defines no top-level name.
    fn statement(&mut self, statement: &Statement) -> ir::Statement {
        let misplaced = match statement {
            Statement::Print(value) => return ir::Statement::Print(self.phrase(value).0),
            Statement::Assert(test) => return ir::Statement::Assert(*self.test(test)),
            Statement::Let(binding) => {
                let (value, found) = self.bound_value(binding);
                return ir::Statement::Let(self.bind_let(&binding.pattern, found), value);
            }
            Statement::For {
                pattern,
                items,
                body,
            } => {
                let (items, item) = self.items(items);
                return self.in_block(|checker| {
                    let pattern = checker.bind(pattern, item);
                    ir::Statement::For {
                        pattern,
                        items,
                        body: checker.in_block(|checker| {
                            body.iter().map(|inner| checker.statement(inner)).collect()
                        }),
                    }
                });
            }
            Statement::Game(game) => game.name.clone(),
            Statement::Strategy(strategy) => strategy.name.clone(),
            Statement::Import(file) => file.clone(),
        };
        let error =
            Diagnostic::new("games, strategies and imports stand at the top level, outside `for`");
        ir::Statement::Print(
            self.fail(
                misplaced.span,
                error.help("give a game parameters, and call it in the loop"),
            )
            .0,
        )
    }
}
