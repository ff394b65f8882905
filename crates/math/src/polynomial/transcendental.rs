//! Antiderivatives with exponentials, logarithms and the normal distribution, and their values at the ends of a range.
//!
//! A formula is taken term by term. Exponentials and normal densities of linear formulas have recurrences, and
//! logarithms and normal cdfs are integrated by parts.

use std::cmp::Ordering;
use std::sync::Arc;

use itertools::Itertools;

use super::antiderivative::KeptSign;
use super::{Atom, FIRST_ATOM, Formula, Function, Monomial, Multivariate};
use crate::elementary::Limit;
use crate::piecewise::no_polynomial;
use crate::{Rational, Result};

/// The highest power of a logarithm that is integrated by parts.
const MAX_LOGARITHMS: usize = 8;

/// `factor · exp(exponent) · Π atom^power`, where no atom of the factor depends on the variable.
struct Term {
    factor: Formula,
    exponent: Formula,
    powers: Vec<(Arc<Atom>, i64)>,
}

impl Formula {
    pub(super) fn is_transcendental_in(&self, variable: usize) -> bool {
        let mut atoms = self.atoms().iter();
        atoms.any(|own| {
            !matches!(own.function, Function::Root(_)) && own.argument.depends_on(variable)
        })
    }

    /// From the constant on, if it is a polynomial in a variable.
    pub fn coefficients_in(&self, variable: usize) -> Option<Vec<Formula>> {
        let [top, bottom] = self.parts();
        let mut arguments = self.atoms().iter().map(|atom| &atom.argument);
        if bottom.depends_on(variable) || arguments.any(|own| own.depends_on(variable)) {
            return None;
        }
        let coefficients = top.numerator().coefficients_in(variable).into_iter();
        Some(Vec::from_iter(
            coefficients.map(|own| top.of_polynomial(own) / &bottom),
        ))
    }

    pub(super) fn transcendental_antiderivative(
        &self,
        variable: usize,
        sign: KeptSign,
    ) -> Result<Option<Formula>> {
        let Some(terms) = self.terms_in(&|atom| atom.argument.depends_on(variable)) else {
            return Ok(None);
        };
        let mut sum = Formula::from(Rational::ZERO);
        for term in terms {
            match term.antiderivative(variable, sign)? {
                Some(part) => sum = sum.checked_add(&part)?,
                None => return Ok(None),
            }
        }
        Ok(Some(sum))
    }

    /// Its limit as a variable goes to an end, on whose `side` it lies. A missing end is infinite. Nothing if no finite
    /// limit is found.
    pub(crate) fn towards(
        &self,
        variable: usize,
        end: Option<&Formula>,
        side: Ordering,
        sign: KeptSign,
    ) -> Result<Option<Formula>> {
        if let Some(Ok(value)) = end.map(|end| self.substitute(variable, end)) {
            return value.with_one_exponential_a_term().map(Some);
        }
        let mut formula = self.clone();
        if end.is_none() && side.is_gt() {
            formula = formula.substitute(variable, &-Formula::variable(variable))?;
        }
        let Some(terms) = formula.terms_in(&|atom| atom.argument.depends_on(variable)) else {
            return Ok(None);
        };

        // Far out, what is left of the terms may cancel. At an end each must have a limit.
        let mut parts = Vec::new();
        for term in terms {
            parts.push(match end {
                Some(_) => term.formula()?,
                None => term.far_out(variable, sign)?,
            });
        }
        if end.is_none() {
            parts = Vec::from_iter(parts.into_iter().reduce(|sum, part| sum + part));
        }
        let mut sum = Formula::from(Rational::ZERO);
        let mut kept_sign = |formula: &Formula| sign(formula)?.ok_or_else(no_polynomial);
        for part in parts {
            match part.limit(variable, end, side, &mut kept_sign)? {
                Limit::Finite(value) => sum += &value,
                _ => return Ok(None),
            }
        }
        sum.with_one_exponential_a_term().map(Some)
    }

    /// With `exp(a)·exp(b)` as `exp(a + b)`, so that equal terms cancel.
    fn with_one_exponential_a_term(self) -> Result<Formula> {
        let is_exponential = |atom: &Atom| atom.function == Function::Exp;
        let has_any = self.atoms().iter().any(|atom| is_exponential(atom));
        let Some(terms) = has_any.then(|| self.terms_in(&is_exponential)).flatten() else {
            return Ok(self);
        };
        let mut sum = Formula::from(Rational::ZERO);
        for term in terms {
            sum = sum.checked_add(&term.formula()?)?;
        }
        Ok(sum)
    }

    /// By the powers of some atoms. Nothing if it divides by a sum of those.
    fn terms_in(&self, is_chosen: &dyn Fn(&Atom) -> bool) -> Option<Vec<Term>> {
        let chosen = (FIRST_ATOM..).zip(self.atoms());
        let chosen = Vec::from_iter(chosen.filter(|(_, atom)| is_chosen(atom)));
        let stand_ins = Vec::from_iter(chosen.iter().map(|own| own.0));
        let below = grouped(self.denominator(), &stand_ins).into_iter();
        let (below, divisor) = below.exactly_one().ok()?;

        let mut terms = Vec::new();
        for (above, rest) in grouped(self.numerator(), &stand_ins) {
            let mut term = Term {
                factor: self.of_polynomial(rest) / self.of_polynomial(divisor.clone()),
                exponent: Rational::ZERO.into(),
                powers: Vec::new(),
            };
            for &(stand_in, atom) in &chosen {
                let power = above.exponent(stand_in) as i64 - below.exponent(stand_in) as i64;
                if atom.function == Function::Exp {
                    term.exponent += &(&atom.argument * Formula::from(Rational::from(power)));
                } else if power != 0 {
                    term.powers.push((atom.clone(), power));
                }
            }
            terms.push(term);
        }
        Some(terms)
    }
}

/// Each product of some variables, with its coefficient.
fn grouped(polynomial: &Multivariate, variables: &[usize]) -> Vec<(Monomial, Multivariate)> {
    let mut groups: Vec<(Monomial, Vec<_>)> = Vec::new();
    for (monomial, coefficient) in polynomial.terms() {
        let product = monomial.filtered(|own, _| variables.contains(&own));
        let rest = monomial.filtered(|own, _| !variables.contains(&own));
        match groups.iter_mut().find(|group| group.0 == product) {
            Some(group) => group.1.push((rest, coefficient.clone())),
            None => groups.push((product, vec![(rest, coefficient.clone())])),
        }
    }
    Vec::from_iter(
        groups
            .into_iter()
            .map(|(product, terms)| (product, Multivariate::new(terms))),
    )
}

/// The sign of the slope of a linear formula, if it keeps one.
fn direction(formula: &Formula, variable: usize, sign: KeptSign) -> Result<Option<Ordering>> {
    match formula.as_linear(variable) {
        Some((slope, _)) => sign(&slope),
        None => Ok(None),
    }
}

impl Term {
    fn without_powers(&self) -> Result<Formula> {
        self.factor
            .checked_mul(&self.exponent.apply(Function::Exp)?)
    }

    fn formula(&self) -> Result<Formula> {
        let mut product = self.without_powers()?;
        for (atom, power) in &self.powers {
            product = product.checked_mul(&atom.formula().pow(*power)?)?;
        }
        Ok(product)
    }

    /// Less something that goes to zero as the variable grows.
    fn far_out(mut self, variable: usize, sign: KeptSign) -> Result<Formula> {
        let zero = Formula::from(Rational::ZERO);
        let Some(growth) = direction(&self.exponent, variable, sign)? else {
            return self.formula();
        };
        match &self.powers[..] {
            [] if growth.is_lt() => return Ok(zero),
            [(atom, 1)] if atom.function.is_always_positive() => {
                match (atom.function, direction(&atom.argument, variable, sign)?) {
                    (_, None | Some(Ordering::Equal)) => {}
                    (Function::NormalCdf, Some(Ordering::Greater)) if growth.is_lt() => {
                        return Ok(zero);
                    }
                    (Function::NormalCdf, Some(Ordering::Greater)) => self.powers.clear(),
                    _ => return Ok(zero),
                }
            }
            _ => {}
        }
        self.formula()
    }

    fn antiderivative(&self, variable: usize, sign: KeptSign) -> Result<Option<Formula>> {
        let is_steady = !self.exponent.depends_on(variable);
        match &self.powers[..] {
            [] if !is_steady => self.of_exponential(variable, sign),
            [(atom, 1)] if atom.function == Function::NormalDensity => {
                self.of_normal_density(&atom.argument, variable, sign)
            }
            [(atom, 1)] if atom.function == Function::NormalCdf => {
                let first = self.without_powers()?.antiderivative(variable, sign)?;
                by_parts(first, &atom.formula(), variable, sign)
            }
            [(atom, power)] if atom.function == Function::Ln && is_steady => {
                self.of_logarithm(atom, *power, variable, sign)
            }
            _ => match self.formula()? {
                formula if formula.is_transcendental_in(variable) => Ok(None),
                formula => formula.antiderivative(variable, sign),
            },
        }
    }

    /// The antiderivative of `p · exp(r·x)` is `(p/r − p'/r² + …) · exp(r·x)`.
    fn of_exponential(&self, variable: usize, sign: KeptSign) -> Result<Option<Formula>> {
        let is_sloped = direction(&self.exponent, variable, sign)?.is_some_and(Ordering::is_ne);
        if !is_sloped || self.factor.denominator().degree_in(variable) > 0 {
            return Ok(None);
        }
        let rate = self.exponent.derivative(variable);
        let mut sum = Formula::from(Rational::ZERO);
        let mut next = self.factor.checked_div(&rate)?;
        while !next.is_zero() {
            sum = sum.checked_add(&next)?;
            next = -next.derivative(variable).checked_div(&rate)?;
        }
        sum.checked_mul(&self.exponent.apply(Function::Exp)?)
            .map(Some)
    }

    fn of_normal_density(
        &self,
        argument: &Formula,
        variable: usize,
        sign: KeptSign,
    ) -> Result<Option<Formula>> {
        let linear = argument
            .as_linear(variable)
            .zip(self.exponent.as_linear(variable));
        let Some(((slope, offset), (rate, level))) = linear else {
            return Ok(None);
        };
        if sign(&slope)?.is_none_or(Ordering::is_eq) {
            return Ok(None);
        }

        // Completing the square takes the exponential into the density.
        let shift = rate.checked_div(&slope)?;
        let half = Formula::from(Rational::new(1, 2));
        let scale = (level + &shift * (&shift * half - &offset)).apply(Function::Exp)?;
        let standard = argument - &shift;
        let inverse = (Formula::variable(variable) + shift - offset).checked_div(&slope)?;
        let Some(coefficients) = self
            .factor
            .substitute(variable, &inverse)?
            .coefficients_in(variable)
        else {
            return Ok(None);
        };

        // The antiderivative of z^k·φ is −z^(k−1)·φ, plus k − 1 times that of z^(k−2)·φ.
        let density = standard.apply(Function::NormalDensity)?;
        let mut moments = vec![standard.apply(Function::NormalCdf)?, -&density];
        let mut sum = Formula::from(Rational::ZERO);
        for (k, coefficient) in coefficients.iter().enumerate() {
            if k >= 2 {
                let earlier = &moments[k - 2] * Formula::from(Rational::from(k - 1));
                moments.push(earlier - standard.pow(k as i64 - 1)?.checked_mul(&density)?);
            }
            sum = sum.checked_add(&coefficient.checked_mul(&moments[k])?)?;
        }
        sum.checked_mul(&scale)?.checked_div(&slope).map(Some)
    }

    fn of_logarithm(
        &self,
        atom: &Arc<Atom>,
        power: i64,
        variable: usize,
        sign: KeptSign,
    ) -> Result<Option<Formula>> {
        if !(1..=MAX_LOGARITHMS as i64).contains(&power) || !atom.argument.is_algebraic() {
            return Ok(None);
        }
        let mut first = self.without_powers()?.antiderivative(variable, sign)?;
        first = first.filter(|own| !own.is_transcendental_in(variable));

        // The one that is zero where the logarithm has no bound leaves no pole to integrate.
        if let Some((own, (slope, rest))) = first.as_mut().zip(atom.argument.as_linear(variable))
            && sign(&slope)?.is_some_and(Ordering::is_ne)
            && own.is_rational()
            && let Ok(there) = own.substitute(variable, &-(rest / slope))
        {
            *own -= &there;
        }
        by_parts(first, &atom.formula().pow(power)?, variable, sign)
    }
}

/// The antiderivative of the first's slope times the second.
fn by_parts(
    first: Option<Formula>,
    second: &Formula,
    variable: usize,
    sign: KeptSign,
) -> Result<Option<Formula>> {
    let Some(first) = first else {
        return Ok(None);
    };
    let rest = first.checked_mul(&second.derivative(variable))?;
    match rest.antiderivative(variable, sign)? {
        Some(rest) => first.checked_mul(second)?.checked_sub(&rest).map(Some),
        None => Ok(None),
    }
}
