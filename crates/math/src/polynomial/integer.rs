//! Polynomials with integer coefficients, lowest first and with no zero at the top: the fraction-free kernels.

use std::cmp::Ordering;

use dashu_int::ops::BitTest;
use num_integer::Integer as _;

use super::modular::PolynomialRing;
use crate::modular::Prime;
use crate::{Integer, Rational};

pub(super) fn trimmed(mut coefficients: Vec<Integer>) -> Vec<Integer> {
    while coefficients.last().is_some_and(Integer::is_zero) {
        coefficients.pop();
    }
    coefficients
}

/// Divided by the common factor of its coefficients, with a positive leading one.
pub fn primitive(mut coefficients: Vec<Integer>) -> Vec<Integer> {
    let mut content = Integer::ZERO;
    for coefficient in coefficients.iter().rev() {
        content = content.gcd(coefficient);
        if content.is_one() {
            break;
        }
    }
    if coefficients
        .last()
        .is_some_and(|leading| *leading < Integer::ZERO)
    {
        content = -content;
    }
    if !content.is_one() {
        for coefficient in &mut coefficients {
            *coefficient /= &content;
        }
    }
    coefficients
}

pub fn multiply(a: &[Integer], b: &[Integer]) -> Vec<Integer> {
    let mut product = vec![Integer::ZERO; (a.len() + b.len()).saturating_sub(1)];
    let terms: Vec<_> = b.iter().enumerate().filter(|(_, y)| !y.is_zero()).collect();
    for (i, x) in a.iter().enumerate().filter(|(_, x)| !x.is_zero()) {
        for &(j, y) in &terms {
            product[i + j] += x * y;
        }
    }
    trimmed(product)
}

/// A product of powers by J. C. P. Miller's recurrence, which costs one short sum for each coefficient of the result.
pub fn product_of_powers(powers: &[(Vec<Integer>, usize)]) -> Vec<Integer> {
    // With the powers of x taken out, the result y obeys y' · whole = y · weighted.
    let mut whole = vec![Integer::ONE];
    let mut weighted = Vec::new();
    let mut first = Integer::ONE;
    let mut order = 0;
    let mut degree = 0;
    for (base, exponent) in powers.iter().filter(|power| power.1 > 0) {
        let zeros = order_at_zero(base);
        if zeros == base.len() {
            return Vec::new();
        }

        // The product rule takes in one more base.
        let base = &base[zeros..];
        let slope: Vec<_> = base
            .iter()
            .enumerate()
            .skip(1)
            .map(|(k, c)| c * (k * exponent))
            .collect();
        let old = multiply(&weighted, base);
        let new = multiply(&slope, &whole);
        whole = multiply(&whole, base);
        weighted = (0..whole.len())
            .map(|k| old.get(k).into_iter().chain(new.get(k)).sum())
            .collect();
        first *= base[0].pow(*exponent);
        order += zeros * exponent;
        degree += (base.len() - 1) * exponent;
    }

    // That equation's terms of degree k − 1 give coefficient k from those before it.
    let mut result = vec![first];
    for k in 1..=degree {
        let mut sum = Integer::ZERO;
        for j in 1..whole.len().min(k + 1) {
            sum += (&weighted[j - 1] - &whole[j] * (k - j)) * &result[k - j];
        }
        result.push(sum / (&whole[0] * k));
    }
    std::iter::repeat_n(Integer::ZERO, order)
        .chain(result)
        .collect()
}

/// The highest power of x that divides it.
fn order_at_zero(coefficients: &[Integer]) -> usize {
    coefficients.iter().take_while(|own| own.is_zero()).count()
}

/// The quotient, if it has integer coefficients and leaves no remainder.
pub fn divide(dividend: &[Integer], divisor: &[Integer]) -> Option<Vec<Integer>> {
    let (leading, lower) = divisor.split_last()?;
    let mut rest = dividend.to_vec();
    let mut quotient = vec![Integer::ZERO; dividend.len().saturating_sub(lower.len())];
    for k in (0..quotient.len()).rev() {
        let (digit, remainder) = rest.pop()?.div_rem(leading);
        if !remainder.is_zero() {
            return None;
        }
        if !digit.is_zero() {
            for (own, by) in rest[k..].iter_mut().zip(lower) {
                *own -= &digit * by;
            }
        }
        quotient[k] = digit;
    }
    rest.iter().all(Integer::is_zero).then_some(quotient)
}

/// The value at `numerator / denominator`, times `denominator` to the degree.
pub fn scaled_value(
    coefficients: &[Integer],
    numerator: &Integer,
    denominator: &Integer,
) -> Integer {
    const HORNER_LENGTH: usize = 48;
    if coefficients.len() > HORNER_LENGTH {
        // Halving balances the products, which fast multiplication rewards.
        let (low, high) = coefficients.split_at(coefficients.len() / 2);
        let mut sum = Integer::ZERO;
        for (half, base, exponent) in [(low, denominator, high.len()), (high, numerator, low.len())]
        {
            let value = scaled_value(half, numerator, denominator);
            if !value.is_zero() {
                sum += value * base.pow(exponent);
            }
        }
        return sum;
    }
    let mut value = Integer::ZERO;
    let mut scale = Integer::ONE;
    for coefficient in coefficients.iter().rev() {
        value = value * numerator + coefficient * &scale;
        scale *= denominator;
    }
    value
}

pub fn sign_at(coefficients: &[Integer], x: &Rational) -> Ordering {
    scaled_value(coefficients, &x.numerator(), &x.denominator()).cmp(&Integer::ZERO)
}

/// Turns p(x) into p(x + by).
pub fn shift(coefficients: &mut [Integer], by: &Integer) {
    if by.is_zero() {
        return;
    }
    for start in 0..coefficients.len() {
        for k in (start + 1..coefficients.len()).rev() {
            let (lower, upper) = coefficients.split_at_mut(k);
            if by.is_one() {
                lower[k - 1] += &upper[0];
            } else {
                lower[k - 1] += &upper[0] * by;
            }
        }
    }
}

/// The length in bits of the longest coefficient.
pub fn height(coefficients: &[Integer]) -> usize {
    coefficients
        .iter()
        .map(|coefficient| coefficient.bit_len() + 1)
        .max()
        .unwrap_or(0)
}

/// The greatest common divisor of two primitive polynomials, neither of them zero.
///
/// It is read off the digits of the gcd of two values (Char, Geddes and Gonnet, "GCDHEU", 1989). A candidate that
/// divides both is right, and one does once the base is large enough.
pub fn gcd(a: &[Integer], b: &[Integer]) -> Vec<Integer> {
    // Powers of x are taken out, and most pairs then share nothing even modulo a prime.
    let mut common = vec![Integer::ZERO; order_at_zero(a).min(order_at_zero(b))];
    let a = &a[order_at_zero(a)..];
    let b = &b[order_at_zero(b)..];
    if a.len() == 1 || b.len() == 1 || are_surely_coprime(a, b) {
        common.push(Integer::ONE);
        return common;
    }
    let mut bits = height(a).min(height(b)) + 8;
    loop {
        let base = Integer::ONE << bits;
        let mut value =
            scaled_value(a, &base, &Integer::ONE).gcd(&scaled_value(b, &base, &Integer::ONE));

        // The digits lie on either side of zero.
        let half = &base >> 1;
        let mask = &base - Integer::ONE;
        let mut digits = Vec::new();
        while !value.is_zero() {
            value += &half;
            digits.push((&value & &mask) - &half);
            value >>= bits;
        }
        let candidate = primitive(digits);
        if divide(a, &candidate).is_some() && divide(b, &candidate).is_some() {
            common.extend(candidate);
            return common;
        }
        bits *= 2;
    }
}

fn are_surely_coprime(a: &[Integer], b: &[Integer]) -> bool {
    let ring = PolynomialRing(Prime::LARGEST);
    let image = ring.reduce(a);
    image.len() == a.len() && ring.gcd(image, ring.reduce(b)).len() == 1
}
