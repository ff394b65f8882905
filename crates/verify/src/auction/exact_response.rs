//! One type's best bid, exactly, against rivals who all bid by one rising ratio of polynomials.

use super::proof::is_rising;
use selten_game::auction::{Auction, Distribution, Format, MAX_EQUATION_DEGREE, exact_win_chance};
use selten_math::algebraic::{Stretch, plus, roots_between, value_at};
use selten_math::polynomial::{Polynomial, Quotient};
use selten_math::{Control, Rational, Real, Result};

pub struct ExactBid {
    /// Nothing for staying out.
    pub bid: Option<Real>,
    pub gain: Real,
}

/// The rivals' bid, and what it means to bid as one of their values would. Every function is of that value.
pub struct RisingBid<'a> {
    auction: &'a Auction,
    /// The least and the greatest value that bids.
    ends: [Rational; 2],
    bid: Quotient,
    chance: Polynomial,
    /// What is expected to be paid at the prices that the rivals set.
    prices: Polynomial,
    control: &'a Control,
}

impl<'a> RisingBid<'a> {
    /// Nothing unless values are private, bidders are neutral to risk, and algebra can do all that is needed.
    pub fn new(
        auction: &'a Auction,
        rivals: &Distribution,
        cutoff: &Rational,
        bid: Quotient,
        control: &'a Control,
    ) -> Result<Option<RisingBid<'a>>> {
        let terms = &auction.terms;
        let count = auction.bidders() - 1;
        let segments = rivals.segments().unwrap_or_default();
        let [segment] = &segments[..] else {
            return Ok(None);
        };
        let stretch = Stretch {
            low: cutoff.clone().into(),
            high: Some(segment.high.clone().into()),
        };
        let degree =
            segment.cdf.degree() * count + bid.numerator().degree() + bid.denominator().degree();
        let is_covered = auction.is_exact
            && auction.is_independent_private()
            && auction.utility.is_none()
            && terms.format != Format::Optimal
            && terms.units - 1 + terms.format.price_setter().unwrap_or(1) <= count
            && degree <= MAX_EQUATION_DEGREE
            && bid.at(cutoff).is_some_and(|least| least >= terms.reserve)
            && bid.at(&segment.high).is_some()
            && is_rising(&bid, &stretch, control)?;
        if !is_covered {
            return Ok(None);
        }

        // The price is the reserve against those who stay out. Otherwise it has a mean for each pivotal value.
        let chance = exact_win_chance(terms.units, &[(count, segment.cdf.clone())]);
        let mut prices = Polynomial::ZERO;
        if let Some(places) = terms.format.price_setter() {
            let Some(bid) = bid.as_polynomial() else {
                return Ok(None);
            };
            let mean_under = |weight: &Polynomial, price: &Polynomial| {
                price.integral(cutoff) + Polynomial::from(&terms.reserve * weight.at(cutoff))
            };
            let mut rate = bid * chance.derivative();
            if places > 1 {
                let below = segment.cdf.pow(count - terms.units);
                let total = mean_under(&below, &(bid * below.derivative()));
                rate = total * chance.derivative().div_rem(&below).0;
            }
            prices = mean_under(&chance, &rate);
        }
        Ok(Some(RisingBid {
            auction,
            ends: [cutoff.clone(), segment.high.clone()],
            bid,
            chance,
            prices,
            control,
        }))
    }

    /// What a value earns with a bid, by the highest rival value that it beats.
    fn payoff(&self, value: &Rational, bid: &Quotient) -> Quotient {
        let lose = Polynomial::one() - &self.chance;
        let format = self.auction.terms.format;
        let share = format.share_of_own_bid(Quotient::from(self.chance.clone()), lose.into());
        Quotient::from(self.chance.scaled(value) - &self.prices) - bid * share
    }

    /// What a value earns with one bid.
    fn payoff_of(&self, value: &Rational, bid: &Rational) -> Result<Option<Real>> {
        if *bid < self.auction.terms.reserve {
            return Ok(Some(Rational::ZERO.into()));
        }
        let [low, high] = &self.ends;
        let excess = self.bid.numerator() - self.bid.denominator().scaled(bid);
        let beaten = match roots_between(&excess, low, high, self.control)?.pop() {
            Some(level) => level,
            None if self.bid.at(low).is_some_and(|least| *bid < least) => low.clone().into(),
            None => high.clone().into(),
        };
        value_at(
            &self.payoff(value, &bid.clone().into()),
            &beaten,
            self.control,
        )
    }

    /// The best bid of a value, and what it gains over the `current` one. Nothing unless that comes out exactly.
    pub fn best_response(&self, value: &Rational, current: &Rational) -> Result<Option<ExactBid>> {
        // It stays out, or bids the reserve, or bids as some rival value does.
        let reserve = &self.auction.terms.reserve;
        let mut options = vec![(None, Real::from(Rational::ZERO))];
        let at_reserve = self.payoff_of(value, reserve)?;
        options.extend(at_reserve.map(|payoff| (Some(reserve.clone().into()), payoff)));
        let [low, high] = self.ends.clone().map(Real::from);
        let stretch = Stretch {
            low,
            high: Some(high),
        };
        let peaks = stretch.peaks(&self.payoff(value, &self.bid), self.control)?;
        for peak in peaks.unwrap_or_default() {
            if let Some(beaten) = &peak.at {
                options.push((value_at(&self.bid, beaten, self.control)?, peak.value));
            }
        }

        let best = options.into_iter().rev().max_by(|a, b| a.1.compare(&b.1));
        let (Some((bid, most)), Some(now)) = (best, self.payoff_of(value, current)?) else {
            return Ok(None);
        };
        let gain = plus(&most, &now.negated(), self.control)?;
        Ok(gain.is_exact().then_some(ExactBid { bid, gain }))
    }
}
