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
    // The best responses, with the support first.
    let (mut actions, _) = best_responses(table, 0, profile, control)?;
    actions.sort_by_key(|&action| profile[0][action].is_zero());
    let support = actions.partition_point(|&action| !profile[0][action].is_zero());

    // Steps lead from the first action of the support to each other best response. The form is `−(A + Aᵀ)` in them.
    let paid = |own: usize, other: usize| &table.payoffs(0)[table.cell(&[own, matching[1][other]])];
    let base = actions.remove(0);
    let mut losses = Vec::new();
    for &a in &actions {
        let row = actions
            .iter()
            .map(|&b| paid(a, base) + paid(base, b) - paid(a, b) - paid(base, base));
        losses.push(Vec::from_iter(row));
    }
    let mut form = Vec::new();
    for (a, row) in losses.iter().enumerate() {
        form.push(Vec::from_iter(
            row.iter()
                .zip(&losses)
                .map(|(loss, other)| loss + &other[a]),
        ));
    }

    // Steps within the support may have either sign, so they are eliminated.
    match schur_complement(form, support.saturating_sub(1), control)? {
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
        if has_nonpositive_stationary_point(form, &face, control)? {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Whether the form has a single stationary point inside a face of the simplex, and is not positive there.
fn has_nonpositive_stationary_point(
    form: &[Vec<Rational>],
    face: &[usize],
    control: &Control,
) -> Result<bool> {
    // The unknowns are the point and then the value, which each of the face's rows must give.
    let mut matrix = Vec::with_capacity(face.len() + 1);
    for &row in face {
        let entries = face.iter().map(|&column| form[row][column].clone());
        matrix.push(Vec::from_iter(entries.chain([-Rational::ONE])));
    }
    let mut rhs = vec![Rational::ZERO; face.len() + 1];

    // The point's coordinates add up to 1.
    let mut total = vec![Rational::ONE; face.len() + 1];
    total[face.len()] = Rational::ZERO;
    matrix.push(total);
    rhs[face.len()] = Rational::ONE;

    let Some(solution) = solve_unique(&matrix, &rhs, control)? else {
        return Ok(false);
    };
    let point = &solution[..face.len()];
    Ok(!solution[face.len()].is_positive() && point.iter().all(Rational::is_positive))
}
