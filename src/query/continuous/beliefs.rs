//! Beliefs about the draws of chance, in a game with continuous actions whose replies all start subgames.
//!
//! Nobody learns anything from a move there, so Bayes' rule gives every belief, and backward induction every equilibrium.

use indexmap::IndexMap;

use super::profiles::{at_once, made_with, set_name};
use crate::diagnostic::{Diagnostic, SourceResult};
use crate::query::common::profile;
use crate::query::common::verdict::Objection;
use crate::runtime::eval::{Context, arithmetic, distribution};
use crate::runtime::rules::continuous::View;
use crate::runtime::value::Value;
use selten_math::Rational;
use selten_verify::continuous::Profile;

/// By player, and by each of their sets on the path at which some draw is hidden.
pub fn on_the_path(view: &View, profile: &Profile) -> selten_math::Result<Value> {
    let game = &view.game;
    let actions = profile.actions()?;
    let leaves = profile.leaves()?;
    let is_rounded = profile.has_rounded_odds()?;
    let mut by_player = Vec::new();
    for (player, name) in game.players.iter().enumerate() {
        let mut by_set = Vec::new();
        for decision in game
            .decisions_of(player)
            .filter(|&own| made_with(game, own)[0] == own)
        {
            let weights = weights(view, &leaves, decision);
            let total: Rational = weights.values().sum();
            let odds = weights
                .into_iter()
                .map(|(drawn, weight)| match weight / &total {
                    odds if is_rounded => (drawn, Value::from(odds.to_f64())),
                    odds => (drawn, odds.into()),
                });
            let own = &game.decisions[decision];
            let seen = Vec::from_iter(own.numbers_seen().filter_map(|k| actions[k].clone()));
            by_set.extend(
                total
                    .is_positive()
                    .then(|| (set_name(own, &seen), Value::map(odds))),
            );
        }
        by_player.push((name, Value::map(by_set)));
    }
    Ok(Value::map(by_player))
}

/// The chance of reaching a decision with each value of the draws that its mover has not seen.
fn weights(
    view: &View,
    leaves: &[(usize, Rational)],
    decision: usize,
) -> IndexMap<Value, Rational> {
    let player = view.game.decisions[decision].player;
    let mut weights = IndexMap::<Value, Rational>::new();
    for (leaf, probability) in leaves.iter().rev() {
        let moves = &view.plays[leaf];
        let Some(turn) = moves.iter().position(|own| own.1 == Some(decision)) else {
            continue;
        };
        let hidden = view.secrets[leaf]
            .iter()
            .filter(|own| own.0 == player && own.1 < turn);
        let hidden = Vec::from_iter(hidden.map(|&(_, place)| moves[place].0.clone()));
        if !hidden.is_empty() {
            *weights.entry(at_once(hidden)).or_default() += probability;
        }
    }
    weights
}

/// To the first of the `given` beliefs that is not the one by Bayes' rule.
pub fn objection(
    cx: &Context,
    view: &View,
    given: &Value,
    by_bayes: &Value,
) -> SourceResult<Option<Objection>> {
    let players = &view.game.players;
    for (player, sets) in profile::Profile::strategies(cx, players, given)? {
        let who = &players[player];
        let (Value::Map(sets), Value::Map(all)) = (&sets, by_bayes) else {
            return Err(sets.unexpected("a map from sets to beliefs"));
        };
        for (set, belief) in sets.iter() {
            let known = match all.get(&Value::from(who)) {
                Some(Value::Map(own)) => own.get(set),
                _ => None,
            };
            let Some(known) = known else {
                let message = format!(
                    "{} is no set on the path at which something is hidden from {who}",
                    set.brief()
                );
                return Err(Diagnostic::new(message)
                    .help("leave it out; Bayes' rule gives every belief here"));
            };
            if !are_alike(cx, belief, known)? {
                let sentence = format!("At {set}, Bayes' rule has {who} believe {known}.");
                return Ok(Some(Objection::new(sentence).with("infoset", set.clone())));
            }
        }
    }
    Ok(None)
}

/// Both add up to 1, so it is enough that the second's outcomes have the same odds in the first.
fn are_alike(cx: &Context, first: &Value, second: &Value) -> SourceResult<bool> {
    let first = distribution::read(cx, first)?;
    for (outcome, odds) in distribution::read(cx, second)?.iter() {
        let Some(other) = first.get(outcome) else {
            return Ok(false);
        };
        if arithmetic::sign(&arithmetic::subtract(odds, other)?).is_ok_and(|sign| sign.is_ne()) {
            return Ok(false);
        }
    }
    Ok(true)
}
