//! Independent punishments in a game by counts, whose table is too large to search.

use crate::table::harshest_cell;
use selten_game::Table;
use selten_game::counts::{Anonymous, Counts};
use selten_math::{Control, Rational, Result};
use selten_verify::equilibrium::security::Security;
use selten_verify::table::best_against;

/// A common mix is tried if the tallies times the square of the number of players are at most this.
const MAX_WORK: usize = 100_000_000;

pub struct CountedPunishment {
    /// The most that the victim gets against it, and so an upper bound on the minmax value.
    pub value: Rational,
    /// Probabilities on the ranks of the others' tallies.
    pub tallies: Vec<(usize, Rational)>,
    /// What each of the others plays, unless the tally is certain.
    pub mix: Option<Vec<Rational>>,
}

/// The harsher of two: the best certain tally, and the common mix that takes each action as often as the correlated
/// punishment does. `matrix` has the victim's actions against the others' tallies.
pub fn punishment_by_counts(
    game: &Counts,
    matrix: &Table,
    correlated: &Security,
    control: &Control,
) -> Result<CountedPunishment> {
    let others = game.others();
    let (rank, value) = harshest_cell(matrix, 0);
    let certain = CountedPunishment {
        value,
        tallies: vec![(rank, Rational::ONE)],
        mix: None,
    };
    if certain.value == correlated.value
        || others.count().saturating_mul(others.players().pow(2)) > MAX_WORK
    {
        return Ok(certain);
    }

    // The common mix has the correlated punishment's frequencies.
    let mut mix = vec![Rational::ZERO; game.actions().len()];
    for (rank, chance) in &correlated.punishment {
        for (own, count) in mix.iter_mut().zip(others.tally(*rank)) {
            *own += chance * Rational::new(count, others.players());
        }
    }

    // Independent draws from it give the tallies multinomial probabilities.
    let mut tallies = Vec::new();
    for (rank, tally) in others.iter().enumerate() {
        control.check()?;
        let one_order: Rational = mix
            .iter()
            .zip(&tally)
            .map(|(own, &count)| own.pow(count as i64))
            .product();
        if !one_order.is_zero() {
            tallies.push((
                rank,
                one_order * Rational::from(game.population().arrangements(&tally)),
            ));
        }
    }
    let value = best_against(matrix, 0, &tallies, control)?;
    Ok(if value < certain.value {
        CountedPunishment {
            value,
            tallies,
            mix: Some(mix),
        }
    } else {
        certain
    })
}
