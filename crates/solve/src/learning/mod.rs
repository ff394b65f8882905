//! Learning: players who adapt round by round, and how far their play is from an equilibrium.
//!
//! A run keeps sums and not its rounds, so its memory does not grow with its length. It depends only on its settings,
//! so whoever wants the rounds runs it again with an observer. Nothing here knows of the language or writes a file.

mod advice;
mod best_response;
mod cfr;
mod data;
mod engine;
mod exact;
mod fictitious;
mod learner;
mod payoffs;
mod replicator;
mod run;
mod scale;
mod self_play;
mod treeplex;

pub use advice::{Advice, Vote, Votes, Voting};
pub use best_response::best_response_dynamics;
pub use cfr::{Cfr, TreePlay, TreeRun, TreeStanding, cfr};
pub use data::{Data, Score};
pub use fictitious::{Beliefs, fictitious_play};
pub use learner::{MAX_SWAP_ACTIONS, Method, Tuning};
pub use replicator::replicator;
pub use run::{
    Checkpoint, Ending, Gap, Guarantee, Length, MAX_ROUNDS, Observer, Performance, PureObserver,
    Regrets, Run, Turn,
};
pub use self_play::{Role, SelfPlay, Start, self_play};
