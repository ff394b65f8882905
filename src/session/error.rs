//! What went wrong, together with the texts that it points into.

use std::fmt::{self, Display};
use std::ops::Range;
use std::sync::Arc;

use crate::diagnostic::{Diagnostic, Status};
use crate::report;
use crate::source::{Source, Sources};

/// One or more independent errors. It displays as the command would print it, without colour.
#[derive(Clone)]
pub struct Error {
    /// There is at least one.
    diagnostics: Vec<Diagnostic>,
    /// The texts that they point into.
    sources: Vec<Arc<Source>>,
}

/// One of the errors in an [`Error`], in parts.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Problem {
    pub message: String,
    pub place: Option<Place>,
    pub notes: Vec<String>,
    pub help: Option<String>,
}

/// A part of a script or of a data file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Place {
    /// The name of the script, or the path of the file.
    pub source: String,
    /// In bytes of its text, in which every line ends in `\n` alone.
    pub range: Range<usize>,
    /// Where it starts, from 1.
    pub line: usize,
    /// In characters, from 1.
    pub column: usize,
}

impl Error {
    /// A shell's own error, which has no place. The message starts in lower case and has no final stop.
    pub fn new(message: impl Into<String>) -> Error {
        Error::without_place(Diagnostic::new(message))
    }

    /// The same with the exit status 2: the fault is in how the shell was called.
    pub fn wrong_call(message: impl Into<String>) -> Error {
        Error::without_place(Diagnostic::new(message).with_status(Status::WrongCall))
    }

    /// The same with the exit status 3.
    pub fn limit(message: impl Into<String>) -> Error {
        Error::without_place(Diagnostic::limit(message))
    }

    /// Says what to do about it.
    pub fn help(self, help: impl Into<String>) -> Error {
        self.map_first(|first| first.help(help))
    }

    /// Suggests the nearest of `known` to `wrong`, or else lists them if they are few.
    pub fn suggest<T: Display>(self, wrong: &str, known: impl IntoIterator<Item = T>) -> Error {
        self.map_first(|first| first.suggest(wrong, known))
    }

    /// Both, to be reported together.
    pub fn and(mut self, other: Error) -> Error {
        self.diagnostics.extend(other.diagnostics);
        self.sources.extend(other.sources);
        self
    }

    /// As the command prints it, with the lines that it is about.
    pub fn render(&self, colour: bool) -> String {
        let mut reports = Vec::new();
        for diagnostic in &self.diagnostics {
            reports.push(report::render(
                diagnostic,
                self.source_of(diagnostic),
                colour,
            ));
        }
        reports.join("\n")
    }

    /// Its parts, for a shell that shows errors in its own way.
    pub fn problems(&self) -> Vec<Problem> {
        let mut problems = Vec::new();
        for diagnostic in &self.diagnostics {
            problems.push(Problem {
                message: diagnostic.message.clone(),
                place: self.place_of(diagnostic),
                notes: diagnostic.notes.clone(),
                help: diagnostic.help.clone(),
            });
        }
        problems
    }

    /// 1 for an error in a script, 2 for a wrong call or an unreadable file, and 3 for a limit or a stop.
    pub fn exit_code(&self) -> u8 {
        let codes = self
            .diagnostics
            .iter()
            .map(|diagnostic| diagnostic.status.exit_code());
        codes.min().unwrap_or(1)
    }

    /// Takes over the texts that were held for these diagnostics.
    pub(super) fn pointing_into(all: &Sources, diagnostics: Vec<Diagnostic>) -> Error {
        let spans = diagnostics.iter().filter_map(|diagnostic| diagnostic.span);
        let sources = spans.filter_map(|span| all.get(span.source)).collect();
        all.release();
        Error {
            diagnostics,
            sources,
        }
    }

    /// The way back, for a printer's error, which passes through the evaluator.
    pub(super) fn into_diagnostic(mut self, all: &Sources) -> Diagnostic {
        for source in self.sources {
            all.hold(source);
        }
        self.diagnostics.swap_remove(0)
    }

    fn without_place(diagnostic: Diagnostic) -> Error {
        Error {
            diagnostics: vec![diagnostic],
            sources: Vec::new(),
        }
    }

    fn map_first(mut self, change: impl FnOnce(Diagnostic) -> Diagnostic) -> Error {
        let first = self.diagnostics.remove(0);
        self.diagnostics.insert(0, change(first));
        self
    }

    fn source_of(&self, diagnostic: &Diagnostic) -> Option<&Source> {
        let id = diagnostic.span?.source;
        self.sources
            .iter()
            .map(Arc::as_ref)
            .find(|source| source.id == id)
    }

    fn place_of(&self, diagnostic: &Diagnostic) -> Option<Place> {
        let source = self.source_of(diagnostic)?;
        let range = diagnostic.span?.range();
        let (line, column) = source.position(range.start);
        Some(Place {
            source: source.name.clone(),
            range,
            line,
            column,
        })
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(false))
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}
