//! Nash equilibria of a table.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{RealProfile, refuted};
use crate::Checked;
use crate::table::{certify, review};
use selten_game::Table;
use selten_game::counts::ranges;
use selten_math::linear::Scaled;
use selten_math::{Control, Rational, Result};

/// From the rounded form of an irrational equilibrium, a deviation may gain the largest payoff divided by this.
const ROUNDING: i64 = 1_000_000_000;

/// Mixed strategies with rational probabilities, and what they pay.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MixedProfile {
    /// By player, by action.
    pub profile: Vec<Vec<Rational>>,
    pub payoffs: Vec<Rational>,
}

impl MixedProfile {
    /// The number of actions that are used, by all players together.
    pub fn support_size(&self) -> usize {
        let probabilities = self.profile.iter().flatten();
        probabilities.filter(|odds| !odds.is_zero()).count()
    }
}

/// A pure profile, by the number of its cell. Its payoffs are in the table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Cell(pub usize);

pub fn check_mixed(
    table: &Table,
    profile: Vec<Vec<Rational>>,
    control: &Control,
) -> Result<Checked<MixedProfile>> {
    let payoffs = certify(table, &profile, control)?;
    Ok(Checked::new(MixedProfile { profile, payoffs }))
}

/// Many cells are checked together, since those in one line share a player's best payoff.
pub fn check_cells(
    table: &Table,
    cells: Vec<usize>,
    control: &Control,
) -> Result<Vec<Checked<Cell>>> {
    for (player, size) in table.sizes().into_iter().enumerate() {
        control.check()?;
        let payoffs = table.payoffs(player);
        let stride = table.stride(player);
        let mut best_in_line = FxHashMap::default();
        for &cell in &cells {
            let start = cell - table.action_at(cell, player) * stride;
            let best = best_in_line
                .entry(start)
                .or_insert_with(|| payoffs[start..].iter().step_by(stride).take(size).max());
            if *best != Some(&payoffs[cell]) {
                return Err(refuted());
            }
        }
    }
    Ok(cells.into_iter().map(Cell).map(Checked::new).collect())
}

/// A rational profile must hold exactly, and any other within rounding. Each player has a block.
pub fn check_real(
    table: &Table,
    candidate: RealProfile,
    control: &Control,
) -> Result<Checked<RealProfile>> {
    let blocks = ranges(&table.sizes());
    if let Some(flat) = candidate.as_rational() {
        let profile = Vec::from_iter(blocks.into_iter().map(|block| flat[block].to_vec()));
        return Ok(candidate.paying(certify(table, &profile, control)?));
    }

    let near = candidate.point.nearby();
    let mixes = Vec::from_iter(blocks.into_iter().map(|block| Scaled::new(&near[block])));
    for (player, (payoff, deviation)) in review(table, &mixes, control)?.into_iter().enumerate() {
        let (least, greatest) = table
            .payoffs(player)
            .iter()
            .minmax()
            .into_option()
            .ok_or_else(refuted)?;
        let scale = least.abs().max(greatest.abs());
        if deviation.gain > &scale * Rational::new(1, ROUNDING) {
            return Err(refuted());
        }
        candidate.require_payoff(player, &payoff, &scale)?;
    }
    Ok(Checked::new(candidate))
}
