//! Exact Gauss–Jordan elimination, fraction-free (Bareiss, 1968).

use std::cmp::Ordering;

use super::{Equation, Scaled, solve_independent};
use crate::pivot::Tableau;
use crate::{Control, Integer, Rational, Result};

/// Square systems of at least this size are solved by lifting.
const LIFTED_SIZE: usize = 10;

/// Some solution of `matrix · x = rhs`, if there is one. The matrix may have any shape.
pub fn solve(
    matrix: &[Vec<Rational>],
    rhs: &[Rational],
    control: &Control,
) -> Result<Option<Vec<Rational>>> {
    if let Some(solution) = solve_by_lifting(matrix, rhs, control)? {
        return Ok(Some(solution));
    }
    let tableau = eliminate(matrix, rhs, width(matrix), control)?;
    Ok(basic_solution(&tableau))
}

/// The solution of `matrix · x = rhs`, if there is exactly one.
pub fn solve_unique(
    matrix: &[Vec<Rational>],
    rhs: &[Rational],
    control: &Control,
) -> Result<Option<Vec<Rational>>> {
    if let Some(solution) = solve_by_lifting(matrix, rhs, control)? {
        return Ok(Some(solution));
    }
    let tableau = eliminate(matrix, rhs, width(matrix), control)?;
    if free_unknowns(&tableau).next().is_some() {
        return Ok(None);
    }
    Ok(basic_solution(&tableau))
}

/// Whether a square matrix is invertible modulo a prime. That proves it invertible, and very rarely fails if it is.
pub fn is_surely_regular(matrix: &[Vec<Rational>], control: &Control) -> Result<bool> {
    let equations: Vec<Equation> = matrix
        .iter()
        .map(|row| equation(row, &Rational::ZERO))
        .collect();
    let (_, rank) = solve_independent(&equations, matrix.len(), control)?;
    Ok(rank == matrix.len())
}

pub fn rank(matrix: &[Vec<Rational>], control: &Control) -> Result<usize> {
    let columns = width(matrix);
    let tableau = eliminate(matrix, &[], columns, control)?;
    Ok(columns - free_unknowns(&tableau).count())
}

/// How the determinant of a square matrix compares with zero.
pub fn determinant_sign(matrix: &[Vec<Rational>], control: &Control) -> Result<Ordering> {
    let zero = Rational::ZERO;
    let rows = matrix
        .iter()
        .map(|row| Scaled::new(row.iter().chain([&zero])).numerators);
    let mut tableau = Tableau::<Integer>::new(rows.collect(), matrix.len());

    // It is the product of the pivots, and each row that a pivot passes over turns its sign.
    let mut sign = Ordering::Greater;
    for column in 0..matrix.len() {
        let usable = unused_rows(&tableau)
            .enumerate()
            .find(|&(_, row)| !tableau.entry(row, column).is_zero());
        let Some((passed, row)) = usable else {
            return Ok(Ordering::Equal);
        };
        if (*tableau.entry(row, column) < Integer::ZERO) != (passed % 2 == 1) {
            sign = sign.reverse();
        }
        tableau.pivot(row, column, control)?;
    }
    Ok(sign)
}

/// A basis of the solutions of `matrix · x = 0` in `columns` unknowns.
pub fn null_space(
    matrix: &[Vec<Rational>],
    columns: usize,
    control: &Control,
) -> Result<Vec<Vec<Rational>>> {
    let tableau = eliminate(matrix, &[], columns, control)?;
    let mut basis = Vec::new();
    for free in free_unknowns(&tableau) {
        let mut direction = vec![Rational::ZERO; columns];
        direction[free] = Rational::ONE;
        for (row, &variable) in tableau.basic().iter().enumerate() {
            if variable < columns {
                let denominator = tableau.denominator(row).clone();
                direction[variable] = Rational::new(-tableau.entry(row, free), denominator);
            }
        }
        basis.push(direction);
    }
    Ok(basis)
}

fn width(matrix: &[Vec<Rational>]) -> usize {
    matrix.first().map_or(0, Vec::len)
}

/// Pivots on each column in turn, where a row is left for it. The right-hand side is zero where `rhs` has ended.
fn eliminate(
    matrix: &[Vec<Rational>],
    rhs: &[Rational],
    columns: usize,
    control: &Control,
) -> Result<Tableau<Integer>> {
    let zero = Rational::ZERO;
    let mut rows = Vec::with_capacity(matrix.len());
    for (index, row) in matrix.iter().enumerate() {
        let constant = rhs.get(index).unwrap_or(&zero);
        rows.push(Scaled::new(row.iter().chain([constant])).numerators);
    }

    let mut tableau = Tableau::new(rows, columns);
    for column in 0..columns {
        let usable = unused_rows(&tableau).find(|&row| !tableau.entry(row, column).is_zero());
        if let Some(row) = usable {
            tableau.pivot(row, column, control)?;
        }
    }
    Ok(tableau)
}

/// The rows that have not been solved for an unknown.
fn unused_rows(tableau: &Tableau<Integer>) -> impl Iterator<Item = usize> {
    (0..tableau.rows()).filter(|&row| tableau.basic()[row] >= tableau.columns())
}

fn free_unknowns(tableau: &Tableau<Integer>) -> impl Iterator<Item = usize> {
    (0..tableau.columns()).filter(|&unknown| tableau.row_of(unknown).is_none())
}

/// The solution whose free unknowns are zero, unless the equations contradict each other.
fn basic_solution(tableau: &Tableau<Integer>) -> Option<Vec<Rational>> {
    if unused_rows(tableau).any(|row| !tableau.rhs(row).is_zero()) {
        return None;
    }
    let unknowns = 0..tableau.columns();
    Some(unknowns.map(|unknown| tableau.value(unknown)).collect())
}

/// The solution of a large square system, unless it may be singular.
fn solve_by_lifting(
    matrix: &[Vec<Rational>],
    rhs: &[Rational],
    control: &Control,
) -> Result<Option<Vec<Rational>>> {
    let size = matrix.len();
    if size < LIFTED_SIZE || size != width(matrix) {
        return Ok(None);
    }
    let equations: Vec<Equation> = matrix
        .iter()
        .zip(rhs)
        .map(|(row, rhs)| equation(row, rhs))
        .collect();
    let (solution, rank) = solve_independent(&equations, size, control)?;
    Ok((rank == size).then(|| solution.to_rationals()))
}

fn equation(row: &[Rational], rhs: &Rational) -> Equation {
    let mut whole = Scaled::new(row.iter().chain([rhs])).numerators;
    let rhs = whole.pop().unwrap_or_default();
    let terms = whole
        .into_iter()
        .enumerate()
        .filter(|(_, entry)| !entry.is_zero())
        .collect();
    Equation { terms, rhs }
}
