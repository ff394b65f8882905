//! Equality, order and nearness.

use std::cmp::Ordering;
use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::Arc;

use rustc_hash::FxBuildHasher;

use super::Value;
use crate::bail;
use crate::diagnostic::{Diagnostic, Outcome};
use crate::math::{Rational, Real};

impl PartialEq for Value {
    #[inline]
    fn eq(&self, other: &Value) -> bool {
        match (self, other) {
            (Value::Number(a), Value::Number(b)) => a == b,
            (Value::Text(a), Value::Text(b)) => a == b,
            _ => same_structure(self, other),
        }
    }
}

fn same_structure(a: &Value, b: &Value) -> bool {
    use Value::*;
    match (a, b) {
        (Truth(a), Truth(b)) => a == b,
        (Member(a, i), Member(b, j)) => a == b && i == j,
        (Approximate(a), Approximate(b)) => a.to_bits() == b.to_bits(),
        (Irrational(a), Irrational(b)) => a == b,
        (Formula(a), Formula(b)) => a == b,
        (Instance(a, i), Instance(b, j)) => a == b && i[..] == j[..],
        (Tuple(a), Tuple(b)) | (List(a), List(b)) => Arc::ptr_eq(a, b) || a[..] == b[..],
        (Map(a), Map(b)) => Arc::ptr_eq(a, b) || ***a == ***b,
        (Function(a), Function(b)) => Arc::ptr_eq(a, b) || a.is_same(b),
        (Game(a), Game(b)) => a.is_same(b),
        (Record(a), Record(b)) => Arc::ptr_eq(a, b),
        (Object(a), Object(b)) => Arc::ptr_eq(a, b),
        _ => false,
    }
}

impl Eq for Value {}

impl Hash for Value {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self {
            Value::Truth(truth) => truth.hash(state),
            Value::Text(text) => text.hash(state),
            Value::Member(family, index) => (family, index).hash(state),
            Value::Approximate(number) => number.to_bits().hash(state),
            Value::Number(number) => number.hash(state),
            Value::Formula(formula) => formula.hash(state),
            Value::Instance(family, indexes) => (family, &indexes[..]).hash(state),
            Value::Tuple(items) | Value::List(items) => items[..].hash(state),
            // Equal maps may list their entries in different orders.
            Value::Map(map) => {
                map.iter().map(|entry| FxBuildHasher.hash_one(entry)).fold(0, u64::wrapping_add).hash(state)
            }
            _ => std::mem::discriminant(self).hash(state),
        }
    }
}

impl Value {
    /// The language's `==`, which refuses what cannot be tested for equality.
    #[inline]
    pub fn equals(&self, other: &Value) -> Outcome<bool> {
        if self.extent().is_special || other.extent().is_special {
            self.require_comparable()?;
            other.require_comparable()?;
        }
        Ok(self == other)
    }

    /// The language's `in`, for a list.
    #[inline]
    pub fn is_among(&self, list: &Value, items: &[Value]) -> Outcome<bool> {
        if self.extent().is_special || list.extent().is_special {
            self.require_comparable()?;
            list.require_comparable()?;
        }
        Ok(items.contains(self))
    }

    /// Fails on what has no exact equality, and so cannot be a key either.
    pub fn require_comparable(&self) -> Outcome<()> {
        match self {
            _ if !self.extent().is_special => Ok(()),
            Value::Irrational(_) => Ok(()),
            Value::Approximate(_) => {
                Err(Diagnostic::new(format!("{self} is approximate, so it cannot be tested for equality"))
                    .help("use `near(a, b, tolerance)`, as in `near(a, b, 1e-9)`"))
            }
            Value::Formula(_) => Err(self.unexpected("a number")),
            Value::Tuple(items) | Value::List(items) | Value::Instance(_, items) => {
                items.iter().try_for_each(Value::require_comparable)
            }
            Value::Map(map) => map.values().try_for_each(Value::require_comparable),
            Value::Record(_) => {
                Err(Diagnostic::new("a result cannot be tested for equality").help("compare its fields instead"))
            }
            _ => bail!("{} cannot be tested for equality", self.kind()),
        }
    }

    /// The language's `<`: numbers by size, labels by their text, and tuples and lists from the left.
    #[inline]
    pub fn compare(&self, other: &Value) -> Outcome<Ordering> {
        match (self, other) {
            (Value::Number(a), Value::Number(b)) => Ok(a.cmp(b)),
            _ => self.compare_others(other),
        }
    }

    fn compare_others(&self, other: &Value) -> Outcome<Ordering> {
        use Value::*;
        Ok(match (self, other) {
            // As fractions, so that the order stays transitive among numbers that round to one float.
            (Number(a), Approximate(b)) => a.cmp(&Rational::from_f64(*b).unwrap_or_default()),
            (Approximate(_), Number(_)) => other.compare_others(self)?.reverse(),
            (a, b) if a.is_number() && b.is_number() => a.real()?.compare(&b.real()?),
            (Truth(a), Truth(b)) => a.cmp(b),
            (a, b) if a.is_label() && b.is_label() => a.to_label()?.cmp(&b.to_label()?),
            (Tuple(a), Tuple(b)) | (List(a), List(b)) => {
                let mut orders = a.iter().zip(b.iter()).map(|(a, b)| a.compare(b));
                orders.find(|order| !matches!(order, Ok(Ordering::Equal))).unwrap_or(Ok(a.len().cmp(&b.len())))?
            }
            (a, b) => bail!("{} and {} cannot be put in order", a.described(), b.described()),
        })
    }

    /// The positions of the values in rising order. Ties keep theirs.
    pub fn order(values: &[Value]) -> Outcome<Vec<usize>> {
        // A merge by hand, because a library sort may panic when a comparison fails.
        fn sorted(values: &[Value], positions: std::ops::Range<usize>) -> Outcome<Vec<usize>> {
            if positions.len() <= 1 {
                return Ok(positions.collect());
            }
            let middle = positions.start + positions.len() / 2;
            let (left, right) = (sorted(values, positions.start..middle)?, sorted(values, middle..positions.end)?);
            let mut failure = None;
            let goes_first = |a: &usize, b: &usize| {
                values[*a].compare(&values[*b]).map_or_else(|error| failure.replace(error).is_some(), Ordering::is_le)
            };
            let merged = itertools::Itertools::merge_by(left.into_iter(), right, goes_first).collect();
            failure.map_or(Ok(merged), Err)
        }
        sorted(values, 0..values.len())
    }

    /// Whether every number lies within `tolerance` of its counterpart, and all else is equal.
    pub fn is_near(&self, other: &Value, tolerance: &Real) -> Outcome<bool> {
        use Value::*;
        let all = |pairs: &mut dyn Iterator<Item = (&Value, Option<&Value>)>| {
            let mut verdicts = pairs.map(|(a, b)| b.map_or(Ok(false), |b| a.is_near(b, tolerance)));
            verdicts.find(|verdict| !matches!(verdict, Ok(true))).unwrap_or(Ok(true))
        };
        match (self, other) {
            (Number(a), Number(b)) => Ok(Real::from((a - b).abs()).compare(tolerance).is_le()),
            (a, b) if a.is_number() && b.is_number() => Ok((a.float()? - b.float()?).abs() <= tolerance.to_f64()),
            (Tuple(a) | List(a), Tuple(b) | List(b)) => {
                Ok(a.len() == b.len() && all(&mut a.iter().zip(b.iter().map(Some)))?)
            }
            (Map(a), Map(b)) => Ok(a.len() == b.len() && all(&mut a.iter().map(|(key, value)| (value, b.get(key))))?),
            (a, b) if a.kind() != b.kind() => bail!("`near` cannot compare {} with {}", a.described(), b.described()),
            (a, b) => a.equals(b),
        }
    }
}
