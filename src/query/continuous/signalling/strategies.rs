//! The strategies of an equilibrium, and its plays, as values.

use std::cmp::Ordering;
use std::sync::Arc;

use indexmap::IndexMap;
use itertools::Itertools;

use super::judgement::rule_at;
use crate::bail;
use crate::diagnostic::SourceResult;
use crate::query::continuous::profiles::{action_value, at_once, made_with, set_name};
use crate::query::continuous::replies::Moves;
use crate::runtime::eval::{Context, Game, arithmetic};
use crate::runtime::rules::continuous::View;
use crate::runtime::value::Value;
use selten_game::continuous::variable;
use selten_game::signalling::{Reply, Route, Sent, Signalling};
use selten_math::elementary::Point;
use selten_math::polynomial::Multivariate;
use selten_math::{Rational, Real};
use selten_verify::continuous::Rule;
use selten_verify::signalling::Equilibrium;

/// One equilibrium.
#[derive(Clone)]
pub struct Played {
    pub game: Arc<Signalling>,
    pub equilibrium: Arc<Equilibrium>,
}

/// What may be done, each with its weight.
#[derive(Default)]
struct Mix(IndexMap<Value, Value>);

impl Mix {
    fn add(&mut self, action: Value, weight: Value) -> SourceResult<()> {
        if weight != Rational::ZERO.into() {
            let total = self.0.entry(action).or_insert(Rational::ZERO.into());
            *total = arithmetic::add(total, &weight)?;
        }
        Ok(())
    }

    /// The action itself, if there is only one.
    fn into_value(self) -> Value {
        match self.0.len() {
            1 => at_once(self.0.into_keys().collect()),
            _ => Value::map(self.0),
        }
    }
}

impl Played {
    /// For each player who moves: a map by information set, or a function if they see a continuous move.
    pub fn profile(&self, cx: &Context) -> SourceResult<Value> {
        let tree = &self.game.tree;
        let mut strategies = Vec::new();
        for (player, who) in tree.players.iter().enumerate() {
            let decisions =
                Vec::from_iter(tree.decisions_of(player).map(|own| &tree.decisions[own]));
            if decisions
                .iter()
                .any(|own| own.numbers_seen().next().is_some())
            {
                let played = self.clone();
                let reply = move |cx: &Context, given: &[Value]| played.at(cx, player, &given[0]);
                strategies.push((
                    who,
                    Value::function(format!("seen => {who}'s reply"), 1, reply),
                ));
            } else if !decisions.is_empty() {
                let mut sets = Vec::new();
                for name in decisions.iter().map(|own| set_name(own, &[])) {
                    sets.push((name.clone(), self.at(cx, player, &name)?));
                }
                sets.dedup();
                let is_lone = sets.len() == 1;
                strategies.push((
                    who,
                    if is_lone {
                        sets.remove(0).1
                    } else {
                        Value::map(sets)
                    },
                ));
            }
        }
        Ok(Value::map(strategies))
    }

    fn at(&self, cx: &Context, player: usize, set: &Value) -> SourceResult<Value> {
        let tree = &self.game.tree;
        let (decision, seen) = Moves::at(tree, player, set)?;
        let together = made_with(tree, decision);
        let numbers = seen.numbers();
        if self.game.message_before(decision).is_none() {
            return self.signal_at(&together, &numbers.unwrap_or_default());
        }
        if let Some(mix) = numbers
            .as_ref()
            .map(|own| self.reply_on_the_path(&together, own))
            .transpose()?
            && !mix.0.is_empty()
        {
            return Ok(mix.into_value());
        }

        let own = &tree.decisions[decision];
        let follow = |rule: &Rule| {
            let Some(numbers) = &numbers else {
                return seen.follow(rule);
            };
            match rule_at(
                rule,
                &Vec::from_iter(own.numbers_seen()),
                numbers,
                &cx.control,
            )? {
                Some(choice) => Ok(choice.into()),
                None => bail!("no reply is known at {}", set.brief()),
            }
        };
        let strategies = &self.equilibrium.strategies;
        if let Some(actions) = own
            .actions()
            .filter(|_| !strategies.mixes[decision].is_empty())
        {
            let mut mix = Mix::default();
            for (action, odds) in actions.iter().zip(&strategies.mixes[decision]) {
                mix.add(action.into(), follow(odds)?)?;
            }
            return Ok(mix.into_value());
        }
        let mut actions = Vec::new();
        for &decision in &together {
            let choice = follow(&strategies.rules[decision])?;
            actions.push(match tree.decisions[decision].actions() {
                Some(_) => action_value(&tree.decisions[decision], &choice.real()?),
                None => choice,
            });
        }
        Ok(at_once(actions))
    }

    /// What the sender does at some decisions that are part of a signal, after these earlier parts.
    fn signal_at(&self, together: &[usize], earlier: &[Real]) -> SourceResult<Value> {
        let tree = &self.game.tree;
        let mut mix = Mix::default();
        for sent in &self.equilibrium.outcome.sent {
            for (route, odds) in self.game.messages[sent.message]
                .routes
                .iter()
                .zip(&sent.odds)
            {
                let moves = route
                    .as_ref()
                    .map_or(Vec::new(), |own| moves_along(own, sent));
                let here = moves.iter().filter(|own| together.contains(&own.0));
                let actions = Vec::from_iter(
                    here.map(|(own, action)| action_value(&tree.decisions[*own], action)),
                );
                if !actions.is_empty()
                    && earlier
                        .iter()
                        .zip(&sent.signal)
                        .all(|(a, b)| a.compare(b).is_eq())
                {
                    mix.add(at_once(actions), odds.into())?;
                }
            }
        }

        // Off the type's own path, the first action or the lowest will do.
        if mix.0.is_empty() {
            let first = |&own: &usize| {
                let own = &tree.decisions[own];
                let lowest =
                    crate::query::continuous::responses::stand_in(own, own.player, earlier);
                action_value(own, &lowest.unwrap_or(Rational::ZERO.into()))
            };
            return Ok(at_once(together.iter().map(first).collect()));
        }
        Ok(mix.into_value())
    }

    /// It is empty unless the moves seen are those of the path.
    fn reply_on_the_path(&self, together: &[usize], seen: &[Real]) -> SourceResult<Mix> {
        let decisions = &self.game.tree.decisions;
        let mut mix = Mix::default();
        for sent in &self.equilibrium.outcome.sent {
            for reply in &sent.replies {
                let mut earlier = decisions[together[0]].numbers_seen().zip(seen);
                let is_seen = earlier.all(|(own, value)| {
                    let taken = self.taken(sent, reply, own);
                    taken.is_some_and(|taken| taken.compare(value).is_eq())
                });
                let actions = together
                    .iter()
                    .map(|&own| Some(action_value(&decisions[own], reply.at(own)?)));
                if let Some(actions) = actions.collect::<Option<_>>().filter(|_| is_seen) {
                    mix.add(at_once(actions), (&reply.probability).into())?;
                }
            }
        }
        Ok(mix)
    }

    /// At a decision of the signal or of the reply.
    fn taken<'s>(
        &self,
        sent: &'s Sent<Real>,
        reply: &'s Reply<Real>,
        decision: usize,
    ) -> Option<&'s Real> {
        let mut signals = self.game.messages[sent.message].signals.iter();
        let place = signals.position(|&own| own == decision);
        place.map(|own| &sent.signal[own]).or(reply.at(decision))
    }

    /// The distribution over plays.
    pub fn outcome(&self, cx: &Context, rules: &Game, view: &View) -> SourceResult<Value> {
        let mut plays = Mix::default();
        for sent in &self.equilibrium.outcome.sent {
            let routes = self.game.messages[sent.message].routes.iter().enumerate();
            let routes = routes.filter_map(|(sender, route)| Some((sender, route.as_ref()?)));
            for ((sender, route), reply) in routes.cartesian_product(&sent.replies) {
                let prior = Value::from(&self.game.types[sender].prior);
                let sending = arithmetic::multiply(&prior, &(&sent.odds[sender]).into())?;
                let reach = arithmetic::multiply(&sending, &(&reply.probability).into())?;
                for (moves, odds) in self.plays(cx, view, route, (sent, reply))? {
                    let odds = arithmetic::multiply(&reach, &odds.into())?;
                    plays.add(Value::play(rules, moves), odds)?;
                }
            }
        }
        Ok(Value::map(plays.0))
    }

    /// The moves of each play that may follow one type's signal and one reply, with its chance.
    fn plays(
        &self,
        cx: &Context,
        view: &View,
        route: &Route,
        (sent, reply): (&Sent<Real>, &Reply<Real>),
    ) -> SourceResult<Vec<(Vec<Value>, Real)>> {
        let tree = &self.game.tree;
        let own_moves = moves_along(route, sent);
        let taken = |decision: usize| {
            let own = own_moves.iter().find(|own| own.0 == decision);
            let taken = own.map(|own| &own.1).or(self.taken(sent, reply, decision));
            taken.cloned().unwrap_or(Rational::ZERO.into())
        };
        let point = Point {
            values: &|k| taken(k - variable(0)),
            control: &cx.control,
        };
        let mut sign =
            |test: &Multivariate| Ok(point.sign(&test.clone().into())?.unwrap_or(Ordering::Equal));

        let mut plays = Vec::new();
        for (chance, node) in &route.nodes {
            let leaves = tree.leaves(*node, &|own| taken(own).to_f64() as usize, &mut sign)?;
            for (reach, leaf) in leaves.into_iter().flatten().rev() {
                let moves = view.plays[&leaf].iter().map(|(value, decision)| {
                    let chosen = decision.filter(|&own| tree.decisions[own].interval().is_some());
                    chosen.map_or_else(|| value.clone(), |own| taken(own).into())
                });
                let odds = point
                    .value(&(reach * selten_math::polynomial::Formula::from(chance.clone())))?;
                plays.extend(odds.map(|odds| (moves.collect(), odds)));
            }
        }
        Ok(plays)
    }
}

/// What one type chooses at its own decisions to send a signal. A finite action is its number.
fn moves_along(route: &Route, sent: &Sent<Real>) -> Vec<(usize, Real)> {
    let mut numbers = sent.signal.iter().cloned();
    let moves = route.moves.iter().filter_map(|&(decision, finite)| {
        let action = finite
            .map(|own| Rational::from(own).into())
            .or_else(|| numbers.next());
        Some((decision, action?))
    });
    moves.collect()
}
