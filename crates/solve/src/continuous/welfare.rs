//! The greatest weighted sum of the payoffs in a game in which nobody sees a move: over all profiles, and over a continuum
//! of equilibria. It is what a planner gets who makes everybody's moves.

use itertools::Itertools;

use super::cells::Moves;
use super::induction::{check, in_numbers, replier_for};
use super::joint::unless_too_hard;
use super::leader::BestMoves;
use super::maximum::{Sense, Ties};
use super::quadratic::is_linear;
use super::regimes::{Condition, Regime};
use super::solver::{Outcome, Solver, Sought, action, is_undefined, substitute_all};
use super::subgames::require_few;
use super::uniqueness::unique_equilibrium;
use crate::set::{Reason, Region};
use selten_game::continuous::{Continuous, Decision, Node, Stage, variable};
use selten_math::polynomial::Formula;
use selten_math::{Control, Error, Rational, Real, Result};
use selten_verify::Checked;
use selten_verify::equilibrium::continuous::ContinuousProfile;

/// The least upper bound of a sum of payoffs.
pub struct Greatest<Profile> {
    pub value: Real,
    /// Nothing if profiles only come ever nearer to the value.
    pub profile: Option<Profile>,
    /// Why there may be a higher one.
    pub doubt: Option<Reason>,
}

/// The game in which one player makes all the moves at once, and is paid the sum. The others' payoffs follow.
fn planned(game: &Continuous, weights: &[Rational]) -> Continuous {
    let mut plan = game.clone();
    plan.players.insert(0, game.players[0].clone());
    for decision in &mut plan.decisions {
        *decision = Decision {
            player: 0,
            seen: Vec::new(),
            conditions: Vec::new(),
            ..decision.clone()
        };
    }
    for node in &mut plan.nodes {
        if let Node::Leaf(payoffs) = node {
            let mut sum = Formula::from(Rational::ZERO);
            for (payoff, weight) in payoffs.iter().zip(weights) {
                sum += &(payoff * Formula::from(weight.clone()));
            }
            payoffs.insert(0, sum);
        }
    }
    plan.stages.fill(None);
    plan.stages[0] = Some(Stage {
        decisions: (0..game.decisions.len()).collect(),
        is_last: true,
        ..Stage::default()
    });
    plan
}

/// At an equilibrium. It is exact unless it depends on several numbers that are not rational.
pub fn weighted_sum(
    game: &Continuous,
    profile: &ContinuousProfile,
    weights: &[Rational],
    control: &Control,
) -> Result<Real> {
    let mut scope = Solver::new(game, control).scope;
    let mut sum = Formula::from(Rational::ZERO);
    for (payoff, weight) in profile.payoffs.iter().zip(weights) {
        sum += &(scope.constant(payoff.clone()) * Formula::from(weight.clone()));
    }
    scope.real(&sum)
}

/// Over all pure profiles, each of which is given by decision. Nothing if the sum has no bound.
pub fn optimum(
    game: &Continuous,
    weights: &[Rational],
    control: &Control,
) -> Result<Option<Greatest<Vec<Option<Real>>>>> {
    let plan = planned(game, weights);
    let mut solver = Solver::new(&plan, control);
    solver.sought = Sought::Any;
    let count = |own: &usize| plan.decisions[*own].actions().map(<[_]>::len);
    let (finite, continuous): (Vec<_>, Vec<_>) =
        (0..plan.decisions.len()).partition(|own| count(own).is_some());
    require_few(
        finite
            .iter()
            .filter_map(count)
            .fold(1, usize::saturating_mul),
    )?;

    // Each profile of the finite moves is tried, with the best continuous moves beside it.
    let mut best: Option<Greatest<Outcome>> = None;
    let actions = finite.iter().filter_map(count).map(|actions| 0..actions);
    for profile in actions.multi_cartesian_product() {
        let mut history = vec![None; plan.decisions.len()];
        for (&decision, action) in finite.iter().zip(profile) {
            history[decision] = Some(Rational::from(action).into());
        }
        let found = solver.plan_moves(Moves {
            root: 0,
            decisions: &continuous,
            history: &history,
        })?;
        let Some(level) = found.security_level else {
            match is_undefined(&found.outcomes) {
                true => continue,
                false => return Ok(None),
            }
        };
        let value = solver.scope.real(&level)?;
        let profile = found.outcomes.into_iter().next();
        let is_better = |best: &Greatest<_>| {
            let order = value.compare(&best.value);
            order.is_gt() || (order.is_eq() && best.profile.is_none())
        };
        if best.as_ref().is_none_or(is_better) {
            best = Some(Greatest {
                value,
                profile,
                doubt: None,
            });
        }
    }

    let best =
        best.ok_or_else(|| Error::Invalid("a payoff is undefined at every profile".into()))?;
    let profile = best
        .profile
        .map(|own| in_numbers(own, &solver))
        .transpose()?;
    solver.doubt.take_if(|doubt| {
        matches!(
            doubt,
            Reason::TiedMoves | Reason::TiedChoices | Reason::TiedReplies
        )
    });
    Ok(Some(Greatest {
        value: best.value,
        profile: profile.map(|own| own.choices),
        doubt: solver.doubt(),
    }))
}

/// Over the equilibria that fill a region. Nothing if that is not settled.
pub fn greatest_in(
    game: &Continuous,
    region: &Region,
    weights: &[Rational],
    control: &Control,
) -> Result<Option<Greatest<Checked<ContinuousProfile>>>> {
    let plan = planned(game, weights);
    let mut solver = Solver::new(&plan, control);
    let moves = Moves {
        root: 0,
        decisions: &Vec::from_iter(0..plan.decisions.len()),
        history: &vec![None; plan.decisions.len()],
    };
    let Some(mut regimes) = unless_too_hard(solver.regimes(moves))? else {
        return Ok(None);
    };
    let conditions = conditions_of(region);
    let confine = |regime: &mut Regime| {
        conditions
            .iter()
            .all(|(side, sense)| regime.require(side.clone(), *sense))
    };
    regimes.retain_mut(confine);
    let solved = solver
        .solve_regimes(moves, &regimes, Ties::One)?
        .filter(|own| own.is_proved);
    let Some(BestMoves {
        outcomes,
        security_level: Some(level),
    }) = solved.map(|own| own.best)
    else {
        return Ok(None);
    };

    // The profile is checked in the game itself.
    let value = solver.scope.real(&level)?;
    solver.game = game;
    let profile = outcomes.into_iter().next().map(|mut outcome| {
        outcome.payoffs.remove(0);
        check(outcome, 1, &solver, &replier_for(&solver))
    });
    Ok(Some(Greatest {
        value,
        profile: profile.transpose()?,
        doubt: solver.scope.has_rounded.then_some(Reason::ComparedInFloats),
    }))
}

fn conditions_of(region: &Region) -> Vec<Condition> {
    let mut conditions =
        Vec::from_iter(region.spans.iter().flat_map(super::regimes::conditions_of));
    for (decision, choice) in &region.choices {
        conditions.push((Formula::variable(variable(*decision)) - choice, Sense::Zero));
    }
    conditions
}

impl Solver<'_> {
    /// A sum that is strictly concave and quadratic takes only pivoting, however many the moves are.
    fn plan_moves(&mut self, moves: Moves) -> Result<BestMoves> {
        if let Some(payoffs) = self.game.expected(0, &|own| action(moves.history, own)) {
            let unknowns = self.unknowns(moves, &substitute_all(&payoffs[..1], moves.history)?)?;
            if is_linear(&unknowns)
                && let Some(peak) = unique_equilibrium(&self.scope, &unknowns)?
            {
                let values = Vec::from_iter(peak.values.into_iter().map(Formula::from));
                let outcomes = self.onward(0, 0, &moves.at(&values))?;
                let security_level = Some(outcomes[0].payoffs[0].clone());
                return Ok(BestMoves {
                    outcomes,
                    security_level,
                });
            }
        }
        self.lead(moves)
    }
}
