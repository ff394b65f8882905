//! The field `outcome` of an equilibrium with continuous actions.

use std::sync::Arc;

use crate::diagnostic::SourceResult;
use crate::runtime::eval::{Context, Game};
use crate::runtime::rules::continuous::View;
use crate::runtime::value::{Index, Sequence, Value};
use selten_game::Symbol;
use selten_math::Real;
use selten_solve::continuous::reply;
use selten_verify::continuous::Profile;
use selten_verify::equilibrium::continuous::ContinuousProfile;

/// The distribution over plays.
pub fn outcome(
    cx: &Context,
    rules: &Game,
    view: &View,
    played: &ContinuousProfile,
) -> SourceResult<Value> {
    let game = &view.game;
    let strategy =
        |decision: usize, seen: &[Real]| reply(game, played, decision, seen, &cx.control);
    let profile = Profile::new(game, &strategy, &cx.control);
    let actions = profile.actions()?;
    let is_rounded = profile.has_rounded_odds()?;
    let mut plays = Vec::new();
    for (leaf, probability) in profile.leaves()?.into_iter().rev() {
        let moves = view.plays[&leaf].iter().map(|(value, decision)| {
            let chosen = decision.filter(|&own| game.decisions[own].interval().is_some());
            chosen
                .and_then(|own| actions[own].as_ref())
                .map_or_else(|| value.clone(), Value::from)
        });
        let probability = match is_rounded {
            true => Value::from(probability.to_f64()),
            false => probability.into(),
        };

        // Without its draws, a play cannot be played again for its variables.
        let names = view.plays[&leaf]
            .iter()
            .map(|(_, decision)| decision.map_or("", |own| &game.decisions[own].name));
        let play = match view.is_averaged {
            true => named_play(names.zip(moves).collect()),
            false => Value::play(rules, moves),
        };
        plays.push((play, probability));
    }
    Ok(Value::map(plays))
}

/// A tuple of moves, whose fields are their names. Those named `x[1]`, `x[2]` and so on make a list `x`.
pub fn named_play(moves: Vec<(&str, Value)>) -> Value {
    let mut variables = Vec::new();
    for (name, value) in &moves {
        let Some(family) = name.strip_suffix("[1]") else {
            variables.push((Symbol::new(name), value.clone()));
            continue;
        };
        let member = |place: usize| {
            moves
                .iter()
                .find(|own| own.0 == format!("{family}[{place}]"))
        };
        let members = (1..).map_while(member).map(|own| own.1.clone());
        variables.push((Symbol::new(family), Value::list(members)));
    }
    let actions = moves.into_iter().map(|own| own.1).collect();
    Value::Tuple(Arc::new(Sequence::new(
        actions,
        Index::Variables(variables.into()),
    )))
}
