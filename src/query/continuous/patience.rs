//! `patience` with continuous actions.

use itertools::Itertools;

use super::with_actions;
use crate::bail;
use crate::diagnostic::{At, Diagnostic, SourceResult};
use crate::query::common::profile::Profile;
use crate::query::repeated::patience::record;
use crate::runtime::call::Call;
use crate::runtime::eval::Strategy;
use crate::runtime::rules::repeated::{BuiltIn, Seat};
use crate::runtime::value::{Record, Value};
use selten_math::Rational;
use selten_solve::continuous::stage_table;
use selten_solve::repeated::patience;

/// The actions that a strategy plays, and the one that it expects of the others.
fn named(call: &Call, strategy: &Value) -> SourceResult<(Vec<Value>, Option<Value>)> {
    if let Some(written) = strategy.downcast::<Strategy>() {
        return Ok((
            written
                .lines(&call.cx)?
                .iter()
                .map(|line| line.action.clone())
                .collect(),
            None,
        ));
    }
    Ok(match strategy.downcast::<BuiltIn>() {
        Some(BuiltIn::Grim {
            first,
            punishment,
            expect,
        }) => (
            vec![first.clone(), punishment.clone()],
            expect.clone().or(Some(first.clone())),
        ),
        Some(BuiltIn::Always(action)) => (vec![action.clone()], None),
        Some(BuiltIn::TitForTat(_)) => return Err(tells_apart()),
        None => (vec![strategy.clone()], None),
    })
}

/// The actions that a `strategy` block tests moves against.
fn tested(call: &Call, strategy: &Value) -> SourceResult<Vec<Rational>> {
    let Some(written) = strategy.downcast::<Strategy>() else {
        return Ok(Vec::new());
    };
    let players = call.players()?;
    let lines = written.lines(&call.cx)?;
    lines
        .iter()
        .map(|line| line.tested(&call.cx, &players).ok_or_else(tells_apart))
        .flatten_ok()
        .collect()
}

fn tells_apart() -> Diagnostic {
    Diagnostic::new("with continuous actions, strategies must treat alike all the actions that none of them names")
        .help("test a move with `==`, as `grim` does; or use a grid of actions")
}

pub fn run(call: &Call) -> SourceResult<Record> {
    let view = with_actions(call)?;
    let game = &view.game;
    let players = 0..view.game.players.len();
    let interval = |player: usize| {
        let (low, high) =
            game.decisions[game.decisions_of(player).exactly_one().ok()?].interval()?;
        low.as_constant()
            .zip(high.as_constant())
            .filter(|ends| ends.0 < ends.1)
    };
    let Some(ends) = players
        .clone()
        .map(interval)
        .collect::<Option<Vec<_>>>()
        .filter(|_| game.is_simultaneous())
    else {
        bail!(
            "`patience` repeats a game in which each player chooses once, all at the same time, and here each in an interval"
        );
    };
    let (strategies, actions) = call.require("profile", |profile| {
        let mut given = Profile::strategies(&call.cx, &game.players, profile)?;
        given.sort_by_key(|own| own.0);
        if let Some(missing) = players
            .clone()
            .find(|&player| given.get(player).is_none_or(|own| own.0 != player))
        {
            bail!(
                "the profile does not say what {} does",
                game.players[missing]
            );
        }
        let mut actions = vec![Vec::new(); players.len()];
        for (player, strategy) in &given {
            for number in tested(call, strategy)? {
                let possible = actions
                    .iter_mut()
                    .zip(&ends)
                    .filter(|(_, (low, high))| (low..=high).contains(&&number));
                possible.for_each(|(own, _)| own.push(number.clone()));
            }
            let (own, expected) = named(call, strategy)?;
            own.iter().try_for_each(|action| {
                action
                    .rational()
                    .map(|action| actions[*player].push(action.clone()))
            })?;
            for (expected, other) in expected
                .iter()
                .cartesian_product(players.clone().filter(|other| other != player))
            {
                actions[other].push(expected.rational()?.clone());
            }
        }
        Ok((
            given,
            Vec::from_iter(
                actions
                    .into_iter()
                    .map(|own: Vec<Rational>| own.into_iter().sorted().dedup().collect_vec()),
            ),
        ))
    })?;
    // One action that no strategy names stands for all the others.
    let stray = |(named, (low, high)): (&Vec<Rational>, &(Rational, Rational))| {
        (low + named.iter().find(|action| *action > low).unwrap_or(high)) / Rational::from(2)
    };
    let strays = Vec::from_iter(actions.iter().zip(&ends).map(stray));
    let (table, is_rounded) =
        stage_table(game, &actions, &strays, call.control()).at(call.span_of("profile"))?;
    let seated = strategies
        .iter()
        .map(|(player, own)| Seat::new(&call.cx, &table, *player).automaton(own));
    let seated = seated
        .collect::<SourceResult<Vec<_>>>()
        .at(call.span_of("profile"))?;
    if is_rounded {
        call.note_rounding();
    }
    record(
        call,
        patience(&table, &seated, call.control())?,
        "the roots of each deviation's gain",
    )
}
