//! What a deviation gains in a game with continuous actions.
//!
//! Against fixed actions a payoff is a piecewise formula in the mover's own, and its supremum is found
//! exactly, whatever its shape. It stays so when the replies are put in as formulas. Several moves, and all the histories
//! of a subgame, make systems of conditions. Only where a strategy has no formula, or the algebra is too hard, are points
//! tried, and the answer then has a [`Doubt`].

mod conditions;
mod deviation;
mod histories;
mod pieces;
mod plan;
mod play;
mod problem;
mod proof;
mod replies;
mod response;
mod rule;
mod supremum;

pub use deviation::{Deviation, Doubt, Finding};
pub use plan::{Moves, Plan, joint_decisions};
pub use play::{Profile, Strategy};
pub use problem::Case;
pub use response::{Approach, BestResponse, Certainty};
pub use rule::{Rule, Step, Trace, within_intervals};

use selten_math::{Rational, Real};

/// Where something was rounded, a difference below this share of a number is no difference.
const ROUNDING: f64 = 1e-9;

/// The most cases of one proof.
const MAX_CASES: usize = 50_000;

/// Where deviations are sought.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effort {
    /// Along the path, one stage at a time, and on a coarse grid where a search is needed.
    CoarsePath,
    /// Along the path, by any change of one player's strategy.
    Path,
    /// In every subgame, after every history.
    Subgames,
}

/// A rational, or one that is as near as a float.
pub fn nearby(number: &Real) -> Rational {
    match number.as_rational() {
        Some(number) => number.clone(),
        None => Rational::from_f64(number.to_f64()).unwrap_or_default(),
    }
}

/// One of the points that cut an interval into equal steps.
fn grid_point((low, high): &(Rational, Rational), step: usize, steps: usize) -> Rational {
    low + (high - low) * Rational::new(step, steps)
}
