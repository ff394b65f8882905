//! Calling functions, built-ins, games and strategies.

use std::cell::Cell;
use std::sync::Arc;

use smallvec::SmallVec;

use super::expression::{Frame, UNSET};
use super::{Context, Strategy};
use crate::bail;
use crate::diagnostic::{At, Diagnostic, SourceResult, counted};
use crate::runtime::catalogue::{Arguments, Builtin};
use crate::runtime::ir::{Call, Expr};
use crate::runtime::value::{Function, MAX_ITEMS, Value, items_held};
use crate::source::Span;
use selten_game::Symbol;

/// How deep calls may nest.
pub const MAX_CALL_DEPTH: usize = 120_000;

/// How many items the calls of a recursion may hold together, from [`RECURSION_FROM`] calls deep.
const MAX_ITEMS_HELD: usize = 2 * MAX_ITEMS;
const RECURSION_FROM: usize = 16;

type Slots = SmallVec<[Value; 6]>;

thread_local! {
    static DEPTH: Cell<usize> = const { Cell::new(0) };
    static HELD_BEFORE: Cell<isize> = const { Cell::new(0) };
}

/// Runs one level of a recursion that the user controls.
#[inline]
pub(crate) fn deeper<T>(work: impl FnOnce() -> SourceResult<T>) -> SourceResult<T> {
    let depth = DEPTH.get();
    if depth >= RECURSION_FROM {
        require_room_at(depth)?;
    }
    DEPTH.set(depth + 1);
    let result = crate::stack::with_room(work);
    DEPTH.set(depth);
    result
}

fn require_room_at(depth: usize) -> SourceResult<()> {
    if depth == RECURSION_FROM {
        HELD_BEFORE.set(items_held());
    }
    if depth >= MAX_CALL_DEPTH {
        let error = Diagnostic::limit(format!(
            "calls nest more than {MAX_CALL_DEPTH} deep, which is the limit"
        ));
        return Err(error.help("does this recursion have a case in which it stops?"));
    }
    if items_held().wrapping_sub(HELD_BEFORE.get()) > MAX_ITEMS_HELD as isize {
        let message = format!(
            "the calls of this recursion hold more than {MAX_ITEMS_HELD} items, which is the limit"
        );
        return Err(Diagnostic::limit(message)
            .help("a call keeps each list that it still needs once the next returns"));
    }
    Ok(())
}

impl Context {
    /// Calls a function that the user gave.
    pub fn call(&self, function: &Value, arguments: &[Value]) -> SourceResult<Value> {
        match function {
            Value::Function(function) => self.apply(function, arguments.iter().cloned().collect()),
            _ => Err(function.unexpected("a function")),
        }
    }

    fn apply(&self, function: &Arc<Function>, mut slots: Slots) -> SourceResult<Value> {
        let given = slots.len();
        match &**function {
            Function::Closure(closure) if closure.code.arity == given => {
                self.tick()?;
                slots.resize(closure.code.slots, UNSET);
                deeper(|| {
                    Frame {
                        cx: self,
                        slots: &mut slots,
                        function: Some(function),
                    }
                    .eval(&closure.code.body)
                })
            }
            Function::Native { arity, body, .. } if *arity == given => {
                deeper(|| body(self, &slots))
            }
            _ => self.apply_other(function, slots),
        }
    }

    #[inline(never)]
    fn apply_other(&self, function: &Arc<Function>, arguments: Slots) -> SourceResult<Value> {
        if let Function::Builtin(named) = &**function
            && let Some(builtin) = self
                .catalogue
                .overloads(named.name)
                .find(|builtin| builtin.accepts(arguments.len()))
        {
            let values: Vec<_> = arguments.into_iter().map(Some).collect();
            return self.run_builtin(
                builtin,
                &Arguments {
                    values: &values,
                    span: None,
                },
            );
        }
        bail!(
            "`{}` cannot take {}",
            Value::Function(function.clone()).brief(),
            counted(arguments.len(), "argument")
        )
    }

    #[inline]
    fn run_builtin(&self, builtin: &Builtin, arguments: &Arguments) -> SourceResult<Value> {
        if let Some(first) = arguments.get(0) {
            self.paced(first)?;
        }
        (builtin.run)(self, arguments)
    }
}

impl Frame<'_> {
    pub(crate) fn call(&mut self, call: &Call, span: Span) -> SourceResult<Value> {
        let Call {
            callee,
            arguments,
            released,
        } = call;
        let callee = self.eval(callee)?;
        let mut values = Slots::new();
        for (_, argument) in arguments {
            values.push(self.eval(argument)?);
        }
        for &slot in released {
            self.slots[slot] = UNSET;
        }
        let is_plain = arguments.iter().all(|(name, _)| name.is_none());
        match &callee {
            Value::Function(function) if is_plain => self.cx.apply(function, values).at(span),
            Value::Text(family) if is_plain => Value::instance(family.clone(), values.into_vec())
                .within_limits()
                .at(span),
            _ => self.call_definition(&callee, arguments, values).at(span),
        }
    }

    #[inline(never)]
    fn call_definition(
        &self,
        callee: &Value,
        arguments: &[(Option<Symbol>, Expr)],
        values: Slots,
    ) -> SourceResult<Value> {
        let given: Vec<_> = arguments
            .iter()
            .map(|(name, _)| name.clone())
            .zip(values)
            .collect();
        match (callee, callee.downcast::<Strategy>()) {
            (Value::Game(game), _) => game.with_arguments(self.cx, &given).map(Value::Game),
            (_, Some(strategy)) => strategy.with_arguments(self.cx, &given).map(Value::object),
            (Value::Function(_), _) => {
                bail!("a function's arguments are given in order, without names")
            }
            _ => bail!("{} cannot be called", callee.described()),
        }
    }

    #[inline(never)]
    pub(crate) fn call_builtin(
        &mut self,
        builtin: &Builtin,
        arguments: &[Option<Expr>],
        span: Span,
    ) -> SourceResult<Value> {
        let mut values: SmallVec<[Option<Value>; 3]> = SmallVec::new();
        for argument in arguments {
            values.push(
                argument
                    .as_ref()
                    .map(|argument| self.eval(argument))
                    .transpose()?,
            );
        }
        let result = self.cx.run_builtin(
            builtin,
            &Arguments {
                values: &values,
                span: Some(span),
            },
        );
        result
            .map_err(|error| super::advice::about_arguments(self.cx, error, arguments, &values))
            .at(span)
    }
}
