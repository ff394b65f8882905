//! Cells that no group can improve on: the Pareto frontier, and strong equilibria (Aumann, 1959).

use std::cmp::Reverse;

use crate::game::Table;
use crate::math::{Control, Rational, Result};

/// The cells, in order, than which no other is as good for all and better for some.
pub fn pareto_frontier(table: &Table, control: &Control) -> Result<Vec<usize>> {
    let players = 0..table.players().len();
    let paid = |cell: usize| players.clone().map(move |player| &table.payoffs(player)[cell]);
    let beats = |a: usize, b: usize| paid(a).zip(paid(b)).all(|(a, b)| a >= b) && paid(a).ne(paid(b));
    let totals: Vec<Rational> = (0..table.cells()).map(|cell| paid(cell).sum()).collect();
    let richest = (0..table.cells()).max_by_key(|&cell| &totals[cell]).unwrap_or(0);
    let mut cells: Vec<usize> = (0..table.cells()).filter(|&cell| !beats(richest, cell)).collect();
    control.check()?;
    // Whatever beats a cell comes before it, in either order.
    if players.len() == 2 {
        cells.sort_unstable_by(|&a, &b| paid(b).cmp(paid(a)));
    } else {
        cells.sort_unstable_by(|&a, &b| {
            (Reverse(&totals[a]).cmp(&Reverse(&totals[b]))).then_with(|| paid(b).cmp(paid(a)))
        });
    }
    let (mut frontier, mut distinct) = (Vec::new(), Vec::<usize>::new());
    for (count, cell) in cells.into_iter().enumerate() {
        if count % 256 == 0 {
            control.check()?;
        }
        if distinct.last().is_none_or(|&last| paid(last).ne(paid(cell))) {
            let is_beaten = match players.len() {
                2 => distinct.last().is_some_and(|&last| beats(last, cell)),
                _ => {
                    distinct.iter().take_while(|&&other| totals[other] > totals[cell]).any(|&other| beats(other, cell))
                }
            };
            if is_beaten {
                continue;
            }
            distinct.push(cell);
        }
        frontier.push(cell);
    }
    frontier.sort_unstable();
    Ok(frontier)
}

/// The first cell that some players can reach from this one together, each of them gaining.
pub fn coalition_deviation(table: &Table, cell: usize, control: &Control) -> Result<Option<usize>> {
    let players = 0..table.players().len();
    let own = table.actions_at(cell);
    let gains = |player: usize, other: usize| table.payoffs(player)[other] > table.payoffs(player)[cell];
    for other in (0..table.cells()).filter(|&other| other != cell) {
        if other % 4096 == 0 {
            control.check()?;
        }
        if players.clone().all(|player| gains(player, other) || table.action_at(other, player) == own[player]) {
            return Ok(Some(other));
        }
    }
    Ok(None)
}
