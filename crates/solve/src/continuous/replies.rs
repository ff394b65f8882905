//! The strategies of an equilibrium in full: each reply as formulas in all the earlier moves that matter to it.

use super::cells::Moves;
use super::joint::Run;
use super::rules::rule_of;
use super::scope::too_curved;
use super::solver::{History, Solver, is_undefined, substitute};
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
            let regions = match own.numbers_seen().next() {
                Some(_) => self.at(decision)?,
                None => None,
            };
            rules.push(match regions {
                Some(regions) => rule_of(game, decision, &regions, self.solver.scope.control)?,
                None => Rule::Unknown,
            });
        }
        Ok(rules)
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

    /// Who last left the path, among the moves that a decision has seen.
    pub(super) fn deviator(
        &mut self,
        decision: usize,
        history: &History,
        played: &[Option<Real>],
    ) -> Result<Option<usize>> {
        let game = self.game;
        let mut deviator = None;
        for earlier in game.decisions[decision].numbers_seen() {
            let planned = played[earlier].clone().map(|own| self.scope.constant(own));
            let is_followed = match (&history[earlier], planned) {
                (Some(taken), Some(planned)) => self.scope.compare(taken, &planned)?.is_eq(),
                (taken, _) => taken.is_none(),
            };
            if !is_followed {
                deviator = Some(game.decisions[earlier].player);
            }
        }
        Ok(deviator)
    }

    /// What is chosen after a history, unless the decision is not reached or has no equilibrium.
    ///
    /// Among several equilibria it is the one that is `played`, and off the path the worst for whoever left it last.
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

        if let Some(choice) = self.counted_on(decision, history, played)? {
            return Ok(Some(choice));
        }
        let deviator = self.deviator(decision, history, played)?;
        if let (None, Some(choice)) = (deviator, &played[decision]) {
            return Ok(Some(self.scope.constant(choice.clone())));
        }
        let worst = self.worst(&outcomes, deviator.unwrap_or(0))?;
        Ok(worst
            .and_then(|outcome| outcome.choices.get(&decision))
            .cloned())
    }
}
