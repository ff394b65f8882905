//! The value of a constant-sum table, and what one solution says about all the others.

use crate::table::solve_matrix_game;
use selten_game::Table;
use selten_math::linear::is_surely_regular;
use selten_math::polytope::Bits;
use selten_math::{Control, Error, Rational, Result};
use selten_verify::Checked;
use selten_verify::equilibrium::table::{MixedProfile, check_mixed};
use selten_verify::table::best_responses;

/// Optimal strategies. The first player's payoff is the value.
pub fn value(table: &Table, control: &Control) -> Result<Checked<MixedProfile>> {
    if table.players().len() != 2 || table.constant_sum().is_none() {
        return Err(Error::Invalid(
            "only a constant-sum game of two players has a value".into(),
        ));
    }
    let saddle = solve_matrix_game(table.payoffs(0), table.actions(1).len(), control)?;
    check_mixed(table, vec![saddle.row, saddle.column], control)
}

/// Optimal strategies are interchangeable, so any pair of them binds all others (Gale and Sherman, 1950).
pub(super) struct Optimum {
    pub profile: Vec<Vec<Rational>>,
    /// By player, the labels that are zero at each of their optimal strategies: their own actions that do worse than the
    /// value, and the other's that are used.
    pub forced: [Bits; 2],
    /// True only if it is proved that there is no other.
    pub is_unique: bool,
}

impl Optimum {
    pub fn new(table: &Table, control: &Control) -> Result<Optimum> {
        let profile = value(table, control)?.into_inner().profile;
        let sizes = table.sizes();
        let used = [0, 1].map(|player| {
            Vec::from_iter((0..sizes[player]).filter(|&own| !profile[player][own].is_zero()))
        });
        let best = [
            best_responses(table, 0, &profile, control)?.0,
            best_responses(table, 1, &profile, control)?.0,
        ];

        let mut forced = [Vec::new(), Vec::new()];
        let first_label = [0, sizes[0]];
        for (player, labels) in forced.iter_mut().enumerate() {
            let other = 1 - player;
            let worse = (0..sizes[player]).filter(|own| best[player].binary_search(own).is_err());
            labels.extend(worse.map(|action| first_label[player] + action));
            labels.extend(used[other].iter().map(|action| first_label[other] + action));
        }

        // If every best response is used, any other optimal strategy solves the same square system.
        let is_unique = used == best
            && used[0].len() == used[1].len()
            && is_surely_regular(&bordered_matrix(table, &used), control)?;
        Ok(Optimum {
            profile,
            forced: forced.map(|labels| labels.into_iter().collect()),
            is_unique,
        })
    }
}

/// The payoffs on the supports, bordered by ones. Each player's indifferences, and the sum of 1, are this system or its
/// transpose.
fn bordered_matrix(table: &Table, [rows, columns]: &[Vec<usize>; 2]) -> Vec<Vec<Rational>> {
    let mut matrix = Vec::with_capacity(rows.len() + 1);
    for row in rows {
        let payoffs = &table.payoffs(0)[row * table.stride(0)..];
        let paid = columns.iter().map(|&column| payoffs[column].clone());
        matrix.push(paid.chain([Rational::ONE]).collect());
    }
    let mut total = vec![Rational::ONE; columns.len()];
    total.push(Rational::ZERO);
    matrix.push(total);
    matrix
}
