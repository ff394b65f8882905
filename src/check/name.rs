//! What a name stands for: a variable, a definition, a label, a built-in or a query, in that order.

use super::scope::{Role, Variable};
use super::{Checker, Type, Typed, constant};
use crate::diagnostic::{Diagnostic, counted, nearest};
use crate::runtime::ir::{self, ExprKind, Referent, Slot};
use crate::runtime::value::{Function, Infinity, Value};
use crate::source::Span;
use crate::syntax::STEP_WORDS;
use crate::syntax::ast::{self, Name};
use selten_game::{Label, Symbol};
use std::sync::Arc;

impl Checker<'_> {
    pub(super) fn declare(&mut self, name: &Name, found: Type, role: Role) -> Slot {
        let frame = self.frame();
        let slot = frame.new_slot();
        frame.variables.push(Variable {
            name: name.text.clone(),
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
            ast::Pattern::Name(name) => ir::Pattern::Slot(self.declare(name, found, Role::Plain)),
            ast::Pattern::Tuple(parts, span) => {
                let types = self.unpack(parts.len(), found, *span);
                let mut patterns = Vec::new();
                for (part, found) in parts.iter().zip(types) {
                    patterns.push(self.bind(part, found));
                }
                ir::Pattern::Tuple(patterns, *span)
            }
        }
    }

    /// The same for a `let` inside a block.
    pub(super) fn bind_let(&mut self, pattern: &ast::Pattern, found: Type) -> ir::Pattern {
        let first = self.frame().variables.len();
        let pattern = self.bind(pattern, found);
        for position in first..self.frame().variables.len() {
            self.frame().variables[position].hides = self.hides_outer_name(position);
        }
        pattern
    }

    /// Whether this variable of the innermost frame has the name of something outside its block.
    fn hides_outer_name(&self, position: usize) -> bool {
        let Some((frame, outer_frames)) = self.frames.split_last() else {
            return false;
        };
        let name = &frame.variables[position].name;
        if name == "_" {
            return false;
        }
        frame.variables[..frame.block_start]
            .iter()
            .any(|outer| outer.name == *name)
            || outer_frames.iter().any(|outer| outer.find(name).is_some())
            || self.scope.globals.contains_key(name)
    }

    /// A `let` that hides a name and is never read was most likely meant to change that name.
    pub(super) fn report_unread_lets(&mut self, first: usize) {
        let variables = self.frame().variables[first..].iter();
        let unread: Vec<Variable> = variables
            .filter(|variable| variable.hides && !variable.is_read)
            .cloned()
            .collect();
        for Variable { name, span, .. } in unread {
            let message = format!(
                "this `let` makes a new `{name}`, which nothing reads before its block ends"
            );
            let note = format!("a `let` never changes the `{name}` outside its block");
            let help = "to add up over a loop, write `sum([… for …])` after it; otherwise give this one another name";
            self.report(Diagnostic::new(message).at(span).note(note).help(help));
        }
    }

    /// The types of the parts that a tuple of this many names takes from a value.
    fn unpack(&mut self, names: usize, found: Type, span: Span) -> Vec<Type> {
        let mismatch = match &found {
            Type::Tuple(Some(parts)) if parts.len() == names => return parts.to_vec(),
            Type::Tuple(Some(parts)) => format!("a tuple of {}", counted(parts.len(), "part")),
            Type::Tuple(None) | Type::List(_) | Type::Dynamic => return vec![found.item(); names],
            other => other.name().into(),
        };
        let message = format!("these {names} names cannot be filled from {mismatch}");
        self.report(Diagnostic::new(message).at(span));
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
                let error = Diagnostic::new(format!("{name} is {what} twice"));
                self.report(error.at(span).label(first, "it is first here"));
            }
        }
    }

    pub(super) fn require_distinct_names<'n>(
        &mut self,
        names: impl IntoIterator<Item = &'n Name>,
        what: &str,
    ) {
        let labels = names
            .into_iter()
            .map(|name| (Label::Text(name.text.clone()), name.span));
        self.require_distinct(labels, what);
    }

    pub(super) fn require_distinct_heads<'h>(
        &mut self,
        heads: impl IntoIterator<Item = &'h ast::Head>,
        what: &str,
    ) {
        let labels = heads
            .into_iter()
            .map(|head| (head.label.clone(), head.span));
        self.require_distinct(labels, what);
    }

    pub(super) fn variable(&self, name: &Symbol) -> Option<&Variable> {
        self.frames.iter().rev().find_map(|frame| frame.find(name))
    }

    pub(super) fn is_variable(&self, name: &Symbol) -> bool {
        let mut own_names = self.frames.iter().filter_map(|frame| frame.myself.as_ref());
        self.variable(name)
            .is_some_and(|variable| variable.role != Role::Types)
            || self.scope.globals.contains_key(name)
            || own_names.any(|(own, _)| own == name)
    }

    pub(super) fn is_label(&self, name: &Symbol) -> bool {
        self.scope.labels.contains(name) || self.catalogue.labels().any(|label| name == label)
    }

    pub(super) fn is_builtin(&self, name: &Symbol) -> bool {
        self.catalogue.overloads(name.as_str()).next().is_some()
    }

    /// A game is often called after one of its actions, such as `Hawk`.
    pub(super) fn is_label_and_game(&self, name: &Symbol) -> bool {
        let entry = self.scope.globals.get(name);
        let is_game = entry.is_some_and(|entry| matches!(entry.found, Type::Game(_)));
        is_game && self.variable(name).is_none() && self.is_label(name)
    }

    /// An expression in a place where no game would make sense, so that a name which is both is the label.
    pub(super) fn operand(&mut self, expr: &ast::Expr) -> Typed {
        match &expr.kind {
            ast::ExprKind::Name(name) if self.is_label_and_game(name) => {
                self.known_label(name, expr.span)
            }
            _ => self.expression(expr),
        }
    }

    /// The role of the variable that this expression is, if it is one.
    pub(super) fn role(&self, expr: &ast::Expr) -> Option<Role> {
        Some(self.variable(expr.as_name()?)?.role)
    }

    /// A variable or a definition. Unlike [`Checker::name`], it does not count as telling a family's members apart.
    pub(super) fn lookup(&mut self, name: &Symbol, span: Span) -> Option<Typed> {
        if let Some((kind, found)) = self.local(self.frames.len(), name, span) {
            return Some((kind.spanning(span), found));
        }
        let entry = self.scope.globals.get(name)?;
        self.queries += usize::from(entry.asks);
        self.references
            .mention(span, Referent::Global(entry.global.clone()));
        let global = ExprKind::Global(entry.global.clone());
        Some((global.spanning(span), entry.found.clone()))
    }

    /// Finds a variable from the frame at `depth`, which captures it if it lies further out.
    fn local(&mut self, depth: usize, name: &Symbol, span: Span) -> Option<(ExprKind, Type)> {
        let frame = &mut self.frames[depth.checked_sub(1)?];
        let mut variables = frame.variables.iter_mut();
        if let Some(variable) = variables.rfind(|variable| variable.name == *name) {
            variable.is_read = true;
            frame.reads.push(variable.slot);
            return Some((ExprKind::Local(variable.slot), variable.found.clone()));
        }
        if let Some((own, found)) = &frame.myself
            && own == name
        {
            self.references.mention(span, Referent::Itself);
            return Some((ExprKind::Myself, found.clone()));
        }

        // Every frame between the variable's and this one captures it, once.
        let (kind, found) = self.local(depth - 1, name, span)?;
        let captures = &mut self.frames[depth - 1].captures;
        if let Some(position) = captures.iter().position(|(captured, _)| captured == name) {
            return Some((ExprKind::Captured(position), found));
        }
        captures.push((name.clone(), kind.spanning(span)));
        Some((ExprKind::Captured(captures.len() - 1), found))
    }

    /// A function that is defined further down, if this is the body of another.
    pub(super) fn later_function(&mut self, name: &Symbol, span: Span) -> Option<Typed> {
        if !self.is_in_definition() {
            return None;
        }
        let function = self.later.iter().find(|function| function.name == *name)?;
        self.references
            .mention(span, Referent::Later(function.clone()));
        Some((
            ExprKind::Later(function.clone()).spanning(span),
            Type::Function(None),
        ))
    }

    pub(super) fn name(&mut self, name: &Symbol, span: Span) -> Typed {
        self.note_plain_reading(name);
        if self.is_variable(name)
            && let Some(found) = self.lookup(name, span)
        {
            return found;
        }
        if self.is_label(name) {
            return self.known_label(name, span);
        }
        if let Some(function) = self.later_function(name, span) {
            return function;
        }
        match self.catalogue.overloads(name.as_str()).next() {
            Some(builtin) => (
                constant(Value::Function(Arc::new(Function::Builtin(builtin))), span),
                Type::Function(None),
            ),
            None if name == Infinity::NAME => {
                (constant(Value::object(Infinity), span), Type::Dynamic)
            }
            None => self.unknown(name, span, "name"),
        }
    }

    pub(super) fn add_label(&mut self, name: &Symbol) {
        self.scope.labels.insert(name.clone());
        self.references.declared.insert(name.clone());
    }

    pub(super) fn declare_label(&mut self, name: &Symbol, span: Span) -> Typed {
        self.add_label(name);
        self.known_label(name, span)
    }

    pub(super) fn declare_head(&mut self, head: &ast::Head) -> Value {
        if let Label::Text(text) = &head.label {
            self.add_label(text);
        }
        (&head.label).into()
    }

    pub(super) fn unknown(&mut self, name: &Symbol, span: Span, what: &str) -> Typed {
        self.has_unknown_names = true;
        let mut error = Diagnostic::new(format!("unknown {what} `{name}`"));

        // Looking for a close name is slow, and in vain if the error will not be shown.
        if self.errors.len() < super::MAX_ERRORS {
            error = error.help(self.help_for_unknown(name, what));
        }
        self.fail(span, error)
    }

    fn help_for_unknown(&self, name: &Symbol, what: &str) -> String {
        if self.catalogue.query(name.as_str()).is_some() {
            format!("inside a larger expression a query stands in parentheses: `({name})`")
        } else if self.later.iter().any(|function| function.name == *name) {
            "it is defined further down; move that up".into()
        } else if self.game.is_none() && STEP_WORDS.contains(&name.as_str()) {
            format!("the step `{name}` belongs inside `game Name {{ … }}`")
        } else if let Some(close) = nearest(name.as_str(), &self.known_names()) {
            format!("did you mean `{close}`?")
        } else if what == "name" {
            format!("define it with `let {name} = …`, or write \"{name}\" if it is a new label")
        } else {
            "`:help` in the REPL lists them".into()
        }
    }

    fn known_names(&self) -> Vec<String> {
        let mut names = Vec::new();
        for frame in &self.frames {
            names.extend(
                frame
                    .variables
                    .iter()
                    .map(|variable| variable.name.to_string()),
            );
        }
        names.extend(self.scope.globals.keys().map(Symbol::to_string));
        names.extend(self.scope.labels.iter().map(Symbol::to_string));
        names.extend(self.catalogue.labels().map(String::from));
        names.extend(self.catalogue.builtins().map(|builtin| builtin.name.into()));
        names.extend(self.catalogue.queries().map(|query| query.name.into()));
        names
    }
}

pub(super) fn label(name: &Symbol, span: Span) -> Typed {
    (constant(name, span), Type::label(name))
}
