//! Bids in floats: the differential equation is followed from its boundary condition towards both ends of the support.

use std::sync::Arc;

use itertools::Itertools;

use super::{BidEquation, Boundary, CHANCE, Condition, Problem};
use selten_game::continuous_types::Strategy;
use selten_game::continuous_types::sealed_bid::{Layout, SealedBid};
use selten_math::numeric::{Accuracy, Curve, root};
use selten_math::polynomial::Formula;
use selten_math::{Error, Result};
use selten_verify::Checked;
use selten_verify::equilibrium::continuous_types::{TypesEquilibrium, check_bids_in_floats};

type Found = Option<(Checked<TypesEquilibrium>, BidEquation)>;
type Rule = Arc<dyn Fn(f64) -> f64 + Send + Sync>;

/// The equation is not followed nearer than such a chance to where it may be singular. A wider margin is tried if
/// rounding spoils the narrower one.
pub const MARGINS: [f64; 3] = [1e-9, 1e-6, 1e-4];
/// The error that is aimed at, as a share of the margin times the types' spread.
const TOLERANCE: f64 = 1e-3;
/// Zeros are looked for between so many points.
const SCANNED: usize = 64;

/// Where a formula cannot be followed, there is no solution.
fn unless_lost<T>(attempt: Result<Option<T>>) -> Result<Option<T>> {
    match attempt {
        Err(Error::Invalid(_) | Error::Failed(_)) => Ok(None),
        attempt => attempt,
    }
}

/// Those at which a function changes its sign between some points, or is zero.
fn zeros(function: &dyn Fn(f64) -> Result<f64>, points: &[f64]) -> Result<Vec<f64>> {
    let values: Vec<f64> = points.iter().map(|&own| function(own)).try_collect()?;
    let mut zeros = Vec::new();
    for ((&a, at_a), (&b, at_b)) in points.iter().zip(&values).tuple_windows() {
        if at_a * at_b <= 0.0 && at_a != at_b {
            zeros.push(root(function, a, b)?);
        }
    }
    zeros.dedup();
    Ok(zeros)
}

impl Problem<'_> {
    pub(super) fn in_floats(&self, margin: f64) -> Result<Found> {
        match &self.condition {
            Some(condition) => Follower {
                problem: self,
                view: self.view,
                condition,
                margin,
            }
            .search(),
            None => Ok(None),
        }
    }
}

struct Follower<'a> {
    problem: &'a Problem<'a>,
    view: &'a SealedBid<'a>,
    condition: &'a Condition,
    margin: f64,
}

impl Follower<'_> {
    fn search(&self) -> Result<Found> {
        for boundary in self.problem.boundaries(self.condition)? {
            if let Some(found) = unless_lost(self.starting_at(boundary))? {
                return Ok(Some(found));
            }
        }
        let distribution = self.view.distribution;
        let types = (1..SCANNED).map(|step| step as f64 / SCANNED as f64);
        let types = [1e-4].into_iter().chain(types).chain([1.0 - 1e-4]);
        let types: Vec<f64> = types
            .map(|chance| distribution.type_at(chance))
            .try_collect()?;
        for entry in self.problem.entries()? {
            let mark = entry.mark.to_f64();
            let first = |own: f64| match self.condition.weight.is_zero() {
                true => self.balancing(own),
                false => Ok(mark),
            };
            let gain = |own: f64| self.value(&entry.gain, own, distribution.cdf(own)?, first(own)?);
            for at in unless_lost(zeros(&gain, &types).map(Some))?.unwrap_or_default() {
                let boundary = Boundary::Cutoff {
                    at: at.into(),
                    bid: entry.mark.clone(),
                };
                let found = self.attempt(&entry.layout, boundary, distribution.cdf(at)?, mark);
                if let Some(found) = unless_lost(found)? {
                    return Ok(Some(found));
                }
            }
        }
        Ok(None)
    }

    fn starting_at(&self, boundary: Boundary) -> Result<Found> {
        let (chance, bids) = match &boundary {
            Boundary::End { is_top, bid } => (f64::from(*is_top), vec![bid.to_f64()]),
            Boundary::Singular(chance) => {
                let chance = chance.to_f64();
                let near = self
                    .view
                    .distribution
                    .type_at(chance.clamp(self.margin, 1.0 - self.margin))?;
                (chance, self.indifferent(near)?)
            }
            _ => (0.0, vec![0.0]),
        };
        for bid in bids {
            let found = self.attempt(&self.problem.layout, boundary.clone(), chance, bid);
            if let Some(found) = unless_lost(found)? {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }

    fn value(&self, formula: &Formula, own: f64, chance: f64, bid: f64) -> Result<f64> {
        let mut point = vec![0.0; self.view.game.spare_variable()];
        point[CHANCE] = chance;
        point[self.view.types[0]] = own;
        point[self.view.bid(0)] = bid;
        Ok(formula.at_f64(&point))
    }

    /// The bids at which a type gains nothing by passing a rival. They may lie outside the zone.
    fn indifferent(&self, own: f64) -> Result<Vec<f64>> {
        let zone = &self.problem.layout.zone;
        let low = zone.low.to_f64();
        let (least, most) = self.view.distribution.range();
        let reach = 16.0 * (low.abs() + least.abs() + most.abs());
        let width = zone.high.as_ref().map_or(reach, |high| high.to_f64() - low);
        let steps = (0..=SCANNED).map(|step| low + width * step as f64 / SCANNED as f64);
        let mut bids = Vec::from_iter(steps.chain([
            low - width,
            low + 2.0 * width,
            own + self.margin * 1e-2 * (most - least),
        ]));
        bids.sort_by(f64::total_cmp);

        // The rate is without the powers of the cdf that both terms have.
        let [gain, _] = self
            .condition
            .rate()
            .unwrap_or(self.condition.jump.clone())
            .parts();
        let chance = self.view.distribution.cdf(own)?;
        zeros(&|bid| self.value(&gain, own, chance, bid), &bids)
    }

    fn balancing(&self, own: f64) -> Result<f64> {
        let found = self.indifferent(own)?.first().copied();
        found.ok_or_else(|| Error::Failed("no bid leaves this type indifferent".into()))
    }

    /// Checks the solution that makes a bid at the type with this cdf.
    fn attempt(&self, layout: &Layout, boundary: Boundary, chance: f64, bid: f64) -> Result<Found> {
        let is_below = layout.pool.as_ref().map(|pool| pool.is_below);
        let side = |goes_up: bool| -> Result<Rule> {
            let is_empty = if goes_up {
                chance >= 1.0
            } else {
                chance <= 0.0
            };
            match &layout.pool {
                Some(pool) if is_below != Some(goes_up) => {
                    let pooled = pool.bid.to_f64();
                    Ok(Arc::new(move |_| pooled))
                }
                _ if is_empty => Ok(Arc::new(move |_| bid)),
                _ => self.follow(chance, bid, goes_up),
            }
        };
        let [lower, upper] = [side(false)?, side(true)?];
        let middle = match chance {
            ..=0.0 => f64::NEG_INFINITY,
            1.0.. => f64::INFINITY,
            _ => self.view.distribution.type_at(chance)?,
        };
        let cutoffs = Vec::from_iter(is_below.map(|_| middle));
        let strategy = Strategy::curve(
            cutoffs,
            move |own| if own < middle { lower(own) } else { upper(own) },
        );
        let found = check_bids_in_floats(self.view, layout, strategy)?;
        Ok(found.map(|found| (found, self.problem.equation(layout, boundary))))
    }

    /// From one type up or down. Going down, the curve is one of minus the type.
    fn follow(&self, chance: f64, bid: f64, goes_up: bool) -> Result<Rule> {
        let distribution = self.view.distribution;
        let sign = if goes_up { 1.0 } else { -1.0 };
        let room = if goes_up { 1.0 - chance } else { chance };

        // The pieces grow from the start, and shrink towards the end.
        let growing = (0..)
            .map(|step| self.margin * 8f64.powi(step))
            .take_while(|&own| own < room / 2.0);
        let growing = Vec::from_iter(growing);
        let shrinking = growing.iter().rev().map(|own| room - own);
        let chances = growing
            .iter()
            .copied()
            .chain(shrinking)
            .map(|own| chance + sign * own);
        let breaks: Vec<f64> = chances
            .map(|own| Result::Ok(sign * distribution.type_at(own)?))
            .try_collect()?;
        if breaks.is_empty() {
            return Ok(Arc::new(move |_| bid));
        }

        let accuracy = Accuracy {
            tolerance: TOLERANCE * self.margin.max(1e-8) * distribution.scale(),
            control: self.view.control,
        };
        let curve = match self.condition.rate() {
            None => Curve::fit(&|x| self.balancing(sign * x), &breaks, accuracy)?,
            Some(rate) => Curve::solution(
                &|x| Ok(sign * x),
                &|own, chance, bid| self.value(&rate, own, chance, bid),
                &|x| distribution.cdf(sign * x),
                bid,
                &breaks,
                accuracy,
            )?,
        };
        Ok(Arc::new(move |own| curve.at(sign * own)))
    }
}
