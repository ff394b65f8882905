//! Optimal policies of decision processes, and Markov perfect equilibria of stochastic games.
//!
//! Floats search, and exact arithmetic decides where the game is small enough and the answer is rational. Every answer
//! passes through [`selten_verify::equilibrium::states`]. Nothing here knows of names, only of stages.

mod average;
mod backward;
mod general_sum;
mod logit;
mod matrix_game;
mod policy;
mod policy_iteration;
mod pure;
mod shapley;
mod single_controller;
mod solution;
mod symmetric;
mod undiscounted;
mod zero_sum;

pub use average::average_policy;
pub use general_sum::markov_equilibrium;
pub use logit::MAX_UNKNOWNS;
pub use policy::{best_response, optimal_policy};
pub use pure::{MAX_PURE_EQUILIBRIA, pure_equilibria};
pub use shapley::first_iterates;
pub use solution::{Method, Solution};
pub use symmetric::symmetric_equilibrium;
pub use undiscounted::{Endless, undiscounted_policy};
