//! The value of a `strategy` definition: an automaton that is not yet tied to a game.

use super::Context;
use super::expression::{Frame, UNSET};
use super::instance::Instance;
use crate::bail;
use crate::diagnostic::SourceResult;
use crate::runtime::ir::{Comparison, Definition, Expr, ExprKind};
use crate::runtime::value::{Function, Object, Value};
use crate::source::Span;
use selten_game::Symbol;
use std::sync::Arc;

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

/// The variables of an automaton's line that hold the last moves, in the order of their slots.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LastMove {
    Own,
    Other,
    Anyone,
}

/// A place where a line tests whether a move was one of some actions.
pub struct MoveTest {
    pub of: LastMove,
    pub actions: Vec<Value>,
    pub span: Span,
}

impl Line {
    pub fn move_tests(&self, cx: &Context) -> Vec<MoveTest> {
        let Value::Function(function) = &self.next else {
            return vec![];
        };
        let Function::Closure(closure) = &**function else {
            return vec![];
        };
        let mut frame = Frame {
            cx,
            slots: &mut vec![UNSET; closure.code.slots],
            function: Some(function),
        };
        let mut tests = Vec::new();
        let mut pending = vec![&closure.code.body];
        while let Some(expr) = pending.pop() {
            tests.extend(frame.move_test(expr));
            pending.extend(expr.parts().into_iter().rev());
        }
        tests
    }
}

fn last_move(expr: &Expr) -> Option<LastMove> {
    match &expr.kind {
        ExprKind::Local(0) => Some(LastMove::Own),
        ExprKind::Local(1) => Some(LastMove::Other),
        ExprKind::Index(base, _) if is_last(base) => Some(LastMove::Anyone),
        _ => None,
    }
}

fn is_last(expr: &Expr) -> bool {
    matches!(expr.kind, ExprKind::Local(2))
}

/// Whether it is the same whatever was played.
fn is_fixed(expr: &Expr) -> bool {
    !matches!(expr.kind, ExprKind::Local(_)) && expr.parts().into_iter().all(is_fixed)
}

impl Frame<'_> {
    fn move_test(&mut self, expr: &Expr) -> Option<MoveTest> {
        use Comparison::{Equal, In, NotIn, Unequal};
        let (of, fixed, is_several) = match &expr.kind {
            ExprKind::Builtin(builtin, arguments) if builtin.name == "count" => {
                match &arguments[..] {
                    [Some(moves), Some(action)] if is_last(moves) => {
                        (LastMove::Anyone, action, false)
                    }
                    _ => return None,
                }
            }
            ExprKind::Compare(left, chain) => match &chain[..] {
                [(In | NotIn, right)] if is_last(right) => (LastMove::Anyone, &**left, false),
                [(In | NotIn, right)] => (last_move(left)?, right, true),
                [(Equal | Unequal, right)] if is_last(left) => (LastMove::Anyone, right, true),
                [(Equal | Unequal, right)] if is_fixed(right) => (last_move(left)?, right, false),
                [(Equal | Unequal, right)] => (last_move(right)?, &**left, false),
                _ => return None,
            },
            _ => return None,
        };
        let value = is_fixed(fixed).then(|| self.eval(fixed))?.ok()?;
        let actions = if is_several {
            value.items().ok()?.to_vec()
        } else {
            vec![value]
        };
        Some(MoveTest {
            of,
            actions,
            span: fixed.span,
        })
    }
}

impl Strategy {
    pub(crate) fn new(
        cx: &Context,
        definition: &Arc<Definition<Vec<Expr>>>,
    ) -> SourceResult<Strategy> {
        Instance::new(cx, definition).map(Strategy)
    }

    pub(crate) fn with_arguments(
        &self,
        cx: &Context,
        arguments: &[(Option<Symbol>, Value)],
    ) -> SourceResult<Strategy> {
        self.0.with_arguments(cx, arguments).map(Strategy)
    }

    /// Whether it reads `now`.
    pub fn reads_state(&self) -> bool {
        self.0
            .definition
            .body
            .iter()
            .any(|line| reading_of_state(line).is_some())
    }

    /// Every state, with families written out, in a game that has no states of its own. Play starts in the first.
    pub fn lines(&self, cx: &Context) -> SourceResult<Vec<Line>> {
        if let Some(span) = self.0.definition.body.iter().find_map(reading_of_state) {
            bail!(span => "`now` is the state in which a round is played, and this game has no states");
        }
        self.lines_in(cx, &UNSET)
    }

    /// The same, for a round that is played in this state of a game.
    pub fn lines_in(&self, cx: &Context, now: &Value) -> SourceResult<Vec<Line>> {
        let mut slots = self.0.slots.clone();
        let mut lines = Vec::new();
        for line in &self.0.definition.body {
            let states = Frame::new(cx, &mut slots).eval(line)?;
            for state in cx.call(&states, std::slice::from_ref(now))?.items()?.iter() {
                let parts = state.items()?;
                lines.push(Line {
                    state: parts[0].clone(),
                    action: parts[1].clone(),
                    next: parts[2].clone(),
                    span: line.span,
                });
            }
        }
        Ok(lines)
    }
}

/// Where a line, which is a function of `now`, reads that.
fn reading_of_state(line: &Expr) -> Option<Span> {
    let mut pending = match &line.kind {
        ExprKind::Lambda(code, _) => vec![&code.body],
        ExprKind::Constant(Value::Function(function)) => match &**function {
            Function::Closure(closure) => vec![&closure.code.body],
            _ => Vec::new(),
        },
        _ => Vec::new(),
    };
    while let Some(expr) = pending.pop() {
        if let ExprKind::Local(0) = expr.kind {
            return Some(expr.span);
        }
        pending.extend(expr.parts());
    }
    None
}

impl Object for Strategy {
    fn kind(&self) -> &'static str {
        "a strategy"
    }

    fn text(&self) -> String {
        self.0.name()
    }
}
