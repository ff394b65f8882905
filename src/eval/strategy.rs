//! The value of a `strategy` definition: an automaton that is not yet tied to a game.

use std::sync::Arc;

use super::Context;
use super::expression::Frame;
use super::instance::Instance;
use crate::diagnostic::Outcome;
use crate::game::Symbol;
use crate::ir::{Definition, Expr};
use crate::source::Span;
use crate::value::{Object, Value};

pub struct Strategy(Instance<Vec<Expr>>);

/// One state of an automaton.
pub struct Line {
    pub state: Value,
    /// An action, or a distribution over actions.
    pub action: Value,
    /// A function of `own`, `other` and `last` that gives the next state.
    pub next: Value,
    pub span: Span,
}

impl Strategy {
    pub(super) fn new(cx: &Context, definition: &Arc<Definition<Vec<Expr>>>) -> Outcome<Strategy> {
        Instance::new(cx, definition).map(Strategy)
    }

    pub(super) fn with_arguments(&self, cx: &Context, arguments: &[(Option<Symbol>, Value)]) -> Outcome<Strategy> {
        self.0.with_arguments(cx, arguments).map(Strategy)
    }

    /// Every state, with families written out. Play starts in the first.
    pub fn lines(&self, cx: &Context) -> Outcome<Vec<Line>> {
        let (mut slots, mut lines) = (self.0.slots.clone(), Vec::new());
        for line in &self.0.definition.body {
            for state in Frame::new(cx, &mut slots).eval(line)?.items()?.iter() {
                let [state, action, next] = std::array::from_fn(|part| state.items().map(|parts| parts[part].clone()));
                lines.push(Line { state: state?, action: action?, next: next?, span: line.span });
            }
        }
        Ok(lines)
    }
}

impl Object for Strategy {
    fn kind(&self) -> &'static str {
        "a strategy"
    }

    fn text(&self) -> String {
        self.0.name()
    }
}
