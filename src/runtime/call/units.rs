//! What every answer gets after its solver: its game's name, its costs, and the `≈` of a rounded game.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use super::Call;
use crate::diagnostic::SourceResult;
use crate::runtime::catalogue::{Field, Shape};
use crate::runtime::eval::arithmetic::negate;
use crate::runtime::value::{Page, Record, Sequence, Style, Value};
use selten_math::approximate::Approximate;

/// How far, for its size, rounding to twelve digits moves a number.
const TWELVE_DIGITS: f64 = 5e-12;

#[derive(Clone, Copy)]
struct Units {
    in_costs: bool,
    is_rounded: bool,
}

impl Call {
    pub(super) fn in_own_units(&self, mut record: Record) -> Record {
        let game = self.game().ok().filter(|_| self.inner.is_none());
        let units = Units {
            in_costs: game.is_some_and(|game| game.in_costs()),
            is_rounded: game.is_some_and(|game| game.is_rounded())
                || self.has_rounded_input.load(Ordering::Relaxed),
        };
        if units.in_costs || units.is_rounded {
            record = units.record(
                record,
                self.cx.catalogue.fields(self.query).copied().collect(),
                true,
            );
        }
        record.origin = Some((self.text(), self.subject.to_string()));
        record
    }
}

impl Units {
    fn style(self, style: &Style) -> Style {
        Style {
            in_costs: self.in_costs,
            is_rounded: self.is_rounded,
            ..*style
        }
    }

    fn record(self, original: Record, fields: Arc<[Field]>, is_whole_answer: bool) -> Record {
        let (original, mut record) = (Arc::new(original.clone()), original);
        for &Field { name, shape, .. } in fields.iter().filter(|field| original.has(field.name)) {
            let source = original.clone();
            record = match name {
                "exact" | "complete" if self.is_rounded => record.with(name, false),
                _ if matches!(
                    shape,
                    Shape::Truth | Shape::Label | Shape::Count | Shape::Any
                ) =>
                {
                    record
                }
                _ => record.lazy(name, move |cx| self.value(source.get(cx, name)?, shape)),
            };
            if !original.names().any(|written| written == name) {
                record = record.on_request(name);
            }
        }
        if self.in_costs && record.has("payoffs") && !record.has("costs") {
            let source = record.clone();
            record = record.lazy("costs", move |cx| match source.get(cx, "payoffs")? {
                // Negating turns a sorted list around.
                Value::List(all) => all
                    .iter()
                    .rev()
                    .map(negate)
                    .collect::<SourceResult<Vec<_>>>()
                    .map(Value::list),
                own => negate(&own),
            });
        }
        if let Some(working) = original.working() {
            record = record.explained(move |cx, style| working(cx, &self.style(style)));
        }
        if let Some(figure) = original.figure() {
            record = record.drawn(move |cx, style| figure(cx, &self.style(style)));
        }
        if !original.has_page() {
            return record;
        }
        record.printed(move |cx, style| {
            let mut page = original.page(cx, &self.style(style)).unwrap_or_else(|| Ok(Page::default()))?;
            if self.is_rounded && is_whole_answer {
                page.gap().line("Numbers that are not rational were rounded to 12 digits, so nothing here is proved.");
            }
            Ok(page)
        })
    }

    fn value(self, value: Value, shape: Shape) -> SourceResult<Value> {
        let each = |items: &Sequence, shape| {
            let changed = items
                .iter()
                .map(|item| self.value(item.clone(), shape))
                .collect::<SourceResult<_>>();
            changed.map(|changed| Arc::new(Sequence::new(changed, items.index.clone())))
        };
        let is_quantity = matches!(
            shape,
            Shape::Number | Shape::Numbers | Shape::Distribution | Shape::Profile
        );
        let inner = match shape {
            Shape::List(inner) | Shape::Map(inner) => *inner,
            other => other,
        };
        Ok(match (&value, shape) {
            (Value::Record(record), Shape::Record(fields)) => {
                self.record((**record).clone(), fields.into(), false).into()
            }
            (Value::Number(_) | Value::Irrational(_), _) if is_quantity && self.is_rounded => {
                Value::Approximate(Approximate::within(value.operand()?, TWELVE_DIGITS))
            }
            (Value::List(items), _) => Value::List(each(items, inner)?),
            (Value::Tuple(items), _) => Value::Tuple(each(items, inner)?),
            (Value::Map(map), _) => {
                let entries = map
                    .iter()
                    .map(|(key, entry)| Ok((key, self.value(entry.clone(), inner)?)));
                Value::map(entries.collect::<SourceResult<Vec<_>>>()?)
            }
            _ => value,
        })
    }
}
