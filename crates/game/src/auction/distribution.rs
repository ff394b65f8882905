//! A distribution of values with no atoms.
//!
//! Probabilities are passed as logarithms, which keep their digits in both tails.

use std::fmt;
use std::sync::Arc;

use super::tabulated::Tabulated;
use super::{Function, short};
use selten_math::algebraic::{rational_between, roots_between};
use selten_math::numeric::{
    Scalar, derivative, ln_beta, ln_incomplete_beta, ln_one_minus_exp, root,
};
use selten_math::polynomial::{Polynomial, integer};
use selten_math::{Control, Error, Integer, Rational, Real, Result};

/// A polynomial cdf of higher degree is treated as any other function.
const MAX_CDF_DEGREE: usize = 200;
/// The range of the parameters of `power` and `beta`.
const SHAPE_RANGE: std::ops::RangeInclusive<f64> = 1e-2..=1e4;
/// The range of the width of a support.
const WIDTH_RANGE: std::ops::RangeInclusive<f64> = 1e-100..=1e100;
/// How many widths of a support its ends may be from zero.
const MAX_OFFSET: f64 = 1e7;
/// An unbounded support is cut off, for integration, where the logarithm of the probability above is this.
const LN_TAIL: f64 = -50.0;
const SAMPLES: usize = 256;
/// How far a cdf that is computed in floats may be from 0, from 1 or from rising.
const ROUNDING: f64 = 1e-12;

#[derive(Clone, Debug)]
pub struct Distribution(Arc<Data>);

#[derive(Debug)]
struct Data {
    name: String,
    low: Rational,
    high: Option<Rational>,
    range: (f64, f64),
    floor: f64,
    shape: Shape,
    polynomial: Option<Polynomial>,
    is_exact: bool,
    /// The logarithm of the cdf at equal steps, where the quantile has no formula.
    samples: Vec<f64>,
}

/// The cdf, in terms of the position t from 0 to 1 along the range.
#[derive(Debug)]
enum Shape {
    Power(f64),
    Exponential,
    Beta {
        a: f64,
        b: f64,
        ln_whole: f64,
    },
    /// The coefficients of t^j (1 − t)^(degree − j), which do not cancel in floats, in the cdf and in its complement.
    Bernstein {
        below: Vec<f64>,
        above: Vec<f64>,
    },
    Tabulated(Tabulated),
}

fn rational(x: &Real) -> Result<Rational> {
    let rounded = || Rational::from_f64(x.to_f64());
    x.as_rational()
        .cloned()
        .or_else(rounded)
        .ok_or_else(|| Error::Invalid("this number is too large".into()))
}

fn written(name: &str, numbers: &[&Real]) -> String {
    let text = |x: &&Real| {
        x.as_rational()
            .map_or_else(|| format!("≈{}", short(x.to_f64())), Rational::to_string)
    };
    format!(
        "{name}{})",
        numbers.iter().map(text).collect::<Vec<_>>().join(", ")
    )
}

fn shape_parameter(x: &Real, of: &str) -> Result<f64> {
    match x.to_f64() {
        value if SHAPE_RANGE.contains(&value) => Ok(value),
        _ if !rational(x)?.is_positive() => Err(Error::Invalid(format!(
            "the parameters of `{of}` must be positive"
        ))),
        _ => Err(Error::Limit(format!(
            "the parameters of `{of}` must lie from 1/100 to {}",
            SHAPE_RANGE.end()
        ))),
    }
}

fn whole(x: &Real) -> Option<usize> {
    usize::try_from(x.as_rational()?.to_i64()?)
        .ok()
        .filter(|&k| k <= MAX_CDF_DEGREE)
}

impl Data {
    fn new(name: String, low: &Real, high: &Real, shape: Shape) -> Result<Data> {
        let is_exact = low.as_rational().is_some() && high.as_rational().is_some();
        let low = rational(low)?;
        let high = rational(high)?;
        if low >= high {
            return Err(Error::Invalid(format!(
                "{name} has an empty support: its lower end must be below its upper end"
            )));
        }
        let range = (low.to_f64(), high.to_f64());
        let width = (&high - &low).to_f64();
        if !WIDTH_RANGE.contains(&width) || range.0.abs() > MAX_OFFSET * width {
            return Err(Error::Limit(format!(
                "the support of {name} is out of range: its width must be from 1e-100 to 1e100, and at least 1e-7 of its ends"
            )));
        }
        Ok(Data {
            name,
            low,
            high: Some(high),
            range,
            floor: range.0,
            shape,
            polynomial: None,
            is_exact,
            samples: Vec::new(),
        })
    }

    fn on_unit_interval(name: String, shape: Shape) -> Result<Data> {
        Data::new(name, &Rational::ZERO.into(), &Rational::ONE.into(), shape)
    }

    fn position(&self, value: f64) -> f64 {
        ((value - self.range.0) / (self.range.1 - self.range.0)).max(0.0)
    }

    fn value(&self, position: f64) -> f64 {
        if position >= 1.0 {
            self.range.1
        } else {
            self.range.0 + position * (self.range.1 - self.range.0)
        }
    }

    fn ln_cdf(&self, value: f64) -> Result<f64> {
        let t = self.position(value);
        Ok(match &self.shape {
            Shape::Exponential => ln_one_minus_exp(LN_TAIL * t),
            _ if t >= 1.0 => 0.0,
            _ if t <= 0.0 => f64::NEG_INFINITY,
            Shape::Power(k) => k * t.ln(),
            Shape::Beta { a, b, ln_whole } => ln_incomplete_beta(*a, *b, *ln_whole, t.ln()),
            Shape::Bernstein { below, above } => match bernstein_at(below, t) {
                lower if lower < 0.5 => lower.max(0.0).ln(),
                _ => (-bernstein_at(above, t).max(0.0)).ln_1p(),
            },
            Shape::Tabulated(table) => table.ln_cdf(value),
        })
    }

    fn sampled(mut self) -> Result<Distribution> {
        self.samples = (0..=SAMPLES)
            .map(|k| self.ln_cdf(self.value(k as f64 / SAMPLES as f64)))
            .collect::<Result<_>>()?;
        if self.samples[1] == f64::NEG_INFINITY && !matches!(self.shape, Shape::Tabulated(_)) {
            self.floor = last_zero(&|value| Ok(self.ln_cdf(value)?.exp()), self.range)?;
        }
        Ok(Distribution(Arc::new(self)))
    }
}

/// The highest value at which a cdf is still 0.
fn last_zero(cdf: Scalar, (mut low, mut high): (f64, f64)) -> Result<f64> {
    for _ in 0..f64::MANTISSA_DIGITS + 8 {
        let middle = low.midpoint(high);
        if cdf(middle)? > 0.0 {
            high = middle
        } else {
            low = middle
        }
    }
    Ok(low)
}

fn bernstein(polynomial: &Polynomial) -> Vec<f64> {
    let mut reversed: Vec<_> = polynomial.primitive().into_iter().rev().collect();
    let scale = polynomial.leading() / Rational::from(reversed[0].clone());
    integer::shift(&mut reversed, &Integer::ONE);
    reversed
        .into_iter()
        .rev()
        .map(|c| (Rational::from(c) * &scale).to_f64())
        .collect()
}

fn bernstein_at(coefficients: &[f64], t: f64) -> f64 {
    coefficients
        .iter()
        .fold((0.0, 1.0), |(sum, power), c| {
            (sum * (1.0 - t) + c * power, power * t)
        })
        .0
}

impl Distribution {
    pub fn uniform(low: &Real, high: &Real) -> Result<Distribution> {
        let data = Data::new(
            written("uniform(", &[low, high]),
            low,
            high,
            Shape::Power(1.0),
        )?;
        Ok(Distribution(Arc::new(Data {
            polynomial: Some(Polynomial::variable()),
            ..data
        })))
    }

    /// The cdf v^k from 0 to 1.
    pub fn power(k: &Real) -> Result<Distribution> {
        let data = Data::on_unit_interval(
            written("power(", &[k]),
            Shape::Power(shape_parameter(k, "power")?),
        )?;
        Ok(Distribution(Arc::new(Data {
            polynomial: whole(k).map(|k| Polynomial::variable().pow(k)),
            ..data
        })))
    }

    pub fn exponential(rate: &Real) -> Result<Distribution> {
        if !rational(rate)?.is_positive() {
            return Err(Error::Invalid(
                "the rate of `exponential` must be positive".into(),
            ));
        }
        let top = Real::from(Rational::from(-LN_TAIL as i64) / rational(rate)?);
        let data = Data::new(
            written("exponential(", &[rate]),
            &Rational::ZERO.into(),
            &top,
            Shape::Exponential,
        )?;
        Ok(Distribution(Arc::new(Data { high: None, ..data })))
    }

    pub fn beta(first: &Real, second: &Real) -> Result<Distribution> {
        let a = shape_parameter(first, "beta")?;
        let b = shape_parameter(second, "beta")?;
        let data = Data::on_unit_interval(
            written("beta(", &[first, second]),
            Shape::Beta {
                a,
                b,
                ln_whole: ln_beta(a, b),
            },
        )?;
        let polynomial = whole(first).zip(whole(second)).map(|(a, b)| {
            let density =
                Polynomial::variable().pow(a - 1) * Polynomial::from_integers(&[1, -1]).pow(b - 1);
            let area = density.integral(&Rational::ZERO);
            area.scaled(&area.at(&Rational::ONE).recip())
        });
        Data { polynomial, ..data }.sampled()
    }

    /// It is an error unless `cdf` rises from 0 at `low` to 1 at `high` without a jump.
    pub fn from_cdf(
        cdf: Function,
        low: &Real,
        high: &Real,
        control: &Control,
    ) -> Result<Distribution> {
        let rule = cdf.formula().map_or_else(
            || "…".to_string(),
            |formula| format!("v => {}", formula.text(&["v"])),
        );
        let polynomial = cdf.formula().and_then(|formula| formula.as_polynomial(0));
        let mut data = Data::new(
            written(&format!("cdf({rule}, "), &[low, high]),
            low,
            high,
            Shape::Power(1.0),
        )?;
        match polynomial.filter(|p| p.degree() <= MAX_CDF_DEGREE && data.is_exact) {
            Some(polynomial) => {
                let high = rational(high)?;
                validate_polynomial(&polynomial, &data.low, &high, control)?;
                let along =
                    polynomial.compose(&Polynomial::new(vec![data.low.clone(), high - &data.low]));
                data.shape = Shape::Bernstein {
                    below: bernstein(&along),
                    above: bernstein(&(Polynomial::one() - &along)),
                };
                data.polynomial = Some(along);
            }
            None => {
                validate_function(&cdf, &data)?;
                let start = last_zero(&|value| cdf.at(&[value], "cdf"), data.range)?;
                let table = Tabulated::new(&cdf, data.range.0, start, data.range.1, control)?;
                data.floor = table.floor;
                data.shape = Shape::Tabulated(table);
            }
        }
        data.sampled()
    }

    pub fn low(&self) -> &Rational {
        &self.0.low
    }

    /// Nothing if values have no upper bound.
    pub fn high(&self) -> Option<&Rational> {
        self.0.high.as_ref()
    }

    /// The support in floats. One without an upper bound ends where what is left is far below rounding.
    pub fn range(&self) -> (f64, f64) {
        self.0.range
    }

    /// The value at which the cdf starts to rise.
    pub fn floor(&self) -> f64 {
        self.0.floor
    }

    /// An estimate of how far the rounding of a user's cdf may move the lowest bids.
    pub fn error(&self) -> f64 {
        if let Shape::Tabulated(table) = &self.0.shape {
            table.error
        } else {
            0.0
        }
    }

    /// The size of differences between values, against which errors are judged.
    pub fn scale(&self) -> f64 {
        (self.0.range.1 - self.0.range.0) / if self.high().is_some() { 1.0 } else { -LN_TAIL }
    }

    /// The cdf as an exact polynomial in the position from 0 to 1 along the support, if it is one.
    pub fn polynomial(&self) -> Option<&Polynomial> {
        self.0.polynomial.as_ref().filter(|_| self.0.is_exact)
    }

    /// The value at each position along a bounded support.
    pub fn value_by_position(&self) -> Option<Polynomial> {
        Some(Polynomial::new(vec![
            self.low().clone(),
            self.high()? - self.low(),
        ]))
    }

    pub fn ln_cdf(&self, value: f64) -> Result<f64> {
        self.0.ln_cdf(value)
    }

    pub fn cdf(&self, value: f64) -> Result<f64> {
        Ok(self.ln_cdf(value)?.exp())
    }

    /// The value at which the logarithm of the cdf is `ln_chance`.
    pub fn quantile(&self, ln_chance: f64) -> Result<f64> {
        let data = &*self.0;
        match data.shape {
            _ if ln_chance >= 0.0 => Ok(data.range.1),
            _ if ln_chance == f64::NEG_INFINITY => Ok(data.floor),
            Shape::Power(k) => Ok(data.value((ln_chance / k).exp())),
            Shape::Exponential => Ok(data.value(ln_one_minus_exp(ln_chance) / LN_TAIL)),
            _ => {
                let next = data
                    .samples
                    .partition_point(|&sample| sample <= ln_chance)
                    .clamp(1, SAMPLES);
                let end = |k: usize| data.value(k as f64 / SAMPLES as f64);
                root(
                    &|value| Ok(data.ln_cdf(value)? - ln_chance),
                    end(next - 1),
                    end(next),
                )
            }
        }
    }

    /// The slope of the cdf; zero outside the support.
    pub fn density(&self, value: f64) -> Result<f64> {
        let (low, high) = self.range();
        let t = self.0.position(value);
        let width = high - low;
        let slope = match self.0.shape {
            _ if value <= low || value >= high => 0.0,
            Shape::Power(k) => k * t.powf(k - 1.0),
            Shape::Exponential => -LN_TAIL * (LN_TAIL * t).exp(),
            Shape::Beta { a, b, ln_whole } => {
                ((a - 1.0) * t.ln() + (b - 1.0) * (-t).ln_1p() - ln_whole).exp()
            }
            _ => {
                width
                    * derivative(
                        &|x| self.cdf(x),
                        value,
                        (value - low).min(high - value) / 1024.0,
                    )?
            }
        };
        Ok(slope / width)
    }
}

fn wrong_end(wanted: u8, place: &dyn fmt::Display, found: &dyn fmt::Display) -> Error {
    Error::Invalid(format!(
        "a cdf must run from 0 to 1: this one is {found} at {place}, where it should be {wanted}"
    ))
}

fn falls(place: f64) -> Error {
    Error::Invalid(format!(
        "a cdf must never fall, but this one falls near {}",
        short(place)
    ))
}

fn validate_polynomial(
    cdf: &Polynomial,
    low: &Rational,
    high: &Rational,
    control: &Control,
) -> Result<()> {
    for (wanted, end) in [(0, low), (1, high)] {
        if cdf.at(end) != Rational::from(i32::from(wanted)) {
            return Err(wrong_end(wanted, end, &cdf.at(end)));
        }
    }
    let density = cdf.derivative();
    let turns = [
        vec![low.clone().into()],
        roots_between(&density, low, high, control)?,
        vec![high.clone().into()],
    ]
    .concat();
    let mut between = turns
        .windows(2)
        .filter_map(|pair| rational_between(&pair[0], &pair[1]));
    between
        .find(|x| density.sign_at(x).is_lt())
        .map_or(Ok(()), |x| Err(falls(x.to_f64())))
}

fn validate_function(cdf: &Function, data: &Data) -> Result<()> {
    const STEPS: usize = 4 * SAMPLES;
    let at = |value: f64| Ok((value, cdf.at(&[value], "cdf")?));
    let points = (0..=STEPS)
        .map(|k| at(data.value(k as f64 / STEPS as f64)))
        .collect::<Result<Vec<_>>>()?;
    for (wanted, (end, found)) in [(0, points[0]), (1, points[STEPS])] {
        if (found - f64::from(wanted)).abs() > ROUNDING {
            return Err(wrong_end(wanted, &short(end), &found));
        }
    }
    let rise = |ends: &[(f64, f64)]| ends[1].1 - ends[0].1;
    if let Some(ends) = points.windows(2).find(|ends| rise(ends) < -ROUNDING) {
        return Err(falls(ends[0].0));
    }
    // A jump makes its step stand out from the neighbouring ones, and keeps its height however the step is narrowed.
    let step = |k: usize| rise(&points[k.min(STEPS - 1)..]);
    let excess = |k: &usize| 2.0 * step(*k) - step(k.saturating_sub(1)) - step(k + 1);
    let mut suspects: Vec<usize> = (0..STEPS).collect();
    suspects.sort_by(|a, b| excess(b).total_cmp(&excess(a)));
    for &k in &suspects[..4] {
        let mut ends = [points[k], points[k + 1]];
        let mut rises = Vec::new();
        for _ in 0..20 {
            let middle = at(ends[0].0.midpoint(ends[1].0))?;
            ends[usize::from(middle.1 - ends[0].1 > ends[1].1 - middle.1)] = middle;
            rises.push(rise(&ends));
        }
        if rise(&ends) > 1e-6 && rise(&ends) > 0.99 * rises[rises.len() - 6] {
            let place = short(ends[1].0);
            return Err(Error::Invalid(format!(
                "the cdf of a continuous type must not jump, but this one jumps at {place}"
            )));
        }
    }
    Ok(())
}

impl PartialEq for Distribution {
    fn eq(&self, other: &Distribution) -> bool {
        let a = &*self.0;
        let b = &*other.0;
        let same_shape = || match (&a.shape, &b.shape) {
            _ if a.polynomial.is_some() || b.polynomial.is_some() => a.polynomial == b.polynomial,
            (Shape::Power(j), Shape::Power(k)) => j == k,
            (Shape::Exponential, Shape::Exponential) => a.range == b.range,
            _ => !a.samples.is_empty() && a.samples == b.samples,
        };
        Arc::ptr_eq(&self.0, &other.0) || (a.low == b.low && a.high == b.high && same_shape())
    }
}

impl fmt::Display for Distribution {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.name)
    }
}
