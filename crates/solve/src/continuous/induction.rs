//! Backward induction over the stages of a game, in formulas. A game in which nobody sees a move has one stage.

use std::cell::RefCell;

use super::solver::{Outcome, Solver, is_undefined};
use crate::set::EquilibriumSet;
use selten_game::continuous::Continuous;
use selten_math::{Control, Error, Real, Result};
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
}

/// The pure subgame-perfect equilibria, each checked against deviations along its path.
pub fn equilibria(game: &Continuous, control: &Control) -> Result<PureOutcomes> {
    let mut solver = Solver::new(game, control);
    let outcomes = solver.solve(0, &vec![None; game.decisions.len()])?;
    if is_undefined(&outcomes) {
        return Err(Error::Invalid(
            "the rules divide by zero at every profile".into(),
        ));
    }
    let can_blend = solver.can_blend(&outcomes);

    // The checker's questions go to a solver of their own, which remembers the subgames from one to the next.
    let replier = RefCell::new(Solver::new(game, control));
    let mut set = solver.in_order(outcomes)?.try_map(|outcome| {
        check_path(
            game,
            in_numbers(outcome, &solver)?,
            |played, decision, seen| replier.borrow_mut().reply(&played.choices, decision, seen),
            control,
        )
    })?;
    set.completeness = solver.doubt().into();
    set.hides_continuum = solver.has_continuum;
    Ok(PureOutcomes {
        set,
        has_ties: solver.has_ties,
        may_mix: solver.may_mix || can_blend,
        can_blend,
        is_rounded: solver.scope.has_rounded || solver.has_searched,
    })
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
