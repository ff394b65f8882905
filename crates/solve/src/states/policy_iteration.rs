//! Policy iteration in floats (Howard, 1960): find what the policy is worth, and switch to what is best by those values.
//!
//! While much of the policy still changes it is valued only roughly (Puterman and Shin, 1978). If the iteration goes on
//! for long, news is creeping along a path of states, and sweeps that use each new value at once carry it all the way.

use selten_game::states::Stages;
use selten_math::markov::{ChainSolver, Rows, Values, in_pieces};
use selten_math::vector::{self, larger};
use selten_math::{Control, Error, Result};

/// The most policies that policy iteration tries in floats.
const MAX_ITERATIONS: u64 = 10_000;
/// From this iteration on, each policy is valued in full, which makes the values rise.
const CAREFUL_FROM: u64 = 10;
/// A rough valuation cuts the residual at least to this share.
const ROUGH: f64 = 0.1;

/// A Markov decision process: at each stage, one of a run of rows is chosen.
pub(super) struct Process<'a> {
    pub rows: &'a Rows,
    pub first_cells: &'a [u32],
}

pub(super) struct Policy {
    pub cells: Vec<u32>,
    pub iterations: u64,
    pub converged: bool,
}

#[derive(Default)]
pub(super) struct Improvement {
    /// The largest difference between a stage's value and the worth of its best cell.
    pub residual: f64,
    switches: usize,
}

/// The first best of these worths, and its place.
#[inline(always)]
fn best(worths: impl Iterator<Item = f64>) -> (u32, f64) {
    let mut place = 0;
    let mut best = f64::NEG_INFINITY;
    for (next, worth) in (0..).zip(worths) {
        place = std::hint::select_unpredictable(worth > best, next, place);
        best = larger(worth, best);
    }
    (place, best)
}

impl Process<'_> {
    /// Switches each stage to its best cell.
    pub fn improve(&self, values: &Values, cells: &mut [u32]) -> Improvement {
        let mut all = Improvement::default();
        for piece in in_pieces(cells, |first, cells| {
            self.improve_from(first, values, cells)
        }) {
            all.residual = larger(all.residual, piece.residual);
            all.switches += piece.switches;
        }
        all
    }

    /// The same for a run of stages.
    fn improve_from(&self, first: usize, values: &Values, cells: &mut [u32]) -> Improvement {
        let bounds = &self.first_cells[first..=first + cells.len()];
        let offset = bounds[0] as usize;
        let mut worths = vec![0.0; bounds[cells.len()] as usize - offset];
        self.rows.worths(offset, values, &mut worths);

        let mut found = Improvement::default();
        let stages = bounds.windows(2).zip(&values.relative[first..]);
        for (cell, (bounds, value)) in cells.iter_mut().zip(stages) {
            let own = &worths[bounds[0] as usize - offset..bounds[1] as usize - offset];
            let (place, worth) = best(own.iter().copied());
            found.residual = larger(found.residual, (worth - value).abs());
            found.switches += usize::from(*cell != bounds[0] + place);
            *cell = bounds[0] + place;
        }
        found
    }

    /// Gives each of these stages in turn its best cell and that cell's worth.
    pub fn sweep(
        &self,
        stages: impl Iterator<Item = usize>,
        values: &mut Values,
        cells: &mut [u32],
    ) {
        for stage in stages {
            let first = self.first_cells[stage];
            let own = first..self.first_cells[stage + 1];
            let (place, worth) = best(own.map(|cell| self.rows.worth(cell as usize, values)));
            cells[stage] = first + place;
            values.relative[stage] = worth;
        }
    }

    /// Improves `values` until no residual is above `goal`, or until rounding prevents it.
    pub fn optimize(&self, values: &mut Values, goal: f64, control: &Control) -> Result<Policy> {
        let count = values.relative.len();
        let mut cells = vec![u32::MAX; count];
        // The chain of the cells that were last valued.
        let mut valued = Vec::new();
        let mut chain = Rows::default();
        let mut solver = ChainSolver::default();
        // The residual that was left by the last valuation, if that was a full one.
        let mut floor = None;
        for iterations in 0..MAX_ITERATIONS {
            control.report("iterations", iterations, None)?;
            let Improvement { residual, switches } = self.improve(values, &mut cells);

            // It ends at the goal, or when no switch gains more than the valuation missed by.
            let goal = goal.max(self.rows.precision(values));
            let rounding = self.rows.rounding(values);
            if residual <= goal || floor.is_some_and(|floor| residual <= 2.0 * floor + rounding) {
                return Ok(Policy {
                    cells,
                    iterations,
                    converged: residual <= goal.max(1e3 * rounding),
                });
            }
            if iterations > CAREFUL_FROM {
                self.sweep((0..count).chain((0..count).rev()), values, &mut cells);
            }

            // The fewer stages switched, the more carefully the new policy is valued.
            chain.select(self.rows, &cells, &valued);
            valued.clone_from(&cells);
            let rough = if iterations < CAREFUL_FROM {
                residual * ROUGH.min(switches as f64 / count as f64)
            } else {
                0.0
            };
            let reached = solver.solve(&chain, values, [rough, goal], control)?;
            floor = (rough <= goal || reached <= goal).then_some(reached);
        }
        Ok(Policy {
            cells,
            iterations: MAX_ITERATIONS,
            converged: false,
        })
    }
}

/// One player's best cell at each stage, as if that player chose for everyone, and the values.
pub(super) fn optimize(
    game: &Stages,
    rows: &Rows,
    goal: f64,
    control: &Control,
) -> Result<(Policy, Values)> {
    let process = Process {
        rows,
        first_cells: game.first_cells(),
    };
    let mut values = Values::zeros(game.count());
    if game.is_forward() {
        // Backward induction leaves nothing to improve.
        let mut cells = vec![0; game.count()];
        process.sweep((0..game.count()).rev(), &mut values, &mut cells);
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
        return Err(Error::Invalid(
            "with a discount of 1, play must be sure to end".into(),
        ));
    }

    // The longest that play can last is the value of a process that pays 1 at each stage.
    let counting = rows.counting_steps();
    let (mut policy, values) = optimize(game, &counting, SLACK, control)?;
    let process = Process {
        rows: &counting,
        first_cells: game.first_cells(),
    };

    // Each cell lowers those values by at least 1 less the residual.
    let improvement = process.improve(&values, &mut policy.cells);
    let residual = improvement.residual + counting.rounding(&values);
    let durations: Vec<_> = (0..game.count())
        .map(|stage| values.at(stage) / (1.0 - residual))
        .collect();
    if residual < 0.5 && vector::sum(&durations).is_finite() {
        return Ok(durations);
    }
    Err(Error::Limit(
        "play lasts too long, or the discount is too near 1, for floats to bound the values".into(),
    ))
}

/// A bound on the expected discounted number of stages, from any stage and whatever anybody does.
pub(super) fn steps(game: &Stages, player: usize, control: &Control) -> Result<f64> {
    match game.floats(player).least_leak() {
        // A tiny leak may be in a cell that cannot be repeated, and then this bound would be far too large.
        leak if leak > 1e-5 => Ok((1.0 + 1e-12) / leak),
        _ => Ok(vector::max(&durations(game, player, control)?)),
    }
}
