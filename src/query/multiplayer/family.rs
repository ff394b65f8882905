//! When a game is taken by counts, and its table of tallies.

use super::arena::StrategicGame;
use crate::diagnostic::SourceResult;
use crate::picture::{Curve, Figure, Plot, require_legible};
use crate::runtime::call::Call;
use crate::runtime::rules::{Event, Machine, counts};
use crate::runtime::value::{Page, Record};

/// A family with more action profiles than this never has its table built, unless a query needs that.
const SMALL_TABLE: usize = 256;
/// Up to this many, dominance is asked of the table, which has the fuller working.
const QUICK_TABLE: usize = 100_000;

/// Whether the game is three or more interchangeable players.
pub fn is_family(call: &Call) -> SourceResult<bool> {
    Ok(call.game()?.is_interchangeable(&call.cx)? && call.players()?.len() > 2)
}

pub fn is_large(call: &Call) -> SourceResult<bool> {
    has_more_profiles(call, SMALL_TABLE)
}

pub fn is_huge(call: &Call) -> SourceResult<bool> {
    has_more_profiles(call, QUICK_TABLE)
}

fn has_more_profiles(call: &Call, profiles: usize) -> SourceResult<bool> {
    if !is_family(call)? {
        return Ok(false);
    }
    let machine = Machine::new(&call.cx, call.game()?)?;
    let Event::Moves(moves) = machine.advance(&mut machine.start())? else {
        return Ok(false);
    };
    Ok(moves[0].count()?.saturating_pow(moves.len() as u32) > profiles)
}

pub fn show(call: &Call) -> SourceResult<Record> {
    const COLUMNS: usize = 12;
    let name = call.game()?.name().to_string();
    let game = counts::view(&call.cx, call.game()?)?;
    let arena = StrategicGame::Family(game.clone());
    let drawn = game.clone();
    let record = Record::new().printed(move |_, style| {
        let everyone = (0..arena.players().len()).collect::<Vec<_>>();
        let actions = game.actions();
        let mut page = Page::new(format!(
            "{name}: the {} of each of {}, who move at once",
            style.unit(),
            arena.names(&everyone)
        ));
        let columns = if style.in_full {
            actions.len()
        } else {
            actions.len().min(COLUMNS)
        };
        let row = |(rank, tally): (usize, Vec<usize>)| {
            let taken = tally
                .iter()
                .zip(actions)
                .filter(|own| *own.0 > 0)
                .map(|(count, action)| format!("{count} × {action}"));
            let payoffs = game.against(rank)[..columns]
                .iter()
                .map(|payoff| style.payoff(payoff));
            [taken.collect::<Vec<_>>().join(", ")]
                .into_iter()
                .chain(payoffs)
                .collect()
        };
        let header = ["the others".into()]
            .into_iter()
            .chain(actions[..columns].iter().map(ToString::to_string));
        let rows = game.others().count();
        page.table(
            header.collect(),
            game.others().iter().enumerate().take(style.rows()).map(row),
        );
        page.rest(rows.min(style.rows()), rows, "rows")
            .rest(columns, actions.len(), "actions");
        Ok(page)
    });
    Ok(record.drawn(move |_, style| {
        let actions = drawn.actions();
        require_legible(actions.len(), 2, "actions for each of many players")?;
        let sign = if style.in_costs { -1.0 } else { 1.0 };
        let curve = |action: usize| Curve {
            name: actions[action].to_string(),
            points: (0..drawn.others().count())
                .map(|rank| (rank as f64, sign * drawn.against(rank)[action].to_f64()))
                .collect(),
        };
        let axes = [
            format!("others who choose {}", actions[actions.len() - 1]),
            style.unit().into(),
        ];
        Ok(Figure::Plot(Plot {
            axes,
            curves: (0..actions.len()).map(curve).collect(),
            ..Plot::default()
        }))
    }))
}
