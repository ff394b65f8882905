//! Equilibria of a Bayesian game that is stored by counts.
//!
//! A symmetric one is a strategy that is best against itself, so the unknowns are one player's probabilities however many
//! play. Linear programs rule out most supports, and each of the rest is a system of polynomial equations.

mod averages;
mod parts;
mod pure;
mod sieve;
mod subdivision;
mod support;
mod symmetric;
mod values;

pub use pure::pure_equilibria;

use self::symmetric::Search;
use crate::set::{EquilibriumSet, ProfileSet};
use selten_game::counts::BayesianCounts;
use selten_math::{Control, Result};
use selten_verify::equilibrium::bayesian_counts::{FamilyProfile, Strategy, check_family};

/// Which symmetric equilibria are sought.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sought {
    pub pure: bool,
    pub one: bool,
}

/// Those in which all players have the same strategy. A search that is stopped gives what it had found.
pub fn symmetric_equilibria(
    game: &BayesianCounts,
    sought: Sought,
    control: &Control,
) -> Result<EquilibriumSet<FamilyProfile>> {
    let types = game.possible_types();
    let solve = |part: &BayesianCounts| Search::new(part, &types, control)?.run(sought);
    let mut found: ProfileSet<Strategy> = match parts::by_parts(game, &solve, control)? {
        Some(found) => found,
        None => solve(game)?,
    };
    if sought.one {
        found.keep_first();
    }
    found.checked(control, |strategy, control| {
        let profile = FamilyProfile::new([(strategy, game.players().len())]);
        check_family(game, profile, control)
    })
}
