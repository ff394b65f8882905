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
use selten_game::continuous::Continuous;
use selten_math::Rational;
use selten_solve::continuous::stage_table;
use selten_solve::repeated::discount_ranges;

pub fn run(call: &Call) -> SourceResult<Record> {
    let view = with_actions(call)?;
    let game = &view.game;
    let Some(intervals) = intervals(game) else {
        bail!(
            "`patience` repeats a game in which each player chooses once, all at the same time, and here each in an interval"
        );
    };
    let strategies = call.require("profile", |profile| read_strategies(call, game, profile))?;
    let in_profile = call.span_of("profile");
    let actions = named_actions(call, &strategies, &intervals).at(in_profile)?;

    // One action that no strategy names stands for all the others.
    let mut others = Vec::new();
    for (named, (low, high)) in actions.iter().zip(&intervals) {
        let next = named.iter().find(|action| *action > low).or(high.as_ref());
        let next = next.cloned().unwrap_or_else(|| low + Rational::ONE);
        others.push((low + next) / Rational::from(2));
    }
    let (table, is_rounded) =
        stage_table(game, &actions, &others, call.control()).at(in_profile)?;

    let mut automata = Vec::new();
    for (player, strategy) in strategies.iter().enumerate() {
        let seat = Seat::new(&call.cx, &table, player);
        automata.push(seat.automaton(strategy).at(in_profile)?);
    }
    if is_rounded {
        call.note_rounding();
    }
    let found = discount_ranges(&table, &automata, call.control())?;
    record(call, found, "the roots of each deviation's gain")
}

/// By player, if all choose once and at the same time, each in a fixed interval of more than one point.
fn intervals(game: &Continuous) -> Option<Vec<(Rational, Option<Rational>)>> {
    let mut intervals = Vec::new();
    for player in 0..game.players.len() {
        let decision = &game.decisions[game.decisions_of(player).exactly_one().ok()?];
        intervals.push(
            decision
                .constant_interval()
                .filter(|(low, high)| high.as_ref().is_none_or(|high| low < high))?,
        );
    }
    game.is_simultaneous().then_some(intervals)
}

/// By player.
fn read_strategies(call: &Call, game: &Continuous, profile: &Value) -> SourceResult<Vec<Value>> {
    let given = Profile::strategies(&call.cx, &game.players, profile)?;
    let mut strategies = Vec::new();
    for (player, name) in game.players.iter().enumerate() {
        let Some((_, strategy)) = given.iter().find(|(own, _)| *own == player) else {
            bail!("the profile does not say what {name} does");
        };
        strategies.push(strategy.clone());
    }
    Ok(strategies)
}

/// By player, in order: the actions that some strategy plays, expects or tests for.
fn named_actions(
    call: &Call,
    strategies: &[Value],
    intervals: &[(Rational, Option<Rational>)],
) -> SourceResult<Vec<Vec<Rational>>> {
    let mut actions = vec![Vec::new(); strategies.len()];
    for (player, strategy) in strategies.iter().enumerate() {
        // A test may be of anybody's move.
        for number in tested(call, strategy)? {
            for (own, (low, high)) in actions.iter_mut().zip(intervals) {
                if *low <= number && high.as_ref().is_none_or(|high| number <= *high) {
                    own.push(number.clone());
                }
            }
        }

        let (played, expected) = played_and_expected(call, strategy)?;
        for action in played {
            actions[player].push(action.rational()?.clone());
        }
        let Some(expected) = expected else { continue };
        for other in (0..strategies.len()).filter(|&other| other != player) {
            actions[other].push(expected.rational()?.clone());
        }
    }
    for own in &mut actions {
        own.sort();
        own.dedup();
    }
    Ok(actions)
}

/// The actions that a strategy plays, and the one that it expects of the others.
fn played_and_expected(call: &Call, strategy: &Value) -> SourceResult<(Vec<Value>, Option<Value>)> {
    if let Some(written) = strategy.downcast::<Strategy>() {
        let lines = written.lines(&call.cx)?;
        return Ok((lines.iter().map(|line| line.action.clone()).collect(), None));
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
    let mut numbers = Vec::new();
    for line in written.lines(&call.cx)?.iter() {
        numbers.extend(line.tested(&call.cx, &players).ok_or_else(tells_apart)?);
    }
    Ok(numbers)
}

fn tells_apart() -> Diagnostic {
    Diagnostic::new("with continuous actions, strategies must treat alike all the actions that none of them names")
        .help("test a move with `==`, as `grim` does; or use a grid of actions")
}
