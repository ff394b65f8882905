//! Nash and subgame-perfect equilibria, values and commitment in trees, exactly.
//!
//! Nothing here knows of the language or of beliefs, and nothing builds the strategic form of a game with perfect
//! recall. Mixed equilibria of three or more movers come from the caller, as a [`PieceSolver`].

mod answer;
mod bayes_correlated;
mod commit;
mod corners;
mod extensive_correlated;
mod forgetful;
mod guide;
pub mod index;
mod induction;
mod lemke;
mod nash;
pub mod perfect;
mod pure;
mod saddle;
mod threats;
mod treeplex;
mod two_player;
mod undominated;

pub use answer::{Found, MAX_LISTED, MAX_LISTED_NODES, capacity, too_many};
pub use bayes_correlated::best_bayes_correlated;
pub use commit::commitment;
pub use extensive_correlated::{best_extensive_correlated, drawn_plans};
pub use forgetful::best_behaviours;
pub use induction::Induction;
pub use lemke::{Lcp, lcp};
pub use nash::{all_equilibria, ex_post_equilibria, one_equilibrium, symmetric_equilibria};
pub use perfect::PieceSolver;
pub use pure::{Keep, pure_equilibria};
pub use two_player::movers;
pub use undominated::Admissibility;
