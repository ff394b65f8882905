//! Keeping each payoff vector, menu and lottery once, however many nodes use it.

use std::hash::{BuildHasher, Hash};

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use super::builder::MAX_TREE_PAYOFFS;
use super::{BuildError, Lottery};
use crate::Label;
use selten_math::Rational;

pub(super) const NONE: u32 = u32::MAX;

pub(super) fn hash(key: impl Hash) -> u64 {
    FxBuildHasher.hash_one(key)
}

/// An index of the ids 0, 1, … whose keys lie in the caller's arrays, and so are not kept twice.
#[derive(Debug, Default)]
pub(super) struct Index(HashTable<u32>);

impl Index {
    pub(super) fn find(&self, hash: u64, matches: impl Fn(usize) -> bool) -> Option<u32> {
        self.0.find(hash, |&id| matches(id as usize)).copied()
    }

    /// Gives the next id to the key that the caller has just stored.
    pub(super) fn push(&mut self, hash_of: impl Fn(usize) -> u64) -> u32 {
        let id = self.0.len();
        *self
            .0
            .insert_unique(hash_of(id), id as u32, |&earlier| hash_of(earlier as usize))
            .get()
    }

    /// The id of `key` in `items`, where it is added if it is new.
    pub(super) fn intern<T: Hash + Eq + Clone>(&mut self, items: &mut Vec<T>, key: &T) -> u32 {
        self.find(hash(key), |id| items[id] == *key)
            .unwrap_or_else(|| {
                items.push(key.clone());
                self.push(|id| hash(&items[id]))
            })
    }
}

/// What nodes refer to by number.
#[derive(Clone, Debug, Default)]
pub(super) struct Store {
    pub(super) players: Vec<Label>,
    /// One vector after another.
    pub(super) payoffs: Vec<Rational>,
    pub(super) menus: Vec<Box<[Label]>>,
    pub(super) lotteries: Vec<Lottery>,
}

impl Store {
    #[inline]
    pub(super) fn payoffs(&self, id: usize) -> &[Rational] {
        &self.payoffs[id * self.players.len()..][..self.players.len()]
    }
}

/// A [`Store`] that is being filled.
#[derive(Debug, Default)]
pub(super) struct Interner {
    pub(super) store: Store,
    payoffs: Index,
    menus: Index,
    lotteries: Index,
}

impl Interner {
    pub(super) fn new(players: Vec<Label>) -> Interner {
        assert!(!players.is_empty(), "a game has a player");
        Interner {
            store: Store {
                players,
                ..Store::default()
            },
            ..Interner::default()
        }
    }

    pub(super) fn payoffs(&mut self, payoffs: &[Rational]) -> Result<u32, BuildError> {
        assert_eq!(
            payoffs.len(),
            self.store.players.len(),
            "each player has a payoff"
        );
        let known = self
            .payoffs
            .find(hash(payoffs), |id| self.store.payoffs(id) == payoffs);
        if let Some(id) = known {
            return Ok(id);
        }
        if self.store.payoffs.len() + payoffs.len() > MAX_TREE_PAYOFFS {
            return Err(BuildError::TooManyPayoffs);
        }
        self.store.payoffs.extend_from_slice(payoffs);
        Ok(self.payoffs.push(|id| hash(self.store.payoffs(id))))
    }

    pub(super) fn menu(&mut self, actions: &[Label]) -> u32 {
        assert!(!actions.is_empty(), "a move has an action");
        self.menus
            .find(hash(actions), |id| *self.store.menus[id] == *actions)
            .unwrap_or_else(|| {
                self.store.menus.push(actions.into());
                self.menus.push(|id| hash(&*self.store.menus[id]))
            })
    }

    pub(super) fn lottery(&mut self, lottery: &Lottery) -> u32 {
        assert!(
            !lottery.outcomes.is_empty() && lottery.outcomes.len() == lottery.probabilities.len()
        );
        self.lotteries.intern(&mut self.store.lotteries, lottery)
    }
}
