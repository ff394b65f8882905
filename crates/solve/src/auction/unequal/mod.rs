//! A first-price auction of one unit among unequal bidders. `all_pay` has the other format that they can be solved in.
//!
//! `bottom` finds the least bid that wins, `inverse_bids` has the first-order conditions, `boundary` solves them on a
//! mesh, `refinement` chooses the mesh, and `curves` reads the bid functions off the solution.

mod all_pay;
mod bottom;
mod boundary;
mod curves;
mod inverse_bids;
mod newton;
mod refinement;
mod response;

use std::sync::Arc;

use super::ranked::least_value_from;
use super::risk::RiskAttitude;
use super::solution::{Purpose, Schedules};
pub(super) use all_pay::all_pay;
use bottom::Bottom;
use boundary::BOTTOM;
use curves::BidCurves;
use inverse_bids::{InverseBids, Side};
use selten_game::auction::{Auction, Schedule};
use selten_math::{Control, Error, Result};

/// The most error in an answer, as a share of the spread of values.
const MAX_ERROR: f64 = 1e-7;
/// The least error that is claimed, as a share of the spread of bids.
const LEAST_ERROR: f64 = 1e-9;

/// By kind of bidder.
pub(super) fn first_price(
    auction: &Auction,
    purpose: Purpose,
    control: &Control,
) -> Result<Vec<Schedules>> {
    let risk = RiskAttitude::new(auction)?;
    let scale = auction.scale();
    let bottom = Bottom::new(auction, &risk)?;

    // Only the kinds with values above the least winning bid compete.
    let mut sides = Vec::new();
    let mut side_of_kind = Vec::new();
    let mut ln_no_sale = 0.0;
    for kind in &auction.kinds {
        let competes = kind.distribution.range().1 > bottom.bid + 10.0 * BOTTOM * scale;
        side_of_kind.push(competes.then_some(sides.len()));
        if competes {
            let side = Side::new(kind, bottom.bid);
            ln_no_sale += side.count * kind.distribution.ln_cdf(bottom.bid)?;
            sides.push(side);
        }
    }

    let mut bidding = Bidding {
        least_bid: bottom.bid,
        curves: None,
        error: 4.0 * f64::EPSILON * bottom.bid.abs(),
    };
    if ln_no_sale > -LEAST_ERROR {
        // A rival is too rare to be worth outbidding.
        bidding.error -= ln_no_sale * scale;
    } else if let Some(second) = second_highest_value(&sides) {
        // Nobody bids above the second highest of all values.
        let problem = InverseBids {
            sides,
            risk,
            scale: scale.min(second),
            bottom: &bottom,
        };
        let (curves, error) = refinement::solve(&problem, purpose, control)?;
        if error > MAX_ERROR * scale {
            return Err(not_found(&format!(
                "the bids did not settle, and may be off by {error:.0e}"
            )));
        }
        bidding.curves = Some(curves);
        bidding.error += error;
    }

    let bidding = Arc::new(bidding);
    let kinds = side_of_kind.into_iter().enumerate();
    Ok(kinds
        .map(|(kind, side)| schedules(auction, &bidding, kind, side))
        .collect())
}

/// Among the highest values of all the bidders, if there are two.
fn second_highest_value(sides: &[Side]) -> Option<f64> {
    let mut tops = Vec::new();
    for side in sides {
        tops.push(side.top);
        if side.count > 1.0 {
            tops.push(side.top);
        }
    }
    tops.sort_by(|a, b| b.total_cmp(a));
    tops.get(1).copied()
}

/// How everyone bids. A kind that competes has a side.
struct Bidding {
    least_bid: f64,
    /// Nothing if there is no call to bid more than the least.
    curves: Option<BidCurves>,
    error: f64,
}

impl Bidding {
    fn bid(&self, side: Option<usize>, value: f64) -> Result<f64> {
        let bid = match (&self.curves, side) {
            (Some(curves), Some(side)) => curves.bid(side, value)?,
            _ => self.least_bid,
        };

        // A value too low ever to win is bid in full, which keeps the others from bidding less.
        Ok(bid.min(value))
    }

    fn win_chance(&self, side: Option<usize>, value: f64) -> Result<f64> {
        if value < self.least_bid {
            return Ok(0.0);
        }
        match (&self.curves, side) {
            (Some(curves), Some(side)) => curves.win_chance(side, value),
            (None, Some(_)) => Ok(1.0),
            (_, None) => Ok(0.0),
        }
    }
}

fn schedules(
    auction: &Auction,
    bidding: &Arc<Bidding>,
    kind: usize,
    side: Option<usize>,
) -> Schedules {
    // Values below the start of the cdf never occur.
    let distribution = &auction.kinds[kind].distribution;
    let mut cutoff = least_value_from(&auction.terms.reserve, distribution);
    if let Some(cutoff) = &mut cutoff
        && cutoff.to_f64() < distribution.floor()
    {
        *cutoff = distribution.floor().into();
    }

    let error = bidding.error;
    let for_bids = bidding.clone();
    let for_chances = bidding.clone();
    let bid = Schedule::new(distribution, &cutoff, error, move |value| {
        for_bids.bid(side, value)
    });
    let win = Schedule::new(
        distribution,
        &cutoff,
        error / auction.scale(),
        move |value| for_chances.win_chance(side, value),
    );
    Schedules::pay_as_bid(bid, win, &auction.terms)
}

fn not_found(why: &str) -> Error {
    Error::Failed(format!(
        "the unequal bidders' equilibrium was not found: {why}"
    ))
}
