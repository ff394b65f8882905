//! Proved bounds on an integral over a box.
//!
//! Gauss's rule is applied along each side, and its remainder is bounded by a Taylor coefficient in interval arithmetic
//! (Corliss and Rall, "Adaptive, self-validating numerical quadrature", 1987). The worst box is halved.

use itertools::Itertools;

use crate::numeric::gauss_nodes;
use crate::polynomial::Formula;
use crate::systems::Interval;
use crate::{Control, Result};

/// The five-point rule's remainder on [−1, 1] is at most this times the tenth Taylor coefficient.
const REMAINDER: f64 = 0.002_932;
/// The width that is aimed at, as a share of the integral of the formula's size.
const TOLERANCE: f64 = 1e-12;
/// The most boxes that are halved, by the number of sides.
const MAX_HALVINGS: [usize; 4] = [0, 300, 600, 300];

struct Part {
    sides: Vec<Interval>,
    area: Interval,
    /// The side that is to be halved.
    worst: usize,
}

impl Formula {
    /// Over a box with a side for each variable from 0 on. The sides start at zero or above, and may have no top.
    /// Nothing if no finite bounds are found.
    pub(crate) fn area(&self, sides: Vec<Interval>, control: &Control) -> Result<Option<Interval>> {
        let Some(&halvings) = MAX_HALVINGS.get(sides.len()) else {
            return Ok(None);
        };
        let mut parts = vec![Part::new(self, sides)];
        for _ in 0..halvings {
            control.check()?;
            let width: f64 = parts.iter().map(|part| part.area.width()).sum();
            let size: f64 = parts.iter().map(|part| part.area.middle().abs()).sum();
            if width.is_finite() && width <= TOLERANCE * size {
                break;
            }
            let widths = parts.iter().map(|part| part.area.width());
            let worst = parts.swap_remove(widths.position_max_by(f64::total_cmp).unwrap_or(0));
            for half in worst.sides[worst.worst].halves() {
                let mut sides = worst.sides.clone();
                sides[worst.worst] = half;
                parts.push(Part::new(self, sides));
            }
        }
        let area: Interval = parts.iter().map(|part| part.area).sum();
        Ok(area.width().is_finite().then_some(area))
    }
}

impl Part {
    fn new(formula: &Formula, sides: Vec<Interval>) -> Part {
        let open = (0..sides.len()).filter(|&own| sides[own].high.is_infinite());
        if let Some(worst) = open.min_by(|&a, &b| sides[a].low.total_cmp(&sides[b].low)) {
            let bound = formula.tail_bound(&sides).unwrap_or(f64::INFINITY);
            let area = Interval::ZERO.widened(bound);
            return Part { sides, area, worst };
        }

        // The rule's weights are positive, so the remainders along the sides add up.
        let radii = Vec::from_iter(
            sides
                .iter()
                .map(|side| Interval::around(side.width() / 2.0)),
        );
        let mut errors = Vec::new();
        for (variable, radius) in radii.iter().enumerate() {
            let coefficient = formula.taylor::<11>(&|own| sides[own], variable)[10];
            let error = coefficient * Interval::point(REMAINDER / 2.0);
            errors.push((0..10).fold(error, |error, _| error * *radius).magnitude());
        }
        let error: Interval = errors.iter().map(|&own| Interval::point(own)).sum();

        // Where the formula is not smooth, its bounds are all that is known.
        let mut mean = formula.enclosure(&|own| sides[own]);
        if error.high < mean.width() {
            let by_rule = mean_by_rule(formula, &sides).widened(error.high);
            mean = mean.intersection(by_rule).unwrap_or(by_rule);
        }
        let rank = |own: usize| (errors[own], sides[own].width());
        let worst = (0..sides.len()).reduce(|a, b| if rank(b) > rank(a) { b } else { a });
        Part {
            area: radii
                .iter()
                .fold(mean, |area, &radius| area * (radius + radius)),
            worst: worst.unwrap_or(0),
            sides,
        }
    }
}

fn mean_by_rule(formula: &Formula, sides: &[Interval]) -> Interval {
    let half = Interval::point(0.5);
    let nodes = sides.iter().map(|side| {
        let [low, high] = [side.low, side.high].map(Interval::point);
        gauss_nodes().map(|(node, weight)| {
            let place = (low + high + (high - low) * Interval::around(node)) * half;
            (place, Interval::around(weight) * half)
        })
    });
    let terms = nodes.multi_cartesian_product().map(|point| {
        let value = formula.enclosure(&|own| point[own].0);
        point.iter().fold(value, |term, node| term * node.1)
    });
    terms.sum()
}
