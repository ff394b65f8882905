//! What a deviation gains in a game with continuous actions.
//!
//! Against fixed actions a payoff is a polynomial in the mover's own, and its maximum is found exactly, whatever its
//! shape. A move that others reply to is searched, since their strategies are known only by asking them.

use std::cell::Cell;

use super::{Rounded, Tolerance};
use selten_game::continuous::{Continuous, Node, PARAMETER, variable};
use selten_math::algebraic::{roots_between, value_at};
use selten_math::numeric::maximum;
use selten_math::polynomial::{Formula, Polynomial};
use selten_math::{Control, Error, Rational, Real, Result};

/// How many moves are tried evenly over an interval, at a glance and in a search, and how many earlier moves.
const GLANCE: usize = 8;
const SEARCH: usize = 48;
const HISTORY_STEPS: usize = 12;
/// The most grid points after which one subgame is tried.
const MAX_HISTORIES: usize = 200;
/// Where something was rounded, a gain below this share of the payoffs is no gain.
const ROUNDING: f64 = 1e-9;

/// What is chosen at a decision after the continuous moves that it has seen. A finite action is its number.
pub type Strategy<'a> = &'a dyn Fn(usize, &[Real]) -> Result<Real>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effort {
    /// Along the path, on a coarse grid where a search is needed.
    Glance,
    Path,
    /// In every subgame, with earlier continuous moves on a grid.
    Subgames,
}

#[derive(Clone, Debug)]
pub struct BestResponse {
    /// All the best, or the ends of the interval if all of it is.
    pub actions: Vec<Real>,
    /// Given that the decision is reached: what they pay, and what the strategy does.
    pub payoff: Real,
    pub current: Rational,
    /// The chance that it is reached.
    pub reach: Rational,
    pub is_indifferent: bool,
    /// Some action was not rational, or the best was found in floats.
    pub is_approximate: bool,
    /// What the strategy pays, and what each action does that was compared with it.
    at_stake: Vec<Rational>,
}

#[derive(Clone, Debug)]
pub struct Deviation {
    pub decision: usize,
    /// The continuous moves seen before it.
    pub after: Vec<Real>,
    pub action: Real,
    pub gain: Real,
    /// It is too small to be told from rounding.
    pub is_rounding: bool,
}

/// A rational, or one that is as near as a float.
pub fn nearby(number: &Real) -> Rational {
    number
        .as_rational()
        .cloned()
        .or_else(|| Rational::from_f64(number.to_f64()))
        .unwrap_or_default()
}

/// Strategies, in the subgame that starts at `root` after the moves of `history`.
#[derive(Clone)]
pub struct Profile<'a> {
    game: &'a Continuous,
    strategy: Strategy<'a>,
    control: &'a Control,
    root: usize,
    history: Vec<Option<Real>>,
    /// Its value, if the game has one.
    parameter: Option<Real>,
}

/// The actions taken, and the leaves with their probabilities and whether a watched decision lies on the way.
struct Play {
    actions: Vec<Option<Real>>,
    leaves: Vec<(usize, Rational, bool)>,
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

    /// Whether the parameter or some action is not rational.
    fn is_rounded(&self, actions: &[Option<Real>]) -> bool {
        let mut numbers = actions.iter().flatten().chain(&self.parameter);
        numbers.any(|number| number.as_rational().is_none())
    }

    /// With every action known but the `open` decision's.
    fn fixed(
        &self,
        formula: &Formula,
        actions: &[Option<Real>],
        open: Option<usize>,
    ) -> Result<Polynomial> {
        let open = open.map(variable);
        let value = |k: usize| match k {
            PARAMETER => self.parameter.as_ref().map(nearby),
            _ if Some(k) == open => None,
            _ => actions[k - 1].as_ref().map(nearby),
        };
        let rest = formula
            .fix(&value)
            .and_then(|rest| rest.as_polynomial(open.unwrap_or(0)));
        rest.ok_or_else(|| Error::Invalid("the rules divide by zero at these actions".into()))
    }

    fn ends(
        &self,
        decision: usize,
        actions: &[Option<Real>],
    ) -> Result<Option<(Rational, Rational)>> {
        let end = |end: &Formula| self.fixed(end, actions, None).map(|end| end.coefficient(0));
        self.game.decisions[decision]
            .interval()
            .map(|(low, high)| Ok((end(low)?, end(high)?)))
            .transpose()
    }

    fn seen(&self, decision: usize, actions: &[Option<Real>]) -> Vec<Real> {
        self.game.decisions[decision]
            .numbers_seen()
            .filter_map(|earlier| actions[earlier].clone())
            .collect()
    }

    fn play(&self, watched: Option<usize>, forced: Option<Real>) -> Result<Play> {
        self.control.check()?;
        let mut play = Play {
            actions: self.history.clone(),
            leaves: Vec::new(),
        };
        let mut pending = vec![(self.root, Rational::ONE, false)];
        watched
            .into_iter()
            .for_each(|decision| play.actions[decision].clone_from(&forced));
        while let Some((node, odds, passed)) = pending.pop() {
            match &self.game.nodes[node] {
                Node::Leaf(_) => play.leaves.push((node, odds, passed)),
                Node::Chance(children) => {
                    for (chance, child) in children {
                        let odds = &odds * self.fixed(chance, &play.actions, None)?.coefficient(0);
                        pending.extend(odds.is_positive().then_some((*child, odds, passed)));
                    }
                }
                Node::Move(decision, children) => {
                    if play.actions[*decision].is_none() {
                        let action =
                            (self.strategy)(*decision, &self.seen(*decision, &play.actions))?;
                        self.require_within(*decision, &action, &play.actions)?;
                        play.actions[*decision] = Some(action);
                    }
                    let taken = play.actions[*decision]
                        .as_ref()
                        .filter(|_| children.len() > 1)
                        .map_or(0, |own| own.to_f64() as usize);
                    pending.push((children[taken], odds, passed || watched == Some(*decision)));
                }
            }
        }
        Ok(play)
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
        let is_rounded = action.as_rational().is_none() || self.is_rounded(actions);
        let slack =
            nearby(&(ROUNDING * (low.abs() + high.abs()).to_f64() * f64::from(is_rounded)).into());
        if !(&low - &slack..=&high + slack).contains(&nearby(action)) {
            let own = &self.game.decisions[decision];
            let shown = action
                .as_rational()
                .map_or(action.to_f64().to_string(), Rational::to_string);
            return Err(Error::Invalid(format!(
                "{} cannot choose {shown}: {} lies from {low} to {high}",
                self.game.players[own.player], own.name
            )));
        }
        Ok(())
    }

    /// A player's payoff over some of the leaves, as a polynomial in the `open` decision, and their probability.
    fn total(
        &self,
        play: &Play,
        player: usize,
        only_watched: bool,
        open: Option<usize>,
    ) -> Result<(Polynomial, Rational)> {
        let mut sum = Polynomial::ZERO;
        let mut mass = Rational::ZERO;
        for (leaf, odds, _) in play.leaves.iter().filter(|leaf| leaf.2 || !only_watched) {
            if let Node::Leaf(payoffs) = &self.game.nodes[*leaf] {
                sum += &self
                    .fixed(&payoffs[player], &play.actions, open)?
                    .scaled(odds);
                mass += odds;
            }
        }
        Ok((sum, mass))
    }

    /// By decision, if it is reached.
    pub fn actions(&self) -> Result<Vec<Option<Real>>> {
        Ok(self.play(None, None)?.actions)
    }

    /// What each player expects, and whether some action was rounded on the way.
    pub fn payoffs(&self) -> Result<(Vec<Rational>, bool)> {
        let play = self.play(None, None)?;
        let payoffs = (0..self.game.players.len())
            .map(|player| Ok(self.total(&play, player, false, None)?.0.coefficient(0)));
        Ok((
            payoffs.collect::<Result<_>>()?,
            self.is_rounded(&play.actions),
        ))
    }

    pub fn best_response(&self, decision: usize) -> Result<BestResponse> {
        self.respond(decision, Effort::Path)
    }

    fn respond(&self, decision: usize, effort: Effort) -> Result<BestResponse> {
        let own = &self.game.decisions[decision];
        let play = self.play(Some(decision), None)?;
        let mean = |play: &Play, open: Option<usize>| -> Result<Polynomial> {
            let (sum, mass) = self.total(play, own.player, true, open)?;
            Ok(if mass.is_zero() {
                sum
            } else {
                sum.scaled(&mass.recip())
            })
        };
        let is_rounded = Cell::new(self.is_rounded(&play.actions));
        let worth = |action: Real| -> Result<Rational> {
            let play = self.play(Some(decision), Some(action))?;
            is_rounded.set(is_rounded.get() || self.is_rounded(&play.actions));
            Ok(mean(&play, None)?.coefficient(0))
        };
        let is_answered = self.game.decisions.iter().any(|later| later.numbers_seen().any(|seen| seen == decision))
            || self.game.nodes.iter().any(|node| matches!(node, Node::Chance(all) if all.iter().any(|own| own.0.variables().contains(&variable(decision)))));
        let mut options: Vec<(Real, Real)> = Vec::new();
        let mut is_indifferent: _ = false;
        match self.ends(decision, &play.actions)? {
            None => {
                for action in
                    (0..own.actions().map_or(0, <[_]>::len)).map(|k| Real::from(Rational::from(k)))
                {
                    options.push((action.clone(), worth(action)?.into()));
                }
            }
            Some((low, high)) if is_answered => {
                let steps = if effort == Effort::Glance {
                    GLANCE
                } else {
                    SEARCH
                };
                let point = |k: usize| &low + (&high - &low) * Rational::new(k.min(steps), steps);
                for k in 0..=steps {
                    options.push((point(k).into(), worth(point(k).into())?.into()));
                }
                if effort != Effort::Glance {
                    let best = (0..=steps)
                        .max_by(|&a, &b| options[a].1.compare(&options[b].1))
                        .unwrap_or(0);
                    let from = point(best.saturating_sub(1)).to_f64();
                    let to = point(best + 1).to_f64();
                    let inside = |x: f64| nearby(&x.into()).clamp(low.clone(), high.clone());
                    let peak = maximum(
                        &|x| Ok(worth(inside(x).into())?.to_f64()),
                        from,
                        to,
                        ROUNDING * (to - from),
                    )?;
                    options.push((peak.0.into(), peak.1.into()));
                }
            }
            Some((low, high)) => {
                let payoff = mean(&play, Some(decision))?;
                is_indifferent = payoff.degree() == 0 && low < high;
                let turns = roots_between(&payoff.derivative(), &low, &high, self.control)?;
                for action in [low.into()].into_iter().chain(turns).chain([high.into()]) {
                    options.extend(
                        value_at(&payoff.clone().into(), &action, self.control)?
                            .map(|value| (action, value)),
                    );
                }
                options.dedup_by(|a, b| a.0.compare(&b.0).is_eq());
            }
        }
        let current = mean(&play, None)?.coefficient(0);
        let at_stake = options
            .iter()
            .map(|option| nearby(&option.1))
            .chain([current.clone()])
            .collect();
        let payoff = options
            .iter()
            .map(|option| &option.1)
            .max_by(|a, b| a.compare(b))
            .map_or(current.clone().into(), Real::clone);
        let actions = options
            .into_iter()
            .filter(|option| option.1.compare(&payoff).is_eq())
            .map(|option| option.0)
            .collect();
        let reach = play
            .leaves
            .iter()
            .filter(|leaf| leaf.2)
            .map(|leaf| &leaf.1)
            .sum();
        let is_approximate = is_rounded.get() || !payoff.is_exact();
        Ok(BestResponse {
            actions,
            payoff,
            current,
            reach,
            is_indifferent,
            is_approximate,
            at_stake,
        })
    }

    /// The deviation at one decision that gains most, if any gains.
    pub fn deviation(&self, effort: Effort) -> Result<Option<Deviation>> {
        let mut best: Option<Deviation> = None;
        for subgame in if effort == Effort::Subgames {
            self.subgames()?
        } else {
            vec![self.clone()]
        } {
            let play = subgame.play(None, None)?;

            for decision in (0..play.actions.len())
                .filter(|&k| play.actions[k].is_some() && subgame.history[k].is_none())
            {
                let response = subgame.respond(decision, effort)?;
                let less_current = Polynomial::new(vec![-&response.current, Rational::ONE]).into();
                let Some(gain) = value_at(&less_current, &response.payoff, self.control)? else {
                    continue;
                };
                let tolerance =
                    Tolerance::new(Rounded::Payoffs.unless(!response.is_approximate), 1, |_| {
                        &response.at_stake
                    });
                let is_rounding = gain.compare(&tolerance.rounding(0).into()).is_le();
                let is_better = |best: &Deviation| {
                    (best.is_rounding && !is_rounding)
                        || (best.is_rounding == is_rounding && gain.compare(&best.gain).is_gt())
                };
                if gain.compare(&Rational::ZERO.into()).is_gt()
                    && best.as_ref().is_none_or(is_better)
                {
                    let after = subgame.seen(decision, &play.actions);
                    let action = response.actions[0].clone();
                    best = Some(Deviation {
                        decision,
                        after,
                        action,
                        gain,
                        is_rounding,
                    });
                }
            }
        }
        Ok(best)
    }

    fn subgames(&self) -> Result<Vec<Profile<'a>>> {
        let mut subgames = Vec::new();
        for (root, stage) in self.game.subgames() {
            let fits = |steps: &usize| {
                (steps + 1)
                    .checked_pow(stage.history.len() as u32)
                    .is_some_and(|count| count <= MAX_HISTORIES)
            };
            let steps = (1..=HISTORY_STEPS).rev().find(fits).ok_or_else(|| {
                Error::Limit(
                    "this game has too many continuous moves in a row to try its subgames".into(),
                )
            })?;
            let mut histories = vec![self.history.clone()];
            for &earlier in &stage.history {
                for history in std::mem::take(&mut histories) {
                    let (low, high) = self.ends(earlier, &history)?.unwrap_or_default();
                    for k in 0..=steps {
                        let mut longer = history.clone();
                        longer[earlier] =
                            Some((&low + (&high - &low) * Rational::new(k, steps)).into());
                        histories.push(longer);
                    }
                }
            }
            subgames.extend(histories.into_iter().map(|history| Profile {
                root,
                history,
                ..self.clone()
            }));
        }
        Ok(subgames)
    }
}
