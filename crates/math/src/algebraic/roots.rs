//! Isolating real roots by Descartes' rule of signs and bisection (Collins and Akritas, 1976).

use dashu_int::ops::BitTest;
use itertools::Itertools;

use super::bracket::Bracket;
use super::number::root;
use crate::polynomial::{Polynomial, integer};
use crate::{Control, Integer, Rational, Real, Result};

/// The distinct real roots, in order. A constant has none, zero included.
pub fn real_roots(polynomial: &Polynomial, control: &Control) -> Result<Vec<Real>> {
    let coefficients = polynomial.primitive();
    let Some((leading, lower)) = coefficients.split_last() else {
        return Ok(Vec::new());
    };

    // Fujiwara's bound, rounded up to a power of two.
    let mut bits = 0;
    for (coefficient, distance) in lower.iter().rev().zip(1..) {
        let excess = (coefficient.bit_len() + 2).saturating_sub(leading.bit_len());
        bits = bits.max(excess.div_ceil(distance));
    }
    let bound = Rational::from(Integer::ONE << (bits + 1));
    roots_between(polynomial, &-&bound, &bound, control)
}

/// The distinct roots from `low` to `high`, both included, in order. A constant has none, zero included.
pub fn roots_between(
    polynomial: &Polynomial,
    low: &Rational,
    high: &Rational,
    control: &Control,
) -> Result<Vec<Real>> {
    if polynomial.degree() == 0 || low > high {
        return Ok(Vec::new());
    }

    // Bisection looks only inside the range, so roots at its ends are divided out first, as is a root at zero.
    let mut rest = polynomial.square_free().primitive();
    let mut exact = Vec::new();
    for point in [low, &Rational::ZERO, high] {
        if integer::sign_at(&rest, point).is_eq() {
            rest = deflated(rest, point);
            exact.push(point.clone());
        }
    }
    let brackets = if low < high {
        isolate(&rest, low, high, &mut exact, control)?
    } else {
        Vec::new()
    };

    // With the roots at their ends divided out, the brackets show a change of sign.
    let rest = exact.iter().fold(rest, deflated);
    let mut roots: Vec<Real> = exact
        .into_iter()
        .filter(|x| low <= x && x <= high)
        .map(Real::from)
        .collect();
    for bracket in brackets {
        control.check()?;
        roots.push(root(&rest, bracket));
    }
    roots.sort_by(Real::compare);
    Ok(roots)
}

/// Without the factor for this root, if it still has one.
fn deflated(polynomial: Vec<Integer>, root: &Rational) -> Vec<Integer> {
    integer::divide(&polynomial, &[-root.numerator(), root.denominator()]).unwrap_or(polynomial)
}

/// Open intervals with one root each. A root that a bisection hits goes to `exact`.
fn isolate(
    polynomial: &[Integer],
    low: &Rational,
    high: &Rational,
    exact: &mut Vec<Rational>,
    control: &Control,
) -> Result<Vec<Bracket>> {
    let scale = Rational::common_denominator([low, high]);
    let [low, high] = [low, high].map(|end| end.numerator() * (&scale / end.denominator()));
    let bracket = Bracket {
        low,
        high,
        scale: scale.clone(),
    };

    // Each bracket goes with the polynomial that has the bracket's roots between 0 and 1.
    let mut on_unit_interval = polynomial.to_vec();
    stretch(on_unit_interval.iter_mut().rev(), &scale);
    integer::shift(&mut on_unit_interval, &bracket.low);
    stretch(on_unit_interval.iter_mut(), &(&bracket.high - &bracket.low));

    let mut pending = vec![(on_unit_interval, bracket)];
    let mut isolated = Vec::new();
    while let Some((mut left, bracket)) = pending.pop() {
        control.check()?;
        match descartes_bound(&left) {
            0 => {}
            1 => isolated.push(bracket),
            _ => {
                // The halves have p(x/2) and p((x + 1)/2).
                for (k, coefficient) in left.iter_mut().rev().enumerate() {
                    *coefficient <<= k;
                }
                let mut right = left.clone();
                integer::shift(&mut right, &Integer::ONE);
                let [lower, upper] = bracket.halves();
                if right[0].is_zero() {
                    exact.push(Rational::new(upper.low.clone(), upper.scale.clone()));
                }
                pending.extend([(right, upper), (left, lower)]);
            }
        }
    }
    Ok(isolated)
}

/// Multiplies the coefficients by 1, `factor`, `factor`^2, …
fn stretch<'a>(coefficients: impl Iterator<Item = &'a mut Integer>, factor: &Integer) {
    let mut power = Integer::ONE;
    for coefficient in coefficients {
        *coefficient *= &power;
        power *= factor;
    }
}

/// At least the number of roots strictly between 0 and 1, and of the same parity.
fn descartes_bound(polynomial: &[Integer]) -> usize {
    if sign_changes(polynomial) == 0 {
        return 0;
    }
    // x ↦ 1/(x + 1) maps the positive numbers to those between 0 and 1.
    let mut mapped: Vec<_> = polynomial.iter().rev().cloned().collect();
    integer::shift(&mut mapped, &Integer::ONE);
    sign_changes(&mapped)
}

fn sign_changes(coefficients: &[Integer]) -> usize {
    let signs = coefficients
        .iter()
        .filter(|c| !c.is_zero())
        .map(Integer::sign);
    signs.tuple_windows().filter(|(a, b)| a != b).count()
}
