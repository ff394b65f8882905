//! What `explain` and `draw` show of automata: their joint states, the deviations from each, and their diagrams.

use super::game::units;
use super::play::{cells_text, product};
use crate::diagnostic::{Diagnostic, SourceResult};
use crate::picture::{Arc, Figure, Graph};
use crate::query::common::phrase::header;
use crate::runtime::eval::Context;
use crate::runtime::value::{Page, Record, Style};
use indexmap::IndexMap;
use itertools::Itertools;
use selten_game::Table;
use selten_game::repeated::{Automaton, ProductAutomaton, Reach, Repeated, cell_label};
use selten_math::Rational;
use selten_solve::repeated::temptations;
use selten_solve::repeated::{DecisionProblem, Temptation};

/// The most joint states whose working is shown.
const MAX_EXPLAINED_STATES: usize = 5_000;

/// Gives the answer the automata's diagrams as its picture.
pub fn drawn(record: Record, rules: &Repeated, automata: &[Automaton]) -> Record {
    let stage = rules.stage.clone();
    let automata = automata.to_vec();
    record.drawn(move |_, style| {
        let diagrams =
            (0..automata.len()).map(|player| diagram(&stage, player, &automata[player], style));
        Ok(Figure::Several(diagrams.collect()))
    })
}

/// The same, and the joint states within reach as its working.
pub fn worked(record: Record, rules: &Repeated, automata: &[Automaton], reach: Reach) -> Record {
    let record = drawn(record, rules, automata);
    let rules = rules.clone();
    let automata = automata.to_vec();
    record.explained(move |cx, style| joint_states(cx, &rules, &automata, reach, style))
}

/// The first history that leads to a joint state.
fn history_text(machine: &ProductAutomaton, state: usize, style: &Style) -> String {
    match &machine.history(state)[..] {
        [] => "the start".into(),
        cells => cells_text(machine.stage, cells, style),
    }
}

fn played(machine: &ProductAutomaton, state: usize, style: &Style) -> String {
    let stage = machine.stage;
    (0..stage.players().len())
        .map(|player| style.mix(stage.actions(player), machine.mix(state, player)))
        .join(", ")
}

/// What each joint state is worth, and with a discount, what each action there is worth to each player.
fn joint_states(
    cx: &Context,
    rules: &Repeated,
    automata: &[Automaton],
    reach: Reach,
    style: &Style,
) -> SourceResult<Page> {
    let machine = product(cx, rules, automata, reach)?;
    if machine.state_count() > MAX_EXPLAINED_STATES {
        return Err(Diagnostic::limit(format!(
            "the working is shown for up to {MAX_EXPLAINED_STATES} joint states, and there are more"
        )));
    }
    let mut values = Vec::new();
    for player in 0..automata.len() {
        values.push(machine.values(player, &rules.horizon, &cx.control)?);
    }

    // A deviation can be valued only if the states that it leads to were.
    let discount = rules.horizon.discount().filter(|_| reach == Reach::All);
    let mut titles = header(["after", "they play", "worth"]);
    if discount.is_some() {
        titles.extend(
            rules
                .stage
                .players()
                .iter()
                .map(|who| format!("to {who}, each action once")),
        );
    }
    let mut rows = Vec::new();
    for state in 0..machine.state_count().min(style.rows()) {
        let mut row = vec![
            history_text(&machine, state, style),
            played(&machine, state, style),
            style.payoffs(values.iter().map(|by_state| &by_state[state])),
        ];
        if let Some(discount) = discount {
            for (player, values) in values.iter().enumerate() {
                row.push(action_worths(
                    &machine, state, player, values, discount, style,
                ));
            }
        }
        rows.push(row);
    }

    let mut page = Page::default();
    let units = units(&rules.horizon, style);
    page.line(format!(
        "Histories that leave the automata in the same states are alike. Worths are {units}."
    ));
    page.gap()
        .table(titles, rows)
        .rest(style.rows(), machine.state_count(), "states");
    Ok(page)
}

/// `Cooperate: 30, Defect: 14`: each action once, and then the player's `values` of the next state.
fn action_worths(
    machine: &ProductAutomaton,
    state: usize,
    player: usize,
    values: &[Rational],
    discount: &Rational,
    style: &Style,
) -> String {
    let mut texts = Vec::new();
    for (action, name) in machine.stage.actions(player).iter().enumerate() {
        let worth = machine
            .row(state, player, Some(action))
            .worth(values, discount);
        texts.push(format!("{name}: {}", style.payoff(worth)));
    }
    texts.join(", ")
}

/// Each one-shot deviation's gain as a formula in the discount.
pub fn thresholds(
    cx: &Context,
    stage: &Table,
    automata: &[Automaton],
    style: &Style,
) -> SourceResult<Page> {
    let machine = ProductAutomaton::new(stage, automata, None, Reach::All, &cx.control)?;
    let problems = DecisionProblem::of_automata(&machine, &cx.control)?;
    let mut deviations = temptations(&problems, &cx.control)?;
    deviations.retain(|found| !machine.mix(found.state, found.player)[found.action].is_one());
    Ok(temptations_page(&deviations, style, |found| {
        [
            history_text(&machine, found.state, style),
            stage.players()[found.player].to_string(),
            stage.actions(found.player)[found.action].to_string(),
        ]
    }))
}

/// `names` gives a deviation's history, its player and its action.
pub fn temptations_page(
    deviations: &[Temptation],
    style: &Style,
    names: impl Fn(&Temptation) -> [String; 3],
) -> Page {
    let rows = deviations.iter().take(style.rows()).map(|found| {
        let formulas = [
            found.following.text("δ"),
            found.deviating.text("δ"),
            found.gain().text("δ"),
        ];
        [names(found), formulas].concat()
    });
    let mut page = Page::default();
    page.line("The profile is subgame perfect where no deviation in a single round gains, after any history.");
    page.line("It is a Nash equilibrium where the best deviation of any length from the start gains nothing.");
    let titles = header([
        "after",
        "player",
        "deviates to",
        "payoff of following",
        "of deviating once",
        "gain",
    ]);
    page.gap()
        .table(titles, rows)
        .rest(style.rows(), deviations.len(), "deviations");
    page
}

fn diagram(stage: &Table, player: usize, automaton: &Automaton, style: &Style) -> Figure {
    let who = &stage.players()[player];
    let mut nodes = Vec::new();
    for (state, mix) in automaton.states.iter().zip(automaton.mixes.iter()) {
        nodes.push(format!(
            "{who} {state}: {}",
            style.mix(stage.actions(player), mix)
        ));
    }

    let mut arcs = Vec::new();
    for (from, next) in automaton.next.iter().enumerate() {
        // The arrow with the most causes does not list them.
        let causes = causes(stage, player, next);
        let commonest = causes
            .iter()
            .max_by_key(|(_, causes)| causes.len())
            .map(|(&to, _)| to);
        for (&to, listed) in &causes {
            let text = if causes.len() == 1 {
                "always".into()
            } else if Some(to) == commonest && listed.len() > 1 {
                "otherwise".into()
            } else {
                listed.join(", ")
            };
            arcs.push(Arc {
                from,
                to: to as usize,
                text,
                is_heavy: false,
            });
        }
    }
    Figure::Graph(Graph {
        nodes,
        arcs,
        start: Some(0),
    })
}

/// By next state: the cells that lead there, or just the other's actions if the player's own make no difference.
fn causes(stage: &Table, player: usize, next: &[u32]) -> IndexMap<u32, Vec<String>> {
    let ignores_own = (0..next.len()).all(|cell| {
        let with_first_action = cell - stage.action_at(cell, player) * stage.stride(player);
        next[cell] == next[with_first_action]
    });
    let is_by_other = ignores_own && stage.players().len() == 2;

    let mut causes: IndexMap<u32, Vec<String>> = IndexMap::new();
    for (cell, &to) in next.iter().enumerate() {
        if !is_by_other {
            causes
                .entry(to)
                .or_default()
                .push(cell_label(stage, cell).to_string());
        } else if stage.action_at(cell, player) == 0 {
            let other = 1 - player;
            let action = &stage.actions(other)[stage.action_at(cell, other)];
            causes.entry(to).or_default().push(action.to_string());
        }
    }
    causes
}
