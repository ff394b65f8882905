//! `policy` of a decision process with continuous moves.

use std::sync::Arc;

use super::super::profiles::{made_with, set_name};
use super::strategies::Equilibrium;
use super::{by_round, pages, show, view_of};
use crate::diagnostic::{Diagnostic, SourceResult};
use crate::runtime::call::Call;
use crate::runtime::eval::Context;
use crate::runtime::rules::continuous::USE_A_GRID;
use crate::runtime::value::{Page, Record, Value};
use selten_solve::continuous::markov::{Sought, markov_equilibria};

pub fn run(call: &Call) -> SourceResult<Record> {
    let view = view_of(call)?;
    let mut outcomes = markov_equilibria(&view.game, Sought::One, call.control())?;
    let Some(paths) = outcomes.set.corners.pop() else {
        let name = call.game()?.name();
        let error = Diagnostic::new(format!("no best policy of {name} was found"));
        let why = "there is none if a payoff has no bound, if the best is only approached, or if undiscounted play is best never ended";
        return Err(error.note(why).help(USE_A_GRID));
    };
    let best = Arc::new(Equilibrium { view, paths });

    let mut record = round(&best, 0);
    if let Some(horizon) = best.game().horizon {
        let plans = best.clone();
        let rounds = (0..horizon).map(|number| round(&best, number));
        record = record
            .lazy("policy", move |cx| policy(cx, &plans, None))
            .with("by_round", Value::list(rounds))
            .on_request("by_round");
    }
    let name = call.game()?.name().to_string();
    let [whole, explained, drawn] = [(); 3].map(|()| best.clone());
    Ok(record
        .lazy("strategies", move |cx| whole.strategies(cx))
        .on_request("strategies")
        .with(
            "payoffs",
            Value::by_player(&call.players()?, best.payoffs()?),
        )
        .with("exact", best.paths.is_exact())
        .with("method", pages::METHOD)
        .explained(move |cx, style| pages::working(cx, Some(&explained), style))
        .drawn(move |cx, style| show::figure(cx, drawn.game(), Some(&drawn), style))
        .printed(move |cx, style| {
            let terms = pages::terms(best.game(), style);
            let accuracy = match best.paths.is_exact() && !style.is_rounded {
                true => "exact",
                false => "approximate",
            };
            let mut page = Page::new(format!(
                "The optimal policy of {name}, with {terms} ({accuracy})"
            ));
            pages::print(cx, &best, style, &mut page)?;
            Ok(page)
        }))
}

/// The fields of one round.
fn round(best: &Arc<Equilibrium>, round: usize) -> Record {
    let choices = best.clone();
    let valued = best.clone();
    Record::new()
        .lazy("policy", move |cx| policy(cx, &choices, Some(round)))
        .lazy("values", move |_| {
            let game = valued.game();
            let value = |state: usize| &valued.paths.0[game.position(state, round)].payoffs[0];
            let states = game.states.iter().enumerate();
            Ok(Value::map(
                states.map(|(number, state)| (&state.name, value(number))),
            ))
        })
}

/// By information set, in one round or in all. A move after a continuous one is given where the policy leads to it.
fn policy(cx: &Context, best: &Equilibrium, round: Option<usize>) -> SourceResult<Value> {
    let game = best.game();
    let mut sets = Vec::new();
    for (state, decision, own) in best.decisions_of(0) {
        // Moves made at once are given together, with the first of them.
        if made_with(&game.states[state].moves, decision)[0] != decision {
            continue;
        }
        let position = game.position(state, round.unwrap_or(0));
        let choices = &best.paths.0[position].choices;
        let seen = own.numbers_seen().map(|earlier| choices[earlier].clone());
        let Some(seen) = seen.collect::<Option<Vec<_>>>() else {
            continue;
        };
        if !seen.is_empty() && choices[decision].is_none() {
            continue;
        }
        let action = |position: usize| best.replies(cx, position, decision, &seen);
        let plan = match round {
            Some(_) => action(position)?,
            None => by_round(game, state, action)?,
        };
        sets.push((set_name(own, &seen), plan));
    }
    Ok(Value::map(sets))
}
