//! A table's payoffs in floats on [0, 1], laid out so that what each action earns is one product.

use super::mix::independent;
use super::regrets::{self, Regrets};
use super::scale::Scale;
use selten_game::Table;
use selten_math::vector::{self, Matrix};
use selten_math::{Control, Result};

pub(super) struct Payoffs<'a> {
    pub table: &'a Table,
    pub scales: Vec<Scale>,
    /// For each player, a row for each own action and a column for each profile of the others.
    matrices: Vec<Matrix>,
    /// There are two players, and on [0, 1] each gets what the other does not.
    pub is_zero_sum: bool,
    /// Room for the probability of each profile of the others.
    product: Vec<f64>,
}

impl<'a> Payoffs<'a> {
    pub fn new(table: &'a Table, control: &Control) -> Result<Payoffs<'a>> {
        let mut scales = Vec::new();
        let mut matrices = Vec::new();
        for player in 0..table.players().len() {
            let payoffs = table.payoffs(player);
            let scale = Scale::of(payoffs)?;
            let matrix = by_own_action(table, player, control, |cell| {
                scale.normalize(&payoffs[cell])
            })?;
            matrices.push(matrix);
            scales.push(scale);
        }

        // Payoffs that are all equal are scaled to 0 for both players, and those do not add up to 1.
        let is_zero_sum =
            scales.len() == 2 && !scales[0].range().is_zero() && table.constant_sum().is_some();
        Ok(Payoffs {
            table,
            scales,
            matrices,
            is_zero_sum,
            product: Vec::new(),
        })
    }

    /// What each action of each player earns against the others' mixes.
    pub fn gains(&mut self, mixes: &[Vec<f64>], gains: &mut [Vec<f64>]) {
        // In a zero-sum game one pass over one matrix serves both players.
        if self.is_zero_sum
            && let [row, column] = gains
        {
            self.matrices[0].times_both(&mixes[0], &mixes[1], row, column);
            for gain in column {
                *gain = 1.0 - *gain;
            }
            return;
        }
        for (player, gains) in gains.iter_mut().enumerate() {
            self.gains_of(player, mixes, gains);
        }
    }

    /// What each of a player's actions earns against the others' mixes.
    pub fn gains_of(&mut self, player: usize, mixes: &[Vec<f64>], gains: &mut [f64]) {
        let matrix = &self.matrices[player];
        if mixes.len() == 2 {
            matrix.times(&mixes[1 - player], gains);
            return;
        }
        let others = mixes[..player].iter().chain(&mixes[player + 1..]);
        self.product.resize(matrix.columns(), 0.0);
        independent(others, &mut self.product);
        matrix.times(&self.product, gains);
    }

    /// What each of a player's actions earns against the others' actions in one cell.
    pub fn gains_in(&self, player: usize, cell: usize, gains: &mut [f64]) {
        let stride = self.table.stride(player);
        let column = cell / (stride * gains.len()) * stride + cell % stride;
        for (action, gain) in gains.iter_mut().enumerate() {
            *gain = self.matrices[player].row(action)[column];
        }
    }

    /// The most that one player gains by leaving a profile, in the game's units.
    pub fn nash_gap(&mut self, mixes: &[Vec<f64>]) -> f64 {
        let mut gains = mixes.to_vec();
        self.gains(mixes, &mut gains);
        let mut gap = 0.0f64;
        for (player, scale) in self.scales.iter().enumerate() {
            let best = vector::max(&gains[player]);
            let actual = vector::dot(&gains[player], &mixes[player]);
            gap = gap.max(scale.difference(best - actual));
        }
        gap
    }

    /// A player's payoff and regrets under a distribution over the cells.
    pub fn regrets(
        &self,
        player: usize,
        joint: &[f64],
        control: &Control,
    ) -> Result<(f64, Regrets)> {
        let weights = by_own_action(self.table, player, control, |cell| joint[cell])?;
        let gains = &self.matrices[player];
        regrets::in_floats(&weights, gains, &self.scales[player], control)
    }
}

/// A number for each cell, with a row for each of the player's actions.
fn by_own_action(
    table: &Table,
    player: usize,
    control: &Control,
    entry: impl Fn(usize) -> f64,
) -> Result<Matrix> {
    let actions = table.actions(player).len();
    let stride = table.stride(player);
    let mut matrix = Matrix::zeros(actions, table.cells() / actions);
    for action in 0..actions {
        control.check()?;
        for (block, entries) in matrix.row_mut(action).chunks_exact_mut(stride).enumerate() {
            let first = (block * actions + action) * stride;
            for (target, cell) in entries.iter_mut().zip(first..) {
                *target = entry(cell);
            }
        }
    }
    Ok(matrix)
}
