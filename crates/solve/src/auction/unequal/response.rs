//! The type of one side that makes a bid, found by the secant method. The letters are those of `inverse_bids`.

use super::inverse_bids::{Bracket, InverseBids, NEAR, NOISE, Side};
use selten_math::Result;

/// The type of one side that makes a bid.
#[derive(Clone, Copy, Default)]
pub struct Bidder {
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
    x: f64,
    y: f64,
    slope: f64,
}

impl Secant {
    /// A move that is lost in the `noise` of the function leaves the slope as it was.
    fn move_to(&mut self, x: f64, y: f64, run: f64, noise: f64) {
        let rise = y - self.y;
        if run != 0.0 && rise.abs().max(self.slope * run.abs()) > noise {
            self.slope = (rise / run).max(0.0);
        }
        self.x = x;
        self.y = y;
    }
}

impl Bidder {
    /// As if values were uniform, and the margin in proportion to the gain.
    pub fn guess(side: &Side, gain: f64, margin: f64) -> Bidder {
        Bidder {
            cdf: Secant {
                x: side.top - side.floor,
                y: 0.0,
                slope: 1.0,
            },
            margin: Secant {
                x: gain,
                y: margin,
                slope: margin / gain,
            },
            ..Bidder::default()
        }
    }

    /// The slope of s in S, given β.
    pub fn rate(&self, slope: f64) -> f64 {
        1.0 - slope / self.margin.y
    }

    /// λ′, the slope of λ in the gain.
    pub fn sensitivity(&self) -> f64 {
        self.margin.slope
    }

    /// The slope of s in v: the reversed hazard rate.
    fn hazard(&self) -> f64 {
        self.cdf.slope / self.cdf.x
    }

    /// Follows a change of β from `slope`, and one of the bid, to first order.
    pub fn shift(&mut self, slope: f64, slope_change: f64, bid_change: f64) {
        let in_proportion = slope_change / slope * self.margin.y / self.margin.slope;
        self.ln_chance += self.by_slope * slope_change + self.by_bid * bid_change;
        self.gain += (1.0 - self.by_history) * in_proportion - self.by_history * bid_change;
    }
}

/// One side's part of a step: s = `base` + `pull`/λ.
///
/// The unknown is the value's *excess* over the bid or over the floor, whichever is higher.
pub struct Equation<'a> {
    problem: &'a InverseBids<'a>,
    side: &'a Side<'a>,
    bid: f64,
    slope: f64,
    length: f64,
    base: f64,
    pull: f64,
    /// The gain, and the height above the floor, at no excess.
    least_gain: f64,
    least_height: f64,
    /// The least height that floats tell from the floor.
    resolution: f64,
}

impl<'a> Equation<'a> {
    /// For a step of this `length` from `history`, down to this bid and slope.
    pub fn new(
        problem: &'a InverseBids<'a>,
        side: &'a Side<'a>,
        bid: f64,
        slope: f64,
        history: f64,
        length: f64,
    ) -> Equation<'a> {
        let least_gain = (side.floor - bid).max(0.0);
        let size = side.distribution.floor().abs() + least_gain;
        Equation {
            problem,
            side,
            bid,
            slope,
            length,
            base: (history - length).min(-length / 2.0),
            pull: length * slope,
            least_gain,
            least_height: (bid - side.floor).max(0.0),
            resolution: NOISE * size + 1e-30 * problem.scale,
        }
    }

    /// Moves the bidder to the solution, and finds how that changes with the step.
    pub fn solve(&self, bidder: &mut Bidder) -> Result<()> {
        let hazard = self.find_type(bidder)?;
        let margin = bidder.margin.y;
        let stiffness = self.pull / margin * bidder.margin.slope / margin;
        bidder.by_history = 1.0 / (1.0 + stiffness / hazard);
        bidder.by_slope = bidder.by_history * self.length / margin;
        bidder.by_bid = bidder.by_history * stiffness;
        Ok(())
    }

    /// Sets the bidder's gain and s, and returns the slope of s in v there.
    fn find_type(&self, bidder: &mut Bidder) -> Result<f64> {
        let mut bracket = Bracket::new();
        let (mut excess, _) = self.propose(bidder);
        if !(excess > 0.0 && excess.is_finite()) {
            excess = self.slope;
        }
        loop {
            // See how far the equation is missed, allowing for the rounding of the value to a float.
            let height = self.least_height + excess;
            bidder.gain = self.least_gain + excess;
            self.evaluate(bidder, height)?;
            let (proposed, hazard) = self.propose(bidder);
            let pulled = self.pull / bidder.margin.y;
            let rounding = height.min(self.side.top - self.side.floor) - bidder.cdf.x;
            let residual = bidder.cdf.y + bidder.hazard() * rounding - self.base - pulled;

            // If even the lowest float above the floor is too high, the value stays there and only s moves.
            if residual > 0.0 && height <= self.resolution && self.least_gain > 0.0 {
                bidder.ln_chance = self.base + pulled;
                return Ok(f64::INFINITY);
            }

            // Near the root, the proposal is taken on trust.
            let noise = NOISE * (1.0 + self.base.abs() + bidder.hazard() * bidder.cdf.x);
            let is_near = residual.abs() <= NEAR * pulled + noise
                && (proposed - excess).abs() <= 0.1 * excess;
            if is_near || residual.abs() <= noise || bracket.is_spent() {
                let gain = self.least_gain + if is_near { proposed } else { excess };
                let margin = bidder.margin.y + bidder.margin.slope * (gain - bidder.gain);
                bidder.gain = gain;
                bidder.ln_chance = (self.base + self.pull / margin).min(0.0);
                return Ok(hazard);
            }
            excess = bracket.next(excess, residual > 0.0, proposed);
        }
    }

    /// Asks the cdf about the value that is `height` above the floor, and the utility about the bidder's gain.
    fn evaluate(&self, bidder: &mut Bidder, height: f64) -> Result<()> {
        let distribution = self.side.distribution;
        let floor = distribution.floor();
        let value = (floor + height).clamp(floor.next_up(), distribution.range().1);
        let height = value - floor;
        if height != bidder.cdf.x {
            let ln_chance = distribution.ln_cdf(value)?.max(-1e300);
            let run = (height / bidder.cdf.x).ln();
            let noise = 64.0 * NOISE * (1.0 + ln_chance.abs());
            bidder.cdf.move_to(height, ln_chance, run, noise);
        }

        // The margin's slope is kept positive, since it is divided by.
        let gain = bidder.gain;
        let margin = self.problem.risk.fear_of_ruin(gain)?;
        let secant = &mut bidder.margin;
        secant.move_to(gain, margin, gain - secant.x, 1e-6 * margin);
        secant.slope = secant.slope.max(1e-3 * margin / gain);
        Ok(())
    }

    /// The next excess to try, and the slope of s in v there.
    fn propose(&self, bidder: &Bidder) -> (f64, f64) {
        let (gain, hazard) = self.forecast(bidder);
        let mut excess = gain - self.least_gain;

        // Near the floor s is a logarithm, which a straight line would overshoot.
        let half = (bidder.cdf.x / 2.0).min(self.least_gain);
        if excess < half && half > 0.0 {
            excess = half * (excess / half - 1.0).exp();
        }
        (excess.max(self.resolution - self.least_height), hazard)
    }

    /// The gain that would solve the equation if the two secants held, and the slope of s in v there.
    fn forecast(&self, bidder: &Bidder) -> (f64, f64) {
        let Equation {
            side,
            bid,
            base,
            pull,
            ..
        } = *self;
        let slope = bidder.margin.slope;
        let gain_without_margin = bidder.margin.x - bidder.margin.y / slope;

        // Past the top of the support, s is 0.
        let past_the_top = gain_without_margin - pull / base / slope;
        if bid + past_the_top >= side.top {
            return (past_the_top, 0.0);
        }

        // Within it there is a quadratic in λ, which is solved in the way that does not cancel.
        let hazard = bidder.hazard();
        let square = hazard / slope;
        let linear =
            bidder.cdf.y - base + hazard * (bid - side.floor - bidder.cdf.x + gain_without_margin);
        let radical = (linear * linear + 4.0 * square * pull).sqrt();
        let margin = if linear > 0.0 {
            2.0 * pull / (linear + radical)
        } else {
            (radical - linear) / (2.0 * square)
        };
        let gain = gain_without_margin + margin / slope;
        (gain.min(side.top - bid), hazard)
    }
}
