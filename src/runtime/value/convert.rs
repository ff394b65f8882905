//! Values from Rust's types, and back with an error that says what was found instead.

use std::sync::Arc;

use super::{Index, Map, Record, Sequence, Value};
use crate::diagnostic::{Diagnostic, SourceResult, Status};
use crate::runtime::eval::Game;
use selten_game::{Label, Symbol};
use selten_math::approximate::{Approximate, Operand};
use selten_math::polynomial::Formula;
use selten_math::{Integer, Rational, Real};

macro_rules! from {
    ($($Type:ty => |$value:ident| $body:expr;)*) => {$(
        impl From<$Type> for Value {
            #[inline]
            fn from($value: $Type) -> Value {
                $body
            }
        }
    )*};
}

from! {
    bool => |truth| Value::Truth(truth);
    usize => |count| Value::Number(count.into());
    u64 => |count| Value::Number(count.into());
    i64 => |number| Value::Number(number.into());
    Integer => |number| Value::Number(number.into());
    Rational => |number| Value::Number(number);
    &Rational => |number| Value::Number(number.clone());
    f64 => |number| Value::Approximate(Approximate::Estimate(number));
    &f64 => |number| (*number).into();
    &Real => |number| number.clone().into();
    Real => |number| match number {
        Real::Rational(number) => Value::Number(number),
        Real::Algebraic(number) => Value::Irrational(number),
        Real::Approximate(number) => number.into(),
    };
    Formula => |formula| Value::symbolic(formula, None);
    &str => |text| Value::text(text);
    String => |text| Value::text(&text);
    Symbol => |text| Value::Text(text);
    &Symbol => |text| Value::Text(text.clone());
    Label => |label| (&label).into();
    &Label => |label| match label {
        Label::Truth(truth) => Value::Truth(*truth),
        Label::Number(number) => number.into(),
        Label::Text(text) => Value::Text(text.clone()),
        Label::Member(family, index) => Value::Member(family.clone(), *index),
        Label::Instance(family, indexes) => Value::instance(family.clone(), indexes.iter().map(Value::from).collect()),
        Label::Tuple(parts) => Value::tuple(parts.iter()),
        Label::List(parts) => Value::list(parts.iter()),
        Label::Map(entries) => Value::map(entries.iter().map(|(key, value)| (key, value))),
    };
    Game => |game| Value::Game(game);
    Record => |record| Value::Record(Arc::new(record));
    &Value => |value| value.clone();
}

impl Value {
    pub fn instance(family: Symbol, indexes: Vec<Value>) -> Value {
        let indexes = Sequence::new(indexes, Index::From(1));
        Value::Instance(Arc::new(super::Instance { family, indexes }))
    }

    /// The error for finding this where `wanted`, such as `"a number"`, was needed.
    #[cold]
    pub fn unexpected(&self, wanted: &str) -> Diagnostic {
        match self {
            Value::Formula(_) => super::not_plain(),
            _ => Diagnostic::new(format!(
                "expected {wanted}, but this is {}",
                self.described()
            )),
        }
    }

    #[inline]
    pub fn truth(&self) -> SourceResult<bool> {
        match self {
            Value::Truth(truth) => Ok(*truth),
            _ => Err(self.unexpected("a truth value")),
        }
    }

    pub fn rational(&self) -> SourceResult<&Rational> {
        match self {
            Value::Number(number) => Ok(number),
            _ => Err(self.unexpected(if self.is_number() {
                "an exact rational number"
            } else {
                "a number"
            })),
        }
    }

    pub fn real(&self) -> SourceResult<Real> {
        match self {
            Value::Number(number) => Ok(Real::Rational(number.clone())),
            Value::Irrational(number) => Ok(Real::Algebraic(number.clone())),
            Value::Approximate(number) => Ok(Real::Approximate(number.to_f64())),
            _ => Err(self.unexpected("a number")),
        }
    }

    /// A point at which a numerical method tries a user's function. No test on it is refused for its rounding.
    pub fn sample(point: f64) -> Value {
        Value::Approximate(Approximate::Sample(point))
    }

    #[inline]
    pub fn operand(&self) -> SourceResult<Operand> {
        match self {
            Value::Number(number) => Ok(Operand::Rational(number.clone())),
            Value::Irrational(number) => Ok(Operand::Algebraic(number.clone())),
            Value::Approximate(number) => Ok(Operand::Approximate(number.clone())),
            _ => Err(self.unexpected("a number")),
        }
    }

    pub fn float(&self) -> SourceResult<f64> {
        self.real().map(|number| number.to_f64())
    }

    /// A rational; or the one that an answer about a rounded game shows as this approximate number.
    pub fn unrounded(&self) -> Option<&Rational> {
        match self {
            Value::Number(number) => Some(number),
            Value::Approximate(number) => number.stands_for(),
            _ => None,
        }
    }

    /// A rational as it is, and any other number to twelve significant digits.
    pub fn rounded(&self) -> SourceResult<Rational> {
        if let Some(number) = self.unrounded() {
            return Ok(number.clone());
        }
        let float = match self {
            Value::Approximate(number) => number.without_noise(),
            _ => self.float()?,
        };
        format!("{float:.11e}")
            .parse()
            .map_err(|_| self.unexpected("a finite number"))
    }

    /// A rational or a formula, as a formula.
    pub fn formula(&self) -> SourceResult<Formula> {
        match self {
            Value::Formula(symbolic) => Ok(symbolic.formula.clone()),
            Value::Number(number) => Ok(Formula::constant(number.clone())),
            _ if self.is_number() => Err(self
                .unexpected("an exact rational number")
                .with_status(Status::Symbolic)),
            _ => Err(self.unexpected("a number")),
        }
    }

    #[inline]
    pub fn integer(&self) -> SourceResult<i64> {
        match self {
            Value::Number(number) if number.is_integer() => number
                .to_i64()
                .ok_or_else(|| Diagnostic::limit("this whole number is too large to count with")),
            _ => Err(self.unexpected("a whole number")),
        }
    }

    /// A whole number from 0.
    pub fn count(&self) -> SourceResult<usize> {
        usize::try_from(self.integer()?).map_err(|_| self.unexpected("a whole number from 0"))
    }

    pub fn symbol(&self) -> SourceResult<&Symbol> {
        match self {
            Value::Text(text) => Ok(text),
            _ => Err(self.unexpected("a label")),
        }
    }

    /// The items of a list or a tuple.
    #[inline]
    pub fn items(&self) -> SourceResult<&Arc<Sequence>> {
        match self {
            Value::List(items) | Value::Tuple(items) => Ok(items),
            Value::Map(_) => Err(self
                .unexpected("a list")
                .help("`keys(m)` lists a map's keys")),
            _ => Err(self.unexpected("a list")),
        }
    }

    /// The items of a list or a tuple; any other value is its own only item.
    #[inline]
    pub fn as_items(&self) -> &[Value] {
        match self {
            Value::List(items) | Value::Tuple(items) => items,
            _ => std::slice::from_ref(self),
        }
    }

    pub fn entries(&self) -> SourceResult<&Map> {
        match self {
            Value::Map(map) => Ok(map),
            _ => Err(self.unexpected("a map")),
        }
    }

    pub fn game(&self) -> SourceResult<&Game> {
        match self {
            Value::Game(game) => Ok(game),
            _ => Err(self.unexpected("a game")),
        }
    }

    /// The value as the name of a player, an action, an outcome of chance or a state.
    pub fn to_label(&self) -> SourceResult<Label> {
        Ok(match self {
            Value::Truth(truth) => Label::Truth(*truth),
            Value::Number(number) => Label::Number(number.clone()),
            Value::Text(text) => Label::Text(text.clone()),
            Value::Member(family, index) => Label::Member(family.clone(), *index),
            Value::Instance(instance) => {
                Label::Instance(instance.family.clone(), to_labels(&instance.indexes)?)
            }
            Value::Tuple(items) => Label::Tuple(to_labels(items)?),
            Value::List(items) => Label::List(to_labels(items)?),
            Value::Map(map) => {
                let entries = map
                    .iter()
                    .map(|(key, value)| Ok((key.to_label()?, value.to_label()?)));
                Label::Map(entries.collect::<SourceResult<_>>()?)
            }
            _ => return Err(self.unexpected("a label or an exact rational number")),
        })
    }

    /// Where this value stands among `labels`. `what` says what they are: `"an action of Ann"`.
    ///
    /// A label from a file is only text, so `Firm[1]` also finds `"Firm[1]"`.
    pub fn position_in(&self, labels: &[Label], what: &str) -> SourceResult<usize> {
        let label = self.to_label()?;
        if let Some(position) = labels.iter().position(|known| *known == label) {
            return Ok(position);
        }
        let text = label.to_string();
        if let Some(position) = labels.iter().position(|known| known.to_string() == text) {
            return Ok(position);
        }
        Err(Diagnostic::new(format!("{} is not {what}", self.brief())).suggest(&text, labels))
    }
}

fn to_labels(items: &[Value]) -> SourceResult<Arc<[Label]>> {
    items.iter().map(Value::to_label).collect()
}
