//! Expected payoffs in floats, for any distributions and any strategies. Their errors are estimated, and not proved.

mod cube;
mod laws;
mod playout;
mod signs;
mod strategies;

use std::cell::RefCell;

use super::{Moves, Profile};
use crate::continuous::{Continuous, variable};

use playout::{Playout, Task};
use selten_math::{Control, Result};

pub use cube::Effort;
pub use signs::nearly_holds;

/// Payoffs count as undefined if they are so with more than this probability.
const MAX_LOST: f64 = 1e-9;
/// A strategy may leave its interval with this probability, as a formula does where rounding spoils it.
const MAX_OUTSIDE: f64 = 1e-6;
/// How near the first two samples come to the opposite corners of the cube.
const CORNER: f64 = 1e-4;

pub struct Quadrature<'a> {
    pub game: &'a Continuous,
    pub profile: &'a Profile,
    pub control: &'a Control,
}

/// One information set.
#[derive(Clone, Debug, PartialEq)]
pub struct Situation {
    pub decision: usize,
    /// The values of the continuous decisions that it has seen.
    pub seen: Vec<f64>,
    /// The earlier moves that are taken to lead here, whatever the profile says of them.
    pub freed: Vec<usize>,
}

impl Situation {
    /// The same decision, after seeing just this number.
    pub fn at(&self, seen: f64) -> Situation {
        Situation {
            seen: vec![seen],
            ..self.clone()
        }
    }
}

/// What is asked of the mover's payoff. A finite action is its number.
#[derive(Clone, Copy, Debug)]
pub enum Aim {
    Current,
    Action(f64),
    /// Of an action over the current strategy.
    Gain(f64),
}

#[derive(Clone, Copy, Debug)]
pub struct Estimate {
    pub value: f64,
    pub error: f64,
    /// The mean size of the payoffs.
    pub size: f64,
}

impl Quadrature<'_> {
    /// By player. Nothing if a payoff is undefined with a positive probability.
    pub fn payoffs(&self, effort: Effort) -> Result<Option<Vec<Estimate>>> {
        self.mean(Task::Whole, effort)
    }

    /// Given what the mover has seen. Nothing if play does not get there, or the payoff may be undefined.
    pub fn interim(
        &self,
        situation: &Situation,
        aim: Aim,
        effort: Effort,
    ) -> Result<Option<Estimate>> {
        let mean = self.mean(Task::Interim(situation, aim), effort)?;
        Ok(mean.map(|payoffs| payoffs[0]))
    }

    /// How many draws are hidden from the mover on a play.
    pub fn hidden_draws(&self, situation: &Situation) -> usize {
        Playout::new(self, Task::Interim(situation, Aim::Current)).dimensions()
    }

    fn mean(&self, task: Task, effort: Effort) -> Result<Option<Vec<Estimate>>> {
        let mut playout = Playout::new(self, task);
        let dimensions = playout.dimensions();
        playout.is_smooth = dimensions <= effort.nested;
        let playout = RefCell::new(playout);
        let at = |point: &[f64]| playout.borrow_mut().at(point);
        let sums = cube::mean(&at, dimensions, effort, self.control)?;
        if sums.outside > MAX_OUTSIDE * sums.weight && matches!(task, Task::Whole) {
            return Err(self.game.out_of_interval(playout.borrow().stray));
        }
        if !sums.weight.is_normal() || sums.lost > MAX_LOST * sums.weight {
            return Ok(None);
        }
        let estimates = sums.payoffs.iter().map(|payoff| Estimate {
            value: payoff / sums.weight,
            error: sums.error / sums.weight,
            size: sums.size / sums.weight,
        });
        Ok(Some(estimates.collect()))
    }

    /// Up to `count` sets of a decision, in order. They are spread over those to which play leads.
    pub fn situations(
        &self,
        decision: usize,
        freed: &[usize],
        count: usize,
    ) -> Result<Vec<Situation>> {
        let mut playout = Playout::new(self, Task::Sample { decision, freed });
        let strides = cube::strides(playout.dimensions());
        for step in 0..count * 16 {
            self.control.check()?;
            let point = strides.iter().map(|stride| match step {
                0 => CORNER,
                1 => 1.0 - CORNER,
                _ => (stride * step as f64).fract().clamp(CORNER, 1.0 - CORNER),
            });
            playout.at(&Vec::from_iter(point))?;
            playout
                .samples
                .sort_by(|a, b| a.partial_cmp(b).unwrap_or(std::cmp::Ordering::Equal));
            playout.samples.dedup();
            if playout.samples.len() >= count {
                break;
            }
        }
        let situations = playout.samples.into_iter().map(|seen| Situation {
            decision,
            seen,
            freed: freed.to_vec(),
        });
        Ok(situations.collect())
    }

    /// What the profile does there.
    pub fn moves(&self, situation: &Situation) -> Result<Moves> {
        strategies::Strategies::new(self).moves(
            situation.decision,
            &self.known(situation),
            &mut cube::Sums::default(),
        )
    }

    /// Of the interval there. The top may be infinite.
    pub fn ends(&self, situation: &Situation) -> Option<(f64, f64)> {
        self.game.decisions[situation.decision].ends_at(&self.known(situation))
    }

    /// The values of the variables there.
    pub fn known(&self, situation: &Situation) -> Vec<f64> {
        let mut point = self.constants();
        let numbers = self.game.decisions[situation.decision].numbers_seen();
        for (earlier, value) in numbers.zip(&situation.seen) {
            point[variable(earlier)] = *value;
        }
        point
    }

    /// By variable, with 0 for those of the game.
    fn constants(&self) -> Vec<f64> {
        let variables = 0..self.game.spare_variable() + self.profile.constants.len();
        variables
            .map(|own| self.profile.constant_or_zero(own).to_f64())
            .collect()
    }
}
