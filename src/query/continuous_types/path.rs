//! The fields `beliefs` and `play` of an equilibrium with continuous types.

use crate::diagnostic::SourceResult;
use crate::query::continuous::plays::named_play;
use crate::query::continuous::profiles::{action_value, set_name};
use crate::runtime::eval::Context;
use crate::runtime::value::Value;
use selten_game::auction::{Distribution, Function};
use selten_game::continuous::{Continuous, variable};
use selten_game::continuous_types::{Profile, Schedule, Stretch, posterior};
use selten_math::elementary::Point;
use selten_math::piecewise::{POSITIVE, Piecewise, Regions, no_polynomial};
use selten_math::polynomial::{Formula, Multivariate};
use selten_math::systems::{System, unless_too_hard};
use selten_math::{Control, Rational, Real, Result};
use selten_verify::continuous::nearby;

/// What is done at a decision on the path, if that does not depend on any type.
fn sure_action(profile: &Profile, schedule: &Schedule, control: &Control) -> Option<Real> {
    let [run] = &schedule.runs[..] else {
        return None;
    };
    let [(action, _)] = &run.actions[..] else {
        return None;
    };
    let constants = Point {
        values: &|own| profile.constant_or_zero(own),
        control,
    };
    let varies = schedule.variable.is_some_and(|own| action.depends_on(own));
    constants.value(action).ok()?.filter(|_| !varies)
}

/// The moves that are the same whenever they are made, as a play whose fields are their names.
pub fn play(cx: &Context, game: &Continuous, profile: &Profile, schedules: &[Schedule]) -> Value {
    let mut moves = Vec::new();
    for schedule in schedules {
        let own = &game.decisions[schedule.decision];
        let action = sure_action(profile, schedule, &cx.control);
        moves.extend(action.map(|action| (own.name.as_str(), action_value(own, &action))));
    }
    named_play(moves)
}

/// By player and set on the path: the distribution of the one type that earlier moves tell of.
pub fn beliefs(
    cx: &Context,
    game: &Continuous,
    profile: &Profile,
    schedules: &[Schedule],
) -> SourceResult<Value> {
    let mut by_player = vec![Vec::new(); game.players.len()];
    for schedule in schedules.iter().filter(|own| own.variable.is_none()) {
        let own = &game.decisions[schedule.decision];
        let seen = own.numbers_seen().map(|earlier| {
            let earlier = schedules.iter().find(|own| own.decision == earlier)?;
            sure_action(profile, earlier, &cx.control)
        });
        let known = game.information(schedule.decision);
        let (Some(seen), &[draw]) = (seen.collect::<Option<Vec<_>>>(), &known.signalled_draws[..])
        else {
            continue;
        };
        let belief = posterior(game, profile, schedule.decision, draw, &cx.control)
            .and_then(|density| distribution(&density, profile, variable(draw), &cx.control));
        let name = set_name(own, &seen);
        if let Some(belief) = unless_too_hard(belief)?
            && by_player[own.player]
                .iter()
                .all(|(known, _)| *known != name)
        {
            by_player[own.player].push((name, Value::object(belief)));
        }
    }
    Ok(Value::map(
        game.players
            .iter()
            .zip(by_player.into_iter().map(Value::map)),
    ))
}

/// From a density in one variable, with a bounded support.
fn distribution(
    density: &[Stretch],
    profile: &Profile,
    drawn: usize,
    control: &Control,
) -> Result<Distribution> {
    let low = density
        .first()
        .and_then(|own| own.low.as_ref())
        .ok_or_else(no_polynomial)?;
    let high = density
        .last()
        .and_then(|own| own.high.as_ref())
        .ok_or_else(no_polynomial)?;
    if matches!(density, [only] if !only.density.depends_on(drawn)) {
        return Distribution::uniform(low, high);
    }

    // The cdf at the variable 0 is the integral of the density below it.
    let own = Multivariate::variable(drawn);
    let mut below = Piecewise::default();
    for stretch in density {
        let [from, to] = [&stretch.low, &stretch.high]
            .map(|end| Multivariate::from(end.as_ref().map(nearby).unwrap_or_default()));
        let region = System {
            positive: vec![&own - from, to - &own],
            ..System::default()
        };
        let value = stretch.density.fix(&|k| profile.constant(k).map(nearby));
        below.push(
            region.with(&(Multivariate::variable(0) - &own), &POSITIVE),
            value.ok_or_else(no_polynomial)?,
        );
    }
    let mut regions = Regions::new(control);
    regions.generic.push(0);
    let mass = regions.integral(below, &[drawn])?;
    let value = Multivariate::variable(0);
    let support = System {
        positive: vec![
            &value - Multivariate::from(nearby(low)),
            Multivariate::from(nearby(high)) - value,
        ],
        ..System::default()
    };
    let pieces = regions.pieces_without(&[support], &mass, &Piecewise::default())?;
    let last = piece_at(&pieces, high.to_f64()).ok_or_else(no_polynomial)?;
    let total = last.substitute(0, &nearby(high).into())?;
    let cdf = Piecewise { pieces }.times(&Formula::from(Rational::ONE).checked_div(&total)?);

    let function = match &cdf.pieces[..] {
        [only] => Function::from_formula(only.value.clone()),
        pieces => {
            let pieces = pieces.to_vec();
            let at = move |point: &[f64]| {
                Ok(piece_at(&pieces, point[0]).map_or(0.0, |own| own.at_f64(point)))
            };
            Function::new(at).with_pieces(cdf)
        }
    };
    Distribution::from_cdf(function, low, high, control)
}

/// The formula of the piece that a value lies in, or lies nearest to.
fn piece_at(pieces: &[selten_math::piecewise::Piece], value: f64) -> Option<&Formula> {
    let room = |piece: &&selten_math::piecewise::Piece| {
        let sides = piece.region.sides().map(|side| side.at_f64(&[value]));
        sides.fold(f64::INFINITY, f64::min)
    };
    let nearest = pieces.iter().max_by(|a, b| room(a).total_cmp(&room(b)));
    nearest.map(|piece| &piece.value)
}
