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
use selten_game::Symbol;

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
        // Functions may call one another in any order, so all are named first.
        for statement in statements {
            if let Statement::Let(binding) = statement
                && let (Pattern::Name(name), Some(_)) = (&binding.pattern, &binding.parameters)
            {
                self.later.push(ir::Forward::new(name.text.clone()));
            }
        }

        let mut units = Vec::new();
        for statement in statements {
            let queries = self.queries;
            let mut slots = 0;
            let statement = match statement {
                Statement::Import(file) if self.import(file) => continue,
                Statement::Import(_) => break,
                Statement::Game(game) => {
                    self.define(global(&game.name), game.span, |checker| checker.game(game))
                }
                Statement::Strategy(strategy) => {
                    self.define(global(&strategy.name), strategy.span, |checker| {
                        checker.strategy(strategy)
                    })
                }
                Statement::Let(binding) => self.top_level_let(binding),
                other => {
                    let (statement, frame) = self.in_frame(|checker| checker.statement(other));
                    slots = frame.slots;
                    statement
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
        let value = &binding.value;
        let name = match &binding.pattern {
            Pattern::Name(name) => name,
            Pattern::Tuple(_, span) => {
                return self.unpack_globals(&binding.pattern, value, span.to(value.span));
            }
        };
        let global = global(name);
        let span = name.span.to(value.span);
        if binding.parameters.is_none() {
            return self.define(global, span, |checker| checker.settable(name, value));
        }

        // Earlier functions may have called this one by its forward name, which now gets its meaning.
        let position = self.later.iter().position(|later| later.name == name.text);
        let forward = position.map(|position| self.later.remove(position));
        let statement = self.define(global.clone(), span, |checker| checker.bound_value(binding));
        if forward.is_some_and(|forward| forward.resolve(&global)) {
            self.scope.hold_cycle(&global);
        }
        statement
    }

    /// `let (a, b) = pair` is a nameless definition of the flat tuple of its parts, and one that reads each.
    fn unpack_globals(
        &mut self,
        pattern: &Pattern,
        value: &ast::Expr,
        span: Span,
    ) -> ir::Statement {
        let queries = self.queries;
        let ((pattern, value), frame) = self.in_frame(|checker| {
            let (value, found) = checker.phrase(value);
            (checker.bind(pattern, found), value)
        });
        let asks = self.queries > queries;

        // The whole is `[(a, b) for (a, b) in [pair]][1]`.
        let parts = frame
            .variables
            .iter()
            .map(|variable| ExprKind::Local(variable.slot).spanning(span));
        let once = ir::Comprehension {
            key: None,
            item: ExprKind::Tuple(parts.collect()).spanning(span),
            clauses: vec![ir::Clause::For(
                pattern,
                ExprKind::List(vec![value]).spanning(span),
            )],
            is_distribution: false,
            is_sweep: false,
        };
        let whole = Global::new(Symbol::new(""));
        whole.set_code(ir::Code {
            value: item(ExprKind::Comprehension(Box::new(once)), 1, span),
            slots: frame.slots,
            origin: self.whole_origin(span),
        });

        for (variable, position) in frame.variables.into_iter().zip(1..) {
            self.define(Global::new(variable.name.clone()), span, |checker| {
                checker.queries += usize::from(asks);
                let part = item(ExprKind::Global(whole.clone()), position, span);
                checker
                    .setting(&variable.name)
                    .unwrap_or((part, variable.found))
            });
        }
        ir::Statement::Define(whole)
    }

    /// The value of a top-level `let` or of a parameter, unless `--set` replaces it.
    fn settable(&mut self, name: &Name, value: &ast::Expr) -> Typed {
        // The replaced value is checked all the same, for the labels that it declares.
        let written = self.phrase(value);
        let Some(set) = self.setting(&name.text) else {
            return written;
        };
        self.note_setting(&name.text, value.span);
        set
    }

    fn setting(&mut self, name: &Symbol) -> Option<Typed> {
        let settings = self.loader.settings.clone();
        let setting = settings.iter().rfind(|setting| setting.name == *name)?;
        setting.is_used.store(true, Ordering::Relaxed);
        Some(self.declaring(&setting.value))
    }

    /// Checks a game or a strategy in a frame that starts with its parameters.
    pub(super) fn definition<Syntax, Body>(
        &mut self,
        definition: &ast::Definition<Syntax>,
        body: impl FnOnce(&mut Self) -> Body,
    ) -> (Arc<ir::Definition<Body>>, Arc<[Symbol]>) {
        let written = &definition.parameters;
        let names = written.iter().map(|(name, _)| name);
        self.require_distinct_names(names.clone(), "a parameter");

        // A default may read the parameters before it.
        let mut parameters = Vec::new();
        let (body, frame) = self.in_frame(|checker| {
            for (name, default) in written {
                let (default, _) = checker.settable(name, default);
                let slot = checker.declare(name, Type::Dynamic, Role::Plain);
                parameters.push(ir::Parameter {
                    name: name.text.clone(),
                    slot,
                    default,
                });
            }
            body(checker)
        });

        let mut origin = self.whole_origin(definition.span);
        origin.defaults = written.iter().map(|(_, default)| default.span).collect();
        let lowered = ir::Definition {
            name: definition.name.text.clone(),
            span: definition.name.span,
            origin,
            parameters,
            slots: frame.slots,
            body,
        };
        (
            Arc::new(lowered),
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
            Statement::Game(game) => game.name.span,
            Statement::Strategy(strategy) => strategy.name.span,
            Statement::Import(file) => file.span,
        };
        let error =
            Diagnostic::new("games, strategies and imports stand at the top level, outside `for`")
                .help("give a game parameters, and call it in the loop");
        ir::Statement::Print(self.fail(misplaced, error).0)
    }
}

fn global(name: &Name) -> Arc<Global> {
    Global::new(name.text.clone())
}

/// `list[position]`.
fn item(list: ExprKind, position: usize, span: Span) -> ir::Expr {
    let list = Box::new(list.spanning(span));
    ExprKind::Index(list, Box::new(constant(position, span))).spanning(span)
}
