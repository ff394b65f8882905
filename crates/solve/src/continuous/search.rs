//! A move whose replies have no formula. They are solved for at each move that a search tries.

use super::leader::{BestMoves, Leader};
use super::solver::{Outcome, Solver};
use super::stretches::Ends;
use crate::set::Reason;
use selten_math::numeric::maximum;
use selten_math::{Error, Result};
use selten_verify::continuous::nearby;

const STEPS: usize = 32;
/// How far up a range without a top the search goes, as a share.
const HIGHEST_SHARE: f64 = 1.0 - 1e-6;
const NEARLY_ENDLESS: f64 = 1.0 - 2e-6;

fn no_equilibrium() -> Error {
    Error::Failed("after some moves no pure equilibrium was found".into())
}

impl Solver<'_> {
    /// There is none if after some move there is no equilibrium, or if the payoff rises as far as the search goes.
    pub(super) fn lead_by_search(&mut self, leader: Leader, range: &Ends) -> Result<BestMoves> {
        self.doubt = Some(Reason::RepliesWithoutFormula);
        let best = match self.best_share(leader, range) {
            Err(error) if error == no_equilibrium() => return Ok(BestMoves::default()),
            best => best?,
        };
        if range.high.is_none() && best > NEARLY_ENDLESS {
            return Ok(BestMoves::default());
        }
        let outcome = self.outcome_along(leader, range, best)?;
        if outcome.payoffs.is_empty() {
            return Ok(BestMoves::default());
        }
        self.as_searched(outcome, leader.player)
    }

    /// How far along its range the best move lies.
    fn best_share(&mut self, leader: Leader, range: &Ends) -> Result<f64> {
        // The best point of a grid is refined between its neighbours.
        let mut heights = Vec::new();
        for step in 0..=STEPS {
            heights.push(self.payoff_along(leader, range, grid_share(step))?);
        }
        let top = (0..=STEPS).max_by(|&a, &b| heights[a].total_cmp(&heights[b]));
        let top = top.unwrap_or(0);
        let (peak, height) = maximum(
            &|share| self.payoff_along(leader, range, share),
            grid_share(top.saturating_sub(1)),
            grid_share(top + 1),
            1e-10,
        )?;
        Ok(if height > heights[top] {
            peak
        } else {
            grid_share(top)
        })
    }

    /// The numbers of such an outcome look exact, but are only as good as the search.
    pub(super) fn as_searched(&mut self, mut outcome: Outcome, player: usize) -> Result<BestMoves> {
        for (&decision, choice) in &mut outcome.choices {
            if self.game.decisions[decision].interval().is_some() {
                *choice = self.scope.rounded(choice)?;
            }
        }
        for payoff in &mut outcome.payoffs {
            *payoff = self.scope.rounded(payoff)?;
        }
        self.has_searched = true;
        Ok(BestMoves {
            security_level: outcome.payoffs.get(player).cloned(),
            outcomes: vec![outcome],
        })
    }

    /// An outcome of the move that lies this share of the way along its range.
    fn outcome_along(&mut self, leader: Leader, range: &Ends, share: f64) -> Result<Outcome> {
        let highest = if range.high.is_some() {
            1.0
        } else {
            HIGHEST_SHARE
        };
        let choice = range.along(&nearby(&share.clamp(0.0, highest).into()).into());
        let choice = nearby(&self.scope.real(&choice)?);
        let outcome = self.outcomes_of(leader, choice.into())?.into_iter().next();
        outcome.ok_or_else(no_equilibrium)
    }

    /// What that pays the mover. A solver of its own keeps the trial out of this one's records.
    fn payoff_along(&self, leader: Leader, range: &Ends, share: f64) -> Result<f64> {
        let mut solver = Solver::new(self.game, self.scope.control);
        solver.scope.values.clone_from(&self.scope.values);
        let outcome = solver.outcome_along(leader, range, share)?;
        match outcome.payoffs.get(leader.player) {
            Some(payoff) => Ok(solver.scope.real(payoff)?.to_f64()),
            None => Ok(f64::MIN),
        }
    }
}

fn grid_share(step: usize) -> f64 {
    step.min(STEPS) as f64 / STEPS as f64
}
