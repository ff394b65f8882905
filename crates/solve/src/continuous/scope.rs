//! Formulas whose variables have trial values, and the record of which signs an answer relied on.
//!
//! A stage is solved at one value of the earlier moves, but in formulas. The answer then holds wherever the guards keep
//! their signs: one cell of a cylindrical decomposition (Brown, "Constructing a single open cell", 2013).

use std::cmp::Ordering;

use indexmap::IndexSet;

use super::stretches::Ends;
use selten_math::elementary::Point;
use selten_math::polynomial::{Formula, Multivariate};
use selten_math::{Control, Error, Rational, Real, Result};

pub(super) struct Scope<'a> {
    /// By variable. Those past the game's own stand for irrational constants.
    pub values: Vec<Option<Real>>,
    first_constant: usize,
    /// The variables whose values are only trials.
    pub free: Vec<usize>,
    pub guards: IndexSet<Multivariate>,
    /// Guards for which no polynomials stand. Whoever does not take them from here cannot tell where an answer holds.
    pub transcendental: Vec<Formula>,
    /// Some sign was decided in floats.
    pub has_rounded: bool,
    /// How many more may be made.
    pub comparisons_left: usize,
    pub control: &'a Control,
}

/// What some work has relied on.
#[derive(Default)]
pub(super) struct Reliance {
    guards: IndexSet<Multivariate>,
    transcendental: Vec<Formula>,
    pub has_rounded: bool,
}

impl Reliance {
    pub fn is_exact(&self) -> bool {
        self.transcendental.is_empty() && !self.has_rounded
    }
}

pub(super) fn too_curved() -> Error {
    Error::Invalid("the replies in this game have no formula in what came before, so there is none to work back from".into())
}

/// Whether another method may do better after this error.
pub(super) fn is_too_hard(error: &Error) -> bool {
    matches!(error, Error::Limit(_)) || *error == too_curved()
}

fn pole() -> Error {
    Error::Invalid("the payoffs are undefined".into())
}

impl<'a> Scope<'a> {
    pub fn new(variables: usize, control: &'a Control) -> Scope<'a> {
        Scope {
            values: vec![None; variables],
            first_constant: variables,
            free: Vec::new(),
            guards: IndexSet::new(),
            transcendental: Vec::new(),
            has_rounded: false,
            comparisons_left: usize::MAX,
            control,
        }
    }

    /// A formula for a number. One that is not rational gets a variable, which is the same each time.
    pub fn constant(&mut self, value: Real) -> Formula {
        if let Real::Rational(value) = value {
            return value.into();
        }
        for (variable, known) in self.values.iter().enumerate().skip(self.first_constant) {
            if let Some(known) = known
                && known.is_exact() == value.is_exact()
                && known.compare(&value).is_eq()
            {
                return Formula::variable(variable);
            }
        }
        self.values.push(Some(value));
        Formula::variable(self.values.len() - 1)
    }

    pub fn is_constant(&self, variable: usize) -> bool {
        variable >= self.first_constant
    }

    /// The values of the variables that stand for constants, in order.
    pub fn constants(&self) -> Vec<Real> {
        self.values[self.first_constant..]
            .iter()
            .flatten()
            .cloned()
            .collect()
    }

    /// The formula's value, as a constant that is marked as approximate.
    pub fn rounded(&mut self, formula: &Formula) -> Result<Formula> {
        let float = self.real(formula)?.to_f64();
        Ok(self.constant(float.into()))
    }

    /// Does some work at the trial values, where those of these formulas' variables are all that it needs.
    pub fn at_point<T>(
        &self,
        formula: &Formula,
        work: impl FnOnce(Point) -> Result<T>,
    ) -> Result<T> {
        if formula
            .variables()
            .iter()
            .any(|&k| self.values[k].is_none())
        {
            return Err(too_curved());
        }
        work(Point {
            values: &|k| self.values[k].clone().unwrap_or(Rational::ZERO.into()),
            control: self.control,
        })
    }

    /// The value at the trial values.
    pub fn real(&self, formula: &Formula) -> Result<Real> {
        if let Some(number) = self.rational(formula) {
            return Ok(number.into());
        }
        self.at_point(formula, |point| point.value(formula)?.ok_or_else(pole))
    }

    pub fn reals<'f>(&self, formulas: impl IntoIterator<Item = &'f Formula>) -> Result<Vec<Real>> {
        formulas.into_iter().map(|own| self.real(own)).collect()
    }

    /// Puts this record in the place of its own, which it gives.
    pub fn exchange(&mut self, other: Reliance) -> Reliance {
        Reliance {
            guards: std::mem::replace(&mut self.guards, other.guards),
            transcendental: std::mem::replace(&mut self.transcendental, other.transcendental),
            has_rounded: std::mem::replace(&mut self.has_rounded, other.has_rounded),
        }
    }

    pub fn rely_on(&mut self, reliance: Reliance) {
        self.guards.extend(reliance.guards);
        self.transcendental.extend(reliance.transcendental);
        self.has_rounded |= reliance.has_rounded;
    }

    /// Records that the answer relies on the sign of a polynomial, if a trial value enters it.
    pub fn guard(&mut self, polynomial: &Multivariate) {
        if self.free.iter().any(|&k| polynomial.degree_in(k) > 0) {
            self.guards.insert(polynomial.monic());
        }
    }

    /// The same for a formula.
    fn guard_formula(&mut self, formula: &Formula) -> Result<()> {
        if formula.is_rational() {
            self.guard(formula.numerator());
            self.guard(formula.denominator());
            return Ok(());
        }
        if !self.free.iter().any(|&k| formula.depends_on(k)) {
            return Ok(());
        }
        if let Some(eliminants) = formula.eliminants(self.control)? {
            for polynomial in &eliminants {
                self.guard(polynomial);
            }
            return Ok(());
        }

        // The signs of its terms may settle it. Wherever it is smooth, it otherwise has to stand for itself.
        for singularity in formula.singularities() {
            if singularity != *formula {
                self.guard_formula(&singularity)?;
            }
        }
        if formula
            .sign_by_cases(&mut |own| self.sign(&own.clone().into()))?
            .is_none()
        {
            self.transcendental.push(formula.clone());
        }
        Ok(())
    }

    /// At the trial values, with guards for how far that holds.
    pub fn compare(&mut self, a: &Formula, b: &Formula) -> Result<Ordering> {
        if a == b {
            return Ok(Ordering::Equal);
        }
        let left = self.comparisons_left.checked_sub(1);
        self.comparisons_left = left
            .ok_or_else(|| Error::Limit("this game has too many cases to work through".into()))?;
        if let Some((a, b)) = a.as_constant().zip(b.as_constant()) {
            return Ok(a.cmp(&b));
        }
        if !self.free.is_empty() {
            self.guard_formula(&(a - b))?;
        }

        if let Some((a, b)) = self.rational(a).zip(self.rational(b)) {
            return Ok(a.cmp(&b));
        }

        // The sign of a difference costs less than two irrational values do, and is exact where those are not.
        if !(self.is_plain(a) && self.is_plain(b)) {
            let difference = a - b;
            let mut values = difference
                .variables()
                .into_iter()
                .flat_map(|k| &self.values[k]);
            self.has_rounded |= !values.all(Real::is_exact);
            if let Some(sign) = self.at_point(&difference, |point| point.sign(&difference))? {
                return Ok(sign);
            }
        }
        let a = self.real(a)?;
        let b = self.real(b)?;
        self.has_rounded |= !a.is_exact() || !b.is_exact();
        Ok(a.compare(&b))
    }

    /// On which side of a number a formula lies, with no guard.
    pub fn side_of(&mut self, formula: &Formula, number: &Real) -> Result<Ordering> {
        let number = self.constant(number.clone());
        let free = std::mem::take(&mut self.free);
        let side = self.compare(formula, &number);
        self.free = free;
        side
    }

    /// The value at the trial values, if it is evidently rational.
    fn rational(&self, formula: &Formula) -> Option<Rational> {
        let value = |k: usize| self.values[k].as_ref()?.as_rational().cloned();
        formula.fix(&value)?.as_constant()
    }

    /// Whether it is a rational function of rational values and at most one other.
    fn is_plain(&self, formula: &Formula) -> bool {
        let is_irrational = |k: &usize| {
            self.values[*k]
                .as_ref()
                .is_some_and(|own| own.as_rational().is_none())
        };
        formula.is_rational()
            && formula
                .variables()
                .into_iter()
                .filter(is_irrational)
                .count()
                < 2
    }

    /// Every value is below a top that is missing.
    pub fn compare_to_top(&mut self, value: &Formula, ends: &Ends) -> Result<Ordering> {
        match &ends.high {
            Some(high) => self.compare(value, high),
            None => Ok(Ordering::Less),
        }
    }

    pub fn are_equal(&mut self, first: &[Formula], second: &[Formula]) -> Result<bool> {
        for (a, b) in first.iter().zip(second) {
            if self.compare(a, b)?.is_ne() {
                return Ok(false);
            }
        }
        Ok(true)
    }

    pub fn sign(&mut self, formula: &Formula) -> Result<Ordering> {
        self.compare(formula, &Rational::ZERO.into())
    }
}
