//! One equilibrium within a scope. A symmetric one solves a complementarity problem in one player's strategy.
//!
//! With positive costs `C`, it is a `z ≥ 0` with `C z ≥ 1` that uses only tight rows, which Lemke's algorithm finds.

use super::{Scope, one_equilibrium};
use crate::table::pure_equilibria;
use selten_game::Table;
use selten_math::linear::Scaled;
use selten_math::pivot::lemke;
use selten_math::{Control, Error, Integer, Rational, Result};
use selten_verify::Checked;
use selten_verify::equilibrium::table::MixedProfile;

pub fn one_within(
    table: &Table,
    scope: &Scope,
    control: &Control,
) -> Result<Checked<MixedProfile>> {
    if !scope.is_symmetric && scope.kept == table.all_actions() {
        return one_equilibrium(table, control);
    }
    let reduced = table.restricted(&scope.kept)?;
    let profile = match scope.is_symmetric {
        true => vec![symmetric_strategy(&reduced, control)?; 2],
        false => one_equilibrium(&reduced, control)?.into_inner().profile,
    };
    scope.certified(table, [&profile[0], &profile[1]], control)
}

fn symmetric_strategy(table: &Table, control: &Control) -> Result<Vec<Rational>> {
    let size = table.actions(0).len();
    if let Some(&cell) = pure_equilibria(table, control)?
        .iter()
        .find(|&&cell| cell / size == cell % size)
    {
        return Ok(table.pure_profile(cell).swap_remove(0));
    }
    let payoffs = Scaled::new(table.payoffs(0)).numerators;
    let top = payoffs.iter().max().cloned().unwrap_or_default() + Integer::ONE;
    let costs: Vec<Vec<Integer>> = payoffs
        .chunks(size)
        .map(|row| row.iter().map(|payoff| &top - payoff).collect())
        .collect();
    let found = lemke(
        &costs,
        &vec![Integer::NEG_ONE; size],
        &vec![Integer::ONE; size],
        control,
    )?;
    let found =
        found.ok_or_else(|| Error::Failed("the path of complementary pivots broke off".into()))?;
    Ok(Scaled::shares(found.z).to_rationals())
}
