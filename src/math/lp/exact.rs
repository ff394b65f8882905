//! A linear program by exact pivots alone.

use super::standard::{Row, Standard};
use super::{Optimum, Outcome};
use crate::math::pivot::{Bound, Simplex, Tableau, Verdict};
use crate::math::{Control, Integer, Rational, Result};

pub(super) fn solve(program: &Standard, control: &Control) -> Result<Outcome> {
    let (columns, objective) = (program.free.len(), program.rows.len());
    let dense = |row: &Row| {
        let mut entries = vec![Integer::ZERO; columns + 1];
        row.terms().for_each(|(variable, coefficient)| entries[variable] = coefficient.clone());
        entries[columns] = row.rhs.clone();
        entries
    };
    let rows = program.rows.iter().map(dense).chain([dense(&program.objective).into_iter().map(|c| -c).collect()]);
    let bounds = program.free.iter().map(|&free| if free { Bound::Free } else { Bound::NonNegative });
    let slacks = program.rows.iter().map(|row| if row.equation { Bound::Zero } else { Bound::NonNegative });
    let bounds = bounds.chain(slacks).chain([Bound::Free]).collect();
    let mut simplex = Simplex::new(Tableau::new(rows.collect(), columns), bounds);
    match simplex.maximize(objective, control)? {
        Verdict::Infeasible => return Ok(Outcome::Infeasible),
        Verdict::Unbounded => return Ok(Outcome::Unbounded),
        Verdict::Optimal => {}
    }
    let tableau = simplex.tableau();
    let unit = tableau.denominator(objective) * &program.objective.scale;
    let dual = |(index, row): (usize, &Row)| match tableau.column_of(columns + index) {
        Some(column) => Rational::new(tableau.entry(objective, column) * &row.scale, unit.clone()),
        None => Rational::ZERO,
    };
    Ok(Outcome::Optimal(Optimum {
        value: Rational::new(tableau.rhs(objective).clone(), unit.clone()),
        primal: (0..columns).map(|variable| tableau.value(variable)).collect(),
        dual: program.rows.iter().enumerate().map(dual).collect(),
    }))
}
