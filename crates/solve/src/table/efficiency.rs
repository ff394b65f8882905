//! Cells that no group can improve on: the Pareto frontier, and strong equilibria (Aumann, 1959).

use std::cmp::Reverse;

use selten_game::Table;
use selten_math::{Control, Rational, Result};

/// The cells, in order, than which no other is as good for all and better for some.
pub fn pareto_frontier(table: &Table, control: &Control) -> Result<Vec<usize>> {
    let players = 0..table.players().len();
    let paid = |cell: usize| {
        players
            .clone()
            .map(move |player| &table.payoffs(player)[cell])
    };
    let beats =
        |a: usize, b: usize| paid(a).zip(paid(b)).all(|(a, b)| a >= b) && paid(a).ne(paid(b));
    let totals: Vec<Rational> = (0..table.cells()).map(|cell| paid(cell).sum()).collect();
    let richest = (0..table.cells())
        .max_by_key(|&cell| &totals[cell])
        .unwrap_or(0);
    let mut cells: Vec<usize> = (0..table.cells())
        .filter(|&cell| !beats(richest, cell))
        .collect();
    control.check()?;
    // Whatever beats a cell comes before it, in either order.
    if players.len() == 2 {
        cells.sort_unstable_by(|&a, &b| paid(b).cmp(paid(a)));
    } else {
        cells.sort_unstable_by(|&a, &b| {
            (Reverse(&totals[a]).cmp(&Reverse(&totals[b]))).then_with(|| paid(b).cmp(paid(a)))
        });
    }
    let mut frontier = Vec::new();
    let mut distinct = Vec::<usize>::new();
    for (count, cell) in cells.into_iter().enumerate() {
        if count % 256 == 0 {
            control.check()?;
        }
        if distinct
            .last()
            .is_none_or(|&last| paid(last).ne(paid(cell)))
        {
            let is_beaten = match players.len() {
                2 => distinct.last().is_some_and(|&last| beats(last, cell)),
                _ => distinct
                    .iter()
                    .take_while(|&&other| totals[other] > totals[cell])
                    .any(|&other| beats(other, cell)),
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
    control.check()?;
    Ok(tempting(table, cell).find(|&other| is_reachable(table, cell, other)))
}

/// Those of these cells that no coalition can improve on, in order.
pub fn strong_among(table: &Table, mut cells: Vec<usize>, control: &Control) -> Result<Vec<usize>> {
    let paid =
        |cell: usize| (0..table.players().len()).map(move |player| &table.payoffs(player)[cell]);
    cells.sort_by(|&a, &b| paid(a).cmp(paid(b)));
    let mut strong = Vec::new();
    // Many equilibria are alike in their payoffs, and the same cells tempt them all.
    for alike in cells.chunk_by(|&a, &b| paid(a).eq(paid(b))) {
        let mut standing = alike.to_vec();
        control.check()?;
        for (count, other) in tempting(table, alike[0]).enumerate() {
            if count % 256 == 0 {
                control.check()?;
            }
            standing.retain(|&cell| !is_reachable(table, cell, other));
            if standing.is_empty() {
                break;
            }
        }
        strong.append(&mut standing);
    }
    strong.sort_unstable();
    Ok(strong)
}

fn gains(table: &Table, player: usize, cell: usize, other: usize) -> bool {
    table.payoffs(player)[other] > table.payoffs(player)[cell]
}

/// The cells that pay somebody more.
fn tempting(table: &Table, cell: usize) -> impl Iterator<Item = usize> {
    (0..table.cells()).filter(move |&other| {
        (0..table.players().len()).any(|player| gains(table, player, cell, other))
    })
}

/// Whether all who must move gain.
fn is_reachable(table: &Table, cell: usize, other: usize) -> bool {
    let stays = |player: usize| table.action_at(other, player) == table.action_at(cell, player);
    (0..table.players().len()).all(|player| gains(table, player, cell, other) || stays(player))
}
