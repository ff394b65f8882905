//! Sparse rows, each worth a reward plus a weighted sum of values.

use std::ops::Range;

use rayon::prelude::*;

use super::ROWS_IN_A_PIECE;
use crate::vector::{larger, max, min, scale};

/// Values as a common offset plus small differences. Near a discount of 1 the offset is huge, and keeping it apart
/// keeps the digits of the differences, on which every choice depends.
#[derive(Clone, Debug, PartialEq)]
pub struct Values {
    pub offset: f64,
    pub relative: Vec<f64>,
}

impl Values {
    pub fn zeros(count: usize) -> Values {
        Values {
            offset: 0.0,
            relative: vec![0.0; count],
        }
    }

    pub fn at(&self, index: usize) -> f64 {
        self.offset + self.relative[index]
    }

    /// The largest of the differences, without its sign.
    pub fn spread(&self) -> f64 {
        max(&self.relative).max(-min(&self.relative))
    }

    /// Moves what the values have in common into the offset.
    pub fn centre(&mut self) {
        let low = min(&self.relative);
        let high = max(&self.relative);
        if low * high > 0.0 {
            let offset = self.offset + (low + high) / 2.0;
            for value in &mut self.relative {
                *value -= offset - self.offset;
            }
            self.offset = offset;
        }
    }
}

#[derive(Clone, Debug)]
pub struct Rows {
    starts: Vec<u32>,
    targets: Vec<u32>,
    weights: Vec<f64>,
    rewards: Vec<f64>,
    /// One less the sum of the row's weights, found without subtracting.
    leaks: Vec<f64>,
    longest: usize,
    largest_reward: f64,
    leak_range: [f64; 2],
}

/// A run of rows that one thread writes.
struct Piece<'a> {
    first: usize,
    rewards: &'a mut [f64],
    leaks: &'a mut [f64],
    targets: &'a mut [u32],
    weights: &'a mut [f64],
}

impl Piece<'_> {
    /// Makes the row `own`, whose terms begin at `start` here, a copy of a row of `source`.
    #[inline(always)]
    fn copy(&mut self, own: usize, start: usize, source: &Rows, row: usize) {
        for (slot, (target, weight)) in (start..).zip(source.terms(row)) {
            self.targets[slot] = target;
            self.weights[slot] = weight;
        }
        self.rewards[own - self.first] = source.rewards[row];
        self.leaks[own - self.first] = source.leaks[row];
    }
}

impl Default for Rows {
    fn default() -> Rows {
        Rows {
            starts: vec![0],
            targets: Vec::new(),
            weights: Vec::new(),
            rewards: Vec::new(),
            leaks: Vec::new(),
            longest: 0,
            largest_reward: 0.0,
            leak_range: [1.0, 0.0],
        }
    }
}

impl Rows {
    pub fn len(&self) -> usize {
        self.rewards.len()
    }

    pub fn is_empty(&self) -> bool {
        self.rewards.is_empty()
    }

    /// The rewards and the weights together.
    pub fn entries(&self) -> usize {
        self.len() + self.targets.len()
    }

    pub fn push(&mut self, reward: f64, leak: f64, terms: impl IntoIterator<Item = (u32, f64)>) {
        for (target, weight) in terms {
            self.targets.push(target);
            self.weights.push(weight);
        }
        self.close(reward, leak);
    }

    /// Adds the row that is worth this mixture of rows of `source`.
    pub fn push_mixture(&mut self, source: &Rows, mixture: impl IntoIterator<Item = (usize, f64)>) {
        let mut reward = 0.0;
        let mut leak = 0.0;
        for (row, share) in mixture.into_iter().filter(|&(_, share)| share > 0.0) {
            for (target, weight) in source.terms(row) {
                self.targets.push(target);
                self.weights.push(share * weight);
            }
            reward += share * source.rewards[row];
            leak += share * source.leaks[row];
        }
        self.close(reward, leak);
    }

    #[inline]
    fn close(&mut self, reward: f64, leak: f64) {
        self.starts.push(self.targets.len() as u32);
        self.longest = self.longest.max(self.span(self.len()).len());
        self.largest_reward = larger(self.largest_reward, reward.abs());
        self.leak_range = [
            -larger(-self.leak_range[0], -leak),
            larger(self.leak_range[1], leak),
        ];
        self.rewards.push(reward);
        self.leaks.push(leak);
    }

    /// Becomes these rows of `source`, from having been the rows `before`, which are none for new ones.
    pub fn select(&mut self, source: &Rows, rows: &[u32], before: &[u32]) {
        // If every row keeps its length, only those that change are copied.
        let fits = !before.is_empty()
            && (source.is_even()
                || rows
                    .iter()
                    .zip(before)
                    .all(|(&new, &old)| new == old || source.length(new) == source.length(old)));
        if !fits {
            self.make_room(source, rows);
        }

        // Each piece of the rows has its own slices to write to.
        let starts = &self.starts;
        let mut targets = &mut self.targets[..];
        let mut weights = &mut self.weights[..];
        let rewards = self.rewards.chunks_mut(ROWS_IN_A_PIECE);
        let leaks = self.leaks.chunks_mut(ROWS_IN_A_PIECE);
        let mut pieces = Vec::new();
        for ((rewards, leaks), first) in rewards.zip(leaks).zip((0..).step_by(ROWS_IN_A_PIECE)) {
            let terms = ..(starts[first + rewards.len()] - starts[first]) as usize;
            pieces.push(Piece {
                first,
                rewards,
                leaks,
                targets: targets
                    .split_off_mut(terms)
                    .expect("the rows hold these terms"),
                weights: weights
                    .split_off_mut(terms)
                    .expect("the rows hold these terms"),
            });
        }
        pieces.into_par_iter().for_each(|mut piece| {
            for own in piece.first..piece.first + piece.rewards.len() {
                if !fits || rows[own] != before[own] {
                    let start = (starts[own] - starts[piece.first]) as usize;
                    piece.copy(own, start, source, rows[own] as usize);
                }
            }
        });
        self.largest_reward = source.largest_reward;
        self.leak_range = [min(&self.leaks), max(&self.leaks)];
    }

    /// Becomes zeros in the shape of these rows of `source`.
    fn make_room(&mut self, source: &Rows, rows: &[u32]) {
        let is_even = source.is_even();
        let mut terms = 0;
        self.starts = Vec::with_capacity(rows.len() + 1);
        self.starts.push(0);
        self.longest = 0;
        for &row in rows {
            let length = if is_even {
                source.longest
            } else {
                source.length(row)
            };
            terms += length;
            self.starts.push(terms as u32);
            self.longest = self.longest.max(length);
        }
        self.targets = vec![0; terms];
        self.weights = vec![0.0; terms];
        self.rewards = vec![0.0; rows.len()];
        self.leaks = vec![0.0; rows.len()];
    }

    /// Whether all rows have the same length.
    fn is_even(&self) -> bool {
        self.targets.len() == self.longest * self.len()
    }

    fn length(&self, row: u32) -> usize {
        self.span(row as usize).len()
    }

    /// The chain with these rewards that also stops after each step with a chance of one in `length`.
    pub fn shortened(mut self, rewards: &[f64], length: f64) -> Rows {
        let stop = 1.0 / length;
        scale(&mut self.weights, 1.0 - stop);
        for leak in self.leaks.iter_mut().chain(&mut self.leak_range) {
            *leak = stop + (1.0 - stop) * *leak;
        }
        self.rewards.copy_from_slice(rewards);
        Rows {
            largest_reward: max(rewards).max(-min(rewards)),
            ..self
        }
    }

    /// The same weights, with a reward of 1 in every row.
    pub fn counting_steps(&self) -> Rows {
        Rows {
            rewards: vec![1.0; self.len()],
            largest_reward: 1.0,
            ..self.clone()
        }
    }

    #[inline(always)]
    fn span(&self, row: usize) -> Range<usize> {
        self.starts[row] as usize..self.starts[row + 1] as usize
    }

    #[inline(always)]
    pub fn terms(&self, row: usize) -> impl Iterator<Item = (u32, f64)> + '_ {
        self.targets[self.span(row)]
            .iter()
            .copied()
            .zip(self.weights[self.span(row)].iter().copied())
    }

    pub fn reward(&self, row: usize) -> f64 {
        self.rewards[row]
    }

    pub fn leaks(&self) -> &[f64] {
        &self.leaks
    }

    pub fn least_leak(&self) -> f64 {
        self.leak_range[0]
    }

    /// Whether raising all values alike raises the worth of all rows alike, and by less.
    pub fn has_even_leak(&self) -> bool {
        self.leak_range[0] > 1e-100 && self.leak_range[1] <= self.leak_range[0] * (1.0 + 1e-9)
    }

    /// Without its sign.
    pub fn largest_reward(&self) -> f64 {
        self.largest_reward
    }

    #[inline(always)]
    pub fn weighted_sum(&self, row: usize, values: &[f64]) -> f64 {
        self.terms(row).fold(0.0, |sum, (target, weight)| {
            sum + weight * values[target as usize]
        })
    }

    /// Less the offset.
    #[inline(always)]
    pub fn worth(&self, row: usize, values: &Values) -> f64 {
        self.rewards[row] - self.leaks[row] * values.offset
            + self.weighted_sum(row, &values.relative)
    }

    /// [`Rows::worth`] of the rows from `first` on.
    pub fn worths(&self, first: usize, values: &Values, worths: &mut [f64]) {
        let rows = first..first + worths.len();
        let terms = self.starts[rows.start] as usize..self.starts[rows.end] as usize;
        self.worths_at_level(first, values.offset, worths);
        let targets = &self.targets[terms.clone()];
        let weights = &self.weights[terms.clone()];

        // Short rows of one length need no loop each.
        match (terms.len() == self.longest * worths.len()).then_some(self.longest) {
            Some(1) => add_even_rows::<1>(targets, weights, &values.relative, worths),
            Some(2) => add_even_rows::<2>(targets, weights, &values.relative, worths),
            Some(3) => add_even_rows::<3>(targets, weights, &values.relative, worths),
            Some(4) => add_even_rows::<4>(targets, weights, &values.relative, worths),
            _ => {
                for (worth, row) in worths.iter_mut().zip(rows) {
                    *worth += self.weighted_sum(row, &values.relative);
                }
            }
        }
    }

    /// The same where every value equals the offset.
    fn worths_at_level(&self, first: usize, offset: f64, worths: &mut [f64]) {
        let rewards = worths.iter_mut().zip(&self.rewards[first..]);

        // These loops wait for memory, so it pays not to read leaks that are all the same.
        let [least, most] = self.leak_range;
        if least == most {
            for (worth, reward) in rewards {
                *worth = reward - least * offset;
            }
        } else {
            for ((worth, reward), leak) in rewards.zip(&self.leaks[first..]) {
                *worth = reward - leak * offset;
            }
        }
    }

    /// The size of the numbers that go into a row's worth, times the precision of floats.
    pub fn precision(&self, values: &Values) -> f64 {
        f64::EPSILON
            * (self.largest_reward + self.leak_range[1] * values.offset.abs() + values.spread())
    }

    /// A bound on how far a row's worth less a value is from the truth, if the row is the rounding of an exact one.
    pub fn rounding(&self, values: &Values) -> f64 {
        // Each part counts once for each rounding that it goes through, from the exact row to the last subtraction.
        let leaked = self.leak_range[1] * values.offset.abs();
        let sums = self.longest as f64 + 8.0;
        f64::EPSILON / 2.0 * (4.0 * self.largest_reward + 9.0 * leaked + sums * values.spread())
    }
}

#[inline(always)]
fn add_even_rows<const LENGTH: usize>(
    targets: &[u32],
    weights: &[f64],
    values: &[f64],
    sums: &mut [f64],
) {
    for ((sum, targets), weights) in sums
        .iter_mut()
        .zip(targets.as_chunks::<LENGTH>().0)
        .zip(weights.as_chunks::<LENGTH>().0)
    {
        *sum += targets
            .iter()
            .zip(weights)
            .map(|(&target, weight)| weight * values[target as usize])
            .sum::<f64>();
    }
}
