//! Policy iteration in floats (Howard, 1960): find what the policy is worth, and switch to what is best by those values.
//!
//! While much of the policy still changes it is valued only roughly (Puterman and Shin, 1978). If the iteration goes on
//! for long, news is creeping along a path of states, and sweeps that use each new value at once carry it all the way.

use crate::game::states::Stages;
use crate::math::vector::chain::{ChainSolver, Rows, Values, in_pieces};
use crate::math::vector::{self, larger};
use crate::math::{Control, Error, Result};

/// The most policies that policy iteration tries in floats.
const MAX_ITERATIONS: u64 = 10_000;
/// From this iteration on, each policy is valued in full, which makes the values rise.
const CAREFUL_FROM: u64 = 10;
/// A rough valuation cuts the residual at least to this share.
const ROUGH: f64 = 0.1;

/// One player's choices: at each stage, one of a run of rows.
pub(super) struct Process<'a> {
    pub rows: &'a Rows,
    pub first_cells: &'a [u32],
}

pub(super) struct Policy {
    pub cells: Vec<u32>,
    pub iterations: u64,
    pub converged: bool,
}

impl Process<'_> {
    /// The first best of these worths, and its place.
    #[inline(always)]
    fn best(worths: impl Iterator<Item = f64>) -> (u32, f64) {
        let (mut place, mut best) = (0, f64::NEG_INFINITY);
        for (next, worth) in (0..).zip(worths) {
            place = std::hint::select_unpredictable(worth > best, next, place);
            best = larger(worth, best);
        }
        (place, best)
    }

    /// Switches each stage to its best cell. Returns the largest residual and the number of switches.
    pub fn improve(&self, values: &Values, cells: &mut [u32]) -> (f64, usize) {
        let pieces = in_pieces(cells, |first, cells| {
            let bounds = &self.first_cells[first..=first + cells.len()];
            let (offset, mut residual, mut switches) = (bounds[0] as usize, 0.0, 0);
            let mut worths = vec![0.0; bounds[cells.len()] as usize - offset];
            self.rows.worths(offset, values, &mut worths);
            for ((cell, bounds), value) in cells.iter_mut().zip(bounds.windows(2)).zip(&values.relative[first..]) {
                let (place, best) =
                    Process::best(worths[bounds[0] as usize - offset..bounds[1] as usize - offset].iter().copied());
                residual = larger(residual, (best - value).abs());
                switches += usize::from(std::mem::replace(cell, bounds[0] + place) != bounds[0] + place);
            }
            (residual, switches)
        });
        pieces.into_iter().fold((0.0, 0), |a, b| (larger(a.0, b.0), a.1 + b.1))
    }

    /// Gives each of these stages in turn its best cell and that cell's worth.
    pub fn sweep(&self, stages: impl Iterator<Item = usize>, values: &mut Values, cells: &mut [u32]) {
        for stage in stages {
            let own = self.first_cells[stage]..self.first_cells[stage + 1];
            let (place, best) = Process::best(own.clone().map(|cell| self.rows.worth(cell as usize, values)));
            (cells[stage], values.relative[stage]) = (own.start + place, best);
        }
    }

    /// Improves `values` until no residual is above `goal`, or until rounding prevents it.
    pub fn optimize(&self, values: &mut Values, goal: f64, control: &Control) -> Result<Policy> {
        let stages = 0..values.relative.len();
        let (mut cells, mut chain, mut solver) =
            (vec![u32::MAX; stages.len()], Rows::default(), ChainSolver::default());
        // The residual that was left by the last valuation, if that was a full one.
        let (mut floor, mut selected) = (None, Vec::new());
        for iterations in 0..MAX_ITERATIONS {
            control.report("iterations", iterations, None)?;
            let (residual, switches) = self.improve(values, &mut cells);
            let goal = goal.max(self.rows.precision(values));
            if residual <= goal || floor.is_some_and(|floor| residual <= 2.0 * floor + self.rows.rounding(values)) {
                let converged = residual <= goal.max(1e3 * self.rows.rounding(values));
                return Ok(Policy { cells, iterations, converged });
            }
            if iterations > CAREFUL_FROM {
                self.sweep(stages.clone().chain(stages.clone().rev()), values, &mut cells);
            }
            chain.select(self.rows, &cells, &selected);
            selected.clone_from(&cells);
            let share = if iterations < CAREFUL_FROM { ROUGH.min(switches as f64 / stages.len() as f64) } else { 0.0 };
            let left = solver.solve(&chain, values, [residual * share, goal], control)?;
            floor = (residual * share <= goal || left <= goal).then_some(left);
        }
        Ok(Policy { cells, iterations: MAX_ITERATIONS, converged: false })
    }
}

/// One player's best cell at each stage, as if that player chose for everyone, and the values.
pub(super) fn optimize(game: &Stages, rows: &Rows, goal: f64, control: &Control) -> Result<(Policy, Values)> {
    let (process, mut values) = (Process { rows, first_cells: game.first_cells() }, Values::zeros(game.count()));
    if game.is_forward() {
        process.sweep((0..game.count()).rev(), &mut values, &mut vec![0; game.count()]);
    }
    Ok((process.optimize(&mut values, goal, control)?, values))
}

/// For each stage, a number that every cell there lowers by at least 1, in discounted expectation. So it bounds the
/// expected discounted number of stages that are left, whatever anybody does.
pub(super) fn durations(game: &Stages, player: usize, control: &Control) -> Result<Vec<f64>> {
    const SLACK: f64 = 1e-3;
    let rows = game.floats(player);
    if rows.has_even_leak() {
        return Ok(vec![(1.0 + 1e-12) / rows.least_leak(); game.count()]);
    }
    if game.discount(player).is_one() && game.endless_cell().is_some() {
        return Err(Error::Invalid("with a discount of 1, play must be sure to end".into()));
    }
    let counting = rows.counting_steps();
    let (mut policy, values) = optimize(game, &counting, SLACK, control)?;
    let process = Process { rows: &counting, first_cells: game.first_cells() };
    let residual = process.improve(&values, &mut policy.cells).0 + counting.rounding(&values);
    let durations: Vec<_> = (0..game.count()).map(|stage| values.at(stage) / (1.0 - residual)).collect();
    if residual < 0.5 && vector::sum(&durations).is_finite() {
        return Ok(durations);
    }
    Err(Error::Limit("play lasts too long, or the discount is too near 1, for floats to bound the values".into()))
}

/// A bound on the expected discounted number of stages, from any stage and whatever anybody does.
pub(super) fn steps(game: &Stages, player: usize, control: &Control) -> Result<f64> {
    match game.floats(player).least_leak() {
        // A tiny leak may be in a cell that cannot be repeated, and then this bound would be far too large.
        leak if leak > 1e-5 => Ok((1.0 + 1e-12) / leak),
        _ => Ok(vector::max(&durations(game, player, control)?)),
    }
}
