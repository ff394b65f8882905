//! Where the winning bids of unequal bidders start (Lebrun, "Uniqueness of the equilibrium in first-price auctions",
//! 2006): at the reserve, or at the best bid of the strongest bidder's lowest type against others who bid their values.

use std::sync::Arc;

use crate::auction::risk::RiskAttitude;
use selten_game::auction::Auction;
use selten_math::Result;
use selten_math::numeric::{maximum, root};

const SAMPLES: usize = 256;

#[derive(Clone)]
pub struct Bottom {
    /// The least bid that wins.
    pub bid: f64,
    pub leader: Option<Leader>,
}

/// A bidder whose lowest value is above all the others' and the reserve, so that even that type has a payoff.
#[derive(Clone)]
pub struct Leader {
    auction: Arc<Auction>,
    kind: usize,
    pub value: f64,
    ln_payoff: f64,
}

impl Bottom {
    pub fn new(auction: &Auction, risk: &RiskAttitude) -> Result<Bottom> {
        // The kinds by their lowest values, highest first.
        let lows: Vec<_> = auction
            .kinds
            .iter()
            .map(|kind| kind.distribution.floor())
            .collect();
        let mut order: Vec<_> = (0..lows.len()).collect();
        order.sort_by(|&a, &b| lows[b].total_cmp(&lows[a]));
        let kind = order[0];
        let value = lows[kind];

        // No bid wins below the reserve, or below the second highest of the bidders' lowest values.
        let is_alone = auction.kinds[kind].members.len() == 1;
        let second = if is_alone { lows[order[1]] } else { value };
        let floor = auction.terms.reserve.to_f64().max(second);
        if floor >= value {
            return Ok(Bottom {
                bid: floor,
                leader: None,
            });
        }

        let mut leader = Leader {
            auction: Arc::new(auction.clone()),
            kind,
            value,
            ln_payoff: 0.0,
        };
        let bid = leader.best_bid(floor, &order[1..], risk)?;
        leader.ln_payoff = leader.ln_payoff_of(bid)?;
        Ok(Bottom {
            bid,
            leader: Some(leader),
        })
    }
}

impl Leader {
    /// That of the lowest type from `floor` up, against the `rivals`' kinds if they bid their values.
    fn best_bid(&self, floor: f64, rivals: &[usize], risk: &RiskAttitude) -> Result<f64> {
        // Samples bracket the highest peak.
        let mut bids = Vec::new();
        for step in 0..=SAMPLES {
            bids.push(floor + (self.value - floor) * step as f64 / SAMPLES as f64);
        }
        let mut heights = Vec::new();
        for &bid in &bids[..SAMPLES] {
            heights.push(self.ln_payoff_of(bid)?);
        }
        let best = (0..SAMPLES).max_by(|&a, &b| heights[a].total_cmp(&heights[b]));
        let best = best.unwrap_or(0);
        let from = bids[best.saturating_sub(1)];
        let to = bids[best + 1];

        // The root of the slope places a smooth peak best.
        let bid = if self.slope(from, rivals, risk)? <= 0.0 {
            from
        } else {
            root(&|bid| self.slope(bid, rivals, risk), from, to)?
        };

        // A density blurs a kink in a cdf, at which the height itself places the peak well.
        let (peak, height) = maximum(&|bid| self.ln_payoff_of(bid), from, to, 0.0)?;
        let is_higher = height > self.ln_payoff_of(bid)? + 1e-11 * (1.0 + height.abs());
        Ok(if is_higher { peak } else { bid })
    }

    fn ln_payoff_of(&self, bid: f64) -> Result<f64> {
        Ok(self.auction.net_utility(self.value - bid)?.ln() + self.ln_least_chance(bid)?)
    }

    /// Of [`Leader::ln_payoff_of`].
    fn slope(&self, bid: f64, rivals: &[usize], risk: &RiskAttitude) -> Result<f64> {
        let mut slope = -1.0 / risk.fear_of_ruin((self.value - bid).max(0.0))?;
        for &kind in rivals {
            let kind = &self.auction.kinds[kind];
            let below = kind.distribution.cdf(bid)?;
            if below == 0.0 {
                return Ok(f64::INFINITY);
            }
            slope += kind.members.len() as f64 * kind.distribution.density(bid)? / below;
        }
        Ok(slope)
    }

    /// The bid that would pay the lowest type as much, if it won with this chance.
    ///
    /// The leader's bids rise so steeply at first that types no float tells from the lowest make a whole range of
    /// them. Their indifference fixes the others' bids in that range.
    pub fn indifferent_bid(&self, ln_chance: f64) -> Result<f64> {
        let needed = (self.ln_payoff - ln_chance).exp();
        if self.auction.utility.is_none() {
            return Ok(self.value - needed);
        }
        let most = 2.0 * (self.value - self.auction.terms.reserve.to_f64());
        let gain = root(
            &|gain| Ok(self.auction.net_utility(gain)? - needed),
            0.0,
            most,
        )?;
        Ok(self.value - gain)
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
