//! The change at one decision that gains most, along the path or in the subgames.

use super::play::undefined;
use super::{Approach, Certainty, Effort, Profile, grid_point, nearby};
use crate::{Rounded, Tolerance};
use selten_math::{Error, Rational, Real, Result};

/// Into how many steps the interval of an earlier move is cut, at most.
const HISTORY_STEPS: usize = 12;
/// The most grid points after which one subgame is tried.
const MAX_HISTORIES: usize = 200;

#[derive(Clone, Debug)]
pub struct Deviation {
    pub decision: usize,
    /// The continuous moves seen before it.
    pub after: Vec<Real>,
    pub action: Real,
    /// If the gain is only a limit: how actions approach that one.
    pub approach: Option<Approach>,
    pub gain: Real,
    /// It is too small to be told from rounding.
    pub is_rounding: bool,
}

impl Deviation {
    /// A real gain counts for more than any that rounding explains.
    fn outranks(&self, other: &Deviation) -> bool {
        let by_kind = other.is_rounding.cmp(&self.is_rounding);
        by_kind.then_with(|| self.gain.compare(&other.gain)).is_gt()
    }
}

impl<'a> Profile<'a> {
    /// The deviation at one decision that gains most, if any gains.
    pub fn deviation(&self, effort: Effort) -> Result<Option<Deviation>> {
        if !self.is_defined()? {
            return Err(undefined());
        }
        let subgames = match effort {
            Effort::Subgames => self.subgames()?,
            Effort::CoarsePath | Effort::Path => vec![self.clone()],
        };
        let mut best: Option<Deviation> = None;
        for subgame in subgames {
            if effort == Effort::Subgames && !subgame.is_defined()? {
                continue;
            }
            let actions = subgame.actions()?;
            for decision in 0..actions.len() {
                let is_on_path = actions[decision].is_some() && subgame.history[decision].is_none();
                if is_on_path
                    && let Some(found) = subgame.deviation_at(decision, &actions, effort)?
                    && best.as_ref().is_none_or(|best| found.outranks(best))
                {
                    best = Some(found);
                }
            }
        }
        Ok(best)
    }

    /// `actions` are those that the strategies take.
    fn deviation_at(
        &self,
        decision: usize,
        actions: &[Option<Real>],
        effort: Effort,
    ) -> Result<Option<Deviation>> {
        let response = self.respond(decision, effort)?;
        let gain = response.gain;
        if gain.compare(&Rational::ZERO.into()).is_le() {
            return Ok(None);
        }

        let rounded = Rounded::Payoffs.unless(response.certainty == Certainty::Exact);
        let mut at_stake = Vec::from_iter(response.trials.iter().map(|own| nearby(&own.payoff)));
        at_stake.push(response.current);
        let tolerance = Tolerance::new(rounded, 1, |_| &at_stake);
        Ok(Some(Deviation {
            decision,
            after: self.seen(decision, actions),
            action: response.actions[0].clone(),
            approach: response.approach,
            is_rounding: gain.compare(&tolerance.rounding(0).into()).is_le(),
            gain,
        }))
    }

    /// Each subgame, after each history on a grid.
    fn subgames(&self) -> Result<Vec<Profile<'a>>> {
        let mut subgames = Vec::new();
        for (root, stage) in self
            .game
            .subgames()
            .filter(|own| !own.1.decisions.is_empty())
        {
            let steps = history_steps(stage.history.len())?;
            let mut histories = vec![self.history.clone()];
            for &earlier in &stage.history {
                histories = self.branch(&histories, earlier, steps)?;
            }
            // The tests on the way to the subgame must have led there.
            histories.retain(|history| {
                let value = |k: usize| history[k - 1].as_ref().map(nearby);
                let mut decisions = stage.decisions.iter();
                decisions.any(|&own| self.game.decisions[own].is_met_after(&value))
            });
            for history in histories {
                subgames.push(Profile {
                    root,
                    history,
                    ..self.clone()
                });
            }
        }
        Ok(subgames)
    }

    /// Each history, followed by each point of a grid on a decision's interval.
    fn branch(
        &self,
        histories: &[Vec<Option<Real>>],
        decision: usize,
        steps: usize,
    ) -> Result<Vec<Vec<Option<Real>>>> {
        let mut all = Vec::new();
        let taken = self.actions()?.swap_remove(decision);
        for history in histories {
            let ends = self.window(decision, history, taken.as_ref())?;
            for step in 0..=steps {
                let mut longer = history.clone();
                longer[decision] = Some(grid_point(&ends, step, steps).into());
                all.push(longer);
            }
        }
        Ok(all)
    }
}

/// The finest grid on so many moves that has few enough points.
fn history_steps(moves: usize) -> Result<usize> {
    for steps in (1..=HISTORY_STEPS).rev() {
        if (steps + 1).saturating_pow(moves as u32) <= MAX_HISTORIES {
            return Ok(steps);
        }
    }
    Err(Error::Limit(
        "this game has too many continuous moves in a row to try its subgames".into(),
    ))
}
