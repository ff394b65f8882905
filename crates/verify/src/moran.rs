//! The chances of fixation in the Moran process, and where it spends its time.

use crate::Checked;
use crate::equilibrium::refuted;
use crate::table::are_probabilities;
use selten_game::moran::Population;
use selten_math::{Control, Integer, Rational, Result};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Evolution {
    /// By mutant, by resident: the chance that one mutant's offspring take over.
    pub fixation: Vec<Vec<Rational>>,
    /// By type: the share of the time for which all are of it, as mutations grow rare.
    pub stationary: Vec<Rational>,
}

pub fn check_evolution(
    population: &Population,
    found: Evolution,
    control: &Control,
) -> Result<Checked<Evolution>> {
    let Evolution {
        fixation,
        stationary,
    } = &found;
    for (own, share) in stationary.iter().enumerate() {
        // As often as the population leaves a type, it comes to it.
        let mut balance = Rational::ZERO;
        for other in 0..stationary.len() {
            if !fixes_with(population, own, other, &fixation[own][other], control)? {
                return Err(refuted());
            }
            balance += &stationary[other] * &fixation[own][other] - share * &fixation[other][own];
        }
        if !balance.is_zero() {
            return Err(refuted());
        }
    }
    if stationary.len() != population.types() || !are_probabilities(stationary.iter()) {
        return Err(refuted());
    }
    Ok(Checked::new(found))
}

/// The chance x(j) that j mutants take over is a martingale. From x(0) = 0 and this x(1), it must come to x(N) = 1.
fn fixes_with(
    population: &Population,
    mutant: usize,
    resident: usize,
    chance: &Rational,
    control: &Control,
) -> Result<bool> {
    if mutant == resident {
        return Ok(*chance == Rational::new(1, population.size));
    }

    // x(j) and x(j) − x(j − 1), over one denominator.
    let mut level = chance.numerator();
    let mut rise = level.clone();
    let mut denominator: Integer = chance.denominator();
    for mutants in 1..population.size {
        control.check()?;
        let up = population.fitness(mutant, resident, mutants);
        let down = population.fitness(resident, mutant, population.size - mutants);
        let Some(ratio) = down.checked_div(&up).filter(Rational::is_positive) else {
            return Ok(false);
        };
        rise *= ratio.numerator();
        level = level * ratio.denominator() + &rise;
        denominator *= ratio.denominator();
    }
    Ok(level == denominator)
}
