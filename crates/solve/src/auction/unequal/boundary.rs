//! The equations of `inverse_bids` along a mesh: a boundary-value problem, in which the bid is known at the bottom and
//! everyone's s at the top.
//!
//! Shooting back from the top bid is unstable, so each quantity is stepped away from the end at which it is known. A pass
//! down from the top solves each step exactly for the bids as they stand, and Newton's method then corrects the bids by a
//! sweep each way (Ascher, Mattheij and Russell, Numerical Solution of Boundary Value Problems for Ordinary Differential
//! Equations, 4.5).

use super::inverse_bids::{InverseBids, Node, Step};
use super::newton::{Change, newton_step};
use super::response::Bidder;
use selten_math::numeric::{MAX_ORDER, Mesh, Weights, root};
use selten_math::{Control, Result};

/// Values this near to the least that wins are left out of the problem, as a share of the spread of bids.
pub const BOTTOM: f64 = 1e-10;
/// And so are the highest bids, which win with this chance.
const TOP: f64 = 1e-11;
/// How much farther down S is followed where there is a leader, since the bid then nears its least only as 1/S.
const LEADER_DEPTH: f64 = 100.0;
const FIRST_WIDTH: f64 = 0.5;
/// The factors by which a Newton step may change a bid, and by which β may differ between neighbours.
const MAX_GROWTH: f64 = 8.0;
const MAX_LEAP: f64 = 2.5;
const MAX_NEWTON_STEPS: usize = 40;

/// A trial solution. Along the mesh S is a logistic curve, so that the points crowd toward both of its ends.
#[derive(Clone)]
pub struct Trial<'a> {
    pub problem: &'a InverseBids<'a>,
    pub mesh: Mesh,
    /// The least S.
    depth: f64,
    /// At each point of the mesh.
    pub nodes: Vec<Node>,
    pub orders: Vec<usize>,
}

/// The steps that end at one point: the weights of the points that they start from, nearest first, and their lengths.
pub struct Stencil {
    pub place: f64,
    pub above: Weights,
    length: f64,
    pub below: Weights,
    pub climb: f64,
}

impl<'a> Trial<'a> {
    /// Bidders with equal values tie, and the bid follows from that.
    pub fn first(problem: &'a InverseBids<'a>) -> Result<Trial<'a>> {
        // The values at which all the sides have started, and at which all have ended.
        let mut base = 0.0f64;
        let mut high = 0.0f64;
        let mut bidders = 0.0;
        for side in &problem.sides {
            base = base.max(side.floor);
            high = high.max(side.top);
            bidders += side.count;
        }

        // The mesh starts just above the first, by more than the rounding of a value.
        let least_bid = problem.bottom.bid;
        let offset = BOTTOM * problem.scale.min(high - base)
            + 64.0 * f64::EPSILON * (least_bid + base).abs();
        let mut depth = problem.place_of_value(base + offset)?.min(-TOP);
        let shortest = -1e-12 * depth;
        let first_step = problem.place_of_value(base + 2.0 * offset)? - depth;
        let mut first_step = first_step.clamp(shortest, shortest.max(1e-3));
        if let Some(leader) = &problem.bottom.leader {
            depth += leader.ln_least_chance(least_bid)? - LEADER_DEPTH;
            first_step = 1e-3 - 1e-6 * depth;
        }
        let low = (first_step / -depth).ln().min(-4.0);
        let top = (-depth / TOP).ln().max(4.0);
        let mesh = Mesh::even(low, top, ((top - low) / FIRST_WIDTH).ceil() as usize);
        let mut trial = Trial {
            problem,
            orders: vec![1; mesh.points().len()],
            mesh,
            depth,
            nodes: Vec::new(),
        };

        // Step up the equation of equal bidders, in which β is a fixed share of the margin.
        let share = (bidders - 1.0) / bidders;
        let mut bid = 0.0;
        for stencil in trial.stencils() {
            let mut value = root(
                &|value| Ok(problem.place_of_value(value)? - stencil.place),
                base,
                high,
            )?;
            if problem.bottom.leader.is_some() {
                value /= 1.0 - stencil.place / 2.0;
            }
            let slope = share * (value - bid).max(offset) / (1.0 + share * stencil.climb);
            bid += stencil.climb * slope;
            trial.nodes.push(problem.guess(bid, slope)?);
        }
        Ok(trial)
    }

    pub fn intervals(&self) -> usize {
        self.nodes.len() - 1
    }

    /// S at each point. It is 0 at the last.
    pub fn places(&self) -> Vec<f64> {
        let points = self.mesh.points();
        let last = falling_logistic(points[points.len() - 1]);
        let shares = points.iter().map(|&x| falling_logistic(x) - last);
        shares.map(|share| self.depth * share).collect()
    }

    /// About how much S grows over an interval.
    pub fn length(&self, interval: usize) -> f64 {
        let ends = &self.mesh.points()[interval..];
        (ends[1] - ends[0]) * self.growth(ends[0])
    }

    /// The slope of S along the mesh.
    fn growth(&self, x: f64) -> f64 {
        -self.depth / (2.0 + 2.0 * x.cosh())
    }

    /// Whether formulas above the first order are stable at a point.
    fn is_smooth(&self, point: usize) -> bool {
        // Where β leaps, as at a gap in everyone's values, a polynomial would overshoot.
        let first = point.saturating_sub(MAX_ORDER);
        let end = self.nodes.len().min(point + MAX_ORDER + 1);
        for pair in self.nodes[first..end].windows(2) {
            if !(1.0 / MAX_LEAP..MAX_LEAP).contains(&(pair[1].slope / pair[0].slope)) {
                return false;
            }
        }

        // The only other danger is a side whose value hardly moves, as a leader's does at first.
        let Node { bidders, slope, .. } = &self.nodes[point];
        let has_leader = bidders
            .iter()
            .any(|bidder| bidder.by_history > 0.5 && bidder.rate(*slope) > 0.5);
        if !has_leader {
            return true;
        }

        // The others' values are then b + β/λ′, and the steps up and the steps down oscillate together if they are
        // longer than about 2/λ′.
        let interval = point.min(self.mesh.levels().len() - 1);
        let length = self.length(interval);
        let followers = bidders.iter().filter(|bidder| bidder.by_history < 0.5);
        let sensitivity = followers.map(Bidder::sensitivity).fold(0.0, f64::max);
        length * sensitivity <= 1.0 && (self.mesh.levels()[interval] >= 2 || length < 0.1)
    }

    /// Lowers each point's order to what is stable there.
    fn lower_orders(&mut self) {
        for point in 0..self.orders.len() {
            if self.orders[point] > 1 && !self.is_smooth(point) {
                self.orders[point] = 1;
            }
        }
    }

    fn stencils(&self) -> Vec<Stencil> {
        let places = self.places();
        let mut stencils = Vec::new();
        for (point, &place) in places.iter().enumerate() {
            let order = self.orders[point];

            // The step down, which each s takes.
            let higher = point + 1..places.len().min(point + 1 + order);
            let above = self.mesh.history(point, higher.clone());
            let mut length = 0.0;
            for (start, weight) in higher.zip(&above) {
                length += weight * (places[start] - place);
            }

            // The step up, which the bid takes.
            let lower = (point.saturating_sub(order)..point).rev();
            let below = self.mesh.history(point, lower.clone());
            let mut climb = 0.0;
            for (start, weight) in lower.zip(&below) {
                climb += weight * (place - places[start]);
            }
            stencils.push(Stencil {
                place,
                above,
                length,
                below,
                climb,
            });
        }
        stencils
    }

    /// With each interval halved at least so many times.
    pub fn refined(&self, halvings: &[u32]) -> Trial<'a> {
        let mesh = self.mesh.refined(halvings);
        let mut nodes = Vec::new();
        let mut orders = Vec::new();
        for &x in mesh.points() {
            let next = self.mesh.points().partition_point(|&known| known < x);
            let interval = next.max(1) - 1;
            nodes.push(self.interpolated(interval, x));
            orders.push(self.orders[interval].min(self.orders[interval + 1]));
        }
        Trial {
            problem: self.problem,
            mesh,
            depth: self.depth,
            nodes,
            orders,
        }
    }

    /// A guess at the node at `x` within an interval. Its bidders are those of the nearer end.
    fn interpolated(&self, interval: usize, x: f64) -> Node {
        let ends = &self.mesh.points()[interval..];
        let width = ends[1] - ends[0];
        let share = (x - ends[0]) / width;
        let low = &self.nodes[interval];
        let high = &self.nodes[interval + 1];
        let mut node = if share < 0.5 {
            low.clone()
        } else {
            high.clone()
        };

        // The bid is on Hermite's cubic, from the slopes at the two ends.
        let rise = high.bid - low.bid;
        let lead = low.slope * self.growth(ends[0]) * width - rise;
        let lag = rise - high.slope * self.growth(ends[1]) * width;
        let bulge = ((1.0 - share) * lead + share * lag).clamp(-rise.abs(), rise.abs());
        node.bid = low.bid + share * (rise + (1.0 - share) * bulge);
        node.slope = low.slope + share * (high.slope - low.slope);
        node
    }

    /// Takes Newton steps with formulas up to this order. Says whether one was as small as `tolerance`.
    pub fn solve(&mut self, order: usize, tolerance: f64, control: &Control) -> Result<bool> {
        // A point keeps the order of the longer step that it came from, and otherwise rises to it where it can.
        for point in 0..self.orders.len() {
            let is_high = self.orders[point] > 1 || self.is_smooth(point);
            self.orders[point] = if is_high { order } else { 1 };
        }
        let mut stencils = self.stencils();
        self.descend(&stencils, control)?;

        let mut last_size = f64::INFINITY;
        for _ in 0..MAX_NEWTON_STEPS {
            let changes = newton_step(self, &stencils)?;
            let mut size = 0.0f64;
            for change in &changes {
                if !(change.bid.is_finite() && change.slope.is_finite()) {
                    return Ok(false);
                }
                size = size.max(change.bid.abs());
            }

            // Steps that do not shrink may be jumping to and fro over a kink, or meeting a leap that has moved.
            let mut share = 1.0;
            if size > last_size / 2.0 {
                self.lower_orders();
                stencils = self.stencils();
                share = 0.7;
            }
            last_size = size;

            self.apply(&changes, share, tolerance);
            self.descend(&stencils, control)?;
            if size <= tolerance {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Takes a share of a Newton step, within bounds that keep the bids and their slopes positive.
    fn apply(&mut self, changes: &[Change], share: f64, tolerance: f64) {
        for (node, change) in self.nodes.iter_mut().zip(changes) {
            let least = node.bid / MAX_GROWTH;
            let most = MAX_GROWTH * node.bid + tolerance;
            let bid = node.bid + share * change.bid;
            node.bid = bid.max(least).min(most).max(0.0);
            node.slope = (node.slope + share * change.slope).max(node.slope / MAX_GROWTH);
        }
    }

    /// Solves each step in turn, from the top down.
    fn descend(&mut self, stencils: &[Stencil], control: &Control) -> Result<()> {
        // At the top every s is 0.
        let last = stencils.len() - 1;
        self.clear_top();

        let mut history = vec![0.0; self.problem.sides.len()];
        for (point, stencil) in stencils[..last].iter().enumerate().rev() {
            control.check()?;
            for (side, history) in history.iter_mut().enumerate() {
                *history = weighted_mean(&stencil.above, &self.nodes[point + 1..], side);
            }
            let step = Step {
                place: stencil.place,
                history: &history,
                length: stencil.length,
                climb: stencil.climb,
            };
            self.problem.step(&step, &mut self.nodes[point])?;
        }

        // The last step is too short to change anything but s.
        let mut top = self.nodes[last - 1].clone();
        top.bid += top.slope * stencils[last - 1].length;
        self.nodes[last] = top;
        self.clear_top();
        Ok(())
    }

    fn clear_top(&mut self) {
        let last = self.intervals();
        for bidder in &mut self.nodes[last].bidders {
            bidder.ln_chance = 0.0;
        }
    }
}

fn falling_logistic(x: f64) -> f64 {
    1.0 / (1.0 + x.exp())
}

/// Of one side's s at these nodes. It is summed as differences from the first, which keeps their digits.
fn weighted_mean(weights: &Weights, nodes: &[Node], side: usize) -> f64 {
    let nearest = nodes[0].bidders[side].ln_chance;
    let mut difference = 0.0;
    for (weight, node) in weights.iter().zip(nodes) {
        difference += weight * (node.bidders[side].ln_chance - nearest);
    }
    nearest + difference
}
