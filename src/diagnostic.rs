//! What went wrong, where, and what to do about it. `report` renders it.

use std::fmt::Display;
use std::ops::{Deref, DerefMut};

pub use crate::prose::{counted, listed};
use crate::source::Span;

pub type SourceResult<T> = Result<T, Diagnostic>;

/// The kind of failure, which decides the exit status.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Error,
    /// An operation needs a number, and met a formula in a continuous action or a parameter.
    Symbolic,
    /// A finite game was asked for, and the rules have a continuous action or type.
    Continuous,
    /// A wrong call of the command, or an unreadable file.
    WrongCall,
    Limit,
    /// The timeout, or Ctrl-C.
    Stopped,
}

impl Status {
    pub fn exit_code(self) -> u8 {
        match self {
            Status::Error | Status::Symbolic | Status::Continuous => 1,
            Status::WrongCall => 2,
            Status::Limit | Status::Stopped => 3,
        }
    }
}

/// Boxed, so that a result is no larger than its value.
#[derive(Clone, Debug)]
pub struct Diagnostic(Box<Details>);

#[derive(Clone, Debug)]
pub struct Details {
    pub status: Status,
    pub message: String,
    pub span: Option<Span>,
    /// Remarks at places in the source. One at `span` is the main one.
    pub labels: Vec<(Span, String)>,
    pub notes: Vec<String>,
    pub help: Option<String>,
    /// The number under which the evaluator keeps what a stopped search had found.
    pub partial: Option<usize>,
}

impl Diagnostic {
    /// The message starts in lower case and has no final stop. Whoever knows the place adds it.
    #[cold]
    pub fn new(message: impl Into<String>) -> Diagnostic {
        let status = Status::Error;
        let message = message.into();
        let details = Details {
            status,
            message,
            span: None,
            labels: vec![],
            notes: vec![],
            help: None,
            partial: None,
        };
        Diagnostic(Box::new(details))
    }

    pub fn limit(message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(message).with_status(Status::Limit)
    }

    pub fn with_status(mut self, status: Status) -> Diagnostic {
        self.status = status;
        self
    }

    /// For a file that a script names: failing to read it is the script's error, and not a wrong call of the command.
    pub fn within_script(self) -> Diagnostic {
        if self.status == Status::WrongCall {
            self.with_status(Status::Error)
        } else {
            self
        }
    }

    /// Sets the place, unless a more exact one is known.
    #[cold]
    pub fn at(mut self, span: Span) -> Diagnostic {
        self.span.get_or_insert(span);
        self
    }

    pub fn label(mut self, span: Span, remark: impl Into<String>) -> Diagnostic {
        self.labels.push((span, remark.into()));
        self
    }

    pub fn note(mut self, note: impl Into<String>) -> Diagnostic {
        self.notes.push(note.into());
        self
    }

    pub fn help(mut self, help: impl Into<String>) -> Diagnostic {
        self.help = Some(help.into());
        self
    }

    /// Suggests the nearest of `known` to `wrong`, or else lists them if they are few.
    pub fn suggest<T: Display>(
        self,
        wrong: &str,
        known: impl IntoIterator<Item = T>,
    ) -> Diagnostic {
        let known: Vec<String> = known
            .into_iter()
            .take(100_000)
            .map(|name| name.to_string())
            .collect();
        match nearest(wrong, &known) {
            Some(name) => self.help(format!("did you mean `{name}`?")),
            None if (1..=24).contains(&known.len()) => {
                self.help(format!("the choices are {}", listed(&known, "and")))
            }
            None => self,
        }
    }

    /// True for a limit, the timeout or Ctrl-C, which no other method should be tried after.
    pub fn is_stop(&self) -> bool {
        matches!(self.status, Status::Limit | Status::Stopped)
    }
}

/// The name that `wrong` is most likely a slip for, if any is close.
pub fn nearest<'a>(wrong: &str, known: &'a [String]) -> Option<&'a String> {
    let lower = wrong.to_lowercase();
    let length = wrong.chars().count();
    let close = known
        .iter()
        .filter(|name| *name != wrong && name.len().abs_diff(wrong.len()) <= 8 && length <= 200);
    let distances = close.map(|name| (strsim::osa_distance(&lower, &name.to_lowercase()), name));
    distances
        .filter(|(distance, _)| *distance <= (length + 1) / 3 && *distance < length)
        .min()
        .map(|(_, name)| name)
}

impl Deref for Diagnostic {
    type Target = Details;
    fn deref(&self) -> &Details {
        &self.0
    }
}

impl DerefMut for Diagnostic {
    fn deref_mut(&mut self) -> &mut Details {
        &mut self.0
    }
}

impl From<selten_math::Error> for Diagnostic {
    fn from(error: selten_math::Error) -> Diagnostic {
        let status = match error {
            selten_math::Error::Stopped => Status::Stopped,
            selten_math::Error::Limit(_) => Status::Limit,
            selten_math::Error::Invalid(_) | selten_math::Error::Failed(_) => Status::Error,
        };
        Diagnostic::new(error.to_string()).with_status(status)
    }
}

/// Adds a place to a failure that has none.
pub trait At<T> {
    fn at(self, span: Span) -> SourceResult<T>;
}

impl<T, E: Into<Diagnostic>> At<T> for Result<T, E> {
    #[inline]
    fn at(self, span: Span) -> SourceResult<T> {
        self.map_err(|error| error.into().at(span))
    }
}

/// Returns a diagnostic with a formatted message, at a span if one is given: `bail!(span => "…")`.
macro_rules! bail {
    ($span:expr => $($message:tt)+) => {
        return Err($crate::diagnostic::Diagnostic::new(format!($($message)+)).at($span))
    };
    ($($message:tt)+) => {
        return Err($crate::diagnostic::Diagnostic::new(format!($($message)+)))
    };
}
pub(crate) use bail;
