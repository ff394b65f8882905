//! The optimal policy of a Markov decision process. Policy iteration runs in floats, and then goes on exactly from
//! where that ended, which usually takes one valuation.

use super::policy_iteration::{Policy, optimize, steps};
use super::shapley;
use super::solution::{Estimate, Method, Solution, residual_goal, within_limits};
use selten_game::states::{MAX_EXACT_STAGES, Numbers, Stages};
use selten_math::markov::Values;
use selten_math::{Control, Error, Rational, Result};
use selten_verify::equilibrium::states::check_exactly;

/// Where several actions are best, an exact policy takes the first. Value iteration is never exact.
pub fn optimal_policy(
    game: &Stages,
    method: Option<Method>,
    control: &Control,
) -> Result<Solution> {
    if game.players() != 1 {
        return Err(Error::Invalid(
            "a policy is for a game of one player".into(),
        ));
    }
    let bound = steps(game, 0, control);
    match method {
        None | Some(Method::PolicyIteration) => {}
        Some(Method::ValueIteration) => {
            let steps = bound?;
            return shapley::iterate(game, steps, control)?.bounded(
                game,
                steps,
                Method::ValueIteration,
            );
        }
        Some(_) => {
            return Err(Error::Invalid(
                "a policy is found by policy_iteration or value_iteration".into(),
            ));
        }
    }
    let steps = match bound {
        Err(Error::Limit(reason)) => {
            let first_cells = game.first_cells()[..game.count()].to_vec();
            return within_limits(improve_exactly(game, first_cells, control))?
                .ok_or(Error::Limit(reason));
        }
        bound => bound?,
    };
    let (policy, values) = optimize(game, game.floats(0), residual_goal(game, steps), control)?;
    if game.count() <= MAX_EXACT_STAGES
        && let Some(exact) = within_limits(improve_exactly(game, policy.cells.clone(), control))?
    {
        return Ok(Solution {
            iterations: policy.iterations + exact.iterations,
            ..exact
        });
    }
    bounded(game, (policy, values), steps)
}

fn bounded(game: &Stages, (policy, values): (Policy, Values), steps: f64) -> Result<Solution> {
    let profile = game.pure_profile(&policy.cells);
    let iterations = policy.iterations;
    let converged = policy.converged;
    Estimate {
        profile,
        values: vec![values],
        iterations,
        converged,
    }
    .bounded(game, steps, Method::PolicyIteration)
}

fn improve_exactly(
    game: &Stages,
    mut cells: Vec<u32>,
    control: &Control,
) -> Result<Option<Solution>> {
    for iterations in 0.. {
        let mut values = game.exact_values(&game.pure_profile(&cells), control)?;
        let (rounded, margin) = game.rounded_values(0, &values);
        let mut has_risen = false;
        // Each better value is used at once, and after a rise the sweep comes back the other way.
        for step in 0..2 * game.count() {
            if step == game.count() && !has_risen {
                break;
            }
            control.check()?;
            let stage = if step < game.count() {
                game.count() - 1 - step
            } else {
                step - game.count()
            };
            let current = cells[stage] as usize;
            let mut best = None;
            for cell in game.cells(stage).rev() {
                if !has_risen
                    && game.floats(0).worth(cell, &rounded) + margin < rounded.relative[stage]
                {
                    continue;
                }
                let is_known = cell == current && !has_risen;
                let worth = if is_known {
                    values[stage].clone()
                } else {
                    game.worth(cell, 0, |at| values[at].clone())
                };
                if best.as_ref().is_none_or(|best| worth >= *best) {
                    cells[stage] = cell as u32;
                    best = Some(worth);
                }
            }
            let best = best.expect("the current cell is worth the value");
            has_risen |= best != values[stage];
            values[stage] = best;
        }
        if !has_risen {
            let checked = check_exactly(game, game.pure_profile(&cells), values, control)?
                .ok_or_else(|| Error::Failed("the policy did not pass the check".into()))?;
            let found = Solution::new(checked, Method::PolicyIteration);
            return Ok(Some(Solution {
                iterations,
                ..found
            }));
        }
    }
    unreachable!("there are finitely many policies, and each is better than the last")
}

/// One player's best policy while the others keep to a profile, as a solution of that player's decision process.
pub fn best_response(
    game: &Stages,
    player: usize,
    profile: &Numbers,
    control: &Control,
) -> Result<Solution> {
    let rounded: Vec<Rational>;
    let others = match profile {
        Numbers::Exact(profile) => profile,
        Numbers::Approximate(profile) => {
            rounded = game.rounded_profile(profile);
            &rounded
        }
    };
    let process = game.against(player, others, control)?;
    if profile.is_exact() {
        return optimal_policy(&process, None, control);
    }
    let steps = steps(&process, 0, control)?;
    bounded(
        &process,
        optimize(
            &process,
            process.floats(0),
            residual_goal(&process, steps),
            control,
        )?,
        steps,
    )
}
