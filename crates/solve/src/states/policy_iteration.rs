//! Policy iteration in floats (Howard, 1960): find what the policy is worth, and switch to what is best by those values.
//!
//! While much of the policy still changes it is valued only roughly (Puterman and Shin, 1978). If the iteration goes on
//! for long, news is creeping along a path of states, and sweeps that use each new value at once carry it all the way.

use rayon::prelude::*;

use selten_game::states::Stages;
use selten_math::vector::chain::{ChainSolver, ROWS_IN_A_PIECE, Rows, Values, in_pieces};
use selten_math::vector::{self, larger};
use selten_math::{Control, Error, Result};

/// The most policies that policy iteration tries in floats.
const MAX_ITERATIONS: u64 = 10_000;
/// From this iteration on, each policy is valued in full, which makes the values rise.
const CAREFUL_FROM: u64 = 10;
/// A rough valuation cuts the residual at least to this share.
const ROUGH: f64 = 0.1;
/// Once the values hardly move, only the contested stages are looked at, if they are fewer than one in this many.
const FEW: usize = 5;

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

#[derive(Default)]
pub(super) struct Improvement {
    /// The largest.
    pub residual: f64,
    switches: usize,
    contested: Vec<usize>,
}

impl Improvement {
    #[inline(always)]
    fn note(&mut self, residual: f64, cell: &mut u32, best: u32) {
        self.residual = larger(self.residual, residual.abs());
        self.switches += usize::from(std::mem::replace(cell, best) != best);
    }
}

/// The stages at which a switch is still possible, for as long as the values stay near those that were compared.
struct Shortlist {
    compared: Values,
    contested: Vec<usize>,
    room: f64,
    last_switches: usize,
}

impl Shortlist {
    fn new(values: &Values) -> Shortlist {
        Shortlist {
            compared: values.clone(),
            contested: Vec::new(),
            room: 0.0,
            last_switches: values.relative.len(),
        }
    }

    /// `residual` is that of the present cells, if it is known.
    fn improve(
        &mut self,
        process: &Process,
        values: &Values,
        cells: &mut [u32],
        residual: Option<f64>,
    ) -> Improvement {
        let drift = process.rows.drift(&self.compared, values);
        if let Some(residual) =
            residual.filter(|_| drift < self.room && self.contested.len() * FEW < cells.len())
        {
            return process.improve_at(&self.contested, values, cells, residual);
        }
        self.room = if self.last_switches * FEW * FEW < cells.len() {
            drift / 2.0
        } else {
            0.0
        };
        self.compared.relative.copy_from_slice(&values.relative);
        self.compared.offset = values.offset;
        let mut found = process.improve(values, cells, self.room);
        self.contested = std::mem::take(&mut found.contested);
        self.last_switches = found.switches;
        found
    }
}

impl Process<'_> {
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

    /// Switches each stage to its best cell, and notes the stages at which another comes within `room` of it.
    pub fn improve(&self, values: &Values, cells: &mut [u32], room: f64) -> Improvement {
        let are_level = values.relative.iter().all(|&value| value == 0.0);
        let pieces = in_pieces(cells, |first, cells| {
            let bounds = &self.first_cells[first..=first + cells.len()];
            let offset = bounds[0] as usize;
            let mut found = Improvement::default();
            let mut worths = vec![0.0; bounds[cells.len()] as usize - offset];
            match are_level {
                true => self
                    .rows
                    .worths_at_level(offset, values.offset, &mut worths),
                false => self.rows.worths(offset, values, &mut worths),
            }
            for ((cell, bounds), stage) in cells.iter_mut().zip(bounds.windows(2)).zip(first..) {
                let own = &worths[bounds[0] as usize - offset..bounds[1] as usize - offset];
                let (place, best) = Process::best(own.iter().copied());
                found.note(best - values.relative[stage], cell, bounds[0] + place);
                if room > 0.0 && own.iter().filter(|&&worth| worth >= best - room).count() > 1 {
                    found.contested.push(stage);
                }
            }
            found
        });
        let contested = pieces
            .iter()
            .flat_map(|piece| &piece.contested)
            .copied()
            .collect();
        let residual = pieces.iter().map(|piece| piece.residual).fold(0.0, larger);
        Improvement {
            residual,
            switches: pieces.iter().map(|piece| piece.switches).sum(),
            contested,
        }
    }

    /// The same for some stages only, where the residual of the others is known.
    fn improve_at(
        &self,
        stages: &[usize],
        values: &Values,
        cells: &mut [u32],
        residual: f64,
    ) -> Improvement {
        let mut found = Improvement {
            residual,
            ..Improvement::default()
        };
        let bests: Vec<_> = stages
            .par_iter()
            .with_min_len(ROWS_IN_A_PIECE / 4)
            .map(|&stage| self.best_at(stage, values))
            .collect();
        for (&stage, (cell, best)) in stages.iter().zip(bests) {
            found.note(best - values.relative[stage], &mut cells[stage], cell);
        }
        found
    }

    fn best_at(&self, stage: usize, values: &Values) -> (u32, f64) {
        let own = self.first_cells[stage]..self.first_cells[stage + 1];
        let (place, best) = Process::best(
            own.clone()
                .map(|cell| self.rows.worth(cell as usize, values)),
        );
        (own.start + place, best)
    }

    /// Gives each of these stages in turn its best cell and that cell's worth.
    pub fn sweep(
        &self,
        stages: impl Iterator<Item = usize>,
        values: &mut Values,
        cells: &mut [u32],
    ) {
        for stage in stages {
            (cells[stage], values.relative[stage]) = self.best_at(stage, values);
        }
    }

    /// Improves `values` until no residual is above `goal`, or until rounding prevents it.
    pub fn optimize(&self, values: &mut Values, goal: f64, control: &Control) -> Result<Policy> {
        let stages = 0..values.relative.len();
        let mut cells = vec![u32::MAX; stages.len()];
        let mut chain = Rows::default();
        let mut solver = ChainSolver::default();
        // The residual that was left by the last valuation, if that was a full one.
        let mut floor = None;
        let mut selected = Vec::new();
        let mut shortlist = Shortlist::new(values);
        let mut left = None;
        for iterations in 0..MAX_ITERATIONS {
            control.report("iterations", iterations, None)?;
            let Improvement {
                residual, switches, ..
            } = shortlist.improve(self, values, &mut cells, left);
            let goal = goal.max(self.rows.precision(values));
            if residual <= goal
                || floor.is_some_and(|floor| residual <= 2.0 * floor + self.rows.rounding(values))
            {
                let converged = residual <= goal.max(1e3 * self.rows.rounding(values));
                return Ok(Policy {
                    cells,
                    iterations,
                    converged,
                });
            }
            if iterations > CAREFUL_FROM {
                self.sweep(
                    stages.clone().chain(stages.clone().rev()),
                    values,
                    &mut cells,
                );
            }
            chain.select(self.rows, &cells, &selected);
            selected.clone_from(&cells);
            let share = if iterations < CAREFUL_FROM {
                ROUGH.min(switches as f64 / stages.len() as f64)
            } else {
                0.0
            };
            let reached = solver.solve(&chain, values, [residual * share, goal], control)?;
            floor = (residual * share <= goal || reached <= goal).then_some(reached);
            left = (iterations < CAREFUL_FROM).then_some(reached);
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
        process.sweep(
            (0..game.count()).rev(),
            &mut values,
            &mut vec![0; game.count()],
        );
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
    let counting = rows.counting_steps();
    let (mut policy, values) = optimize(game, &counting, SLACK, control)?;
    let process = Process {
        rows: &counting,
        first_cells: game.first_cells(),
    };
    let residual =
        process.improve(&values, &mut policy.cells, 0.0).residual + counting.rounding(&values);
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
