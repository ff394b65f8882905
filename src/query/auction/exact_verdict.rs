//! What algebra can say of a profile of bid functions that are formulas.

use crate::diagnostic::SourceResult;
use crate::runtime::eval::Context;
use crate::runtime::rules::auction::pieces;
use crate::runtime::value::Value;
use selten_game::auction::{Auction, ClosedForm, Schedule};
use selten_math::algebraic::{Stretch, rational_between};
use selten_math::polynomial::Formula;
use selten_math::{Rational, Real};
use selten_verify::auction::{
    BetterBid, ExactBid, RisingBid, is_dominant, is_symmetric_equilibrium,
};

/// The type that the search found is taken for a fraction of its support that is this near, and has so few bits.
const NEARNESS: f64 = 1e-6;
const MAX_BITS: usize = 7;

/// Values below the cutoff stay out, and the others bid by one formula.
struct Bid {
    cutoff: Real,
    formula: Formula,
}

pub struct ExactProfile<'a> {
    pub cx: &'a Context,
    pub auction: &'a Auction,
    /// By bidder: a function or a number.
    pub strategies: &'a [Value],
}

impl ExactProfile<'_> {
    /// A bidder's strategy, if it is one formula from the value at which it meets the reserve.
    fn bid(&self, bidder: usize) -> SourceResult<Option<Bid>> {
        let auction = self.auction;
        let support = auction.kinds[auction.kind_of(bidder)]
            .distribution
            .support();
        let strategy = &self.strategies[bidder];
        let read = |value: Value| Ok(value.formula().ok());
        let found = match strategy {
            Value::Function(_) => pieces(self.cx, strategy, &support, read)?,
            _ => read(strategy.clone())?.map(|formula| vec![(support, formula)]),
        };
        let found = found.unwrap_or_default();

        for (place, (stretch, formula)) in found.iter().enumerate() {
            if let Some(cutoff) = self.first_accepted(stretch, formula)? {
                let is_last = found[place..].iter().all(|later| later.1 == *formula);
                let formula = formula.clone();
                return Ok(is_last.then_some(Bid { cutoff, formula }));
            }
        }
        Ok(None)
    }

    /// The value from which a formula meets the reserve on a stretch. One that is not rational is taken to do so at once.
    fn first_accepted(&self, stretch: &Stretch, formula: &Formula) -> SourceResult<Option<Real>> {
        let excess = formula - Formula::from(self.auction.terms.reserve.clone());
        let Some(excess) = excess.as_quotient(0) else {
            return Ok(Some(stretch.low.clone()));
        };
        let sides = [excess.numerator(), excess.denominator()];
        for part in stretch.cut_at(&stretch.roots_of_all(sides, &self.cx.control)?) {
            let inside = part.inner_point().and_then(|value| excess.at(&value));
            if inside.is_some_and(|excess| !excess.is_negative()) {
                return Ok(Some(part.low));
            }
        }
        Ok(None)
    }

    /// That of all these bidders, if they are of one kind and have the same.
    fn shared_bid(&self, bidders: &[usize]) -> SourceResult<Option<Bid>> {
        let Some(&first) = bidders.first() else {
            return Ok(None);
        };
        let Some(shared) = self.bid(first)? else {
            return Ok(None);
        };
        for &bidder in bidders {
            let is_same = |own: Bid| {
                own.formula == shared.formula && own.cutoff.compare(&shared.cutoff).is_eq()
            };
            if self.auction.kind_of(bidder) != self.auction.kind_of(first)
                || (self.strategies[bidder] != self.strategies[first]
                    && !self.bid(bidder)?.is_some_and(is_same))
            {
                return Ok(None);
            }
        }
        Ok(Some(shared))
    }

    /// Whether everyone bids the value, where that is best whatever the others do.
    pub fn is_dominant(&self) -> SourceResult<bool> {
        let reserve = Real::from(self.auction.terms.reserve.clone());
        for kind in &self.auction.kinds {
            let least = std::cmp::max_by(
                kind.distribution.support().low,
                reserve.clone(),
                Real::compare,
            );
            let is_truthful = |bid: Bid| {
                bid.formula == Formula::variable(0) && bid.cutoff.compare(&least).is_le()
            };
            if !is_dominant(self.auction, &Schedule::truthful(&kind.distribution))
                || !self.shared_bid(&kind.members)?.is_some_and(is_truthful)
            {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// False if that is not proved.
    pub fn is_equilibrium(&self) -> SourceResult<bool> {
        let auction = self.auction;
        let Some(value) = auction
            .shared_distribution()
            .and_then(|own| own.value_by_position())
        else {
            return Ok(false);
        };
        let Some(bid) = self.shared_bid(&auction.kinds[0].members)? else {
            return Ok(false);
        };
        let Ok(along) = bid
            .formula
            .substitute(0, &Formula::from_quotient(&value.clone().into(), 0))
        else {
            return Ok(false);
        };
        let form = ClosedForm::of_formula(&value, along);
        Ok(is_symmetric_equilibrium(
            auction,
            &bid.cutoff,
            &form,
            &self.cx.control,
        )?)
    }

    /// A value that gains, with its best bid, if it gains at least as much as the search found, but for `rounding`.
    pub fn refutation(
        &self,
        found: &BetterBid,
        rounding: f64,
    ) -> SourceResult<Option<(Rational, ExactBid)>> {
        let auction = self.auction;
        let distribution = |bidder| &auction.kinds[auction.kind_of(bidder)].distribution;
        let rivals = Vec::from_iter((0..auction.bidders()).filter(|&own| own != found.bidder));
        let (
            Some(Bid {
                cutoff: Real::Rational(cutoff),
                formula,
            }),
            Some(by_position),
        ) = (
            self.shared_bid(&rivals)?,
            distribution(found.bidder).value_by_position(),
        )
        else {
            return Ok(None);
        };
        let Some(function) = formula.as_quotient(0) else {
            return Ok(None);
        };
        let control = &self.cx.control;
        let Some(against) =
            RisingBid::new(auction, distribution(rivals[0]), &cutoff, function, control)?
        else {
            return Ok(None);
        };

        // Where the search saw nothing, a gain may still be too small for floats.
        let (low, high) = distribution(found.bidder).range();
        let position = (found.value - low) / (high - low);
        let near = rational_between(&(position - NEARNESS).into(), &(position + NEARNESS).into());
        let near = near.filter(|own| own.bits() <= MAX_BITS && found.gain > rounding);
        for position in
            near.into_iter()
                .chain([Rational::ONE, Rational::new(2, 3), Rational::new(1, 3)])
        {
            let value = by_position.at(&position);
            let current = match &self.strategies[found.bidder] {
                function @ Value::Function(_) => {
                    self.cx.call(function, &[Value::from(&value)]).ok()
                }
                number => Some(number.clone()),
            };
            if let Some(Value::Number(current)) = current
                && let Some(better) = against.best_response(&value, &current)?
                && better.gain.compare(&Rational::ZERO.into()).is_gt()
                && better.gain.to_f64() >= found.gain - rounding
            {
                return Ok(Some((value, better)));
            }
        }
        Ok(None)
    }
}
