//! Playing pure strategies out.

use std::cmp::Ordering;

use super::{ROUNDING, nearby};
use selten_game::continuous::{Continuous, Node, PARAMETER, branch, variable};
use selten_math::algebraic::sign_at;
use selten_math::polynomial::{Formula, Multivariate, Polynomial};
use selten_math::{Control, Error, Rational, Real, Result};

/// How many times as far as the action that is taken an interval without a top is searched.
const WINDOW: usize = 4;

/// What is chosen at a decision after the continuous moves that it has seen. A finite action is its number.
pub type Strategy<'a> = &'a dyn Fn(usize, &[Real]) -> Result<Real>;

/// Strategies, in the subgame that starts at `root` after the moves of `history`.
#[derive(Clone)]
pub struct Profile<'a> {
    pub(super) game: &'a Continuous,
    pub(super) strategy: Strategy<'a>,
    pub(super) control: &'a Control,
    pub(super) root: usize,
    pub(super) history: Vec<Option<Real>>,
    /// Its value, if the game has one.
    pub(super) parameter: Option<Real>,
}

pub(super) struct Play {
    /// By decision, if it is reached.
    pub actions: Vec<Option<Real>>,
    /// The leaves that are reached, each with its probability. If a decision is watched, only those after it.
    leaves: Vec<(usize, Rational)>,
    /// The tests on the way, as polynomials in the watched decision.
    pub tests: Vec<Polynomial>,
}

impl Play {
    /// The probability of its leaves.
    pub fn reach(&self) -> Rational {
        self.leaves.iter().map(|(_, chance)| chance).sum()
    }
}

impl<'a> Profile<'a> {
    pub fn new(game: &'a Continuous, strategy: Strategy<'a>, control: &'a Control) -> Profile<'a> {
        Profile {
            game,
            strategy,
            control,
            root: 0,
            history: vec![None; game.decisions.len()],
            parameter: None,
        }
    }

    /// For a game whose formulas hold a parameter.
    pub fn with_parameter(mut self, value: Real) -> Profile<'a> {
        self.parameter = Some(value);
        self
    }

    /// By decision, if it is reached.
    pub fn actions(&self) -> Result<Vec<Option<Real>>> {
        Ok(self.play(None, None)?.actions)
    }

    /// Whether the profile is in the game, which it is unless a payoff is undefined.
    pub fn is_defined(&self) -> Result<bool> {
        Ok(self.total(&self.play(None, None)?, 0, None)?.is_some())
    }

    /// The leaves that are reached, each with its probability.
    pub fn leaves(&self) -> Result<Vec<(usize, Rational)>> {
        Ok(self.play(None, None)?.leaves)
    }

    /// What each player expects, and whether something was rounded on the way.
    pub fn payoffs(&self) -> Result<(Vec<Rational>, bool)> {
        let play = self.play(None, None)?;
        let mut payoffs = Vec::new();
        let mut is_rounded = self.is_rounded(&play.actions);
        for player in 0..self.game.players.len() {
            let total = self.total(&play, player, None)?.ok_or_else(undefined)?;
            is_rounded |= !total.is_rational();
            payoffs.push(near(&total)?);
        }
        Ok((payoffs, is_rounded))
    }

    /// Follows the strategies, but takes the `forced` action at the `watched` decision if there is one.
    pub(super) fn play(&self, watched: Option<usize>, forced: Option<Real>) -> Result<Play> {
        self.control.check()?;
        let mut actions = self.history.clone();
        if let Some(decision) = watched {
            actions[decision] = forced;
        }

        // Each node waits with its probability, and with whether the leaves after it count.
        let mut leaves = Vec::new();
        let mut tests = Vec::new();
        let mut pending = vec![(self.root, Rational::ONE, watched.is_none())];
        while let Some((node, reach, counts)) = pending.pop() {
            match &self.game.nodes[node] {
                Node::Leaf(_) | Node::Undefined => leaves.extend(counts.then_some((node, reach))),
                Node::Test(test, children) => {
                    let sign = self.sign(test, &actions, watched, &mut tests)?;
                    pending.push((branch(children, sign), reach, counts));
                }
                Node::Chance(children) => {
                    for (chance, child) in children {
                        let reach = &reach * self.number(chance, &actions)?;
                        pending.extend(reach.is_positive().then_some((*child, reach, counts)));
                    }
                }
                Node::Move(decision, children) => {
                    let action = self.choose(*decision, &mut actions)?;
                    let child = match children[..] {
                        [only] => only,
                        _ => children[action.to_f64() as usize],
                    };
                    pending.push((child, reach, counts || watched == Some(*decision)));
                }
            }
        }
        Ok(Play {
            actions,
            leaves,
            tests,
        })
    }

    /// The sign of a test, which is added to `tests`. It is zero if only rounding keeps it from that.
    fn sign(
        &self,
        test: &Multivariate,
        actions: &[Option<Real>],
        watched: Option<usize>,
        tests: &mut Vec<Polynomial>,
    ) -> Result<Ordering> {
        let along = self.function(&test.clone().into(), actions, watched)?;
        let own = watched.map(variable);
        let along = along
            .as_polynomial(own.unwrap_or(PARAMETER))
            .ok_or_else(undefined)?;
        tests.push(along.clone());

        let value = |k: usize| actions[k - 1].clone().unwrap_or(Rational::ZERO.into());
        let at = own.map_or(Rational::ZERO.into(), value);
        let mut others = test.variables().into_iter().filter(|&k| Some(k) != own);
        if at.is_exact() && others.all(|k| value(k).as_rational().is_some()) {
            return Ok(sign_at(&along, &at));
        }
        let mut size = 0.0;
        for (monomial, coefficient) in test.terms() {
            let powers = monomial.powers();
            let powers = powers.map(|(k, exponent)| value(k).to_f64().powi(exponent as i32));
            size += (coefficient.to_f64() * powers.product::<f64>()).abs();
        }
        let rounded = along.at(&nearby(&at));
        if rounded.to_f64().abs() <= ROUNDING * size {
            return Ok(Ordering::Equal);
        }
        Ok(rounded.sign())
    }

    /// The strategy is asked only the first time that a decision is reached.
    fn choose(&self, decision: usize, actions: &mut [Option<Real>]) -> Result<Real> {
        if let Some(action) = &actions[decision] {
            return Ok(action.clone());
        }
        let action = (self.strategy)(decision, &self.seen(decision, actions))?;
        self.require_within(decision, &action, actions)?;
        actions[decision] = Some(action.clone());
        Ok(action)
    }

    fn require_within(
        &self,
        decision: usize,
        action: &Real,
        actions: &[Option<Real>],
    ) -> Result<()> {
        let Some((low, high)) = self.ends(decision, actions)? else {
            return Ok(());
        };
        let mut slack = Rational::ZERO;
        if action.as_rational().is_none() || self.is_rounded(actions) {
            let size = low.abs() + high.clone().unwrap_or_default().abs();
            slack = nearby(&(ROUNDING * size.to_f64()).into());
        }
        let near = nearby(action);
        if near >= &low - &slack && high.as_ref().is_none_or(|high| near <= high + slack) {
            return Ok(());
        }

        let own = &self.game.decisions[decision];
        let shown = match action.as_rational() {
            Some(action) => action.to_string(),
            None => action.to_f64().to_string(),
        };
        let high = high.map_or("inf".into(), |high| high.to_string());
        Err(Error::Invalid(format!(
            "{} cannot choose {shown}: {} lies from {low} to {high}",
            self.game.players[own.player], own.name
        )))
    }

    /// Whether the parameter or some action is not rational.
    pub(super) fn is_rounded(&self, actions: &[Option<Real>]) -> bool {
        let mut numbers = actions.iter().flatten().chain(&self.parameter);
        numbers.any(|number| number.as_rational().is_none())
    }

    /// The continuous moves that a decision has seen.
    pub(super) fn seen(&self, decision: usize, actions: &[Option<Real>]) -> Vec<Real> {
        let earlier = self.game.decisions[decision].numbers_seen();
        earlier.filter_map(|own| actions[own].clone()).collect()
    }

    /// Of a decision's interval, if it has one.
    pub(super) fn ends(
        &self,
        decision: usize,
        actions: &[Option<Real>],
    ) -> Result<Option<(Rational, Option<Rational>)>> {
        let Some((low, high)) = self.game.decisions[decision].interval() else {
            return Ok(None);
        };
        let high = high.map(|high| self.number(high, actions)).transpose()?;
        Ok(Some((self.number(low, actions)?, high)))
    }

    /// The part of a decision's interval that a search covers. Without a top, it goes well past the action `taken`.
    pub(super) fn window(
        &self,
        decision: usize,
        actions: &[Option<Real>],
        taken: Option<&Real>,
    ) -> Result<(Rational, Rational)> {
        let (low, high) = self.ends(decision, actions)?.unwrap_or_default();
        let way = taken
            .map_or(Rational::ZERO, |taken| nearby(taken) - &low)
            .ceil();
        let high = high.unwrap_or_else(|| &low + way.max(Rational::ONE) * Rational::from(WINDOW));
        Ok((low, high))
    }

    /// A player's payoff, summed over the leaves of a play, as a function of the `open` decision. It may be undefined.
    pub(super) fn total(
        &self,
        play: &Play,
        player: usize,
        open: Option<usize>,
    ) -> Result<Option<Formula>> {
        let mut sum = Formula::from(Rational::ZERO);
        for (leaf, chance) in &play.leaves {
            let Node::Leaf(payoffs) = &self.game.nodes[*leaf] else {
                return Ok(None);
            };
            let payoff = self.function(&payoffs[player], &play.actions, open)?;
            sum += &(payoff * Formula::from(chance.clone()));
        }
        Ok(Some(sum))
    }

    fn number(&self, formula: &Formula, actions: &[Option<Real>]) -> Result<Rational> {
        near(&self.function(formula, actions, None)?)
    }

    /// With every action put in but the `open` decision's.
    fn function(
        &self,
        formula: &Formula,
        actions: &[Option<Real>],
        open: Option<usize>,
    ) -> Result<Formula> {
        let open = open.map(variable);
        let rest = formula.fix(&|k| match k {
            PARAMETER => self.parameter.as_ref().map(nearby),
            _ if Some(k) == open => None,
            _ => actions[k - 1].as_ref().map(nearby),
        });
        rest.filter(|rest| rest.variables().into_iter().all(|k| Some(k) == open))
            .ok_or_else(undefined)
    }
}

/// The value of a formula that has no variable, or a rational that is as near as a float.
pub(super) fn near(constant: &Formula) -> Result<Rational> {
    let rounded = || Rational::from_f64(constant.at_f64(&[]));
    constant
        .as_constant()
        .or_else(rounded)
        .ok_or_else(undefined)
}

pub(super) fn undefined() -> Error {
    Error::Invalid("a payoff is undefined at these actions".into())
}
