//! Off the path, moves in a row are chosen together as they are on it, and the replies that they count on go with them.

use super::joint::Run;
use super::solver::{History, Solver, is_undefined};
use selten_math::{Real, Result};

/// By decision: what is chosen along a path.
pub(super) type Plan = Vec<Option<Real>>;

impl Solver<'_> {
    /// The path that is followed after the moves of a history, which a decision has seen.
    pub(super) fn plan_after(
        &mut self,
        played: &[Option<Real>],
        decision: usize,
        history: &History,
    ) -> Result<Plan> {
        let game = self.game;
        let mut plan = played.to_vec();
        let mut run = Vec::new();
        for mover in game.decisions[decision].numbers_seen().chain([decision]) {
            let root = self.root_of(mover);
            let is_first = !run.contains(&mover);
            if is_first {
                run = Run::new(game, root).decisions;
            }
            if run.len() < 2 || (self.keeps_plans && !is_first) {
                continue;
            }

            // The plan is made anew if a move before this one has left it.
            let mut before = vec![None; history.len()];
            let mut deviator = plan[mover].is_none().then_some(0);
            for earlier in game.decisions[mover].numbers_seen() {
                before[earlier].clone_from(&history[earlier]);
                let planned = plan[earlier].clone().map(|own| self.scope.constant(own));
                if planned != history[earlier] {
                    deviator = Some(game.decisions[earlier].player);
                }
            }
            if let Some(deviator) = deviator {
                plan = self.worst_plan(root, before, deviator)?;
            }
        }
        Ok(plan)
    }

    /// With the moves of the history, unless no equilibrium follows them.
    fn worst_plan(&mut self, root: usize, history: History, deviator: usize) -> Result<Plan> {
        let key = (root, deviator, history);
        if let Some(known) = self.plans.get(&key) {
            return Ok(known.clone());
        }
        let mut choices = key.2.clone();
        let outcomes = self.solve(root, &choices)?;
        match self.worst(&outcomes, deviator)? {
            Some(worst) if !is_undefined(&outcomes) => {
                for (&decision, choice) in &worst.choices {
                    choices[decision] = Some(choice.clone());
                }
            }
            _ => choices.fill(None),
        }
        let numbers = choices
            .iter()
            .map(|own| own.as_ref().map(|own| self.scope.real(own)).transpose());
        let plan: Plan = numbers.collect::<Result<_>>()?;
        self.plans.insert(key, plan.clone());
        Ok(plan)
    }

    pub(super) fn is_later_in_a_row(&self, decision: usize) -> bool {
        let last = self.game.decisions[decision].numbers_seen().last();
        last.is_some_and(|last| {
            Run::new(self.game, self.root_of(last))
                .decisions
                .contains(&decision)
        })
    }

    /// For a later move in a row: what was planned, or the end of its range that is nearest to that.
    pub(super) fn kept_choice(
        &mut self,
        plan: &Plan,
        decision: usize,
        history: &History,
    ) -> Result<Option<Real>> {
        let is_later = self.keeps_plans && self.is_later_in_a_row(decision);
        let Some(mut choice) = plan[decision].clone().filter(|_| is_later) else {
            return Ok(None);
        };
        let ends = self.range(decision, history)?;
        let low = self.scope.real(&ends.low)?;
        choice = std::cmp::max_by(choice, low, Real::compare);
        if let Some(high) = &ends.high {
            choice = std::cmp::min_by(choice, self.scope.real(high)?, Real::compare);
        }
        Ok(Some(choice))
    }
}
