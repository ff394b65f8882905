//! Refuses a cdf or a utility that a user wrote, if it is not one.

use std::fmt::Display;

use super::{Function, short};
use selten_math::algebraic::{rational_between, roots_between};
use selten_math::polynomial::Polynomial;
use selten_math::{Control, Error, Rational, Result};

/// How far a cdf that is computed in floats may be from 0, from 1 or from rising.
const ROUNDING: f64 = 1e-12;
const CDF_STEPS: usize = 1024;
/// How many of those steps are searched for a jump.
const SUSPECTS: usize = 4;
const UTILITY_STEPS: u32 = 64;

fn wrong_end(wanted: u8, place: &dyn Display, found: &dyn Display) -> Error {
    Error::Invalid(format!(
        "a cdf must run from 0 to 1: this one is {found} at {place}, where it should be {wanted}"
    ))
}

fn falls(place: f64) -> Error {
    let place = short(place);
    Error::Invalid(format!(
        "a cdf must never fall, but this one falls near {place}"
    ))
}

/// Decided exactly.
pub fn require_polynomial_cdf(
    cdf: &Polynomial,
    low: &Rational,
    high: &Rational,
    control: &Control,
) -> Result<()> {
    for (wanted, end) in [(0, low), (1, high)] {
        let found = cdf.at(end);
        if found != Rational::from(i32::from(wanted)) {
            return Err(wrong_end(wanted, end, &found));
        }
    }

    // The density keeps its sign between its roots.
    let density = cdf.derivative();
    let mut turns = vec![low.clone().into()];
    turns.extend(roots_between(&density, low, high, control)?);
    turns.push(high.clone().into());
    for pair in turns.windows(2) {
        if let Some(between) = rational_between(&pair[0], &pair[1])
            && density.sign_at(&between).is_lt()
        {
            return Err(falls(between.to_f64()));
        }
    }
    Ok(())
}

#[derive(Clone, Copy)]
struct Point {
    value: f64,
    chance: f64,
}

impl Point {
    fn of(cdf: &Function, value: f64) -> Result<Point> {
        let chance = cdf.at(&[value], "cdf")?;
        Ok(Point { value, chance })
    }
}

/// Decided from samples. `value_at` maps the positions from 0 to 1 onto the support.
pub fn require_cdf(cdf: &Function, value_at: impl Fn(f64) -> f64) -> Result<()> {
    let mut points = Vec::new();
    for step in 0..=CDF_STEPS {
        points.push(Point::of(cdf, value_at(step as f64 / CDF_STEPS as f64))?);
    }
    for (wanted, end) in [(0, points[0]), (1, points[CDF_STEPS])] {
        if (end.chance - f64::from(wanted)).abs() > ROUNDING {
            return Err(wrong_end(wanted, &short(end.value), &end.chance));
        }
    }

    let rises: Vec<_> = points
        .windows(2)
        .map(|ends| ends[1].chance - ends[0].chance)
        .collect();
    if let Some(step) = rises.iter().position(|&rise| rise < -ROUNDING) {
        return Err(falls(points[step].value));
    }

    // A jump makes its step stand out from the neighbouring ones.
    let mut excesses = Vec::new();
    for (step, rise) in rises.iter().enumerate() {
        let before = rises[step.saturating_sub(1)];
        let after = rises.get(step + 1).unwrap_or(rise);
        excesses.push(2.0 * rise - before - after);
    }
    let mut suspects: Vec<usize> = (0..CDF_STEPS).collect();
    suspects.sort_by(|&a, &b| excesses[b].total_cmp(&excesses[a]));
    for &step in &suspects[..SUSPECTS] {
        require_no_jump(cdf, points[step], points[step + 1])?;
    }
    Ok(())
}

/// A jump keeps its height however its step is narrowed.
fn require_no_jump(cdf: &Function, mut low: Point, mut high: Point) -> Result<()> {
    let mut rises = [0.0; 20];
    for rise in &mut rises {
        // Keep the half that rises more.
        let middle = Point::of(cdf, low.value.midpoint(high.value))?;
        if middle.chance - low.chance > high.chance - middle.chance {
            high = middle;
        } else {
            low = middle;
        }
        *rise = high.chance - low.chance;
    }

    let [.., earlier, _, _, _, _, last] = rises;
    if last > 1e-6 && last > 0.99 * earlier {
        let place = short(high.value);
        return Err(Error::Invalid(format!(
            "the cdf of a continuous type must not jump, but this one jumps at {place}"
        )));
    }
    Ok(())
}

/// What is asked of a utility over a range of gains, besides never falling.
#[derive(Clone, Copy, PartialEq)]
pub enum Rise {
    /// It has a value throughout, and rises from the start.
    AtOnce,
    /// It may be level, or have no value.
    WhereDefined,
}

pub fn require_rising_utility(utility: &Function, low: f64, high: f64, rise: Rise) -> Result<()> {
    if low >= high {
        return Ok(());
    }
    let mut before: Option<(f64, f64)> = None;
    for step in 0..=UTILITY_STEPS {
        let gain = low + (high - low) * f64::from(step) / f64::from(UTILITY_STEPS);
        let level = match utility.at(&[gain], "utility") {
            Err(Error::Invalid(_)) if rise == Rise::WhereDefined => continue,
            level => level?,
        };
        let must_rise = rise == Rise::AtOnce && step == 1;
        if let Some((place, earlier)) = before
            && (level < earlier || (must_rise && level == earlier))
        {
            let place = short(place);
            return Err(Error::Invalid(format!(
                "a utility must rise with the gain, but this one does not just after {place}"
            )));
        }
        before = Some((gain, level));
    }
    Ok(())
}
