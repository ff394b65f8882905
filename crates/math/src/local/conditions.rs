//! Conditions on the letters, each of which holds at one point.

use std::cmp::Ordering;

use rustc_hash::FxHashSet;

use super::{sign_at, value_at};
use crate::Rational;
use crate::polynomial::{Formula, Function};

/// What is asked of a formula's value. Each also asks that it has one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Relation {
    Zero,
    Positive,
    Nonnegative,
    Nonzero,
    Whole,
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
    pub fn sign(&self, formula: &Formula) -> Option<Ordering> {
        sign_at(formula, &self.point, &[])
    }

    fn holds(&self, formula: &Formula, relation: Relation) -> Option<bool> {
        Some(match relation {
            Relation::Zero => self.sign(formula)?.is_eq(),
            Relation::Positive => self.sign(formula)?.is_gt(),
            Relation::Nonnegative => self.sign(formula)?.is_ge(),
            Relation::Nonzero => self.sign(formula)?.is_ne(),
            Relation::Whole => value_at(formula, &self.point)?.as_rational()?.is_integer(),
        })
    }

    /// Adds a condition, if it holds at the point, and says whether it does.
    pub fn require(&mut self, formula: &Formula, relation: Relation) -> bool {
        let holds = self.holds(formula, relation) == Some(true);
        let condition = (formula.clone(), relation);
        if holds && !formula.variables().is_empty() && self.known.insert(condition.clone()) {
            self.list.push(condition);
        }
        holds
    }

    /// Requires that the formula has a value, and says whether it has one at the point.
    pub fn require_defined(&mut self, formula: &Formula) -> bool {
        let [_, bottom] = formula.parts();
        for atom in formula.atoms() {
            match atom.function {
                Function::Root(_) => self.require(&atom.argument, Relation::Nonnegative),
                Function::Ln => self.require(&atom.argument, Relation::Positive),
                _ => self.require_defined(&atom.argument),
            };
        }
        self.require(&bottom, Relation::Nonzero) && value_at(formula, &self.point).is_some()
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
        let sign = self.sign(formula)?;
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
