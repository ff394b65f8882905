//! Backward induction over the stages of a game, in formulas. A game in which nobody sees a move has one stage.

use std::cell::RefCell;

use super::replies::WholeReplies;
use super::solver::{Outcome, Solver, Sought, is_undefined};
use crate::set::EquilibriumSet;
use selten_game::continuous::Continuous;
use selten_math::{Control, Error, Real, Result};
use selten_verify::Checked;
use selten_verify::equilibrium::continuous::{ContinuousProfile, check_path};

/// The pure equilibria of a game, and what is known of those that are not listed.
#[derive(Clone, Debug)]
pub struct PureOutcomes {
    /// One equilibrium for each outcome.
    pub set: EquilibriumSet<ContinuousProfile>,
    /// Equilibria with one outcome may differ off its path.
    pub has_ties: bool,
    /// False if every equilibrium is sure to be pure.
    pub may_mix: bool,
    /// A mover can mix between outcomes.
    pub can_blend: bool,
    /// Floats decided which outcomes are equilibria.
    pub is_rounded: bool,
    /// It holds only profiles in which all choose the same.
    pub is_symmetric: bool,
    /// Commitments to which there is no best response were left out.
    pub has_left_out: bool,
    /// So were moves to which the best reply would be an undefined profile.
    pub has_undefined_replies: bool,
}

/// The pure subgame-perfect equilibria, each checked against deviations along its path.
pub fn equilibria(game: &Continuous, control: &Control) -> Result<PureOutcomes> {
    equilibria_as(game, Sought::Corners, control)
}

/// The same, in the form that is sought.
pub fn equilibria_as(game: &Continuous, sought: Sought, control: &Control) -> Result<PureOutcomes> {
    let mut solver = Solver::new(game, control);
    solver.sought = sought;
    checked_outcomes(solver)
}

pub(super) fn checked_outcomes(mut solver: Solver) -> Result<PureOutcomes> {
    let game = solver.game;
    let mut outcomes = solver.solve(0, &vec![None; game.decisions.len()])?;
    outcomes.retain(|outcome| !(solver.has_left_out && outcome.payoffs.is_empty()));
    if is_undefined(&outcomes) {
        return Err(Error::Invalid(
            "a payoff is undefined at every profile".into(),
        ));
    }
    let can_blend = solver.can_blend(&outcomes);
    let count = outcomes.len();

    let replier = replier_for(&solver);
    let set = solver.in_order(outcomes)?;
    let mut set = set.try_map(|outcome| check(outcome, count, &solver, &replier))?;
    set.completeness = solver.doubt().into();
    set.hides_continuum = solver.has_continuum;
    Ok(PureOutcomes {
        set,
        has_ties: solver.has_ties,
        may_mix: solver.may_mix || can_blend,
        can_blend,
        is_rounded: solver.scope.has_rounded || solver.has_searched,
        is_symmetric: solver.is_symmetric,
        has_left_out: solver.has_left_out,
        has_undefined_replies: solver.has_undefined_replies,
    })
}

/// The checker's questions go to a solver of their own, which remembers the subgames from one to the next.
pub(super) fn replier_for<'a>(solver: &Solver<'a>) -> RefCell<Solver<'a>> {
    let mut replier = Solver::new(solver.game, solver.scope.control);
    replier.favoured = solver.favoured;
    replier.keeps_plans = true;
    RefCell::new(replier)
}

/// The outcome is one of `count`, which share the work that is spent on the formulas of their replies.
pub(super) fn check(
    outcome: Outcome,
    count: usize,
    solver: &Solver,
    replier: &RefCell<Solver>,
) -> Result<Checked<ContinuousProfile>> {
    let candidate = in_numbers(outcome, solver)?;
    let replies = WholeReplies::new(solver.game, &candidate.choices, solver.scope.control);
    let rules = replies.quick(count, solver.favoured).rules()?;
    check_path(
        solver.game,
        candidate,
        &rules,
        |played, decision, seen| replier.borrow_mut().reply(&played.choices, decision, seen),
        solver.scope.control,
    )
}

/// What is chosen at a decision in equilibrium, after the continuous moves that it has seen. Among several equilibria
/// it is the worst for whoever has left the path of `played`.
pub fn reply(
    game: &Continuous,
    played: &ContinuousProfile,
    decision: usize,
    seen: &[Real],
    control: &Control,
) -> Result<Real> {
    Solver::new(game, control).reply(&played.choices, decision, seen)
}

/// With the outcome's formulas turned into numbers.
pub(super) fn in_numbers(outcome: Outcome, solver: &Solver) -> Result<ContinuousProfile> {
    let scope = &solver.scope;
    let mut choices = vec![None; solver.game.decisions.len()];
    for (&decision, choice) in &outcome.choices {
        choices[decision] = Some(scope.real(choice)?);
    }
    Ok(ContinuousProfile {
        choices,
        payoffs: scope.reals(&outcome.payoffs)?,
    })
}
