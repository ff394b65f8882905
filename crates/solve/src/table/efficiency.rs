//! Cells that no group can improve on: the Pareto frontier, and strong equilibria (Aumann, 1959).

use selten_game::Table;
use selten_math::{Control, Rational, Result};

/// The cells, in order, than which no other is as good for all and better for some.
pub fn pareto_frontier(table: &Table, control: &Control) -> Result<Vec<usize>> {
    // The cell with the highest total rules out many others at once.
    let totals = Vec::from_iter((0..table.cells()).map(|cell| paid(table, cell).sum::<Rational>()));
    let richest = (0..table.cells())
        .max_by_key(|&cell| &totals[cell])
        .unwrap_or(0);
    let mut cells: Vec<usize> = (0..table.cells())
        .filter(|&cell| !improves(table, richest, cell))
        .collect();
    control.check()?;

    // Whatever improves on a cell comes before it, in either order.
    let has_two_players = table.players().len() == 2;
    if has_two_players {
        cells.sort_unstable_by(|&a, &b| paid(table, b).cmp(paid(table, a)));
    } else {
        cells.sort_unstable_by(|&a, &b| {
            totals[b]
                .cmp(&totals[a])
                .then_with(|| paid(table, b).cmp(paid(table, a)))
        });
    }

    // So each cell is compared only with the frontier so far, and once for all that pay the same.
    let mut frontier = Vec::new();
    let mut distinct = Vec::<usize>::new();
    for (count, cell) in cells.into_iter().enumerate() {
        if count % 256 == 0 {
            control.check()?;
        }
        if distinct
            .last()
            .is_none_or(|&last| paid(table, last).ne(paid(table, cell)))
        {
            let is_beaten = if has_two_players {
                distinct
                    .last()
                    .is_some_and(|&last| improves(table, last, cell))
            } else {
                let mut richer = distinct
                    .iter()
                    .take_while(|&&other| totals[other] > totals[cell]);
                richer.any(|&other| improves(table, other, cell))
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
    cells.sort_by(|&a, &b| paid(table, a).cmp(paid(table, b)));
    let mut strong = Vec::new();
    // Many equilibria are alike in their payoffs, and the same cells tempt them all.
    for alike in cells.chunk_by(|&a, &b| paid(table, a).eq(paid(table, b))) {
        let mut unbeaten = alike.to_vec();
        control.check()?;
        for (count, other) in tempting(table, alike[0]).enumerate() {
            if count % 256 == 0 {
                control.check()?;
            }
            unbeaten.retain(|&cell| !is_reachable(table, cell, other));
            if unbeaten.is_empty() {
                break;
            }
        }
        strong.append(&mut unbeaten);
    }
    strong.sort_unstable();
    Ok(strong)
}

/// Each player's payoff in a cell.
fn paid(table: &Table, cell: usize) -> impl Iterator<Item = &Rational> {
    (0..table.players().len()).map(move |player| &table.payoffs(player)[cell])
}

/// Whether `better` is as good as `cell` for all, and better for some.
fn improves(table: &Table, better: usize, cell: usize) -> bool {
    paid(table, better)
        .zip(paid(table, cell))
        .all(|(new, old)| new >= old)
        && paid(table, better).ne(paid(table, cell))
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
    (0..table.players().len()).all(|player| {
        gains(table, player, cell, other)
            || table.action_at(other, player) == table.action_at(cell, player)
    })
}
