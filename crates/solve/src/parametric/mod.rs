//! Answers for every value of a parameter at once, with exact breakpoints and formulas between them.
//!
//! Nothing here samples a range or uses a float, and nothing knows of the language.

mod envelope;
mod equilibria;
mod games;
mod regimes;

pub use equilibria::{Corner, Wanted, equilibria};
pub use games::Parametric;
pub use regimes::{Regime, Span, Sweep, assemble, breakpoints};
