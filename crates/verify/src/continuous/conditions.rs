//! The conditions that a continuous move lies in its interval.

pub(super) use selten_math::piecewise::{
    NONNEGATIVE, POSITIVE, narrowed, no_polynomial, where_sign,
};
use selten_math::polynomial::Formula;
use selten_math::systems::System;
use selten_math::{Control, Result};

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
