//! The first-order conditions of a first-price auction with unequal bidders, at one bid.
//!
//! The variable is S, the logarithm of the cdf of the winning bid, since its range is known (compare Fibich and Gavish,
//! "Numerical simulations of asymmetric first-price auctions", 2011). For each kind of bidder, let v be the value that
//! makes the bid b, s the logarithm of the cdf at v, and λ the margin v − b. With β the slope of b, each s grows at the
//! rate 1 − β/λ, and all the bidders' s add up to S. No density is needed. A weak bidder's bids may stop short of the
//! top: v then runs on past the support, where s stays at 0.
//!
//! In an implicit step, each v solves an equation that rises in v, and β one that rises in β. So a step can always be
//! taken, whatever kinks, gaps and ends the cdfs have. Bids and values are measured from the least winning bid.

use super::bottom::Bottom;
use super::response::{Bidder, Equation};
use crate::auction::risk::RiskAttitude;
use selten_game::auction::{Distribution, Kind};
use selten_math::Result;

/// An equation that is met to this share is finished by a linear step. Later passes remove what that leaves.
pub const NEAR: f64 = 1e-3;
/// The rounding of the logarithm of a cdf.
pub const NOISE: f64 = 8.0 * f64::EPSILON;
/// The least β, as a share of the spread of bids.
const LEAST_SLOPE: f64 = 1e-18;
const MAX_TRIALS: usize = 100;

/// The bidders of a kind that sometimes wins.
pub struct Side<'a> {
    pub distribution: &'a Distribution,
    pub count: f64,
    /// The ends of their values.
    pub floor: f64,
    pub top: f64,
}

impl<'a> Side<'a> {
    pub fn new(kind: &'a Kind, least_bid: f64) -> Side<'a> {
        let distribution = &kind.distribution;
        Side {
            distribution,
            count: kind.members.len() as f64,
            floor: distribution.floor() - least_bid,
            top: distribution.range().1 - least_bid,
        }
    }
}

pub struct InverseBids<'a> {
    /// They have two bidders or more in all.
    pub sides: Vec<Side<'a>>,
    pub risk: RiskAttitude<'a>,
    /// The spread of bids, against which errors are judged.
    pub scale: f64,
    pub bottom: &'a Bottom,
}

/// The unknowns at one point of the mesh: a bid, and everyone who makes it.
#[derive(Clone)]
pub struct Node {
    pub bid: f64,
    /// β.
    pub slope: f64,
    /// By side.
    pub bidders: Vec<Bidder>,
}

impl Node {
    pub fn value(&self, side: usize) -> f64 {
        self.bid + self.bidders[side].gain
    }

    /// Adds to the slope and to the bid, and moves the bidders with them to first order.
    fn shift(&mut self, slope: f64, bid: f64) {
        for bidder in &mut self.bidders {
            bidder.shift(self.slope, slope, bid);
        }
        self.slope += slope;
        self.bid += bid;
    }
}

/// An implicit step down to S, which is `place`.
pub struct Step<'a> {
    pub place: f64,
    /// What it starts from, by side, and how long it is.
    pub history: &'a [f64],
    pub length: f64,
    /// The length of the step up to here that the bid takes, which is the slope of b in β.
    pub climb: f64,
}

impl InverseBids<'_> {
    /// A start from which [`InverseBids::step`] finds its way.
    pub fn guess(&self, bid: f64, slope: f64) -> Result<Node> {
        let margin = self.risk.fear_of_ruin(slope)?;
        let bidders = self
            .sides
            .iter()
            .map(|side| Bidder::guess(side, slope, margin));
        Ok(Node {
            bid,
            slope,
            bidders: bidders.collect(),
        })
    }

    /// Solves the equations of a step, starting from the bid and the slope that `node` has.
    pub fn step(&self, step: &Step, node: &mut Node) -> Result<()> {
        let least = LEAST_SLOPE * self.scale;
        let first_bid = node.bid;
        let first_slope = node.slope.max(least);
        let steepest = step.climb.max(16.0 * first_bid / first_slope);
        let mut bracket = Bracket::new();
        let mut slope = first_slope;
        loop {
            // The bid follows the slope. One that is too high for any slope to serve comes down to the least with it.
            let along = first_bid + step.climb * (slope - first_slope);
            let (bid, climb) = match along.min(steepest * slope) {
                bid if bid <= 0.0 => (0.0, 0.0),
                bid if bid < along => (bid, steepest),
                bid => (bid, step.climb),
            };
            node.bid = bid;
            node.slope = slope;

            // Find each side's type, and how the sum of their s moves with the slope.
            let mut response = 0.0;
            let sides = self.sides.iter().zip(step.history);
            for ((side, &history), bidder) in sides.zip(&mut node.bidders) {
                Equation::new(self, side, bid, slope, history, step.length).solve(bidder)?;
                response += side.count * (bidder.by_slope + climb * bidder.by_bid);
            }

            // That sum must be S. A small Newton step is taken to first order, and is the last.
            let excess = self.place_of(node) - step.place;
            let change = -excess / response;
            if change.abs() <= NEAR * slope {
                node.shift(change, climb * change);
                return Ok(());
            }

            // Otherwise try it within the bracket, unless there is nothing more to gain.
            let noise = NOISE * (1.0 + step.place.abs()) * self.sides.len() as f64;
            if excess.abs() <= noise || bracket.is_spent() || (slope == least && excess > 0.0) {
                return Ok(());
            }
            let proposed = (slope + change).min(1e3 * slope);
            slope = bracket.next(slope, excess > 0.0, proposed).max(least);
        }
    }

    /// The sum of everyone's s.
    pub fn place_of(&self, node: &Node) -> f64 {
        let sides = self.sides.iter().zip(&node.bidders);
        sides
            .map(|(side, bidder)| side.count * bidder.ln_chance)
            .sum()
    }

    /// The same if everyone has this value.
    pub fn place_of_value(&self, value: f64) -> Result<f64> {
        let mut place = 0.0;
        for side in &self.sides {
            place += side.count * side.distribution.ln_cdf(self.bottom.bid + value)?;
        }
        Ok(place)
    }
}

/// What is known of the positive root of a rising function.
pub struct Bracket {
    low: f64,
    high: f64,
    trials: usize,
}

impl Bracket {
    pub fn new() -> Bracket {
        Bracket {
            low: 0.0,
            high: f64::INFINITY,
            trials: 0,
        }
    }

    /// The next place to try, which is the `proposed` one unless that is out of bounds or slow to close in.
    pub fn next(&mut self, tried: f64, is_above: bool, proposed: f64) -> f64 {
        if is_above {
            self.high = tried;
        } else {
            self.low = tried;
        }
        self.trials += 1;

        // The fallback bisects the logarithm, since the root may be of any size.
        let is_trusted = self.trials < 6 || self.trials.is_multiple_of(2);
        if is_trusted && self.low < proposed && proposed < self.high {
            proposed
        } else if self.low == 0.0 {
            self.high / 16.0
        } else {
            (self.low.sqrt() * self.high.sqrt()).min(16.0 * self.low)
        }
    }

    pub fn is_spent(&self) -> bool {
        self.trials >= MAX_TRIALS || self.high - self.low < 1e-14 * self.low
    }
}
