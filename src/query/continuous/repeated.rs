//! `patience`, `verify` and `expected` for automata that repeat a game with continuous actions.

use std::sync::Arc;

use super::automata::stage_actions;
use super::responses::action_text;
use crate::bail;
use crate::diagnostic::{At, SourceResult};
use crate::query::common::phrase::Phrase;
use crate::query::common::profile::Profile;
use crate::query::repeated::working::worked;
use crate::query::repeated::{patience, play, verify};
use crate::runtime::call::Call;
use crate::runtime::rules::continuous::view;
use crate::runtime::rules::repeated::{Seat, horizon};
use crate::runtime::value::{Record, Value};
use selten_game::continuous::Continuous;
use selten_game::repeated::{Automaton, Horizon, Reach, Repeated};
use selten_game::{Label, Table};
use selten_math::Rational;
use selten_solve::continuous::{StageActions, StageTable, stage_table};
use selten_verify::continuous::Certainty;
use selten_verify::repeated::Deviation;

/// The game of a call as its profile sees it.
struct Tabled {
    actions: Vec<StageActions>,
    stage: StageTable,
    automata: Vec<Automaton>,
    horizon: Horizon,
}

impl Tabled {
    fn of(call: &Call) -> SourceResult<Tabled> {
        let repeated = call.game()?;
        let view = view(&call.cx, repeated.base().unwrap_or(repeated))?;
        let game = &view.game;
        require_one_move_each(game)?;
        let strategies = call.require("profile", |profile| read_strategies(call, game, profile))?;
        let in_profile = call.span_of("profile");
        let actions = stage_actions(&call.cx, game, &strategies).at(in_profile)?;
        let stage = stage_table(game, &actions, call.control()).at(in_profile)?;
        if stage.certainty != Certainty::Exact {
            call.note_rounding();
        }

        let mut automata = Vec::new();
        for (player, strategy) in strategies.iter().enumerate() {
            let seat = Seat::new(&call.cx, &stage.table, player);
            automata.push(seat.automaton(strategy).at(in_profile)?);
        }
        Ok(Tabled {
            actions,
            stage,
            automata,
            horizon: horizon(repeated).cloned().unwrap_or(Horizon::Average),
        })
    }

    fn rules(&self, stage: Table) -> Repeated {
        Repeated {
            stage: Arc::new(stage),
            horizon: self.horizon.clone(),
        }
    }

    /// With each stretch under its own name, and not that of an action in it.
    fn in_words(&self) -> SourceResult<Repeated> {
        let table = &self.stage.table;
        let mut labels = Vec::new();
        let mut payoffs = Vec::new();
        for (player, own) in self.actions.iter().enumerate() {
            let mut names = table.actions(player)[..own.named.len()].to_vec();
            for (low, high) in &own.stretches {
                names.push(Label::text(&match high {
                    _ if own.stretches.len() == 1 => "another".into(),
                    Some(high) => format!("another from {low} to {high}"),
                    None => format!("another above {low}"),
                }));
            }
            labels.push(names);
            payoffs.push(table.payoffs(player).to_vec());
        }
        Ok(self.rules(Table::new(table.players().to_vec(), labels, payoffs)?))
    }

    /// Of a stretch, the best action against what the others play then.
    fn action_of(&self, found: &Deviation) -> (Value, Phrase) {
        let table = &self.stage.table;
        let mut actions = Vec::new();
        for (automaton, &state) in self.automata.iter().zip(&found.states) {
            let mix = &automaton.mixes[state];
            actions.push(mix.iter().position(Rational::is_one).unwrap_or(0));
        }
        actions[found.player] = found.action;
        let (action, approach) = match self.stage.best.get(&table.cell(&actions)) {
            Some((action, approach)) => (Value::from(action), *approach),
            None => ((&table.actions(found.player)[found.action]).into(), None),
        };
        let chosen = action.clone();
        let words = Phrase::new(move |style| action_text(&chosen, approach, style));
        (action, words)
    }
}

pub fn patience(call: &Call) -> SourceResult<Record> {
    let tabled = Tabled::of(call)?;
    patience::of_automata(call, tabled.in_words()?, tabled.automata)
}

pub fn expected(call: &Call) -> SourceResult<Record> {
    let tabled = Tabled::of(call)?;
    play::expectation(call, &tabled.in_words()?, &tabled.automata)
}

pub fn verify(call: &Call) -> SourceResult<Record> {
    let tabled = Tabled::of(call)?;
    let rules = tabled.rules(tabled.stage.table.clone());
    let automata = &tabled.automata;
    let mut verdict = verify::verdict(call, &rules, automata, &|own| tabled.action_of(own))?;
    if tabled.stage.certainty == Certainty::Unproved {
        verdict.is_exact = false;
        verdict.assurance =
            "No gain was found, but that is unproved: the best deviation in a round could not be bounded.".into();
    }
    let record = verdict.into_record();
    Ok(worked(record, &tabled.in_words()?, automata, Reach::All))
}

fn require_one_move_each(game: &Continuous) -> SourceResult<()> {
    let is_fit = |player: usize| match Vec::from_iter(game.decisions_of(player))[..] {
        [only] => game.decisions[only]
            .constant_interval()
            .is_some_and(|(low, high)| high.is_none_or(|high| low < high)),
        _ => false,
    };
    if game.is_simultaneous() && !game.has_continuous_types() && (0..game.players.len()).all(is_fit)
    {
        return Ok(());
    }
    bail!(
        "a game can be repeated if each player chooses once, all at the same time, and here each in an interval"
    )
}

/// By player.
fn read_strategies(call: &Call, game: &Continuous, profile: &Value) -> SourceResult<Vec<Value>> {
    let given = Profile::strategies(&call.cx, &game.players, profile)?;
    let mut strategies = Vec::new();
    for (player, name) in game.players.iter().enumerate() {
        let Some((_, strategy)) = given.iter().find(|(own, _)| *own == player) else {
            bail!("the profile does not say what {name} does");
        };
        strategies.push(strategy.clone());
    }
    Ok(strategies)
}
