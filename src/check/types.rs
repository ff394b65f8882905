//! The types that the checker knows. What it cannot know is `Dynamic`, and is checked when it runs.

use std::sync::Arc;

use crate::runtime::catalogue::{Field, Shape};
use selten_game::Symbol;

#[derive(Clone, Debug)]
pub enum Type {
    Dynamic,
    Number,
    Truth,
    /// With the labels that it can hold, if they are known.
    Label(Option<Arc<[Symbol]>>),
    Tuple(Option<Arc<[Type]>>),
    List(Arc<Type>),
    Map(Arc<Type>, Arc<Type>),
    /// With its number of arguments and its result, if they are known.
    Function(Option<(usize, Arc<Type>)>),
    /// With its parameters, if they are known.
    Game(Option<Arc<[Symbol]>>),
    Strategy(Arc<[Symbol]>),
    Record(Arc<[Field]>),
}

/// Past this depth or this many labels a type says less, so that checking stays linear in the text.
const MAX_DETAIL: usize = 64;

impl Type {
    /// That of exactly this label.
    pub fn label(name: &Symbol) -> Type {
        Type::Label(Some([name.clone()].into()))
    }

    pub fn list(item: Type) -> Type {
        Type::List(Arc::new(item.bounded()))
    }

    pub fn map(key: Type, value: Type) -> Type {
        Type::Map(Arc::new(key.bounded()), Arc::new(value.bounded()))
    }

    pub fn tuple(parts: Vec<Type>) -> Type {
        Type::Tuple(Some(parts.into())).bounded()
    }

    pub fn function(arity: usize, result: Type) -> Type {
        Type::Function(Some((arity, Arc::new(result.bounded()))))
    }

    fn bounded(self) -> Type {
        if self.size() > MAX_DETAIL {
            Type::Dynamic
        } else {
            self
        }
    }

    fn size(&self) -> usize {
        1 + match self {
            Type::Tuple(Some(parts)) => parts.iter().map(Type::size).sum(),
            Type::List(inner) | Type::Function(Some((_, inner))) => inner.size(),
            Type::Map(key, value) => key.size() + value.size(),
            _ => 0,
        }
    }

    /// The type of something that may be either.
    pub fn join(&self, other: &Type) -> Type {
        match (self, other) {
            (Type::Label(Some(a)), Type::Label(Some(b))) if a.len() + b.len() <= MAX_DETAIL => {
                let added = b.iter().filter(|label| !a.contains(label));
                Type::Label(Some(a.iter().chain(added).cloned().collect()))
            }
            (Type::Label(_), Type::Label(_)) => Type::Label(None),
            (Type::Tuple(Some(a)), Type::Tuple(Some(b))) if a.len() == b.len() => {
                Type::tuple(a.iter().zip(b.iter()).map(|(a, b)| a.join(b)).collect())
            }
            (Type::Tuple(_), Type::Tuple(_)) => Type::Tuple(None),
            (Type::List(a), Type::List(b)) => Type::list(a.join(b)),
            (Type::Map(a, b), Type::Map(c, d)) => Type::map(a.join(c), b.join(d)),
            (Type::Function(_), Type::Function(_)) => Type::Function(None),
            (Type::Game(_), Type::Game(_)) => Type::Game(None),
            (Type::Number, Type::Number) | (Type::Truth, Type::Truth) => self.clone(),
            _ => Type::Dynamic,
        }
    }

    pub fn join_all(types: impl IntoIterator<Item = Type>) -> Type {
        types
            .into_iter()
            .reduce(|a, b| a.join(&b))
            .unwrap_or(Type::Dynamic)
    }

    /// The type of what a `for` or a move takes from it.
    pub fn item(&self) -> Type {
        match self {
            Type::List(item) | Type::Map(item, _) => (**item).clone(),
            Type::Tuple(Some(parts)) => Type::join_all(parts.iter().cloned()),
            _ => Type::Dynamic,
        }
    }

    pub fn is_dynamic(&self) -> bool {
        matches!(self, Type::Dynamic)
    }

    /// False only if no value has both types. A tuple serves where a list is wanted.
    pub fn fits(&self, wanted: &Type) -> bool {
        self.may_equal(wanted)
            || matches!(
                (self, wanted),
                (Type::Tuple(_), Type::List(_)) | (Type::List(_), Type::Tuple(_))
            )
    }

    pub fn may_equal(&self, other: &Type) -> bool {
        self.is_dynamic()
            || other.is_dynamic()
            || std::mem::discriminant(self) == std::mem::discriminant(other)
    }

    /// The parts of the two types, or the types themselves, that show that no values of them are equal.
    pub fn never_equal<'a>(&'a self, other: &'a Type) -> Option<(&'a Type, &'a Type)> {
        match (self, other) {
            (Type::Label(Some(a)), Type::Label(Some(b)))
                if !a.iter().any(|label| b.contains(label)) =>
            {
                Some((self, other))
            }
            (Type::Tuple(Some(a)), Type::Tuple(Some(b))) => {
                a.iter().zip(b.iter()).find_map(|(a, b)| a.never_equal(b))
            }
            // Lists are equal if both are empty, but nobody tests for that in this way.
            (Type::List(a), Type::List(b)) => a.never_equal(b),
            _ => (!self.may_equal(other)).then_some((self, other)),
        }
    }

    /// With its article.
    pub fn name(&self) -> &'static str {
        match self {
            Type::Dynamic => "a value",
            Type::Number => "a number",
            Type::Truth => "a truth value",
            Type::Label(_) => "a label",
            Type::Tuple(_) => "a tuple",
            Type::List(_) => "a list",
            Type::Map(..) => "a map",
            Type::Function(_) => "a function",
            Type::Game(_) => "a game",
            Type::Strategy(_) => "a strategy",
            Type::Record(_) => "a result",
        }
    }
}

impl From<Shape> for Type {
    fn from(shape: Shape) -> Type {
        match shape {
            Shape::Any | Shape::Distribution | Shape::Profile => Type::Dynamic,
            Shape::Truth => Type::Truth,
            Shape::Label => Type::Label(None),
            Shape::Count | Shape::Number => Type::Number,
            Shape::Numbers => Type::Tuple(None),
            Shape::Function => Type::Function(None),
            Shape::Game => Type::Game(None),
            Shape::List(item) => Type::list((*item).into()),
            Shape::Map(value) => Type::map(Type::Dynamic, (*value).into()),
            Shape::Record(fields) => Type::Record(fields.into()),
        }
    }
}
