//! Whether formulas in a parameter are equilibria throughout a span of its values.
//!
//! That no deviation gains is a list of rational functions that must not be negative. Each keeps its sign between the
//! roots of its numerator and denominator, so a few exact evaluations decide it for the whole span.

mod continuous;
mod plans;
mod signs;
mod span;
mod tree;

pub use continuous::{Choices, Replies, check_continuous};
pub use plans::check_plans;
pub use span::{Regime, Span};
pub use tree::{Belief, check_tree};

use crate::Checked;
use selten_math::polynomial::Quotient;
use selten_math::{Error, Rational, Result};

/// A profile in formulas, as a solver offers it. If its regime is a single value, the formulas are meant at that value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Candidate<Profile> {
    pub profile: Profile,
    /// The connected piece of the set of equilibria, from 0. It is not checked.
    pub component: usize,
}

#[derive(Clone, Debug)]
pub struct Equilibrium<Profile> {
    pub profile: Profile,
    /// By player.
    pub payoffs: Vec<Quotient>,
    pub component: usize,
}

pub type CheckedRegime<Profile> = Checked<Regime<Vec<Equilibrium<Profile>>>>;

fn failed(span: &Span) -> Error {
    Error::Failed(format!(
        "an equilibrium did not pass the check where the parameter is from about {} to {}",
        span.low.to_f64(),
        span.high.to_f64()
    ))
}

/// The rational ends of a range in which each inner value belongs to just one of the regimes.
fn covered_range<T>(regimes: &[Regime<T>]) -> Result<(Rational, Rational)> {
    let has_gap = regimes.windows(2).any(|pair| {
        let before = &pair[0].span;
        let after = &pair[1].span;
        before.high.compare(&after.low).is_ne() || before.includes_high == after.includes_low
    });
    let is_in_order = regimes
        .iter()
        .all(|regime| regime.span.low.compare(&regime.span.high).is_le());
    if let (Some(first), Some(last)) = (regimes.first(), regimes.last())
        && let (Some(from), Some(to)) = (first.span.low.as_rational(), last.span.high.as_rational())
        && is_in_order
        && !has_gap
    {
        return Ok((from.clone(), to.clone()));
    }
    Err(Error::Failed(
        "the regimes do not cover the range of the parameter".into(),
    ))
}
