//! Other programs' files as values: a game, rows or records.

use std::path::Path;

use super::{Context, Game};
use crate::diagnostic::{Diagnostic, SourceResult};
use crate::formats::{FormatError, csv, gambit};
use crate::runtime::value::Value;
use crate::source::Span;
use selten_math::Control;

pub fn extension(path: &Path) -> String {
    path.extension()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase()
}

pub fn is_gambit(path: &Path) -> bool {
    matches!(extension(path).as_str(), "nfg" | "efg")
}

pub fn is_csv(path: &Path) -> bool {
    matches!(extension(path).as_str(), "csv" | "tsv")
}

pub fn is_loadable(path: &Path) -> bool {
    is_gambit(path) || is_csv(path)
}

/// The game in a file for which [`is_loadable`] holds.
pub fn game(cx: &Context, path: &Path) -> SourceResult<Game> {
    match extension(path).as_str() {
        "nfg" => Ok(Game::from_table(
            name(path),
            parsed(cx, path, gambit::read_nfg)?.1,
            None,
        )),
        "efg" => Ok(Game::from_tree(
            name(path),
            parsed(cx, path, gambit::read_efg)?.1,
            None,
        )),
        _ => table(cx, path, false, csv::Options::default()),
    }
}

pub fn table(
    cx: &Context,
    path: &Path,
    is_zero_sum: bool,
    options: csv::Options,
) -> SourceResult<Game> {
    let table = parsed(cx, path, |text, control| {
        csv::read_table(text, is_zero_sum, options, control)
    })?;
    Ok(Game::from_table(name(path), table, None))
}

pub fn rows(cx: &Context, path: &Path, options: csv::Options) -> SourceResult<Value> {
    let rows = parsed(cx, path, |text, control| {
        csv::read_rows(text, options, control)
    })?;
    let mut lists = Vec::with_capacity(rows.len());
    for row in rows {
        cx.tick()?;
        lists.push(Value::list(row));
    }
    Ok(Value::list(lists))
}

pub fn records(cx: &Context, path: &Path, options: csv::Options) -> SourceResult<Value> {
    let (names, rows) = parsed(cx, path, |text, control| {
        csv::read_records(text, options, control)
    })?;
    let mut maps = Vec::with_capacity(rows.len());
    for row in rows {
        cx.tick()?;
        maps.push(Value::map(names.iter().zip(row)));
    }
    Ok(Value::list(maps))
}

fn name(path: &Path) -> String {
    path.file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .into()
}

/// The file's text is let go once it has been read, unless there is an error to show in it.
fn parsed<T>(
    cx: &Context,
    path: &Path,
    read: impl FnOnce(&str, &Control) -> Result<T, FormatError>,
) -> SourceResult<T> {
    let source = cx.sources.read_file(path)?;
    let FormatError {
        range,
        message,
        help,
        is_limit,
    } = match read(&source.text, &cx.control) {
        Ok(content) => return Ok(content),
        Err(error) => error,
    };
    cx.control.check()?;
    let mut error = if is_limit {
        Diagnostic::limit(message)
    } else {
        Diagnostic::new(message)
    };
    error.help = help;
    let span = Span::new(source.id, range);
    cx.sources.hold(source);
    Err(error.at(span))
}
