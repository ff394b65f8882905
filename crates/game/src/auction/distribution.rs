//! A distribution of values with no atoms.
//!
//! Probabilities are passed as logarithms, which keep their digits in both tails.

use std::cmp::Ordering;
use std::fmt;
use std::sync::Arc;

use super::implicit_cdf::{ImplicitCdf, VALUE};
use super::tabulated::Tabulated;
use super::validation::{require_cdf, require_polynomial_cdf};
use super::{Function, Segment, short};
use selten_math::algebraic::Stretch;
use selten_math::numeric::{
    Scalar, derivative, ln_beta, ln_incomplete_beta, ln_normal_cdf, ln_one_minus_exp, root,
};
use selten_math::piecewise::Piecewise;
use selten_math::polynomial::{Formula, Polynomial, Quotient, integer};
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
/// A normal distribution is cut off so many deviations from its mean, where about as little is left.
const NORMAL_REACH: f64 = 10.0;
const SAMPLES: usize = 256;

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
    /// A cdf that is no polynomial, if it is known exactly.
    implicit: Option<ImplicitCdf>,
    /// That of an exponential distribution, if it is rational.
    rate: Option<Rational>,
    /// The mean and the variance of a normal distribution, rounded if need be.
    normal: Option<(Rational, Rational)>,
    /// The density in the variable 0, if it has formulas that the `polynomial` and the `rate` do not give.
    density: Option<Piecewise>,
    /// Those of a cdf that is made of several polynomials.
    segments: Vec<Segment>,
    is_exact: bool,
    /// The logarithm of the cdf at equal steps, where the quantile has no formula.
    samples: Vec<f64>,
}

/// The cdf, in terms of the position t from 0 to 1 along the range.
#[derive(Debug)]
enum Shape {
    Power(f64),
    Exponential,
    Normal {
        is_exact: bool,
    },
    Beta {
        a: f64,
        b: f64,
        ln_whole: f64,
    },
    /// The coefficients of t^j (1 − t)^(degree − j), which do not cancel in floats, in the cdf and in its complement.
    Bernstein {
        below: Vec<f64>,
        above: Vec<f64>,
        /// And in its slope.
        slope: Vec<f64>,
    },
    Tabulated(Tabulated),
    Implicit(ImplicitCdf),
}

/// Rounded, if it is not one.
fn rational(x: &Real) -> Result<Rational> {
    if let Some(exact) = x.as_rational() {
        return Ok(exact.clone());
    }
    Rational::from_f64(x.to_f64()).ok_or_else(|| Error::Invalid("this number is too large".into()))
}

/// A distribution as the user wrote it: the `opening`, and then its numbers.
fn written(opening: &str, numbers: &[&Real]) -> String {
    let mut texts = Vec::new();
    for number in numbers {
        texts.push(match number.as_rational() {
            Some(exact) => exact.to_string(),
            None => format!("≈{}", short(number.to_f64())),
        });
    }
    format!("{opening}{})", texts.join(", "))
}

fn shape_parameter(x: &Real, of: &str) -> Result<f64> {
    if SHAPE_RANGE.contains(&x.to_f64()) {
        return Ok(x.to_f64());
    }
    if !rational(x)?.is_positive() {
        return Err(Error::Invalid(format!(
            "the parameters of `{of}` must be positive"
        )));
    }
    let most = SHAPE_RANGE.end();
    Err(Error::Limit(format!(
        "the parameters of `{of}` must lie from 1/100 to {most}"
    )))
}

/// A parameter for which the cdf is a polynomial.
fn as_degree(x: &Real) -> Option<usize> {
    let degree = usize::try_from(x.as_rational()?.to_i64()?).ok()?;
    (degree <= MAX_CDF_DEGREE).then_some(degree)
}

/// The cdf v^k, unless the degrees of its equation are too high.
fn rational_power(k: &Rational) -> Option<ImplicitCdf> {
    let [top, bottom] = [k.numerator(), k.denominator()].map(|own| Rational::from(own).into());
    let power = Polynomial::variable().pow(as_degree(&top)?);
    let [low, high] = [Rational::ZERO, Rational::ONE].map(Real::from);
    Some(ImplicitCdf::root_of(
        &power.into(),
        as_degree(&bottom)?,
        low,
        high,
    ))
}

/// A user's cdf, if it is a ratio of polynomials that is proved to rise from 0 to 1.
fn rational_cdf(cdf: &Function, data: &Data, control: &Control) -> Result<Option<ImplicitCdf>> {
    let function = cdf.formula().and_then(|formula| formula.as_quotient(VALUE));
    let Some((function, high)) = function.zip(data.high.clone()).filter(|_| data.is_exact) else {
        return Ok(None);
    };
    let support = Stretch {
        low: data.low.clone().into(),
        high: Some(high.clone().into()),
    };
    let is_cdf = function.at(&data.low) == Some(Rational::ZERO)
        && function.at(&high) == Some(Rational::ONE)
        && support.roots(function.denominator(), control)?.is_empty()
        && !support
            .signs(&function.derivative(), control)?
            .contains(&Ordering::Less);
    Ok(is_cdf.then(|| ImplicitCdf::root_of(&function, 1, support.low, high.into())))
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
            implicit: None,
            rate: None,
            normal: None,
            density: None,
            segments: Vec::new(),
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
            Shape::Normal { .. } => ln_normal_cdf(NORMAL_REACH * (2.0 * t - 1.0)),
            Shape::Beta { a, b, ln_whole } => ln_incomplete_beta(*a, *b, *ln_whole, t.ln()),
            Shape::Bernstein { below, above, .. } => match bernstein_at(below, t) {
                lower if lower < 0.5 => lower.max(0.0).ln(),
                _ => (-bernstein_at(above, t).max(0.0)).ln_1p(),
            },
            Shape::Tabulated(table) => table.ln_cdf(value),
            Shape::Implicit(cdf) => cdf.at_f64(value)?.ln(),
        })
    }

    fn has_shape_of(&self, other: &Data) -> bool {
        if self.polynomial.is_some() || other.polynomial.is_some() {
            return self.polynomial == other.polynomial;
        }
        match (&self.shape, &other.shape) {
            (Shape::Power(j), Shape::Power(k)) => j == k,
            (Shape::Exponential, Shape::Exponential) => {
                self.range == other.range && self.rate == other.rate
            }
            _ => !self.samples.is_empty() && self.samples == other.samples,
        }
    }

    fn sample_value(&self, step: usize) -> f64 {
        self.value(step as f64 / SAMPLES as f64)
    }

    fn sampled(mut self) -> Result<Distribution> {
        for step in 0..=SAMPLES {
            let sample = self.ln_cdf(self.sample_value(step))?;
            self.samples.push(sample);
        }

        // A cdf may underflow well into its support. A table has found its own floor.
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

/// See [`Shape::Bernstein`]. They are those of the reversed polynomial, shifted by 1 and reversed again.
fn bernstein(polynomial: &Polynomial) -> Vec<f64> {
    let mut reversed: Vec<_> = polynomial.primitive().into_iter().rev().collect();
    let scale = polynomial.leading() / Rational::from(reversed[0].clone());
    integer::shift(&mut reversed, &Integer::ONE);
    let coefficients = reversed.into_iter().rev().map(Rational::from);
    coefficients.map(|c| (c * &scale).to_f64()).collect()
}

fn bernstein_at(coefficients: &[f64], t: f64) -> f64 {
    let mut sum = 0.0;
    let mut power = 1.0;
    for coefficient in coefficients {
        sum = sum * (1.0 - t) + coefficient * power;
        power *= t;
    }
    sum
}

impl Distribution {
    pub fn uniform(low: &Real, high: &Real) -> Result<Distribution> {
        let name = written("uniform(", &[low, high]);
        let mut data = Data::new(name, low, high, Shape::Power(1.0))?;
        data.polynomial = Some(Polynomial::variable());
        Ok(Distribution(Arc::new(data)))
    }

    /// The cdf v^k from 0 to 1.
    pub fn power(k: &Real) -> Result<Distribution> {
        let shape = Shape::Power(shape_parameter(k, "power")?);
        let mut data = Data::on_unit_interval(written("power(", &[k]), shape)?;
        data.polynomial = as_degree(k).map(|k| Polynomial::variable().pow(k));
        data.implicit = k.as_rational().and_then(rational_power);
        if let Some(k) = k.as_rational().filter(|_| data.implicit.is_some()) {
            data.density = Some(Formula::variable(0).power(k)?.derivative(0).into());
        }
        Ok(Distribution(Arc::new(data)))
    }

    pub fn exponential(rate: &Real) -> Result<Distribution> {
        let name = written("exponential(", &[rate]);
        let exact = rate.as_rational().cloned();
        let rate = rational(rate)?;
        if !rate.is_positive() {
            return Err(Error::Invalid(
                "the rate of `exponential` must be positive".into(),
            ));
        }
        let top = Real::from(Rational::from(-LN_TAIL as i64) / rate);
        let mut data = Data::new(name, &Rational::ZERO.into(), &top, Shape::Exponential)?;
        data.high = None;
        data.rate = exact;
        Ok(Distribution(Arc::new(data)))
    }

    /// `variance` is the square of the deviation, if that is rational.
    pub fn normal(
        mean: &Real,
        deviation: &Real,
        variance: Option<Rational>,
    ) -> Result<Distribution> {
        let name = written("normal(", &[mean, deviation]);
        let is_exact = mean.as_rational().is_some() && variance.is_some();
        let mean = rational(mean)?;
        let deviation = rational(deviation)?;
        if !deviation.is_positive() {
            return Err(Error::Invalid(
                "the deviation of `normal` must be positive".into(),
            ));
        }
        let reach = &deviation * Rational::from(NORMAL_REACH as i64);
        let [low, high] = [&mean - &reach, &mean + &reach].map(Real::from);
        let mut data = Data::new(name, &low, &high, Shape::Normal { is_exact })?;
        data.is_exact = false;
        data.normal = Some((mean, variance.unwrap_or(&deviation * &deviation)));
        data.sampled()
    }

    pub fn beta(first: &Real, second: &Real) -> Result<Distribution> {
        let a = shape_parameter(first, "beta")?;
        let b = shape_parameter(second, "beta")?;
        let ln_whole = ln_beta(a, b);
        let name = written("beta(", &[first, second]);
        let mut data = Data::on_unit_interval(name, Shape::Beta { a, b, ln_whole })?;
        if let Some((a, b)) = as_degree(first).zip(as_degree(second)) {
            let complement = Polynomial::from_integers(&[1, -1]);
            let density = Polynomial::variable().pow(a - 1) * complement.pow(b - 1);
            let area = density.integral(&Rational::ZERO);
            data.polynomial = Some(area.scaled(&area.at(&Rational::ONE).recip()));
        }
        data.sampled()
    }

    /// It is an error unless `cdf` rises from 0 at `low` to 1 at `high` without a jump.
    pub fn from_cdf(
        cdf: Function,
        low: &Real,
        high: &Real,
        control: &Control,
    ) -> Result<Distribution> {
        let rule = match cdf.formula() {
            Some(formula) => format!("v => {}", formula.text(&["v"])),
            None => "…".into(),
        };
        let name = written(&format!("cdf({rule}, "), &[low, high]);
        let mut data = Data::new(name, low, high, Shape::Power(1.0))?;

        // A polynomial is checked and kept exactly, and any other function becomes a table.
        if let Some(polynomial) = cdf.polynomial()
            && polynomial.degree() <= MAX_CDF_DEGREE
            && data.is_exact
        {
            let high = rational(high)?;
            require_polynomial_cdf(&polynomial, &data.low, &high, control)?;
            let value = Polynomial::new(vec![data.low.clone(), high - &data.low]);
            let along = polynomial.compose(&value);
            data.shape = Shape::Bernstein {
                below: bernstein(&along),
                above: bernstein(&(Polynomial::one() - &along)),
                slope: bernstein(&along.derivative()),
            };
            data.polynomial = Some(along);
        } else {
            require_cdf(&cdf, |position| data.value(position))?;
            let start = last_zero(&|value| cdf.at(&[value], "cdf"), data.range)?;
            let table = Tabulated::new(&cdf, data.range.0, start, data.range.1, control)?;
            data.floor = table.floor;
            data.shape = Shape::Tabulated(table);
            data.implicit = rational_cdf(&cdf, &data, control)?;
            data.density = cdf.pieces().map(|own| own.derivative(0));
            if let Some((pieces, high)) = cdf
                .pieces()
                .zip(data.high.as_ref())
                .filter(|_| data.is_exact)
            {
                data.segments =
                    Segment::all_of(&pieces, &data.low, high, control)?.unwrap_or_default();
            }
        }
        data.sampled()
    }

    /// The caller has made sure that it is a cdf. It prints as a function of `name`.
    pub fn from_implicit(cdf: ImplicitCdf, name: &str) -> Result<Distribution> {
        let explicit = cdf.explicit();
        let polynomial = explicit.as_ref().and_then(Quotient::as_polynomial);
        let shape = Shape::Implicit(cdf.clone());
        let mut data = Data::new(cdf.text(name), &cdf.low, &cdf.high, shape)?;
        if let Some((polynomial, high)) = polynomial.zip(data.high.as_ref())
            && data.is_exact
        {
            if polynomial.degree() == 1 {
                return Distribution::uniform(&cdf.low, &cdf.high);
            }
            let value = Polynomial::new(vec![data.low.clone(), high - &data.low]);
            data.polynomial = Some(polynomial.compose(&value));
        }
        data.implicit = Some(cdf);
        data.sampled()
    }

    /// Its cdf, if that is known exactly as a root of a polynomial.
    pub fn implicit_cdf(&self) -> Option<ImplicitCdf> {
        let Some((along, high)) = self.polynomial().zip(self.high()) else {
            return self.0.implicit.clone();
        };
        let width = high - self.low();
        let position = Polynomial::new(vec![-self.low() / &width, width.recip()]);
        let [low, high] = [self.low(), high].map(|end| Real::from(end.clone()));
        Some(ImplicitCdf::root_of(
            &along.compose(&position).into(),
            1,
            low,
            high,
        ))
    }

    /// That of an exponential distribution, if it is rational.
    pub fn rate(&self) -> Option<&Rational> {
        self.0.rate.as_ref()
    }

    /// The mean and the variance, if it is normal. Its `low` and `high` are then only where it is cut off in floats.
    pub fn as_normal(&self) -> Option<(&Rational, &Rational)> {
        let (mean, variance) = self.0.normal.as_ref()?;
        Some((mean, variance))
    }

    pub fn has_exact_parameters(&self) -> bool {
        match self.0.shape {
            Shape::Normal { is_exact } => is_exact,
            Shape::Exponential => self.0.rate.is_some(),
            _ => self.0.is_exact,
        }
    }

    /// Inside a bounded support, as formulas in the variable 0.
    pub fn exact_density(&self) -> Option<Piecewise> {
        let Some((along, high)) = self.0.polynomial.as_ref().zip(self.high()) else {
            return self.0.density.clone();
        };
        let width = high - self.low();
        let position = Polynomial::new(vec![-self.low() / &width, width.recip()]);
        let density = along.compose(&position).derivative();
        Some(Formula::from_quotient(&density.into(), 0).into())
    }

    /// In order, if the cdf is a polynomial on each.
    pub fn segments(&self) -> Option<Vec<Segment>> {
        if self.polynomial().is_none() {
            return Some(self.0.segments.clone()).filter(|own| !own.is_empty());
        }
        let cdf = self.implicit_cdf()?.explicit()?;
        Some(vec![Segment {
            low: self.low().clone(),
            high: self.high()?.clone(),
            cdf: cdf.as_polynomial()?.clone(),
        }])
    }

    /// An even spread over a range, which stands in for signals whose distribution has this name.
    pub(super) fn stand_in(name: String, low: &Real, high: &Real) -> Result<Distribution> {
        let data = Data::new(name, low, high, Shape::Power(1.0))?;
        Ok(Distribution(Arc::new(data)))
    }

    /// Whether they are neither rounded nor cut off.
    pub fn has_exact_ends(&self) -> bool {
        self.0.is_exact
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
        let (low, high) = self.range();
        match self.high() {
            Some(_) => high - low,
            None => (high - low) / -LN_TAIL,
        }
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

    /// Whether the value is within the support.
    pub fn contains(&self, value: &Real) -> bool {
        let is_below = value.compare(&self.low().clone().into()).is_lt();
        let is_above = self
            .high()
            .is_some_and(|high| value.compare(&high.clone().into()).is_gt());
        !is_below && !is_above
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
            Shape::Implicit(ref cdf) => cdf.quantile(ln_chance.exp()),
            _ => {
                // The samples bracket it.
                let next = data.samples.partition_point(|&sample| sample <= ln_chance);
                let next = next.clamp(1, SAMPLES);
                let low = data.sample_value(next - 1);
                let high = data.sample_value(next);
                root(&|value| Ok(data.ln_cdf(value)? - ln_chance), low, high)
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
            Shape::Normal { .. } => {
                let z = NORMAL_REACH * (2.0 * t - 1.0);
                2.0 * NORMAL_REACH * (-z * z / 2.0).exp() / std::f64::consts::TAU.sqrt()
            }
            Shape::Beta { a, b, ln_whole } => {
                ((a - 1.0) * t.ln() + (b - 1.0) * (-t).ln_1p() - ln_whole).exp()
            }
            Shape::Bernstein { ref slope, .. } => bernstein_at(slope, t),
            Shape::Tabulated(ref table) => match Segment::around(&self.0.segments, value) {
                Some(segment) => width * segment.cdf.derivative().at_f64(value),
                None => width * table.density(value),
            },
            Shape::Implicit(_) => {
                let step = (value - low).min(high - value) / 1024.0;
                width * derivative(&|x| self.cdf(x), value, step)?
            }
        };
        Ok(slope / width)
    }
}

impl PartialEq for Distribution {
    fn eq(&self, other: &Distribution) -> bool {
        if Arc::ptr_eq(&self.0, &other.0) {
            return true;
        }
        self.low() == other.low() && self.high() == other.high() && self.0.has_shape_of(&other.0)
    }
}

impl fmt::Display for Distribution {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.name)
    }
}
