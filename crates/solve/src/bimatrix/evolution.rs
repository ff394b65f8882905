//! Evolutionarily stable strategies (Maynard Smith and Price, 1973).
//!
//! A symmetric equilibrium `x` is stable if `z · A z < 0` for each step `z ≠ 0` from it towards a best response. Steps
//! within the support may have any sign, and are eliminated by Schur complements. What is left must be strictly
//! copositive (Bomze, 1992), which is decided by its stationary points on the faces of the simplex.

use itertools::Itertools;

use selten_game::Table;
use selten_math::linear::{schur_complement, solve_unique};
use selten_math::{Control, Rational, Result};
use selten_verify::table::best_responses;

/// Whether no mutant can invade a symmetric equilibrium. `matching` is the table's [`Table::symmetry`].
pub fn is_evolutionarily_stable(
    table: &Table,
    matching: &[Vec<usize>],
    profile: &[Vec<Rational>],
    control: &Control,
) -> Result<bool> {
    let (mut actions, _) = best_responses(table, 0, profile, control)?;
    actions.sort_by_key(|&action| profile[0][action].is_zero());
    let free = actions
        .iter()
        .filter(|&&action| !profile[0][action].is_zero())
        .count()
        .saturating_sub(1);
    let paid = |own: usize, other: usize| &table.payoffs(0)[table.cell(&[own, matching[1][other]])];
    // Steps lead from the first action of the support to each other best response.
    let base = actions.remove(0);
    let loss = |a: usize, b: usize| paid(a, base) + paid(base, b) - paid(a, b) - paid(base, base);
    let form: Vec<Vec<Rational>> = actions
        .iter()
        .map(|&a| actions.iter().map(|&b| loss(a, b) + loss(b, a)).collect())
        .collect();
    match schur_complement(form, free, control)? {
        Some(rest) => is_strictly_copositive(&rest, control),
        None => Ok(false),
    }
}

/// Whether `z · form z > 0` for each `z ≥ 0` other than zero. The matrix is symmetric.
fn is_strictly_copositive(form: &[Vec<Rational>], control: &Control) -> Result<bool> {
    // A row with a positive diagonal and no negative entry only adds to the form.
    let doubtful = (0..form.len()).filter(|&row| {
        !form[row][row].is_positive() || form[row].iter().any(Rational::is_negative)
    });
    for face in doubtful.powerset().skip(1) {
        control.check()?;
        let row = |&row: &usize| {
            face.iter()
                .map(|&column| form[row][column].clone())
                .chain([-Rational::ONE])
                .collect()
        };
        let total = face
            .iter()
            .map(|_| Rational::ONE)
            .chain([Rational::ZERO])
            .collect();
        let matrix: Vec<Vec<Rational>> = face.iter().map(row).chain([total]).collect();
        let rhs = [vec![Rational::ZERO; face.len()], vec![Rational::ONE]].concat();
        if let Some((value, point)) = solve_unique(&matrix, &rhs, control)?
            .as_deref()
            .and_then(<[_]>::split_last)
            && !value.is_positive()
            && point.iter().all(Rational::is_positive)
        {
            return Ok(false);
        }
    }
    Ok(true)
}
