//! The first-order conditions of a first-price auction with unequal bidders, as a boundary-value problem.
//!
//! Shooting back from the top bid is unstable (Fibich and Gavish, "Numerical simulations of asymmetric first-price
//! auctions", 2011). As they do, this takes for its variable one whose range is known: S, the logarithm of the cdf of the
//! winning bid. For each kind of bidder, let v be the value that makes the bid b, s the logarithm of the cdf at v, and λ
//! the margin v − b. With β the slope of b, each s grows at the rate 1 − β/λ, and β makes all the bidders' rates add up
//! to 1. No density is needed. A weak bidder's bids may stop short of the top: v then runs on past the support, where s
//! stays at 0.

use super::bottom::Bottom;
use super::caution::Caution;
use crate::game::auction::Distribution;
use crate::math::Result;
use crate::math::numeric::{BoundaryProblem, Linearised};

/// Margins are kept above zero by about this share of the spread of values.
const LEAST_MARGIN: f64 = 1e-12;
/// Where β is a smaller share of it than this, an error of a few per cent in β does not show.
const QUIET_SLOPE: f64 = 2e-8;

/// The bidders of one kind. Their state is s up to a turning point and measures v from there on, so that neither of
/// the two is ever a steep function of it.
pub(super) struct Side<'a> {
    pub distribution: &'a Distribution,
    pub count: f64,
    turn: Point,
}

#[derive(Clone, Copy)]
pub(super) struct Point {
    pub value: f64,
    pub ln_chance: f64,
    /// Their slopes in the state.
    spread: f64,
    stretch: f64,
}

impl Point {
    pub fn value_per_chance(&self) -> f64 {
        self.spread / self.stretch
    }
}

impl<'a> Side<'a> {
    pub fn new(distribution: &'a Distribution, count: usize) -> Result<Side<'a>> {
        let (value, scale) = (distribution.range().1, distribution.scale());
        let mut side = Side {
            distribution,
            count: count as f64,
            turn: Point { value, ln_chance: 0.0, spread: scale, stretch: 1.0 },
        };
        if distribution.ln_cdf(value - 1e-6 * scale)? > -1e-7 {
            side.turn = side.point(-0.5)?;
        }
        Ok(side)
    }

    /// The slope of s in v, just below a value.
    fn hazard(&self, value: f64) -> Result<f64> {
        let (low, high) = (self.distribution.floor(), self.distribution.range().1);
        let lower = value
            - 1e-6 * (value - low).min((high - value).abs() + 1e-6 * (high - low))
            - 8.0 * f64::EPSILON * value.abs();
        let hazard = (self.distribution.ln_cdf(value)? - self.distribution.ln_cdf(lower)?) / (value - lower);
        Ok(if hazard.is_nan() { f64::INFINITY } else { hazard.max(0.0) })
    }

    fn point(&self, state: f64) -> Result<Point> {
        if state <= self.turn.ln_chance {
            let value = self.distribution.quantile(state)?;
            let spread = self.hazard(value)?.recip().min(1e9 * self.distribution.scale());
            return Ok(Point { value, ln_chance: state, spread, stretch: 1.0 });
        }
        let (value, spread) = (self.turn.value + (state - self.turn.ln_chance) * self.turn.spread, self.turn.spread);
        Ok(Point { value, ln_chance: self.distribution.ln_cdf(value)?, spread, stretch: spread * self.hazard(value)? })
    }

    /// From estimates of v and s.
    pub fn state(&self, value: f64, ln_chance: f64) -> f64 {
        match value - self.turn.value {
            past if past > 0.0 => self.turn.ln_chance + past / self.turn.spread,
            _ => ln_chance.min(self.turn.ln_chance),
        }
    }
}

pub(super) struct InverseBids<'a> {
    /// The kinds that sometimes win: two bidders or more in all.
    pub sides: Vec<Side<'a>>,
    pub caution: Caution<'a>,
    pub scale: f64,
    pub bottom: &'a Bottom,
}

/// Everyone who makes one bid.
pub(super) struct Contest {
    pub bid: f64,
    pub points: Vec<Point>,
    /// λ, and its slope in v.
    margins: Vec<(f64, f64)>,
    /// β.
    pub slope: f64,
}

impl Contest {
    pub fn rate(&self, side: usize) -> f64 {
        1.0 - self.slope / self.margins[side].0
    }
}

impl InverseBids<'_> {
    fn rivals(&self) -> f64 {
        self.sides.iter().map(|side| side.count).sum::<f64>() - 1.0
    }

    /// It follows a positive gain and fades, along a hyperbola, for a negative one.
    fn margin(&self, gain: f64) -> Result<(f64, f64)> {
        let least = LEAST_MARGIN * self.scale;
        let (fear, nudge) = (self.caution.fear(gain)?, 1e-5 * (gain.abs() + least));
        let radius = fear.hypot(2.0 * least);
        let margin = if fear > 0.0 { (fear + radius) / 2.0 } else { 2.0 * least * least / (radius - fear) };
        Ok((margin, (self.caution.fear(gain + nudge)? - fear) / nudge * margin / radius))
    }

    /// How much an error in v matters: less among the very highest bids, which hardly differ.
    pub fn weight_of_values(&self, contest: &Contest) -> f64 {
        self.sides
            .iter()
            .zip(&contest.points)
            .map(|(side, point)| -10.0 * side.count * point.ln_chance)
            .sum::<f64>()
            .min(1.0)
    }
}

impl BoundaryProblem for InverseBids<'_> {
    type Local = Contest;

    fn unit(&self) -> f64 {
        self.scale
    }

    fn examine(&self, state: &[f64]) -> Result<Contest> {
        let points =
            self.sides.iter().zip(&state[1..]).map(|(side, &state)| side.point(state)).collect::<Result<Vec<_>>>()?;
        let margins = points.iter().map(|point| self.margin(point.value - state[0])).collect::<Result<Vec<_>>>()?;
        let eagerness: f64 = self.sides.iter().zip(&margins).map(|(side, margin)| side.count / margin.0).sum();
        Ok(Contest { bid: state[0], points, margins, slope: self.rivals() / eagerness })
    }

    fn linearise(&self, contest: &Contest) -> Linearised {
        let (size, slope, rivals) = (self.sides.len() + 1, contest.slope, self.rivals());
        let mut jacobian = vec![0.0; size * size];
        for (side, &(margin, sensitivity)) in contest.margins.iter().enumerate() {
            let pull = self.sides[side].count / rivals * (slope / margin).powi(2) * sensitivity;
            jacobian[0] -= pull;
            jacobian[side + 1] = pull * contest.points[side].spread;
        }
        for (side, &(margin, sensitivity)) in contest.margins.iter().enumerate() {
            let (of_slope, row) = jacobian.split_at_mut((side + 1) * size);
            row.iter_mut().zip(&of_slope[..size]).for_each(|(entry, change)| *entry = -change / margin);
            let own = slope / margin * sensitivity / margin;
            row[0] -= own;
            row[side + 1] += own * contest.points[side].spread;
        }
        let levels = contest.points.iter().map(|point| (point.ln_chance, point.stretch));
        Linearised {
            levels: std::iter::once((contest.bid, 1.0)).chain(levels).collect(),
            rates: std::iter::once(slope).chain((0..size - 1).map(|side| contest.rate(side))).collect(),
            jacobian,
        }
    }

    fn condition(&self, contest: &Contest) -> Result<(f64, Vec<f64>)> {
        let Some(leader) = &self.bottom.leader else {
            return Ok((contest.bid - self.bottom.bid, (0..=self.sides.len()).map(|k| f64::from(k == 0)).collect()));
        };
        let rivals =
            self.sides.iter().map(|side| if side.distribution.floor() == leader.value { 0.0 } else { side.count });
        let rivals = rivals.zip(&contest.points);
        let bid = leader.indifferent_bid(rivals.clone().map(|(count, point)| count * point.ln_chance).sum())?;
        let fear = self.caution.fear(leader.value - bid)?;
        Ok((
            contest.bid - bid,
            std::iter::once(1.0).chain(rivals.map(|(count, point)| -count * point.stretch * fear)).collect(),
        ))
    }

    fn moved(&self, state: &[f64], contest: &Contest, change: &[f64]) -> Result<Vec<f64>> {
        let mut moved: Vec<f64> = state.iter().zip(change).map(|(y, dy)| y + dy).collect();
        for (k, (side, point)) in self.sides.iter().zip(&contest.points).enumerate() {
            // A margin is a small difference, so a long step is taken in the value, where it is linear.
            let step = point.spread * change[k + 1];
            if step.abs() > contest.margins[k].0 / 4.0 && state[k + 1].max(moved[k + 1]) < side.turn.ln_chance {
                let ln_chance = side.distribution.ln_cdf(point.value + step)?;
                if ln_chance.is_finite() {
                    moved[k + 1] = side.state(point.value + step, ln_chance);
                }
            }
            // Past the support nothing tells how far to go, so a step back into it stops at its end.
            if state[k + 1] > 0.0 && side.turn.ln_chance == 0.0 {
                moved[k + 1] = moved[k + 1].max(0.0);
            }
        }
        Ok(moved)
    }

    fn is_near(&self, from: &Contest, to: &Contest) -> bool {
        from.margins.iter().zip(&to.margins).all(|(from, to)| (0.25..=4.0).contains(&(to.0 / from.0)))
    }

    fn is_quiet(&self, contest: &Contest) -> bool {
        contest.slope < QUIET_SLOPE * self.scale
    }

    fn size(&self, contest: &Contest, change: &[f64]) -> f64 {
        let weight = self.weight_of_values(contest);
        let moved =
            |(point, change): (&Point, &f64)| change.abs() * (contest.slope * point.stretch + weight * point.spread);
        contest.points.iter().zip(&change[1..]).map(moved).fold(change[0].abs(), f64::max)
    }
}
