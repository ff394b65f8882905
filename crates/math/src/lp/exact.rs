//! A linear program by exact pivots alone, from a given basis.

use super::certificate::{Basis, Solutions};
use super::route::Answer;
use super::standard::{Row, Standard};
use crate::linear::Scaled;
use crate::pivot::{Bound, Simplex, Status, Tableau};
use crate::{Control, Integer, Result};

pub(super) fn solve(program: &Standard, start: &Basis, control: &Control) -> Result<Answer> {
    let columns = program.free.len();
    let objective = program.rows.len();
    let dense = |row: &Row| {
        let mut entries = vec![Integer::ZERO; columns + 1];
        row.terms()
            .for_each(|(variable, coefficient)| entries[variable] = coefficient.clone());
        entries[columns] = row.rhs.clone();
        entries
    };
    let rows = program
        .rows
        .iter()
        .map(dense)
        .chain([dense(&program.objective).into_iter().map(|c| -c).collect()]);
    let bounds = [program.bounds(), vec![Bound::Free]].concat();
    let mut simplex = Simplex::new(Tableau::new(rows.collect(), columns), bounds);
    let tight: Vec<usize> = start.rows.iter().map(|row| columns + row).collect();
    simplex.start_from(&start.columns, &tight, control)?;
    match simplex.maximize(objective, control)? {
        Status::Infeasible => return Ok(Answer::Infeasible),
        Status::Unbounded => return Ok(Answer::Unbounded),
        Status::Optimal => {}
    }
    let tableau = simplex.tableau();
    let price = |row: usize| {
        tableau
            .column_of(columns + row)
            .map_or(Integer::ZERO, |column| {
                tableau.entry(objective, column).clone()
            })
    };
    let values = (0..columns).map(|variable| tableau.numerator(variable));
    Ok(Answer::Optimal(Solutions {
        primal: Scaled {
            numerators: values.collect(),
            denominator: tableau.determinant().clone(),
        },
        dual: Scaled {
            numerators: (0..objective).map(price).collect(),
            denominator: tableau.denominator(objective).clone(),
        },
    }))
}
