//! `vary=` with continuous actions.

use std::sync::Arc;

use itertools::Itertools;

use super::equilibria::{concept, require_simultaneous, strategy_text};
use super::profiles::{action_value, by_set};
use super::with_actions;
use crate::diagnostic::{Diagnostic, SourceResult};
use crate::query::parametric::regimes::{Entry, Formulas, Range, Varied};
use crate::query::parametric::symbolic::{suggest_sweep, with_formula};
use crate::runtime::call::Call;
use crate::runtime::rules::continuous::{View, view};
use crate::runtime::value::{Record, Style, Value};
use selten_game::continuous::Decision;
use selten_math::Error;
use selten_math::polynomial::Quotient;
use selten_solve::continuous::{self, equilibria_for_every_value};
use selten_solve::parametric::Regime;

struct Equilibrium(Arc<View>, continuous::Formulas);

impl Equilibrium {
    fn choice(&self, decision: usize) -> Option<(&Decision, &Quotient, Option<Value>)> {
        let own = &self.0.game.decisions[decision];
        let choice = self.1.choices[decision].as_ref()?;
        Some((
            own,
            choice,
            own.actions()
                .and(choice.as_constant())
                .map(|taken| action_value(own, &taken.into())),
        ))
    }
}

impl Entry for Equilibrium {
    fn payoffs(&self) -> &[Quotient] {
        &self.1.payoffs
    }

    fn component(&self) -> usize {
        self.1.component
    }

    fn fields(&self, formulas: &Formulas) -> Record {
        let game = &self.0.game;
        let choice = |decision: usize| {
            self.choice(decision)
                .map(|(_, choice, label)| label.unwrap_or_else(|| formulas.value(choice)))
        };
        let strategies = game
            .players
            .iter()
            .enumerate()
            .filter_map(|(player, name)| Some((name, by_set(game, player, &choice)?)));
        Record::new().with("strategies", Value::map(strategies))
    }

    fn describe(&self, formulas: &Formulas, style: &Style) -> Vec<String> {
        let choice = |decision: usize| {
            let (own, choice, label) = self.choice(decision)?;
            Some(label.map_or_else(
                || format!("{} = {}", own.name, formulas.text(choice, style)),
                |label| label.to_string(),
            ))
        };
        (0..self.0.game.players.len())
            .map(|player| strategy_text(&self.0.game, player, &choice))
            .collect()
    }
}

pub fn run(call: &Call) -> SourceResult<Record> {
    let game = call.game()?;
    let range = Range::read(call)?;
    require_simultaneous(call, &with_actions(call)?.game)?;
    let symbolic = with_formula(&call.cx, game, range.parameter.clone())
        .and_then(|symbolic| view(&call.cx, &symbolic));
    let view = symbolic.map_err(|error| suggest_sweep(error, game, range.parameter.clone()))?;
    let ends = (range.from.clone(), range.to.clone());
    let found = equilibria_for_every_value(&view.game, ends, call.has("pure"), call.control())
        .map_err(|error| match error {
            Error::Invalid(_) => Diagnostic::from(error)
                .at(view.paid_at)
                .help("narrow the range, or sweep it with a comprehension over the game"),
            other => other.into(),
        })?;
    let entries = |answer: Vec<continuous::Formulas>| {
        answer
            .into_iter()
            .map(|own| Equilibrium(view.clone(), own))
            .collect()
    };
    let regimes = found
        .into_iter()
        .map(|Regime { span, answer }| Regime {
            span,
            answer: entries(answer),
        })
        .collect();
    let plural = call
        .words()
        .chain([
            concept(call),
            if view.game.is_simultaneous() {
                "equilibria"
            } else {
                "outcomes"
            },
        ])
        .join(" ");
    let columns = view.game.players.iter().map(ToString::to_string).collect();
    Varied {
        range,
        plural,
        columns,
        regimes,
        method: "parametric",
    }
    .record(call)
}
