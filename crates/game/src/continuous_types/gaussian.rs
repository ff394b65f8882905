//! Normal draws whose means are affine in hidden variables, by exact algebra on means and variances.
//!
//! Two normal densities that hold a variable are that variable's normal density given the rest, times one that does not
//! hold it, as in Kalman's filter. A polynomial in a variable that no test involves then has a mean by its moments.

use super::Draw;
use crate::continuous::Law;
use selten_math::polynomial::{Formula, Multivariate};
use selten_math::systems::System;
use selten_math::{Rational, Result};

/// The normal density, with the mean 0, of `slope · x + rest` for one variable `x`.
struct Bell {
    slope: Formula,
    rest: Formula,
    variance: Formula,
}

impl Bell {
    /// Nothing unless the draw is normal and affine in the variable, with a slope and a variance that are not hidden.
    fn of(draw: &Draw, variable: usize, hidden: &[usize]) -> Option<Bell> {
        let (mean, variance) = draw.law.as_normal()?;
        let (slope, rest) = (&draw.value - mean).as_linear(variable)?;
        let is_hidden = |&own: &usize| slope.depends_on(own) || variance.depends_on(own);
        let is_affine = !slope.is_zero() && !hidden.iter().any(is_hidden);
        is_affine.then_some(Bell {
            slope,
            rest,
            variance,
        })
    }

    /// The same product, as a density with the slope 1 and a draw without the variable.
    fn merged(&self, other: &Bell) -> Result<(Bell, Draw)> {
        let own_share = self.slope.checked_mul(&other.variance)?;
        let other_share = other.slope.checked_mul(&self.variance)?;
        let total = (&own_share * &self.slope).checked_add(&(&other_share * &other.slope))?;
        let rest = (own_share * &self.rest).checked_add(&(other_share * &other.rest))?;
        let conditional = Bell {
            slope: Rational::ONE.into(),
            rest: rest.checked_div(&total)?,
            variance: (&self.variance * &other.variance).checked_div(&total)?,
        };
        let surprise = &self.slope * &other.rest - &other.slope * &self.rest;
        Ok((conditional, centred(surprise, total)))
    }

    fn into_draw(self, variable: usize) -> Draw {
        centred(
            self.slope * Formula::variable(variable) + self.rest,
            self.variance,
        )
    }
}

fn centred(value: Formula, variance: Formula) -> Draw {
    let mean = Rational::ZERO.into();
    Draw {
        value,
        law: Law::Normal { mean, variance },
    }
}

/// Takes out the normal draws that are affine in a variable as one density, and puts back what does not hold it.
fn gather(draws: &mut Vec<Draw>, variable: usize, hidden: &[usize]) -> Result<Option<Bell>> {
    let mut gathered: Option<Bell> = None;
    for draw in std::mem::take(draws) {
        match (Bell::of(&draw, variable, hidden), &gathered) {
            (None, _) => draws.push(draw),
            (Some(first), None) => gathered = Some(first),
            (Some(next), Some(known)) => {
                let (conditional, marginal) = known.merged(&next)?;
                gathered = Some(conditional);
                draws.push(marginal);
            }
        }
    }
    Ok(gathered)
}

/// Draws with the same joint density: one for each hidden variable given the earlier ones and all that is seen, and the
/// marginal ones of what is seen.
pub(super) fn conditioned(draws: &[Draw], hidden: &[usize]) -> Result<Vec<Draw>> {
    let mut rest = draws.to_vec();
    let mut conditional = Vec::new();
    let mut order = hidden.to_vec();
    order.sort_unstable();
    for variable in order.into_iter().rev() {
        let gathered = gather(&mut rest, variable, hidden)?;
        conditional.extend(gathered.map(|own| own.into_draw(variable)));
    }
    rest.append(&mut conditional);
    Ok(rest)
}

/// A formula on a region, times the densities of some draws, that is to be integrated over the `hidden` variables.
#[derive(Clone)]
pub(super) struct Integrand {
    pub region: System,
    pub value: Formula,
    pub draws: Vec<Draw>,
    pub hidden: Vec<usize>,
}

impl Integrand {
    /// Integrates over the normal variables that no test involves.
    pub fn take_normal_means(&mut self) -> Result<()> {
        let mut normal = self.hidden.clone();
        normal.retain(|&own| {
            let mut involved = self.draws.iter().filter(|draw| draw.depends_on(own));
            involved.any(|draw| draw.law.as_normal().is_some())
        });
        normal.sort_unstable();
        self.shear(&normal)?;

        // Draws that are independent given an untested variable are best left so, if several are tested.
        let occurring = self.region.occurring();
        let (tested, untested): (Vec<_>, Vec<_>) =
            normal.iter().partition(|own| occurring.contains(own));
        for variable in untested.into_iter().rev() {
            let involved = self.draws.iter().filter(|draw| draw.depends_on(variable));
            if tested.len() <= 1 || involved.count() == 1 {
                self.take_mean(variable)?;
            }
        }
        Ok(())
    }

    /// If the tests involve several variables only through one linear form, that form takes the place of one of them.
    fn shear(&mut self, normal: &[usize]) -> Result<()> {
        let tested = |region: &System| {
            Vec::from_iter(
                region
                    .occurring()
                    .into_iter()
                    .filter(|own| normal.contains(own)),
            )
        };
        let before = tested(&self.region);
        let pivot = self.region.sides().find_map(|side| {
            let mut slopes = before
                .iter()
                .map(|&own| (own, side.derivative(own).as_constant()));
            let (variable, slope) =
                slopes.find(|own| own.1.as_ref().is_some_and(|own| !own.is_zero()))?;
            Some((side.scaled(&slope?.recip()), variable))
        });
        let Some((form, variable)) = pivot.filter(|_| before.len() > 1) else {
            return Ok(());
        };

        let without =
            |chosen: &[usize]| form.fix(&|own| chosen.contains(&own).then_some(Rational::ZERO));
        let old = Multivariate::variable(variable) - without(&[variable]) + without(&before);
        let region = self.region.map(0, &|side| side.substitute(variable, &old));
        if tested(&region).len() > 1 {
            return Ok(());
        }
        let value = |own: usize| (own == variable).then(|| Formula::from(old.clone()));
        self.region = region;
        self.value = self.value.compose(&value)?;
        for draw in &mut self.draws {
            *draw = draw.compose(&value)?;
        }
        Ok(())
    }

    /// Over one variable, if the formula is a polynomial in it, and only normal draws hold it.
    fn take_mean(&mut self, variable: usize) -> Result<()> {
        let mut draws = self.draws.clone();
        let Some(bell) = gather(&mut draws, variable, &self.hidden)? else {
            return Ok(());
        };
        if draws.iter().any(|draw| draw.depends_on(variable)) {
            return Ok(());
        }
        let (Some(slope), Some(coefficients)) = (
            bell.slope.as_constant(),
            self.value.coefficients_in(variable),
        ) else {
            // Its one density is integrated with the formula, which may have an exponential.
            draws.push(bell.into_draw(variable));
            self.draws = draws;
            return Ok(());
        };

        // The moment k + 1 is the mean times the moment k, plus k times the variance times the moment k − 1.
        let mean = -bell.rest / &bell.slope;
        let variance = bell.variance / (&bell.slope * &bell.slope);
        let mut earlier = Formula::from(Rational::ZERO);
        let mut moment = Formula::from(slope.abs().recip());
        let mut sum = Formula::from(Rational::ZERO);
        for (k, coefficient) in coefficients.iter().enumerate() {
            sum = sum.checked_add(&coefficient.checked_mul(&moment)?)?;
            let spread = earlier.checked_mul(&variance)? * Formula::from(Rational::from(k));
            let next = moment.checked_mul(&mean)?.checked_add(&spread)?;
            earlier = std::mem::replace(&mut moment, next);
        }
        self.value = sum;
        self.draws = draws;
        self.hidden.retain(|&own| own != variable);
        Ok(())
    }
}
