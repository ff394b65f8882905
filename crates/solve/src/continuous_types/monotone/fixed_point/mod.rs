//! Monotone equilibria of payoffs without jumps, where the types are independent.
//!
//! Best responses are iterated in floats. Where the others enter only through moments, the result is turned into formulas.

mod exact;
mod iteration;
mod moments;
mod responses;

use itertools::Itertools;

use self::iteration::Sketch;
use self::responses::{Problem, Rivals};
use super::{Solution, Working, is_near};
use selten_game::continuous::Continuous;
use selten_game::continuous_types::{Profile, Strategy};
use selten_math::numeric::{Accuracy, Curve, max_norm};
use selten_math::polynomial::Formula;
use selten_math::systems::unless_too_hard;
use selten_math::{Control, Error, Result};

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
            match problem.propose(game, &sketches, solution) {
                Err(Error::Failed(_)) => {}
                proposed => proposed?,
            }
        }
    }
    Ok(())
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
            unless_too_hard(listed)?;
        }
        if !solution.is_empty() {
            return Ok(());
        }
        let mut profile = Profile::blank(game);
        for (agent, sketch) in sketches.iter().enumerate() {
            let Some(decision) = self.agents[agent].decision else {
                continue;
            };
            profile.strategies[decision] = match self.agents[agent].draw {
                Some(_) => self.curve(agent, sketch, &rivals)?,
                None => {
                    profile.constants.push(sketch.values[0].into());
                    Strategy::always(Formula::variable(
                        game.spare_variable() + profile.constants.len() - 1,
                    ))
                }
            };
        }
        solution.consider(game, profile, || Working::Iteration, self.control)?;
        Ok(())
    }

    fn curve(&self, agent: usize, sketch: &Sketch, rivals: &Rivals) -> Result<Strategy> {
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
        Ok(Strategy::curve(
            cutoffs.map(|own| own.0).dedup().collect(),
            action,
        ))
    }
}
