//! A product of simplices of mixes within one support, which the sieve refutes, shrinks or splits.
//!
//! The conditions are kept as their values at the corners, in floats with a bound on their error.

use super::game::Support;
use super::joint::{Constraint, Feasibility, Program};
use selten_math::systems::Interval;

/// What one weighted mean adds to the error of numbers that are at most 1 in size.
const ROUNDING: f64 = 2e-14;
/// A region this small is left to interval arithmetic.
pub const SMALL: f64 = 1e-4;
/// A region is examined again, and not split, if some simplex keeps less than this share of its width.
const SHRUNK: f64 = 0.8;

/// A simplex of mixes for each player, with the conditions for an equilibrium in it.
#[derive(Clone)]
pub struct Region {
    /// By player, by corner: the probabilities of the actions in the support.
    corners: Vec<Vec<f64>>,
    error: f64,
    /// Each condition's player, and its values on the cells of the corners' game.
    conditions: Vec<(usize, Constraint)>,
    entries: Vec<f64>,
}

/// How the cells of a support are numbered.
pub struct Layout {
    pub sizes: Vec<usize>,
    strides: Vec<usize>,
    cells: usize,
}

/// The segment between two corners of one player's simplex.
#[derive(Clone, Copy, Default)]
pub struct Edge {
    pub length: f64,
    pub player: usize,
    pub ends: [usize; 2],
}

impl Layout {
    pub fn new(support: &Support) -> Layout {
        let sizes: Vec<usize> = support.iter().map(Vec::len).collect();
        let strides = (1..=sizes.len())
            .map(|next| sizes[next..].iter().product())
            .collect();
        Layout {
            cells: sizes.iter().product(),
            sizes,
            strides,
        }
    }
}

impl Region {
    pub fn whole(layout: &Layout) -> Region {
        Region {
            corners: layout.sizes.iter().map(|&size| identity(size)).collect(),
            error: ROUNDING,
            conditions: Vec::new(),
            entries: Vec::new(),
        }
    }

    /// Adds a player's condition: the mean of these values on the cells is zero if it is an `equation`, and otherwise
    /// not negative.
    pub fn require(&mut self, player: usize, equation: bool, values: impl Iterator<Item = f64>) {
        let constraint = Constraint {
            equation,
            error: ROUNDING,
        };
        self.conditions.push((player, constraint));
        self.entries.extend(values);
    }

    pub fn condition_count(&self) -> usize {
        self.conditions.len()
    }

    pub fn equation_count(&self) -> usize {
        self.conditions
            .iter()
            .filter(|(_, constraint)| constraint.equation)
            .count()
    }

    /// Each condition holds given each of its player's corners.
    pub fn decide(&self, layout: &Layout, program: &mut Program) -> Feasibility {
        program.reset(layout.cells);
        for (&(player, constraint), entries) in self
            .conditions
            .iter()
            .zip(self.entries.chunks_exact(layout.cells))
        {
            let (low, high) = entries.iter().fold((0f64, 0f64), |range, &own| {
                (range.0.min(own), range.1.max(own))
            });
            if low == 0.0 && !constraint.equation {
                continue;
            }

            // Each corner has a row, scaled to at most 1 in size, that is zero on the other corners' cells.
            let scale = 1.0 / high.max(-low).max(constraint.error);
            let stride = layout.strides[player];
            let period = stride * layout.sizes[player];
            for corner in 0..layout.sizes[player] {
                let row = program.constrain(Constraint {
                    error: constraint.error * scale,
                    ..constraint
                });
                for start in (corner * stride..layout.cells).step_by(period) {
                    copy_scaled(
                        &mut row[start..][..stride],
                        &entries[start..][..stride],
                        scale,
                    );
                }
            }
        }
        program.decide()
    }

    /// Moves each corner in as far as the least weights of the others allow, and says whether that did much.
    pub fn shrink(&mut self, layout: &Layout, program: &mut Program) -> bool {
        let mut shrunk = false;
        for (player, &size) in layout.sizes.iter().enumerate().filter(|own| *own.1 > 1) {
            let stride = layout.strides[player];
            let mut least = Vec::with_capacity(size);
            for corner in 0..size {
                least.push(program.least(&|cell| cell / stride % size == corner, 0.02));
            }

            // Bounds that add up to more than 1 would show the region empty, and so may be lowered.
            let excess = (least.iter().sum::<f64>() / (1.0 - 1e-3)).max(1.0);
            for weight in &mut least {
                *weight /= excess;
            }

            let left = 1.0 - least.iter().sum::<f64>();
            if left < 1.0 {
                let width = self.longest_edge_of(layout, player).length;
                shrunk |= left < SHRUNK && width > SMALL;
                if width > SMALL / 10.0 {
                    self.recombine(layout, player, &|values| move_in(values, &least, left));
                }
            }
        }
        shrunk
    }

    /// Moves one end of an edge to its middle.
    pub fn halve(&mut self, layout: &Layout, player: usize, [moved, other]: [usize; 2]) {
        self.recombine(layout, player, &|values| {
            values[moved] = (values[moved] + values[other]) / 2.0
        });
    }

    /// Replaces a player's corners by means of them. `mean` does so for anything that is linear in the player's mix.
    fn recombine(&mut self, layout: &Layout, player: usize, mean: &dyn Fn(&mut [f64])) {
        let size = layout.sizes[player];
        let mut values = vec![0.0; size];
        recombine_along(&mut self.corners[player], size, &mut values, mean);
        self.error += ROUNDING;

        // A player's own conditions do not depend on that player's mix.
        for (condition, entries) in self
            .conditions
            .iter_mut()
            .zip(self.entries.chunks_exact_mut(layout.cells))
        {
            if condition.0 != player {
                recombine_along(entries, layout.strides[player], &mut values, mean);
                condition.1.error += ROUNDING;
            }
        }
    }

    fn edge(&self, layout: &Layout, player: usize, ends: [usize; 2]) -> Edge {
        let size = layout.sizes[player];
        let [first, second] = ends.map(|end| &self.corners[player][end * size..][..size]);
        let squares = first.iter().zip(second).map(|(a, b)| (a - b) * (a - b));
        Edge {
            length: squares.sum::<f64>().sqrt(),
            player,
            ends,
        }
    }

    fn longest_edge_of(&self, layout: &Layout, player: usize) -> Edge {
        let mut longest = Edge {
            player,
            ..Edge::default()
        };
        for first in 0..layout.sizes[player] {
            for second in 0..first {
                let edge = self.edge(layout, player, [first, second]);
                if edge.length.total_cmp(&longest.length).is_ge() {
                    longest = edge;
                }
            }
        }
        longest
    }

    pub fn longest_edge(&self, layout: &Layout) -> Edge {
        let edges = (0..layout.sizes.len()).map(|player| self.longest_edge_of(layout, player));
        edges
            .max_by(|a, b| a.length.total_cmp(&b.length))
            .unwrap_or_default()
    }

    /// The box of flat profiles around the region.
    pub fn bounds(&self, support: &Support, sizes: &[usize]) -> Vec<Interval> {
        let mut sides = Vec::new();
        for ((own, corners), &size) in support.iter().zip(&self.corners).zip(sizes) {
            for action in 0..size {
                let Ok(place) = own.binary_search(&action) else {
                    sides.push(Interval::ZERO);
                    continue;
                };
                let values = corners[place..].iter().step_by(own.len()).copied();
                let low = values.clone().fold(1.0, f64::min) - self.error;
                let high = values.fold(0.0, f64::max) + self.error;
                sides.push(Interval {
                    low: low.max(0.0),
                    high: high.min(1.0),
                });
            }
        }
        sides
    }
}

fn identity(size: usize) -> Vec<f64> {
    (0..size * size)
        .map(|k| f64::from(k / size == k % size))
        .collect()
}

#[inline]
fn copy_scaled(target: &mut [f64], source: &[f64], scale: f64) {
    for (target, source) in target.iter_mut().zip(source) {
        *target = source * scale;
    }
}

/// The values at the corners that give each old corner its `least` weight, and one of them all that is `left`.
fn move_in(values: &mut [f64], least: &[f64], left: f64) {
    let common: f64 = values
        .iter()
        .zip(least)
        .map(|(value, weight)| value * weight)
        .sum();
    for value in values {
        *value = common + left * *value;
    }
}

/// Applies `mean` to each line of entries that lie `stride` apart. `line` is room for one of them.
#[inline]
fn recombine_along(
    entries: &mut [f64],
    stride: usize,
    line: &mut [f64],
    mean: &dyn Fn(&mut [f64]),
) {
    for block in entries.chunks_exact_mut(stride * line.len()) {
        for offset in 0..stride {
            for (corner, value) in line.iter_mut().enumerate() {
                *value = block[offset + corner * stride];
            }
            mean(line);
            for (corner, &value) in line.iter().enumerate() {
                block[offset + corner * stride] = value;
            }
        }
    }
}
