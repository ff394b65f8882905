//! The values of a zero-sum stochastic game in floats.
//!
//! Shapley's iteration (1953) replaces each value with that of the stage's matrix game, which is a contraction. With one
//! player it is value iteration. Pollatschek and Avi-Itzhak (1969) instead take what the matrix games' strategies are
//! worth for good, which is Newton's method: fast, but it can cycle (van der Wal, 1978). So when it stalls, each step
//! takes what the first player's strategy can guarantee (Hoffman and Karp, 1966), and those values rise to the truth.

use super::matrix_game::MatrixGames;
use super::policy_iteration::Process;
use super::solution::{Estimate, residual_goal};
use crate::game::states::{Numbers, Stages};
use crate::math::vector::chain::{ChainSolver, Rows, Values, in_pieces};
use crate::math::vector::{self, larger};
use crate::math::{Control, Result};

const MAX_SWEEPS: u64 = 10_000_000;
const MAX_NEWTON_STEPS: u64 = 10_000;
/// Newton's method has stalled when this many steps have not halved its best residual.
const PATIENCE: u64 = 5;
/// A residual that has stopped falling within this factor of the rounding is as small as floats allow.
const NEAR_ROUNDING: f64 = 100.0;

/// Solves the matrix game of each stage from `first` on, for as many as `next` holds. Returns their strategies.
fn solve_stages(game: &Stages, first: usize, values: &Values, next: &mut [f64], control: &Control) -> Vec<f64> {
    let (mut games, mut worths, mut mixes, mut profile) = (MatrixGames::default(), Vec::new(), Vec::new(), Vec::new());
    for (stage, next) in (first..).zip(next) {
        let (cells, rows) = (game.cells(stage), game.moves(stage, 0).len());
        if cells.len() > 256 && control.is_stopped() {
            break;
        }
        worths.resize(cells.len(), 0.0);
        mixes.resize(rows + cells.len() / rows, 0.0);
        game.floats(0).worths(cells.start, values, &mut worths);
        *next = games.solve(&worths, rows, &mut mixes);
        profile.extend_from_slice(if game.players() == 1 { &mixes[..rows] } else { &mixes });
    }
    profile
}

/// One step of Shapley's iteration into `next`: the strategies, and the largest change.
fn sweep(game: &Stages, values: &Values, next: &mut [f64], control: &Control) -> Result<(Vec<f64>, f64)> {
    let profile = in_pieces(next, |first, next| solve_stages(game, first, values, next, control)).concat();
    control.check()?;
    Ok((profile, next.iter().zip(&values.relative).fold(0.0, |most, (new, old)| larger(most, (new - old).abs()))))
}

/// The first player's values after each of the first steps of the plain iteration from zero, by stage.
pub fn first_iterates(game: &Stages, count: usize, control: &Control) -> Result<Vec<Numbers>> {
    let (mut values, unit) = (Values::zeros(game.count()), game.unit(0).to_f64());
    let step = |_| {
        let mut next = vec![0.0; game.count()];
        sweep(game, &values, &mut next, control)?;
        values.relative = next;
        Ok(Numbers::Approximate(values.relative.iter().map(|value| value * unit).collect()))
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
    let (rows, goal) = (game.floats(0), residual_goal(game, steps));
    let (mut values, mut next) = (first_values(game, control)?, vec![0.0; game.count()]);
    let (mut iterations, mut best) = (0, (f64::INFINITY, 0));
    loop {
        let (profile, residual) = sweep(game, &values, &mut next, control)?;
        iterations += 1;
        control.report("iterations", iterations, None)?;
        if residual < best.0 {
            best = (residual, iterations);
        }
        let is_stuck = (iterations - best.1) as f64 > steps && residual < NEAR_ROUNDING * rows.rounding(&values);
        let converged = residual <= goal.max(rows.precision(&values)) || is_stuck;
        if converged || iterations == MAX_SWEEPS {
            return Ok(Estimate { profile, values: vec![values], iterations, converged });
        }
        if rows.has_even_leak() {
            // What all the values gained together they would go on gaining, less the leak each time (MacQueen, 1966).
            let drift = next.iter().zip(&values.relative).map(|(new, old)| new - old).sum::<f64>() / next.len() as f64;
            values.offset += drift * (1.0 - rows.least_leak()) / rows.least_leak();
        }
        std::mem::swap(&mut values.relative, &mut next);
    }
}

pub(super) fn newton(game: &Stages, steps: f64, control: &Control) -> Result<Estimate> {
    let (rows, goal) = (game.floats(0), residual_goal(game, steps));
    let (mut values, mut next) = (first_values(game, control)?, vec![0.0; game.count()]);
    let (mut solver, mut is_safe) = (ChainSolver::default(), false);
    let (mut iterations, mut best) = (0, (f64::INFINITY, 0));
    loop {
        let (profile, residual) = sweep(game, &values, &mut next, control)?;
        iterations += 1;
        control.report("iterations", iterations, None)?;
        let goal = goal.max(rows.precision(&values));
        let is_progress = residual < best.0 / 2.0;
        let converged = residual <= goal || (!is_progress && residual < NEAR_ROUNDING * rows.rounding(&values));
        if converged || iterations == MAX_NEWTON_STEPS || !vector::sum(&next).is_finite() {
            return Ok(Estimate { profile, values: vec![values], iterations, converged });
        }
        if is_progress {
            best = (residual, iterations);
        }
        is_safe |= iterations - best.1 >= PATIENCE;
        if is_safe {
            guarantee(game, &profile, &mut values, goal, control)?;
        } else {
            solver.solve(&game.chain(0, &profile), &mut values, [goal; 2], control)?;
        }
    }
}

/// Makes `values` those that the first player's part of a profile gets against the second's best reply.
fn guarantee(game: &Stages, profile: &[f64], values: &mut Values, goal: f64, control: &Control) -> Result<()> {
    let (mut rows, mut first_cells) = (Rows::default(), vec![0]);
    for stage in 0..game.count() {
        let mix = game.played(stage, profile, Some(1));
        for column in 0..game.moves(stage, 1).len() {
            rows.push_mixture(game.floats(0), mix.iter().map(|&(cell, share)| (cell + column, share)));
        }
        first_cells.push(rows.len() as u32);
    }
    Process { rows: &rows, first_cells: &first_cells, sign: -1.0 }.optimize(values, goal, control).map(drop)
}
