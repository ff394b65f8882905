//! What a player can secure, and what the others can hold them to (von Neumann, 1928).
//!
//! The others act as one player, so with mixed strategies the two levels are the value of one matrix game.

use super::solve_matrix_game;
use selten_game::Table;
use selten_math::{Control, Error, Rational, Result};
use selten_verify::table::{best_against, guarantee};

/// A player's maxmin value, which is also their minmax value when the others may correlate.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Security {
    pub value: Rational,
    /// The player's strategy that secures the value.
    pub strategy: Vec<Rational>,
    /// The others' joint strategy that concedes no more: probabilities on cells, the player's own action aside.
    pub punishment: Vec<(usize, Rational)>,
}

pub fn security(table: &Table, player: usize, control: &Control) -> Result<Security> {
    let payoffs = table.payoffs(player);
    let stride = table.stride(player);
    let against: Vec<usize> = table.against(player).collect();
    let rows = 0..table.actions(player).len();
    let matrix: Vec<_> = rows
        .flat_map(|action| {
            against
                .iter()
                .map(move |cell| payoffs[cell + action * stride].clone())
        })
        .collect();
    let saddle = solve_matrix_game(&matrix, against.len(), control)?;
    let punishment: Vec<_> = against
        .into_iter()
        .zip(saddle.column)
        .filter(|(_, weight)| !weight.is_zero())
        .collect();
    let bounds = [
        guarantee(table, player, &saddle.row, control)?,
        best_against(table, player, &punishment, control)?,
    ];
    if bounds.iter().any(|bound| *bound != saddle.value) {
        return Err(Error::Failed(
            "the security level did not pass the check".into(),
        ));
    }
    Ok(Security {
        value: saddle.value,
        strategy: saddle.row,
        punishment,
    })
}

/// The first action whose worst payoff is highest, and that payoff.
pub fn pure_maxmin(table: &Table, player: usize) -> (usize, Rational) {
    let payoffs = table.payoffs(player);
    let stride = table.stride(player);
    let worst = |action: usize| {
        (
            action,
            table
                .against(player)
                .map(|cell| &payoffs[cell + action * stride])
                .min(),
        )
    };
    let best = (0..table.actions(player).len())
        .rev()
        .map(worst)
        .max_by_key(|&(_, payoff)| payoff);
    best.and_then(|(action, payoff)| Some((action, payoff?.clone())))
        .unwrap_or_default()
}

/// The first cell in which the others' actions leave the player the lowest best payoff, and that payoff.
pub fn pure_minmax(table: &Table, player: usize) -> (usize, Rational) {
    let payoffs = table.payoffs(player);
    let stride = table.stride(player);
    let size = table.actions(player).len();
    let best = |cell: usize| {
        (
            cell,
            (0..size)
                .map(|action| &payoffs[cell + action * stride])
                .max(),
        )
    };
    let worst = table
        .against(player)
        .map(best)
        .min_by_key(|&(_, payoff)| payoff);
    worst
        .and_then(|(cell, payoff)| Some((cell, payoff?.clone())))
        .unwrap_or_default()
}
