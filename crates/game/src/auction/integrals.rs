//! Probabilities and means under a continuous distribution: exact where they have a formula, and otherwise in floats.

use super::Distribution;
use selten_math::algebraic::{Stretch, plus, times};
use selten_math::numeric::{Scalar, integral};
use selten_math::polynomial::{Polynomial, Quotient};
use selten_math::{Control, Rational, Real, Result};

impl Distribution {
    /// Its ends are approximate if they were rounded.
    pub fn support(&self) -> Stretch {
        if let Some(cdf) = self.implicit_cdf() {
            return Stretch {
                low: cdf.low,
                high: Some(cdf.high),
            };
        }
        let end = |end: &Rational| match self.has_exact_ends() {
            true => Real::from(end.clone()),
            false => end.to_f64().into(),
        };
        Stretch {
            low: end(self.low()),
            high: self.high().map(end),
        }
    }

    /// The cdf, exactly where it can be.
    pub fn chance_below(&self, value: &Real, control: &Control) -> Result<Real> {
        if let Some(cdf) = self.implicit_cdf() {
            return cdf.at(value, control);
        }
        let support = self.support();
        Ok(match support.contains(value) {
            true => self.cdf(value.to_f64())?.into(),
            false => Rational::from(usize::from(value.compare(&support.low).is_gt())).into(),
        })
    }

    /// The cdf at both ends.
    fn chances(&self, stretch: &Stretch, control: &Control) -> Result<[Real; 2]> {
        let top = match &stretch.high {
            Some(high) => self.chance_below(high, control)?,
            None => Rational::ONE.into(),
        };
        Ok([self.chance_below(&stretch.low, control)?, top])
    }

    pub fn chance_in(&self, stretch: &Stretch, control: &Control) -> Result<Real> {
        let [bottom, top] = self.chances(stretch, control)?;
        plus(&top, &bottom.negated(), control)
    }

    /// Of a function times the density, over a part of the support.
    pub fn integral(&self, function: &Quotient, part: &Stretch, control: &Control) -> Result<Real> {
        if let Some(constant) = function.as_constant() {
            if constant.is_zero() {
                return Ok(constant.into());
            }
            return times(&constant.into(), &self.chance_in(part, control)?, control);
        }
        if let Some(polynomial) = function.as_polynomial()
            && let Some(exact) = self.polynomial_integral(polynomial, part, control)?
        {
            return Ok(exact);
        }
        let at = |x| Ok(function.numerator().at_f64(x) / function.denominator().at_f64(x));
        self.integral_in_floats(&at, part, 0.0, control)
            .map(Real::from)
    }

    fn polynomial_integral(
        &self,
        polynomial: &Polynomial,
        part: &Stretch,
        control: &Control,
    ) -> Result<Option<Real>> {
        if let Some((cdf, high)) = self.implicit_cdf().zip(part.high.as_ref()) {
            let top = cdf.antiderivative(polynomial, high, control)?;
            let bottom = cdf.antiderivative(polynomial, &part.low, control)?;
            let ends = top.zip(bottom);
            return ends
                .map(|(top, bottom)| plus(&top, &bottom.negated(), control))
                .transpose();
        }

        // Each moment of a normal distribution follows from the two before it.
        let support = self.support();
        let has_top = |top: &Real| {
            support
                .high
                .as_ref()
                .is_some_and(|own| own.compare(top).is_eq())
        };
        if let Some((mean, variance)) = self.as_normal()
            && self.has_exact_parameters()
            && part.low.compare(&support.low).is_eq()
            && part.high.as_ref().is_some_and(has_top)
        {
            let mut sum = Rational::ZERO;
            let mut moments = [Rational::ZERO, Rational::ONE];
            for (k, coefficient) in polynomial.coefficients().iter().enumerate() {
                let [before, moment] = moments;
                sum += coefficient * &moment;
                let next = mean * &moment + variance * Rational::from(k) * before;
                moments = [moment, next];
            }
            return Ok(Some(sum.into()));
        }

        // The k-th moment of an exponential distribution is k!/rate^k.
        let is_whole = part.high.is_none() && part.low.as_rational().is_some_and(Rational::is_zero);
        let Some(rate) = self.rate().filter(|_| is_whole) else {
            return Ok(None);
        };
        let mut mean = Rational::ZERO;
        let mut moment = Rational::ONE;
        for (k, coefficient) in polynomial.coefficients().iter().enumerate() {
            mean += coefficient * &moment;
            moment *= Rational::from(k + 1) / rate;
        }
        Ok(Some(mean.into()))
    }

    /// The same for any function. It is taken along the quantiles, where the density need not be bounded.
    ///
    /// A function that is far smaller than `scale` is taken for rounding.
    pub fn integral_in_floats(
        &self,
        f: Scalar,
        part: &Stretch,
        scale: f64,
        control: &Control,
    ) -> Result<f64> {
        let [bottom, top] = self.chances(part, control)?;
        let along = |chance: f64| f(self.quantile(chance.ln())?);
        integral(&along, (bottom.to_f64(), top.to_f64()), scale, control)
    }
}
