//! Tests at floats, in which ties survive rounding.

use std::cmp::Ordering;

use selten_math::polynomial::Multivariate;
use selten_math::systems::System;

/// What only rounding keeps from zero is zero.
pub fn sign_at(polynomial: &Multivariate, point: &[f64]) -> Ordering {
    let mut sum = 0.0;
    let mut size = 0.0;
    for (monomial, coefficient) in polynomial.terms() {
        let powers = monomial
            .powers()
            .map(|(own, exponent)| point[own].powi(exponent as i32));
        let term = coefficient.to_f64() * powers.product::<f64>();
        sum += term;
        size += term.abs();
    }
    match sum.abs() <= 2.0 * f64::EPSILON * size {
        true => Ordering::Equal,
        false => sum.total_cmp(&0.0),
    }
}

/// With `is_closed`, the border counts too.
pub fn nearly_holds(region: &System, point: &[f64], is_closed: bool) -> bool {
    region.conditions().all(|(side, signs)| {
        let sign = sign_at(side, point);
        signs.contains(&sign) || (is_closed && sign.is_eq())
    })
}
