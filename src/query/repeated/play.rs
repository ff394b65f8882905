//! `expected` and `best_response` for automata, and the play that automata lead to.

use selten_game::repeated::{Automaton, ProductAutomaton, Reach, Repeated, cell_label};
use selten_game::{Label, Table};
use selten_math::Rational;
use selten_verify::Tolerance;
use selten_verify::repeated::{Deviation, best_policy, nash_deviation, subgame_deviation};

use super::game::{given_automata, is_by_history, rounds_text, rules, units};
use super::working::worked;
use crate::diagnostic::SourceResult;
use crate::query::common::best_response::{Best, BestResponse};
use crate::query::common::expected::Expectation;
use crate::query::common::phrase::Phrase;
use crate::query::tree;
use crate::runtime::call::Call;
use crate::runtime::eval::{Context, Game};
use crate::runtime::rules::repeated::Tabled;
use crate::runtime::value::{Record, Sequence, Style, Value};

/// Whether the profile is one of the game's tree, and not of automata.
pub fn wants_tree(call: &Call, rules: &Repeated) -> SourceResult<bool> {
    Ok(call.read("profile", |profile| is_by_history(&call.cx, rules, profile))? == Some(true))
}

/// The automata's joint states that are within reach.
pub fn product<'a>(
    cx: &Context,
    rules: &'a Repeated,
    automata: &'a [Automaton],
    reach: Reach,
) -> selten_math::Result<ProductAutomaton<'a>> {
    ProductAutomaton::new(
        &rules.stage,
        automata,
        rules.horizon.rounds(),
        reach,
        &cx.control,
    )
}

/// `(Cooperate, Defect), (Defect, Defect) × 199`.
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
    // If nobody mixes, the joint states are numbered in the order in which play passes them.
    let machine = product(cx, rules, automata, Reach::Path)?;
    let mut cells = Vec::new();
    for state in 0..machine.state_count() {
        match machine.cells(state, None)[..] {
            [(cell, _)] => cells.push(cell),
            _ => return Ok(None),
        }
    }

    // After the last of them the game is over, or goes back to an earlier one.
    let last = cells.len() - 1;
    let Some(again) = machine.next(last, cells[last]) else {
        return Ok(Some(format!(
            "Play: {}.",
            cells_text(&rules.stage, &cells, style)
        )));
    };
    let opening = match again {
        0 => String::new(),
        _ => format!(
            "{}, and then ",
            cells_text(&rules.stage, &cells[..again], style)
        ),
    };
    let cycle = cells_text(&rules.stage, &cells[again..], style);
    let how_long = if again == last {
        "for ever"
    } else {
        "over and over"
    };
    Ok(Some(format!("Play: {opening}{cycle} {how_long}.")))
}

/// A way for a play to go on, which is still to be followed.
struct Branch {
    /// How many rounds come before it.
    round: usize,
    /// What is played in it; nothing at the start.
    cell: Option<usize>,
    /// Where that leads; nothing at the end.
    state: Option<usize>,
    probability: Rational,
}

/// The distribution over the plays of a finite repetition.
pub fn outcome(
    cx: &Context,
    game: &Game,
    rules: &Repeated,
    automata: &[Automaton],
) -> SourceResult<Value> {
    let stage = &*rules.stage;
    let machine = product(cx, rules, automata, Reach::Path)?;
    let mut plays = Vec::new();
    let mut history = Vec::new();
    let mut pending = vec![Branch {
        round: 0,
        cell: None,
        state: Some(0),
        probability: Rational::ONE,
    }];
    while let Some(branch) = pending.pop() {
        cx.tick()?;
        history.truncate(branch.round);
        history.extend(branch.cell);
        let Some(state) = branch.state else {
            Sequence::require_room((plays.len() + 1) * history.len() * automata.len())?;
            let actions = history.iter().flat_map(|&cell| actions_at(stage, cell));
            plays.push((Value::play(game, actions), branch.probability));
            continue;
        };
        for (cell, probability) in machine.cells(state, None).into_iter().rev() {
            pending.push(Branch {
                round: history.len(),
                cell: Some(cell),
                state: machine.next(state, cell),
                probability: &branch.probability * probability,
            });
        }
    }
    Ok(Value::map(plays))
}

fn actions_at(stage: &Table, cell: usize) -> impl Iterator<Item = &Label> {
    (0..stage.players().len())
        .map(move |player| &stage.actions(player)[stage.action_at(cell, player)])
}

/// The best deviation from a Nash equilibrium, or from a subgame-perfect one.
pub fn deviation(
    cx: &Context,
    rules: &Repeated,
    automata: &[Automaton],
    is_perfect: bool,
    tolerance: &Tolerance,
) -> SourceResult<Option<Deviation>> {
    if is_perfect {
        let machine = product(cx, rules, automata, Reach::All)?;
        Ok(subgame_deviation(
            &machine,
            &rules.horizon,
            tolerance,
            &cx.control,
        )?)
    } else {
        Ok(nash_deviation(rules, automata, tolerance, &cx.control)?)
    }
}

pub fn expected(call: &Call) -> SourceResult<Record> {
    let rules = rules(call)?;
    if wants_tree(call, &rules)? {
        return tree::play::expected(call);
    }
    let game = call.game()?.clone();
    let automata = given_automata(call, &rules.stage, None)?;
    let record = expectation(call, &rules, &automata)?;
    if rules.horizon.rounds().is_none() {
        return Ok(record);
    }
    Ok(record
        .lazy("outcome", move |cx| outcome(cx, &game, &rules, &automata))
        .on_request("outcome"))
}

pub fn expectation(call: &Call, rules: &Repeated, automata: &[Automaton]) -> SourceResult<Record> {
    let payoffs = rules.expected(automata, call.control())?;

    let mut expectation = Expectation::new(call, payoffs, "the automata's Markov chain")?;
    let horizon = rules.horizon.clone();
    expectation.terms = Some(Phrase::new(move |style| {
        format!("as {}", units(&horizon, style))
    }));
    expectation.details.add({
        let rules = rules.clone();
        let automata = automata.to_vec();
        move |cx, style, page| {
            if let Some(path) = path_text(cx, &rules, &automata, style)? {
                page.line(path);
            }
            Ok(())
        }
    });

    Ok(worked(
        expectation.into_record(),
        rules,
        automata,
        Reach::Path,
    ))
}

pub fn best_response(call: &Call) -> SourceResult<Record> {
    let rules = rules(call)?;
    let player = call.player()?;
    if wants_tree(call, &rules)? {
        return tree::play::best_response(call);
    }
    let mut automata = given_automata(call, &rules.stage, Some(player))?;

    // Against automata, the player faces a decision process on their joint states.
    let machine = product(&call.cx, &rules, &automata, Reach::All)?;
    let policy = best_policy(&machine, player, &rules.horizon, call.control())?;
    let automaton = following(&machine, player, &policy.actions);
    automata[player] = automaton.clone();

    let mut response =
        BestResponse::new(call, Best::Strategy, &policy.values[0], "policy iteration")?;
    response.details.add({
        let rules = rules.clone();
        let automata = automata.clone();
        move |cx, style, page| {
            let opening = style.mix(rules.stage.actions(player), &automata[player].mixes[0]);
            let path = path_text(cx, &rules, &automata, style)?;
            page.line(path.unwrap_or(format!("It opens with {opening}.")));
            page.line(format!(
                "The {}s are {}.",
                style.unit(),
                units(&rules.horizon, style)
            ));
            Ok(())
        }
    });
    let strategy = Value::object(Tabled {
        stage: rules.stage.clone(),
        player,
        automaton,
    });
    Ok(worked(
        response.into_record(move || strategy.clone()),
        &rules,
        &automata,
        Reach::All,
    ))
}

/// The automaton that keeps track of the joint state, and in each takes the given action.
fn following(machine: &ProductAutomaton, player: usize, actions: &[usize]) -> Automaton {
    let stage = machine.stage;
    let mut mixes = Vec::new();
    let mut next = Vec::new();
    for (state, &action) in actions.iter().enumerate() {
        let mut mix = vec![Rational::ZERO; stage.actions(player).len()];
        mix[action] = Rational::ONE;
        mixes.push(mix);
        let successors =
            (0..stage.cells()).map(|cell| machine.next(state, cell).unwrap_or(0) as u32);
        next.push(successors.collect());
    }
    Automaton {
        states: Label::numbered(actions.len()).into(),
        mixes: mixes.into(),
        next: next.into(),
    }
}
