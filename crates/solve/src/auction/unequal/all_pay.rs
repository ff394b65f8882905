//! An all-pay auction of one unit among unequal bidders (Amann and Leininger, 1996; Parreiras and Rubinchik, 2010).
//!
//! Let F_i be the chance that bidder i bids less than b, v_i the value that bids b, and P the product of the F_i. Bidding b
//! is best for v_i if v_i (P/F_i)' = 1. The bid itself does not occur there, so the equations are followed down from the top,
//! in s = −ln P, by Runge and Kutta's rule. The bids are then added up from the bottom. Values that are left over at the
//! bottom all bid the least.

use std::sync::Arc;

use crate::auction::solution::Schedules;
use selten_game::auction::{Auction, Schedule};
use selten_math::numeric::root;
use selten_math::{Control, Error, Real, Result};

/// The s at which the path ends, if no reserve ends it sooner.
const DEEPEST: f64 = 600.0;
const LONGEST_STEP: f64 = 0.5;
const MAX_STEPS: usize = 100_000;
/// The error that is aimed at in a step, and that is claimed in all, as shares of the spread of values.
const STEP_TOLERANCE: f64 = 1e-13;
const ERROR: f64 = 1e-9;
/// Fewer bidders than this at the least bid are no atom.
const LEAST_ATOM: f64 = 1e-9;

/// A point of the path.
#[derive(Clone)]
struct Node {
    s: f64,
    /// The ln F of each kind, and then the bid: at first as its change since the last node.
    state: Vec<f64>,
    slopes: Vec<f64>,
    /// The least that the good is worth, times the chance to win it, to any of those who bid here.
    least_prize: f64,
}

struct Equations<'a> {
    auction: &'a Auction,
}

impl Equations<'_> {
    fn node(&self, s: f64, state: Vec<f64>) -> Result<Node> {
        // Those with the least F/v bid here. Each takes a share 1 − (F/v)/level of the fall in ln P.
        let kinds = &self.auction.kinds;
        let mut ratios = Vec::with_capacity(kinds.len());
        for (index, kind) in kinds.iter().enumerate() {
            let value = kind.distribution.quantile(state[index])?;
            let ratio = state[index].exp() / value.max(f64::MIN_POSITIVE);
            ratios.push((ratio.clamp(1e-300, 1e300), index));
        }
        ratios.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut level = f64::INFINITY;
        let mut count = 0.0;
        let mut sum = 0.0;
        let mut highest = 0.0;
        for &(ratio, index) in &ratios {
            if ratio >= level {
                break;
            }
            let members = kinds[index].members.len() as f64;
            count += members;
            sum += members * ratio;
            level = sum / (count - 1.0);
            highest = ratio;
        }

        let mut slopes = vec![-(-s).exp() / level; kinds.len() + 1];
        for (ratio, index) in ratios {
            slopes[index] = (ratio / level - 1.0).min(0.0);
        }
        Ok(Node {
            s,
            state,
            slopes,
            least_prize: (-s).exp() / highest,
        })
    }

    fn step(&self, from: &Node, length: f64) -> Result<Node> {
        let mut start = from.state.clone();
        start[self.auction.kinds.len()] = 0.0;
        let mut end = start.clone();
        let mut slopes = from.slopes.clone();
        for (weight, share) in [(1.0, 0.5), (2.0, 0.5), (2.0, 1.0), (1.0, 0.0)] {
            let mut trial = start.clone();
            for (k, slope) in slopes.iter().enumerate() {
                end[k] += weight * length / 6.0 * slope;
                trial[k] += share * length * slope;
            }
            if share > 0.0 {
                slopes = self.node(from.s + share * length, trial)?.slopes;
            }
        }
        self.node(from.s + length, end)
    }

    /// From the top down. A step is kept if two half steps agree with it.
    fn path(&self, control: &Control) -> Result<Vec<Node>> {
        let bid = self.auction.kinds.len();
        let reserve = self.auction.terms.reserve.to_f64();
        let mut path = vec![self.node(0.0, vec![0.0; bid + 1])?];
        let mut length = 1e-3;
        for _ in 0..MAX_STEPS {
            control.check()?;
            let last = &path[path.len() - 1];
            if last.s >= DEEPEST || last.least_prize <= reserve {
                return Ok(path);
            }
            let whole = self.step(last, length)?;
            let first = self.step(last, length / 2.0)?;
            let second = self.step(&first, length / 2.0)?;
            let mut error = (first.state[bid] + second.state[bid] - whole.state[bid]).abs();
            error /= self.auction.scale();
            for k in 0..bid {
                error =
                    error.max((second.state[k] - whole.state[k]).abs() / (1.0 + last.s).powi(3));
            }

            if error <= STEP_TOLERANCE && second.least_prize < reserve {
                let excess = |length| Ok(self.step(last, length)?.least_prize - reserve);
                let end = self.step(last, root(&excess, 0.0, length)?)?;
                path.push(end);
                return Ok(path);
            }
            if error <= STEP_TOLERANCE {
                path.extend([first, second]);
            }
            let factor = 0.8 * (STEP_TOLERANCE / error).powf(0.2);
            length = (length * factor.clamp(0.25, 2.0)).min(LONGEST_STEP);
        }
        Err(Error::Failed(
            "the unequal bidders' equilibrium was not found: its equations did not settle".into(),
        ))
    }
}

/// One part of the state, this share of the way between two nodes, by the cubic that has their values and slopes.
fn between(nodes: &[Node], part: usize, t: f64) -> f64 {
    let length = nodes[1].s - nodes[0].s;
    let change = nodes[1].state[part] - nodes[0].state[part];
    let [first, second] = [0, 1].map(|k| length * nodes[k].slopes[part] - change);
    nodes[0].state[part] + t * change + t * (1.0 - t) * ((1.0 - t) * first - t * second)
}

/// What the value with this ln F bids over the reserve, and its chance to win.
fn outcome(path: &[Node], kind: usize, ln_cdf: f64) -> Result<[f64; 2]> {
    let last = &path[path.len() - 1];
    let next = path.partition_point(|node| node.state[kind] >= ln_cdf);
    let Some(nodes) = path.get(next.max(1) - 1..=next) else {
        return Ok([0.0, (-last.s - last.state[kind]).exp().min(1.0)]);
    };
    let t = root(&|t| Ok(between(nodes, kind, t) - ln_cdf), 0.0, 1.0)?;
    let s = nodes[0].s + t * (nodes[1].s - nodes[0].s);
    let bid = between(nodes, last.state.len() - 1, t);
    Ok([bid.max(0.0), (-s - ln_cdf).exp().min(1.0)])
}

/// By kind of bidder.
pub(in crate::auction) fn all_pay(auction: &Auction, control: &Control) -> Result<Vec<Schedules>> {
    let mut path = Equations { auction }.path(control)?;
    let mut bid = 0.0;
    for node in path.iter_mut().rev() {
        let change = std::mem::replace(&mut node.state[auction.kinds.len()], bid);
        bid -= change;
    }

    // A value takes part if the least bid pays. Those from there up to the end of the path are an atom.
    let reserve = auction.terms.reserve.to_f64();
    let mut cutoffs = Vec::new();
    let mut atoms = Vec::new();
    for (index, kind) in auction.kinds.iter().enumerate() {
        let distribution = &kind.distribution;
        let [_, chance] = outcome(&path, index, f64::NEG_INFINITY)?;
        let least = if reserve > 0.0 { reserve / chance } else { 0.0 };
        let (low, high) = distribution.range();
        cutoffs.push(match least {
            _ if least <= low => Some(Real::from(distribution.low().clone())),
            _ => (least <= high).then(|| least.into()),
        });
        let left = path[path.len() - 1].state[index].exp();
        atoms.push(left - distribution.cdf(least)? > LEAST_ATOM);
    }

    // The others' least bid is a hair more, which beats an atom.
    let path = Arc::new(path);
    let mut by_kind = Vec::new();
    for (index, kind) in auction.kinds.iter().enumerate() {
        let mut least = reserve;
        if atoms.contains(&true) && !atoms[index] {
            least = (reserve + f64::EPSILON * auction.scale()).next_up();
        }
        let schedule = |part: usize, base: f64, error: f64| {
            let distribution = kind.distribution.clone();
            let path = path.clone();
            Schedule::new(&kind.distribution, &cutoffs[index], error, move |value| {
                Ok(base + outcome(&path, index, distribution.ln_cdf(value)?)?[part])
            })
        };
        let bid = schedule(0, least, ERROR * auction.scale());
        let win = schedule(1, 0.0, ERROR);
        by_kind.push(Schedules::new(bid.clone(), win, bid, &auction.terms));
    }
    Ok(by_kind)
}
