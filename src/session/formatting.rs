//! The formatter, on a text or on a file.

use std::path::Path;

use super::{Error, Script, Session};
use crate::diagnostic::{Diagnostic, Status};
use crate::runtime::eval::files::is_game_file;
use crate::source::Span;
use crate::stack::on_large_stack;
use crate::syntax;

impl Session {
    /// A script with its spacing made regular and its tables aligned. Comments and line breaks stay.
    pub fn format(&self, script: &Script) -> Result<String, Error> {
        on_large_stack(|| syntax::format(&script.0)).map_err(|errors| self.errors(errors))
    }

    /// Formats a file in place.
    pub fn format_file(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let path = path.as_ref();
        let script = self.read_for_formatting(path)?;
        let formatted = self.format(&script)?;
        if formatted == script.0.text {
            return Ok(());
        }
        let files = &self.context.files;
        let written = files.rewrite(path, |file| Ok(file.write_all(formatted.as_bytes())?));
        written.map_err(|error| self.error(error.with_status(Status::WrongCall)))
    }

    /// Fails at the first place in a file that formatting would change.
    pub fn require_formatted(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let script = self.read_for_formatting(path.as_ref())?;
        let formatted = self.format(&script)?;
        let source = &script.0;
        if formatted == source.text {
            return Ok(());
        }
        let pairs = source.text.bytes().zip(formatted.bytes());
        let same = pairs.take_while(|(old, new)| old == new).count();
        let error = Diagnostic::new(format!("{} is not formatted", source.name))
            .help("`selten fmt` formats it")
            .at(Span::new(source.id, same..same));
        Err(self.error(error))
    }

    fn read_for_formatting(&self, path: &Path) -> Result<Script, Error> {
        if is_game_file(path) {
            return Err(Error::wrong_call(format!(
                "{} is not a script",
                path.display()
            )));
        }
        self.read_script(path)
    }
}
