//! A round robin of automata (Axelrod, "The Evolution of Cooperation", 1984).

use rayon::prelude::*;

use selten_game::repeated::{Automaton, Repeated};
use selten_math::{Control, Rational, Result};

/// What each entrant gets, as the first player, against each. An entrant is its automaton for either seat.
pub fn tournament(
    game: &Repeated,
    entrants: &[[Automaton; 2]],
    control: &Control,
) -> Result<Vec<Vec<Rational>>> {
    let meet = |own: &[Automaton; 2], other: &[Automaton; 2]| {
        Ok(game
            .expected(&[own[0].clone(), other[1].clone()], control)?
            .swap_remove(0))
    };
    entrants
        .par_iter()
        .map(|own| entrants.iter().map(|other| meet(own, other)).collect())
        .collect()
}
