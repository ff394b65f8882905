//! Some equilibria of moves that are too many for algebra, by Newton's method on the first-order conditions.
//! (Qi and Sun, "A nonsmooth version of Newton's method", 1993).
//!
//! It works in the unit cube, where each action is a share of the way up its range.

use super::cells::Moves;
use super::curved;
use super::joint::unless_too_hard;
use super::piecewise::Point;
use super::solver::{Solver, action};
use crate::set::Reason;
use selten_game::continuous::{Continuous, Node, PARAMETER, variable};
use selten_math::algebraic::rational_between;
use selten_math::polynomial::Formula;
use selten_math::{Rational, Result};
use selten_verify::continuous::nearby;

/// The shortest fraction that lies this near to a share is tried in its place.
const BLUR: f64 = 1e-12;

impl Solver<'_> {
    /// Each is exact if a short fraction near it is an equilibrium.
    pub(super) fn numerically(&mut self, moves: Moves) -> Result<Vec<Point>> {
        self.doubt = Some(Reason::Numerical);
        let mut ranges = Vec::new();
        for &decision in moves.decisions {
            ranges.push(self.range(decision, moves.history)?);
        }
        let mut floats = self.in_floats(moves)?;
        let has_top = Vec::from_iter(ranges.iter().map(|ends| ends.high.is_some()));
        let mut points = Vec::new();
        for shares in curved::numerically(
            &has_top,
            &mut |shares| floats.marginals(shares),
            self.scope.control,
        )? {
            let values = ranges.iter().zip(shares);
            let values = values.map(|(ends, share)| ends.along(&shortest_near(share).into()));
            points.extend(self.polished(moves, values.collect())?);
        }
        Ok(points)
    }

    /// The equilibrium that these values are, or are near to.
    fn polished(&mut self, moves: Moves, values: Vec<Formula>) -> Result<Option<Point>> {
        let (holds, reliance) = self.apart(|solver| solver.is_equilibrium(moves, &values));
        if unless_too_hard(holds)? == Some(true) && reliance.is_exact() {
            return self.point(moves, values);
        }
        if unless_too_hard(self.is_nearly_equilibrium(moves, &values))? != Some(true) {
            return Ok(None);
        }
        let Some((mut values, mut payoffs)) = self.point(moves, values)? else {
            return Ok(None);
        };
        for number in values.iter_mut().chain(&mut payoffs) {
            *number = self.scope.rounded(number)?;
        }
        Ok(Some((values, payoffs)))
    }

    fn in_floats<'m>(&mut self, moves: Moves<'m>) -> Result<FloatStage<'m>>
    where
        Self: 'm,
    {
        let mut values = vec![0.0; variable(moves.history.len())];
        values[PARAMETER] = self.scope.values[PARAMETER]
            .as_ref()
            .map_or(0.0, |own| own.to_f64());
        for (decision, choice) in moves.history.iter().enumerate() {
            if let Some(choice) = choice {
                values[variable(decision)] = self.scope.real(choice)?.to_f64();
            }
        }
        let mut ranges = Vec::new();
        for &decision in moves.decisions {
            let ends = self.range(decision, moves.history)?;
            let high = ends.high.map(|high| self.scope.real(&high)).transpose()?;
            ranges.push((
                self.scope.real(&ends.low)?.to_f64(),
                high.map(|own| own.to_f64()),
            ));
        }
        Ok(FloatStage {
            game: self.game,
            moves,
            ranges,
            values,
        })
    }
}

fn shortest_near(share: f64) -> Rational {
    let [low, high] = [share - BLUR, share + BLUR].map(|end| nearby(&end.into()).into());
    rational_between(&low, &high).unwrap_or_default()
}

/// A stage in floats.
struct FloatStage<'a> {
    game: &'a Continuous,
    moves: Moves<'a>,
    ranges: Vec<(f64, Option<f64>)>,
    /// By variable.
    values: Vec<f64>,
}

impl FloatStage<'_> {
    /// They are not numbers where the payoffs are undefined.
    fn marginals(&mut self, shares: &[f64]) -> Result<Vec<f64>> {
        let Moves {
            root,
            decisions,
            history,
        } = self.moves;
        for ((&decision, &(low, high)), share) in decisions.iter().zip(&self.ranges).zip(shares) {
            self.values[variable(decision)] =
                low + share * high.map_or(1.0 / (1.0 - share), |high| high - low);
        }
        let values = &self.values;
        let leaves = self
            .game
            .leaves(root, &|own| action(history, own), &mut |test| {
                Ok(test
                    .at_f64(values)
                    .partial_cmp(&0.0)
                    .unwrap_or(std::cmp::Ordering::Equal))
            })?;
        let Some(leaves) = leaves else {
            return Ok(vec![f64::NAN; decisions.len()]);
        };
        let mut marginals = vec![0.0; decisions.len()];
        for (reach, leaf) in leaves {
            let Node::Leaf(payoffs) = &self.game.nodes[leaf] else {
                continue;
            };
            for (marginal, &decision) in marginals.iter_mut().zip(decisions) {
                let payoff = &payoffs[self.game.decisions[decision].player];
                *marginal += reach.at_f64(values) * payoff.slope_at(values, variable(decision))
                    + reach.slope_at(values, variable(decision)) * payoff.at_f64(values);
            }
        }
        Ok(marginals)
    }
}
