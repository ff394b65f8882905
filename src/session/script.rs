//! A script's way through a session, step by step: it is read, checked, and then run.

use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use super::{Error, Output, Printer, Session, Value};
use crate::check::{self, Loader, Scope};
use crate::diagnostic::{Diagnostic, SourceResult, Status};
use crate::runtime::eval::files::is_game_file;
use crate::runtime::{eval, ir};
use crate::source::Source;
use crate::stack::on_large_stack;
use crate::{files, syntax};

/// A text with a name, for the session that made it and for that session's clones.
#[derive(Clone, Debug)]
pub struct Script(pub(super) Arc<Source>);

impl Script {
    /// Whether it stops in the middle of a statement, so that a REPL should ask for another line.
    pub fn is_unfinished(&self) -> bool {
        on_large_stack(|| syntax::is_unfinished(&self.0))
    }
}

/// A script that has been checked, and can be run.
pub struct Program {
    units: Vec<ir::Unit>,
    /// An error points into it.
    script: Script,
}

impl Session {
    /// `name` is what errors call it. Its paths are relative to the current folder.
    pub fn script(&self, name: &str, text: impl Into<String>) -> Script {
        Script(self.context.sources.add(name, None, text.into()))
    }

    /// The script in a file, whose paths are relative to it.
    pub fn read_script(&self, path: impl AsRef<Path>) -> Result<Script, Error> {
        let source = self.context.read(path.as_ref());
        source.map(Script).map_err(|error| self.error(error))
    }

    /// The script in a stream, such as standard input, which is read as a file would be.
    pub fn read_stream(&self, name: &str, stream: impl Read) -> Result<Script, Error> {
        let text = files::read_text(name, stream).map_err(|error| self.error(error))?;
        Ok(self.script(name, text))
    }

    /// Counts a file as one that the session has read, so that no result replaces it.
    pub fn protect(&self, path: impl AsRef<Path>) {
        self.context.files.note_read(path.as_ref());
    }

    /// Takes a script as `import` would, or the game in another kind of file. Its last game becomes the current one.
    pub fn open(&mut self, path: impl AsRef<Path>) -> Result<(), Error> {
        let path = path.as_ref();
        if is_game_file(path) {
            return self.open_game(path);
        }
        let mut loader = self.loader();
        let scope = on_large_stack(|| loader.import(path));
        self.scope
            .adopt(&scope.map_err(|errors| self.errors(errors))?);
        Ok(())
    }

    /// Takes a script's definitions, as [`Session::open`] does a file's.
    pub fn adopt(&mut self, script: &Script) -> Result<(), Error> {
        let mut apart = Session {
            scope: Scope::default(),
            ..self.clone()
        };
        apart.compile(script)?;
        self.scope.adopt(&apart.scope);
        Ok(())
    }

    /// Checks a script and takes on its definitions. Nothing is run.
    pub fn compile(&mut self, script: &Script) -> Result<Program, Error> {
        let mut loader = self.loader();
        match on_large_stack(|| check::check(&script.0, &mut self.scope, &mut loader)) {
            Ok(units) => Ok(Program {
                units,
                script: script.clone(),
            }),
            Err(errors) => Err(self.errors(errors)),
        }
    }

    /// Runs a program. What a stopped search had found is printed too, before the error is returned.
    pub fn execute(&self, program: Program, print: &mut Printer) -> Result<(), Error> {
        let Program {
            units,
            script: _kept_for_errors,
        } = program;
        let result = on_large_stack(|| self.run_units(units, print));
        result.map_err(|error| self.report_failure(error, print))
    }

    /// Checks and runs a script. If that fails, the session is as it was.
    pub fn perform(&mut self, script: &Script, print: &mut Printer) -> Result<(), Error> {
        on_large_stack(|| {
            let before = self.scope.clone();
            let result = self
                .compile(script)
                .and_then(|program| self.execute(program, print));
            if result.is_err() {
                self.scope = before;
            }
            result
        })
    }

    fn run_units(&self, units: Vec<ir::Unit>, print: &mut Printer) -> SourceResult<()> {
        let cx = &self.context;

        // Each statement is dropped once it has run, and with it any name that only it could still read.
        for unit in units {
            eval::run(cx, &unit, &mut |value| {
                let output = Output {
                    cx: cx.timed(),
                    value: Value(value),
                };
                print(output).map_err(|error| error.into_diagnostic(&cx.sources))
            })?;
        }
        Ok(())
    }

    fn report_failure(&self, mut failure: Diagnostic, print: &mut Printer) -> Error {
        let cx = &self.context;
        let partial = cx.take_partial_answer(failure.partial);
        if failure.status == Status::Stopped
            && !cx.control.is_cancelled()
            && let Some(timeout) = cx.timeout
        {
            failure = failure.note(format!("the timeout is {} s", timeout.as_secs_f64()));
        }
        let error = self.error(failure);

        // The stop is what must be reported, whatever becomes of printing what it had found.
        if let Some(partial) = partial {
            _ = print(Output {
                cx: cx.unstoppable(),
                value: Value(partial),
            });
        }
        error
    }

    fn loader(&self) -> Loader {
        Loader::new(&self.context, self.settings.clone())
    }
}
