//! Lists, tuples and maps. Each knows its own size, so that limits cost nothing to enforce.

use std::cell::Cell;
use std::ops::Deref;
use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::{Function, Value};
use crate::diagnostic::{Diagnostic, SourceResult};
use crate::runtime::eval::Game;
use selten_game::Label;

/// The most items in a value, counting those of the collections inside it.
pub const MAX_ITEMS: usize = 20_000_000;

/// How deep collections and functions may lie inside one another.
pub const MAX_DEPTH: usize = 1_000;

thread_local! {
    static HELD: Cell<isize> = const { Cell::new(0) };
}

/// The items of the collections that this thread has made, less those that it has freed. Only differences mean anything.
pub fn items_held() -> isize {
    HELD.get()
}

/// A collection's share of [`items_held`].
struct Held(u32);

impl Held {
    #[inline]
    fn new(items: usize) -> Held {
        let mut held = Held(0);
        held.add(items);
        held
    }

    #[inline]
    fn add(&mut self, items: usize) {
        self.0 += items as u32;
        HELD.set(HELD.get().wrapping_add(items as isize));
    }
}

impl Clone for Held {
    fn clone(&self) -> Held {
        Held::new(self.0 as usize)
    }
}

impl Drop for Held {
    #[inline]
    fn drop(&mut self) {
        HELD.set(HELD.get().wrapping_sub(self.0 as isize));
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Extent {
    items: u32,
    depth: u16,
    /// Something inside is no label or rational, so `==` in Rust is not the language's.
    pub is_special: bool,
}

impl Extent {
    pub fn of<'a>(values: impl IntoIterator<Item = &'a Value>) -> Extent {
        values.into_iter().fold(
            Extent {
                depth: 1,
                ..Extent::default()
            },
            Extent::with,
        )
    }

    #[inline]
    fn with(self, value: &Value) -> Extent {
        let inner = value.extent();
        Extent {
            items: self.items.saturating_add(inner.items.max(1)),
            depth: self.depth.max(inner.depth.saturating_add(1)),
            is_special: self.is_special || inner.is_special,
        }
    }
}

impl Value {
    #[inline]
    pub(super) fn extent(&self) -> Extent {
        match self {
            // A long number counts for the items whose room it takes.
            Value::Number(number) if number.as_small().is_none() => Extent {
                items: 3 + (number.bits() / 192) as u32,
                ..Extent::default()
            },
            Value::Truth(_) | Value::Text(_) | Value::Member(..) | Value::Number(_) => {
                Extent::default()
            }
            Value::Tuple(items) | Value::List(items) => items.extent,
            Value::Instance(instance) => instance.indexes.extent,
            Value::Map(map) => map.extent,
            Value::Function(function) => {
                let depth = if let Function::Closure(closure) = &**function {
                    closure.extent.depth
                } else {
                    0
                };
                Extent {
                    items: 0,
                    depth,
                    is_special: true,
                }
            }
            _ => Extent {
                is_special: true,
                ..Extent::default()
            },
        }
    }

    /// The value, unless it is past [`MAX_ITEMS`] or [`MAX_DEPTH`].
    #[inline]
    pub fn within_limits(self) -> SourceResult<Value> {
        let extent = self.extent();
        if usize::from(extent.depth) > MAX_DEPTH {
            return Err(Diagnostic::limit(format!(
                "values nest more than {MAX_DEPTH} deep here, which is the limit"
            )));
        }
        Sequence::require_room(extent.items as usize).map(|()| self)
    }

    /// How many items it holds, counting those of the collections inside it; at least 1.
    pub fn weight(&self) -> usize {
        self.extent().items.max(1) as usize
    }
}

/// What the items of a list or a tuple are read by.
#[derive(Clone)]
pub enum Index {
    /// Consecutive integers. They start elsewhere than 1 only for a family and its moves.
    From(i64),
    /// Positions from 1, or these players.
    Players(Arc<[Label]>),
    /// Positions from 1. The items are the moves of a play of this game.
    Play(Game),
    /// The same for a play whose variables are known already.
    Variables(Arc<[(selten_game::Symbol, Value)]>),
}

#[derive(Clone)]
pub struct Sequence {
    items: Vec<Value>,
    pub index: Index,
    extent: Extent,
    held: Held,
}

impl Sequence {
    pub fn new(items: Vec<Value>, index: Index) -> Sequence {
        Sequence {
            extent: Extent::of(&items),
            held: Held::new(items.len()),
            items,
            index,
        }
    }

    #[inline]
    pub fn require_room(items: usize) -> SourceResult<()> {
        if items <= MAX_ITEMS {
            return Ok(());
        }
        Err(Diagnostic::limit(format!(
            "this would hold more than {MAX_ITEMS} items, which is the limit"
        )))
    }

    /// The index of the first item.
    #[inline]
    pub fn first_index(&self) -> i64 {
        if let Index::From(first) = self.index {
            first
        } else {
            1
        }
    }

    pub fn push(&mut self, item: Value) {
        self.extent = self.extent.with(&item);
        self.held.add(1);
        self.items.push(item);
    }
}

impl Deref for Sequence {
    type Target = [Value];
    #[inline]
    fn deref(&self) -> &[Value] {
        &self.items
    }
}

/// Entries keep the order in which they were made.
#[derive(Clone)]
pub struct Map {
    entries: IndexMap<Value, Value, FxBuildHasher>,
    extent: Extent,
    held: Held,
}

impl Map {
    pub fn new(entries: IndexMap<Value, Value, FxBuildHasher>) -> Map {
        let keys = Extent::of(entries.keys());
        let values = Extent::of(entries.values());
        let extent = Extent {
            items: keys.items.max(values.items),
            depth: keys.depth.max(values.depth),
            is_special: keys.is_special || values.is_special,
        };
        Map {
            held: Held::new(2 * entries.len()),
            entries,
            extent,
        }
    }

    pub fn insert(&mut self, key: Value, value: Value) {
        self.extent = self.extent.with(&key).with(&value);
        self.held.add(2);
        self.entries.insert(key, value);
    }
}

impl Deref for Map {
    type Target = IndexMap<Value, Value, FxBuildHasher>;
    fn deref(&self) -> &Self::Target {
        &self.entries
    }
}
