//! The change at one decision that gains most, along the path or in the subgames.

use super::{Effort, Profile, grid_point};
use crate::{Rounded, Tolerance};
use selten_math::algebraic::value_at;
use selten_math::polynomial::Polynomial;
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
        let subgames = match effort {
            Effort::Subgames => self.subgames()?,
            Effort::CoarsePath | Effort::Path => vec![self.clone()],
        };
        let mut best: Option<Deviation> = None;
        for subgame in subgames {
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
        // The best payoff may be irrational, so the current one is subtracted by evaluating a polynomial there.
        let response = self.respond(decision, effort)?;
        let less_current = Polynomial::new(vec![-&response.current, Rational::ONE]).into();
        let gain = value_at(&less_current, &response.payoff, self.control)?;
        let Some(gain) = gain.filter(|gain| gain.compare(&Rational::ZERO.into()).is_gt()) else {
            return Ok(None);
        };

        let rounded = Rounded::Payoffs.unless(!response.is_approximate);
        let tolerance = Tolerance::new(rounded, 1, |_| &response.at_stake);
        Ok(Some(Deviation {
            decision,
            after: self.seen(decision, actions),
            action: response.actions[0].clone(),
            is_rounding: gain.compare(&tolerance.rounding(0).into()).is_le(),
            gain,
        }))
    }

    /// Each subgame, after each history on a grid.
    fn subgames(&self) -> Result<Vec<Profile<'a>>> {
        let mut subgames = Vec::new();
        for (root, stage) in self.game.subgames() {
            let steps = history_steps(stage.history.len())?;
            let mut histories = vec![self.history.clone()];
            for &earlier in &stage.history {
                histories = self.branch(&histories, earlier, steps)?;
            }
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
        for history in histories {
            let ends = self.ends(decision, history)?.unwrap_or_default();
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
