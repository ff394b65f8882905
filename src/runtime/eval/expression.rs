//! The evaluator of expressions.

use std::sync::Arc;

use super::{Context, Game, Strategy, access, arithmetic};
use crate::bail;
use crate::diagnostic::{At, SourceResult, counted};
use crate::runtime::ir::{Comparison, Expr, ExprKind, Global, Operator, Pattern};
use crate::runtime::value::{Function, Value};
use crate::source::Span;
use selten_math::approximate::Approximate;

/// What a slot holds before its variable is bound. No script can make it.
pub const UNSET: Value = Value::Approximate(Approximate::Sample(f64::NAN));

pub fn is_unset(value: &Value) -> bool {
    matches!(value, Value::Approximate(Approximate::Sample(number)) if number.is_nan())
}

/// The variables of one running function, game or statement.
pub struct Frame<'a> {
    pub cx: &'a Context,
    pub slots: &'a mut [Value],
    pub function: Option<&'a Arc<Function>>,
}

impl<'a> Frame<'a> {
    pub fn new(cx: &'a Context, slots: &'a mut [Value]) -> Frame<'a> {
        Frame {
            cx,
            slots,
            function: None,
        }
    }

    #[inline]
    pub fn eval(&mut self, expr: &Expr) -> SourceResult<Value> {
        match &expr.kind {
            ExprKind::Constant(value) => Ok(value.clone()),
            ExprKind::Local(slot) => Ok(self.slots[*slot].clone()),
            _ => self.compute(expr),
        }
    }

    /// The value of an expression that [`Frame::read`] cannot borrow. Reading in place saves counting references.
    #[inline]
    pub(crate) fn prepare(&mut self, expr: &Expr) -> SourceResult<Option<Value>> {
        match expr.kind {
            ExprKind::Constant(_) | ExprKind::Local(_) => Ok(None),
            _ => self.compute(expr).map(Some),
        }
    }

    #[inline]
    pub(crate) fn read<'b>(&'b self, expr: &'b Expr, prepared: &'b Option<Value>) -> &'b Value {
        match (prepared, &expr.kind) {
            (Some(value), _) | (None, ExprKind::Constant(value)) => value,
            (None, ExprKind::Local(slot)) => &self.slots[*slot],
            _ => unreachable!("any other expression was computed"),
        }
    }

    fn compute(&mut self, expr: &Expr) -> SourceResult<Value> {
        match &expr.kind {
            ExprKind::Arithmetic(..) => {
                let mut other = None;
                let word = self.word(expr, &mut other);
                either(word, &mut other)
            }
            ExprKind::Index(base, index) => {
                let a = self.prepare(base)?;
                let b = self.prepare(index)?;
                access::index(self.read(base, &a), self.read(index, &b)).at(expr.span)
            }
            ExprKind::If(parts) => {
                let branch = if self.test(&parts[0])? {
                    &parts[1]
                } else {
                    &parts[2]
                };
                self.eval(branch)
            }
            ExprKind::Captured(position) => match self.function.map(|function| &**function) {
                Some(Function::Closure(closure)) => Ok(closure.captured[*position].clone()),
                _ => unreachable!("only a closure captures"),
            },
            ExprKind::Not(_)
            | ExprKind::And(..)
            | ExprKind::Or(..)
            | ExprKind::Compare(..)
            | ExprKind::Quantified { .. } => self.test(expr).map(Value::Truth),
            ExprKind::Call(call) => self.call(call, expr.span),
            ExprKind::Builtin(builtin, arguments) => {
                self.call_builtin(builtin, arguments, expr.span)
            }
            ExprKind::Global(global) if let Some(value) = global.value.get() => Ok(value.clone()),
            _ => self.compute_rarer(expr).at(expr.span),
        }
    }

    /// A whole number that fits a machine word. Any other result is left in `other`. Most arithmetic in rules is on such
    /// numbers, and this way it never leaves the registers.
    #[inline(always)]
    fn word(&mut self, expr: &Expr, other: &mut Option<SourceResult<Value>>) -> Option<i64> {
        let at_hand = match &expr.kind {
            ExprKind::Constant(value) => value,
            ExprKind::Local(slot) => &self.slots[*slot],
            ExprKind::Arithmetic(operator, left, right) => {
                return self.combine(*operator, [left, right], expr.span, other);
            }
            _ => return word_or_else(self.compute(expr), other),
        };
        match at_hand {
            Value::Number(number) if number.to_i64().is_some() => number.to_i64(),
            value => word_or_else(Ok(value.clone()), other),
        }
    }

    /// [`Frame::word`] for one operation.
    fn combine(
        &mut self,
        operator: Operator,
        [left, right]: [&Expr; 2],
        span: Span,
        other: &mut Option<SourceResult<Value>>,
    ) -> Option<i64> {
        // With a left side that is no word, the general arithmetic takes over, and may grow a list in place.
        let Some(a) = self.word(left, other) else {
            let result = either(None, other).and_then(|a| {
                let b = self.prepare(right)?;
                let result = arithmetic::apply_to(operator, a, self.read(right, &b));
                result.and_then(|result| self.cx.paced(result)).at(span)
            });
            return word_or_else(result, other);
        };
        let b = self.word(right, other);
        if let Some(b) = b
            && let Some(result) = arithmetic::in_words(operator, a, b)
        {
            return Some(result);
        }

        // The right side or the result is no word.
        let result = either(b, other).and_then(|b| {
            let result = arithmetic::apply(operator, &a.into(), &b);
            result.and_then(|result| self.cx.paced(result)).at(span)
        });
        word_or_else(result, other)
    }

    /// Apart from `compute`, so that the frames of a deep recursion stay small.
    #[inline(never)]
    fn compute_rarer(&mut self, expr: &Expr) -> SourceResult<Value> {
        match &expr.kind {
            ExprKind::Myself => Ok(Value::Function(
                self.function.expect("only a function names itself").clone(),
            )),
            ExprKind::Global(global) => force(self.cx, global),
            ExprKind::Later(forward) => match forward.held() {
                Some(function) => force(self.cx, function),
                None => force(self.cx, &*forward.global()?),
            },
            ExprKind::Tuple(parts) => Value::tuple(self.eval_all(parts)?).within_limits(),
            ExprKind::List(items) => Value::list(self.eval_all(items)?).within_limits(),
            ExprKind::Map {
                entries,
                is_distribution,
            } => self.map(entries, *is_distribution),
            ExprKind::Comprehension(comprehension) => self.comprehension(comprehension),
            ExprKind::Range { first, last, step } => {
                self.listed_range(first, last, step.as_deref())
            }
            ExprKind::Negate(operand) => self.cx.paced(arithmetic::negate(&self.eval(operand)?)?),
            ExprKind::Release(value, slot) => {
                self.eval(value).inspect(|_| self.slots[*slot] = UNSET)
            }
            ExprKind::Lambda(code, captures) => {
                Value::closure(code.clone(), self.eval_all(captures)?).within_limits()
            }
            ExprKind::Field(base, name, span) => {
                access::field(self.cx, &self.eval(base)?, name).at(*span)
            }
            ExprKind::TypeOf(types, player) => {
                access::type_of(&self.eval(types)?, &self.eval(player)?)
            }
            ExprKind::Query(query) => self.query(query, expr.span),
            ExprKind::Game(definition) => Game::from_rules(self.cx, definition).map(Value::Game),
            ExprKind::Strategy(definition) => Strategy::new(self.cx, definition).map(Value::object),
            _ => self.eval(expr),
        }
    }

    pub fn eval_all(&mut self, exprs: &[Expr]) -> SourceResult<Vec<Value>> {
        let mut values = Vec::with_capacity(exprs.len());
        for expr in exprs {
            values.push(self.eval(expr)?);
        }
        Ok(values)
    }

    pub fn test(&mut self, expr: &Expr) -> SourceResult<bool> {
        match &expr.kind {
            ExprKind::Compare(first, chain) => {
                let mut left = &**first;
                let mut a = self.prepare(first)?;
                for (comparison, right) in chain {
                    let b = self.prepare(right)?;
                    let verdict = holds(
                        self.cx,
                        *comparison,
                        self.read(left, &a),
                        self.read(right, &b),
                    );
                    if !verdict.at(expr.span)? {
                        return Ok(false);
                    }
                    left = right;
                    a = b;
                }
                Ok(true)
            }
            ExprKind::Not(operand) => Ok(!self.test(operand)?),
            ExprKind::And(left, right) => Ok(self.test(left)? && self.test(right)?),
            ExprKind::Or(left, right) => Ok(self.test(left)? || self.test(right)?),
            ExprKind::Quantified {
                comprehension,
                stop_at,
            } => self.quantified(comprehension, *stop_at),
            _ => self.eval(expr)?.truth().at(expr.span),
        }
    }

    #[inline]
    pub fn bind(&mut self, pattern: &Pattern, value: Value) -> SourceResult<()> {
        match pattern {
            Pattern::Slot(slot) => {
                self.slots[*slot] = value;
                Ok(())
            }
            Pattern::Tuple(parts, span) => self.unpack(parts, &value).at(*span),
        }
    }

    fn unpack(&mut self, patterns: &[Pattern], value: &Value) -> SourceResult<()> {
        let parts = match value {
            Value::Tuple(parts) | Value::List(parts) if parts.len() == patterns.len() => parts,
            _ => {
                let names = counted(patterns.len(), "name");
                bail!("these {names} cannot be filled from {}", value.described())
            }
        };
        for (pattern, part) in patterns.iter().zip(parts.iter()) {
            self.bind(pattern, part.clone())?;
        }
        Ok(())
    }
}

/// The result as a word; or else `None`, with the result set aside in `other`.
#[inline]
fn word_or_else(
    result: SourceResult<Value>,
    other: &mut Option<SourceResult<Value>>,
) -> Option<i64> {
    let word = if let Ok(Value::Number(number)) = &result {
        number.to_i64()
    } else {
        None
    };
    if word.is_none() {
        *other = Some(result);
    }
    word
}

/// Undoes [`word_or_else`].
#[inline]
fn either(word: Option<i64>, other: &mut Option<SourceResult<Value>>) -> SourceResult<Value> {
    word.map_or_else(
        || other.take().expect("what is no word was set aside"),
        |word| Ok(word.into()),
    )
}

#[inline]
pub(crate) fn holds(
    cx: &Context,
    comparison: Comparison,
    left: &Value,
    right: &Value,
) -> SourceResult<bool> {
    if matches!(right, Value::List(_) | Value::Tuple(_) | Value::Map(_)) {
        cx.paced(right)?;
    }
    Ok(match comparison {
        Comparison::Equal => left.equals(right)?,
        Comparison::Unequal => !left.equals(right)?,
        Comparison::In => access::contains(cx, right, left)?,
        Comparison::NotIn => !access::contains(cx, right, left)?,
        Comparison::Less => left.compare(right)?.is_lt(),
        Comparison::AtMost => left.compare(right)?.is_le(),
        Comparison::Greater => left.compare(right)?.is_gt(),
        Comparison::AtLeast => left.compare(right)?.is_ge(),
    })
}

/// A top-level name's value, which is computed the first time.
pub(crate) fn force(cx: &Context, global: &Global) -> SourceResult<Value> {
    if let Some(value) = global.value.get() {
        return Ok(value.clone());
    }
    // Another thread may have computed it meanwhile, and dropped the code.
    let Some(code) = global.code() else {
        return Ok(global
            .value
            .get()
            .expect("a script runs only once all of it is checked")
            .clone());
    };
    let value =
        super::call::deeper(|| Frame::new(cx, &mut vec![UNSET; code.slots]).eval(&code.value))?;
    Ok(global.keep(value).clone())
}
