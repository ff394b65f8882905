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
use super::caution::Caution;
use selten_game::auction::Distribution;
use selten_math::Result;

/// An equation that is met to this share is finished by a linear step. Later passes remove what that leaves.
const NEAR: f64 = 1e-3;
/// The rounding of the logarithm of a cdf.
const NOISE: f64 = 8.0 * f64::EPSILON;
/// The least β, as a share of the spread of bids.
const LEAST_SLOPE: f64 = 1e-18;
const MAX_TRIALS: usize = 100;

/// The bidders of one kind.
pub(super) struct Side<'a> {
    pub distribution: &'a Distribution,
    pub count: f64,
    /// The ends of their values.
    pub floor: f64,
    pub top: f64,
}

pub(super) struct InverseBids<'a> {
    /// The kinds that sometimes win: two bidders or more in all.
    pub sides: Vec<Side<'a>>,
    pub caution: Caution<'a>,
    /// The spread of bids, against which errors are judged.
    pub scale: f64,
    pub bottom: &'a Bottom,
}

/// Everyone who makes one bid.
#[derive(Clone)]
pub(super) struct Contest {
    pub bid: f64,
    /// β.
    pub slope: f64,
    /// By side.
    pub bidders: Vec<Bidder>,
}

/// The type of one side that makes a bid.
#[derive(Clone, Copy, Default)]
pub(super) struct Bidder {
    /// v − b, and s.
    pub gain: f64,
    pub ln_chance: f64,
    /// The slopes of s in what the step starts from, in β and in b.
    pub by_history: f64,
    pub by_slope: f64,
    pub by_bid: f64,
    /// s against the logarithm of the value's height above the floor, and λ against the gain.
    cdf: Secant,
    margin: Secant,
}

/// A rising function where it was last evaluated, with its slope between there and the place before.
#[derive(Clone, Copy, Default)]
struct Secant {
    place: f64,
    height: f64,
    slope: f64,
}

impl Secant {
    /// A move that is lost in the `noise` of the heights leaves the slope as it was.
    fn move_to(&mut self, place: f64, height: f64, run: f64, noise: f64) {
        let rise = height - self.height;
        if run != 0.0 && rise.abs().max(self.slope * run.abs()) > noise {
            self.slope = (rise / run).max(0.0);
        }
        self.place = place;
        self.height = height;
    }
}

/// An implicit step down to S, which is `place`.
pub(super) struct Step<'a> {
    pub place: f64,
    /// What it starts from, by side, and how long it is.
    pub history: &'a [f64],
    pub length: f64,
    /// The length of the step up to here that the bid takes, which is the slope of b in β.
    pub climb: f64,
}

/// What is known of the positive root of a rising function.
struct Bracket {
    low: f64,
    high: f64,
    trials: usize,
}

impl Bracket {
    fn new() -> Bracket {
        Bracket {
            low: 0.0,
            high: f64::INFINITY,
            trials: 0,
        }
    }

    /// The next place to try, which is the `proposed` one unless that is out of bounds or slow to close in.
    fn next(&mut self, tried: f64, is_above: bool, proposed: f64) -> f64 {
        *(if is_above {
            &mut self.high
        } else {
            &mut self.low
        }) = tried;
        self.trials += 1;
        let is_trusted = self.trials < 6 || self.trials.is_multiple_of(2);
        if is_trusted && self.low < proposed && proposed < self.high {
            proposed
        } else if self.low == 0.0 {
            self.high / 16.0
        } else {
            (self.low.sqrt() * self.high.sqrt()).min(16.0 * self.low)
        }
    }

    fn is_spent(&self) -> bool {
        self.trials >= MAX_TRIALS || self.high - self.low < 1e-14 * self.low
    }
}

impl InverseBids<'_> {
    /// A start from which [`InverseBids::step`] finds its way, with everyone at one value as far as they can be.
    pub fn guess(&self, bid: f64, slope: f64) -> Result<Contest> {
        let mut bidders = Vec::new();
        for side in &self.sides {
            let cdf = Secant {
                place: side.top - side.floor,
                height: 0.0,
                slope: 1.0,
            };
            let margin = self.caution.fear(slope)?;
            let margin = Secant {
                place: slope,
                height: margin,
                slope: margin / slope,
            };
            bidders.push(Bidder {
                cdf,
                margin,
                ..Bidder::default()
            });
        }
        Ok(Contest {
            bid,
            slope,
            bidders,
        })
    }

    /// Solves the equations of a step, starting from the bid and the slope that `contest` has.
    pub fn step(&self, step: &Step, contest: &mut Contest) -> Result<()> {
        let least = LEAST_SLOPE * self.scale;
        let first_bid = contest.bid;
        let first_slope = contest.slope.max(least);
        let mut bracket = Bracket::new();
        let mut slope = first_slope;
        loop {
            // A bid that is too high for any slope to serve comes down to the least one with the slope.
            let along = first_bid + step.climb * (slope - first_slope);
            let steepest = step.climb.max(16.0 * first_bid / first_slope);
            let (bid, climb) = match along.min(steepest * slope) {
                bid if bid <= 0.0 => (0.0, 0.0),
                bid => (bid, if bid < along { steepest } else { step.climb }),
            };
            contest.bid = bid;
            contest.slope = slope;

            let mut response = 0.0;
            for ((side, bidder), history) in self
                .sides
                .iter()
                .zip(&mut contest.bidders)
                .zip(step.history)
            {
                self.respond(side, bidder, bid, slope, history - step.length, step.length)?;
                response += side.count * (bidder.by_slope + climb * bidder.by_bid);
            }
            let excess = self.place_of(contest) - step.place;
            let change = -excess / response;
            if change.abs() <= NEAR * slope {
                contest.shift(change, climb * change);
                return Ok(());
            }
            let is_noise =
                excess.abs() <= NOISE * (1.0 + step.place.abs()) * self.sides.len() as f64;
            if is_noise || bracket.is_spent() || (slope == least && excess > 0.0) {
                return Ok(());
            }
            slope = bracket
                .next(slope, excess > 0.0, (slope + change).min(1e3 * slope))
                .max(least);
        }
    }

    /// The sum of everyone's s.
    pub fn place_of(&self, contest: &Contest) -> f64 {
        self.sides
            .iter()
            .zip(&contest.bidders)
            .map(|(side, bidder)| side.count * bidder.ln_chance)
            .sum()
    }

    /// Finds the type whose s is `base` + `length` · β/λ.
    fn respond(
        &self,
        side: &Side,
        bidder: &mut Bidder,
        bid: f64,
        slope: f64,
        base: f64,
        length: f64,
    ) -> Result<()> {
        let base = base.min(-length / 2.0);
        let pull = length * slope;
        // The unknown is the value's excess over the bid or the floor, whichever is higher.
        let least_gain = (side.floor - bid).max(0.0);
        let least_height = (bid - side.floor).max(0.0);
        let resolution =
            NOISE * (side.distribution.floor().abs() + least_gain) + 1e-30 * self.scale;
        let propose = |bidder: &Bidder| {
            let (gain, hazard) = bidder.forecast(side, bid, base, pull);
            let half = (bidder.cdf.place / 2.0).min(least_gain);
            // Near the floor s is a logarithm, which a straight line would overshoot.
            let excess = gain - least_gain;
            let excess = if excess < half && half > 0.0 {
                half * (excess / half - 1.0).exp()
            } else {
                excess
            };
            (excess.max(resolution - least_height), hazard)
        };

        let mut bracket = Bracket::new();
        let mut excess = propose(bidder).0;
        if !(excess > 0.0 && excess.is_finite()) {
            excess = slope;
        }
        let hazard = loop {
            self.evaluate(side, bidder, least_height + excess, least_gain + excess)?;
            let (proposed, hazard) = propose(bidder);
            let drawn = pull / bidder.margin.height;
            let rounded = (least_height + excess).min(side.top - side.floor) - bidder.cdf.place;
            let residual = bidder.cdf.height + bidder.hazard() * rounded - base - drawn;
            bidder.gain = least_gain + excess;
            if residual > 0.0 && least_height + excess <= resolution && least_gain > 0.0 {
                bidder.ln_chance = base + drawn;
                break f64::INFINITY;
            }
            let noise = NOISE * (1.0 + base.abs() + bidder.hazard() * bidder.cdf.place);
            let is_near =
                residual.abs() <= NEAR * drawn + noise && (proposed - excess).abs() <= 0.1 * excess;
            if is_near || residual.abs() <= noise || bracket.is_spent() {
                let gain = least_gain + if is_near { proposed } else { excess };
                let margin = bidder.margin.height + bidder.margin.slope * (gain - bidder.gain);
                bidder.gain = gain;
                bidder.ln_chance = (base + pull / margin).min(0.0);
                break hazard;
            }
            excess = bracket.next(excess, residual > 0.0, proposed);
        };

        let margin = bidder.margin.height;
        let stiffness = pull / margin * bidder.margin.slope / margin;
        bidder.by_history = 1.0 / (1.0 + stiffness / hazard);
        bidder.by_slope = bidder.by_history * length / margin;
        bidder.by_bid = bidder.by_history * stiffness;
        Ok(())
    }

    /// Asks the cdf about the value that is `height` above the floor, and the utility about a gain.
    fn evaluate(&self, side: &Side, bidder: &mut Bidder, height: f64, gain: f64) -> Result<()> {
        let floor = side.distribution.floor();
        let value = (floor + height).clamp(floor.next_up(), side.distribution.range().1);
        let height = value - floor;
        if height != bidder.cdf.place {
            let ln_chance = side.distribution.ln_cdf(value)?.max(-1e300);
            let run = (height / bidder.cdf.place).ln();
            bidder.cdf.move_to(
                height,
                ln_chance,
                run,
                64.0 * NOISE * (1.0 + ln_chance.abs()),
            );
        }
        let margin = self.caution.fear(gain)?;
        bidder
            .margin
            .move_to(gain, margin, gain - bidder.margin.place, 1e-6 * margin);
        bidder.margin.slope = bidder.margin.slope.max(1e-3 * margin / gain);
        Ok(())
    }
}

impl Contest {
    pub fn value(&self, side: usize) -> f64 {
        self.bid + self.bidders[side].gain
    }

    /// To first order.
    fn shift(&mut self, slope: f64, bid: f64) {
        for bidder in &mut self.bidders {
            let rise = bidder.by_slope * slope + bidder.by_bid * bid;
            let in_proportion = slope / self.slope * bidder.margin.height / bidder.margin.slope;
            bidder.ln_chance += rise;
            bidder.gain += (1.0 - bidder.by_history) * in_proportion - bidder.by_history * bid;
        }
        self.slope += slope;
        self.bid += bid;
    }
}

impl Bidder {
    /// The slope of s in S, given β.
    pub fn rate(&self, slope: f64) -> f64 {
        1.0 - slope / self.margin.height
    }

    /// λ′, the slope of λ in the gain.
    pub fn sensitivity(&self) -> f64 {
        self.margin.slope
    }

    /// The slope of s in v.
    fn hazard(&self) -> f64 {
        self.cdf.slope / self.cdf.place
    }

    /// The gain at which s would be `base` + `pull`/λ if the two secants held, and the slope of s in v there.
    fn forecast(&self, side: &Side, bid: f64, base: f64, pull: f64) -> (f64, f64) {
        let Secant {
            place,
            height,
            slope,
        } = self.margin;
        let gain_without_margin = place - height / slope;
        let past_the_top = gain_without_margin - pull / base / slope;
        if bid + past_the_top >= side.top {
            return (past_the_top, 0.0);
        }
        // A quadratic in λ, solved in the way that does not cancel.
        let hazard = self.hazard();
        let square = hazard / slope;
        let linear = self.cdf.height - base
            + hazard * (bid - side.floor - self.cdf.place + gain_without_margin);
        let radical = (linear * linear + 4.0 * square * pull).sqrt();
        let margin = if linear > 0.0 {
            2.0 * pull / (linear + radical)
        } else {
            (radical - linear) / (2.0 * square)
        };
        (
            (gain_without_margin + margin / slope).min(side.top - bid),
            hazard,
        )
    }
}
