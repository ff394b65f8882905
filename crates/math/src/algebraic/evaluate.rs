//! Polynomials and their quotients at a real number, and rationals between real numbers.

use std::cmp::Ordering;

use super::number::FIRST_PRECISION;
use super::{Algebraic, roots_between};
use crate::polynomial::{Polynomial, Quotient};
use crate::{Control, Rational, Real, Result};

/// Bounds on a polynomial from `low` to `high`, which close in as the interval does.
fn enclose(polynomial: &Polynomial, low: &Rational, high: &Rational) -> (Rational, Rational) {
    // No slope there is steeper than that of the polynomial with positive coefficients, at the farther end.
    let sizes = polynomial.coefficients().iter().map(Rational::abs);
    let reach = low.abs().max(high.abs()).ceil();
    let radius = Polynomial::new(sizes.collect()).derivative().at(&reach) * (high - low);
    let value = polynomial.at(low);
    (&value - &radius, value + radius)
}

/// How `polynomial(x)` compares with zero; exactly, unless `x` is approximate.
pub fn sign_at(polynomial: &Polynomial, x: &Real) -> Ordering {
    match x {
        Real::Rational(x) => polynomial.sign_at(x),
        Real::Approximate(x) => polynomial
            .at_f64(*x)
            .partial_cmp(&0.0)
            .unwrap_or(Ordering::Equal),
        Real::Algebraic(x) => {
            let mut vanishes = None;
            x.narrow_until(|low, high| {
                let (least, most) = enclose(polynomial, &low, &high);
                if least.sign() == most.sign() {
                    return Some(least.sign());
                }

                // No interval shows that a value is zero, but a common factor does.
                let is_zero = vanishes.get_or_insert_with(|| x.is_root_of(&polynomial.primitive()));
                is_zero.then_some(Ordering::Equal)
            })
        }
    }
}

/// `function(x)`, exactly unless `x` is approximate; nothing at a pole.
pub fn value_at(function: &Quotient, x: &Real, control: &Control) -> Result<Option<Real>> {
    let top = function.numerator();
    let bottom = function.denominator();
    Ok(match x {
        _ if sign_at(bottom, x).is_eq() => None,
        Real::Rational(x) => function.at(x).map(Real::from),
        Real::Approximate(x) => Some((top.at_f64(*x) / bottom.at_f64(*x)).into()),
        Real::Algebraic(x) => Some(image(top, bottom, x, control)?),
    })
}

/// y = top(x)/bottom(x) is a root of the resultant of x's polynomial and y·bottom − top, which is interpolated.
fn image(top: &Polynomial, bottom: &Polynomial, x: &Algebraic, control: &Control) -> Result<Real> {
    // Other roots of x's polynomial that are poles are left out, and the function is reduced modulo the rest.
    let defining = Polynomial::from_integers(x.polynomial());
    let defining = defining.div_rem(&defining.gcd(bottom)).0.monic();
    let top = top.div_rem(&defining).1;
    let bottom = bottom.div_rem(&defining).1;
    if let Some(value) = Quotient::new(top.clone(), bottom.clone()).as_constant() {
        return Ok(value.into());
    }
    let mut points = Vec::new();
    for y in (0..=defining.degree()).map(Rational::from) {
        control.check()?;
        let resultant = defining.resultant(&(bottom.scaled(&y) - &top));
        points.push((y, resultant));
    }
    let vanishing = Polynomial::through(&points);

    // Bounds on y close in until they hold only one root of that.
    x.narrow_until(|low, high| {
        let (a, b) = enclose(&top, &low, &high);
        let (c, d) = enclose(&bottom, &low, &high);
        if c.sign() != d.sign() {
            return None;
        }
        let mut corners = [&a / &c, &a / &d, &b / &c, &b / &d];
        corners.sort();

        // Rounding outwards keeps the numbers short.
        let grid = Rational::from(2).pow(high.bits().max(low.bits()) as i64);
        let least = (&corners[0] * &grid).floor() / &grid;
        let most = (&corners[3] * &grid).ceil() / &grid;
        match roots_between(&vanishing, &least, &most, control) {
            Ok(mut roots) if roots.len() == 1 => roots.pop().map(Ok),
            Ok(_) => None,
            Err(error) => Some(Err(error)),
        }
    })
}

/// A short rational strictly between two numbers; nothing unless `low < high`.
pub fn rational_between(low: &Real, high: &Real) -> Option<Rational> {
    if !low.compare(high).is_lt() {
        return None;
    }
    let mut bits = FIRST_PRECISION;
    loop {
        let above_low = bounds(low, bits)?.1;
        let below_high = bounds(high, bits)?.0;
        if above_low < below_high {
            return Some(simplest_between(above_low, below_high));
        }
        bits *= 2;
    }
}

/// Rationals on either side that are less than 2^-bits apart. Nothing for a float that is not finite.
fn bounds(x: &Real, bits: isize) -> Option<(Rational, Rational)> {
    match x {
        Real::Rational(x) => Some((x.clone(), x.clone())),
        Real::Approximate(x) => Rational::from_f64(*x).map(|x| (x.clone(), x)),
        Real::Algebraic(x) => Some(x.interval(bits)),
    }
}

/// The rational with the least denominator in an open interval, by continued fractions.
fn simplest_between(mut low: Rational, mut high: Rational) -> Rational {
    if !high.is_positive() {
        return -simplest_between(-high, -low);
    }
    if low.is_negative() {
        return Rational::ZERO;
    }

    // The answer shares the ends' digits until a whole number lies between what is left of them.
    let mut digits = Vec::new();
    let last = loop {
        let whole = low.floor();
        if &whole + Rational::ONE < high {
            break whole + Rational::ONE;
        }
        let near = (high - &whole).recip();
        let far = low - &whole;
        digits.push(whole);
        if far.is_zero() {
            break near.floor() + Rational::ONE;
        }
        low = near;
        high = far.recip();
    };
    digits
        .into_iter()
        .rev()
        .fold(last, |tail, whole| whole + tail.recip())
}

/// `a + b`. It is exact if one is rational and the other exact, or if they cancel.
pub fn plus(a: &Real, b: &Real, control: &Control) -> Result<Real> {
    if a.is_exact() && b.is_exact() && a.compare(&b.negated()).is_eq() {
        return Ok(Rational::ZERO.into());
    }
    let exact = with_rational(a, b, |own| vec![own, Rational::ONE], control)?;
    Ok(exact.unwrap_or((a.to_f64() + b.to_f64()).into()))
}

/// `a · b`. It is exact if one is rational and the other exact.
pub fn times(a: &Real, b: &Real, control: &Control) -> Result<Real> {
    let exact = with_rational(a, b, |own| vec![Rational::ZERO, own], control)?;
    Ok(exact.unwrap_or((a.to_f64() * b.to_f64()).into()))
}

/// The value at one number of the polynomial whose coefficients come from the other, which is rational.
fn with_rational(
    a: &Real,
    b: &Real,
    coefficients: fn(Rational) -> Vec<Rational>,
    control: &Control,
) -> Result<Option<Real>> {
    let ((Real::Rational(own), other) | (other, Real::Rational(own))) = (a, b) else {
        return Ok(None);
    };
    let polynomial = Polynomial::new(coefficients(own.clone()));
    value_at(&polynomial.into(), other, control)
}
