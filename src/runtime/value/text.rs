//! Numbers and values as text.

use super::{Function, Value};
use crate::syntax::{is_plain_name, quoted};
use selten_math::Rational;
use selten_math::Real;
use std::fmt::{self, Write};

/// How many rows of an answer are printed before the rest is summarised.
const SCREEN_ROWS: usize = 60;

/// In an answer, a fraction whose parts have more bits than this is shown as a decimal.
const READABLE_BITS: usize = 140;

/// So is an irrational whose exact text is longer than this.
const READABLE_ROOT: usize = 80;

#[derive(Clone, Copy, Debug, Default)]
pub struct Style {
    /// Decimal places for every number that is not whole.
    pub digits: Option<usize>,
    /// Nothing is summarised or shortened.
    pub in_full: bool,
    /// The game's payoffs were rounded, so every number in the answer is approximate.
    pub is_rounded: bool,
    /// The game is written in costs.
    pub in_costs: bool,
}

impl Style {
    /// How many rows to print at most.
    pub fn rows(&self) -> usize {
        if self.in_full {
            usize::MAX
        } else {
            SCREEN_ROWS
        }
    }

    /// A number in an answer.
    pub fn number(&self, number: impl Into<Value>) -> String {
        // An exact number that is too long to read is shortened, unless the user has chosen a form.
        let may_shorten = !self.in_full && self.digits.is_none();
        match number.into() {
            Value::Number(number) if self.is_rounded && !number.is_zero() && !number.is_one() => {
                self.approximate(number.to_f64(), 6)
            }
            Value::Number(number) if may_shorten && number.bits() > READABLE_BITS => {
                let float = number.to_f64();
                if float.is_normal() {
                    self.approximate(float, 12)
                } else {
                    number.to_string()
                }
            }
            Value::Irrational(number) if may_shorten => {
                let text = number.text();
                if text.len() <= READABLE_ROOT {
                    text
                } else {
                    self.approximate(number.to_f64(), 12)
                }
            }
            Value::Approximate(number) => self.approximate(number.to_f64(), 6),
            other => self.value(&other),
        }
    }

    /// A long fraction says little in a table, so it becomes a decimal unless everything is asked for.
    pub fn shortened(&self, number: Real) -> Real {
        const READABLE_BITS: usize = 24;
        let is_long = number
            .as_rational()
            .is_some_and(|exact| !exact.is_integer() && exact.bits() > READABLE_BITS);
        if is_long && !self.in_full && self.digits.is_none() && number.to_f64().is_normal() {
            number.to_f64().into()
        } else {
            number
        }
    }

    /// An exact number, shortened.
    pub fn readable(&self, number: &Rational) -> String {
        self.number(self.shortened(number.clone().into()))
    }

    /// Numbers with commas between them.
    pub fn numbers<T: Into<Value>>(&self, numbers: impl IntoIterator<Item = T>) -> String {
        numbers
            .into_iter()
            .map(|number| self.number(number))
            .collect::<Vec<_>>()
            .join(", ")
    }

    /// A payoff in the game's own units: as a cost, if it is written in costs.
    pub fn payoff(&self, payoff: impl Into<Value>) -> String {
        let payoff = payoff.into();
        self.number(if self.in_costs {
            payoff.real().map_or(payoff, |real| real.negated().into())
        } else {
            payoff
        })
    }

    pub fn payoffs<T: Into<Value>>(&self, payoffs: impl IntoIterator<Item = T>) -> String {
        payoffs
            .into_iter()
            .map(|payoff| self.payoff(payoff))
            .collect::<Vec<_>>()
            .join(", ")
    }

    /// `payoff` or `cost`.
    pub fn unit(&self) -> &'static str {
        if self.in_costs { "cost" } else { "payoff" }
    }

    /// `Opera`, or `2/3 Opera + 1/3 Football`. Numbers as actions are set off: `1/2 [3] + 1/2 [4]`.
    pub fn mix<A: fmt::Display, P: Into<Value>>(
        &self,
        actions: &[A],
        probabilities: impl IntoIterator<Item = P>,
    ) -> String {
        let weighted = actions.iter().zip(probabilities.into_iter().map(P::into));
        let used: Vec<(&A, Value)> = weighted
            .filter(|(_, p)| *p != Value::Number(Rational::ZERO))
            .collect();
        if let [(action, _)] = &used[..] {
            return action.to_string();
        }
        let shown = if self.in_full || used.len() <= 12 {
            used.len()
        } else {
            6
        };
        let mut terms = Vec::new();
        for (action, probability) in &used[..shown] {
            terms.push(self.term(probability, &action.to_string()));
        }
        if shown < used.len() {
            terms.push(format!("… ({} actions in all)", used.len()));
        }
        terms.join(" + ")
    }

    /// One action of a mix.
    fn term(&self, probability: &Value, action: &str) -> String {
        let mut probability = self.number(probability);
        if probability.contains(' ') && !probability.starts_with('(') {
            probability = format!("({probability})");
        }
        if action.starts_with(|first: char| first.is_ascii_digit() || first == '-') {
            format!("{probability} [{action}]")
        } else {
            format!("{probability} {action}")
        }
    }

    /// A value on its own, whole. A label needs no quotes there.
    pub fn value(&self, value: &Value) -> String {
        let mut text = String::new();
        match value {
            Value::Text(label) => text.push_str(label.as_str()),
            _ => self.write(&mut text, value, usize::MAX),
        }
        text
    }

    fn approximate(&self, number: f64, significant: usize) -> String {
        if let Some(places) = self.digits {
            return format!(
                "≈{}",
                Rational::from_f64(number)
                    .map_or_else(|| number.to_string(), |x| x.to_decimal(places))
            );
        }
        let rounded: f64 = format!("{:.*e}", significant - 1, number + 0.0)
            .parse()
            .unwrap_or(number);
        if rounded == 0.0 || (1e-4..1e15).contains(&rounded.abs()) {
            format!("≈{rounded}")
        } else {
            format!("≈{rounded:e}")
        }
    }

    /// Stops soon after the text is `room` bytes long.
    fn write(&self, text: &mut String, value: &Value, room: usize) {
        match value {
            Value::Tuple(parts) => self.write_entries(text, ['(', ')'], keyless(parts), room),
            Value::List(parts) => self.write_entries(text, ['[', ']'], keyless(parts), room),
            Value::Instance(instance) => {
                text.push_str(instance.family.as_str());
                self.write_entries(text, ['(', ')'], keyless(&instance.indexes), room);
            }
            Value::Map(map) => {
                let entries = map.iter().map(|(key, value)| (Some(key), value));
                self.write_entries(text, ['{', '}'], entries, room);
            }
            Value::Number(number) if self.digits.is_none() => {
                write!(text, "{number}").unwrap_or_default()
            }
            _ => text.push_str(&self.atom(value)),
        }
    }

    fn write_entries<'v>(
        &self,
        text: &mut String,
        [open, close]: [char; 2],
        entries: impl Iterator<Item = (Option<&'v Value>, &'v Value)>,
        room: usize,
    ) {
        text.push(open);
        for (position, (key, item)) in entries.enumerate() {
            if position > 0 {
                text.push_str(", ");
            }
            if text.len() > room {
                text.push('…');
                break;
            }
            if let Some(key) = key {
                self.write(text, key, room);
                text.push_str(": ");
            }
            self.write(text, item, room);
        }
        text.push(close);
    }

    fn atom(&self, value: &Value) -> String {
        match (value, self.digits) {
            (Value::Number(number), Some(places)) if !number.is_integer() => {
                let is_exact = (number * Rational::from(10).pow(places as i64)).is_integer();
                format!(
                    "{}{}",
                    if is_exact { "" } else { "≈" },
                    number.to_decimal(places)
                )
            }
            (Value::Number(number), _) => number.to_string(),
            (Value::Irrational(number), Some(places)) => format!("≈{}", number.to_decimal(places)),
            (Value::Irrational(number), None) => number.text(),
            (Value::Approximate(number), _) => self.approximate(number.to_f64(), 12),
            (Value::Truth(truth), _) => truth.to_string(),
            (Value::Text(label), _) if is_plain_name(label.as_str()) => label.to_string(),
            (Value::Text(label), _) => quoted(label.as_str()),
            (Value::Member(family, index), _) => format!("{family}[{index}]"),
            (Value::Function(function), _) => match &**function {
                Function::Closure(closure) => closure.code.text.clone(),
                Function::Builtin(builtin) => builtin.name.into(),
                Function::Native { text, .. } => text.clone(),
            },
            (Value::Game(game), _) => game.name().into(),
            (Value::Object(object), _) => object.text(),
            (Value::Record(record), _) => match &record.origin {
                Some((query, game)) => format!("({query} of {game})"),
                None => format!("<{}>", record.all_names().collect::<Vec<_>>().join(", ")),
            },
            _ => value.kind().into(),
        }
    }
}

fn keyless(items: &[Value]) -> impl Iterator<Item = (Option<&Value>, &Value)> {
    items.iter().map(|item| (None, item))
}

impl Value {
    /// For a message: as it would be written, cut short if it is long.
    pub fn brief(&self) -> String {
        const ROOM: usize = 160;
        let mut text = String::new();
        Style::default().write(&mut text, self, ROOM);
        if text.len() > 2 * ROOM {
            format!("{}…", &text[..text.floor_char_boundary(ROOM)])
        } else {
            text
        }
    }

    /// For a message: `the label Low`.
    pub fn described(&self) -> String {
        let noun = self
            .kind()
            .split_once(' ')
            .map_or(self.kind(), |(_, noun)| noun);
        if matches!(self, Value::Formula(_)) {
            self.kind().into()
        } else {
            format!("the {noun} {}", self.brief())
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&Style::default().value(self))
    }
}

impl fmt::Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.brief())
    }
}
