//! Eliminates a chain's states one by one, always that with the fewest ways in times ways out (Markowitz, 1957).
//!
//! Each pivot is the sum of the leak and the ways out, as in Grassmann, Taksar and Heyman (1985), so nothing is ever
//! subtracted and a tiny leak loses no digits.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::Rows;
use crate::{Control, Result, vector};

/// The most entries that elimination may add, which bounds its memory.
const MAX_FILL: usize = 30_000_000;
/// What is left is copied to a full matrix if it has this many states, and the next leads to one in so many of them.
const DENSE: [usize; 2] = [32, 3000];
const SPARSEST_DENSE: usize = 8;
/// The cube of a full matrix's size, for each operation on sparse rows that takes as long.
const DENSE_SPEED: usize = 64;
const ABSENT: u32 = u32::MAX;

pub(super) struct Factors {
    /// Each state with its pivot, in the order in which they went.
    order: Vec<(u32, f64)>,
    /// By state, when it went: the states that it led to, and those that led to it, with their weights.
    exits: Vec<Vec<(u32, f64)>>,
    entrances: Vec<Vec<(u32, f64)>>,
}

impl Factors {
    /// Nothing, if it takes more operations than `budget`.
    pub fn new(chain: &Rows, budget: usize, control: &Control) -> Result<Option<Factors>> {
        let size = chain.len();
        let mut exits = vec![Vec::new(); size];
        let mut entrances = vec![Vec::new(); size];
        let mut leaks = chain.leaks().to_vec();
        let mut places = vec![ABSENT; size];
        for (state, exits) in exits.iter_mut().enumerate() {
            merge(
                state as u32,
                exits,
                chain.terms(state),
                &mut places,
                &mut entrances,
            );
        }
        let cost = |exits: &Vec<_>, ways_in: usize| Reverse(exits.len() * ways_in);
        let mut ways_in: Vec<_> = entrances.iter().map(Vec::len).collect();
        let mut queue: BinaryHeap<_> = (0..size)
            .map(|state| (cost(&exits[state], ways_in[state]), state))
            .collect();
        let mut order = Vec::with_capacity(size);
        let mut is_gone = vec![false; size];
        let mut work = 0;
        let mut checked = 0;
        let mut fill = 0;
        while let Some((listed, state)) = queue.pop() {
            if is_gone[state] || listed != cost(&exits[state], ways_in[state]) {
                continue;
            }
            let left = size - order.len();
            if (DENSE[0]..DENSE[1]).contains(&left) && exits[state].len() * SPARSEST_DENSE > left {
                if work + left.pow(3) / DENSE_SPEED > budget {
                    return Ok(None);
                }
                let mut rest: Vec<_> = (0..size).filter(|&state| !is_gone[state]).collect();
                rest.sort_by_key(|&state| exits[state].len() * ways_in[state]);
                let mut factors = Factors {
                    order,
                    exits,
                    entrances,
                };
                factors.finish_densely(&rest, &leaks, control)?;
                return Ok(Some(factors));
            }
            is_gone[state] = true;
            let out = std::mem::take(&mut exits[state]);
            let mut into = std::mem::take(&mut entrances[state]);
            let pivot = leaks[state] + out.iter().map(|exit| exit.1).sum::<f64>();
            into.retain(|entrance| !is_gone[entrance.0 as usize]);
            for (from, weight) in &mut into {
                let row = &mut exits[*from as usize];
                let at = row
                    .iter()
                    .position(|exit| exit.0 as usize == state)
                    .expect("an entrance is an exit");
                *weight = row.swap_remove(at).1;
                let share = *weight / pivot;
                let before = row.len();
                leaks[*from as usize] += share * leaks[state];
                merge(
                    *from,
                    row,
                    out.iter().map(|&(to, weight)| (to, share * weight)),
                    &mut places,
                    &mut entrances,
                );
                row[before..]
                    .iter()
                    .for_each(|exit| ways_in[exit.0 as usize] += 1);
                work = work + row.len() + out.len();
                fill = fill + row.len() - before;
            }
            out.iter().for_each(|exit| ways_in[exit.0 as usize] -= 1);
            let neighbours = out
                .iter()
                .chain(&into)
                .map(|neighbour| neighbour.0 as usize);
            queue.extend(neighbours.map(|other| (cost(&exits[other], ways_in[other]), other)));
            exits[state] = out;
            entrances[state] = into;
            order.push((state as u32, pivot));
            if work > budget || fill > MAX_FILL {
                return Ok(None);
            }
            if work + order.len() > checked + (1 << 16) {
                control.check()?;
                checked = work + order.len();
            }
        }
        Ok(Some(Factors {
            order,
            exits,
            entrances,
        }))
    }

    fn finish_densely(&mut self, rest: &[usize], leaks: &[f64], control: &Control) -> Result<()> {
        let size = rest.len();
        let mut places = vec![0; leaks.len()];
        rest.iter()
            .enumerate()
            .for_each(|(place, &state)| places[state] = place);
        // Each row ends with its leak. Rows are finished one at a time, so that the one in hand stays in the cache.
        let mut rows = vec![0.0; size * (size + 1)];
        let mut pivots = Vec::with_capacity(size);
        rest.iter().for_each(|&state| self.entrances[state].clear());
        for (place, &state) in rest.iter().enumerate() {
            control.check()?;
            let (above, row) = rows[..(place + 1) * (size + 1)].split_at_mut(place * (size + 1));
            self.exits[state]
                .drain(..)
                .for_each(|(to, weight)| row[places[to as usize]] = weight);
            row[size] = leaks[state];
            vector::vectorized(
                #[inline(always)]
                || {
                    for (earlier, (other, pivot)) in
                        above.chunks_exact(size + 1).zip(&pivots).enumerate()
                    {
                        let weight = row[earlier];
                        if weight != 0.0 {
                            self.entrances[rest[earlier]].push((state as u32, weight));
                            vector::add_scaled(
                                &mut row[earlier + 1..],
                                weight / pivot,
                                &other[earlier + 1..],
                            );
                        }
                    }
                },
            );
            let later = rest[place + 1..]
                .iter()
                .map(|&to| to as u32)
                .zip(row[place + 1..].iter().copied());
            self.exits[state].extend(later.filter(|exit| exit.1 != 0.0));
            pivots.push(vector::sum(&row[place + 1..]));
            self.order.push((state as u32, pivots[place]));
        }
        Ok(())
    }

    /// The chain's values for these rewards.
    pub fn solve(&self, mut values: Vec<f64>) -> Vec<f64> {
        for &(state, pivot) in &self.order {
            let reward = values[state as usize] / pivot;
            self.entrances[state as usize]
                .iter()
                .for_each(|&(from, weight)| values[from as usize] += weight * reward);
        }
        for &(state, pivot) in self.order.iter().rev() {
            let later: f64 = self.exits[state as usize]
                .iter()
                .map(|&(to, weight)| weight * values[to as usize])
                .sum();
            values[state as usize] = (values[state as usize] + later) / pivot;
        }
        values
    }
}

/// Adds weights to a state's exits, with new ones at the end. Its weight on itself is implied by the others.
fn merge(
    state: u32,
    exits: &mut Vec<(u32, f64)>,
    more: impl Iterator<Item = (u32, f64)>,
    places: &mut [u32],
    entrances: &mut [Vec<(u32, f64)>],
) {
    exits
        .iter()
        .zip(0..)
        .for_each(|(exit, place)| places[exit.0 as usize] = place);
    for (to, weight) in more.filter(|&(to, _)| to != state) {
        if let Some(exit) = exits.get_mut(places[to as usize] as usize) {
            exit.1 += weight;
        } else {
            places[to as usize] = exits.len() as u32;
            exits.push((to, weight));
            entrances[to as usize].push((state, 0.0));
        }
    }
    exits
        .iter()
        .for_each(|exit| places[exit.0 as usize] = ABSENT);
}
