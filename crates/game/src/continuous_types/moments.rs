//! The expectation of a polynomial in independent draws, as a sum of products of their moments.
//!
//! Many plays confine a draw in the same way, so each moment is integrated once for all of them.

use rustc_hash::FxHashMap;

use super::{Draw, Play};
use selten_math::piecewise::{Piece, Piecewise, Regions};
use selten_math::polynomial::{Formula, Multivariate};
use selten_math::systems::{System, unless_too_hard};
use selten_math::{Rational, Result};

/// The integral of a power of one draw, against its density, over the values that some conditions allow.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Power {
    pub variable: usize,
    pub exponent: usize,
    /// The conditions that hold the draw.
    pub bounds: System,
    /// Those that hold no hidden draw.
    pub base: System,
}

/// What a play's value adds to an expectation. Nothing unless it is a polynomial, no condition and no distribution links
/// two hidden draws, and `moment` gives each power as one formula.
pub fn by_moments(
    play: &Play,
    value: &Formula,
    kept: &[usize],
    given: &[Draw],
    moment: &mut dyn FnMut(&Draw, Power) -> Result<Option<Formula>>,
) -> Result<Option<Piece>> {
    let mut hidden = Vec::new();
    for draw in play.draws.iter().filter(|own| !given.contains(own)) {
        let is_fixed = draw
            .law
            .parameters()
            .iter()
            .all(|own| own.variables().is_empty());
        match draw.value.variables()[..] {
            [own] if is_fixed && !kept.contains(&own) && draw.value == Formula::variable(own) => {
                hidden.push((own, draw, System::default()));
            }
            _ => return Ok(None),
        }
    }
    let value = value.checked_mul(&play.odds)?;
    let count = play.random.iter().filter(|own| !kept.contains(own)).count();
    let Some(value) = value.as_multivariate().filter(|_| count == hidden.len()) else {
        return Ok(None);
    };

    let mut base = System::default();
    for (side, signs) in play.region.conditions() {
        let mut holders = hidden.iter_mut().filter(|own| side.degree_in(own.0) > 0);
        let conditions = match (holders.next(), holders.next()) {
            (None, _) => &mut base,
            (Some(only), None) => &mut only.2,
            _ => return Ok(None),
        };
        *conditions = std::mem::take(conditions).with(side, &signs);
    }

    let mut sum = Formula::from(Rational::ZERO);
    for term in value.terms() {
        let is_hidden = |own: usize| hidden.iter().any(|draw| draw.0 == own);
        let rest =
            Multivariate::new(vec![term.clone()]).fix(&|k| is_hidden(k).then_some(Rational::ONE));
        let mut product = Formula::from(rest);
        for (variable, draw, bounds) in &hidden {
            let power = Power {
                variable: *variable,
                exponent: term.0.exponent(*variable),
                bounds: bounds.clone(),
                base: base.clone(),
            };
            let Some(moment) = moment(draw, power)? else {
                return Ok(None);
            };
            product = product.checked_mul(&moment)?;
        }
        sum = sum.checked_add(&product)?;
    }
    Ok(Some(Piece {
        region: base,
        value: sum,
    }))
}

/// The moments that have been integrated.
#[derive(Default)]
pub(super) struct Moments(FxHashMap<Power, Vec<(Draw, Option<Formula>)>>);

impl Moments {
    /// Nothing unless it has one formula on the whole base.
    pub fn get(&mut self, draw: &Draw, power: Power, regions: &Regions) -> Result<Option<Formula>> {
        let mut known = self.0.get(&power).into_iter().flatten();
        if let Some((_, moment)) = known.find(|own| own.0 == *draw) {
            return Ok(moment.clone());
        }
        let moment = unless_too_hard(integrate(draw, &power, regions))?.flatten();
        self.0
            .entry(power)
            .or_default()
            .push((draw.clone(), moment.clone()));
        Ok(moment)
    }
}

fn integrate(draw: &Draw, power: &Power, regions: &Regions) -> Result<Option<Formula>> {
    let Some(density) = draw.law.density(&draw.value, regions)? else {
        return Ok(None);
    };
    let linked = power.base.and(&power.bounds).take_linked(&[power.variable]);
    let raised = Piecewise::on(linked, draw.value.pow(power.exponent as i64)?);
    let integral = regions.integral(regions.product(&raised, &density)?, &[power.variable])?;
    let mut sum = Formula::from(Rational::ZERO);
    for piece in integral.pieces {
        if !regions.without(&power.base, &piece.region)?.is_empty() {
            return Ok(None);
        }
        sum += &piece.value;
    }
    Ok(Some(sum))
}
