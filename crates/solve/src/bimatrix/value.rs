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
        let label = |player: usize, action: usize| player * sizes[0] + action;
        let forced = [0, 1].map(|player| {
            let worse =
                (0..sizes[player]).filter(|action| best[player].binary_search(action).is_err());
            worse
                .map(|own| label(player, own))
                .chain(
                    used[1 - player]
                        .iter()
                        .map(|&other| label(1 - player, other)),
                )
                .collect()
        });
        // Each player's indifferences, and the sum of 1, are this system or its transpose.
        let bordered = || {
            let row = |&row: &usize| {
                let paid = used[1]
                    .iter()
                    .map(|column| table.payoffs(0)[row * sizes[1] + column].clone());
                paid.chain([Rational::ONE]).collect()
            };
            let total = used[1]
                .iter()
                .map(|_| Rational::ONE)
                .chain([Rational::ZERO])
                .collect();
            Vec::from_iter(used[0].iter().map(row).chain([total]))
        };
        let is_unique = used == best
            && used[0].len() == used[1].len()
            && is_surely_regular(&bordered(), control)?;
        Ok(Optimum {
            profile,
            forced,
            is_unique,
        })
    }
}
