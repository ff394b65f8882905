//! The state of a backward induction in formulas, and what all its steps need.

use std::collections::BTreeMap;

use indexmap::IndexSet;

use super::lexicographic;
use super::scope::Scope;
use crate::set::{Components, ProfileSet, Reason};
use selten_game::continuous::{Continuous, variable};
use selten_math::polynomial::{Formula, Multivariate};
use selten_math::{Control, Error, Real, Result};
use selten_verify::continuous::nearby;
use selten_verify::equilibrium::continuous::Reply;

/// By decision: what has been chosen. A finite action is its number.
pub(super) type History = Vec<Option<Formula>>;

/// The number of the action at a finite decision.
pub(super) fn action(history: &History, decision: usize) -> usize {
    let number = history[decision].as_ref().and_then(Formula::as_constant);
    number.and_then(|number| number.to_i64()).unwrap_or(0) as usize
}

/// The history with these choices at these decisions.
pub(super) fn extended(history: &History, decisions: &[usize], choices: &[Formula]) -> History {
    let mut longer = history.clone();
    for (&decision, choice) in decisions.iter().zip(choices) {
        longer[decision] = Some(choice.clone());
    }
    longer
}

/// The play of a subgame in one of its equilibria.
#[derive(Clone, Default)]
pub(super) struct Outcome {
    pub choices: BTreeMap<usize, Formula>,
    pub payoffs: Vec<Formula>,
    pub replies: Vec<Reply<Formula>>,
    /// Corners of one continuum share this.
    pub piece: Option<usize>,
}

pub(super) struct Solver<'a> {
    pub game: &'a Continuous,
    pub scope: Scope<'a>,
    /// Why equilibria may be missing.
    pub doubt: Option<Reason>,
    /// Some subgame has several equilibria.
    pub has_ties: bool,
    /// Some player might mix, whatever the outcomes turn out to be.
    pub may_mix: bool,
    /// Some lone mover has two moves that are both part of an equilibrium.
    pub has_choice: bool,
    /// Some move is followed by an equilibrium that its mover would accept, and by one that they would not.
    pub has_slack: bool,
    /// There is a continuum that the outcomes do not show as a piece.
    pub has_continuum: bool,
    /// Some best move was searched for.
    pub has_searched: bool,
}

impl<'a> Solver<'a> {
    pub fn new(game: &'a Continuous, control: &'a Control) -> Solver<'a> {
        Solver {
            game,
            scope: Scope::new(variable(game.decisions.len()), control),
            doubt: None,
            has_ties: false,
            may_mix: false,
            has_choice: false,
            has_slack: false,
            has_continuum: false,
            has_searched: false,
        }
    }

    /// As [`super::reply`] gives it, where `played` are the choices on the path.
    pub fn reply(
        &mut self,
        played: &[Option<Real>],
        decision: usize,
        seen: &[Real],
    ) -> Result<Real> {
        let game = self.game;
        let mut deviator = None;
        for (earlier, value) in game.decisions[decision].numbers_seen().zip(seen) {
            if played[earlier]
                .as_ref()
                .is_none_or(|own| own.compare(value).is_ne())
            {
                deviator = Some(game.decisions[earlier].player);
            }
        }
        if let (None, Some(choice)) = (deviator, &played[decision]) {
            return Ok(choice.clone());
        }

        // Off the path, the subgame is solved afresh.
        let mut history = vec![None; game.decisions.len()];
        for (earlier, value) in game.decisions[decision].numbers_seen().zip(seen) {
            let exact = if value.is_exact() {
                value.clone()
            } else {
                nearby(value).into()
            };
            history[earlier] = Some(self.scope.constant(exact));
        }
        let subgame = game
            .subgames()
            .find(|(_, stage)| stage.decisions.contains(&decision));
        let outcomes = self.solve(subgame.map_or(0, |(root, _)| root), &history)?;
        let worst = self.worst(&outcomes, deviator.unwrap_or(0))?;
        let Some(choice) = worst.and_then(|outcome| outcome.choices.get(&decision)) else {
            return Err(Error::Failed(
                "no pure equilibrium was found after these moves".into(),
            ));
        };

        let choice = self.scope.real(choice)?;
        let is_finite = game.decisions[decision].actions().is_some();
        if is_finite || seen.iter().all(Real::is_exact) {
            Ok(choice)
        } else {
            Ok(choice.to_f64().into())
        }
    }

    pub fn doubt(&self) -> Option<Reason> {
        let rounding = self.scope.has_rounded.then_some(Reason::ComparedInFloats);
        self.doubt.clone().or(rounding)
    }

    /// Whether mixing by an indifferent mover may give other outcomes than these, which are those of the whole game.
    ///
    /// A mixture pays the earlier movers between what its parts do. So it can stand only where two of its parts do, or
    /// where one does with something to spare. That is why a tie at a limit price leaves the outcome unique.
    pub fn can_blend(&self, outcomes: &[Outcome]) -> bool {
        self.has_choice && (outcomes.len() > 1 || self.has_slack)
    }

    /// Sorted by their choices, each with the number of its connected piece.
    pub fn in_order(&self, outcomes: Vec<Outcome>) -> Result<ProfileSet<Outcome>> {
        let mut keyed = Vec::new();
        for outcome in outcomes {
            keyed.push((self.scope.reals(outcome.choices.values())?, outcome));
        }
        keyed.sort_by(|a, b| lexicographic(&a.0, &b.0));

        // An outcome that is part of no continuum is a piece by itself.
        let outcomes = Vec::from_iter(keyed.into_iter().map(|(_, outcome)| outcome));
        let labels = outcomes
            .iter()
            .enumerate()
            .map(|(place, own)| own.piece.ok_or(place));
        let components = Components::labelled(labels);
        Ok(ProfileSet::connected(outcomes, components))
    }

    /// Does some work with trial values for some variables, and gives the guards that it relied on.
    pub fn on_trial<T>(
        &mut self,
        trials: &[(usize, Real)],
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<(T, IndexSet<Multivariate>)> {
        let outer = std::mem::take(&mut self.scope.guards);
        let free = self.scope.free.len();
        for (variable, value) in trials {
            self.scope.values[*variable] = Some(value.clone());
            self.scope.free.push(*variable);
        }
        let found = work(self);
        self.scope.free.truncate(free);
        let guards = std::mem::replace(&mut self.scope.guards, outer);
        Ok((found?, guards))
    }

    /// The ends of a decision's interval.
    pub fn range(&mut self, decision: usize, history: &History) -> Result<[Formula; 2]> {
        let own = &self.game.decisions[decision];
        let (low, high) = own
            .interval()
            .ok_or_else(|| Error::Invalid("a continuous type needs `bne cutoff`".into()))?;
        let low = substitute(low, history)?;
        let high = substitute(high, history)?;
        if self.scope.compare(&low, &high)?.is_gt() {
            return Err(Error::Invalid(format!(
                "the interval of {} can be empty: its lower end passes its upper end",
                own.name
            )));
        }
        Ok([low, high])
    }

    /// The first of those that pay the player least.
    pub fn worst<'o>(
        &mut self,
        outcomes: &'o [Outcome],
        player: usize,
    ) -> Result<Option<&'o Outcome>> {
        let Some((mut worst, others)) = outcomes.split_first() else {
            return Ok(None);
        };
        for outcome in others {
            let payoff = &outcome.payoffs[player];
            if self.scope.compare(payoff, &worst.payoffs[player])?.is_lt() {
                worst = outcome;
            }
        }
        Ok(Some(worst))
    }
}

/// With what has been chosen in the place of its variables.
pub(super) fn substitute(formula: &Formula, history: &History) -> Result<Formula> {
    // Numbers go in all at once, which is much quicker than one formula at a time.
    let mut result = formula
        .fix(&|variable| choice_for(variable, history)?.as_constant())
        .ok_or_else(|| Error::Invalid("this divides by zero".into()))?;
    for variable in result.variables() {
        if let Some(choice) = choice_for(variable, history)
            && *choice != Formula::variable(variable)
        {
            result = result.substitute(variable, choice)?;
        }
    }
    Ok(result)
}

pub(super) fn substitute_all(formulas: &[Formula], history: &History) -> Result<Vec<Formula>> {
    formulas
        .iter()
        .map(|own| substitute(own, history))
        .collect()
}

fn choice_for(variable: usize, history: &History) -> Option<&Formula> {
    history.get(variable.checked_sub(1)?)?.as_ref()
}
