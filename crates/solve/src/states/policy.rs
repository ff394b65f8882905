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
            let estimate = shapley::iterate(game, steps, control)?;
            return estimate.bounded(game, steps, Method::ValueIteration);
        }
        Some(_) => {
            return Err(Error::Invalid(
                "a policy is found by policy_iteration or value_iteration".into(),
            ));
        }
    }

    // If play lasts too long for floats, exact arithmetic has to do it all.
    let steps = match bound {
        Err(Error::Limit(reason)) => {
            let first_cells = game.first_cells()[..game.count()].to_vec();
            let exact = improve_exactly(game, first_cells, control).map(Some);
            return within_limits(exact)?.ok_or(Error::Limit(reason));
        }
        bound => bound?,
    };
    let (policy, values) = optimize(game, game.floats(0), residual_goal(game, steps), control)?;
    if game.count() <= MAX_EXACT_STAGES
        && let Some(exact) =
            within_limits(improve_exactly(game, policy.cells.clone(), control).map(Some))?
    {
        return Ok(Solution {
            iterations: policy.iterations + exact.iterations,
            ..exact
        });
    }
    bounded(game, policy, values, steps)
}

fn bounded(game: &Stages, policy: Policy, values: Values, steps: f64) -> Result<Solution> {
    let estimate = Estimate {
        profile: game.pure_profile(&policy.cells),
        values: vec![values],
        iterations: policy.iterations,
        converged: policy.converged,
    };
    estimate.bounded(game, steps, Method::PolicyIteration)
}

/// A policy's exact values, while each stage in turn switches to its best cell and takes that cell's worth.
struct ExactSweep<'a> {
    game: &'a Stages,
    values: Vec<Rational>,
    /// The policy's values in floats. A cell's worth by them is within `margin` of the truth.
    rounded: Values,
    margin: f64,
    /// Whether some value is no longer the policy's.
    has_risen: bool,
}

impl ExactSweep<'_> {
    fn run(
        &mut self,
        stages: impl Iterator<Item = usize>,
        cells: &mut [u32],
        control: &Control,
    ) -> Result<()> {
        for stage in stages {
            control.check()?;
            let (cell, worth) = self.best(stage, cells[stage] as usize);
            cells[stage] = cell as u32;
            self.has_risen |= worth != self.values[stage];
            self.values[stage] = worth;
        }
        Ok(())
    }

    /// The first best cell of a stage, and its worth.
    fn best(&self, stage: usize, current: usize) -> (usize, Rational) {
        let game = self.game;
        let mut best: Option<(usize, Rational)> = None;
        for cell in game.cells(stage) {
            // Until a value rises, the current cell's worth is known, and floats rule out most of the others.
            if !self.has_risen
                && game.floats(0).worth(cell, &self.rounded) + self.margin
                    < self.rounded.relative[stage]
            {
                continue;
            }
            let worth = if cell == current && !self.has_risen {
                self.values[stage].clone()
            } else {
                game.worth(cell, 0, |at| self.values[at].clone())
            };
            if best.as_ref().is_none_or(|(_, most)| worth > *most) {
                best = Some((cell, worth));
            }
        }
        best.expect("the current cell is worth the value")
    }
}

/// Policy iteration in exact arithmetic, from these cells.
fn improve_exactly(game: &Stages, mut cells: Vec<u32>, control: &Control) -> Result<Solution> {
    for iterations in 0.. {
        let values = game.exact_values(&game.pure_profile(&cells), control)?;
        let (rounded, margin) = game.rounded_values(0, &values);
        let mut sweep = ExactSweep {
            game,
            values,
            rounded,
            margin,
            has_risen: false,
        };

        // Each better value is used at once, and after a rise the sweep comes back the other way.
        sweep.run((0..game.count()).rev(), &mut cells, control)?;
        if sweep.has_risen {
            sweep.run(0..game.count(), &mut cells, control)?;
            continue;
        }

        let checked = check_exactly(game, game.pure_profile(&cells), sweep.values, control)?
            .ok_or_else(|| Error::Failed("the policy did not pass the check".into()))?;
        let found = Solution::new(checked, Method::PolicyIteration);
        return Ok(Solution {
            iterations,
            ..found
        });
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

    // Against a profile in floats, an exact answer would mean nothing.
    let steps = steps(&process, 0, control)?;
    let goal = residual_goal(&process, steps);
    let (policy, values) = optimize(&process, process.floats(0), goal, control)?;
    bounded(&process, policy, values, steps)
}
