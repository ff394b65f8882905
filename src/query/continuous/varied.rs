//! `vary=` with continuous actions.

use std::sync::Arc;

use itertools::Itertools;

use super::equilibria::{concept, strategy_text};
use super::profiles::{action_value, by_set};
use crate::diagnostic::{Diagnostic, SourceResult};
use crate::query::common::reasons::reason_text;
use crate::query::parametric::symbolic::{suggest_sweep, with_formula};
use crate::query::parametric::{Formulas, ProfileFormat, Range, Varied};
use crate::runtime::call::Call;
use crate::runtime::rules::continuous::{View, view};
use crate::runtime::value::{Record, Style, Value};
use selten_game::continuous::Decision;
use selten_math::Error;
use selten_math::polynomial::Quotient;
use selten_solve::continuous::equilibria_for_every_value;
use selten_solve::set::Reason;
use selten_verify::parametric::Choices;

pub fn run(call: &Call) -> SourceResult<Record> {
    let game = call.game()?;
    let range = Range::read(call)?;
    let view = with_formula(&call.cx, game, &range.parameter)
        .and_then(|symbolic| view(&call.cx, &symbolic))
        .map_err(|error| suggest_sweep(error, game, &range.parameter))?;

    if view.game.has_continuous_types() {
        let error = Diagnostic::new(format!(
            "the expected payoffs have no formula in `{}`",
            range.parameter
        ));
        return Err(error.help("sweep it with a comprehension over the game"));
    }

    let ends = (range.from.clone(), range.to.clone());
    let regimes = equilibria_for_every_value(
        &view.game,
        ends,
        call.has("pure"),
        &incomplete,
        call.control(),
    )
    .map_err(|error| match error {
        Error::Invalid(_) => Diagnostic::from(error)
            .at(view.paid_at)
            .help("narrow the range, or sweep it with a comprehension over the game"),
        other => other.into(),
    })?;

    let things = if view.game.is_simultaneous() {
        "equilibria"
    } else {
        "outcomes"
    };
    let plural = call.words().chain([concept(call), things]).join(" ");
    Varied::new(call, range, plural, ChoicesFormat(view), regimes)?.record(call)
}

struct ChoicesFormat(Arc<View>);

impl ProfileFormat for ChoicesFormat {
    type Profile = Choices;

    fn columns(&self) -> Vec<String> {
        self.0
            .game
            .players
            .iter()
            .map(ToString::to_string)
            .collect()
    }

    fn describe(&self, choices: &Choices, formulas: &Formulas, style: &Style) -> Vec<String> {
        let game = &self.0.game;
        let mut columns = Vec::new();
        for player in 0..game.players.len() {
            columns.push(strategy_text(game, player, &|index| {
                let decision = &game.decisions[index];
                let choice = choices[index].as_ref()?;
                Some(match finite_action(decision, choice) {
                    Some(action) => action.to_string(),
                    None => format!("{} = {}", decision.name, formulas.text(choice, style)),
                })
            }));
        }
        columns
    }

    fn fields(&self, choices: &Choices, formulas: &Formulas) -> Record {
        let game = &self.0.game;
        let mut strategies = Vec::new();
        for (player, name) in game.players.iter().enumerate() {
            let strategy = by_set(game, player, &|index| {
                let choice = choices[index].as_ref()?;
                let action = finite_action(&game.decisions[index], choice);
                Some(action.unwrap_or_else(|| formulas.value(choice)))
            });
            strategies.extend(strategy.map(|strategy| (name, strategy)));
        }
        Record::new().with("strategies", Value::map(strategies))
    }
}

fn finite_action(decision: &Decision, choice: &Quotient) -> Option<Value> {
    decision.actions()?;
    Some(action_value(decision, &choice.as_constant()?.into()))
}

fn incomplete(reason: &Reason) -> Error {
    let reason = reason_text(reason);
    Error::Invalid(format!(
        "the equilibria cannot be given for every value, because {reason}"
    ))
}
