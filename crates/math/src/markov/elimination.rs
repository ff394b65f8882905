//! Eliminates a chain's states one by one, always that with the fewest ways in times ways out (Markowitz, 1957).
//!
//! The weights are floats, rationals or formulas. In floats each pivot is the sum of the leak and the ways out, as in
//! Grassmann, Taksar and Heyman (1985), so nothing is ever subtracted and a tiny leak loses no digits. Exact arithmetic
//! keeps one less the weight of staying, which takes fewer operations.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::{Rows, dense};
use crate::{Control, Result, vector};

/// The most entries that elimination in floats may add, which bounds its memory.
const MAX_FILL: usize = 30_000_000;
/// What is left is copied to a full matrix if it has this many states, and the next leads to one in so many of them.
const DENSE: std::ops::Range<usize> = 32..3000;
const SPARSEST_DENSE: usize = 8;
/// The cube of a full matrix's size, for each operation on sparse rows that takes as long.
const DENSE_SPEED: usize = 64;
/// The operations in floats between two looks at the handle.
const BETWEEN_CHECKS: usize = 1 << 16;
const ABSENT: u32 = u32::MAX;

/// The arithmetic of a chain's weights and values. The default is zero.
pub trait Weight: Clone + Default {
    const IS_EXACT: bool;

    fn plus(&self, other: &Self) -> Self;
    fn minus(&self, other: &Self) -> Self;
    fn times(&self, other: &Self) -> Self;
    fn over(&self, other: &Self) -> Self;
}

impl Weight for f64 {
    const IS_EXACT: bool = false;

    fn plus(&self, other: &f64) -> f64 {
        self + other
    }

    fn minus(&self, other: &f64) -> f64 {
        self - other
    }

    fn times(&self, other: &f64) -> f64 {
        self * other
    }

    fn over(&self, other: &f64) -> f64 {
        self / other
    }
}

/// A chain with all its states eliminated, which gives its values for any rewards.
pub(super) struct Factors<T> {
    /// Each state with its pivot, in the order in which they went.
    order: Vec<(u32, T)>,
    /// By state, when it went: the states that it led to, with their weights.
    exits: Vec<Vec<(u32, T)>>,
    /// By state, when it went: the states that led to it, with their weights over its pivot.
    entrances: Vec<Vec<(u32, T)>>,
}

impl<T: Weight> Factors<T> {
    /// The chain's values for these rewards.
    pub fn solve(&self, mut values: Vec<T>, control: &Control) -> Result<Vec<T>> {
        // Each state hands its reward to those that led to it.
        for &(state, _) in &self.order {
            check_if_exact::<T>(control)?;
            let reward = std::mem::take(&mut values[state as usize]);
            for (from, share) in &self.entrances[state as usize] {
                let from = *from as usize;
                values[from] = values[from].plus(&share.times(&reward));
            }
            values[state as usize] = reward;
        }

        // A state led only to those that went after it.
        for (state, pivot) in self.order.iter().rev() {
            check_if_exact::<T>(control)?;
            let state = *state as usize;
            let mut total = std::mem::take(&mut values[state]);
            for (to, weight) in &self.exits[state] {
                total = total.plus(&weight.times(&values[*to as usize]));
            }
            values[state] = total.over(pivot);
        }
        Ok(values)
    }
}

impl Factors<f64> {
    /// Nothing, if it takes more operations than `budget`.
    pub fn within(budget: usize, chain: &Rows, control: &Control) -> Result<Option<Factors<f64>>> {
        let leaks = chain.leaks().to_vec();
        let mut rest = Elimination::new(leaks, |state| chain.terms(state), control)?;
        let mut checked = 0;
        while let Some(state) = rest.cheapest() {
            let gone = rest.factors.order.len();
            let left = chain.len() - gone;
            if DENSE.contains(&left) && rest.factors.exits[state].len() * SPARSEST_DENSE > left {
                if rest.work + left.pow(3) / DENSE_SPEED > budget {
                    return Ok(None);
                }
                return rest.finish_densely(control).map(Some);
            }

            rest.eliminate(state, control)?;
            if rest.work > budget || rest.fill > MAX_FILL {
                return Ok(None);
            }
            if rest.work + gone > checked + BETWEEN_CHECKS {
                control.check()?;
                checked = rest.work + gone;
            }
        }
        Ok(Some(rest.factors))
    }
}

/// A chain from which some states have gone.
pub(super) struct Elimination<T> {
    /// A state that is left has its present exits here, and its entrances without their weights.
    factors: Factors<T>,
    /// By state: in floats its leak, and otherwise one less its weight on itself.
    diagonal: Vec<T>,
    is_gone: Vec<bool>,
    /// By state: how many of those that are left lead to it.
    ways_in: Vec<usize>,
    /// States by their cost, which may be out of date.
    queue: BinaryHeap<(Reverse<usize>, usize)>,
    /// By state: its place in the row that is being added to.
    places: Vec<u32>,
    /// The operations so far, and the entries that they have added.
    work: usize,
    fill: usize,
}

impl<T: Weight> Elimination<T> {
    /// `diagonal` has the leaks for floats, and ones otherwise.
    pub fn new<I: Iterator<Item = (u32, T)>>(
        diagonal: Vec<T>,
        exits: impl Fn(usize) -> I,
        control: &Control,
    ) -> Result<Elimination<T>> {
        let size = diagonal.len();
        let mut all = Elimination {
            factors: Factors {
                order: Vec::with_capacity(size),
                exits: vec![Vec::new(); size],
                entrances: vec![Vec::new(); size],
            },
            diagonal,
            is_gone: vec![false; size],
            ways_in: vec![0; size],
            queue: BinaryHeap::new(),
            places: vec![ABSENT; size],
            work: 0,
            fill: 0,
        };
        for state in 0..size {
            check_if_exact::<T>(control)?;
            all.add_exits(state, exits(state));
        }
        all.queue = (0..size).map(|state| all.rank(state)).collect();
        Ok(all)
    }

    /// Eliminates every state, whatever it costs.
    pub fn finish(mut self, control: &Control) -> Result<Factors<T>> {
        while let Some(state) = self.cheapest() {
            self.eliminate(state, control)?;
        }
        Ok(self.factors)
    }

    /// The cheaper a state is to eliminate the higher it ranks, and among equals the later.
    fn rank(&self, state: usize) -> (Reverse<usize>, usize) {
        let cost = self.factors.exits[state].len() * self.ways_in[state];
        (Reverse(cost), state)
    }

    fn cheapest(&mut self) -> Option<usize> {
        loop {
            let listed = self.queue.pop()?;
            let state = listed.1;
            if !self.is_gone[state] && listed == self.rank(state) {
                return Some(state);
            }
        }
    }

    fn eliminate(&mut self, state: usize, control: &Control) -> Result<()> {
        self.is_gone[state] = true;
        let exits = std::mem::take(&mut self.factors.exits[state]);
        let mut entrances = std::mem::take(&mut self.factors.entrances[state]);
        entrances.retain(|&(from, _)| !self.is_gone[from as usize]);
        let mut pivot = self.diagonal[state].clone();
        if !T::IS_EXACT {
            for (_, weight) in &exits {
                pivot = pivot.plus(weight);
            }
        }

        // What led to this state now leads to where it leads.
        for (from, share) in &mut entrances {
            check_if_exact::<T>(control)?;
            let from = *from as usize;
            let row = &mut self.factors.exits[from];
            let place = row.iter().position(|&(to, _)| to as usize == state);
            let (_, weight) = row.swap_remove(place.expect("an entrance is an exit"));
            let before = row.len();
            *share = weight.over(&pivot);
            if !T::IS_EXACT {
                self.diagonal[from] = self.diagonal[from].plus(&share.times(&self.diagonal[state]));
            }
            self.add_exits(from, exits.iter().map(|(to, own)| (*to, share.times(own))));

            let after = self.factors.exits[from].len();
            self.work += after + exits.len();
            self.fill += after - before;
        }

        // Only the costs of its neighbours have changed.
        for &(to, _) in &exits {
            self.ways_in[to as usize] -= 1;
        }
        for &(neighbour, _) in exits.iter().chain(&entrances) {
            self.queue.push(self.rank(neighbour as usize));
        }
        self.factors.exits[state] = exits;
        self.factors.entrances[state] = entrances;
        self.factors.order.push((state as u32, pivot));
        Ok(())
    }

    /// Adds weights to a state's exits, with new ones at the end.
    fn add_exits(&mut self, state: usize, more: impl Iterator<Item = (u32, T)>) {
        let exits = &mut self.factors.exits[state];
        let places = &mut self.places[..];
        for (&(to, _), place) in exits.iter().zip(0..) {
            places[to as usize] = place;
        }
        for (to, weight) in more {
            let target = to as usize;
            if target == state {
                // In floats, the leak and the other exits imply this weight.
                if T::IS_EXACT {
                    self.diagonal[state] = self.diagonal[state].minus(&weight);
                }
            } else if let Some((_, old)) = exits.get_mut(places[target] as usize) {
                *old = old.plus(&weight);
            } else {
                places[target] = exits.len() as u32;
                exits.push((to, weight));
                self.factors.entrances[target].push((state as u32, T::default()));
                self.ways_in[target] += 1;
            }
        }
        for &(to, _) in exits.iter() {
            places[to as usize] = ABSENT;
        }
    }
}

impl Elimination<f64> {
    /// Eliminates the states that are left in a full matrix, whose state 0 is where the leaks lead.
    fn finish_densely(mut self, control: &Control) -> Result<Factors<f64>> {
        let mut states: Vec<u32> = (0..self.is_gone.len() as u32).collect();
        states.retain(|&state| !self.is_gone[state as usize]);
        states.sort_by_key(|&state| self.rank(state as usize));
        for (&state, place) in states.iter().zip(1..) {
            self.places[state as usize] = place;
        }

        let size = states.len() + 1;
        let mut matrix = vec![0.0; size * size];
        let mut factors = self.factors;
        for (&state, row) in states.iter().zip(matrix.chunks_exact_mut(size).skip(1)) {
            row[0] = self.diagonal[state as usize];
            for (to, weight) in factors.exits[state as usize].drain(..) {
                row[self.places[to as usize] as usize] = weight;
            }
            factors.entrances[state as usize].clear();
        }
        for rows in dense::panels(size) {
            control.check()?;
            vector::vectorized(
                #[inline(always)]
                || dense::eliminate(&mut matrix, size, rows.clone()),
            );
        }

        // The factors go back to sparse rows.
        for (place, &state) in states.iter().enumerate().rev() {
            let row = &matrix[(place + 1) * size + 1..][..states.len()];
            for (column, (&other, &weight)) in states.iter().zip(row).enumerate() {
                if weight != 0.0 && column < place {
                    factors.exits[state as usize].push((other, weight));
                } else if weight != 0.0 && column > place {
                    factors.entrances[other as usize].push((state, weight));
                }
            }
            factors.order.push((state, row[place].recip()));
        }
        Ok(factors)
    }
}

/// One exact operation can take as long as thousands in floats.
#[inline(always)]
fn check_if_exact<T: Weight>(control: &Control) -> Result<()> {
    if T::IS_EXACT { control.check() } else { Ok(()) }
}
