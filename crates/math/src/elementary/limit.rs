//! How a formula behaves as a variable comes near to a value from one side, or grows without end.
//!
//! With t for the distance that is left, or for one over the variable, each part is taken for its leading term
//! c · t^a · ln(1/t)^b, unless it grows or shrinks exponentially. Where leading terms cancel, there is no answer.

use std::cmp::Ordering;

use itertools::Itertools;

use crate::polynomial::{Atom, FIRST_ATOM, Formula, Function, Multivariate};
use crate::{Rational, Result};

/// How many derivatives are tried for the sign beside a zero.
const MAX_DERIVATIVES: usize = 3;

/// Gives the sign of a formula in the other variables.
pub type Signer<'a> = &'a mut dyn FnMut(&Formula) -> Result<Ordering>;

#[derive(Clone, Debug, PartialEq)]
pub enum Limit {
    Finite(Formula),
    /// With its sign.
    Infinite(Ordering),
    Unknown,
}

/// What grows faster is greater.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Growth {
    /// 1 if it outgrows every power, and −1 if it shrinks faster than any.
    exponential: i8,
    /// Of 1/t, and of its logarithm.
    power: Rational,
    logarithm: Rational,
}

#[derive(Clone)]
struct Term {
    coefficient: Formula,
    growth: Growth,
}

impl Term {
    fn constant(coefficient: Formula) -> Term {
        Term {
            coefficient,
            growth: Growth::default(),
        }
    }

    fn exponential(direction: Ordering) -> Term {
        let mut term = Term::constant(Rational::ONE.into());
        term.growth.exponential = direction as i8;
        term
    }

    /// Times a power of another. Nothing if one grows exponentially and the other shrinks so.
    fn times(&self, other: &Term, exponent: &Rational) -> Option<Term> {
        let (own, theirs) = (&self.growth, &other.growth);
        let direction = theirs.exponential * exponent.sign() as i8;
        if own.exponential * direction < 0 {
            return None;
        }
        let factor = other.coefficient.power(exponent).ok()?;
        let mut growth = Growth {
            exponential: (own.exponential + direction).signum(),
            ..Growth::default()
        };
        if growth.exponential == 0 {
            growth.power = &own.power + &theirs.power * exponent;
            growth.logarithm = &own.logarithm + &theirs.logarithm * exponent;
        }
        Some(Term {
            coefficient: self.coefficient.checked_mul(&factor).ok()?,
            growth,
        })
    }
}

/// A variable on its way to an end, or without one to infinity.
struct Way<'a, 's> {
    variable: usize,
    end: Option<&'a Formula>,
    /// Of the end, on which the variable lies.
    side: Ordering,
    sign: Signer<'s>,
}

impl Formula {
    /// As the variable goes to an end, on whose `side` it lies; or without an end, to infinity.
    pub fn limit(
        &self,
        variable: usize,
        end: Option<&Formula>,
        side: Ordering,
        sign: Signer,
    ) -> Result<Limit> {
        if !self.depends_on(variable) {
            return Ok(Limit::Finite(self.clone()));
        }
        let mut way = Way {
            variable,
            end,
            side,
            sign,
        };
        if let Some(value) = way.value_at_end(self)? {
            return Ok(Limit::Finite(value));
        }
        let Some(Term {
            coefficient,
            growth,
        }) = way.of_formula(self)?
        else {
            return Ok(Limit::Unknown);
        };
        Ok(match growth.cmp(&Growth::default()) {
            Ordering::Less => Limit::Finite(Rational::ZERO.into()),
            Ordering::Equal => Limit::Finite(coefficient),
            Ordering::Greater => Limit::Infinite((way.sign)(&coefficient)?),
        })
    }

    /// Just to one side of a value. Nothing if that is not known.
    pub fn sign_beside(
        &self,
        variable: usize,
        value: &Formula,
        side: Ordering,
        sign: Signer,
    ) -> Result<Option<Ordering>> {
        if self.is_rational() {
            let mut way = Way {
                variable,
                end: Some(value),
                side,
                sign,
            };
            let found = self.sign_by(|own| {
                let term = way.of_polynomial(own)?;
                (way.sign)(&term.coefficient)
            });
            return found.map(Some);
        }

        // From a zero, it goes the way of its slope.
        let mut formula = self.clone();
        for _ in 0..=MAX_DERIVATIVES {
            let found = match formula.limit(variable, Some(value), side, sign)? {
                Limit::Finite(limit) => sign(&limit)?,
                Limit::Infinite(direction) => direction,
                Limit::Unknown => break,
            };
            if found.is_ne() || formula.is_zero() {
                return Ok(Some(found));
            }
            formula = formula.derivative(variable) * Formula::from(Rational::from(side as i64));
        }
        Ok(None)
    }
}

impl Way<'_, '_> {
    /// If the formula is evidently continuous there.
    fn value_at_end(&mut self, formula: &Formula) -> Result<Option<Formula>> {
        let Some(end) = self.end else { return Ok(None) };
        for singularity in formula.singularities() {
            if !singularity.depends_on(self.variable) {
                continue;
            }
            match singularity.substitute(self.variable, end) {
                Ok(there) if (self.sign)(&there)?.is_ne() => {}
                _ => return Ok(None),
            }
        }
        formula.substitute(self.variable, end).map(Some)
    }

    fn of_formula(&mut self, formula: &Formula) -> Result<Option<Term>> {
        let mut atoms = Vec::new();
        for atom in formula.atoms() {
            let Some(term) = self.of_atom(atom)? else {
                return Ok(None);
            };
            atoms.push(term);
        }
        let top = self.of_sum(formula.numerator(), &atoms)?;
        let bottom = self.of_sum(formula.denominator(), &atoms)?;
        Ok(top
            .zip(bottom)
            .and_then(|(top, bottom)| top.times(&bottom, &-Rational::ONE)))
    }

    /// For a polynomial in the variables and the stand-ins, given the leading terms of the atoms.
    fn of_sum(&mut self, sum: &Multivariate, atoms: &[Term]) -> Result<Option<Term>> {
        let by_atoms = sum.terms().iter().map(|(monomial, coefficient)| {
            let plain = monomial.filtered(|k, _| k < FIRST_ATOM);
            (
                monomial.filtered(|k, _| k >= FIRST_ATOM),
                (plain, coefficient.clone()),
            )
        });
        let mut terms = Vec::new();
        for (powers, plain) in by_atoms
            .into_group_map()
            .into_iter()
            .sorted_by(|a, b| a.0.cmp(&b.0))
        {
            let mut term = Some(self.of_polynomial(&Multivariate::new(plain))?);
            for (stand_in, exponent) in powers.powers() {
                term =
                    term.and_then(|own| own.times(&atoms[stand_in - FIRST_ATOM], &exponent.into()));
            }
            let Some(term) = term else { return Ok(None) };
            terms.extend((!term.coefficient.is_zero()).then_some(term));
        }

        // The terms that grow fastest add up. Exponential ones cannot be told apart, so they must agree in sign.
        let fastest = terms.into_iter().max_set_by(|a, b| a.growth.cmp(&b.growth));
        let Some(growth) = fastest.first().map(|first| first.growth.clone()) else {
            let mut zero = Term::exponential(Ordering::Less);
            zero.coefficient = Rational::ZERO.into();
            return Ok(Some(zero));
        };
        let mut coefficient = Formula::from(Rational::ZERO);
        let mut signs = Vec::new();
        for term in &fastest {
            coefficient += &term.coefficient;
            if growth.exponential != 0 {
                signs.push((self.sign)(&term.coefficient)?);
            }
        }
        let cancels = fastest.len() > 1 && (self.sign)(&coefficient)?.is_eq();
        Ok((!cancels && signs.iter().all_equal()).then_some(Term {
            coefficient,
            growth,
        }))
    }

    /// The first term of its Taylor series that is not zero, or at infinity its highest.
    fn of_polynomial(&mut self, polynomial: &Multivariate) -> Result<Term> {
        let mut derivative = polynomial.clone();
        let coefficients = polynomial.coefficients_in(self.variable);
        for (step, (degree, highest)) in coefficients.into_iter().enumerate().rev().enumerate() {
            let (power, coefficient) = match self.end {
                Some(end) => (
                    -Rational::from(step),
                    Formula::from(derivative.clone()).substitute(self.variable, end)?,
                ),
                None => (degree.into(), highest.into()),
            };
            if (self.sign)(&coefficient)?.is_ne() {
                let mut term = Term::constant(coefficient);
                term.growth.power = power;
                return Ok(term);
            }
            let scale = Rational::new(self.side as i64, step + 1);
            derivative = derivative.derivative(self.variable).scaled(&scale);
        }
        Ok(Term::constant(Rational::ZERO.into()))
    }

    fn of_atom(&mut self, atom: &Atom) -> Result<Option<Term>> {
        let Some(inner) = self.of_formula(&atom.argument)? else {
            return Ok(None);
        };
        let one = Formula::from(Rational::ONE);
        let size = inner.growth.cmp(&Growth::default());
        Ok(match (atom.function, size) {
            (Function::Root(degree), _) => {
                Term::constant(one).times(&inner, &Rational::new(1, degree))
            }
            (Function::Exp, Ordering::Less) => Some(Term::constant(one)),
            (Function::Ln, Ordering::Equal)
                if (self.sign)(&(&inner.coefficient - &one))?.is_eq() =>
            {
                self.of_formula(&(&atom.argument - one))?
            }
            (function, Ordering::Equal) => {
                inner.coefficient.apply(function).ok().map(Term::constant)
            }
            (Function::Exp, _)
                if inner.growth.exponential > 0 || inner.growth.power.is_positive() =>
            {
                Some(Term::exponential((self.sign)(&inner.coefficient)?))
            }
            (Function::Ln, _) if !inner.growth.power.is_zero() => {
                let mut term = Term::constant(inner.growth.power.into());
                term.growth.logarithm = Rational::ONE;
                Some(term)
            }
            _ => None,
        })
    }
}
