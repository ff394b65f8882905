//! Nash equilibria of a table.

use rustc_hash::FxHashMap;

use super::refuted;
use crate::Checked;
use crate::table::certify;
use selten_game::Table;
use selten_math::{Control, Rational, Result};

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
