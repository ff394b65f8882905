//! The equilibria that have passed the checker, one for each way in which the game is played.

use std::cmp::Ordering;

use rustc_hash::FxHashSet;

use super::layout::Layout;
use super::talk::shortened;
use crate::set::{Completeness, EquilibriumSet, Piece, Reason, maximal};
use selten_game::continuous_types::{Profile, schedules};
use selten_math::elementary::Point;
use selten_math::{Error, Rational, Real, Result};
use selten_verify::Checked;
use selten_verify::equilibrium::continuous_types::{TypesEquilibrium, check};

/// Floats that differ by a smaller share are the same.
const CLOSE: f64 = 1e-7;

/// A layout, and the values of its unknowns.
#[derive(Clone, Debug)]
pub struct Solution {
    pub patterns: Vec<Vec<usize>>,
    pub values: Vec<Real>,
}

struct Corner {
    equilibrium: Checked<TypesEquilibrium>,
    solution: Solution,
    /// The numbers that say what is done on the path.
    play: Vec<Real>,
}

#[derive(Default)]
pub struct Outcomes {
    corners: Vec<Corner>,
    /// Each by the places of its corners.
    pub continua: Vec<Vec<usize>>,
    pub hides_continuum: bool,
    pub completeness: Completeness,
    /// The faces that have been solved, by the actions that they use.
    pub settled: FxHashSet<Vec<Vec<usize>>>,
    /// The values that the checker has refused, with their patterns.
    refused: Vec<Solution>,
    /// Why some candidate could not be checked.
    pub failure: Option<Error>,
}

/// Exactly, or as far as floats can tell.
pub fn are_same(a: &[Real], b: &[Real]) -> bool {
    a.len() == b.len()
        && a.iter()
            .zip(b)
            .all(|(a, b)| match a.is_exact() && b.is_exact() {
                true => a.compare(b).is_eq(),
                false => {
                    (a.to_f64() - b.to_f64()).abs()
                        <= CLOSE * a.to_f64().abs().max(b.to_f64().abs())
                }
            })
}

fn play(layout: &Layout, profile: &Profile) -> Result<Vec<Real>> {
    let control = layout.model.control;
    let constants = Point {
        values: &|own| profile.constant_or_zero(own),
        control,
    };
    let mut numbers: Vec<Real> = Vec::new();
    for schedule in schedules(layout.model.game, profile, control)? {
        numbers.push(Rational::from(schedule.decision).into());
        for run in schedule.runs {
            numbers.extend(run.low.into_iter().chain(run.high));
            for (action, odds) in &run.actions {
                numbers.extend(constants.value(action)?);
                numbers.extend(constants.value(odds)?);
            }
        }
    }
    Ok(numbers)
}

impl Outcomes {
    pub fn count(&self) -> usize {
        self.corners.len()
    }

    /// Nothing if it is no equilibrium, or that cannot be decided.
    pub fn check(
        &mut self,
        layout: &Layout,
        values: &[Real],
    ) -> Result<Option<Checked<TypesEquilibrium>>> {
        let model = layout.model;
        match check(
            model.game,
            layout.profile_at(values),
            model.concept,
            model.control,
        ) {
            Err(error @ Error::Limit(_)) => {
                self.completeness.note(Reason::Refused(error.clone()));
                self.failure = Some(error);
                Ok(None)
            }
            verdict => verdict,
        }
    }

    /// The place of the equilibrium that is played as these values say, if there is one.
    pub fn admit(&mut self, layout: &Layout, values: Vec<Real>) -> Result<Option<usize>> {
        if let Some((shorter, values)) = shortened(layout, &values) {
            return self.admit(&shorter, values);
        }
        let is_known =
            |own: &Solution| own.patterns == layout.patterns && are_same(&own.values, &values);
        if self.refused.iter().any(is_known) {
            return Ok(None);
        }
        if let Some(place) = self.corners.iter().position(|own| is_known(&own.solution)) {
            return Ok(Some(place));
        }
        let play = play(layout, &layout.profile_at(&values).simplified()?)?;
        if let Some(place) = self
            .corners
            .iter()
            .position(|own| are_same(&own.play, &play))
        {
            return Ok(Some(place));
        }

        let verdict = self.check(layout, &values)?;

        let solution = Solution {
            patterns: layout.patterns.clone(),

            values,
        };
        let Some(equilibrium) = verdict else {
            self.refused.push(solution);
            return Ok(None);
        };
        self.corners.push(Corner {
            equilibrium,
            solution,
            play,
        });
        Ok(Some(self.corners.len() - 1))
    }

    /// In the order of their numbers of unknowns and then of their values, with the solution of each.
    pub fn into_set(self) -> (EquilibriumSet<TypesEquilibrium>, Vec<Solution>) {
        let mut order = Vec::from_iter(0..self.corners.len());
        order.sort_by(|&a, &b| {
            let [a, b] = [a, b].map(|own| &self.corners[own].solution.values);
            let mut signs = a.iter().zip(b).map(|(a, b)| a.compare(b));
            let first = signs.find(|sign| sign.is_ne()).unwrap_or(Ordering::Equal);
            a.len().cmp(&b.len()).then(first)
        });
        let solutions = order.iter().map(|&own| self.corners[own].solution.clone());
        let solutions = Vec::from_iter(solutions);

        let pieces = self.continua.into_iter().map(Piece::convex).collect();
        let pieces = maximal(pieces, self.corners.len());
        let corners = self.corners.into_iter().map(|own| own.equilibrium);
        let mut set = EquilibriumSet::spanned(corners.collect(), pieces);
        set.select(&order);
        set.hides_continuum = self.hides_continuum;
        (set.with_completeness(self.completeness), solutions)
    }
}
