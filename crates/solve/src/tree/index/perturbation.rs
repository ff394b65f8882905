//! The equilibria of a game in which each sequence earns a bonus so small that no smaller one would change them.
//!
//! An equilibrium is a pair of basic solutions of two linear systems, and the bonuses move only their right-hand sides.
//! By Cramer's rule a basic variable is a whole number, plus what the bonuses add, over a determinant. Hadamard's bound
//! keeps what they add below 1, so the same bases are feasible all the way down to no bonus at all.

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::face::{indifferent, regular_index};
use super::{Plans, Sequences};
use crate::tree::corners::Responses;
use crate::tree::nash::{enumerate, of_table};
use crate::tree::two_player::TwoPlayerForm;
use selten_math::{Control, Error, Rational, Result};

/// Bonuses are in proportion to whole numbers below this. Nearly all such leave no ties.
const SPREAD: usize = 1 << 24;
/// How many sets of bonuses are tried.
const ATTEMPTS: u64 = 8;

pub struct PerturbedEquilibrium {
    pub index: i64,
    /// Where it goes as the bonuses vanish.
    pub limit: Plans,
}

/// All those among the `alive` sequences.
pub fn perturbed_equilibria(
    game: &TwoPlayerForm,
    alive: &Sequences,
    control: &Control,
) -> Result<Vec<PerturbedEquilibrium>> {
    for attempt in 0..ATTEMPTS {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(attempt);
        let mut perturbed = TwoPlayerForm::new(game.tree, control)?;
        for side in 0..2 {
            // A bonus goes with the other's empty sequence, whose weight is always 1.
            let unit = unit_of_bonus(game, side, alive);
            for row in &mut perturbed.rows[side][1..] {
                row.push((0, &unit * Rational::from(random.random_range(1..SPREAD))));
            }
        }
        if let Some(found) = if_all_regular(game, &perturbed, alive, control)? {
            return Ok(found);
        }
    }
    Err(Error::Failed(
        "no perturbation made the equilibria of this game regular".into(),
    ))
}

/// A side's bonuses are small enough if they are below [`SPREAD`] times this.
fn unit_of_bonus(game: &TwoPlayerForm, side: usize, alive: &Sequences) -> Rational {
    let rows = &game.rows[side];
    let payoffs = rows.iter().flatten().map(|(_, payoff)| payoff);
    let scale = Rational::from(Rational::common_denominator(payoffs));

    // A sequence's row has its payoffs, a slack, and the values of its own set and of those that follow it.
    let mut units = vec![2usize; rows.len()];
    for choice in &game.sides[side].choices {
        units[choice.parent] += 1;
    }
    let mut bound = Rational::from(SPREAD * rows.len());
    for sequence in (0..rows.len()).filter(|&sequence| alive[side][sequence]) {
        let entries = rows[sequence].iter();
        let entries = entries.filter(|(other, _)| alive[1 - side][*other]);
        let size: Rational = entries.map(|(_, payoff)| payoff.abs()).sum();
        bound *= size * &scale + Rational::from(units[sequence]);
    }

    // The remaining rows make the other's weights a plan.
    for choice in &game.sides[1 - side].choices {
        bound *= Rational::from(choice.among(&alive[1 - side]).count() + 1);
    }
    (bound * scale).recip()
}

/// Nothing if the bonuses leave a tie that makes an equilibrium irregular.
fn if_all_regular(
    game: &TwoPlayerForm,
    perturbed: &TwoPlayerForm,
    alive: &Sequences,
    control: &Control,
) -> Result<Option<Vec<PerturbedEquilibrium>>> {
    let is_whole = !alive.iter().flatten().any(|is_alive| !is_alive);
    let found = match perturbed.table().filter(|_| is_whole) {
        Some(table) => of_table(perturbed, &table, control)?,
        None => {
            let responses = Responses {
                game: perturbed,
                cases: std::slice::from_ref(&perturbed.rows),
                alive: alive.clone(),
            };
            enumerate(&responses, control)?
        }
    };
    if !found.completeness.is_complete() {
        return Err(Error::Stopped);
    }

    let mut equilibria = Vec::new();
    for profile in found.into_set().corners {
        let plans = game.plans(&profile);
        let index = regular_index(perturbed, &plans, alive, control)?;
        let Some((index, limit)) = index.zip(indifferent(game, &plans, control)?) else {
            return Ok(None);
        };
        equilibria.push(PerturbedEquilibrium { index, limit });
    }
    Ok(Some(equilibria))
}
