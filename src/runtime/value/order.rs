//! The order of values. Rounding never decides one that a script can see.

use std::cmp::Ordering;

use super::Value;
use crate::bail;
use crate::diagnostic::{Diagnostic, SourceResult};
use selten_math::{Rational, Real};

/// [`Value::compare`] or [`Value::compare_as_rounded`].
pub type Comparer = fn(&Value, &Value) -> SourceResult<Ordering>;

/// `question` goes on from "rounding could decide".
#[cold]
pub fn decided_by_rounding(question: String) -> Diagnostic {
    Diagnostic::new(format!("rounding could decide {question}")).help(
        "if a tie is meant, test for it first with `near(a, b, 1e-9)`; or work with exact numbers, such as squares",
    )
}

impl Value {
    /// The language's `<`: numbers by size, labels by their text, and tuples and lists from the left.
    #[inline]
    pub fn compare(&self, other: &Value) -> SourceResult<Ordering> {
        match (self, other) {
            (Value::Number(a), Value::Number(b)) => Ok(a.cmp(b)),
            _ => self.compare_with(other, proved_order),
        }
    }

    /// The same, taking approximate numbers for their floats: for where the order of near ties does not matter.
    pub fn compare_as_rounded(&self, other: &Value) -> SourceResult<Ordering> {
        self.compare_with(other, order_of_floats)
    }

    /// `approximately` compares two numbers of which one at least is approximate.
    fn compare_with(&self, other: &Value, approximately: Comparer) -> SourceResult<Ordering> {
        use Value::*;
        Ok(match (self, other) {
            (Formula(_), _) | (_, Formula(_)) if self.is_number() && other.is_number() => {
                self.compare_by_signs(other)?
            }
            (Approximate(_), _) | (_, Approximate(_)) if self.is_number() && other.is_number() => {
                approximately(self, other)?
            }
            (a, b) if a.is_number() && b.is_number() => a.real()?.compare(&b.real()?),
            (Truth(a), Truth(b)) => a.cmp(b),
            (a, b) if a.is_label() && b.is_label() => a.to_label()?.cmp(&b.to_label()?),
            (Tuple(a), Tuple(b)) | (List(a), List(b)) => {
                let mut orders = a
                    .iter()
                    .zip(b.iter())
                    .map(|(a, b)| a.compare_with(b, approximately));
                orders
                    .find(|order| !matches!(order, Ok(Ordering::Equal)))
                    .unwrap_or(Ok(a.len().cmp(&b.len())))?
            }
            (a, b) => bail!(
                "{} and {} cannot be put in order",
                a.described(),
                b.described()
            ),
        })
    }

    /// The positions of the values in rising order. Ties keep theirs.
    pub fn order(
        values: &[Value],
        mut compare: impl FnMut(&Value, &Value) -> SourceResult<Ordering>,
    ) -> SourceResult<Vec<usize>> {
        // A merge sort of our own, because a library's may panic when a comparison fails.
        let mut order: Vec<usize> = (0..values.len()).collect();
        let mut merged = Vec::with_capacity(values.len());
        let mut length = 1;
        while length < values.len() {
            for pair in order.chunks(2 * length) {
                let (left, right) = pair.split_at(length.min(pair.len()));
                merge(left, right, &mut merged, |a, b| {
                    compare(&values[a], &values[b])
                })?;
            }
            std::mem::swap(&mut order, &mut merged);
            merged.clear();
            length *= 2;
        }
        Ok(order)
    }
}

fn merge<'a>(
    mut left: &'a [usize],
    mut right: &'a [usize],
    merged: &mut Vec<usize>,
    mut compare: impl FnMut(usize, usize) -> SourceResult<Ordering>,
) -> SourceResult<()> {
    while let (Some(&a), Some(&b)) = (left.first(), right.first()) {
        let side = if compare(a, b)?.is_le() {
            &mut left
        } else {
            &mut right
        };
        merged.extend(side.split_off_first());
    }
    merged.extend_from_slice(left);
    merged.extend_from_slice(right);
    Ok(())
}

fn proved_order(a: &Value, b: &Value) -> SourceResult<Ordering> {
    let order = a.operand()?.compare(&b.operand()?);
    order.ok_or_else(|| {
        decided_by_rounding(format!(
            "which of {} and {} is larger",
            a.brief(),
            b.brief()
        ))
    })
}

fn order_of_floats(a: &Value, b: &Value) -> SourceResult<Ordering> {
    match (a, b) {
        (Value::Approximate(_), Value::Approximate(_)) => Ok(a.real()?.compare(&b.real()?)),
        // As fractions, so that the order stays transitive among numbers that round to one float.
        _ => Ok(exact_value(a)?.compare(&exact_value(b)?)),
    }
}

fn exact_value(number: &Value) -> SourceResult<Real> {
    match number {
        Value::Approximate(number) => Ok(Rational::from_f64(number.to_f64())
            .unwrap_or_default()
            .into()),
        _ => number.real(),
    }
}
