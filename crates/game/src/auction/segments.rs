//! What algebra knows of a distribution's cdf, and how near to its ends floats may go.

use super::Distribution;
use super::implicit_cdf::{CDF, VALUE};
use selten_math::algebraic::Stretch;
use selten_math::elementary::Point;
use selten_math::piecewise::Piecewise;
use selten_math::polynomial::{Polynomial, Quotient};
use selten_math::{Control, Rational, Real, Result};

/// A stretch of the support on which the cdf is one polynomial in the value.
#[derive(Clone, Debug, PartialEq)]
pub struct Segment {
    pub low: Rational,
    pub high: Rational,
    pub cdf: Polynomial,
}

impl Segment {
    /// Those of a cdf from `low` to `high`. Nothing unless it is made of polynomials that meet at rational values.
    pub(super) fn all_of(
        cdf: &Piecewise,
        low: &Rational,
        high: &Rational,
        control: &Control,
    ) -> Result<Option<Vec<Segment>>> {
        let whole = Stretch {
            low: low.clone().into(),
            high: Some(high.clone().into()),
        };
        let sides = cdf.pieces.iter().flat_map(|piece| piece.region.sides());
        let Some(sides) = sides
            .map(|side| side.as_polynomial(0))
            .collect::<Option<Vec<_>>>()
        else {
            return Ok(None);
        };
        let mut segments = Vec::new();
        let mut reached = Rational::ZERO;
        for part in whole.cut_at(&whole.roots_of_all(&sides, control)?) {
            let (Real::Rational(low), Some(Real::Rational(high))) = (part.low, part.high) else {
                return Ok(None);
            };
            let middle = Real::from((&low + &high) / Rational::from(2));
            let values = &|_| middle.clone();
            let formula = cdf.formula_at(&Point { values, control })?;
            let Some(cdf) = formula
                .as_polynomial(0)
                .filter(|own| own.at(&low) == reached)
            else {
                return Ok(None);
            };
            reached = cdf.at(&high);
            segments.push(Segment { low, high, cdf });
        }
        Ok(reached.is_one().then_some(segments))
    }

    /// The one of some segments that a value lies in, or is nearest to.
    pub fn around(segments: &[Segment], value: f64) -> Option<&Segment> {
        let place = segments.partition_point(|own| own.high.to_f64() < value);
        segments.get(place).or(segments.last())
    }

    pub fn stretch(&self) -> Stretch {
        Stretch {
            low: self.low.clone().into(),
            high: Some(self.high.clone().into()),
        }
    }

    /// Nothing if no value is drawn here.
    pub fn virtual_value(&self) -> Option<Quotient> {
        let survival = Quotient::from(Polynomial::one() - &self.cdf);
        let rent = survival.checked_div(&self.cdf.derivative().into())?;
        Some(Quotient::from(Polynomial::variable()) - rent)
    }
}

impl Distribution {
    /// The power of the position along the support that the cdf is, if it is one.
    pub fn exponent(&self) -> Option<Rational> {
        if let Some(cdf) = self.polynomial() {
            return (*cdf == Polynomial::variable().pow(cdf.degree())).then(|| cdf.degree().into());
        }
        let equation = self.implicit_cdf()?.equation;
        let [(first, a), (second, b)] = equation.terms() else {
            return None;
        };
        let is_power = (a + b).is_zero()
            && [first, second].iter().all(|own| own.powers().count() == 1)
            && equation.variables() == [VALUE, CDF]
            && self.low().is_zero();
        is_power.then(|| Rational::new(equation.degree_in(VALUE), equation.degree_in(CDF)))
    }

    /// The highest value that floats can tell from the top, and that is passed with a chance that they can hold.
    pub fn below_top(&self) -> Result<f64> {
        let (low, high) = self.range();
        let mut margin = 1e-13 * (high - low).max(high.abs());
        while self.ln_cdf(high - margin)? > -1e-250 && margin < (high - low) / 2.0 {
            margin *= 2.0;
        }
        Ok(high - margin)
    }

    /// The density, which at an end of the support is that just inside it.
    pub fn density_inside(&self, value: f64) -> Result<f64> {
        let (low, high) = self.range();
        let margin = |end: f64| 1e-14 * (high - low).max(end.abs());
        self.density(value.clamp(low + margin(low), high - margin(high)))
    }
}
