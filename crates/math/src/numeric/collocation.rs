//! Integrals and differential equations against a weight, dy = rate · d(weight), by collocation on each piece of a
//! curve. The weight is differentiated as a polynomial, so that a cdf serves without its density. Leaving out a
//! piece's first point damps stiff equations, as Radau methods do (Hairer and Wanner, volume II, IV.5).

use std::sync::LazyLock;

use super::curve::{BASIS, sample};
use super::{Accuracy, Curve, Equations, Linearization, Newton, Scalar, max_norm, root};
use crate::linear::Lu;
use crate::{Error, Result};

const MAX_NEWTON_STEPS: usize = 12;

/// dy / d(weight), from the setting, the weight and y.
type Rate<'a> = &'a dyn Fn(f64, f64, f64) -> Result<f64>;

/// The matrix that gives the slopes at every point but the first from the values there, if the first value is zero.
static DIFFERENTIATION: LazyLock<Vec<f64>> = LazyLock::new(|| {
    let rows = BASIS.slopes[1..].iter();
    rows.flat_map(|row| &row[1..]).copied().collect()
});

static ANTIDERIVATIVE: LazyLock<Lu> = LazyLock::new(|| {
    Lu::new(DIFFERENTIATION.clone(), BASIS.degree()).expect("slopes determine a polynomial")
});

impl Curve {
    /// The integral of `f` against `weight`, from the first of `breaks` up to each point.
    pub fn integral(
        f: Scalar,
        weight: Scalar,
        breaks: &[f64],
        accuracy: Accuracy,
    ) -> Result<Curve> {
        Curve::grow(0.0, breaks, accuracy, &|points, start| {
            let weights = sample(weight, points)?;
            let mut rates = sample(f, points)?;
            if hides_a_kink(points, &rates, &weights, accuracy.tolerance) {
                return Ok(None);
            }
            for (rate, slope) in rates.iter_mut().zip(BASIS.differentiate(&weights)) {
                *rate *= slope;
            }
            let mut values = vec![start; points.len()];
            for (value, gain) in values[1..]
                .iter_mut()
                .zip(ANTIDERIVATIVE.solve(&rates[1..]))
            {
                *value += gain;
            }
            Ok(Some(values))
        })
    }

    /// The solution of dy = `rate`(`setting`(x), `weight`(x), y) · d`weight`(x) that is `start` at the first of `breaks`.
    pub fn solution(
        setting: Scalar,
        rate: Rate,
        weight: Scalar,
        start: f64,
        breaks: &[f64],
        accuracy: Accuracy,
    ) -> Result<Curve> {
        Curve::grow(start, breaks, accuracy, &|points, start| {
            let weights = sample(weight, points)?;
            let settings = sample(setting, points)?;
            if hides_a_kink(points, &settings, &weights, accuracy.tolerance) {
                return Ok(None);
            }
            let piece = Collocation {
                rate,
                slopes: BASIS.differentiate(&weights),
                settings,
                weights,
                nudge: 1e4 * accuracy.tolerance + 1e-10 * start.abs(),
                values: vec![start; points.len()],
                trials: 0,
            };
            piece.solve(accuracy)
        })
    }

    /// As [`Curve::solution`] from `low` to `high`, where the weight is the logarithm of a measure that vanishes at
    /// `low`. Such an equation forgets where it started, so it starts just past `low`, at `setting`.
    pub fn solution_from_nothing(
        setting: Scalar,
        rate: Rate,
        weight: Scalar,
        (low, high): (f64, f64),
        accuracy: Accuracy,
    ) -> Result<Curve> {
        // The measure may stay zero for a while.
        let margin = |from: f64| 1e-13 * (high - low) + 256.0 * f64::EPSILON * from.abs();
        let mut floor = low;
        if !weight(low + margin(low))?.is_finite() {
            floor = root(
                &|x| Ok(if weight(x)?.is_finite() { 1.0 } else { -1.0 }),
                low,
                high,
            )?;
        }

        // Pieces grow geometrically from there, since the weight is a logarithm.
        let mut breaks = Vec::new();
        let mut offset = margin(floor);
        while floor + offset < high {
            breaks.push(floor + offset);
            offset *= 4.0;
        }
        breaks.push(high);

        let mut curve = Curve::fit(setting, &[low, breaks[0]], accuracy)?;
        let rest = Curve::solution(setting, rate, weight, curve.end(), &breaks, accuracy)?;
        curve.error += (curve.end() - setting(floor)?).abs();
        curve.append(rest);
        Ok(curve)
    }

    /// The mean of `f` from the start of the range up to each point, under the measure whose logarithm is `ln_measure`.
    pub fn running_mean(
        f: Scalar,
        ln_measure: Scalar,
        range: (f64, f64),
        accuracy: Accuracy,
    ) -> Result<Curve> {
        let rate: Rate = &|value, _, mean| Ok(value - mean);
        Curve::solution_from_nothing(f, rate, ln_measure, range, accuracy)
    }
}

/// A differential equation at the points of one piece. The unknowns are its values at all of them but the first.
struct Collocation<'a> {
    rate: Rate<'a>,
    settings: Vec<f64>,
    weights: Vec<f64>,
    /// Those of the weight.
    slopes: Vec<f64>,
    /// The step of a finite difference in y.
    nudge: f64,
    /// The last that were tried, with the first.
    values: Vec<f64>,
    trials: usize,
}

impl Collocation<'_> {
    /// The values at all the points, or nothing if the piece is too wide for Newton's method.
    fn solve(mut self, accuracy: Accuracy) -> Result<Option<Vec<f64>>> {
        let tolerance = accuracy.tolerance + 1e-14 * self.values[0].abs();
        let newton = Newton::unguarded(MAX_NEWTON_STEPS, tolerance);
        let guess = self.values[1..].to_vec();
        match newton.solve(&mut self, guess, accuracy.control) {
            Ok(found) => {
                self.values[1..].copy_from_slice(&found.point);
                Ok(found.has_converged.then_some(self.values))
            }
            // A trial value may leave the function's domain although the solution does not.
            Err(Error::Invalid(_)) if self.trials > 1 => Ok(None),
            Err(error) => Err(error),
        }
    }
}

impl Equations for Collocation<'_> {
    fn linearize(&mut self, point: &[f64]) -> Result<Linearization> {
        self.trials += 1;
        self.values[1..].copy_from_slice(point);
        let mut residual = BASIS.differentiate(&self.values);
        residual.remove(0);
        let mut jacobian = DIFFERENTIATION.clone();
        for (k, &y) in point.iter().enumerate() {
            let setting = self.settings[k + 1];
            let weight = self.weights[k + 1];
            let here = (self.rate)(setting, weight, y)?;
            let lower = (self.rate)(setting, weight, y - self.nudge)?;
            residual[k] -= self.slopes[k + 1] * here;
            jacobian[k * point.len() + k] -= self.slopes[k + 1] * (here - lower) / self.nudge;
        }
        Ok(Linearization { residual, jacobian })
    }

    fn norm(&self, error: &[f64]) -> f64 {
        max_norm(error)
    }
}

/// Whether a function bends between a piece's first two points, where collocation does not look, by enough to matter.
fn hides_a_kink(points: &[f64], values: &[f64], weights: &[f64], tolerance: f64) -> bool {
    if points[1] - points[0] < 1e3 * f64::EPSILON * points[0].abs() {
        return false;
    }
    // The first value's distance from the polynomial through the others is a multiple of the highest coefficient.
    let coefficients = BASIS.coefficients(values);
    let highest = coefficients[BASIS.degree()].abs() - 64.0 * f64::EPSILON * coefficients[0].abs();
    let distance = 2.0 * BASIS.degree() as f64 * highest;
    distance * (weights[1] - weights[0]).abs().min(1.0) > 16.0 * tolerance
}
