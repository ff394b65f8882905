//! A strategy as one number: the cutoff of a player who sees a type and then chooses once between two actions,
//! in a game without continuous actions.

use crate::diagnostic::SourceResult;
use crate::runtime::eval::Context;
use crate::runtime::value::Value;
use selten_game::continuous::{Continuous, Seen, variable};
use selten_game::continuous_types::{Profile, Schedule, Strategy};
use selten_math::polynomial::Formula;
use selten_math::{Rational, Real};
use selten_solve::continuous_types::cutoffs::{Span, leanings};

/// The decision of such a player, and the draw that it sees.
fn only_decision(game: &Continuous, player: usize) -> Option<(usize, usize)> {
    let [decision] = Vec::from_iter(game.decisions_of(player))[..] else {
        return None;
    };
    let own = &game.decisions[decision];
    let [Seen::Number(draw)] = own.seen[..] else {
        return None;
    };
    let is_plain = own.actions()?.len() == 2 && game.decisions[draw].law().is_some();
    let is_finite = game.decisions.iter().all(|own| own.interval().is_none());
    (is_plain && is_finite).then_some((decision, draw))
}

/// Nothing unless the player has one. If all types act alike, it is an end of their range.
pub fn cutoff(
    cx: &Context,
    game: &Continuous,
    schedules: &[Schedule],
    player: usize,
) -> SourceResult<Option<Real>> {
    let Some((decision, draw)) = only_decision(game, player) else {
        return Ok(None);
    };
    let schedule = schedules.iter().find(|own| own.decision == decision);
    match schedule.map_or(&[][..], |own| &own.runs) {
        [below, _] => Ok(below.high.clone()),
        [only] => {
            let low = Formula::from(Rational::from(leanings(game, &cx.control)?[decision][0]));
            let is_top = only.actions[0].0 == low;
            let end = if is_top { &only.high } else { &only.low };
            Ok(Some(
                end.clone()
                    .unwrap_or_else(|| Span::of(game, draw).end(is_top)),
            ))
        }
        _ => Ok(None),
    }
}

/// A tuple of numbers, if every player has a cutoff. The types below one take the action that low types favour.
pub fn read(cx: &Context, game: &Continuous, written: &Value) -> SourceResult<Option<Profile>> {
    let players = 0..game.players.len();
    let decisions: Option<Vec<_>> = players.map(|own| only_decision(game, own)).collect();
    let cutoffs = written.as_items();
    let Some(decisions) = decisions.filter(|_| cutoffs.iter().all(Value::is_number)) else {
        return Ok(None);
    };
    if cutoffs.len() != decisions.len() {
        return Err(written.unexpected("a tuple of cutoffs, one for each player"));
    }

    let leanings = leanings(game, &cx.control)?;
    let mut profile = Profile::blank(game);
    for (place, (decision, draw)) in decisions.into_iter().enumerate() {
        let cutoff = Formula::variable(game.spare_variable() + place)
            .numerator()
            .clone();
        let actions = leanings[decision]
            .iter()
            .map(|&own| Rational::from(own).into());
        profile.strategies[decision] =
            Strategy::by_cutoffs(variable(draw), &[cutoff], &Vec::from_iter(actions));
        profile.constants.push(cutoffs[place].real()?);
    }
    Ok(Some(profile.simplified()?))
}
