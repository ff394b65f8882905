//! Files: a Gambit file as a game, a `.csv` file as a list of rows, and writing a file whole or not at all.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use super::{Context, Game};
use crate::diagnostic::{Diagnostic, Outcome};
use crate::formats::{FormatError, csv, gambit};
use crate::source::Span;
use crate::value::Value;

pub fn extension(path: &Path) -> String {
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

impl From<io::Error> for Diagnostic {
    fn from(error: io::Error) -> Diagnostic {
        // Without the name of the temporary file, which means nothing to a user.
        Diagnostic::new(error.to_string().split(" at path ").next().unwrap_or_default())
    }
}

/// Writes beside the file and then renames, so that a failure or a stop leaves what was there.
pub fn write(path: &Path, fill: impl FnOnce(&mut dyn Write) -> Outcome<()>) -> Outcome<()> {
    let target = path.canonicalize().unwrap_or_else(|_| path.into());
    let attempt = || -> Outcome<()> {
        let earlier = target.metadata().ok();
        if earlier.as_ref().is_some_and(|earlier| !earlier.is_file() || earlier.permissions().readonly()) {
            crate::bail!("it is read-only, or not an ordinary file");
        }
        let create = |name: &Path| std::fs::File::create_new(name);
        let mut writer =
            BufWriter::new(tempfile::Builder::new().make_in(target.parent().unwrap_or(Path::new(".")), create)?);
        fill(&mut writer)?;
        let file = writer.into_inner().map_err(io::IntoInnerError::into_error)?;
        earlier.map(|earlier| file.as_file().set_permissions(earlier.permissions())).transpose()?;
        file.as_file().sync_all()?;
        Ok(file.persist(&target).map(|_| ()).map_err(|failure| failure.error)?)
    };
    attempt().map_err(|mut error| {
        if !error.is_stop() {
            error.message = format!("cannot write {}: {}", path.display(), error.message);
        }
        error
    })
}
