//! The equations of `inverse_bids` along a mesh: a boundary-value problem, in which the bid is known at the bottom and
//! everyone's s at the top.
//!
//! Shooting back from the top bid is unstable, so each quantity is stepped away from the end at which it is known. A pass
//! down from the top solves each step exactly for the bids as they stand, and Newton's method then corrects the bids by a
//! sweep each way (Ascher, Mattheij and Russell, Numerical Solution of Boundary Value Problems for Ordinary Differential
//! Equations, 4.5).

use super::inverse_bids::{Bidder, Contest, InverseBids, Step};
use selten_math::numeric::{MAX_ORDER, Mesh, Weights, root};
use selten_math::{Control, Result};

/// Values this near to the least that wins are left out of the problem, as a share of the spread of bids.
pub(super) const BOTTOM: f64 = 1e-10;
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
pub(super) struct Trial<'a> {
    pub problem: &'a InverseBids<'a>,
    pub mesh: Mesh,
    /// The least S.
    depth: f64,
    /// At each point of the mesh.
    pub contests: Vec<Contest>,
    pub orders: Vec<usize>,
}

/// A change at one point: a constant, and then its slopes in the changes of the bids there and at the points below.
type Affine = [f64; MAX_ORDER + 1];

/// The steps that end at one point: the weights of the points that they start from, nearest first, and their lengths.
struct Stencil {
    place: f64,
    above: Weights,
    length: f64,
    below: Weights,
    climb: f64,
}

fn add_scaled(sum: &mut Affine, factor: f64, term: &Affine) {
    sum.iter_mut()
        .zip(term)
        .for_each(|(sum, term)| *sum += factor * term);
}

/// The same change, for the point below, given the change of the bid here in that point's terms.
fn lowered(change: &Affine, bid: &Affine) -> Affine {
    let mut lowered = [0.0; MAX_ORDER + 1];
    lowered[0] = change[0];
    lowered[1..MAX_ORDER].copy_from_slice(&change[2..]);
    add_scaled(&mut lowered, change[1], bid);
    lowered
}

impl<'a> Trial<'a> {
    /// Bidders with equal values tie, and the bid follows from that.
    pub fn first(problem: &'a InverseBids<'a>) -> Result<Trial<'a>> {
        let least_bid = problem.bottom.bid;
        let place_of = |value: f64| -> Result<f64> {
            problem
                .sides
                .iter()
                .map(|side| Ok(side.count * side.distribution.ln_cdf(least_bid + value)?))
                .sum()
        };
        let base = problem
            .sides
            .iter()
            .map(|side| side.floor)
            .fold(0.0, f64::max);
        let high = problem
            .sides
            .iter()
            .map(|side| side.top)
            .fold(0.0, f64::max);

        // The ends of the mesh.
        let offset = BOTTOM * problem.scale.min(high - base)
            + 64.0 * f64::EPSILON * (least_bid + base).abs();
        let mut depth = place_of(base + offset)?.min(-TOP);
        let mut first_step = (place_of(base + 2.0 * offset)? - depth)
            .clamp(-1e-12 * depth, 1e-3_f64.max(-1e-12 * depth));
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
            contests: Vec::new(),
        };
        let bidders: f64 = problem.sides.iter().map(|side| side.count).sum();
        let share = (bidders - 1.0) / bidders;
        let mut bid = 0.0;
        for stencil in trial.stencils() {
            let mut value = root(&|value| Ok(place_of(value)? - stencil.place), base, high)?;
            if problem.bottom.leader.is_some() {
                value /= 1.0 - stencil.place / 2.0;
            }
            let slope = share * (value - bid).max(offset) / (1.0 + share * stencil.climb);
            bid += stencil.climb * slope;
            trial.contests.push(problem.guess(bid, slope)?);
        }
        Ok(trial)
    }

    /// S at each point. It is 0 at the last.
    pub fn places(&self) -> Vec<f64> {
        let points = self.mesh.points();
        let share = |x: f64| 1.0 / (1.0 + x.exp());
        let last = share(points[points.len() - 1]);
        points
            .iter()
            .map(|&x| self.depth * (share(x) - last))
            .collect()
    }

    /// Whether formulas above the first order are stable at a point.
    fn is_smooth(&self, point: usize) -> bool {
        // Where β leaps, as at a gap in everyone's values, a polynomial would overshoot.
        let near = &self.contests
            [point.saturating_sub(MAX_ORDER)..self.contests.len().min(point + MAX_ORDER + 1)];
        if near
            .windows(2)
            .any(|pair| !(1.0 / MAX_LEAP..MAX_LEAP).contains(&(pair[1].slope / pair[0].slope)))
        {
            return false;
        }
        let bidders = &self.contests[point].bidders;
        if !bidders
            .iter()
            .any(|bidder| bidder.by_history > 0.5 && bidder.rate(self.contests[point].slope) > 0.5)
        {
            return true;
        }
        // Where one side's value hardly moves, as a leader's does at first, the others' values are b + β/λ′. The steps up
        // and the steps down then oscillate together if they are longer than about 2/λ′.
        let interval = point.min(self.mesh.levels().len() - 1);
        let length = self.length(interval);
        let followers = bidders.iter().filter(|bidder| bidder.by_history < 0.5);
        let sensitivity = followers.map(Bidder::sensitivity).fold(0.0, f64::max);
        length * sensitivity <= 1.0 && (self.mesh.levels()[interval] >= 2 || length < 0.1)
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

    /// Lowers each point's order to what is stable there.
    fn stable_stencils(&mut self) -> Vec<Stencil> {
        for point in 0..self.orders.len() {
            if self.orders[point] > 1 && !self.is_smooth(point) {
                self.orders[point] = 1;
            }
        }
        self.stencils()
    }

    fn stencils(&self) -> Vec<Stencil> {
        let places = self.places();
        let mut stencils = Vec::new();
        for (k, &place) in places.iter().enumerate() {
            let order = self.orders[k];
            let higher = k + 1..places.len().min(k + 1 + order);
            let lower = (k.saturating_sub(order)..k).rev();
            let above = self.mesh.history(k, higher.clone());
            let below = self.mesh.history(k, lower.clone());
            let length = higher
                .zip(&above)
                .map(|(j, weight)| weight * (places[j] - place))
                .sum();
            let climb = lower
                .zip(&below)
                .map(|(j, weight)| weight * (place - places[j]))
                .sum();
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
        let known = self.mesh.points();
        let mut contests = Vec::new();
        let mut orders = Vec::new();
        for &x in mesh.points() {
            let next = known.partition_point(|&point| point < x).max(1);
            let [low, high] = [&self.contests[next - 1], &self.contests[next]];
            let share = (x - known[next - 1]) / (known[next] - known[next - 1]);
            let mut contest = if share < 0.5 { low } else { high }.clone();
            // Hermite's cubic, from the slopes at the two ends.
            let rise = high.bid - low.bid;
            let lead =
                low.slope * self.growth(known[next - 1]) * (known[next] - known[next - 1]) - rise;
            let lag =
                rise - high.slope * self.growth(known[next]) * (known[next] - known[next - 1]);
            let bulge = ((1.0 - share) * lead + share * lag).clamp(-rise.abs(), rise.abs());
            contest.bid = low.bid + share * (rise + (1.0 - share) * bulge);
            contest.slope = low.slope + share * (high.slope - low.slope);
            contests.push(contest);
            orders.push(self.orders[next - 1].min(self.orders[next]));
        }
        Trial {
            problem: self.problem,
            mesh,
            depth: self.depth,
            contests,
            orders,
        }
    }

    /// Takes Newton steps with formulas up to this order. Says whether one was as small as `tolerance`.
    pub fn solve(&mut self, order: usize, tolerance: f64, control: &Control) -> Result<bool> {
        // A point keeps the order of the longer step that it came from, and otherwise rises to it where it can.
        for point in 0..self.orders.len() {
            let is_high = self.orders[point] > 1 || self.is_smooth(point);
            self.orders[point] = if is_high { order } else { 1 };
        }
        let mut stencils = self.stencils();
        let mut before = f64::INFINITY;
        self.descend(&stencils, control)?;
        for _ in 0..MAX_NEWTON_STEPS {
            let changes = self.newton_step(&stencils)?;
            if changes.iter().flatten().any(|change| !change.is_finite()) {
                break;
            }
            let size = changes
                .iter()
                .map(|change| change[0].abs())
                .fold(0.0, f64::max);
            // Steps that do not shrink may be jumping to and fro over a kink, or meeting a leap that has moved.
            let is_stalled = size > before / 2.0;
            before = size;
            if is_stalled {
                stencils = self.stable_stencils();
            }
            let share = if is_stalled { 0.7 } else { 1.0 };
            for (contest, [bid, slope]) in self.contests.iter_mut().zip(changes) {
                let most = MAX_GROWTH * contest.bid + tolerance;
                contest.bid = (contest.bid + share * bid)
                    .max(contest.bid / MAX_GROWTH)
                    .min(most)
                    .max(0.0);
                contest.slope = (contest.slope + share * slope).max(contest.slope / MAX_GROWTH);
            }
            self.descend(&stencils, control)?;
            if size <= tolerance {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Solves each step in turn, from the top down.
    fn descend(&mut self, stencils: &[Stencil], control: &Control) -> Result<()> {
        let last = stencils.len() - 1;
        let mut history = vec![0.0; self.problem.sides.len()];
        for (k, stencil) in stencils[..last].iter().enumerate().rev() {
            control.check()?;
            for (side, history) in history.iter_mut().enumerate() {
                let at = |j: usize| {
                    if j == last {
                        0.0
                    } else {
                        self.contests[j].bidders[side].ln_chance
                    }
                };
                let nearest = at(k + 1);
                *history = nearest
                    + (k + 1..)
                        .zip(&stencil.above)
                        .map(|(j, weight)| weight * (at(j) - nearest))
                        .sum::<f64>();
            }
            let step = Step {
                place: stencil.place,
                history: &history,
                length: stencil.length,
                climb: stencil.climb,
            };
            self.problem.step(&step, &mut self.contests[k])?;
        }
        // The last step is too short to change anything but s.
        self.contests[last] = self.contests[last - 1].clone();
        let top = &mut self.contests[last];
        top.bid += top.slope * stencils[last - 1].length;
        top.bidders
            .iter_mut()
            .for_each(|bidder| bidder.ln_chance = 0.0);
        Ok(())
    }

    /// The changes of the bid and of its slope at each point.
    fn newton_step(&self, stencils: &[Stencil]) -> Result<Vec<[f64; 2]>> {
        let sides = &self.problem.sides;
        let last = stencils.len() - 1;
        let none: Affine = [0.0; MAX_ORDER + 1];

        // Downward, everything above a point is put in terms of the bids at it and below it.
        let mut recent = vec![[none; MAX_ORDER]; sides.len()];
        let mut relations = vec![[none; 2]; last];
        for (k, stencil) in stencils[..last].iter().enumerate().rev() {
            let contest = &self.contests[k];
            let mut excess = none;
            excess[0] = self.problem.place_of(contest) - stencil.place;
            let mut response = 0.0;
            for ((side, bidder), recent) in sides.iter().zip(&contest.bidders).zip(&mut recent) {
                let mut own = none;
                own[1] = bidder.by_bid;
                for (weight, above) in stencil.above.iter().zip(&*recent) {
                    add_scaled(&mut own, bidder.by_history * weight, above);
                }
                add_scaled(&mut excess, side.count, &own);
                response += side.count * bidder.by_slope;
                recent.rotate_right(1);
                recent[0] = own;
            }
            let slope = if response > 0.0 {
                excess.map(|term| -term / response)
            } else {
                none
            };
            for (bidder, recent) in contest.bidders.iter().zip(&mut recent) {
                add_scaled(&mut recent[0], bidder.by_slope, &slope);
            }

            // The bid's own equation, as its residual and slopes.
            let mut equation = none;
            if k == 0 {
                let ln_chances = recent.iter().map(|recent| &recent[0]);
                equation = self.condition(ln_chances)?;
            } else {
                let rise = |(j, weight): (usize, &f64)| {
                    weight * (contest.bid - self.contests[k - 1 - j].bid)
                };
                equation[0] = stencil.below.iter().enumerate().map(rise).sum::<f64>()
                    - stencil.climb * contest.slope;
                equation[1] = 1.0;
                add_scaled(&mut equation, -stencil.climb, &slope);
            }
            let mut bid = lowered(&equation, &none);
            bid[1..]
                .iter_mut()
                .zip(&stencil.below)
                .for_each(|(term, weight)| *term -= weight);
            let bid = bid.map(|term| -term / equation[1]);
            relations[k] = [bid, lowered(&slope, &bid)];
            recent
                .iter_mut()
                .flatten()
                .for_each(|change| *change = lowered(change, &bid));
        }

        // Upward, the bids below are known.
        let mut known = none;
        known[0] = 1.0;
        let mut changes = Vec::new();
        for relation in relations {
            let change = relation.map(|terms| {
                terms
                    .iter()
                    .zip(&known)
                    .map(|(term, known)| term * known)
                    .sum()
            });
            known[1..].rotate_right(1);
            known[1] = change[0];
            changes.push(change);
        }
        Ok(changes)
    }

    /// What must be zero at the bottom, given the changes of each side's s there: the bid is the least that wins, or it
    /// leaves a leader's lowest type indifferent.
    fn condition<'b>(&self, changes: impl Iterator<Item = &'b Affine>) -> Result<Affine> {
        let problem = self.problem;
        let contest = &self.contests[0];
        let mut condition = [0.0; MAX_ORDER + 1];
        condition[0] = contest.bid;
        condition[1] = 1.0;
        let Some(leader) = &problem.bottom.leader else {
            return Ok(condition);
        };
        let mut ln_chance = 0.0;
        let mut change = [0.0; MAX_ORDER + 1];
        for ((side, bidder), own) in problem.sides.iter().zip(&contest.bidders).zip(changes) {
            if side.floor <= 0.0 {
                ln_chance += side.count * bidder.ln_chance;
                add_scaled(&mut change, side.count, own);
            }
        }
        let bid = leader.indifferent_bid(ln_chance)?;
        condition[0] -= bid - problem.bottom.bid;
        add_scaled(
            &mut condition,
            -problem.caution.fear(leader.value - bid)?,
            &change,
        );
        Ok(condition)
    }
}
