//! Playing pure strategies out.

use super::{ROUNDING, nearby};
use selten_game::continuous::{Continuous, Node, PARAMETER, variable};
use selten_math::polynomial::{Formula, Polynomial};
use selten_math::{Control, Error, Rational, Real, Result};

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

    /// What each player expects, and whether some action was rounded on the way.
    pub fn payoffs(&self) -> Result<(Vec<Rational>, bool)> {
        let play = self.play(None, None)?;
        let mut payoffs = Vec::new();
        for player in 0..self.game.players.len() {
            payoffs.push(self.total(&play, player, None)?.coefficient(0));
        }
        Ok((payoffs, self.is_rounded(&play.actions)))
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
        let mut pending = vec![(self.root, Rational::ONE, watched.is_none())];
        while let Some((node, reach, counts)) = pending.pop() {
            match &self.game.nodes[node] {
                Node::Leaf(_) => leaves.extend(counts.then_some((node, reach))),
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
        Ok(Play { actions, leaves })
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
            slack = nearby(&(ROUNDING * (low.abs() + high.abs()).to_f64()).into());
        }
        if (&low - &slack..=&high + slack).contains(&nearby(action)) {
            return Ok(());
        }

        let own = &self.game.decisions[decision];
        let shown = match action.as_rational() {
            Some(action) => action.to_string(),
            None => action.to_f64().to_string(),
        };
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
    ) -> Result<Option<(Rational, Rational)>> {
        let Some((low, high)) = self.game.decisions[decision].interval() else {
            return Ok(None);
        };
        Ok(Some((
            self.number(low, actions)?,
            self.number(high, actions)?,
        )))
    }

    /// A player's payoff, summed over the leaves of a play, as a polynomial in the `open` decision.
    pub(super) fn total(
        &self,
        play: &Play,
        player: usize,
        open: Option<usize>,
    ) -> Result<Polynomial> {
        let mut sum = Polynomial::ZERO;
        for (leaf, chance) in &play.leaves {
            if let Node::Leaf(payoffs) = &self.game.nodes[*leaf] {
                sum += &self
                    .polynomial(&payoffs[player], &play.actions, open)?
                    .scaled(chance);
            }
        }
        Ok(sum)
    }

    fn number(&self, formula: &Formula, actions: &[Option<Real>]) -> Result<Rational> {
        Ok(self.polynomial(formula, actions, None)?.coefficient(0))
    }

    /// With every action put in but the `open` decision's.
    fn polynomial(
        &self,
        formula: &Formula,
        actions: &[Option<Real>],
        open: Option<usize>,
    ) -> Result<Polynomial> {
        let open = open.map(variable);
        let rest = formula.fix(&|k| match k {
            PARAMETER => self.parameter.as_ref().map(nearby),
            _ if Some(k) == open => None,
            _ => actions[k - 1].as_ref().map(nearby),
        });
        rest.and_then(|rest| rest.as_polynomial(open.unwrap_or(PARAMETER)))
            .ok_or_else(|| Error::Invalid("the rules divide by zero at these actions".into()))
    }
}
