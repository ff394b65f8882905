//! The double description method (Motzkin, Raiffa, Thompson and Thrall, 1953; Fukuda and Prodon, 1996).
//!
//! A cone is kept as its lines and extreme rays, and cut by one half-space at a time. Each edge that crosses the cut
//! gives a new ray. Two rays share an edge if no third is tight wherever both are, so degeneracy costs nothing extra.

use super::{Bits, unit};
use crate::linear::{make_primitive, sum_of_products};
use crate::pivot::Ring;
use crate::{Control, Error, Integer, Result};

/// The most corners that a polyhedron may have, at the end or on the way.
pub const MAX_CORNERS: usize = 500_000;
/// The most that those corners times the dimension may be, which bounds the memory.
const MAX_COORDINATES: usize = 32_000_000;
/// Unless work is unlimited, a cut is refused if it must compare more pairs of rays than this.
const MAX_PAIRS: usize = 4_000_000_000;

pub(super) struct Ray {
    pub direction: Vec<Integer>,
    pub tight: Bits,
}

pub(super) struct Cone {
    pub lines: Vec<Vec<Integer>>,
    pub rays: Vec<Ray>,
    /// The dimension of the space that the rays were first spread over.
    rank: usize,
    cuts: Bits,
}

impl Cone {
    pub fn whole(dimension: usize) -> Cone {
        let lines = (0..dimension).map(|index| unit(dimension, index)).collect();
        Cone {
            lines,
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

    /// Removes a line that crosses the row's plane, if one does, and slides everything else along it into the plane.
    fn take_line(&mut self, row: &[Integer]) -> Option<Vec<Integer>> {
        let index = self
            .lines
            .iter()
            .position(|line| !product(row, line).is_zero())?;
        let mut line = self.lines.remove(index);
        if product(row, &line) < Integer::ZERO {
            line.iter_mut().for_each(|entry| *entry = -&*entry);
        }
        let height = product(row, &line);
        for other in self
            .lines
            .iter_mut()
            .chain(self.rays.iter_mut().map(|ray| &mut ray.direction))
        {
            let own = product(row, other);
            if !own.is_zero() {
                *other = crossing(&line, &height, other, &own);
            }
        }
        Some(line)
    }

    /// Keeps the part where `row · x ≥ 0`, and calls that inequality `name`.
    pub fn cut(&mut self, row: &[Integer], name: usize, control: &Control) -> Result<()> {
        if let Some(direction) = self.take_line(row) {
            self.rays.iter_mut().for_each(|ray| ray.tight.insert(name));
            self.rays.push(Ray {
                direction,
                tight: self.cuts.clone(),
            });
            self.rank += 1;
        } else {
            let heights: Vec<Integer> = self
                .rays
                .iter()
                .map(|ray| product(row, &ray.direction))
                .collect();
            let crossings = self.crossings(&heights, control)?;
            let old = std::mem::take(&mut self.rays).into_iter().zip(heights);
            let all = old.filter(|(_, height)| *height >= Integer::ZERO);
            for (mut ray, height) in
                all.chain(crossings.into_iter().map(|ray| (ray, Integer::ZERO)))
            {
                if height.is_zero() {
                    ray.tight.insert(name);
                }
                self.rays.push(ray);
            }
        }
        self.cuts.insert(name);
        Ok(())
    }

    /// Where the edges from rays of negative height to rays of positive height reach zero.
    fn crossings(&self, heights: &[Integer], control: &Control) -> Result<Vec<Ray>> {
        let kept = heights
            .iter()
            .filter(|height| **height >= Integer::ZERO)
            .count();
        if (heights.len() - kept) * heights.len() > MAX_PAIRS && control.limits_work() {
            let met = heights.len();
            let message = format!(
                "the search for corners has met {met} and may take hours; with `--unlimited` it goes on"
            );
            return Err(Error::Limit(message));
        }
        let mut found = Vec::new();
        let mut near: Vec<(usize, Bits)> = Vec::new();
        for (index, low) in self
            .rays
            .iter()
            .enumerate()
            .filter(|&(index, _)| heights[index] < Integer::ZERO)
        {
            // An edge lies on `rank − 2` planes at least, and so does any ray that disproves one.
            let others = self
                .rays
                .iter()
                .enumerate()
                .filter(|&(other, _)| other != index);
            let close =
                others.filter(|(_, ray)| ray.tight.count_common(&low.tight) + 2 >= self.rank);
            near.clear();
            near.extend(close.map(|(other, ray)| (other, ray.tight.intersection(&low.tight))));
            for (high, shared) in near
                .iter()
                .filter(|(high, _)| heights[*high] > Integer::ZERO)
            {
                if !near
                    .iter()
                    .any(|(third, its)| third != high && shared.is_subset(its))
                {
                    let direction = crossing(
                        &self.rays[*high].direction,
                        &heights[*high],
                        &low.direction,
                        &heights[index],
                    );
                    found.push(Ray {
                        direction,
                        tight: shared.clone(),
                    });
                    control.check()?;
                }
            }
            let most = MAX_CORNERS.min(MAX_COORDINATES / low.direction.len());
            if kept + found.len() > most {
                return Err(Error::Limit(format!(
                    "the search met more than {most} corners, which is the limit at this size"
                )));
            }
            control.check()?;
        }
        Ok(found)
    }
}

fn product(row: &[Integer], direction: &[Integer]) -> Integer {
    sum_of_products(row.iter().zip(direction))
}

/// The combination of two directions, positive in the second, whose height is zero.
fn crossing(
    high: &[Integer],
    high_by: &Integer,
    other: &[Integer],
    other_by: &Integer,
) -> Vec<Integer> {
    let mut direction: Vec<Integer> = other
        .iter()
        .zip(high)
        .map(|(a, b)| Ring::cross(a, high_by, other_by, b))
        .collect();
    make_primitive(&mut direction);
    direction
}
