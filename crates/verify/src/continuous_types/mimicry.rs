//! A proof that a symmetric, strictly monotone rule is an equilibrium of a sealed-bid game.
//!
//! A deviation either makes the bid of another type, or lies outside the rule's range. Of the first kind none gains if
//! the payoff rises towards the true type from both sides. The others are compared with the ends of the range.

use std::cmp::Ordering::{Equal, Greater, Less};

use itertools::iproduct;

use super::gains::where_positive;
use selten_game::continuous::Continuous;
use selten_game::continuous_types::Profile;
use selten_game::continuous_types::sealed_bid::{Bidding, FREE, SealedBid, Stand, value_at};

use selten_math::piecewise::{NEGATIVE, POSITIVE, Regions, no_polynomial};
use selten_math::polynomial::{Formula, Multivariate};
use selten_math::systems::{Interval, System, unless_too_hard};
use selten_math::{Control, Error, Rational, Result};

/// Whether it is proved that no gain is above `slack`. The profile has no constants.
pub(super) fn is_proved(
    game: &Continuous,
    profile: &Profile,
    slack: &Rational,
    control: &Control,
) -> Result<bool> {
    let Some(view) = SealedBid::new(game, control) else {
        return Ok(false);
    };
    let attempt = || match Bidding::read(&view, profile, slack.to_f64())? {
        Some(bidding) => Proof::new(&view, &bidding, slack)?.holds(),
        None => Ok(false),
    };
    match attempt() {
        Err(Error::Limit(_) | Error::Invalid(_)) => Ok(false),
        verdict => verdict,
    }
}

struct Proof<'a> {
    view: &'a SealedBid<'a>,
    bidding: &'a Bidding,
    slack: &'a Rational,
    /// The variable of the true type, and its support.
    own: usize,
    support: System,
    /// What that type gets by bidding as the type `FREE`, and by joining the pool.
    mimicking: Formula,
    pooling: Option<Formula>,
}

/// Some bids outside the rule's range, as `FREE` runs through a region.
struct Stray {
    place: Rational,
    bid: Formula,
    region: System,
}

impl<'a> Proof<'a> {
    fn new(view: &'a SealedBid, bidding: &'a Bidding, slack: &'a Rational) -> Result<Proof<'a>> {
        Ok(Proof {
            view,
            bidding,
            slack,
            own: view.types[0],
            support: view.supporting(view.types[0])?,
            mimicking: bidding.mimicking(view)?,
            pooling: bidding.pooling(view)?,
        })
    }

    fn holds(&self) -> Result<bool> {
        if !(self.truth_is_best()? && self.cutoff_divides()?) {
            return Ok(false);
        }

        // Every type now gets at least what the ends of the range and the pool would give it.
        let mut floors = Vec::from_iter(self.pooling.clone());
        let ends = self.bidding.types(self.view, false);
        for (end, side) in ends.iter().zip([Greater, Less]) {
            let end = (end.as_ref(), side);
            let floor = value_at(&self.mimicking, FREE, end, self.view.control);
            floors.extend(unless_too_hard(floor)?.flatten());
        }
        for stray in self.strays()? {
            if !self.never_gains(&stray, &floors)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn truth_is_best(&self) -> Result<bool> {
        let squares = self.bidding.among(self.view, &self.support, FREE, false)?;
        let distance = Formula::variable(FREE) - Formula::variable(self.own);
        let away = self.mimicking.derivative(FREE) * distance;
        Ok(self.is_smooth(&squares)? && self.is_never_positive(&squares, &away)?)
    }

    /// Whether the payoff has no pole, and is defined for an interval of the types that may be mimicked.
    fn is_smooth(&self, squares: &[System]) -> Result<bool> {
        let [_, bottom] = self.mimicking.parts();
        for square in squares {
            let keeps_sign = |formula: &Formula| self.keeps_sign(square, formula);
            for singularity in self.mimicking.singularities() {
                let is_harmless = !singularity.depends_on(FREE)
                    || keeps_sign(&singularity)?
                    || (singularity != bottom && keeps_sign(&singularity.derivative(FREE))?);
                if !is_harmless {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }

    fn keeps_sign(&self, region: &System, formula: &Formula) -> Result<bool> {
        let sign = Regions::new(self.view.control).only_sign(region, formula);
        Ok(unless_too_hard(sign)?
            .flatten()
            .is_some_and(|sign| sign != Equal))
    }

    /// Whether the types in the pool prefer it to the cutoff's bid, and the others do not.
    fn cutoff_divides(&self) -> Result<bool> {
        let Some((pooling, cutoff)) = self.pooling.as_ref().zip(self.bidding.cutoff.as_ref())
        else {
            return Ok(true);
        };
        let gain = self.mimicking.substitute(FREE, cutoff)? - pooling;
        let whole = System::default();
        let types = |is_pooled: bool| self.bidding.among(self.view, &whole, self.own, is_pooled);
        Ok(self.is_never_positive(&types(true)?, &gain)?
            && self.is_never_positive(&types(false)?, &-gain)?)
    }

    /// The marks, the other zones, and what the rule leaves of its own zone.
    fn strays(&self) -> Result<Vec<Stray>> {
        let mut strays = Vec::new();
        for mark in &self.view.marks {
            strays.push(Stray {
                place: mark.clone(),
                bid: mark.clone().into(),
                region: self.support.clone(),
            });
        }
        for zone in self.view.zones() {
            if zone != self.bidding.layout.zone {
                let low = zone.low.clone().into();
                strays.extend(self.beyond(zone.place(4), low, zone.high.as_ref(), 1)?);
                continue;
            }
            let [least, greatest] = self.bidding.range(self.view)?;
            if let Some(least) = least {
                strays.extend(self.beyond(zone.place(1), least, Some(&zone.low), -1)?);
            }
            if let Some(greatest) = greatest {
                strays.extend(self.beyond(zone.place(7), greatest, zone.high.as_ref(), 1)?);
            }
        }
        Ok(strays)
    }

    /// The bids from one in a direction up to a mark, if there are any. An irrational distance is rounded up.
    fn beyond(
        &self,
        place: Rational,
        from: Formula,
        mark: Option<&Rational>,
        direction: i64,
    ) -> Result<Option<Stray>> {
        let distance = Multivariate::variable(FREE);
        let direction = Formula::from(Rational::from(direction));
        let mut region = self.support.clone().with(&distance, &POSITIVE);
        if let Some(mark) = mark {
            let width = (Formula::from(mark.clone()) - &from) * &direction;
            let bound = Rational::from_f64(width.enclosure(&|_| Interval::ZERO).high);
            let width = width.as_constant().or(bound).ok_or_else(no_polynomial)?;
            if !width.is_positive() {
                return Ok(None);
            }
            region = region.with(&(&distance - Multivariate::from(width)), &NEGATIVE);
        }
        let bid = from + direction * Formula::from(distance);
        Ok(Some(Stray { place, bid, region }))
    }

    fn never_gains(&self, stray: &Stray, floors: &[Formula]) -> Result<bool> {
        let stand = Stand::Apart(stray.place.clone());
        let payoff = self.bidding.expected(self.view, &stand, &stray.bid)?;

        // Only where the payoff is defined must a floor be.
        let mut parts = vec![stray.region.clone()];
        for margin in self.view.margins(&stray.bid)? {
            let is_multiple = |own: &Formula| (&margin / own).as_constant().is_some();
            if payoff.singularities().iter().any(is_multiple) {
                parts = Regions::new(self.view.control).parts_of_all(parts, &margin, &POSITIVE)?;
            }
        }
        for floor in floors {
            let mut is_defined = true;
            for (part, singularity) in iproduct!(&parts, floor.singularities()) {
                is_defined &= self.keeps_sign(part, &singularity)?;
            }
            if is_defined && self.is_never_positive(&parts, &(&payoff - floor))? {
                return Ok(true);
            }
        }

        // Otherwise each type is compared with what it gets.
        let truthful = self
            .mimicking
            .substitute(FREE, &Formula::variable(self.own))?;
        for (current, is_pooled) in [(Some(&truthful), false), (self.pooling.as_ref(), true)] {
            let Some(current) = current else { continue };
            let parts = self
                .bidding
                .among(self.view, &stray.region, self.own, is_pooled)?;
            if !self.is_never_positive(&parts, &(&payoff - current))? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// By the signs of its factors if that will do, and otherwise by deciding whether it passes the slack.
    fn is_never_positive(&self, parts: &[System], formula: &Formula) -> Result<bool> {
        let mut regions = Regions::new(self.view.control);
        regions.generic = vec![self.own, FREE];
        let excess = formula - Formula::from(self.slack.clone());
        for region in parts {
            let found = unless_too_hard(regions.parts(region, formula, &POSITIVE))?;
            if found.is_some_and(|found| found.is_empty()) {
                continue;
            }
            let witness = unless_too_hard(where_positive(region, &excess, self.view.control))?;
            if !matches!(witness, Some(None)) {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
