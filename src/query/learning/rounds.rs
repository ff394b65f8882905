//! The rounds of a run, which are never stored: as a CSV file while it runs, and as `history` by running it again.

use std::sync::Arc;

use crate::diagnostic::{At, Diagnostic, SourceResult};
use crate::runtime::call::Call;
use crate::runtime::value::{Record, Sequence, Value};
use selten_game::Label;
use selten_math::Control;
use selten_solve::learning::{Observer, Turn};

/// Takes the cells of one row.
pub type Rows<'a> = &'a mut dyn FnMut(Vec<String>) -> selten_math::Result<()>;

/// A name as a cell. A spreadsheet would run one that starts like a formula, unless an apostrophe comes first.
pub fn cell(name: &Label) -> String {
    if let Label::Number(number) = name {
        number.to_f64().to_string()
    } else {
        heading(name.to_string())
    }
}

fn heading(text: String) -> String {
    if text.trim_start().starts_with(['=', '+', '-', '@']) {
        format!("'{text}")
    } else {
        text
    }
}

/// Does `work`, and if `file=` asks for it, writes the rows that it gives, numbered from `first`.
pub fn with_file<T>(
    call: &Call,
    (first, header): (u64, impl FnOnce() -> Vec<String>),
    work: impl FnOnce(Option<Rows>) -> selten_math::Result<T>,
) -> SourceResult<T> {
    let Some(path) = call.file()? else {
        return Ok(work(None)?);
    };
    if path
        .extension()
        .is_none_or(|extension| !extension.eq_ignore_ascii_case("csv"))
    {
        return Err(Diagnostic::new("a run is written as a `.csv` file").at(call.span_of("file")));
    }
    let mut answer = None;
    let written = call.cx.files.write(&path, |file| {
        let mut writer = csv::Writer::from_writer(file);
        let mut round = first;
        let failed = |error: csv::Error| {
            selten_math::Error::Failed(format!(
                "cannot write {}: {}",
                path.display(),
                Diagnostic::from(std::io::Error::from(error)).message
            ))
        };
        writer
            .write_record(
                ["round".into()]
                    .into_iter()
                    .chain(header().into_iter().map(heading)),
            )
            .map_err(failed)?;
        let mut row = |cells: Vec<String>| {
            round += 1;
            writer
                .write_record([(round - 1).to_string()].into_iter().chain(cells))
                .map_err(failed)
        };
        answer
            .insert(work(Some(&mut row)))
            .as_ref()
            .map_err(Clone::clone)?;
        Ok(writer.flush()?)
    });
    // A run that fails is not the file's fault.
    let answer = answer.transpose()?;
    written.at(call.span_of("file"))?;
    Ok(answer.expect("the file was written, so the work was done"))
}

/// One player's part of a row.
pub struct Columns {
    /// With a space after it, or empty for a lone learner.
    pub player: String,
    pub actions: Vec<Label>,
    pub draws: bool,
}

/// A run of mixes, which can be played any number of times.
pub type Replay<T> = Arc<dyn Fn(Observer, &Control) -> selten_math::Result<T> + Send + Sync>;

/// Plays a run, and writes its file. `unit` is `"payoff"`, or the name of its negative.
pub fn play<T>(
    call: &Call,
    replay: &Replay<T>,
    columns: impl FnOnce() -> Vec<Columns>,
    unit: &str,
) -> SourceResult<T> {
    let columns = if call.has("file") {
        columns()
    } else {
        Vec::new()
    };
    let header = || {
        let own = |Columns {
                       player,
                       actions,
                       draws,
                   }: &Columns| {
            let mix = actions.iter().map(|action| format!("{player}P({action})"));
            let rest = draws
                .then_some("action")
                .into_iter()
                .chain([unit, "regret", "bound"]);
            mix.chain(rest.map(|name| format!("{player}{name}")))
                .collect::<Vec<_>>()
        };
        columns.iter().flat_map(own).collect()
    };
    let sign = if ["payoff", "gain"].contains(&unit) {
        1.0
    } else {
        -1.0
    };
    with_file(call, (1, header), |rows| {
        let Some(rows) = rows else {
            return replay(None, call.control());
        };
        let number = |number: f64| format!("{:?}", number + 0.0);
        let mut observer = |turns: &[Turn]| {
            let mut cells = Vec::new();
            for (turn, columns) in turns.iter().zip(&columns) {
                cells.extend(turn.mix.iter().copied().map(number));
                cells.extend(turn.action.map(|action| cell(&columns.actions[action])));
                cells.extend([
                    number(sign * turn.payoff),
                    number(turn.regret),
                    turn.bound.map(number).unwrap_or_default(),
                ]);
            }
            rows(cells)
        };
        replay(Some(&mut observer), call.control())
    })
}

/// The first `count` entries that `work` gives. A run that was stopped would otherwise go on past where it had come.
pub fn first<T>(
    count: u64,
    work: impl FnOnce(&mut dyn FnMut(T) -> selten_math::Result<()>) -> selten_math::Result<()>,
) -> SourceResult<Vec<T>> {
    let mut entries = Vec::new();
    let ended = work(&mut |entry| {
        entries.push(entry);
        if entries.len() as u64 == count {
            Err(selten_math::Error::Stopped)
        } else {
            Ok(())
        }
    });
    if (entries.len() as u64) < count {
        ended.and(Err(selten_math::Error::Stopped))?;
    }
    Ok(entries)
}

/// Adds `history`, in which each round is a value of about `size` items.
pub fn with_history<T: 'static>(
    record: Record,
    replay: Replay<T>,
    (rounds, size): (u64, usize),
    value: impl Fn(&[Turn]) -> SourceResult<Value> + Send + Sync + 'static,
) -> Record {
    let history = move |cx: &crate::runtime::eval::Context| {
        Sequence::require_room(size.saturating_mul(rounds as usize))?;
        first(rounds, |keep| {
            replay(Some(&mut |turns: &[Turn]| keep(value(turns))), &cx.control).map(drop)
        })?
        .into_iter()
        .collect::<SourceResult<Vec<_>>>()
        .map(Value::list)
    };
    record.lazy("history", history).on_request("history")
}
