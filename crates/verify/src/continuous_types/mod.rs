//! What a deviation gains in a game with continuous types or chance.
//!
//! At each decision, the mover's payoff is integrated over what is hidden. That leaves formulas in what was seen and in
//! the action, and "some type gains by some action" is a system of conditions on each of their pieces. Types of
//! probability zero are left out. What algebra cannot decide is bounded by intervals, and failing that searched in floats.

mod beliefs;
mod examine;
mod gains;
mod interim;
mod mimicry;
mod response;
mod sampled_bids;
mod search;
mod tabulated;

pub(crate) use examine::is_proved_by_mimicry;
pub use examine::{Concept, Finding, examine};
pub use gains::Deviation;
pub use interim::{Interim, Moment, Payoffs};
pub use response::{Response, best_response, best_strategy};
pub(crate) use sampled_bids::bid_payoff;
