//! Equilibria and optima of congestion games, with players and with a continuum of traffic.
//!
//! A pure profile is a tally, so profiles that only swap interchangeable players are one. Nothing here knows of the language.

mod dynamics;

mod mixed;
mod optimum;
mod pure;
mod ranges;
mod run;
mod summary;
pub mod wardrop;

pub use dynamics::{Dynamics, one_tally};
pub use mixed::symmetric_equilibria;
pub use optimum::best_tally;
pub use pure::{MAX_LISTED, by_dominance, pure_equilibria};
pub use run::Run;
pub use summary::Summary;
