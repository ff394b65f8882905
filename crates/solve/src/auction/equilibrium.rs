//! Choosing the solver for an auction, and checking what it finds.

use std::sync::Arc;

use super::closed_form::Polynomials;
use super::ranked::Ranked;
use super::{Schedule, unequal};
use selten_game::auction::{Auction, Format, Terms, Worth, short};
use selten_math::{Control, Error, Rational, Result};
use selten_verify::auction::{Group, best_bid, unit_of_gain};

/// The most that a better bid may gain, and by which the two solutions may differ, as a share of the stakes.
pub(super) const ACCEPTED: f64 = 1e-7;
/// On a support without end, the logarithm of the least chance of a value above the reserve.
const LN_RAREST_SALE: f64 = -25.0;

/// What the bidders of one kind do and get.
#[derive(Clone, Debug)]
pub struct Conduct {
    pub bid: Schedule,
    pub win: Schedule,
    /// Expected, given the value.
    pub payment: Schedule,
}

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

/// The equilibrium in which bids rise with values, and bidders of one kind bid alike.
#[derive(Clone)]
pub struct Equilibrium {
    /// By kind of bidder.
    pub conduct: Vec<Conduct>,
    pub method: Method,
    /// Why there is no closed form.
    pub inexact_because: Option<String>,
    /// The most that the search for a better bid found any type to gain.
    pub largest_gain: f64,
    pub(super) ranked: Ranked,
    pub(super) polynomials: Option<Arc<Polynomials>>,
}

impl Conduct {
    /// Staying out is a bid below the reserve.
    pub(super) fn new(bid: Schedule, win: Schedule, payment: Schedule, terms: &Terms) -> Conduct {
        let outside = if terms.reserve.is_positive() {
            Rational::ZERO
        } else {
            &terms.reserve - Rational::ONE
        };
        let error = bid.error + bid.distribution.error();
        Conduct {
            bid: Schedule {
                outside,
                error,
                ..bid
            },
            win,
            payment,
        }
    }

    pub(super) fn pay_as_bid(bid: &Schedule, win: &Schedule) -> Schedule {
        let bid_at = bid.inside.clone();
        let win_at = win.inside.clone();
        let error = bid.error + win.error * bid.distribution.scale();
        Schedule::new(&bid.distribution, &bid.cutoff, error, move |value| {
            Ok(bid_at(value)? * win_at(value)?)
        })
    }
}

pub fn equilibrium(auction: &Auction, control: &Control) -> Result<Equilibrium> {
    let mut found = unchecked(auction, Purpose::Answer, control)?;
    found.check(control)?;
    let closed = Polynomials::proved(auction, found.ranked.worth.as_deref(), control).and_then(
        |polynomials| {
            Ok((
                polynomials.complete(&found.conduct[0], &auction.terms.reserve, control)?,
                polynomials,
            ))
        },
    );
    match closed {
        Ok((conduct, polynomials)) => {
            found.compare(&conduct.bid, control)?;
            found.conduct = vec![conduct];
            found.method = Method::ClosedForm;
            found.polynomials = Some(polynomials.into());
        }
        Err(Error::Limit(why)) => found.inexact_because = Some(why),
        Err(error) => return Err(error),
    }
    Ok(found)
}

/// Whether the highest signals win.
pub(super) fn is_ranked(auction: &Auction) -> bool {
    auction.kinds.len() == 1
        || auction.terms.format == Format::SecondPrice
        || auction.terms.units >= auction.bidders()
}

/// The solution in floats alone.
pub(super) fn unchecked(
    auction: &Auction,
    purpose: Purpose,
    control: &Control,
) -> Result<Equilibrium> {
    refuse_the_unsolved(auction)?;
    let worth = Worth::new(auction, &auction.kinds[0].distribution, control)?.map(Arc::new);
    let ranked = Ranked {
        auction: Arc::new(auction.clone()),
        worth,
        kind: 0,
        control: control.clone(),
    };
    let (conduct, method) = if is_ranked(auction) {
        let of_kind = |kind| {
            Ranked {
                kind,
                ..ranked.clone()
            }
            .conduct()
        };
        (
            (0..auction.kinds.len())
                .map(of_kind)
                .collect::<Result<_>>()?,
            Method::Integration,
        )
    } else {
        (
            unequal::first_price(auction, purpose, control)?,
            Method::BoundaryValue,
        )
    };
    Ok(Equilibrium {
        conduct,
        method,
        inexact_because: None,
        largest_gain: 0.0,
        ranked,
        polynomials: None,
    })
}

fn refuse_the_unsolved(auction: &Auction) -> Result<()> {
    let terms = &auction.terms;
    let is_common = auction.value.is_some();
    for distribution in auction
        .kinds
        .iter()
        .map(|kind| &kind.distribution)
        .filter(|d| d.high().is_none())
    {
        if !is_common && -distribution.ln_cdf(terms.reserve.to_f64())? < LN_RAREST_SALE.exp() {
            return Err(Error::Limit(format!(
                "the reserve is too far into the tail of {distribution}: it is met less than once in 10^10"
            )));
        }
    }
    let why = if is_common && auction.kinds.len() > 1 {
        "with a common value and unequal bidders, the first-order conditions do not single out a monotone equilibrium"
    } else if is_common && auction.utility.is_some() {
        "with both a common value and a utility, bids depend on the whole lottery over the good's worth, and Selten has no method to find a monotone equilibrium"
    } else if is_ranked(auction) {
        return Ok(());
    } else if terms.format == Format::AllPay {
        "in an all-pay auction with unequal bidders, bids may have gaps and atoms, so the first-order conditions do not give a monotone equilibrium"
    } else if terms.units > 1 {
        "with unequal bidders and several units at the first price, there is no reliable method to find a monotone equilibrium"
    } else {
        return Ok(());
    };
    Err(Error::Invalid(format!(
        "{why}; give finite types and `bids=` to solve it on a grid"
    )))
}

impl Equilibrium {
    pub fn auction(&self) -> &Auction {
        &self.ranked.auction
    }

    /// Whether a range of signals makes one bid, so that the chance to win is not that of having a high signal.
    pub fn has_ties(&self) -> Result<bool> {
        const STEPS: u32 = 64;
        let bid = &self.conduct[0].bid;
        let auction = self.auction();
        let Some(cutoff) = bid.cutoff.as_ref().filter(|_| auction.value.is_some()) else {
            return Ok(false);
        };
        if auction.terms.format == Format::AllPay {
            return Ok(bid.at_f64(bid.distribution.range().1)? == auction.terms.reserve.to_f64());
        }
        let low = cutoff.to_f64().max(bid.distribution.quantile(-7.0)?);
        let width = bid.distribution.quantile(-1e-3)? - low;
        let at = |step: u32| bid.at_f64(low + width * f64::from(step) / f64::from(STEPS));
        let bids = (0..=STEPS).map(at).collect::<Result<Vec<_>>>()?;
        Ok(width > 0.0
            && bids
                .windows(2)
                .any(|pair| pair[1] - pair[0] <= 8.0 * f64::EPSILON * pair[0].abs()))
    }

    pub(super) fn check(&mut self, control: &Control) -> Result<()> {
        let auction = self.ranked.auction.clone();
        let group = |(kind, conduct): (usize, &Conduct)| {
            Group::of_kind(&auction, kind, conduct.bid.to_function())
        };
        let groups: Vec<_> = self.conduct.iter().enumerate().map(group).collect();
        let better = best_bid(&auction, &groups, control)?;
        if better.gain > ACCEPTED * unit_of_gain(&auction)? {
            return Err(Error::Failed(format!(
                "no monotone equilibrium was found: where the first-order conditions hold, {} with value {} gains {} by {}",
                auction.players[better.bidder],
                short(better.value),
                short(better.gain),
                better.bid.map_or("staying out".into(), |bid| format!(
                    "bidding {}",
                    short(bid)
                )),
            )));
        }
        self.largest_gain = better.gain;
        Ok(())
    }

    /// It is an error if a closed form strays from the bids that were checked.
    fn compare(&self, exact: &Schedule, control: &Control) -> Result<()> {
        let (Some(form), Some(cutoff)) = (&exact.closed_form, &exact.cutoff) else {
            return Ok(());
        };
        for position in [Rational::new(1, 2), Rational::ONE] {
            let value = form.value.at(&position);
            if value.to_f64() > cutoff.to_f64() + ACCEPTED * exact.distribution.scale() {
                self.agree(
                    form.at(&value, control)?.to_f64(),
                    self.conduct[0].bid.at_f64(value.to_f64())?,
                )?;
            }
        }
        Ok(())
    }

    pub(super) fn agree(&self, exact: f64, integrated: f64) -> Result<()> {
        if (exact - integrated).abs() > ACCEPTED * (self.ranked.scale() + exact.abs()) {
            return Err(Error::Failed(format!(
                "the closed form gives {exact} where integration gives {integrated}"
            )));
        }
        Ok(())
    }
}
