//! What a name stands for: a variable, a definition, a label, a built-in or a query, in that order.

use std::sync::Arc;

use super::scope::{Role, Variable};
use super::{Checker, Type, Typed, constant};
use crate::diagnostic::{Diagnostic, counted, nearest};
use crate::runtime::ir::{self, ExprKind, Referent, Slot};
use crate::runtime::value::{Function, Value};
use crate::source::Span;
use crate::syntax::STEP_WORDS;
use crate::syntax::ast::{self, Name};
use selten_game::{Label, Symbol};

impl Checker<'_> {
    pub(super) fn declare(&mut self, name: Name, found: Type, role: Role) -> Slot {
        let frame = self.frame();
        let slot = frame.new_slot();
        frame.variables.push(Variable {
            name: name.text,
            slot,
            found,
            role,
            span: name.span,
            hides: false,
            is_read: false,
        });
        slot
    }

    pub(super) fn bind(&mut self, pattern: &ast::Pattern, found: Type) -> ir::Pattern {
        match pattern {
            ast::Pattern::Name(name) => {
                ir::Pattern::Slot(self.declare(name.clone(), found, Role::Plain))
            }
            ast::Pattern::Tuple(parts, span) => {
                let types = self.unpack(parts.len(), found, *span);
                ir::Pattern::Tuple(
                    parts
                        .iter()
                        .zip(types)
                        .map(|(part, found)| self.bind(part, found))
                        .collect(),
                    *span,
                )
            }
        }
    }

    /// The same for a `let` inside a block.
    pub(super) fn bind_let(&mut self, pattern: &ast::Pattern, found: Type) -> ir::Pattern {
        let first = self.frame().variables.len();
        let pattern = self.bind(pattern, found);
        for position in first..self.frame().variables.len() {
            let frame = self.frame();
            let name = frame.variables[position].name.clone();
            let is_outer = frame.variables[..frame.block_start]
                .iter()
                .any(|outer| outer.name == name);
            let hides = is_outer
                || self.is_outside_frame(name.clone())
                || self.scope.globals.contains_key(&name);
            self.frame().variables[position].hides = hides && name.as_str() != "_";
        }
        pattern
    }

    fn is_outside_frame(&self, name: Symbol) -> bool {
        self.frames
            .iter()
            .rev()
            .skip(1)
            .any(|frame| frame.find(name.clone()).is_some())
    }

    /// A `let` that hides a name and is never read was most likely meant to change that name.
    pub(super) fn report_unread_lets(&mut self, first: usize) {
        let variables = self.frame().variables[first..].iter();
        let unread: Vec<Variable> = variables
            .filter(|variable| variable.hides && !variable.is_read)
            .cloned()
            .collect();
        for Variable { name, span, .. } in unread {
            let error =
                Diagnostic::new(format!("this `let` makes a new `{name}`, which nothing reads before its block ends"))
                    .at(span)
                    .note(format!("a `let` never changes the `{name}` outside its block"))
                    .help(
                        "to add up over a loop, write `sum([… for …])` after it; otherwise give this one another name",
                    );
            self.report(error);
        }
    }

    fn unpack(&mut self, names: usize, found: Type, span: Span) -> Vec<Type> {
        let mismatch = match &found {
            Type::Tuple(Some(parts)) if parts.len() == names => return parts.to_vec(),
            Type::Tuple(Some(parts)) => format!("a tuple of {}", counted(parts.len(), "part")),
            Type::Tuple(None) | Type::List(_) | Type::Dynamic => return vec![found.item(); names],
            other => other.name().into(),
        };
        self.report(
            Diagnostic::new(format!(
                "these {names} names cannot be filled from {mismatch}"
            ))
            .at(span),
        );
        vec![Type::Dynamic; names]
    }

    /// Reports each name that comes a second time. `what` says what they are: `"a parameter"`.
    pub(super) fn require_distinct(
        &mut self,
        names: impl IntoIterator<Item = (Label, Span)>,
        what: &str,
    ) {
        let mut seen = rustc_hash::FxHashMap::default();
        for (name, span) in names {
            if let Some(first) = seen.insert(name.clone(), span) {
                self.report(
                    Diagnostic::new(format!("{name} is {what} twice"))
                        .at(span)
                        .label(first, "it is first here"),
                );
            }
        }
    }

    pub(super) fn variable(&self, name: Symbol) -> Option<&Variable> {
        self.frames
            .iter()
            .rev()
            .find_map(|frame| frame.find(name.clone()))
    }

    pub(super) fn is_variable(&self, name: Symbol) -> bool {
        self.variable(name.clone())
            .is_some_and(|variable| variable.role != Role::Types)
            || self.scope.globals.contains_key(&name)
            || self
                .frames
                .iter()
                .any(|frame| frame.myself.as_ref().is_some_and(|(own, _)| *own == name))
    }

    pub(super) fn is_label(&self, name: Symbol) -> bool {
        self.scope.labels.contains(&name)
            || self
                .loader
                .catalogue
                .labels()
                .any(|label| label == name.as_str())
    }

    /// A game is often called after one of its actions, such as `Hawk`.
    pub(super) fn is_label_and_game(&self, name: Symbol) -> bool {
        let is_game = self
            .scope
            .globals
            .get(&name)
            .is_some_and(|entry| matches!(entry.found, Type::Game(_)));
        is_game && self.variable(name.clone()).is_none() && self.is_label(name)
    }

    /// An expression in a place where no game would make sense, so that a name which is both is the label.
    pub(super) fn operand(&mut self, expr: &ast::Expr) -> Typed {
        match &expr.kind {
            ast::ExprKind::Name(name) if self.is_label_and_game(name.clone()) => {
                self.known_label(name.clone(), expr.span)
            }
            _ => self.expression(expr),
        }
    }

    /// The role of the variable that this expression is, if it is one.
    pub(super) fn role(&self, expr: &ast::Expr) -> Option<Role> {
        let ast::ExprKind::Name(name) = &expr.kind else {
            return None;
        };
        self.variable(name.clone()).map(|variable| variable.role)
    }

    /// A variable or a definition. Unlike [`Checker::name`], it does not count as telling a family's members apart.
    pub(super) fn lookup(&mut self, name: Symbol, span: Span) -> Option<Typed> {
        let (kind, found) = self
            .local(self.frames.len(), name.clone(), span)
            .or_else(|| {
                let entry = self.scope.globals.get(&name)?;
                self.queries += usize::from(entry.asks);
                self.references
                    .mention(span, Referent::Global(entry.global.clone()));
                Some((ExprKind::Global(entry.global.clone()), entry.found.clone()))
            })?;
        Some((ir::Expr { kind, span }, found))
    }

    /// Finds a variable from the frame at `depth`, which captures it if it lies further out.
    fn local(&mut self, depth: usize, name: Symbol, span: Span) -> Option<(ExprKind, Type)> {
        let frame = &mut self.frames[depth.checked_sub(1)?];
        if let Some(variable) = frame
            .variables
            .iter_mut()
            .rfind(|variable| variable.name == name)
        {
            variable.is_read = true;
            frame.reads.push(variable.slot);
            return Some((ExprKind::Local(variable.slot), variable.found.clone()));
        }
        if let Some((_, found)) = frame.myself.as_ref().filter(|(own, _)| *own == name) {
            self.references.mention(span, Referent::Itself);
            return Some((ExprKind::Myself, found.clone()));
        }
        let (kind, found) = self.local(depth - 1, name.clone(), span)?;
        let captures = &mut self.frames[depth - 1].captures;
        let position = captures
            .iter()
            .position(|(captured, _)| *captured == name)
            .unwrap_or_else(|| {
                captures.push((name, ir::Expr { kind, span }));
                captures.len() - 1
            });
        Some((ExprKind::Captured(position), found))
    }

    /// A function that is defined further down, if this is the body of another.
    pub(super) fn later_function(&mut self, name: Symbol, span: Span) -> Option<Typed> {
        let global = self
            .later
            .iter()
            .find(|global| global.name == name)
            .filter(|_| self.frames.len() > 1)?;
        self.references
            .mention(span, Referent::Later(global.clone()));
        Some((
            ir::Expr {
                kind: ExprKind::Later(global.clone()),
                span,
            },
            Type::Function(None),
        ))
    }

    pub(super) fn name(&mut self, name: Symbol, span: Span) -> Typed {
        if self
            .variable(name.clone())
            .is_some_and(|variable| variable.role != Role::Plain)
        {
            self.tell_members_apart();
        }
        if self.is_variable(name.clone())
            && let Some(found) = self.lookup(name.clone(), span)
        {
            return found;
        }
        if self.is_label(name.clone()) {
            return self.known_label(name, span);
        }
        if let Some(builtin) = self.loader.catalogue.overloads(name.as_str()).next() {
            return (
                constant(Value::Function(Arc::new(Function::Builtin(builtin))), span),
                Type::Function(None),
            );
        }
        self.later_function(name.clone(), span)
            .unwrap_or_else(|| self.unknown(name, span, "name"))
    }

    pub(super) fn add_label(&mut self, name: Symbol) {
        self.scope.labels.insert(name.clone());
        self.references.declared.insert(name);
    }

    pub(super) fn declare_label(&mut self, name: Symbol, span: Span) -> Typed {
        self.add_label(name.clone());
        self.known_label(name, span)
    }

    pub(super) fn declare_head(&mut self, head: &ast::Head) -> Value {
        if let Label::Text(text) = &head.label {
            self.add_label(text.clone());
        }
        (&head.label).into()
    }

    pub(super) fn unknown(&mut self, name: Symbol, span: Span, what: &str) -> Typed {
        self.has_unknown_names = true;
        let error = Diagnostic::new(format!("unknown {what} `{name}`"));
        if self.errors.len() >= super::MAX_ERRORS {
            return self.fail(span, error);
        }
        let variables = self
            .frames
            .iter()
            .flat_map(|frame| &frame.variables)
            .map(|variable| variable.name.clone());
        let own = variables
            .chain(self.scope.globals.keys().cloned())
            .chain(self.scope.labels())
            .map(|name| name.to_string());
        let given = self
            .loader
            .catalogue
            .labels()
            .chain(self.loader.catalogue.builtins().map(|builtin| builtin.name));
        let known: Vec<String> = own
            .chain(given.map(String::from))
            .chain(
                self.loader
                    .catalogue
                    .queries()
                    .map(|query| query.name.to_string()),
            )
            .collect();
        let help = match nearest(name.as_str(), &known) {
            _ if self.loader.catalogue.query(name.as_str()).is_some() => {
                format!("inside a larger expression a query stands in parentheses: `({name})`")
            }
            _ if self.later.iter().any(|global| global.name == name) => {
                "it is defined further down; move that up".into()
            }
            _ if self.game.is_none() && STEP_WORDS.contains(&name.as_str()) => {
                format!("the step `{name}` belongs inside `game Name {{ … }}`")
            }
            Some(close) => format!("did you mean `{close}`?"),
            None if what == "name" => {
                format!("define it with `let {name} = …`, or write \"{name}\" if it is a new label")
            }
            None => "`:help` in the REPL lists them".into(),
        };
        self.fail(span, error.help(help))
    }
}

pub(super) fn label(name: Symbol, span: Span) -> Typed {
    (
        constant(name.clone(), span),
        Type::Label(Some([name].into())),
    )
}
