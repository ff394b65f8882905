//! Which method a program gets, and what follows when its answer cannot be proved.
//!
//! Errors too small for floats to see are computed exactly and blown up, and the search continues on those (Gleixner,
//! Steffy and Wolter, 2016). Exact pivots have the last word.

use super::certificate::{Basis, Candidate, Solutions};
use super::dense::DenseSimplex;
use super::folding::Folding;
use super::groups::Groups;
use super::scaling::Scaling;
use super::sparse::Guess;
use super::standard::Standard;
use super::{exact, grouped, interior, sparse};
use crate::pivot::Status;
use crate::{Control, Error, Result};

/// The most entries that a dense tableau may have.
const MAX_DENSE_ENTRIES: usize = 100_000_000;
/// Programs with at most this many entries are pivoted exactly from the start.
const TINY: usize = 120;
/// Sparse programs with at least this many entries are searched for symmetries.
const FOLDED_FROM: usize = 20_000;
/// Sparse programs with at least this many entries go to the sparse solver.
const SPARSE_FROM: usize = 4_000_000;
/// A program is sparse if its rows or its columns have at most this many terms on average.
const SHORT: usize = 20;
/// How often errors are blown up before floats are given up.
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
    let entries = program.rows.len().saturating_mul(program.free.len());
    if entries <= TINY {
        return exact::solve(program, &Basis::default(), control);
    }

    // A method whose guess fails its proof still leaves a basis for the next to start from.
    let mut start = Basis::default();
    if let Some(guessed) = guess_grouped(program, &mut start, control)?
        && let Some(solutions) = guessed.proved(program, control)?
    {
        return Ok(Answer::Optimal(solutions));
    }

    // A sparse program may be a far smaller one in disguise.
    let lines = program.rows.len().max(program.free.len());
    let is_sparse = program.terms() <= (SHORT * lines).min(entries / 10);
    if is_sparse
        && entries >= FOLDED_FROM
        && let Some(folding) = Folding::new(program, control)?
        && let Answer::Optimal(folded) = solve(&folding.fold(program), control)?
        && let Some(solutions) = folding.unfold(folded).proved(program, control)?
    {
        return Ok(Answer::Optimal(solutions));
    }

    let scaling = Scaling::new(program);
    if entries > MAX_DENSE_ENTRIES || (is_sparse && entries >= SPARSE_FROM) {
        match sparse::guess(program, &scaling, control)? {
            Guess::Optimal { primal, dual } => {
                let guessed = Solutions::at(program, &primal, &dual, control)?;
                if let Some(solutions) = guessed.proved(program, control)? {
                    return Ok(Answer::Optimal(solutions));
                }
                start = primal;
            }
            Guess::Infeasible if is_infeasible(program, control)? => return Ok(Answer::Infeasible),
            Guess::Infeasible | Guess::Unknown => {}
        }
    }

    // The other methods need a dense tableau.
    if entries > MAX_DENSE_ENTRIES {
        return Err(Error::Limit(format!(
            "a linear program needs more than {MAX_DENSE_ENTRIES} entries, which is the limit"
        )));
    }
    if start.columns.is_empty()
        && interior::suits(program)
        && let Some(guessed) = guess_tall(program, &scaling, &mut start, control)?
        && let Some(solutions) = guessed.proved(program, control)?
    {
        return Ok(Answer::Optimal(solutions));
    }
    refine(program, &scaling, start, control)
}

/// Guesses the optimum of a program whose variables come in many groups, and moves `basis` there.
fn guess_grouped(
    program: &Standard,
    basis: &mut Basis,
    control: &Control,
) -> Result<Option<Solutions>> {
    let fits = |groups: &Groups| groups.rows.len() <= MAX_DENSE_ENTRIES.isqrt();
    let Some(groups) = Groups::new(program).filter(fits) else {
        return Ok(None);
    };
    let most_pivots = PIVOTS_PER_LINE * program.rows.len();
    let Some(found) = grouped::guess(&groups, most_pivots, control)? else {
        return Ok(None);
    };
    *basis = found;
    Solutions::at(program, basis, basis, control).map(Some)
}

/// Guesses the optimum of a program with many short rows, and moves `basis` there.
fn guess_tall(
    program: &Standard,
    scaling: &Scaling,
    basis: &mut Basis,
    control: &Control,
) -> Result<Option<Solutions>> {
    // A few pivots are cheaper than one interior step, and are often enough.
    let mut simplex = DenseSimplex::new(program, scaling, basis, control)?;
    let status = simplex.optimize(program.free.len() / VARIABLES_PER_PIVOT)?;
    *basis = simplex.basis();
    drop(simplex);
    if status.is_some() {
        return Solutions::at(program, basis, basis, control).map(Some);
    }

    let Some((face, prices)) = interior::guess(program, scaling, control)? else {
        return Ok(None);
    };
    *basis = face;
    let prices = scaling.prices(&basis.rows, &prices);
    Solutions::near(program, basis, basis, &prices, control).map(Some)
}

/// The simplex method in floats, run again on the errors of each answer that fails its proof.
fn refine(
    program: &Standard,
    scaling: &Scaling,
    mut basis: Basis,
    control: &Control,
) -> Result<Answer> {
    let most_pivots = PIVOTS_PER_LINE * (program.rows.len() + program.free.len());
    let mut refuted: Option<Candidate> = None;
    for _ in 0..REFINEMENTS {
        // The errors belong to one basis, which rounding may keep the tableau from reaching.
        let mut simplex = DenseSimplex::new(program, scaling, &basis, control)?;
        if let Some(candidate) = &refuted
            && simplex.basis() == basis
        {
            simplex.correct(scaling.errors(program, candidate));
        }
        let status = simplex.optimize(most_pivots)?;
        let earlier = std::mem::replace(&mut basis, simplex.basis());
        if status == Some(Status::Infeasible) && is_infeasible(program, control)? {
            return Ok(Answer::Infeasible);
        }

        // Only exact pivots can prove a ray, or leave a basis at which floats are stuck.
        if status == Some(Status::Unbounded) || (earlier == basis && refuted.is_some()) {
            break;
        }
        let guessed = Solutions::at(program, &basis, &basis, control)?;
        let candidate = guessed.examine(program, control)?;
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
    let Answer::Optimal(found) = solve(&program.loosened(), control)? else {
        return Ok(false);
    };
    Ok(!found.primal.numerators[program.free.len()].is_zero())
}
