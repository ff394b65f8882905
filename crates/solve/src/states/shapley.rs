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

        // Reading the clock takes longer than a small game.
        if cells.len() > 256 && control.is_stopped() {
            break;
        }
        worths.resize(cells.len(), 0.0);
        mixes.resize(rows + cells.len() / rows, 0.0);
        game.floats(0).worths(cells.start, values, &mut worths);
        *next = games.solve(&worths, rows, &mut mixes);
        let moves = if game.players() == 1 {
            rows
        } else {
            mixes.len()
        };
        profile.extend_from_slice(&mixes[..moves]);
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
    let pieces = in_pieces(next, |first, next| {
        solve_stages(game, first, values, next, control)
    });
    control.check()?;
    let mut residual = 0.0;
    for (new, old) in next.iter().zip(&values.relative) {
        residual = larger(residual, (new - old).abs());
    }
    Ok((pieces.concat(), residual))
}

/// The first player's values after each of the first steps of the plain iteration from zero, by stage.
pub fn first_iterates(game: &Stages, count: usize, control: &Control) -> Result<Vec<Numbers>> {
    let mut values = Values::zeros(game.count());
    let unit = game.unit(0).to_f64();
    let mut iterates = Vec::new();
    for _ in 0..count {
        let mut next = vec![0.0; game.count()];
        sweep(game, &values, &mut next, control)?;
        iterates.push(Numbers::Approximate(
            next.iter().map(|value| value * unit).collect(),
        ));
        values.relative = next;
    }
    Ok(iterates)
}

/// Zero, or where each stage leads only to later ones, the values by backward induction.
fn first_values(game: &Stages, control: &Control) -> Result<Values> {
    let mut values = Values::zeros(game.count());
    if !game.is_forward() {
        return Ok(values);
    }
    for stage in (0..game.count()).rev() {
        let mut value = [0.0];
        solve_stages(game, stage, &values, &mut value, control);
        values.relative[stage] = value[0];
        control.check()?;
    }
    Ok(values)
}

/// Shapley's iteration. `steps` bounds the expected discounted number of stages.
pub(super) fn iterate(game: &Stages, steps: f64, control: &Control) -> Result<Estimate> {
    iterate_from(game, first_values(game, control)?, 0, steps, control)
}

fn iterate_from(
    game: &Stages,
    mut values: Values,
    mut iterations: u64,
    steps: f64,
    control: &Control,
) -> Result<Estimate> {
    let rows = game.floats(0);
    let goal = residual_goal(game, steps);
    let mut next = vec![0.0; game.count()];
    let mut least = f64::INFINITY;
    let mut least_at = 0;
    loop {
        let (profile, residual) = sweep(game, &values, &mut next, control)?;
        iterations += 1;
        control.report("iterations", iterations, None)?;

        // A contraction lowers the residual within `steps` sweeps, unless rounding holds it up.
        if residual < least {
            least = residual;
            least_at = iterations;
        }
        let is_stuck = (iterations - least_at) as f64 > steps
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
            let gains = next
                .iter()
                .zip(&values.relative)
                .map(|(new, old)| new - old);
            let drift = gains.sum::<f64>() / next.len() as f64;
            values.offset += drift * (1.0 - rows.least_leak()) / rows.least_leak();
        }
        std::mem::swap(&mut values.relative, &mut next);
    }
}

/// The method of Pollatschek and Avi-Itzhak, safeguarded.
pub(super) fn pollatschek(game: &Stages, steps: f64, control: &Control) -> Result<Estimate> {
    let rows = game.floats(0);
    let goal = residual_goal(game, steps);
    let mut values = first_values(game, control)?;
    let mut next = vec![0.0; game.count()];
    let mut solver = ChainSolver::default();

    // A step looks this many stages ahead: 1 is Shapley's step, and infinity is Newton's.
    let mut foresight = f64::INFINITY;
    let mut iterations = 0;

    // The sum of the residuals before the last step, and when it was last halved.
    let mut previous = f64::INFINITY;
    let mut halved = f64::INFINITY;
    let mut halved_at = 0;
    loop {
        let (profile, residual) = sweep(game, &values, &mut next, control)?;
        iterations += 1;
        control.report("iterations", iterations, None)?;
        vector::add_scaled(&mut next, -1.0, &values.relative);
        let total: f64 = next.iter().map(|change| change.abs()).sum();

        // It ends at the goal or at the rounding, and hands over if it stalls.
        let goal = goal.max(2.0 * rows.precision(&values));
        let has_halved = total < halved / 2.0;
        if residual <= goal || (!has_halved && residual < NEAR_ROUNDING * rows.rounding(&values)) {
            return Ok(Estimate {
                profile,
                values: vec![values],
                iterations,
                converged: true,
            });
        }
        if has_halved {
            halved = total;
            halved_at = iterations;
        } else if iterations - halved_at >= STALLED_STEPS {
            return iterate_from(game, values, iterations, steps, control);
        }
        foresight = if total < previous * LEAST_PROGRESS {
            2.0 * foresight
        } else {
            (foresight.min(steps) / 4.0).max(1.0)
        };
        previous = total;

        // The step is what the residuals add up to, as far ahead as it looks, while these strategies are played.
        let chain = game.chain(0, &profile).shortened(&next, foresight);
        let accuracy = (goal / 4.0).max(residual * STEP_ACCURACY);
        let mut step = Values::zeros(game.count());
        solver.solve(&chain, &mut step, [accuracy; 2], control)?;
        values.offset += step.offset;
        vector::add_scaled(&mut values.relative, 1.0, &step.relative);
        values.centre();
    }
}
