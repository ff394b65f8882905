//! What a better bid gains in an auction with continuous values, against any bid functions at all.
//!
//! A search in floats works from the rules alone: it inverts the rivals' functions to learn what each bid wins, and tries
//! types and bids. It uses no first-order condition. Bids that are formulas are proved by algebra instead, in `proof`.

mod affiliated;
mod equilibrium;
mod ex_post;
mod exact_response;
mod groups;
mod interim;
mod payoffs;
mod priorities;
mod proof;
mod reports;
mod rivals;

pub use equilibrium::{Bids, check_bids, check_reports, prove_bid_with_reserve, require_agreement};
pub use ex_post::best_bid_ex_post;
pub use exact_response::{ExactBid, RisingBid};
pub use groups::Group;
pub use interim::best_bid;
pub use priorities::{Mechanism, check_priorities};
pub use proof::{is_dominant, is_symmetric_equilibrium};
pub use reports::best_report;

use selten_game::auction::Auction;
use selten_math::Result;

/// A gain below this share of [`unit_of_gain`] cannot be told from rounding.
const NEGLIGIBLE: f64 = 1e-9;

#[derive(Clone, Debug, Default)]
pub struct BetterBid {
    pub bidder: usize,
    pub value: f64,
    /// Nothing for staying out.
    pub bid: Option<f64>,
    /// Never negative.
    pub gain: f64,
    /// Everyone's value, if the bid is better only once they are known.
    pub values: Vec<f64>,
}

/// The utility of the spread of values.
pub fn unit_of_gain(auction: &Auction) -> Result<f64> {
    auction.net_utility(spread(auction)?)
}

/// Of what the good is worth, in money.
fn spread(auction: &Auction) -> Result<f64> {
    auction.spread_of_worth(&auction.kinds[0].distribution)
}
