//! The solutions of a system in one variable.

use super::sample::Sample;
use crate::algebraic::{rational_between, roots_between};
use crate::polynomial::Polynomial;
use crate::systems::System;
use crate::{Control, Rational, Real, Result};

pub(super) fn on_line(place: &Real) -> Sample {
    Sample::at_root(place, vec![Polynomial::variable()])
}

/// The ends of its disjoint intervals, in order. The linear conditions are among those whose roots are the ends.
pub(super) fn intervals(system: &System, control: &Control) -> Result<Vec<[Real; 2]>> {
    let mut roots = Vec::new();
    for side in system.zero.iter().chain(&system.nonnegative) {
        let polynomial = side.as_polynomial(0).unwrap_or_default();
        roots.extend(roots_between(
            &polynomial,
            &Rational::ZERO,
            &Rational::ONE,
            control,
        )?);
    }
    roots.sort_by(Real::compare);
    roots.dedup_by(|a, b| a.compare(b).is_eq());

    // No sign changes between two roots, and the solutions are closed.
    let mut intervals: Vec<[Real; 2]> = Vec::new();
    for (place, root) in roots.iter().enumerate() {
        let before = place
            .checked_sub(1)
            .and_then(|last| rational_between(&roots[last], root));
        if before.is_some_and(|inside| on_line(&inside.into()).satisfies(system))
            && let Some([_, high]) = intervals.last_mut()
        {
            *high = root.clone();
        } else if on_line(root).satisfies(system) {
            intervals.push([root.clone(), root.clone()]);
        }
    }
    Ok(intervals)
}

/// Its ends, and a rational point between them if neither is one. A rational one comes first.
pub(super) fn samples([low, high]: &[Real; 2]) -> Vec<Sample> {
    let Some(inside) = rational_between(low, high) else {
        return vec![on_line(low)];
    };
    match (low.as_rational(), high.as_rational()) {
        (Some(_), _) => vec![on_line(low), on_line(high)],
        (None, Some(_)) => vec![on_line(high), on_line(low)],
        (None, None) => vec![on_line(&inside.into()), on_line(low), on_line(high)],
    }
}
