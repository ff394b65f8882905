//! The Moran process: each mutant's chance of fixation (Karlin and Taylor, 1975), and the chain among uniform
//! populations that rare mutations make of them (Fudenberg and Imhof, 2006).

use selten_game::moran::Population;
use selten_math::linear::solve_unique;
use selten_math::{Control, Error, Integer, Rational, Result};
use selten_verify::Checked;
use selten_verify::moran::{Evolution, check_evolution};

/// Every fitness must be positive.
pub fn moran(population: &Population, control: &Control) -> Result<Checked<Evolution>> {
    let types = population.types();
    let neutral = Rational::new(1, population.size);
    let mut fixation = vec![vec![neutral; types]; types];
    for (mutant, resident) in
        (0..types).flat_map(|first| (0..first).map(move |second| (first, second)))
    {
        fixation[mutant][resident] = fixation_chance(population, mutant, resident, control)?;
        fixation[resident][mutant] = fixation_chance(population, resident, mutant, control)?;
    }
    let stationary = stationary(&fixation, control)?;
    check_evolution(
        population,
        Evolution {
            fixation,
            stationary,
        },
        control,
    )
}

/// 1 over 1 + γ(1) + γ(1) γ(2) + …, where γ(j) is the residents' fitness over that of j mutants.
fn fixation_chance(
    population: &Population,
    mutant: usize,
    resident: usize,
    control: &Control,
) -> Result<Rational> {
    // Horner's rule, on a fraction that is reduced only at the end.
    let mut numerator = Integer::ONE;
    let mut denominator = Integer::ONE;
    for mutants in (1..population.size).rev() {
        control.check()?;
        let own = population.fitness(mutant, resident, mutants);
        let theirs = population.fitness(resident, mutant, population.size - mutants);
        if !own.is_positive() || !theirs.is_positive() {
            return Err(Error::Invalid(
                "in the Moran process every fitness must be positive".into(),
            ));
        }
        let ratio = theirs / own;
        denominator *= ratio.denominator();
        numerator = numerator * ratio.numerator() + &denominator;
    }
    Ok(Rational::new(denominator, numerator))
}

fn stationary(fixation: &[Vec<Rational>], control: &Control) -> Result<Vec<Rational>> {
    // Each type is entered as often as it is left.
    let mut matrix = fixation.to_vec();
    for (own, row) in matrix.iter_mut().enumerate() {
        row[own] -= fixation.iter().map(|mutant| &mutant[own]).sum::<Rational>();
    }

    // One of those equations follows from the rest, and gives way to the sum of the shares.
    let mut sums = vec![Rational::ZERO; matrix.len()];
    matrix[0].fill(Rational::ONE);
    sums[0] = Rational::ONE;
    solve_unique(&matrix, &sums, control)?.ok_or_else(|| {
        Error::Failed("the chain of mutations has no one stationary distribution".into())
    })
}
