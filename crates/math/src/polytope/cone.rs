//! A cone, kept as its lines and its extreme rays in integers, and cut by one half-space at a time.

use super::adjacency::Cut;
use super::{Bits, unit};
use crate::linear::{make_primitive, sum_of_products};
use crate::pivot::Ring;
use crate::{Control, Error, Integer, Result};

/// The most corners that a polyhedron may have, at the end or on the way.
pub const MAX_CORNERS: usize = 500_000;
/// The most that those corners times the dimension may be, which bounds the memory.
const MAX_COORDINATES: usize = 32_000_000;
/// Unless work is unlimited, a cut is refused if it must compare more pairs of rays than this.
const MAX_PAIRS: u64 = 4_000_000_000;

type Direction = Vec<Integer>;

pub(super) struct Cone {
    pub lines: Vec<Direction>,
    /// Each with the cuts that are tight along it.
    pub rays: Vec<(Direction, Bits)>,
    /// The dimension of the space that the rays were first spread over.
    rank: usize,
    cuts: Bits,
}

impl Cone {
    pub fn whole(dimension: usize) -> Cone {
        Cone {
            lines: (0..dimension).map(|axis| unit(dimension, axis)).collect(),
            rays: Vec::new(),
            rank: 0,
            cuts: Bits::default(),
        }
    }

    /// Keeps the part where `row · x = 0`. Equations come before all cuts.
    pub fn flatten(&mut self, row: &[Integer], control: &Control) -> Result<()> {
        self.take_line(row);
        control.check()
    }

    /// Keeps the part where `row · x ≥ 0`, and gives that inequality the number `plane`.
    pub fn cut(&mut self, row: &[Integer], plane: usize, control: &Control) -> Result<()> {
        if let Some(direction) = self.take_line(row) {
            // Half of the line is left, as the only ray off the plane.
            for (_, tight) in &mut self.rays {
                tight.insert(plane);
            }
            self.rays.push((direction, self.cuts.clone()));
            self.rank += 1;
        } else {
            self.cut_rays(row, plane, control)?;
        }
        self.cuts.insert(plane);
        Ok(())
    }

    /// Removes a line that crosses the row's plane, if one does, and slides everything else along it into the plane.
    fn take_line(&mut self, row: &[Integer]) -> Option<Direction> {
        let index = self
            .lines
            .iter()
            .position(|line| !height(row, line).is_zero())?;
        let mut line = self.lines.remove(index);
        if height(row, &line) < Integer::ZERO {
            line = line.into_iter().map(|entry| -entry).collect();
        }

        let line_height = height(row, &line);
        let rays = self.rays.iter_mut().map(|(direction, _)| direction);
        for other in self.lines.iter_mut().chain(rays) {
            let other_height = height(row, other);
            if !other_height.is_zero() {
                *other = crossing(&line, &line_height, other, &other_height);
            }
        }
        Some(line)
    }

    fn cut_rays(&mut self, row: &[Integer], plane: usize, control: &Control) -> Result<()> {
        let heights: Vec<Integer> = self
            .rays
            .iter()
            .map(|(direction, _)| height(row, direction))
            .collect();
        let cut = Cut {
            plane,
            sides: heights.iter().map(Ring::signum).collect(),
        };

        let met = self.rays.len();
        if cut.count_below() as u64 * met as u64 > MAX_PAIRS && control.limits_work() {
            return Err(Error::Limit(format!(
                "the search for corners has met {met} and may take hours; with `--unlimited` it goes on"
            )));
        }

        // An edge of the cone has two dimensions, and each plane takes away at most one.
        let least_planes = self.rank.saturating_sub(2);
        let most = MAX_CORNERS.min(MAX_COORDINATES / row.len());
        let edges = cut.edges(&self.rays, least_planes, most, control)?;
        cut.apply(
            &mut self.rays,
            edges,
            |rays, edge| {
                let (above, _) = &rays[edge.above];
                let (below, _) = &rays[edge.below];
                crossing(above, &heights[edge.above], below, &heights[edge.below])
            },
            control,
        )
    }
}

fn height(row: &[Integer], direction: &[Integer]) -> Integer {
    sum_of_products(row.iter().zip(direction))
}

/// The combination of two directions, positive in the second, whose height is zero.
fn crossing(
    above: &[Integer],
    above_height: &Integer,
    other: &[Integer],
    other_height: &Integer,
) -> Direction {
    let mut direction: Direction = other
        .iter()
        .zip(above)
        .map(|(a, b)| Ring::cross(a, above_height, other_height, b))
        .collect();
    make_primitive(&mut direction);
    direction
}
