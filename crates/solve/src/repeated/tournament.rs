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
    entrants
        .par_iter()
        .map(|[own, _]| {
            let mut row = Vec::new();
            for [_, other] in entrants {
                let mut payoffs = game.expected(&[own.clone(), other.clone()], control)?;
                row.push(payoffs.swap_remove(0));
            }
            Ok(row)
        })
        .collect()
}
