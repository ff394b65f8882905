//! Exact Gauss–Jordan elimination, fraction-free (Bareiss, 1968).

use super::{Equation, Scaled, solve_independent};
use crate::pivot::Tableau;
use crate::{Control, Integer, Rational, Result};

/// Square systems of at least this size are solved by lifting.
const LIFTED_SIZE: usize = 10;

/// Every solution of a system: `point` plus any combination of `directions`, which are independent.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Solutions {
    pub point: Vec<Rational>,
    pub directions: Vec<Vec<Rational>>,
}

/// Pivots on each column in turn, where a row is left for it. The right-hand side is zero where `rhs` has ended.
fn eliminate(
    matrix: &[Vec<Rational>],
    rhs: &[Rational],
    columns: usize,
    control: &Control,
) -> Result<Tableau<Integer>> {
    let zero = Rational::ZERO;
    let rows = matrix.iter().enumerate();
    let rows = rows.map(|(index, row)| {
        Scaled::new(row.iter().chain([rhs.get(index).unwrap_or(&zero)])).numerators
    });
    let mut tableau = Tableau::new(rows.collect(), columns);
    for column in 0..columns {
        let usable =
            |&row: &usize| tableau.basic()[row] >= columns && !tableau.entry(row, column).is_zero();
        if let Some(row) = (0..tableau.rows()).find(usable) {
            tableau.pivot(row, column, control)?;
        }
    }
    Ok(tableau)
}

fn point(tableau: &Tableau<Integer>) -> Option<Vec<Rational>> {
    let columns = tableau.columns();
    let consistent =
        (0..tableau.rows()).all(|row| tableau.basic()[row] < columns || tableau.rhs(row).is_zero());
    consistent.then(|| {
        (0..columns)
            .map(|variable| tableau.value(variable))
            .collect()
    })
}

fn directions(tableau: &Tableau<Integer>) -> Vec<Vec<Rational>> {
    let columns = tableau.columns();
    let direction = |free: usize| {
        let rate = |variable| match tableau.row_of(variable) {
            Some(row) => Rational::new(-tableau.entry(row, free), tableau.denominator(row).clone()),
            None => u32::from(variable == free).into(),
        };
        (0..columns).map(rate).collect()
    };
    (0..columns)
        .filter(|&variable| tableau.row_of(variable).is_none())
        .map(direction)
        .collect()
}

fn width(matrix: &[Vec<Rational>]) -> usize {
    matrix.first().map_or(0, Vec::len)
}

fn equation(row: &[Rational], rhs: &Rational) -> Equation {
    let mut whole = Scaled::new(row.iter().chain([rhs])).numerators;
    let rhs = whole.pop().unwrap_or_default();
    Equation {
        terms: whole
            .into_iter()
            .enumerate()
            .filter(|(_, entry)| !entry.is_zero())
            .collect(),
        rhs,
    }
}

/// The solution of a large square system, unless it may be singular.
fn lifted(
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

/// Some solution of `matrix · x = rhs`, if there is one. The matrix may have any shape.
pub fn solve(
    matrix: &[Vec<Rational>],
    rhs: &[Rational],
    control: &Control,
) -> Result<Option<Vec<Rational>>> {
    match lifted(matrix, rhs, control)? {
        None => Ok(point(&eliminate(matrix, rhs, width(matrix), control)?)),
        solution => Ok(solution),
    }
}

/// The solution of `matrix · x = rhs`, if there is exactly one.
pub fn solve_unique(
    matrix: &[Vec<Rational>],
    rhs: &[Rational],
    control: &Control,
) -> Result<Option<Vec<Rational>>> {
    if let Some(solution) = lifted(matrix, rhs, control)? {
        return Ok(Some(solution));
    }
    let tableau = eliminate(matrix, rhs, width(matrix), control)?;
    let determined = (0..tableau.columns()).all(|variable| tableau.row_of(variable).is_some());
    Ok(if determined { point(&tableau) } else { None })
}

/// All solutions of `matrix · x = rhs` in `columns` unknowns, if there is one.
pub fn solve_all(
    matrix: &[Vec<Rational>],
    rhs: &[Rational],
    columns: usize,
    control: &Control,
) -> Result<Option<Solutions>> {
    let tableau = eliminate(matrix, rhs, columns, control)?;
    Ok(point(&tableau).map(|point| Solutions {
        point,
        directions: directions(&tableau),
    }))
}

/// Whether a square matrix is invertible modulo a prime. That proves it invertible, and very rarely fails if it is.
pub fn is_surely_regular(matrix: &[Vec<Rational>], control: &Control) -> Result<bool> {
    let equations: Vec<Equation> = matrix
        .iter()
        .map(|row| equation(row, &Rational::ZERO))
        .collect();
    Ok(solve_independent(&equations, matrix.len(), control)?.1 == matrix.len())
}

pub fn rank(matrix: &[Vec<Rational>], control: &Control) -> Result<usize> {
    let columns = width(matrix);
    Ok(eliminate(matrix, &[], columns, control)?
        .basic()
        .iter()
        .filter(|&&variable| variable < columns)
        .count())
}

/// A basis of the solutions of `matrix · x = 0` in `columns` unknowns.
pub fn null_space(
    matrix: &[Vec<Rational>],
    columns: usize,
    control: &Control,
) -> Result<Vec<Vec<Rational>>> {
    Ok(directions(&eliminate(matrix, &[], columns, control)?))
}
