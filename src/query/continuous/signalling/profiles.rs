//! A user's profile in a signalling game. The sender may mix, and so may a first, finite reply.

use crate::diagnostic::SourceResult;
use crate::query::continuous::profiles::{Given, made_with, set_name};
use crate::query::continuous::replies::rule;
use crate::runtime::eval::Context;
use crate::runtime::value::Value;
use selten_game::signalling::{Route, Signalling};
use selten_math::algebraic::{plus, times};
use selten_math::polynomial::Formula;
use selten_math::{Rational, Real};
use selten_verify::continuous::Rule;
use selten_verify::signalling::{Checker, Signal, Strategies};

pub struct Stated<'a> {
    pub cx: &'a Context,
    pub game: &'a Signalling,
    pub given: Given<'a>,
    pub strategies: Strategies,
}

impl<'a> Stated<'a> {
    /// The strategy of a player who is `absent` is not read.
    pub fn read(
        cx: &'a Context,
        game: &'a Signalling,
        profile: Option<&Value>,
        absent: Option<usize>,
    ) -> SourceResult<Stated<'a>> {
        let count = game.tree.decisions.len();
        let mut stated = Stated {
            cx,
            game,
            given: Given::read(cx, &game.tree, profile)?,
            strategies: Strategies {
                sent: Vec::new(),
                rules: vec![Rule::Unknown; count],
                mixes: vec![Vec::new(); count],
            },
        };
        for (message, own) in game.messages.iter().enumerate() {
            for sender in own
                .senders()
                .into_iter()
                .filter(|_| absent != Some(game.sender))
            {
                stated.read_signals(message, sender)?;
            }
            for &decision in &own.replies {
                if absent != Some(game.tree.decisions[decision].player) {
                    stated.read_reply(decision, own.mixers.contains(&decision))?;
                }
            }
        }
        Ok(stated)
    }

    /// Does some work with the checker.
    pub fn check<T>(
        &self,
        work: impl FnOnce(Checker) -> selten_math::Result<T>,
    ) -> SourceResult<T> {
        Ok(work(Checker {
            game: self.game,
            strategies: &self.strategies,
            strategy: &|decision, seen| self.given.strategy(decision, seen),
            control: &self.cx.control,
        })?)
    }

    /// A player who mixes, if any does.
    pub fn mixer(&self) -> Option<usize> {
        let mut odds = self.strategies.sent.iter().flat_map(|own| &own.odds);
        if odds.any(|own| !own.as_rational().is_some_and(Rational::is_integer)) {
            return Some(self.game.sender);
        }
        let mixed = self.strategies.mixes.iter().position(|own| !own.is_empty());
        mixed.map(|own| self.game.tree.decisions[own].player)
    }

    /// Adds the signals of one message that a type sends.
    fn read_signals(&mut self, message: usize, sender: usize) -> SourceResult<()> {
        let control = &self.cx.control;
        let Some(route) = &self.game.messages[message].routes[sender] else {
            return Ok(());
        };
        for (values, odds) in self.ways_along(route)? {
            let sent = &mut self.strategies.sent;
            let place = sent.iter().position(|own| own.is_at(message, &values));
            let place = place.unwrap_or(sent.len());
            if place == sent.len() {
                sent.push(Signal {
                    message,
                    values,
                    odds: vec![Rational::ZERO.into(); self.game.types.len()],
                });
            }
            sent[place].odds[sender] = plus(&sent[place].odds[sender], &odds, control)?;
        }
        Ok(())
    }

    /// The continuous moves with which the strategy takes a route, each with their probability.
    fn ways_along(&self, route: &Route) -> SourceResult<Vec<(Vec<Real>, Real)>> {
        let tree = &self.game.tree;
        let mut ways = vec![(Vec::new(), Real::from(Rational::ONE))];
        for together in route
            .moves
            .chunk_by(|a, b| made_with(tree, a.0).contains(&b.0))
        {
            let first = together[0].0;
            for (values, reach) in std::mem::take(&mut ways) {
                let name = set_name(&tree.decisions[first], &values);
                for (action, odds) in self.given.mix(first, &name)? {
                    let reach = times(&reach, &odds.real()?, &self.cx.control)?;
                    let more = self.numbers_along(together, &action)?;
                    ways.extend(more.map(|more| ([values.clone(), more].concat(), reach)));
                }
            }
        }
        Ok(ways)
    }

    /// The continuous parts of what is done at one set. Nothing unless its finite parts are those of the route.
    fn numbers_along(
        &self,
        moves: &[(usize, Option<usize>)],
        action: &Value,
    ) -> SourceResult<Option<Vec<Real>>> {
        let mut numbers = Vec::new();
        for &(decision, finite) in moves {
            let part = self.given.part(decision, action.clone())?;
            match finite {
                None => numbers.push(part.real()?),
                Some(wanted) if part == Rational::from(wanted).into() => {}
                Some(_) => return Ok(None),
            }
        }
        Ok(Some(numbers))
    }

    fn read_reply(&mut self, decision: usize, may_mix: bool) -> SourceResult<()> {
        let tree = &self.game.tree;
        let pure = rule(self.cx, tree, decision, &|name| {
            self.given.formula(decision, name)
        })?;
        if may_mix && pure.variables().is_none() {
            let mut mix = Vec::new();
            for action in 0..tree.decisions[decision].actions().map_or(0, <[_]>::len) {
                mix.push(rule(self.cx, tree, decision, &|name| {
                    self.odds(decision, action, name)
                })?);
            }
            if mix.iter().all(|own| own.variables().is_some()) {
                self.strategies.mixes[decision] = mix;
            }
        }
        self.strategies.rules[decision] = pure;
        Ok(())
    }

    /// Of a finite action at a set. An irrational one is rounded.
    fn odds(&self, decision: usize, action: usize, name: &Value) -> SourceResult<Formula> {
        let odds = self.given.odds(decision, name, action)?;
        odds.formula()
            .or_else(|_| odds.rounded().map(Formula::from))
    }
}
