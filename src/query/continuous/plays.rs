//! The field `outcome` of an equilibrium with continuous actions.

use crate::diagnostic::SourceResult;
use crate::runtime::eval::{Context, Game};
use crate::runtime::rules::continuous::View;
use crate::runtime::value::Value;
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
        plays.push((Value::play(rules, moves), probability));
    }
    Ok(Value::map(plays))
}
