//! `expected`, `best_response` and `verify` for automata.

use super::game::{given_automata, is_by_history, rounds_text, rules, units};
use super::working::worked;
use crate::diagnostic::{Diagnostic, SourceResult};
use crate::query::tree::play as tree;
use crate::runtime::call::Call;
use crate::runtime::eval::{Context, Game};
use crate::runtime::rules::repeated::Tabled;
use crate::runtime::value::{Page, Record, Sequence, Style, Value};
use selten_game::repeated::{Automaton, ProductAutomaton, Reach, Repeated, cell_label};
use selten_game::{Label, Table};
use selten_math::Rational;
use selten_verify::Tolerance;
use selten_verify::repeated::{Deviation, best_policy, nash_deviation, subgame_deviation};

pub fn wants_tree(call: &Call, rules: &Repeated) -> SourceResult<bool> {
    Ok(call.read("profile", |profile| is_by_history(&call.cx, rules, profile))? == Some(true))
}

pub fn cells_text(stage: &Table, cells: &[usize], style: &Style) -> String {
    rounds_text(cells, |&cell| cell_label(stage, cell).to_string(), style)
}

/// The path of play, unless someone mixes on it.
pub fn path_text(
    cx: &Context,
    rules: &Repeated,
    automata: &[Automaton],
    style: &Style,
) -> SourceResult<Option<String>> {
    let machine = ProductAutomaton::new(
        &rules.stage,
        automata,
        rules.horizon.rounds(),
        Reach::Path,
        &cx.control,
    )?;
    let lone = |state: usize| {
        Some(machine.cells(state, None))
            .filter(|cells| cells.len() == 1)
            .map(|cells| cells[0].0)
    };
    let Some(cells) = (0..machine.state_count())
        .map(lone)
        .collect::<Option<Vec<usize>>>()
    else {
        return Ok(None);
    };
    let text = |cells: &[usize]| cells_text(&rules.stage, cells, style);
    Ok(Some(
        match machine.next(cells.len() - 1, cells[cells.len() - 1]) {
            None => format!("Play: {}.", text(&cells)),
            Some(again) => {
                let opening = if again == 0 {
                    String::new()
                } else {
                    format!("{}, and then ", text(&cells[..again]))
                };
                let again_and_again = if again + 1 == cells.len() {
                    "for ever"
                } else {
                    "over and over"
                };
                format!(
                    "Play: {opening}{} {again_and_again}.",
                    text(&cells[again..])
                )
            }
        },
    ))
}

/// The distribution over the plays of a finite repetition.
pub fn outcome(
    cx: &Context,
    game: &Game,
    rules: &Repeated,
    automata: &[Automaton],
) -> SourceResult<Value> {
    let stage = &*rules.stage;
    let machine = ProductAutomaton::new(
        stage,
        automata,
        rules.horizon.rounds(),
        Reach::Path,
        &cx.control,
    )?;
    let mut plays = Vec::new();
    let mut history = Vec::new();
    let mut pending = vec![(Some(0), Rational::ONE, 0, None)];
    while let Some((state, reach, round, cell)) = pending.pop() {
        cx.tick()?;
        history.truncate(round);
        history.extend(cell);
        let Some(state) = state else {
            Sequence::require_room((plays.len() + 1) * history.len() * automata.len())?;
            let actions = |&cell: &usize| {
                (0..automata.len())
                    .map(move |player| &stage.actions(player)[stage.action_at(cell, player)])
            };
            plays.push((Value::play(game, history.iter().flat_map(actions)), reach));
            continue;
        };
        let cells = machine.cells(state, None).into_iter().rev();
        pending.extend(cells.map(|(cell, odds)| {
            (
                machine.next(state, cell),
                &reach * odds,
                history.len(),
                Some(cell),
            )
        }));
    }
    Ok(Value::map(plays))
}

pub fn expected(call: &Call) -> SourceResult<Record> {
    let rules = rules(call)?;
    let players = call.players()?;
    let game = call.game()?.clone();
    if wants_tree(call, &rules)? {
        return tree::expected(call);
    }
    let automata = given_automata(call, &rules.stage, None)?;
    let payoffs = rules.expected(&automata, call.control())?;
    let name = game.name().to_string();
    let mut record = worked(Record::new(), &rules, &automata, Reach::Path)
        .with("payoffs", Value::by_player(&players, &payoffs));
    if rules.horizon.rounds().is_some() {
        let rules = rules.clone();
        let automata = automata.clone();
        record = record
            .lazy("outcome", move |cx| outcome(cx, &game, &rules, &automata))
            .on_request("outcome");
    }
    Ok(record
        .with("exact", true)
        .with("method", "the automata's Markov chain")
        .printed(move |cx, style| {
            let mut page = Page::new(format!(
                "Expected {}s in {name}, as {}",
                style.unit(),
                units(&rules.horizon, style)
            ));
            page.table(
                Vec::new(),
                players
                    .iter()
                    .zip(&payoffs)
                    .map(|(who, paid)| vec![who.to_string(), style.payoff(paid)]),
            );
            path_text(cx, &rules, &automata, style)?.inspect(|path| _ = page.gap().line(path));
            Ok(page)
        }))
}

pub fn best_response(call: &Call) -> SourceResult<Record> {
    let rules = rules(call)?;
    let player = call.player()?;
    let control = call.control();
    if wants_tree(call, &rules)? {
        return tree::best_response(call);
    }
    let stage = rules.stage.clone();
    let mut automata = given_automata(call, &rules.stage, Some(player))?;
    let machine = ProductAutomaton::new(
        &stage,
        &automata,
        rules.horizon.rounds(),
        Reach::All,
        control,
    )?;
    let mut policy = best_policy(&machine, player, &rules.horizon, control)?;
    let states = 0..machine.state_count();
    let pure = |&best: &usize| {
        (0..stage.actions(player).len())
            .map(|action| u32::from(action == best).into())
            .collect()
    };
    let next = states
        .map(|state| {
            (0..stage.cells())
                .map(|cell| machine.next(state, cell).unwrap_or(0) as u32)
                .collect()
        })
        .collect();
    let automaton = Automaton {
        states: Label::numbered(policy.actions.len()).into(),
        mixes: policy.actions.iter().map(pure).collect(),
        next,
    };
    automata[player] = automaton.clone();
    let payoff = policy.values.swap_remove(0);
    let name = call.game()?.name().to_string();
    let record = worked(Record::new(), &rules, &automata, Reach::All)
        .with(
            "strategy",
            Value::object(Tabled {
                stage,
                player,
                automaton,
            }),
        )
        .with("payoff", &payoff);
    Ok(record
        .with("exact", true)
        .with("method", "policy iteration")
        .printed(move |cx, style| {
            let who = &rules.stage.players()[player];
            let paid = style.payoff(&payoff);
            let mut page = Page::new(format!(
                "{who}'s best response in {name} has the {} {paid}",
                style.unit()
            ));
            let opening = style.mix(rules.stage.actions(player), &automata[player].mixes[0]);
            page.line(
                path_text(cx, &rules, &automata, style)?
                    .unwrap_or(format!("It opens with {opening}.")),
            );
            page.line(format!(
                "The {}s are {}.",
                style.unit(),
                units(&rules.horizon, style)
            ));
            Ok(page)
        }))
}

/// The best deviation from a Nash equilibrium, or from a subgame-perfect one.
pub fn deviation(
    cx: &Context,
    rules: &Repeated,
    automata: &[Automaton],
    perfect: bool,
    tolerance: &Tolerance,
) -> SourceResult<Option<Deviation>> {
    let all = || {
        ProductAutomaton::new(
            &rules.stage,
            automata,
            rules.horizon.rounds(),
            Reach::All,
            &cx.control,
        )
    };
    let found = match perfect {
        true => subgame_deviation(&all()?, &rules.horizon, tolerance, &cx.control),
        false => nash_deviation(rules, automata, tolerance, &cx.control),
    };
    found.map_err(Diagnostic::from)
}
