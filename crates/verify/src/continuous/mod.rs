//! What a deviation gains in a game with continuous actions.
//!
//! Against fixed actions a payoff is a piecewise rational function of the mover's own, and its supremum is found
//! exactly, whatever its shape. A move that others reply to is searched, since their strategies are known only by asking them.

mod deviation;
mod play;
mod response;
mod supremum;

pub use deviation::Deviation;
pub use play::{Profile, Strategy};
pub use response::{Approach, BestResponse, Certainty};
pub use supremum::Stretch;

use selten_math::{Rational, Real};

/// Where something was rounded, a difference below this share of a number is no difference.
const ROUNDING: f64 = 1e-9;

/// Where deviations are sought.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effort {
    /// Along the path, on a coarse grid where a search is needed.
    CoarsePath,
    Path,
    /// In every subgame, with earlier continuous moves on a grid.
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
