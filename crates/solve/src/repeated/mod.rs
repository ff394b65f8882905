//! Repeated games: how patient players must be, which payoffs can be sustained, and finite repetitions.
//!
//! Nothing here knows of the language, and nothing unfolds a repetition into its tree.

mod discount_ranges;
mod finite;
mod folk;
mod self_generation;
mod tournament;

pub use discount_ranges::{
    DecisionProblem, DiscountRanges, Temptation, discount_ranges, discount_ranges_with_states,
    temptations,
};
pub use finite::{Round, Schedule, Wanted};
pub use folk::{Folk, Undeterred, Verdict, cycle, undeterred};
pub use self_generation::{PerfectPayoffs, perfect_payoffs};
pub use tournament::tournament;
