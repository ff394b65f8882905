//! Nash and logit equilibria of games of any number of players, whose payoffs are polynomials in the probabilities.
//!
//! A *block* is one probability distribution: a player's mix, an information set's, or that of a class of like players.
//! Profiles are flat, block by block. Nothing here knows of the language, or of how a tree becomes such a game.

mod averages;
pub mod bayesian;
mod branch;
pub mod counts;
pub mod elimination;
pub mod fit;
mod game;
mod indifference;
mod joint;
pub mod logit;
pub mod minmax;
mod one;
pub mod potential;
pub mod quantal;
mod region;
mod series;
mod sieve;
mod supports;
mod table;
mod tensor;
pub mod tracing;
mod union;

pub use averages::Averages;
pub use game::PolynomialGame;
pub use one::{inexact, one, one_near};
pub use supports::{MAX_SEARCH_SECONDS, Swaps, all, all_up_to, refuse_if_long};
pub use table::{all_equilibria, by_player, one_equilibrium, polynomials, welfare};
pub use tensor::Tensors;

pub use selten_game::counts::ranges;
