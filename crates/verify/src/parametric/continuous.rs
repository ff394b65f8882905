//! Pure equilibria in formulas, with continuous actions.
//!
//! Where all move at once and each payoff is quadratic in its mover's action, they are proved for the whole span.
//! Otherwise they are checked as an ordinary answer is, at a value inside the span and at the ends that belong to it.

use super::signs::Signs;
use super::{Candidate, CheckedRegime, Equilibrium, Regime, covered_range, failed};
use crate::Checked;
use crate::continuous::{Effort, Profile};
use selten_game::continuous::{Continuous, PARAMETER, Range, variable};
use selten_math::algebraic::{RootCache, value_at};
use selten_math::polynomial::{Formula, Multivariate, Polynomial, Quotient};
use selten_math::{Control, Rational, Real, Result};

/// By decision, if it is reached or follows only finite moves. A finite action is its number.
pub type Choices = Vec<Option<Quotient>>;

/// The rest of the strategies: what is chosen off the path. It is given a value of the parameter, the choices at that
/// value, a decision, and the continuous moves that the decision has seen.
pub type Replies<'a> = &'a dyn Fn(&Real, &[Option<Real>], usize, &[Real]) -> Result<Real>;

/// Checks that nobody on the path of each candidate gains by deviating. The game must have no pole in the range.
pub fn check_continuous(
    game: &Continuous,
    regimes: Vec<Regime<Vec<Candidate<Choices>>>>,
    replies: Replies,
    control: &Control,
) -> Result<Vec<CheckedRegime<Choices>>> {
    let (from, to) = covered_range(&regimes)?;
    let mut roots = RootCache::new(from, to, control);
    let mut checked = Vec::new();
    for Regime { span, answer } in regimes {
        let mut signs = Signs::new(&span, &mut roots);
        let mut equilibria = Vec::new();
        for Candidate { profile, component } in answer {
            control.check()?;
            if !holds(game, &profile, replies, &mut signs, control)? {
                return Err(failed(&span));
            }
            let formulas = expected(game, &profile).ok_or_else(|| failed(&span))?;
            let payoffs = formulas.iter().map(|payoff| evaluate(payoff, &profile));
            let payoffs = payoffs.collect::<Option<_>>();
            equilibria.push(Equilibrium {
                profile,
                payoffs: payoffs.ok_or_else(|| failed(&span))?,
                component,
            });
        }
        checked.push(Checked::new(Regime {
            span,
            answer: equilibria,
        }));
    }
    Ok(checked)
}

fn holds(
    game: &Continuous,
    choices: &Choices,
    replies: Replies,
    signs: &mut Signs,
    control: &Control,
) -> Result<bool> {
    if let Some(conditions) = conditions(game, choices) {
        return signs.are_nonnegative(&conditions);
    }
    let mut values = signs.span.included_ends();
    if !signs.span.is_point() {
        values.push(signs.inner.clone());
    }
    for value in &values {
        if !holds_at(game, choices, replies, value, control)? {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Functions of which none is negative just where the choices are a Nash equilibrium, if the game has such a list.
fn conditions(game: &Continuous, choices: &Choices) -> Option<Vec<Quotient>> {
    if !game.is_simultaneous() {
        return None;
    }
    let payoffs = expected(game, choices)?;
    let mut conditions = Vec::new();
    for (index, decision) in game.decisions.iter().enumerate() {
        let payoff = &payoffs[decision.player];
        match &decision.range {
            Range::Interval(low, high) => {
                let ends = (low, high.as_ref());
                conditions.extend(maximum_conditions(payoff, index, ends, choices)?);
            }
            Range::Actions(actions) => {
                let current = evaluate(payoff, choices)?;
                let mut changed = choices.clone();
                for action in 0..actions.len() {
                    changed[index] = Some(Rational::from(action).into());
                    let other = &expected(game, &changed)?[decision.player];
                    conditions.push(&current - evaluate(other, &changed)?);
                }
            }
            Range::Draw { .. } => return None,
        }
    }
    Some(conditions)
}

/// That a choice is the best in its interval, if the payoff is at most quadratic in it.
///
/// A step d gains d · (slope + curvature · d / 2). The second factor is linear in d, so on each side of the choice it
/// is enough to know its sign for the least step and for the whole way to the end.
fn maximum_conditions(
    payoff: &Formula,
    decision: usize,
    (low, high): (&Formula, Option<&Formula>),
    choices: &Choices,
) -> Option<Vec<Quotient>> {
    let own = variable(decision);
    let is_polynomial = payoff.is_rational() && payoff.denominator().degree_in(own) == 0;
    if !is_polynomial || payoff.numerator().degree_in(own) > 2 {
        return None;
    }
    let marginal = payoff.derivative(own);
    let slope = evaluate(&marginal, choices)?;
    let curvature = evaluate(&marginal.derivative(own), choices)?;

    let choice = choices[decision].as_ref()?;
    let mut steps = vec![evaluate(low, choices)? - choice];
    let mut conditions = vec![-&steps[0]];
    if let Some(high) = high {
        steps.push(evaluate(high, choices)? - choice);
        conditions.push(steps[1].clone());
    } else {
        conditions.extend([-&slope, -&curvature]);
    }
    for step in steps {
        let mean_slope = &slope + &curvature * &step * Quotient::from(Rational::new(1, 2));
        conditions.push(-(&step * &slope));
        conditions.push(-(&step * &mean_slope));
    }
    Some(conditions)
}

/// The check of an ordinary answer, at one value of the parameter.
fn holds_at(
    game: &Continuous,
    choices: &Choices,
    replies: Replies,
    value: &Real,
    control: &Control,
) -> Result<bool> {
    let mut played = vec![None; choices.len()];
    for (number, choice) in played.iter_mut().zip(choices) {
        if let Some(choice) = choice {
            *number = value_at(choice, value, control)?;
        }
    }

    // The replies are asked only once play has left the formulas.
    let strategy = |decision: usize, seen: &[Real]| {
        let mut history = game.decisions[decision].numbers_seen().zip(seen);
        let is_on_path = history.all(|(earlier, seen)| {
            let planned = played[earlier].as_ref();
            planned.is_some_and(|planned| planned.compare(seen).is_eq())
        });
        match &played[decision] {
            Some(choice) if is_on_path => Ok(choice.clone()),
            _ => replies(value, &played, decision, seen),
        }
    };
    let profile = Profile::new(game, &strategy, control).with_parameter(value.clone());
    for (taken, planned) in profile.actions()?.iter().zip(&played) {
        if taken.is_some() && planned.is_none() {
            return Ok(false);
        }
    }
    let deviation = profile.deviation(Effort::CoarsePath)?;
    Ok(deviation.is_none_or(|deviation| deviation.is_rounding))
}

/// By player, with the finite actions as chosen.
fn expected(game: &Continuous, choices: &Choices) -> Option<Vec<Formula>> {
    game.expected(0, &|decision| {
        let action = choices[decision].as_ref().and_then(Quotient::as_constant);
        action.map_or(0, |action| action.to_f64() as usize)
    })
}

/// With the choices in the place of their variables. Nothing if one is missing, or the result is nowhere defined.
fn evaluate(formula: &Formula, choices: &Choices) -> Option<Quotient> {
    let numerator = evaluate_polynomial(formula.numerator(), choices)?;
    numerator.checked_div(&evaluate_polynomial(formula.denominator(), choices)?)
}

fn evaluate_polynomial(polynomial: &Multivariate, choices: &Choices) -> Option<Quotient> {
    let parameter = Quotient::from(Polynomial::variable());
    let mut sum = Quotient::from(Rational::ZERO);
    for (monomial, coefficient) in polynomial.terms() {
        let mut term = Quotient::from(coefficient.clone());
        for (variable, exponent) in monomial.powers() {
            let base = match variable {
                PARAMETER => &parameter,
                _ => choices[variable - 1].as_ref()?,
            };
            let numerator = base.numerator().pow(exponent);
            term *= &Quotient::from_coprime(numerator, base.denominator().pow(exponent));
        }
        sum += &term;
    }
    Some(sum)
}
