//! Equality and nearness.
use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::Arc;

use rustc_hash::FxBuildHasher;

use super::{Index, Value};
use crate::bail;
use crate::diagnostic::{Diagnostic, SourceResult};
use selten_math::Real;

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
        (Approximate(a), Approximate(b)) => a == b,
        (Irrational(a), Irrational(b)) => a == b,
        (Formula(a), Formula(b)) => a.formula == b.formula,
        (Instance(a), Instance(b)) => a.family == b.family && a.indexes[..] == b.indexes[..],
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
            Value::Approximate(number) => number.to_f64().to_bits().hash(state),
            Value::Number(number) => number.hash(state),
            Value::Formula(symbolic) => symbolic.formula.hash(state),
            Value::Instance(instance) => (&instance.family, &instance.indexes[..]).hash(state),
            Value::Tuple(items) | Value::List(items) => items[..].hash(state),
            // Equal maps may list their entries in different orders.
            Value::Map(map) => map
                .iter()
                .map(|entry| FxBuildHasher.hash_one(entry))
                .fold(0, u64::wrapping_add)
                .hash(state),
            _ => std::mem::discriminant(self).hash(state),
        }
    }
}

impl Value {
    /// The language's `==`, which refuses what cannot be tested for equality.
    #[inline]
    pub fn equals(&self, other: &Value) -> SourceResult<bool> {
        if self.extent().is_special || other.extent().is_special {
            if self.has_formula() || other.has_formula() {
                return self.equals_by_signs(other);
            }
            self.require_comparable()?;
            other.require_comparable()?;
        }
        Ok(self == other)
    }

    fn equals_by_signs(&self, other: &Value) -> SourceResult<bool> {
        use Value::*;
        match (self, other) {
            (Tuple(a), Tuple(b)) | (List(a), List(b)) if a.len() == b.len() => {
                let mut tests = a.iter().zip(b.iter()).map(|(a, b)| a.equals(b));
                tests
                    .find(|test| !matches!(test, Ok(true)))
                    .unwrap_or(Ok(true))
            }
            (a, b) if a.is_number() && b.is_number() => Ok(a.compare_by_signs(b)?.is_eq()),
            _ => Ok(false),
        }
    }

    /// The language's `in`, for a list.
    #[inline]
    pub fn is_among(&self, list: &Value, items: &[Value]) -> SourceResult<bool> {
        if self.extent().is_special || list.extent().is_special {
            if self.has_formula() || list.has_formula() {
                let mut tests = items.iter().map(|item| self.equals(item));
                return tests
                    .find(|test| !matches!(test, Ok(false)))
                    .unwrap_or(Ok(false));
            }
            self.require_comparable()?;
            list.require_comparable()?;
        }
        Ok(items.contains(self))
    }

    /// Fails on what has no exact equality, and so cannot be a key either.
    pub fn require_comparable(&self) -> SourceResult<()> {
        match self {
            _ if !self.extent().is_special => Ok(()),
            Value::Irrational(_) => Ok(()),
            Value::Approximate(_) => Err(Diagnostic::new(format!(
                "{self} is approximate, so it cannot be tested for equality"
            ))
            .help("use `near(a, b, tolerance)`, as in `near(a, b, 1e-9)`")),
            Value::Formula(_) => Err(self.unexpected("a number")),
            Value::Instance(instance) => instance
                .indexes
                .iter()
                .try_for_each(Value::require_comparable),
            Value::Tuple(items) | Value::List(items) => {
                items.iter().try_for_each(Value::require_comparable)
            }
            Value::Map(map) => map.values().try_for_each(Value::require_comparable),
            Value::Record(_) => Err(Diagnostic::new("a result cannot be tested for equality")
                .help("compare its fields instead")),
            _ => bail!("{} cannot be tested for equality", self.kind()),
        }
    }

    /// Whether no expression can tell the two apart. Unlike `==`, it sees the order of a map and the indexes of a list.
    pub fn is_identical(&self, other: &Value) -> bool {
        use Value::*;
        match (self, other) {
            (Tuple(a), Tuple(b)) | (List(a), List(b)) => {
                let is_indexed_alike = match (&a.index, &b.index) {
                    (Index::From(a), Index::From(b)) => a == b,
                    (Index::Players(a), Index::Players(b)) => a == b,
                    (Index::Play(a), Index::Play(b)) => a.is_same(b),
                    _ => false,
                };
                Arc::ptr_eq(a, b) || (is_indexed_alike && Value::are_identical(a, b))
            }
            (Map(a), Map(b)) => {
                let mut pairs = a.keys().zip(b.keys()).chain(a.values().zip(b.values()));
                Arc::ptr_eq(a, b) || (a.len() == b.len() && pairs.all(|(a, b)| a.is_identical(b)))
            }
            _ => self == other,
        }
    }

    pub fn are_identical(a: &[Value], b: &[Value]) -> bool {
        a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.is_identical(b))
    }

    /// Whether every number lies within `tolerance` of its counterpart, and all else is equal.
    pub fn is_near(&self, other: &Value, tolerance: &Real) -> SourceResult<bool> {
        use Value::*;

        match (self, other) {
            (Number(a), Number(b)) => Ok(Real::from((a - b).abs()).compare(tolerance).is_le()),
            (a, b) if a.is_number() && b.is_number() => {
                Ok((a.float()? - b.float()?).abs() <= tolerance.to_f64())
            }
            (Tuple(a) | List(a), Tuple(b) | List(b)) => {
                Ok(a.len() == b.len() && are_near(a.iter().zip(b.iter().map(Some)), tolerance)?)
            }
            (Map(a), Map(b)) => {
                let pairs = a.iter().map(|(key, value)| (value, b.get(key)));
                Ok(a.len() == b.len() && are_near(pairs, tolerance)?)
            }
            (a, b) if a.kind() != b.kind() => bail!(
                "`near` cannot compare {} with {}",
                a.described(),
                b.described()
            ),
            (a, b) => a.equals(b),
        }
    }
}

/// Whether each value has a counterpart, and is near it.
fn are_near<'a>(
    pairs: impl Iterator<Item = (&'a Value, Option<&'a Value>)>,
    tolerance: &Real,
) -> SourceResult<bool> {
    for (value, counterpart) in pairs {
        match counterpart {
            Some(counterpart) if value.is_near(counterpart, tolerance)? => {}
            _ => return Ok(false),
        }
    }
    Ok(true)
}
