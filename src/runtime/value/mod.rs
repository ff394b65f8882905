//! The values of the language, and how they compare and read as text.
//!
//! Values are immutable and cheap to clone. Nothing here evaluates an expression or touches the terminal.

mod collection;
mod compare;
mod convert;
mod function;
mod infinity;
mod order;
mod page;
mod record;
mod symbolic;
mod text;

use crate::runtime::eval::Game;
use selten_game::{Label, Symbol};
use selten_math::Rational;
use selten_math::algebraic::Algebraic;
use selten_math::approximate::Approximate;

use std::any::Any;
use std::sync::Arc;

pub use collection::{Index, MAX_ITEMS, Map, Sequence, items_held};
pub use function::{Closure, Function};
pub use infinity::Infinity;
pub use order::{Comparer, decided_by_rounding};
pub use page::{Block, Page};
pub use record::Record;
pub use symbolic::{Obstacle, Signs, Symbolic, not_plain};
pub use text::Style;

/// `==` and hashing in Rust are structural. The language's `==` is [`Value::equals`].
#[derive(Clone)]
pub enum Value {
    Truth(bool),
    Text(Symbol),
    /// `Firm[2]`.
    Member(Symbol, i64),
    /// Always finite.
    Approximate(Approximate),
    Number(Rational),
    Irrational(Arc<Algebraic>),
    /// A number that depends on a continuous action, a type or a parameter. Never a constant.
    Formula(Arc<Symbolic>),
    /// `Stock(3)`.
    Instance(Arc<Instance>),
    Tuple(Arc<Sequence>),
    List(Arc<Sequence>),
    Map(Arc<Map>),
    Function(Arc<Function>),
    Game(Game),
    Record(Arc<Record>),
    Object(Arc<dyn Object>),
}

/// A member of a family of states.
pub struct Instance {
    pub family: Symbol,
    pub indexes: Sequence,
}

/// A value that only certain built-ins and queries look into: a continuous distribution, an interval, an automaton.
pub trait Object: Any + Send + Sync {
    /// What it is, with its article: `"an interval"`.
    fn kind(&self) -> &'static str;

    /// How it prints: `interval(0, 12)`.
    fn text(&self) -> String;

    /// True for what a move or a type may be drawn from although it is no finite list.
    fn is_continuous(&self) -> bool {
        false
    }

    /// True for what a query on data is about when it has no `of`.
    fn is_subject(&self) -> bool {
        false
    }
}

impl Value {
    pub fn text(text: &str) -> Value {
        Value::Text(Symbol::new(text))
    }

    pub fn list<T: Into<Value>>(items: impl IntoIterator<Item = T>) -> Value {
        Value::List(Arc::new(Sequence::new(
            items.into_iter().map(T::into).collect(),
            Index::From(1),
        )))
    }

    pub fn tuple<T: Into<Value>>(items: impl IntoIterator<Item = T>) -> Value {
        Value::Tuple(Arc::new(Sequence::new(
            items.into_iter().map(T::into).collect(),
            Index::From(1),
        )))
    }

    /// A tuple that is read by position or by player.
    pub fn by_player<T: Into<Value>>(
        players: &Arc<[Label]>,
        items: impl IntoIterator<Item = T>,
    ) -> Value {
        let items = items.into_iter().map(T::into).collect();
        Value::Tuple(Arc::new(Sequence::new(
            items,
            Index::Players(players.clone()),
        )))
    }

    /// The tuple of a play's actions and chance outcomes, whose fields are the game's variables.
    pub fn play<T: Into<Value>>(game: &Game, actions: impl IntoIterator<Item = T>) -> Value {
        let actions = actions.into_iter().map(T::into).collect();
        Value::Tuple(Arc::new(Sequence::new(actions, Index::Play(game.clone()))))
    }

    /// The keys are distinct.
    pub fn map<K: Into<Value>, V: Into<Value>>(entries: impl IntoIterator<Item = (K, V)>) -> Value {
        Value::Map(Arc::new(Map::new(
            entries
                .into_iter()
                .map(|(key, value)| (key.into(), value.into()))
                .collect(),
        )))
    }

    pub fn object(object: impl Object) -> Value {
        Value::Object(Arc::new(object))
    }

    pub fn downcast<T: Object>(&self) -> Option<&T> {
        match self {
            Value::Object(object) => (&**object as &dyn Any).downcast_ref(),
            _ => None,
        }
    }

    pub fn is_number(&self) -> bool {
        matches!(
            self,
            Value::Number(_) | Value::Approximate(_) | Value::Irrational(_) | Value::Formula(_)
        )
    }

    pub fn is_label(&self) -> bool {
        matches!(
            self,
            Value::Text(_) | Value::Member(..) | Value::Instance(..)
        )
    }

    /// Whether it can be written with labels, exact numbers and brackets alone.
    pub fn is_literal(&self) -> bool {
        match self {
            Value::Truth(_) | Value::Text(_) | Value::Member(..) | Value::Number(_) => true,
            Value::Instance(instance) => instance.indexes.iter().all(Value::is_literal),
            Value::Tuple(items) | Value::List(items) => {
                matches!(items.index, Index::From(1)) && items.iter().all(Value::is_literal)
            }
            Value::Map(map) => map
                .iter()
                .all(|(key, value)| key.is_literal() && value.is_literal()),
            _ => false,
        }
    }

    /// Whether `+` joins it, or a part of it, to another, so that the order of a sum's terms shows.
    pub fn is_joined_by_sum(&self) -> bool {
        match self {
            Value::Tuple(parts) => parts.iter().any(Value::is_joined_by_sum),
            _ => matches!(self, Value::List(_)),
        }
    }

    pub fn is_subject(&self) -> bool {
        matches!(self, Value::Object(object) if object.is_subject())
    }

    pub fn is_continuous(&self) -> bool {
        matches!(self, Value::Object(object) if object.is_continuous())
    }

    /// What it is, with its article.
    pub fn kind(&self) -> &'static str {
        match self {
            Value::Truth(_) => "a truth value",
            Value::Text(_) | Value::Member(..) | Value::Instance(..) => "a label",
            Value::Number(_) | Value::Irrational(_) => "a number",
            Value::Approximate(_) => "an approximate number",
            Value::Formula(_) => "a formula",
            Value::Tuple(_) => "a tuple",
            Value::List(_) => "a list",
            Value::Map(_) => "a map",
            Value::Function(_) => "a function",
            Value::Game(_) => "a game",
            Value::Record(_) => "a result",
            Value::Object(object) => object.kind(),
        }
    }
}
