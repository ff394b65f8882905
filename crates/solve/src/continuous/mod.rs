//! Pure equilibria of games with continuous actions.
//!
//! Nothing here uses a grid, and nothing knows of the language.

mod barriers;
mod borders;
mod cells;
mod commitment;
mod continua;
pub(crate) mod curved;
mod deviations;
mod diagonal;
mod families;
mod induction;
mod isolated;
mod joint;
mod leader;
mod leaders;
mod lettered;
mod limits;
pub mod markov;
mod maximum;
mod numerical;
mod piecewise;
mod plans;
mod quadratic;
mod quantifier;
mod regimes;
mod replies;
mod roots;
mod rules;
mod scope;
mod search;
pub mod signalling;
mod simultaneous;
mod solver;
mod stage_table;
mod stretches;
mod subgames;
pub(crate) mod uniqueness;
mod varied;
mod welfare;

use std::cmp::Ordering;

use selten_math::Real;

pub use commitment::commitment;
pub use induction::{PureOutcomes, equilibria, equilibria_as, reply};
pub use lettered::{LetteredOutcome, outcomes_in_letters, reply_near};
pub use replies::WholeReplies;
pub use solver::Sought;
pub use stage_table::{StageActions, StageTable, stage_table};
pub use varied::equilibria_for_every_value;
pub use welfare::{Greatest, greatest_in, optimum, weighted_sum};

/// The order in which equilibria are listed, by their numbers.
fn lexicographic(first: &[Real], second: &[Real]) -> Ordering {
    let mut orders = first.iter().zip(second).map(|(a, b)| a.compare(b));
    let decisive = orders.find(|order| order.is_ne());
    decisive.unwrap_or(first.len().cmp(&second.len()))
}
