//! Solvers for tables of any number of players: pure equilibria, dominance, security levels and correlation.
//!
//! Nothing here knows of the language. Mixed Nash equilibria belong to `bimatrix` and `multiplayer`.

mod correlated;
mod dominance;
mod efficiency;
mod elimination;
mod matrix_game;
mod pure;
mod security;

pub use correlated::{MAX_CORNER_CELLS, MAX_INCENTIVE_TERMS, best_correlated, correlated_corners};
pub use dominance::{Dominance, Dominators, Mixture, dominating_mixture};
pub use efficiency::{coalition_deviation, pareto_frontier, strong_among};
pub use elimination::{
    Dominated, Elimination, dominated, dominated_mix, eliminate, undominated_actions,
};
pub use matrix_game::{Saddle, solve_matrix_game};
pub use pure::{Dominant, dominant_actions, pure_equilibria, strict_equilibria};
pub(crate) use security::harshest_cell;
pub use security::{pure_maxmin, pure_minmax, security};
