//! The text of a definition or a function, and what that refers to, so that `save` can write it into a script of its own.

use std::sync::Arc;

use super::{Candidate, Forward, Global};
use crate::runtime::catalogue::Builtin;
use crate::runtime::value::Value;
use crate::source::{Source, Span};
use selten_game::Symbol;

#[derive(Clone)]
pub struct Origin {
    /// It also keeps the text for the errors that the code may give.
    pub source: Arc<Source>,
    /// For a `let`, what follows that word.
    pub span: Span,
    /// Every part of the text whose meaning lies outside it.
    pub mentions: Vec<Mention>,
    /// The labels that it declares, if it is a whole definition.
    pub declared: Vec<Symbol>,
    /// Where its parameters' defaults are written.
    pub defaults: Vec<Span>,
    /// The functions that had closed a cycle of calls by then. Holding them lets the code outlive its scope.
    pub cycles: Arc<[Arc<Global>]>,
}

impl Origin {
    pub fn text(&self) -> &str {
        self.source.excerpt(self.span)
    }
}

#[derive(Clone)]
pub struct Mention {
    pub span: Span,
    pub referent: Referent,
}

#[derive(Clone)]
pub enum Referent {
    Global(Arc<Global>),
    /// A function that is defined further down.
    Later(Arc<Forward>),
    /// The named function in whose body this stands.
    Itself,
    Label(Symbol),
    /// A query, with the names that may hold its game if it has no `of`.
    Query(Option<Arc<Candidate>>),
    /// A call that reads a file, with its arguments if they are constants.
    File(&'static Builtin, Option<Vec<Option<Value>>>),
    /// A value that `--set` has replaced by this text.
    Setting(Box<Origin>),
}
