//! Other programs' files, from text and to text.
//!
//! Nothing here knows of the language or the terminal, or opens a file.

use std::ops::Range;

use selten_math::Error;

pub mod csv;
pub mod gambit;

/// What is wrong with a file's text, and where.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct FormatError {
    /// In bytes.
    pub range: Range<usize>,
    pub message: String,
    pub help: Option<String>,
    /// The file may be right, but it is past a stated limit.
    pub is_limit: bool,
}

/// A stop, or a limit that has no place in the text.
impl From<Error> for FormatError {
    fn from(error: Error) -> FormatError {
        FormatError {
            range: 0..0,
            message: error.to_string(),
            help: None,
            is_limit: matches!(error, Error::Limit(_)),
        }
    }
}
