//! Algebra around one point: the formulas through a known solution, and the conditions under which a claim stays true.
//!
//! The point gives values to the letters, which are the variables from 1 up. Nothing here knows of games.

mod between;
mod branch;
mod conditions;
mod radicals;
mod simplify;

pub use between::Stretch;
pub use branch::branch_through;
pub use conditions::{Conditions, Relation};

use std::cmp::Ordering;

use crate::elementary::Point;
use crate::polynomial::Formula;
use crate::{Control, Rational, Real, Result};

/// The variable of the letter at this place.
pub fn letter(place: usize) -> usize {
    place + 1
}

/// At the point, with these values for some further variables. Nothing if the formula has yet others, has no value there, or
/// has a sign that only rounding could decide.
pub fn sign_at(formula: &Formula, point: &[Rational], more: &[(usize, Real)]) -> Option<Ordering> {
    at_point(formula, point, more, |own| own.sign(formula))
}

/// The same for its value.
pub fn value_at(formula: &Formula, point: &[Rational]) -> Option<Real> {
    at_point(formula, point, &[], |own| own.value(formula))
}

fn at_point<T>(
    formula: &Formula,
    point: &[Rational],
    more: &[(usize, Real)],
    work: impl FnOnce(Point) -> Result<Option<T>>,
) -> Option<T> {
    let value = |variable: usize| match more.iter().find(|own| own.0 == variable) {
        Some((_, value)) => Some(value.clone()),
        None => Some(point.get(variable.checked_sub(letter(0))?)?.clone().into()),
    };
    if !formula
        .variables()
        .into_iter()
        .all(|own| value(own).is_some())
    {
        return None;
    }
    let found = work(Point {
        values: &|own| value(own).unwrap_or(Rational::ZERO.into()),
        control: &Control::default(),
    });
    found.ok().flatten()
}
