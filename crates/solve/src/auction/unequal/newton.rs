//! The linear equations of a Newton step on the mesh, solved by a sweep each way.
//!
//! Each s depends on the points above it and each bid on those below, so the equations are banded. The sweep down
//! eliminates everything above a point, and the sweep up substitutes the bids that are then known.

use super::boundary::{Stencil, Trial};
use super::inverse_bids::Node;
use selten_math::Result;
use selten_math::numeric::MAX_ORDER;

/// A change at one point: a constant, and then its slopes in the changes of the bids there and at the points below.
type Affine = [f64; MAX_ORDER + 1];

const ZERO: Affine = [0.0; MAX_ORDER + 1];

/// The changes of one side's s at the points that were last swept, nearest first.
type Recent = [Affine; MAX_ORDER];

/// What a Newton step adds at one point.
pub struct Change {
    pub bid: f64,
    pub slope: f64,
}

pub fn newton_step(trial: &Trial, stencils: &[Stencil]) -> Result<Vec<Change>> {
    // Downward, the changes of the bid and the slope at each point are put in terms of the bids below it.
    let last = stencils.len() - 1;
    let mut recent = vec![[ZERO; MAX_ORDER]; trial.problem.sides.len()];
    let mut relations = vec![[ZERO; 2]; last];
    for (point, stencil) in stencils[..last].iter().enumerate().rev() {
        let slope = slope_change(trial, &trial.nodes[point], stencil, &mut recent);
        let equation = match point {
            0 => bottom_condition(trial, &recent)?,
            _ => bid_equation(trial, point, stencil, &slope),
        };

        // Solve that for the bid here, and eliminate it from all that is carried down.
        let mut bid = lowered(&equation, &ZERO);
        for (term, weight) in bid[1..].iter_mut().zip(&stencil.below) {
            *term -= weight;
        }
        let bid = bid.map(|term| -term / equation[1]);
        relations[point] = [bid, lowered(&slope, &bid)];
        for change in recent.iter_mut().flatten() {
            *change = lowered(change, &bid);
        }
    }

    // Upward, the bids below are known.
    let mut known = ZERO;
    known[0] = 1.0;
    let mut changes = Vec::with_capacity(last);
    for [bid, slope] in &relations {
        let change = Change {
            bid: evaluate(bid, &known),
            slope: evaluate(slope, &known),
        };
        known[1..].rotate_right(1);
        known[1] = change.bid;
        changes.push(change);
    }
    Ok(changes)
}

/// The change of β that makes the s add up to S at a node. Those of the s themselves go to the front of `recent`.
fn slope_change(trial: &Trial, node: &Node, stencil: &Stencil, recent: &mut [Recent]) -> Affine {
    // How each s changes while β stays.
    let mut excess = ZERO;
    excess[0] = trial.problem.place_of(node) - stencil.place;
    let mut response = 0.0;
    let sides = trial.problem.sides.iter().zip(&node.bidders);
    for ((side, bidder), recent) in sides.zip(&mut *recent) {
        let mut own = ZERO;
        own[1] = bidder.by_bid;
        for (weight, above) in stencil.above.iter().zip(&*recent) {
            add_scaled(&mut own, bidder.by_history * weight, above);
        }
        add_scaled(&mut excess, side.count, &own);
        response += side.count * bidder.by_slope;
        recent.rotate_right(1);
        recent[0] = own;
    }

    // β takes up the excess, and moves each s with it.
    let slope = if response > 0.0 {
        excess.map(|term| -term / response)
    } else {
        ZERO
    };
    for (bidder, recent) in node.bidders.iter().zip(recent) {
        add_scaled(&mut recent[0], bidder.by_slope, &slope);
    }
    slope
}

/// The step up to a point's bid, as what must be zero, but for the changes of the bids that the step starts from.
fn bid_equation(trial: &Trial, point: usize, stencil: &Stencil, slope: &Affine) -> Affine {
    let node = &trial.nodes[point];
    let mut rise = 0.0;
    for (weight, below) in stencil.below.iter().zip(trial.nodes[..point].iter().rev()) {
        rise += weight * (node.bid - below.bid);
    }
    let mut equation = ZERO;
    equation[0] = rise - stencil.climb * node.slope;
    equation[1] = 1.0;
    add_scaled(&mut equation, -stencil.climb, slope);
    equation
}

/// What must be zero at the bottom: the bid is the least that wins, or it leaves a leader's lowest type indifferent.
fn bottom_condition(trial: &Trial, recent: &[Recent]) -> Result<Affine> {
    let problem = trial.problem;
    let node = &trial.nodes[0];
    let mut condition = ZERO;
    condition[0] = node.bid;
    condition[1] = 1.0;
    let Some(leader) = &problem.bottom.leader else {
        return Ok(condition);
    };

    // The leader's chance to win is that of beating the sides whose values start lower.
    let mut ln_chance = 0.0;
    let mut change = ZERO;
    for ((side, bidder), recent) in problem.sides.iter().zip(&node.bidders).zip(recent) {
        if side.floor <= 0.0 {
            ln_chance += side.count * bidder.ln_chance;
            add_scaled(&mut change, side.count, &recent[0]);
        }
    }

    // The indifferent bid rises with the logarithm of that chance at the rate of the margin.
    let bid = leader.indifferent_bid(ln_chance)?;
    let margin = problem.risk.fear_of_ruin(leader.value - bid)?;
    condition[0] -= bid - problem.bottom.bid;
    add_scaled(&mut condition, -margin, &change);
    Ok(condition)
}

fn add_scaled(sum: &mut Affine, factor: f64, terms: &Affine) {
    for (sum, term) in sum.iter_mut().zip(terms) {
        *sum += factor * term;
    }
}

/// The same change, for the point below, given the change of the bid here in that point's terms.
fn lowered(change: &Affine, bid: &Affine) -> Affine {
    let mut lowered = ZERO;
    lowered[0] = change[0];
    lowered[1..MAX_ORDER].copy_from_slice(&change[2..]);
    add_scaled(&mut lowered, change[1], bid);
    lowered
}

fn evaluate(terms: &Affine, known: &Affine) -> f64 {
    terms
        .iter()
        .zip(known)
        .map(|(term, known)| term * known)
        .sum()
}
