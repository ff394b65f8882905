//! Algebra around one point: the formulas through a known solution, and the conditions under which a claim stays true.
//!
//! The point gives values to the letters, which are the variables from 1 up. Nothing here knows of games.

mod between;
mod branch;
mod conditions;
mod simplify;

pub use between::Stretch;
pub use branch::branch_through;
pub use conditions::{Conditions, Relation};

use crate::Rational;
use crate::polynomial::Formula;

/// The variable of the letter at this place.
pub fn letter(place: usize) -> usize {
    place + 1
}

/// The value of a variable, if it is a letter.
pub fn coordinate(point: &[Rational], variable: usize) -> Option<Rational> {
    point.get(variable.checked_sub(1)?).cloned()
}

/// Nothing at a pole, or if the formula has a variable that is no letter.
pub fn value_at(formula: &Formula, point: &[Rational]) -> Option<Rational> {
    let letters = letter(0)..letter(point.len());
    if !formula.variables().iter().all(|own| letters.contains(own)) {
        return None;
    }
    formula.fix(&|own| coordinate(point, own))?.as_constant()
}
