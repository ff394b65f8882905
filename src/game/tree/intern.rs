//! Keeping each payoff vector, menu and lottery once, however many nodes use it.

use std::hash::{BuildHasher, Hash};

use rustc_hash::FxBuildHasher;

use super::Lottery;
use crate::game::Label;
use crate::math::Rational;

pub(super) const NONE: u32 = u32::MAX;

pub(super) fn hash(key: impl Hash) -> usize {
    FxBuildHasher.hash_one(key) as usize
}

/// An index of the ids 0, 1, … whose keys lie in the caller's arrays. It takes a third of a hash map's memory.
#[derive(Debug)]
pub(super) struct Index {
    slots: Vec<u32>,
    len: usize,
}

impl Default for Index {
    fn default() -> Index {
        Index { slots: vec![NONE; 16], len: 0 }
    }
}

impl Index {
    fn probe(&self, hash: usize, matches: impl Fn(usize) -> bool) -> usize {
        let mask = self.slots.len() - 1;
        let mut slot = hash & mask;
        while self.slots[slot] != NONE && !matches(self.slots[slot] as usize) {
            slot = (slot + 1) & mask;
        }
        slot
    }

    pub(super) fn find(&self, hash: usize, matches: impl Fn(usize) -> bool) -> Option<u32> {
        Some(self.slots[self.probe(hash, matches)]).filter(|&id| id != NONE)
    }

    /// Gives the next id to the key that the caller has just stored.
    pub(super) fn push(&mut self, hash_of: impl Fn(usize) -> usize) -> u32 {
        let mut missing = self.len..self.len + 1;
        self.len += 1;
        if self.len * 3 > self.slots.len() * 2 {
            let size = self.slots.len() * 2;
            self.slots.clear();
            self.slots.resize(size, NONE);
            missing.start = 0;
        }
        for id in missing {
            let slot = self.probe(hash_of(id), |_| false);
            self.slots[slot] = id as u32;
        }
        self.len as u32 - 1
    }

    /// The id of `key` in `items`, where it is added if it is new.
    pub(super) fn intern<T: Hash + Eq + Clone>(&mut self, items: &mut Vec<T>, key: &T) -> u32 {
        self.find(hash(key), |id| items[id] == *key).unwrap_or_else(|| {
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
        Interner { store: Store { players, ..Store::default() }, ..Interner::default() }
    }

    pub(super) fn payoffs(&mut self, payoffs: &[Rational]) -> u32 {
        assert_eq!(payoffs.len(), self.store.players.len(), "each player has a payoff");
        self.payoffs.find(hash(payoffs), |id| self.store.payoffs(id) == payoffs).unwrap_or_else(|| {
            self.store.payoffs.extend_from_slice(payoffs);
            self.payoffs.push(|id| hash(self.store.payoffs(id)))
        })
    }

    pub(super) fn menu(&mut self, actions: &[Label]) -> u32 {
        assert!(!actions.is_empty(), "a move has an action");
        self.menus.find(hash(actions), |id| *self.store.menus[id] == *actions).unwrap_or_else(|| {
            self.store.menus.push(actions.into());
            self.menus.push(|id| hash(&*self.store.menus[id]))
        })
    }

    pub(super) fn lottery(&mut self, lottery: &Lottery) -> u32 {
        assert!(!lottery.outcomes.is_empty() && lottery.outcomes.len() == lottery.probabilities.len());
        self.lotteries.intern(&mut self.store.lotteries, lottery)
    }
}
