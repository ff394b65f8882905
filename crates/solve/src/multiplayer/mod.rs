//! Nash and logit equilibria of games of any number of players, whose payoffs are polynomials in the probabilities.
//!
//! A *block* is one probability distribution: a player's mix, an information set's, or that of a class of like players.
//! Profiles are flat, block by block. Nothing here knows of the language, or of how a tree becomes such a game.

mod averages;
mod branch;
pub mod counts;
pub mod elimination;
mod game;
mod indifference;
mod joint;
pub mod logit;
pub mod minmax;
mod one;
pub mod potential;
pub mod quantal;
mod sieve;
mod supports;
mod table;
mod tensor;
mod union;

pub use averages::Averages;
pub use game::PolynomialGame;
pub use one::{inexact, one, one_near};
pub use supports::{MAX_SEARCH_SECONDS, Swaps, all, all_up_to, refuse_if_long};
pub use table::{all_equilibria, by_player, one_equilibrium, polynomials, welfare};
pub use tensor::Tensors;

pub use selten_game::counts::ranges;
use selten_math::Real;
use selten_math::systems::{Point, System};

#[derive(Clone, Debug)]
pub struct Equilibrium {
    pub probabilities: Vec<Real>,
    /// What each block's best actions are worth.
    pub payoffs: Vec<Real>,
    /// The probabilities together, so that other polynomials in them can be evaluated exactly.
    pub point: Point,
    pub component: usize,
}

/// Infinitely many equilibria.
#[derive(Clone, Debug)]
pub struct EquilibriumSet {
    /// Places in the list. If the set is convex it is their hull; otherwise they are its corners and one other member.
    pub members: Vec<usize>,
    /// What the probabilities satisfy, unless the set is convex.
    pub curved: Option<System>,
    pub component: usize,
}

/// Why a list of equilibria is not known to be the whole story.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Doubt {
    #[error("the search was stopped")]
    Stopped,
    #[error("the equations of {0} of the supports were too degenerate to settle")]
    Undecided(usize),
    #[error(
        "a continuum is curved, so its corners do not span it and its connected pieces are not proved"
    )]
    Curved,
}

#[derive(Clone, Debug, Default)]
pub struct Equilibria {
    /// Every isolated equilibrium and every member of a set, pure ones first.
    pub listed: Vec<Equilibrium>,
    /// The maximal ones.
    pub sets: Vec<EquilibriumSet>,
    pub components: usize,
    pub doubt: Option<Doubt>,
}

impl Equilibrium {
    pub fn is_exact(&self) -> bool {
        self.probabilities
            .iter()
            .chain(&self.payoffs)
            .all(Real::is_exact)
    }
}
