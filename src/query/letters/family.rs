//! The symmetric equilibria of a family whose size is a letter.

use std::sync::Arc;

use itertools::Itertools;

use super::Letters;
use super::continuous::round_validity;
use super::listed::{Entry, Lazy, in_numbers};
use super::powers::SumOfPowers;
use super::validity::Validity;
use crate::diagnostic::SourceResult;
use crate::query::common::profile::Profile;
use crate::runtime::call::Call;
use crate::runtime::eval::distribution;
use crate::runtime::rules::letters::{Family, FamilyOptions};
use crate::runtime::value::{Record, Value};
use selten_game::Label;
use selten_game::letters::Counted;
use selten_game::letters::{Powers, Threshold, whole};
use selten_math::Rational;
use selten_math::local::{Conditions, Relation};
use selten_math::polynomial::Formula;
use selten_solve::letters::{actions, family_mix, tying_mix};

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
pub fn conditions(letters: &Letters, family: &Family) -> Conditions {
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
    let found = actions(&round, &[known.real()?], &conditions, call.control())?;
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
        mix.push(
            known
                .get(action)
                .map_or(Ok(Rational::ZERO.into()), Value::real)?,
        );
    }
    let played = mix
        .iter()
        .positions(|own| own.as_rational() != Some(&Rational::ZERO));
    let played = Vec::from_iter(played);
    let Some(game) = family.counted(options, &played)? else {
        return volunteering(call, letters, family, options, &played);
    };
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

/// A mix of two actions, when it matters only whether anybody else takes one of them. The tie gives the chance that nobody
/// does, and each member's chance is a root of that.
fn volunteering(
    call: &Call,
    letters: &Letters,
    family: &Family,
    options: &[Value],
    played: &[usize],
) -> SourceResult<Option<Shared>> {
    let Some((pair, game)) = against_none_or_some(family, options, played)? else {
        return Ok(None);
    };
    let mut conditions = conditions(letters, family);
    conditions.require(&family.others, Relation::Positive);
    let Some(found) = tying_mix(&game, pair, &conditions, call.control())? else {
        return Ok(None);
    };

    let root = Threshold {
        base: found.answer[pair[0]].clone(),
        exponent: whole(1).checked_div(&family.others)?,
    };
    let abstaining = Powers::term(whole(1), whole(1)).at_threshold();
    let acting = Powers::constant(whole(1)).minus(&abstaining);
    let mut odds = vec![Value::from(Rational::ZERO); options.len()];
    for (action, own) in pair.into_iter().zip([abstaining, acting]) {
        odds[action] = SumOfPowers::new(&own, &whole(1), Some(&root))?.value(letters);
    }
    let [usual, rare] = pair;
    Ok(Some(Shared {
        text: format!(
            "{} with probability {}, else {}",
            options[rare], odds[rare], options[usual]
        ),
        strategy: Value::map(options.iter().zip(odds)),
        action: None,
        payoff: found.payoffs[0].clone(),
        validity: Validity::exactly(&found.conditions),
    }))
}

fn against_none_or_some(
    family: &Family,
    options: &[Value],
    played: &[usize],
) -> SourceResult<Option<([usize; 2], Counted)>> {
    let &[first, second] = played else {
        return Ok(None);
    };
    for pair in [[first, second], [second, first]] {
        if let Some(game) = family.against_none_or_some(options, pair)? {
            return Ok(Some((pair, game)));
        }
    }
    Ok(None)
}
