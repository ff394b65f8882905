//! A value as JSON, in which exact numbers stay exact. It is written as it is read, so a large answer is never held twice.

use std::cell::Cell;

use rustc_hash::FxHashSet;
use serde::ser::{Error as _, Serialize, SerializeMap, Serializer};

use crate::diagnostic::{Diagnostic, SourceResult};
use crate::runtime::eval::Context;
use crate::runtime::value::{Map, Value};
use selten_math::Rational;

pub fn json(cx: &Context, value: &Value) -> SourceResult<serde_json::Value> {
    serialized(cx, value, |json| serde_json::to_value(json))
}

/// One line, without its end.
pub fn json_text(cx: &Context, value: &Value) -> SourceResult<String> {
    serialized(cx, value, |json| serde_json::to_string(json))
}

fn serialized<T>(
    cx: &Context,
    value: &Value,
    write: impl Fn(&Json) -> serde_json::Result<T>,
) -> SourceResult<T> {
    let failure = Cell::new(None);
    let written = write(&Json {
        cx,
        value,
        failure: &failure,
    });
    written.map_err(|error| {
        failure
            .take()
            .unwrap_or_else(|| Diagnostic::new(error.to_string()))
    })
}

#[derive(Clone, Copy)]
struct Json<'a> {
    cx: &'a Context,
    value: &'a Value,
    /// Serde passes on only an error's text, so the diagnostic waits here.
    failure: &'a Cell<Option<Diagnostic>>,
}

impl Json<'_> {
    fn passed<T, S: Serializer>(&self, outcome: SourceResult<T>) -> Result<T, S::Error> {
        outcome.map_err(|error| {
            self.failure.set(Some(error));
            S::Error::custom("a field could not be computed")
        })
    }
}

impl Serialize for Json<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        self.passed::<_, S>(self.cx.tick())?;
        match self.value {
            Value::Truth(truth) => out.serialize_bool(*truth),
            // An integer that every reader of JSON holds exactly is a number, and any other rational is text.
            Value::Number(number) => match number
                .to_i64()
                .filter(|whole| whole.unsigned_abs() < 1 << 53)
            {
                Some(whole) => out.serialize_i64(whole),
                None => out.collect_str(number),
            },
            Value::Approximate(number) => out.serialize_f64(number.to_f64()),
            Value::Irrational(number) => {
                let polynomial =
                    Value::list(number.polynomial().iter().cloned().map(Rational::from));
                let mut object = out.serialize_map(None)?;
                object.serialize_entry("approx", &number.to_f64())?;
                object.serialize_entry("text", &number.text())?;
                object.serialize_entry(
                    "polynomial",
                    &Json {
                        value: &polynomial,
                        ..*self
                    },
                )?;
                object.end()
            }
            Value::Tuple(items) | Value::List(items) => {
                out.collect_seq(items.iter().map(|value| Json { value, ..*self }))
            }
            Value::Map(map) => {
                out.collect_map(keys(map).zip(map.values().map(|value| Json { value, ..*self })))
            }
            Value::Record(record) => {
                let mut object = out.serialize_map(None)?;
                if let Some((query, game)) = &record.origin {
                    object.serialize_entry("query", query)?;
                    if !record.names().any(|name| name == "game") {
                        object.serialize_entry("game", game)?;
                    }
                }
                for name in record.names() {
                    let value = self.passed::<_, S>(record.glance(self.cx, name))?;
                    object.serialize_entry(
                        name,
                        &Json {
                            value: &value,
                            ..*self
                        },
                    )?;
                }
                object.end()
            }
            other => out.collect_str(other),
        }
    }
}

/// Keys that differ can read the same, as 1 and "1" do. None may be lost.
fn keys(map: &Map) -> impl Iterator<Item = String> {
    let is_numeric_tuple = |key: &Value| match key {
        Value::Tuple(parts) => {
            !parts.is_empty() && parts.iter().all(|part| matches!(part, Value::Number(_)))
        }
        _ => false,
    };
    let is_plain =
        map.keys().all(|key| matches!(key, Value::Number(_))) || map.keys().all(is_numeric_tuple);
    let mut taken = FxHashSet::default();
    map.keys().map(key).map(move |mut name| {
        while !is_plain && !taken.insert(name.clone()) {
            name.push('\'');
        }
        name
    })
}

fn key(value: &Value) -> String {
    let plain = |value: &Value| {
        value
            .to_label()
            .map_or_else(|_| value.to_string(), |label| label.to_string())
    };
    match value {
        Value::Tuple(parts) => parts.iter().map(plain).collect::<Vec<_>>().join(", "),
        _ => plain(value),
    }
}
