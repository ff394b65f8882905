//! A function held as polynomial pieces, which are halved until their Chebyshev series have died away
//! (Pachón, Platte and Trefethen, "Piecewise-smooth chebfuns", 2010). Kinks, jumps and singular ends need no warning.

use std::sync::LazyLock;

use super::chebyshev::{Basis, evaluate};
use super::{Scalar, max_norm, root};
use crate::{Control, Error, Result};

pub(super) static BASIS: LazyLock<Basis> = LazyLock::new(|| Basis::new(16));

/// The most pieces of one solution.
const MAX_PIECES: usize = 5_000;
/// How far past the tolerance a piece may be if halving no longer helps, because what is left is rounding.
const NOISE_ALLOWANCE: f64 = 100.0;
/// How many roundings of its argument or its value a piece may be off by.
const ROUNDINGS: f64 = 64.0 * f64::EPSILON;

/// The absolute error to aim at on each piece, and the handle that stops the work.
#[derive(Clone, Copy)]
pub struct Accuracy<'a> {
    pub tolerance: f64,
    pub control: &'a Control,
}

#[derive(Clone, Debug)]
pub struct Curve {
    pub(super) breaks: Vec<f64>,
    /// The value at each break.
    pub(super) knots: Vec<f64>,
    /// The Chebyshev coefficients of each piece.
    pub(super) pieces: Vec<Vec<f64>>,
    pub(super) error: f64,
}

/// From a piece's points and the value at the first, the values at them all; nothing if the piece is too wide.
pub(super) type Step<'a> = &'a dyn Fn(&[f64], f64) -> Result<Option<Vec<f64>>>;

pub(super) fn sample(f: Scalar, points: &[f64]) -> Result<Vec<f64>> {
    points.iter().map(|&x| f(x)).collect()
}

fn total_size(coefficients: &[f64]) -> f64 {
    coefficients.iter().map(|own| own.abs()).sum()
}

/// The distance between two points of this interval below which floats no longer tell them apart.
fn resolution(low: f64, high: f64) -> f64 {
    ROUNDINGS * low.abs().max(high.abs()) + f64::MIN_POSITIVE.sqrt()
}

/// What a piece's Chebyshev series leaves out, as its last terms suggest, beyond what rounding explains.
fn truncation_error(coefficients: &[f64], low: f64, high: f64) -> f64 {
    let tail = total_size(&coefficients[coefficients.len() - 3..]);
    let swing = total_size(&coefficients[1..]);
    let of_values = ROUNDINGS * coefficients[0].abs();
    let of_arguments = 4.0 * swing * resolution(low, high) / (high - low);
    (4.0 * tail - (of_values + of_arguments)).max(0.0)
}

impl Curve {
    /// `f` from the first of `breaks` to the last. The ones between say where to start new pieces.
    pub fn fit(f: Scalar, breaks: &[f64], accuracy: Accuracy) -> Result<Curve> {
        Curve::grow(f(breaks[0])?, breaks, accuracy, &|points, _| {
            sample(f, points).map(Some)
        })
    }

    /// Adds pieces from left to right.
    pub(super) fn grow(
        start: f64,
        breaks: &[f64],
        accuracy: Accuracy,
        step: Step,
    ) -> Result<Curve> {
        let mut curve = Curve {
            breaks: vec![breaks[0]],
            knots: vec![start],
            pieces: Vec::new(),
            error: accuracy.tolerance,
        };
        // The right end of each piece to come, with the error of the piece that it is half of.
        let mut pending = Vec::new();
        for &end in breaks[1..].iter().rev() {
            pending.push((end, f64::INFINITY));
        }
        while let Some((high, wider_error)) = pending.pop() {
            let low = curve.breaks[curve.pieces.len()];
            if high <= low {
                continue;
            }
            accuracy.control.check()?;

            // A piece is kept if its series has died away, or nearly has and halving did not help.
            let mut error = f64::INFINITY;
            if let Some(values) = step(&BASIS.points(low, high), curve.end())?
                && values.iter().all(|value| value.is_finite())
            {
                let coefficients = BASIS.coefficients(&values);
                error = truncation_error(&coefficients, low, high);
                let is_noise = error > wider_error / 2.0;
                let allowance = if is_noise { NOISE_ALLOWANCE } else { 1.0 };
                if error <= accuracy.tolerance * allowance {
                    curve.error += error + f64::EPSILON * total_size(&coefficients[1..]);
                    curve.breaks.push(high);
                    curve.knots.push(values[BASIS.degree()]);
                    curve.pieces.push(coefficients);
                    continue;
                }
            }

            // Otherwise it is halved.
            if high - low < resolution(low, high) || curve.pieces.len() + pending.len() > MAX_PIECES
            {
                return Err(Error::Failed(format!(
                    "the integration did not converge near {low:.6}"
                )));
            }
            pending.extend([(high, error), (low.midpoint(high), error)]);
        }
        curve.error += 4.0 * f64::EPSILON * max_norm(&curve.knots);
        Ok(curve)
    }

    /// Joins on a curve that starts where this one ends.
    pub fn append(&mut self, rest: Curve) {
        self.error += rest.error;
        self.breaks.extend(&rest.breaks[1..]);
        self.knots.extend(&rest.knots[1..]);
        self.pieces.extend(rest.pieces);
    }

    /// Past either end it stays at its value there.
    pub fn at(&self, x: f64) -> f64 {
        match self.breaks.partition_point(|&end| end < x) {
            0 => self.knots[0],
            next if next == self.breaks.len() || self.breaks[next] == x => {
                self.knots[next.min(self.pieces.len())]
            }
            next => {
                let low = self.breaks[next - 1];
                let high = self.breaks[next];
                evaluate(&self.pieces[next - 1], (x - low) / (high - low))
            }
        }
    }

    /// Past either end it is the slope there.
    pub fn slope(&self, x: f64) -> f64 {
        let next = self.breaks.partition_point(|&end| end < x);
        let next = next.clamp(1, self.pieces.len().max(1));
        let Some(piece) = self.pieces.get(next - 1) else {
            return 0.0;
        };

        // The derivative's series follows from the highest term down.
        let mut series = vec![0.0; piece.len() + 1];
        for k in (1..piece.len()).rev() {
            series[k - 1] = series[k + 1] + 2.0 * k as f64 * piece[k];
        }
        series[0] /= 2.0;
        let width = self.breaks[next] - self.breaks[next - 1];
        let t = ((x - self.breaks[next - 1]) / width).clamp(0.0, 1.0);
        2.0 * evaluate(&series, t) / width
    }

    /// The value at the right end.
    pub fn end(&self) -> f64 {
        self.knots[self.pieces.len()]
    }

    pub fn breaks(&self) -> &[f64] {
        &self.breaks
    }

    /// Where a rising curve reaches a height, or the end that comes nearest.
    pub fn reaches(&self, height: f64) -> Result<f64> {
        let next = self.knots.partition_point(|&knot| knot < height);
        if next == 0 || next == self.knots.len() {
            return Ok(self.breaks[next.min(self.pieces.len())]);
        }
        let piece = &self.pieces[next - 1];
        let share = root(&|t| Ok(evaluate(piece, t) - height), 0.0, 1.0)?;
        Ok(self.breaks[next - 1] + share * (self.breaks[next] - self.breaks[next - 1]))
    }

    /// An estimate of the largest error: the sum of those of the pieces.
    pub fn error(&self) -> f64 {
        self.error
    }
}
