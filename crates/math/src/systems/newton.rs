//! Newton's method in floats, for equations that may be more or fewer than their unknowns, and may depend on each other.
//!
//! Where they do, each step solves a largest regular part and leaves the other unknowns alone. Near a regular point of
//! the solutions it still converges quadratically (Deuflhard, *Newton Methods for Nonlinear Problems*, 2004).

use super::floats::{length, regular_part};
use crate::linear::Lu;
use crate::vector::{add_scaled, max, min, scale};
use crate::{Control, Result};

pub trait Equations {
    fn linearize(&mut self, point: &[f64]) -> Linearization;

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

/// A square and regular part of a Jacobian.
pub struct Factors {
    pub lu: Lu,
    rows: Vec<usize>,
    /// The unknowns that the equations determine.
    pub columns: Vec<usize>,
}

impl Newton {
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
            let Linearization { residual, jacobian } = equations.linearize(&iterate.point);
            if self.rounding > 0.0 && residual.iter().all(|own| own.abs() <= self.rounding) {
                iterate.has_converged = true;
                break;
            }
            iterate.factors = self.factor(jacobian, iterate.point.len());
            let Some(factors) = &iterate.factors else {
                break;
            };
            let error = factors.solve(&residual, iterate.point.len());
            let distance = length(&error);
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
            let all: Vec<usize> = (0..unknowns).collect();
            return Some(Factors {
                lu: Lu::new(jacobian, unknowns)?,
                rows: all.clone(),
                columns: all,
            });
        };
        let lines = jacobian
            .chunks(unknowns.max(1))
            .map(<[f64]>::to_vec)
            .collect();
        let (rows, columns) = regular_part(lines, least_pivot * magnitude(&jacobian).min(1.0));
        let mut square = Vec::with_capacity(rows.len() * columns.len());
        for row in &rows {
            square.extend(
                columns
                    .iter()
                    .map(|column| jacobian[row * unknowns + column]),
            );
        }
        Some(Factors {
            lu: Lu::new(square, rows.len())?,
            rows,
            columns,
        })
    }
}

impl Factors {
    fn solve(&self, residual: &[f64], unknowns: usize) -> Vec<f64> {
        let kept: Vec<f64> = self.rows.iter().map(|&row| residual[row]).collect();
        let mut error = vec![0.0; unknowns];
        for (&column, own) in self.columns.iter().zip(self.lu.solve(&kept)) {
            error[column] = own;
        }
        error
    }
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
