//! The mean of a function of a tally, when all who are counted draw from one mix.
//!
//! It is Newton's series in the counts of all actions but the first, so a function that is simple in the counts gives a
//! polynomial of low degree however many are counted.

use selten_game::counts::{Tallies, differences, multinomial};
use selten_math::polynomial::{Monomial, Multivariate};
use selten_math::{Control, Rational, Result};

/// Of a polynomial.
#[derive(Clone, Copy)]
pub struct Size {
    pub degree: usize,
    pub terms: usize,
}

/// `values` go by rank, and variable `k` is the probability of action `k`. Nothing if the polynomial is too large.
pub fn mean(
    tallies: &Tallies,
    values: Vec<Rational>,
    most: Size,
    control: &Control,
) -> Result<Option<Multivariate>> {
    let Some(series) = forward_differences(tallies, values, most.degree, control)? else {
        return Ok(None);
    };
    if series.iter().filter(|term| !term.is_zero()).count() > most.terms {
        return Ok(None);
    }
    let mut terms = Vec::new();
    for (rank, difference) in series.into_iter().enumerate() {
        if difference.is_zero() {
            continue;
        }
        control.check()?;
        let tally = tallies.tally(rank);
        let monomial = Monomial::product(tally.iter().copied().enumerate().skip(1));
        terms.push((monomial, difference * Rational::from(multinomial(&tally))));
    }
    Ok(Some(Multivariate::new(terms)).filter(|mean| mean.degree() <= most.degree))
}

/// By tally: the coefficients of Newton's series, unless its degree in some count is too high.
fn forward_differences(
    tallies: &Tallies,
    mut series: Vec<Rational>,
    max_degree: usize,
    control: &Control,
) -> Result<Option<Vec<Rational>>> {
    // Differences are taken in one count after another.
    for axis in 1..tallies.actions() {
        for mut tally in tallies
            .iter()
            .filter(|tally| tally[axis] == 0 && tally[0] > 0)
        {
            control.check()?;

            // Along a line, the players of the first action move to this one.
            let mut line = Vec::with_capacity(tally[0] + 1);
            for count in 0..=tally[0] {
                tally[axis] = count;
                line.push(tallies.rank(&tally));
            }
            let values = line.iter().map(|&rank| std::mem::take(&mut series[rank]));
            let Some(terms) = differences(values.collect(), max_degree, control)? else {
                return Ok(None);
            };
            for (&rank, term) in line.iter().zip(terms) {
                series[rank] = term;
            }
        }
    }
    Ok(Some(series))
}
