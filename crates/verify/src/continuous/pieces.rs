//! A player's payoff with the strategies put in, as one formula on each piece of the moves that are left free.
//!
//! Play is followed in formulas. It forks at each test, in the game or in a strategy, that can go more than one way.

use rustc_hash::FxHashSet;

use super::conditions::{POSITIVE, confined, margins, no_polynomial, where_sign};
use super::{Profile, Rule};
use selten_game::continuous::{Node, PARAMETER, Signs, variable};
use selten_math::polynomial::{Formula, Multivariate};
use selten_math::systems::{Existential, System};
use selten_math::{Error, Rational, Real, Result};

#[derive(Clone, Debug)]
pub struct Piece {
    /// On the moves that are free. There may be none that meet them.
    pub conditions: System,
    /// By decision, if it is reached. A finite action is its number.
    pub choices: Vec<Option<Formula>>,
    pub payoff: Payoff,
}

#[derive(Clone, Debug)]
pub enum Payoff {
    /// Given that the player is called on.
    Known(Formula),
    Undefined,
    /// The player is not called on.
    Unreached,
    /// The strategy at this decision has no formula here, or leaves its interval.
    Unknown(usize),
}

/// Follows the plays of a subgame that pass some decisions of one player.
pub(super) struct Walker<'a> {
    profile: &'a Profile<'a>,
    search: &'a Existential<'a>,
    own: &'a [usize],
    /// The nodes of those decisions, and the nodes above them.
    leads_there: FxHashSet<usize>,
}

/// The plays so far, on one piece.
#[derive(Clone)]
struct Walk {
    conditions: System,
    choices: Vec<Option<Formula>>,
    /// Each node waits with its probability, and with whether the player has been called on.
    pending: Vec<(usize, Formula, bool)>,
    /// The probability that the player is called on, and what the leaves after that pay.
    reach: Formula,
    total: Formula,
}

impl Walk {
    fn within(&self, conditions: System) -> Walk {
        Walk {
            conditions,
            choices: self.choices.clone(),
            pending: self.pending.clone(),
            reach: self.reach.clone(),
            total: self.total.clone(),
        }
    }

    fn with_choice(mut self, decision: usize, choice: Formula) -> Walk {
        self.choices[decision] = Some(choice);
        self
    }

    fn ending(self, payoff: Payoff) -> Piece {
        Piece {
            conditions: self.conditions,
            choices: self.choices,
            payoff,
        }
    }
}

/// The walks that are still to be followed, and the pieces of those that have ended.
#[derive(Default)]
struct Forks {
    walks: Vec<Walk>,
    pieces: Vec<Piece>,
}

impl<'a> Walker<'a> {
    pub fn new(
        profile: &'a Profile<'a>,
        own: &'a [usize],
        search: &'a Existential<'a>,
    ) -> Walker<'a> {
        let nodes = &profile.game.nodes;
        let mut last = profile.root;
        while let Some(child) = nodes[last].children().into_iter().max() {
            last = child;
        }
        let mut leads_there = FxHashSet::default();
        for place in (profile.root..=last).rev() {
            let node = &nodes[place];
            let is_own = matches!(node, Node::Move(decision, _) if own.contains(decision));
            if is_own || node.children().iter().any(|own| leads_there.contains(own)) {
                leads_there.insert(place);
            }
        }
        Walker {
            profile,
            search,
            own,
            leads_there,
        }
    }

    /// After the moves of `history`, whose variables meet the `conditions`. The `free` decisions take every action.
    pub fn pieces(
        &self,
        conditions: &System,
        history: &[Option<Formula>],
        free: &[usize],
    ) -> Result<Vec<Piece>> {
        let mut forks = Forks::default();
        forks.walks.push(Walk {
            conditions: conditions.clone(),
            choices: history.to_vec(),
            pending: vec![(self.profile.root, Rational::ONE.into(), false)],
            reach: Rational::ZERO.into(),
            total: Rational::ZERO.into(),
        });
        while let Some(walk) = forks.walks.pop() {
            self.search.count_case()?;
            self.follow(walk, free, &mut forks)?;
        }
        Ok(forks.pieces)
    }

    /// Until it forks or ends.
    fn follow(&self, mut walk: Walk, free: &[usize], forks: &mut Forks) -> Result<()> {
        let game = self.profile.game;
        let player = game.decisions[self.own[0]].player;
        while let Some((node, reach, counts)) = walk.pending.pop() {
            if !counts && !self.leads_there.contains(&node) {
                continue;
            }
            match &game.nodes[node] {
                Node::Undefined => {
                    forks.pieces.push(walk.ending(Payoff::Undefined));
                    return Ok(());
                }
                Node::Leaf(payoffs) => {
                    let payoff = self.substituted(&payoffs[player], &walk)?;
                    walk.total = walk.total.checked_add(&payoff.checked_mul(&reach)?)?;
                }
                Node::Chance(children) => {
                    for (chance, child) in children {
                        let reach = &reach * self.substituted(chance, &walk)?;
                        walk.pending
                            .extend((!reach.is_zero()).then_some((*child, reach, counts)));
                    }
                }
                Node::Test(test, children) => {
                    for (signs, child) in game.branches(children) {
                        walk.pending.push((child, reach.clone(), counts));
                        forks.walks.extend(self.split(&walk, test, &signs)?);
                        walk.pending.pop();
                    }
                    return Ok(());
                }
                Node::Move(decision, children) => {
                    let Some(choice) = &walk.choices[*decision] else {
                        walk.pending.push((node, reach, counts));
                        return match free.contains(decision) {
                            true => self.try_all(walk, *decision, forks),
                            false => self.obey(walk, *decision, forks),
                        };
                    };
                    let action = choice.as_constant().filter(|_| children.len() > 1);
                    let child = children[action.map_or(0, |own| own.to_f64() as usize)];
                    let is_first = !counts && self.own.contains(decision);
                    if is_first {
                        walk.reach += &reach;
                    }
                    walk.pending.push((child, reach, counts || is_first));
                }
            }
        }
        let payoff = match walk.reach.is_zero() {
            true => Payoff::Unreached,
            false => Payoff::Known(walk.total.checked_div(&walk.reach)?),
        };
        forks.pieces.push(walk.ending(payoff));
        Ok(())
    }

    /// Forks for each finite action. A continuous one becomes a variable.
    fn try_all(&self, walk: Walk, decision: usize, forks: &mut Forks) -> Result<()> {
        if let Some(actions) = self.profile.game.decisions[decision].actions() {
            for action in (0..actions.len()).rev() {
                let action = Rational::from(action).into();
                forks.walks.push(walk.clone().with_choice(decision, action));
            }
            return Ok(());
        }
        let chosen = Formula::variable(variable(decision));
        let margins = self.margins(&walk, decision, &chosen)?;
        for part in confined(walk.conditions.clone(), &margins, self.profile.control)? {
            let part = walk.within(part);
            forks.walks.push(part.with_choice(decision, chosen.clone()));
        }
        Ok(())
    }

    /// Forks for each formula of the strategy.
    fn obey(&self, walk: Walk, decision: usize, forks: &mut Forks) -> Result<()> {
        let mut pending = vec![(self.profile.rule(decision), walk)];
        while let Some((rule, walk)) = pending.pop() {
            let choice = match rule {
                Rule::Choice(choice) => Some(self.substituted(choice, &walk)?),
                Rule::Unknown => self.ask(&walk, decision)?,
                Rule::Test(test, branches) => {
                    for (signs, next) in branches {
                        let parts = self.split(&walk, test, signs)?;
                        pending.extend(parts.into_iter().map(|part| (next, part)));
                    }
                    continue;
                }
            };
            let Some(choice) = choice else {
                forks.pieces.push(walk.ending(Payoff::Unknown(decision)));
                continue;
            };
            for margin in self.margins(&walk, decision, &choice)? {
                let control = self.profile.control;
                for outside in where_sign(&walk.conditions, &-margin, &POSITIVE, control)? {
                    let outside = walk.within(outside);
                    forks.pieces.push(outside.ending(Payoff::Unknown(decision)));
                }
            }
            forks.walks.push(walk.with_choice(decision, choice));
        }
        Ok(())
    }

    /// The strategy's own answer, if all that it has seen is a number and so is that.
    fn ask(&self, walk: &Walk, decision: usize) -> Result<Option<Formula>> {
        let earlier = self.profile.game.decisions[decision].numbers_seen();
        let seen = earlier.map(|own| Some(Real::from(walk.choices[own].as_ref()?.as_constant()?)));
        let Some(seen) = seen.collect::<Option<Vec<_>>>() else {
            return Ok(None);
        };
        match (self.profile.strategy)(decision, &seen) {
            Ok(action) => Ok(action.as_rational().cloned().map(Formula::from)),
            Err(Error::Stopped) => Err(Error::Stopped),
            Err(_) => Ok(None),
        }
    }

    fn split(&self, walk: &Walk, test: &Multivariate, signs: &Signs) -> Result<Vec<Walk>> {
        let test = self.substituted(&test.clone().into(), walk)?;
        let parts = where_sign(&walk.conditions, &test, signs, self.profile.control)?;
        Ok(parts.into_iter().map(|part| walk.within(part)).collect())
    }

    /// There are none if the decision is finite.
    fn margins(&self, walk: &Walk, decision: usize, choice: &Formula) -> Result<Vec<Formula>> {
        let Some((low, high)) = self.profile.game.decisions[decision].interval() else {
            return Ok(Vec::new());
        };
        let low = self.substituted(low, walk)?;
        let high = high.map(|high| self.substituted(high, walk)).transpose()?;
        Ok(margins(choice, (&low, high.as_ref())))
    }

    /// With what has been chosen in the place of its variables.
    fn substituted(&self, formula: &Formula, walk: &Walk) -> Result<Formula> {
        let choice = |variable: usize| walk.choices[variable.checked_sub(1)?].as_ref();
        let parameter = self.profile.parameter.as_ref().and_then(Real::as_rational);

        // Numbers go in all at once, which is much quicker than one formula at a time.
        let fixed = formula.fix(&|variable| match variable {
            PARAMETER => parameter.cloned(),
            _ => choice(variable)?.as_constant(),
        });
        let mut result = fixed.ok_or_else(no_polynomial)?;
        for variable in result.variables() {
            let choice = choice(variable).ok_or_else(no_polynomial)?;
            if *choice != Formula::variable(variable) {
                let longer = result.substitute(variable, choice);
                result = longer.map_err(|_| no_polynomial())?;
            }
        }
        Ok(result)
    }
}
