//! The solution of an auction's first-order conditions in floats, before it is checked.

use super::affiliated::Affiliated;
use super::ranked::Ranked;
use super::{optimal, unequal};
use selten_game::auction::{Auction, Format, Schedule, Terms};
use selten_math::{Control, Error, Rational, Result};
use selten_verify::Checked;
use selten_verify::auction::Mechanism;

/// On a support without end, the logarithm of the least chance of a value above the reserve.
const LN_RAREST_SALE: f64 = -25.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    ClosedForm,
    Integration,
    BoundaryValue,
}

/// What an auction is solved for. Only an answer needs its error measured.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    Answer,
    Search,
}

/// What the bidders of one kind bid, win and pay.
#[derive(Clone, Debug)]
pub(super) struct Schedules {
    pub bid: Schedule,
    pub win: Schedule,
    /// Expected, given the value.
    pub payment: Schedule,
}

impl Schedules {
    /// Staying out is a bid below the reserve.
    pub fn new(mut bid: Schedule, win: Schedule, payment: Schedule, terms: &Terms) -> Schedules {
        if !terms.reserve.is_positive() {
            bid.outside = &terms.reserve - Rational::ONE;
        }
        bid.error += bid.distribution.error();
        Schedules { bid, win, payment }
    }

    /// Where a winner pays the bid, and a loser nothing.
    pub fn pay_as_bid(bid: Schedule, win: Schedule, terms: &Terms) -> Schedules {
        let bid_at = bid.inside.clone();
        let win_at = win.inside.clone();
        let error = bid.error + win.error * bid.distribution.scale();
        let payment = Schedule::new(&bid.distribution, &bid.cutoff, error, move |value| {
            Ok(bid_at(value)? * win_at(value)?)
        });
        Schedules::new(bid, win, payment, terms)
    }
}

#[derive(Clone)]
pub(super) struct Solution {
    pub by_kind: Vec<Schedules>,
    pub method: Method,
    /// The auction, as its first kind of bidder sees it.
    pub ranked: Ranked,
    /// That of an optimal auction.
    pub mechanism: Option<Checked<Mechanism>>,
}

impl Solution {
    pub fn new(auction: &Auction, purpose: Purpose, control: &Control) -> Result<Solution> {
        require_reachable_reserve(auction)?;
        if let Some(why) = obstacle(auction) {
            return Err(Error::Invalid(format!(
                "{why}; give finite types and `bids=` to solve it on a grid"
            )));
        }

        let mut mechanism = None;
        if auction.terms.format == Format::Optimal {
            mechanism = Some(optimal::optimal_mechanism(auction, control)?);
        }

        let ranked = Ranked::new(auction.clone(), control)?;
        let mut method = Method::Integration;
        let by_kind = if let Some(mechanism) = &mechanism {
            optimal::schedules(auction, mechanism, control)?
        } else if let Some(affiliated) = Affiliated::new(auction, control) {
            vec![affiliated.schedules()?]
        } else if is_ranked(auction) {
            let kinds = 0..auction.kinds.len();
            kinds
                .map(|kind| ranked.of_kind(kind).schedules())
                .collect::<Result<_>>()?
        } else if auction.terms.format == Format::AllPay {
            unequal::all_pay(auction, control)?
        } else {
            method = Method::BoundaryValue;
            unequal::first_price(auction, purpose, control)?
        };
        Ok(Solution {
            by_kind,
            method,
            ranked,
            mechanism,
        })
    }

    pub fn auction(&self) -> &Auction {
        &self.ranked.auction
    }
}

/// Whether the highest signals win.
pub(super) fn is_ranked(auction: &Auction) -> bool {
    match auction.terms.format {
        Format::SecondPrice => true,
        Format::Optimal => false,
        _ => auction.kinds.len() == 1 || !auction.is_contested(),
    }
}

fn require_reachable_reserve(auction: &Auction) -> Result<()> {
    // A reserve is compared with values, and not with the signals of a common one.
    if !auction.is_independent_private() {
        return Ok(());
    }
    let reserve = auction.terms.reserve.to_f64();
    for kind in &auction.kinds {
        let distribution = &kind.distribution;
        let has_top = distribution.high().is_some() && distribution.as_normal().is_none();
        if !has_top && -distribution.ln_cdf(reserve)? < LN_RAREST_SALE.exp() {
            return Err(Error::Limit(format!(
                "the reserve is too far into the tail of {distribution}: it is met less than once in 10^10"
            )));
        }
    }
    Ok(())
}

/// Why no method here solves the auction, if none does.
fn obstacle(auction: &Auction) -> Option<&'static str> {
    let is_common = auction.value.is_some();
    let format = auction.terms.format;
    if format == Format::Optimal {
        None
    } else if format == Format::ThirdPrice && auction.bidders() - 1 <= auction.terms.units {
        Some(
            "a third-price auction needs at least two more bidders than units: with fewer, no bid ever sets the price, so there is no increasing equilibrium",
        )
    } else if auction.draw.is_some() && (format == Format::ThirdPrice || auction.utility.is_some())
    {
        Some(
            "with a common draw, Selten has no method for the third price, or for bidders who are not neutral to risk",
        )
    } else if format.may_be_unbounded() && auction.utility.is_some() {
        Some(
            "at the third price and in a war of attrition, Selten solves only bidders who are neutral to risk",
        )
    } else if is_common && auction.kinds.len() > 1 {
        Some(
            "with a common value and unequal bidders, the first-order conditions do not single out a monotone equilibrium",
        )
    } else if is_common && auction.utility.is_some() {
        Some(
            "with both a common value and a utility, bids depend on the whole lottery over the good's worth, and Selten has no method to find a monotone equilibrium",
        )
    } else if is_ranked(auction) {
        None
    } else if format.may_be_unbounded() {
        Some(
            "with unequal bidders at the third price or in a war of attrition, the first-order conditions do not single out a monotone equilibrium",
        )
    } else if format == Format::AllPay && auction.utility.is_some() {
        Some(
            "in an all-pay auction, Selten solves unequal bidders only if they are neutral to risk",
        )
    } else if auction.terms.units > 1 {
        Some(
            "with unequal bidders and several units, there is no reliable method to find a monotone equilibrium",
        )
    } else {
        None
    }
}
