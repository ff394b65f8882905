//! Sets of continuous moves as systems of conditions, which grow one test at a time.

use std::cmp::Ordering::{self, Equal, Greater, Less};

use selten_game::continuous::Signs;
use selten_math::polynomial::{Formula, Multivariate};
use selten_math::systems::System;
use selten_math::{Control, Error, Result};

pub(super) const POSITIVE: Signs = Greater..=Greater;
pub(super) const NONNEGATIVE: Signs = Equal..=Greater;

/// The most signs that are asked for to find that of one formula.
const MAX_QUESTIONS: usize = 300;

pub(super) fn no_polynomial() -> Error {
    Error::Limit("this has no conditions in polynomials".into())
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
    if !formula.is_rational() {
        return by_cases(set, formula, signs, control);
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

/// With roots or logarithms, the sign may follow from those of some polynomials. Each is given every sign in turn.
fn by_cases(
    set: &System,
    formula: &Formula,
    signs: &Signs,
    control: &Control,
) -> Result<Vec<System>> {
    let mut parts = Vec::new();
    let mut pending = vec![(set.clone(), Vec::<(Multivariate, Ordering)>::new())];
    for _ in 0..MAX_QUESTIONS {
        let Some((part, known)) = pending.pop() else {
            return Ok(parts);
        };
        let answer = formula.sign_by_cases(&mut |asked| {
            let known = known.iter().find(|own| own.0 == *asked);
            known.map(|own| own.1).ok_or_else(|| asked.clone())
        });
        match answer {
            Ok(sign) => parts.extend(
                signs
                    .contains(&sign.ok_or_else(no_polynomial)?)
                    .then_some(part),
            ),
            Err(asked) => {
                for sign in [Less, Equal, Greater] {
                    let narrow = narrowed(&part, &asked, &(sign..=sign), control)?;
                    let known = [&known[..], &[(asked.clone(), sign)]].concat();
                    pending.extend(narrow.map(|narrow| (narrow, known)));
                }
            }
        }
    }
    Err(no_polynomial())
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
