//! The values of a zero-sum stochastic game in floats.
//!
//! Shapley's iteration (1953) replaces each value with that of the stage's matrix game, which is a contraction. With one
//! player it is value iteration. Pollatschek and Avi-Itzhak (1969) instead take what the matrix games' strategies are
//! worth for good, which is Newton's method: fast, but it can cycle (van der Wal, 1978). So a step that does not lower the
//! residuals makes the next ones look less far ahead, towards Shapley's, and one that does lets them look further
//! (Kelley and Keyes, 1998). If that stalls too, Shapley's iteration takes over, which always converges.

use super::matrix_game::MatrixGames;
use super::solution::{Estimate, residual_goal};
use selten_game::states::{Numbers, Stages};
use selten_math::markov::{ChainSolver, Values, in_pieces};
use selten_math::vector::{self, larger};
use selten_math::{Control, Result};

/// The most steps of value iteration, or of Shapley's iteration.
const MAX_SWEEPS: u64 = 10_000_000;
/// Newton's method has stalled when this many steps have not halved its best residual.
const STALLED_STEPS: u64 = 100;
/// A step has lowered the residuals if it leaves less than this share of them.
const LEAST_PROGRESS: f64 = 1.0 - 1e-9;
/// The share of the residual to which a step's linear equations are solved.
const STEP_ACCURACY: f64 = 1e-6;
/// A residual that has stopped falling within this factor of the rounding is as small as floats allow.
const NEAR_ROUNDING: f64 = 100.0;

/// Solves the matrix game of each stage from `first` on, for as many as `next` holds. Returns their strategies.
fn solve_stages(
    game: &Stages,
    first: usize,
    values: &Values,
    next: &mut [f64],
    control: &Control,
) -> Vec<f64> {
    let mut games = MatrixGames::default();
    let mut worths = Vec::new();
    let mut mixes = Vec::new();
    let mut profile = Vec::new();
    for (stage, next) in (first..).zip(next) {
        let cells = game.cells(stage);
        let rows = game.moves(stage, 0).len();
        if cells.len() > 256 && control.is_stopped() {
            break;
        }
        worths.resize(cells.len(), 0.0);
        mixes.resize(rows + cells.len() / rows, 0.0);
        game.floats(0).worths(cells.start, values, &mut worths);
        *next = games.solve(&worths, rows, &mut mixes);
        profile.extend_from_slice(if game.players() == 1 {
            &mixes[..rows]
        } else {
            &mixes
        });
    }
    profile
}

/// One step of Shapley's iteration into `next`: the strategies, and the largest change.
fn sweep(
    game: &Stages,
    values: &Values,
    next: &mut [f64],
    control: &Control,
) -> Result<(Vec<f64>, f64)> {
    let profile = in_pieces(next, |first, next| {
        solve_stages(game, first, values, next, control)
    })
    .concat();
    control.check()?;
    Ok((
        profile,
        next.iter()
            .zip(&values.relative)
            .fold(0.0, |most, (new, old)| larger(most, (new - old).abs())),
    ))
}

/// The first player's values after each of the first steps of the plain iteration from zero, by stage.
pub fn first_iterates(game: &Stages, count: usize, control: &Control) -> Result<Vec<Numbers>> {
    let mut values = Values::zeros(game.count());
    let unit = game.unit(0).to_f64();
    let step = |_| {
        let mut next = vec![0.0; game.count()];
        sweep(game, &values, &mut next, control)?;
        values.relative = next;
        Ok(Numbers::Approximate(
            values.relative.iter().map(|value| value * unit).collect(),
        ))
    };
    (0..count).map(step).collect()
}

/// Zero, or where each stage leads only to later ones, the values by backward induction.
fn first_values(game: &Stages, control: &Control) -> Result<Values> {
    let mut values = Values::zeros(game.count());
    for stage in (0..if game.is_forward() { game.count() } else { 0 }).rev() {
        let mut value = [0.0];
        solve_stages(game, stage, &values, &mut value, control);
        values.relative[stage] = value[0];
        control.check()?;
    }
    Ok(values)
}

pub(super) fn iterate(game: &Stages, steps: f64, control: &Control) -> Result<Estimate> {
    iterate_from(game, (first_values(game, control)?, 0), steps, control)
}

fn iterate_from(
    game: &Stages,
    (mut values, mut iterations): (Values, u64),
    steps: f64,
    control: &Control,
) -> Result<Estimate> {
    let rows = game.floats(0);
    let goal = residual_goal(game, steps);
    let mut next = vec![0.0; game.count()];
    let mut best = (f64::INFINITY, 0);
    loop {
        let (profile, residual) = sweep(game, &values, &mut next, control)?;
        iterations += 1;
        control.report("iterations", iterations, None)?;
        if residual < best.0 {
            best = (residual, iterations);
        }
        let is_stuck = (iterations - best.1) as f64 > steps
            && residual < NEAR_ROUNDING * rows.rounding(&values);
        let converged = residual <= goal.max(rows.precision(&values)) || is_stuck;
        if converged || iterations == MAX_SWEEPS {
            return Ok(Estimate {
                profile,
                values: vec![values],
                iterations,
                converged,
            });
        }
        if rows.has_even_leak() {
            // What all the values gained together they would go on gaining, less the leak each time (MacQueen, 1966).
            let drift = next
                .iter()
                .zip(&values.relative)
                .map(|(new, old)| new - old)
                .sum::<f64>()
                / next.len() as f64;
            values.offset += drift * (1.0 - rows.least_leak()) / rows.least_leak();
        }
        std::mem::swap(&mut values.relative, &mut next);
    }
}

pub(super) fn newton(game: &Stages, steps: f64, control: &Control) -> Result<Estimate> {
    let rows = game.floats(0);
    let goal = residual_goal(game, steps);
    let mut values = first_values(game, control)?;
    let mut next = vec![0.0; game.count()];
    // A step looks this many stages ahead: 1 is Shapley's step, and infinity is Newton's.
    let mut solver = ChainSolver::default();
    let mut foresight = f64::INFINITY;
    let mut iterations = 0;
    let mut previous = f64::INFINITY;
    let mut best = (f64::INFINITY, 0);
    loop {
        let (profile, residual) = sweep(game, &values, &mut next, control)?;
        iterations += 1;
        control.report("iterations", iterations, None)?;
        vector::add_scaled(&mut next, -1.0, &values.relative);
        let total: f64 = next.iter().map(|change| change.abs()).sum();
        let goal = goal.max(2.0 * rows.precision(&values));
        let has_halved = total < best.0 / 2.0;
        if residual <= goal || (!has_halved && residual < NEAR_ROUNDING * rows.rounding(&values)) {
            return Ok(Estimate {
                profile,
                values: vec![values],
                iterations,
                converged: true,
            });
        } else if has_halved {
            best = (total, iterations);
        } else if iterations - best.1 >= STALLED_STEPS {
            return iterate_from(game, (values, iterations), steps, control);
        }
        foresight = if total < previous * LEAST_PROGRESS {
            2.0 * foresight
        } else {
            (foresight.min(steps) / 4.0).max(1.0)
        };
        previous = total;
        let chain = game.chain(0, &profile).shortened(&next, foresight);
        let mut step = Values::zeros(game.count());
        solver.solve(
            &chain,
            &mut step,
            [(goal / 4.0).max(residual * STEP_ACCURACY); 2],
            control,
        )?;
        values.offset += step.offset;
        vector::add_scaled(&mut values.relative, 1.0, &step.relative);
        values.centre();
    }
}
