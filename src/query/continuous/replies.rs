//! Replies to continuous moves as formulas. A user's function is run on variables, and the solver's own can be too.

use std::cmp::Ordering;
use std::sync::{Arc, OnceLock};

use super::profiles::{Given, action_value, name_with, parts_seen};
use crate::diagnostic::{SourceResult, Status};
use crate::runtime::eval::Context;
use crate::runtime::value::{Obstacle, Signs, Value, not_plain};
use selten_game::continuous::{Continuous, Decision, variable};
use selten_math::polynomial::{Formula, Multivariate};
use selten_math::{Error, Rational, Real};
use selten_solve::continuous::WholeReplies;
use selten_verify::continuous::{Rule, Step, within_intervals};

/// What some steps come to, given the signs of some polynomials. Their errors wait until they are run on numbers.
pub fn traced(
    signs: &Signs,
    known: &[(Multivariate, Ordering)],
    steps: impl FnOnce() -> SourceResult<Formula>,
) -> selten_math::Result<Step> {
    match signs.assuming(known, steps) {
        (Err(error), _) if error.status == Status::Stopped => Err(Error::Stopped),
        (_, Some(Obstacle::Question(test))) => Ok(Step::Question(test)),
        (Ok(choice), None) => Ok(Step::Choice(choice)),
        _ => Ok(Step::Unknown),
    }
}

/// By decision. Those who see no continuous move are left to be asked, and so is the player who is `absent`.
pub fn rules(
    cx: &Context,
    game: &Continuous,
    given: &Given,
    absent: Option<usize>,
) -> SourceResult<Vec<Rule>> {
    let mut rules = Vec::new();
    for (decision, own) in game.decisions.iter().enumerate() {
        if own.numbers_seen().next().is_none() || absent == Some(own.player) {
            rules.push(Rule::Unknown);
            continue;
        }
        let signs = Arc::<Signs>::default();
        let seen = own.numbers_seen().map(variable).map(Formula::variable);
        let name = name_with(own, seen.map(|own| Value::symbolic(own, Some(&signs))));
        let trace = |known: &[_]| traced(&signs, known, || given.formula(decision, &name));
        rules.push(Rule::unfold(game, decision, &trace, &cx.control)?);
    }
    Ok(rules)
}

/// The replies of one equilibrium, which are worked out when they are first asked for.
#[derive(Default)]
pub struct SolvedReplies(OnceLock<Vec<Rule>>);

impl SolvedReplies {
    /// What is chosen at a decision after moves that are formulas. Nothing if the set is not one of the decision's.
    pub fn at(
        &self,
        cx: &Context,
        game: &Continuous,
        played: &[Option<Real>],
        decision: usize,
        set: &Value,
    ) -> SourceResult<Option<Value>> {
        let own = &game.decisions[decision];
        let Some(moves) = parts_seen(own, set) else {
            return Ok(None);
        };
        let seen = Moves { game, own, moves };
        for (test, sign) in &own.conditions {
            if seen.sign(test)? != *sign {
                return Ok(None);
            }
        }
        seen.require_within_intervals()?;

        let rules = match self.0.get() {
            Some(rules) => rules,
            None => {
                let rules = WholeReplies::new(game, played, &cx.control).rules()?;
                self.0.get_or_init(|| rules)
            }
        };
        let choice = rules[decision].choice(|test| seen.sign(test))?;
        let choice = seen.value(choice.ok_or_else(not_plain)?)?;
        Ok(Some(match own.actions() {
            Some(_) => action_value(own, &choice.real()?),
            None => choice,
        }))
    }
}

/// The continuous moves that a decision has seen, as values.
struct Moves<'a> {
    game: &'a Continuous,
    own: &'a Decision,
    moves: Vec<&'a Value>,
}

impl Moves<'_> {
    fn value(&self, formula: &Formula) -> SourceResult<Value> {
        // The values may hold the same variables, so those of the formula are first moved out of their way.
        let offset = variable(self.game.decisions.len());
        let variables = formula.variables();
        let mut result = formula.renamed(&|k| k + offset);
        let mut symbolic = &Value::from(Rational::ZERO);
        for (earlier, &value) in self.own.numbers_seen().zip(&self.moves) {
            if variables.contains(&variable(earlier)) {
                result = result.substitute(variable(earlier) + offset, &value.formula()?)?;
                if matches!(value, Value::Formula(_)) {
                    symbolic = value;
                }
            }
        }
        Ok(Value::derived(result, [symbolic, symbolic]))
    }

    fn sign(&self, test: &Multivariate) -> SourceResult<Ordering> {
        match &self.value(&test.clone().into())? {
            Value::Formula(symbolic) => symbolic.sign(),
            number => Ok(number.rational()?.sign()),
        }
    }

    /// The formulas hold only of moves that can be made, as the moves' own variables do.
    fn require_within_intervals(&self) -> SourceResult<()> {
        let mut pairs = self.own.numbers_seen().zip(&self.moves);
        let is_own = |(earlier, value): (usize, &&Value)| {
            value.formula().ok() == Some(Formula::variable(variable(earlier)))
        };
        if pairs.all(is_own) {
            return Ok(());
        }
        for margin in within_intervals(self.game, self.own.numbers_seen()).nonnegative {
            if self.sign(&margin)?.is_lt() {
                return Err(not_plain());
            }
        }
        Ok(())
    }
}
