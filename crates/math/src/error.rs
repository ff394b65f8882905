//! Why a computation gave no answer. These errors have no place in the source; the caller adds it.

/// The result of anything in `math`, `game` or `solve` that can fail.
pub type Result<T> = std::result::Result<T, Error>;

/// Messages are for users: they start in lower case and have no final stop.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The caller cancelled, or the deadline passed.
    #[error("stopped before the answer was found")]
    Stopped,
    /// The input is past a stated limit.
    #[error("{0}")]
    Limit(String),
    /// The input is wrong, or the question is not defined for it.
    #[error("{0}")]
    Invalid(String),
    /// The method gave up, or its answer did not pass the check.
    #[error("{0}")]
    Failed(String),
}
