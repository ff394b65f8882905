//! A linear program by exact pivots alone, from a given basis.

use super::certificate::{Basis, Solutions};
use super::route::Answer;
use super::standard::{Row, Standard};
use crate::linear::Scaled;
use crate::pivot::{Bound, Simplex, Status, Tableau};
use crate::{Control, Integer, Result};

pub(super) fn solve(program: &Standard, start: &Basis, control: &Control) -> Result<Answer> {
    // The objective is the slack of one more row, and has no bound.
    let columns = program.free.len();
    let objective = program.rows.len();
    let constraints = program.rows.iter().map(|row| dense(row, columns));
    let costs = dense(&program.objective, columns)
        .into_iter()
        .map(|cost| -cost);
    let tableau = Tableau::new(constraints.chain([costs.collect()]).collect(), columns);
    let mut bounds = program.bounds();
    bounds.push(Bound::Free);

    let mut simplex = Simplex::new(tableau, bounds);
    let tight: Vec<usize> = start.rows.iter().map(|row| columns + row).collect();
    simplex.start_from(&start.columns, &tight, control)?;
    Ok(match simplex.maximize(objective, control)? {
        Status::Optimal => Answer::Optimal(solutions(simplex.tableau(), objective)),
        Status::Infeasible => Answer::Infeasible,
        Status::Unbounded => Answer::Unbounded,
    })
}

/// With the right-hand side last.
fn dense(row: &Row, columns: usize) -> Vec<Integer> {
    let mut entries = vec![Integer::ZERO; columns + 1];
    for (variable, coefficient) in row.terms() {
        entries[variable] = coefficient.clone();
    }
    entries[columns] = row.rhs.clone();
    entries
}

fn solutions(tableau: &Tableau<Integer>, objective: usize) -> Solutions {
    let columns = tableau.columns();
    let values = (0..columns).map(|variable| tableau.numerator(variable));

    // A row's price is the rate at which its slack lowers the objective.
    let mut prices = vec![Integer::ZERO; objective];
    for (row, price) in prices.iter_mut().enumerate() {
        if let Some(column) = tableau.column_of(columns + row) {
            *price = tableau.entry(objective, column).clone();
        }
    }
    Solutions {
        primal: Scaled {
            numerators: values.collect(),
            denominator: tableau.determinant().clone(),
        },
        dual: Scaled {
            numerators: prices,
            denominator: tableau.denominator(objective).clone(),
        },
    }
}
