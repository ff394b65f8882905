//! What every answer gets after its solver: its game's name, its costs, and the `≈` of a rounded game.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use super::Call;
use crate::diagnostic::SourceResult;
use crate::runtime::catalogue::{Field, Shape};
use crate::runtime::eval::arithmetic::negate;
use crate::runtime::value::{Record, Sequence, Style, Value};
use selten_math::approximate::Approximate;

/// How far, for its size, rounding to twelve digits moves a number.
const TWELVE_DIGITS: f64 = 5e-12;

const NOTHING_IS_PROVED: &str =
    "Numbers that are not rational were rounded to 12 digits, so nothing here is proved.";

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
            let fields: Vec<Field> = self.cx.catalogue.fields(self.query).copied().collect();
            record = units.with_style(units.with_fields(record, &fields), true);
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

    /// The record with each of its quantities converted when it is read.
    fn with_fields(self, original: Record, fields: &[Field]) -> Record {
        let mut record = original.clone();
        let original = Arc::new(original);
        for &Field { name, shape, .. } in fields {
            if !original.has(name) {
                continue;
            }
            if self.is_rounded && matches!(name, "exact" | "complete") {
                record = record.with(name, false);
            } else if may_hold_quantities(shape) {
                let source = original.clone();
                record = record.lazy(name, move |cx| self.value(source.get(cx, name)?, shape));
            }
            if !original.names().any(|written| written == name) {
                record = record.on_request(name);
            }
        }

        if self.in_costs && record.has("payoffs") && !record.has("costs") {
            let source = record.clone();
            record = record.lazy("costs", move |cx| as_costs(source.get(cx, "payoffs")?));
        }
        record
    }

    /// The record with its page, its working and its picture in these units.
    fn with_style(self, mut record: Record, is_whole_answer: bool) -> Record {
        if let Some(working) = record.working() {
            record = record.explained(move |cx, style| working(cx, &self.style(style)));
        }
        if let Some(figure) = record.figure() {
            record = record.drawn(move |cx, style| figure(cx, &self.style(style)));
        }
        if !record.has_page() {
            return record;
        }
        let original = record.clone();
        record.printed(move |cx, style| {
            let mut page = original
                .page(cx, &self.style(style))
                .transpose()?
                .unwrap_or_default();
            if self.is_rounded && is_whole_answer {
                page.gap().line(NOTHING_IS_PROVED);
            }
            Ok(page)
        })
    }

    fn value(self, value: Value, shape: Shape) -> SourceResult<Value> {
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
                let record = self.with_fields((**record).clone(), fields);
                self.with_style(record, false).into()
            }
            (Value::Number(_) | Value::Irrational(_), _) if is_quantity && self.is_rounded => {
                Value::Approximate(Approximate::within(value.operand()?, TWELVE_DIGITS))
            }
            (Value::List(items), _) => Value::List(self.items(items, inner)?),
            (Value::Tuple(items), _) => Value::Tuple(self.items(items, inner)?),
            (Value::Map(map), _) => {
                let mut entries = Vec::new();
                for (key, entry) in map.iter() {
                    entries.push((key, self.value(entry.clone(), inner)?));
                }
                Value::map(entries)
            }
            _ => value,
        })
    }

    fn items(self, items: &Sequence, shape: Shape) -> SourceResult<Arc<Sequence>> {
        let changed = items.iter().map(|item| self.value(item.clone(), shape));
        let changed = changed.collect::<SourceResult<_>>()?;
        Ok(Arc::new(Sequence::new(changed, items.index.clone())))
    }
}

fn may_hold_quantities(shape: Shape) -> bool {
    !matches!(
        shape,
        Shape::Truth | Shape::Label | Shape::Count | Shape::Any
    )
}

fn as_costs(payoffs: Value) -> SourceResult<Value> {
    let Value::List(sorted) = payoffs else {
        return negate(&payoffs);
    };
    // Negating turns a sorted list around.
    let costs = sorted.iter().rev().map(negate);
    costs.collect::<SourceResult<Vec<_>>>().map(Value::list)
}
