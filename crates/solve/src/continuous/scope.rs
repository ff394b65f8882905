//! Formulas whose variables have trial values, and the record of which signs an answer relied on.
//!
//! A stage is solved at one value of the earlier moves, but in formulas. The answer then holds wherever the guards keep
//! their signs: one cell of a cylindrical decomposition (Brown, "Constructing a single open cell", 2013).

use std::cmp::Ordering;

use indexmap::IndexSet;

use selten_math::algebraic::{real_roots, value_at};
use selten_math::polynomial::{Formula, Multivariate, Polynomial};
use selten_math::{Control, Error, Rational, Real, Result};

pub(super) struct Scope<'a> {
    /// By variable. Those past the game's own stand for irrational constants.
    pub values: Vec<Option<Real>>,
    first_constant: usize,
    /// The variables whose values are only trials.
    pub free: Vec<usize>,
    pub guards: IndexSet<Multivariate>,
    /// Some sign was decided in floats.
    pub has_rounded: bool,
    pub control: &'a Control,
}

pub(super) fn too_curved() -> Error {
    Error::Invalid("the replies in this game are not ratios of polynomials in what came before, so they have no formula to work back from".into())
}

impl<'a> Scope<'a> {
    pub fn new(variables: usize, control: &'a Control) -> Scope<'a> {
        let free = Vec::new();
        let guards = IndexSet::new();
        Scope {
            values: vec![None; variables],
            first_constant: variables,
            free,
            guards,
            has_rounded: false,
            control,
        }
    }

    pub fn constant(&mut self, value: Real) -> Formula {
        if let Real::Rational(value) = value {
            return value.into();
        }
        let is_it = |known: &Option<Real>| {
            known.as_ref().is_some_and(|known| {
                known.is_exact() == value.is_exact() && known.compare(&value).is_eq()
            })
        };
        Formula::variable(
            (self.first_constant..self.values.len())
                .find(|&k| is_it(&self.values[k]))
                .unwrap_or_else(|| {
                    self.values.push(Some(value.clone()));
                    self.values.len() - 1
                }),
        )
    }

    pub fn real(&self, formula: &Formula) -> Result<Real> {
        let pole = || Error::Invalid("the payoffs divide by zero".into());
        let rest = formula
            .fix(&|k| self.values[k].as_ref().and_then(Real::as_rational).cloned())
            .ok_or_else(pole)?;
        match rest.variables()[..] {
            [] => rest.as_constant().map(Real::from).ok_or_else(pole),
            [k] => match rest.as_quotient(k).zip(self.values[k].as_ref()) {
                Some((function, value)) => {
                    value_at(&function, value, self.control)?.ok_or_else(pole)
                }
                None => Err(too_curved()),
            },
            _ => Ok(rest
                .at_f64(&Vec::from_iter(
                    self.values
                        .iter()
                        .map(|x| x.as_ref().map_or(0.0, Real::to_f64)),
                ))
                .into()),
        }
    }

    pub fn reals<'f>(&self, formulas: impl IntoIterator<Item = &'f Formula>) -> Result<Vec<Real>> {
        formulas.into_iter().map(|own| self.real(own)).collect()
    }

    pub fn is_free(&self, polynomial: &Multivariate) -> bool {
        self.free.iter().any(|&k| polynomial.degree_in(k) > 0)
    }

    pub fn guard(&mut self, polynomial: &Multivariate) {
        if self.is_free(polynomial) {
            self.guards.insert(polynomial.monic());
        }
    }

    pub fn compare(&mut self, a: &Formula, b: &Formula) -> Result<Ordering> {
        if a == b {
            return Ok(Ordering::Equal);
        }
        if !self.free.is_empty() {
            let difference = a - b;
            self.guard(difference.numerator());
            self.guard(difference.denominator());
        }
        let a = self.real(a)?;
        let b = self.real(b)?;
        self.has_rounded |= !a.is_exact() || !b.is_exact();
        Ok(a.compare(&b))
    }

    pub fn sign(&mut self, formula: &Formula) -> Result<Ordering> {
        self.compare(formula, &Rational::ZERO.into())
    }

    /// The real roots in one variable, as formulas in the others.
    pub fn roots(&mut self, polynomial: &Multivariate, variable: usize) -> Result<Vec<Formula>> {
        let content = polynomial
            .coefficients_in(variable)
            .iter()
            .fold(Multivariate::ZERO, |all, c| all.gcd(c));
        self.guard(&content);
        let repeated = polynomial.gcd(&polynomial.derivative(variable));
        let simple = polynomial.checked_div(&repeated).ok_or_else(too_curved)?;
        if let Some(alone) = simple.as_polynomial(variable) {
            return Ok(real_roots(&alone, self.control)?
                .into_iter()
                .map(|root| self.constant(root))
                .collect());
        }
        let coefficients = Vec::from_iter(
            simple
                .coefficients_in(variable)
                .into_iter()
                .map(Formula::from),
        );
        match &coefficients[..] {
            [_] => Ok(Vec::new()),
            [constant, slope] if self.sign(slope)?.is_eq() => {
                self.sign(constant).map(|_| Vec::new())
            }
            [constant, slope] => Ok(vec![-(constant / slope)]),
            [c, b, a] if self.sign(a)?.is_ne() => {
                let discriminant = b * b - a * c * Formula::from(Rational::from(4));
                if self.sign(&discriminant)?.is_lt() {
                    return Ok(Vec::new());
                }
                let root = self.square_root(discriminant.numerator())?;
                Ok(vec![(&root - b) / (a + a), -(root + b) / (a + a)])
            }
            _ => Err(too_curved()),
        }
    }

    /// Of a positive number times the square of a polynomial.
    fn square_root(&mut self, square: &Multivariate) -> Result<Formula> {
        let base = square
            .variables()
            .into_iter()
            .fold(square.clone(), |common, k| {
                common.gcd(&square.derivative(k))
            })
            .monic();
        let factor = square
            .checked_div(&(&base * &base))
            .and_then(|factor| factor.as_constant())
            .ok_or_else(too_curved)?;
        let equation = Polynomial::new(vec![-factor, Rational::ZERO, Rational::ONE]);
        let root = real_roots(&equation, self.control)?
            .pop()
            .ok_or_else(too_curved)?;
        Ok(self.constant(root) * Formula::from(base))
    }
}
