//! The symmetric equilibria of a family whose size is a letter.

use std::sync::Arc;

use super::Letters;
use super::continuous::round_validity;
use super::listed::{Entry, Lazy, in_numbers};
use super::validity::Validity;
use crate::diagnostic::SourceResult;
use crate::query::common::profile::Profile;
use crate::runtime::call::Call;
use crate::runtime::eval::distribution;
use crate::runtime::rules::letters::{Family, FamilyOptions};
use crate::runtime::value::{Record, Value};
use selten_game::Label;
use selten_math::Rational;
use selten_math::local::{Conditions, Relation};
use selten_math::polynomial::Formula;
use selten_solve::letters::{actions, family_mix};

/// What each member does in one equilibrium.
struct Shared {
    text: String,
    strategy: Value,
    /// As the rules take it, unless they mix.
    action: Option<Value>,
    payoff: Formula,
    validity: Validity,
}

pub fn entries(
    call: &Call,
    letters: &Letters,
    answer: &Record,
) -> SourceResult<Vec<Option<Entry>>> {
    let cx = &call.cx;
    let players = call.players()?;
    let family = Family::new(cx, &letters.rules)?;
    let mut entries = Vec::new();
    for known in in_numbers(cx, answer)? {
        let strategies = Profile::strategies(cx, &players, &known.get(cx, "strategies")?)?;
        let Some((_, strategy)) = strategies.first() else {
            continue;
        };
        // What the rules test for one equilibrium is no condition of another.
        let letters = &Letters::read(call)?;
        let own = Family::new(cx, &letters.rules)?;
        let shared = match &family.options {
            FamilyOptions::Interval(low, high) => {
                in_interval(call, letters, &own, (low, high.as_ref()), strategy)?
            }
            FamilyOptions::Actions(actions) => among(call, letters, &own, actions, strategy)?,
        };
        entries.push(shared.map(|shared| entry(letters, &family, &players, shared)));
    }
    Ok(entries)
}

fn entry(letters: &Letters, family: &Family, players: &[Label], shared: Shared) -> Entry {
    let count = players.len();
    let outcome = shared.action.map(|action| -> Lazy<Value> {
        let letters = letters.clone();
        Arc::new(move |cx| {
            let variables = Family::new(cx, &letters.rules)?.variables(&action, count)?;
            let play = letters.play(&vec![action.clone(); count], variables);
            Ok(Value::map([(play, Rational::ONE)]))
        })
    });
    Entry {
        rows: vec![[format!("each {}", family.name), shared.text]],
        strategies: Value::map(players.iter().map(|own| (own, &shared.strategy))),
        payoffs: vec![shared.payoff; count],
        is_symmetric: true,
        outcome,
        replies: None,
        validity: shared.validity,
    }
}

/// Those of the rules, and that there is a family.
fn conditions(letters: &Letters, family: &Family) -> Conditions {
    let mut conditions = letters.conditions();
    conditions.require(&family.size(), Relation::Whole);
    conditions.require(&family.others, Relation::Nonnegative);
    conditions
}

fn in_interval(
    call: &Call,
    letters: &Letters,
    family: &Family,
    (low, high): (&Formula, Option<&Formula>),
    known: &Value,
) -> SourceResult<Option<Shared>> {
    let round = Arc::new(family.round(low, high)?);
    let conditions = conditions(letters, family);
    let Value::Number(known) = known else {
        return Ok(None);
    };
    let found = actions(
        &round,
        std::slice::from_ref(known),
        &conditions,
        call.control(),
    )?;
    Ok(found.map(|found| Shared {
        text: format!("{} = {}", family.move_name, letters.text(&found.answer[0])),
        strategy: letters.value(&found.answer[0]),
        action: Some(letters.rules.number(&found.answer[0])),
        payoff: found.payoffs[0].clone(),
        validity: round_validity(round, &found, &conditions),
    }))
}

fn among(
    call: &Call,
    letters: &Letters,
    family: &Family,
    options: &[Value],
    known: &Value,
) -> SourceResult<Option<Shared>> {
    let known = distribution::read(&call.cx, known)?;
    let mut mix = Vec::new();
    for action in options {
        mix.push(match known.get(action) {
            Some(Value::Number(odds)) => odds.clone(),
            Some(_) => return Ok(None),
            None => Rational::ZERO,
        });
    }
    let played = Vec::from_iter((0..mix.len()).filter(|&own| !mix[own].is_zero()));
    let game = family.counted(options, &played)?;
    let Some(found) = family_mix(&game, &mix, &conditions(letters, family), call.control())? else {
        return Ok(None);
    };
    let labels = options
        .iter()
        .map(Value::to_label)
        .collect::<SourceResult<Vec<_>>>()?;
    Ok(Some(Shared {
        text: letters.mix_text(&labels, &found.answer),
        strategy: Value::map(
            options
                .iter()
                .zip(found.answer.iter().map(|own| letters.value(own))),
        ),
        action: (played.len() == 1).then(|| options[played[0]].clone()),
        payoff: found.payoffs[0].clone(),
        validity: Validity::exactly(&found.conditions),
    }))
}
