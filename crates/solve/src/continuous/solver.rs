//! The state of a backward induction in formulas, and what all its steps need.

use std::collections::BTreeMap;

use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxHashMap;

use super::lexicographic;
use super::plans::Plan;
use super::scope::{Reliance, Scope, too_curved};
use super::stretches::Ends;
use crate::set::{Components, Piece, ProfileSet, Reason, Shape};
use selten_game::continuous::{Continuous, variable};
use selten_math::polynomial::{Formula, Multivariate};
use selten_math::{Control, Error, Rational, Real, Result};
use selten_verify::continuous::nearby;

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
    /// There are none if they are undefined however the subgame is played. It then has no other outcome.
    pub payoffs: Vec<Formula>,
    /// Corners of one continuum share this.
    pub piece: Option<usize>,
    /// The continua of known shape for which it is listed.
    pub shapes: Vec<Arc<Shape>>,
    /// It stands for a whole range of moves that pay everybody the same.
    pub is_sample: bool,
}

/// Whether a subgame with these outcomes is out of the game.
pub(super) fn is_undefined(outcomes: &[Outcome]) -> bool {
    outcomes
        .first()
        .is_some_and(|first| first.payoffs.is_empty())
}

/// What is wanted of a set of equilibria.
#[derive(Clone, Copy, PartialEq)]
pub enum Sought {
    /// All of them, where a convex continuum may be given by its corners.
    Corners,
    /// All of them, with the region that each continuum fills.
    Regions,
    /// Those in which all the players choose the same. Others may be listed too.
    Symmetric,
    /// Of several best moves, any one.
    Any,
}

pub(super) struct Solver<'a> {
    pub game: &'a Continuous,
    pub scope: Scope<'a>,
    pub sought: Sought,
    /// All ties go this player's way, and moves to which there is no best response are left out.
    pub favoured: Option<usize>,
    /// A player who changes one of several moves in a row keeps the later ones, which is a deviation like any other.
    pub keeps_plans: bool,
    /// Where several move at once before others reply, every regime is tried even after an earlier continuous move.
    pub tries_all_regimes: bool,
    /// Only profiles in which all choose the same were tried.
    pub is_symmetric: bool,
    /// Some move has been left out for want of a best response.
    pub has_left_out: bool,
    /// Some move has been left out because the best reply to it would be an undefined profile.
    pub has_undefined_replies: bool,
    /// How many subgames are being solved, one inside another.
    pub depth: usize,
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
    /// By their roots, the outcomes of the subgames to which nothing earlier matters.
    pub solved: FxHashMap<usize, Vec<Outcome>>,
    /// By the start of a subgame, the player who left the path, and the moves so far.
    pub plans: FxHashMap<(usize, usize, History), Plan>,
}

impl<'a> Solver<'a> {
    pub fn new(game: &'a Continuous, control: &'a Control) -> Solver<'a> {
        Solver {
            game,
            scope: Scope::new(variable(2 * game.decisions.len()), control),
            sought: Sought::Corners,
            favoured: None,
            keeps_plans: false,
            tries_all_regimes: false,
            is_symmetric: false,
            has_left_out: false,
            has_undefined_replies: false,
            depth: 0,
            doubt: None,
            has_ties: false,
            may_mix: false,
            has_choice: false,
            has_slack: false,
            has_continuum: false,
            has_searched: false,
            solved: FxHashMap::default(),
            plans: FxHashMap::default(),
        }
    }

    /// A second variable for a decision.
    pub fn spare(&self, decision: usize) -> usize {
        variable(self.game.decisions.len() + decision)
    }

    /// As [`super::reply`] gives it, where `played` are the choices on the path.
    pub fn reply(
        &mut self,
        played: &[Option<Real>],
        decision: usize,
        seen: &[Real],
    ) -> Result<Real> {
        let game = self.game;
        if let Some(choice) = self.planned(played, decision, seen) {
            return Ok(choice);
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
        let played = &self.plan_after(played, decision, &history)?;
        let kept = self.kept_choice(played, decision, &history)?;
        if let Some(choice) = kept.or_else(|| self.planned(played, decision, seen)) {
            return Ok(choice);
        }
        let root = self.root_of(decision);
        let choice = match self.reply_after(root, decision, &history, played)? {
            Some(choice) => choice,
            None if !is_undefined(&self.solve(root, &history)?) => {
                let reason = "no pure equilibrium was found after these moves";
                return Err(Error::Failed(reason.into()));
            }
            // Where the payoffs are undefined anyway, the first action will do.
            None if game.decisions[decision].actions().is_some() => Rational::ZERO.into(),
            None => self.range(decision, &history)?.low,
        };
        let choice = self.scope.real(&choice)?;
        let is_finite = game.decisions[decision].actions().is_some();
        if is_finite || seen.iter().all(Real::is_exact) {
            Ok(choice)
        } else {
            Ok(choice.to_f64().into())
        }
    }

    /// What is `played` at a decision, if the moves that it has seen are those of that path.
    fn planned(&self, played: &[Option<Real>], decision: usize, seen: &[Real]) -> Option<Real> {
        let mut earlier = self.game.decisions[decision].numbers_seen().zip(seen);
        let is_on_path = earlier.all(|(own, value)| {
            played[own]
                .as_ref()
                .is_some_and(|planned| planned.compare(value).is_eq())
        });
        played[decision].clone().filter(|_| is_on_path)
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
        let mut corners = IndexMap::<_, (&Shape, Vec<usize>)>::new();
        for (place, outcome) in outcomes.iter().enumerate() {
            for shape in &outcome.shapes {
                let entry = corners.entry(Arc::as_ptr(shape));
                entry.or_insert((shape, Vec::new())).1.push(place);
            }
        }
        let pieces = corners.into_values().map(|(shape, corners)| Piece {
            shape: shape.clone(),
            ..Piece::convex(corners)
        });
        let set = ProfileSet {
            pieces: pieces.collect(),
            ..ProfileSet::connected(outcomes, components)
        };
        Ok(set.group_pieces())
    }

    /// Does some work that fails with a limit past so many comparisons.
    pub fn within<T>(
        &mut self,
        most: usize,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let kept = self.scope.comparisons_left.saturating_sub(most);
        self.scope.comparisons_left -= kept;
        let found = work(self);
        self.scope.comparisons_left += kept;
        found
    }

    /// Does some work, and gives what it relied on without recording that.
    pub fn apart<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> (T, Reliance) {
        let outer = self.scope.exchange(Reliance::default());
        let found = work(self);
        (found, self.scope.exchange(outer))
    }

    /// Does some work with trial values for some variables, and gives the guards that it relied on.
    pub fn on_trial<T>(
        &mut self,
        trials: &[(usize, Real)],
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<(T, IndexSet<Multivariate>)> {
        let outer = std::mem::take(&mut self.scope.guards);
        let free = self.scope.free.len();
        let transcendental = self.scope.transcendental.len();
        for (variable, value) in trials {
            self.scope.values[*variable] = Some(value.clone());
            self.scope.free.push(*variable);
        }
        let found = work(self);
        self.scope.free.truncate(free);
        let guards = std::mem::replace(&mut self.scope.guards, outer);
        let is_algebraic = self
            .scope
            .transcendental
            .split_off(transcendental)
            .is_empty();
        let found = found?;
        is_algebraic
            .then_some((found, guards))
            .ok_or_else(too_curved)
    }

    /// The ends of a decision's interval.
    pub fn range(&mut self, decision: usize, history: &History) -> Result<Ends> {
        let own = &self.game.decisions[decision];
        let (low, high) = own
            .interval()
            .ok_or_else(|| Error::Invalid("a continuous type needs `bne cutoff`".into()))?;
        let ends = Ends {
            low: substitute(low, history)?,
            high: high.map(|high| substitute(high, history)).transpose()?,
        };
        if self.scope.compare_to_top(&ends.low, &ends)?.is_gt() {
            return Err(Error::Invalid(format!(
                "the interval of {} can be empty: its lower end passes its upper end",
                own.name
            )));
        }
        Ok(ends)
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
        .ok_or_else(|| Error::Invalid("a payoff is undefined at these moves".into()))?;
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
