//! The data that one learner can be run against: `losses`, `gains` and `advice`.

mod learner;
mod voting;

pub use learner::{learn, score};
pub use voting::{is_vote, vote};

use std::sync::Arc;

use indexmap::IndexSet;

use super::rounds::Unit;
use crate::diagnostic::{SourceResult, counted};
use crate::runtime::value::{Object, Value};
use selten_game::Label;
use selten_solve::learning::{Advice, Data};

/// What `losses` and `gains` make.
#[derive(Clone)]
struct Numbers {
    data: Arc<Data>,
    unit: Unit,
    is_rounded: bool,
}

impl Object for Numbers {
    fn kind(&self) -> &'static str {
        "a record of rounds"
    }

    fn text(&self) -> String {
        let maker = match self.unit {
            Unit::Loss => "losses",
            _ => "gains",
        };
        let rounds = counted(self.data.rounds(), "round");
        let actions = counted(self.data.actions(), "action");
        format!("{maker}({rounds}, {actions})")
    }
}

/// What `advice` makes.
struct Forecasts {
    advice: Advice,
    /// What the forecasts' numbers stand for.
    names: Arc<[Label]>,
}

impl Object for Forecasts {
    fn kind(&self) -> &'static str {
        "a record of advice"
    }

    fn text(&self) -> String {
        let rounds = counted(self.advice.rounds(), "round");
        let experts = counted(self.advice.experts(), "expert");
        format!("advice({rounds}, {experts})")
    }
}

fn read_rows<T>(
    rows: &Value,
    mut entry: impl FnMut(&Value) -> SourceResult<T>,
) -> SourceResult<Vec<Vec<T>>> {
    let mut table = Vec::new();
    for (row, round) in rows.items()?.iter().zip(1usize..) {
        let entries = row
            .items()
            .and_then(|row| row.iter().map(&mut entry).collect());
        table.push(entries.map_err(|error| error.note(format!("this is in row {round}")))?);
    }
    Ok(table)
}

pub fn numbers(rows: &Value, is_loss: bool) -> SourceResult<Value> {
    let mut is_rounded = false;
    let gains = read_rows(rows, |entry| {
        is_rounded |= entry.rational().is_err();
        let number = entry.rounded()?;
        Ok(if is_loss { -number } else { number })
    })?;
    Ok(Value::object(Numbers {
        data: Arc::new(Data::new(gains)?),
        unit: if is_loss { Unit::Loss } else { Unit::Gain },
        is_rounded,
    }))
}

pub fn advice(rows: &Value, outcomes: &Value) -> SourceResult<Value> {
    let mut names = IndexSet::new();
    let forecasts = read_rows(rows, |forecast| number(&mut names, forecast))?;
    let mut numbers = Vec::new();
    for outcome in outcomes.items()?.iter() {
        // A file of one column loads as rows of one item.
        numbers.push(match outcome {
            Value::List(row) if row.len() == 1 => number(&mut names, &row[0])?,
            _ => number(&mut names, outcome)?,
        });
    }
    Ok(Value::object(Forecasts {
        advice: Advice::new(forecasts, numbers)?,
        names: names.into_iter().collect(),
    }))
}

/// The forecast's place among the `names`, to which it is added if it is new.
fn number(names: &mut IndexSet<Label>, forecast: &Value) -> SourceResult<usize> {
    let (number, _) = names.insert_full(forecast.to_label()?);
    Ok(number)
}
