//! The options that runs share.

use crate::bail;
use crate::diagnostic::{At, Diagnostic, SourceResult};
use crate::query::common::profile::{Choices, Profile};
use crate::runtime::call::Call;
use crate::runtime::value::Value;
use selten_math::Rational;
use selten_solve::learning::{Length, MAX_ROUNDS, Start, Tuning};

/// For `regret` with neither `T=` nor `until=`.
const DEFAULT_ROUNDS: u64 = 1000;

/// One player's strategy in floats: each set's mix, one after another.
pub fn strategy(
    call: &Call,
    choices: &dyn Choices,
    player: usize,
    written: &Value,
) -> SourceResult<Vec<f64>> {
    let profile = Value::map([(&choices.players()[player], written)]);
    let profile = Profile::read(&call.cx, choices, &profile)?;
    let mut strategy = Vec::new();
    for set in 0..choices.set_count(player) {
        let mix = profile.require(choices, player, set)?;
        strategy.extend(mix.iter().map(Rational::to_f64));
    }
    Ok(strategy)
}

fn non_negative(call: &Call, name: &str) -> SourceResult<Option<f64>> {
    call.read(name, |value| {
        if value.real()?.compare(&Rational::ZERO.into()).is_lt() {
            bail!("`{name}` cannot be negative, and this is {}", value.brief());
        }
        value.float()
    })
}

fn read_rounds(given: &Value) -> SourceResult<u64> {
    let rounds = u64::try_from(given.integer()?).unwrap_or(0);
    if rounds == 0 {
        bail!("a run needs at least one round, and T is {}", given.brief());
    }
    if rounds > MAX_ROUNDS {
        return Err(Diagnostic::limit(format!(
            "a run may have at most {MAX_ROUNDS} rounds"
        )));
    }
    Ok(rounds)
}

pub fn length(call: &Call) -> SourceResult<Length> {
    Ok(Length {
        rounds: call.read("T", read_rounds)?,
        until: non_negative(call, "until")?,
    })
}

/// The same, for a run that would not end by itself.
pub fn definite_length(call: &Call) -> SourceResult<Length> {
    let length = length(call)?;
    if length == Length::default() {
        return Ok(Length::rounds(DEFAULT_ROUNDS));
    }
    Ok(length)
}

pub fn tuning(call: &Call) -> SourceResult<Tuning> {
    Ok(Tuning {
        rate: non_negative(call, "rate")?,
        gamma: non_negative(call, "gamma")?,
        doubling: call.has("doubling"),
    })
}

pub fn seed(call: &Call) -> SourceResult<u64> {
    Ok(call.read("seed", Value::integer)?.unwrap_or(0) as u64)
}

pub fn starts_uniform(call: &Call) -> bool {
    matches!(call.option("start"), Some(Value::Text(word)) if word.as_str() == "uniform")
}

pub fn start(call: &Call, choices: &dyn Choices) -> SourceResult<Start> {
    let players = choices.players();
    let mut start = Start {
        mixes: vec![None; players.len()],
        is_uniform: starts_uniform(call),
        seed: seed(call)?,
    };
    if !start.is_uniform
        && let Some(profile) = call.option("start")
    {
        let span = call.span_of("start");
        for (player, written) in Profile::strategies(&call.cx, players, profile).at(span)? {
            start.mixes[player] = Some(strategy(call, choices, player, &written).at(span)?);
        }
    }
    Ok(start)
}
