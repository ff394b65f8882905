//! Maxmin and minmax values of a table. Each is proved from below and from above.

use super::refuted;
use crate::Checked;
use crate::table::{are_probabilities, best_against, guarantee};
use selten_game::Table;
use selten_math::{Control, Rational, Result};

/// A player's maxmin value, which is also their minmax value when the others may correlate.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Security {
    pub value: Rational,
    /// The player's strategy that secures the value.
    pub strategy: Vec<Rational>,
    /// The others' joint strategy that concedes no more: probabilities on cells, the player's own action aside.
    pub punishment: Vec<(usize, Rational)>,
}

/// The most that a player can secure without mixing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PureMaxmin {
    pub value: Rational,
    pub action: usize,
}

/// The least that the others can hold a player to without mixing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PureMinmax {
    pub value: Rational,
    /// The others' actions, with the player's first.
    pub cell: usize,
}

/// The strategy must secure the value, and the punishment concede no more.
pub fn check_security(
    table: &Table,
    player: usize,
    candidate: Security,
    control: &Control,
) -> Result<Checked<Security>> {
    let Security {
        value,
        strategy,
        punishment,
    } = &candidate;
    let holds = strategy.len() == table.actions(player).len()
        && are_probabilities(strategy.iter())
        && are_probabilities(punishment.iter().map(|(_, chance)| chance))
        && guarantee(table, player, strategy, control)? == *value
        && best_against(table, player, punishment, control)? == *value;
    holds.then(|| Checked::new(candidate)).ok_or_else(refuted)
}

/// The action must never pay less than the value, and every action must sometimes pay no more.
pub fn check_pure_maxmin(
    table: &Table,
    player: usize,
    candidate: PureMaxmin,
) -> Result<Checked<PureMaxmin>> {
    let PureMaxmin { value, action } = &candidate;
    let mut actions = 0..table.actions(player).len();
    let holds = actions.contains(action)
        && payoffs_of(table, player, *action).all(|payoff| payoff >= value)
        && actions.all(|own| payoffs_of(table, player, own).any(|payoff| payoff <= value));
    holds.then(|| Checked::new(candidate)).ok_or_else(refuted)
}

/// No action may pay more than the value against the cell, and against any cell some action must pay as much.
pub fn check_pure_minmax(
    table: &Table,
    player: usize,
    candidate: PureMinmax,
) -> Result<Checked<PureMinmax>> {
    let PureMinmax { value, cell } = &candidate;
    let mut cells = table.against(player);
    let holds = table.against(player).any(|other| other == *cell)
        && payoffs_against(table, player, *cell).all(|payoff| payoff <= value)
        && cells.all(|other| payoffs_against(table, player, other).any(|payoff| payoff >= value));
    holds.then(|| Checked::new(candidate)).ok_or_else(refuted)
}

/// What one action pays against each choice of the others.
fn payoffs_of(table: &Table, player: usize, action: usize) -> impl Iterator<Item = &Rational> {
    let payoffs = &table.payoffs(player)[action * table.stride(player)..];
    table.against(player).map(|cell| &payoffs[cell])
}

/// What each action pays against one choice of the others.
fn payoffs_against(table: &Table, player: usize, cell: usize) -> impl Iterator<Item = &Rational> {
    let line = table.payoffs(player)[cell..].iter();
    line.step_by(table.stride(player))
        .take(table.actions(player).len())
}
