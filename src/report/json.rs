//! A value as JSON, in which exact numbers stay exact.

use serde_json::{Map, Value as Json, json};

use crate::diagnostic::Outcome;
use crate::eval::Context;
use crate::math::Rational;
use crate::value::Value;

pub fn json(cx: &Context, value: &Value) -> Outcome<Json> {
    cx.tick()?;
    Ok(match value {
        Value::Truth(truth) => Json::Bool(*truth),
        Value::Number(number) => rational(number),
        Value::Approximate(number) => json!(number),
        Value::Irrational(number) => {
            let polynomial: Vec<Json> =
                number.polynomial().iter().map(|whole| rational(&whole.clone().into())).collect();
            json!({ "approx": number.to_f64(), "text": number.text(), "polynomial": polynomial })
        }
        Value::Tuple(items) | Value::List(items) => {
            Json::Array(items.iter().map(|item| json(cx, item)).collect::<Outcome<_>>()?)
        }
        Value::Map(map) => {
            let mut object = Map::with_capacity(map.len());
            for (name, entry) in map.iter() {
                // Keys that differ can read the same, as 1 and "1" do. None may be lost.
                let mut name = key(name);
                while object.contains_key(&name) {
                    name.push('\'');
                }
                object.insert(name, json(cx, entry)?);
            }
            Json::Object(object)
        }
        Value::Record(record) => {
            let origin = record.origin.iter().flat_map(|(query, game)| [("query", query), ("game", game)]);
            let origin = origin.map(|(name, text)| Ok((name.to_string(), Json::from(text.as_str()))));
            let fields = record.names().map(|name| Ok((name.to_string(), json(cx, &record.get(cx, name)?)?)));
            Json::Object(origin.chain(fields).collect::<Outcome<_>>()?)
        }
        _ => Json::String(value.to_string()),
    })
}

/// An integer that every reader of JSON holds exactly is a number, and any other rational is text.
fn rational(number: &Rational) -> Json {
    number.to_i64().filter(|whole| whole.unsigned_abs() < 1 << 53).map_or_else(|| number.to_string().into(), Json::from)
}

fn key(value: &Value) -> String {
    let plain = |value: &Value| value.to_label().map_or_else(|_| value.to_string(), |label| label.to_string());
    match value {
        Value::Tuple(parts) => parts.iter().map(plain).collect::<Vec<_>>().join(", "),
        _ => plain(value),
    }
}
