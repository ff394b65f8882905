//! Pure equilibria and dominant actions, by marking each player's best responses in one pass over the table.

use selten_game::Table;
use selten_math::{Control, Result};

/// A pass over the table asks whether to stop once in this many lines.
const LINES_BETWEEN_CHECKS: usize = 256;

/// Calls `visit` for each profile of the others, with its first cell and all of the player's best responses.
fn for_each_line(
    table: &Table,
    player: usize,
    control: &Control,
    mut visit: impl FnMut(usize, &[usize]),
) -> Result<()> {
    let payoffs = table.payoffs(player);
    let stride = table.stride(player);
    let size = table.actions(player).len();
    let mut best = Vec::new();
    for (count, start) in table.against(player).enumerate() {
        if count % LINES_BETWEEN_CHECKS == 0 {
            control.check()?;
        }
        best.clear();
        let mut most = &payoffs[start];
        for action in 0..size {
            let payoff = &payoffs[start + action * stride];
            let order = payoff.cmp(most);
            if order.is_gt() {
                best.clear();
                most = payoff;
            }
            if order.is_ge() {
                best.push(action);
            }
        }
        visit(start, &best);
    }
    Ok(())
}

fn equilibria(table: &Table, strict: bool, control: &Control) -> Result<Vec<usize>> {
    // The last player's lines lie together in memory, and leave few cells for the others to look at.
    let last = table.players().len() - 1;
    let mut cells = Vec::new();
    for_each_line(table, last, control, |start, best| {
        if !strict || best.len() == 1 {
            cells.extend(best.iter().map(|action| start + action));
        }
    })?;

    // Each other player keeps the cells in which they respond best.
    for player in 0..last {
        let payoffs = table.payoffs(player);
        let stride = table.stride(player);
        let size = table.actions(player).len();
        if cells.len() <= 4 * table.cells() / size {
            // Few cells are left, so each is compared with its own line.
            control.check()?;
            cells.retain(|&cell| {
                let others = (cell - table.action_at(cell, player) * stride..)
                    .step_by(stride)
                    .take(size);
                others
                    .filter(|&other| other != cell)
                    .all(|other| match strict {
                        true => payoffs[other] < payoffs[cell],
                        false => payoffs[other] <= payoffs[cell],
                    })
            });
        } else {
            // Many share a line, so one pass over the table is cheaper.
            let mut responds = vec![false; table.cells()];
            for_each_line(table, player, control, |start, best| {
                for action in best {
                    responds[start + action * stride] = !strict || best.len() == 1;
                }
            })?;
            cells.retain(|&cell| responds[cell]);
        }
    }
    Ok(cells)
}

/// The cells, in order, from which no player gains by moving alone.
pub fn pure_equilibria(table: &Table, control: &Control) -> Result<Vec<usize>> {
    equilibria(table, false, control)
}

/// The cells, in order, from which any player loses by moving alone.
pub fn strict_equilibria(table: &Table, control: &Control) -> Result<Vec<usize>> {
    equilibria(table, true, control)
}

/// A player's actions that are best whatever the others do.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Dominant {
    /// Several only if they always pay the player the same.
    pub actions: Vec<usize>,
    /// Whether one action is always the only best one.
    pub strict: bool,
}

pub fn dominant_actions(table: &Table, player: usize, control: &Control) -> Result<Dominant> {
    let mut dominant = Dominant {
        actions: (0..table.actions(player).len()).collect(),
        strict: true,
    };
    for_each_line(table, player, control, |_, best| {
        dominant
            .actions
            .retain(|action| best.binary_search(action).is_ok());
        dominant.strict &= best.len() == 1;
    })?;
    dominant.strict &= !dominant.actions.is_empty();
    Ok(dominant)
}
