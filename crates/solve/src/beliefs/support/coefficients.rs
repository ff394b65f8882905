//! The coefficients of the trembles, once it is chosen which classes of nodes each set believes in.
//!
//! They must put the classes' shares in a polytope at each set. Bounds on the ratios of two shares decide that exactly
//! where a set believes in two classes, and elsewhere the polytopes are halved until they do.

use std::collections::VecDeque;

use itertools::Itertools;

use super::products::{self, Bound, Solution, product};
use super::trembles::TrembleSystem;
use crate::beliefs::region::{Mix, Point, Region, centre, support};
use crate::beliefs::subsets::{is_subset, union};
use selten_math::{Rational, Result};

/// The most times that the polytopes of one choice of supports are halved.
const MAX_HALVINGS: usize = 400;

/// What the bounds on ratios say of some polytopes.
enum Attempt {
    Found(Vec<Rational>),
    Impossible,
    Inconclusive,
}

/// How much the part of one class in the joint share of two varies over a polytope.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Spread {
    width: Rational,
    middle: Rational,
    requirement: usize,
    classes: [usize; 2],
}

impl Spread {
    /// Positive where the first class has more than its middle part.
    fn side(&self, point: &Point) -> Rational {
        let [first, second] = self.classes.map(|class| &point[0][class]);
        first - &self.middle * (first + second)
    }
}

impl TrembleSystem<'_> {
    pub fn coefficients(&mut self, chosen: &[Vec<usize>]) -> Result<Option<Vec<Rational>>> {
        let mut start = self.shares.clone();
        for (region, classes) in start.iter_mut().zip(chosen) {
            region.keep_face(|point| is_subset(&support(&point[0]), classes));
        }

        // Breadth first, so that no small part uses up all the halvings.
        let mut pending = VecDeque::from([start]);
        for _ in 0..MAX_HALVINGS {
            let Some(regions) = pending.pop_front() else {
                return Ok(None);
            };
            let corners: Vec<Vec<Mix>> = regions.iter().map(Region::first_factors).collect();
            if !self.may_try()? || !leaves_room(&corners, chosen) {
                continue;
            }

            // The middles are a lucky guess. Only the whole polytopes can show that there is no solution.
            let middles: Vec<Vec<Mix>> = corners.iter().map(|own| vec![centre(own)]).collect();
            if let Attempt::Found(found) = self.attempt(&middles, chosen)? {
                return Ok(Some(found));
            }
            match self.attempt(&corners, chosen)? {
                Attempt::Found(found) => return Ok(Some(found)),
                Attempt::Impossible => continue,
                Attempt::Inconclusive => {}
            }

            // Halve the polytope in which the ratio of two shares varies most.
            let Some(spread) = widest_spread(&corners, chosen) else {
                self.gave_up = true;
                continue;
            };
            let mut upper = regions.clone();
            let mut lower = regions;
            upper[spread.requirement].cut(|point| spread.side(point), self.control)?;
            lower[spread.requirement].cut(|point| -spread.side(point), self.control)?;
            pending.extend([upper, lower]);
        }
        self.gave_up |= !pending.is_empty();
        Ok(None)
    }

    /// Tries coefficients that keep each ratio of two shares within its range over each hull.
    fn attempt(&self, hulls: &[Vec<Mix>], chosen: &[Vec<usize>]) -> Result<Attempt> {
        let bounds = self.bounds(hulls, chosen);
        Ok(
            match products::solve(bounds, self.trembles.len(), self.control)? {
                Solution::Found(values) => match self.adjusted(values, chosen) {
                    Some(found) => Attempt::Found(found),
                    None => Attempt::Inconclusive,
                },
                Solution::Impossible => Attempt::Impossible,
                Solution::Unknown => Attempt::Inconclusive,
            },
        )
    }

    /// The greatest ratio of each two shares in each hull, with all the chosen shares positive.
    fn bounds(&self, hulls: &[Vec<Mix>], chosen: &[Vec<usize>]) -> Vec<Bound> {
        let mut bounds = Vec::new();
        for (requirement, (corners, classes)) in hulls.iter().zip(chosen).enumerate() {
            let pairs = classes.iter().cartesian_product(classes);
            for (&above, &below) in pairs.filter(|(above, below)| above != below) {
                let Some(limit) = greatest_ratio(corners, above, below) else {
                    continue;
                };

                // The limit is reached only if the face on which it is tight has every chosen class.
                let mut on_face = Vec::new();
                for corner in corners
                    .iter()
                    .filter(|own| own[above] == &limit * &own[below])
                {
                    on_face = union(&on_face, &support(corner));
                }
                bounds.push(Bound {
                    powers: self.ratio(requirement, above, below),
                    limit,
                    strict: on_face != *classes,
                });
            }
        }
        bounds
    }

    /// Each limit, with the chosen shares as these coefficients make them.
    fn excesses(&self, values: &[Rational], chosen: &[Vec<usize>]) -> Vec<Rational> {
        let mut excesses = Vec::new();
        for (requirement, classes) in chosen.iter().enumerate() {
            let powers = &self.powers[requirement];
            for limit in &self.requirements[requirement].limits {
                let terms = classes
                    .iter()
                    .map(|&c| &limit[c] * product(values, &powers[c]));
                excesses.push(terms.sum());
            }
        }
        excesses
    }

    /// The coefficients if they meet every limit, or do once one of them is changed.
    fn adjusted(&self, values: Vec<Rational>, chosen: &[Vec<usize>]) -> Option<Vec<Rational>> {
        let now = self.excesses(&values, chosen);
        let Some(broken) = now.iter().position(Rational::is_positive) else {
            return Some(values);
        };
        for tremble in 0..values.len() {
            // The broken limit is linear in each coefficient, so two values show where it is 0.
            let mut changed = values.clone();
            changed[tremble] = Rational::ZERO;
            let without = self.excesses(&changed, chosen).swap_remove(broken);
            let root = (&values[tremble] * &without).checked_div(&(&without - &now[broken]));
            let Some(root) = root.filter(Rational::is_positive) else {
                continue;
            };
            changed[tremble] = root;
            if !self
                .excesses(&changed, chosen)
                .iter()
                .any(Rational::is_positive)
            {
                return Some(changed);
            }
        }
        None
    }
}

/// Whether each chosen class has a positive share somewhere in its hull.
fn leaves_room(hulls: &[Vec<Mix>], chosen: &[Vec<usize>]) -> bool {
    for (corners, classes) in hulls.iter().zip(chosen) {
        for &class in classes {
            if !corners.iter().any(|corner| corner[class].is_positive()) {
                return false;
            }
        }
    }
    true
}

/// Nothing if it has no bound.
fn greatest_ratio(corners: &[Mix], above: usize, below: usize) -> Option<Rational> {
    let mut greatest = None;
    for corner in corners.iter().filter(|corner| corner[above].is_positive()) {
        greatest = greatest.max(Some(corner[above].checked_div(&corner[below])?));
    }
    greatest
}

/// Nothing if no ratio varies at a set that believes in three classes or more.
fn widest_spread(hulls: &[Vec<Mix>], chosen: &[Vec<usize>]) -> Option<Spread> {
    let mut widest = None;
    for (requirement, classes) in chosen.iter().enumerate() {
        if classes.len() <= 2 {
            continue;
        }
        for (place, &first) in classes.iter().enumerate() {
            for &second in &classes[..place] {
                let corners = hulls[requirement].iter();
                let parts = corners.filter_map(|c| c[first].checked_div(&(&c[first] + &c[second])));
                let (low, high) = parts.minmax().into_option().unwrap_or_default();
                widest = widest.max(Some(Spread {
                    width: &high - &low,
                    middle: (low + high) / Rational::from(2),
                    requirement,
                    classes: [first, second],
                }));
            }
        }
    }
    widest.filter(|spread| spread.width.is_positive())
}
