//! A solution of `boundary` as curves, and the bid functions that are read off them.

use super::bottom::Bottom;
use super::boundary::Trial;
use super::inverse_bids::{InverseBids, Side};
use selten_game::auction::Distribution;
use selten_math::Result;
use selten_math::numeric::{Curve, root};

/// The weight of the value in a rank, for each spread of values.
const VALUE_WEIGHT: f64 = 1e-2;

/// Along the mesh: S and the bid, and what each side does.
pub(super) struct Courses {
    places: Curve,
    bids: Curve,
    sides: Vec<Course>,
    bottom: Bottom,
}

struct Course {
    distribution: Distribution,
    values: Curve,
    ln_chances: Curve,
    ranks: Curve,
    /// Where it makes its highest bid.
    top: f64,
}

/// A measure of a type that rises briskly both where values are rare, so that s hardly moves, and where they are crowded.
pub(super) fn rank(distribution: &Distribution, value: f64, ln_chance: f64) -> f64 {
    ln_chance + VALUE_WEIGHT * value / distribution.scale()
}

impl Courses {
    pub fn new(trial: &Trial) -> Result<Courses> {
        let problem = trial.problem;
        let mut lists = vec![
            trial.places(),
            trial.contests.iter().map(|contest| contest.bid).collect(),
        ];
        for (k, Side { distribution, .. }) in problem.sides.iter().enumerate() {
            let values = Vec::from_iter(trial.contests.iter().map(|contest| contest.value(k)));
            let ln_chances = Vec::from_iter(
                trial
                    .contests
                    .iter()
                    .map(|contest| contest.bidders[k].ln_chance),
            );
            let ranks = values
                .iter()
                .zip(&ln_chances)
                .map(|(&value, &own)| rank(distribution, value, own))
                .collect();
            lists.extend([values, ln_chances, ranks]);
        }
        let mut curves = trial.mesh.curves(lists).into_iter();
        let mut next = || curves.next().expect("each list has its curve");
        let mut courses = Courses {
            places: next(),
            bids: next(),
            sides: Vec::new(),
            bottom: problem.bottom.clone(),
        };
        for side in &problem.sides {
            let distribution = side.distribution.clone();
            courses.sides.push(Course {
                distribution,
                values: next(),
                ln_chances: next(),
                ranks: next(),
                top: 0.0,
            });
        }
        for side in 0..problem.sides.len() {
            courses.sides[side].top = courses.top(problem, side)?;
        }
        Ok(courses)
    }

    /// The value levels off as it reaches the end of its support, so the place is found from that end's own first-order
    /// condition: with β at its margin, the others' rates add up to 1.
    fn top(&self, problem: &InverseBids, own: usize) -> Result<f64> {
        let crowding = |point: f64| {
            let bid = self.bids.at(point);
            let margin = problem
                .caution
                .fear((problem.sides[own].top - bid).max(0.0))?;
            let mut rates = -1.0;
            for (side, course) in problem.sides.iter().zip(&self.sides) {
                let other = problem
                    .caution
                    .fear((course.values.at(point).min(side.top) - bid).max(0.0))?;
                if other > margin {
                    rates += side.count * (1.0 - margin / other);
                }
            }
            Ok(rates)
        };
        let mesh = self.bids.breaks();
        let last = mesh[mesh.len() - 1];
        if crowding(last)? <= 0.0 {
            return Ok(last);
        }
        root(&crowding, mesh[0], last)
    }

    /// Where along the mesh a value makes its bid.
    fn point(&self, side: usize, value: f64) -> Result<f64> {
        let Course {
            distribution,
            ranks,
            top,
            ..
        } = &self.sides[side];
        if value >= distribution.range().1 {
            return Ok(*top);
        }
        let rank = rank(
            distribution,
            value - self.bottom.bid,
            distribution.ln_cdf(value)?,
        );
        Ok(ranks.reaches(rank)?.min(*top))
    }

    pub fn bid(&self, side: usize, value: f64) -> Result<f64> {
        let course = &self.sides[side];
        let least = self.bottom.bid;
        if let Some(leader) = &self.bottom.leader {
            let is_rival = course.distribution.floor() < leader.value;
            if value <= if is_rival { least } else { leader.value } {
                return Ok(least);
            }
            if is_rival && value - least < course.values.at(f64::NEG_INFINITY) {
                return Ok(leader.rival_bid(value)?.max(least));
            }
        }
        Ok(least + self.bids.at(self.point(side, value)?).max(0.0))
    }

    pub fn chance(&self, side: usize, value: f64) -> Result<f64> {
        let course = &self.sides[side];
        let point = self.point(side, value)?;
        let ln_chance = course.distribution.ln_cdf(value)?;
        let own = course.ln_chances.at(point);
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
