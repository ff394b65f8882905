//! A set of profiles of continuous actions, as nested intervals.

use selten_math::Real;
use selten_math::polynomial::Formula;

/// Some moves range over intervals, and the others follow from those.
#[derive(Clone, Debug)]
pub struct Region {
    /// Each with its decision. The formulas are in the variables of the spans.
    pub choices: Vec<(usize, Formula)>,
    /// The ends of each are formulas in those before it.
    pub spans: Vec<Span>,
    /// The values of the variables that come after those of the game.
    pub constants: Vec<Real>,
}

/// The values of one move.
#[derive(Clone, Debug, PartialEq)]
pub struct Span {
    pub decision: usize,
    pub low: Formula,
    pub high: Option<Formula>,
    /// Whether each end belongs to it.
    pub includes: [bool; 2],
}
