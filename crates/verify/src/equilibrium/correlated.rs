//! Correlated and coarse correlated equilibria of a table.

use super::refuted;
use crate::table::{are_probabilities, disobediences, expected_from};
use crate::{Checked, Tolerance};
use selten_game::Table;
use selten_math::{Control, Rational, Result};

/// A distribution over cells, and what it pays.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Correlated {
    /// The cells of positive probability, in order.
    pub distribution: Vec<(usize, Rational)>,
    pub payoffs: Vec<Rational>,
}

/// No rule from advice to actions may gain. If `coarse`, only rules that ignore the advice are tried.
pub fn check_correlated(
    table: &Table,
    distribution: Vec<(usize, Rational)>,
    coarse: bool,
    control: &Control,
) -> Result<Checked<Correlated>> {
    if !are_probabilities(distribution.iter().map(|(_, chance)| chance)) {
        return Err(refuted());
    }
    let rules = disobediences(table, &distribution, coarse, control)?;
    if Tolerance::EXACT.worst(rules).is_some() {
        return Err(refuted());
    }
    Ok(Checked::new(Correlated {
        payoffs: expected_from(table, &distribution),
        distribution,
    }))
}
