//! The name of a player, an action, an outcome of chance, an information set or a state.

use std::fmt;
use std::sync::Arc;

use super::Symbol;
use selten_math::Rational;

/// Names have structure, because an action may be a number and an information set a tuple of what was seen.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Label {
    Truth(bool),
    Number(Rational),
    Text(Symbol),
    /// A member of a family of players, such as `Firm[2]`.
    Member(Symbol, i64),
    /// A member of a family of states, such as `Stock(3)`.
    Instance(Symbol, Arc<[Label]>),
    Tuple(Arc<[Label]>),
    List(Arc<[Label]>),
    /// A whole plan, such as `{Start: L, L: U}`.
    Map(Arc<[(Label, Label)]>),
}

impl Label {
    pub fn text(text: &str) -> Label {
        Label::Text(Symbol::new(text))
    }

    /// The labels 1, 2, … `count`.
    pub fn numbered(count: usize) -> Vec<Label> {
        (1..=count)
            .map(|number| Label::Number(number.into()))
            .collect()
    }

    /// The name for a sequence of values: `Start` for none, the value itself for one, and otherwise their tuple.
    pub fn sequence(values: &[Label]) -> Label {
        match values {
            [] => Label::text("Start"),
            [lone] => lone.clone(),
            _ => Label::Tuple(values.into()),
        }
    }
}

impl From<&str> for Label {
    fn from(text: &str) -> Label {
        Label::text(text)
    }
}

impl From<Rational> for Label {
    fn from(number: Rational) -> Label {
        Label::Number(number)
    }
}

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Label::Truth(truth) => write!(f, "{truth}"),
            Label::Number(number) => write!(f, "{number}"),
            Label::Text(text) => write!(f, "{text}"),
            Label::Member(family, index) => write!(f, "{family}[{index}]"),
            Label::Instance(family, indexes) => write!(f, "{family}({})", joined(indexes)),
            Label::Tuple(parts) => write!(f, "({})", joined(parts)),
            Label::List(parts) => write!(f, "[{}]", joined(parts)),
            Label::Map(entries) => {
                let entries: Vec<_> = entries
                    .iter()
                    .map(|(key, value)| format!("{key}: {value}"))
                    .collect();
                write!(f, "{{{}}}", entries.join(", "))
            }
        }
    }
}

fn joined(parts: &[Label]) -> String {
    let texts: Vec<String> = parts.iter().map(Label::to_string).collect();
    texts.join(", ")
}
