//! A run as the fields of a result.

use std::sync::Arc;

use crate::diagnostic::SourceResult;
use crate::query::common::profile::profile_value;
use crate::runtime::eval::Context;
use crate::runtime::value::{Record, Sequence, Value};
use selten_game::{Label, Table};
use selten_math::Real;
use selten_solve::learning::{Ending, Performance, Run};

pub fn ending_fields(record: Record, rounds: u64, ending: Ending) -> Record {
    let is_complete = !matches!(ending, Ending::Limit | Ending::Stopped);
    record
        .with("rounds", rounds)
        .with("converged", ending == Ending::Converged)
        .with("complete", is_complete)
}

/// What a heading says of a run's accuracy, and of its end if it did not simply play its rounds.
pub fn ending_note(ending: Ending, is_exact: bool) -> String {
    let accuracy = if is_exact { "exact" } else { "approximate" };
    match ending {
        Ending::Limit => {
            format!("({accuracy}; it has not converged, and without `T=` this is the limit)")
        }
        Ending::Stopped => format!("({accuracy}; it was stopped before its end)"),
        _ => format!("({accuracy})"),
    }
}

/// Those of a run on a table.
pub fn fields(table: &Arc<Table>, run: &Arc<Run>, method: &str) -> Record {
    let players: Arc<[Label]> = table.players().into();
    let by_player = |field: fn(&Performance) -> Real| {
        Value::by_player(&players, run.performances.iter().map(field))
    };
    let shared_table = table.clone();
    let shared_run = run.clone();
    let record = Record::new()
        .with("external", by_player(|own| own.regrets.external.clone()))
        .with("internal", by_player(|own| own.regrets.internal.clone()))
        .with("swap", by_player(|own| own.regrets.swap.clone()))
        .with("bound", by_player(|own| own.bound.into()))
        .with("average", profile(table, &run.average))
        .with("final", profile(table, &run.last))
        .lazy("joint", move |cx| {
            joint(cx, &shared_table, &shared_run.joint)
        })
        .with("payoffs", by_player(|own| own.payoff.clone()))
        .with("nash_gap", &run.nash_gap)
        .with("ce_gap", &run.ce_gap)
        .with("cce_gap", &run.cce_gap);
    ending_fields(record, run.rounds, run.ending)
        .with("exact", run.nash_gap.is_exact())
        .with("method", method)
}

fn profile(table: &Table, mixes: &[Vec<Real>]) -> Value {
    profile_value(table, &|player, _| {
        mixes[player].iter().map(Value::from).collect()
    })
}

fn joint(cx: &Context, table: &Table, shares: &[Real]) -> SourceResult<Value> {
    Sequence::require_room(table.cells() * (table.players().len() + 1))?;
    let mut entries = Vec::new();
    for (cell, share) in shares.iter().enumerate() {
        cx.tick()?;
        entries.push((action_tuple(table, &table.actions_at(cell)), share));
    }
    Ok(Value::map(entries))
}

/// The name of each player's action.
pub fn action_names<'a>(table: &'a Table, actions: &'a [usize]) -> impl Iterator<Item = &'a Label> {
    let by_player = actions.iter().enumerate();
    by_player.map(|(player, &action)| &table.actions(player)[action])
}

pub fn action_tuple(table: &Table, actions: &[usize]) -> Value {
    Value::tuple(action_names(table, actions))
}
