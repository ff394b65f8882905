//! Other programs' files as values: a game, rows or records.

use std::path::Path;

use super::{Context, Game};
use crate::diagnostic::{Diagnostic, SourceResult};
use crate::formats::{FormatError, csv, gambit};
use crate::runtime::value::Value;
use crate::source::Span;
use selten_math::Control;

/// In small letters.
pub fn extension(path: &Path) -> String {
    let extension = path.extension().unwrap_or_default();
    extension.to_string_lossy().to_lowercase()
}

pub fn is_gambit(path: &Path) -> bool {
    matches!(extension(path).as_str(), "nfg" | "efg")
}

pub fn is_csv(path: &Path) -> bool {
    matches!(extension(path).as_str(), "csv" | "tsv")
}

/// Whether its ending is that of a game from another program (`.nfg`, `.efg`, `.csv` or `.tsv`), and not of a script.
pub fn is_game_file(path: &Path) -> bool {
    is_gambit(path) || is_csv(path)
}

/// The game in a file for which [`is_game_file`] holds.
pub fn game(cx: &Context, path: &Path) -> SourceResult<Game> {
    match extension(path).as_str() {
        "nfg" => {
            let (_, table) = parse(cx, path, gambit::read_nfg)?;
            Ok(Game::from_table(file_name(path), table, None))
        }
        "efg" => {
            let (_, tree) = parse(cx, path, gambit::read_efg)?;
            Ok(Game::from_tree(file_name(path), tree, None))
        }
        _ => table(cx, path, false, csv::Options::default()),
    }
}

/// The game in a CSV file.
pub fn table(
    cx: &Context,
    path: &Path,
    is_zero_sum: bool,
    options: csv::Options,
) -> SourceResult<Game> {
    let table = parse(cx, path, |text, control| {
        csv::read_table(text, is_zero_sum, options, control)
    })?;
    Ok(Game::from_table(file_name(path), table, None))
}

/// A CSV file as a list of lists.
pub fn rows(cx: &Context, path: &Path, options: csv::Options) -> SourceResult<Value> {
    let rows = parse(cx, path, |text, control| {
        csv::read_rows(text, options, control)
    })?;
    let mut lists = Vec::with_capacity(rows.len());
    for row in rows {
        cx.tick()?;
        lists.push(Value::list(row));
    }
    Ok(Value::list(lists))
}

/// A CSV file as a list of maps by column name.
pub fn records(cx: &Context, path: &Path, options: csv::Options) -> SourceResult<Value> {
    let (names, rows) = parse(cx, path, |text, control| {
        csv::read_records(text, options, control)
    })?;
    let mut maps = Vec::with_capacity(rows.len());
    for row in rows {
        cx.tick()?;
        maps.push(Value::map(names.iter().zip(row)));
    }
    Ok(Value::list(maps))
}

fn file_name(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default();
    name.to_string_lossy().into()
}

/// The file's text is let go once it has been read, unless there is an error to show in it.
fn parse<T>(
    cx: &Context,
    path: &Path,
    read: impl FnOnce(&str, &Control) -> Result<T, FormatError>,
) -> SourceResult<T> {
    let source = cx.read(path)?;
    let fault = match read(&source.text, &cx.control) {
        Ok(content) => return Ok(content),
        Err(fault) => fault,
    };

    // A stop is no fault of the file.
    cx.control.check()?;
    let mut error = if fault.is_limit {
        Diagnostic::limit(fault.message)
    } else {
        Diagnostic::new(fault.message)
    };
    error.help = fault.help;
    let span = Span::new(source.id, fault.range);
    cx.sources.hold(source);
    Err(error.at(span))
}
