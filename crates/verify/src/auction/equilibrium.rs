//! The check that a solver's bid functions must pass.
//!
//! A closed form is proved by algebra, and held against its floats. Floats alone are checked by a search for a better bid.

use super::proof::{is_dominant, is_equilibrium_with_reserve, is_symmetric_equilibrium};
use super::{BetterBid, Group, Mechanism, best_bid, spread, unit_of_gain};
use crate::Checked;
use selten_game::auction::{Auction, Format, Schedule, short};
use selten_math::polynomial::Formula;
use selten_math::{Control, Error, Rational, Result};

/// The most that a better bid may gain, and by which a closed form may miss the floats, as a share of the stakes.
const ACCEPTED: f64 = 1e-7;

/// A profile in which bidders of one kind bid alike.
#[derive(Clone, Debug)]
pub struct Bids {
    pub by_kind: Vec<Schedule>,
    /// The most that the search found any type to gain by another bid. Nothing if it is proved that none gains.
    pub largest_gain: Option<f64>,
}

/// Passes a bid function for each kind of bidder, unless some type is found to gain by another bid. A closed form that
/// algebra does not prove is a `Limit` error.
pub fn check_bids(
    auction: &Auction,
    by_kind: Vec<Schedule>,
    control: &Control,
) -> Result<Checked<Bids>> {
    assert_eq!(
        by_kind.len(),
        auction.kinds.len(),
        "each kind of bidder has a bid function"
    );
    assert_ne!(
        auction.terms.format,
        Format::Optimal,
        "its bids are reports"
    );
    let mut largest_gain = None;
    if is_proved(auction, &by_kind, control)? {
        for bid in &by_kind {
            require_same_function(auction, bid, control)?;
        }
    } else if by_kind.iter().any(|bid| bid.closed_form.is_some()) {
        return Err(Error::Limit(
            "algebra does not prove that the formula for the bids is an equilibrium".into(),
        ));
    } else {
        largest_gain = Some(search(auction, &by_kind, control)?);
    }
    Ok(Checked::new(Bids {
        by_kind,
        largest_gain,
    }))
}

/// The bid of equal bidders at an irrational reserve, which is a formula in the constants of the bid's closed form. The
/// auction's own reserve is that, rounded. Nothing unless algebra proves the bid.
pub fn prove_bid_with_reserve(
    auction: &Auction,
    reserve: &Formula,
    bid: Schedule,
    control: &Control,
) -> Result<Option<Checked<Bids>>> {
    let (Some(cutoff), Some(form)) = (&bid.cutoff, &bid.closed_form) else {
        return Ok(None);
    };
    if !is_equilibrium_with_reserve(auction, reserve, cutoff, form, control)? {
        return Ok(None);
    }
    require_same_function(auction, &bid, control)?;
    Ok(Some(Checked::new(Bids {
        by_kind: vec![bid],
        largest_gain: None,
    })))
}

/// The bids of an optimal auction. Priorities rise and a winner pays the least report that wins, so the truth is dominant.
pub fn check_reports(mechanism: &Checked<Mechanism>) -> Checked<Bids> {
    let priorities = mechanism.by_kind.iter();
    let by_kind = priorities.map(|own| Schedule::truthful(&own.distribution));
    Checked::new(Bids {
        by_kind: by_kind.collect(),
        largest_gain: None,
    })
}

fn is_proved(auction: &Auction, by_kind: &[Schedule], control: &Control) -> Result<bool> {
    if by_kind.iter().all(|bid| is_dominant(auction, bid)) {
        return Ok(true);
    }

    // Nobody bids, and no private value meets the reserve.
    let is_priced_out = |bid: &Schedule| {
        let high = bid
            .distribution
            .high()
            .filter(|_| bid.distribution.has_exact_ends());
        bid.cutoff.is_none() && high.is_some_and(|high| *high < auction.terms.reserve)
    };
    if auction.is_independent_private() && auction.is_exact && by_kind.iter().all(is_priced_out) {
        return Ok(true);
    }
    match by_kind {
        [
            Schedule {
                cutoff: Some(cutoff),
                closed_form: Some(form),
                ..
            },
        ] => is_symmetric_equilibrium(auction, cutoff, form, control),
        _ => Ok(false),
    }
}

/// The largest gain that is found. It is an error unless that is negligible.
fn search(auction: &Auction, by_kind: &[Schedule], control: &Control) -> Result<f64> {
    let mut groups = Vec::new();
    for (kind, bid) in by_kind.iter().enumerate() {
        let members = auction.kinds[kind].members.clone();
        groups.push(Group::new(auction, kind, members, bid.to_function())?);
    }
    let better = best_bid(auction, &groups, control)?;
    if better.gain > ACCEPTED * unit_of_gain(auction)? {
        return Err(no_equilibrium(auction, &better));
    }
    Ok(better.gain)
}

/// It is an error if an amount of money comes out differently by algebra and by integration.
pub fn require_agreement(auction: &Auction, exact: f64, integrated: f64) -> Result<()> {
    if (exact - integrated).abs() > ACCEPTED * (spread(auction)? + exact.abs()) {
        return Err(Error::Failed(format!(
            "the closed form gives {exact} where integration gives {integrated}"
        )));
    }
    Ok(())
}

/// Holds a closed form against its floats, at two values between the cutoff and the top.
fn require_same_function(auction: &Auction, bid: &Schedule, control: &Control) -> Result<()> {
    let (Some(form), Some(cutoff)) = (&bid.closed_form, &bid.cutoff) else {
        return Ok(());
    };

    // The bid jumps at the cutoff, so nothing is compared near it.
    let least = cutoff.to_f64() + ACCEPTED * bid.distribution.scale();
    let Some(value) = bid.distribution.value_by_position() else {
        return Ok(());
    };
    for position in [Rational::new(53, 101), Rational::new(89, 101)] {
        let value = value.at(&position);
        if value.to_f64() > least
            && let Some(exact) = form.at(&value, control)?
        {
            require_agreement(auction, exact.to_f64(), bid.at_f64(value.to_f64())?)?;
        }
    }
    Ok(())
}

fn no_equilibrium(auction: &Auction, better: &BetterBid) -> Error {
    let bidder = &auction.players[better.bidder];
    let value = short(better.value);
    let gain = short(better.gain);
    let action = match better.bid {
        Some(bid) => format!("bidding {}", short(bid)),
        None => "staying out".into(),
    };
    Error::Failed(format!(
        "no monotone equilibrium was found: where the first-order conditions hold, \
         {bidder} with value {value} gains {gain} by {action}"
    ))
}
