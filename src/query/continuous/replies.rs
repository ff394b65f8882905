//! Replies to continuous moves as formulas. A user's function is run on variables, and the solver's own can be too.

use std::cmp::Ordering;
use std::sync::{Arc, OnceLock};

use super::profiles::{
    Given, action_value, at_once, is_reached_after, made_with, name_with, parts_seen,
};
use crate::bail;
use crate::diagnostic::{SourceResult, Status};
use crate::runtime::eval::Context;
use crate::runtime::value::{Obstacle, Signs, Value, not_plain};
use selten_game::continuous::{Continuous, Decision, variable};
use selten_math::polynomial::{Formula, Multivariate};
use selten_math::{Error, Rational, Real};
use selten_solve::continuous::{WholeReplies, reply};
use selten_verify::continuous::{Rule, Step, within_intervals};
use selten_verify::equilibrium::continuous::ContinuousProfile;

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
        rules.push(rule(cx, game, decision, &|name| {
            given.formula(decision, name)
        })?);
    }
    Ok(rules)
}

/// Of any number that is read off the name of a decision's set.
pub fn rule(
    cx: &Context,
    game: &Continuous,
    decision: usize,
    read: &dyn Fn(&Value) -> SourceResult<Formula>,
) -> SourceResult<Rule> {
    let own = &game.decisions[decision];
    let signs = Arc::<Signs>::default();
    let seen = own.numbers_seen().map(variable).map(Formula::variable);
    let name = name_with(own, seen.map(|own| Value::symbolic(own, Some(&signs))));
    let trace = |known: &[_]| traced(&signs, known, || read(&name));
    Ok(Rule::unfold(game, decision, &trace, &cx.control)?)
}

/// One player's strategy in an equilibrium, as a function of the information set.
pub struct Solved {
    played: ContinuousProfile,
    player: usize,
    /// They are worked out when the function is first run on variables.
    rules: OnceLock<Vec<Rule>>,
}

impl Solved {
    pub fn new(played: &ContinuousProfile, player: usize) -> Solved {
        Solved {
            played: played.clone(),
            player,
            rules: OnceLock::new(),
        }
    }

    pub fn at(&self, cx: &Context, game: &Continuous, set: &Value) -> SourceResult<Value> {
        let (decision, seen) = Moves::at(game, self.player, set)?;
        let moves = made_with(game, decision).into_iter();
        let actions = moves.map(|decision| self.action(cx, decision, &seen));
        actions.collect::<SourceResult<_>>().map(at_once)
    }

    fn action(&self, cx: &Context, decision: usize, seen: &Moves) -> SourceResult<Value> {
        let game = seen.game;
        let own = &game.decisions[decision];
        if let Some(numbers) = seen.numbers() {
            let choice = reply(game, &self.played, decision, &numbers, &cx.control)?;
            return Ok(action_value(own, &choice));
        }

        let rules = match self.rules.get() {
            Some(rules) => rules,
            None => {
                let rules = WholeReplies::new(game, &self.played.choices, &cx.control).rules()?;
                self.rules.get_or_init(|| rules)
            }
        };
        let choice = seen.follow(&rules[decision])?;
        Ok(match own.actions() {
            Some(_) => action_value(own, &choice.real()?),
            None => choice,
        })
    }
}

/// The continuous moves that a decision has seen, as values.
pub struct Moves<'a> {
    game: &'a Continuous,
    own: &'a Decision,
    moves: Vec<&'a Value>,
}

impl<'a> Moves<'a> {
    /// Those in the name of a player's set, with the first decision that is made there.
    pub fn at(
        game: &'a Continuous,
        player: usize,
        set: &'a Value,
    ) -> SourceResult<(usize, Moves<'a>)> {
        for decision in game.decisions_of(player) {
            let own = &game.decisions[decision];
            let Some(moves) = parts_seen(own, set) else {
                continue;
            };
            let seen = Moves { game, own, moves };
            if seen.meet_conditions()? {
                return Ok((decision, seen));
            }
        }
        bail!(
            "{} is not an information set of {}",
            set.brief(),
            game.players[player]
        )
    }

    /// What a rule gives after them, where some are formulas.
    pub fn follow(&self, rule: &Rule) -> SourceResult<Value> {
        self.require_within_intervals()?;
        let choice = rule.choice(|test| self.sign(test))?;
        self.value(choice.ok_or_else(not_plain)?)
    }

    /// Nothing if one is a formula.
    pub fn numbers(&self) -> Option<Vec<Real>> {
        self.moves.iter().map(|own| own.real().ok()).collect()
    }

    /// Whether the tests in the rules lead to the decision after them.
    fn meet_conditions(&self) -> SourceResult<bool> {
        if let Some(numbers) = self.numbers() {
            return Ok(is_reached_after(self.own, &numbers));
        }
        for (test, sign) in &self.own.conditions {
            if self.sign(test)? != *sign {
                return Ok(false);
            }
        }
        Ok(true)
    }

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
