//! The members of a family that are listed, and which families touch.

use itertools::Itertools;

use super::packing::Unpacker;
use super::shape::unless_too_hard;
use crate::continuous::cells::Cell;
use crate::continuous::scope::too_curved;
use crate::continuous::solver::Solver;
use crate::set::Span;
use selten_game::continuous::variable;
use selten_game::signalling::{Outcome, Sent};
use selten_math::algebraic::plus;
use selten_math::polynomial::{Formula, Multivariate};
use selten_math::{Error, Rational, Real, Result};

/// A fraction with a greater denominator comes from rounding, if anything was rounded.
const LONG_DENOMINATOR: usize = 1_000_000;

/// Formulas in some unknowns, with the ranges of those.
#[derive(Clone, Debug)]
pub struct Ranged<T> {
    /// The unknown of the k-th span is the variable of decision k. The constants come after those.
    pub value: T,
    pub spans: Vec<Span>,
    pub constants: Vec<Real>,
}

/// Outcomes in which the same types share their signals, and the same formulas give all that follows.
pub type Family = Ranged<Outcome<Formula>>;

impl<T> Ranged<T> {
    /// `read` takes the cell's values.
    pub(super) fn new(
        solver: &mut Solver,
        cell: &Cell,
        read: impl FnOnce(&[Formula]) -> T,
    ) -> Ranged<T> {
        let mut cell = cell.clone();
        let ends = cell
            .spans
            .iter_mut()
            .flat_map(|own| own.high.iter_mut().chain([&mut own.low]));
        for formula in ends.chain(&mut cell.values) {
            *formula = tidied(solver, formula).unwrap_or_else(|| formula.clone());
        }
        let ends = cell
            .spans
            .iter()
            .flat_map(|own| own.high.iter().chain([&own.low]));
        let variables = ends.chain(&cell.values).flat_map(Formula::variables);
        let constants = Vec::from_iter(variables.filter(|&k| solver.scope.is_constant(k)).unique());
        let unknowns = cell.spans.iter().map(|own| solver.spare(own.decision));
        let all = Vec::from_iter(unknowns.chain(constants.iter().copied()));
        let name = |k: usize| all.iter().position(|&own| own == k).map_or(0, variable);

        let mut spans = cell.spans.clone();
        for (place, span) in spans.iter_mut().enumerate() {
            span.decision = place;
            for end in span.high.iter_mut().chain([&mut span.low]) {
                *end = end.renamed(&name);
            }
        }
        Ranged {
            value: read(&Vec::from_iter(
                cell.values.iter().map(|own| own.renamed(&name)),
            )),
            spans,
            constants: constants
                .iter()
                .filter_map(|&k| solver.scope.values[k].clone())
                .collect(),
        }
    }
}

/// A number as it is given out. Where something was rounded, a long fraction is only a float.
pub(super) fn shown(solver: &Solver, number: Real) -> Real {
    let is_long = |own: &Rational| {
        Rational::from(Rational::common_denominator([own])) > Rational::from(LONG_DENOMINATOR)
    };
    match solver.scope.has_rounded && number.as_rational().is_none_or(is_long) {
        true => number.to_f64().into(),
        false => number,
    }
}

/// The same ratio of polynomials, with one number for each coefficient of the unknowns.
fn tidied(solver: &mut Solver, formula: &Formula) -> Option<Formula> {
    let has_constants = formula
        .variables()
        .into_iter()
        .any(|k| solver.scope.is_constant(k));
    if !formula.is_rational() || !(has_constants || solver.scope.has_rounded) {
        return None;
    }
    let top = with_plain_coefficients(solver, formula.numerator())?;
    let bottom = with_plain_coefficients(solver, formula.denominator())?;
    let ratio = top.checked_div(&bottom).ok()?;
    if ratio
        .variables()
        .into_iter()
        .all(|k| solver.scope.is_constant(k))
    {
        let number = shown(solver, solver.scope.real(&ratio).ok()?);
        return Some(solver.scope.constant(number));
    }
    Some(ratio)
}

fn with_plain_coefficients(solver: &mut Solver, polynomial: &Multivariate) -> Option<Formula> {
    let mut variables = polynomial.variables().into_iter();
    let Some(unknown) = variables.find(|&k| !solver.scope.is_constant(k)) else {
        let number = shown(solver, solver.scope.real(&polynomial.clone().into()).ok()?);
        return Some(solver.scope.constant(number));
    };
    let mut sum = Formula::from(Rational::ZERO);
    for coefficient in polynomial.coefficients_in(unknown).iter().rev() {
        sum = sum * Formula::variable(unknown) + with_plain_coefficients(solver, coefficient)?;
    }
    Some(sum)
}

/// An outcome at a corner of a family's ranges. At an open end it is only a limit of members.
pub(super) struct Corner {
    pub outcome: Outcome<Real>,
    pub is_member: bool,
}

/// With each unknown at an end of its range.
pub(super) fn corners(solver: &mut Solver, cell: &Cell) -> Result<Vec<Corner>> {
    let mut corners = Vec::new();
    let mut pending = vec![(cell.clone(), true)];
    while let Some((cell, is_member)) = pending.pop() {
        let Some(span) = cell.spans.first() else {
            match in_numbers(solver, &cell) {
                Ok(outcome) => corners.push(Corner { outcome, is_member }),
                Err(Error::Invalid(_)) if !is_member => {}
                Err(error) => return Err(error),
            }
            continue;
        };
        let ends = [Some(&span.low), span.high.as_ref()];
        for (end, is_included) in ends.into_iter().zip(span.includes).rev() {
            if let Some(Ok(value)) = end.map(|own| solver.scope.real(own)) {
                let point = solver.scope.constant(value);
                let edge = cell.slice(solver.spare(span.decision), &point);
                pending.extend(edge.map(|edge| (edge, is_member && is_included)));
            }
        }
    }
    Ok(corners)
}

/// With each unknown at a short fraction inside its range.
pub(super) fn inner_point(solver: &mut Solver, cell: &Cell) -> Result<Cell> {
    let mut cell = cell.clone();
    while let Some(span) = cell.spans.first() {
        let range = solver.scope.stretch(&span.low, span.high.as_ref())?;
        let point = solver
            .scope
            .constant(range.inner_point().map_or(range.low, Real::from));
        cell = cell
            .slice(solver.spare(span.decision), &point)
            .ok_or_else(too_curved)?;
    }
    Ok(cell)
}

/// Of a cell without spans. What has no chance is left out, and signals that have met are one.
pub(super) fn in_numbers(solver: &Solver, cell: &Cell) -> Result<Outcome<Real>> {
    let mut outcome = Unpacker(&cell.values)
        .outcome()
        .try_map(&mut |own| solver.scope.real(own))?;
    for mut sent in std::mem::take(&mut outcome.sent) {
        sent.replies.retain(|own| !is_zero(&own.probability));
        let is_same = |own: &&mut Sent<Real>| {
            own.message == sent.message && are_equal(&own.signal, &sent.signal)
        };
        match outcome.sent.iter_mut().find(is_same) {
            Some(known) => {
                for (total, odds) in known.odds.iter_mut().zip(&sent.odds) {
                    *total = plus(total, odds, solver.scope.control)?;
                }
            }
            None => outcome.sent.push(sent),
        }
    }
    outcome.sent.retain(|own| !own.odds.iter().all(is_zero));
    Ok(outcome)
}

fn is_zero(number: &Real) -> bool {
    number.as_rational().is_some_and(Rational::is_zero)
}

fn are_equal(first: &[Real], second: &[Real]) -> bool {
    first.len() == second.len() && first.iter().zip(second).all(|(a, b)| a.compare(b).is_eq())
}

/// The numbers of an outcome that tell it from others, with its signals in the order of their messages and senders.
/// First comes what they stand for.
fn key<N: Clone>(outcome: &Outcome<N>, is_zero: impl Fn(&N) -> bool) -> (Vec<usize>, Vec<N>) {
    let form = |sent: &Sent<N>| {
        let mut form = vec![sent.message, sent.replies.len()];
        form.extend(sent.odds.iter().map(|own| usize::from(is_zero(own))));
        form.extend(
            sent.replies
                .iter()
                .flat_map(|own| &own.choices)
                .map(|own| own.0),
        );
        form
    };
    let mut forms = Vec::new();
    let mut numbers = Vec::new();
    for sent in outcome.sent.iter().sorted_by_key(|own| form(own)) {
        forms.extend(form(sent));
        numbers.extend(sent.signal.iter().chain(&sent.odds).cloned());
        for reply in &sent.replies {
            numbers.push(reply.probability.clone());
            numbers.extend(reply.choices.iter().map(|own| own.1.clone()));
        }
    }
    (forms, numbers)
}

pub(super) fn is_same_outcome(first: &Outcome<Real>, second: &Outcome<Real>) -> bool {
    let [first, second] = [first, second].map(|own| key(own, is_zero));
    first.0 == second.0 && are_equal(&first.1, &second.1)
}

/// Whether an outcome is seen to be a member of a family.
pub(super) fn is_member(
    solver: &mut Solver,
    outcome: &Outcome<Real>,
    family: &Cell,
) -> Result<bool> {
    let (form, numbers) = key(outcome, is_zero);
    let (own_form, formulas) = key(&Unpacker(&family.values).outcome(), Formula::is_zero);
    if form != own_form {
        return Ok(false);
    }
    let numbers = Vec::from_iter(numbers.into_iter().map(|own| solver.scope.constant(own)));
    let cell = Cell {
        values: formulas,
        spans: family.spans.clone(),
    };
    Ok(unless_too_hard(lies_in(solver, &numbers, cell))? == Some(true))
}

/// Each unknown of the cell is one of its values.
fn lies_in(solver: &mut Solver, numbers: &[Formula], mut cell: Cell) -> Result<bool> {
    while let Some(span) = cell.spans.first() {
        let spare = solver.spare(span.decision);
        let Some(place) = cell
            .values
            .iter()
            .position(|own| *own == Formula::variable(spare))
        else {
            return Ok(false);
        };
        let value = &numbers[place];
        let mut orders = vec![solver.scope.compare(&span.low, value)?];
        orders.extend(
            span.high
                .as_ref()
                .map(|high| solver.scope.compare(value, high))
                .transpose()?,
        );
        let mut sides = orders.into_iter().zip(span.includes);
        if sides.any(|(order, is_included)| order.is_gt() || (order.is_eq() && !is_included)) {
            return Ok(false);
        }
        match cell.slice(spare, value) {
            Some(slice) => cell = slice,
            None => return Ok(false),
        }
    }
    solver.scope.are_equal(&cell.values, numbers)
}
