//! Points of the unit cube at which each coordinate is at an end that its marginal pushes against, or its marginal is
//! zero. A few polynomial marginals are solved by algebra, and any others by Newton's method on the projected
//! equations (Qi and Sun, "A nonsmooth version of Newton's method", 1993).

use itertools::Itertools;

use super::quadratic::{PLACES, Place};
use crate::math::linear::Lu;
use crate::math::polynomial::Multivariate;
use crate::math::systems::System;
use crate::math::{Control, Rational, Real, Result};

/// The most unknowns, and the highest product of the marginals' degrees, that algebra takes on.
pub(super) const MAX_EXACT_UNKNOWNS: usize = 4;
const MAX_EXACT_ROOTS: usize = 100;
const STARTS: usize = 40;
const MAX_STEPS: usize = 60;

pub(super) const NUMERIC: &str = "they were found by Newton's method from several starting points";

/// Connected sets of solutions, each by the values of `outputs` at its corners.
pub(super) struct Sets {
    pub sets: Vec<Vec<Vec<Real>>>,
    pub is_complete: bool,
}

/// Nothing if the problem is too large for algebra.
pub(super) fn exactly(marginals: &[Multivariate], outputs: &[Multivariate], control: &Control) -> Result<Option<Sets>> {
    let size = marginals.len();
    if size > MAX_EXACT_UNKNOWNS || marginals.iter().map(|m| m.degree().max(1)).product::<usize>() > MAX_EXACT_ROOTS {
        return Ok(None);
    }
    let mut found = Sets { sets: Vec::new(), is_complete: true };
    for places in (0..size).map(|_| PLACES).multi_cartesian_product() {
        let mut system = System { variables: size, ..System::default() };
        for (k, place) in places.into_iter().enumerate() {
            let (above, below) = (Multivariate::variable(k), Multivariate::one() - Multivariate::variable(k));
            let (zero, pull) = match place {
                Place::Low => (above.clone(), -&marginals[k]),
                Place::Inside => (marginals[k].clone(), Multivariate::constant(Rational::ZERO)),
                Place::High => (below.clone(), marginals[k].clone()),
            };
            system.zero.push(zero);
            system.nonnegative.extend([above, below, pull]);
        }
        let solutions = system.solve(control)?;
        found.is_complete &= !solutions.undecided;
        for set in solutions.points.chunks(1).chain(solutions.continua.iter().map(|continuum| &continuum.points[..])) {
            found.sets.push(set.iter().map(|point| point.image(outputs).coordinates(control)).collect::<Result<_>>()?);
        }
    }
    Ok(Some(found))
}

/// The distinct solutions that are reached from points on the diagonal and scattered over the cube.
pub(super) fn numerically(
    size: usize,
    marginals: &dyn Fn(&[f64]) -> Vec<f64>,
    control: &Control,
) -> Result<Vec<Vec<f64>>> {
    let mut found: Vec<Vec<f64>> = Vec::new();
    for start in 0..STARTS.min(2 + 400 / size) {
        let coordinate = |k: usize| {
            (0.5 + start as f64 * 0.309_017 + (start % 2 * (k + 1) * (k + start)) as f64 * 0.414_214).fract()
        };
        if let Some(point) = newton((0..size).map(coordinate).collect(), marginals, control)?
            && !found.iter().any(|known| known.iter().zip(&point).all(|(a, b)| (a - b).abs() < 1e-6))
        {
            found.push(point);
        }
    }
    Ok(found)
}

fn newton(mut point: Vec<f64>, marginals: &dyn Fn(&[f64]) -> Vec<f64>, control: &Control) -> Result<Option<Vec<f64>>> {
    const NUDGE: f64 = 1e-7;
    let size = point.len();
    for _ in 0..MAX_STEPS {
        control.check()?;
        let (here, mut matrix) = (marginals(&point), vec![0.0; size * size]);
        for column in 0..size {
            let (mut moved, nudge) = (point.clone(), NUDGE.copysign(0.5 - point[column]));
            moved[column] += nudge;
            marginals(&moved)
                .iter()
                .enumerate()
                .for_each(|(row, there)| matrix[row * size + column] = (here[row] - there) / nudge);
        }
        let mut rhs = here.clone();
        for (k, row) in matrix.chunks_mut(size).enumerate() {
            let aim = point[k] + here[k] / row.iter().map(|slope| slope.abs()).sum::<f64>().max(f64::MIN_POSITIVE);
            if aim <= 0.0 || aim >= 1.0 {
                row.fill(0.0);
                (row[k], rhs[k]) = (1.0, aim.clamp(0.0, 1.0) - point[k]);
            }
        }
        let Some(factors) = Lu::new(matrix, size) else { return Ok(None) };
        let step = factors.solve(&rhs);
        point.iter_mut().zip(&step).for_each(|(x, change)| *x = (*x + change).clamp(0.0, 1.0));
        if step.iter().all(|change| change.abs() < 1e-13) {
            return Ok(Some(point));
        }
    }
    Ok(None)
}
