//! A user's cdf as a smooth table of its logarithm.
//!
//! A cdf such as `1 - exp(-v^2)` loses its digits toward its lower end, and yet the low bids depend on ratios of its
//! values there. So its rounding is measured, from close points (compare Moré and Wild, "Estimating computational noise", 2011).
//! The table follows the cdf no closer than that, and where too few digits are left a power of the value takes over.

use super::Function;
use selten_math::numeric::{Accuracy, Curve};
use selten_math::{Control, Result};

/// The most rounding, as a share of the cdf, at which it is believed.
const MAX_NOISE: f64 = 1e-8;
const TOLERANCE: f64 = 1e-14;
/// The table ends this share of the width of the support above the floor, or higher.
const LEAST_HEIGHT: f64 = 1e-13;
const LEAST_CHANCE: f64 = 1e-290;

#[derive(Debug)]
pub(super) struct Tabulated {
    /// The value at which the cdf starts to rise.
    pub floor: f64,
    /// An estimate of how far a low bid may be moved by what the table could not see.
    pub error: f64,
    curve: Curve,
    tail: Tail,
}

/// Below the table the cdf is in proportion to t^power · exp(rate · t), where t is 0 at the floor and 1 at the table.
#[derive(Debug)]
struct Tail {
    power: f64,
    rate: f64,
    /// How far it may move a bid.
    error: f64,
}

/// A value, and the rounding of the cdf there as a share of it.
#[derive(Clone, Copy)]
struct Probe {
    value: f64,
    noise: f64,
}

fn ln_at(cdf: &Function, value: f64) -> Result<f64> {
    Ok(cdf.at(&[value], "cdf")?.max(0.0).ln())
}

fn probe(cdf: &Function, floor: f64, height: f64) -> Result<Probe> {
    // The points are so close that the logarithm is a parabola, and uneven, so that their roundings do not line up.
    const SHARES: [f64; 9] = [0.0, 0.47, 1.0, 0.113, 0.229, 0.359, 0.613, 0.743, 0.887];
    let value = floor + height;
    let span = (1e-6 * height).max(64.0 * f64::EPSILON * value.abs());
    let points = SHARES.map(|share| value + share * span);
    let mut chances = Vec::new();
    for point in points {
        chances.push(cdf.at(&[point], "cdf")?);
    }

    // A cdf that underflows, or that is tiny and stands still, is all rounding.
    let underflows = chances.iter().any(|&chance| chance < LEAST_CHANCE);
    if underflows || (chances[0] < 1e-9 && chances[2] == chances[0]) {
        return Ok(Probe {
            value,
            noise: f64::INFINITY,
        });
    }

    // The first three points fix the parabola, and the noise is how far the others miss it.
    let rises: Vec<_> = chances
        .iter()
        .map(|chance| (chance / chances[0]).ln())
        .collect();
    let slope = rises[1] / (points[1] - value);
    let bend = (rises[2] / (points[2] - value) - slope) / (points[2] - points[1]);
    let mut noise: f64 = 0.0;
    for (point, rise) in points.iter().zip(&rises).skip(3) {
        let parabola = (point - value) * (slope + bend * (point - points[1]));
        noise = noise.max((rise - parabola).abs());
    }
    Ok(Probe { value, noise })
}

/// Down from `high`, each half as far from the floor as the last, for as long as the cdf can be believed.
fn probes(cdf: &Function, floor: f64, high: f64) -> Result<Vec<Probe>> {
    let least = LEAST_HEIGHT * (high - floor) + 1e5 * f64::EPSILON * floor.abs();
    let mut found = vec![Probe {
        value: high,
        noise: 0.0,
    }];

    // Kinks are at round numbers, and would pass for noise.
    let mut height = 0.618_034 * (high - floor);
    while height > least {
        let next = probe(cdf, floor, height)?;
        if next.noise > MAX_NOISE {
            let believed = found[found.len() - 1].value - floor;
            found.extend(last_believed(cdf, floor, height, believed)?);
            break;
        }
        found.push(next);
        height /= 2.0;
    }
    Ok(found)
}

/// Bisects between a height at which the cdf is `noisy` and one at which it is `believed`.
fn last_believed(
    cdf: &Function,
    floor: f64,
    mut noisy: f64,
    mut believed: f64,
) -> Result<Option<Probe>> {
    let mut last = None;
    for _ in 0..10 {
        let middle = noisy.midpoint(believed);
        let Probe { value, noise } = probe(cdf, floor, middle)?;
        if noise <= MAX_NOISE {
            believed = middle;
            last = Some(Probe {
                value,
                noise: MAX_NOISE,
            });
        } else {
            noisy = middle;
        }
    }
    Ok(last)
}

impl Tail {
    /// It passes through the `start` of the table and two points near it, between which the cdf grows little.
    fn new(curve: &Curve, floor: f64, start: f64, high: f64) -> Tail {
        let height = start - floor;
        let rise = |step: f64| curve.at(start + step * height) - curve.at(start);
        let mut step = ((high - start) / height / 2.0).min(0.5);
        while rise(step) > 1.0 {
            step /= 2.0;
        }
        let power =
            (2.0 * rise(step) - rise(2.0 * step)) / (2.0 * step.ln_1p() - (2.0 * step).ln_1p());
        let rate = (rise(step) - power * step.ln_1p()) / step;

        // Keep the power positive, so that the cdf reaches 0, and with it the elasticity at the table.
        let elasticity = (power + rate).max(1e-2);
        let power = power.max(elasticity.min(1.0) / 2.0);
        let rate = elasticity - power;

        // A bid is shaded by about the height over the elasticity, which a plain power would keep constant.
        let error = height * rate.abs() / (elasticity * (elasticity + power));
        Tail { power, rate, error }
    }
}

impl Tabulated {
    /// The cdf is 0 from `low` up to `last_zero`, which may be by rounding alone.
    pub fn new(
        cdf: &Function,
        low: f64,
        last_zero: f64,
        high: f64,
        control: &Control,
    ) -> Result<Tabulated> {
        // The cdf really starts late if it can be believed soon after that.
        let mut floor = last_zero;
        let mut found = probes(cdf, floor, high)?;
        if low < floor && floor - low < 8.0 * (found[found.len() - 1].value - floor) {
            floor = low;
            found = probes(cdf, floor, high)?;
        }
        found.reverse();

        // Fit a piece between each two probes, no closer than their noise.
        let ln_all = ln_at(cdf, high)?;
        let ln_chance = |value: f64| Ok(ln_at(cdf, value)? - ln_all);
        let start = found[0].value;
        let mut accuracy = Accuracy {
            tolerance: TOLERANCE,
            control,
        };
        let mut curve = Curve::fit(&ln_chance, &[start], accuracy)?;
        let mut error: f64 = 0.0;
        for ends in found.windows(2) {
            let noise = ends[0].noise.max(ends[1].noise);
            let breaks = [ends[0].value, ends[1].value];
            accuracy.tolerance = TOLERANCE + 16.0 * noise;
            curve.append(Curve::fit(&ln_chance, &breaks, accuracy)?);
            error = error.max(noise * (ends[0].value - floor));
        }

        let tail = Tail::new(&curve, floor, start, high);
        Ok(Tabulated {
            floor,
            error: error + tail.error,
            curve,
            tail,
        })
    }

    pub fn density(&self, value: f64) -> f64 {
        let start = self.curve.breaks()[0];
        let growth = match value {
            _ if value >= start => self.curve.slope(value),
            _ if value <= self.floor => 0.0,
            _ => self.tail.power / (value - self.floor) + self.tail.rate / (start - self.floor),
        };
        growth.max(0.0) * self.ln_cdf(value).exp()
    }

    pub fn ln_cdf(&self, value: f64) -> f64 {
        let start = self.curve.breaks()[0];
        if value >= start {
            return self.curve.at(value).min(0.0);
        }
        let t = ((value - self.floor) / (start - self.floor)).max(0.0);
        self.curve.at(start) + self.tail.power * t.ln() + self.tail.rate * (t - 1.0)
    }
}
