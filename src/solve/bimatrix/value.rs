//! The value of a constant-sum table.

use super::Equilibrium;
use crate::game::Table;
use crate::math::{Control, Error, Result};
use crate::solve::table::solve_matrix_game;

/// Optimal strategies. The first player's payoff is the value.
pub fn value(table: &Table, control: &Control) -> Result<Equilibrium> {
    if table.players().len() != 2 || table.constant_sum().is_none() {
        return Err(Error::Invalid("only a constant-sum game of two players has a value".into()));
    }
    let saddle = solve_matrix_game(table.payoffs(0), table.actions(1).len(), control)?;
    Equilibrium::certified(table, vec![saddle.row, saddle.column], control)
}
