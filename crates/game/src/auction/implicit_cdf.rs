//! A cdf that is known exactly, as the root of a polynomial equation in the value and the probability.

use selten_math::algebraic::{roots_between, times, value_at};
use selten_math::numeric::root;
use selten_math::polynomial::{Formula, Multivariate, Polynomial, Quotient};
use selten_math::{Control, Rational, Real, Result};

/// The variables of the equation.
pub const VALUE: usize = 0;
pub const CDF: usize = 1;

/// At each value from `low` to `high`, the equation has one root from 0 to 1.
#[derive(Clone, Debug)]
pub struct ImplicitCdf {
    pub equation: Multivariate,
    pub low: Real,
    pub high: Real,
}

/// The cdf, or its complement, is a root of a function of the value.
struct Radical {
    is_complement: bool,
    degree: usize,
    radicand: Quotient,
}

fn number_text(number: &Real) -> String {
    match number {
        Real::Rational(number) => number.to_string(),
        Real::Algebraic(number) => number.text(),
        Real::Approximate(number) => super::short(*number),
    }
}

impl ImplicitCdf {
    /// That whose power of this degree is a function of the value.
    pub fn root_of(function: &Quotient, degree: usize, low: Real, high: Real) -> ImplicitCdf {
        let top = Multivariate::from_polynomial(function.numerator(), VALUE);
        let bottom = Multivariate::from_polynomial(function.denominator(), VALUE);
        ImplicitCdf {
            equation: Multivariate::variable(CDF).pow(degree) * bottom - top,
            low,
            high,
        }
    }

    /// That of a power of a value that is not negative. Its equation may have more roots than one.
    pub fn of_power(&self, exponent: usize, control: &Control) -> Result<Option<ImplicitCdf>> {
        let root = Formula::variable(VALUE).power(&Rational::new(1, exponent))?;
        let side = Formula::from(self.equation.clone()).substitute(VALUE, &root)?;
        let mut equation = Multivariate::one();
        for factor in side.zero_factors(control)?.unwrap_or_default() {
            if factor.degree_in(CDF) > 0 {
                equation = equation * factor;
            }
        }
        let power = Quotient::from(Polynomial::variable().pow(exponent));
        let low = value_at(&power, &self.low, control)?;
        let high = value_at(&power, &self.high, control)?;
        Ok(low.zip(high).map(|(low, high)| ImplicitCdf {
            equation: equation.square_free(),
            low,
            high,
        }))
    }

    /// One variable as a function of the other, if the equation is linear in it.
    fn solved_for(&self, variable: usize) -> Option<Quotient> {
        let [constant, slope] = &self.equation.coefficients_in(variable)[..] else {
            return None;
        };
        Formula::new(&-constant, slope).as_quotient(VALUE + CDF - variable)
    }

    /// The cdf, if it is a ratio of polynomials.
    pub fn explicit(&self) -> Option<Quotient> {
        self.solved_for(CDF)
    }

    fn radical(&self) -> Option<Radical> {
        let complement = Multivariate::one() - Multivariate::variable(CDF);
        for is_complement in [false, true] {
            let coefficients = match is_complement {
                true => self.equation.substitute(CDF, &complement),
                false => self.equation.clone(),
            }
            .coefficients_in(CDF);
            if let [constant, between @ .., leading] = &coefficients[..]
                && between.iter().all(Multivariate::is_zero)
            {
                return Some(Radical {
                    is_complement,
                    degree: between.len() + 1,
                    radicand: Formula::new(&-constant, leading).as_quotient(VALUE)?,
                });
            }
        }
        None
    }

    /// `x^(1/2)`, in the value's name, if there is a formula.
    pub fn formula_text(&self, name: &str) -> Option<String> {
        let radical = self.radical()?;
        let radicand = Formula::from_quotient(&radical.radicand, VALUE).text(&[name]);
        let exponent = radical.radicand.numerator().degree();
        let is_power = radical.radicand == Polynomial::variable().pow(exponent).into();
        let root = match radical.degree {
            1 => radicand,
            degree if is_power => format!("{name}^({})", Rational::new(exponent, degree)),
            degree => format!("({radicand})^(1/{degree})"),
        };
        Some(match radical.is_complement {
            true => format!("1 - {root}"),
            false => root,
        })
    }

    /// `x - F^2 = 0`, in the value's name.
    pub fn equation_text(&self, name: &str) -> String {
        let cdf = if name == "F" { "G" } else { "F" };
        let side = Formula::from(self.equation.monic()).text(&[name, cdf]);
        format!("{side} = 0")
    }

    /// As the built-in `cdf` would take it.
    pub(super) fn text(&self, name: &str) -> String {
        let rule = match self.formula_text(name) {
            Some(formula) => formula,
            None => format!("the root of {}", self.equation_text(name)),
        };
        let low = number_text(&self.low);
        let high = number_text(&self.high);
        format!("cdf({name} => {rule}, {low}, {high})")
    }

    /// Exact at a rational value, and at any exact one if the cdf is explicit.
    pub fn at(&self, value: &Real, control: &Control) -> Result<Real> {
        if value.compare(&self.low).is_le() {
            return Ok(Rational::ZERO.into());
        }
        if value.compare(&self.high).is_ge() {
            return Ok(Rational::ONE.into());
        }
        let exact = match (self.explicit(), value.as_rational()) {
            (Some(cdf), _) => value_at(&cdf, value, control)?,
            (None, Some(value)) => {
                let there = self
                    .equation
                    .fix(&|own| (own == VALUE).then(|| value.clone()));
                let there = there.as_polynomial(CDF).unwrap_or_default();
                roots_between(&there, &Rational::ZERO, &Rational::ONE, control)?.pop()
            }
            (None, None) => None,
        };
        match exact {
            Some(exact) => Ok(exact),
            None => self.at_f64(value.to_f64()).map(Real::from),
        }
    }

    pub(super) fn at_f64(&self, value: f64) -> Result<f64> {
        root(&|cdf| Ok(self.equation.at_f64(&[value, cdf])), 0.0, 1.0)
    }

    /// The value at which the cdf has this height.
    pub(super) fn quantile(&self, cdf: f64) -> Result<f64> {
        let side = |value| Ok(self.equation.at_f64(&[value, cdf]));
        root(&side, self.low.to_f64(), self.high.to_f64())
    }

    /// At a value of the support, an antiderivative of a polynomial times the density, if one is known.
    pub(super) fn antiderivative(
        &self,
        polynomial: &Polynomial,
        value: &Real,
        control: &Control,
    ) -> Result<Option<Real>> {
        if let Some(cdf) = self.explicit().as_ref().and_then(Quotient::as_polynomial) {
            let area = (polynomial * cdf.derivative()).integral(&Rational::ZERO);
            return value_at(&area.into(), value, control);
        }
        let inverse = self.solved_for(VALUE);
        if let Some(quantile) = inverse.as_ref().and_then(Quotient::as_polynomial) {
            let area = polynomial.compose(quantile).integral(&Rational::ZERO);
            return value_at(&area.into(), &self.at(value, control)?, control);
        }

        // If a tail Q is in proportion to |t|^p, at the distance t from its end, then t^j dQ adds up to t^j Q p/(p + j).
        let Some((end, power, is_complement)) = self.as_power() else {
            return Ok(None);
        };
        let shifted = polynomial.compose(&Polynomial::new(vec![end.clone(), Rational::ONE]));
        let terms = shifted.coefficients().iter().enumerate();
        let terms =
            terms.map(|(j, coefficient)| coefficient * &power / (&power + Rational::from(j)));
        let distance = Polynomial::new(vec![-end, Rational::ONE]);
        let factor = Polynomial::new(terms.collect()).compose(&distance);

        // The complement falls as the cdf rises, so its sign is turned.
        let offset = if is_complement {
            -Rational::ONE
        } else {
            Rational::ZERO
        };
        let tail = Polynomial::new(vec![offset, Rational::ONE]);
        let tail = value_at(&tail.into(), &self.at(value, control)?, control)?;
        match value_at(&factor.into(), value, control)?.zip(tail) {
            Some((factor, tail)) => times(&factor, &tail, control).map(Some),
            None => Ok(None),
        }
    }

    /// If a tail is a power of the distance from its end: that end, the exponent, and whether it is the upper tail.
    fn as_power(&self) -> Option<(Rational, Rational, bool)> {
        let radical = self.radical()?;
        let end = if radical.is_complement {
            &self.high
        } else {
            &self.low
        };
        let end = end.as_rational()?.clone();
        let shift = Polynomial::new(vec![end.clone(), Rational::ONE]);
        let shifted = radical.radicand.as_polynomial()?.compose(&shift);
        let (_, lower) = shifted.coefficients().split_last()?;
        let power = Rational::new(lower.len(), radical.degree);
        let is_monomial = !lower.is_empty() && lower.iter().all(Rational::is_zero);
        is_monomial.then_some((end, power, radical.is_complement))
    }
}
