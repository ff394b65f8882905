//! Ranges, maps and comprehensions.

use std::sync::atomic::{AtomicU64, Ordering};

use indexmap::IndexMap;
use itertools::Either;
use rayon::prelude::*;

use super::expression::Frame;
use super::{Context, arithmetic, distribution};
use crate::bail;
use crate::diagnostic::{At, Diagnostic, SourceResult};
use crate::runtime::ir::{Clause, Comprehension, Expr, ExprKind};
use crate::runtime::value::{Index, MAX_ITEMS, Sequence, Value};
use selten_math::Rational;

/// What a `for` runs through: a list, a tuple, or a map's keys.
pub fn iterable(value: Value) -> SourceResult<Value> {
    match &value {
        Value::Map(map) => Ok(Value::list(map.keys())),
        _ => value.items().map(|_| ()).map(|()| value),
    }
}

/// A comprehension that has made this many items works out whether it is bound to pass its limit.
const FORESEEN_FROM: usize = 100_000;

/// The numbers of a range, one at a time.
pub(crate) struct Progression {
    next: Rational,
    step: Rational,
    count: usize,
}

impl Iterator for Progression {
    type Item = Value;

    #[inline]
    fn next(&mut self) -> Option<Value> {
        self.count = self.count.checked_sub(1)?;
        let after = &self.next + &self.step;
        Some(std::mem::replace(&mut self.next, after).into())
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.count, Some(self.count))
    }
}

impl Frame<'_> {
    pub(crate) fn range(
        &mut self,
        first: &Expr,
        last: &Expr,
        step: Option<&Expr>,
    ) -> SourceResult<Progression> {
        let mut number = |expr: &Expr| self.eval(expr)?.rational().cloned().at(expr.span);
        let first = number(first)?;
        let last = number(last)?;
        let step = step.map_or(Ok(Rational::ONE), number)?;
        let Some(steps) = (last - &first).checked_div(&step) else {
            bail!("a range cannot have a step of zero");
        };
        let count = if steps.is_negative() {
            0
        } else {
            steps
                .floor()
                .to_i64()
                .map_or(usize::MAX, |steps| steps as usize + 1)
        };
        Sequence::require_room(count.saturating_mul(Value::from(&first + &step).weight()))?;
        Ok(Progression {
            next: first,
            step,
            count,
        })
    }

    pub(crate) fn listed_range(
        &mut self,
        first: &Expr,
        last: &Expr,
        step: Option<&Expr>,
    ) -> SourceResult<Value> {
        let range = self.range(first, last, step)?;
        let mut items = Vec::with_capacity(range.count);
        for item in range {
            items.push(self.cx.paced(item)?);
        }
        Ok(Value::List(Sequence::new(items, Index::From(1)).into()))
    }

    pub(crate) fn map(
        &mut self,
        entries: &[(Expr, Expr)],
        is_distribution: bool,
    ) -> SourceResult<Value> {
        let mut pairs = Vec::with_capacity(entries.len());
        for (key, value) in entries {
            pairs.push((self.key(key)?, self.eval(value)?));
        }
        collect_map(self.cx, pairs, is_distribution)
    }

    fn key(&mut self, expr: &Expr) -> SourceResult<Value> {
        let key = self.eval(expr)?;
        key.require_comparable().at(expr.span).map(|()| key)
    }

    pub(crate) fn comprehension(&mut self, comprehension: &Comprehension) -> SourceResult<Value> {
        let mut keys = Vec::new();
        let mut items = Vec::new();
        let mut weight = 0;
        let mut states = Vec::new();
        let mut is_foreseen = false;
        self.each(&comprehension.clauses, &mut |frame: &mut Frame| {
            if let Some(key) = &comprehension.key {
                keys.push(frame.key(key)?);
            }
            if comprehension.is_sweep {
                weight += frame.slots.len();
                states.push(frame.slots.to_vec());
            } else {
                let item = frame.eval(&comprehension.item)?;
                weight += item.weight();
                items.push(item);
            }
            if weight > FORESEEN_FROM && !std::mem::replace(&mut is_foreseen, true) {
                let mut apart = Frame {
                    slots: &mut frame.slots.to_vec(),
                    ..*frame
                };
                let item = comprehension.key.is_none().then_some(&comprehension.item);
                Sequence::require_room(apart.least_items(&comprehension.clauses, item))?;
            }
            Sequence::require_room(weight).map(|()| true)
        })?;
        if comprehension.is_sweep {
            items = self.sweep(&comprehension.item, states)?;
        }
        match comprehension.key {
            Some(_) => collect_map(
                self.cx,
                keys.into_iter().zip(items).collect(),
                comprehension.is_distribution,
            ),
            None => Value::list(items).within_limits(),
        }
    }

    /// The number of ways through the clauses, counted until it is past `most`.
    pub(crate) fn count_ways(&mut self, clauses: &[Clause], most: usize) -> SourceResult<usize> {
        let mut count = 0;
        self.each(clauses, &mut |_: &mut Frame| {
            count += 1;
            Ok(count <= most)
        })?;
        Ok(count)
    }

    /// How many items these clauses make at least, with those of the lists inside `item`, as far as that can be told
    /// without making them. Counting ends past the limit on items.
    fn least_items(&mut self, clauses: &[Clause], item: Option<&Expr>) -> usize {
        let is_plain = |clause: &Clause| {
            use ExprKind::*;
            matches!(
                clause,
                Clause::For(
                    _,
                    Expr {
                        kind: Range { .. } | Constant(_) | Local(_) | Captured(_) | Global(_),
                        ..
                    }
                )
            )
        };
        let (Some((Clause::For(_, last), outer)), true) =
            (clauses.split_last(), clauses.iter().all(is_plain))
        else {
            return 0;
        };
        let inner = item.filter(|item| {
            matches!(
                item.kind,
                ExprKind::Range { .. } | ExprKind::Comprehension(_)
            )
        });
        let mut total = 0usize;
        // An error is left for making the items to meet.
        _ = self.each(
            if inner.is_some() { clauses } else { outer },
            &mut |frame: &mut Frame| {
                total += match (inner, &inner.unwrap_or(last).kind) {
                    (_, ExprKind::Range { first, last, step }) => {
                        frame.range(first, last, step.as_deref())?.count
                    }
                    (_, ExprKind::Comprehension(inner)) if inner.key.is_none() => {
                        frame.least_items(&inner.clauses, Some(&inner.item))
                    }
                    (Some(_), _) => 0,
                    (None, _) => iterable(frame.eval(last)?)?.items()?.len(),
                };
                Ok(total <= MAX_ITEMS)
            },
        );
        total
    }

    /// The item for each state of the variables, on all cores. The error is the first in order, as it is on one core.
    fn sweep(&self, item: &Expr, states: Vec<Vec<Value>>) -> SourceResult<Vec<Value>> {
        let cx = self.cx;
        let function = self.function;
        let total = states.len() as u64;
        let done = AtomicU64::new(0);
        let first_failure = AtomicU64::new(u64::MAX);
        let compute = |(position, mut slots): (usize, Vec<Value>)| {
            if position as u64 > first_failure.load(Ordering::Relaxed) {
                return None;
            }
            let result = super::call::deeper(|| {
                Frame {
                    cx,
                    slots: &mut slots,
                    function,
                }
                .eval(item)
            });
            if result.is_err() {
                first_failure.fetch_min(position as u64, Ordering::Relaxed);
            }
            cx.control
                .report_sweep(done.fetch_add(1, Ordering::Relaxed) + 1, total);
            Some(result)
        };
        let results: Vec<_> = states
            .into_par_iter()
            .with_max_len(1)
            .enumerate()
            .map(compute)
            .collect();
        cx.control.report_sweep(total, total);
        results.into_iter().flatten().collect()
    }

    /// Whether `any` or `all` holds: `stop_at` if some item equals it.
    pub(crate) fn quantified(
        &mut self,
        comprehension: &Comprehension,
        stop_at: bool,
    ) -> SourceResult<bool> {
        let item = &comprehension.item;
        let ran_out = self.each(&comprehension.clauses, &mut |frame: &mut Frame| {
            Ok(frame.test(item)? != stop_at)
        })?;
        Ok(ran_out != stop_at)
    }

    /// Visits each way through the clauses while `visit` says to go on. False if it stopped.
    fn each(
        &mut self,
        clauses: &[Clause],
        visit: &mut impl FnMut(&mut Frame) -> SourceResult<bool>,
    ) -> SourceResult<bool> {
        match clauses.split_first() {
            None => visit(self),
            Some((Clause::If(test), rest)) => Ok(!self.test(test)? || self.each(rest, visit)?),
            Some((Clause::For(pattern, items), rest)) => {
                let list;
                let items = match &items.kind {
                    ExprKind::Range { first, last, step } => {
                        Either::Left(self.range(first, last, step.as_deref()).at(items.span)?)
                    }
                    _ => {
                        list = iterable(self.eval(items)?).at(items.span)?;
                        Either::Right(list.items()?.iter().cloned())
                    }
                };
                for item in items {
                    self.cx.tick()?;
                    self.bind(pattern, item)?;
                    if !(if rest.is_empty() {
                        visit(self)?
                    } else {
                        self.each(rest, visit)?
                    }) {
                        return Ok(false);
                    }
                }
                Ok(true)
            }
        }
    }
}

/// In a distribution an outcome that comes twice adds up. In any other map it is an error.
fn collect_map(
    cx: &Context,
    pairs: Vec<(Value, Value)>,
    is_distribution: bool,
) -> SourceResult<Value> {
    let mut entries = IndexMap::with_capacity_and_hasher(pairs.len(), Default::default());
    let mut repeated = None;
    let twice = |key: &Value| {
        Diagnostic::new(format!("the key {} comes twice in this map", key.brief()))
            .note("only in a distribution, whose probabilities add up to 1, does a repeated outcome add up")
    };
    for (key, value) in pairs {
        match entries.get_mut(cx.paced(&key)?) {
            None => _ = entries.insert(key, value),
            Some(known) if value.is_number() => {
                *known = arithmetic::add(known, &value).map_err(|_| twice(&key))?;
                cx.paced(&*known)?;
                repeated = Some(key);
            }
            Some(_) => return Err(twice(&key)),
        }
    }
    let map = Value::Map(crate::runtime::value::Map::new(entries).into()).within_limits()?;
    match repeated {
        Some(key) if !is_distribution && distribution::read(cx, &map).is_err() => {
            cx.control.check()?;
            Err(twice(&key))
        }
        _ => Ok(map),
    }
}
