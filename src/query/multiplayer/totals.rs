//! The totals that `anarchy` compares in a strategic game: those of its equilibria, and the best of all.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use selten_game::Table;
use selten_game::counts::Anonymous;
use selten_math::{Control, Rational, Result};
use selten_solve::multiplayer::{Swaps, all_equilibria, by_player, counts, welfare};
use selten_solve::set::{EquilibriumSet, Piece};
use selten_solve::{congestion, table};
use selten_verify::Checked;
use selten_verify::equilibrium::RealProfile;
use selten_verify::equilibrium::counts::PureProfile;

use super::anarchy::{Total, Totals};
use super::equilibria::{all_by_counts, without_dominated};
use super::strategic::StrategicGame;
use crate::diagnostic::{Diagnostic, SourceResult, Status};
use crate::query::common::reasons::reason_text;
use crate::runtime::call::Call;

/// The totals of equilibria, and why some may have been overlooked.
type EquilibriumTotals = (Vec<Total>, Option<String>);

pub fn find(call: &Call) -> SourceResult<Totals> {
    let form = StrategicGame::of(call)?;
    let control = call.control();
    let ((equilibria, doubt), method) = if call.has("pure") {
        (of_pure_equilibria(&form, control)?, "enumeration")
    } else {
        (of_all_equilibria(&form, control)?, "supports")
    };
    Ok(Totals {
        equilibria,
        optimum: optimum(&form, control)?,
        doubt,
        method,
    })
}

fn of_pure_equilibria(form: &StrategicGame, control: &Control) -> Result<EquilibriumTotals> {
    match form {
        StrategicGame::Table(game) => {
            let cells = table::pure_equilibria(game, control)?;
            let totals = cells.into_iter().map(|cell| of_cell(form, game, cell));
            Ok((totals.collect(), None))
        }
        StrategicGame::Family(game) => {
            let found = counts::pure_tallies(game, false, control)?;
            Ok((extremes(form, &**game, &found), None))
        }
        StrategicGame::Congestion(game) => {
            let found = congestion::pure_equilibria(game, false, control)?;
            let doubt = found.completeness.reason().map(reason_text);
            Ok((extremes(form, &**game, &found.corners), doubt))
        }
    }
}

/// Where dominance leaves each player one action, no table is built.
fn of_all_equilibria(form: &StrategicGame, control: &Control) -> SourceResult<EquilibriumTotals> {
    match form {
        StrategicGame::Table(game) => {
            let found = all_equilibria(game, Swaps::Same, control)?;
            of_corners(game, &found, control)
        }
        StrategicGame::Family(game) => {
            let (kept, rest) = without_dominated(game, control)?;
            if kept.len() == 1 {
                return Ok(of_pure_equilibria(form, control)?);
            }
            through_table(&rest, control)
        }
        StrategicGame::Congestion(game) => match congestion::by_dominance(game, control)? {
            Some(only) => Ok((extremes(form, &**game, &[only]), None)),
            None => through_table(&**game, control),
        },
    }
}

fn optimum(form: &StrategicGame, control: &Control) -> Result<Total> {
    Ok(match form {
        StrategicGame::Table(game) => of_cell(form, game, best_cell(game, control)?),
        StrategicGame::Family(game) => of_tally(form, &**game, &counts::best_tally(game, control)?),
        StrategicGame::Congestion(game) => {
            of_tally(form, &**game, &congestion::best_tally(game, control)?)
        }
    })
}

fn best_cell(table: &Table, control: &Control) -> Result<usize> {
    let mut best = 0;
    let mut most = welfare_at(table, 0);
    for cell in 1..table.cells() {
        if cell % 4096 == 0 {
            control.check()?;
        }
        let welfare = welfare_at(table, cell);
        if welfare > most {
            best = cell;
            most = welfare;
        }
    }
    Ok(best)
}

fn welfare_at(table: &Table, cell: usize) -> Rational {
    let players = 0..table.players().len();
    players.map(|player| &table.payoffs(player)[cell]).sum()
}

fn of_actions(form: &StrategicGame, actions: Vec<usize>, welfare: Rational) -> Total {
    let form = form.clone();
    Total {
        welfare: welfare.into(),
        text: Box::new(move |style| form.pure_text(&actions, style)),
    }
}

fn of_cell(form: &StrategicGame, table: &Table, cell: usize) -> Total {
    of_actions(form, table.actions_at(cell), welfare_at(table, cell))
}

fn of_tally(form: &StrategicGame, game: &dyn Anonymous, tally: &[usize]) -> Total {
    of_actions(form, game.population().assign(tally), game.welfare(tally))
}

/// Only the worst and the best are spelt out, since each takes an action for every player.
fn extremes(
    form: &StrategicGame,
    game: &dyn Anonymous,
    found: &[Checked<PureProfile>],
) -> Vec<Total> {
    let totals = Vec::from_iter(found.iter().map(|profile| game.welfare(&profile.tally)));
    let worst = (0..totals.len()).min_by_key(|&place| &totals[place]);
    let best = (0..totals.len()).rev().max_by_key(|&place| &totals[place]);
    let places = worst.into_iter().chain(best);
    places
        .map(|place| of_tally(form, game, &found[place].tally))
        .collect()
}

fn through_table(game: &dyn Anonymous, control: &Control) -> SourceResult<EquilibriumTotals> {
    match all_by_counts(game, Swaps::Same, control) {
        Ok((found, table)) => of_corners(&Arc::new(table), &found, control),
        Err(error) if matches!(error.status, Status::Limit) => {
            let message = "this game has too many players to go through its mixed equilibria";
            Err(Diagnostic::limit(message).help("`anarchy pure` compares the pure ones"))
        }
        Err(error) => Err(error),
    }
}

fn of_corners(
    table: &Arc<Table>,
    found: &EquilibriumSet<RealProfile>,
    control: &Control,
) -> SourceResult<EquilibriumTotals> {
    let sizes = table.sizes();
    let mut totals = Vec::new();
    for corner in &found.corners {
        let welfare = welfare(table, corner, control)?;
        let mixes = by_player(&sizes, &corner.probabilities);
        let table = table.clone();
        totals.push(Total {
            welfare,
            text: Box::new(move |style| {
                let mut texts = Vec::new();
                for (player, mix) in mixes.iter().enumerate() {
                    texts.push(style.mix(table.actions(player), mix));
                }
                format!("({})", texts.join(", "))
            }),
        });
    }

    // A total is linear in each player's mix, so on a product of polytopes its extremes are at corners.
    let mut doubt = found.completeness.reason().map(reason_text);
    if doubt.is_none()
        && !found
            .pieces
            .iter()
            .all(|piece| is_product(found, piece, &sizes))
    {
        doubt =
            Some("a total may be greater or less inside a continuum than at its corners".into());
    }
    Ok((totals, doubt))
}

/// Whether every combination of the players' mixes at the piece's corners is a corner.
fn is_product(found: &EquilibriumSet<RealProfile>, piece: &Piece, sizes: &[usize]) -> bool {
    let mut corners = Vec::new();
    for &corner in &piece.corners {
        corners.push(by_player(sizes, &found.corners[corner].point.nearby()));
    }
    let mut combinations = 1usize;
    for player in 0..sizes.len() {
        let distinct = FxHashSet::from_iter(corners.iter().map(|mixes| &mixes[player]));
        combinations = combinations.saturating_mul(distinct.len());
    }
    combinations == corners.len()
}
