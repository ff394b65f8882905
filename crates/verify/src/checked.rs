//! The proof, in the type, that an answer has passed its checker.

use std::ops::Deref;

/// An answer that has passed its checker.
///
/// Only this crate makes one, and nothing can change what it holds. A checker takes a solver's candidate and returns it
/// in a `Checked`, with the payoffs that the checker itself computed.
///
/// ```compile_fail
/// let forged = selten_verify::Checked::new(1);
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Checked<T>(T);

impl<T> Checked<T> {
    /// To be called by a checker, as its last step.
    pub(crate) fn new(answer: T) -> Checked<T> {
        Checked(answer)
    }

    /// Gives up the proof, to take the answer apart.
    pub fn into_inner(self) -> T {
        self.0
    }
}

impl<T> Deref for Checked<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}
