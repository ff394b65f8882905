//! A table's payoffs in floats on [0, 1], laid out so that what each action earns is one product.

use rayon::prelude::*;

use super::run::Regrets;
use super::scale::Scale;
use selten_game::Table;
use selten_math::vector::{self, Matrix};
use selten_math::{Control, Result};

/// Scoring takes so many actions on one thread, and so many such bands between two summings up.
const ACTIONS_AT_ONCE: usize = 36;
const BANDS_AT_ONCE: usize = 16;

pub(super) struct Payoffs<'a> {
    pub table: &'a Table,
    pub scales: Vec<Scale>,
    /// For each player, a row for each own action and a column for each profile of the others.
    matrices: Vec<Matrix>,
    /// There are two players, and on [0, 1] each gets what the other does not.
    pub is_opposed: bool,
    product: Vec<f64>,
}

impl<'a> Payoffs<'a> {
    pub fn new(table: &'a Table, control: &Control) -> Result<Payoffs<'a>> {
        let (mut scales, mut matrices) = (Vec::new(), Vec::new());
        for player in 0..table.players().len() {
            let own = table.payoffs(player);
            let scale = Scale::of(own)?;
            matrices.push(by_own_action(table, player, control, |cell| {
                scale.shrink(&own[cell])
            })?);
            scales.push(scale);
        }
        let is_opposed = scales.len() == 2 && !scales[0].range().is_zero() && {
            let (first, second) = (table.payoffs(0), table.payoffs(1));
            let total = &first[0] + &second[0];
            first.iter().zip(second).all(|(a, b)| a + b == total)
        };
        Ok(Payoffs {
            table,
            scales,
            matrices,
            is_opposed,
            product: Vec::new(),
        })
    }

    /// What each action of each player earns against the others' mixes.
    pub fn gains(&mut self, mixes: &[Vec<f64>], gains: &mut [Vec<f64>]) {
        if let ([row, col], true) = (&mut *gains, self.is_opposed) {
            self.matrices[0].times_both(&mixes[0], &mixes[1], row, col);
            col.iter_mut().for_each(|gain| *gain = 1.0 - *gain);
        } else {
            gains
                .iter_mut()
                .enumerate()
                .for_each(|(player, gains)| self.gains_of(player, mixes, gains));
        }
    }

    pub fn gains_of(&mut self, player: usize, mixes: &[Vec<f64>], gains: &mut [f64]) {
        let matrix = &self.matrices[player];
        if mixes.len() == 2 {
            return matrix.times(&mixes[1 - player], gains);
        }
        self.product.resize(matrix.columns(), 0.0);
        independent(
            mixes[..player].iter().chain(&mixes[player + 1..]),
            &mut self.product,
        );
        matrix.times(&self.product, gains);
    }

    /// What each of a player's actions earns against the others' actions in one cell.
    pub fn gains_in(&self, player: usize, cell: usize, gains: &mut [f64]) {
        let stride = self.table.stride(player);
        let column = cell / (stride * gains.len()) * stride + cell % stride;
        gains
            .iter_mut()
            .enumerate()
            .for_each(|(action, gain)| *gain = self.matrices[player].row(action)[column]);
    }

    /// The most that one player gains by leaving a profile, in the game's units.
    pub fn nash_gap(&mut self, mixes: &[Vec<f64>]) -> f64 {
        let mut gains = mixes.to_vec();
        self.gains(mixes, &mut gains);
        let gap = |player: usize| {
            vector::max(&gains[player]) - vector::dot(&gains[player], &mixes[player])
        };
        self.scales
            .iter()
            .enumerate()
            .map(|(player, scale)| scale.difference(gap(player)))
            .fold(0.0, f64::max)
    }

    /// A player's payoff and regrets under a distribution over the cells.
    pub fn score(&self, player: usize, joint: &[f64], control: &Control) -> Result<(f64, Regrets)> {
        let weights = by_own_action(self.table, player, control, |cell| joint[cell])?;
        score(
            &weights,
            &self.matrices[player],
            &self.scales[player],
            control,
        )
    }
}

/// The payoff and regrets of playing action a on occasion t with weight `weights[a][t]`, where it earns `gains[a][t]`.
pub(super) fn score(
    weights: &Matrix,
    gains: &Matrix,
    scale: &Scale,
    control: &Control,
) -> Result<(f64, Regrets)> {
    let played: Vec<usize> = (0..gains.rows())
        .filter(|&action| vector::max(weights.row(action)) > 0.0)
        .collect();
    let by_occasion = gains.transposed(&Vec::from_iter(0..gains.rows()));
    // A row for each of some actions: what each action would have earned in its place.
    let replaced = |actions: &[usize]| {
        let mut instead = Matrix::zeros(actions.len(), gains.rows());
        instead.add_outer_products(&weights.transposed(actions), &by_occasion, gains.columns());
        control.check().map(|()| instead)
    };
    let (mut payoff, mut internal, mut swap, mut throughout) =
        (0.0, 0.0f64, 0.0, vec![0.0; gains.rows()]);
    for batch in played.chunks(ACTIONS_AT_ONCE * BANDS_AT_ONCE) {
        let bands: Result<Vec<Matrix>> = match batch.len() > ACTIONS_AT_ONCE {
            true => batch.par_chunks(ACTIONS_AT_ONCE).map(replaced).collect(),
            false => replaced(batch).map(|band| vec![band]),
        };
        for (instead, &action) in bands?
            .iter()
            .flat_map(|band| (0..band.rows()).map(|row| band.row(row)))
            .zip(batch)
        {
            let earned = instead[action];
            throughout
                .iter_mut()
                .zip(instead)
                .for_each(|(regret, instead)| *regret += instead - earned);
            let regret = vector::max(instead) - earned;
            (payoff, internal, swap) = (payoff + earned, internal.max(regret), swap + regret);
        }
    }
    let [external, internal, swap] =
        [vector::max(&throughout), internal, swap].map(|x| scale.difference(x).into());
    Ok((
        scale.payoff(payoff),
        Regrets {
            external,
            internal,
            swap,
        },
    ))
}

/// The distribution over tuples of independent draws, with the last changing fastest.
pub(super) fn independent<'a>(
    mixes: impl DoubleEndedIterator<Item = &'a Vec<f64>>,
    product: &mut [f64],
) {
    let mut mixes = mixes.rev();
    let last = mixes.next().map_or(&[1.0][..], Vec::as_slice);
    let mut filled = last.len();
    product[..filled].copy_from_slice(last);
    for mix in mixes {
        let (done, rest) = product.split_at_mut(filled);
        for (block, probability) in rest.chunks_exact_mut(filled).zip(&mix[1..]) {
            block
                .iter_mut()
                .zip(done.iter())
                .for_each(|(entry, weight)| *entry = probability * weight);
        }
        vector::scale(done, mix[0]);
        filled *= mix.len();
    }
}

fn by_own_action(
    table: &Table,
    player: usize,
    control: &Control,
    entry: impl Fn(usize) -> f64,
) -> Result<Matrix> {
    let (actions, stride) = (table.actions(player).len(), table.stride(player));
    let mut matrix = Matrix::zeros(actions, table.cells() / actions);
    for action in 0..actions {
        control.check()?;
        for (block, entries) in matrix.row_mut(action).chunks_exact_mut(stride).enumerate() {
            let first = (block * actions + action) * stride;
            entries
                .iter_mut()
                .zip(first..)
                .for_each(|(target, cell)| *target = entry(cell));
        }
    }
    Ok(matrix)
}
