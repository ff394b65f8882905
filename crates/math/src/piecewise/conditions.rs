//! Sets as systems of conditions, which grow one test at a time. Nothing is factored, and every point counts.

use std::cmp::Ordering::{self, Equal, Greater, Less};
use std::ops::RangeInclusive;

use crate::polynomial::{Formula, Multivariate};
use crate::systems::System;
use crate::{Control, Error, Result};

/// One sign, or zero and one beside it, or all three.
pub type Signs = RangeInclusive<Ordering>;

pub const NEGATIVE: Signs = Less..=Less;
pub const NONPOSITIVE: Signs = Less..=Equal;
pub const ZERO: Signs = Equal..=Equal;
pub const NONNEGATIVE: Signs = Equal..=Greater;
pub const POSITIVE: Signs = Greater..=Greater;

/// The most signs that are asked for to find that of one formula.
const MAX_QUESTIONS: usize = 300;

pub fn no_polynomial() -> Error {
    Error::Limit("this has no conditions in polynomials".into())
}

/// The part of a set in which a test has one of these signs. Nothing if that is evidently empty.
pub fn narrowed(
    set: &System,
    test: &Multivariate,
    signs: &Signs,
    control: &Control,
) -> Result<Option<System>> {
    if let Some(constant) = test.as_constant() {
        return Ok(signs.contains(&constant.sign()).then(|| set.clone()));
    }
    if *signs == (Less..=Greater) {
        return Ok(Some(set.clone()));
    }
    let part = set.clone().with(test, signs);
    let linked = part.clone().take_linked(&test.variables());
    Ok(linked.may_hold(control)?.then_some(part))
}

/// The parts of a set in which a formula has one of these signs. It is defined on the whole set.
pub fn where_sign(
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
