//! Learning: players who adapt round by round, and how far their play is from an equilibrium.
//!
//! A run keeps sums and not its rounds, so its memory does not grow with its length. It depends only on its settings,
//! so whoever wants the rounds runs it again with an observer. Nothing here knows of the language or writes a file.

mod advice;
mod best_response;
mod cfr;
mod check;
mod data;
mod engine;
mod exact;
mod fictitious;
mod joint;
mod learner;
mod levels;
mod mix;
mod modification;
mod moran;
mod payoffs;
mod regrets;
mod replicator;
mod run;
mod scale;
mod self_play;
mod settings;

pub use advice::{Advice, Vote, Votes, Voting};
pub use best_response::best_response_dynamics;
pub use cfr::{Cfr, TreePerformance, TreePlay, TreeRun, cfr};
pub use data::{Data, Learning, Score};
pub use fictitious::{Beliefs, fictitious_play};
pub use learner::{Method, Tuning};
pub use levels::{Hierarchy, MAX_LEVELS, hierarchy};
pub use modification::Modification;
pub use moran::moran;
pub use regrets::Regrets;
pub use replicator::{Populations, replicator};
pub use run::{Checkpoint, Ending, Gap, Guarantee, Observer, Performance, PureObserver, Run, Turn};
pub use self_play::{SelfPlay, SelfPlayRun, self_play};
pub use settings::{Length, MAX_ROUNDS, Role, Start};
