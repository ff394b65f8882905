//! What the bidders' utility does to the first-order conditions of bidding.

use crate::game::auction::Auction;
use crate::math::Result;
use crate::math::numeric::derivative;

pub(super) struct Caution<'a> {
    auction: &'a Auction,
    /// The least gain whose utility stands clear of rounding.
    least: f64,
}

impl<'a> Caution<'a> {
    pub fn new(auction: &'a Auction) -> Result<Caution<'a>> {
        let mut least = auction.scale();
        if let Some(utility) = &auction.utility {
            let size = utility.at(&[0.0], "utility")?.abs().max(auction.satisfaction(least)?);
            while least > 1e-12 * auction.scale() && auction.satisfaction(least / 2.0)? > 1e-6 * size {
                least /= 2.0;
            }
        }
        Ok(Caution { auction, least })
    }

    /// The slope of the utility, from values on the same side of zero, where it may have a kink or an end.
    fn marginal(&self, gain: f64) -> Result<f64> {
        let size = gain.abs().max(self.least);
        derivative(&|gain| self.auction.satisfaction(gain), size.copysign(gain), size / 128.0)
    }

    /// The fear of ruin: utility over marginal utility. For a bidder neutral to risk it is the gain itself.
    pub fn fear(&self, gain: f64) -> Result<f64> {
        if self.auction.utility.is_none() {
            return Ok(gain);
        }
        let size = gain.max(self.least);
        let utility = self.auction.satisfaction(size)?;
        // Where a utility has levelled off, rounding would make its slope zero.
        Ok(gain / size * utility / self.marginal(size)?.max(1e-9 * utility / size))
    }

    /// How fast an all-pay bid rises with the chance to win (Fibich, Gavious and Sela, 2006).
    pub fn all_pay_rate(&self, value: f64, chance: f64, bid: f64) -> Result<f64> {
        let loss = -bid.abs();
        let prize = self.auction.satisfaction(value + loss)? - self.auction.satisfaction(loss)?;
        Ok(prize / (chance * self.marginal(value + loss)? + (1.0 - chance) * self.marginal(loss)?))
    }
}
