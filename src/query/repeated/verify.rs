//! `verify` for automata.

use selten_game::repeated::{Automaton, Horizon, Reach, Repeated, cell_label};
use selten_verify::Tolerance;
use selten_verify::repeated as check;

use super::game::{given_automata, rules, units};
use super::play::{cells_text, deviation, wants_tree};
use super::working::worked;
use crate::diagnostic::{SourceResult, listed};
use crate::query::common::phrase::Phrase;
use crate::query::common::verdict::{Deviation, Verdict};
use crate::query::tree;
use crate::runtime::call::Call;
use crate::runtime::value::{Record, Value};

pub fn verify(call: &Call) -> SourceResult<Record> {
    let rules = rules(call)?;
    if wants_tree(call, &rules)? {
        return tree::verify::verify(call);
    }
    let automata = given_automata(call, &rules.stage, None)?;
    let verdict = verdict(call, &rules, &automata, &|found| {
        let action = &rules.stage.actions(found.player)[found.action];
        (action.into(), action.to_string().into())
    })?;
    Ok(worked(verdict.into_record(), &rules, &automata, Reach::All))
}

/// `action_of` gives a deviation's first action, as a value and in words.
pub fn verdict(
    call: &Call,
    rules: &Repeated,
    automata: &[Automaton],
    action_of: &dyn Fn(&check::Deviation) -> (Value, Phrase),
) -> SourceResult<Verdict> {
    let tolerance = call.tolerance(|rounded| Tolerance::of_repeated(rounded, rules))?;

    let is_perfect = call.has("spe");
    let (noun, scope) = if is_perfect {
        ("subgame-perfect equilibrium", "after any history")
    } else {
        ("Nash equilibrium", "for any number of rounds")
    };
    // No single round changes a long-run average, so the one-shot deviation principle fails for those.
    let (method, then) = if is_perfect && rules.horizon != Horizon::Average {
        (
            "one-shot deviations",
            "once, and then following the strategy",
        )
    } else {
        ("policy iteration", "and responding best from then on")
    };

    let mut verdict = Verdict::new(call, noun, method, &tolerance)?;
    verdict.assurance = format!("Nobody gains by deviating, {scope}.").into();
    if let Some(found) = deviation(&call.cx, rules, automata, is_perfect, &tolerance)? {
        let (action, name) = action_of(&found);
        let how = Phrase::new(move |style| format!("playing {} {then}", name.text(style)));
        let history = found
            .history
            .iter()
            .map(|&cell| cell_label(&rules.stage, cell));
        verdict.weigh(
            Deviation::new(found.player, action, found.gain.clone(), how)
                .at(place(rules, automata, &found))
                .with("history", Value::list(history)),
        );
        let horizon = rules.horizon.clone();
        let unit = Phrase::new(move |style| format!("Gains are {}.", units(&horizon, style)));
        verdict.details.line(unit);
    }
    Ok(verdict)
}

/// `After (D, D), with Row in the state Angry`.
fn place(rules: &Repeated, automata: &[Automaton], found: &check::Deviation) -> Phrase {
    if found.history.is_empty() {
        return "In the first round".into();
    }
    let mut states = Vec::new();
    for (player, automaton) in automata.iter().enumerate() {
        if automaton.states.len() > 1 {
            let who = &rules.stage.players()[player];
            let state = &automaton.states[found.states[player]];
            states.push(format!("{who} in the state {state}"));
        }
    }
    let with = if states.is_empty() {
        String::new()
    } else {
        format!(", with {}", listed(&states, "and"))
    };

    let stage = rules.stage.clone();
    let history = found.history.clone();
    Phrase::new(move |style| format!("After {}{with}", cells_text(&stage, &history, style)))
}
