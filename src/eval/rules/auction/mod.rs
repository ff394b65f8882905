//! From rules to the view: auction.

use super::{Auction, Machine, Play};
use crate::diagnostic::Outcome;
use crate::value::Value;

/// What each bidder expects to get from these bids, with ties split evenly.
pub(super) fn settle(_: &Machine, _: &Play, _: &Auction, _: &[Value]) -> Outcome<Vec<Value>> {
    crate::bail!("an auction with `bids=` cannot be built")
}
