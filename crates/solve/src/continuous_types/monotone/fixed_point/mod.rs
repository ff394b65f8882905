//! Monotone equilibria of payoffs without jumps, where the types are independent.
//!
//! Best responses are iterated in floats. Where the others enter only through moments, the result is turned into formulas.

mod exact;
mod iteration;
mod moments;
mod responses;

use std::sync::Arc;

use itertools::Itertools;

use self::iteration::Sketch;
use self::responses::{Problem, Rivals};
use super::{Solution, Working, is_near};
use selten_game::continuous::Continuous;
use selten_game::continuous_types::NumericalStrategy;
use selten_math::numeric::{Accuracy, Curve, max_norm};
use selten_math::systems::unless_too_hard;
use selten_math::{Control, Error, Result};
use selten_verify::equilibrium::continuous_types::check_in_floats;

/// The error of a strategy's curve, as a share of the largest action.
const CURVE_TOLERANCE: f64 = 1e-9;
/// Where all start, as shares of their intervals.
const STARTS: [f64; 3] = [0.25, 0.001, 0.95];
/// Adds the equilibria of a game that are found in a smooth version of it.
pub fn search(
    game: &Continuous,
    smooth: &Continuous,
    solution: &mut Solution,
    control: &Control,
) -> Result<()> {
    let problem = Problem::new(smooth, game.has_tests(), control)?;
    let is_quick = problem.moments.is_some() && !solution.is_unique;
    let mut seen: Vec<Vec<Vec<f64>>> = Vec::new();
    for start in STARTS {
        if !(is_quick || solution.is_empty()) {
            break;
        }
        let Some(sketches) = problem.iterate(start)? else {
            continue;
        };
        let values = Vec::from_iter(sketches.iter().map(|own| own.values.clone()));
        if !seen.iter().any(|own| is_near(own, &values)) {
            seen.push(values);
            problem.propose(game, &sketches, solution)?;
        }
    }
    Ok(())
}

/// By decision, the actions of some types.
pub fn samples(
    game: &Continuous,
    strategies: &[Option<NumericalStrategy>],
) -> Result<Vec<Vec<f64>>> {
    let mut all = vec![Vec::new(); strategies.len()];
    for (decision, strategy) in strategies.iter().enumerate() {
        let distribution = game.private_draw(decision).map(|own| own.1);
        for (strategy, chance) in strategy.iter().cartesian_product([0.1, 0.5, 0.9]) {
            let own = distribution.map_or(Ok(0.0), |own| own.type_at(chance))?;
            all[decision].push(((strategy.action)(own) as f32).into());
        }
    }
    Ok(all)
}

impl Problem<'_> {
    /// In formulas if there are any and they can be checked, and otherwise as curves.
    fn propose(
        &self,
        game: &Continuous,
        sketches: &[Sketch],
        solution: &mut Solution,
    ) -> Result<()> {
        let rivals = self.rivals(sketches)?;
        if let Some(moments) = &self.moments
            && let Some((profile, derivation)) =
                unless_too_hard(moments.exactly(self, sketches, &rivals))?
        {
            let listed =
                solution.consider(game, profile, || Working::Moments(derivation), self.control);
            if unless_too_hard(listed)?.is_some() {
                return Ok(());
            }
        }
        if !solution.formulas.is_empty() {
            return Ok(());
        }
        let mut strategies = vec![None; game.decisions.len()];
        for (agent, sketch) in sketches.iter().enumerate() {
            if let Some(decision) = self.agents[agent].decision {
                match self.curve(agent, sketch, &rivals) {
                    Err(Error::Failed(_)) => return Ok(()),
                    curve => strategies[decision] = Some(curve?),
                }
            }
        }
        let found = check_in_floats(game, strategies, self.control)?;
        solution
            .numerical
            .extend(found.map(|own| (own, Working::Iteration)));
        Ok(())
    }

    fn curve(&self, agent: usize, sketch: &Sketch, rivals: &Rivals) -> Result<NumericalStrategy> {
        let own = &self.agents[agent];
        let [from, to] = [
            own.type_at(sketch.chances[0])?,
            own.type_at(sketch.chances[1])?,
        ];
        let middle = sketch.values[sketch.values.len() / 2];
        let accuracy = Accuracy {
            tolerance: CURVE_TOLERANCE * max_norm(&sketch.values),
            control: self.control,
        };
        let curve = Curve::fit(
            &|x| self.best(agent, x, rivals, middle),
            &[from, to],
            accuracy,
        )?;
        let is_cut = [sketch.chances[0] > 0.0, sketch.chances[1] < 1.0];
        let outer = sketch.outer;
        let (low, high) = own.ends;
        let action = move |x: f64| match x {
            _ if is_cut[0] && x <= from => outer[0],
            _ if is_cut[1] && x >= to => outer[1],
            _ => curve.at(x).clamp(low, high),
        };
        let cutoffs = [from, to].into_iter().zip(is_cut).filter(|own| own.1);
        Ok(NumericalStrategy {
            action: Arc::new(action),
            cutoffs: cutoffs.map(|own| own.0).dedup().collect(),
        })
    }
}
