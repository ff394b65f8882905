//! Sets of continuous moves as systems of conditions, which grow one test at a time.

use std::cmp::Ordering::{Equal, Greater, Less};

use selten_game::continuous::Signs;
use selten_math::polynomial::{Formula, Multivariate};
use selten_math::systems::System;
use selten_math::{Control, Error, Result};

pub(super) const POSITIVE: Signs = Greater..=Greater;
pub(super) const NONNEGATIVE: Signs = Equal..=Greater;

pub(super) fn no_polynomial() -> Error {
    Error::Limit("a logarithm or an exponential has no polynomial conditions".into())
}

/// The part of a set in which a test has one of these signs. Nothing if that is evidently empty.
pub(super) fn narrowed(
    set: &System,
    test: &Multivariate,
    signs: &Signs,
    control: &Control,
) -> Result<Option<System>> {
    if let Some(constant) = test.as_constant() {
        return Ok(signs.contains(&constant.sign()).then(|| set.clone()));
    }
    let mut part = set.clone();
    match (*signs.start(), *signs.end()) {
        (Less, Greater) => return Ok(Some(part)),
        (Less, Equal) => part.nonnegative.push(-test),
        (Equal, Greater) => part.nonnegative.push(test.clone()),
        (sign, _) => part.require(test, sign),
    }
    let linked = part.clone().take_linked(&test.variables());
    Ok(linked.may_hold(control)?.then_some(part))
}

/// The parts of a set in which a formula has one of these signs. It is defined on the whole set.
pub(super) fn where_sign(
    set: &System,
    formula: &Formula,
    signs: &Signs,
    control: &Control,
) -> Result<Vec<System>> {
    if let Some(test) = formula.as_multivariate() {
        return Ok(Vec::from_iter(narrowed(set, test, signs, control)?));
    }
    let mut parts = Vec::new();
    for (sign, top) in [
        (Greater, formula.numerator().clone()),
        (Less, -formula.numerator()),
    ] {
        if let Some(side) = narrowed(set, formula.denominator(), &(sign..=sign), control)? {
            parts.extend(narrowed(&side, &top, signs, control)?);
        }
    }
    Ok(parts)
}

/// How far a choice is above the low end of its interval, and below the top if there is one.
pub(super) fn margins(choice: &Formula, (low, high): (&Formula, Option<&Formula>)) -> Vec<Formula> {
    let mut margins = vec![choice - low];
    margins.extend(high.map(|high| high - choice));
    margins
}

/// The parts of a set in which a move that is new to it lies in its interval.
pub(super) fn confined(set: System, margins: &[Formula], control: &Control) -> Result<Vec<System>> {
    let mut parts = vec![set];
    for margin in margins {
        if let Some(side) = margin.as_multivariate() {
            for part in &mut parts {
                part.nonnegative.push(side.clone());
            }
            continue;
        }
        for part in std::mem::take(&mut parts) {
            parts.extend(where_sign(&part, margin, &NONNEGATIVE, control)?);
        }
    }
    Ok(parts)
}
