//! The policy with the best long-run average, by multichain policy iteration (Howard, 1960; Puterman, 1994, section 9.2).
//!
//! A policy that is best for a very patient player is nearly always best on average too, so floats start from that.

use super::policy_iteration::optimize;
use super::solution::{residual_goal, within_limits};
use selten_game::states::Stages;
use selten_math::markov::exact::LongRun;
use selten_math::{Control, Rational, Result};
use selten_verify::Checked;
use selten_verify::equilibrium::states::{AveragePolicy, check_average};

/// The very patient player looks about this many rounds ahead.
const FORESIGHT: u32 = 10_000;

/// The game's own discount plays no part.
pub fn average_policy(game: &Stages, control: &Control) -> Result<Checked<AveragePolicy>> {
    let patient = game.discounted(&Rational::new(FORESIGHT - 1, FORESIGHT))?;
    let goal = residual_goal(&patient, FORESIGHT.into());
    let guess = within_limits(optimize(&patient, patient.floats(0), goal, control).map(Some))?;
    let mut cells = guess.map_or_else(
        || game.first_cells()[..game.count()].to_vec(),
        |(policy, _)| policy.cells,
    );

    loop {
        let policy = game.pure_profile(&cells);
        let values = game.long_run(&policy, control)?;
        if !improve(game, &values, &mut cells, control)? {
            return check_average(game, AveragePolicy { policy, values }, control);
        }
    }
}

/// Switches to cells with a higher gain, or with the same gain and a higher bias. Says whether any stage switched.
fn improve(game: &Stages, values: &LongRun, cells: &mut [u32], control: &Control) -> Result<bool> {
    // The later moves of a state come first, and the earlier ones count on what they then do.
    let mut values = values.clone();
    let mut has_switched = false;
    for (stage, taken) in cells.iter_mut().enumerate().rev() {
        control.check()?;
        let mut best = game.prospect_on_average(*taken as usize, &values);
        for cell in game.cells(stage) {
            let other = game.prospect_on_average(cell, &values);
            if other > best {
                best = other;
                *taken = cell as u32;
                has_switched = true;
            }
        }
        if !game.begins_state(stage) {
            (values.gains[stage], values.biases[stage]) = best;
        }
    }
    Ok(has_switched)
}
