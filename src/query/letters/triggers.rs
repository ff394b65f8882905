//! Grim triggers in letters, where the stage game is no table: its actions are continuous, or its size is a letter.

use itertools::Itertools;

use super::intervals::ContinuousGame;
use super::{Letters, family, has_any_size};
use crate::diagnostic::{Diagnostic, SourceResult};
use crate::query::common::profile::Profile;
use crate::runtime::call::Call;
use crate::runtime::rules::letters::{Family, FamilyOptions};
use crate::runtime::rules::repeated::BuiltIn;
use crate::runtime::value::Value;
use selten_game::letters::{Round, Trigger};
use selten_math::local::{Conditions, Relation};
use selten_verify::letters::best_deviations;

/// The conditions, and a trigger for each player; or one for each member of a family.
pub fn triggers(call: &Call, letters: &Letters) -> SourceResult<(Conditions, Vec<Trigger>)> {
    let actions = call.require("profile", |profile| grim_actions(call, profile))?;
    let found = if has_any_size(call, letters)? {
        let Ok(shared) = actions.iter().all_equal_value() else {
            let message = "when the number of players is a letter, all must have the same strategy";
            return Err(Diagnostic::new(message).at(call.span_of("profile")));
        };
        of_family(call, letters, shared)?
    } else {
        let game = ContinuousGame::new(&call.cx, letters)?;
        match &game.round {
            Some(round) if round.movers.len() == actions.len() => {
                of_round(call, round, &actions, game.conditions.clone())?
            }
            _ => None,
        }
    };
    found.ok_or_else(|| {
        letters
            .no_formula("the best deviations")
            .at(call.span_of("letters"))
    })
}

/// By player: the action that is agreed on, and the punishment.
fn grim_actions(call: &Call, profile: &Value) -> SourceResult<Vec<[Value; 2]>> {
    let refusal = || {
        Diagnostic::new(
            "with continuous actions, or a number of players that is a letter, `letters` needs `grim` strategies that expect what the others first play",
        )
    };
    let mut strategies = Profile::strategies(&call.cx, &call.players()?, profile)?;
    strategies.sort_by_key(|own| own.0);
    let mut actions = Vec::new();
    let mut expected = Vec::new();
    for (_, strategy) in &strategies {
        let Some(BuiltIn::Grim {
            first,
            punishment,
            expect,
        }) = strategy.downcast()
        else {
            return Err(refusal());
        };
        actions.push([first.clone(), punishment.clone()]);
        expected.push(expect.as_ref().unwrap_or(first));
    }
    for (player, expected) in expected.into_iter().enumerate() {
        let mut others = actions.iter().enumerate().filter(|own| own.0 != player);
        if others.any(|(_, [first, _])| first != expected) {
            return Err(refusal());
        }
    }
    Ok(actions)
}

type Found = Option<(Conditions, Vec<Trigger>)>;

/// The actions are by player.
fn of_round(
    call: &Call,
    round: &Round,
    actions: &[[Value; 2]],
    mut conditions: Conditions,
) -> SourceResult<Found> {
    let mut phases = Vec::new();
    for phase in [0, 1] {
        let profile = round
            .movers
            .iter()
            .map(|own| actions[own.player][phase].formula());
        let profile = profile.collect::<SourceResult<Vec<_>>>()?;
        let Some(by_mover) = best_deviations(round, &profile, &mut conditions, call.control())?
        else {
            return Ok(None);
        };
        phases.push(by_mover);
    }
    let mut triggers = Vec::new();
    for ([agreed, tempting], [punished, evading]) in phases[0].iter().zip(&phases[1]) {
        triggers.push(Trigger {
            kept: [agreed.clone(), punished.clone()],
            deviations: [vec![tempting.clone()], vec![evading.clone()]],
        });
    }
    Ok(Some((conditions, triggers)))
}

fn of_family(call: &Call, letters: &Letters, shared: &[Value; 2]) -> SourceResult<Found> {
    let family = Family::new(&call.cx, &letters.rules)?;
    let conditions = || {
        let mut conditions = family::conditions(letters, &family);
        conditions.require(&family.others, Relation::Positive);
        conditions
    };
    let options = match &family.options {
        FamilyOptions::Actions(options) => options,
        FamilyOptions::Interval(low, high) => {
            let round = family.round(low, high.as_ref())?;
            return of_round(call, &round, std::slice::from_ref(shared), conditions());
        }
    };

    let mut phases = Vec::new();
    for action in shared {
        let Some(taken) = options.iter().position(|own| own == action) else {
            return Ok(None);
        };
        let Some(mut game) = family.counted(options, &[taken])? else {
            return Ok(None);
        };
        phases.push((game.payoffs.remove(taken), game.payoffs));
    }
    let trigger = Trigger {
        kept: [0, 1].map(|phase| phases[phase].0.clone()),
        deviations: [0, 1].map(|phase| phases[phase].1.clone()),
    };
    Ok(Some((conditions(), vec![trigger])))
}
