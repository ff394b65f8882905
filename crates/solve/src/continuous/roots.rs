//! Where a guard is zero in one of its variables, as formulas in the others.

use super::scope::{Scope, too_curved};
use super::stretches::Ends;
use selten_math::polynomial::{Formula, Function, Multivariate};
use selten_math::systems::split;
use selten_math::{Rational, Result};

impl Scope<'_> {
    /// All the real roots, and perhaps a few other numbers.
    pub fn roots(&mut self, polynomial: &Multivariate, variable: usize) -> Result<Vec<Formula>> {
        // A factor without the variable decides whether all values are roots, and a repeated factor adds none.
        self.guard(&polynomial.content_in(variable));
        let repeated = polynomial.gcd(&polynomial.derivative(variable));
        let simple = polynomial.checked_div(&repeated).ok_or_else(too_curved)?;

        let formula = Formula::from(simple.clone());
        let mut others = formula.variables().into_iter();
        if others.all(|k| k == variable || self.is_constant(k))
            && let Some(roots) = self.at_point(&formula, |point| point.roots(&simple, variable))?
        {
            return Ok(roots.into_iter().map(|root| self.constant(root)).collect());
        }
        if let Some([first, second]) = split(&simple) {
            return Ok([
                self.roots(&first, variable)?,
                self.roots(&second, variable)?,
            ]
            .concat());
        }
        let coefficients = simple.coefficients_in(variable).into_iter();
        self.by_radicals(&Vec::from_iter(coefficients.map(Formula::from)))
    }

    /// Of a linear or quadratic equation in some power of the unknown. The lowest coefficient comes first.
    fn by_radicals(&mut self, coefficients: &[Formula]) -> Result<Vec<Formula>> {
        let degree = coefficients.len() - 1;
        let is_spaced = |step: &usize| {
            let mut terms = coefficients.iter().enumerate();
            terms.all(|(power, own)| power.is_multiple_of(*step) || own.is_zero())
        };
        if let Some(step) = (2..=degree).rev().find(is_spaced) {
            let in_power = Vec::from_iter(coefficients.iter().step_by(step).cloned());
            let mut roots = Vec::new();
            for power in self.by_radicals(&in_power)? {
                roots.extend(self.real_roots_of(&power, step)?);
            }
            return Ok(roots);
        }

        match coefficients {
            [constant] => {
                // There is no root for as long as it keeps its sign, which this records.
                self.sign(constant)?;
                Ok(Vec::new())
            }
            [lower @ .., leading] if degree <= 2 && self.sign(leading)?.is_eq() => {
                self.by_radicals(lower)
            }
            [constant, slope] => Ok(vec![-(constant / slope)]),
            [c, b, a] => {
                let discriminant = b * b - a * c * Formula::from(Rational::from(4));
                let roots = self.real_roots_of(&discriminant, 2)?.into_iter();
                Ok(roots.map(|root| (root - b) / (a + a)).collect())
            }
            _ => Err(too_curved()),
        }
    }

    /// The real numbers of which this is a power.
    fn real_roots_of(&mut self, power: &Formula, degree: usize) -> Result<Vec<Formula>> {
        let sign = self.sign(power)?;
        let is_even = degree.is_multiple_of(2);
        if sign.is_eq() {
            return Ok(vec![Rational::ZERO.into()]);
        }
        if sign.is_lt() && is_even {
            return Ok(Vec::new());
        }

        // Whole powers are taken outside. What is left has the sign of the whole, or may be given it.
        let mut outside = Formula::from(Rational::ONE);
        if power.is_rational() {
            let [top, bottom] =
                [power.numerator(), power.denominator()].map(|own| base_of_power(own, degree));
            outside = Formula::new(&top, &bottom);
        }
        let mut inside = power.checked_div(&outside.pow(degree as i64)?)?;
        if self.sign(&inside)?.is_lt() {
            inside = -inside;
            outside = -outside;
        }
        let root = inside
            .apply(Function::Root(degree))?
            .checked_mul(&outside)?;
        Ok(match is_even {
            true => vec![-&root, root],
            false => vec![root],
        })
    }

    /// Inside some ends, in floats, for a formula that is smooth there and in which no other trial value is.
    pub fn approximate_roots(
        &mut self,
        formula: &Formula,
        variable: usize,
        ends: &Ends,
    ) -> Result<Vec<Formula>> {
        if self.free.iter().any(|&k| formula.depends_on(k)) {
            return Err(too_curved());
        }
        let low = self.real(&ends.low)?;
        let high = ends.high.as_ref().map(|own| self.real(own)).transpose()?;
        let zeros = self.at_point(formula, |point| {
            point.zeros(formula, variable, (&low, high.as_ref()))
        })?;
        if !zeros.is_finished {
            return Err(too_curved());
        }
        self.has_rounded |= !(zeros.is_proved && zeros.is_empty);
        Ok(zeros
            .points
            .into_iter()
            .map(|own| self.constant(own))
            .collect())
    }
}

/// The product of the factors that a polynomial has at least so many times.
fn base_of_power(polynomial: &Multivariate, degree: usize) -> Multivariate {
    let mut repeated = polynomial.clone();
    for _ in 1..degree {
        repeated = repeated
            .checked_div(&repeated.square_free())
            .unwrap_or_default();
    }
    match repeated.degree() {
        0 => Multivariate::one(),
        _ => repeated.square_free().monic(),
    }
}
