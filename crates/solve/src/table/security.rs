//! What a player can secure, and what the others can hold them to (von Neumann, 1928).
//!
//! The others act as one player, so with mixed strategies the two levels are the value of one matrix game.

use super::solve_matrix_game;
use selten_game::Table;
use selten_math::{Control, Rational, Result};
use selten_verify::Checked;
use selten_verify::equilibrium::security::{
    PureMaxmin, PureMinmax, Security, check_pure_maxmin, check_pure_minmax, check_security,
};

/// The player's maxmin value in mixed strategies.
pub fn security(table: &Table, player: usize, control: &Control) -> Result<Checked<Security>> {
    // The player chooses a row, and the others together a column.
    let against: Vec<usize> = table.against(player).collect();
    let mut matrix = Vec::with_capacity(table.cells());
    for action in 0..table.actions(player).len() {
        let payoffs = &table.payoffs(player)[action * table.stride(player)..];
        matrix.extend(against.iter().map(|&cell| payoffs[cell].clone()));
    }
    let saddle = solve_matrix_game(&matrix, against.len(), control)?;

    let columns = against.into_iter().zip(saddle.column);
    let candidate = Security {
        value: saddle.value,
        strategy: saddle.row,
        punishment: columns.filter(|(_, weight)| !weight.is_zero()).collect(),
    };
    check_security(table, player, candidate, control)
}

/// The first action whose worst payoff is highest.
pub fn pure_maxmin(table: &Table, player: usize) -> Result<Checked<PureMaxmin>> {
    let mut action = 0;
    let mut highest = None;
    for own in 0..table.actions(player).len() {
        let payoffs = &table.payoffs(player)[own * table.stride(player)..];
        let worst = table.against(player).map(|cell| &payoffs[cell]).min();
        if worst > highest {
            action = own;
            highest = worst;
        }
    }
    let value = highest.cloned().unwrap_or_default();
    check_pure_maxmin(table, player, PureMaxmin { value, action })
}

/// The first cell in which the others' actions leave the player the lowest best payoff.
pub fn pure_minmax(table: &Table, player: usize) -> Result<Checked<PureMinmax>> {
    let (cell, value) = harshest_cell(table, player);
    check_pure_minmax(table, player, PureMinmax { value, cell })
}

/// The same cell and its value, unchecked, as a bound within another search.
pub(crate) fn harshest_cell(table: &Table, player: usize) -> (usize, Rational) {
    let payoffs = table.payoffs(player);
    let stride = table.stride(player);
    let actions = 0..table.actions(player).len();
    let mut harshest = 0;
    let mut lowest = None;
    for cell in table.against(player) {
        let line = actions.clone().map(|own| &payoffs[cell + own * stride]);
        let best = line.max();
        if lowest.is_none() || best < lowest {
            harshest = cell;
            lowest = best;
        }
    }
    (harshest, lowest.cloned().unwrap_or_default())
}
