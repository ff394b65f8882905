//! Integrals and differential equations against a weight, dy = rate · d(weight), by collocation on each piece of a
//! curve. The weight is differentiated as a polynomial, so that a cdf serves without its density. Leaving out a
//! piece's first point damps stiff equations, as Radau methods do (Hairer and Wanner, volume II, IV.5).

use std::sync::LazyLock;

use super::curve::BASIS;
use super::{Accuracy, Curve, Scalar};
use crate::linear::Lu;
use crate::{Error, Result};

const MAX_NEWTON_STEPS: usize = 12;

/// The slopes at every point but the first, from the values there, less a diagonal.
fn collocation(diagonal: &[f64]) -> Option<Lu> {
    let size = BASIS.degree();
    let mut matrix: Vec<f64> = BASIS.slopes[1..]
        .iter()
        .flat_map(|row| &row[1..])
        .copied()
        .collect();
    diagonal
        .iter()
        .enumerate()
        .for_each(|(k, entry)| matrix[k * size + k] -= entry);
    Lu::new(matrix, size)
}

static ANTIDERIVATIVE: LazyLock<Option<Lu>> = LazyLock::new(|| collocation(&[]));

fn sample(f: Scalar, points: &[f64]) -> Result<Vec<f64>> {
    points.iter().map(|&x| f(x)).collect()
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

impl Curve {
    /// The integral of `f` against `weight`, from the first of `breaks` up to each point.
    pub fn integral(
        f: Scalar,
        weight: Scalar,
        breaks: &[f64],
        accuracy: Accuracy,
    ) -> Result<Curve> {
        let step = |points: &[f64], start: f64| {
            let weights = sample(weight, points)?;
            let values = sample(f, points)?;
            if hides_a_kink(points, &values, &weights, accuracy.tolerance) {
                return Ok(None);
            }
            let slopes = BASIS.differentiate(&weights);
            let rates: Vec<f64> = values
                .iter()
                .zip(&slopes)
                .map(|(value, slope)| value * slope)
                .collect();
            let Some(antiderivative) = &*ANTIDERIVATIVE else {
                return Ok(None);
            };
            let gains: Vec<f64> = std::iter::once(0.0)
                .chain(antiderivative.solve(&rates[1..]))
                .collect();
            Ok(Some(gains.iter().map(|gain| start + gain).collect()))
        };
        Curve::grow(&step, 0.0, breaks, accuracy)
    }

    /// The solution of dy = `rate`(`setting`(x), `weight`(x), y) · d`weight`(x) that is `start` at the first of `breaks`.
    pub fn solution(
        setting: Scalar,
        rate: &dyn Fn(f64, f64, f64) -> Result<f64>,
        weight: Scalar,
        start: f64,
        breaks: &[f64],
        accuracy: Accuracy,
    ) -> Result<Curve> {
        let step = |points: &[f64], start: f64| {
            let weights = sample(weight, points)?;
            let settings = sample(setting, points)?;
            if hides_a_kink(points, &settings, &weights, accuracy.tolerance) {
                return Ok(None);
            }
            let slopes = BASIS.differentiate(&weights);
            let mut values = vec![start; points.len()];
            let nudge = 1e4 * accuracy.tolerance + 1e-10 * start.abs();
            for round in 0..MAX_NEWTON_STEPS {
                let mut residuals = BASIS.differentiate(&values).split_off(1);
                let mut diagonal = Vec::new();
                for k in 1..points.len() {
                    let at = |y: f64| rate(settings[k], weights[k], y);
                    let (here, lower) =
                        match at(values[k]).and_then(|here| Ok((here, at(values[k] - nudge)?))) {
                            Ok(rates) => rates,
                            // A trial value may leave the function's domain although the solution does not.
                            Err(Error::Invalid(_)) if round > 0 => return Ok(None),
                            Err(error) => return Err(error),
                        };
                    residuals[k - 1] -= slopes[k] * here;
                    diagonal.push(slopes[k] * (here - lower) / nudge);
                }
                let Some(factors) = collocation(&diagonal) else {
                    return Ok(None);
                };
                let changes = factors.solve(&residuals);
                values[1..]
                    .iter_mut()
                    .zip(&changes)
                    .for_each(|(value, change)| *value -= change);
                if changes
                    .iter()
                    .all(|change| change.abs() <= accuracy.tolerance + 1e-14 * start.abs())
                {
                    return Ok(Some(values));
                }
            }
            Ok(None)
        };
        Curve::grow(&step, start, breaks, accuracy)
    }

    /// As [`Curve::solution`] from `low` to `high`, where the weight is the logarithm of a measure that vanishes at
    /// `low`. Such an equation forgets where it started, so it starts just past `low`, at `setting`.
    pub fn solution_from_nothing(
        setting: Scalar,
        rate: &dyn Fn(f64, f64, f64) -> Result<f64>,
        weight: Scalar,
        (low, high): (f64, f64),
        accuracy: Accuracy,
    ) -> Result<Curve> {
        let mut floor = low;
        let margin = |from: f64| 1e-13 * (high - low) + 256.0 * f64::EPSILON * from.abs();
        if !weight(low + margin(low))?.is_finite() {
            floor = super::root(
                &|x| Ok(if weight(x)?.is_finite() { 1.0 } else { -1.0 }),
                low,
                high,
            )?;
        }
        let offsets = std::iter::successors(Some(margin(floor)), |offset| Some(offset * 4.0));
        let breaks: Vec<f64> = offsets
            .map(|offset| floor + offset)
            .take_while(|&x| x < high)
            .chain([high])
            .collect();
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
        Curve::solution_from_nothing(
            f,
            &|value, _, mean| Ok(value - mean),
            ln_measure,
            range,
            accuracy,
        )
    }
}
