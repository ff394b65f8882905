//! A value of the language, as a Rust program reads it.

use std::fmt;

use crate::runtime::value::Value as Inner;
use selten_game::Label;
use selten_math::Rational;

/// What a script prints: a number, a label, a collection, a function, a game or the result of a query.
///
/// It is immutable and cheap to clone. A result's fields may have to be computed, so [`Session::field`] reads them.
/// `==` compares how two values are made, so an approximate number never equals an exact one.
///
/// [`Session::field`]: crate::Session::field
#[derive(Clone, PartialEq)]
pub struct Value(pub(super) Inner);

impl Value {
    /// What it is, with its article: `"a number"`.
    pub fn kind(&self) -> &'static str {
        self.0.kind()
    }

    pub fn as_truth(&self) -> Option<bool> {
        self.0.truth().ok()
    }

    /// An exact, rational number.
    pub fn as_rational(&self) -> Option<&Rational> {
        match &self.0 {
            Inner::Number(number) => Some(number),
            _ => None,
        }
    }

    /// Any number, rounded.
    pub fn to_f64(&self) -> Option<f64> {
        self.0.float().ok()
    }

    /// Anything that can name a player or an action.
    pub fn to_label(&self) -> Option<Label> {
        self.0.to_label().ok()
    }

    /// The items of a list or a tuple.
    pub fn items(&self) -> Option<Vec<Value>> {
        match &self.0 {
            Inner::List(items) | Inner::Tuple(items) => {
                Some(items.iter().cloned().map(Value).collect())
            }
            _ => None,
        }
    }

    /// The keys and values of a map, in order.
    pub fn entries(&self) -> Option<Vec<(Value, Value)>> {
        let Inner::Map(map) = &self.0 else {
            return None;
        };
        let mut entries = Vec::with_capacity(map.len());
        for (key, value) in map.iter() {
            entries.push((Value(key.clone()), Value(value.clone())));
        }
        Some(entries)
    }

    /// The names of a result's fields.
    pub fn fields(&self) -> Option<Vec<&'static str>> {
        match &self.0 {
            Inner::Record(record) => Some(record.all_names().collect()),
            _ => None,
        }
    }

    /// Whether every number lies within `tolerance` of its counterpart, and all else is equal.
    pub fn is_near(&self, other: &Value, tolerance: &Rational) -> bool {
        let verdict = self.0.is_near(&other.0, &tolerance.clone().into());
        verdict.unwrap_or(false)
    }

    /// As it would be written, cut short if it is long.
    pub fn brief(&self) -> String {
        self.0.brief()
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.0, f)
    }
}

impl fmt::Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.0, f)
    }
}
