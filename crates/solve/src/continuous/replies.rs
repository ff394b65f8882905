//! The strategies of an equilibrium in full: each reply as formulas in all the earlier moves that matter to it.

use itertools::Itertools;

use super::cells::Moves;
use super::joint::Run;
use super::rules::rule_of;
use super::scope::too_curved;
use super::solver::{History, Outcome, Solver, is_undefined, substitute};
use crate::set::Region;
use selten_game::continuous::{Continuous, variable};
use selten_math::polynomial::Formula;
use selten_math::{Control, Error, Real, Result};
use selten_verify::continuous::Rule;

/// The most comparisons that one reply may take.
const MAX_COMPARISONS: usize = 30_000;
/// After more moves of one player in a row, as in a menu, the regions are too many to read.
const MAX_RUN: usize = 2;
/// The most that all of them may take, if they are wanted only to check an answer.
const MAX_QUICK_COMPARISONS: usize = 2_000;

pub struct WholeReplies<'a> {
    solver: Solver<'a>,
    /// By decision: the choices on the path.
    played: &'a [Option<Real>],
}

impl<'a> WholeReplies<'a> {
    pub fn new(
        game: &'a Continuous,
        played: &'a [Option<Real>],
        control: &'a Control,
    ) -> WholeReplies<'a> {
        let solver = Solver::new(game, control);
        WholeReplies { solver, played }
    }

    /// With a limit on all the work to come, past which replies have no formulas. So many answers share it.
    pub(super) fn quick(mut self, answers: usize, favoured: Option<usize>) -> WholeReplies<'a> {
        self.solver.favoured = favoured;
        self.solver.scope.comparisons_left = MAX_QUICK_COMPARISONS / answers;
        self
    }

    /// By decision, as the checker takes them. Those who see no continuous move are left to be asked.
    pub fn rules(&mut self) -> Result<Vec<Rule>> {
        let game = self.solver.game;
        let mut rules = Vec::new();
        for (decision, own) in game.decisions.iter().enumerate() {
            rules.push(match own.numbers_seen().next() {
                Some(_) => self.rule(decision)?,
                None => Rule::Unknown,
            });
        }
        Ok(rules)
    }

    pub(super) fn rule(&mut self, decision: usize) -> Result<Rule> {
        match self.at(decision)? {
            Some(regions) => rule_of(
                self.solver.game,
                decision,
                &regions,
                self.solver.scope.control,
            ),
            None => Ok(Rule::Unknown),
        }
    }

    /// The regions of earlier moves on which the reply keeps one formula, which is the last of each one's choices.
    /// Nothing if it has no formulas, or too many.
    pub fn at(&mut self, decision: usize) -> Result<Option<Vec<Region>>> {
        let game = self.solver.game;
        let root = self.solver.root_of(decision);
        let mut decisions = matters_to(game, root, decision);
        let run = |&own: &usize| Run::new(game, self.solver.root_of(own)).decisions;
        if decisions.iter().map(run).any(|run| run.len() > MAX_RUN) {
            return Ok(None);
        }
        let history = vec![None; game.decisions.len()];
        let moves = Moves {
            root,
            decisions: &decisions,
            history: &history,
        };
        let spares = decisions
            .iter()
            .map(|&own| Formula::variable(self.solver.spare(own)));
        let spares = Vec::from_iter(spares);

        let played = self.played;
        let test = |solver: &mut Solver, values: &[Formula]| {
            let choice = solver.reply_after(root, decision, &moves.at(values), played)?;
            if solver.has_searched {
                return Err(too_curved());
            }
            Ok(Vec::from_iter(choice.map(|choice| vec![choice])))
        };
        self.solver.has_searched = false;
        let cells = self.solver.within(MAX_COMPARISONS, |solver| {
            solver.cells(moves, &spares, &decisions, &test)
        });
        let cells = match cells {
            Err(Error::Invalid(_) | Error::Limit(_) | Error::Failed(_)) => return Ok(None),
            cells => cells?,
        };
        decisions.push(decision);
        let regions = cells
            .iter()
            .map(|cell| self.solver.region(&decisions, cell));
        regions.collect::<Result<_>>().map(Some)
    }
}

/// The earlier decisions that enter a subgame or the way to a decision, and those that bound them, in order.
pub(super) fn matters_to(game: &Continuous, root: usize, decision: usize) -> Vec<usize> {
    let Some(stage) = &game.stages[root] else {
        return Vec::new();
    };
    let mut variables = stage.depends_on.clone();
    let conditions = game.decisions[decision].conditions.iter();
    variables.extend(conditions.flat_map(|(test, _)| test.variables()));
    let mut earlier = Vec::new();
    for &own in stage.history.iter().rev() {
        if variables.contains(&variable(own))
            && let Some((low, high)) = game.decisions[own].interval()
        {
            variables.extend(high.into_iter().chain([low]).flat_map(Formula::variables));
            earlier.insert(0, own);
        }
    }
    earlier
}

impl Solver<'_> {
    /// The start of the subgame in whose first stage a decision is made.
    pub(super) fn root_of(&self, decision: usize) -> usize {
        let mut subgames = self.game.subgames();
        let subgame = subgames.find(|(_, stage)| stage.decisions.contains(&decision));
        subgame.map_or(0, |(root, _)| root)
    }

    /// Whose move, among these, leaves the choices of a plan. The last counts.
    fn deviator(
        &mut self,
        moves: impl Iterator<Item = usize>,
        history: &History,
        plan: &Outcome,
    ) -> Result<Option<usize>> {
        let mut deviator = None;
        for earlier in moves {
            let is_followed = match (&history[earlier], plan.choices.get(&earlier)) {
                (Some(taken), Some(planned)) => self.scope.compare(taken, planned)?.is_eq(),
                (taken, _) => taken.is_none(),
            };
            if !is_followed {
                deviator = Some(self.game.decisions[earlier].player);
            }
        }
        Ok(deviator)
    }

    /// The outcome that is followed from a decision's stage on.
    ///
    /// Among several it is the one that was planned at the stage before, and after a deviation the worst for its mover.
    fn followed(
        &mut self,
        decision: usize,
        history: &History,
        played: &Outcome,
    ) -> Result<Outcome> {
        let game = self.game;
        let seen = || game.decisions[decision].numbers_seen();
        let mut deviator = self.deviator(seen(), history, played)?;
        if deviator.is_none() && played.choices.contains_key(&decision) {
            return Ok(played.clone());
        }
        let mut before = vec![None; history.len()];
        for earlier in seen() {
            before[earlier].clone_from(&history[earlier]);
        }
        let outcomes = self.solve(self.root_of(decision), &before)?;
        if outcomes.len() < 2 || is_undefined(&outcomes) {
            return Ok(outcomes.into_iter().next().unwrap_or_default());
        }

        let last = seen().last();
        if let Some(last) = last.filter(|&last| !(self.keeps_plans && self.is_later_in_a_row(last)))
        {
            let plan = self.followed(last, history, played)?;
            let stage = seen().filter(|&own| !game.decisions[last].numbers_seen().contains(&own));
            let latest = self.deviator(stage, history, &plan)?;
            if latest.is_none() && plan.choices.contains_key(&decision) {
                return Ok(plan);
            }
            deviator = latest.or(deviator);
        }
        let worst = self.worst(&outcomes, deviator.unwrap_or(0))?;
        Ok(worst.cloned().unwrap_or_default())
    }

    /// What is chosen after a history, unless the decision is not reached or has no equilibrium.
    pub(super) fn reply_after(
        &mut self,
        root: usize,
        decision: usize,
        history: &History,
        played: &[Option<Real>],
    ) -> Result<Option<Formula>> {
        let own = &self.game.decisions[decision];
        for (test, sign) in &own.conditions {
            if self
                .scope
                .sign(&substitute(&test.clone().into(), history)?)?
                != *sign
            {
                return Ok(None);
            }
        }
        let outcomes = self.solve(root, history)?;
        if outcomes.len() < 2 || is_undefined(&outcomes) {
            return Ok(outcomes
                .first()
                .and_then(|only| only.choices.get(&decision))
                .cloned());
        }

        let mut path = Outcome::default();
        for (own, choice) in played.iter().enumerate() {
            path.choices.extend(
                choice
                    .clone()
                    .map(|choice| (own, self.scope.constant(choice))),
            );
        }
        Ok(self
            .followed(decision, history, &path)?
            .choices
            .remove(&decision))
    }
}
