//! `+ - * / % ^` on numbers, formulas, lists and tuples.

use std::cmp::Ordering;
use std::sync::Arc;

use super::Context;
use crate::bail;
use crate::diagnostic::{Diagnostic, SourceResult};
use crate::runtime::ir::Operator;
use crate::runtime::value::{Index, Sequence, Value, decided_by_rounding, not_plain};
use selten_math::approximate::{Approximate, Operand};
use selten_math::{Integer, MAX_DIGITS, Rational};

/// [`MAX_DIGITS`] in bits.
const MAX_BITS: usize = MAX_DIGITS * 3322 / 1000 + 1;

pub fn add(a: &Value, b: &Value) -> SourceResult<Value> {
    apply(Operator::Add, a, b)
}

pub fn subtract(a: &Value, b: &Value) -> SourceResult<Value> {
    apply(Operator::Subtract, a, b)
}

pub fn multiply(a: &Value, b: &Value) -> SourceResult<Value> {
    apply(Operator::Multiply, a, b)
}

pub fn divide(a: &Value, b: &Value) -> SourceResult<Value> {
    apply(Operator::Divide, a, b)
}

/// 0 if there are no terms.
pub fn sum<'a>(cx: &Context, terms: impl IntoIterator<Item = &'a Value>) -> SourceResult<Value> {
    let mut terms = terms.into_iter();
    match terms.next() {
        None => Ok(Rational::ZERO.into()),
        Some(first) if first.is_number() || first.items().is_ok() => terms
            .try_fold(first.clone(), |total, term| {
                cx.paced(apply_to(Operator::Add, total, term)?)
            }),
        Some(first) => Err(first.unexpected("a number")),
    }
}

#[inline]
pub fn apply(operator: Operator, a: &Value, b: &Value) -> SourceResult<Value> {
    match (a, b) {
        (Value::Number(a), Value::Number(b)) => exact(operator, a, b),
        _ => mixed(operator, a, b),
    }
}

/// The same, which grows a list in place if nothing else holds it.
#[inline]
pub fn apply_to(operator: Operator, mut a: Value, b: &Value) -> SourceResult<Value> {
    if let (Operator::Add, Value::List(list), Value::List(more)) = (operator, &mut a, b)
        && let Some(list) = Arc::get_mut(list)
    {
        Sequence::require_room(list.len() + more.len())?;
        list.index = Index::From(1);
        for item in more.iter() {
            list.push(item.clone());
        }
        return a.within_limits();
    }
    apply(operator, &a, b)
}

/// The result, if it is a whole number that fits a machine word too.
#[inline(always)]
pub(crate) fn in_words(operator: Operator, a: i64, b: i64) -> Option<i64> {
    match operator {
        Operator::Add => a.checked_add(b),
        Operator::Subtract => a.checked_sub(b),
        Operator::Multiply => a.checked_mul(b),
        Operator::Divide => (a.checked_rem(b)? == 0).then(|| a / b),
        Operator::Remainder => (b > 0).then(|| a.rem_euclid(b)),
        Operator::Power => a.checked_pow(b.try_into().ok()?),
    }
}

pub fn negate(value: &Value) -> SourceResult<Value> {
    match value {
        Value::Number(number) => Ok((-number).into()),
        Value::Formula(symbolic) => {
            Ok(Value::symbolic(-&symbolic.formula, symbolic.signs.as_ref()))
        }
        Value::Tuple(parts) => each_part(parts, |_, part| negate(part)),
        Value::Approximate(number) => Ok(Value::Approximate(number.negated())),
        _ => Ok(value.real()?.negated().into()),
    }
}

/// How a number compares with 0.
pub fn sign(number: &Value) -> SourceResult<Ordering> {
    match number {
        Value::Approximate(_) => {
            let sign = number
                .operand()?
                .compare(&Operand::Rational(Rational::ZERO));
            sign.ok_or_else(|| decided_by_rounding(format!("the sign of {number}")))
        }
        Value::Formula(symbolic) => symbolic.sign(),
        _ => Ok(number.real()?.compare(&Rational::ZERO.into())),
    }
}

/// Whether a number is below 0 by more than rounding.
pub fn is_negative(number: &Value) -> bool {
    sign(number).is_ok_and(Ordering::is_lt)
}

pub fn floor(number: &Value) -> SourceResult<Value> {
    if let Value::Number(number) = number {
        return Ok(number.floor().into());
    }
    let whole = number.operand()?.floor().map(Value::from);
    whole.ok_or_else(|| decided_by_rounding(format!("between which whole numbers {number} lies")))
}

/// An approximate result, if it is a finite number.
pub fn finite(number: Approximate) -> SourceResult<Value> {
    match number.to_f64() {
        float if float.is_finite() => Ok(Value::Approximate(number)),
        float if float.is_nan() => bail!("the result is not a real number"),
        _ => Err(Diagnostic::limit(
            "the result is too large for an approximate number, which ends near 1e308",
        )),
    }
}

/// An exact result, if it is within [`MAX_DIGITS`].
#[inline]
pub fn bounded(number: Rational) -> SourceResult<Value> {
    if number.as_small().is_some() || number.bits() <= MAX_BITS {
        Ok(number.into())
    } else {
        Err(too_long())
    }
}

pub fn too_long() -> Diagnostic {
    Diagnostic::limit(format!(
        "this number would have more than {MAX_DIGITS} digits, which is the limit"
    ))
}

fn by_zero() -> Diagnostic {
    Diagnostic::new("this divides by zero")
}

fn exact(operator: Operator, a: &Rational, b: &Rational) -> SourceResult<Value> {
    bounded(match operator {
        Operator::Add => a + b,
        Operator::Subtract => a - b,
        Operator::Multiply => a * b,
        Operator::Divide => a.checked_div(b).ok_or_else(by_zero)?,
        Operator::Remainder => a - b * a.checked_div(b).ok_or_else(by_zero)?.floor(),
        Operator::Power => return power(a, b),
    })
}

fn power(base: &Rational, exponent: &Rational) -> SourceResult<Value> {
    if base.is_zero() && exponent.is_negative() {
        return Err(by_zero());
    }

    // The power p/q is the q-th root to the p, and is exact if that root is rational.
    let root = match usize::try_from(exponent.denominator()) {
        Ok(1) => Some(base.clone()),
        Ok(degree) => base.root(degree),
        Err(_) => None,
    };
    if let Some(root) = root {
        return whole_power(root, exponent.numerator());
    }

    if base.is_negative() && !is_odd(exponent.denominator()) {
        bail!("a negative number has no real root of even degree");
    }
    let size = Operand::Rational(base.abs()).power(Operand::Rational(exponent.clone()));
    if base.is_negative() && is_odd(exponent.numerator()) {
        finite(size.negated())
    } else {
        finite(size)
    }
}

fn whole_power(base: Rational, exponent: Integer) -> SourceResult<Value> {
    if exponent == Integer::ZERO {
        return Ok(Rational::ONE.into());
    }

    // 0, 1 and -1 take an exponent of any size.
    if base.is_integer() && base.bits() <= 1 {
        return Ok(if is_odd(exponent) { base } else { base.abs() }.into());
    }

    // Any other result is refused before it is computed, if it is bound to be too long.
    let exponent = i64::try_from(exponent).map_err(|_| too_long())?;
    if (exponent.unsigned_abs() as usize).saturating_mul(base.bits() - 1) > MAX_BITS {
        return Err(too_long());
    }
    bounded(base.pow(exponent))
}

fn is_odd(number: Integer) -> bool {
    number % 2 != 0
}

/// The operands are not both rational.
fn mixed(operator: Operator, a: &Value, b: &Value) -> SourceResult<Value> {
    use Operator::*;
    match (operator, a, b) {
        (Add, Value::List(a), Value::List(b)) => {
            Sequence::require_room(a.len() + b.len())?;
            Value::List(Arc::new(Sequence::new(
                [&a[..], &b[..]].concat(),
                Index::From(1),
            )))
            .within_limits()
        }
        (Add | Subtract, Value::Tuple(left), Value::Tuple(right)) => {
            if left.len() != right.len() {
                bail!("{} and {} differ in length", a.brief(), b.brief());
            }
            each_part(left, |position, part| {
                apply(operator, part, &right[position])
            })
        }
        (Multiply | Divide, Value::Tuple(parts), _) if b.is_number() => {
            each_part(parts, |_, part| apply(operator, part, b))
        }
        (Multiply, _, Value::Tuple(parts)) if a.is_number() => {
            each_part(parts, |_, part| apply(operator, a, part))
        }
        _ if !a.is_number() || !b.is_number() => {
            bail!(
                "arithmetic needs numbers, but this has {}",
                if a.is_number() { b } else { a }.described()
            )
        }
        (_, Value::Formula(_), _) | (_, _, Value::Formula(_)) => symbolic(operator, a, b),
        _ => approximate(operator, a, b),
    }
}

fn each_part(
    parts: &Sequence,
    change: impl Fn(usize, &Value) -> SourceResult<Value>,
) -> SourceResult<Value> {
    let items = parts
        .iter()
        .enumerate()
        .map(|(position, part)| change(position, part))
        .collect::<SourceResult<_>>()?;
    let index = if let Index::Players(_) = parts.index {
        parts.index.clone()
    } else {
        Index::From(1)
    };
    Ok(Value::Tuple(Arc::new(Sequence::new(items, index))))
}

fn symbolic(operator: Operator, a: &Value, b: &Value) -> SourceResult<Value> {
    let left = a.formula_beside(b)?;
    let right = b.formula_beside(a)?;
    let exponent = right.as_constant().and_then(|exponent| exponent.to_i64());
    match (operator, a, b) {
        (Operator::Divide, _, Value::Formula(divisor)) => divisor.require_nonzero()?,
        (Operator::Power, Value::Formula(base), _) if exponent.is_some_and(i64::is_negative) => {
            base.require_nonzero()?
        }
        _ => {}
    }
    let result = match (operator, exponent) {
        (Operator::Add, _) => left.checked_add(&right),
        (Operator::Subtract, _) => left.checked_sub(&right),
        (Operator::Multiply, _) => left.checked_mul(&right),
        (Operator::Divide, _) => left.checked_div(&right),
        (Operator::Power, Some(exponent)) => left.pow(exponent),
        (Operator::Power, None) => return symbolic_power(a, b),
        _ => return Err(not_plain()),
    };
    Ok(Value::derived(result?, [a, b]))
}

/// The exponent is not a whole number.
fn symbolic_power(base: &Value, exponent: &Value) -> SourceResult<Value> {
    if let (Value::Formula(symbolic), Value::Number(fraction)) = (base, exponent) {
        return Ok(Value::derived(symbolic.power(fraction)?, [base, exponent]));
    }
    if sign(base)?.is_eq() && sign(exponent)?.is_ge() {
        return Ok(Rational::from(usize::from(sign(exponent)?.is_eq())).into());
    }
    exp(&multiply(&ln(base)?, exponent)?)
}

pub fn exp(number: &Value) -> SourceResult<Value> {
    match number {
        Value::Formula(symbolic) => symbolic.exp(),
        _ => finite(number.operand()?.exp()),
    }
}

pub fn ln(number: &Value) -> SourceResult<Value> {
    match number {
        Value::Formula(symbolic) => symbolic.ln(),
        _ => finite(with_logarithm(number)?.ln()),
    }
}

pub fn log2(number: &Value) -> SourceResult<Value> {
    match number {
        Value::Formula(_) => divide(&ln(number)?, &ln(&Rational::from(2).into())?),
        _ => finite(with_logarithm(number)?.log2()),
    }
}

fn with_logarithm(number: &Value) -> SourceResult<Operand> {
    let operand = number.operand()?;
    if sign(number)?.is_le() {
        bail!("{} is not positive, so it has no logarithm", number.brief());
    }
    Ok(operand)
}

fn approximate(operator: Operator, a: &Value, b: &Value) -> SourceResult<Value> {
    let left = a.operand()?;
    let right = b.operand()?;
    finite(match operator {
        Operator::Add => left.plus(right),
        Operator::Subtract => left.minus(right),
        Operator::Multiply => left.times(right),
        Operator::Divide if sign(b)?.is_eq() => return Err(by_zero()),
        Operator::Divide => left.over(right),
        Operator::Remainder => {
            let multiple = multiply(b, &floor(&divide(a, b)?)?)?;
            left.minus(multiple.operand()?)
        }
        Operator::Power if is_negative(b) && sign(a)?.is_eq() => return Err(by_zero()),
        Operator::Power => left.power(right),
    })
}
