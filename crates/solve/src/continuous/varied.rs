//! The equilibria of a quadratic game for every value of a parameter, which is one more variable on trial.

use super::solver::Solver;
use crate::parametric::{Sweep, Transition, assemble};
use crate::set::Reason;
use selten_game::continuous::{Continuous, Node, PARAMETER};
use selten_math::algebraic::value_at;
use selten_math::polynomial::{Formula, Quotient};
use selten_math::{Control, Error, Rational, Real, Result};
use selten_verify::parametric::{Candidate, CheckedRegime, Choices, check_continuous};

type Candidates = Vec<Candidate<Choices>>;

/// Only complete lists are given. For one that is not, `refusal` makes the error.
pub fn equilibria_for_every_value(
    game: &Continuous,
    (from, to): (Rational, Rational),
    only_pure: bool,
    refusal: &dyn Fn(&Reason) -> Error,
    control: &Control,
) -> Result<Vec<CheckedRegime<Choices>>> {
    if game.has_tests() {
        let reason = "`vary=` needs payoffs that do not test a continuous move, or divide by one";
        return Err(Error::Invalid(reason.into()));
    }
    let mut sweep = Sweep::new(from, to, control)?;
    for node in &game.nodes {
        let Node::Leaf(payoffs) = node else { continue };
        for payoff in payoffs {
            let divisor = payoff.denominator().as_polynomial(PARAMETER);
            sweep.require_nonzero(&divisor.ok_or_else(no_formula)?)?;
        }
    }

    // The formulas found at one value hold until one of the signs that they relied on changes.
    let spans = sweep.cover(|sweep, value| {
        let trial = [(PARAMETER, value.clone().into())];
        let (found, guards) = Solver::new(game, control)
            .on_trial(&trial, |solver| solve(solver, only_pure, refusal))?;
        let mut limits = Vec::new();
        for guard in guards {
            let polynomial = guard.as_polynomial(PARAMETER).ok_or_else(no_formula)?;
            limits.extend_from_slice(sweep.roots(&polynomial)?);
        }
        Ok((found, limits))
    })?;

    // The values between the spans are solved by themselves.
    let regimes = assemble(
        spans,
        |value, sides| {
            let here = solve(&mut solver_at(game, value, control), only_pure, refusal)?;
            Ok(Transition {
                is_covered: sides
                    .map(|side| side.is_some_and(|side| agree_at(side, &here, value, control))),
                answer: here,
            })
        },
        |side| Ok(side.clone()),
        |a, b| a == b,
    )?;

    check_continuous(
        game,
        regimes,
        &|value, played, decision, seen| {
            solver_at(game, value, control).reply(played, decision, seen)
        },
        control,
    )
}

fn no_formula() -> Error {
    Error::Invalid(
        "the equilibria of this game are not ratios of polynomials in the parameter".into(),
    )
}

fn solver_at<'a>(game: &'a Continuous, value: &Real, control: &'a Control) -> Solver<'a> {
    let mut solver = Solver::new(game, control);
    solver.scope.values[PARAMETER] = Some(value.clone());
    solver
}

/// It is an error unless the list is known to be complete.
fn solve(
    solver: &mut Solver,
    only_pure: bool,
    refusal: &dyn Fn(&Reason) -> Error,
) -> Result<Candidates> {
    let decisions = solver.game.decisions.len();
    let outcomes = solver.solve(0, &vec![None; decisions])?;
    if let Some(doubt) = solver.doubt() {
        return Err(refusal(&doubt));
    }
    if (solver.may_mix || solver.can_blend(&outcomes)) && !only_pure {
        return Err(Error::Invalid(
            "this game may have mixed equilibria, which are not sought; add the word `pure`".into(),
        ));
    }

    let mut listed = Vec::new();
    let set = solver.in_order(outcomes)?;
    for (outcome, &component) in set.corners.iter().zip(set.components.by_corner()) {
        let mut profile = vec![None; decisions];
        for (&decision, choice) in &outcome.choices {
            profile[decision] = Some(in_parameter(choice)?);
        }
        listed.push(Candidate { profile, component });
    }
    Ok(listed)
}

fn in_parameter(formula: &Formula) -> Result<Quotient> {
    formula.as_quotient(PARAMETER).ok_or_else(no_formula)
}

/// Whether two lists give the same equilibria, in the same order, at one value.
fn agree_at(first: &Candidates, second: &Candidates, value: &Real, control: &Control) -> bool {
    if first.len() != second.len() {
        return false;
    }
    first.iter().zip(second).all(|(first, second)| {
        let mut choices = first.profile.iter().zip(&second.profile);
        first.component == second.component
            && choices.all(|pair| match pair {
                (Some(a), Some(b)) => are_equal_at(a, b, value, control),
                (a, b) => a == b,
            })
    })
}

fn are_equal_at(a: &Quotient, b: &Quotient, value: &Real, control: &Control) -> bool {
    match (value_at(a, value, control), value_at(b, value, control)) {
        (Ok(Some(a)), Ok(Some(b))) => a.compare(&b).is_eq(),
        _ => false,
    }
}
