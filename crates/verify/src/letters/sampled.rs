//! The path of a continuous game with moves in turn. Its conditions are the solver's, so the formulas are held against
//! equilibria that were checked in numbers, at some values of the letters.

use super::{Solution, Verdict, passed};
use crate::Checked;
use crate::equilibrium::continuous::ContinuousProfile;
use selten_game::continuous::{Continuous, Decision};
use selten_math::local::value_at;
use selten_math::polynomial::Formula;
use selten_math::{Rational, Real};

/// How far apart, for their size, two floats for one logarithm may be.
const ROUNDING: f64 = 1e-12;

/// The game at one point, and its equilibria there.
pub struct Sample<'a> {
    pub point: &'a [Rational],
    pub game: &'a Continuous,
    pub equilibria: &'a [Checked<ContinuousProfile>],
}

impl Sample<'_> {
    /// Whether one of the equilibria has these choices and payoffs. `game` is the one in letters.
    pub fn has(&self, game: &Continuous, claim: &Solution<Vec<Option<Formula>>>) -> bool {
        self.equilibria
            .iter()
            .any(|own| self.is_value_of(own, game, claim))
    }

    fn is_value_of(
        &self,
        found: &ContinuousProfile,
        game: &Continuous,
        claim: &Solution<Vec<Option<Formula>>>,
    ) -> bool {
        let agree = |formula: &Formula, number: &Real| {
            let value = value_at(formula, self.point);
            value.is_some_and(|value| is_same(&value, number))
        };

        // The rules may test more with letters than with numbers, so decisions are matched by what they are.
        let mut chosen = game.decisions.iter().zip(&claim.answer);
        let is_same_path = chosen.all(|(decision, formula)| {
            let others = self.game.decisions.iter().zip(&found.choices);
            let alike = others.filter(|(other, _)| is_alike(decision, other));
            let numbers = Vec::from_iter(alike.filter_map(|(_, number)| number.as_ref()));
            match formula {
                Some(formula) => {
                    numbers.is_empty() || numbers.iter().any(|own| agree(formula, own))
                }
                None => true,
            }
        });
        let mut payoffs = claim.payoffs.iter().zip(&found.payoffs);
        is_same_path && payoffs.all(|(formula, number)| agree(formula, number))
    }
}

/// But for rounding, if one of them is approximate.
fn is_same(first: &Real, second: &Real) -> bool {
    if first.is_exact() && second.is_exact() {
        return first.compare(second).is_eq();
    }
    (first.to_f64() - second.to_f64()).abs() <= ROUNDING * (1.0 + first.to_f64().abs())
}

fn is_alike(first: &Decision, second: &Decision) -> bool {
    first.player == second.player
        && first.name == second.name
        && first.observed.len() == second.observed.len()
        && first.labels_seen().eq(second.labels_seen())
}

/// There is at least one sample.
pub fn check_samples(
    game: &Continuous,
    claim: Solution<Vec<Option<Formula>>>,
    samples: &[Sample],
) -> Verdict<Vec<Option<Formula>>> {
    if samples.is_empty() || !samples.iter().all(|own| own.has(game, &claim)) {
        return Ok(None);
    }
    passed(claim.answer, claim.payoffs, claim.conditions)
}
