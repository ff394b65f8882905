//! Eliminates a chain's states one by one, always that with the fewest ways in times ways out (Markowitz, 1957).
//!
//! Each pivot is the sum of the leak and the ways out, as in Grassmann, Taksar and Heyman (1985), so nothing is ever
//! subtracted and a tiny leak loses no digits.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::Rows;
use crate::math::{Control, Result};

/// The most entries that elimination may add, which bounds its memory.
const MAX_FILL: usize = 30_000_000;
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
        let (mut exits, mut entrances) = (vec![Vec::new(); size], vec![Vec::new(); size]);
        let (mut leaks, mut places) = (chain.leaks().to_vec(), vec![ABSENT; size]);
        for (state, exits) in exits.iter_mut().enumerate() {
            merge(state as u32, exits, chain.terms(state), &mut places, &mut entrances);
        }
        let cost = |exits: &Vec<_>, ways_in: usize| Reverse(exits.len() * ways_in);
        let mut ways_in: Vec<_> = entrances.iter().map(Vec::len).collect();
        let mut queue: BinaryHeap<_> = (0..size).map(|state| (cost(&exits[state], ways_in[state]), state)).collect();
        let (mut order, mut is_gone) = (Vec::with_capacity(size), vec![false; size]);
        let (mut work, mut checked, mut fill) = (0, 0, 0);
        while let Some((listed, state)) = queue.pop() {
            if is_gone[state] || listed != cost(&exits[state], ways_in[state]) {
                continue;
            }
            is_gone[state] = true;
            let (out, mut into) = (std::mem::take(&mut exits[state]), std::mem::take(&mut entrances[state]));
            let pivot = leaks[state] + out.iter().map(|exit| exit.1).sum::<f64>();
            into.retain(|entrance| !is_gone[entrance.0 as usize]);
            for (from, weight) in &mut into {
                let row = &mut exits[*from as usize];
                let at = row.iter().position(|exit| exit.0 as usize == state).expect("an entrance is an exit");
                *weight = row.swap_remove(at).1;
                let (share, before) = (*weight / pivot, row.len());
                leaks[*from as usize] += share * leaks[state];
                merge(*from, row, out.iter().map(|&(to, weight)| (to, share * weight)), &mut places, &mut entrances);
                row[before..].iter().for_each(|exit| ways_in[exit.0 as usize] += 1);
                (work, fill) = (work + row.len() + out.len(), fill + row.len() - before);
            }
            out.iter().for_each(|exit| ways_in[exit.0 as usize] -= 1);
            let neighbours = out.iter().chain(&into).map(|neighbour| neighbour.0 as usize);
            queue.extend(neighbours.map(|other| (cost(&exits[other], ways_in[other]), other)));
            (exits[state], entrances[state]) = (out, into);
            order.push((state as u32, pivot));
            if work > budget || fill > MAX_FILL {
                return Ok(None);
            }
            if work + order.len() > checked + (1 << 16) {
                control.check()?;
                checked = work + order.len();
            }
        }
        Ok(Some(Factors { order, exits, entrances }))
    }

    /// The chain's values for these rewards.
    pub fn solve(&self, mut values: Vec<f64>) -> Vec<f64> {
        for &(state, pivot) in &self.order {
            let reward = values[state as usize] / pivot;
            self.entrances[state as usize].iter().for_each(|&(from, weight)| values[from as usize] += weight * reward);
        }
        for &(state, pivot) in self.order.iter().rev() {
            let later: f64 = self.exits[state as usize].iter().map(|&(to, weight)| weight * values[to as usize]).sum();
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
    exits.iter().zip(0..).for_each(|(exit, place)| places[exit.0 as usize] = place);
    for (to, weight) in more.filter(|&(to, _)| to != state) {
        if let Some(exit) = exits.get_mut(places[to as usize] as usize) {
            exit.1 += weight;
        } else {
            places[to as usize] = exits.len() as u32;
            exits.push((to, weight));
            entrances[to as usize].push((state, 0.0));
        }
    }
    exits.iter().for_each(|exit| places[exit.0 as usize] = ABSENT);
}
