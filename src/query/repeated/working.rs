//! What `explain` and `draw` show of automata: their joint states, the deviations from each, and their diagrams.

use indexmap::IndexMap;

use super::game::{rounds_text, units};
use crate::diagnostic::{Diagnostic, SourceResult};
use crate::picture::{Arc, Figure, Graph};
use crate::runtime::eval::Context;
use crate::runtime::value::{Page, Record, Style};
use selten_game::Table;
use selten_game::repeated::{Automaton, ProductAutomaton, Reach, Repeated, cell_label};
use selten_solve::repeated::temptations;

/// The most joint states whose working is shown.
const MAX_EXPLAINED_STATES: usize = 5_000;

fn history_text(machine: &ProductAutomaton, state: usize, style: &Style) -> String {
    match &machine.history(state)[..] {
        [] => "the start".into(),
        cells => rounds_text(
            cells,
            |&cell| cell_label(machine.stage, cell).to_string(),
            style,
        ),
    }
}

fn played(machine: &ProductAutomaton, state: usize, style: &Style) -> String {
    let mix = |player: usize| style.mix(machine.stage.actions(player), machine.mix(state, player));
    (0..machine.stage.players().len())
        .map(mix)
        .collect::<Vec<_>>()
        .join(", ")
}

/// What each joint state is worth, and with a discount, what each action there is worth to each player.
fn states(
    cx: &Context,
    rules: &Repeated,
    automata: &[Automaton],
    reach: Reach,
    style: &Style,
) -> SourceResult<Page> {
    let stage = &*rules.stage;
    let players = 0..automata.len();
    let machine =
        ProductAutomaton::new(stage, automata, rules.horizon.rounds(), reach, &cx.control)?;
    if machine.state_count() > MAX_EXPLAINED_STATES {
        return Err(Diagnostic::limit(format!(
            "the working is shown for up to {MAX_EXPLAINED_STATES} joint states, and there are more"
        )));
    }
    let values = players
        .clone()
        .map(|player| machine.values(player, &rules.horizon, &cx.control))
        .collect::<Result<Vec<_>, _>>()?;
    let discount = rules.horizon.discount().filter(|_| reach == Reach::All);
    let row = |state: usize| {
        let options = |(player, discount)| {
            let worth = |action: usize| {
                style.payoff(
                    machine
                        .row(state, player, Some(action))
                        .worth(&values[player], discount),
                )
            };
            stage
                .actions(player)
                .iter()
                .enumerate()
                .map(|(k, action)| format!("{action}: {}", worth(k)))
                .collect::<Vec<_>>()
                .join(", ")
        };
        let first = [
            history_text(&machine, state, style),
            played(&machine, state, style),
            style.payoffs(values.iter().map(|own| &own[state])),
        ];
        first
            .into_iter()
            .chain(
                players
                    .clone()
                    .filter_map(|player| Some((player, discount?)))
                    .map(options),
            )
            .collect()
    };
    let once = stage
        .players()
        .iter()
        .filter(|_| discount.is_some())
        .map(|who| format!("to {who}, each action once"));
    let mut page = Page::default();
    page.line(format!(
        "Histories that leave the automata in the same states are alike. Worths are {}.",
        units(&rules.horizon, style)
    ))
    .gap();
    page.table(
        ["after", "they play", "worth"]
            .map(String::from)
            .into_iter()
            .chain(once)
            .collect(),
        (0..machine.state_count().min(style.rows())).map(row),
    );
    page.rest(style.rows(), machine.state_count(), "states");
    Ok(page)
}

/// Each one-shot deviation's gain as a formula in the discount.
pub fn thresholds(
    cx: &Context,
    stage: &Table,
    automata: &[Automaton],
    style: &Style,
) -> SourceResult<Page> {
    let machine = ProductAutomaton::new(stage, automata, None, Reach::All, &cx.control)?;
    let mut found = temptations(&machine, &cx.control)?;
    found.retain(|found| !machine.mix(found.state, found.player)[found.action].is_one());
    let rows = found.iter().take(style.rows()).map(|found| {
        let who = &stage.players()[found.player];
        let action = &stage.actions(found.player)[found.action];
        let formulas =
            [&found.following, &found.deviating, &found.gain()].map(|formula| formula.text("δ"));
        [
            history_text(&machine, found.state, style),
            who.to_string(),
            action.to_string(),
        ]
        .into_iter()
        .chain(formulas)
        .collect()
    });
    let mut page = Page::default();
    page.line("The profile is subgame perfect where no deviation in a single round gains, after any history.");
    page.line("It is a Nash equilibrium where the best deviation of any length from the start gains nothing.").gap();
    page.table(
        [
            "after",
            "player",
            "deviates to",
            "payoff of following",
            "of deviating once",
            "gain",
        ]
        .map(String::from)
        .into(),
        rows,
    );
    page.rest(style.rows(), found.len(), "deviations");
    Ok(page)
}

/// An arrow is labelled with the others' actions, if the player's own make no difference to it.
fn diagram(stage: &Table, player: usize, automaton: &Automaton, style: &Style) -> Figure {
    let name = |(state, mix): (&_, &Vec<_>)| {
        format!(
            "{} {state}: {}",
            stage.players()[player],
            style.mix(stage.actions(player), mix)
        )
    };
    let mut arcs = Vec::new();
    for (from, next) in automaton.next.iter().enumerate() {
        let ignores_own = (0..next.len()).all(|cell| {
            next[cell] == next[cell - stage.action_at(cell, player) * stage.stride(player)]
        });
        let by_other = ignores_own && stage.players().len() == 2;
        let mut causes: IndexMap<u32, Vec<String>> = IndexMap::new();
        for cell in (0..next.len()).filter(|&cell| !by_other || stage.action_at(cell, player) == 0)
        {
            let other = || stage.actions(1 - player)[stage.action_at(cell, 1 - player)].to_string();
            causes.entry(next[cell]).or_default().push(if by_other {
                other()
            } else {
                cell_label(stage, cell).to_string()
            });
        }
        let commonest = causes
            .iter()
            .max_by_key(|(_, causes)| causes.len())
            .filter(|(_, causes)| causes.len() > 1)
            .map(|(&to, _)| to);
        let text = |to: u32, own: &[String]| match causes.len() {
            1 => "always".into(),
            _ if Some(to) == commonest => "otherwise".into(),
            _ => own.join(", "),
        };
        arcs.extend(causes.iter().map(|(&to, own)| Arc {
            from,
            to: to as usize,
            text: text(to, own),
            is_heavy: false,
        }));
    }
    Figure::Graph(Graph {
        nodes: automaton
            .states
            .iter()
            .zip(automaton.mixes.iter())
            .map(name)
            .collect(),
        arcs,
        start: Some(0),
    })
}

/// Gives the answer the automata's diagrams as its picture.
pub fn drawn(record: Record, rules: &Repeated, automata: &[Automaton]) -> Record {
    let stage = rules.stage.clone();
    let automata = automata.to_vec();
    record.drawn(move |_, style| {
        Ok(Figure::Several(
            automata
                .iter()
                .enumerate()
                .map(|(player, own)| diagram(&stage, player, own, style))
                .collect(),
        ))
    })
}

/// The same, and the joint states within reach as its working.
pub fn worked(record: Record, rules: &Repeated, automata: &[Automaton], reach: Reach) -> Record {
    let record = drawn(record, rules, automata);
    let rules = rules.clone();
    let automata = automata.to_vec();
    record.explained(move |cx, style| states(cx, &rules, &automata, reach, style))
}
