//! What the bidders' utility does to the first-order conditions of bidding.

use selten_game::auction::{Auction, Format, Function};
use selten_math::numeric::derivative;
use selten_math::{Error, Result};

pub(super) struct RiskAttitude<'a> {
    auction: &'a Auction,
    /// The least gain whose utility stands clear of rounding.
    least: f64,
    tail: Option<Tail>,
}

/// Where the utility has so nearly levelled off that its slope drowns in rounding, the slope goes on decaying as it did.
#[derive(Clone, Copy)]
struct Tail {
    from: f64,
    slope: f64,
    decay: f64,
}

impl<'a> RiskAttitude<'a> {
    pub fn new(auction: &'a Auction) -> Result<RiskAttitude<'a>> {
        let mut risk = RiskAttitude {
            auction,
            least: auction.scale(),
            tail: None,
        };
        let Some(utility) = &auction.utility else {
            return Ok(risk);
        };

        // Halve the gain for as long as its utility keeps enough digits.
        let at_zero = utility.at(&[0.0], "utility")?;
        let size = at_zero.abs().max(auction.net_utility(risk.least)?);
        while risk.least > 1e-12 * auction.scale()
            && auction.net_utility(risk.least / 2.0)? > 1e-6 * size
        {
            risk.least /= 2.0;
        }

        if auction.terms.format == Format::AllPay && auction.net_utility(-risk.least).is_err() {
            return Err(Error::Invalid(
                "in an all-pay auction losers make a loss, so the utility needs values below 0"
                    .into(),
            ));
        }
        risk.tail = risk.find_tail(utility)?;
        Ok(risk)
    }

    fn find_tail(&self, utility: &Function) -> Result<Option<Tail>> {
        let tops = self
            .auction
            .kinds
            .iter()
            .map(|kind| kind.distribution.range().1);
        let widest = tops.fold(0.0, f64::max);
        let mut last_gain = self.least;
        let mut last_slope = self.marginal_utility(last_gain)?;
        while last_gain < widest {
            let gain = 1.25 * last_gain;
            let (Ok(slope), Ok(level)) =
                (self.marginal_utility(gain), utility.at(&[gain], "utility"))
            else {
                break;
            };

            // It starts where the slope falls faster than the gain grows, and is small beside the level.
            if slope > 0.0 && slope * gain < (last_slope * last_gain).min(1e-3 * level.abs()) {
                let decay = (last_slope / slope).ln() / (gain - last_gain);
                return Ok(Some(Tail {
                    from: gain,
                    slope,
                    decay,
                }));
            }
            last_gain = gain;
            last_slope = slope;
        }
        Ok(None)
    }

    /// From values on the same side of zero, where the utility may have a kink or an end.
    fn marginal_utility(&self, gain: f64) -> Result<f64> {
        let Some(utility) = &self.auction.utility else {
            return Ok(1.0);
        };
        if let Some(Tail { from, slope, decay }) = self.tail
            && gain > from
        {
            return Ok(slope * (decay * (from - gain)).exp());
        }
        let size = gain.abs().max(self.least);
        let step = size.min(self.auction.scale()) / 128.0;
        derivative(
            &|gain| utility.at(&[gain], "utility"),
            size.copysign(gain),
            step,
        )
    }

    /// Utility over marginal utility (Aumann and Kurz, 1977). For a bidder neutral to risk it is the gain itself.
    pub fn fear_of_ruin(&self, gain: f64) -> Result<f64> {
        if self.auction.utility.is_none() {
            return Ok(gain);
        }

        // Below the least gain it is taken to be in proportion.
        let size = gain.max(self.least);
        let utility = self.auction.net_utility(size)?;
        let marginal = self.marginal_utility(size)?.max(1e-100 * utility / size);
        Ok(gain / size * utility / marginal)
    }

    /// How fast an all-pay bid rises with the chance to win (Fibich, Gavious and Sela, 2006).
    pub fn all_pay_rate(&self, value: f64, chance: f64, bid: f64) -> Result<f64> {
        let loss = -bid.abs();
        let prize = self.auction.net_utility(value + loss)? - self.auction.net_utility(loss)?;
        let on_winning = self.marginal_utility(value + loss)?;
        let on_losing = self.marginal_utility(loss)?;
        Ok(prize / (chance * on_winning + (1.0 - chance) * on_losing))
    }
}
