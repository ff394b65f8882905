//! Conditions that each bound one variable or the difference of two. They can hold together unless a cycle of them adds
//! up to a contradiction, which the method of Bellman and Ford finds.

use super::System;
use crate::Rational;
use crate::polynomial::Multivariate;

/// The variable `to` is at most `from` plus a length. No variable stands for the number 0.
struct Edge {
    from: Option<usize>,
    to: Option<usize>,
    /// A number, and a multiple of an infinitesimal, which is negative for a strict condition.
    length: (Rational, isize),
}

/// For the condition that a polynomial is positive, or is not negative.
fn edge(side: &Multivariate, is_strict: bool) -> Option<Edge> {
    let mut ends = [None, None];
    let mut size: Option<Rational> = None;
    let mut constant = Rational::ZERO;
    for (monomial, coefficient) in side.terms() {
        if monomial.degree() == 0 {
            constant = coefficient.clone();
            continue;
        }
        let end = &mut ends[usize::from(coefficient.is_negative())];
        let is_even = *size.get_or_insert_with(|| coefficient.abs()) == coefficient.abs();
        if monomial.degree() > 1 || end.is_some() || !is_even {
            return None;
        }
        *end = monomial.powers().next().map(|(variable, _)| variable);
    }
    Some(Edge {
        from: ends[0],
        to: ends[1],
        length: (
            constant / size.unwrap_or(Rational::ONE),
            -isize::from(is_strict),
        ),
    })
}

/// Whether the conditions can hold. Nothing unless all are of this kind.
pub(super) fn can_hold(system: &System) -> Option<bool> {
    let mut edges = Vec::new();
    for side in &system.positive {
        edges.push(edge(side, true)?);
    }
    for side in system.nonnegative.iter().chain(&system.zero) {
        edges.push(edge(side, false)?);
    }
    for side in &system.zero {
        edges.push(edge(&-side, false)?);
    }

    let mut ends = Vec::from_iter(edges.iter().flat_map(|edge| [edge.from, edge.to]));
    ends.sort_unstable();
    ends.dedup();
    let place = |end: Option<usize>| ends.partition_point(|&own| own < end);
    let mut distances = vec![(Rational::ZERO, 0); ends.len()];
    for _ in 0..=ends.len() {
        let mut has_changed = false;
        for edge in &edges {
            let start = &distances[place(edge.from)];
            let through = (&start.0 + &edge.length.0, start.1 + edge.length.1);
            if through < distances[place(edge.to)] {
                distances[place(edge.to)] = through;
                has_changed = true;
            }
        }
        if !has_changed {
            return Some(true);
        }
    }
    Some(false)
}

#[cfg(test)]
mod tests {
    use super::super::relaxation::Relaxation;
    use super::*;
    use crate::Control;

    #[test]
    fn cycles_agree_with_linear_programs() {
        let mut state = 7u64;
        let mut below = |bound: u64| {
            state = state
                .wrapping_mul(6_364_136_223_846_793_005)
                .wrapping_add(1);
            ((state >> 33) % bound) as usize
        };
        let mut verdicts = [0, 0];
        for _ in 0..400 {
            let mut system = System::default();
            for _ in 0..=below(6) {
                let [a, b] = [below(4), below(4)].map(|own| match own {
                    3 => Multivariate::ZERO,
                    own => Multivariate::variable(own),
                });
                let side = a - b + Multivariate::from(Rational::new(below(4) as i64 - 1, 2));
                let side = side.scaled(&Rational::from(1 + below(3)));
                match below(5) {
                    0 => system.zero.push(side),
                    1 | 2 => system.nonnegative.push(side),
                    _ => system.positive.push(side),
                }
            }
            let solution = Relaxation::new(&system).solution(&Control::default());
            let holds = solution.unwrap().is_some();
            assert_eq!(can_hold(&system), Some(holds), "{system:?}");
            verdicts[usize::from(holds)] += 1;
        }
        assert!(verdicts.iter().all(|&count| count > 50), "{verdicts:?}");
    }
}
