//! `bne`, `pbe`, `spe` and `equilibria` where continuous types split into intervals.

pub mod bare;
mod working;

use std::sync::Arc;

use itertools::Itertools;

use super::listing::{Answer, Class, Found, noun};
use crate::diagnostic::{Diagnostic, SourceResult, listed};
use crate::runtime::call::Call;
use crate::runtime::rules::continuous::{USE_A_GRID, view};
use crate::runtime::value::Record;
use selten_game::continuous::Continuous;
use selten_game::continuous_types::{Profile, Schedule, schedules};
use selten_math::elementary::Point;
use selten_math::{Control, Error, Real, Result};
use selten_solve::continuous_types::cutoffs::{self, Search, Solved};
use selten_verify::continuous_types::Concept;

/// Whether it is a game with continuous types, but without offers and without numbers that are chosen at once by type.
pub fn fits(call: &Call) -> SourceResult<bool> {
    let game = &view(&call.cx, call.game()?)?.game;
    Ok(game.has_continuous_types() && !game.has_offers() && !super::monotone::fits(call)?)
}

pub fn run(call: &Call) -> SourceResult<Record> {
    let view = view(&call.cx, call.game()?)?;
    let (concept, name) = match call.query.name {
        "pbe" => (Concept::PerfectBayesian, "perfect Bayesian"),
        "spe" => (Concept::PerfectBayesian, "subgame-perfect"),
        "bne" if call.has("cutoff") => (Concept::Nash, "cutoff"),
        "bne" => (Concept::Nash, "Bayes–Nash"),
        _ => (Concept::Nash, "Nash"),
    };
    let search = Search {
        concept,
        is_monotone: call.has("cutoff"),
        is_pure: call.has("pure"),
        is_symmetric: call.has("symmetric"),
    };
    let mut solved =
        cutoffs::equilibria(&view.game, search, call.control()).map_err(|error| match error {
            Error::Limit(_) => Diagnostic::from(error).help(USE_A_GRID),
            other => other.into(),
        })?;

    let thing = if call.has("outcomes") {
        "outcome"
    } else {
        "equilibrium"
    };
    let answer = Answer {
        remarks: remarks(&view.game, search, &solved),
        set: std::mem::take(&mut solved.set),
        concept,
        noun: noun(call, name, thing),
        method: "indifference at the cutoffs",
        class: Some(class(search)),
    };
    let found = Found::new(call, &view, answer)?;
    let record = found.record(call)?;
    let solved = Arc::new(solved);
    Ok(record.explained(move |cx, style| working::page(cx, &found, &solved, search, style)))
}

/// Of a signalling game in which the types split into intervals, each of which sends one signal.
pub fn kind(game: &Continuous, schedules: &[Schedule]) -> Option<&'static str> {
    let typed = schedules
        .iter()
        .filter(|own| !game.information(own.decision).seen_draws.is_empty());
    let sender = typed.exactly_one().ok()?;
    let mut decisions = 0..game.decisions.len();
    let is_heard = decisions.any(|own| game.information(own).signals.contains(&sender.decision));
    let mut signals = sender.runs.iter().flat_map(|run| &run.actions);
    let is_partition = signals.all(|(signal, _)| signal.as_constant().is_some());
    match sender.runs.len() {
        _ if !is_heard || !is_partition => None,
        1 => Some("Pooling"),
        _ => Some("SemiSeparating"),
    }
}

/// In which class of strategies the search was, and what the list leaves out.
fn remarks(game: &Continuous, search: Search, solved: &Solved) -> Vec<String> {
    let mut remarks = Vec::new();
    let mut moves = game.decisions.iter().filter(|own| own.law().is_none());
    if moves.any(|own| own.numbers_seen().next().is_some()) {
        remarks.push(match solved.has_returns {
            false => {
                "The search was among strategies that take each action on one interval of types."
                    .into()
            }
            true => {
                "The search was among strategies that split the types into a few intervals.".into()
            }
        });
    }
    if game.decisions.iter().any(|own| own.interval().is_some()) && !search.is_pure {
        remarks.push("Continuous moves are not mixed.".into());
    }
    if solved.has_talk {
        remarks
            .push("Equilibria that differ only in which messages are sent are listed once.".into());
    } else if !game.is_at_once() {
        remarks.push("Equilibria that differ only off the path are listed once.".into());
    }
    if !solved.set.is_finite() && solved.set.is_polyhedral() {
        for piece in &solved.set.pieces {
            let rows = Vec::from_iter(piece.corners.iter().map(|corner| corner + 1));
            remarks.push(format!(
                "The cutoffs and odds between those of {} give equilibria too.",
                listed(&rows, "and")
            ));
        }
    }
    remarks
}

fn class(search: Search) -> Class {
    Box::new(move |cx, game, profile| {
        if search.is_pure && !profile.strategies.iter().all(|own| own.is_pure()) {
            return Ok(false);
        }
        if !search.is_monotone && !search.is_symmetric {
            return Ok(true);
        }
        let schedules = schedules(game, profile, &cx.control)?;
        let is_monotone = schedules.iter().all(|schedule| {
            let mut pairs = schedule.runs.iter().array_combinations();
            pairs.all(|[a, b]| a.actions != b.actions)
        });
        Ok((is_monotone || !search.is_monotone)
            && (!search.is_symmetric || is_symmetric(game, profile, &schedules, &cx.control)?))
    })
}

fn is_symmetric(
    game: &Continuous,
    profile: &Profile,
    schedules: &[Schedule],
    control: &Control,
) -> Result<bool> {
    let constants = Point {
        values: &|own| profile.constant_or_zero(own),
        control,
    };
    let mut by_player: Vec<Vec<Real>> = vec![Vec::new(); game.players.len()];
    for schedule in schedules {
        let numbers = &mut by_player[game.decisions[schedule.decision].player];
        numbers.extend(schedule.cutoffs().cloned());
        for (action, odds) in schedule.runs.iter().flat_map(|run| &run.actions) {
            numbers.extend(
                constants
                    .value(action)?
                    .into_iter()
                    .chain(constants.value(odds)?),
            );
        }
    }
    Ok(crate::query::continuous::equilibria::is_symmetric(
        &by_player,
    ))
}
