//! The checked program: names are resolved to slots, and a game's steps are a flat list.
//!
//! This is data only. `check` makes it and `eval` runs it.

mod forward;
mod global;
mod origin;
mod parts;
mod rules;

use std::sync::Arc;

pub use forward::Forward;
pub use global::{Candidate, Code, Global};
pub use origin::*;
pub use rules::*;

pub use crate::syntax::ast::{Comparison, Operator};

use crate::runtime::catalogue::{self, Builtin};
use crate::runtime::value::Value;
use crate::source::Span;
use selten_game::Symbol;

/// A place for one variable among those of a function, a game or a statement.
pub type Slot = usize;

pub enum Statement {
    /// Computes a top-level definition now.
    Define(Arc<Global>),
    Let(Pattern, Expr),
    Assert(Expr),
    For {
        pattern: Pattern,
        items: Expr,
        body: Vec<Statement>,
    },
    Print(Expr),
}

/// A top-level statement.
pub struct Unit {
    pub statement: Statement,
    pub slots: usize,
    /// It asks a query, which has a timeout of its own.
    pub asks: bool,
    /// What the current game may be after it.
    pub current: Option<Arc<Candidate>>,
}

pub enum Pattern {
    Slot(Slot),
    Tuple(Vec<Pattern>, Span),
}

pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

pub enum ExprKind {
    Constant(Value),
    Local(Slot),
    Captured(usize),
    /// The function that is running.
    Myself,
    Global(Arc<Global>),
    /// A function that is defined further down.
    Later(Arc<Forward>),
    Tuple(Vec<Expr>),
    List(Vec<Expr>),
    Map {
        entries: Vec<(Expr, Expr)>,
        is_distribution: bool,
    },
    Comprehension(Box<Comprehension>),
    /// `any` or `all` of a comprehension, which stops at the first item that equals `stop_at`.
    Quantified {
        comprehension: Box<Comprehension>,
        stop_at: bool,
    },
    Range {
        first: Box<Expr>,
        last: Box<Expr>,
        step: Option<Box<Expr>>,
    },
    Negate(Box<Expr>),
    Not(Box<Expr>),
    Arithmetic(Operator, Box<Expr>, Box<Expr>),
    And(Box<Expr>, Box<Expr>),
    Or(Box<Expr>, Box<Expr>),
    Compare(Box<Expr>, Vec<(Comparison, Expr)>),
    If(Box<[Expr; 3]>),
    /// With the values that it captures.
    Lambda(Arc<Function>, Vec<Expr>),
    Call(Box<Call>),
    /// The expression's value. After it nothing reads this slot, so it is emptied.
    Release(Box<Expr>, Slot),
    Builtin(&'static Builtin, Vec<Option<Expr>>),
    Index(Box<Expr>, Box<Expr>),
    Field(Box<Expr>, Symbol, Span),
    /// `type(player)`, given the map of the types drawn so far.
    TypeOf(Box<Expr>, Box<Expr>),
    Query(Box<Query>),
    Game(Arc<Definition<Rules>>),
    /// Its body gives a list for each line, of tuples `(state, action, (own, other, last) => next state)`.
    Strategy(Arc<Definition<Vec<Expr>>>),
}

pub struct Call {
    pub callee: Expr,
    pub arguments: Vec<(Option<Symbol>, Expr)>,
    /// The slots that nothing reads after the arguments. They are emptied, so that a recursion does not keep them.
    pub released: Vec<Slot>,
}

impl ExprKind {
    pub fn spanning(self, span: Span) -> Expr {
        Expr { kind: self, span }
    }
    pub fn call(callee: Expr, arguments: Vec<(Option<Symbol>, Expr)>) -> ExprKind {
        ExprKind::Call(Box::new(Call {
            callee,
            arguments,
            released: Vec::new(),
        }))
    }
}

pub struct Comprehension {
    pub key: Option<Expr>,
    pub item: Expr,
    pub clauses: Vec<Clause>,
    pub is_distribution: bool,
    /// Each item asks a query, so the items are worth computing on all cores.
    pub is_sweep: bool,
}

pub enum Clause {
    For(Pattern, Expr),
    If(Expr),
}

/// Its parameters are its first slots.
pub struct Function {
    /// How it prints.
    pub text: String,
    pub origin: Origin,
    /// The names of what it captures.
    pub captures: Vec<Symbol>,
    pub arity: usize,
    pub slots: usize,
    pub body: Expr,
}

/// A game or a strategy.
pub struct Definition<Body> {
    pub name: Symbol,
    pub span: Span,
    pub origin: Origin,
    pub parameters: Vec<Parameter>,
    pub slots: usize,
    pub body: Body,
}

pub struct Parameter {
    pub name: Symbol,
    pub slot: Slot,
    pub default: Expr,
}

pub struct Query {
    pub record: &'static catalogue::Query,
    pub words: Vec<(&'static str, Span)>,
    pub options: Vec<(&'static str, Expr)>,
    pub subject: Subject,
    /// The query that `explain` or `draw` is about.
    pub inner: Option<Box<Query>>,
}

pub enum Subject {
    Given(Expr),
    Current(Option<Arc<Candidate>>),
}
