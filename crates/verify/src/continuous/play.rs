//! Playing pure strategies out.

use std::cmp::Ordering;

use rustc_hash::FxHashMap;

use super::{Doubt, ROUNDING, Rule, nearby};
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
    /// By decision, as far as they are given.
    pub(super) rules: &'a [Rule],
    pub(super) control: &'a Control,
    pub(super) root: usize,
    pub(super) history: Vec<Option<Real>>,
    /// Its value, if the game has one.
    pub(super) parameter: Option<Real>,
    /// A player whose moves are not examined.
    pub(super) onlooker: Option<usize>,
}

pub(super) struct Play {
    /// By decision, if it is reached.
    pub actions: Vec<Option<Real>>,
    /// The leaves that are reached, each with its probability. If a decision is watched, only those after it.
    leaves: Vec<(usize, Rational)>,
    /// Those probabilities as formulas in the moves.
    odds: Vec<Formula>,
    reach: Rational,
    /// The tests on the way, as polynomials in the watched decision.
    pub tests: Vec<Polynomial>,
    pub watched: Option<usize>,
    /// By variable: the moves that depend on the watched one, as formulas in it.
    pub replies: FxHashMap<usize, Formula>,
    /// Why play may go another way at watched moves nearby, though the tests keep their signs.
    pub doubt: Option<Doubt>,
}

impl Play {
    /// The probability that the watched decision is reached.
    pub fn reach(&self) -> Rational {
        self.reach.clone()
    }
}

impl<'a> Profile<'a> {
    pub fn new(game: &'a Continuous, strategy: Strategy<'a>, control: &'a Control) -> Profile<'a> {
        Profile {
            game,
            strategy,
            rules: &[],
            control,
            root: 0,
            history: vec![None; game.decisions.len()],
            parameter: None,
            onlooker: None,
        }
    }

    /// By decision: the same strategies as formulas. With them, a move that others reply to needs no search.
    pub fn with_rules(self, rules: &'a [Rule]) -> Profile<'a> {
        Profile { rules, ..self }
    }

    /// For a game in which one player's moves only stand for what is given.
    pub fn ignoring(self, player: usize) -> Profile<'a> {
        Profile {
            onlooker: Some(player),
            ..self
        }
    }

    /// The same strategies in a subgame.
    pub(super) fn after(&self, root: usize, history: Vec<Option<Real>>) -> Profile<'a> {
        Profile {
            root,
            history,
            ..self.clone()
        }
    }

    pub(super) fn rule(&self, decision: usize) -> &'a Rule {
        self.rules.get(decision).unwrap_or(&Rule::Unknown)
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

    /// Whether some of those probabilities had to be rounded.
    pub fn has_rounded_odds(&self) -> Result<bool> {
        let play = self.play(None, None)?;
        let exact = |k: usize| {
            play.actions[k.checked_sub(1)?]
                .as_ref()?
                .as_rational()
                .cloned()
        };
        let mut odds = play.odds.iter();
        Ok(odds.any(|own| own.fix(&exact).and_then(|own| own.as_constant()).is_none()))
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
        let mut play = Play {
            actions: self.history.clone(),
            leaves: Vec::new(),
            odds: Vec::new(),
            reach: Rational::ZERO,
            tests: Vec::new(),
            watched,
            replies: FxHashMap::default(),
            doubt: None,
        };
        if let Some(decision) = watched {
            play.actions[decision] = forced;
        }

        // Each node waits with its probability, and with whether the leaves after it count.
        let certain = (Rational::ONE, Formula::from(Rational::ONE));
        let mut pending = vec![(self.root, certain, watched.is_none())];
        while let Some((node, reach, counts)) = pending.pop() {
            match &self.game.nodes[node] {
                Node::Leaf(_) | Node::Undefined if counts => {
                    play.leaves.push((node, reach.0));
                    play.odds.push(reach.1);
                }
                Node::Leaf(_) | Node::Undefined => {}
                Node::Test(test, children) => {
                    let sign = self.sign(test, &mut play)?;
                    pending.push((branch(children, sign), reach, counts));
                }
                Node::Chance(children) => {
                    let branches = self.after_chance(children, &reach, counts, &mut play)?;
                    pending.extend(
                        branches
                            .into_iter()
                            .map(|(child, reach)| (child, reach, counts)),
                    );
                }
                Node::Move(decision, children) => {
                    let action = self.choose(*decision, &mut play)?;
                    let child = match children[..] {
                        [only] => only,
                        _ => children[action.to_f64() as usize],
                    };
                    if watched == Some(*decision) {
                        play.reach += &reach.0;
                    }
                    pending.push((child, reach, counts || watched == Some(*decision)));
                }
            }
        }
        Ok(play)
    }

    /// The children that may be reached, each with its probability as a number and as a formula.
    fn after_chance(
        &self,
        children: &[(Formula, usize)],
        (reach, odds): &(Rational, Formula),
        counts: bool,
        play: &mut Play,
    ) -> Result<Vec<(usize, (Rational, Formula))>> {
        let mut reached = Vec::new();
        for (chance, child) in children {
            if !(counts || chance.is_rational()) {
                play.doubt.get_or_insert(Doubt::TooHard);
            }
            let reach = reach * self.number(chance, &play.actions)?;
            if reach.to_f64() < -ROUNDING {
                let reason = "a probability is negative at these actions";
                return Err(Error::Invalid(reason.into()));
            }
            let odds = odds * chance;
            if reach.is_positive() || play.follows_watched(&odds.variables()) {
                reached.push((*child, (reach, odds)));
            }
        }
        Ok(reached)
    }

    /// The sign of a test, which is added to those of the play. It is zero if only rounding keeps it from that.
    pub(super) fn sign(&self, test: &Multivariate, play: &mut Play) -> Result<Ordering> {
        if play.has_reply_among(&test.variables()) {
            return self.sign_with_replies(&test.clone().into(), play);
        }
        let actions = &play.actions;
        let along = self.function(&test.clone().into(), actions, play.watched)?;
        let own = play.watched.map(variable);
        let along = along
            .as_polynomial(own.unwrap_or(PARAMETER))
            .ok_or_else(undefined)?;
        play.tests.push(along.clone());

        let value = |k: usize| actions[k - 1].clone().unwrap_or(Rational::ZERO.into());
        let at = own.map_or(Rational::ZERO.into(), value);
        let mut others = test.variables().into_iter().filter(|&k| Some(k) != own);
        if at.is_exact() && others.all(|k| value(k).as_rational().is_some()) {
            return Ok(sign_at(&along, &at));
        }
        let size = size_of_terms(test, &|k| value(k).to_f64());
        let rounded = along.at(&nearby(&at));
        if rounded.to_f64().abs() <= ROUNDING * size {
            return Ok(Ordering::Equal);
        }
        Ok(rounded.sign())
    }

    /// The strategy is asked only the first time that a decision is reached.
    fn choose(&self, decision: usize, play: &mut Play) -> Result<Real> {
        if let Some(action) = &play.actions[decision] {
            return Ok(action.clone());
        }
        let action = self.reply(decision, play)?;
        self.require_within(decision, &action, &play.actions)?;
        play.actions[decision] = Some(action.clone());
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
        for ((leaf, _), odds) in play.leaves.iter().zip(&play.odds) {
            let Node::Leaf(payoffs) = &self.game.nodes[*leaf] else {
                return Ok(None);
            };
            let [payoff, odds] = [&payoffs[player], odds].map(|own| {
                match open.is_some() && !play.replies.is_empty() {
                    true => self.along(own, play),
                    false => self.function(own, &play.actions, open),
                }
            });
            sum += &(payoff? * odds?);
        }
        Ok(Some(sum))
    }

    /// How large the terms are that make up a player's payoffs in a play. Rounding errs by a share of that, even where
    /// they cancel.
    pub(super) fn stake(&self, play: &Play, player: usize) -> Rational {
        let value = |k: usize| match k {
            PARAMETER => self.parameter.as_ref().map_or(0.0, Real::to_f64),
            _ => play.actions[k - 1].as_ref().map_or(0.0, Real::to_f64),
        };
        let mut stake = 0.0_f64;
        for (leaf, _) in &play.leaves {
            if let Node::Leaf(payoffs) = &self.game.nodes[*leaf]
                && let payoff = &payoffs[player]
                && payoff.is_rational()
            {
                let size = |part| size_of_terms(part, &value);
                stake = stake.max(size(payoff.numerator()) / size(payoff.denominator()));
            }
        }
        Rational::from_f64(stake).unwrap_or_default()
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

fn size_of_terms(polynomial: &Multivariate, value: &dyn Fn(usize) -> f64) -> f64 {
    let mut size = 0.0;
    for (monomial, coefficient) in polynomial.terms() {
        let powers = monomial.powers();
        let powers = powers.map(|(k, exponent)| value(k).powi(exponent as i32));
        size += (coefficient.to_f64() * powers.product::<f64>()).abs();
    }
    size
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
