//! Writes the rounds of a run to the CSV file after `file=`, while they are played.

use std::io::Write;
use std::path::Path;

use super::replay::Replay;
use crate::bail;
use crate::diagnostic::{At, Diagnostic, SourceResult};
use crate::runtime::call::Call;
use selten_game::Label;
use selten_math::{Error, Result};
use selten_solve::learning::Turn;

/// Takes the cells of one row.
pub type Rows<'a> = &'a mut dyn FnMut(Vec<String>) -> Result<()>;

/// What the user's numbers are. The solvers know only gains.
#[derive(Clone, Copy, PartialEq)]
pub enum Unit {
    Payoff,
    Cost,
    Gain,
    Loss,
}

impl Unit {
    pub fn of_game(call: &Call) -> SourceResult<Unit> {
        let in_costs = call.game()?.in_costs();
        Ok(if in_costs { Unit::Cost } else { Unit::Payoff })
    }

    pub fn name(self) -> &'static str {
        match self {
            Unit::Payoff => "payoff",
            Unit::Cost => "cost",
            Unit::Gain => "gain",
            Unit::Loss => "loss",
        }
    }

    pub fn is_negated(self) -> bool {
        matches!(self, Unit::Cost | Unit::Loss)
    }
}

/// A name as a cell.
pub fn cell(name: &Label) -> String {
    match name {
        Label::Number(number) => number.to_f64().to_string(),
        _ => escaped(name.to_string()),
    }
}

/// A spreadsheet would run a text that starts like a formula, unless an apostrophe comes first.
fn escaped(text: String) -> String {
    if text.trim_start().starts_with(['=', '+', '-', '@']) {
        format!("'{text}")
    } else {
        text
    }
}

/// In full, and never as `-0.0`.
fn float_cell(number: f64) -> String {
    format!("{:?}", number + 0.0)
}

/// Does `work`, and if `file=` asks for it, writes the rows that it gives, numbered from `first`.
pub fn with_file<T>(
    call: &Call,
    (first, header): (u64, impl FnOnce() -> Vec<String>),
    work: impl FnOnce(Option<Rows>) -> Result<T>,
) -> SourceResult<T> {
    let Some(path) = call.file()? else {
        return Ok(work(None)?);
    };
    let extension = path.extension().unwrap_or_default();
    if !extension.eq_ignore_ascii_case("csv") {
        bail!(call.span_of("file") => "a run is written as a `.csv` file");
    }

    let mut answer = None;
    let written = call.cx.files.write(&path, |file| {
        let mut sheet = Sheet {
            writer: csv::Writer::from_writer(file),
            path: &path,
            round: first,
        };
        sheet.write("round".into(), header().into_iter().map(escaped))?;
        if let Err(error) = answer.insert(work(Some(&mut |cells| sheet.add_round(cells)))) {
            return Err(error.clone().into());
        }
        Ok(sheet.writer.flush()?)
    });

    // A run that fails is not the file's fault.
    let answer = answer.transpose()?;
    written.at(call.span_of("file"))?;
    Ok(answer.expect("the file was written, so the work was done"))
}

struct Sheet<'a, W: Write> {
    writer: csv::Writer<W>,
    path: &'a Path,
    /// The number of the next row.
    round: u64,
}

impl<W: Write> Sheet<'_, W> {
    fn write(&mut self, first: String, rest: impl IntoIterator<Item = String>) -> Result<()> {
        let cells = [first].into_iter().chain(rest);
        self.writer.write_record(cells).map_err(|error| {
            let reason = &Diagnostic::from(std::io::Error::from(error)).message;
            Error::Failed(format!("cannot write {}: {reason}", self.path.display()))
        })
    }

    fn add_round(&mut self, cells: Vec<String>) -> Result<()> {
        self.write(self.round.to_string(), cells)?;
        self.round += 1;
        Ok(())
    }
}

/// One player's part of a row, in a run of mixes.
pub struct Columns {
    /// The player's name with a space after it, or nothing for a lone learner.
    pub prefix: String,
    pub actions: Vec<Label>,
    pub draws: bool,
}

impl Columns {
    fn header(&self, unit: Unit) -> Vec<String> {
        let prefix = &self.prefix;
        let mut header = Vec::new();
        for action in &self.actions {
            header.push(format!("{prefix}P({action})"));
        }
        if self.draws {
            header.push(format!("{prefix}action"));
        }
        for name in [unit.name(), "regret", "bound"] {
            header.push(format!("{prefix}{name}"));
        }
        header
    }

    fn add_cells(&self, turn: &Turn, unit: Unit, cells: &mut Vec<String>) {
        cells.extend(turn.mix.iter().copied().map(float_cell));
        if let Some(action) = turn.action {
            cells.push(cell(&self.actions[action]));
        }
        let sign = if unit.is_negated() { -1.0 } else { 1.0 };
        cells.push(float_cell(sign * turn.payoff));
        cells.push(float_cell(turn.regret));
        cells.push(turn.bound.map(float_cell).unwrap_or_default());
    }
}

/// Plays a run of mixes, and writes its file if there is one.
pub fn play<T>(
    call: &Call,
    replay: &Replay<T>,
    unit: Unit,
    columns: impl FnOnce() -> Vec<Columns>,
) -> SourceResult<T> {
    // Naming every move of a large tree takes long, so that waits until a file needs it.
    let columns = call.has("file").then(columns).unwrap_or_default();
    let header = || columns.iter().flat_map(|own| own.header(unit)).collect();
    with_file(call, (1, header), |rows| {
        let Some(rows) = rows else {
            return replay.play(None, call.control());
        };
        replay.play(
            Some(&mut |turns| rows(row(turns, &columns, unit))),
            call.control(),
        )
    })
}

fn row(turns: &[Turn], columns: &[Columns], unit: Unit) -> Vec<String> {
    let mut cells = Vec::new();
    for (turn, own) in turns.iter().zip(columns) {
        own.add_cells(turn, unit, &mut cells);
    }
    cells
}
