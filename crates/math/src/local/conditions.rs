//! Conditions on the letters, each of which holds at one point.

use std::cmp::Ordering;

use rustc_hash::FxHashSet;

use super::value_at;
use crate::Rational;
use crate::polynomial::Formula;

/// What is asked of a formula's value. Each also asks that it has one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Relation {
    Zero,
    Positive,
    Nonnegative,
    Nonzero,
    Whole,
}

impl Relation {
    fn holds_of(self, value: &Rational) -> bool {
        match self {
            Relation::Zero => value.is_zero(),
            Relation::Positive => value.is_positive(),
            Relation::Nonnegative => !value.is_negative(),
            Relation::Nonzero => !value.is_zero(),
            Relation::Whole => value.is_integer(),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Conditions {
    point: Vec<Rational>,
    pub(super) list: Vec<(Formula, Relation)>,
    known: FxHashSet<(Formula, Relation)>,
}

impl Conditions {
    /// None as yet.
    pub fn around(point: &[Rational]) -> Conditions {
        Conditions {
            point: point.to_vec(),
            ..Conditions::default()
        }
    }

    pub fn point(&self) -> &[Rational] {
        &self.point
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &(Formula, Relation)> {
        self.list.iter()
    }

    /// At the point.
    pub fn value(&self, formula: &Formula) -> Option<Rational> {
        value_at(formula, &self.point)
    }

    /// Adds a condition, if it holds at the point, and says whether it does.
    pub fn require(&mut self, formula: &Formula, relation: Relation) -> bool {
        let value = self.value(formula);
        let holds = value.is_some_and(|value| relation.holds_of(&value));
        let condition = (formula.clone(), relation);
        if holds && formula.as_constant().is_none() && self.known.insert(condition.clone()) {
            self.list.push(condition);
        }
        holds
    }

    /// Requires that the formula does not divide by zero.
    pub fn require_defined(&mut self, formula: &Formula) -> bool {
        self.require(&formula.denominator().clone().into(), Relation::Nonzero)
    }

    pub fn require_sign(&mut self, formula: &Formula, sign: Ordering) -> bool {
        match sign {
            Ordering::Less => self.require(&-formula, Relation::Positive),
            Ordering::Equal => self.require(formula, Relation::Zero),
            Ordering::Greater => self.require(formula, Relation::Positive),
        }
    }

    /// The sign at the point, which is then required.
    pub fn keep_sign(&mut self, formula: &Formula) -> Option<Ordering> {
        let sign = self.value(formula)?.sign();
        self.require_sign(formula, sign);
        Some(sign)
    }

    /// Requires all of these, and says whether they hold at this point too.
    pub fn include(&mut self, other: &Conditions) -> bool {
        let mut conditions = other.list.iter();
        conditions.all(|(formula, relation)| self.require(formula, *relation))
    }

    /// Keeps what a proof requires only if it succeeds.
    pub fn attempt<T>(
        &mut self,
        proof: impl FnOnce(&mut Conditions) -> crate::Result<Option<T>>,
    ) -> crate::Result<Option<T>> {
        let mut own = Conditions::around(&self.point);
        let found = proof(&mut own)?;
        if found.is_some() {
            self.include(&own);
        }
        Ok(found)
    }

    /// The same conditions around another point, if they hold there.
    pub fn moved_to(&self, point: &[Rational]) -> Option<Conditions> {
        let mut moved = Conditions::around(point);
        moved.include(self).then_some(moved)
    }

    pub fn has_equation(&self) -> bool {
        self.list.iter().any(|own| own.1 == Relation::Zero)
    }
}
