//! What a bid is expected to pay when all rivals bid by one monotone rule: a sum over the bid's ranks, of integrals over
//! the rivals' order statistics.

use std::cmp::Ordering::{self, Greater, Less};
use std::ops::Range;

use itertools::Itertools;

use super::{SealedBid, Zone};
use crate::continuous::Law;
use selten_math::elementary::{Limit, Point};
use selten_math::piecewise::Regions;
use selten_math::polynomial::Formula;
use selten_math::systems::System;
use selten_math::{Control, Error, Rational, Result};

/// How the bids of a monotone rule lie among the marks.
#[derive(Clone, Debug)]
pub struct Layout {
    /// It holds the bids of the types that do not pool.
    pub zone: Zone,
    pub is_rising: bool,
    pub pool: Option<super::Pool>,
}

/// Where one bid lies among those of a rule.
#[derive(Clone, Debug)]
pub enum Stand {
    /// It is that of a type that does not pool.
    Among,
    /// It lies as this sample does, outside the middle half of the rule's zone.
    Apart(Rational),
}

/// An interval of types, whose top may be missing.
#[derive(Clone, Debug)]
pub struct Band {
    pub from: Option<Formula>,
    pub to: Option<Formula>,
    pub chance: Formula,
}

fn no_closed_form() -> Error {
    Error::Limit("an expected payoff has no closed form".into())
}

/// At an end, or as the variable comes to it from one side. Nothing if it is infinite, and a limit if it is not known.
pub fn value_at(
    formula: &Formula,
    variable: usize,
    (end, side): (Option<&Formula>, Ordering),
    control: &Control,
) -> Result<Option<Formula>> {
    if let Some(Ok(value)) = end.map(|end| formula.substitute(variable, end)) {
        return Ok(Some(value));
    }
    let point = Point {
        values: &|_| Rational::ZERO.into(),
        control,
    };
    let mut sign = |own: &Formula| match own.variables().is_empty() {
        true => point.sign(own)?.ok_or_else(no_closed_form),
        false => Err(no_closed_form()),
    };
    match formula.limit(variable, end, side, &mut sign) {
        Ok(Limit::Finite(value)) => Ok(Some(value)),
        Ok(Limit::Infinite(_)) => Ok(None),
        Err(Error::Stopped) => Err(Error::Stopped),
        _ => Err(no_closed_form()),
    }
}

impl Layout {
    /// The rivals fall into bands of types: those that pool, and the others, which a bid among them cuts in two. For
    /// each band from the bottom up: whether it pools, and the samples between which its bids run.
    pub fn bands(&self, stand: &Stand) -> Vec<(bool, [Rational; 2])> {
        let [first, last] = if self.is_rising { [2, 6] } else { [6, 2] };
        let band = |from: i64, to: i64| (false, [self.zone.place(from), self.zone.place(to)]);
        let mut bands = match stand {
            Stand::Among => vec![band(first, 4), band(4, last)],
            Stand::Apart(_) => vec![band(first, last)],
        };
        if let Some(pool) = &self.pool {
            let place = if pool.is_below { 0 } else { bands.len() };
            bands.insert(place, (true, [pool.bid.clone(), pool.bid.clone()]));
        }
        bands
    }

    /// The ends of those bands, given those of the support, the cutoff, and the type whose bid is made.
    pub fn ends<T>(&self, [low, high]: [T; 2], cutoff: T, mimicked: Option<T>) -> Vec<T> {
        let mut ends = Vec::from_iter([low].into_iter().chain(mimicked).chain([high]));
        if let Some(pool) = &self.pool {
            ends.insert(if pool.is_below { 1 } else { ends.len() - 1 }, cutoff);
        }
        ends
    }
}

impl SealedBid<'_> {
    /// For each way in which the rivals may fall into the bands: who is in each, and the first player's payoff.
    pub fn standings(
        &self,
        layout: &Layout,
        stand: &Stand,
    ) -> Result<Vec<(Vec<Range<usize>>, Formula)>> {
        let bands = layout.bands(stand);
        let mut standings = Vec::new();
        for fall in (0..bands.len()).combinations_with_replacement(self.players() - 1) {
            let mut places = vec![match stand {
                Stand::Among => layout.zone.place(4),
                Stand::Apart(place) => place.clone(),
            }];
            let mut rivals = Vec::new();
            for (band, (_, [from, to])) in bands.iter().enumerate() {
                let count = fall.iter().filter(|&&own| own == band).count();
                rivals.push(places.len()..places.len() + count);
                let step = (to - from) / Rational::from(count + 1);
                places.extend((1..=count).map(|rank| from + &step * Rational::from(rank)));
            }
            standings.push((rivals, self.payoff(&places)?));
        }
        Ok(standings)
    }

    /// In how many orders the rivals may stand.
    pub fn orders(&self) -> Rational {
        factorial(self.players() - 1)
    }

    /// The ends of the types' support.
    pub fn support(&self) -> [Option<Formula>; 2] {
        Law::Fixed(self.distribution.clone()).ends()
    }

    /// Where a variable lies inside the support.
    pub fn supporting(&self, variable: usize) -> Result<System> {
        let law = Law::Fixed(self.distribution.clone());
        let regions = Regions::new(self.control);
        let parts = law.supporting(&Formula::variable(variable), &System::default(), &regions)?;
        parts.into_iter().next().ok_or_else(no_closed_form)
    }

    /// It is a limit unless it is one formula on all of a support that has a bottom.
    pub fn density(&self, variable: usize) -> Result<Formula> {
        let law = Law::Fixed(self.distribution.clone());
        let regions = Regions::new(self.control);
        let density = law.density(&Formula::variable(variable), &regions)?;
        let density = density.filter(|_| law.ends()[0].is_some());
        let density = density.ok_or_else(no_closed_form)?;
        let cells = regions.cells(&self.supporting(variable)?, &[&density])?;
        let inner = cells.into_iter().filter(|own| own.region.zero.is_empty());
        let formulas = inner.map(|mut own| own.values.remove(0));
        formulas
            .unique()
            .exactly_one()
            .map_err(|_| no_closed_form())
    }

    pub fn antiderivative(&self, integrand: &Formula, variable: usize) -> Result<Formula> {
        let support = self.supporting(variable)?;
        let sign = |own: &Formula| Regions::new(self.control).only_sign(&support, own);
        let found = integrand.antiderivative(variable, &sign)?;
        found.ok_or_else(no_closed_form)
    }

    /// Of a formula times the density, over one type between two ends.
    pub fn integral(
        &self,
        integrand: &Formula,
        variable: usize,
        [from, to]: [Option<&Formula>; 2],
    ) -> Result<Formula> {
        let weighted = integrand.checked_mul(&self.density(variable)?)?;
        let antiderivative = self.antiderivative(&weighted, variable)?;
        let low = value_at(&antiderivative, variable, (from, Greater), self.control)?;
        let high = value_at(&antiderivative, variable, (to, Less), self.control)?;
        let (low, high) = low.zip(high).ok_or_else(no_closed_form)?;
        high.checked_sub(&low)
    }

    pub fn band(&self, from: &Option<Formula>, to: &Option<Formula>) -> Result<Band> {
        let ends = [from.as_ref(), to.as_ref()];
        Ok(Band {
            from: from.clone(),
            to: to.clone(),
            chance: self.integral(&Rational::ONE.into(), self.types[1], ends)?,
        })
    }

    /// Over the types of some rivals, which lie in a band in the order of their numbers.
    pub fn ordered_integral(
        &self,
        integrand: &Formula,
        rivals: Range<usize>,
        band: &Band,
    ) -> Result<Formula> {
        let types = &self.types[rivals];
        if !types.iter().any(|&own| integrand.depends_on(own)) {
            let chance = band.chance.pow(types.len() as i64)?;
            return integrand.checked_mul(&(chance / Formula::from(factorial(types.len()))));
        }
        let mut integral = integrand.clone();
        for (place, &own) in types.iter().enumerate() {
            let next = types.get(place + 1).map(|&next| Formula::variable(next));
            let ends = [band.from.as_ref(), next.as_ref().or(band.to.as_ref())];
            integral = self.integral(&integral, own, ends)?;
        }
        Ok(integral)
    }
}

fn factorial(count: usize) -> Rational {
    (1..=count).product::<usize>().into()
}
