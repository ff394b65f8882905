//! The check that a solver's bid functions must pass.
//!
//! The floats are checked by a search for a better bid. A closed form is then held against those floats.

use super::{BetterBid, Group, best_bid, spread, unit_of_gain};
use crate::Checked;
use selten_game::auction::{Auction, ClosedForm, Schedule, short};
use selten_math::{Control, Error, Rational, Real, Result};

/// The most that a better bid may gain, and by which a closed form may miss the floats, as a share of the stakes.
const ACCEPTED: f64 = 1e-7;

/// A profile in which bidders of one kind bid alike.
#[derive(Clone, Debug)]
pub struct Bids {
    pub by_kind: Vec<Schedule>,
    /// The most that the search found any type to gain by another bid.
    pub largest_gain: f64,
}

/// Passes a bid function for each kind of bidder, unless some type is found to gain by another bid.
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
    let mut groups = Vec::new();
    for (kind, bid) in auction.kinds.iter().zip(&by_kind) {
        require_same_function(auction, bid, bid, control)?;
        groups.push(Group {
            members: kind.members.clone(),
            distribution: kind.distribution.clone(),
            bid: bid.to_function(),
        });
    }

    let better = best_bid(auction, &groups, control)?;
    if better.gain > ACCEPTED * unit_of_gain(auction)? {
        return Err(no_equilibrium(auction, &better));
    }
    Ok(Checked::new(Bids {
        by_kind,
        largest_gain: better.gain,
    }))
}

/// Gives checked bids an exact cutoff and formula, which all the bidders share, unless those stray from them.
pub fn check_closed_form(
    auction: &Auction,
    bids: Checked<Bids>,
    cutoff: &Real,
    form: &ClosedForm,
    control: &Control,
) -> Result<Checked<Bids>> {
    let mut bids = bids.into_inner();
    for bid in &mut bids.by_kind {
        let exact = bid.with_closed_form(cutoff, form.clone());
        require_same_function(auction, &exact, bid, control)?;
        *bid = exact;
    }
    Ok(Checked::new(bids))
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

/// Holds the closed form of `exact`, if it has one, against the `floats` at the middle and the top of the support.
fn require_same_function(
    auction: &Auction,
    exact: &Schedule,
    floats: &Schedule,
    control: &Control,
) -> Result<()> {
    let (Some(form), Some(cutoff)) = (&exact.closed_form, &exact.cutoff) else {
        return Ok(());
    };

    // The bid jumps at the cutoff, so nothing is compared near it.
    let least = cutoff.to_f64() + ACCEPTED * exact.distribution.scale();
    for position in [Rational::new(1, 2), Rational::ONE] {
        let value = form.value.at(&position);
        if value.to_f64() > least {
            let bid = form.at(&value, control)?.to_f64();
            require_agreement(auction, bid, floats.at_f64(value.to_f64())?)?;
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
