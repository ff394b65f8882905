//! The first-order conditions on a border between pieces. A lone move cannot stay on one, but joint moves can slide along it.

use std::cmp::Ordering;

use super::cells::Moves;
use super::quadratic::Unknown;
use super::solver::Solver;
use selten_game::continuous::variable;
use selten_math::Rational;
use selten_math::polynomial::Formula;

/// A part of a piece, with marginals that must hold in it.
#[derive(Clone)]
pub(super) struct Part {
    pub unknowns: Vec<Unknown>,
    pub signs: Vec<(Formula, Ordering)>,
}

impl Solver<'_> {
    /// The parts of a piece, from the true marginals. A move that enters one of its equations has none by itself.
    pub(super) fn parts_of_piece(&self, moves: Moves, piece: Part) -> Vec<Part> {
        let equations = piece.signs.iter().filter(|(_, sign)| sign.is_eq());
        let equations = Vec::from_iter(equations.map(|(test, _)| test));
        let mut pinned = piece.clone();
        for unknown in &mut pinned.unknowns {
            if equations
                .iter()
                .any(|test| test.depends_on(unknown.variable))
            {
                unknown.marginal = Rational::ZERO.into();
            }
        }

        let mut parts = vec![pinned];
        for group in self.game.joint_groups(moves.decisions) {
            let enters = |test: &&&Formula| group.iter().any(|&own| test.depends_on(variable(own)));
            let [border] = Vec::from_iter(equations.iter().filter(enters))[..] else {
                continue;
            };
            let mut sliding = Vec::from_iter(0..moves.decisions.len());
            sliding.retain(|&k| {
                group.contains(&moves.decisions[k]) && border.depends_on(piece.unknowns[k].variable)
            });
            let split = |part: Part| slide(part, &piece.unknowns, border, sliding.clone());
            parts = parts.into_iter().flat_map(split).collect();
        }
        parts
    }
}

/// One of the `sliding` unknowns makes up for a change in any other, unless it is at an end of its interval.
fn slide(part: Part, unknowns: &[Unknown], border: &Formula, mut sliding: Vec<usize>) -> Vec<Part> {
    let slope = |k: usize| border.derivative(unknowns[k].variable);
    let place = sliding
        .iter()
        .rposition(|&k| slope(k).as_constant().is_some());
    let Some(place) = place.filter(|_| sliding.len() > 1) else {
        return vec![part];
    };
    let pivot = sliding.remove(place);
    let own = Formula::variable(unknowns[pivot].variable);
    let ends = &unknowns[pivot].ends;

    let mut inside = part.clone();
    let multiplier = &unknowns[pivot].marginal / slope(pivot);
    for &k in &sliding {
        inside.unknowns[k].marginal = &unknowns[k].marginal - &multiplier * slope(k);
    }
    let mut parts = vec![inside];
    for end in ends.high.iter().chain([&ends.low]) {
        let mut edge = part.clone();
        edge.signs.push((&own - end, Ordering::Equal));
        parts.extend(slide(edge, unknowns, border, sliding.clone()));
    }
    parts
}
