//! Names and types: lowers the syntax tree to the IR, and reports every independent error that it finds.
//!
//! Nothing here runs user code. The only files it reads are those that a script imports.

mod anonymous;
mod call;
mod collection;
mod comparison;
mod declaration;
mod expression;
mod game;
mod import;
mod liveness;
mod moves;
mod name;
mod order;
mod payment;
mod player;
mod query;
mod references;
mod scope;
mod stage;
mod statement;
mod types;

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

pub use import::Loader;
pub use scope::Scope;
pub use types::Type;

use crate::diagnostic::Diagnostic;
use crate::runtime::catalogue::Catalogue;
use crate::runtime::ir;
use crate::runtime::value::Value;
use crate::source::{Source, Span};
use crate::syntax::{self, ast};
use references::References;
use scope::Frame;
use selten_game::Symbol;

/// The most errors that are reported for one text.
const MAX_ERRORS: usize = 20;

/// `--set name=value`.
pub struct Setting {
    pub name: Symbol,
    pub value: ast::Expr,
    pub is_used: AtomicBool,
}

/// Checks a text in `scope`, and adds its definitions to it if there is no error.
pub fn check(
    source: &Source,
    scope: &mut Scope,
    loader: &mut Loader,
) -> Result<Vec<ir::Unit>, Vec<Diagnostic>> {
    let statements = syntax::parse(source)?;
    let mut checker = Checker::new(scope.clone(), loader);
    let mut units = checker.script(&statements);
    if checker.has_unknown_names {
        // A label is known throughout its file, so one that was used early may have been declared since.
        let with_labels = Scope {
            labels: checker.scope.labels,
            families: checker.scope.families,
            ..scope.clone()
        };
        checker = Checker::new(with_labels, loader);
        units = checker.script(&statements);
    }
    if !checker.errors.is_empty() {
        return Err(checker.errors);
    }
    *scope = checker.scope;
    Ok(units)
}

/// An expression with its type.
type Typed = (ir::Expr, Type);

struct Checker<'a> {
    scope: Scope,
    catalogue: &'static Catalogue,
    loader: &'a mut Loader,
    /// The innermost is last.
    frames: Vec<Frame>,
    /// Functions that are defined further down, which only other functions may call so early.
    later: Vec<Arc<ir::Forward>>,
    game: Option<game::Draft>,
    /// How many queries have been met, directly or through a name.
    queries: usize,
    has_unknown_names: bool,
    /// What the current definition has referred to.
    references: References,
    errors: Vec<Diagnostic>,
}

impl<'a> Checker<'a> {
    fn new(scope: Scope, loader: &'a mut Loader) -> Checker<'a> {
        Checker {
            scope,
            catalogue: loader.catalogue,
            loader,
            frames: Vec::new(),
            later: Vec::new(),
            game: None,
            queries: 0,
            has_unknown_names: false,
            references: References::default(),
            errors: Vec::new(),
        }
    }

    fn report(&mut self, error: Diagnostic) {
        let is_known = self.errors.iter().any(|known| known.span == error.span);
        if !is_known && self.errors.len() < MAX_ERRORS {
            self.errors.push(error);
        }
    }

    /// Reports an error, and gives an expression that causes no further ones.
    fn fail(&mut self, span: Span, error: Diagnostic) -> Typed {
        self.report(error.at(span));
        (constant(false, span), Type::Dynamic)
    }

    fn frame(&mut self) -> &mut Frame {
        self.frames
            .last_mut()
            .expect("every expression is checked in a frame")
    }

    /// Checks something in a frame of its own, and returns that too.
    fn in_frame<T>(&mut self, inside: impl FnOnce(&mut Self) -> T) -> (T, Frame) {
        self.frames.push(Frame::default());
        let result = inside(self);
        (result, self.frames.pop().unwrap_or_default())
    }

    /// Checks something whose variables end with it.
    fn in_block<T>(&mut self, inside: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.frame().variables.len();
        let around = std::mem::replace(&mut self.frame().block_start, outer);
        let result = inside(self);
        self.report_unread_lets(outer);
        self.frame().block_start = around;
        self.frame().variables.truncate(outer);
        result
    }
}

fn constant(value: impl Into<Value>, span: Span) -> ir::Expr {
    ir::ExprKind::Constant(value.into()).spanning(span)
}
