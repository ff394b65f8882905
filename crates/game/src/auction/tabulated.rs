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
    /// Below the table the cdf is in proportion to t^power · exp(rate · t), where t is 0 at the floor and 1 at the table.
    power: f64,
    rate: f64,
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
    let value = floor + height;
    // The points are so close that the logarithm is a parabola, and uneven, so that their roundings do not line up.
    let span = (1e-6 * height).max(64.0 * f64::EPSILON * value.abs());
    let points = [0.0, 0.47, 1.0, 0.113, 0.229, 0.359, 0.613, 0.743, 0.887]
        .map(|share| value + share * span);
    let chances = points
        .iter()
        .map(|&point| cdf.at(&[point], "cdf"))
        .collect::<Result<Vec<_>>>()?;
    if chances.iter().any(|&chance| chance < LEAST_CHANCE)
        || (chances[0] < 1e-9 && chances[2] == chances[0])
    {
        return Ok(Probe {
            value,
            noise: f64::INFINITY,
        });
    }
    let rise = |k: usize| (chances[k] / chances[0]).ln();
    let slope = |k: usize| rise(k) / (points[k] - value);
    let bend = (slope(2) - slope(1)) / (points[2] - points[1]);
    let mut noise: f64 = 0.0;
    for (k, point) in points.iter().enumerate().skip(3) {
        let parabola = (point - value) * (slope(1) + bend * (point - points[1]));
        noise = noise.max((rise(k) - parabola).abs());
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
        if next.noise <= MAX_NOISE {
            found.push(next);
            height /= 2.0;
            continue;
        }
        let mut last = None;
        let mut believed = found[found.len() - 1].value - floor;
        for _ in 0..10 {
            let middle = height.midpoint(believed);
            let next = probe(cdf, floor, middle)?;
            if next.noise <= MAX_NOISE {
                believed = middle;
                last = Some(Probe {
                    noise: MAX_NOISE,
                    ..next
                });
            } else {
                height = middle;
            }
        }
        found.extend(last);
        break;
    }
    Ok(found)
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

        let ln_all = ln_at(cdf, high)?;
        let ln_chance = |value: f64| Ok(ln_at(cdf, value)? - ln_all);
        let start = found[0].value;
        let mut curve = Curve::fit(
            &ln_chance,
            &[start],
            Accuracy {
                tolerance: TOLERANCE,
                control,
            },
        )?;
        let mut error: f64 = 0.0;
        for ends in found.windows(2) {
            let noise = ends[0].noise.max(ends[1].noise);
            let accuracy = Accuracy {
                tolerance: TOLERANCE + 16.0 * noise,
                control,
            };
            curve.append(Curve::fit(
                &ln_chance,
                &[ends[0].value, ends[1].value],
                accuracy,
            )?);
            error = error.max(noise * (ends[0].value - floor));
        }

        // The tail passes through the start of the table and two points near it, between which the cdf grows little.
        let height = start - floor;
        let rise = |step: f64| curve.at(start + step * height) - curve.at(start);
        let mut step = ((high - start) / height / 2.0).min(0.5);
        while rise(step) > 1.0 {
            step /= 2.0;
        }
        let power =
            (2.0 * rise(step) - rise(2.0 * step)) / (2.0 * step.ln_1p() - (2.0 * step).ln_1p());
        let rate = (rise(step) - power * step.ln_1p()) / step;
        let elasticity = (power + rate).max(1e-2);
        let power = power.max(elasticity.min(1.0) / 2.0);
        let rate = elasticity - power;
        // A bid is shaded by about the height over the elasticity, which a plain power would keep constant.
        error += height * rate.abs() / (elasticity * (elasticity + power));
        Ok(Tabulated {
            floor,
            error,
            curve,
            power,
            rate,
        })
    }

    pub fn ln_cdf(&self, value: f64) -> f64 {
        let start = self.curve.breaks()[0];
        if value >= start {
            return self.curve.at(value).min(0.0);
        }
        let t = ((value - self.floor) / (start - self.floor)).max(0.0);
        self.curve.at(start) + self.power * t.ln() + self.rate * (t - 1.0)
    }
}
