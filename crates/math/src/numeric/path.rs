//! Follows the curve on which n equations in n + 1 unknowns hold, by its length, so that it may turn back in any of them.
//!
//! Each step predicts along the tangent, bent as the last step was, and corrects by Newton's method across it. The step
//! shrinks when the correction is slow or the tangent turns fast. A change of orientation means either a jump to another
//! curve, which a shorter step avoids, or a true bifurcation, which is crossed straight.
//!
//! A large unknown is measured against its own size. So one that runs off to infinity hides nothing that the others do,
//! and the parameter may cross the whole range of floats.
//!
//! Allgower and Georg, *Numerical Continuation Methods* (1990).

use super::newton::{Equations, Linearization, Newton, equilibrate, length};

use crate::vector::{add_scaled, dot, scale, vectorized};
use crate::{Control, Error, Result};

/// An unknown is large from about this size.
const LARGE: f64 = 4.0;
const FIRST_STEP: f64 = 0.05;
const SHORTEST_STEP: f64 = 1e-11;
/// A change of orientation that a step this short does not avoid is a bifurcation.
const BIFURCATION_STEP: f64 = 1e-7;
/// Over this length the curve is as good as straight, and a bifurcation is crossed.
const LEAP: f64 = 1e-4;
/// In one step, no unknown moves away from zero by more of its units than the first, or towards it than the second.
const OUTWARD_MOVE: f64 = 4.0 * LARGE;
const INWARD_MOVE: f64 = 0.9 * LARGE;
/// So many steps in a row that are this short follow rounding, and not the curve.
const MAX_CRAWL: usize = 300;
const CRAWL: f64 = 1e-3;
/// The turn of the tangent in radians, and the ratio of the first two corrections, at which the step keeps its length.
const EASY_TURN: f64 = 0.15;
const EASY_CONTRACTION: f64 = 0.1;

/// Newton's method converges quadratically, so a correction this small leaves a far smaller error.
const CORRECTOR: Newton = Newton {
    max_contraction: 0.5,
    ..Newton::unguarded(8, 1e-6)
};
/// At a bifurcation the Jacobian is singular, and a correction of mere rounding would lead anywhere.
const LANDING: Newton = Newton {
    rounding: 4.0 * f64::EPSILON,
    ..CORRECTOR
};

/// n equations in n + 1 unknowns, of which the last is the parameter.
pub trait Homotopy {
    /// Fills in the n residuals, and the n × (n + 1) Jacobian row by row. Both arrive as zeros.
    fn evaluate(&self, point: &[f64], residual: &mut [f64], jacobian: &mut [f64]);

    /// After each step, it may choose unknowns that suit the point better. It then rewrites the point and these
    /// directions by one linear map, which must keep the orientation of the curve.
    fn change_unknowns(&self, _point: &mut [f64], _directions: [&mut [f64]; 2]) {}
}

/// A place on the curve. The caller decides when to stop.
pub struct Path<'a> {
    homotopy: &'a dyn Homotopy,
    here: Place,
    /// The tangent before the last step, and that step's length.
    earlier_tangent: Vec<f64>,
    last_step: f64,
    step: f64,
    /// How many short steps there have been in a row.
    crawled: usize,
    /// A place close ahead that has the other orientation.
    beyond: Option<Place>,
}

struct Place {
    point: Vec<f64>,
    /// Of length 1, in the units of the point.
    tangent: Vec<f64>,
    orientation: bool,
    contraction: f64,
}

impl Place {
    fn longest_step(&self) -> f64 {
        let mut longest = f64::INFINITY;
        for (&own, slope) in self.point.iter().zip(&self.tangent) {
            let allowed = if own.signum() == slope.signum() {
                OUTWARD_MOVE
            } else {
                INWARD_MOVE
            };
            longest = longest.min(allowed * unit(own) / slope.abs());
        }
        longest
    }

    /// The normal of the hyperplanes that the curve crosses at right angles here, in the units of the point.
    fn across(&self) -> Vec<f64> {
        in_units(&in_units(&self.tangent, &self.point), &self.point)
    }
}

impl<'a> Path<'a> {
    /// Sets out from a point on or near the curve, in the direction in which the parameter grows.
    pub fn new(homotopy: &'a dyn Homotopy, start: Vec<f64>, control: &Control) -> Result<Path<'a>> {
        let axis = last_axis(start.len());
        Path::towards(homotopy, start, &axis, control)
    }

    fn towards(
        homotopy: &'a dyn Homotopy,
        start: Vec<f64>,
        across: &[f64],
        control: &Control,
    ) -> Result<Path<'a>> {
        let here = correct(homotopy, start, across, control)?;
        let here =
            here.ok_or_else(|| Error::Failed("the path has no regular starting point".into()))?;
        let earlier_tangent = here.tangent.clone();
        Ok(Path {
            homotopy,
            here,
            earlier_tangent,
            last_step: FIRST_STEP,
            step: FIRST_STEP,
            crawled: 0,
            beyond: None,
        })
    }

    /// Finds the present place again and forgets the steps before it, as is needed after the equations have changed.
    pub fn set_out_afresh(&mut self, control: &Control) -> Result<()> {
        *self = Path::towards(
            self.homotopy,
            self.here.point.clone(),
            &self.here.across(),
            control,
        )?;
        Ok(())
    }

    pub fn point(&self) -> &[f64] {
        &self.here.point
    }

    /// The direction of travel.
    pub fn tangent(&self) -> &[f64] {
        &self.here.tangent
    }

    pub fn parameter(&self) -> f64 {
        last(&self.here.point)
    }

    /// Takes one step. If the parameter rises to `goal` within it, returns the point at which it does.
    pub fn advance(&mut self, goal: f64, control: &Control) -> Result<Option<Vec<f64>>> {
        self.step = self.step.min(self.here.longest_step());
        self.crawled = if self.step < CRAWL {
            self.crawled + 1
        } else {
            0
        };

        // The step is halved until it may be taken, and lands on the goal if it passes that.
        while self.step >= SHORTEST_STEP && self.crawled <= MAX_CRAWL {
            let Some((next, strain)) = self.propose(goal, control)? else {
                self.step /= 2.0;
                continue;
            };
            let mut landed = None;
            if self.parameter() < goal && goal <= last(&next.point) {
                landed = self.land(&next, goal, control)?;
                if landed.is_none() {
                    self.step /= 2.0;
                    continue;
                }
            }

            // The next step is at most twice as long.
            self.earlier_tangent = std::mem::replace(&mut self.here, next).tangent;
            self.last_step = self.step;
            self.step /= strain.max(0.5);

            // The unknowns must stay as they are while another point is held in them.
            self.beyond
                .take_if(|beyond| distance(&self.here.point, &beyond.point) > 2.0 * LEAP);
            if landed.is_none() && self.beyond.is_none() {
                self.change_unknowns();
            }
            return Ok(landed);
        }
        Err(Error::Failed(
            "the path is too sharp to follow in floating point".into(),
        ))
    }

    /// The end of a step that may be taken, with the factor by which it was too long.
    fn propose(&mut self, goal: f64, control: &Control) -> Result<Option<(Place, f64)>> {
        // Near a bifurcation, rounding bends the curve. So it is crossed by a leap to a place that was found from afar.
        if self.step < BIFURCATION_STEP
            && let Some(beyond) = self.beyond.take()
        {
            self.step = distance(&self.here.point, &beyond.point);
            self.here.tangent.clone_from(&beyond.tangent);
            return Ok(Some((beyond, 0.0)));
        }
        let Some((next, strain)) = self.attempt(control)? else {
            return Ok(None);
        };

        // A change of orientation is first taken for a jump to another curve.
        if next.orientation != self.here.orientation && self.step >= BIFURCATION_STEP {
            if self.step <= LEAP {
                self.beyond.get_or_insert(next);
            }
            return Ok(None);
        }
        Ok((!self.may_skip(&next, goal)).then_some((next, strain)))
    }

    fn change_unknowns(&mut self) {
        let Place { point, tangent, .. } = &mut self.here;
        self.homotopy
            .change_unknowns(point, [tangent, &mut self.earlier_tangent]);
        normalize(tangent, point);
    }

    /// The end of the next step and its strain, whatever its orientation.
    fn attempt(&self, control: &Control) -> Result<Option<(Place, f64)>> {
        let here = &self.here;
        let predicted = self.predict();
        let Some(next) = correct(self.homotopy, predicted.clone(), &here.across(), control)? else {
            return Ok(None);
        };

        // Each unknown is judged where it is the smaller, lest one that comes in from afar arrive unseen.
        let nearer: Vec<f64> = here
            .point
            .iter()
            .zip(&next.point)
            .map(|(a, b)| a.abs().min(b.abs()))
            .collect();
        let before = in_units(&here.tangent, &nearer);
        let after = in_units(&next.tangent, &nearer);
        let turn = (dot(&before, &after) / length(&before) / length(&after))
            .clamp(-1.0, 1.0)
            .acos();
        let miss = length(&in_units(&difference(&next.point, &predicted), &nearer))
            / (self.step * length(&before));

        let strain = (turn.max(miss) / EASY_TURN).max((next.contraction / EASY_CONTRACTION).sqrt());
        Ok((strain <= 2.0).then_some((next, strain)))
    }

    /// Along the parabola that bends as the last step did.
    fn predict(&self) -> Vec<f64> {
        let here = &self.here;
        let mut earlier = self.earlier_tangent.clone();
        let pace = normalize(&mut earlier, &here.point);
        let bend = difference(&here.tangent, &earlier);
        let mut predicted = here.point.clone();
        add_scaled(&mut predicted, self.step, &here.tangent);
        add_scaled(
            &mut predicted,
            self.step * self.step / (2.0 * self.last_step * pace),
            &bend,
        );
        predicted
    }

    /// Whether the parameter may have risen to `goal` and turned back, all within this step.
    fn may_skip(&self, next: &Place, goal: f64) -> bool {
        let reach = self.parameter() + self.step * last(&self.here.tangent);
        let is_ahead = self.parameter() < goal && goal <= reach.max(last(&next.point));
        is_ahead && last(&next.tangent) < 0.0 && self.step > BIFURCATION_STEP
    }

    /// The point between here and `next` at which the parameter is `goal`.
    fn land(&self, next: &Place, goal: f64, control: &Control) -> Result<Option<Vec<f64>>> {
        let chord = difference(&next.point, &self.here.point);
        let mut between = self.here.point.clone();
        add_scaled(
            &mut between,
            (goal - self.parameter()) / last(&chord),
            &chord,
        );
        between[chord.len() - 1] = goal;
        let mut slice = Slice {
            homotopy: self.homotopy,
            across: &last_axis(chord.len()),
        };
        let landed = LANDING.solve(&mut slice, between.clone(), control)?;
        if !landed.has_converged || distance(&between, &landed.point) > EASY_TURN * self.step {
            return Ok((self.step <= 2.0 * LEAP).then_some(between));
        }

        // Once more, for the last digits, unless rounding has already taken over.
        let polish = Newton {
            longest_step: LANDING.tolerance,
            ..LANDING
        };
        Ok(Some(polish.solve(&mut slice, landed.point, control)?.point))
    }
}

/// The equations within a hyperplane, with each unknown in its unit.
struct Slice<'a> {
    homotopy: &'a dyn Homotopy,
    across: &'a [f64],
}

impl Equations for Slice<'_> {
    fn linearize(&mut self, point: &[f64]) -> Result<Linearization> {
        let size = point.len();
        let mut residual = vec![0.0; size];
        let mut jacobian = vec![0.0; size * size];
        let (rows, last_row) = jacobian.split_at_mut((size - 1) * size);
        self.homotopy
            .evaluate(point, &mut residual[..size - 1], rows);
        last_row.copy_from_slice(self.across);
        let units: Vec<f64> = point.iter().map(|&own| unit(own)).collect();
        vectorized(
            #[inline(always)]
            || {
                for (residual, slopes) in residual.iter_mut().zip(jacobian.chunks_exact_mut(size)) {
                    for (slope, unit) in slopes.iter_mut().zip(&units) {
                        *slope *= unit;
                    }
                    equilibrate(residual, slopes);
                }
            },
        );
        Ok(Linearization { residual, jacobian })
    }

    fn subtract(&self, point: &mut [f64], error: &[f64]) {
        for (own, error) in point.iter_mut().zip(error) {
            *own -= error * unit(*own);
        }
    }
}

/// The place of the curve in the hyperplane through `point`. Its tangent points to the same side as `across`.
fn correct(
    homotopy: &dyn Homotopy,
    point: Vec<f64>,
    across: &[f64],
    control: &Control,
) -> Result<Option<Place>> {
    let found = CORRECTOR.solve(&mut Slice { homotopy, across }, point, control)?;
    let Some(factors) = found.factors.filter(|_| found.has_converged) else {
        return Ok(None);
    };

    // The last Jacobian also gives the tangent, along which only the hyperplane's equation changes.
    let mut tangent = factors.lu.solve(&last_axis(across.len()));
    let size = length(&tangent);
    for (slope, &own) in tangent.iter_mut().zip(&found.point) {
        *slope = *slope / size * unit(own);
    }
    let orientation = factors.lu.determinant().is_sign_positive();
    let is_finite = size.is_normal() && tangent.iter().all(|own| own.is_finite());
    Ok(is_finite.then_some(Place {
        point: found.point,
        tangent,
        orientation,
        contraction: found.contraction,
    }))
}

/// The change of an unknown that counts as 1.
fn unit(value: f64) -> f64 {
    1.0 + value.abs() / LARGE
}

fn in_units(direction: &[f64], point: &[f64]) -> Vec<f64> {
    direction
        .iter()
        .zip(point)
        .map(|(change, &own)| change / unit(own))
        .collect()
}

/// Gives a direction the length 1 in the units of the point, and returns the length that it had.
fn normalize(direction: &mut [f64], point: &[f64]) -> f64 {
    let size = length(&in_units(direction, point));
    scale(direction, size.recip());
    size
}

/// In the units of the first point.
fn distance(from: &[f64], to: &[f64]) -> f64 {
    length(&in_units(&difference(to, from), from))
}

fn difference(to: &[f64], from: &[f64]) -> Vec<f64> {
    to.iter().zip(from).map(|(to, from)| to - from).collect()
}

fn last(vector: &[f64]) -> f64 {
    vector[vector.len() - 1]
}

fn last_axis(size: usize) -> Vec<f64> {
    (1..=size).map(|k| f64::from(k == size)).collect()
}
