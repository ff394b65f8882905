//! Newton's method in floats, for equations that may be more or fewer than their unknowns, and may depend on each other.
//!
//! Where they do, each step solves a largest regular part and leaves the other unknowns alone. Near a regular point of
//! the solutions it still converges quadratically (Deuflhard, *Newton Methods for Nonlinear Problems*, 2004).

use crate::linear::{Lu, regular_part};

use crate::vector::{add_scaled, dot, max, min, scale};
use crate::{Control, Result};

pub trait Equations {
    fn linearize(&mut self, point: &[f64]) -> Result<Linearization>;

    /// The length of a step.
    fn norm(&self, error: &[f64]) -> f64 {
        length(error)
    }

    /// Undoes an error, which is given in the units of the Jacobian's columns.
    fn subtract(&self, point: &mut [f64], error: &[f64]) {
        add_scaled(point, -1.0, error);
    }
}

/// Some equations near one point.
pub struct Linearization {
    pub residual: Vec<f64>,
    /// Row by row.
    pub jacobian: Vec<f64>,
}

/// When the method stops.
pub struct Newton {
    pub max_steps: usize,
    /// It has converged after a step this short, or at residuals this small.
    pub tolerance: f64,
    pub rounding: f64,
    /// It gives up before a step longer than the first, or longer than the second times the step before.
    pub longest_step: f64,
    pub max_contraction: f64,
    /// A pivot below this is taken for zero. Without it, the Jacobian must be square and regular.
    pub least_pivot: Option<f64>,
}

/// Where the method stopped.
pub struct Iterate {
    pub point: Vec<f64>,
    pub has_converged: bool,
    /// The largest ratio of a step to the one before.
    pub contraction: f64,
    /// Those of the last Jacobian, unless it was singular or was not needed.
    pub factors: Option<Factors>,
}

/// The factors of a Jacobian, or of a square and regular part of it.
pub struct Factors {
    pub lu: Lu,
    part: Option<Part>,
}

struct Part {
    rows: Vec<usize>,
    columns: Vec<usize>,
}

impl Newton {
    /// A method for a square system that takes every step, however long, until one is as short as `tolerance`.
    pub const fn unguarded(max_steps: usize, tolerance: f64) -> Newton {
        Newton {
            max_steps,
            tolerance,
            rounding: 0.0,
            longest_step: f64::INFINITY,
            max_contraction: f64::INFINITY,
            least_pivot: None,
        }
    }
    pub fn solve(
        &self,
        equations: &mut dyn Equations,
        point: Vec<f64>,
        control: &Control,
    ) -> Result<Iterate> {
        let mut iterate = Iterate {
            point,
            has_converged: false,
            contraction: 0.0,
            factors: None,
        };
        let mut previous = f64::INFINITY;
        for _ in 0..self.max_steps {
            control.check()?;

            // The next Jacobian takes over their memory.
            iterate.factors = None;
            let Linearization { residual, jacobian } = equations.linearize(&iterate.point)?;
            if self.rounding > 0.0 && residual.iter().all(|own| own.abs() <= self.rounding) {
                iterate.has_converged = true;
                break;
            }
            iterate.factors = self.factor(jacobian, iterate.point.len());
            let Some(factors) = &iterate.factors else {
                break;
            };
            let error = factors.solve(&residual, iterate.point.len());

            // A step that is too long, or shrinks too slowly, is not taken.
            let distance = equations.norm(&error);
            iterate.has_converged = distance <= self.tolerance;
            if !iterate.has_converged {
                iterate.contraction = iterate.contraction.max(distance / previous);
                if !distance.is_finite()
                    || distance > self.longest_step
                    || iterate.contraction > self.max_contraction
                {
                    break;
                }
            }
            equations.subtract(&mut iterate.point, &error);
            if iterate.has_converged {
                break;
            }
            previous = distance;
        }
        Ok(iterate)
    }

    fn factor(&self, jacobian: Vec<f64>, unknowns: usize) -> Option<Factors> {
        let Some(least_pivot) = self.least_pivot else {
            let lu = Lu::new(jacobian, unknowns)?;
            return Some(Factors { lu, part: None });
        };
        let lines = jacobian.chunks(unknowns.max(1)).map(<[f64]>::to_vec);
        let least = least_pivot * magnitude(&jacobian).min(1.0);
        let (rows, columns) = regular_part(lines.collect(), least);
        let mut square = Vec::with_capacity(rows.len() * columns.len());
        for row in &rows {
            for column in &columns {
                square.push(jacobian[row * unknowns + column]);
            }
        }
        Some(Factors {
            lu: Lu::new(square, rows.len())?,
            part: Some(Part { rows, columns }),
        })
    }
}

impl Factors {
    /// Whether the equations determine this unknown.
    pub fn determines(&self, unknown: usize) -> bool {
        self.part
            .as_ref()
            .is_none_or(|part| part.columns.contains(&unknown))
    }

    fn solve(&self, residual: &[f64], unknowns: usize) -> Vec<f64> {
        let Some(part) = &self.part else {
            return self.lu.solve(residual);
        };
        let kept: Vec<f64> = part.rows.iter().map(|&row| residual[row]).collect();
        let mut error = vec![0.0; unknowns];
        for (&column, own) in part.columns.iter().zip(self.lu.solve(&kept)) {
            error[column] = own;
        }
        error
    }
}

pub(super) fn length(vector: &[f64]) -> f64 {
    dot(vector, vector).sqrt()
}

/// The largest entry without its sign, or not a number if some entry is not one.
pub fn max_norm(vector: &[f64]) -> f64 {
    let sizes = vector.iter().map(|entry| entry.abs());
    sizes.max_by(f64::total_cmp).unwrap_or(0.0)
}

/// Scales an equation so that its largest slope is 1. Pivots and residuals can then be compared between equations.
#[inline(always)]
pub fn equilibrate(residual: &mut f64, slopes: &mut [f64]) {
    let largest = magnitude(slopes);
    if largest.is_normal() {
        *residual /= largest;
        scale(slopes, largest.recip());
    }
}

#[inline(always)]
fn magnitude(values: &[f64]) -> f64 {
    max(values).max(-min(values))
}
