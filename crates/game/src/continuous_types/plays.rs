//! The plays of a game when its moves follow strategies. Each move becomes a formula in the draws, and in the moves that
//! are left free.

use super::{Profile, Strategy};
use crate::continuous::{Continuous, Law, Node, variable};
use selten_math::piecewise::{MAX_PIECES, NEGATIVE, NONNEGATIVE, Regions};
use selten_math::polynomial::Formula;
use selten_math::systems::{System, unless_too_hard};
use selten_math::{Control, Error, Rational, Result};

/// How a walk goes on at a decision.
pub enum Choice<'a> {
    Follow(&'a Strategy),
    /// In every way. A continuous move becomes this variable, and a draw is drawn as it.
    Free(usize),
    /// With this value, which nothing confines. A draw is then not random.
    Fixed(Formula),
    /// The play ends here, without payoffs.
    Stop,
}

/// One move of a play.
#[derive(Clone, Debug)]
pub struct Made {
    pub node: usize,
    pub decision: usize,
    /// A finite action is its number.
    pub value: Formula,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Draw {
    pub value: Formula,
    pub law: Law,
}

impl Draw {
    pub(super) fn compose(&self, value: &dyn Fn(usize) -> Option<Formula>) -> Result<Draw> {
        Ok(Draw {
            value: self.value.compose(value)?,
            law: self.law.compose(value)?,
        })
    }
}

/// The way through the tree that is taken on one region of the variables.
#[derive(Clone, Debug)]
pub struct Play {
    /// It lies inside the supports of the draws.
    pub region: System,
    /// The odds of its finite moves of chance, and of its mixed moves.
    pub odds: Formula,
    pub draws: Vec<Draw>,
    /// The variables of which the draws' densities make a joint density.
    pub random: Vec<usize>,
    pub moves: Vec<Made>,
    /// The node at which it ends.
    pub end: usize,
    /// By player. Nothing if they are undefined, or it was stopped.
    pub payoffs: Option<Vec<Formula>>,
}

pub struct Walk<'a> {
    pub game: &'a Continuous,
    pub regions: Regions<'a>,
    /// What is known of the variables that are not the game's.
    pub start: System,
    /// If there is one, only the plays that meet this decision are listed.
    pub through: Option<usize>,
    /// Whether it is an error that a strategy leaves its interval.
    pub is_strict: bool,
}

impl Play {
    pub fn made(&self, decision: usize) -> Option<&Made> {
        self.moves.iter().find(|made| made.decision == decision)
    }

    /// Of a variable that stands for one of its moves.
    pub fn value(&self, own: usize) -> Option<Formula> {
        Some(self.made(own.checked_sub(1)?)?.value.clone())
    }

    /// The same in the formulas of a decision, which are written in what it saw where it was first met.
    pub fn value_at(&self, game: &Continuous, decision: usize, own: usize) -> Option<Formula> {
        let actual = game.seen_on_path(decision, &|earlier| self.made(earlier).is_some());
        self.value(game.decisions[decision].variable_among(&actual, own))
    }

    /// With a formula in the place of one variable. Its region may fall into parts.
    pub fn substituted(&self, old: usize, new: &Formula, regions: &Regions) -> Result<Vec<Play>> {
        let value = |own: usize| (own == old).then(|| new.clone());
        let mut play = self.clone();
        let formulas = play.moves.iter_mut().map(|made| &mut made.value);
        for formula in formulas.chain(play.payoffs.iter_mut().flatten()) {
            *formula = formula.compose(&value)?;
        }
        for draw in &mut play.draws {
            *draw = draw.compose(&value)?;
        }
        play.odds = play.odds.compose(&value)?;
        let parts = regions.where_composed(&System::default(), &self.region, &value)?;
        Ok(parts.into_iter().map(|part| play.on(part)).collect())
    }

    pub fn on(&self, region: System) -> Play {
        Play {
            region,
            odds: self.odds.clone(),
            draws: self.draws.clone(),
            random: self.random.clone(),
            moves: self.moves.clone(),
            end: self.end,
            payoffs: self.payoffs.clone(),
        }
    }

    fn then(mut self, node: usize) -> Play {
        self.end = node;
        self
    }
}

impl<'a> Walk<'a> {
    /// Through the whole game, with every draw integrated over.
    pub fn new(game: &'a Continuous, control: &'a Control) -> Walk<'a> {
        let mut regions = Regions::new(control);
        regions.integrated = game.draws().map(variable).collect();
        Walk {
            game,
            regions,
            start: System::default(),
            through: None,
            is_strict: false,
        }
    }

    /// What everybody does unless told otherwise.
    pub fn following<'p>(&self, profile: &'p Profile, decision: usize) -> Choice<'p> {
        match self.game.decisions[decision].law() {
            Some(_) => Choice::Free(variable(decision)),
            None => Choice::Follow(&profile.strategies[decision]),
        }
    }

    pub fn plays<'s>(&self, choice: &dyn Fn(usize) -> Choice<'s>) -> Result<Vec<Play>> {
        let leads_there = self.through.map(|own| self.game.nodes_before(own));
        let mut plays = Vec::new();
        let mut pending = vec![Play {
            region: self.start.clone(),
            odds: Rational::ONE.into(),
            draws: Vec::new(),
            random: Vec::new(),
            moves: Vec::new(),
            end: 0,
            payoffs: None,
        }];
        while let Some(mut play) = pending.pop() {
            self.regions.control.check()?;
            if plays.len() + pending.len() > MAX_PIECES {
                return Err(Error::Limit(format!(
                    "the strategies lead to more than {MAX_PIECES} kinds of play, which is the limit"
                )));
            }
            if let Some((decision, leads_there)) = self.through.zip(leads_there.as_ref())
                && !leads_there[play.end]
                && play.made(decision).is_none()
            {
                continue;
            }
            match &self.game.nodes[play.end] {
                Node::Undefined => plays.push(play),
                Node::Leaf(payoffs) => {
                    let paid = payoffs.iter().map(|own| own.compose(&|k| play.value(k)));
                    play.payoffs = Some(paid.collect::<Result<_>>()?);
                    plays.push(play);
                }
                Node::Chance(children) => {
                    for (odds, child) in children.iter().rev() {
                        let mut next = play.clone().then(*child);
                        next.odds *= &odds.compose(&|k| play.value(k))?;
                        pending.extend((!next.odds.is_zero()).then_some(next));
                    }
                }
                Node::Test(test, children) => {
                    let test = Formula::from(test.clone()).compose(&|k| play.value(k))?;
                    for (signs, child) in self.game.branches(children).into_iter().rev() {
                        let parts = self.regions.parts(&play.region, &test, &signs)?;
                        pending.extend(parts.into_iter().map(|part| play.on(part).then(child)));
                    }
                }
                Node::Move(decision, children) => match choice(*decision) {
                    Choice::Stop => plays.push(play),
                    choice => {
                        let moved = self.moved(&play, *decision, choice)?;
                        pending.extend(moved.into_iter().rev().map(|own| descend(own, children)));
                    }
                },
            }
        }
        Ok(plays)
    }

    /// The plays that have made a move, and still stand at its node.
    fn moved(&self, play: &Play, decision: usize, choice: Choice) -> Result<Vec<Play>> {
        let own = &self.game.decisions[decision];
        let seen = |k: usize| play.value_at(self.game, decision, k);
        let made = |region: System, value: Formula| {
            let mut next = play.on(region);
            next.moves.push(Made {
                node: play.end,
                decision,
                value,
            });
            next
        };

        let mut plays = Vec::new();
        match (choice, own.law(), own.actions()) {
            (Choice::Stop, ..) => {}
            (Choice::Fixed(value), ..) => plays.push(made(play.region.clone(), value)),
            (Choice::Free(drawn), Some(law), _) => {
                let draw = Draw {
                    value: Formula::variable(drawn),
                    law: law.compose(&|k| play.value(k))?,
                };
                self.require_spread(play, decision, &draw.law)?;
                for part in draw
                    .law
                    .supporting(&draw.value, &play.region, &self.regions)?
                {
                    let mut next = made(part, draw.value.clone());
                    next.draws.push(draw.clone());
                    next.random.push(drawn);
                    plays.push(next);
                }
            }
            (Choice::Free(_), _, Some(actions)) => {
                let numbers = (0..actions.len()).map(|action| Rational::from(action).into());
                plays.extend(numbers.map(|number| made(play.region.clone(), number)));
            }
            (Choice::Free(chosen), ..) => {
                let chosen = Formula::variable(chosen);
                let mut parts = vec![play.region.clone()];
                for margin in own.margins(&chosen, &seen)? {
                    parts = self.regions.parts_of_all(parts, &margin, &NONNEGATIVE)?;
                }
                plays.extend(parts.into_iter().map(|part| made(part, chosen.clone())));
            }
            (Choice::Follow(strategy), ..) => {
                self.require_formulas(play, decision, strategy)?;
                for case in &strategy.cases {
                    for part in self
                        .regions
                        .where_composed(&play.region, &case.region, &seen)?
                    {
                        let action = case.action.compose(&seen)?;
                        let margins = own.margins(&action, &seen)?;
                        let odds = case.odds.compose(&seen)?;
                        let mut next = made(part, action);
                        self.require_allowed(&next, decision, &margins, &odds)?;
                        next.odds *= &odds;
                        plays.push(next);
                    }
                }
            }
        }
        Ok(plays)
    }

    fn require_spread(&self, play: &Play, decision: usize, law: &Law) -> Result<()> {
        let Some(spread) = law.spread() else {
            return Ok(());
        };
        if self
            .regions
            .parts(&play.region, &spread, &NEGATIVE)?
            .is_empty()
            && !spread.is_zero()
        {
            return Ok(());
        }
        let name = &self.game.decisions[decision].name;
        Err(Error::Invalid(format!(
            "after some earlier moves, the distribution of {name} has an empty support"
        )))
    }

    fn require_formulas(&self, play: &Play, decision: usize, strategy: &Strategy) -> Result<()> {
        let seen = |k: usize| play.value_at(self.game, decision, k);
        for gap in &strategy.gaps {
            if !self
                .regions
                .where_composed(&play.region, gap, &seen)?
                .is_empty()
            {
                return Err(self.game.no_formula(decision));
            }
        }
        Ok(())
    }

    fn require_allowed(
        &self,
        play: &Play,
        decision: usize,
        margins: &[Formula],
        odds: &Formula,
    ) -> Result<()> {
        if !self.is_strict {
            return Ok(());
        }
        for margin in margins {
            if unless_too_hard(self.may_be_negative(play, margin))? == Some(true) {
                return Err(self.game.out_of_interval(decision));
            }
        }
        if unless_too_hard(self.may_be_negative(play, odds))? == Some(true) {
            let fault = "gives an action a negative probability";
            return Err(Error::Invalid(self.game.complaint(decision, fault)));
        }
        Ok(())
    }

    /// The far tails of the draws are left out, since no interval holds an affine function of a normal one.
    fn may_be_negative(&self, play: &Play, formula: &Formula) -> Result<bool> {
        let mut parts = self.regions.parts(&play.region, formula, &NEGATIVE)?;
        for margin in play.draws.iter().flat_map(Draw::likely_margins) {
            parts = self.regions.parts_of_all(parts, &margin, &NONNEGATIVE)?;
        }
        Ok(!parts.is_empty())
    }
}

/// To the child that its last move leads to.
fn descend(play: Play, children: &[usize]) -> Play {
    let last = play.moves.last().filter(|_| children.len() > 1);
    let action = last.and_then(|made| made.value.as_constant()?.to_i64());
    play.then(children[action.unwrap_or(0) as usize])
}
