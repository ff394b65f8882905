//! The values of a large sparse Markov chain that leaks: v = r + W v, where W ≥ 0 and its rows add up to at most 1.
//!
//! No one method suits every chain. One that mixes fast needs only a few sweeps, once the slow drift of all values
//! together is extrapolated (MacQueen, 1966). One that mixes slowly is usually thin, and then elimination is cheap.
//! Between the two lies a Krylov method. So sweeps go first, and if they are slow the other two race on a budget that
//! keeps growing. None of them needs more time as the leak gets smaller.

use rayon::prelude::*;

use super::elimination::Factors;
use super::{Rows, Values, krylov};
use crate::vector::{add_scaled, larger, max, min, sum};
use crate::{Control, Result};

/// Rows for one thread at a time. Sums are taken over pieces of this size, whatever the number of threads.
pub const ROWS_IN_A_PIECE: usize = 4096;
/// Sweeps give way once this many of them have not cut the residual to a quarter.
const SWEEPS_TO_JUDGE: usize = 8;
/// The first and the last budget of the race, in operations for each entry of the chain.
const BUDGETS: [usize; 2] = [32, 1 << 17];

/// Solves one chain after another, and remembers which method served.
#[derive(Clone, Debug, Default)]
pub struct ChainSolver {
    /// Absent while sweeps serve.
    budget: Option<usize>,
    prefers_krylov: bool,
}

/// The results for each piece of `items`, which is given with the index of its first item.
pub fn in_pieces<T: Send, R: Send>(
    items: &mut [T],
    work: impl Fn(usize, &mut [T]) -> R + Sync,
) -> Vec<R> {
    if items.len() <= ROWS_IN_A_PIECE {
        return vec![work(0, items)];
    }
    items
        .par_chunks_mut(ROWS_IN_A_PIECE)
        .enumerate()
        .map(|(at, piece)| work(at * ROWS_IN_A_PIECE, piece))
        .collect()
}

impl ChainSolver {
    /// Improves `values` until no residual is above `goal`, or until rounding prevents it, and returns the largest.
    /// While sweeps serve they may stop at `rough`, since going on later costs no more.
    pub fn solve(
        &mut self,
        chain: &Rows,
        values: &mut Values,
        [rough, goal]: [f64; 2],
        control: &Control,
    ) -> Result<f64> {
        if self.budget.is_none() {
            let residual = sweep(chain, values, rough.max(goal), control)?;
            if residual <= rough.max(goal).max(chain.rounding(values)) {
                return Ok(residual);
            }
        }

        // Iterative refinement: the correction is the value of the residuals, for as long as that halves them.
        let mut factors: Option<Factors<f64>> = None;
        let mut previous = f64::INFINITY;
        loop {
            values.centre();
            let own = values.relative.iter().enumerate();
            let residuals: Vec<_> = own
                .map(|(row, own)| chain.worth(row, values) - own)
                .collect();
            let residual = max(&residuals).max(-min(&residuals));
            if residual <= goal || residual > previous / 2.0 {
                return Ok(residual);
            }
            previous = residual;
            let correction = match &factors {
                None => self.race(chain, residuals, goal, &mut factors, control)?,
                Some(factors) => Some(factors.solve(residuals, control)?),
            };
            let Some(correction) = correction else {
                return Ok(residual);
            };
            add_scaled(&mut values.relative, 1.0, &correction);
        }
    }

    /// The values of these residuals, by whichever method first stays within the budget. Factors are kept.
    fn race(
        &mut self,
        chain: &Rows,
        residuals: Vec<f64>,
        goal: f64,
        factors: &mut Option<Factors<f64>>,
        control: &Control,
    ) -> Result<Option<Vec<f64>>> {
        let mut budget = self.budget.unwrap_or(BUDGETS[0]);
        while budget <= BUDGETS[1] {
            self.budget = Some(budget);
            for _ in 0..2 {
                let solution = if self.prefers_krylov {
                    krylov::solve(chain, &residuals, goal, budget, control)?
                } else {
                    // A small chain is always eliminated.
                    let operations = budget * chain.entries().max(1 << 12);
                    *factors = Factors::within(operations, chain, control)?;
                    match factors {
                        Some(factors) => Some(factors.solve(residuals.clone(), control)?),
                        None => None,
                    }
                };
                if solution
                    .as_ref()
                    .is_some_and(|solution| sum(solution).is_finite())
                {
                    return Ok(solution);
                }
                self.prefers_krylov = !self.prefers_krylov;
            }
            budget *= 4;
        }
        Ok(None)
    }
}

/// Sweeps until the goal, or until they are slow, and returns the residual before the last.
fn sweep(chain: &Rows, values: &mut Values, goal: f64, control: &Control) -> Result<f64> {
    let mut next = vec![0.0; chain.len()];
    let mut judged = f64::INFINITY;
    let leak = sum(chain.leaks()) / chain.len() as f64;
    for count in 0.. {
        control.check()?;
        let pieces = in_pieces(&mut next, |first, next| {
            let mut total = 0.0;
            let mut largest = 0.0;
            chain.worths(first, values, next);
            for (new, old) in next.iter().zip(&values.relative[first..]) {
                total += new - old;
                largest = larger(largest, (new - old).abs());
            }
            (total, largest)
        });
        let (total, residual) = pieces
            .into_iter()
            .fold((0.0, 0.0), |a, b| (a.0 + b.0, larger(a.1, b.1)));
        if residual <= goal || (count % SWEEPS_TO_JUDGE == 0 && residual > judged / 4.0) {
            return Ok(residual);
        }
        if count % SWEEPS_TO_JUDGE == 0 {
            judged = residual;
        }
        std::mem::swap(&mut values.relative, &mut next);
        if chain.has_even_leak() {
            values.offset += total / chain.len() as f64 * (1.0 - leak) / leak;
        }
    }
    unreachable!("the residual cannot keep falling to a quarter")
}
