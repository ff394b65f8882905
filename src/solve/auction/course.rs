//! A solution of `inverse_bids` as curves, and the bid functions that are read off them.

use super::bottom::Bottom;
use super::inverse_bids::InverseBids;
use crate::game::auction::Distribution;
use crate::math::Result;
use crate::math::numeric::{BoundaryProblem, Collocation, Curve, root};

pub(super) type Trial<'a> = Collocation<'a, InverseBids<'a>>;

/// The bid, and for each side its value and the logarithm of its cdf, along S.
pub(super) struct Courses {
    pub bids: Curve,
    pub values: Vec<Curve>,
    pub ln_chances: Vec<Curve>,
    /// S at each side's highest bid.
    pub tops: Vec<f64>,
    distributions: Vec<Distribution>,
    bottom: Bottom,
}

impl Courses {
    pub fn new(problem: &InverseBids, trial: &Trial) -> Result<Courses> {
        let sides = 0..problem.sides.len();
        let mut courses = Courses {
            bids: trial.curve(&|contest| contest.bid),
            values: sides.clone().map(|side| trial.curve(&|contest| contest.points[side].value)).collect(),
            ln_chances: sides.clone().map(|side| trial.curve(&|contest| contest.points[side].ln_chance)).collect(),
            tops: Vec::new(),
            distributions: problem.sides.iter().map(|side| side.distribution.clone()).collect(),
            bottom: problem.bottom.clone(),
        };
        courses.tops = sides.map(|side| courses.top(problem, side)).collect::<Result<_>>()?;
        Ok(courses)
    }

    pub fn state(&self, problem: &InverseBids, place: f64) -> Vec<f64> {
        let of_side =
            |side: usize| problem.sides[side].state(self.values[side].at(place), self.ln_chances[side].at(place));
        std::iter::once(self.bids.at(place)).chain((0..self.values.len()).map(of_side)).collect()
    }

    /// The value levels off as it reaches the end of its support, so the place is found from where that end's own
    /// first-order condition changes sign.
    fn top(&self, problem: &InverseBids, side: usize) -> Result<f64> {
        let (mesh, high) = (self.bids.breaks(), self.distributions[side].range().1);
        let past = mesh.partition_point(|&place| self.values[side].at(place) <= high);
        if past + 2 >= mesh.len() {
            return Ok(0.0);
        }
        let eagerness = |place: f64| {
            let mut state = self.state(problem, place);
            state[side + 1] = problem.sides[side].state(high, 0.0);
            Ok(problem.examine(&state)?.rate(side))
        };
        root(&eagerness, mesh[past.saturating_sub(2)], mesh[past + 1])
    }

    /// S at the bid of this value.
    fn place(&self, side: usize, value: f64) -> Result<f64> {
        let (distribution, top) = (&self.distributions[side], self.tops[side]);
        let ((low, high), ln_chance) = (distribution.range(), distribution.ln_cdf(value)?);
        // Where values are rare, s hardly moves with them and cannot place them.
        if ln_chance > -0.01
            && distribution.density(value.min(high - 1e-9 * (high - low)))? * distribution.scale() < 0.01
        {
            return self.values[side].reaches(value);
        }
        Ok(if ln_chance >= 0.0 { top } else { self.ln_chances[side].reaches(ln_chance)?.min(top) })
    }

    pub fn bid(&self, side: usize, value: f64) -> Result<f64> {
        if let Some(leader) = &self.bottom.leader {
            let is_rival = self.distributions[side].floor() < leader.value;
            if value <= if is_rival { self.bottom.bid } else { leader.value } {
                return Ok(self.bottom.bid);
            }
            if is_rival && value < self.values[side].at(f64::NEG_INFINITY) {
                return Ok(leader.rival_bid(value)?.max(self.bottom.bid));
            }
        }
        Ok(self.bids.at(self.place(side, value)?).max(self.bottom.bid))
    }

    pub fn chance(&self, side: usize, value: f64) -> Result<f64> {
        let (place, ln_chance) = (self.place(side, value)?, self.distributions[side].ln_cdf(value)?);
        let own = self.ln_chances[side].at(place);
        let ln_win = match &self.bottom.leader {
            Some(leader) if value == leader.value && !ln_chance.is_finite() => {
                leader.ln_least_chance(self.bottom.bid)?
            }
            // Below the mesh, the others fall away in proportion.
            None if ln_chance < own - 1e-6 && place == self.bids.breaks()[0] => (place - own) * ln_chance / own,
            _ => place - own,
        };
        Ok(ln_win.exp().min(1.0))
    }
}
