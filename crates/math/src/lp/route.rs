//! Which method a program gets, and what follows when its answer cannot be proved.
//!
//! Errors too small for floats to see are computed exactly and blown up, and the search continues on those (Gleixner,
//! Steffy and Wolter, 2016). Exact pivots have the last word.

use super::certificate::{Basis, Candidate, Solutions};
use super::dense::DenseSimplex;
use super::floats::Scaling;
use super::folding::Folding;
use super::standard::{Row, Standard};
use super::{exact, interior, sparse};
use crate::pivot::Status;
use crate::{Control, Error, Integer, Result};

/// The most entries that a dense tableau may have.
pub const MAX_DENSE_ENTRIES: usize = 100_000_000;
/// Programs with at most this many entries are pivoted exactly from the start.
const TINY: usize = 120;
/// Sparse programs with at least this many entries are searched for symmetries.
const FOLDED_FROM: usize = 20_000;
/// Sparse programs with at least this many entries go to the sparse solver.
const SPARSE_FROM: usize = 4_000_000;
/// A program is sparse if its rows or its columns have at most this many terms on average.
const SHORT: usize = 20;
const REFINEMENTS: usize = 12;
/// A search in floats is given up after this many pivots for each row and column.
const PIVOTS_PER_LINE: usize = 100;
/// The interior-point method takes over after one pivot for this many variables.
const VARIABLES_PER_PIVOT: usize = 20;

pub(super) enum Answer {
    Optimal(Solutions),
    Infeasible,
    Unbounded,
}

pub(super) fn solve(program: &Standard, control: &Control) -> Result<Answer> {
    let entries = program.rows.len() * program.free.len();
    if entries <= TINY {
        return exact::solve(program, &Basis::default(), control);
    }
    let is_sparse =
        program.terms() <= (SHORT * program.rows.len().max(program.free.len())).min(entries / 10);
    if is_sparse
        && entries >= FOLDED_FROM
        && let Some(folding) = Folding::new(program, control)?
        && let Answer::Optimal(folded) = solve(&folding.fold(program), control)?
        && let Some(solutions) = folding.unfold(folded).proved(program, control)?
    {
        return Ok(Answer::Optimal(solutions));
    }
    let scaling = Scaling::new(program);
    let mut start = Basis::default();
    if entries > MAX_DENSE_ENTRIES || (is_sparse && entries >= SPARSE_FROM) {
        match sparse::guess(program, &scaling, control)? {
            Ok([primal, dual]) => {
                if let Some(solutions) =
                    Solutions::at(program, &primal, &dual, control)?.proved(program, control)?
                {
                    return Ok(Answer::Optimal(solutions));
                }
                start = primal;
            }
            Err(Status::Infeasible) if is_infeasible(program, control)? => {
                return Ok(Answer::Infeasible);
            }
            Err(_) => {}
        }
    }
    if entries > MAX_DENSE_ENTRIES {
        return Err(Error::Limit(format!(
            "a linear program needs more than {MAX_DENSE_ENTRIES} entries, which is the limit"
        )));
    }
    if start.columns.is_empty() && interior::suits(program) {
        let mut simplex = DenseSimplex::new(program, &scaling, &start, control)?;
        let verdict = simplex.optimize(program.free.len() / VARIABLES_PER_PIVOT)?;
        start = simplex.basis();
        drop(simplex);
        let candidate = match verdict {
            None => interior::guess(program, &scaling, control)?.map(|(face, prices)| {
                start = face;
                Solutions::near(
                    program,
                    &start,
                    &start,
                    &scaling.prices(&start.rows, &prices),
                    control,
                )
            }),
            Some(_) => Some(Solutions::at(program, &start, &start, control)),
        };
        if let Some(solutions) = candidate
            .map(|found| found?.proved(program, control))
            .transpose()?
            .flatten()
        {
            return Ok(Answer::Optimal(solutions));
        }
    }
    refine(program, &scaling, start, control)
}

fn refine(
    program: &Standard,
    scaling: &Scaling,
    mut basis: Basis,
    control: &Control,
) -> Result<Answer> {
    let mut refuted: Option<Candidate> = None;
    for _ in 0..REFINEMENTS {
        let mut simplex = DenseSimplex::new(program, scaling, &basis, control)?;
        if let Some(candidate) = refuted.as_ref().filter(|_| simplex.basis() == basis) {
            simplex.correct(scaling.errors(program, candidate));
        }
        let verdict =
            simplex.optimize(PIVOTS_PER_LINE * (program.rows.len() + program.free.len()))?;
        let earlier = std::mem::replace(&mut basis, simplex.basis());
        if verdict == Some(Status::Infeasible) && is_infeasible(program, control)? {
            return Ok(Answer::Infeasible);
        }
        if verdict == Some(Status::Unbounded) || (earlier == basis && refuted.is_some()) {
            break;
        }
        let candidate =
            Solutions::at(program, &basis, &basis, control)?.examine(program, control)?;
        if candidate.is_optimal(program) {
            return Ok(Answer::Optimal(candidate.solutions));
        }
        refuted = Some(candidate);
    }
    exact::solve(program, &basis, control)
}

/// Proves infeasibility by an optimum: the least amount by which all rows must be loosened is positive.
fn is_infeasible(program: &Standard, control: &Control) -> Result<bool> {
    if program.is_loosened {
        return Ok(false);
    }
    let give = program.free.len();
    let loosened = |row: &Row, sign: i8| Row {
        variables: row.variables.iter().copied().chain([give]).collect(),
        coefficients: row
            .coefficients
            .iter()
            .map(|coefficient| coefficient * sign)
            .chain([-row.largest()])
            .collect(),
        rhs: &row.rhs * sign,
        equation: false,
        scale: Integer::ONE,
    };
    let sides = |row| {
        [
            Some(loosened(row, 1)),
            row.equation.then(|| loosened(row, -1)),
        ]
    };
    let objective = Row {
        variables: vec![give],
        coefficients: vec![Integer::NEG_ONE],
        rhs: Integer::ZERO,
        equation: true,
        scale: Integer::ONE,
    };
    let free = [&program.free[..], &[false]].concat();
    let rows = program.rows.iter().flat_map(sides).flatten().collect();
    let answer = solve(
        &Standard {
            free,
            rows,
            objective,
            is_loosened: true,
        },
        control,
    )?;
    Ok(matches!(answer, Answer::Optimal(found) if !found.primal.numerators[give].is_zero()))
}
