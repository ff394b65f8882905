//! Follows the curve on which n equations in n + 1 unknowns hold, by its length, so that it may turn back in any of them.
//!
//! Each step predicts along the tangent, bent as the last step was, and corrects by Newton's method across it. The step
//! shrinks when the correction is slow or the tangent turns fast. A change of orientation means either a jump to another
//! curve, which a shorter step avoids, or a true bifurcation, which is crossed straight.
//!
//! Allgower and Georg, *Numerical Continuation Methods* (1990).

use super::floats::{dot, length};
use crate::math::linear::Lu;
use crate::math::{Error, Result};

const FIRST_STEP: f64 = 0.05;
/// Relative to the size of the point, as are the next two.
const SHORTEST_STEP: f64 = 1e-12;
/// A change of orientation within a step this short is a bifurcation.
const BIFURCATION_STEP: f64 = 1e-6;
const ROUNDING: f64 = 1e-13;
/// Newton's method converges quadratically, so a correction this small leaves a far smaller error.
const TOLERANCE: f64 = 1e-6;
/// The most steps of Newton's method in one correction.
const MAX_CORRECTIONS: usize = 8;
/// The turn of the tangent in radians, and the ratio of the first two corrections, at which the step keeps its length.
const EASY_TURN: f64 = 0.15;
const EASY_CONTRACTION: f64 = 0.1;

/// n equations in n + 1 unknowns, of which the last is the parameter.
pub trait Homotopy {
    /// The number of equations.
    fn dimension(&self) -> usize;

    /// Fills in the n residuals, and the n × (n + 1) Jacobian row by row. Both arrive as zeros.
    fn evaluate(&self, point: &[f64], residual: &mut [f64], jacobian: &mut [f64]);
}

/// A place on the curve. The caller decides when to stop, and so checks for cancellation between steps.
pub struct Path<'a> {
    homotopy: &'a dyn Homotopy,
    here: Place,
    /// The change of the tangent by length, over the last step.
    bend: Vec<f64>,
    step: f64,
}

struct Place {
    point: Vec<f64>,
    tangent: Vec<f64>,
    orientation: bool,
    contraction: f64,
}

impl<'a> Path<'a> {
    /// Sets out from a point on or near the curve, in the direction in which the parameter grows.
    pub fn new(homotopy: &'a dyn Homotopy, start: Vec<f64>) -> Result<Path<'a>> {
        let bend = vec![0.0; start.len()];
        let here = correct(homotopy, start, &last_axis(bend.len()));
        let here = here.ok_or_else(|| Error::Failed("the path has no regular starting point".into()))?;
        Ok(Path { homotopy, here, bend, step: FIRST_STEP })
    }

    pub fn point(&self) -> &[f64] {
        &self.here.point
    }

    /// The direction of travel, of length 1.
    pub fn tangent(&self) -> &[f64] {
        &self.here.tangent
    }

    pub fn parameter(&self) -> f64 {
        self.here.point[self.bend.len() - 1]
    }

    /// Takes one step.
    pub fn advance(&mut self) -> Result<()> {
        self.advance_to(f64::INFINITY).map(drop)
    }

    /// Takes one step, which ends where the parameter reaches `goal` if it would rise past it. Says whether it did.
    pub fn advance_to(&mut self, goal: f64) -> Result<bool> {
        let size = 1.0 + length(&self.here.point);
        while self.step >= SHORTEST_STEP * size {
            let Some((next, strain)) = self.attempt(size) else {
                self.step /= 2.0;
                continue;
            };
            let reached = self.parameter() <= goal && goal <= next.point[self.bend.len() - 1];
            let Some(next) = (if reached { self.land(&next, goal) } else { Some(next) }) else {
                self.step /= 2.0;
                continue;
            };
            self.bend = next.tangent.iter().zip(&self.here.tangent).map(|(new, old)| (new - old) / self.step).collect();
            self.step /= strain.max(0.5);
            self.here = next;
            return Ok(reached);
        }
        Err(Error::Failed("the path is too sharp to follow in floating point".into()))
    }

    /// The end of a step, with the factor by which it was too long.
    fn attempt(&self, size: f64) -> Option<(Place, f64)> {
        let (here, step) = (&self.here, self.step);
        let predicted =
            (0..self.bend.len()).map(|k| here.point[k] + step * (here.tangent[k] + step / 2.0 * self.bend[k]));
        let predicted: Vec<f64> = predicted.collect();
        let next = correct(self.homotopy, predicted.clone(), &here.tangent)?;
        let miss = length(&next.point.iter().zip(&predicted).map(|(a, b)| a - b).collect::<Vec<_>>());
        let turn = dot(&next.tangent, &here.tangent).min(1.0).acos().max(miss / step);
        let strain = (turn / EASY_TURN).max((next.contraction / EASY_CONTRACTION).sqrt());
        let jumped = next.orientation != here.orientation && step > BIFURCATION_STEP * size;
        (strain <= 2.0 && !jumped).then_some((next, strain))
    }

    /// The place between here and `next` at which the parameter is `goal`.
    fn land(&self, next: &Place, goal: f64) -> Option<Place> {
        let last = self.bend.len() - 1;
        let share = (goal - self.parameter()) / (next.point[last] - self.parameter());
        let mut point: Vec<f64> = self.here.point.iter().zip(&next.point).map(|(a, b)| a + share * (b - a)).collect();
        point[last] = goal;
        let axis = last_axis(last + 1);
        let landed = correct(self.homotopy, point, &axis)?;
        // Once more, for the last digits, unless rounding has already taken over.
        Some(correct(self.homotopy, landed.point.clone(), &axis).unwrap_or(landed))
    }
}

fn last_axis(size: usize) -> Vec<f64> {
    (1..=size).map(|k| f64::from(k == size)).collect()
}

/// Newton's method within the hyperplane across `direction`. The new tangent points to the same side of it.
fn correct(homotopy: &dyn Homotopy, mut point: Vec<f64>, direction: &[f64]) -> Option<Place> {
    let equations = homotopy.dimension();
    let size = equations + 1;
    let (mut previous, mut contraction) = (f64::INFINITY, 0f64);
    for _ in 0..MAX_CORRECTIONS {
        let (mut residual, mut matrix) = (vec![0.0; size], vec![0.0; size * size]);
        homotopy.evaluate(&point, &mut residual[..equations], &mut matrix[..equations * size]);
        matrix[equations * size..].copy_from_slice(direction);
        let factors = Lu::new(matrix, size)?;
        let change = factors.solve(&residual);
        point.iter_mut().zip(&change).for_each(|(own, by)| *own -= by);
        let distance = length(&change);
        if distance <= TOLERANCE + ROUNDING * length(&point) {
            let mut tangent = factors.solve(&last_axis(size));
            let scale = length(&tangent);
            tangent.iter_mut().for_each(|own| *own /= scale);
            let finite = (scale + length(&point)).is_finite();
            let orientation = factors.determinant().is_sign_positive();
            return finite.then_some(Place { point, tangent, orientation, contraction });
        }
        contraction = contraction.max(distance / previous);
        if !distance.is_finite() || contraction > 0.5 {
            return None;
        }
        previous = distance;
    }
    None
}
