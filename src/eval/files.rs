//! `load`: a Gambit file as a game, or a `.csv` file as a list of rows.

use std::path::Path;

use super::{Context, Game};
use crate::diagnostic::{Diagnostic, Outcome};
use crate::formats::{FormatError, csv, gambit};
use crate::source::Span;
use crate::value::Value;

fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

pub fn is_gambit(path: &Path) -> bool {
    matches!(extension(path).as_str(), "nfg" | "efg")
}

pub fn is_loadable(path: &Path) -> bool {
    is_gambit(path) || matches!(extension(path).as_str(), "csv" | "tsv")
}

pub fn load(cx: &Context, path: &Path) -> Outcome<Value> {
    if !is_loadable(path) {
        return Err(Diagnostic::new("`load` reads `.nfg`, `.efg` and `.csv` files")
            .help("a `.game` script is read with `import`"));
    }
    let source = cx.sources.read_file(path)?;
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let loaded = match extension(path).as_str() {
        "nfg" => gambit::read_nfg(&source.text).map(|(_, table)| Game::from_table(name, table, None).into()),
        "efg" => gambit::read_efg(&source.text).map(|(_, tree)| Game::from_tree(name, tree, None).into()),
        _ => csv::read(&source.text).map(|rows| Value::list(rows.into_iter().map(Value::list))),
    };
    loaded.map_err(|FormatError { range, message, help, is_limit }| {
        let mut error = if is_limit { Diagnostic::limit(message) } else { Diagnostic::new(message) };
        error.help = help;
        error.at(Span::new(source.id, range))
    })
}
