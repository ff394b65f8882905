//! What the bidders' utility does to the first-order conditions of bidding.

use selten_game::auction::{Auction, Format};
use selten_math::numeric::derivative;
use selten_math::{Error, Result};

pub(super) struct Caution<'a> {
    auction: &'a Auction,
    /// The least gain whose utility stands clear of rounding.
    least: f64,
    /// Where the utility has so nearly levelled off that its slope drowns in rounding, the slope goes on decaying as it
    /// did: from this gain, from this slope, at this rate.
    tail: Option<(f64, f64, f64)>,
}

impl<'a> Caution<'a> {
    pub fn new(auction: &'a Auction) -> Result<Caution<'a>> {
        let mut least = auction.scale();
        if let Some(utility) = &auction.utility {
            let size = utility
                .at(&[0.0], "utility")?
                .abs()
                .max(auction.satisfaction(least)?);
            while least > 1e-12 * auction.scale()
                && auction.satisfaction(least / 2.0)? > 1e-6 * size
            {
                least /= 2.0;
            }
        }
        let mut caution = Caution {
            auction,
            least,
            tail: None,
        };
        let Some(utility) = &auction.utility else {
            return Ok(caution);
        };
        if auction.terms.format == Format::AllPay && auction.satisfaction(-least).is_err() {
            return Err(Error::Invalid(
                "in an all-pay auction losers make a loss, so the utility needs values below 0"
                    .into(),
            ));
        }
        let widest = auction
            .kinds
            .iter()
            .map(|kind| kind.distribution.range().1)
            .fold(0.0, f64::max);
        let mut before = (least, caution.marginal(least)?);
        while before.0 < widest {
            let gain = 1.25 * before.0;
            let (Ok(slope), Ok(level)) = (caution.marginal(gain), utility.at(&[gain], "utility"))
            else {
                break;
            };
            if slope > 0.0 && slope * gain < (before.1 * before.0).min(1e-3 * level.abs()) {
                caution.tail = Some((gain, slope, (before.1 / slope).ln() / (gain - before.0)));
                break;
            }
            before = (gain, slope);
        }
        Ok(caution)
    }

    /// The slope of the utility, from values on the same side of zero, where it may have a kink or an end.
    fn marginal(&self, gain: f64) -> Result<f64> {
        if let Some((from, slope, decay)) = self.tail.filter(|tail| gain > tail.0) {
            return Ok(slope * (decay * (from - gain)).exp());
        }
        let size = gain.abs().max(self.least);
        let level = |gain: f64| {
            self.auction
                .utility
                .as_ref()
                .map_or(Ok(gain), |utility| utility.at(&[gain], "utility"))
        };
        derivative(
            &level,
            size.copysign(gain),
            size.min(self.auction.scale()) / 128.0,
        )
    }

    /// The fear of ruin: utility over marginal utility. For a bidder neutral to risk it is the gain itself.
    pub fn fear(&self, gain: f64) -> Result<f64> {
        if self.auction.utility.is_none() {
            return Ok(gain);
        }
        let size = gain.max(self.least);
        let utility = self.auction.satisfaction(size)?;
        Ok(gain / size * utility / self.marginal(size)?.max(1e-100 * utility / size))
    }

    /// How fast an all-pay bid rises with the chance to win (Fibich, Gavious and Sela, 2006).
    pub fn all_pay_rate(&self, value: f64, chance: f64, bid: f64) -> Result<f64> {
        let loss = -bid.abs();
        let prize = self.auction.satisfaction(value + loss)? - self.auction.satisfaction(loss)?;
        Ok(prize
            / (chance * self.marginal(value + loss)? + (1.0 - chance) * self.marginal(loss)?))
    }
}
