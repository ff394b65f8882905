//! Repeated games: how patient players must be, which payoffs can be sustained, and finite repetitions.
//!
//! Nothing here knows of the language, and nothing unfolds a repetition into its tree.

mod finite;
mod folk;
mod patience;
mod self_generation;
mod tournament;

pub use finite::{Round, Schedule, Wanted};
pub use folk::{Folk, Undeterred, Verdict, cycle, undeterred};
pub use patience::{Patience, Temptation, patience, temptations};
pub use self_generation::{PerfectPayoffs, perfect_payoffs};
pub use tournament::tournament;
