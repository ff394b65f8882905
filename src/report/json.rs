//! A value as JSON, in which exact numbers stay exact. It is written as it is read, so a large answer is never held twice.

use std::cell::Cell;

use itertools::Itertools;
use rustc_hash::FxHashSet;
use serde::ser::{Error as _, Serialize, SerializeMap, Serializer};

use crate::diagnostic::{Diagnostic, SourceResult};
use crate::runtime::eval::Context;
use crate::runtime::value::{Map, Record, Value};
use selten_math::Rational;
use selten_math::algebraic::Algebraic;

/// Every reader of JSON holds the integers below this exactly.
const EXACT_INTEGERS: u64 = 1 << 53;

pub fn json(cx: &Context, value: &Value) -> SourceResult<serde_json::Value> {
    serialize_with(cx, value, |json| serde_json::to_value(json))
}

/// One line, without its end.
pub fn json_text(cx: &Context, value: &Value) -> SourceResult<String> {
    serialize_with(cx, value, |json| serde_json::to_string(json))
}

fn serialize_with<T>(
    cx: &Context,
    value: &Value,
    write: impl Fn(&Json) -> serde_json::Result<T>,
) -> SourceResult<T> {
    let failure = &Cell::new(None);
    match write(&Json { cx, value, failure }) {
        Ok(written) => Ok(written),
        Err(error) => Err(failure
            .take()
            .unwrap_or_else(|| Diagnostic::new(error.to_string()))),
    }
}

#[derive(Clone, Copy)]
struct Json<'a> {
    cx: &'a Context,
    value: &'a Value,
    /// Serde passes on only an error's text, so the diagnostic waits here.
    failure: &'a Cell<Option<Diagnostic>>,
}

impl Serialize for Json<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        self.cx.tick().map_err(|error| self.fail::<S>(error))?;
        match self.value {
            Value::Truth(truth) => out.serialize_bool(*truth),
            Value::Number(number) => match number.to_i64() {
                Some(whole) if whole.unsigned_abs() < EXACT_INTEGERS => out.serialize_i64(whole),
                _ => out.collect_str(number),
            },
            Value::Approximate(number) => out.serialize_f64(number.to_f64()),
            Value::Irrational(number) => self.irrational(number, out),
            Value::Tuple(items) | Value::List(items) => {
                out.collect_seq(items.iter().map(|item| self.part(item)))
            }
            Value::Map(map) => self.map(map, out),
            Value::Record(record) => self.record(record, out),
            other => out.collect_str(other),
        }
    }
}

impl<'a> Json<'a> {
    fn part(&self, value: &'a Value) -> Json<'a> {
        Json { value, ..*self }
    }

    fn fail<S: Serializer>(&self, error: Diagnostic) -> S::Error {
        self.failure.set(Some(error));
        S::Error::custom("a field could not be computed")
    }

    fn irrational<S: Serializer>(&self, number: &Algebraic, out: S) -> Result<S::Ok, S::Error> {
        let polynomial = Value::list(number.polynomial().iter().cloned().map(Rational::from));
        let mut object = out.serialize_map(None)?;
        object.serialize_entry("approx", &number.to_f64())?;
        object.serialize_entry("text", &number.text())?;
        object.serialize_entry("polynomial", &self.part(&polynomial))?;
        object.end()
    }

    fn map<S: Serializer>(&self, map: &Map, out: S) -> Result<S::Ok, S::Error> {
        let may_clash = !map.keys().all(is_rational) && !map.keys().all(is_tuple_of_rationals);
        let mut taken = FxHashSet::default();
        let mut object = out.serialize_map(Some(map.len()))?;
        for (key, value) in map.iter() {
            // Keys that differ can read the same, as 1 and "1" do. None may be lost.
            let mut name = key_text(key);
            while may_clash && !taken.insert(name.clone()) {
                name.push('\'');
            }
            object.serialize_entry(&name, &self.part(value))?;
        }
        object.end()
    }

    fn record<S: Serializer>(&self, record: &Record, out: S) -> Result<S::Ok, S::Error> {
        let mut object = out.serialize_map(None)?;
        if let Some((query, game)) = &record.origin {
            object.serialize_entry("query", query)?;
            if !record.names().any(|name| name == "game") {
                object.serialize_entry("game", game)?;
            }
        }
        for name in record.names() {
            let value = record
                .get_uncached(self.cx, name)
                .map_err(|error| self.fail::<S>(error))?;
            object.serialize_entry(name, &self.part(&value))?;
        }
        object.end()
    }
}

fn is_rational(key: &Value) -> bool {
    matches!(key, Value::Number(_))
}

fn is_tuple_of_rationals(key: &Value) -> bool {
    matches!(key, Value::Tuple(parts) if !parts.is_empty() && parts.iter().all(is_rational))
}

fn key_text(key: &Value) -> String {
    match key {
        Value::Tuple(parts) => parts.iter().map(unquoted).join(", "),
        _ => unquoted(key),
    }
}

fn unquoted(value: &Value) -> String {
    match value.to_label() {
        Ok(label) => label.to_string(),
        Err(_) => value.to_string(),
    }
}
