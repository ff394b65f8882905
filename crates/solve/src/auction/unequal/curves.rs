//! A solution of `boundary` as curves, and the bid functions that are read off them.

use super::bottom::Bottom;
use super::boundary::Trial;
use super::inverse_bids::InverseBids;
use selten_game::auction::Distribution;
use selten_math::Result;
use selten_math::numeric::{Curve, root};

/// The weight of the value in a rank, for each spread of values.
const VALUE_WEIGHT: f64 = 1e-2;

/// Along the mesh: S and the bid, and the types that make it.
pub struct BidCurves {
    places: Curve,
    bids: Curve,
    sides: Vec<TypeCurves>,
    bottom: Bottom,
}

/// Those of one side.
struct TypeCurves {
    distribution: Distribution,
    values: Curve,
    ln_chances: Curve,
    ranks: Curve,
    /// Where it makes its highest bid.
    top: f64,
}

/// A measure of a type that rises briskly both where values are rare, so that s hardly moves, and where they are crowded.
pub fn rank(distribution: &Distribution, value: f64, ln_chance: f64) -> f64 {
    ln_chance + VALUE_WEIGHT * value / distribution.scale()
}

impl BidCurves {
    pub fn new(trial: &Trial) -> Result<BidCurves> {
        // The mesh fits all the curves at once, since they share its weights.
        let problem = trial.problem;
        let bids = trial.nodes.iter().map(|node| node.bid).collect();
        let mut lists = vec![trial.places(), bids];
        for (index, side) in problem.sides.iter().enumerate() {
            let mut values = Vec::new();
            let mut ln_chances = Vec::new();
            let mut ranks = Vec::new();
            for node in &trial.nodes {
                let ln_chance = node.bidders[index].ln_chance;
                values.push(node.value(index));
                ln_chances.push(ln_chance);
                ranks.push(rank(side.distribution, node.value(index), ln_chance));
            }
            lists.extend([values, ln_chances, ranks]);
        }

        // Take them back in the same order.
        let mut fitted = trial.mesh.curves(lists).into_iter();
        let mut next = || fitted.next().expect("each list has its curve");
        let mut curves = BidCurves {
            places: next(),
            bids: next(),
            sides: Vec::new(),
            bottom: problem.bottom.clone(),
        };
        for side in &problem.sides {
            curves.sides.push(TypeCurves {
                distribution: side.distribution.clone(),
                values: next(),
                ln_chances: next(),
                ranks: next(),
                top: 0.0,
            });
        }

        for side in 0..problem.sides.len() {
            curves.sides[side].top = curves.top(problem, side)?;
        }
        Ok(curves)
    }

    /// The value levels off as it reaches the end of its support, so the place is found from that end's own first-order
    /// condition.
    fn top(&self, problem: &InverseBids, own: usize) -> Result<f64> {
        let mesh = self.bids.breaks();
        let last = mesh[mesh.len() - 1];
        if self.excess_rate(problem, own, last)? <= 0.0 {
            return Ok(last);
        }
        root(
            &|point| self.excess_rate(problem, own, point),
            mesh[0],
            last,
        )
    }

    /// By how much the others' rates would add up to more than 1, were β the margin of this side's highest value.
    fn excess_rate(&self, problem: &InverseBids, own: usize, point: f64) -> Result<f64> {
        let bid = self.bids.at(point);
        let gain = (problem.sides[own].top - bid).max(0.0);
        let slope = problem.risk.fear_of_ruin(gain)?;
        let mut excess = -1.0;
        for (side, types) in problem.sides.iter().zip(&self.sides) {
            let value = types.values.at(point).min(side.top);
            let margin = problem.risk.fear_of_ruin((value - bid).max(0.0))?;
            if margin > slope {
                excess += side.count * (1.0 - slope / margin);
            }
        }
        Ok(excess)
    }

    /// Where along the mesh a value makes its bid.
    fn point(&self, side: usize, value: f64) -> Result<f64> {
        let types = &self.sides[side];
        let distribution = &types.distribution;
        if value >= distribution.range().1 {
            return Ok(types.top);
        }
        let ln_chance = distribution.ln_cdf(value)?;
        let rank = rank(distribution, value - self.bottom.bid, ln_chance);
        Ok(types.ranks.reaches(rank)?.min(types.top))
    }

    pub fn bid(&self, side: usize, value: f64) -> Result<f64> {
        let types = &self.sides[side];
        let least = self.bottom.bid;
        if let Some(leader) = &self.bottom.leader {
            let is_rival = types.distribution.floor() < leader.value;
            let lowest_winner = if is_rival { least } else { leader.value };
            if value <= lowest_winner {
                return Ok(least);
            }

            // Below the mesh, a rival's bid leaves the leader's lowest type indifferent.
            if is_rival && value - least < types.values.at(f64::NEG_INFINITY) {
                return Ok(leader.rival_bid(value)?.max(least));
            }
        }
        Ok(least + self.bids.at(self.point(side, value)?).max(0.0))
    }

    pub fn win_chance(&self, side: usize, value: f64) -> Result<f64> {
        // S without the bidder's own s is that of the rivals.
        let types = &self.sides[side];
        let point = self.point(side, value)?;
        let ln_chance = types.distribution.ln_cdf(value)?;
        let own = types.ln_chances.at(point);
        let ln_rivals = self.places.at(point) - own;

        let ln_win = match &self.bottom.leader {
            Some(leader) if value == leader.value && !ln_chance.is_finite() => {
                leader.ln_least_chance(self.bottom.bid)?
            }
            // Below the mesh, the others fall away in proportion.
            None if ln_chance < own - 1e-6 && point == self.bids.breaks()[0] => {
                ln_rivals * ln_chance / own
            }
            _ => ln_rivals,
        };
        Ok(ln_win.exp().min(1.0))
    }
}
