//! The equilibria of a quadratic game for every value of a parameter, which is one more variable on trial.

use super::induction::Solver;
use crate::parametric::{Regime, Sweep, assemble};
use selten_game::continuous::{Continuous, Node, PARAMETER};
use selten_math::algebraic::value_at;
use selten_math::polynomial::{Formula, Quotient};
use selten_math::{Control, Error, Rational, Real, Result};

/// One equilibrium, in the parameter.
#[derive(Clone, Debug, PartialEq)]
pub struct Formulas {
    /// By decision, as in [`super::Equilibrium`].
    pub choices: Vec<Option<Quotient>>,
    pub payoffs: Vec<Quotient>,
    pub component: usize,
}

fn no_formula() -> Error {
    Error::Invalid(
        "the equilibria of this game are not ratios of polynomials in the parameter".into(),
    )
}

fn solve(solver: &mut Solver, only_pure: bool) -> Result<Vec<Formulas>> {
    let count = solver.game.decisions.len();
    let outcomes = solver.solve(0, &vec![None; count])?;
    if let Some(doubt) = solver.doubt() {
        return Err(Error::Invalid(format!(
            "the equilibria cannot be given for every value, because {doubt}"
        )));
    } else if (solver.may_mix || solver.can_blend(&outcomes)) && !only_pure {
        return Err(Error::Invalid(
            "this game may have mixed equilibria, which are not sought; add the word `pure`".into(),
        ));
    }
    let quotient = |formula: &Formula| formula.as_quotient(PARAMETER).ok_or_else(no_formula);
    let mut listed = Vec::new();
    for (outcome, component) in solver.in_order(outcomes)? {
        let choices = (0..count)
            .map(|decision| outcome.choices.get(&decision).map(quotient).transpose())
            .collect::<Result<_>>()?;
        listed.push(Formulas {
            choices,
            payoffs: outcome
                .payoffs
                .iter()
                .map(quotient)
                .collect::<Result<_>>()?,
            component,
        });
    }
    Ok(listed)
}

pub fn equilibria_for_every_value(
    game: &Continuous,
    (from, to): (Rational, Rational),
    only_pure: bool,
    control: &Control,
) -> Result<Vec<Regime<Vec<Formulas>>>> {
    let mut sweep = Sweep::new(from, to, control)?;
    for payoff in game.nodes.iter().flat_map(|node| {
        if let Node::Leaf(payoffs) = node {
            &payoffs[..]
        } else {
            &[]
        }
    }) {
        let divisor = payoff
            .denominator()
            .as_polynomial(PARAMETER)
            .ok_or_else(no_formula)?;
        sweep.require_defined([&Quotient::new(Rational::ONE.into(), divisor)])?;
    }
    let spans = sweep.cover(|sweep, value| {
        let (found, guards) = Solver::new(game, control)
            .on_trial(&[(PARAMETER, value.clone().into())], |solver| {
                solve(solver, only_pure)
            })?;
        let mut limits = Vec::new();
        for guard in guards {
            limits.extend_from_slice(
                sweep.roots(&guard.as_polynomial(PARAMETER).ok_or_else(no_formula)?)?,
            );
        }
        Ok((found, limits))
    })?;
    let at = |value: &Real, sides: [Option<&Vec<Formulas>>; 2]| {
        let mut solver = Solver::new(game, control);
        solver.scope.values[PARAMETER] = Some(value.clone());
        let here = solve(&mut solver, only_pure)?;
        let equal =
            |a: &Quotient, b: &Quotient| match [a, b].map(|own| value_at(own, value, control)) {
                [Ok(Some(a)), Ok(Some(b))] => a.compare(&b).is_eq(),
                _ => false,
            };
        let same = |(a, b): (&Formulas, &Formulas)| {
            let mut choices = a.choices.iter().zip(&b.choices).map(|(a, b)| {
                a.as_ref()
                    .zip(b.as_ref())
                    .map_or(a == b, |(a, b)| equal(a, b))
            });
            a.component == b.component
                && choices.all(|is_same| is_same)
                && a.payoffs.iter().zip(&b.payoffs).all(|(a, b)| equal(a, b))
        };
        let covers = sides.map(|side| {
            side.is_some_and(|side| side.len() == here.len() && side.iter().zip(&here).all(same))
        });
        Ok((here, covers))
    };
    assemble(spans, at, |side| Ok(side.clone()), |a, b| a == b)
}
