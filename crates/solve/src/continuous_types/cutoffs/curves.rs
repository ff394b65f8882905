//! Independent types whose distributions have no formula. The integral of a power of such a type up to a cutoff is a
//! variable of its own, whose values come from a curve in floats.

use std::rc::Rc;

use super::layout::Layout;
use selten_game::auction::Distribution;
use selten_game::continuous_types::{Draw, Power};
use selten_math::numeric::{Accuracy, Curve};
use selten_math::polynomial::{Formula, Multivariate};
use selten_math::{Rational, Result};

/// The error of a moment, as a share of its size.
const MOMENT_ERROR: f64 = 1e-13;

/// The moments of one layout. Their variables come after those of the unknowns.
#[derive(Clone, Default)]
pub struct Curves {
    /// By the variable of the draw and the exponent.
    integrals: Vec<((usize, usize), Rc<Curve>)>,
    /// By variable: the place of its integral, and the variable of its cutoff.
    moments: Vec<(usize, usize)>,
}

impl Curves {
    pub fn is_empty(&self) -> bool {
        self.integrals.is_empty()
    }

    /// Adds the moments to the values of all the variables before them.
    pub fn extend(&self, floats: &mut Vec<f64>) {
        for &(integral, cutoff) in &self.moments {
            floats.push(self.integrals[integral].1.at(floats[cutoff]));
        }
    }

    /// Nothing unless the draw is bounded by its support and by at most one cutoff on each side.
    pub fn moment(
        &mut self,
        layout: &Layout,
        draw: &Draw,
        power: &Power,
    ) -> Result<Option<Formula>> {
        let Some(distribution) = draw.law.as_fixed() else {
            return Ok(None);
        };
        let mut ends = [None, None];
        for side in power.bounds.sides() {
            let [rest, slope] = &side.coefficients_in(power.variable)[..] else {
                return Ok(None);
            };
            let Some(slope) = slope.as_constant() else {
                return Ok(None);
            };
            let bound = rest.scaled(&-slope.recip());
            let support = [Some(distribution.low()), distribution.high()];
            if bound
                .as_constant()
                .is_some_and(|own| support.contains(&Some(&own)))
            {
                continue;
            }
            let is_cutoff = matches!(bound.variables()[..], [own] if own >= layout.variable(0) && bound == Multivariate::variable(own));
            let end = &mut ends[usize::from(slope.is_negative())];
            if !is_cutoff || end.replace(bound.variables()[0]).is_some() {
                return Ok(None);
            }
        }

        let integral = self.integral(layout, distribution, power)?;
        let whole = match power.exponent {
            0 => Rational::ONE,
            _ => Rational::from_f64(self.integrals[integral].1.end()).unwrap_or_default(),
        };
        let [low, high] = ends.map(|end| Some(self.up_to(layout, integral, end?)));
        Ok(Some(
            high.unwrap_or(whole.into()) - low.unwrap_or(Rational::ZERO.into()),
        ))
    }

    fn up_to(&mut self, layout: &Layout, integral: usize, cutoff: usize) -> Formula {
        let known = self
            .moments
            .iter()
            .position(|&own| own == (integral, cutoff));
        let place = known.unwrap_or_else(|| {
            self.moments.push((integral, cutoff));
            self.moments.len() - 1
        });
        Formula::variable(layout.variable(layout.spans.len() + place))
    }

    /// The place of the integral of a power against the cdf, up to each value.
    fn integral(
        &mut self,
        layout: &Layout,
        distribution: &Distribution,
        power: &Power,
    ) -> Result<usize> {
        let key = (power.variable, power.exponent);
        if let Some(place) = self.integrals.iter().position(|own| own.0 == key) {
            return Ok(place);
        }
        let (low, high) = distribution.range();
        let exponent = power.exponent as i32;
        let accuracy = Accuracy {
            tolerance: MOMENT_ERROR * (low.abs() + distribution.scale()).powi(exponent),
            control: layout.model.control,
        };
        let raised = |x: f64| Ok(x.powi(exponent));
        let curve = Curve::integral(&raised, &|x| distribution.cdf(x), &[low, high], accuracy)?;
        self.integrals.push((key, Rc::new(curve)));
        Ok(self.integrals.len() - 1)
    }
}
