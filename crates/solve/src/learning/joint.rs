//! The joint play of a run: how much of it fell in each cell of the table.
//!
//! It is the sum of the outer products of the players' mixes. Those are gathered in blocks, and a second thread adds
//! up one block while the next is played.

use super::mix::independent;
use selten_game::Table;
use selten_math::vector::{self, Matrix};

const ROUNDS_IN_A_BLOCK: usize = 256;
/// Operations between two looks at the control.
const WORK_IN_A_BLOCK: usize = 1 << 25;
/// Below this many operations, waking a thread costs more than it saves.
const WORK_FOR_A_THREAD: usize = 1 << 19;

pub(super) struct JointPlay {
    /// A row for each profile of the first players, and a column for each profile of the rest.
    sum: Matrix,
    filling: Block,
    full: Block,
}

impl JointPlay {
    /// `work` is the operations in a round, apart from finding the gains.
    pub fn new(table: &Table, work: usize) -> JointPlay {
        // The squarer the matrix, the shorter are the two factors of an outer product.
        let sizes = table.sizes();
        let splits =
            (0..sizes.len()).map(|split| (split, sizes[..split].iter().product::<usize>()));
        let squarest = splits.min_by_key(|&(_, rows)| rows + table.cells() / rows);
        let (split, rows) = squarest.expect("a game has a player");
        let sum = Matrix::zeros(rows, table.cells() / rows);

        let work = sizes.len() * table.cells() + work + 16 * (rows + sum.columns());
        let capacity = (WORK_IN_A_BLOCK / work).clamp(1, ROUNDS_IN_A_BLOCK);
        JointPlay {
            filling: Block::new(&sum, split, capacity),
            full: Block::new(&sum, split, capacity),
            sum,
        }
    }

    /// The most rounds that one call of [`JointPlay::fill`] takes.
    pub fn capacity(&self) -> u64 {
        self.filling.first.rows() as u64
    }

    /// Lets `play` fill a block, while the one before it is added to the sum.
    pub fn fill<T>(&mut self, play: impl FnOnce(&mut Block) -> T) -> T {
        let JointPlay { sum, filling, full } = self;
        let work = full.mixed * sum.rows() * sum.columns();
        let answer = if work >= WORK_FOR_A_THREAD && rayon::current_num_threads() > 1 {
            rayon::in_place_scope(|scope| {
                scope.spawn(|_| full.empty_into(sum));
                play(filling)
            })
        } else {
            full.empty_into(sum);
            play(filling)
        };
        std::mem::swap(filling, full);
        answer
    }

    /// The share of the play in each cell, after these rounds.
    pub fn shares(&mut self, rounds: u64) -> Vec<f64> {
        self.full.empty_into(&mut self.sum);
        let mut shares = Vec::with_capacity(self.sum.rows() * self.sum.columns());
        for row in 0..self.sum.rows() {
            let totals = self.sum.row(row).iter();
            shares.extend(totals.map(|total| total / rounds as f64));
        }
        shares
    }
}

/// Rounds that are not yet in the sum.
pub(super) struct Block {
    /// The players before this one are the first players.
    split: usize,
    /// A row for each round of mixes: how the first players play together, and how the rest do.
    first: Matrix,
    rest: Matrix,
    mixed: usize,
    /// The rounds in which everybody drew.
    cells: Vec<usize>,
}

impl Block {
    fn new(sum: &Matrix, split: usize, capacity: usize) -> Block {
        Block {
            split,
            first: Matrix::zeros(capacity, sum.rows()),
            rest: Matrix::zeros(capacity, sum.columns()),
            mixed: 0,
            cells: Vec::new(),
        }
    }

    #[inline]
    pub fn add_cell(&mut self, cell: usize) {
        self.cells.push(cell);
    }

    #[inline]
    pub fn add_mixes(&mut self, mixes: &[Vec<f64>]) {
        let (first, rest) = mixes.split_at(self.split);
        independent(first.iter(), self.first.row_mut(self.mixed));
        independent(rest.iter(), self.rest.row_mut(self.mixed));
        self.mixed += 1;
    }

    fn empty_into(&mut self, sum: &mut Matrix) {
        sum.add_outer_products(&self.first, &self.rest, self.mixed);
        self.mixed = 0;
        let columns = sum.columns();
        for cell in self.cells.drain(..) {
            sum.row_mut(cell / columns)[cell % columns] += 1.0;
        }
    }
}

/// Each player's average mix, from the share of the play in each cell.
pub(super) fn marginals(table: &Table, shares: &[f64]) -> Vec<Vec<f64>> {
    let mut mixes = Vec::new();
    for (player, size) in table.sizes().into_iter().enumerate() {
        // The player's actions take turns, each for one stride of cells.
        let strides = shares.chunks_exact(table.stride(player));
        let mut mix = vec![0.0; size];
        for (cells, action) in strides.zip((0..size).cycle()) {
            mix[action] += vector::sum(cells);
        }
        mixes.push(mix);
    }
    mixes
}
