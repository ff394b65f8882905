//! External, internal and swap regret, in floats and exactly.
//!
//! All three follow from one table: for each action that a player took, what every action would have earned on those
//! occasions.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::scale::Scale;
use selten_math::vector::{self, Matrix};
use selten_math::{Control, Rational, Real, Result};

/// A band of so many rows of the table is found on one thread, and so many bands are held at a time.
const ACTIONS_IN_A_BAND: usize = 36;
const BANDS_AT_ONCE: usize = 16;

/// What a player would have gained per round, looking back, in the game's units.
#[derive(Clone, Debug)]
pub struct Regrets {
    /// By playing one action throughout. It can be negative.
    pub external: Real,
    /// By replacing one action with another.
    pub internal: Real,
    /// By replacing each action with the best for it.
    pub swap: Real,
}

/// The payoff and regrets of playing action a on occasion t with weight `weights[a][t]`, where it earns `gains[a][t]`.
pub(super) fn in_floats(
    weights: &Matrix,
    gains: &Matrix,
    scale: &Scale,
    control: &Control,
) -> Result<(f64, Regrets)> {
    let mut actions: Vec<usize> = (0..gains.rows()).collect();
    let by_occasion = gains.transposed(&actions);
    actions.retain(|&action| vector::max(weights.row(action)) > 0.0);

    let mut payoff = 0.0;
    let mut external = vec![0.0; gains.rows()];
    let mut internal = 0.0f64;
    let mut swap = 0.0;
    for batch in actions.chunks(ACTIONS_IN_A_BAND * BANDS_AT_ONCE) {
        // The rows are summed in order, so that the number of threads cannot change the answer.
        let bands = bands(weights, &by_occasion, batch, control)?;
        for (band, taken) in bands.iter().zip(batch.chunks(ACTIONS_IN_A_BAND)) {
            for (row, &action) in taken.iter().enumerate() {
                let instead = band.row(row);
                let earned = instead[action];
                for (regret, instead) in external.iter_mut().zip(instead) {
                    *regret += instead - earned;
                }
                let regret = vector::max(instead) - earned;
                payoff += earned;
                internal = internal.max(regret);
                swap += regret;
            }
        }
    }

    let regrets = Regrets {
        external: scale.difference(vector::max(&external)).into(),
        internal: scale.difference(internal).into(),
        swap: scale.difference(swap).into(),
    };
    Ok((scale.payoff(payoff), regrets))
}

/// The rows of the table for these actions, in bands.
fn bands(
    weights: &Matrix,
    gains: &Matrix,
    actions: &[usize],
    control: &Control,
) -> Result<Vec<Matrix>> {
    if actions.len() <= ACTIONS_IN_A_BAND {
        return Ok(vec![band(weights, gains, actions, control)?]);
    }
    actions
        .par_chunks(ACTIONS_IN_A_BAND)
        .map(|actions| band(weights, gains, actions, control))
        .collect()
}

/// A row for each of these actions: what each action would have earned in its place. `gains` is by occasion.
fn band(weights: &Matrix, gains: &Matrix, actions: &[usize], control: &Control) -> Result<Matrix> {
    let mut instead = Matrix::zeros(actions.len(), gains.columns());
    instead.add_outer_products(&weights.transposed(actions), gains, gains.rows());
    control.check()?;
    Ok(instead)
}

/// The table in exact numbers, with rows only for the actions that were taken.
#[derive(Default)]
pub(super) struct Hindsight(BTreeMap<usize, Vec<Rational>>);

impl Hindsight {
    /// Counts an occasion on which `action` was taken with this weight, and the actions earned `gains`.
    pub fn add<'a>(
        &mut self,
        action: usize,
        weight: &Rational,
        gains: impl ExactSizeIterator<Item = &'a Rational>,
    ) {
        let row = self.0.entry(action).or_default();
        row.resize(gains.len(), Rational::ZERO);
        for (total, gain) in row.iter_mut().zip(gains) {
            *total += weight * gain;
        }
    }

    /// The sum of the payoffs.
    pub fn earned(&self) -> Rational {
        self.0.iter().map(|(&action, row)| &row[action]).sum()
    }

    /// The payoff and the regrets per round.
    pub fn per_round(&self, rounds: u64) -> (Rational, Regrets) {
        let earned = self.earned();
        let mut throughout = Vec::new();
        let mut internal = Rational::ZERO;
        let mut swap = Rational::ZERO;
        for (&action, instead) in &self.0 {
            throughout.resize(instead.len(), Rational::ZERO);
            for (total, gain) in throughout.iter_mut().zip(instead) {
                *total += gain;
            }
            let best = instead.iter().max().expect("the action is among them");
            let regret = best - &instead[action];
            swap += &regret;
            internal = internal.max(regret);
        }
        let external = throughout.into_iter().max().unwrap_or_default() - &earned;

        let rounds = Rational::from(rounds);
        let regrets = Regrets {
            external: (external / &rounds).into(),
            internal: (internal / &rounds).into(),
            swap: (swap / &rounds).into(),
        };
        (earned / rounds, regrets)
    }
}

/// One player's running totals on [0, 1], which give the external regret after any round.
pub(super) struct Totals {
    by_action: Vec<f64>,
    earned: f64,
    last: f64,
}

impl Totals {
    pub fn new(actions: usize) -> Totals {
        Totals {
            by_action: vec![0.0; actions],
            earned: 0.0,
            last: 0.0,
        }
    }

    pub fn add(&mut self, mix: &[f64], drawn: Option<usize>, gains: &[f64]) {
        vector::add_scaled(&mut self.by_action, 1.0, gains);
        self.last = match drawn {
            Some(action) => gains[action],
            None => vector::dot(mix, gains),
        };
        self.earned += self.last;
    }

    /// Per round, in the game's units.
    pub fn external_regret(&self, rounds: u64, scale: &Scale) -> f64 {
        let total = vector::max(&self.by_action) - self.earned;
        scale.difference(total / rounds as f64)
    }

    pub fn last_payoff(&self, scale: &Scale) -> f64 {
        scale.payoff(self.last)
    }
}
