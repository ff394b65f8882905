//! Formulas whose variables have trial values, and the record of which signs an answer relied on.
//!
//! A stage is solved at one value of the earlier moves, but in formulas. The answer then holds wherever the guards keep
//! their signs: one cell of a cylindrical decomposition (Brown, "Constructing a single open cell", 2013).

use std::cmp::Ordering;

use indexmap::IndexSet;

use super::stretches::Ends;
use selten_math::algebraic::{real_roots, value_at};
use selten_math::polynomial::{Formula, Multivariate, Polynomial};
use selten_math::systems::split;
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
    /// How many more may be made.
    pub comparisons_left: usize,
    pub control: &'a Control,
}

pub(super) fn too_curved() -> Error {
    Error::Invalid("the replies in this game are not ratios of polynomials in what came before, so they have no formula to work back from".into())
}

fn pole() -> Error {
    Error::Invalid("the payoffs divide by zero".into())
}

impl<'a> Scope<'a> {
    pub fn new(variables: usize, control: &'a Control) -> Scope<'a> {
        Scope {
            values: vec![None; variables],
            first_constant: variables,
            free: Vec::new(),
            guards: IndexSet::new(),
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

    /// The value at the trial values. It is exact unless it depends on several that are not rational.
    pub fn real(&self, formula: &Formula) -> Result<Real> {
        let rest = formula
            .fix(&|k| self.values[k].as_ref().and_then(Real::as_rational).cloned())
            .ok_or_else(pole)?;
        match rest.variables()[..] {
            [] => rest.as_constant().map(Real::from).ok_or_else(pole),
            [k] => {
                let function = rest.as_quotient(k).ok_or_else(too_curved)?;
                let value = self.values[k].as_ref().ok_or_else(too_curved)?;
                value_at(&function, value, self.control)?.ok_or_else(pole)
            }
            _ => {
                let values = self.values.iter();
                let floats = Vec::from_iter(values.map(|x| x.as_ref().map_or(0.0, Real::to_f64)));
                Ok(rest.at_f64(&floats).into())
            }
        }
    }

    pub fn reals<'f>(&self, formulas: impl IntoIterator<Item = &'f Formula>) -> Result<Vec<Real>> {
        formulas.into_iter().map(|own| self.real(own)).collect()
    }

    /// Records that the answer relies on the sign of a polynomial, if a trial value enters it.
    pub fn guard(&mut self, polynomial: &Multivariate) {
        if self.free.iter().any(|&k| polynomial.degree_in(k) > 0) {
            self.guards.insert(polynomial.monic());
        }
    }

    /// At the trial values, with guards for how far that holds.
    pub fn compare(&mut self, a: &Formula, b: &Formula) -> Result<Ordering> {
        if a == b {
            return Ok(Ordering::Equal);
        }
        let left = self.comparisons_left.checked_sub(1);
        self.comparisons_left = left
            .ok_or_else(|| Error::Limit("this game has too many cases to work through".into()))?;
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

    /// The real roots in one variable, as formulas in the others.
    pub fn roots(&mut self, polynomial: &Multivariate, variable: usize) -> Result<Vec<Formula>> {
        // A factor without the variable decides whether all values are roots, and a repeated factor adds none.
        let mut content = Multivariate::ZERO;
        for coefficient in polynomial.coefficients_in(variable) {
            content = content.gcd(&coefficient);
        }
        self.guard(&content);
        let repeated = polynomial.gcd(&polynomial.derivative(variable));
        let simple = polynomial.checked_div(&repeated).ok_or_else(too_curved)?;

        if let Some(alone) = simple.as_polynomial(variable) {
            let roots = real_roots(&alone, self.control)?;
            return Ok(roots.into_iter().map(|root| self.constant(root)).collect());
        }

        if let Some([first, second]) = split(&simple) {
            return Ok([
                self.roots(&first, variable)?,
                self.roots(&second, variable)?,
            ]
            .concat());
        }

        // With other variables in it, only the lowest degrees have formulas.
        let coefficients = simple.coefficients_in(variable).into_iter();
        let coefficients = Vec::from_iter(coefficients.map(Formula::from));
        match &coefficients[..] {
            [_] => Ok(Vec::new()),
            [constant, slope] if self.sign(slope)?.is_eq() => {
                // There is no root for as long as the constant keeps its sign, which this records.
                self.sign(constant)?;
                Ok(Vec::new())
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
        let mut base = square.clone();
        for variable in square.variables() {
            base = base.gcd(&square.derivative(variable));
        }
        let base = base.monic();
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
