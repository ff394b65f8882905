//! `patience` with continuous actions.

use itertools::Itertools;

use super::with_actions;
use crate::bail;
use crate::diagnostic::{At, Diagnostic, Outcome};
use crate::eval::Strategy;
use crate::eval::rules::repeated::{BuiltIn, Seat};
use crate::game::repeated::Automaton;
use crate::game::{Label, Table};
use crate::math::Rational;
use crate::query::repeated::patience::record;
use crate::query::{Call, Profile};
use crate::solve::continuous::stage_table;
use crate::solve::repeated::patience;
use crate::value::{Record, Value};

/// The actions that a strategy plays, and the one that it expects of the others.
fn named(call: &Call, strategy: &Value) -> Outcome<(Vec<Value>, Option<Value>)> {
    if let Some(written) = strategy.downcast::<Strategy>() {
        return Ok((written.lines(&call.cx)?.iter().map(|line| line.action.clone()).collect(), None));
    }
    Ok(match strategy.downcast::<BuiltIn>() {
        Some(BuiltIn::Grim { first, punishment, expect }) => {
            (vec![first.clone(), punishment.clone()], expect.clone().or(Some(first.clone())))
        }
        Some(BuiltIn::Always(action)) => (vec![action.clone()], None),
        Some(BuiltIn::TitForTat(_)) => return Err(tells_apart()),
        None => (vec![strategy.clone()], None),
    })
}

fn tells_apart() -> Diagnostic {
    Diagnostic::new("with continuous actions, strategies must treat alike all the actions that none of them plays")
        .help("test a move with `==`, as `grim` does; or use a grid of actions")
}

pub fn run(call: &Call) -> Outcome<Record> {
    let view = with_actions(call)?;
    let (game, players) = (&view.game, 0..view.game.players.len());
    let interval = |player: usize| {
        let (low, high) = game.decisions[game.decisions_of(player).exactly_one().ok()?].interval()?;
        low.as_constant().zip(high.as_constant()).filter(|ends| ends.0 < ends.1)
    };
    let Some(ends) = players.clone().map(interval).collect::<Option<Vec<_>>>().filter(|_| game.is_simultaneous())
    else {
        bail!(
            "`patience` repeats a game in which each player chooses once, all at the same time, and here each in an interval"
        );
    };
    let (strategies, actions) = call.require("profile", |profile| {
        let mut given = Profile::strategies(&call.cx, &game.players, profile)?;
        given.sort_by_key(|own| own.0);
        if let Some(missing) = players.clone().find(|&player| given.get(player).is_none_or(|own| own.0 != player)) {
            bail!("the profile does not say what {} does", game.players[missing]);
        }
        let mut actions = vec![Vec::new(); players.len()];
        for (player, strategy) in &given {
            let (own, expected) = named(call, strategy)?;
            own.iter().try_for_each(|action| action.rational().map(|action| actions[*player].push(action.clone())))?;
            for (expected, other) in expected.iter().cartesian_product(players.clone().filter(|other| other != player))
            {
                actions[other].push(expected.rational()?.clone());
            }
        }
        Ok((
            given,
            Vec::from_iter(
                actions.into_iter().map(|own: Vec<Rational>| own.into_iter().sorted().dedup().collect_vec()),
            ),
        ))
    })?;
    // The other actions are stood for by the ends, and by points beside and between the named ones.
    let strays = |player: usize| {
        let (marks, (low, high)) = (&actions[player], &ends[player]);
        let marks = Vec::from_iter([low].into_iter().chain(marks).chain([high]));
        let shares = [
            Rational::new(1, 2),
            Rational::ZERO,
            Rational::new(1, 1_000_000_007),
            Rational::new(1_000_000_006, 1_000_000_007),
            Rational::ONE,
        ];
        let points =
            marks.windows(2).flat_map(|pair| shares.clone().map(|share| pair[0] + (pair[1] - pair[0]) * share));
        points.filter(|point| !actions[player].contains(point)).collect_vec()
    };
    let strays = Vec::from_iter(players.clone().map(strays));
    let first = Vec::from_iter(strays.iter().map(|own| own[0].clone()));
    let (table, is_rounded) = stage_table(game, &actions, &first, call.control()).at(call.span_of("profile"))?;
    let automata = |table: &Table| {
        strategies
            .iter()
            .map(|(player, own)| Seat::new(&call.cx, table, *player).automaton(own))
            .collect::<Outcome<Vec<_>>>()
    };
    let seated = automata(&table).at(call.span_of("profile"))?;
    if strategies.iter().any(|own| own.1.downcast::<Strategy>().is_some()) {
        for (player, stray) in
            players.clone().flat_map(|player| strays[player].iter().map(move |stray| (player, stray)))
        {
            let mut labels = Vec::from_iter(players.clone().map(|own| table.actions(own).to_vec()));
            labels[player][actions[player].len()] = Label::Number(stray.clone());
            let other = Table::new(
                game.players.clone(),
                labels,
                players.clone().map(|own| table.payoffs(own).to_vec()).collect(),
            )?;
            let alone = |cell: &usize| {
                players.clone().all(|own| own == player || table.action_at(*cell, own) < actions[own].len())
            };
            let differs = |(a, b): (&Automaton, &Automaton)| {
                a.states.len() != b.states.len()
                    || a.states.iter().zip(&a.next).any(|(state, next)| {
                        let same = b.states.iter().position(|own| own == state);
                        same.is_none_or(|same| {
                            (0..table.cells())
                                .filter(alone)
                                .any(|cell| a.states[next[cell] as usize] != b.states[b.next[same][cell] as usize])
                        })
                    })
            };
            if seated.iter().zip(&automata(&other)?).any(differs) {
                return Err(tells_apart().at(call.span_of("profile")));
            }
        }
    }
    if is_rounded {
        call.note_rounding();
    }
    record(call, patience(&table, &seated, call.control())?, "the roots of each deviation's gain")
}
