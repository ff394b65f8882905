//! A von Neumann–Morgenstern utility that fits some comparisons of lotteries, or a smallest set of them that none fits.
//!
//! Each comparison is linear in the utility, so a linear program finds the one that keeps the strict ones furthest apart.

mod conflict;
mod cycle;

use selten_game::preferences::Preferences;
use selten_math::linear::rank;
use selten_math::lp::{Program, Relation};
use selten_math::{Control, Rational, Result};
use selten_verify::Checked;
use selten_verify::preferences::{Fit, check_fit};
use std::collections::BTreeMap;

/// By outcome, where it is not zero: the probability on the left of a comparison less that on the right.
type Difference = Vec<(usize, Rational)>;

#[derive(Clone, Debug)]
pub struct Representation {
    pub fit: Checked<Fit>,
    /// Of a utility: no other fits, apart from its scale and origin. Of a conflict: none is smaller.
    pub is_best: bool,
    /// The conflict is a cycle, and is listed in its order.
    pub is_cycle: bool,
}

pub fn represent(preferences: &Preferences, control: &Control) -> Result<Representation> {
    let differences = differences(preferences);
    if let Some(utility) = widest_utility(preferences, &differences, control)? {
        return Ok(Representation {
            fit: check_fit(preferences, Fit::Utility(utility))?,
            is_best: is_determined(preferences, &differences, control)?,
            is_cycle: false,
        });
    }

    // Among sure outcomes every conflict holds a cycle. Among lotteries, a smaller one may be none.
    let cycle = cycle::shortest(preferences, control)?;
    let are_sure = preferences
        .lotteries
        .iter()
        .all(|lottery| lottery.len() == 1);
    let (weights, is_best) = match &cycle {
        Some(cycle) if are_sure => (cycle.clone(), true),
        _ => conflict::smallest(preferences, &differences, cycle.clone(), control)?,
    };
    Ok(Representation {
        is_cycle: cycle.as_ref() == Some(&weights),
        fit: check_fit(preferences, Fit::Conflict(weights))?,
        is_best,
    })
}

fn differences(preferences: &Preferences) -> Vec<Difference> {
    let mut all = Vec::new();
    for comparison in &preferences.comparisons {
        let mut difference =
            BTreeMap::from_iter(preferences.lotteries[comparison.left].iter().cloned());
        for (outcome, odds) in &preferences.lotteries[comparison.right] {
            *difference.entry(*outcome).or_default() -= odds;
        }
        all.push(
            difference
                .into_iter()
                .filter(|(_, odds)| !odds.is_zero())
                .collect(),
        );
    }
    all
}

/// The utility from 0 to 1 whose least margin in a strict comparison is greatest, if that is positive.
fn widest_utility(
    preferences: &Preferences,
    differences: &[Difference],
    control: &Control,
) -> Result<Option<Vec<Rational>>> {
    let mut program = Program::new();
    let outcomes = program.variables(preferences.outcomes.len());
    let margin = program.variable();
    for variable in 0..=margin {
        program.constrain([(variable, Rational::ONE)], Relation::AtMost, Rational::ONE);
    }
    for (comparison, difference) in preferences.comparisons.iter().zip(differences) {
        let terms = difference.iter().cloned();
        if comparison.is_strict {
            program.constrain(
                terms.chain([(margin, -Rational::ONE)]),
                Relation::AtLeast,
                Rational::ZERO,
            );
        } else {
            program.constrain(terms, Relation::Equal, Rational::ZERO);
        }
    }

    // A utility that spanned less than all of [0, 1] could be stretched, and its margin with it.
    let optimum = program
        .maximize([(margin, Rational::ONE)], control)?
        .certain()?;
    Ok(optimum
        .value
        .is_positive()
        .then(|| optimum.primal[outcomes].to_vec()))
}

/// Whether the indifferences leave the utility only its origin, and its scale if some comparison is strict.
fn is_determined(
    preferences: &Preferences,
    differences: &[Difference],
    control: &Control,
) -> Result<bool> {
    let outcomes = preferences.outcomes.len();
    let comparisons = preferences.comparisons.iter().zip(differences);
    let equations = Vec::from_iter(
        comparisons
            .filter(|(own, _)| !own.is_strict)
            .map(|(_, own)| own),
    );
    let freedom = if equations.len() < differences.len() {
        2
    } else {
        1
    };
    if equations.len() + freedom < outcomes {
        return Ok(false);
    }

    let mut matrix = vec![vec![Rational::ZERO; outcomes]; equations.len()];
    for (row, difference) in matrix.iter_mut().zip(equations) {
        for (outcome, odds) in difference {
            row[*outcome] = odds.clone();
        }
    }
    Ok(rank(&matrix, control)? + freedom >= outcomes)
}
