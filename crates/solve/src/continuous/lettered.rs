//! Backward induction in letters. The game opens with one move for each letter, and the subgame after them is solved with
//! those on trial. The signs that this relied on are the conditions of its outcomes.

use super::solver::{Outcome, Solver, is_undefined};
use selten_game::continuous::{Continuous, variable};
use selten_math::local::{Conditions, letter, value_at};
use selten_math::polynomial::Formula;
use selten_math::{Control, Error, Real, Result};
use selten_verify::letters::Solution;

/// The choices are by decision. A finite action is its number.
pub type LetteredOutcome = Solution<Vec<Option<Formula>>>;

/// Those that hold around the point of the conditions. They are not yet checked, and there are none if some has no formula.
pub fn outcomes_in_letters(
    game: &Continuous,
    conditions: &Conditions,
    control: &Control,
) -> Result<Vec<LetteredOutcome>> {
    let point = conditions.point();
    let trials = point.iter().enumerate();
    let trials = Vec::from_iter(trials.map(|(place, value)| (letter(place), value.clone().into())));
    let mut history = Vec::from_iter(
        trials
            .iter()
            .map(|own: &(usize, Real)| Some(Formula::variable(own.0))),
    );
    history.resize(game.decisions.len(), None);
    let mut solver = Solver::new(game, control);
    let (outcomes, guards) = match solver.on_trial(&trials, |own| own.solve(point.len(), &history))
    {
        Err(Error::Invalid(_)) => return Ok(Vec::new()),
        solved => solved?,
    };

    let mut conditions = conditions.clone();
    let mut guards = guards.into_iter().map(Formula::from);
    if !guards.all(|own| conditions.keep_sign(&own).is_some()) {
        return Ok(Vec::new());
    }
    solutions(&solver, outcomes, &conditions)
}

/// The formula of a reply in the letters and in the continuous moves before it, where those are near the path. Nothing if
/// the path lies where that formula changes.
pub fn reply_near(
    game: &Continuous,
    outcome: &LetteredOutcome,
    decision: usize,
    control: &Control,
) -> Result<Option<Formula>> {
    let conditions = &outcome.conditions;
    let mut history = vec![None; game.decisions.len()];
    let mut trials = Vec::new();
    for earlier in game.decisions[decision].numbers_seen() {
        let value = match &outcome.answer[earlier] {
            Some(choice) => value_at(choice, conditions.point()),
            None => conditions.point().get(earlier).cloned().map(Real::from),
        };
        let Some(value) = value else { return Ok(None) };
        history[earlier] = Some(Formula::variable(variable(earlier)));
        trials.push((variable(earlier), value));
    }

    let mut solver = Solver::new(game, control);
    let root = solver.root_of(decision);
    let (outcomes, guards) = match solver.on_trial(&trials, |own| own.solve(root, &history)) {
        Err(Error::Invalid(_) | Error::Limit(_)) => return Ok(None),
        solved => solved?,
    };
    for guard in guards {
        if solver.scope.sign(&guard.into())?.is_eq() {
            return Ok(None);
        }
    }
    let [only] = &outcomes[..] else {
        return Ok(None);
    };
    let is_known = |own: &usize| trials.iter().any(|trial| trial.0 == *own);
    let reply = only.choices.get(&decision).cloned();
    Ok(reply.filter(|own| own.variables().iter().all(is_known)))
}

fn solutions(
    solver: &Solver,
    outcomes: Vec<Outcome>,
    conditions: &Conditions,
) -> Result<Vec<LetteredOutcome>> {
    if is_undefined(&outcomes) || solver.scope.has_rounded || solver.has_searched {
        return Ok(Vec::new());
    }
    let mut solutions = Vec::new();
    for mut outcome in outcomes {
        let mut conditions = conditions.clone();
        if !(outcome.choices.values().chain(&outcome.payoffs))
            .all(|own| conditions.require_defined(own))
        {
            continue;
        }
        for formula in outcome.choices.values_mut().chain(&mut outcome.payoffs) {
            *formula = conditions.without_needless_roots(formula)?;
        }
        let decisions = 0..solver.game.decisions.len();
        solutions.push(Solution {
            answer: decisions
                .map(|own| outcome.choices.get(&own).cloned())
                .collect(),
            payoffs: outcome.payoffs,
            conditions,
        });
    }
    Ok(solutions)
}
