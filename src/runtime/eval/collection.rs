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
use crate::runtime::value::{Index, MAX_ITEMS, Map, Sequence, Value};
use selten_math::Rational;

/// What a `for` runs through: a list, a tuple, or a map's keys.
pub fn iterable(value: Value) -> SourceResult<Value> {
    if let Value::Map(map) = &value {
        return Ok(Value::list(map.keys()));
    }
    value.items()?;
    Ok(value)
}

/// A comprehension that has made this many items works out whether it is bound to pass its limit.
const SIZED_FROM: usize = 100_000;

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
        let mut is_sized = false;
        self.each(&comprehension.clauses, &mut |frame: &mut Frame| {
            if let Some(key) = &comprehension.key {
                keys.push(frame.key(key)?);
            }

            // A sweep only notes its variables now, and computes the items later on all cores.
            if comprehension.is_sweep {
                weight += frame.slots.len();
                states.push(frame.slots.to_vec());
            } else {
                let item = frame.eval(&comprehension.item)?;
                weight += item.weight();
                items.push(item);
            }

            if weight > SIZED_FROM && !is_sized {
                is_sized = true;
                frame.require_room_for(comprehension)?;
            }
            Sequence::require_room(weight)?;
            Ok(true)
        })?;
        if comprehension.is_sweep {
            items = self.sweep(&comprehension.item, states)?;
        }
        if comprehension.key.is_none() {
            return Value::list(items).within_limits();
        }
        let pairs = keys.into_iter().zip(items).collect();
        collect_map(self.cx, pairs, comprehension.is_distribution)
    }

    /// Fails if the comprehension is bound to pass the limit on items. The variables stay as they are.
    fn require_room_for(&self, comprehension: &Comprehension) -> SourceResult<()> {
        let mut copy = Frame {
            slots: &mut self.slots.to_vec(),
            ..*self
        };
        let item = comprehension.key.is_none().then_some(&comprehension.item);
        Sequence::require_room(copy.least_items(&comprehension.clauses, item))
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
        let Some((Clause::For(_, last), outer)) = clauses.split_last() else {
            return 0;
        };
        if !clauses.iter().all(is_plain_loop) {
            return 0;
        }

        // The innermost list is measured and not run through: the item if that is a list, and else the last loop's.
        let (loops, innermost) = match item.map(|item| (item, &item.kind)) {
            Some((item, ExprKind::Range { .. } | ExprKind::Comprehension(_))) => (clauses, item),
            _ => (outer, last),
        };
        let mut total = 0;
        // An error is left for making the items to meet.
        _ = self.each(loops, &mut |frame: &mut Frame| {
            total += frame.least_length(innermost)?;
            Ok(total <= MAX_ITEMS)
        });
        total
    }

    fn least_length(&mut self, list: &Expr) -> SourceResult<usize> {
        Ok(match &list.kind {
            ExprKind::Range { first, last, step } => {
                self.range(first, last, step.as_deref())?.count
            }
            ExprKind::Comprehension(inner) if inner.key.is_some() => 0,
            ExprKind::Comprehension(inner) => self.least_items(&inner.clauses, Some(&inner.item)),
            _ => iterable(self.eval(list)?)?.items()?.len(),
        })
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
                    let goes_on = if rest.is_empty() {
                        visit(self)?
                    } else {
                        self.each(rest, visit)?
                    };
                    if !goes_on {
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
    for (key, value) in pairs {
        match entries.get_mut(cx.paced(&key)?) {
            None => _ = entries.insert(key, value),
            Some(known) if value.is_number() => {
                *known = arithmetic::add(known, &value).map_err(|_| repeated_key(&key))?;
                cx.paced(&*known)?;
                repeated = Some(key);
            }
            Some(_) => return Err(repeated_key(&key)),
        }
    }

    // Where the text does not show that it is a distribution, its sum does.
    let map = Value::Map(Map::new(entries).into()).within_limits()?;
    if let Some(key) = repeated
        && !is_distribution
        && distribution::read(cx, &map).is_err()
    {
        cx.control.check()?;
        return Err(repeated_key(&key));
    }
    Ok(map)
}

fn repeated_key(key: &Value) -> Diagnostic {
    let note =
        "only in a distribution, whose probabilities add up to 1, does a repeated outcome add up";
    Diagnostic::new(format!("the key {} comes twice in this map", key.brief())).note(note)
}

/// A `for` through a list that is at hand, or through a range.
fn is_plain_loop(clause: &Clause) -> bool {
    use ExprKind::{Captured, Constant, Global, Local, Range};
    let Clause::For(_, items) = clause else {
        return false;
    };
    matches!(
        items.kind,
        Range { .. } | Constant(_) | Local(_) | Captured(_) | Global(_)
    )
}
