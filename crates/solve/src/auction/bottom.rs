//! Where the winning bids of unequal bidders start (Lebrun, "Uniqueness of the equilibrium in first-price auctions",
//! 2006): at the reserve, or at the best bid of the strongest bidder's lowest type against others who bid their values.

use std::sync::Arc;

use super::caution::Caution;
use selten_game::auction::Auction;
use selten_math::Result;
use selten_math::numeric::{maximum, root};

const SAMPLES: usize = 256;

#[derive(Clone)]
pub(super) struct Bottom {
    /// The least bid that wins.
    pub bid: f64,
    pub leader: Option<Leader>,
}

/// A bidder whose lowest value is above all the others' and the reserve, so that even that type has a payoff.
#[derive(Clone)]
pub(super) struct Leader {
    auction: Arc<Auction>,
    kind: usize,
    pub value: f64,
    ln_payoff: f64,
}

impl Bottom {
    pub fn new(auction: &Auction, caution: &Caution) -> Result<Bottom> {
        let mut lows: Vec<_> = auction
            .kinds
            .iter()
            .enumerate()
            .map(|(k, kind)| (kind.distribution.floor(), k))
            .collect();
        lows.sort_by(|a, b| b.0.total_cmp(&a.0));
        let (value, kind) = lows[0];
        let reserve = auction.terms.reserve.to_f64();
        let floor = reserve.max(if auction.kinds[kind].members.len() > 1 {
            value
        } else {
            lows[1].0
        });
        if floor >= value {
            return Ok(Bottom {
                bid: floor,
                leader: None,
            });
        }
        let point = |k: usize| floor + (value - floor) * k as f64 / SAMPLES as f64;
        let ln_payoff = |bid: f64| -> Result<f64> {
            Ok(auction.satisfaction(value - bid)?.ln() + auction.ln_chance_to_lead(kind, bid)?)
        };
        let heights = (0..SAMPLES)
            .map(point)
            .map(ln_payoff)
            .collect::<Result<Vec<_>>>()?;
        let best = (0..SAMPLES)
            .max_by(|&a, &b| heights[a].total_cmp(&heights[b]))
            .unwrap_or(0);
        let slope = |bid: f64| {
            let mut slope = -1.0 / caution.fear((value - bid).max(0.0))?;
            for rivals in lows[1..].iter().map(|low| &auction.kinds[low.1]) {
                let behind = rivals.distribution.cdf(bid)?;
                if behind == 0.0 {
                    return Ok(f64::INFINITY);
                }
                slope += rivals.members.len() as f64 * rivals.distribution.density(bid)? / behind;
            }
            Ok(slope)
        };
        let from = point(best.saturating_sub(1));
        let mut bid = if slope(from)? <= 0.0 {
            from
        } else {
            root(&slope, from, point(best + 1))?
        };
        // A density blurs a kink in a cdf, at which the height itself places the peak well.
        let (peak, height) = maximum(&ln_payoff, from, point(best + 1), 0.0)?;
        if height > ln_payoff(bid)? + 1e-11 * (1.0 + height.abs()) {
            bid = peak;
        }
        Ok(Bottom {
            bid,
            leader: Some(Leader {
                auction: Arc::new(auction.clone()),
                kind,
                value,
                ln_payoff: ln_payoff(bid)?,
            }),
        })
    }
}

impl Leader {
    /// The bid that would pay the lowest type as much, if it won with this chance.
    ///
    /// The leader's bids rise so steeply at first that types no float tells from the lowest make a whole range of
    /// them. Their indifference settles the others' bids in that range.
    pub fn indifferent_bid(&self, ln_chance: f64) -> Result<f64> {
        let needed = (self.ln_payoff - ln_chance).exp();
        if self.auction.utility.is_none() {
            return Ok(self.value - needed);
        }
        let most = 2.0 * (self.value - self.auction.terms.reserve.to_f64());
        Ok(self.value
            - root(
                &|gain| Ok(self.auction.satisfaction(gain)? - needed),
                0.0,
                most,
            )?)
    }

    /// The logarithm of the chance of the lowest type, which makes this bid.
    pub fn ln_least_chance(&self, bid: f64) -> Result<f64> {
        self.auction.ln_chance_to_lead(self.kind, bid)
    }

    /// What a rival with this value bids in that range.
    pub fn rival_bid(&self, value: f64) -> Result<f64> {
        self.indifferent_bid(self.auction.ln_chance_to_lead(self.kind, value)?)
    }
}
