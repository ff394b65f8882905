//! Whether expected utility fits some comparisons of lotteries. Either answer comes with its proof (Motzkin, 1936).

use crate::Checked;
use crate::equilibrium::refuted;
use selten_game::preferences::Preferences;
use selten_math::{Rational, Result};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fit {
    /// By outcome.
    Utility(Vec<Rational>),
    /// Comparisons, with weights under which their left sides mix to the same lottery as their right sides. A strict
    /// one's weight is positive. A negative one reads an indifference from right to left.
    Conflict(Vec<(usize, Rational)>),
}

pub fn expected_utility(
    preferences: &Preferences,
    lottery: usize,
    utility: &[Rational],
) -> Rational {
    preferences.lotteries[lottery]
        .iter()
        .map(|(outcome, odds)| odds * &utility[*outcome])
        .sum()
}

pub fn check_fit(preferences: &Preferences, fit: Fit) -> Result<Checked<Fit>> {
    let holds = match &fit {
        Fit::Utility(utility) => represents(preferences, utility),
        Fit::Conflict(weights) => contradicts(preferences, weights),
    };
    if holds {
        Ok(Checked::new(fit))
    } else {
        Err(refuted())
    }
}

fn represents(preferences: &Preferences, utility: &[Rational]) -> bool {
    preferences.comparisons.iter().all(|comparison| {
        let left = expected_utility(preferences, comparison.left, utility);
        let right = expected_utility(preferences, comparison.right, utility);
        if comparison.is_strict {
            left > right
        } else {
            left == right
        }
    })
}

fn contradicts(preferences: &Preferences, weights: &[(usize, Rational)]) -> bool {
    let mut difference = vec![Rational::ZERO; preferences.outcomes.len()];
    let mut is_strict = false;
    for (number, weight) in weights {
        let comparison = &preferences.comparisons[*number];
        if comparison.is_strict && !weight.is_positive() {
            return false;
        }
        is_strict |= comparison.is_strict;
        for (outcome, odds) in &preferences.lotteries[comparison.left] {
            difference[*outcome] += weight * odds;
        }
        for (outcome, odds) in &preferences.lotteries[comparison.right] {
            difference[*outcome] -= weight * odds;
        }
    }
    is_strict && difference.iter().all(Rational::is_zero)
}
