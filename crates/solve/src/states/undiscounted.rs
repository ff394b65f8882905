//! A decision process without a discount, in which play need not end: a stochastic shortest path (Bertsekas and
//! Tsitsiklis, 1991).
//!
//! Policy iteration starts from a policy that is sure to end. If endless play loses without bound, every better policy
//! ends too, and so does any choice among the best cells. The process with only those is then an ordinary one.

use super::policy::optimal_policy;
use super::solution::{Method, Solution, within_limits};
use selten_game::states::Stages;
use selten_math::{Control, Rational, Result};
use selten_verify::equilibrium::states::check_extension;

/// In floats, as a share of the values: the lead for which a cell is switched to, and the lag within which it is kept.
const LEAD: f64 = 1e-11;
const LAG: f64 = 1e-7;

/// Why such a process has no best policy.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Endless {
    /// From this stage, no play can end.
    Trapped(usize),
    /// Play can come back to this stage and cell for ever, and is not seen to lose by it.
    Tempted(usize, usize),
}

pub fn undiscounted_policy(
    game: &Stages,
    method: Option<Method>,
    control: &Control,
) -> Result<std::result::Result<Solution, Endless>> {
    let ways = game.ways_out(|_| true);
    if let Some(stage) = ways.iter().position(Option::is_none) {
        return Ok(Err(Endless::Trapped(stage)));
    }

    // Floats come close, and exact arithmetic goes on from there if the process is small enough.
    let mut cells = Vec::from_iter(ways.into_iter().flatten());
    let rough = improve(game, &mut cells, |cells| {
        leads_in_floats(game, cells, control)
    });
    let exact = within_limits(
        improve(game, &mut cells, |cells| exact_leads(game, cells, control)).map(Some),
    )?;
    let is_kept = exact.map_or(rough, Ok)?;
    if let Some((stage, cell)) = game.endless_cell_among(|cell| is_kept[cell]) {
        return Ok(Err(Endless::Tempted(stage, cell)));
    }

    let found = optimal_policy(&game.keeping(&is_kept)?, method, control)?;
    let checked = check_extension(game, &is_kept, found.checked)?;
    Ok(Ok(Solution { checked, ..found }))
}

/// By cell: by how much taking it once beats a policy.
struct Leads<T> {
    by_cell: Vec<T>,
    /// A lead above the first is worth a switch, and one from the second up may be a tie.
    margins: [T; 2],
}

/// Improves a policy for as long as it stays sure to end. Returns, by cell, whether it is as good as that policy.
fn improve<T: PartialOrd>(
    game: &Stages,
    cells: &mut Vec<u32>,
    leads_over: impl Fn(&[u32]) -> Result<Leads<T>>,
) -> Result<Vec<bool>> {
    loop {
        let Leads { by_cell, margins } = leads_over(cells)?;
        let mut better = cells.clone();
        let mut is_taken = vec![false; by_cell.len()];
        for (stage, taken) in better.iter_mut().enumerate() {
            for cell in game.cells(stage) {
                if by_cell[cell] > margins[0] && by_cell[cell] > by_cell[*taken as usize] {
                    *taken = cell as u32;
                }
            }
            is_taken[*taken as usize] = true;
        }
        if better == *cells || game.ways_out(|cell| is_taken[cell]).contains(&None) {
            return Ok(by_cell.iter().map(|lead| *lead >= margins[1]).collect());
        }
        *cells = better;
    }
}

fn leads_in_floats(game: &Stages, cells: &[u32], control: &Control) -> Result<Leads<f64>> {
    let values = game
        .float_values(&game.pure_profile(cells), control)?
        .swap_remove(0);
    let rows = game.floats(0);
    let mut by_cell = vec![0.0; game.cell_count()];
    rows.worths(0, &values, &mut by_cell);
    for (stage, &taken) in cells.iter().enumerate() {
        let own = by_cell[taken as usize];
        for lead in &mut by_cell[game.cells(stage)] {
            *lead -= own;
        }
    }
    let size = rows.largest_reward() + values.offset.abs() + values.spread();
    Ok(Leads {
        by_cell,
        margins: [LEAD * size, -LAG * size],
    })
}

fn exact_leads(game: &Stages, cells: &[u32], control: &Control) -> Result<Leads<Rational>> {
    let values = game.exact_values(&game.pure_profile(cells), control)?;
    let mut by_cell = Vec::with_capacity(game.cell_count());
    for (stage, value) in values.iter().enumerate() {
        control.check()?;
        by_cell.extend(
            game.cells(stage)
                .map(|cell| game.worth(cell, 0, |at| values[at].clone()) - value),
        );
    }
    Ok(Leads {
        by_cell,
        margins: [Rational::ZERO, Rational::ZERO],
    })
}
