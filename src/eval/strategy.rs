//! The value of a `strategy` definition: an automaton that is not yet tied to a game.

use std::sync::Arc;

use super::Context;
use super::expression::{Frame, UNSET};
use super::instance::Instance;
use crate::diagnostic::Outcome;
use crate::game::{Label, Symbol};
use crate::ir::{Comparison, Definition, Expr, ExprKind};
use crate::math::Rational;
use crate::math::polynomial::Formula;
use crate::source::Span;
use crate::value::{Function, Object, Value};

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

impl Line {
    /// The numbers that `next` tests the last moves against, if tests for equality are all that it does with them.
    /// Then it treats every other move alike.
    pub fn tested(&self, cx: &Context, players: &Arc<[Label]>) -> Option<Vec<Rational>> {
        let Value::Function(function) = &self.next else { return None };
        let Function::Closure(closure) = &**function else { return None };
        // The moves are an unknown, so that whatever depends on them in any other way fails.
        let unknown = Value::from(Formula::variable(0));
        let mut slots =
            vec![unknown.clone(), unknown.clone(), Value::by_player(players, players.iter().map(|_| &unknown))];
        slots.resize(closure.code.slots, UNSET);
        let mut numbers = Vec::new();
        Frame { cx, slots: &mut slots, function: Some(function) }.tests(&closure.code.body, &mut numbers)?;
        Some(numbers)
    }
}

impl Frame<'_> {
    fn tests(&mut self, expr: &Expr, numbers: &mut Vec<Rational>) -> Option<()> {
        use Comparison::{Equal, In, NotIn, Unequal};
        let is_move = |side: &Expr| match &side.kind {
            ExprKind::Index(base, _) => matches!(base.kind, ExprKind::Local(2)),
            kind => matches!(kind, ExprKind::Local(0..=2)),
        };
        match &expr.kind {
            ExprKind::If(parts) => parts.iter().try_for_each(|part| self.tests(part, numbers)),
            ExprKind::And(a, b) | ExprKind::Or(a, b) => [a, b].iter().try_for_each(|part| self.tests(part, numbers)),
            ExprKind::Not(operand) => self.tests(operand, numbers),
            ExprKind::Compare(left, chain) => match &chain[..] {
                [(Equal | Unequal | In | NotIn, right)] if is_move(left) != is_move(right) => {
                    let (moves, fixed) = if is_move(left) { (&**left, right) } else { (right, &**left) };
                    let fixed = self.eval(moves).and_then(|_| self.eval(fixed)).ok()?;
                    let mut fixed = fixed.items().map_or(std::slice::from_ref(&fixed), |several| several).iter();
                    fixed.try_for_each(|number| number.rational().ok().map(|number| numbers.push(number.clone())))
                }
                _ => self.eval(expr).ok().map(|_| ()),
            },
            _ => self.eval(expr).and_then(|value| value.require_comparable()).ok(),
        }
    }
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
